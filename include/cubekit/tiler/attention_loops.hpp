// Sizes attention's two main loops for a tiling, and where the channels are direct, their slots. Plain host code.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "cubekit/config/attention_buffers.hpp"
#include "cubekit/config/attention_plan.hpp"
#include "cubekit/config/validate_attention.hpp"

namespace cubekit::detail {

/// Two square base blocks of this side fill L0A or L0B, and two base tiles L0C.
inline constexpr uint32_t kStepBaseSide = 128;
/// L1 holds a tile of Q, two panels of P, and two of K or V, which may be twice as large.
inline constexpr uint32_t kStepPanelValues = 2 * kStepBaseSide * kStepBaseSide;

constexpr uint32_t MaxTileRows(const AttentionCall& call) {
    const uint32_t widest = Max(OutputColumns(call), AlignUp(call.k.shape.size, kFractalRows));
    return Min(kMaxTileValues / widest / kFractalRows * kFractalRows, kMaxTileRows);
}

/// One base block of P V takes the whole width of V.
constexpr GemmCoord ProductBase(const AttentionCall& call, uint32_t tileRows) {
    const uint32_t side = OutputColumns(call) <= kStepBaseSide ? kStepBaseSide : kStepBaseSide / 2;
    return {Min(tileRows, side), OutputColumns(call), side};
}

/// Where a tile is several base tiles, a step's values must stay in L1 for all of them. The sizes that are tried
/// double, so one below twice the longest sequence holds all of it.
constexpr uint32_t MaxUsefulStepKeys(const AttentionCall& call, uint32_t tileRows) {
    const bool rereads = tileRows > ProductBase(call, tileRows).m;
    const uint32_t resident = rereads ? 4 * kStepPanelValues / OutputColumns(call) : kMaxStepKeys;
    const uint64_t whole = 2 * Max(call.KeyCapacity(), kKeyGranule) - 1;
    return static_cast<uint32_t>(Min(whole, Min(resident, kMaxStepKeys)));
}

/// A step is one task. The caller sizes the panels.
constexpr Plan StepPlan(const MatmulConfig& config, DataType type, GemmCoord shape, GemmCoord base) {
    Plan plan{{shape, {type}, {type}, {DataType::F32}}, {1, shape, base}, SwitchesOf(config)};
    plan.tiling.stepM = plan.tiling.stepN = 1;
    plan.tiling.dbL0A = plan.tiling.dbL0B = plan.tiling.dbL0C = 2;
    plan.tiling.iterateOrder = IterateOrder::ORDER_M;
    plan.tiling.swizzle.offset = 1;
    return plan;
}

constexpr GemmCoord ScoresBase(const AttentionCall& call, uint32_t tileRows) {
    const auto evenBase = [](uint32_t extent) { return AlignUp(EvenPart(extent, kStepBaseSide), kFractalRows); };
    return {evenBase(tileRows), kStepBaseSide, evenBase(AlignUp(call.k.shape.size, kFractalRows))};
}

/// Q is one panel, which stays in L1 for all steps of its tile.
constexpr Plan ScoresPlan(const AttentionCall& call, const AttentionTiling& tiling, GemmCoord base) {
    const uint32_t size = AlignUp(call.k.shape.size, kFractalRows);
    Plan plan = StepPlan(kScoresConfig, call.type, {tiling.tileRows, tiling.stepKeys, size}, base);
    plan.problem.b.transposed = true;
    plan.schedule.resident = Resident::A;
    Tiling& t = plan.tiling;
    t.stepM = CeilDiv(tiling.tileRows, base.m);
    t.stepKa = t.stepKb = CeilDiv(size, base.k);
    t.stepN = Min(kStepPanelValues / (base.n * t.stepKb * base.k), tiling.stepKeys / base.n);
    const bool hasRoomForTwo = t.stepM * base.m * t.stepKa * base.k <= kStepPanelValues;
    t.depthA1 = t.stepM * t.stepKa * (hasRoomForTwo ? 2 : 1);
    t.depthB1 = t.stepN * t.stepKb * 2;
    return plan;
}

constexpr Plan ProductsPlan(const AttentionCall& call, const AttentionTiling& tiling, GemmCoord base) {
    Plan plan = StepPlan(kWeightsConfig, call.type, {tiling.tileRows, base.n, tiling.stepKeys}, base);
    plan.schedule.prefetches = true;
    Tiling& t = plan.tiling;
    const uint32_t blocks = tiling.stepKeys / base.k;
    t.stepKa = Min(kStepPanelValues / (base.m * base.k), blocks);
    if (tiling.tileRows > base.m) {  // Several base tiles read the values, which stay in the two slots if they fit.
        t.stepKb = Min(2 * kStepPanelValues / (base.k * base.n), CeilDiv(blocks, 2));
    } else {
        t.stepKb = Min(kStepPanelValues / (base.k * base.n), blocks);
    }
    t.depthA1 = 2 * t.stepKa;
    t.depthB1 = 2 * t.stepKb;
    return plan;
}

/// A direct channel shares each base tile between the vector cores by its rows, so one base block takes all of a
/// tile's. Two such blocks fit L0A and L0B if they are half as long along K.
constexpr uint32_t DirectBaseK(uint32_t outer) { return outer <= kStepBaseSide ? kStepBaseSide : kStepBaseSide / 2; }

constexpr Plan DirectScoresPlan(const AttentionCall& call, const AttentionTiling& tiling) {
    const uint32_t size = AlignUp(call.k.shape.size, kFractalRows);
    const uint32_t baseK = AlignUp(EvenPart(size, DirectBaseK(tiling.tileRows)), kFractalRows);
    return ScoresPlan(call, tiling, {tiling.tileRows, kStepBaseSide, baseK});
}

/// P is in L1 already.
constexpr Plan DirectProductsPlan(const AttentionCall& call, const AttentionTiling& tiling) {
    const uint32_t columns = OutputColumns(call);
    Plan plan = ProductsPlan(call, tiling, {tiling.tileRows, columns, DirectBaseK(Max(tiling.tileRows, columns))});
    plan.problem.a.format = Format::Resident;
    return plan;
}

/// L0C holds a second tile of scores and of products anyway, so one slot of each will do. What UB has left goes to the
/// second slots that gain the most.
constexpr AttentionSlots SlotsFor(const AttentionCall& call, const AttentionTiling& tiling, uint64_t ubBytes) {
    AttentionSlots slots{1, 1, 1};
    for (uint32_t* count : {&slots.scores, &slots.narrowed, &slots.products}) {
        *count = 2;
        *count = DirectUbLayout(call, tiling).Total(slots) <= ubBytes ? 2 : 1;
    }
    return slots;
}

/// Sets the tiling, the loops and the slots.
constexpr AttentionPlan SizedPlan(const AttentionCall& call, const AttentionTiling& tiling,
                                  const Architecture& architecture) {
    AttentionPlan plan;
    plan.tiling = tiling;
    if (HasDirectAttention(architecture.abilities)) {
        plan.loops[0] = DirectScoresPlan(call, tiling);
        plan.loops[1] = DirectProductsPlan(call, tiling);
        plan.slots = SlotsFor(call, tiling, architecture.capacity.ub);
        // Where L1 has room, V gets slots of its own, so that its copies and those of K can start a step earlier.
        AttentionPlan apart = plan;
        apart.loops[1].schedule.resident = Resident::B;
        const Tiling& products = plan.loops[1].tiling;
        if (products.stepKb * products.base.k == tiling.stepKeys &&
            AttentionBufferUse(call, apart, architecture).l1 <= architecture.capacity.l1) {
            return apart;
        }
    } else {
        plan.loops[0] = ScoresPlan(call, tiling, ScoresBase(call, tiling.tileRows));
        plan.loops[1] = ProductsPlan(call, tiling, ProductBase(call, tiling.tileRows));
    }
    return plan;
}

/// Whether direct channels have room for a whole step, with two base tiles in L0C.
constexpr bool FitsDirectly(const AttentionCall& call, const AttentionTiling& tiling,
                            const Architecture& architecture) {
    const uint32_t baseTile = tiling.tileRows * Max(OutputColumns(call), kStepBaseSide) * kAccumulatorBytes;
    return 2 * baseTile <= architecture.capacity.l0c &&
           ValidateAttentionBuffers(call, SizedPlan(call, tiling, architecture), architecture).Ok();
}

}  // namespace cubekit::detail
