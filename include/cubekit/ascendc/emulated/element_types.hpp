// half, bfloat16_t and int4b_t, and what the API needs to know of an element type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/compute/float_bits.hpp"

namespace cubekit::detail::emu {

/// The body of the 16-bit floating type `Self`. It converts to and from float, so mixed arithmetic is float arithmetic.
template <class Self, DataType kType>
class ShortFloat {
public:
    ShortFloat() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr ShortFloat(T value)  // NOLINT(google-explicit-constructor)
        : bits_(Round(std::is_same_v<T, float> ? static_cast<float>(value)
                                               : DoubleToFloatSticky(static_cast<double>(value)))) {}

    template <class Other, DataType kOther, std::enable_if_t<kOther != kType, int> = 0>
    constexpr explicit ShortFloat(ShortFloat<Other, kOther> other) : bits_(Round(other)) {}

    constexpr operator float() const {  // NOLINT(google-explicit-constructor)
        return kType == DataType::F16 ? HalfToFloat(bits_) : BfloatToFloat(bits_);
    }

    constexpr Self operator-() const { return -static_cast<float>(*this); }

    // The binary operators are templates, so that they do not compete for mixed operands.
#define CUBEKIT_OPERATOR(symbol)                                                                                  \
    constexpr Self& operator symbol##=(float other) { return AsSelf() = static_cast<float>(*this) symbol other; } \
    template <class T>                                                                                            \
    friend constexpr std::enable_if_t<std::is_same_v<T, Self>, Self> operator symbol(T a, T b) {                  \
        return a symbol## = b;                                                                                    \
    }
    CUBEKIT_OPERATOR(+)
    CUBEKIT_OPERATOR(-)
    CUBEKIT_OPERATOR(*)
    CUBEKIT_OPERATOR(/)
#undef CUBEKIT_OPERATOR

private:
    constexpr Self& AsSelf() { return static_cast<Self&>(*this); }

    static constexpr uint16_t Round(float value) {
        return kType == DataType::F16 ? FloatToHalf(value) : FloatToBfloat(value);
    }

    uint16_t bits_;
};

}  // namespace cubekit::detail::emu

// Classes and not aliases, so that compilers and debuggers print these names. The namespace holds nothing else: like
// the chip's built-in types, they must bring no function of the program's into argument-dependent lookup.
// NOLINTBEGIN(readability-identifier-naming, google-explicit-constructor)
namespace cubekit_types {

struct half : cubekit::detail::emu::ShortFloat<half, cubekit::DataType::F16> {
    using ShortFloat::ShortFloat;
};

struct bfloat16_t : cubekit::detail::emu::ShortFloat<bfloat16_t, cubekit::DataType::BF16> {
    using ShortFloat::ShortFloat;
};

/// Two per byte in tensors, the even element in the low bits.
struct int4b_t {
    int4b_t() = default;
    constexpr int4b_t(int32_t value) : bits(static_cast<uint8_t>(value & 0xf)) {}
    constexpr operator int32_t() const { return ((bits & 0xf) ^ 8) - 8; }

    uint8_t bits;
};

}  // namespace cubekit_types
// NOLINTEND(readability-identifier-naming, google-explicit-constructor)

using half = cubekit_types::half;
using bfloat16_t = cubekit_types::bfloat16_t;
using int4b_t = cubekit_types::int4b_t;
#ifndef __aarch64__  // There the name is NEON's.
using float16_t = half;
using float32_t = float;
#endif

#if CUBEKIT_FOR_950
#include "cubekit/ascendc/950/small_floats.hpp"
#else
// These chips have no such arithmetic, so the vendor's headers make the types plain bytes.
using fp8_e4m3fn_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e8m0_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;
#endif

namespace AscendC {
using ::fp8_e8m0_t;
using ::int4b_t;
}  // namespace AscendC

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

/// An integer type is known by its size and sign, because long and long long are different types.
template <class T, class Listed>
inline constexpr bool kMatchesRow = std::is_same_v<T, Listed> ||
                                    (std::is_integral_v<T> && std::is_integral_v<Listed> &&
                                     sizeof(T) == sizeof(Listed) && std::is_signed_v<T> == std::is_signed_v<Listed>);

/// None for a type that is not in the table of base/data_type.hpp.
template <class T>
constexpr DataType TypeOf() {
    using Plain = std::remove_cv_t<typename Primitive<T>::Type>;
#define CUBEKIT_ROW(name, bits, kind, Listed, text) kMatchesRow<Plain, Listed> ? DataType::name:
#if CUBEKIT_FOR_950
    return CUBEKIT_ALL_TYPES(CUBEKIT_ROW) DataType::None;
#else
    return CUBEKIT_DATA_TYPES(CUBEKIT_ROW) DataType::None;
#endif
#undef CUBEKIT_ROW
}

template <class T>
inline constexpr uint32_t kBitsOf = 8 * sizeof(typename Primitive<T>::Type) / ElementsPerByte(TypeOf<T>());

/// The size of the units that parameters count: a byte for a 4-bit type.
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

template <class T>
using PrimT = typename emu::Primitive<T>::Type;

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = emu::kBitsOf<T>;
};

template <bool kValue>
using BoolInst = std::bool_constant<kValue>;
using TrueType = std::true_type;
using FalseType = std::false_type;

/// Several types as one, for SupportType.
template <class... Types>
struct Tuple {};

template <class T>
constexpr bool IsHalfByteDataType() {
    return emu::kBitsOf<T> == 4;
}

template <class T, class U>
using IsSameType = std::is_same<T, U>;

template <bool kCondition, class T, class U>
using Conditional = std::conditional<kCondition, T, U>;

template <class T, class... Allowed>
constexpr bool SupportType() {
    return (std::is_same_v<T, Allowed> || ...);
}

}  // namespace AscendC
