// The element types that an operator's tensors can have here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cubekit/base/data_type.hpp"
#include "cubekit_operator_folder.h"
#include "graph/utils/type_utils.h"
#include "tools/operator/family.hpp"

namespace cubekit::folder {

struct ElementType {
    ge::DataType type;
    std::string_view name;      ///< numpy's, or that of ml_dtypes or en_dtypes.
    std::string_view npyCode;   ///< numpy saves most types of those two as opaque bytes.
    std::string_view inKernel;  ///< Empty if only chips with small floats have it.
    uint32_t hostBytes;
    std::string_view besideSmallFloats{};  ///< Its name in the kernels of those chips, if that differs.
    std::optional<DataType> smallFloat{};
};

inline constexpr ElementType kElementTypes[] = {
    {ge::DT_FLOAT, "float32", "f4", "float", 4},
    {ge::DT_FLOAT16, "float16", "f2", "half", 2},
    {ge::DT_BF16, "bfloat16", "V2", "bfloat16_t", 2},
    {ge::DT_DOUBLE, "float64", "f8", "double", 8},
    {ge::DT_INT4, "int4", "V1", "int4b_t", 1},
    {ge::DT_INT8, "int8", "i1", "int8_t", 1},
    {ge::DT_INT16, "int16", "i2", "int16_t", 2},
    {ge::DT_INT32, "int32", "i4", "int32_t", 4},
    {ge::DT_INT64, "int64", "i8", "int64_t", 8},
    {ge::DT_UINT8, "uint8", "u1", "uint8_t", 1},
    {ge::DT_UINT16, "uint16", "u2", "uint16_t", 2},
    {ge::DT_UINT32, "uint32", "u4", "uint32_t", 4},
    {ge::DT_UINT64, "uint64", "u8", "uint64_t", 8},
    {ge::DT_BOOL, "bool", "b1", "bool", 1},
    {ge::DT_UINT1, "uint1", "V1", "uint8_t", 1},
    {ge::DT_COMPLEX64, "complex64", "c8", "uint64_t", 8, "complex64"},
    {ge::DT_COMPLEX32, "complex32", "V4", "", 4, "complex32"},
    {ge::DT_FLOAT8_E4M3FN, "float8_e4m3fn", "V1", "", 1, "fp8_e4m3fn_t", DataType::E4M3},
    {ge::DT_FLOAT8_E5M2, "float8_e5m2", "f1", "", 1, "fp8_e5m2_t", DataType::E5M2},
    {ge::DT_HIFLOAT8, "hifloat8", "V1", "", 1, "hifloat8_t", DataType::HIF8},
    {ge::DT_FLOAT8_E8M0, "float8_e8m0", "V1", "", 1, "fp8_e8m0_t", DataType::E8M0},
    {ge::DT_FLOAT4_E2M1, "float4_e2m1", "V1", "", 1, "fp4x2_e2m1_t", DataType::E2M1},
    {ge::DT_FLOAT4_E1M2, "float4_e1m2", "V1", "", 1, "fp4x2_e1m2_t", DataType::E1M2}};

/// Null for a type that is not in the table.
constexpr const ElementType* FindElementType(ge::DataType type) {
    for (const ElementType& row : kElementTypes) {
        if (row.type == type) {
            return &row;
        }
    }
    return nullptr;
}

inline std::string NameOf(ge::DataType type) {
    const ElementType* row = FindElementType(type);
    return row != nullptr ? std::string(row->name) : ge::TypeUtils::DataTypeToSerialString(type);
}

constexpr bool HasType(const Family& family, ge::DataType type) {
    const ElementType* row = FindElementType(type);
    return row != nullptr && (family.hasSmallFloats || !row->inKernel.empty());
}

/// A type that the chip or the emulator lacks stands only for an absent tensor, so any name will do.
constexpr std::string_view KernelTypeName(ge::DataType type, const Family& family) {
    if (!HasType(family, type)) {
        return "uint8_t";
    }
    const ElementType& row = *FindElementType(type);
    return family.hasSmallFloats && !row.besideSmallFloats.empty() ? row.besideSmallFloats : row.inKernel;
}

inline int64_t CountOf(const testing::Extents& shape) {
    int64_t count = 1;
    for (const int64_t extent : shape) {
        count = extent < 0 || __builtin_mul_overflow(count, extent, &count) ? -1 : count;
        if (count < 0) {
            break;
        }
    }
    return count;
}

}  // namespace cubekit::folder
