// What attention keeps in its workspace: three rings for each block, and the results that blocks hand over.
#pragma once

#include <cstdint>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/pipeline/tile_channel.hpp"

namespace cubekit::detail {

using FloatChannel = TileChannel<Direction::CubeToVector, float>;

/// Offsets are in bytes. Tiles have a multiple of 16 rows, so each part starts with a line of L2.
struct AttentionWorkspace {
    CUBEKIT_HOST_DEVICE AttentionWorkspace(const AttentionCall& call, const AttentionTiling& tiling)
        : weights(FloatChannel::WorkspaceBytes(tiling.cores, tiling.tileRows, tiling.stepKeys)),
          products(weights + weights / 2),
          partials(products + FloatChannel::WorkspaceBytes(tiling.cores, tiling.tileRows, OutputColumns(call))),
          partialBytes(
              AlignUp(uint64_t{tiling.tileRows} / 2 * (OutputColumns(call) + 2) * sizeof(float), kFractalBytes)),
          bytes(partials + partialBytes * 2 * tiling.cores) {}

    uint64_t weights;  ///< The scores come first.
    uint64_t products;
    uint64_t partials;
    uint64_t partialBytes;  ///< Of one vector core: the maxima and the sums of its rows, and then the rows.
    uint64_t bytes;
};

template <class T>
struct AttentionChannels {
    CUBEKIT_DEVICE AttentionChannels(CoreResources& resources, const AttentionCall& call, const AttentionTiling& tiling,
                                     GM_ADDR workspace)
        : layout(call, tiling),
          scores(resources, workspace, tiling.tileRows, tiling.stepKeys),
          weights(resources, workspace + layout.weights, tiling.tileRows, tiling.stepKeys),
          products(resources, workspace + layout.products, tiling.tileRows, OutputColumns(call)),
          partials(workspace + layout.partials) {}

    /// Where the calling vector core's counterpart in a block hands its result over.
    CUBEKIT_DEVICE GM_ADDR PartialOf(uint32_t block) const {
        return partials + (2 * block + static_cast<uint32_t>(AscendC::GetSubBlockIdx())) * layout.partialBytes;
    }

    AttentionWorkspace layout;
    FloatChannel scores;                              ///< S = Q K^T.
    TileChannel<Direction::VectorToCube, T> weights;  ///< P = exp(S - max).
    FloatChannel products;                            ///< P V.
    GM_ADDR partials;
};

}  // namespace cubekit::detail
