// What tests and tools can set and see of the emulator. testing/emulation.hpp is the public face of this.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/profile.hpp"
#include "cubekit/emu/control/settings.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::testing {

/// One instruction, as it took effect.
struct Instruction {
    const char* name;  ///< As in the reference, such as "Mmad" or "DataCopy (ND to NZ)".
    const char* pipe;  ///< "MTE2", "M", ...
    const char* file;
    uint32_t line;
    bool isOnVectorCore;
    uint32_t core;  ///< What GetBlockIdx returns there.
    uint64_t bytesRead;
    uint64_t bytesWritten;
    uint64_t operations;  ///< Multiply-adds, padding included, or vector lanes.
    std::string event;    ///< Of SetFlag and WaitFlag, such as "MTE2_V". Otherwise empty.
    uint32_t id;          ///< Of the event or the cross-core flag.
};

/// How one core ended a kernel. On the chip, the core's next kernel inherits its modes.
struct CoreEnd {
    bool isOnVectorCore = false;
    uint32_t core = 0;  ///< What GetBlockIdx returns there.
    bool usesHf32 = false;
    bool isMmadRowMajor = false;
    bool usesAtomics = false;
    bool endsWithBarrier = false;  ///< Its last instruction was PipeBarrier<PIPE_ALL>.
};

/// Cores call it from several threads at once.
using InstructionObserver = std::function<void(const Instruction&)>;
using InstructionFilter = std::function<bool(const Instruction&)>;

}  // namespace cubekit::testing

namespace cubekit::detail::emu {

struct Description;
class LaunchTimer;
struct Recording;

/// What a test or a tool puts in place of the defaults.
struct Overrides {
    Settings settings;
    std::vector<Finding> findings;  ///< Collected here in place of standard error.
    testing::InstructionObserver observer;
    testing::InstructionFilter dropsSync;
    std::vector<Recording>* dryRuns = nullptr;  ///< If set, launches are recorded here, and compute nothing.
    std::vector<testing::CoreEnd> coreEnds{};   ///< Of the last launch.
    std::optional<ProfileOptions> profiling{};  ///< If set, launches are timed.
    std::vector<Profile> profiles{};
    std::shared_ptr<LaunchTimer> timer{};  ///< The first timed launch makes it.
};

/// Returns the overrides that were in force. Null restores the defaults. Throws std::invalid_argument if the
/// processor lacks the host ISA.
CUBEKIT_EMU_API Overrides* SwapOverrides(Overrides* overrides);

/// Sees each instruction as it takes effect. Cores call it from several threads at once.
using Watcher = std::function<void(const CoreIdentity&, const Description&)>;

/// Returns the one that was watching. It is apart from the overrides, so that it outlasts their changes.
CUBEKIT_EMU_API const Watcher* SwapWatcher(const Watcher* watcher);

/// From another thread: ends the running launch, if there is one, with an error. Each core stops at its next
/// instruction. With `byForce`, a signal also stops those that are in the kernel's own code just then, as in a loop
/// that issues nothing. So ask without it first, and then with it until the launch has returned.
CUBEKIT_EMU_API void InterruptLaunch(bool byForce);

/// Null if the processor lacks it.
CUBEKIT_EMU_API const char* NameOfHostKernels(HostIsa isa);

}  // namespace cubekit::detail::emu
