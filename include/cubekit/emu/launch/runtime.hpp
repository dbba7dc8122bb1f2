// Defines the launch of isa/runtime.hpp, and the calls that choose the chip.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "cubekit/emu/check/unwritten.hpp"
#include "cubekit/emu/compute/dispatch.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/isa/runtime.hpp"
#include "cubekit/emu/launch/crash_guard.hpp"
#include "cubekit/emu/launch/division_guard.hpp"
#include "cubekit/emu/launch/interruption.hpp"
#include "cubekit/emu/launch/kernel_types.hpp"
#include "cubekit/emu/launch/launch_audit.hpp"
#include "cubekit/emu/launch/observer_reader.hpp"
#include "cubekit/emu/launch/streams.hpp"
#include "cubekit/emu/launch/timed_launch.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

CUBEKIT_EMU_API const char* NameOfHostKernels(HostIsa isa) {
    const HostKernels* kernels = FindKernels(isa);
    return kernels != nullptr ? kernels->name : nullptr;
}

CUBEKIT_EMU_API Overrides* SwapOverrides(Overrides* overrides) {
    if (overrides != nullptr &&
        (overrides->settings.chip == nullptr || FindKernels(overrides->settings.hostIsa) == nullptr)) {
        throw std::invalid_argument("cubekit: the settings name no chip, or a host ISA that this processor lacks");
    }
    return std::exchange(MachineLock()->overrides, overrides);
}

CUBEKIT_EMU_API const Watcher* SwapWatcher(const Watcher* watcher) {
    return std::exchange(MachineLock()->watcher, watcher);
}

CUBEKIT_EMU_API const Chip* CurrentChip() {
    const MachineLock machine;
    const Settings* settings = UsableSettings(*machine);
    return settings != nullptr ? settings->chip : nullptr;
}

CUBEKIT_EMU_API bool Declare(const Declaration& declaration) {
    MachineLock()->declarations.push_back(declaration);
    return true;
}

CUBEKIT_EMU_API KernelIdentity*& PendingQuery() { return cubekit_emu_thread()->query; }

CUBEKIT_EMU_API bool ActAsDeviceProgram(uint32_t npuArch) {
    MachineLock()->defaults.chip = std::find_if(std::begin(kChips), std::end(kChips),
                                                [&](const Chip& chip) { return chip.architecture.npuArch == npuArch; });
    std::atexit([] {
        if (cubekit_emu_thread()->core == nullptr) {  // A kernel that calls exit still holds the lock.
            AbandonStreams(*MachineLock(), "the program ends", [](void* /*stream*/) { return true; });
        }
        if (Machine::Get().hasFailed) {
            std::fflush(nullptr);
            std::_Exit(EXIT_FAILURE);
        }
    });
    return true;
}

CUBEKIT_EMU_API bool PreferChip(const Chip& chip) {
    MachineLock()->defaults.chip = FindChip(chip.name);
    return true;
}

/// Why the launch cannot start; empty if it can.
inline std::string LaunchObjection(const LaunchState& launch, const Machine& machine) {
    constexpr uint32_t kMaxBlocks = 65535;
    const LaunchRequest& request = launch.request;
    const Chip& chip = *launch.settings.chip;
    if (request.objection != nullptr) {
        return request.objection;
    }
    if (request.kernel == nullptr && !request.isTypeGiven) {
        return "the launch has no kernel type; give one, or name the kernel with CUBEKIT_KERNEL";
    }
    if (machine.streams.count(request.stream) == 0) {
        return "the launch names a stream that does not exist";
    }
    if (!IsOnDevice(request.stream, DeviceAmong(launch.settings.devices))) {
        return "the launch names a stream that is not on the thread's current device";
    }
    if (request.npuArch != 0 && request.npuArch != chip.architecture.npuArch) {
        return fmt::format("the kernel was built for dav-{}, and {} is dav-{}; set CUBEKIT_SOC or rebuild",
                           request.npuArch, chip.name, chip.architecture.npuArch);
    }
    if (const char* objection = launch.topology.Objection()) {
        return fmt::format("{} cannot run on {}: it {}", NameOf(request.type), chip.name, objection);
    }
    if (request.blocks == 0 || request.blocks > kMaxBlocks) {
        return fmt::format("the launch has {} blocks, outside 1 to {}", request.blocks, kMaxBlocks);
    }
    return "";
}

/// Hands findings to the user, and an error among them to the stream.
inline Error Conclude(Machine& machine, LaunchState& launch) {
    machine.Deliver(launch.findings);
    if (!launch.findings.HasError()) {
        return Error::None;
    }
    const Error error =
        CodeAtLevel(machine, Error::KernelFault, launch.topology.HasCube() ? Error::KernelFault : Error::VectorFault);
    if (const auto found = machine.streams.find(launch.request.stream); found != machine.streams.end()) {
        found->second = error;
    }
    LastRefusalText() = "a kernel failed; its findings give the reason";
    return LastError() = error;
}

/// The host sees shared memory as soon as a launch ends. And what an unchecked launch wrote is not known.
inline void ConcludeChecks(LaunchState& launch, Machine& machine) {
    if (!launch.checker) {
        machine.memory.ForgetShadows();
        return;
    }
    launch.checker->Conclude();
    LaunchAudit(launch, machine).CheckTilingKey();
    const bool isKnown = !launch.findings.HasError();
    for (const auto& [allocation, history] : launch.checker->Histories()) {
        const GlobalMemory::Range range = machine.memory.Find(allocation);
        if (range.isShared && isKnown && range.shadow->HasJunk()) {
            ReportReachingHost(range, 0, range.bytes, nullptr, launch.findings);
        }
        if (range.isShared) {
            range.shadow->Forget();
        } else if (range.bytes != 0 && !range.isConstant) {
            machine.memory.NoteTouched(range);
        }
    }
    if (isKnown) {
        LaunchAudit(launch, machine).CheckRun();
    } else {
        machine.memory.ForgetShadows();
    }
}

inline void RunCores(LaunchState& launch, Machine& machine) {
    [[maybe_unused]] const DivisionGuard divisions;
    const CrashGuard crashes;
    if (launch.request.variables.begin != launch.request.variables.end) {
        launch.settings.threads = 1;  // The cores take turns in the one place that those variables have.
    }
    RunAndTime(launch, machine);
}

CUBEKIT_EMU_API Error Launch(const LaunchRequest& asked, Site site) {
    constexpr uint64_t kSystemWorkspaceBytes = uint64_t{16} << 20;
    const MachineLock machine;
    const Settings* settings = UsableSettings(*machine);
    if (settings == nullptr) {
        return Error::InvalidParameter;
    }
    LaunchRequest request = asked;
    std::optional<KernelTypeChoice> choice;
    if (request.kernel != nullptr && request.objection == nullptr) {
        request.type = choice.emplace(asked, site, machine->declarations, *settings->chip).type;
        if (!choice->objection.empty()) {
            request.objection = choice->objection.c_str();
            site = choice->site;
        }
    }
    LaunchState launch(request, site, *settings, machine->memory, *FindKernels(settings->hostIsa));
    if (machine->overrides != nullptr && machine->overrides->observer) {
        launch.readers.emplace_back([&](const CoreIdentity& core, const Description& instruction) {
            machine->overrides->observer(Observed(core, instruction));
        });
    }
    if (machine->watcher != nullptr) {
        launch.readers.push_back(*machine->watcher);
    }
    if (machine->overrides != nullptr && machine->overrides->dropsSync) {
        launch.dropsSync = [&](const CoreIdentity& core, const Description& instruction) {
            return machine->overrides->dropsSync(Observed(core, instruction));
        };
    }
    if (std::string objection = LaunchObjection(launch, *machine); !objection.empty()) {
        launch.findings.Add(Severity::Error, FindingKind::Launch, site, nullptr, std::move(objection));
    } else {
        if (launch.checker) {
            LaunchAudit(launch, *machine).CheckRequest(choice);
        }
        if (request.workspace == nullptr) {
            launch.request.workspace = static_cast<uint8_t*>(machine->memory.Allocate(kSystemWorkspaceBytes, true));
        }
        // A constant that the host passes by its address is the host's, and not the kernel's.
        machine->memory.ShowConstants(
            std::none_of(request.arguments, request.arguments + request.argumentCount,
                         [](uint64_t address) { return ReadOnlySegmentAt(address).bytes != 0; }));
        {
            const InterruptibleLaunch interruptible(*machine, launch);
            RunCores(launch, *machine);
        }
        if (request.workspace == nullptr) {
            machine->memory.Free(launch.request.workspace, false);
        }
        ConcludeChecks(launch, *machine);
        machine->memory.ShowConstants(false);
    }
    if (machine->overrides != nullptr) {
        std::sort(launch.coreEnds.begin(), launch.coreEnds.end(), [](const auto& a, const auto& b) {
            return std::pair(a.isOnVectorCore, a.core) < std::pair(b.isOnVectorCore, b.core);
        });
        machine->overrides->coreEnds = std::move(launch.coreEnds);
    }
    return Conclude(*machine, launch);
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
