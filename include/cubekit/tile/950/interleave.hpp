// Weaves neighbouring rows of bytes into one, in a vector core's registers.
#pragma once

#include <cstdint>

#include "cubekit/tile/950/registers.hpp"

#if CUBEKIT_NPU_ARCH == 3510  // Other builds lack these calls, and never instantiate a use of what follows.

namespace cubekit::detail {

/// Rows 2i and 2i + 1 of `from` alternate in row i of `to`, which is twice as long. `pitch` is a multiple of 256.
CUBEKIT_DEVICE void InterleaveRows(const AscendC::LocalTensor<uint8_t>& to, const AscendC::LocalTensor<uint8_t>& from,
                                   uint16_t pairs, uint32_t pitch) {
    constexpr uint32_t kLanes = AscendC::VECTOR_REG_WIDTH;
    const UbPointer<uint8_t> woven = PointerTo(to);
    const UbPointer<uint8_t> rows = PointerTo(from);
    const auto steps = static_cast<uint16_t>(pitch / kLanes);
    CUBEKIT_VECTOR_FUNCTION {
        reg::RegTensor<uint8_t> first;
        reg::RegTensor<uint8_t> second;
        reg::MaskReg all = reg::CreateMask<uint8_t>();
        for (uint16_t pair = 0; pair < pairs; ++pair) {
            for (uint16_t step = 0; step < steps; ++step) {
                const uint32_t row = 2 * pitch * pair;
                const uint32_t column = step * kLanes;
                reg::LoadAlign(first, rows + row + column);
                reg::LoadAlign(second, rows + row + pitch + column);
                reg::StoreAlign<uint8_t, reg::StoreDist::DIST_INTLV_B8>(woven + row + column + column, first, second,
                                                                        all);
            }
        }
    }
}

}  // namespace cubekit::detail

#endif
