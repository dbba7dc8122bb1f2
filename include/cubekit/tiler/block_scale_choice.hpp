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

/// What the busiest vector core needs to scale and add its tiles, with the launch.
inline double ScalingMicroseconds(const Plan& plan, const Chip& chip) {
    constexpr double kCyclesPerRegister = 2;  // Two loads, a multiply-add and a share of the factor: four results.
    constexpr double kCyclesPerStep = 60;
    constexpr double kCyclesToAddParts = 3000;
    const Problem& problem = plan.problem;
    const Tiling& t = plan.tiling;
    const GemmCoord shape = ResultShape(problem);
    const KSplit split = plan.schedule.split;
    const bool isAlongM = problem.groups.kind == Grouping::AlongM;
    const double tileRows = isAlongM ? PlannedTileRows(problem, t.single.m) : CeilDiv(shape.m, t.single.m);
    const double tasks = problem.groups.Results() * tileRows * CeilDiv(shape.n, t.single.n);
    const double stretches = split == KSplit::None ? 1 : StretchCount(problem, t, split);
    const double rounds = std::ceil(tasks * stretches / t.cores) / stretches;
    const uint32_t m = std::min(t.single.m, shape.m);
    const uint32_t n = std::min(t.single.n, shape.n);
    const double rows = isAlongM ? shape.m / std::max(tileRows, 1.0) : m;
    const double registers = std::ceil(rows / 2) * CeilDiv(n, kScaleBlock / 2);
    const double step = registers * kCyclesPerRegister + kCyclesPerStep * CeilDiv(m, t.base.m) * CeilDiv(n, t.base.n);
    const double blocks = 1.0 * CeilDiv(shape.k, kScaleBlock) /
                          (problem.groups.kind == Grouping::AlongK ? std::max(problem.groups.count, 1U) : 1);
    // The graph takes about as long as two more blocks.
    const double cycles = rounds * SectionsOf(problem) * (blocks + 2) * step + (stretches > 1 ? kCyclesToAddParts : 0);
    return TimingOf(chip).launchMicroseconds + cycles / chip.megahertz;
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
    if (const Status status =
            FirstRefusal({partial.status, ValidateBlockScaleSizes(stored, given, partial.plan.schedule)});
        !status) {
        return {status};
    }
    KernelRequest request = asked;
    Switches& switches = request.plan.switches.emplace(partial.plan.switches);
    switches.partialOutput = true;
    const bool isOpen = IsUntuned(config, asked.plan) && !asked.plan.schedule;
    switches.unitFlag = switches.unitFlag || (config.isDynamic && !asked.plan.switches);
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
            Tiling sizes = given;
            sizes.base = {FirstSet(given.base.m, height), FirstSet(given.base.n, width), kScaleBlock};
            const bool isNew = (height == kHeights[0] || (given.base.m == 0 && height / 2 < shape.m + kFractalRows)) &&
                               (width == kWidths[0] || (given.base.n == 0 && width - kWidths[0] < shape.n));
            if (!isNew || !ValidateBlockScaleSizes(stored, sizes, schedule)) {
                continue;
            }
            offer(sizes.base, schedule.split);
            if (isOpen && asked.hasWorkspace && MostTiles(stored, sizes.base) < 8 * uint64_t{chip.cubeCores}) {
                offer(sizes.base, KSplit::Stream);
                offer(sizes.base, KSplit::Slices);
            }
        }
    }
    return best;
}
CUBEKIT_BUILT_ONCE(ChooseForBlockScales);

}  // namespace cubekit::detail
