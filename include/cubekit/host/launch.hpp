// The launch wrapper.
#pragma once

#include <cstdint>

#include "acl/acl.h"
#include "cubekit/config/status.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/tiler/tiler.hpp"
#include "kernel_operator.h"

#if defined(__CCE__) && !defined(CUBEKIT_HOST_BACKEND)
#error "cubekit's launch wrapper has no device branch yet: call the kernel class from a __global__ function of your own"
#endif

namespace cubekit {

/// Checks the arguments and queues the kernel. A fault in the kernel is reported by Synchronize.
template <class Kernel>
Status Launch(const Stream& stream, const typename Kernel::Params& arguments) {
    if (const Status status = Kernel::Check(arguments, stream.chip); !status) {
        return status;
    }
    LaunchShape shape(detail::NeedsVectorCores<Kernel>(arguments, 0) ? Kernel::kKernelType : KernelType::AicOnly,
                      Kernel::Blocks(arguments), stream.handle);
    shape.request.npuArch = Kernel::ArchTag::kValue.npuArch;
    LaunchKernel(shape, Kernel{}, arguments);
    return {};
}

/// The same for a kernel whose arguments hold no plan. `workspace` has Kernel::GetWorkspaceSize(arguments) bytes.
template <class Kernel>
Status Launch(const Stream& stream, const typename Kernel::Arguments& arguments, void* workspace,
              const PlanRequest& request = {}) {
    const Planned planned = MakePlan(Kernel::BlockMmad::kConfig, Kernel::ProblemOf(arguments), stream.chip, request);
    if (planned.status && detail::PartBytes(planned.plan) != 0) {  // That size has no room for the parts of a split.
        const uint64_t given = Kernel::GetWorkspaceSize(arguments);
        return {Rule::Workspace, {given + detail::PartBytes(planned.plan), given}};
    }
    return planned.status ? Launch<Kernel>(stream, Kernel::ToUnderlyingArguments(
                                                       arguments, static_cast<uint8_t*>(workspace), planned.plan))
                          : planned.status;
}

inline Status Synchronize(const Stream& stream) {
    const aclError error = aclrtSynchronizeStream(stream.handle);
    return error == ACL_SUCCESS ? Status{} : Status{Rule::LaunchFailed, {static_cast<uint64_t>(error)}};
}

}  // namespace cubekit
