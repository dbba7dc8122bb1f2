// half, bfloat16_t and int4b_t, and what the API needs to know of an element type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/compute/float_bits.hpp"

namespace cubekit::detail::emu {

/// A 16-bit floating type. It converts to and from float, so mixed arithmetic is float arithmetic.
template <DataType kType>
class ShortFloat {
    template <class T>
    using IfSelf = std::enable_if_t<std::is_same_v<T, ShortFloat>, ShortFloat>;

public:
    ShortFloat() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr ShortFloat(T value)  // NOLINT(google-explicit-constructor)
        : bits_(Round(std::is_same_v<T, float> ? static_cast<float>(value)
                                               : DoubleToFloatSticky(static_cast<double>(value)))) {}

    template <DataType kOther, std::enable_if_t<kOther != kType, int> = 0>
    constexpr explicit ShortFloat(ShortFloat<kOther> other) : bits_(Round(other)) {}

    constexpr operator float() const {  // NOLINT(google-explicit-constructor)
        return kType == DataType::F16 ? HalfToFloat(bits_) : BfloatToFloat(bits_);
    }

    constexpr ShortFloat operator-() const { return -static_cast<float>(*this); }
    constexpr ShortFloat& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
    constexpr ShortFloat& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
    constexpr ShortFloat& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
    constexpr ShortFloat& operator/=(float other) { return *this = static_cast<float>(*this) / other; }

    // Templates, so that they do not compete for mixed operands.
    template <class T>
    friend constexpr IfSelf<T> operator+(T a, T b) {
        return a += b;
    }
    template <class T>
    friend constexpr IfSelf<T> operator-(T a, T b) {
        return a -= b;
    }
    template <class T>
    friend constexpr IfSelf<T> operator*(T a, T b) {
        return a *= b;
    }
    template <class T>
    friend constexpr IfSelf<T> operator/(T a, T b) {
        return a /= b;
    }

private:
    static constexpr uint16_t Round(float value) {
        return kType == DataType::F16 ? FloatToHalf(value) : FloatToBfloat(value);
    }

    uint16_t bits_;
};

/// Two per byte in tensors, the even element in the low bits.
struct Int4 {
    Int4() = default;
    constexpr Int4(int32_t value) : bits(static_cast<uint8_t>(value & 0xf)) {}  // NOLINT(google-explicit-constructor)
    constexpr operator int32_t() const { return ((bits & 0xf) ^ 8) - 8; }       // NOLINT(google-explicit-constructor)

    uint8_t bits;
};

}  // namespace cubekit::detail::emu

using half = cubekit::detail::emu::ShortFloat<cubekit::DataType::F16>;
using bfloat16_t = cubekit::detail::emu::ShortFloat<cubekit::DataType::BF16>;
using int4b_t = cubekit::detail::emu::Int4;

namespace cubekit::detail::emu {

template <class T, class = void>
struct Primitive {
    using Type = T;
};

template <class T>
struct Primitive<T, std::void_t<typename T::LiteType>> {
    using Type = typename T::LiteType;
};

template <class T, class... Allowed>
inline constexpr bool kIsOneOf = (std::is_same_v<typename Primitive<T>::Type, Allowed> || ...);

template <class T>
constexpr DataType TypeOf() {
    using P = std::remove_cv_t<typename Primitive<T>::Type>;
    if constexpr (std::is_integral_v<P>) {
        constexpr DataType kSigned[] = {DataType::I8, DataType::I16, DataType::I32, DataType::I64};
        constexpr DataType kUnsigned[] = {DataType::U8, DataType::U16, DataType::U32, DataType::U64};
        return (std::is_signed_v<P> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(P))];
    } else {
        return std::is_same_v<P, half>         ? DataType::F16
               : std::is_same_v<P, bfloat16_t> ? DataType::BF16
               : std::is_same_v<P, float>      ? DataType::F32
               : std::is_same_v<P, int4b_t>    ? DataType::I4
                                               : DataType::None;
    }
}

template <class T>
inline constexpr uint32_t kBitsOf = kIsOneOf<T, int4b_t> ? 4 : 8 * sizeof(typename Primitive<T>::Type);

/// The size of the units that parameters count: a byte for int4.
template <class T>
inline constexpr uint32_t kBytesOf = sizeof(typename Primitive<T>::Type);

/// The bits of a scalar, in the low end of a word.
template <class T>
uint64_t ToWord(const T& value) {
    uint64_t word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    return word;
}

template <class T>
T FromWord(uint64_t word) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &word, sizeof value);
    return value;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

using ::int4b_t;

template <class T>
using PrimT = typename emu::Primitive<T>::Type;

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = emu::kBitsOf<T>;
};

template <class T, class U>
using IsSameType = std::is_same<T, U>;

template <bool kCondition, class T, class U>
using Conditional = std::conditional<kCondition, T, U>;

template <class T, class... Allowed>
constexpr bool SupportType() {
    return (std::is_same_v<T, Allowed> || ...);
}

}  // namespace AscendC
