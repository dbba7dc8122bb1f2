// The three channels of each block, and the workspace: their rings where they cross GM, and the results that blocks
// hand over.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/pipeline/direct_channel.hpp"
#include "cubekit/pipeline/tile_channel.hpp"

namespace cubekit::detail {

using FloatChannel = TileChannel<Direction::CubeToVector, float>;

/// Offsets are in bytes. Tiles have a multiple of 16 rows, so each part starts with a line of L2.
struct AttentionWorkspace {
    CUBEKIT_HOST_DEVICE AttentionWorkspace(const AttentionCall& call, const AttentionPlan& plan) {
        const AttentionTiling& tiling = plan.tiling;
        const uint32_t rings = plan.IsDirect() ? 0 : tiling.cores;
        weights = FloatChannel::WorkspaceBytes(rings, tiling.tileRows, tiling.stepKeys);
        products = weights + weights / 2;
        partials = products + FloatChannel::WorkspaceBytes(rings, tiling.tileRows, OutputColumns(call));
        partialBytes =
            AlignUp(uint64_t{tiling.tileRows} / 2 * (OutputColumns(call) + 2) * sizeof(float), kFractalBytes);
        bytes = plan.IsDirect() && !plan.MaySplitTiles() ? 0 : partials + partialBytes * 2 * tiling.cores;
    }

    /// Where the calling vector core's counterpart in a block hands its result over.
    CUBEKIT_DEVICE uint64_t PartialOf(uint32_t block) const {
        return partials + (2 * block + static_cast<uint32_t>(AscendC::GetSubBlockIdx())) * partialBytes;
    }

    uint64_t weights = 0;  ///< The scores come first.
    uint64_t products = 0;
    uint64_t partials = 0;
    uint64_t partialBytes = 0;  ///< Of one vector core: the maxima and the sums of its rows, and then the rows.
    uint64_t bytes = 0;
};

template <class T>
struct ChannelsThroughGm {
    CUBEKIT_DEVICE ChannelsThroughGm(CoreResources& resources, const AttentionCall& call, const AttentionPlan& plan,
                                     GM_ADDR workspace)
        : scores(resources, workspace, plan.tiling.tileRows, plan.tiling.stepKeys),
          weights(resources, workspace + AttentionWorkspace(call, plan).weights, plan.tiling.tileRows,
                  plan.tiling.stepKeys),
          products(resources, workspace + AttentionWorkspace(call, plan).products, plan.tiling.tileRows,
                   OutputColumns(call)) {}

    FloatChannel scores;                              ///< S = Q K^T.
    TileChannel<Direction::VectorToCube, T> weights;  ///< P = exp(S - max).
    FloatChannel products;                            ///< P V.
};

/// The same from L0C to UB, and from UB to L1.
template <class T, class ArchTag>
struct DirectChannels {
    using ToUb = TileChannel<Direction::CubeToVector, float, 2, DirectPath<ArchTag>>;

    CUBEKIT_DEVICE DirectChannels(CoreResources& resources, const AttentionCall& call, const AttentionPlan& plan,
                                  GM_ADDR /*workspace*/)
        : scores(resources, plan.tiling.tileRows, plan.tiling.stepKeys, plan.slots.scores),
          weights(resources, plan.tiling.tileRows, plan.tiling.stepKeys),
          products(resources, plan.tiling.tileRows, OutputColumns(call), plan.slots.products) {}

    ToUb scores;
    TileChannel<Direction::VectorToCube, T, kWeightSlots, DirectPath<ArchTag>> weights;
    ToUb products;
};

template <class ArchTag>
inline constexpr bool kIsDirect = HasDirectAttention(ArchTag::kValue.abilities);

template <class ArchTag>
inline constexpr uint32_t kStepsAhead = kIsDirect<ArchTag> ? kDirectStepsAhead : 1;

template <class T, class ArchTag>
using AttentionChannels = std::conditional_t<kIsDirect<ArchTag>, DirectChannels<T, ArchTag>, ChannelsThroughGm<T>>;

}  // namespace cubekit::detail
