// How attention is cut up. A *tile* is the queries that a block holds at a time: some heads of one group, at some
// positions. A *step* takes one tile through some of its keys. A *piece* is the rows of a step that are in UB at once.
#pragma once

#include <cstdint>

#include "cubekit/config/attention_call.hpp"
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/config/plan.hpp"

namespace cubekit {

/// Given to the planner, a 0 means "choose". Rows and keys that direct channels have no room for are lowered.
struct AttentionTiling {
    uint32_t cores = 0;
    uint32_t tileRows = 0;  ///< The most heads times positions in a tile.
    uint32_t stepKeys = 0;  ///< The most keys in a step.
};

/// How many of each a vector core's UB has room for, where the channels are direct. Through GM all are 0.
struct AttentionSlots {
    uint32_t scores = 0;
    uint32_t products = 0;
    uint32_t narrowed = 0;  ///< For weights on their way to L1, and output on its way to GM.
};

struct AttentionPlan {
    AttentionTiling tiling{};
    uint32_t joinedHeads = 1;  ///< See JoinKeyHeads. The members below are for the call that it returns.
    uint32_t tileHeads = 1;    ///< It divides the heads of a group.
    /// So many neighbouring blocks take neighbouring heads of keys through the same steps, because in a token-major
    /// layout those share lines of L2. It divides the cores and the heads of keys.
    uint32_t team = 1;
    Plan loops[2];  ///< Of Q K^T, and of P V.
    AttentionSlots slots{};

    /// Whether scores, weights and products pass from buffer to buffer, and not through GM.
    CUBEKIT_HOST_DEVICE constexpr bool IsDirect() const { return slots.scores != 0; }
    /// One team alone takes every tile whole.
    CUBEKIT_HOST_DEVICE constexpr bool MaySplitTiles() const { return tiling.cores != team; }
};

namespace detail {

inline constexpr MatmulConfig kWeightsConfig = GetMMConfig<MatmulConfigMode::CONFIG_MDL>().WithUnitFlag(false);
inline constexpr MatmulConfig kScoresConfig = kWeightsConfig.WithPreload(Preload::N);

/// The keys of a tile are cut into steps, and among blocks, at multiples of so many.
inline constexpr uint32_t kKeyGranule = 128;
inline constexpr uint32_t kMaxStepKeys = 1024;
/// A piece has at least the 8 rows that one broadcast takes.
inline constexpr uint32_t kPieceValues = 8 * kMaxStepKeys;
/// The floats of a tile's output that fit the UB of two vector cores, beside their pieces.
inline constexpr uint32_t kMaxTileValues = 46 << 10;
inline constexpr uint32_t kMaxTileRows = 512;

/// Direct channels leave a whole step in UB, where the softmax takes it in registers.
CUBEKIT_HOST_DEVICE constexpr bool HasDirectAttention(const Abilities& abilities) {
    return abilities.groupPaths && abilities.registers;
}

/// There, so many later steps start before one finishes.
inline constexpr uint32_t kDirectStepsAhead = 2;
inline constexpr uint32_t kWeightSlots = 2;

/// Where neighbouring heads of K and V are adjacent, `count` of them can be read as one wide head, in fewer and longer
/// requests. Each query is then zero outside its own head's columns, and only those columns of its result are stored.
/// The cube unit multiplies more zeros, which costs nothing in decoding, where it has rows to spare.
constexpr AttentionCall JoinKeyHeads(AttentionCall call, uint32_t count) {
    const auto join = [count](HeadsOperand& operand) {
        operand.shape.heads /= count;
        operand.shape.size *= count;
        operand.strides.head *= count;
    };
    join(call.k);
    join(call.v);
    return call;
}

constexpr bool CanJoinKeyHeads(const AttentionCall& call, uint32_t count) {
    const auto allows = [count](const HeadsOperand& operand) {
        const HeadsShape shape = operand.shape;
        return shape.heads % count == 0 && shape.size % kFractalRows == 0 && shape.size * count <= kMaxHeadSize &&
               operand.strides.head == shape.size && operand.strides.token >= shape.size * count;
    };
    return count == 1 || (allows(call.k) && allows(call.v));
}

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
