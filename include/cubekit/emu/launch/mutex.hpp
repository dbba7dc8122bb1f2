// Mutex::Lock and Unlock. Their rules are about the order of the program, so they are checked as they are issued.
#pragma once

#include "cubekit/emu/launch/issue.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

CUBEKIT_EMU_API void IssueMutex(Sync::Kind kind, Pipe pipe, uint32_t id, Site site) {
    const bool locks = kind == Sync::Kind::Lock;
    const char* name = locks ? "Mutex::Lock" : "Mutex::Unlock";
    Require(&Isa::mutexes, site, name, "use SetFlag and WaitFlag");
    RequireRange(site, name, "the id", id, 0, kMutexIds - 1);
    Core& core = RunningCore();
    if (UnitOf(pipe) == (core.state.identity.kind == CoreKind::Cube ? Unit::Vector : Unit::Cube)) {
        return;  // As with events, a core skips what is meant for the other kind.
    }
    Core::MutexUse& use = core.mutexes[id];
    const bool isLocked = use.lock.line != 0;
    if (locks && isLocked) {
        Fail(FindingKind::Unpaired, site,
             "Mutex::Lock({}) follows the one at line {} with no Unlock between them, and the chip's behaviour is then "
             "undefined; unlock it first, or use another id",
             {id, use.lock.line});
    }
    if (!locks && !isLocked) {
        Fail(FindingKind::Unpaired, site, "Mutex::Unlock({}) has no Lock before it; a mutex starts unlocked", {id});
    }
    if (!locks && use.pipe != pipe) {
        Fail(FindingKind::Unpaired, site,
             "Mutex::Unlock<PIPE_{}>({}) ends a Lock<PIPE_{}> at line {}; both must name the same pipe",
             {NameOf(pipe), id, NameOf(use.pipe), use.lock.line});
    }
    Sync sync{kind, pipe, pipe, id};
    sync.turn = locks ? use.unlocks : use.unlocks++;
    use.pipe = pipe;
    use.lock = locks ? core.Locate(site) : Location();
    Issue(sync, site);
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
