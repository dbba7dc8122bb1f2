// The on-chip bytes that a plan of attention needs. The planner and the kernel both size buffers from here.
#pragma once

#include <cstdint>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/config/cube_layout.hpp"

namespace cubekit::detail {

/// The parts of a vector core's UB where the channels are direct, in bytes. Each holds the core's half of a tile.
struct DirectUbLayout {
    CUBEKIT_HOST_DEVICE constexpr DirectUbLayout(const AttentionCall& call, const AttentionTiling& tiling)
        : output(tiling.tileRows / 2 * OutputColumns(call) * kAccumulatorBytes),
          scores(tiling.tileRows / 2 * tiling.stepKeys * kAccumulatorBytes),
          narrowed(StripPitch(tiling.tileRows / 2) * Max(tiling.stepKeys, OutputColumns(call)) *
                   HeadsOperand::kElementBytes),
          loaded(Min(output, kPieceValues * kAccumulatorBytes)),
          rowParts((kMaxStepKeys + (3 * (kDirectStepsAhead + 1) + 1) * tiling.tileRows / 2) * kAccumulatorBytes) {}

    /// The rows of a strip of weights. A store writes one row of 8 strips, which an odd pitch puts in different banks.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t StripPitch(uint32_t rows) { return rows | 1; }

    /// Merging starts when the channels have ended, so its two slots may lie over theirs.
    CUBEKIT_HOST_DEVICE constexpr uint32_t Total(AttentionSlots slots) const {
        const uint32_t channels = slots.scores * scores + slots.products * output + 2 * kSpareAfterSlots;
        return rowParts + output + slots.narrowed * narrowed + Max(channels, 2 * loaded);
    }

    uint32_t output;  ///< A slot of products is as large.
    uint32_t scores;
    uint32_t narrowed;  ///< A step's weights, or a tile's output on its way to GM.
    uint32_t loaded;    ///< A piece of another block's result.
    uint32_t rowParts;  ///< Those of RowOps and OnlineSoftmax.
};

/// For the call whose heads of keys are joined. Through GM, the use of UB is bounded at compile time, and left out.
constexpr BufferBytes AttentionBufferUse(const AttentionCall& call, const AttentionPlan& plan,
                                         const Architecture& architecture) {
    const auto& [scores, products] = plan.loops;
    BufferBytes use = Covering(Covering({}, scores, architecture), products, architecture).Bytes();
    use.l1 += UseBesideShared(scores, architecture).l1 + UseBesideShared(products, architecture).l1;
    if (plan.IsDirect()) {
        use.l1 += kWeightSlots * plan.tiling.tileRows * plan.tiling.stepKeys * HeadsOperand::kElementBytes;
        use.ub = DirectUbLayout(call, plan.tiling).Total(plan.slots);
    }
    return use;
}

}  // namespace cubekit::detail
