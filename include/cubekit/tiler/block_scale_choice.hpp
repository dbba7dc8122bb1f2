// The plan of a product with block scales. Each step's tile leaves L0C, so beside the cube core's usual work the vector
// cores' turn at every block of K can set the time. Plain host code.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/config/block_scales.hpp"
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/tiler/kernel_choice.hpp"

namespace cubekit::detail {

/// The cycles in which a tile of so many rows and columns crosses and is added, for one block of K.
inline double ScalingCycles(double rows, uint32_t columns, const BlockScaleBuffers& buffers, const ChipTiming& timing) {
    constexpr uint32_t kLanes = BlockScaleBuffers::kRegisterBytes / sizeof(float);
    const double strips = CeilDiv(columns, buffers.slotColumns);
    const double registers = CeilDiv(columns, kLanes);
    // Two registers are written in a cycle: for each of the sums three, and two for a row's factor in each strip.
    const double adding = std::ceil(rows / 2) * (1.5 * registers + strips) + strips * timing.vectorHead;
    const double crossing = rows * columns / timing.drainLanes;
    const double round = adding + crossing + strips * 2 * (timing.hitLatency + timing.localLatency);
    return std::max(adding, round / buffers.slots);
}

/// The time of the launch, if only its busiest vector core counted.
inline double ScalingMicroseconds(const Plan& plan, const Chip& chip) {
    constexpr double kGraphBlocks = 3;  // A plain graph and the first step take about as long as so many blocks.
    constexpr double kCyclesToAddParts = 3000;
    const ChipTiming timing = TimingOf(chip);
    const Problem& problem = plan.problem;
    const Tiling& t = plan.tiling;
    const GemmCoord shape = ResultShape(problem);
    const bool isAlongM = problem.groups.kind == Grouping::AlongM;
    const double tileRows = isAlongM ? PlannedTileRows(problem, t.single.m) : CeilDiv(shape.m, t.single.m);
    const double tasks = problem.groups.Results() * tileRows * CeilDiv(shape.n, t.single.n);
    const double stretches = plan.schedule.split == KSplit::None ? 1 : StretchCount(problem, t, plan.schedule.split);
    const double share = std::ceil(tasks * stretches / t.cores) / stretches;
    const double tiles = 1.0 * SectionsOf(problem) * CeilDiv(std::min(t.single.m, shape.m), t.base.m) *
                         CeilDiv(std::min(t.single.n, shape.n), t.base.n);
    const double rows = std::min<double>(t.base.m, isAlongM ? shape.m / std::max(tileRows, 1.0) : shape.m);
    const double step = ScalingCycles(rows, std::min(t.base.n, shape.n), {t.base, SectionsOf(problem)}, timing);
    const double blocks = 1.0 * CeilDiv(shape.k, kScaleBlock) /
                          (problem.groups.kind == Grouping::AlongK ? std::max(problem.groups.count, 1U) : 1);
    const double steps = tiles * (share * blocks + std::ceil(share) * kGraphBlocks);
    return timing.launchMicroseconds + (steps * step + (stretches > 1 ? kCyclesToAddParts : 0)) / chip.megahertz;
}

/// The config's sizes and switches go into the plan, which a kernel of CFG_DYNAMIC then runs. `stored.c` stands for the
/// graph's outputs.
template <int = 0>
KernelChoice ChooseForBlockScales(const MatmulConfig& config, const Problem& stored, const Chip& chip,
                                  const KernelRequest& asked) {
    constexpr uint32_t kHeights[] = {16, 32, 48, 64, 96, 128, 160, 192, 256};
    constexpr uint32_t kWidths[] = {64, 128, 192, 256};
    const Planned partial = PartialPlan(config, stored, chip, asked.plan);
    const Tiling& given = partial.plan.tiling;
    if (const Status status = FirstRefusal({partial.status, ValidateBlockScalePlan(partial.plan)}); !status) {
        return {status};
    }
    KernelRequest request = asked;
    Switches& switches = request.plan.switches.emplace(partial.plan.switches);
    const bool isOpen = IsUntuned(config, asked.plan) && !asked.plan.schedule;
    if (config.isDynamic && !asked.plan.switches) {
        switches.unitFlag = switches.kReorder = true;
    }
    Schedule schedule = partial.plan.schedule;
    schedule.prefetches = schedule.prefetches || (isOpen && switches.preload == Preload::None);
    const bool cutsK = config.singleCoreK != 0 && config.singleCoreK < stored.shape.k && !asked.plan.schedule;
    schedule.split = cutsK ? KSplit::Slices : schedule.split;

    KernelChoice best{{Rule::BlockScaleTile, {given.base.m, given.base.n}}};
    const auto offer = [&](GemmCoord base, KSplit split) {
        request.plan.tiling = given;
        request.plan.tiling.base = base;
        request.plan.schedule.emplace(schedule).split = split;
        KernelChoice choice = Choose(CFG_DYNAMIC, stored, chip, request);
        if (choice.status) {
            // The small share of the lesser time tells apart the plans that one of the two bounds.
            const double scaling = ScalingMicroseconds(choice.plan, chip);
            const double rest = choice.estimatedMicroseconds;
            choice.estimatedMicroseconds = std::max(scaling, rest) + 0.05 * std::min(scaling, rest);
        }
        const bool isFaster = choice.status && choice.estimatedMicroseconds < best.estimatedMicroseconds;
        best = !best.status || isFaster ? choice : best;
    };
    const GemmCoord shape = ResultShape(stored);
    for (const uint32_t height : kHeights) {
        for (const uint32_t width : kWidths) {
            Plan trial = partial.plan;
            const GemmCoord base =
                trial.tiling.base = {FirstSet(given.base.m, height), FirstSet(given.base.n, width), kScaleBlock};
            const bool isNew = (height == kHeights[0] || (given.base.m == 0 && height / 2 < shape.m + kFractalRows)) &&
                               (width == kWidths[0] || (given.base.n == 0 && width - kWidths[0] < shape.n));
            if (!isNew || !ValidateBlockScalePlan(trial)) {
                continue;
            }
            offer(base, schedule.split);
            if (isOpen && asked.hasWorkspace && MostTiles(stored, base) < 8 * uint64_t{chip.cubeCores}) {
                offer(base, KSplit::Stream);
                offer(base, KSplit::Slices);
            }
        }
    }
    return best;
}
CUBEKIT_BUILT_ONCE(ChooseForBlockScales);

}  // namespace cubekit::detail
