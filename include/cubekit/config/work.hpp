// How much work a plan makes, as far as the host can tell, and the workspace for tiles that are split along K.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"

namespace cubekit::detail {

/// A gated product's two halves make one result.
CUBEKIT_HOST_DEVICE constexpr uint32_t HalvesOf(const Problem& problem) { return problem.isGated ? 2 : 1; }

CUBEKIT_HOST_DEVICE constexpr GemmCoord ResultShape(const Problem& problem) {
    return {problem.shape.m, problem.shape.n / HalvesOf(problem), problem.shape.k};
}

CUBEKIT_HOST_DEVICE constexpr uint64_t TilesIn(GemmCoord shape, GemmCoord single) {
    return uint64_t{CeilDiv(shape.m, single.m)} * CeilDiv(shape.n, single.n);
}

/// Exact, except along M, where each group may end in a tile that is not full.
CUBEKIT_HOST_DEVICE constexpr uint64_t MostTiles(const Problem& problem, GemmCoord single) {
    const GemmCoord shape = ResultShape(problem);
    if (problem.groups.kind != Grouping::AlongM) {
        return problem.groups.Results() * TilesIn(shape, single);
    }
    return Min(uint64_t{shape.m} / single.m + problem.groups.count, shape.m) * CeilDiv(shape.n, single.n);
}

/// A split cuts K only between stretches of this length.
CUBEKIT_HOST_DEVICE constexpr uint32_t StretchLength(const Problem& problem, const Tiling& t, KSplit split) {
    const uint32_t line = 512 * 8 / BitsOf(problem.a.type);
    return split == KSplit::Stream ? AlignUp(Min(line, t.base.k * Min(t.stepKa, t.stepKb)), t.base.k)
                                   : Max(t.single.k, 1);
}

CUBEKIT_HOST_DEVICE constexpr uint32_t StretchCount(const Problem& problem, const Tiling& t, KSplit split) {
    return Max(CeilDiv(problem.shape.k, StretchLength(problem, t, split)), 1);
}

/// A slot holds one part of one task, in the accumulator's type. A gated task has its two halves one after the other.
struct PartSlots {
    CUBEKIT_HOST_DEVICE constexpr PartSlots(const Problem& problem, const Tiling& t)
        : rows(Min(t.single.m, problem.shape.m)),
          pitch(AlignUp(Min(t.single.n, ResultShape(problem).n), kFractalRows)),
          halfBytes(uint64_t{rows} * pitch * kAccumulatorBytes),
          bytes(halfBytes * HalvesOf(problem)) {}

    uint32_t rows;
    uint32_t pitch;
    uint64_t halfBytes;
    uint64_t bytes;
};

CUBEKIT_HOST_DEVICE constexpr uint64_t PartBytes(const Plan& plan) {
    const Tiling& t = plan.tiling;
    if (plan.schedule.split == KSplit::None) {
        return 0;
    }
    const uint64_t tiles = MostTiles(plan.problem, t.single);
    const bool isAtomic = plan.schedule.isAtomic;
    const uint64_t slots = plan.schedule.split == KSplit::Stream
                               ? Min(tiles, t.cores) + (isAtomic || tiles == 0 ? 0 : t.cores)
                               : tiles * (isAtomic ? 1 : StretchCount(plan.problem, t, KSplit::Slices));
    return slots * PartSlots(plan.problem, t).bytes;
}

/// The cores that the plan's tasks can occupy.
CUBEKIT_HOST_DEVICE constexpr uint32_t UsefulCores(const Plan& plan, uint32_t available) {
    const KSplit split = plan.schedule.split;
    const uint64_t tiles = Min(MostTiles(plan.problem, plan.tiling.single), available);
    const uint64_t tasks = tiles * (split == KSplit::None ? 1 : StretchCount(plan.problem, plan.tiling, split));
    return static_cast<uint32_t>(Max(Min(tasks, available), 1));
}

}  // namespace cubekit::detail
