// Conversions between float and the 16-bit floating types, bit for bit as the vector kernels do them.
#pragma once

#include <cstdint>

namespace cubekit::detail {

/// In the order of the vendor's RoundMode.
enum class Rounding : uint8_t { Default, Even, Floor, Ceil, Away, Truncate, Odd, Hybrid };

template <class To, class From>
constexpr To BitCast(const From& from) {
    return __builtin_bit_cast(To, from);
}

constexpr float HalfToFloat(uint16_t half) {
    const uint32_t sign = (half & 0x8000U) << 16;
    const uint32_t magnitude = half & 0x7fffU;
    if (magnitude >= 0x7c00) {
        return BitCast<float>(sign | 0x7f800000 | (magnitude & 0x3ff) << 13 | (magnitude > 0x7c00 ? 0x400000 : 0));
    }
    if (magnitude < 0x400) {
        return BitCast<float>(sign | BitCast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
    }
    return BitCast<float>(sign | ((magnitude << 13) + ((127 - 15) << 23)));
}

/// Rounds to nearest, ties to even.
constexpr uint16_t FloatToHalf(float value) {
    const auto bits = BitCast<uint32_t>(value);
    const uint32_t sign = bits >> 16 & 0x8000;
    const uint32_t magnitude = bits & 0x7fffffff;
    if (magnitude > 0x7f800000) {
        return static_cast<uint16_t>(sign | 0x7e00 | (magnitude >> 13 & 0x3ff));
    }
    if (magnitude >= 0x477ff000) {  // 65520, halfway from the largest half to the next power of two.
        return static_cast<uint16_t>(sign | 0x7c00);
    }
    if (magnitude < 0x38800000) {
        // The last place of a float near 0.5 is that of a subnormal half, so the addition does the rounding.
        return static_cast<uint16_t>(sign | (BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5F) - 0x3f000000));
    }
    const uint32_t rebased = magnitude - ((127 - 15) << 23);
    return static_cast<uint16_t>(sign | (rebased + 0xfff + (rebased >> 13 & 1)) >> 13);
}

constexpr float BfloatToFloat(uint16_t bfloat) { return BitCast<float>(uint32_t{bfloat} << 16); }

/// Rounds to nearest, ties to even.
constexpr uint16_t FloatToBfloat(float value) {
    const auto bits = BitCast<uint32_t>(value);
    const bool isNan = (bits & 0x7fffffff) > 0x7f800000;
    return static_cast<uint16_t>(isNan ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// Rounds to odd, so that rounding the result again to a narrower type gives what one rounding would.
constexpr float DoubleToFloatSticky(double value) {
    const auto nearest = static_cast<float>(value);
    const auto back = static_cast<double>(nearest);
    if (back == value || value != value) {  // NOLINT(misc-redundant-expression): NaN, without <cmath>.
        return nearest;
    }
    const bool isFartherOut = value > 0 ? back > value : back < value;
    return BitCast<float>((BitCast<uint32_t>(nearest) - (isFartherOut ? 1 : 0)) | 1);
}

}  // namespace cubekit::detail
