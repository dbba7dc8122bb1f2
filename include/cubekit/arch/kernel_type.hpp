// Which cores a launch starts.
#pragma once

#include <cstdint>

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

/// Host code. A mixed kernel may say that a launch can do without its vector cores. Pass 0 last.
template <class Kernel>
auto NeedsVectorCores(const typename Kernel::Params& params, int /*preferred*/)
    -> decltype(Kernel::NeedsVectorCores(params)) {
    return Kernel::NeedsVectorCores(params);
}

template <class Kernel>
bool NeedsVectorCores(const typename Kernel::Params& /*params*/, long /*fallback*/) {
    return Kernel::kKernelType != KernelType::AicOnly;
}

}  // namespace detail
}  // namespace cubekit
