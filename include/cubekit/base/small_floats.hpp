// Conversions between float and the floating types of 8 and 4 bits. A code is the bits of one element.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/float_bits.hpp"

namespace cubekit::detail {

/// How a float becomes a small one. Each type takes only some roundings on the chip; the calls check that.
struct Narrowing {
    Rounding rounding = Rounding::Default;  ///< By default ties go to even, and in hifloat8 away from zero.
    /// An overflow gives the largest value, and a NaN gives 0. The 4-bit types always saturate.
    bool saturates = false;
    bool keepsNan = false;    ///< Although it saturates. hifloat8 never does.
    bool isFromHalf = false;  ///< Hybrid rounding takes its threshold from the last bits of the source's own type.
};

namespace small_floats {

inline constexpr uint32_t kInfinity = 0x7f800000;
inline constexpr uint32_t kNan = 0x7fc00000;
inline constexpr uint8_t kHif8Nan = 0x80;
inline constexpr uint8_t kHif8Infinity = 0x6f;

/// A sign, an exponent and a mantissa, with subnormals.
struct Format {
    int mantissaBits;
    int bias;
    uint8_t sign;
    uint8_t largest;   ///< The code of the largest finite value.
    uint8_t overflow;  ///< What an overflow gives without saturation.
};

constexpr Format FormatOf(DataType type) {
    switch (type) {
        case DataType::E4M3: return {3, 7, 0x80, 0x7e, 0x7f};
        case DataType::E5M2: return {2, 15, 0x80, 0x7b, 0x7c};
        case DataType::E2M1: return {1, 1, 0x8, 0x7, 0x7};
        default: return {2, 1, 0x8, 0x7, 0x7};
    }
}

/// For an exponent of a normal float.
constexpr float PowerOfTwo(int exponent) { return BitCast<float>(static_cast<uint32_t>(exponent + 127) << 23); }

constexpr float DecodeHif8(uint32_t magnitude) {
    if (magnitude < 8) {
        return magnitude == 0 ? 0.0F : PowerOfTwo(static_cast<int>(magnitude) - 23);
    }
    // The prefix gives the exponent's width. The exponent is a sign and a magnitude whose leading 1 is not stored.
    const int width = magnitude >= 0x20 ? static_cast<int>(magnitude >> 5) + 1 : magnitude >= 0x10 ? 1 : 0;
    const int mantissaBits = width >= 2 ? 5 - width : 3;
    const uint32_t top = (1U << width) >> 1;
    const uint32_t field = magnitude >> mantissaBits & ((1U << width) - 1);
    const auto size = static_cast<int>(field | top);
    const uint32_t significand = (magnitude & ((1U << mantissaBits) - 1)) | 1U << mantissaBits;
    return static_cast<float>(significand) * PowerOfTwo(((field & top) != 0 ? -size : size) - mantissaBits);
}

constexpr int Hif8MantissaBits(int exponent) {
    const int size = exponent < 0 ? -exponent : exponent;
    return size <= 3 ? 3 : size <= 7 ? 2 : size <= 15 ? 1 : 0;
}

/// Of 2^exponent (1 + mantissa / 2^Hif8MantissaBits), for an exponent from -22 to 15.
constexpr uint32_t EncodeHif8(int exponent, uint32_t mantissa) {
    if (exponent < -15) {
        return static_cast<uint32_t>(exponent + 23);
    }
    const auto size = static_cast<uint32_t>(exponent < 0 ? -exponent : exponent);
    const uint32_t width = size == 0 ? 0 : size == 1 ? 1 : size <= 3 ? 2 : size <= 7 ? 3 : 4;
    const uint32_t prefix = width >= 2 ? (width - 1) << 5 : 8U << width;
    const uint32_t field = exponent < 0 ? size : size - ((1U << width) >> 1);
    return prefix | field << Hif8MantissaBits(exponent) | mantissa;
}

/// The code of a magnitude that is no NaN. Hybrid rounding compares what it drops with the source's last bits, except
/// near 1, where it rounds to nearest.
constexpr uint32_t RoundToHif8(uint32_t magnitude, const Narrowing& how) {
    int exponent = static_cast<int>(magnitude >> 23) - 127;
    if (exponent > 15 || exponent < -23) {
        return exponent > 15 ? kHif8Infinity : 0;
    }
    const int kept = Hif8MantissaBits(exponent);
    // What is dropped, from the top of the word down. Below the smallest value that is the leading 1 too.
    const uint32_t dropped = exponent == -23 ? 0x80000000 | magnitude << 8 : magnitude << (9 + kept);
    bool roundsUp = dropped >> 31 != 0;
    if (how.rounding == Rounding::Hybrid && kept < 3) {
        const uint32_t lastOfHalf = FloatToHalf(BitCast<float>(magnitude)) & 1U;
        roundsUp = how.isFromHalf ? dropped >> 30 >= (lastOfHalf << 1 | 1) : dropped >> 18 >= (magnitude & 0x3fff);
    }
    if (exponent == -23) {
        return roundsUp ? 1 : 0;
    }
    uint32_t mantissa = ((magnitude & 0x7fffff) >> (23 - kept)) + (roundsUp ? 1 : 0);
    if (mantissa >> kept != 0) {
        mantissa = 0;
        ++exponent;
    }
    return exponent > 15 ? kHif8Infinity : EncodeHif8(exponent, mantissa);
}

/// The code of a finite magnitude, as if the exponent had no upper limit.
constexpr uint32_t RoundToFormat(uint32_t magnitude, bool isNegative, const Format& format, Rounding rounding) {
    const auto field = static_cast<int>(magnitude >> 23);
    const int exponent = field - 127 > 1 - format.bias ? field - 127 : 1 - format.bias;
    const uint64_t significand = (magnitude & 0x7fffff) | (field != 0 ? 0x800000 : 0);
    const int distance = exponent - (field - 127) + 23 - format.mantissaBits;
    const int shift = distance < 32 ? distance : 32;
    const uint64_t whole = significand >> shift;
    const uint64_t rest = significand - (whole << shift);
    const uint64_t tie = uint64_t{1} << (shift - 1);
    bool roundsUp = rest > tie || (rest == tie && whole % 2 != 0);
    switch (rounding) {
        case Rounding::Floor: roundsUp = isNegative && rest != 0; break;
        case Rounding::Ceil: roundsUp = !isNegative && rest != 0; break;
        case Rounding::Away: roundsUp = rest >= tie; break;
        case Rounding::Truncate: roundsUp = false; break;
        default: break;
    }
    return (static_cast<uint32_t>(exponent + format.bias - 1) << format.mantissaBits) + static_cast<uint32_t>(whole) +
           (roundsUp ? 1 : 0);
}

}  // namespace small_floats

/// Of a 4-bit type, only the low half of `code` counts.
constexpr float SmallToFloat(uint8_t code, DataType type) {
    namespace s = small_floats;
    if (type == DataType::E8M0) {
        return BitCast<float>(code == 0xff ? s::kNan : code == 0 ? 0x400000 : uint32_t{code} << 23);
    }
    const s::Format format = s::FormatOf(type);
    const uint32_t sign = type == DataType::HIF8 ? 0x80 : format.sign;
    const uint32_t magnitude = code & (sign - 1);
    float value = 0;
    if (type == DataType::HIF8) {
        if (code == s::kHif8Nan) {
            return BitCast<float>(s::kNan);
        }
        value = magnitude == s::kHif8Infinity ? BitCast<float>(s::kInfinity) : s::DecodeHif8(magnitude);
    } else if (magnitude > format.largest) {
        value = BitCast<float>(type == DataType::E5M2 && magnitude == format.overflow ? s::kInfinity : s::kNan);
    } else {
        const auto field = static_cast<int>(magnitude >> format.mantissaBits);
        const uint32_t one = 1U << format.mantissaBits;
        value = static_cast<float>((magnitude & (one - 1)) | (field != 0 ? one : 0)) *
                s::PowerOfTwo((field != 0 ? field : 1) - format.bias - format.mantissaBits);
    }
    return BitCast<float>(BitCast<uint32_t>(value) | ((code & sign) != 0 ? 0x80000000 : 0));
}

/// e8m0 takes the float's exponent, and so has no rounding. hifloat8 rounds either Hybrid or away from zero.
constexpr uint8_t FloatToSmall(float value, DataType type, const Narrowing& how = {}) {
    namespace s = small_floats;
    const uint32_t magnitude = BitCast<uint32_t>(value) & 0x7fffffff;
    const bool isNegative = BitCast<uint32_t>(value) >> 31 != 0;
    if (type == DataType::E8M0) {
        return static_cast<uint8_t>(magnitude == s::kInfinity ? 0xfe : magnitude >> 23);
    }
    if (magnitude > s::kInfinity) {
        const bool isLost = BitsOf(type) == 4 || (how.saturates && (!how.keepsNan || type == DataType::HIF8));
        return isLost ? 0 : type == DataType::HIF8 ? s::kHif8Nan : isNegative ? 0xff : 0x7f;
    }
    if (type == DataType::HIF8) {  // It has no negative zero.
        const uint32_t rounded = s::RoundToHif8(magnitude, how);
        const uint32_t code = rounded == s::kHif8Infinity && how.saturates ? rounded - 1 : rounded;
        return static_cast<uint8_t>(code != 0 && isNegative ? code | 0x80 : code);
    }
    const s::Format format = s::FormatOf(type);
    const uint32_t rounded = s::RoundToFormat(magnitude, isNegative, format, how.rounding);
    const uint32_t code = rounded <= format.largest ? rounded : how.saturates ? format.largest : format.overflow;
    return static_cast<uint8_t>(isNegative ? code | format.sign : code);
}

}  // namespace cubekit::detail
