#include "tools/cubekit/run.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <optional>

#include "cubekit/emu/timing/trace.hpp"
#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/operands.hpp"
#include "tools/cubekit/progress_bar.hpp"
#include "tools/cubekit/report.hpp"

namespace cubekit::tool {
namespace {

/// A flag takes the place of its variable, so that a bad value there no longer matters.
testing::Settings SettingsFor(const Options& options) {
    if (!options.soc.empty()) {
        setenv("CUBEKIT_SOC", options.soc.c_str(), 1);
    }
    if (options.threads != 0) {
        setenv("CUBEKIT_THREADS", std::to_string(options.threads).c_str(), 1);
    }
    if (!options.check.empty()) {
        setenv("CUBEKIT_CHECK", options.check.c_str(), 1);
    }
    testing::Settings settings = testing::EnvironmentSettings();
    settings.autoSync = false;  // The library's kernels do not rely on it.
    return settings;
}

/// The multiply-adds that the cube cores will report, each task being padded to whole fractals.
double PaddedOperations(const Plan& plan) {
    const auto padded = [](uint64_t extent, uint64_t task) {
        const uint64_t wholeTasks = extent / task;
        return static_cast<double>(wholeTasks * detail::AlignUp(task, kFractalRows) +
                                   detail::AlignUp(extent % task, kFractalRows));
    };
    const GemmCoord shape = plan.problem.shape;
    return padded(shape.m, plan.tiling.single.m) * padded(shape.n, plan.tiling.single.n) *
           detail::AlignUp(std::max(shape.k, 1U), BlockElements(plan.problem.a.type));
}

Outcome Compute(const Job& job, const Operands& operands, const testing::Settings& settings) {
    ProgressBar progress(PaddedOperations(job.plan));
    const testing::InstructionObserver advance = [&](const testing::Instruction& instruction) {
        if (instruction.operations != 0 && !instruction.isOnVectorCore) {
            progress.Advance(instruction.operations);
        }
    };
    testing::Emulation emulation(settings, isatty(STDERR_FILENO) != 0 ? advance : nullptr);
    const Device device;
    const auto start = std::chrono::steady_clock::now();
    const Status status = RunJob(device, job, operands);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    progress.Finish();
    if (!status && status.rule != Rule::LaunchFailed) {
        throw InputError("{}", status);
    }
    return {status.Ok(), elapsed.count(), emulation.TakeFindings()};
}

std::optional<OutputFile> OutputFor(const char* flag, const std::string& path) {
    return path.empty() ? std::nullopt : std::optional(OutputFile(flag, path));
}

Outcome ComputeAndVerify(const Job& job, const Operands& operands, const Options& options,
                         const testing::Settings& settings) {
    Outcome outcome = Compute(job, operands, settings);
    for (const testing::Finding& finding : outcome.findings) {
        fmt::print(stderr, "{}\n", ToString(finding));
    }
    if (outcome.ok && options.verify) {
        outcome.verdict = Verify(
            job.stored, {operands.a.data, operands.b.data, operands.c.data, operands.bias.data, operands.residual.data},
            job.fusion);
        outcome.ok = outcome.verdict->wrong == 0;
    }
    return outcome;
}

}  // namespace

ExitStatus Run(const Options& options) {
    const testing::Settings settings = SettingsFor(options);
    const testing::Emulation emulation(settings);
    const Chip& chip = *settings.chip;
    const Inputs inputs(options);
    const bool computes = options.command == Command::Run;
    const std::optional<OutputFile> output = OutputFor("--out", options.out);
    const std::optional<OutputFile> trace = OutputFor("--trace", options.trace);
    std::vector<Trial> trials = options.command == Command::Tune
                                    ? Search(inputs.GetProblem(), inputs.GetFusion(), options, settings)
                                    : std::vector<Trial>{};
    const Job job = trials.empty() ? PlanJob(inputs.GetProblem(), inputs.GetFusion(), options, chip) : trials[0].job;
    const Operands operands = computes ? inputs.Load(chip, job.workspaceBytes) : Operands{};
    const bool needsModel = !computes || trace;
    std::optional<Modelled> modelled = needsModel || options.json ? Model(job, options, settings) : std::nullopt;
    if (needsModel && !modelled) {
        throw TooManyInstructions();
    }
    if (!options.json) {
        PrintPlan(job, chip);
    }

    Outcome outcome = computes ? ComputeAndVerify(job, operands, options, settings)
                               : Outcome{true, modelled ? modelled->hostSeconds : 0};
    StagedFiles staged;
    if (outcome.ok && output) {
        staged.Write(*output, job.stored.c.type, job.stored.shape.m, job.stored.shape.n, operands.c.data);
    }
    if (outcome.ok && trace && modelled) {
        staged.Write(*trace, detail::emu::TraceFor(options.trace, modelled->profile));
    }
    staged.Commit();
    outcome.modelled = std::move(modelled);
    outcome.trials = std::move(trials);
    if (options.json) {
        PrintJson(job, outcome, chip);
    } else {
        computes ? PrintOutcome(job.plan, outcome, settings) : PrintModel(job, outcome, chip);
    }
    if (std::fflush(stdout) != 0) {
        throw InputError("the report could not be written to standard output");
    }
    return outcome.ok ? kSuccess : kWrongResult;
}

}  // namespace cubekit::tool
