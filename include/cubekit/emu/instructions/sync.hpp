// Sync. Events and unit flags are the business of machine/pipes.hpp; only cross-core flags have an effect here.
#pragma once

#include <mutex>

#include "cubekit/emu/isa/sync.hpp"
#include "cubekit/emu/machine/core.hpp"

namespace cubekit::detail::emu {

constexpr Unit UnitOf(Pipe pipe) {
    return pipe == Pipe::V                                              ? Unit::Vector
           : pipe == Pipe::M || pipe == Pipe::Mte1 || pipe == Pipe::Fix ? Unit::Cube
                                                                        : Unit::Any;
}

inline void Describe(const Sync& sync, const Core& core, Description& description) {
    constexpr const char* kNames[] = {
        "", "SetFlag", "WaitFlag", "PipeBarrier", "CrossCoreSetFlag", "CrossCoreWaitFlag", "SetFixPipeConfig"};
    description.name = kNames[static_cast<uint8_t>(sync.kind)];
    description.sync = sync;
    description.pipe = sync.kind == Sync::Kind::WaitEvent ? sync.to : sync.from;
    if (sync.kind != Sync::Kind::SetFlag) {
        description.unit = UnitOf(sync.from) != Unit::Any ? UnitOf(sync.from) : UnitOf(sync.to);
    }
    const bool separated = core.state.architecture.isSeparated;
    const bool joinsUnits = UnitOf(sync.to) != Unit::Any && UnitOf(sync.to) != description.unit;
    if (separated ? joinsUnits : sync.from == Pipe::Fix || sync.to == Pipe::Fix) {
        Fail(FindingKind::Unsupported, description.site, "{}: no core of {} has both the {} and the {} pipe",
             {description.name, core.Launch().settings.chip->name, NameOf(sync.from), NameOf(sync.to)});
    }
}

inline void Execute(const Sync& sync, Core& core) {
    if (sync.kind == Sync::Kind::SetFlag) {
        LaunchState& launch = core.Launch();
        core.polls.Reset();
        const std::lock_guard<std::mutex> lock(launch.mutex);
        launch.flags.Set(core.state.identity, sync.mode, sync.id);
        launch.Signal();
    } else if (sync.kind == Sync::Kind::WaitFlag) {
        core.AwaitFlag(sync.id, core.description.site);
    }
}

}  // namespace cubekit::detail::emu
