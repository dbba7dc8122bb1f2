#include "tools/cubekit/tuner.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <set>

#include "tools/cubekit/progress_bar.hpp"

namespace cubekit::tool {
namespace {

/// The neighbours of a trial, along one axis of the search. `given` is what the user fixed.
using Axis = std::vector<Options> (*)(const Trial& best, const Options& given);

/// Options that give the same job.
Options Pinned(const Job& job, Options options) {
    options.weights.method = job.method;
    if (job.method == WeightMethod::SplitActivations) {
        return options;
    }
    const Plan& plan = job.plan;
    options.isTuned = true;
    options.kernel = plan.schedule.split == KSplit::None     ? KernelName::Basic
                     : plan.schedule.split == KSplit::Slices ? KernelName::SplitK
                                                             : KernelName::StreamK;
    options.nd2nz = job.Converted();
    options.switches = plan.switches;
    options.schedule = plan.schedule;
    options.tiling.base = plan.tiling.base;
    options.tiling.single.k = plan.schedule.split == KSplit::Slices ? plan.tiling.single.k : options.tiling.single.k;
    options.tiling.stepKa = plan.tiling.stepKa;
    options.tiling.stepKb = plan.tiling.stepKb;
    options.tiling.swizzle = plan.tiling.swizzle;
    return options;
}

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

/// Each method for quantised weights, at its own choice. Split activations have only their cores to vary.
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

constexpr Axis kAxes[] = {Kernels, OtherSwitches, Blocks, Slices, Steps<&Tiling::stepKa>, Steps<&Tiling::stepKb>,
                          Swizzles};
constexpr uint32_t kPasses = 2;

class Tuner {
public:
    Tuner(const Problem& problem, const Fusion& fusion, const testing::Settings& settings)
        : problem_(problem), fusion_(fusion), settings_(settings) {}

    /// Throws InputError if there is no such plan. One that was tried is left out.
    void Add(Options options) {
        options.trace.clear();
        const Job job = PlanJob(problem_, fusion_, options, *settings_.chip);
        if (known_.insert(ToString(job.plan)).second) {
            trials.push_back({Pinned(job, std::move(options)), job, 0});
        }
    }

    /// Times those that fit the chip.
    void Try(const std::vector<Options>& tries) {
        for (const Options& options : tries) {
            try {
                Add(options);
            } catch (const InputError&) {
                continue;
            }
        }
        TimeThoseAdded();
    }

    void TimeThoseAdded() {
        std::atomic<size_t> next{timed_};
        const auto work = [&] {
            for (size_t i = next++; i < trials.size(); i = next++) {
                const std::optional<Modelled> modelled = Model(trials[i].job, trials[i].options, settings_);
                trials[i].microseconds = modelled ? modelled->profile.microseconds : 0;
            }
        };
        std::vector<std::future<void>> workers(
            std::min<size_t>(detail::emu::ThreadCount(settings_), trials.size() - timed_));
        std::generate(workers.begin(), workers.end(), [&] { return std::async(std::launch::async, work); });
        std::for_each(workers.begin(), workers.end(), std::mem_fn(&std::future<void>::get));
        trials.erase(
            std::remove_if(trials.begin(), trials.end(), [](const Trial& trial) { return trial.microseconds == 0; }),
            trials.end());
        std::stable_sort(trials.begin(), trials.end(),
                         [](const Trial& x, const Trial& y) { return x.microseconds < y.microseconds; });
        timed_ = trials.size();
    }

    std::vector<Trial> trials;

private:
    const Problem& problem_;
    const Fusion& fusion_;
    const testing::Settings& settings_;
    std::set<std::string> known_;
    size_t timed_ = 0;
};

}  // namespace

std::vector<Trial> Search(const Problem& problem, const Fusion& fusion, const Options& options,
                          const testing::Settings& settings) {
    Tuner tuner(problem, fusion, settings);
    tuner.Add(options);
    tuner.TimeThoseAdded();
    if (tuner.trials.empty()) {
        throw TooManyInstructions();
    }
    if (HasQuantisedWeights(problem)) {
        tuner.Try(Methods(options, *settings.chip));
    }
    const auto hasOpenTiling = [](const Trial& trial) { return trial.job.method != WeightMethod::SplitActivations; };
    ProgressBar progress(kPasses * std::size(kAxes));
    for (uint32_t turn = 0; turn < kPasses * std::size(kAxes); ++turn) {
        if (const auto best = std::find_if(tuner.trials.begin(), tuner.trials.end(), hasOpenTiling);
            best != tuner.trials.end()) {
            tuner.Try(kAxes[turn % std::size(kAxes)](*best, options));
        }
        if (isatty(STDERR_FILENO) != 0) {
            progress.Advance(1);
        }
    }
    progress.Finish();
    return std::move(tuner.trials);
}

std::string ConfigLine(const Job& job) {
    if (job.method == WeightMethod::SplitActivations) {
        return "CFG_DYNAMIC";
    }
    const Plan& plan = job.plan;
    const Tiling& t = plan.tiling;
    const MatmulTemplate kind = plan.switches.kind;
    const char* mode = kind == MatmulTemplate::Norm         ? "NORM"
                       : kind == MatmulTemplate::Mdl        ? "MDL"
                       : kind == MatmulTemplate::SpecialMdl ? "SPECIALMDL"
                                                            : "IBSHARE";
    return fmt::format(
        "GetMMConfig<MatmulConfigMode::CONFIG_{}>(MatmulShapeParams{{{}, {}, {}, {}, {}, {}}}).WithSteps({}, {}, {}, "
        "{})"
        ".WithDepths({}, {}).WithSwizzle({}, SwizzleDirection::{}).WithUnitFlag({}){}",
        mode, t.single.m, t.single.n, t.single.k, t.base.m, t.base.n, t.base.k, t.stepM, t.stepN, t.stepKa, t.stepKb,
        t.depthA1, t.depthB1, t.swizzle.offset, t.swizzle.direction == SwizzleDirection::Rows ? "Rows" : "Columns",
        plan.switches.unitFlag, plan.switches.kReorder ? ".WithKReorder()" : "");
}

std::string OptionsLine(const Job& job) {
    if (job.method == WeightMethod::SplitActivations) {
        return fmt::format("{{PlanRequest{{{{{}}}}}}}", job.plan.tiling.cores);
    }
    constexpr const char* kSplits[] = {"None", "Slices", "Stream"};
    constexpr const char* kResidents[] = {"None", "A", "B"};
    const Schedule& s = job.plan.schedule;
    return fmt::format(
        "{{PlanRequest{{{{{}}}, {{}}, false, Schedule{{KSplit::{}, {}, Resident::{}, {}, {}}}}}, Nd2Nz::{}}}",
        job.plan.tiling.cores, kSplits[static_cast<uint8_t>(s.split)], s.isAtomic,
        kResidents[static_cast<uint8_t>(s.resident)], s.prefetches, s.vectorStores, NameOf(job.Converted()));
}

std::vector<std::string> MemberLines(const Job& job) {
    std::vector<std::string> lines;
    if (const Groups& groups = job.stored.groups; groups.HasSizes()) {
        lines.push_back(
            fmt::format("options.groups = GroupedAlong{}(sizes).groups;", groups.kind == Grouping::AlongM ? 'M' : 'K'));
    }
    if (HasQuantisedWeights(job.stored)) {
        lines.push_back(fmt::format("options.weightMethod = WeightMethod::{};",
                                    job.method == WeightMethod::Dequantise ? "Dequantise" : "SplitActivations"));
    }
    return lines;
}

}  // namespace cubekit::tool
