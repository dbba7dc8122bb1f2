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

inline double ElementAt(DataType type, const uint8_t* data, uint64_t index) {
    if (type == DataType::I4) {
        return ((data[index / 2] >> (index % 2 * 4) & 15) ^ 8) - 8;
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
