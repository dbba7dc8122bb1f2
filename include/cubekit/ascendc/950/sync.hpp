// Mutexes, and the other synchronisation that only the 950 has.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/global_sync.hpp"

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

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};

inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG{PIPE_ALL, PIPE_ALL};

/// Joins all vector cores. The others wait only for this core's `triggerPipe`, and only its `waitPipe` waits for them.
template <bool kIsAivOnly, const SyncAllConfig& kConfig>
void SyncAll(CUBEKIT_CALLER) {
    constexpr auto kIsAllowed = [](pipe_t pipe) { return pipe == PIPE_MTE2 || pipe == PIPE_MTE3 || pipe == PIPE_ALL; };
    static_assert(kIsAllowed(kConfig.triggerPipe) && kIsAllowed(kConfig.waitPipe),
                  "SyncAll takes PIPE_MTE2, PIPE_MTE3 or PIPE_ALL");
    if constexpr (kIsAivOnly && (kConfig.triggerPipe != PIPE_ALL || kConfig.waitPipe != PIPE_ALL)) {
        const auto pipeFor = [](pipe_t pipe) { return pipe == PIPE_ALL ? emu::Pipe::S : emu::PipeOf(pipe); };
        if (kConfig.triggerPipe == PIPE_ALL) {
            PipeBarrier<PIPE_ALL>(site);
        }
        emu::Issue(emu::Sync{emu::Sync::Kind::SetFlag, pipeFor(kConfig.triggerPipe), emu::Pipe::S, SYNC_AIV_ONLY_ALL},
                   site);
        emu::WaitCrossCoreFlagOn(emu::FlagMode::AllOfKind, pipeFor(kConfig.waitPipe), SYNC_AIV_ONLY_ALL, site);
    } else {  // With the cube cores, the reference gives the config no effect.
        SyncAll<kIsAivOnly>(site);
    }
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
