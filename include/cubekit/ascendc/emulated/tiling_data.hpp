// How a kernel reads the struct that its tiling function wrote.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/tensor.hpp"

namespace optiling {}

namespace cubekit::detail::emu {

#ifdef CUBEKIT_OPERATOR_KERNEL
/// Tells `cubekit op` which struct the kernel reads, so that it can show the fields.
template <class T>
void NoteTilingStruct();
#else
template <class T>
void NoteTilingStruct() {}
#endif

template <class T>
T LoadTiling(const __gm__ void* address, CUBEKIT_CALLER) {
    static_assert(std::is_trivially_copyable_v<T>, "tiling data is a plain struct");
    T tiling;
    Issue(ScalarAccess{"GET_TILING_DATA", GlobalOperand(address), sizeof(T), &tiling, nullptr}, site);
    return tiling;
}

template <class T, uint64_t kCount>
struct TilingArray {
    T items[kCount];
};

}  // namespace cubekit::detail::emu

/// The device compiler's builtin: the struct that has these bytes, which is a constant if they are.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {  // NOLINT(readability-identifier-naming)
    static_assert(std::is_trivially_copyable_v<T>, "convert_from_bytes makes a plain struct");
    cubekit::detail::emu::TilingArray<uint8_t, sizeof(T)> copy{};
    for (uint64_t i = 0; i < sizeof(T); ++i) {
        copy.items[i] = bytes[i];
    }
    return __builtin_bit_cast(T, copy);
}

/// What GET_TILING_DATA_PTR_WITH_STRUCT puts before its type.
#define __tiling_data_ptr__ const __gm__  // NOLINT(bugprone-reserved-identifier)

#define CUBEKIT_TILING_FROM(Type, address) \
    (::cubekit::detail::emu::NoteTilingStruct<Type>(), ::cubekit::detail::emu::LoadTiling<Type>(address))

// The vendor generates the GET_ macros for each operator, so its tests often bring their own.
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = CUBEKIT_TILING_FROM(Type, address);
#endif
#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Type, member, name, address)         \
    Type cubekitWholeOf##name = CUBEKIT_TILING_FROM(Type, address); \
    auto& name = cubekitWholeOf##name.member;
#endif
#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) \
    const __gm__ Type* name =                                \
        (::cubekit::detail::emu::NoteTilingStruct<Type>(), reinterpret_cast<const __gm__ Type*>(address));
#endif

#define COPY_TILING_WITH_STRUCT(Type, source, name)                                    \
    const Type cubekitCopyOf##name = ::cubekit::detail::emu::LoadTiling<Type>(source); \
    const Type* name = &cubekitCopyOf##name
#define COPY_TILING_WITH_ARRAY(Type, count, source, name)                                             \
    const auto cubekitCopyOf##name =                                                                  \
        ::cubekit::detail::emu::LoadTiling<::cubekit::detail::emu::TilingArray<Type, count>>(source); \
    const auto* name = &cubekitCopyOf##name.items

// These two tell the vendor's framework how much room to give the tiling data, which always has 64 KiB here.
#ifndef REGISTER_TILING_FOR_TILINGKEY
#define REGISTER_TILING_FOR_TILINGKEY(keys, Type) \
    static_assert(sizeof(Type) <= 65536, "tiling data has at most 64 KiB, under " keys)
#endif
#define REGISTER_NONE_TILING static_assert(true)

/// The struct of GET_TILING_DATA is the one that REGISTER_TILING_DEFAULT names in the kernel, or else the one of
/// REGISTER_TILING_DATA_CLASS. `cubekit op` reads the first from the preprocessor's output, and says which it is.
#if !defined(REGISTER_TILING_DEFAULT) && !defined(CUBEKIT_SCAN)
#define REGISTER_TILING_DEFAULT(Type) [[maybe_unused]] Type (*const CubekitDefaultTiling)() = nullptr
#endif
#if !defined(GET_TILING_DATA) && defined(CUBEKIT_TILING_STRUCT)
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(CUBEKIT_TILING_STRUCT, name, address)
#elif !defined(GET_TILING_DATA)
#define GET_TILING_DATA(name, address)                                                        \
    auto name = [&] {                                                                         \
        using namespace ::optiling;                                                           \
        return ::cubekit::detail::emu::LoadTiling<decltype(CubekitDefaultTiling())>(address); \
    }();
#endif
// NOLINTEND(bugprone-macro-parentheses)
