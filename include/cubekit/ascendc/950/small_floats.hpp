// The floating types of 8 and 4 bits, which are built into the device compiler.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/emu/compute/small_floats.hpp"

namespace cubekit::detail::emu {

/// The body of a small floating type. One of 4 bits holds two elements, and its value is that of the low one.
template <DataType kType>
struct SmallFloat {
    SmallFloat() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr SmallFloat(T value)  // NOLINT(google-explicit-constructor)
        : data(FloatToSmall(DoubleToFloatSticky(static_cast<double>(value)), kType)) {}

    constexpr operator float() const { return SmallToFloat(data, kType); }  // NOLINT(google-explicit-constructor)

    uint8_t data;
};

}  // namespace cubekit::detail::emu

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define CUBEKIT_ROW(name, bits, kind, Type, text)                             \
    namespace cubekit_types {                                                 \
    struct Type : cubekit::detail::emu::SmallFloat<cubekit::DataType::name> { \
        using SmallFloat::SmallFloat;                                         \
    };                                                                        \
    }                                                                         \
    using Type = cubekit_types::Type;
CUBEKIT_SMALL_FLOAT_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp8_e8m0_t = float8_e8m0_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;
using fp4x2_e2m1_t = float4_e2m1x2_t;
