// The operator library's half for host code.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/emu/compute/float_bits.hpp"

namespace op {

struct fp16_t {  // NOLINT(readability-identifier-naming)
    fp16_t() = default;

    /// A uint16_t is taken as bits. Any other integer saturates.
    template <class T, std::enable_if_t<std::is_convertible_v<T, float> && !std::is_same_v<T, fp16_t>, int> = 0>
    fp16_t(const T& value) {  // NOLINT(google-explicit-constructor)
        constexpr float kLargest = 65504;
        const auto wide = static_cast<float>(value);
        if constexpr (std::is_same_v<T, uint16_t>) {
            val = value;
        } else {
            val = cubekit::detail::emu::FloatToHalf(!std::is_integral_v<T> ? wide
                                                    : wide > kLargest      ? kLargest
                                                    : wide < -kLargest     ? -kLargest
                                                                           : wide);
        }
    }

    operator float() const { return cubekit::detail::emu::HalfToFloat(val); }  // NOLINT(google-explicit-constructor)

    // Each rounds to half. The binary ones are templates, so that they do not compete for mixed operands.
#define CUBEKIT_FP16_OPERATOR(symbol)                                                                  \
    fp16_t& operator symbol##=(float other) { return *this = static_cast<float>(*this) symbol other; } \
    template <class T, std::enable_if_t<std::is_same_v<T, fp16_t>, int> = 0>                           \
    friend T operator symbol(T a, T b) {                                                               \
        return a symbol## = b;                                                                         \
    }
    CUBEKIT_FP16_OPERATOR(+)
    CUBEKIT_FP16_OPERATOR(-)
    CUBEKIT_FP16_OPERATOR(*)
    CUBEKIT_FP16_OPERATOR(/)
#undef CUBEKIT_FP16_OPERATOR

    uint16_t val = 0;
};

}  // namespace op
