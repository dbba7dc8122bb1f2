// How much work a plan makes, as far as the host can tell, and the workspace for tiles that are split along K.
#pragma once

#include <cstdint>

#include "cubekit/config/gate.hpp"

namespace cubekit {

CUBEKIT_HOST_DEVICE constexpr uint64_t TilesIn(GemmCoord shape, GemmCoord single) {
    return uint64_t{detail::CeilDiv(shape.m, single.m)} * detail::CeilDiv(shape.n, single.n);
}

namespace detail {

/// Exact, except along M, where each group may end in a tile that is not full.
CUBEKIT_HOST_DEVICE constexpr uint64_t MostTiles(const Problem& problem, GemmCoord single) {
    const GemmCoord shape = ResultShape(problem);
    if (problem.groups.kind != Grouping::AlongM) {
        return problem.groups.Results() * TilesIn(shape, single);
    }
    return Min(uint64_t{shape.m} / single.m + problem.groups.count, shape.m) * CeilDiv(shape.n, single.n);
}

/// A split cuts K only at multiples of this length. The run of K between two such places is a "stretch".
CUBEKIT_HOST_DEVICE constexpr uint32_t StretchLength(const Problem& problem, const Tiling& t, KSplit split) {
    const uint32_t line = 512 * 8 / BitsOf(problem.a.type);
    return split == KSplit::Stream ? AlignUp(Min(line, t.base.k * Min(t.stepKa, t.stepKb)), t.base.k)
                                   : Max(t.single.k, 1);
}

CUBEKIT_HOST_DEVICE constexpr uint32_t StretchCount(const Problem& problem, const Tiling& t, KSplit split) {
    return Max(CeilDiv(problem.shape.k, StretchLength(problem, t, split)), 1);
}

/// A "part" is a task's sum over some of its K. A slot holds one, in the accumulator's type, a section after another.
struct PartSlots {
    CUBEKIT_HOST_DEVICE constexpr PartSlots(const Problem& problem, const Tiling& t)
        : rows(Min(t.single.m, problem.shape.m)),
          pitch(AlignUp(Min(t.single.n, ResultShape(problem).n), kFractalRows)),
          sectionBytes(uint64_t{rows} * pitch * kAccumulatorBytes),
          bytes(sectionBytes * SectionsOf(problem)) {}

    uint32_t rows;
    uint32_t pitch;
    uint64_t sectionBytes;
    uint64_t bytes;
};

/// Under WorkScheduler.
CUBEKIT_HOST_DEVICE constexpr uint64_t PartSlotCount(const Plan& plan) {
    const Tiling& t = plan.tiling;
    const uint64_t tiles = MostTiles(plan.problem, t.single);
    const bool isAtomic = plan.schedule.isAtomic;
    return plan.schedule.split == KSplit::Stream
               ? Min(tiles, t.cores) + (isAtomic || tiles == 0 ? 0 : t.cores)
               : tiles * (isAtomic ? 1 : StretchCount(plan.problem, t, KSplit::Slices));
}

CUBEKIT_HOST_DEVICE constexpr uint64_t PartBytes(const Plan& plan) {
    return plan.schedule.split == KSplit::None ? 0 : PartSlotCount(plan) * PartSlots(plan.problem, plan.tiling).bytes;
}

/// The cores that the plan's tasks can occupy.
CUBEKIT_HOST_DEVICE constexpr uint32_t UsefulCores(const Plan& plan, uint32_t available) {
    const KSplit split = plan.schedule.split;
    const uint64_t tiles = Min(MostTiles(plan.problem, plan.tiling.single), available);
    const uint64_t tasks = tiles * (split == KSplit::None ? 1 : StretchCount(plan.problem, plan.tiling, split));
    return static_cast<uint32_t>(Max(Min(tasks, available), 1));
}

}  // namespace detail
}  // namespace cubekit
