// How a kernel reads the struct that its tiling function wrote.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/tensor.hpp"

namespace optiling {}

namespace cubekit::detail::emu {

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

#define __tiling_data_ptr__  // NOLINT(bugprone-reserved-identifier)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = ::cubekit::detail::emu::LoadTiling<Type>(address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) \
    auto name = ::cubekit::detail::emu::LoadTiling<Type>(address).member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) \
    const __gm__ Type* name = reinterpret_cast<const __gm__ Type*>(address)

#define COPY_TILING_WITH_STRUCT(Type, source, name)                 \
    GET_TILING_DATA_WITH_STRUCT(Type, cubekitCopyOf##name, source); \
    const Type* name = &cubekitCopyOf##name
#define COPY_TILING_WITH_ARRAY(Type, count, source, name)                                             \
    const auto cubekitCopyOf##name =                                                                  \
        ::cubekit::detail::emu::LoadTiling<::cubekit::detail::emu::TilingArray<Type, count>>(source); \
    const auto* name = &cubekitCopyOf##name.items

// These two tell the vendor's framework how much room to give the tiling data. LaunchOperator always has 64 KiB.
#define REGISTER_TILING_FOR_TILINGKEY(keys, Type) \
    static_assert(sizeof(Type) <= 65536, "tiling data has at most 64 KiB, under " keys)
#define REGISTER_NONE_TILING static_assert(true)

/// The struct is the one named by REGISTER_TILING_DEFAULT in the kernel, or else by REGISTER_TILING_DATA_CLASS.
#define REGISTER_TILING_DEFAULT(Type) [[maybe_unused]] Type (*const CubekitDefaultTiling)() = nullptr
#define GET_TILING_DATA(name, address)                                                        \
    auto name = [&] {                                                                         \
        using namespace ::optiling;                                                           \
        return ::cubekit::detail::emu::LoadTiling<decltype(CubekitDefaultTiling())>(address); \
    }()
// NOLINTEND(bugprone-macro-parentheses)
