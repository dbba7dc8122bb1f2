// Element types as values.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"

namespace cubekit {

enum class DataType : uint8_t { None, F16, BF16, F32, I4, I8, U8, I16, U16, I32, U32, I64, U64 };

CUBEKIT_HOST_DEVICE constexpr uint32_t BitsOf(DataType type) {
    switch (type) {
        case DataType::None: return 0;
        case DataType::I4: return 4;
        case DataType::I8:
        case DataType::U8: return 8;
        case DataType::F16:
        case DataType::BF16:
        case DataType::I16:
        case DataType::U16: return 16;
        case DataType::F32:
        case DataType::I32:
        case DataType::U32: return 32;
        case DataType::I64:
        case DataType::U64: return 64;
    }
    return 0;
}

/// Bytes that `count` packed elements occupy.
CUBEKIT_HOST_DEVICE constexpr uint64_t BytesOf(DataType type, uint64_t count = 1) {
    return type == DataType::I4 ? (count + 1) / 2 : count * (BitsOf(type) / 8);
}

CUBEKIT_HOST_DEVICE constexpr bool IsFloating(DataType type) {
    return type == DataType::F16 || type == DataType::BF16 || type == DataType::F32;
}

/// The type in which the cube unit sums products of `input`.
CUBEKIT_HOST_DEVICE constexpr DataType AccumulatorOf(DataType input) {
    return IsFloating(input) ? DataType::F32 : DataType::I32;
}

/// Host code only.
constexpr const char* NameOf(DataType type) {
    constexpr const char* kNames[] = {"none", "f16", "bf16", "f32", "i4",  "i8", "u8",
                                      "i16",  "u16", "i32",  "u32", "i64", "u64"};
    return kNames[static_cast<uint8_t>(type)];
}

}  // namespace cubekit
