// Events, barriers and cross-core flags.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/kernel_type.hpp"

// clang-format off
#define CUBEKIT_HARD_EVENTS(EVENT) \
    EVENT(MTE2, MTE1) EVENT(MTE1, MTE2) EVENT(MTE1, M) EVENT(M, MTE1) EVENT(MTE2, V) EVENT(V, MTE2) EVENT(MTE3, V) \
    EVENT(V, MTE3) EVENT(M, V) EVENT(V, M) EVENT(V, V) EVENT(MTE3, MTE1) EVENT(MTE1, MTE3) EVENT(MTE1, V) \
    EVENT(MTE2, M) EVENT(M, MTE2) EVENT(V, MTE1) EVENT(M, FIX) EVENT(FIX, M) EVENT(MTE3, MTE2) EVENT(MTE2, MTE3) \
    EVENT(S, V) EVENT(V, S) EVENT(S, MTE2) EVENT(MTE2, S) EVENT(S, MTE3) EVENT(MTE3, S) EVENT(MTE2, FIX) \
    EVENT(FIX, MTE2) EVENT(FIX, S) EVENT(M, S) EVENT(FIX, MTE3) EVENT(MTE1, FIX) EVENT(FIX, MTE1) EVENT(FIX, FIX)
// clang-format on

namespace AscendC {

enum class HardEvent : uint8_t {
#define CUBEKIT_EVENT_NAME(from, to) from##_##to,
    CUBEKIT_HARD_EVENTS(CUBEKIT_EVENT_NAME)
#undef CUBEKIT_EVENT_NAME
        MAX
};

using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;

}  // namespace AscendC

namespace cubekit::detail::emu {

constexpr Pipe PipeOf(pipe_t pipe) {
    return pipe == PIPE_FIX ? Pipe::Fix : pipe == PIPE_ALL ? Pipe::All : static_cast<Pipe>(pipe);
}

struct PipePair {
    Pipe from;
    Pipe to;
};

constexpr PipePair PipesOf(AscendC::HardEvent event) {
    constexpr PipePair kPairs[] = {
#define CUBEKIT_EVENT_PIPES(from, to) {PipeOf(PIPE_##from), PipeOf(PIPE_##to)},
        CUBEKIT_HARD_EVENTS(CUBEKIT_EVENT_PIPES)
#undef CUBEKIT_EVENT_PIPES
    };
    return kPairs[static_cast<uint8_t>(event)];
}

template <int = 0>
void IssueEvent(Sync::Kind kind, PipePair pipes, int32_t id, Site site) {
    RequireRange(site, kind == Sync::Kind::SetEvent ? "SetFlag" : "WaitFlag", "eventID", id, 0, kEventIds - 1);
    Issue(Sync{kind, pipes.from, pipes.to, static_cast<uint32_t>(id)}, site);
}
CUBEKIT_BUILT_ONCE(IssueEvent);

template <int = 0>
void IssueBarrier(Pipe pipe, Site site) {
    Issue(Sync{Sync::Kind::Barrier, pipe}, site);
}
CUBEKIT_BUILT_ONCE(IssueBarrier);

/// The counter behind a flag. The chip cuts an id to the bits that it has.
template <int = 0>
uint32_t CounterOf(const char* call, FlagMode mode, uint32_t id, Site site) {
    Require(&Isa::crossCoreFlags, site, call);
    if (mode != FlagMode::CubeAndOneVector) {
        return id % kFlagIds;
    }
    Require(&Isa::pairFlags, site, "cross-core mode 4", "use mode 2, which joins both vector cores");
    const bool isCube = State().identity.kind == CoreKind::Cube;
    const uint32_t ids = isCube ? 2 * kFlagIds : kFlagIds;
    ExpectRange(site, call, isCube ? "a cube core's flagId" : "a vector core's flagId", id, 0, ids - 1);
    const uint32_t vectors = State().groupVectorCores;
    if (vectors <= id % ids / kFlagIds || !State().hasGroupCube) {
        Fail(FindingKind::WrongCore, site,
             "{}: the other core of flag {} in mode 4 does not exist; declare the kernel __mix__(1, 2)", {call, id});
    }
    if (vectors == 1) {
        Warn(FindingKind::WrongCore, site, "{}: the reference gives mode 4 only to kernels that are __mix__(1, 2)",
             {call});
    }
    return kFlagIds + id % ids;
}

template <int = 0>
void SetCrossCoreFlag(FlagMode mode, Pipe pipe, uint32_t id, Site site) {
    const uint32_t counter = CounterOf("CrossCoreSetFlag", mode, id, site);
    if (!State().hasHardwareSync) {
        Warn(FindingKind::WrongCore, site,
             "CrossCoreSetFlag needs hardware synchronisation, which the reference gives only to mixed kernel types");
    }
    if (pipe == Pipe::S && mode != FlagMode::CubeAndOneVector) {
        Warn(FindingKind::Parameter, site,
             "CrossCoreSetFlag does not take PIPE_S on this chip; name the pipe whose work the flag follows");
    }
    // The library's own flags are set inside its calls, which have a caller.
    if (const CoreState& state = State(); counter < state.matmulFlags && state.caller.line == 0) {
        Warn(FindingKind::Parameter, site,
             "CrossCoreSetFlag: the vendor's Matmul objects keep flags 0 to {} for themselves, and this is {}",
             {state.matmulFlags - 1, counter});
    }
    Issue(Sync{Sync::Kind::SetFlag, pipe, Pipe::S, counter, mode}, site);
}
CUBEKIT_BUILT_ONCE(SetCrossCoreFlag);

/// Where a wait cannot hold one pipe, neither the mode nor the pipe has an effect: it holds back every later
/// instruction.
template <int = 0>
void WaitCrossCoreFlagOn(FlagMode mode, Pipe pipe, uint32_t id, Site site) {
    if (!ChipIsa().pipeWaits) {
        mode = FlagMode::AllOfKind;
        pipe = Pipe::S;
    } else if (pipe == Pipe::All) {
        Warn(FindingKind::Parameter, site,
             "CrossCoreWaitFlag does not take PIPE_ALL on this chip; PIPE_S holds every later instruction");
        pipe = Pipe::S;
    }
    Issue(Sync{Sync::Kind::WaitFlag, pipe, Pipe::S, CounterOf("CrossCoreWaitFlag", mode, id, site)}, site);
}
CUBEKIT_BUILT_ONCE(WaitCrossCoreFlagOn);

inline void WaitCrossCoreFlag(uint32_t id, Site site) { WaitCrossCoreFlagOn(FlagMode::AllOfKind, Pipe::S, id, site); }

}  // namespace cubekit::detail::emu

namespace AscendC {

template <HardEvent kEvent>
void SetFlag(int32_t eventID, CUBEKIT_CALLER) {
    emu::IssueEvent(emu::Sync::Kind::SetEvent, emu::PipesOf(kEvent), eventID, site);
}

template <HardEvent kEvent>
void WaitFlag(int32_t eventID, CUBEKIT_CALLER) {
    emu::IssueEvent(emu::Sync::Kind::WaitEvent, emu::PipesOf(kEvent), eventID, site);
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
    static_assert(kFrom != PIPE_ALL && kTo != PIPE_ALL, "an event joins two single pipes");

public:
    void SetFlag(TEventID id, CUBEKIT_CALLER) {
        emu::IssueEvent(emu::Sync::Kind::SetEvent, {emu::PipeOf(kFrom), emu::PipeOf(kTo)}, id, site);
    }
    void WaitFlag(TEventID id, CUBEKIT_CALLER) {
        emu::IssueEvent(emu::Sync::Kind::WaitEvent, {emu::PipeOf(kFrom), emu::PipeOf(kTo)}, id, site);
    }
};

template <pipe_t kPipe>
void PipeBarrier(CUBEKIT_CALLER) {
    static_assert(kPipe != PIPE_S, "the scalar pipe orders itself, and the chip faults on a barrier for it");
    emu::IssueBarrier(emu::PipeOf(kPipe), site);
}

template <uint8_t kModeId, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t flagId, CUBEKIT_CALLER) {
    static_assert(kModeId <= 2 || (kModeId == 4 && emu::kBuiltFor.pairFlags),
                  "A2 and A3 have cross-core modes 0, 1 and 2, and the 950 adds 4");
    static_assert(kPipe != PIPE_ALL, "a cross-core flag is set on one pipe");
    // A flag between a cube core and its vector cores makes a kernel mixed, even if those only copy.
    emu::NoteUnit<kModeId >= 2 ? emu::kUsesCube | emu::kUsesVector : 0>();
    emu::SetCrossCoreFlag(static_cast<emu::FlagMode>(kModeId), emu::PipeOf(kPipe), flagId, site);
}

template <uint8_t kModeId = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, CUBEKIT_CALLER) {
    emu::WaitCrossCoreFlagOn(static_cast<emu::FlagMode>(kModeId), emu::PipeOf(kPipe), flagId, site);
}

template <pipe_t kPipe>
void NotifyEvent(uint16_t flagId, CUBEKIT_CALLER) {
    CrossCoreSetFlag<2, kPipe>(flagId, site);
}

template <pipe_t kPipe = PIPE_S>
void WaitEvent(uint16_t flagId, CUBEKIT_CALLER) {
    CrossCoreWaitFlag<2, kPipe>(flagId, site);
}

}  // namespace AscendC
