// The instructions that order pipes and cores.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

inline constexpr uint32_t kEventIds = 8;
/// An id of the emulator's own, for calls that synchronise inside, so that they never meet the kernel's events.
inline constexpr uint32_t kInternalEvent = kEventIds;
inline constexpr uint32_t kFlagIds = 16;
/// Mode 4 has counters of its own, which follow the others. A cube core has 16 for each of its vector cores.
inline constexpr uint32_t kFlagCounters = 3 * kFlagIds;
inline constexpr uint32_t kMutexIds = 32;

/// Who must set a cross-core flag, and whose counters then rise. The values are the vendor's modeId.
enum class FlagMode : uint8_t {
    AllOfKind = 0,         ///< All cube cores, or all vector cores; those same cores.
    VectorPair = 1,        ///< The vector cores of a group; those same cores.
    CubeVector = 2,        ///< One side of a group; the other side.
    CubeAndOneVector = 4,  ///< A cube core or one of its vector cores; the other of the two.
};

struct Sync {
    enum class Kind : uint8_t {
        None,
        SetEvent,
        WaitEvent,
        Barrier,
        SetFlag,
        WaitFlag,
        ClearUnitFlags,
        Lock,
        Unlock,
        Idle
    };

    Kind kind = Kind::None;
    Pipe from = Pipe::S;  ///< The pipe that it is on, unless it is an event's wait.
    Pipe to = Pipe::S;    ///< The pipe that an event's wait is on.
    uint32_t id = 0;      ///< Of a cross-core flag, the number of its counter. Of idling, the cycles.
    FlagMode mode = FlagMode::AllOfKind;
    uint32_t turn = 0;  ///< How often the program has unlocked the mutex before.
};

/// `kind` is Lock or Unlock.
CUBEKIT_EMU_API void IssueMutex(Sync::Kind kind, Pipe pipe, uint32_t id, Site site);

/// Orders two pipes inside a call.
inline void OrderPipes(Pipe from, Pipe to, Site site) {
    Issue(Sync{Sync::Kind::SetEvent, from, to, kInternalEvent}, site);
    Issue(Sync{Sync::Kind::WaitEvent, from, to, kInternalEvent}, site);
}

}  // namespace cubekit::detail::emu
