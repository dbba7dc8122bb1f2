// BilinearInterpolation: sums of gathered blocks, each times a weight. As on A2, it is made of other calls.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/high_level.hpp"
#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"

namespace AscendC {

/// Each of `vRepeat` results is the sum of `hRepeat` terms. A term is the 8 blocks that the next 8 offsets name, times
/// the next weight of `src1`; with `repeatMode` each block has a weight of its own.
template <class T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1, emu::MaskArgument mask,
                           uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                           const LocalTensor<uint8_t>& sharedTmpBuffer, CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<T, half>, "BilinearInterpolation takes half");
    constexpr uint32_t kBlocks = DEFAULT_BLK_NUM;
    emu::RequireRange(site, "BilinearInterpolation", "dstBlkStride", dstBlkStride, 0, UINT8_MAX);
    const auto dstStride = static_cast<uint8_t>(dstBlkStride);
    const uint8_t weightStride = repeatMode ? 1 : 0;
    const emu::WorkSpace work(&sharedTmpBuffer, site);
    const LocalTensor<T> term = work.Bytes().ReinterpretCast<T>();
    const LocalTensor<T> spread = term[HALF_REPEAT_SIZE];
    for (uint32_t i = 0; i < uint32_t{hRepeat} * vRepeat; ++i) {
        // Brcb reads 8 weights from the start of a block, which holds 16.
        const uint32_t weight = repeatMode ? i * kBlocks : i;
        const uint32_t inBlock = weight % ONE_BLK_HALF_NUM;
        Brcb(spread, src1[weight - inBlock], static_cast<uint8_t>(1 + inBlock / kBlocks), {}, site);
        Gatherb(term, src0, src0Offset[i * kBlocks], 1, {}, site);
        PipeBarrier<PIPE_V>(site);
        const LocalTensor<T> sum = dst[i / hRepeat * vROffset];
        const LocalTensor<T> weights = spread[inBlock * ONE_BLK_HALF_NUM];
        if (i % hRepeat == 0) {
            Mul(sum, term, weights, mask, 1, {dstStride, 1, weightStride, 0, 0, 0}, site);
        } else {
            Mul(term, term, weights, mask, 1, {1, 1, weightStride, 0, 0, 0}, site);
            PipeBarrier<PIPE_V>(site);
            Add(sum, sum, term, mask, 1, {dstStride, dstStride, 1, 0, 0, 0}, site);
        }
        PipeBarrier<PIPE_V>(site);
    }
}

}  // namespace AscendC
