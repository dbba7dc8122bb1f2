// What cubekit-cc includes ahead of every file.
#pragma once

#include <type_traits>

#include "cubekit/ascendc/emulated/element_types.hpp"
#include "cubekit/ascendc/emulated/launch.hpp"
#include "cubekit/ascendc/emulated/system.hpp"

// Built into the device compiler. std::min and std::max are more specialised, so they win where they are visible.
// NOLINTBEGIN(readability-identifier-naming)
template <class A, class B>
constexpr std::common_type_t<A, B> min(A a, B b) {
    return static_cast<std::common_type_t<A, B>>(b) < static_cast<std::common_type_t<A, B>>(a) ? b : a;
}

template <class A, class B>
constexpr std::common_type_t<A, B> max(A a, B b) {
    return static_cast<std::common_type_t<A, B>>(a) < static_cast<std::common_type_t<A, B>>(b) ? b : a;
}
// NOLINTEND(readability-identifier-naming)

namespace cubekit::detail::emu {

inline const bool kIsStandalone = ActAsDeviceProgram(__NPU_ARCH__);

}  // namespace cubekit::detail::emu
