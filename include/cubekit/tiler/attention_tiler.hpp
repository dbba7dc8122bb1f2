// Chooses the tiles, the steps and the cores of attention, and sizes its two main loops. Plain host code.
#pragma once

#include <cstdint>
#include <numeric>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/config/validate_attention.hpp"
#include "cubekit/tiler/attention_estimate.hpp"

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

/// Q is one panel, which stays in L1 for all steps of its tile.
constexpr Plan ScoresPlan(const AttentionCall& call, const AttentionTiling& tiling) {
    const uint32_t size = AlignUp(call.k.shape.size, kFractalRows);
    const auto evenBase = [](uint32_t extent) { return AlignUp(EvenPart(extent, kStepBaseSide), kFractalRows); };
    const GemmCoord base{evenBase(tiling.tileRows), kStepBaseSide, evenBase(size)};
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

constexpr Plan ProductsPlan(const AttentionCall& call, const AttentionTiling& tiling) {
    const GemmCoord base = ProductBase(call, tiling.tileRows);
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

/// A tile takes as many heads of a group as it can: they share the keys, and few positions waste little under a mask.
constexpr AttentionCut CutOf(const AttentionCall& call, const AttentionTiling& tiling) {
    uint32_t heads = Min(call.GroupHeads(), tiling.tileRows);
    while (call.GroupHeads() % heads != 0) {
        --heads;
    }
    return {tiling, heads, std::gcd(tiling.cores, call.k.shape.heads)};
}

constexpr Status ValidateAttentionTiling(const AttentionCall& call, const AttentionTiling& request, const Chip& chip) {
    const auto check = [](uint32_t value, uint32_t multiple, uint32_t most, Field field) {
        return Breach(value % multiple != 0 || value > most, {Rule::AttentionTiling, {value, multiple, most}, field});
    };
    return FirstRefusal({check(request.cores, 1, chip.cubeCores, Field::cores),
                         check(request.tileRows, kFractalRows, MaxTileRows(call), Field::tileRows),
                         check(request.stepKeys, kKeyGranule, kMaxStepKeys, Field::stepKeys)});
}

/// The fastest of those that it is shown, and of equally fast ones the first.
struct BestCut {
    void Consider(const AttentionEstimate& estimate, const AttentionCut& other) {
        if (const double time = estimate.Microseconds(other); time < microseconds) {
            *this = {other, time};
        }
    }

    AttentionCut cut{};
    double microseconds = __builtin_huge_val();
};

/// It chooses the tiles and the steps for all cores, and then how many of the cores are worth starting.
inline BestCut ChooseCut(const AttentionCall& call, const AttentionTiling& request, const Chip& chip) {
    const AttentionEstimate estimate(call, chip);
    const uint64_t allRows = Max(uint64_t{call.GroupHeads()} * call.q.shape.length, 1);
    const auto mostRows = static_cast<uint32_t>(Min(AlignUp(allRows, kFractalRows), MaxTileRows(call)));
    BestCut best;
    AttentionTiling t{FirstSet(request.cores, chip.cubeCores)};
    for (t.tileRows = FirstSet(request.tileRows, kFractalRows); t.tileRows <= FirstSet(request.tileRows, mostRows);
         t.tileRows += kFractalRows) {
        const uint32_t mostKeys = FirstSet(request.stepKeys, MaxUsefulStepKeys(call, t.tileRows));
        for (t.stepKeys = FirstSet(request.stepKeys, kKeyGranule); t.stepKeys <= mostKeys; t.stepKeys *= 2) {
            best.Consider(estimate, CutOf(call, t));
        }
    }
    for (t = best.cut.tiling; request.cores == 0 && --t.cores != 0;) {
        best.Consider(estimate, CutOf(call, t));
    }
    return best;
}

/// For a call and a request that have been validated.
inline AttentionPlan ChooseAttentionPlan(const AttentionCall& call, const AttentionTiling& request, const Chip& chip) {
    AttentionPlan plan;
    BestCut best = ChooseCut(call, request, chip);
    for (uint32_t count = 2; count * call.k.shape.size <= kMaxHeadSize; ++count) {
        if (!CanJoinKeyHeads(call, count) || !ValidateAttentionTiling(JoinKeyHeads(call, count), request, chip)) {
            continue;
        }
        if (const BestCut other = ChooseCut(JoinKeyHeads(call, count), request, chip);
            other.microseconds < best.microseconds) {
            best = other;
            plan.joinedHeads = count;
        }
    }
    const AttentionCall joined = JoinKeyHeads(call, plan.joinedHeads);
    plan.tiling = best.cut.tiling;
    plan.tileHeads = best.cut.tileHeads;
    plan.team = best.cut.team;
    plan.loops[0] = ScoresPlan(joined, plan.tiling);
    plan.loops[1] = ProductsPlan(joined, plan.tiling);
    return plan;
}

}  // namespace cubekit::detail
