// Sync. It has no effect on the datapath: pipes.hpp applies events, and the launch applies cross-core flags.
#pragma once

#include "cubekit/emu/instructions/datapath.hpp"
#include "cubekit/emu/isa/sync.hpp"

namespace cubekit::detail::emu {

constexpr Unit UnitOf(Pipe pipe) {
    return pipe == Pipe::V                                              ? Unit::Vector
           : pipe == Pipe::M || pipe == Pipe::Mte1 || pipe == Pipe::Fix ? Unit::Cube
                                                                        : Unit::Any;
}

inline void Describe(const Sync& sync, const Datapath& core, Description& description) {
    constexpr const char* kNames[] = {"",
                                      "SetFlag",
                                      "WaitFlag",
                                      "PipeBarrier",
                                      "CrossCoreSetFlag",
                                      "CrossCoreWaitFlag",
                                      "SetFixPipeConfig",
                                      "Mutex::Lock",
                                      "Mutex::Unlock",
                                      "Nop"};
    description.name = kNames[static_cast<uint8_t>(sync.kind)];
    description.sync = sync;
    description.pipe = sync.kind == Sync::Kind::WaitEvent ? sync.to : sync.from;
    if (sync.kind != Sync::Kind::SetFlag && sync.kind != Sync::Kind::WaitFlag) {
        description.unit = UnitOf(sync.from) != Unit::Any ? UnitOf(sync.from) : UnitOf(sync.to);
    }
    const bool usesFix = sync.from == Pipe::Fix || sync.to == Pipe::Fix;
    const bool joinsUnits = UnitOf(sync.to) != Unit::Any && UnitOf(sync.to) != description.unit;
    if ((joinsUnits && core.state.architecture.isSeparated) || (usesFix && !core.state.instructions->fixpipe)) {
        Fail(FindingKind::Unsupported, description.site, "{}: no core of {} has both the {} and the {} pipe",
             {description.name, core.settings.chip->name, NameOf(sync.from), NameOf(sync.to)});
    }
}

}  // namespace cubekit::detail::emu
