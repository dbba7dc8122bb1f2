// Mutexes, and the other synchronisation that only the 950 has.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/sync.hpp"

namespace cubekit::detail::emu {

/// The ids after these are the system's.
inline constexpr uint32_t kUserMutexIds = 28;

inline void UseMutex(Sync::Kind kind, pipe_t pipe, uint32_t id, Site site) {
    if (kind == Sync::Kind::Lock && id >= kUserMutexIds) {
        ReportIfStrict(FindingKind::Parameter, site, "Mutex::Lock: the id is {}, and those from {} are reserved",
                       {id, kUserMutexIds});
    } else if (kind == Sync::Kind::Lock && State().pipe != nullptr && (State().mutexIds >> id & 1) == 0) {
        ReportIfStrict(FindingKind::Parameter, site,
                       "Mutex::Lock: a TPipe's queues may use id {} themselves; take one from AllocMutexID", {id});
    }
    IssueMutex(kind, PipeOf(pipe), id, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

using MutexID = uint8_t;
constexpr MutexID MAX_MUTEXID = emu::kUserMutexIds - 1;

/// A Lock holds its pipe until the Unlock of that id that came before it in the program has run.
class Mutex {
public:
    template <pipe_t kPipe>
    static void Lock(MutexID id, CUBEKIT_CALLER) {
        static_assert(kPipe != PIPE_ALL, "a mutex is locked on one pipe");
        emu::UseMutex(emu::Sync::Kind::Lock, kPipe, id, site);
    }

    template <pipe_t kPipe>
    static void Unlock(MutexID id, CUBEKIT_CALLER) {
        static_assert(kPipe != PIPE_ALL, "a mutex is unlocked on one pipe");
        emu::UseMutex(emu::Sync::Kind::Unlock, kPipe, id, site);
    }
};

inline MutexID AllocMutexID(CUBEKIT_CALLER) {
    uint32_t& taken = emu::State().mutexIds;
    const auto id = static_cast<MutexID>(__builtin_ctz(~taken));
    if (id > MAX_MUTEXID) {
        emu::Fail(emu::FindingKind::Capacity, site,
                  "AllocMutexID: all {} ids are taken; give some back with ReleaseMutexID", {emu::kUserMutexIds});
    }
    taken |= 1U << id;
    return id;
}

inline void ReleaseMutexID(MutexID id, CUBEKIT_CALLER) {
    uint32_t& taken = emu::State().mutexIds;
    if (id > MAX_MUTEXID || (taken >> id & 1) == 0) {
        emu::Warn(emu::FindingKind::Queue, site, "ReleaseMutexID: AllocMutexID has not given id {}", {id});
        return;
    }
    taken &= ~(1U << id);
}

}  // namespace AscendC

// NOLINTBEGIN(readability-identifier-naming)
inline void set_intra_block(pipe_t pipe, uint64_t id, CUBEKIT_CALLER) {
    namespace emu = AscendC::emu;
    emu::SetCrossCoreFlag(emu::FlagMode::CubeAndOneVector, emu::PipeOf(pipe), static_cast<uint32_t>(id), site);
}

inline void wait_intra_block(pipe_t pipe, uint64_t id, CUBEKIT_CALLER) {
    namespace emu = AscendC::emu;
    emu::WaitCrossCoreFlagOn(emu::FlagMode::CubeAndOneVector, emu::PipeOf(pipe), static_cast<uint32_t>(id), site);
}

inline void wait_flag_dev(pipe_t pipe, int64_t id, CUBEKIT_CALLER) {
    namespace emu = AscendC::emu;
    emu::WaitCrossCoreFlagOn(emu::FlagMode::AllOfKind, emu::PipeOf(pipe), static_cast<uint32_t>(id), site);
}
// NOLINTEND(readability-identifier-naming)
