// Tensors in UB as exact values of their own types, for what a double cannot hold: 64-bit integers, NaNs and codes.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/support/vector_test.hpp"

namespace cubekit::test {

/// Holds `values`, and then zeros up to a multiple of 256 bytes.
template <class T>
AscendC::LocalTensor<T> Exactly(UbArena& ub, const std::vector<T>& values) {
    const auto bytes = static_cast<uint32_t>(values.size() * sizeof(T));
    const auto raw = ub.In<uint8_t>(Series(Up(bytes, 256), [&](uint32_t i) {
        return i < bytes ? reinterpret_cast<const uint8_t*>(values.data())[i] : 0;
    }));
    return raw.template ReinterpretCast<T>();
}

/// The first `count` values of type As that the tensor's bytes hold.
template <class As, class T>
std::vector<As> First(uint32_t count, const AscendC::LocalTensor<T>& tensor) {
    Fence();
    std::vector<As> values;
    for (uint32_t i = 0; i < count; ++i) {
        values.push_back(tensor.template ReinterpretCast<As>().GetValue(i));
    }
    Fence();
    return values;
}

}  // namespace cubekit::test
