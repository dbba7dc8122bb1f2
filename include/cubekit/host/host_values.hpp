// Elements as host code holds them. The device compiler's host pass can name bfloat16_t, but cannot make one.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cubekit/layout/basic_api.hpp"

namespace cubekit::detail {

/// Of a bfloat16_t, only the bits.
template <class T>
using HostElement = std::conditional_t<std::is_same_v<T, bfloat16_t>, uint16_t, T>;

/// Rounds to even, once: an inexact step to float leaves its trace in the last bit.
inline uint16_t BfloatBitsOf(double value) {
    const auto near = static_cast<float>(value);
    uint32_t bits = 0;
    std::memcpy(&bits, &near, sizeof(bits));
    if (std::isnan(value)) {
        return static_cast<uint16_t>(bits >> 16 | 0x40);
    }
    bits = (bits - (std::abs(near) > std::abs(value) ? 1 : 0)) | (near != value ? 1 : 0);
    return static_cast<uint16_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

template <class T, class Value>
HostElement<T> ToElement(const Value& value) {
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        return BfloatBitsOf(static_cast<double>(value));
    } else {
        return static_cast<T>(value);
    }
}

template <class Value, class T>
Value FromElement(HostElement<T> element) {
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        const uint32_t bits = uint32_t{element} << 16;
        float value = 0;
        std::memcpy(&value, &bits, sizeof(value));
        return static_cast<Value>(value);
    } else {
        return static_cast<Value>(element);
    }
}

}  // namespace cubekit::detail
