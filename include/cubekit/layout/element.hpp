// The C++ element types of Ascend C, tied to their DataType tags.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/data_type.hpp"
#include "kernel_operator.h"

namespace cubekit {

/// None for void, and for any type that no cubekit kernel takes.
template <class T>
inline constexpr DataType kDataTypeOf = std::is_same_v<T, half>               ? DataType::F16
                                        : std::is_same_v<T, bfloat16_t>       ? DataType::BF16
                                        : std::is_same_v<T, float>            ? DataType::F32
                                        : std::is_same_v<T, AscendC::int4b_t> ? DataType::I4
                                        : std::is_same_v<T, int8_t>           ? DataType::I8
                                        : std::is_same_v<T, uint8_t>          ? DataType::U8
                                        : std::is_same_v<T, int16_t>          ? DataType::I16
                                        : std::is_same_v<T, int32_t>          ? DataType::I32
                                                                              : DataType::None;

/// The type in which the cube unit sums products of T.
template <class T>
using AccumulatorType = std::conditional_t<IsFloating(kDataTypeOf<T>), float, int32_t>;

namespace detail {

template <class T>
inline constexpr uint32_t kElementBits = kDataTypeOf<T> == DataType::I4 ? 4 : 8 * sizeof(T);

template <class T>
CUBEKIT_HOST_DEVICE constexpr uint64_t ElementsIn(uint64_t bytes) {
    return bytes * 8 / kElementBits<T>;
}

/// Host code: what the runtime allocated, as a kernel takes it. No cast of a pointer may change its address space.
inline GM_ADDR GmAddress(const void* allocated) {
    return reinterpret_cast<GM_ADDR>(reinterpret_cast<uint64_t>(allocated));
}

}  // namespace detail
}  // namespace cubekit
