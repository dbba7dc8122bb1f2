// Conversions with the vector unit's rounding modes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/isa/sharing.hpp"  // First, or g++ takes its Exact to shadow this one.
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

/// Holds every float and every int64 exactly.
using Exact = long double;

inline Exact RoundToInteger(Exact value, Rounding rounding) {
    switch (rounding) {
        case Rounding::Floor: return std::floor(value);
        case Rounding::Ceil: return std::ceil(value);
        case Rounding::Away: return std::round(value);
        case Rounding::Truncate: return std::trunc(value);
        case Rounding::Odd: {
            const Exact cut = std::trunc(value);
            return cut == value || std::fmod(cut, 2) != 0 ? cut : cut + std::copysign(Exact{1}, value);
        }
        default: return std::nearbyint(value);
    }
}

/// The value of a floating type that `value` rounds to. As in IEEE 754, rounding towards zero never overflows.
inline float RoundToFloating(Exact value, DataType type, Rounding rounding) {
    if (!std::isfinite(value) || value == 0) {
        return static_cast<float>(value);
    }
    const int mantissaBits = type == DataType::F16 ? 10 : type == DataType::BF16 ? 7 : 23;
    const int maxExponent = type == DataType::F16 ? 15 : 127;
    const int lastPlace = std::max(std::ilogb(value), 1 - maxExponent) - mantissaBits;
    const Exact rounded = std::ldexp(RoundToInteger(std::ldexp(value, -lastPlace), rounding), lastPlace);
    const Exact largest = std::ldexp(2 - std::ldexp(Exact{1}, -mantissaBits), maxExponent);
    if (std::abs(rounded) <= largest) {
        return static_cast<float>(rounded);
    }
    const bool staysFinite = rounding == Rounding::Truncate || rounding == Rounding::Odd ||
                             rounding == (value > 0 ? Rounding::Floor : Rounding::Ceil);
    return static_cast<float>(std::copysign(staysFinite ? largest : Exact{INFINITY}, value));
}

/// NaN gives 0. Without saturation the result is meant to be cut to the type's low bits.
inline int64_t RoundToIntegral(Exact value, DataType type, Rounding rounding, bool saturates) {
    if (std::isnan(value)) {
        return 0;
    }
    const int bits = saturates ? static_cast<int>(BitsOf(type)) : 64;
    const bool isUnsigned = saturates && KindOf(type) == NumberKind::Unsigned && bits < 64;
    const Exact end = std::ldexp(Exact{1}, isUnsigned ? bits : bits - 1);
    return static_cast<int64_t>(std::clamp(RoundToInteger(value, rounding), isUnsigned ? 0 : -end, end - 1));
}

}  // namespace cubekit::detail::emu
