// The chip's figures, by a tiling or parse context.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/op_common/log/log.h"

namespace Ops::Base {

#define CUBEKIT_FIGURE(Name, figure)                              \
    template <class Context>                                      \
    uint32_t Get##Name([[maybe_unused]] const Context* context) { \
        return (figure);                                          \
    }
CUBEKIT_FIGURE(AivCoreNum,
               context != nullptr ? platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv() : 0)
CUBEKIT_FIGURE(AicCoreNum,
               context != nullptr ? platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic() : 0)
CUBEKIT_FIGURE(WorkspaceSize,
               context != nullptr
                   ? platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize()
                   : 0)
// The vendor's helpers give these for every chip.
CUBEKIT_FIGURE(UbBlockSize, 32)
CUBEKIT_FIGURE(VRegSize, 256)
CUBEKIT_FIGURE(CacheLineSize, 256)
CUBEKIT_FIGURE(SectorCacheLineSize, 128)
CUBEKIT_FIGURE(NddmaDcacheSize, 8192)
CUBEKIT_FIGURE(SimtMaxThreadNum, 2048)
CUBEKIT_FIGURE(SimtMaxDCacheSize, 131072)
#undef CUBEKIT_FIGURE

template <class Context>
uint32_t GetUbSize(const Context* context) {
    uint64_t bytes = 0;
    if (context != nullptr) {
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
            .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    }
    return static_cast<uint32_t>(bytes);
}

}  // namespace Ops::Base
