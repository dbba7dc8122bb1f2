// What tests of the vector unit share: tensors in UB that the scalar unit fills and reads, between fences.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tests/support/cube_test.hpp"

namespace cubekit::test {

/// What a destination holds where nothing was written.
inline constexpr double kKept = 99;

template <class Element>
Numbers Series(uint32_t count, const Element& element) {
    return Tabulate(1, count, [&](uint32_t, uint32_t i) { return element(i); });
}

inline Numbers Ramp(uint32_t count, double first = 0) {
    return Series(count, [&](uint32_t i) { return first + i; });
}

inline Numbers ThenKept(Numbers head, uint32_t size) {
    head.resize(size, kKept);
    return head;
}

template <class T>
void StoreInUb(const AscendC::LocalTensor<T>& tensor, const Numbers& values) {
    for (uint32_t i = 0; i < values.size(); ++i) {
        tensor.SetValue(i, values[i]);
    }
    Fence();
}

template <class T>
Numbers Peek(const AscendC::LocalTensor<T>& tensor) {
    Fence();
    return Series(tensor.GetSize(), [&](uint32_t i) { return tensor.GetValue(i); });
}

/// Reads a destination, and makes it ready for the next call.
template <class T>
Numbers Take(const AscendC::LocalTensor<T>& tensor) {
    Numbers values = Peek(tensor);
    StoreInUb(tensor, Numbers(values.size(), kKept));
    return values;
}

class UbArena {
public:
    template <class T>
    AscendC::LocalTensor<T> In(const Numbers& values) {
        const AscendC::LocalTensor<T> tensor(AscendC::TPosition::VECCALC, next_, static_cast<uint32_t>(values.size()));
        next_ += Up(tensor.GetLength(), 32);
        StoreInUb(tensor, values);
        return tensor;
    }

    template <class T>
    AscendC::LocalTensor<T> Out(uint32_t size) {
        return In<T>(Numbers(size, kKept));
    }

private:
    uint32_t next_ = 64;  // Not 0, where an address and an offset look the same.
};

/// Runs `body(arena)` as a kernel that must report nothing.
template <class Body>
void InUb(const Body& body, bool isCoupled = false) {
    const auto kernel = [&] {
        UbArena arena;
        body(arena);
    };
    EXPECT_THAT(isCoupled ? RunOnCoupled(kernel) : RunOnVector(kernel), IsEmpty());
}

/// The findings of `call(x)`, for a tensor of 256 elements.
template <class T, class Call>
std::vector<Finding> FindingsOfCall(const Call& call, bool isCoupled = false) {
    const auto kernel = [&] {
        const auto x = UbArena().Out<T>(256);
        call(x);
    };
    return isCoupled ? RunOnCoupled(kernel) : RunOnVector(kernel);
}

}  // namespace cubekit::test
