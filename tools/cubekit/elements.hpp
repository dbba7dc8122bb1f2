// Single elements in host memory, decoded without the library's or the emulator's code.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "cubekit/config/buffer_use.hpp"

namespace cubekit::tool {

struct FloatFormat {
    int mantissaBits;
    int exponentBits;

    int Bias() const { return (1 << (exponentBits - 1)) - 1; }
    double Rounding() const { return std::ldexp(1.0, -mantissaBits - 1); }
    double Smallest() const { return std::ldexp(1.0, 1 - Bias() - mantissaBits); }
    double Largest() const { return std::ldexp(2 - 2 * Rounding(), Bias()); }

    /// The nearest value, ties to even. It does not overflow.
    double Nearest(double x) const {
        int exponent = 0;
        std::frexp(x, &exponent);
        const double unit = std::max(std::ldexp(1.0, exponent - 1 - mantissaBits), Smallest());
        return std::nearbyint(x / unit) * unit;
    }

    double Decode(uint32_t bits) const {
        const uint32_t mantissa = bits & ((1U << mantissaBits) - 1);
        const auto exponent = static_cast<int>(bits >> mantissaBits & ((1U << exponentBits) - 1));
        double magnitude = std::ldexp(mantissa + (exponent != 0 ? 1U << mantissaBits : 0),
                                      std::max(exponent, 1) - Bias() - mantissaBits);
        if (exponent == (1 << exponentBits) - 1) {
            magnitude = mantissa == 0 ? INFINITY : NAN;
        }
        return (bits >> (mantissaBits + exponentBits)) != 0 ? -magnitude : magnitude;
    }
};

inline FloatFormat FormatOf(DataType type) {
    return type == DataType::F16 ? FloatFormat{10, 5} : type == DataType::BF16 ? FloatFormat{7, 8} : FloatFormat{23, 8};
}

/// After the sign comes a prefix, which says how many of the other bits are the exponent's.
inline double DecodeHiFloat8(uint32_t bits) {
    const uint32_t rest = bits & 0x7f;
    const double sign = bits != rest ? -1 : 1;
    if (rest < 8) {
        return rest != 0 ? sign * std::ldexp(1.0, static_cast<int>(rest) - 23) : bits == 0 ? 0 : NAN;
    }
    if (rest == 0x6f) {
        return sign * INFINITY;
    }
    const int exponentBits = rest >= 0x20 ? static_cast<int>(rest >> 5) + 1 : static_cast<int>(rest >> 4);
    const int mantissaBits = std::min(5 - exponentBits, 3);
    const uint32_t field = rest >> mantissaBits & ((1U << exponentBits) - 1);
    const uint32_t top = 1U << exponentBits >> 1;  // The exponent's sign, in the place of its leading 1.
    const int exponent = static_cast<int>(field | top) * ((field & top) != 0 ? -1 : 1);
    return sign * std::ldexp(1U << mantissaBits | (rest & ((1U << mantissaBits) - 1)), exponent - mantissaBits);
}

inline double DecodeSmallFloat(DataType type, uint32_t bits) {
    // Where the largest exponent holds numbers too, they are those of a format with one more bit of exponent.
    const auto finite = [bits](int mantissaBits, int exponentBits, int bias) {
        const FloatFormat wider{mantissaBits, exponentBits + 1};
        const uint32_t sign = 1U << (mantissaBits + exponentBits);
        return std::ldexp(wider.Decode(bits & (sign - 1)), wider.Bias() - bias) * ((bits & sign) != 0 ? -1 : 1);
    };
    switch (type) {
        case DataType::E4M3: return (bits & 0x7f) == 0x7f ? NAN : finite(3, 4, 7);
        case DataType::E5M2: return FloatFormat{2, 5}.Decode(bits);
        case DataType::E2M1: return finite(1, 2, 1);
        case DataType::E1M2: return finite(2, 1, 1);
        case DataType::HIF8: return DecodeHiFloat8(bits);
        default: return bits == 0xff ? NAN : std::ldexp(1.0, static_cast<int>(bits) - 127);
    }
}

inline double ElementAt(DataType type, const uint8_t* data, uint64_t index) {
    if (type == DataType::I4) {
        return ((data[index / 2] >> (index % 2 * 4) & 15) ^ 8) - 8;
    }
    if (IsSmallFloat(type)) {
        return DecodeSmallFloat(type, BitsOf(type) == 4 ? data[index / 2] >> (index % 2 * 4) & 15 : data[index]);
    }
    uint32_t bits = 0;
    std::memcpy(&bits, data + BytesOf(type, index), BytesOf(type));
    if (IsFloating(type)) {
        return FormatOf(type).Decode(bits);
    }
    // The bits of a u8 are its value as an int32.
    return type == DataType::I8 ? static_cast<int8_t>(bits) : static_cast<int32_t>(bits);
}

}  // namespace cubekit::tool
