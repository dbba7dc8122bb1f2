#include "tools/cubekit/attention_job.hpp"

#include <algorithm>

#include "cubekit/emu/timing/recording.hpp"
#include "cubekit/host/attention_call.hpp"
#include "tools/cubekit/kernels_950.hpp"

namespace cubekit::tool {
namespace {

/// One size of the tiling, and the values to try.
struct AttentionAxis {
    uint32_t AttentionTiling::*size;
    std::vector<uint32_t> values;
};

bool HaveOneTiling(const AttentionPlan& x, const AttentionPlan& y) {
    return x.tiling.cores == y.tiling.cores && x.tiling.tileRows == y.tiling.tileRows &&
           x.tiling.stepKeys == y.tiling.stepKeys;
}

}  // namespace

AttentionJob PlanJob(const AttentionProblem& problem, const AttentionTiling& request, const Chip& chip) {
    const PlannedAttention planned = PlanAttention(CallOf(problem), chip, request);
    if (!planned.status) {
        throw InputError("{}", planned.status);
    }
    return {problem, request, planned.plan, planned.workspaceBytes};
}

Status RunJob(const Device& device, const AttentionJob& job, const AttentionArrays& arrays) {
    Workspace workspace(arrays.workspace.data, job.workspaceBytes);
    const AttentionCall call = CallOf(job.problem, arrays);
    return IsA950(device.GetChip()) ? RunAttentionOn950(device, call, workspace, job.request)
                                    : RunAttention(device, call, workspace, job.request);
}

std::optional<Modelled> Model(const AttentionJob& job, const Options& options, const testing::Settings& settings) {
    constexpr double kMostOperationsOfAStep = 128.0 * 128 * 128 / 8;  // An Mmad comes with 8 steps or more.
    if (job.problem.Operations() / kMostOperationsOfAStep > detail::emu::Recording::kMaxSteps) {
        return std::nullopt;
    }
    const auto launch = [&](const Device& device) {
        return RunJob(device, job, Reserve(job.problem, *settings.chip, job.workspaceBytes));
    };
    return ModelLaunch(launch, options, settings);
}

std::vector<AttentionTrial> Search(const AttentionProblem& problem, const AttentionTiling& given, Options options,
                                   const testing::Settings& settings) {
    const Chip& chip = *settings.chip;
    options.trace.clear();
    options.listsLines = false;
    std::vector<AttentionTrial> trials;
    const auto time = [&](const AttentionJob& job) {
        const auto isSame = [&](const AttentionTrial& trial) { return HaveOneTiling(trial.job.plan, job.plan); };
        if (std::any_of(trials.begin(), trials.end(), isSame)) {
            return;
        }
        if (const std::optional<Modelled> modelled = Model(job, options, settings)) {
            trials.push_back({job, modelled->profile.microseconds});
            std::stable_sort(trials.begin(), trials.end(),
                             [](const auto& x, const auto& y) { return x.microseconds < y.microseconds; });
        }
    };
    time(PlanJob(problem, given, chip));
    if (trials.empty()) {
        throw TooManyInstructions();
    }
    const uint32_t cores = chip.cubeCores;
    const AttentionAxis axes[] = {{&AttentionTiling::tileRows, {16, 32, 48, 64, 96, 128, 192, 256, 384, 512}},
                                  {&AttentionTiling::stepKeys, {128, 256, 384, 512, 768, 1024}},
                                  {&AttentionTiling::cores, {cores / 4, cores / 3, cores / 2, cores * 2 / 3, cores}}};
    const uint64_t rows = detail::AlignUp(uint64_t{problem.q.heads} * problem.q.length, kFractalRows);
    for (size_t turn = 0; turn < 2 * std::size(axes); ++turn) {
        const AttentionAxis& axis = axes[turn % std::size(axes)];
        const AttentionTiling best = trials[0].job.plan.tiling;
        for (const uint32_t value : axis.values) {
            AttentionTiling request = best;
            request.*axis.size = detail::FirstSet(given.*axis.size, value);
            // Much smaller tiles are never faster, and take long to time.
            const bool isWorthTrying =
                request.tileRows <= std::max<uint64_t>(rows, best.tileRows) && 2 * request.tileRows >= best.tileRows;
            if (isWorthTrying && PlanAttention(CallOf(problem), chip, request).status) {
                time(PlanJob(problem, request, chip));
            }
        }
    }
    return trials;
}

}  // namespace cubekit::tool
