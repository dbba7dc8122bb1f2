#include "tools/cubekit/attention_command.hpp"

#include <algorithm>
#include <cstdio>

#include "tools/cubekit/attention_advice.hpp"
#include "tools/cubekit/attention_verify.hpp"
#include "tools/cubekit/json_report.hpp"
#include "tools/cubekit/report.hpp"

namespace cubekit::tool {
namespace {

std::vector<uint32_t> AttentionShapeOf(const AttentionProblem& p) {
    return {p.q.batch, p.q.heads, p.k.heads, p.q.length, p.k.length, p.q.size};
}

std::string DescribeAttentionTiling(const AttentionTiling& t) {
    return fmt::format("cores {}, tile rows {}, step keys {}", t.cores, t.tileRows, t.stepKeys);
}

Json JsonOf(const AttentionTiling& t) {
    return {{"cores", t.cores}, {"tile_rows", t.tileRows}, {"step_keys", t.stepKeys}};
}

std::string AttentionTilingLine(const AttentionTiling& t) {
    return fmt::format("AttentionTiling{{{}, {}, {}}}", t.cores, t.tileRows, t.stepKeys);
}

std::vector<std::string> ExplainAttention(const AttentionPlan& plan) {
    std::vector<std::string> reasons;
    if (plan.joinedHeads > 1) {
        reasons.push_back(fmt::format("{} adjacent heads of keys are read as one, in longer copies", plan.joinedHeads));
    }
    if (plan.tileHeads > 1) {
        reasons.push_back(
            fmt::format("a tile holds {} heads of queries, which share each read of the keys", plan.tileHeads));
    }
    return reasons;
}

void PrintAttentionPlan(const AttentionJob& job, const Chip& chip) {
    const AttentionProblem& p = job.problem;
    std::string details = p.mask.isCausal ? ", causal" : "";
    details += p.mask.window != 0 ? fmt::format(", window {}", p.mask.window) : "";
    details += p.pageSize != 0 ? fmt::format(", pages of {} keys", p.pageSize) : "";
    details += p.v.size != p.q.size ? fmt::format(", values of {}", p.v.size) : "";
    fmt::print("problem  attention {}, {}{}\nchip     {}, emulated\nkernel   flash attention\ntiling   {}\n",
               fmt::join(AttentionShapeOf(p), "x"), NameOf(p.type), details, chip.name,
               DescribeAttentionTiling(job.plan.tiling));
    PrintLines("why", ExplainAttention(job.plan));
    std::fflush(stdout);
}

void PrintAttentionModel(const AttentionJob& job, const Profile& profile, const Advice& advice,
                         const std::vector<AttentionTrial>& trials) {
    PrintProfile(profile);
    if (trials.empty()) {
        PrintAdvice(advice);
        return;
    }
    fmt::print("\nThe best of {} tried, in modelled us:\n", trials.size());
    for (size_t i = 0; i < std::min(trials.size(), kTrialsShown); ++i) {
        fmt::print("{:10.2f}  {}\n", trials[i].microseconds, DescribeAttentionTiling(trials[i].job.plan.tiling));
    }
    fmt::print("\nAttentionOptions options;\noptions.tiling = {};\n", AttentionTilingLine(job.plan.tiling));
}

void PrintAttentionJson(const AttentionJob& job, const Outcome& outcome, const Advice& advice,
                        const std::vector<AttentionTrial>& trials, const Chip& chip) {
    const AttentionProblem& p = job.problem;
    Json object = ReportOf(outcome, chip,
                           {{"attention", AttentionShapeOf(p)},
                            {"dtype", NameOf(p.type)},
                            {"out_dtype", NameOf(p.type)},
                            {"causal", p.mask.isCausal},
                            {"window", p.mask.window},
                            {"page_size", p.pageSize},
                            {"kernel", "attention"},
                            {"reasons", ExplainAttention(job.plan)},
                            {"tiling", JsonOf(job.plan.tiling)},
                            {"workspace_bytes", job.workspaceBytes}});
    if (outcome.modelled) {
        object.update(JsonOf(advice));
    }
    for (size_t i = 0; i < std::min(trials.size(), kTrialsShown); ++i) {
        object["ranking"].push_back({{"modelled_us", trials[i].microseconds},
                                     {"kernel", "attention"},
                                     {"tiling", JsonOf(trials[i].job.plan.tiling)}});
    }
    if (!trials.empty()) {
        object["options"] = AttentionTilingLine(job.plan.tiling);
    }
    Print(object);
}

Outcome ComputeAttention(const AttentionJob& job, const AttentionArrays& arrays, const Options& options,
                         const testing::Settings& settings) {
    const auto launch = [&](const Device& device) { return RunJob(device, job, arrays); };
    const auto verify = [&] {
        return VerifyAttention(job.problem, {arrays.q.data, arrays.k.data, arrays.v.data, arrays.out.data});
    };
    return ComputeAndVerify(launch, verify, job.problem.Operations(), options, settings);
}

}  // namespace

bool RunAttentionCommand(const Options& options, const testing::Settings& settings) {
    const Chip& chip = *settings.chip;
    const AttentionInputs inputs(options, chip);
    const AttentionProblem& problem = inputs.GetProblem();
    const bool computes = options.command == Command::Run;
    const ResultFiles files(options);
    AttentionTiling request = options.attention.tiling;
    request.cores = options.tiling.cores;
    const std::vector<AttentionTrial> trials =
        options.command == Command::Tune ? Search(problem, request, options, settings) : std::vector<AttentionTrial>{};
    const AttentionJob job = trials.empty() ? PlanJob(problem, request, chip) : trials[0].job;
    const AttentionArrays arrays = computes ? inputs.Load(chip, job.workspaceBytes) : AttentionArrays{};
    const bool needsModel = !computes || !options.trace.empty();
    std::optional<Modelled> modelled = needsModel || options.json ? Model(job, options, settings) : std::nullopt;
    if (needsModel && !modelled) {
        throw TooManyInstructions();
    }
    if (!options.json) {
        PrintAttentionPlan(job, chip);
    }

    Outcome outcome = computes ? ComputeAttention(job, arrays, options, settings)
                               : Outcome{true, modelled ? modelled->hostSeconds : 0};
    outcome.modelled = std::move(modelled);
    const HeadsShape out = problem.Out();
    files.Write(outcome, problem.type, {out.batch, out.heads, out.length, out.size}, arrays.out.data);
    const bool advises = outcome.modelled && trials.empty() && (options.json || !computes);
    const Advice advice = advises ? Advise(job, outcome.modelled->profile, options, settings) : Advice{};
    if (options.json) {
        PrintAttentionJson(job, outcome, advice, trials, chip);
    } else if (computes) {
        PrintOutcome(outcome, 'O', settings);
    } else if (outcome.modelled) {
        PrintAttentionModel(job, outcome.modelled->profile, advice, trials);
    }
    return outcome.ok;
}

}  // namespace cubekit::tool
