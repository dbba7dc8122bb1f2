#include "tools/cubekit/launches.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <mutex>

#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/picture.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "tools/cubekit/progress_bar.hpp"

namespace cubekit::tool {
namespace {

using detail::emu::Recording;

Outcome Compute(const Launcher& launch, double operations, const testing::Settings& settings) {
    ProgressBar progress(operations);
    const testing::InstructionObserver advance = [&](const testing::Instruction& instruction) {
        if (instruction.operations != 0 && !instruction.isOnVectorCore) {
            progress.Advance(instruction.operations);
        }
    };
    testing::Emulation emulation(settings, isatty(STDERR_FILENO) != 0 ? advance : nullptr);
    const Device device;
    const auto start = std::chrono::steady_clock::now();
    const Status status = launch(device);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    progress.Finish();
    if (!status && status.rule != Rule::LaunchFailed) {
        throw InputError("{}", status);
    }
    return {status.Ok(), elapsed.count(), emulation.TakeFindings()};
}

}  // namespace

Outcome ComputeAndVerify(const Launcher& launch, const std::function<Verdict()>& verify, double operations,
                         const Options& options, const testing::Settings& settings) {
    Outcome outcome = Compute(launch, operations, settings);
    for (const testing::Finding& finding : outcome.findings) {
        fmt::print(stderr, "{}\n", ToString(finding));
    }
    if (outcome.ok && options.verify) {
        outcome.verdict = verify();
        outcome.ok = outcome.verdict->wrong == 0;
    }
    return outcome;
}

testing::Settings SettingsWith(const ModelFlags& flags) {
    const auto set = [](const char* variable, const std::string& value) {
        if (!value.empty() && value != "0") {
            setenv(variable, value.c_str(), 1);
        }
    };
    set("CUBEKIT_L2", flags.l2);
    set("CUBEKIT_MHZ", std::to_string(flags.board.megahertz));
    set("CUBEKIT_HBM", std::to_string(flags.board.hbmGigabytesPerSecond));
    testing::Settings defaults;
    defaults.l2 = testing::L2State::Warm;
    return detail::emu::SettingsFromEnvironment(defaults);
}

std::optional<Modelled> ModelLaunch(const Launcher& launch, const Options& options, const testing::Settings& settings) {
    Recording recording;
    std::chrono::duration<double> elapsed{};
    {
        static std::mutex machine;
        const std::lock_guard<std::mutex> lock(machine);
        detail::emu::DryRun run(settings);
        const Device device;
        const auto start = std::chrono::steady_clock::now();
        if (const Status status = launch(device); !status) {
            throw InputError("{}", status);
        }
        elapsed = std::chrono::steady_clock::now() - start;
        recording = std::move(run.recordings.at(0));
    }
    if (!recording.IsComplete()) {
        return std::nullopt;
    }
    // The user has written no line of this kernel, so the profile names the library's own.
    for (detail::emu::CoreRecording& core : recording.cores) {
        for (detail::emu::Step& step : core.kinds) {
            step.site.caller = {};
        }
    }
    testing::ProfileOptions wanted;
    wanted.depth = options.listsLines ? testing::ProfileDepth::Lines : testing::ProfileDepth::Totals;
    wanted.hasTimeline = !options.trace.empty();
    return Modelled{ProfileOf(recording, settings.l2, wanted), elapsed.count()};
}

InputError TooManyInstructions() {
    return InputError(
        "the kernel has more than the {} instructions that can be timed; use a smaller shape, or larger tiles",
        Recording::kMaxSteps);
}

ResultFiles::ResultFiles(const Options& options) : traceName_(options.trace) {
    if (!options.out.empty()) {
        // The result may take the place of an input, as in C = A B + C, but not that of a table.
        out_ = OutputFile::ForArray("--out", options.out);
        out_->ExpectApartFrom("--table", options.tablePath);
    }
    if (!options.trace.empty()) {
        trace_.emplace("--trace", options.trace);
        trace_->ExpectApartFrom("--out", options.out);
        trace_->ExpectApartFrom("--out", options.tableOut);
        for (const auto& [flag, path] : options.InputFiles()) {
            trace_->ExpectApartFrom(flag, path);
        }
    }
}

void ResultFiles::Write(const Outcome& outcome, DataType type, const std::vector<int64_t>& shape,
                        const uint8_t* result) const {
    StagedFiles staged;
    if (outcome.ok && out_) {
        staged.Write(*out_, type, shape, result);
    }
    if (outcome.ok && trace_ && outcome.modelled) {
        staged.Write(*trace_, detail::emu::TraceFor(traceName_, outcome.modelled->profile));
    }
    staged.Commit();
}

}  // namespace cubekit::tool
