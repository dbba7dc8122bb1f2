// Products of fp8 with a float scale for each 128 along K: how the vector cores use UB, and the rules on a plan.
#pragma once

#include <cstdint>

#include "cubekit/config/validator.hpp"

namespace cubekit {

/// The elements along K that share a float scale, and the columns of B that may share one too.
inline constexpr uint32_t kScaleBlock = 128;

namespace detail {

/// In each vector core, beside the graph: the sums of each section, two stages of scales, and the channel's slots. A
/// tile crosses in strips of columns, since a slot's flags take as long as its work, and only more slots can hide that.
struct BlockScaleBuffers {
    static constexpr uint32_t kStagedBlocks = kBlockBytes / sizeof(float);  ///< Of K, whose scales are loaded together.
    static constexpr uint32_t kStripColumns = kScaleBlock;
    static constexpr uint32_t kMostSlots = 8;
    /// Enough for a tile of 128 x 256 with four slots.
    static constexpr uint32_t kMostBytes = (212 << 10) + kSpareAfterSlots;

    CUBEKIT_HOST_DEVICE constexpr BlockScaleBuffers(GemmCoord base, uint32_t sections)
        : rows(AlignUp(CeilDiv(Max(base.m, 1), 2), kStagedBlocks)),
          pitch(AlignUp(Max(base.n, 1), kVectorRegisterBytes / sizeof(float))),
          slotColumns(Min(pitch, kStripColumns)),
          sumBytes(uint64_t{rows} * pitch * sizeof(float)),
          stageBytes((uint64_t{rows} + pitch) * kBlockBytes) {
        const uint64_t taken = Min(sections * sumBytes + 2 * stageBytes + kSpareAfterSlots, kMostBytes);
        slots = static_cast<uint32_t>(Min((kMostBytes - taken) / sizeof(float) / rows / slotColumns, kMostSlots));
    }

    uint32_t rows;
    uint32_t pitch;
    uint32_t slotColumns;
    uint64_t sumBytes;
    uint64_t stageBytes;
    uint32_t slots = 0;
};

/// The sizes that are 0 are still open.
constexpr Status ValidateBlockScalePlan(const Plan& plan) {
    const Problem& problem = plan.problem;
    const Tiling& t = plan.tiling;
    const bool fits =
        Max(t.base.m, t.base.n) <= kMaxMmadExtent && BlockScaleBuffers(t.base, SectionsOf(problem)).slots >= 2;
    return FirstRefusal({
        {t.base.k != 0 && t.base.k != kScaleBlock, {Rule::BlockScaleK, {t.base.k}, Field::baseK}},
        {t.single.k < problem.shape.k && t.single.k % kScaleBlock != 0,
         {Rule::BlockScaleK, {t.single.k}, Field::singleCoreK}},
        {!fits, {Rule::BlockScaleTile, {t.base.m, t.base.n}}},
        {plan.switches.kind != MatmulTemplate::Mdl || plan.switches.outerProduct || plan.schedule.isAtomic,
         {Rule::BlockScaleOrder}},
    });
}

}  // namespace detail
}  // namespace cubekit
