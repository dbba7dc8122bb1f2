// Elements as host code holds them. The device compiler's host pass can name bfloat16_t and the small floats, but
// cannot make one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/small_floats.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit::detail {

/// Of those types, only the bits.
template <class T>
using HostElement = std::conditional_t<std::is_same_v<T, bfloat16_t>, uint16_t,
                                       std::conditional_t<IsSmallFloat(kDataTypeOf<T>), uint8_t, T>>;

/// Rounds once, as a cast on the chip does without saturation.
template <class T, class Value>
HostElement<T> ToElement(const Value& value) {
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        return FloatToBfloat(DoubleToFloatSticky(static_cast<double>(value)));
    } else if constexpr (IsSmallFloat(kDataTypeOf<T>)) {
        return FloatToSmall(DoubleToFloatSticky(static_cast<double>(value)), kDataTypeOf<T>);
    } else {
        return static_cast<T>(value);
    }
}

template <class Value, class T>
Value FromElement(HostElement<T> element) {
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        return static_cast<Value>(BfloatToFloat(element));
    } else if constexpr (IsSmallFloat(kDataTypeOf<T>)) {
        return static_cast<Value>(SmallToFloat(element, kDataTypeOf<T>));
    } else {
        return static_cast<Value>(element);
    }
}

}  // namespace cubekit::detail
