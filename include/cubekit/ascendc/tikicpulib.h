// The vendor's harness for running a kernel on a CPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel_operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace cubekit::detail::emu {

/// What the harness's setters have chosen for later launches.
inline LaunchRequest& HarnessRequest() {
    static LaunchRequest request;
    return request;
}

template <class Kernel, class... Arguments>
int32_t RunInHarness(Site site, const Kernel& kernel, uint32_t blocks, const Arguments&... arguments) {
    LaunchShape shape(blocks, nullptr, site);
    const Chip* chip = CurrentChip();
    shape.request.style = LaunchStyle::Harness;
    shape.request.tilingKey = HarnessRequest().tilingKey;
    shape.request.type = HarnessRequest().type;
    shape.request.isTypeGiven = HarnessRequest().isTypeGiven && chip != nullptr && chip->architecture.isSeparated;
    const int32_t error = LaunchKernel(shape, kernel, arguments...);
    SynchronizeStream(nullptr);
    return error;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

using ::KernelMode;

/// Null if there is no room.
inline void* GmAlloc(size_t size) {
    void* address = nullptr;
    emu::AllocateGlobal(&address, size != 0 ? size : 1, true);
    return address;
}

inline void GmFree(void* address) { emu::FreeGlobal(address); }

/// Until this is called, a kernel's own declarations give its type.
inline void SetKernelMode(KernelMode mode) {
    using cubekit::KernelType;
    emu::HarnessRequest().isTypeGiven = true;
    emu::HarnessRequest().type = mode == KernelMode::AIC_MODE   ? KernelType::MixAic1To0
                                 : mode == KernelMode::AIV_MODE ? KernelType::MixAiv1To0
                                                                : KernelType::MixAic1To2;
}

}  // namespace AscendC

#define ICPU_SET_TILING_KEY(key) (::cubekit::detail::emu::HarnessRequest().tilingKey = (key))

/// ICPU_RUN_KF(kernel, blocks, arguments...). Unlike the vendor's, it has a value: 0, or an ACL error code.
#define ICPU_RUN_KF(kernel, ...) \
    ::cubekit::detail::emu::RunInHarness(::cubekit::detail::emu::Site::Here(), CUBEKIT_KERNEL(kernel), __VA_ARGS__)
