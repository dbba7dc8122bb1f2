// The element types that an operator's tensors can have here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cubekit_operator_folder.h"
#include "graph/utils/type_utils.h"

namespace cubekit::folder {

struct ElementType {
    ge::DataType type;
    std::string_view name;     ///< numpy's.
    std::string_view npyCode;  ///< numpy saves the types of ml_dtypes as opaque bytes.
    std::string_view inKernel;
    uint32_t hostBytes;
};

inline constexpr ElementType kElementTypes[] = {
    {ge::DT_FLOAT, "float32", "f4", "float", 4},         {ge::DT_FLOAT16, "float16", "f2", "half", 2},
    {ge::DT_BF16, "bfloat16", "V2", "bfloat16_t", 2},    {ge::DT_DOUBLE, "float64", "f8", "double", 8},
    {ge::DT_INT4, "int4", "V1", "int4b_t", 1},           {ge::DT_INT8, "int8", "i1", "int8_t", 1},
    {ge::DT_INT16, "int16", "i2", "int16_t", 2},         {ge::DT_INT32, "int32", "i4", "int32_t", 4},
    {ge::DT_INT64, "int64", "i8", "int64_t", 8},         {ge::DT_UINT8, "uint8", "u1", "uint8_t", 1},
    {ge::DT_UINT16, "uint16", "u2", "uint16_t", 2},      {ge::DT_UINT32, "uint32", "u4", "uint32_t", 4},
    {ge::DT_UINT64, "uint64", "u8", "uint64_t", 8},      {ge::DT_BOOL, "bool", "b1", "bool", 1},
    {ge::DT_COMPLEX64, "complex64", "c8", "uint64_t", 8}};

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

/// A type that the emulator lacks stands only for an absent tensor, so any name will do.
constexpr std::string_view KernelTypeName(ge::DataType type) {
    return FindElementType(type) != nullptr ? FindElementType(type)->inKernel : "uint8_t";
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
