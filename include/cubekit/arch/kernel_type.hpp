// Which cores a launch starts.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace cubekit {

/// In the order of the vendor's KernelMetaType.
enum class KernelType : uint8_t {
    AivOnly,        ///< One vector core per block.
    AicOnly,        ///< One cube core per block.
    MixAiv1To0,     ///< As AivOnly, with hardware synchronisation.
    MixAic1To0,     ///< As AicOnly, with hardware synchronisation.
    MixAic1To1,     ///< One cube and one vector core per block.
    MixAic1To2,     ///< One cube and two vector cores per block.
    AiCore,         ///< Coupled chips: one AI core per block.
    VectorCore,     ///< Reserved by the vendor.
    MixAiCore,      ///< Reserved by the vendor.
    MixVectorCore,  ///< Coupled chips: the AI cores, then the extra vector cores.
};

namespace detail {

/// A mixed kernel may say, in NeedsVectorCores, that a launch can do without them.
template <class Kernel, class = void>
inline constexpr bool kMayDoWithoutVectorCores = false;

template <class Kernel>
inline constexpr bool kMayDoWithoutVectorCores<
    Kernel, std::void_t<decltype(Kernel::NeedsVectorCores(std::declval<const typename Kernel::Params&>()))>> = true;

/// Or, in NeedsBothVectorCores, that one for each block will do.
template <class Kernel, class = void>
inline constexpr bool kMayDoWithOneVectorCore = false;
template <class Kernel>
inline constexpr bool kMayDoWithOneVectorCore<Kernel, std::void_t<decltype(&Kernel::NeedsBothVectorCores)>> = true;

}  // namespace detail
}  // namespace cubekit
