// One element of any type in emulated memory, as a host number.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/compute/float_bits.hpp"

namespace cubekit::detail::emu {

template <class T>
T LoadBits(const uint8_t* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <class T>
void StoreBits(uint8_t* at, T value) {
    std::memcpy(at, &value, sizeof value);
}

/// int4 packs the even element into the low bits.
inline int32_t LoadNibble(const uint8_t* base, uint64_t index) {
    return ((base[index / 2] >> index % 2 * 4 & 0xf) ^ 8) - 8;
}

inline void StoreNibble(uint8_t* base, uint64_t index, int32_t value) {
    const auto shift = static_cast<uint32_t>(index % 2 * 4);
    base[index / 2] =
        static_cast<uint8_t>((base[index / 2] & 0xf0U >> shift) | (static_cast<uint32_t>(value) & 0xf) << shift);
}

template <DataType kType>
using SignedBits = std::conditional_t<
    BitsOf(kType) == 8, int8_t,
    std::conditional_t<BitsOf(kType) == 16, int16_t, std::conditional_t<BitsOf(kType) == 32, int32_t, int64_t>>>;

/// Floating types compute in float and integers in 64 bits; Store rounds to nearest even, or wraps.
template <DataType kType>
struct Element {
    static constexpr uint32_t kBytes = BitsOf(kType) / 8;
    static constexpr bool kIsUnsigned = KindOf(kType) == NumberKind::Unsigned;
    using Bits = std::conditional_t<kIsUnsigned, std::make_unsigned_t<SignedBits<kType>>, SignedBits<kType>>;
    using Value = std::conditional_t<IsFloating(kType), float, int64_t>;

    static Value Load(const uint8_t* at) {
        if constexpr (kType == DataType::F16) {
            return HalfToFloat(LoadBits<uint16_t>(at));
        } else if constexpr (kType == DataType::BF16) {
            return BfloatToFloat(LoadBits<uint16_t>(at));
        } else if constexpr (kType == DataType::F32) {
            return LoadBits<float>(at);
        } else {
            return static_cast<int64_t>(LoadBits<Bits>(at));
        }
    }

    static void Store(uint8_t* at, Value value) {
        if constexpr (kType == DataType::F16) {
            StoreBits(at, FloatToHalf(value));
        } else if constexpr (kType == DataType::BF16) {
            StoreBits(at, FloatToBfloat(value));
        } else if constexpr (kType == DataType::F32) {
            StoreBits(at, value);
        } else {
            StoreBits(at, static_cast<Bits>(value));
        }
    }
};

/// As on the chip, NaN wins, and -0 is below +0.
template <class T>
T Larger(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
    } else {
        return a > b ? a : b;
    }
}

template <class T>
T Smaller(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return -Larger(-a, -b);
    } else {
        return a < b ? a : b;
    }
}

/// What saturation mode makes of a value on its way to a 16-bit floating type.
inline float Saturate(float value, DataType type) {
    const float largest = type == DataType::F16 ? HalfToFloat(0x7bff) : BfloatToFloat(0x7f7f);
    return std::isnan(value) ? 0.0F : std::fmin(std::fmax(value, -largest), largest);
}

/// Calls `visit` with `type` as a constant, if it is one of `kTypes`.
template <DataType... kTypes, class Visit>
bool WithType(DataType type, Visit&& visit) {
    return ((type == kTypes && (visit(std::integral_constant<DataType, kTypes>{}), true)) || ...);
}

}  // namespace cubekit::detail::emu
