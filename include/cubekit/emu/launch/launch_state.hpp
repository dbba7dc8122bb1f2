// What the cores of one launch share.
#pragma once

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "cubekit/emu/check/launch_checker.hpp"
#include "cubekit/emu/compute/host_kernels.hpp"
#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/observation.hpp"
#include "cubekit/emu/control/settings.hpp"
#include "cubekit/emu/instructions/cross_core_flags.hpp"
#include "cubekit/emu/instructions/description.hpp"
#include "cubekit/emu/isa/runtime.hpp"
#include "cubekit/emu/isa/topology.hpp"
#include "cubekit/emu/memory/global_memory.hpp"

namespace cubekit::detail::emu {

struct LaunchState {
    LaunchState(const LaunchRequest& launch, Site at, const Settings& machine, const GlobalMemory& memory,
                const HostKernels& host)
        : request(launch),
          site(at),
          settings(machine),
          topology(launch.type, launch.blocks, *machine.chip),
          globalMemory(memory),
          kernels(host),
          isWorkspaceGiven(launch.workspace != nullptr) {
        if (machine.checks) {
            const SourceFile* file = launch.kernel != nullptr ? launch.kernel->file : nullptr;
            const AutoSync ofFile = file != nullptr ? file->autoSync : AutoSync::On;
            checker.emplace(topology, memory, findings, machine.autoSync ? ofFile : AutoSync::Off, machine.strict);
        }
    }

    const char* KernelName() const { return request.kernel != nullptr ? request.kernel->name : request.name; }

    /// Call with `mutex` held, after a change that may let a sleeping core go on.
    void Signal() {
        idleWorkers = 0;
        ++generation;
        changed.notify_all();
    }

    LaunchRequest request;
    Site site;
    Settings settings;
    Topology topology;
    const GlobalMemory& globalMemory;
    const HostKernels& kernels;
    /// Each sees each instruction of each core as it takes effect. Cores call them from several threads at once.
    std::vector<std::function<void(const CoreIdentity&, const Description&)>> readers;
    bool isWorkspaceGiven;
    bool computes = true;          ///< False in a dry run, where only the scalar unit and synchronisation take effect.
    bool skipsArithmetic = false;  ///< Only what IsArithmetic picks has no effect.
    std::function<bool(const CoreIdentity&, const Description&)> dropsSync;  ///< Usually empty.
    FindingLog findings;
    std::atomic<bool> hasFaultedCore{false};  ///< The checker's errors do not count: their cores go on.
    std::atomic<bool> isInterrupted{false};
    std::optional<LaunchChecker> checker;

    std::mutex atomicsMutex;
    /// Written before each store to GM and read after each load, so that a core that sees another's flag in GM also
    /// sees the data stored before it, on hosts with weak memory ordering too.
    std::atomic<uint64_t> globalStores{0};

    std::mutex mutex;  ///< Guards all below.
    std::condition_variable changed;
    uint64_t generation = 0;
    uint32_t idleWorkers = 0;                        ///< Those that have found nothing to run in this generation.
    CrossCoreFlags<std::nullptr_t> flags{topology};  ///< Here a rise tells nothing more.
    std::vector<pthread_t> busyWorkers;              ///< Those that are running a core.
    std::vector<testing::CoreEnd> coreEnds;
    std::set<uint64_t> testedKeys;  ///< By the kernel, or by a function that it has called.
    Location gathering;             ///< The first line that joins all cores of a kind. Its line is 0 if there is none.
};

}  // namespace cubekit::detail::emu
