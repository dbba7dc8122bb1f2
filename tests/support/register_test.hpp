// What tests of the 950's registers share: registers and masks as lists of numbers, without a load or a store.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test::registers {

using namespace AscendC::Reg;  // NOLINT(google-build-using-namespace): as kernels do.

using Values = std::vector<double>;
using Formula = std::function<double(uint32_t lane)>;

inline Values List(uint32_t count, const Formula& formula) {
    Values values(count);
    for (uint32_t lane = 0; lane < count; ++lane) {
        values[lane] = formula(lane);
    }
    return values;
}

/// Whole numbers from `low` to `high`.
inline Values Drawn(uint32_t count, int low, int high, uint32_t seed) {
    std::mt19937 random(seed);
    return List(count,
                [&](uint32_t) { return low + static_cast<int>(random() % static_cast<uint32_t>(high - low + 1)); });
}

/// The values repeat until the register is full.
template <class T>
RegTensor<T> Holding(const Values& values) {
    RegTensor<T> result;
    Duplicate(result, 0);
    for (size_t lane = 0; lane < 256 / sizeof(T); ++lane) {
        const auto value = static_cast<T>(values[lane % values.size()]);
        std::memcpy(result.reg[0].bytes + lane * sizeof(T), &value, sizeof value);
    }
    return result;
}

/// The first `count` lanes, or all.
template <class T>
Values LanesOf(const cubekit_types::Vector<T>& vector, uint32_t count = 256 / sizeof(T)) {
    return List(count, [&](uint32_t lane) {
        T value;
        std::memcpy(static_cast<void*>(&value), vector.bytes + lane * sizeof(T), sizeof value);
        return static_cast<double>(value);
    });
}

template <class T>
Values LanesOf(const RegTensor<T>& tensor, uint32_t count = 256 / sizeof(T)) {
    return LanesOf(tensor.reg[0], count);
}

template <class T, class U>
RegTensor<T>& As(U& tensor) {
    return reinterpret_cast<RegTensor<T>&>(tensor);
}

/// The bit of each lane of `width` bytes.
inline Values BitsOf(const MaskReg& mask, uint32_t width = 1) {
    return List(256 / width, [&](uint32_t lane) { return mask.words[lane * width / 64] >> lane * width % 64 & 1; });
}

/// The lanes' width follows from their number.
inline MaskReg MaskOf(const Values& bits) {
    MaskReg mask = CreateMask<uint8_t, MaskPattern::ALLF>();
    for (size_t lane = 0; lane < bits.size(); ++lane) {
        const size_t bit = lane * (256 / bits.size());
        mask.words[bit / 64] |= static_cast<uint64_t>(bits[lane]) << bit % 64;
    }
    return mask;
}

/// Runs a kernel that must report nothing.
inline void Quietly(const std::function<void()>& kernel) { EXPECT_THAT(RunOnVector(kernel), IsEmpty()); }

template <class T = uint8_t>
T* UbAt(uint32_t byte) {
    return reinterpret_cast<T*>(AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, 0, 248 << 10).GetPhyAddr() +
                                byte);
}

}  // namespace cubekit::test::registers
