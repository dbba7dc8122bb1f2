// Chooses the tiles, the steps and the cores of attention. Plain host code.
#pragma once

#include <cstdint>
#include <numeric>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/config/validate_attention.hpp"
#include "cubekit/tiler/attention_estimate.hpp"
#include "cubekit/tiler/attention_loops.hpp"

namespace cubekit::detail {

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
    const auto fits = [&](const AttentionTiling& tiling) {
        return !HasDirectAttention(chip.architecture.abilities) || FitsDirectly(call, tiling, chip.architecture);
    };
    // A request that suits A2 may be too large for direct channels. Its sizes are then only upper bounds.
    const AttentionTiling smallest{FirstSet(request.cores, chip.cubeCores), kFractalRows, kKeyGranule};
    const AttentionTiling wanted{smallest.cores, FirstSet(request.tileRows, kFractalRows),
                                 FirstSet(request.stepKeys, kKeyGranule)};
    const AttentionTiling least = fits(wanted) ? wanted : smallest;
    BestCut best{CutOf(call, least)};
    if (!fits(least)) {
        return best;
    }
    AttentionTiling t = least;
    for (; t.tileRows <= FirstSet(request.tileRows, mostRows); t.tileRows += kFractalRows) {
        const uint32_t mostKeys = FirstSet(request.stepKeys, MaxUsefulStepKeys(call, t.tileRows));
        for (t.stepKeys = least.stepKeys; t.stepKeys <= mostKeys && fits(t); t.stepKeys *= 2) {
            best.Consider(estimate, CutOf(call, t));
        }
    }
    for (t = best.cut.tiling; request.cores == 0 && --t.cores != 0;) {
        best.Consider(estimate, CutOf(call, t));
    }
    return best;
}

constexpr bool Keeps(const AttentionTiling& tiling, const AttentionTiling& request) {
    return tiling.tileRows >= request.tileRows && tiling.stepKeys >= request.stepKeys;
}

/// For a call and a request that have been validated.
inline AttentionPlan ChooseAttentionPlan(const AttentionCall& call, const AttentionTiling& request, const Chip& chip) {
    uint32_t joinedHeads = 1;
    BestCut best = ChooseCut(call, request, chip);
    for (uint32_t count = 2; count * call.k.shape.size <= kMaxHeadSize; ++count) {
        if (!CanJoinKeyHeads(call, count) || !ValidateAttentionTiling(JoinKeyHeads(call, count), request, chip)) {
            continue;
        }
        // Joined heads need more room, and that is no reason to lower a request.
        const BestCut other = ChooseCut(JoinKeyHeads(call, count), request, chip);
        if (other.microseconds < best.microseconds &&
            (Keeps(other.cut.tiling, request) || !Keeps(best.cut.tiling, request))) {
            best = other;
            joinedHeads = count;
        }
    }
    AttentionPlan plan = SizedPlan(JoinKeyHeads(call, joinedHeads), best.cut.tiling, chip.architecture);
    plan.joinedHeads = joinedHeads;
    plan.tileHeads = best.cut.tileHeads;
    plan.team = best.cut.team;
    return plan;
}

}  // namespace cubekit::detail
