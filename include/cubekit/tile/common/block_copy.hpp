// Copies of whole blocks from GM, which every architecture has.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"

namespace cubekit::detail {

/// Copies `count` runs of `blocks` blocks. The steps count blocks too.
template <class T>
CUBEKIT_DEVICE void CopyRuns(const AscendC::LocalTensor<T>& destination, uint32_t destinationStep,
                             const AscendC::GlobalTensor<T>& source, uint64_t sourceStep, uint32_t count,
                             uint32_t blocks) {
    constexpr uint32_t kMaxBursts = 4095;
    constexpr uint64_t kMaxGap = 65535;
    const uint32_t atOnce = sourceStep - blocks <= kMaxGap ? kMaxBursts : 1;
    for (uint32_t run = 0; run < count; run += atOnce) {
        AscendC::DataCopy(
            destination[run * destinationStep * kBlockElements<T>], source[run * sourceStep * kBlockElements<T>],
            AscendC::DataCopyParams(static_cast<uint16_t>(Min(count - run, atOnce)), static_cast<uint16_t>(blocks),
                                    static_cast<uint16_t>(sourceStep - blocks),
                                    static_cast<uint16_t>(destinationStep - blocks)));
    }
}

}  // namespace cubekit::detail
