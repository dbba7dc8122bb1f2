// The C++ element types of Ascend C, tied to their DataType tags; and the few helpers that all device code needs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/layout/basic_api.hpp"

namespace cubekit {

/// None for void, and for any other type that is not in the table.
template <class T>
inline constexpr DataType kDataTypeOf = DataType::None;

namespace detail {

template <DataType kType>
struct ElementTable : Identity<void> {};

}  // namespace detail

#define CUBEKIT_ROW(name, bits, kind, Element, text)                 \
    template <>                                                      \
    inline constexpr DataType kDataTypeOf<Element> = DataType::name; \
    template <>                                                      \
    struct detail::ElementTable<DataType::name> : detail::Identity<Element> {};
CUBEKIT_DATA_TYPES(CUBEKIT_ROW)
#if CUBEKIT_NPU_ARCH == 3510
CUBEKIT_SMALL_FLOAT_TYPES(CUBEKIT_ROW)
#endif
#undef CUBEKIT_ROW

/// The C++ type of a DataType, and void for None.
template <DataType kType>
using ElementOf = typename detail::ElementTable<kType>::Type;

/// The type in which the cube unit sums products of T.
template <class T>
using AccumulatorType = std::conditional_t<IsFloating(kDataTypeOf<T>), float, int32_t>;

namespace detail {

template <class T>
inline constexpr uint32_t kElementBits = 8 * sizeof(T) / ElementsPerByte(kDataTypeOf<T>);

template <class T>
CUBEKIT_HOST_DEVICE constexpr uint64_t ElementsIn(uint64_t bytes) {
    return bytes * 8 / kElementBits<T>;
}

/// `address` is a GM_ADDR, or its value as a number.
template <class T = uint8_t, class Address>
CUBEKIT_DEVICE AscendC::GlobalTensor<T> TensorAt(Address address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

/// The block of the launch that this core belongs to, which is the same on a cube core and its vector cores.
CUBEKIT_DEVICE uint32_t BlockIndex() { return static_cast<uint32_t>(AscendC::GetBlockIdx() / AscendC::GetTaskRatio()); }

CUBEKIT_DEVICE uint32_t VectorCoreCount() {
    return static_cast<uint32_t>(AscendC::GetBlockNum() * AscendC::GetTaskRatio());
}

/// Host code: what the runtime allocated, as a kernel takes it. No cast of a pointer may change its address space.
inline GM_ADDR GmAddress(const void* allocated) {
    return reinterpret_cast<GM_ADDR>(reinterpret_cast<uint64_t>(allocated));
}

}  // namespace detail
}  // namespace cubekit
