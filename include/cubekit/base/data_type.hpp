// Element types as values.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"

// The one table of element types: enumerator, bits, kind, C++ type and name. The C++ types are Ascend C's, so only
// code that has kernel_operator.h expands that column. A new row goes after all others, because the values are public.
#define CUBEKIT_DATA_TYPES(ROW)                 \
    ROW(F16, 16, Floating, half, "f16")         \
    ROW(BF16, 16, Floating, bfloat16_t, "bf16") \
    ROW(F32, 32, Floating, float, "f32")        \
    ROW(I4, 4, Signed, AscendC::int4b_t, "i4")  \
    ROW(I8, 8, Signed, int8_t, "i8")            \
    ROW(U8, 8, Unsigned, uint8_t, "u8")         \
    ROW(I16, 16, Signed, int16_t, "i16")        \
    ROW(U16, 16, Unsigned, uint16_t, "u16")     \
    ROW(I32, 32, Signed, int32_t, "i32")        \
    ROW(U32, 32, Unsigned, uint32_t, "u32")     \
    ROW(I64, 64, Signed, int64_t, "i64")        \
    ROW(U64, 64, Unsigned, uint64_t, "u64")

// Its second part. These C++ types exist only in a build for the 950.
#define CUBEKIT_SMALL_FLOAT_TYPES(ROW)              \
    ROW(E4M3, 8, Floating, float8_e4m3_t, "e4m3")   \
    ROW(E5M2, 8, Floating, float8_e5m2_t, "e5m2")   \
    ROW(HIF8, 8, Floating, hifloat8_t, "hif8")      \
    ROW(E2M1, 4, Floating, float4_e2m1x2_t, "e2m1") \
    ROW(E1M2, 4, Floating, float4_e1m2x2_t, "e1m2") \
    ROW(E8M0, 8, Floating, float8_e8m0_t, "e8m0")

#define CUBEKIT_ALL_TYPES(ROW) CUBEKIT_DATA_TYPES(ROW) CUBEKIT_SMALL_FLOAT_TYPES(ROW)

namespace cubekit {

enum class DataType : uint8_t {
    None,
#define CUBEKIT_ROW(name, bits, kind, Type, text) name,
    CUBEKIT_ALL_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
};

enum class NumberKind : uint8_t { None, Floating, Signed, Unsigned };

// NOLINTBEGIN(bugprone-branch-clone): rows of the table may agree in a column.
CUBEKIT_HOST_DEVICE constexpr uint32_t BitsOf(DataType type) {
    switch (type) {
#define CUBEKIT_ROW(name, bits, kind, Type, text) \
    case DataType::name: return bits;
        CUBEKIT_ALL_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
        default: return 0;
    }
}

CUBEKIT_HOST_DEVICE constexpr NumberKind KindOf(DataType type) {
    switch (type) {
#define CUBEKIT_ROW(name, bits, kind, Type, text) \
    case DataType::name: return NumberKind::kind;
        CUBEKIT_ALL_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
        default: return NumberKind::None;
    }
}
// NOLINTEND(bugprone-branch-clone)

/// Host code only.
constexpr const char* NameOf(DataType type) {
    switch (type) {
#define CUBEKIT_ROW(name, bits, kind, Type, text) \
    case DataType::name: return text;
        CUBEKIT_ALL_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
        default: return "none";
    }
}

/// 1, except for the types that are packed several to a byte.
CUBEKIT_HOST_DEVICE constexpr uint32_t ElementsPerByte(DataType type) { return BitsOf(type) == 4 ? 2 : 1; }

/// Bytes that `count` packed elements occupy.
CUBEKIT_HOST_DEVICE constexpr uint64_t BytesOf(DataType type, uint64_t count = 1) {
    return ElementsPerByte(type) == 2 ? (count + 1) / 2 : count * (BitsOf(type) / 8);
}

CUBEKIT_HOST_DEVICE constexpr bool IsFloating(DataType type) { return KindOf(type) == NumberKind::Floating; }

CUBEKIT_HOST_DEVICE constexpr bool IsSmallFloat(DataType type) { return IsFloating(type) && BitsOf(type) <= 8; }

/// The type in which the cube unit sums products of `input`.
CUBEKIT_HOST_DEVICE constexpr DataType AccumulatorOf(DataType input) {
    return IsFloating(input) ? DataType::F32 : DataType::I32;
}

class TypeSet {
public:
    template <class... Types>
    CUBEKIT_HOST_DEVICE static constexpr TypeSet Of(Types... types) {
        TypeSet set;
        set.bits_ = (0U | ... | (1U << static_cast<uint32_t>(types)));
        return set;
    }

    CUBEKIT_HOST_DEVICE constexpr bool Has(DataType type) const {
        return BitsOf(type) != 0 && (bits_ >> static_cast<uint32_t>(type) & 1U) != 0;
    }

private:
    uint32_t bits_ = 0;
};

}  // namespace cubekit
