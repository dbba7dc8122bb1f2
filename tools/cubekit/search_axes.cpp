#include "tools/cubekit/search_axes.hpp"

#include <algorithm>

namespace cubekit::tool {
namespace {

/// The best's options with the sizes open again, but for the base block's M and N.
Options Reopened(const Trial& best, const Options& given) {
    Options options = best.options;
    options.tiling = given.tiling;
    options.tiling.base.m = best.options.tiling.base.m;
    options.tiling.base.n = best.options.tiling.base.n;
    return options;
}

/// Each kernel and conversion, with the best's block and with the tiler's own.
std::vector<Options> Kernels(const Trial& best, const Options& given) {
    std::vector<Options> tries;
    const auto add = [&](const auto& change) {
        change(tries.emplace_back(Reopened(best, given)));
        change(tries.emplace_back(best.options));
        tries.back().tiling = given.tiling;
    };
    for (const KernelName kernel : {KernelName::Basic, KernelName::SplitK, KernelName::StreamK}) {
        if (given.kernel == KernelName::Auto) {
            add([&](Options& options) { options.kernel = kernel; });
        }
    }
    for (const Nd2Nz converted : {Nd2Nz::None, Nd2Nz::A, Nd2Nz::B, Nd2Nz::Both}) {
        const bool isOpen = given.kernel == KernelName::Auto && given.nd2nz == Nd2Nz::Auto;
        if (isOpen) {
            add([&](Options& options) { options.nd2nz = converted; });
        }
    }
    for (const Resident side : {Resident::None, Resident::A, Resident::B}) {
        if (given.schedule.resident == Resident::None) {
            add([&](Options& options) { options.schedule.resident = side; });
        }
    }
    return tries;
}

/// Much smaller blocks are never faster, and take long to time.
std::vector<Options> Blocks(const Trial& best, const Options& given) {
    constexpr uint32_t kExtents[] = {16, 32, 48, 64, 96, 128, 160, 192, 256, 384, 512};
    const GemmCoord base = best.job.plan.tiling.base;
    const GemmCoord shape = ResultShape(best.job.stored);
    std::vector<Options> tries;
    for (const uint32_t m : kExtents) {
        for (const uint32_t n : kExtents) {
            const GemmCoord block{std::min(m, detail::AlignUp(shape.m, kFractalRows)),
                                  std::min(n, detail::AlignUp(shape.n, kFractalRows))};
            if (2 * block.m * block.n >= base.m * base.n) {
                Tiling& tiling = tries.emplace_back(Reopened(best, given)).tiling;
                tiling.base.m = detail::FirstSet(given.tiling.base.m, block.m);
                tiling.base.n = detail::FirstSet(given.tiling.base.n, block.n);
            }
        }
    }
    return tries;
}

std::vector<Options> Slices(const Trial& best, const Options& given) {
    std::vector<Options> tries;
    for (const uint32_t slices : {2, 3, 4, 6, 8, 12, 24}) {
        if (best.options.kernel == KernelName::SplitK && given.tiling.single.k == 0) {
            Tiling& tiling = tries.emplace_back(best.options).tiling;
            const uint32_t length = detail::CeilDiv(best.job.stored.shape.k, slices);
            tiling.single.k = detail::AlignUp(length, length > 512 ? 256 : tiling.base.k);
        }
    }
    return tries;
}

template <uint32_t Tiling::*kStep>
std::vector<Options> Steps(const Trial& best, const Options& given) {
    std::vector<Options> tries;
    const Tiling& t = best.job.plan.tiling;
    for (uint32_t step = 1; step <= 32 && step / 2 * t.base.k < std::max(t.single.k, 1U) && given.tiling.*kStep == 0;
         step *= 2) {
        tries.emplace_back(best.options).tiling.*kStep = step;
    }
    return tries;
}

std::vector<Options> Swizzles(const Trial& best, const Options& given) {
    std::vector<Options> tries;
    for (const uint32_t offset : {1, 3, 6, 16}) {
        for (const SwizzleDirection direction : {SwizzleDirection::Rows, SwizzleDirection::Columns}) {
            tries.emplace_back(best.options).tiling.swizzle =
                given.tiling.swizzle.offset != 0 ? given.tiling.swizzle : Swizzle{offset, direction};
        }
    }
    return tries;
}

std::vector<Options> OtherSwitches(const Trial& best, const Options& given) {
    const Switches& now = best.options.switches;
    const Schedule& schedule = best.options.schedule;
    std::vector<Options> tries(5, best.options);
    tries[0].switches.unitFlag = given.switches.unitFlag || !now.unitFlag;
    tries[1].switches.kReorder = given.switches.kReorder || !now.kReorder;
    tries[2].schedule.prefetches = given.schedule.prefetches || !schedule.prefetches;
    tries[3].schedule.vectorStores = given.schedule.vectorStores || (!schedule.vectorStores && !best.job.usesGraph);
    if (!given.hasTemplate) {
        tries[4].switches.kind = now.kind == MatmulTemplate::Mdl ? MatmulTemplate::Norm : MatmulTemplate::Mdl;
        tries[4].switches.kReorder = given.switches.kReorder;
        tries[4].schedule.prefetches = given.schedule.prefetches;
    }
    return tries;
}

}  // namespace

const std::vector<Axis>& Axes() {
    static const std::vector<Axis> kAxes{
        Kernels, OtherSwitches, Blocks, Slices, Steps<&Tiling::stepKa>, Steps<&Tiling::stepKb>, Swizzles};
    return kAxes;
}

std::vector<Options> Methods(const Options& given, const Chip& chip) {
    std::vector<Options> tries;
    if (given.weights.method == WeightMethod::Auto) {
        tries.emplace_back(given).weights.method = WeightMethod::Dequantise;
    }
    for (uint32_t cores = chip.cubeCores;
         given.weights.method != WeightMethod::Dequantise && 2 * cores >= chip.cubeCores; --cores) {
        Options& options = tries.emplace_back(given);
        options.weights.method = WeightMethod::SplitActivations;
        options.tiling.cores = detail::FirstSet(given.tiling.cores, cores);
    }
    return tries;
}

}  // namespace cubekit::tool
