// Integer helpers of an operator's host side. Dividing by 0 gives the number itself, and aligning to 0 gives 0.
#pragma once

#include <algorithm>  // Programs count on the vendor's header to bring it.
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "cubekit/ascendc/op_common/op_host/util/opbase_export.h"

namespace Ops::Base {

/// Rounds towards 0, whatever the name says.
template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
    return divisor != 0 ? static_cast<T>(value / divisor) : value;
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T value, T divisor) {
    const bool roundsUp = divisor != 0 && value % divisor != 0 && (value > 0) == (divisor > 0);
    return static_cast<T>(FloorDiv(value, divisor) + (roundsUp ? 1 : 0));
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
    return static_cast<T>(FloorDiv(value, unit) * unit);
}

/// The largest T if the result does not fit.
template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
    T aligned = 0;
    return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
    return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

/// The largest power of 2 that is at most `value`; 1 for 0.
inline uint64_t LastPow2(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value | 1)); }

}  // namespace Ops::Base
