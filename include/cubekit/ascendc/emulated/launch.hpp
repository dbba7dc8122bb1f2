// Launching a kernel with a plain compiler, in place of <<<>>>.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/ascendc/emulated/language.hpp"

namespace cubekit {

/// What stands between the brackets of <<<>>>, and the kernel's type.
struct LaunchShape {
    // NOLINTNEXTLINE(google-explicit-constructor): written as a braced list at the call.
    LaunchShape(KernelType kernelType, uint32_t blocks, void* stream = nullptr, CUBEKIT_CALLER) : launchSite(site) {
        request.type = kernelType;
        request.blocks = blocks;
        request.stream = stream;
    }

    detail::emu::LaunchRequest request;
    detail::emu::Site launchSite;
};

/// Runs `kernel(arguments...)` on every core of the launch, and returns an ACL error code when all have ended. As on
/// the chip, a failure is also returned by the stream's next synchronisation.
template <class Kernel, class... Arguments>
int32_t LaunchKernel(LaunchShape shape, const Kernel& kernel, const Arguments&... arguments) {
    const auto call = [&] { kernel(arguments...); };
    shape.request.body = {[](const void* closure) { (*static_cast<decltype(&call)>(closure))(); }, &call};
    return static_cast<int32_t>(detail::emu::Launch(shape.request, shape.launchSite));
}

}  // namespace cubekit
