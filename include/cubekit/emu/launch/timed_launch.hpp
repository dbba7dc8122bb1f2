// Runs a launch's cores, and times them if a test, a tool or the environment asks for that.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "cubekit/emu/launch/machine.hpp"
#include "cubekit/emu/timing/recorder.hpp"

namespace cubekit::detail::emu {

/// A launch whose kernel may poll runs on one thread, so that the recorder sees which write each poll meets.
inline Recording RunAndRecord(LaunchState& launch, Machine& machine, Recorder::Follows follows) {
    Recorder recorder(launch.topology, launch.settings, machine.memory, launch.site, follows);
    launch.readers.emplace_back([&](const auto& core, const auto& instruction) { recorder.Read(core, instruction); });
    launch.settings.threads = follows != Recorder::Follows::Nothing ? 1 : launch.settings.threads;
    Scheduler(launch, machine.storage).Run();
    launch.readers.pop_back();
    return recorder.Take();
}

/// Hands the profile to the Profiler in force, and to the files that the environment names.
inline void RunAndProfile(LaunchState& launch, Machine& machine, Overrides* profiler) {
    ProfileOptions options = profiler != nullptr ? *profiler->profiling : ProfileOptions{};
    options.hasTimeline = options.hasTimeline || ProfileFiles::WantsTrace();
    launch.skipsArithmetic = !options.computes;
    const Recording recording = RunAndRecord(
        launch, machine, options.depth == ProfileDepth::Losses ? Recorder::Follows::Data : Recorder::Follows::Polls);
    if (profiler != nullptr && profiler->timer == nullptr) {
        profiler->timer = std::make_shared<LaunchTimer>();
    }
    std::optional<Profile> profile;
    std::string reason = "a core stopped before the kernel's end";
    try {
        if (!recording.IsComplete()) {
            throw std::runtime_error(
                fmt::format("the launch has more than the {} instructions that can be timed", Recording::kMaxSteps));
        }
        if (launch.coreEnds.size() == recording.cores.size()) {
            profile =
                (profiler != nullptr ? *profiler->timer : machine.timer).Time(recording, launch.settings.l2, options);
        }
    } catch (const std::runtime_error& error) {
        reason = error.what();
        launch.findings.Add(profiler != nullptr ? Severity::Warning : Severity::Error, FindingKind::Launch, launch.site,
                            nullptr, reason);
    }
    try {
        if (ProfileFiles::AreWanted() && profile) {
            machine.profiles.Add(*profile);
        } else if (ProfileFiles::AreWanted()) {
            machine.profiles.AddUntimed(launch.site, *launch.settings.chip, reason);
        }
    } catch (const std::runtime_error& error) {
        launch.findings.Add(Severity::Error, FindingKind::Launch, launch.site, nullptr, error.what());
    }
    if (profiler != nullptr && profile) {
        profiler->profiles.push_back(std::move(*profile));
    }
}

inline void RunAndTime(LaunchState& launch, Machine& machine) {
    Overrides* overrides = machine.overrides;
    if (overrides != nullptr && overrides->dryRuns != nullptr) {
        launch.computes = false;
        Recording recording = RunAndRecord(launch, machine, Recorder::Follows::Nothing);
        if (!launch.hasFaultedCore) {
            overrides->dryRuns->push_back(std::move(recording));
        }
    } else if (overrides != nullptr && overrides->profiling) {
        RunAndProfile(launch, machine, overrides);
    } else if (ProfileFiles::AreWanted()) {
        RunAndProfile(launch, machine, nullptr);
    } else {
        Scheduler(launch, machine.storage).Run();
    }
}

}  // namespace cubekit::detail::emu
