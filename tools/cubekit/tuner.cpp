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

/// The neighbours of the best so far, along one axis of the search. `given` is what the user fixed.
using Axis = std::vector<Options> (*)(const Trial& best, const Options& given);

std::vector<Options> Kernels(const Trial& best, const Options& given) {
    std::vector<Options> tries(given.kernel == KernelChoice::Auto ? 2 : 0, best.options);
    for (size_t i = 0; i < tries.size(); ++i) {
        tries[i].kernel = i == 0 ? KernelChoice::Basic : KernelChoice::Nd2Nz;
    }
    return tries;
}

/// Much smaller blocks are never faster, and take long to time.
std::vector<Options> Blocks(const Trial& best, const Options& given) {
    const GemmCoord base = best.job.plan.tiling.base;
    std::vector<Options> tries;
    for (const uint32_t m : {16, 32, 64, 96, 128, 192, 256, 512}) {
        for (const uint32_t n : {32, 64, 96, 128, 192, 256, 512}) {
            if (2 * m * n >= base.m * base.n) {
                Tiling& tiling = tries.emplace_back(best.options).tiling = given.tiling;
                tiling.base.m = given.tiling.base.m != 0 ? given.tiling.base.m : m;
                tiling.base.n = given.tiling.base.n != 0 ? given.tiling.base.n : n;
                tiling.swizzle = best.options.tiling.swizzle;
            }
        }
    }
    return tries;
}

template <uint32_t Tiling::*kStep>
std::vector<Options> Steps(const Trial& best, const Options& given) {
    std::vector<Options> tries;
    for (uint32_t step = 1; step <= 16 && given.tiling.*kStep == 0; step *= 2) {
        tries.emplace_back(best.options).tiling.*kStep = step;
    }
    return tries;
}

std::vector<Options> Swizzles(const Trial& best, const Options& given) {
    std::vector<Options> tries;
    for (const uint32_t offset : {1, 3, 6}) {
        for (const SwizzleDirection direction : {SwizzleDirection::Rows, SwizzleDirection::Columns}) {
            tries.emplace_back(best.options).tiling.swizzle =
                given.tiling.swizzle.offset != 0 ? given.tiling.swizzle : Swizzle{offset, direction};
        }
    }
    return tries;
}

std::vector<Options> OtherSwitches(const Trial& best, const Options& given) {
    const Switches& now = best.options.switches;
    std::vector<Options> tries(3, best.options);
    tries[0].switches.unitFlag = given.switches.unitFlag || !now.unitFlag;
    tries[1].switches.kReorder = given.switches.kReorder || !now.kReorder;
    if (!given.hasTemplate) {
        tries[2].switches.kind = now.kind == MatmulTemplate::Mdl ? MatmulTemplate::Norm : MatmulTemplate::Mdl;
    }
    return tries;
}

constexpr Axis kAxes[] = {Kernels, OtherSwitches, Blocks, Steps<&Tiling::stepKa>, Steps<&Tiling::stepKb>, Swizzles};
constexpr uint32_t kPasses = 2;

class Tuner {
public:
    Tuner(const Inputs& inputs, const testing::Settings& settings) : inputs_(inputs), settings_(settings) {}

    /// Throws InputError if there is no such plan. One that was tried is left out.
    void Add(Options options) {
        options.trace.clear();
        const Job job = PlanJob(inputs_.GetProblem(), inputs_.GetFusion(), options, *settings_.chip);
        if (known_.insert(fmt::format("{} {} {}", job.KernelName(), job.plan.switches, job.plan.tiling)).second) {
            trials.push_back({std::move(options), job, 0});
        }
    }

    void TimeThoseAdded() {
        std::atomic<size_t> next{timed_};
        const auto work = [&] {
            for (size_t i = next++; i < trials.size(); i = next++) {
                const std::optional<Modelled> modelled = Model(trials[i].job, inputs_, trials[i].options, settings_);
                trials[i].microseconds = modelled ? modelled->profile.microseconds : 0;
            }
        };
        std::vector<std::future<void>> workers(std::min<size_t>(ThreadCount(), trials.size() - timed_));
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
    uint32_t ThreadCount() const { return detail::emu::ThreadCount(settings_); }

    const Inputs& inputs_;
    const testing::Settings& settings_;
    std::set<std::string> known_;
    size_t timed_ = 0;
};

}  // namespace

std::vector<Trial> Search(const Inputs& inputs, const Options& options, const testing::Settings& settings) {
    Tuner tuner(inputs, settings);
    tuner.Add(options);
    tuner.TimeThoseAdded();
    if (tuner.trials.empty()) {
        throw TooManyInstructions();
    }
    ProgressBar progress(kPasses * std::size(kAxes));
    for (uint32_t turn = 0; turn < kPasses * std::size(kAxes); ++turn) {
        for (const Options& neighbour : kAxes[turn % std::size(kAxes)](tuner.trials[0], options)) {
            try {
                tuner.Add(neighbour);
            } catch (const InputError&) {
                continue;  // It does not fit the chip.
            }
        }
        tuner.TimeThoseAdded();
        if (isatty(STDERR_FILENO) != 0) {
            progress.Advance(1);
        }
    }
    progress.Finish();
    return std::move(tuner.trials);
}

std::string ConfigLine(const Plan& plan) {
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

}  // namespace cubekit::tool
