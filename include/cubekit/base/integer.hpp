// Integer helpers. Device code may call no standard function, not even std::min.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"

namespace cubekit::detail {

template <class T>
struct Identity {
    using Type = T;
};

/// The first argument alone decides a helper's type, so that a literal can be the second.
template <class T>
using Same = typename Identity<T>::Type;

template <class T>
CUBEKIT_HOST_DEVICE constexpr T Min(T a, Same<T> b) {
    return b < a ? b : a;
}

template <class T>
CUBEKIT_HOST_DEVICE constexpr T Max(T a, Same<T> b) {
    return a < b ? b : a;
}

/// Exact up to the type's maximum, where `(a + b - 1) / b` would wrap.
template <class T>
CUBEKIT_HOST_DEVICE constexpr T CeilDiv(T a, Same<T> b) {
    return a == 0 ? T{0} : static_cast<T>((a - 1) / b + 1);
}

template <class T>
CUBEKIT_HOST_DEVICE constexpr T AlignUp(T a, Same<T> multiple) {
    return static_cast<T>(CeilDiv(a, multiple) * multiple);
}

struct Band {
    uint32_t first;
    uint32_t count;
};

/// One of `bands` equal cuts of `total` rows. The last ones may be short or empty.
CUBEKIT_HOST_DEVICE constexpr Band BandOf(uint32_t total, uint32_t index, uint32_t bands) {
    const uint32_t full = CeilDiv(total, bands);
    const uint32_t first = Min(index * full, total);
    return {first, Min(full, total - first)};
}

}  // namespace cubekit::detail
