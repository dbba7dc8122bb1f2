#include "tools/cubekit/model.hpp"

#include <algorithm>

#include "cubekit/emu/timing/recording.hpp"

namespace cubekit::tool {
namespace {

double MmadsOf(const Job& job) {
    const auto blocks = [&](uint32_t GemmCoord::*axis) {
        return static_cast<double>(detail::CeilDiv(std::max(job.stored.shape.*axis, 1U), job.plan.tiling.base.*axis));
    };
    const double products = job.stored.groups.kind == Grouping::Batch ? job.stored.groups.count : 1;
    return products * blocks(&GemmCoord::m) * blocks(&GemmCoord::n) * blocks(&GemmCoord::k);
}

}  // namespace

bool MayBeTimed(const Job& job) {
    constexpr double kLeastStepsOfAnMmad = 8;
    return MmadsOf(job) * kLeastStepsOfAnMmad <= detail::emu::Recording::kMaxSteps;
}

std::optional<Modelled> Model(const Job& job, const Options& options, const testing::Settings& settings) {
    if (!MayBeTimed(job)) {
        return std::nullopt;
    }
    const auto launch = [&](const Device& device) {
        return RunJob(device, job, Reserve(job.stored, job.fusion, *settings.chip, job.workspaceBytes));
    };
    return ModelLaunch(launch, options, settings);
}

std::optional<double> ModelledTime(const Job& job, Options options, const testing::Settings& settings) {
    options.trace.clear();
    options.listsLines = false;
    const std::optional<Modelled> modelled = Model(job, options, settings);
    return modelled ? std::optional(modelled->profile.microseconds) : std::nullopt;
}

double TimingEffort(const Job& job) {
    constexpr double kOfALaunch = 500;
    const Problem& problem = job.stored;
    // Each group ends in a tile of its own.
    const double tileRows = detail::CeilDiv(std::max(problem.shape.m, 1U), job.plan.tiling.base.m);
    const double ragged = problem.groups.kind == Grouping::AlongM ? 1 + (problem.groups.count - 1) / tileRows : 1;
    const double withVectorWork = job.method == WeightMethod::Auto ? 1 : 2;
    return kOfALaunch + MmadsOf(job) * ragged * withVectorWork;
}

}  // namespace cubekit::tool
