// An instruction as a test or a tool is shown it.
#pragma once

#include "cubekit/emu/control/observation.hpp"
#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::detail::emu {

inline testing::Instruction Observed(const CoreIdentity& core, const Description& instruction) {
    const Sync& sync = instruction.sync;
    const bool isEvent = sync.kind == Sync::Kind::SetEvent || sync.kind == Sync::Kind::WaitEvent;
    testing::Instruction seen{instruction.name,
                              NameOf(instruction.pipe),
                              instruction.site.file,
                              instruction.site.line,
                              core.kind == CoreKind::Vector,
                              core.Index(),
                              0,
                              0,
                              instruction.operations,
                              isEvent ? std::string(NameOf(sync.from)) + "_" + NameOf(sync.to) : "",
                              sync.id};
    for (const Access& access : instruction.accesses) {
        seen.bytesRead += access.use != Use::Write ? access.pattern.Bytes() : 0;
        seen.bytesWritten += access.use != Use::Read ? access.pattern.Bytes() : 0;
    }
    return seen;
}

}  // namespace cubekit::detail::emu
