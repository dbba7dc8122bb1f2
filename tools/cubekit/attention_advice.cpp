#include "tools/cubekit/attention_advice.hpp"

namespace cubekit::tool {
namespace {

std::vector<std::string> AttentionFlagsOf(const AttentionProblem& problem, const AttentionTiling& request) {
    const std::pair<const char*, uint32_t> counts[] = {{"--page-size", problem.pageSize},
                                                       {"--cores", request.cores},
                                                       {"--tile-rows", request.tileRows},
                                                       {"--step-keys", request.stepKeys}};
    std::vector<std::string> flags;
    for (const auto& [flag, count] : counts) {
        if (count != 0) {
            flags.push_back(fmt::format("{} {}", flag, count));
        }
    }
    return flags;
}

}  // namespace

Advice Advise(const AttentionJob& job, const Profile& profile, Options options, const testing::Settings& settings) {
    const AttentionProblem& problem = job.problem;
    const AttentionTiling& given = job.request;
    options.trace.clear();
    options.listsLines = false;
    Advice advice(profile.microseconds, AttentionFlagsOf(problem, given));
    const auto weigh = [&](const std::string& cause, const AttentionProblem& other, const AttentionTiling& request) {
        try {
            if (const std::optional<Modelled> modelled =
                    Model(PlanJob(other, request, *settings.chip), options, settings)) {
                advice.Weigh(cause, AttentionFlagsOf(other, request), modelled->profile.microseconds);
            }
        } catch (const InputError&) {  // What the chip cannot run is no advice.
        }
    };
    if (problem.pageSize != 0 && problem.pageSize < detail::kKeyGranule) {
        AttentionProblem paged = problem;
        paged.pageSize = detail::kKeyGranule;
        weigh("each page takes a copy of its own", paged, given);
    }
    if (given.tileRows != 0 || given.stepKeys != 0) {
        weigh("the planner's own tiling is faster", problem, {given.cores});
    }
    if (given.cores != 0) {
        weigh(fmt::format("the launch is held to {} of {} cube cores", given.cores, settings.chip->cubeCores), problem,
              {0, given.tileRows, given.stepKeys});
    }
    if (profile.microseconds < 2 * profile.launchMicroseconds) {
        advice.notes.emplace_back("most of the time is the launch's, which more sequences at once would share");
    } else if (profile.Bottleneck() == detail::emu::Column::Mte2 && profile.l2 == testing::L2State::Warm &&
               problem.q.length == 1) {
        advice.notes.emplace_back(
            "a model's other layers push its cache out of L2, so a cold L2 is nearer to decoding");
    }
    return advice;
}

}  // namespace cubekit::tool
