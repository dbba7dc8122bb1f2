// The one road from a call to its effect. An instruction supplies Describe and Execute; the checks, the queueing and
// the readers all work from the description.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "cubekit/emu/compute/rounding.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/instructions/axis_copy.hpp"
#include "cubekit/emu/instructions/copy.hpp"
#include "cubekit/emu/instructions/drain.hpp"
#include "cubekit/emu/instructions/elementwise.hpp"
#include "cubekit/emu/instructions/image_load.hpp"
#include "cubekit/emu/instructions/matrix_functions.hpp"
#include "cubekit/emu/instructions/mmad.hpp"
#include "cubekit/emu/instructions/permute.hpp"
#include "cubekit/emu/instructions/reduce.hpp"
#include "cubekit/emu/instructions/scalar_atomic.hpp"
#include "cubekit/emu/instructions/sort.hpp"
#include "cubekit/emu/instructions/spread.hpp"
#include "cubekit/emu/instructions/strided_to_nz.hpp"
#include "cubekit/emu/instructions/sync.hpp"
#include "cubekit/emu/instructions/transposing_load.hpp"
#include "cubekit/emu/instructions/two_results.hpp"
#include "cubekit/emu/launch/admission.hpp"
#include "cubekit/emu/launch/core.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

inline Core& RunningCore() {
    Core* core = cubekit_emu_thread()->core;
    if (core == nullptr) {
        throw std::logic_error("cubekit: an Ascend C device function was called outside a kernel launch");
    }
    return *core;
}

CUBEKIT_EMU_API CoreState& State() { return RunningCore().state; }

CUBEKIT_EMU_API bool IsInKernel() { return cubekit_emu_thread()->core != nullptr; }

CUBEKIT_EMU_API bool IsTilingKey(uint64_t key) {
    LaunchState& launch = RunningCore().Launch();
    const std::lock_guard<std::mutex> lock(launch.mutex);
    launch.testedKeys.insert(key);
    return key == launch.request.tilingKey;
}

CUBEKIT_EMU_API void Fail(FindingKind kind, Site site, const char* format, std::initializer_list<Detail> details) {
    Core& core = RunningCore();
    core.Report(Severity::Error, kind, core.Locate(site), FormatMessage(format, details));
    core.Stop();
}

inline void ReportIfChecked(Severity severity, FindingKind kind, Site site, const char* format,
                            std::initializer_list<Detail> details) {
    if (const Core& core = RunningCore(); core.checker != nullptr) {
        core.Report(severity, kind, core.Locate(site), FormatMessage(format, details));
    }
}

CUBEKIT_EMU_API void ReportError(FindingKind kind, Site site, const char* format,
                                 std::initializer_list<Detail> details) {
    ReportIfChecked(Severity::Error, kind, site, format, details);
}

CUBEKIT_EMU_API void Warn(FindingKind kind, Site site, const char* format, std::initializer_list<Detail> details) {
    ReportIfChecked(Severity::Warning, kind, site, format, details);
}

CUBEKIT_EMU_API void ReportIfStrict(FindingKind kind, Site site, const char* format,
                                    std::initializer_list<Detail> details) {
    if (RunningCore().settings.strict) {
        Warn(kind, site, format, details);
    }
}

/// Stops the core, naming the architectures that pass `has`.
template <class Test>
[[noreturn]] void FailAsMissing(Site site, const char* what, const char* type, const char* instead, const Test& has) {
    const auto message = [&] {
        std::string where;
        for (const Isa& set : isa::kInstructionSets) {
            where += has(set) ? (where.empty() ? "only on " : " and ") + std::string(set.name) : "";
        }
        return fmt::format("{}{} exists {}{}{}", what, type, where.empty() ? "on no architecture" : where,
                           instead != nullptr ? "; " : "", instead != nullptr ? instead : "");
    };
    Core& core = RunningCore();
    core.Report(Severity::Error, FindingKind::Unsupported, core.Locate(site), message());
    core.Stop();
}

CUBEKIT_EMU_API void Require(bool Isa::*ability, Site site, const char* what, const char* instead) {
    if (!(ChipIsa().*ability)) {
        FailAsMissing(site, what, "", instead, [&](const Isa& set) { return set.*ability; });
    }
}

CUBEKIT_EMU_API void RequireType(TypeSet Isa::*types, DataType type, Site site, const char* what, const char* instead) {
#define CUBEKIT_ROW(name, bits, kind, Type, text) " of " #Type,
    static constexpr const char* kOfType[] = {"", CUBEKIT_ALL_TYPES(CUBEKIT_ROW)};
#undef CUBEKIT_ROW
    const auto has = [&](const Isa& set) { return (set.*types).Has(type); };
    if (type != DataType::None && !has(ChipIsa())) {
        FailAsMissing(site, what, kOfType[static_cast<uint8_t>(type)], instead, has);
    }
}

CUBEKIT_EMU_API void CleanCache(uint64_t address, bool isWholeCache, Site site) {
    Core& core = RunningCore();
    if (core.checker != nullptr) {
        core.checker->CleanCache(address, isWholeCache, site);
    }
    const GlobalMemory::Range range = core.Launch().globalMemory.Find(address);
    const uint64_t begin = address / kCacheLineBytes * kCacheLineBytes;
    if (range.bytes != 0 &&
        core.polls.IsSpinning(begin, std::min(kCacheLineBytes, range.begin + range.bytes - begin))) {
        core.AwaitPolledChange(site);
    }
    static_cast<void>(core.Launch().globalStores.load(std::memory_order_acquire));
}

CUBEKIT_EMU_API void NoteScratch(const char* name, uint32_t bytes, Site site) {
    if (const Core& core = RunningCore(); core.checker != nullptr) {
        core.checker->scratch.Overwrite(name, bytes, core.Locate(site));
    }
}

CUBEKIT_EMU_API uint8_t* HostAddress(const Operand& operand) {
    Core& core = RunningCore();
    // The scalar unit cannot reach another core's UB or L1, so a pointer there only stands for its offset.
    LocalMemory& memory = operand.space == Space::SsBuffer ? core.MemoryOf(operand) : core.Memory();
    memory.Expose(operand.space);
    if (operand.space == Space::Ub && core.checker != nullptr && core.state.instructions->vectorRegisters) {
        core.checker->pointerExtents.Add(operand);
    }
    return &memory == &core.MemoryOf(operand) ? core.Bytes(operand) : memory.Values(operand.space) + operand.address;
}

CUBEKIT_EMU_API Operand OperandAt(Space space, uint64_t pointer) {
    const uint64_t offset = pointer - reinterpret_cast<uint64_t>(RunningCore().Memory().Values(space));
    return {space, space != Space::Gm && offset < LocalMemory::kSlotBytes ? offset : pointer};
}

CUBEKIT_EMU_API uint32_t OffsetOfCutPointer(Space space, uint32_t pointer) {
    const LocalMemory& memory = RunningCore().Memory();
    const uint32_t offset = pointer - static_cast<uint32_t>(reinterpret_cast<uint64_t>(memory.Values(space)));
    return memory.IsExposed(space) && offset < LocalMemory::kSlotBytes ? offset : pointer;
}

CUBEKIT_EMU_API uint8_t* PlaceArray(Space space, const void* declaration, uint64_t bytes, Site site) {
    Core& core = RunningCore();
    const auto [place, isNew] = core.arrays.try_emplace({space, declaration}, 0);
    if (isNew) {
        uint64_t top = core.Memory().Capacity(space) - (space <= Space::L1 ? ChipIsa().runtimeBytes : 0);
        for (const auto& [key, address] : core.arrays) {
            top = key.first == space && key.second != declaration ? std::min(top, address) : top;
        }
        if (bytes > top) {
            Fail(FindingKind::Capacity, site, "an array of {} bytes does not fit the {} bytes that are left in {}",
                 {bytes, top, NameOf(space)});
        }
        const uint64_t alignment = space <= Space::L1 ? kBlockBytes : kFractalBytes * (space == Space::L0C ? 2 : 1);
        place->second = (top - bytes) / alignment * alignment;
    }
    return HostAddress({space, place->second});
}

CUBEKIT_EMU_API double RoundScalar(float value, DataType to, Rounding rounding) {
    return IsFloating(to) ? double{RoundToFloating(value, to, rounding)}
                          : static_cast<double>(RoundToIntegral(value, to, rounding, true));
}

/// Notes the instruction's accesses to GM and SSBuffer. True if the core is found to be spinning there.
inline bool WatchGlobal(Core& core, const Description& instruction) {
    bool isSpinning = false;
    const auto watchShared = [&](const Operand& at, uint64_t bytes) {
        return core.polls.IsSpinning(reinterpret_cast<uint64_t>(core.Bytes(at)), bytes);
    };
    // Loads from SSBuffer through raw pointers cannot be seen, so idling counts as a look at all of it.
    if (instruction.sync.kind == Sync::Kind::Idle && core.MemoryOf({Space::SsBuffer}).IsExposed(Space::SsBuffer)) {
        return watchShared({Space::SsBuffer}, isa::kSsBufferBytes);
    }
    for (const Access& access : instruction.accesses) {
        if (access.operand.space == Space::SsBuffer && access.use == Use::Read && instruction.mayPoll) {
            return watchShared(access.operand, access.pattern.run);
        }
        if (access.operand.space != Space::Gm || (access.use == Use::Read && !instruction.mayPoll)) {
            continue;
        }
        const auto span = static_cast<uint64_t>(access.pattern.End());
        if (access.use != Use::Read) {
            core.Launch().globalStores.fetch_add(1, std::memory_order_acq_rel);
        }
        // An atomic that keeps finding the same value is a spin lock.
        if ((access.use == Use::Read || instruction.yieldsValue) && span <= PollWatch::kMaxBytes &&
            span == access.pattern.run) {
            isSpinning = core.polls.IsSpinning(access.operand.address, span);
        } else {
            core.polls.Reset();
        }
    }
    return isSpinning;
}

inline void Retire(Core& core, const Description& instruction) {
    LaunchState& launch = core.Launch();
    const auto loadsGlobal = [](const Access& a) { return a.operand.space == Space::Gm && a.use != Use::Write; };
    if (std::any_of(instruction.accesses.begin(), instruction.accesses.end(), loadsGlobal)) {
        static_cast<void>(launch.globalStores.load(std::memory_order_acquire));
    }
    core.pipes.Retire(instruction);
    if (core.checker != nullptr) {
        core.checker->End(instruction);
    }
    for (const auto& read : launch.readers) {
        read(core.state.identity, instruction);
    }
}

/// Cross-core flags are the one effect that reaches beyond a core's datapath.
inline void Execute(const Sync& sync, Core& core) {
    if (sync.kind == Sync::Kind::SetFlag) {
        LaunchState& launch = core.Launch();
        core.polls.Reset();
        const std::lock_guard<std::mutex> lock(launch.mutex);
        launch.flags.Set(core.state.identity, sync, [](std::nullptr_t /*rise*/) {});
        const Location& site = core.description.site;
        if (sync.mode == FlagMode::AllOfKind && (launch.gathering.line == 0 || KeyOf(site) < KeyOf(launch.gathering))) {
            launch.gathering = site;
        }
        launch.Signal();
    } else if (sync.kind == Sync::Kind::WaitFlag) {
        core.ConsumeFlag(sync.id);
    }
}

/// The work whose values kernels hardly ever branch on: all that feeds or drains the cube unit, and vector work that
/// gives floating-point numbers.
inline bool IsArithmetic(const Description& instruction) {
    const Pipe pipe = instruction.pipe;
    const bool fillsL1 = !instruction.accesses.empty() && instruction.accesses.back().operand.space == Space::L1;
    const bool givesFloats = instruction.resultType != DataType::None && IsFloating(instruction.resultType);
    return pipe == Pipe::M || pipe == Pipe::Mte1 || pipe == Pipe::Fix || fillsL1 || (pipe == Pipe::V && givesFloats);
}

inline bool HasEffect(const Description& instruction, const LaunchState& launch) {
    if (instruction.pipe == Pipe::S || instruction.sync.kind != Sync::Kind::None) {
        return true;
    }
    return launch.computes && !(launch.skipsArithmetic && IsArithmetic(instruction));
}

/// True if the core is found to be spinning on GM.
template <class Instruction>
bool TakeEffect(const Instruction& instruction, Core& core, const Description& description) {
    core.isTakingEffect = true;
    const bool isSpinning = core.Launch().computes && WatchGlobal(core, description);
    if (core.checker != nullptr) {
        const CoreChecker::Hold hold = core.checker->Begin(description);
        core.checker->FollowUnwritten(description, [&] { Spread(instruction, core, description); });
        core.globalShift = hold.globalShift;
        Execute(instruction, core);
        core.globalShift = 0;
        core.checker->AfterEffect(description);
    } else if (HasEffect(description, core.Launch())) {
        Execute(instruction, core);
    }
    Retire(core, description);
    core.isTakingEffect = false;
    return isSpinning;
}

template <class Instruction>
void Issue(const Instruction& instruction, Site site) {
    Core& core = RunningCore();
    if (core.Launch().isInterrupted.load(std::memory_order_relaxed)) {
        core.Stop();
    }
    Description& description = core.description;
    ++core.state.issued;
    description.Reset(core.Locate(site));
    AdmitStack(core, reinterpret_cast<uint64_t>(__builtin_frame_address(0)));
    Describe(instruction, core, description);
    description.isPartOfCall = core.state.isInHighLevelCall;
    if (core.isInFunction && core.function->Takes(description)) {
        if constexpr (std::is_same_v<Instruction, ScalarAccess>) {
            if (core.checker != nullptr) {
                core.checker->FollowUnwritten(description, [&] { Spread(instruction, core, description); });
            }
            Execute(instruction, core);
        }
        return;
    }
    if (description.dependsOnData && AdmitSoFar(core, description)) {
        DescribeFromData(instruction, core, description);
    }
    if (!Admit(core, description)) {
        return;
    }
    core.isAfterBarrier = description.pipe == Pipe::All;
    if (core.isAfterBarrier) {
        core.AwaitAllQueues(site);
    } else if (description.sync.kind == Sync::Kind::WaitFlag) {
        core.AwaitFlag(description);
    }
    const bool isDeferred = description.pipe != Pipe::All && !core.pipes.CanStart(description);
    if (core.checker != nullptr) {
        core.checker->Issue(description, isDeferred);
    }
    if (isDeferred) {
        core.pipes.Enqueue(
            {description, [instruction, &core](const Description& queued) { TakeEffect(instruction, core, queued); }});
        if (!core.RunQueuesUntil([&] { return !core.pipes.HoldsScalarUnit(description.pipe); }, site)) {
            core.StopDeadlocked();
        }
        return;
    }
    const bool isSpinning = TakeEffect(instruction, core, description);
    core.GiveWayAfter(description, site);
    core.pipes.Drain();
    if (isSpinning) {
        core.AwaitPolledChange(site);
    }
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
