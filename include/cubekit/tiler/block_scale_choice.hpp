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
    constexpr uint32_t kLanes = kVectorRegisterBytes / sizeof(float);
    const double strips = CeilDiv(columns, buffers.slotColumns);
    const double registers = CeilDiv(columns, kLanes);
    // Two registers are written in a cycle: for each of the sums three, and two for a row's factor in each strip.
    const double adding = std::ceil(rows / 2) * (1.5 * registers + strips) + strips * timing.vectorHead;
    const double crossing = rows * columns / timing.drainLanes;
    const double round = adding + crossing + strips * 2 * (timing.hitLatency + timing.localLatency);
    return std::max(adding, round / buffers.slots);
}

/// The time of the launch, if only its busiest vector core counted.
inline double ScalingMicroseconds(const Plan& plan, const ChipTiming& timing) {
    constexpr double kGraphBlocks = 3;  // A plain graph and the first step take about as long as so many blocks.
    constexpr double kCyclesToAddParts = 3000;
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
    return timing.launchMicroseconds + timing.startMicroseconds +
           (steps * step + (stretches > 1 ? kCyclesToAddParts : 0)) / timing.megahertz;
}

/// Weighs a list of base blocks, each with K whole and, if `maySplit`, with the splits that could fill the cores.
class BlockScaleSearch {
public:
    BlockScaleSearch(const Problem& stored, const Plan& request, bool maySplit, const Chip& chip)
        : stored_(stored), request_(request), chip_(chip), timing_(TimingOf(chip)), maySplit_(maySplit) {}

    /// If nothing fits, the plan has the smallest block, for the validator to name the rule.
    Candidate Run() {
        constexpr uint32_t kStep = 32;
        constexpr uint32_t kLargest = 256;
        const GemmCoord given = request_.tiling.base;
        const GemmCoord shape = ResultShape(stored_);
        const uint32_t tallest = given.m != 0 ? 0 : std::min(shape.m, kLargest);
        const uint32_t widest = given.n != 0 ? 0 : std::min(shape.n, kLargest);
        best_.plan = request_;
        best_.plan.tiling.base = {FirstSet(given.m, kStep), FirstSet(given.n, kStep), kScaleBlock};
        for (uint32_t m = kFractalRows; m < std::max(tallest, 1U) + kStep; m += kFractalRows) {
            for (uint32_t n = kStep; n < std::max(widest, 1U) + kStep; n += kStep) {
                Try({FirstSet(given.m, m), FirstSet(given.n, n), kScaleBlock});
            }
        }
        return best_;
    }

private:
    void Try(GemmCoord base) {
        Plan plan = request_;
        Tiling& t = plan.tiling;
        t.base = base;
        if (!ValidateBlockScalePlan(plan)) {
            return;
        }
        t = FitBuffers(plan, chip_.architecture);
        t.swizzle = t.swizzle.offset != 0 ? t.swizzle : UsualOrder(plan, chip_);
        const bool needsSlices = plan.schedule.split == KSplit::Slices && request_.tiling.single.k == 0;
        if (!needsSlices) {
            Offer(plan);
        }
        if (maySplit_) {
            plan.schedule.split = KSplit::Stream;
            Offer(plan);
        }
        if (maySplit_ || needsSlices) {
            const uint64_t tiles = std::max<uint64_t>(MostTiles(plan.problem, t.single), 1);
            const auto slices = static_cast<uint32_t>(FirstSet(t.cores, chip_.cubeCores) / tiles);
            plan.schedule.split = KSplit::Slices;
            t.single.k = AlignUp(CeilDiv(std::max(stored_.shape.k, 1U), std::max(slices, 2U)), kScaleBlock);
            Offer(plan);
        }
    }

    void Offer(Plan plan) {
        plan.tiling.cores = FirstSet(plan.tiling.cores, UsefulCores(plan, chip_.cubeCores));
        if (!ValidateTiling(plan, chip_.architecture)) {
            return;
        }
        const double scaling = ScalingMicroseconds(plan, timing_);  // With the graph.
        const double rest = Estimate(stored_, plan, /*hasGraph=*/false, chip_, timing_).Microseconds();
        // The small share of the lesser time tells apart the plans that one of the two bounds.
        const double microseconds = std::max(scaling, rest) + 0.05 * std::min(scaling, rest);
        if (microseconds < best_.microseconds) {
            best_ = {plan, microseconds};
        }
    }

    const Problem& stored_;
    const Plan& request_;
    const Chip& chip_;
    ChipTiming timing_;
    bool maySplit_;
    Candidate best_;
};

/// The config's sizes and switches go into the plan, which a kernel of CFG_DYNAMIC then runs. `stored.c` stands for the
/// graph's outputs. Operands are converted to NZ only if that is asked for.
template <int = 0>
KernelChoice ChooseForBlockScales(const MatmulConfig& config, const Problem& stored, const Chip& chip,
                                  const KernelRequest& asked) {
    const auto converts = [&](Nd2Nz operand, const Storage& storage) {
        return storage.format == Format::Nd && (asked.nd2nz == operand || asked.nd2nz == Nd2Nz::Both);
    };
    Problem problem = WithNzInputs(stored, converts(Nd2Nz::A, stored.a), converts(Nd2Nz::B, stored.b));
    problem.c = {DataType::F32};
    Planned request = PartialPlan(config, problem, chip, asked.plan);
    if (const Status status = request.status ? ValidateBlockScalePlan(request.plan) : request.status; !status) {
        return {status};
    }
    Plan& open = request.plan;
    const bool isOpen = IsUntuned(config, asked.plan) && !asked.plan.schedule;
    if (config.isDynamic && !asked.plan.switches) {
        open.switches.unitFlag = open.switches.kReorder = true;
    }
    open.schedule.prefetches = isOpen ? open.switches.preload == Preload::None : open.schedule.prefetches;
    if (config.singleCoreK != 0 && config.singleCoreK < stored.shape.k && !asked.plan.schedule) {
        open.schedule.split = KSplit::Slices;
    }
    const Candidate best = BlockScaleSearch(stored, open, isOpen && asked.hasWorkspace, chip).Run();
    // The usual choice has no size left to choose, and only validates.
    KernelRequest settled = asked;
    settled.plan = {best.plan.tiling, best.plan.switches, false, best.plan.schedule};
    KernelChoice choice = Choose(CFG_DYNAMIC, stored, chip, settled);
    choice.status = choice.status ? ValidateBlockScalePlan(choice.plan) : choice.status;
    choice.estimatedMicroseconds = best.microseconds;
    return choice;
}
CUBEKIT_BUILT_ONCE(ChooseForBlockScales);

}  // namespace cubekit::detail
