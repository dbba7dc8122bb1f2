// The checks that every instruction passes. Those that keep the host's memory safe cannot be turned off.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/launch/core.hpp"

namespace cubekit::detail::emu {

/// The rest of a tensor's last block is its own, since no other tensor can start there. In L0 the vendor's programs let
/// padding spill over, and a clash with another tile there is a race anyway.
inline void CheckExtent(Core& core, const Description& instruction, const Access& access) {
    const Operand& operand = access.operand;
    const auto end = static_cast<uint64_t>(access.pattern.End());
    if (operand.extent >= end || access.use == Use::Read ||
        AlignUp(operand.address + operand.extent, kBlockBytes) >= operand.address + end) {
        return;
    }
    const bool isError = operand.space == Space::Ub || operand.space == Space::L1;
    core.Report(isError ? Severity::Error : Severity::Warning, FindingKind::Bounds, instruction.site,
                fmt::format("{} writes {} at bytes {} to {} of {}, but that tensor ends at byte {}, so it overwrites "
                            "what lies behind{}",
                            instruction.name, access.role, operand.address, operand.address + end,
                            NameOf(operand.space), operand.address + operand.extent,
                            instruction.unit == Unit::Cube ? "; size it in whole fractals, padding included" : ""));
}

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
        if (range.isConstant && access.use != Use::Read) {
            Fail(FindingKind::Bounds, instruction.site, "{} writes {} in a constant table",
                 {instruction.name, access.role});
        }
    }
    const auto offset = static_cast<int64_t>(operand.address - range.begin);
    const int64_t begin = offset + access.pattern.Begin();
    const int64_t end = offset + access.pattern.End();
    if (begin < 0 || end > static_cast<int64_t>(range.bytes)) {
        const bool readsGlobal = operand.space == Space::Gm && access.use == Use::Read && begin >= 0;
        const int64_t excess = end - static_cast<int64_t>(range.bytes);
        const bool mayBePadding =
            readsGlobal && instruction.pipe != Pipe::S && excess <= int64_t{GlobalMemory::kSlackBytes};
        // aclrtMalloc adds at least a block to each allocation, so such a load gets junk and cannot fault.
        const bool isJustPast = readsGlobal && instruction.pipe == Pipe::S && excess <= kBlockBytes;
        const bool isWarning = mayBePadding || (isJustPast && core.checker == nullptr);
        core.Report(
            isWarning ? Severity::Warning : Severity::Error, FindingKind::Bounds, instruction.site,
            fmt::format("{} {} {} at bytes {} to {} of {}, which has {} bytes{}", instruction.name, verb, access.role,
                        begin, end, operand.space == Space::Gm ? "its GM allocation" : NameOf(operand.space),
                        range.bytes, mayBePadding ? "; the rest is junk, and on the chip may fault" : ""));
        if (!mayBePadding && !isJustPast) {
            core.Stop();
        }
    }
    if (operand.space != Space::Gm) {
        core.Memory().Reach(operand.space, static_cast<uint64_t>(end));
    }
    if (core.checker != nullptr) {
        CheckExtent(core, instruction, access);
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
                  topology.IsCoupledType() ? "KERNEL_TYPE_AICORE" : "mixed"});
        }
        if (kind == (isCubeWork ? CoreKind::Vector : CoreKind::Cube)) {
            return false;
        }
    }
    for (const Access& access : instruction.accesses) {
        AdmitAccess(core, instruction, access);
    }
    if (instruction.sync.kind != Sync::Kind::None) {
        return !core.Launch().dropsSync || !core.Launch().dropsSync(core.state.identity, instruction);
    }
    return !instruction.accesses.empty();
}

/// Checks the accesses so far, so that the data in them can be read to describe the rest. False on a core with no UB.
inline bool AdmitSoFar(Core& core, const Description& description) {
    if (!core.pipes.QueueOf(Pipe::V).empty()) {
        Fail(FindingKind::Unsupported, description.site,
             "cubekit cannot run {} behind a WaitFlag whose SetFlag comes later", {description.name});
    }
    return Admit(core, description);
}

}  // namespace cubekit::detail::emu
