// The checks that every instruction passes. They keep the host's memory safe, so they cannot be turned off.
#pragma once

#include <cstdint>

#include "cubekit/emu/machine/core.hpp"
#include "cubekit/emu/machine/message.hpp"

namespace cubekit::detail::emu {

inline void AdmitAccess(Core& core, const Description& instruction, const Access& access) {
    const Operand& operand = access.operand;
    const char* verb = access.use == Use::Read ? "reads" : "writes";
    if (operand.address % access.alignment != 0) {
        const uint64_t shown = operand.space == Space::Gm ? operand.address % access.alignment : operand.address;
        Fail(FindingKind::Alignment, instruction.site, "{}: {} starts at byte {} of {}, which is not a multiple of {}",
             {instruction.name, access.role, shown,
              operand.space == Space::Gm ? "a block of GM" : NameOf(operand.space), access.alignment});
    }
    GlobalMemory::Range range{0, core.Memory().Capacity(operand.space)};
    if (operand.space == Space::Gm) {
        range = core.Launch().globalMemory.Find(operand.address);
        if (range.bytes == 0) {
            Fail(FindingKind::Bounds, instruction.site, "{} {} {} at {}",
                 {instruction.name, verb, access.role,
                  operand.address == 0 ? "a null address" : "an address in no allocation from aclrtMalloc or GmAlloc"});
        }
    }
    const auto offset = static_cast<int64_t>(operand.address - range.begin);
    const int64_t begin = offset + access.pattern.Begin();
    const int64_t end = offset + access.pattern.End();
    if (begin < 0 || end > static_cast<int64_t>(range.bytes)) {
        constexpr const char* kFormat = "{} {} {} at bytes {} to {} of {}, which has {} bytes";
        const std::initializer_list<Detail> details{
            instruction.name,
            verb,
            access.role,
            begin,
            end,
            operand.space == Space::Gm ? "its GM allocation" : NameOf(operand.space),
            range.bytes};
        const bool mayBePadding = operand.space == Space::Gm && access.use == Use::Read &&
                                  instruction.pipe != Pipe::S && begin >= 0 &&
                                  end <= static_cast<int64_t>(range.bytes + GlobalMemory::kSlackBytes);
        if (!mayBePadding) {
            Fail(FindingKind::Bounds, instruction.site, kFormat, details);
        }
        core.Report(Severity::Warning, FindingKind::Bounds, instruction.site,
                    FormatMessage(kFormat, details) + "; the rest is junk, and on the chip may fault");
    }
    if (operand.space != Space::Gm) {
        core.Memory().Reach(operand.space, static_cast<uint64_t>(end));
    }
}

/// False if the instruction is not for this core. In a mixed kernel both kinds of core may run the same lines, and
/// each skips the other's instructions; where the launch has no such core, the work would be lost.
inline bool Admit(Core& core, const Description& instruction) {
    const CoreKind kind = core.state.identity.kind;
    const Topology& topology = core.Launch().topology;
    const bool isCubeWork = instruction.unit == Unit::Cube;
    if (instruction.unit != Unit::Any) {
        const bool isLost = !(isCubeWork ? topology.HasCube() : topology.HasVector());
        if (isLost && instruction.sync.kind == Sync::Kind::None && !instruction.accesses.empty()) {
            Fail(FindingKind::WrongCore, instruction.site,
                 "{} needs a {} unit, but the kernel's type is {}; declare it {}",
                 {instruction.name, isCubeWork ? "cube" : "vector", NameOf(core.Launch().request.type),
                  core.state.architecture.isSeparated ? "mixed" : "KERNEL_TYPE_AICORE"});
        }
        if (kind == (isCubeWork ? CoreKind::Vector : CoreKind::Cube)) {
            return false;
        }
    }
    for (const Access& access : instruction.accesses) {
        AdmitAccess(core, instruction, access);
    }
    return !instruction.accesses.empty() || instruction.sync.kind != Sync::Kind::None;
}

}  // namespace cubekit::detail::emu
