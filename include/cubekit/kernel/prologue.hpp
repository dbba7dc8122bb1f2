// A step that all vector cores of a launch finish before any core goes on.
#pragma once

#include <cstdint>

#include "cubekit/pipeline/core_resources.hpp"
#include "cubekit/pipeline/tile_channel.hpp"

namespace cubekit::detail {

/// Every core of a mixed launch calls it. The vector cores run `step(resources)`, which has UB to itself.
template <class Step>
CUBEKIT_DEVICE void RunPrologue(const Step& step) {
    // Those that the library's kernels take. A kernel that takes more finds this one free again.
    constexpr uint16_t kKernelFlags = 6;
    CoreResources resources;
    resources.ReserveFlags(kKernelFlags);
    const CoreSignal done(resources);
    if ASCEND_IS_AIV {
        step(resources);
        AscendC::SyncAll();
        done.Post<PIPE_MTE3>();
    } else {
        done.Wait();
    }
}

}  // namespace cubekit::detail
