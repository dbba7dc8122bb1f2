#include "tools/cubekit/run.hpp"

#include <cstdlib>
#include <optional>

#include "tools/cubekit/attention_command.hpp"
#include "tools/cubekit/inputs.hpp"
#include "tools/cubekit/product_report.hpp"
#include "tools/cubekit/progress_bar.hpp"
#include "tools/cubekit/table_files.hpp"
#include "tools/cubekit/tune_shapes.hpp"
#include "tools/cubekit/verify.hpp"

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
    testing::Settings settings = SettingsWith(options.model);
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
    const double products = plan.problem.groups.kind == Grouping::Batch ? plan.problem.groups.count : 1;
    return products * padded(shape.m, plan.tiling.single.m) * padded(shape.n, plan.tiling.single.n) *
           detail::AlignUp(std::max(shape.k, 1U), BlockElements(plan.problem.a.type));
}

Outcome ComputeProduct(const Job& job, const Operands& operands, const Options& options,
                       const testing::Settings& settings) {
    const auto launch = [&](const Device& device) { return RunJob(device, job, operands); };
    const auto verify = [&] {
        const runtime::JobAddresses at = operands.Addresses();
        return Verify(job.stored,
                      {at.a, at.b, at.c, at.bias, at.residual, at.rowScales, at.columnScales, at.offsets,
                       at.weightScales, at.weightZeros, at.scalesA, at.scalesB},
                      job.fusion, {job.method, job.plan.tiling.base.k});
    };
    return ComputeAndVerify(launch, verify, PaddedOperations(job.plan), options, settings);
}

std::vector<Trial> TuneProduct(const Inputs& inputs, const Options& options, const testing::Settings& settings) {
    constexpr double kTicks = 1000;
    const TableWriter writer(options);
    ProgressBar progress(kTicks);
    std::vector<Trial> trials =
        Search(inputs.GetProblem(), inputs.GetFusion(), options, settings, detail::emu::ThreadCount(settings),
               [&](double share) { progress.Advance(static_cast<uint64_t>(share * kTicks)); });
    if (!options.tableOut.empty()) {
        writer.Write({EntryOf("", trials)}, settings);
    }
    return trials;
}

bool RunProduct(Options options, const testing::Settings& settings) {
    const Chip& chip = *settings.chip;
    options.table = TableOfFlag(options, chip);
    const Inputs inputs(options, chip);
    const bool computes = options.command == Command::Run;
    const ResultFiles files(options);
    const std::vector<Trial> trials =
        options.command == Command::Tune ? TuneProduct(inputs, options, settings) : std::vector<Trial>{};
    const Job job = trials.empty() ? PlanJob(inputs.GetProblem(), inputs.GetFusion(), options, chip) : trials[0].job;
    const Operands operands = computes ? inputs.Load(chip, job.workspaceBytes) : Operands{};
    const bool needsModel = !computes || !options.trace.empty();
    std::optional<Modelled> modelled = needsModel || options.json ? Model(job, options, settings) : std::nullopt;
    if (needsModel && !modelled) {
        throw TooManyInstructions();
    }
    if (!options.json) {
        PrintPlan(job, options, chip);
    }

    Outcome outcome = computes ? ComputeProduct(job, operands, options, settings)
                               : Outcome{true, modelled ? modelled->hostSeconds : 0};
    outcome.modelled = std::move(modelled);
    files.Write(outcome, job.stored.c.type, ShapeOfResult(job.stored), operands.c.data);
    // A search has tried all that advice would.
    const bool advises = outcome.modelled && trials.empty() && (options.json || !computes);
    const Advice advice = advises ? Advise(job, outcome.modelled->profile, options, settings) : Advice{};
    if (options.json) {
        PrintJson(job, outcome, advice, trials, options, chip);
    } else if (computes) {
        PrintOutcome(outcome, 'C', settings);
    } else {
        PrintModel(outcome, advice, trials);
    }
    return outcome.ok;
}

}  // namespace

ExitStatus Run(const Options& options, const RowParser& parseRow) {
    const testing::Settings settings = SettingsFor(options);
    const testing::Emulation emulation(settings);
    bool ok = true;
    if (parseRow) {
        TuneShapes(options, parseRow, settings);
    } else {
        ok = options.attention.AreGiven() ? RunAttentionCommand(options, settings) : RunProduct(options, settings);
    }
    if (std::fflush(stdout) != 0) {
        throw InputError("the report could not be written to standard output");
    }
    return ok ? kSuccess : kWrongResult;
}

}  // namespace cubekit::tool
