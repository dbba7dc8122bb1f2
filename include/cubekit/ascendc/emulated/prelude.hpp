// What cubekit-cc includes ahead of every file.
#pragma once

#include <algorithm>  // Programs count on the vendor's headers to bring it.
#include <type_traits>

#include "cubekit/ascendc/emulated/element_types.hpp"
#include "cubekit/ascendc/emulated/halves.hpp"
#include "cubekit/ascendc/emulated/launch.hpp"
#include "cubekit/ascendc/emulated/system.hpp"

// Built into the device compiler. The pack makes any other min or max more specialised, so that it wins where it is
// visible. NOLINTBEGIN(readability-identifier-naming)
template <class A, class B, class... None>
constexpr std::common_type_t<A, B> min(A a, B b, None... /*none*/) {
    static_assert(sizeof...(None) == 0, "it takes two values");
    return static_cast<std::common_type_t<A, B>>(b) < static_cast<std::common_type_t<A, B>>(a) ? b : a;
}

template <class A, class B, class... None>
constexpr std::common_type_t<A, B> max(A a, B b, None... /*none*/) {
    static_assert(sizeof...(None) == 0, "it takes two values");
    return static_cast<std::common_type_t<A, B>>(a) < static_cast<std::common_type_t<A, B>>(b) ? b : a;
}
// NOLINTEND(readability-identifier-naming)

namespace cubekit::detail::emu {

#ifdef __clang__
/// cubekit-cc learns from this which compiler it runs.
using __cubekit_by_clang = void;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
#endif

inline const bool kIsStandalone = ActAsDeviceProgram(__NPU_ARCH__);

#ifdef CUBEKIT_DEFAULT_SOC
static_assert(FindChip(CUBEKIT_DEFAULT_SOC) != nullptr, "cubekit does not emulate this chip");
inline const bool kHasOwnChip = PreferChip(*FindChip(CUBEKIT_DEFAULT_SOC));
#endif

}  // namespace cubekit::detail::emu
