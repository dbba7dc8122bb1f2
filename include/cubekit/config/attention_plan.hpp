// How attention is cut up. A *tile* is the queries that a block holds at a time: some heads of one group, at some
// positions. A *step* takes one tile through some of its keys. A *piece* is the rows of a step that are in UB at once.
#pragma once

#include <cstdint>

#include "cubekit/config/attention_call.hpp"
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/config/plan.hpp"

namespace cubekit {

/// Given to the planner, a 0 means "choose".
struct AttentionTiling {
    uint32_t cores = 0;
    uint32_t tileRows = 0;  ///< The most heads times positions in a tile.
    uint32_t stepKeys = 0;  ///< The most keys in a step.
};

struct AttentionPlan {
    AttentionTiling tiling{};
    uint32_t tileHeads = 0;  ///< It divides the heads of a group.
    /// So many neighbouring blocks take neighbouring heads of keys through the same steps, because in a token-major
    /// layout those share lines of L2. It divides the cores and the heads of keys.
    uint32_t team = 0;
    Plan loops[2]{};  ///< Of Q K^T, and of P V.
};

namespace detail {

inline constexpr MatmulConfig kWeightsConfig = GetMMConfig<MatmulConfigMode::CONFIG_MDL>().WithUnitFlag(false);
inline constexpr MatmulConfig kScoresConfig = kWeightsConfig.WithPreload(Preload::N);

/// Steps, and the shares of the blocks, are whole multiples of so many keys.
inline constexpr uint32_t kKeyGranule = 128;
inline constexpr uint32_t kMaxStepKeys = 1024;
/// A piece has at least the 8 rows that one broadcast takes.
inline constexpr uint32_t kPieceValues = 8 * kMaxStepKeys;
/// The floats of a tile's output that fit the UB of two vector cores, beside their pieces.
inline constexpr uint32_t kMaxTileValues = 48 << 10;
inline constexpr uint32_t kMaxTileRows = 512;

/// The columns of a tile's output on the chip. The padding holds zeros.
CUBEKIT_HOST_DEVICE constexpr uint32_t OutputColumns(const AttentionCall& call) {
    return AlignUp(call.v.shape.size, kFractalRows);
}

/// The sizes of a sequence's tiles, or of a tile's steps: as few as will do, and nearly equal.
CUBEKIT_HOST_DEVICE constexpr uint32_t EvenPart(uint32_t whole, uint32_t most) {
    return whole != 0 ? CeilDiv(whole, CeilDiv(whole, most)) : most;
}

}  // namespace detail
}  // namespace cubekit
