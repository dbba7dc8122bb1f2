// How a kernel reads the struct that its tiling function wrote.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/tensor.hpp"

namespace optiling {}

namespace cubekit::detail::emu {

template <class T>
T LoadTiling(const uint8_t* address, CUBEKIT_CALLER) {
    static_assert(std::is_trivially_copyable_v<T>, "tiling data is a plain struct");
    T tiling;
    Issue(ScalarAccess{"GET_TILING_DATA", GlobalOperand(address), sizeof(T), &tiling, nullptr}, site);
    return tiling;
}

}  // namespace cubekit::detail::emu

#define __tiling_data_ptr__  // NOLINT(bugprone-reserved-identifier)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) \
    const Type name = ::cubekit::detail::emu::LoadTiling<Type>(address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) \
    const auto name = ::cubekit::detail::emu::LoadTiling<Type>(address).member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) const Type* name = reinterpret_cast<const Type*>(address)

/// The struct is the one named by REGISTER_TILING_DEFAULT in the kernel, or else by REGISTER_TILING_DATA_CLASS.
#define REGISTER_TILING_DEFAULT(Type) [[maybe_unused]] Type (*const CubekitDefaultTiling)() = nullptr
#define GET_TILING_DATA(name, address)                                                        \
    const auto name = [&] {                                                                   \
        using namespace ::optiling;                                                           \
        return ::cubekit::detail::emu::LoadTiling<decltype(CubekitDefaultTiling())>(address); \
    }()
// NOLINTEND(bugprone-macro-parentheses)
