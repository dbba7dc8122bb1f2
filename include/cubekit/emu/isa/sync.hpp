// The instructions that order pipes and cores.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

inline constexpr uint32_t kEventIds = 8;
/// An id of the emulator's own, for calls that synchronise inside, so that they never meet the kernel's events.
inline constexpr uint32_t kInternalEvent = kEventIds;
inline constexpr uint32_t kFlagIds = 16;

/// Who must set a cross-core flag, and whose counters then rise. The values are the vendor's modeId.
enum class FlagMode : uint8_t {
    AllOfKind = 0,   ///< All cube cores, or all vector cores; those same cores.
    VectorPair = 1,  ///< The vector cores of a group; those same cores.
    CubeVector = 2,  ///< One side of a group; the other side.
};

struct Sync {
    enum class Kind : uint8_t { None, SetEvent, WaitEvent, Barrier, SetFlag, WaitFlag, ClearUnitFlags };

    Kind kind = Kind::None;
    Pipe from = Pipe::S;  ///< The pipe that a set or a barrier is on.
    Pipe to = Pipe::S;    ///< The pipe that an event's wait is on.
    uint32_t id = 0;
    FlagMode mode = FlagMode::AllOfKind;
};

}  // namespace cubekit::detail::emu
