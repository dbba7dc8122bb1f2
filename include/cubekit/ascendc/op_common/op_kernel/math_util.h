// The operator library's helpers for kernels. Dividing by 0 gives the number itself.
#pragma once

#include <cstdint>

namespace Ops::Base {

template <class T>
constexpr T FloorDiv(T value, T divisor) {
    return divisor != 0 ? static_cast<T>(value / divisor) : value;
}

template <class T>
constexpr T CeilDiv(T value, T divisor) {
    return divisor != 0 ? static_cast<T>((value + divisor - 1) / divisor) : value;
}

template <class T>
constexpr T FloorAlign(T value, T unit) {
    return static_cast<T>(FloorDiv(value, unit) * unit);
}

template <class T>
constexpr T CeilAlign(T value, T unit) {
    return static_cast<T>(CeilDiv(value, unit) * unit);
}

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Ops::Base
