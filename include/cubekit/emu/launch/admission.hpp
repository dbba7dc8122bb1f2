// The checks that every instruction passes. Those that keep the host's memory safe cannot be turned off.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/launch/core.hpp"

namespace cubekit::detail::emu {

/// The offset at which the access's last run starts.
inline uint64_t LastRunOf(const Access& access) {
    return static_cast<uint64_t>(access.pattern.End()) - access.pattern.run;
}

/// Kernels often read a whole tile that ends in padding. But a burst that starts beyond its tensor has a wrong stride.
inline void CheckBursts(Core& core, const Description& instruction, const Access& access, uint64_t tensorEnd) {
    const Operand& operand = access.operand;
    const uint64_t start = operand.address + LastRunOf(access);
    if (instruction.pipe == Pipe::Mte3 && start >= tensorEnd) {
        core.Report(Severity::Warning, FindingKind::Bounds, instruction.site,
                    fmt::format("{} reads {} in a burst that starts at byte {} of {}, but that tensor ends by byte {}; "
                                "check the offset, and the unit of the stride",
                                instruction.name, access.role, start, NameOf(operand.space), tensorEnd));
    }
}

/// The rest of a tensor's last block is its own, since no other tensor can start there. In L0 the vendor's programs let
/// padding spill over, and a clash with another tile there is a race anyway.
inline void CheckExtent(Core& core, const Description& instruction, const Access& access) {
    const Operand& operand = access.operand;
    const auto end = static_cast<uint64_t>(access.pattern.End());
    if (operand.extent >= end) {
        return;
    }
    const uint64_t tensorEnd = AlignUp(operand.address + operand.extent, kBlockBytes);
    if (operand.origin != 0) {  // The chip does not know a GlobalTensor's size, and shipped kernels give wrong ones.
        if (core.settings.strict && (access.use != Use::Read || LastRunOf(access) >= operand.extent)) {
            core.Report(Severity::Warning, FindingKind::Bounds, instruction.site,
                        fmt::format("{} {} {} beyond the size that SetGlobalBuffer was given", instruction.name,
                                    access.use == Use::Read ? "reads" : "writes", access.role));
        }
        return;
    }
    if (tensorEnd >= operand.address + end) {
        return;
    }
    if (access.use == Use::Read) {
        CheckBursts(core, instruction, access, tensorEnd);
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

/// The allocation that the tensor was made from, whichever one its address has strayed into. Stops the core if there is
/// none.
inline GlobalMemory::Range AllocationOf(Core& core, const Description& instruction, const Access& access) {
    const GlobalMemory& memory = core.Launch().globalMemory;
    const Operand& operand = access.operand;
    for (const uint64_t address : {operand.origin != 0 ? operand.origin : operand.address, operand.address}) {
        if (const GlobalMemory::Range range = memory.Find(address); range.bytes != 0) {
            return range;
        }
        const GlobalMemory::Owner owner = memory.OwnerOf(address);
        if (owner.isFreed) {
            Fail(FindingKind::Bounds, instruction.site, "{} {} {} in an allocation of {} bytes that has been freed",
                 {instruction.name, access.use == Use::Read ? "reads" : "writes", access.role, owner.bytes});
        }
        if (owner.bytes != 0 && memory.Find(operand.address).bytes == 0) {
            return memory.Find(owner.begin);
        }
    }
    const bool isNull = operand.address < kSlackBytes;
    Fail(FindingKind::Bounds, instruction.site, "{} {} {} at {}",
         {instruction.name, access.use == Use::Read ? "reads" : "writes", access.role,
          isNull ? "a null address" : "an address in no allocation from aclrtMalloc or GmAlloc"});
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
    if (!core.CanReach(operand)) {
        const uint32_t owner = core.OwnerOf(operand);
        Fail(FindingKind::WrongCore, instruction.site,
             "{} {} {} in the {} of {}, but the kernel's type is {}; declare it {}",
             {instruction.name, verb, access.role, NameOf(operand.space),
              owner == 0   ? "a cube core"
              : owner == 1 ? "a vector core"
                           : "a second vector core",
              NameOf(core.Launch().request.type), owner == 2 ? "__mix__(1, 2)" : "mixed"});
    }
    LocalMemory& local = core.MemoryOf(operand);
    GlobalMemory::Range range{0, local.Capacity(operand.space)};
    if (operand.space == Space::Ub && range.bytes != 0) {
        static_assert(kRegisterSpace + kRegisterSpaceBytes <= LocalMemory::kSlotBytes);
        const Isa& chip = *core.state.instructions;
        // The reserved top can be reached. Placing a tensor there has given the warning.
        const bool isRegisters =
            operand.address >= kRegisterSpace && core.state.isInHighLevelCall && chip.tensorCallsLoop;
        range.bytes = isRegisters ? kRegisterSpace + kRegisterSpaceBytes : chip.capacity.ub + chip.reservedUbBytes;
    }
    if (operand.space == Space::Gm) {
        range = AllocationOf(core, instruction, access);
        if (range.isConstant && access.use != Use::Read) {
            Fail(FindingKind::Bounds, instruction.site, "{} writes {} in a constant table",
                 {instruction.name, access.role});
        }
    }
    const auto offset = static_cast<int64_t>(operand.address - range.begin);
    const int64_t begin = offset + access.pattern.Begin();
    const int64_t end = offset + access.pattern.End();
    if (begin < 0 || end > static_cast<int64_t>(range.bytes)) {
        const bool readsGlobal = operand.space == Space::Gm && access.use == Use::Read && begin >= 0 &&
                                 offset <= static_cast<int64_t>(range.bytes);
        const int64_t excess = end - static_cast<int64_t>(range.bytes);
        const bool mayBePadding = readsGlobal && instruction.pipe != Pipe::S && excess <= int64_t{kSlackBytes};
        // aclrtMalloc adds at least a block to each allocation, so such a load gets junk and cannot fault.
        const bool isJustPast = readsGlobal && instruction.pipe == Pipe::S && excess <= kBlockBytes;
        // Kernels copy lists through raw pointers in whole words, and drop the rest.
        const bool isWarning = mayBePadding || (isJustPast && (core.checker == nullptr || instruction.isRaw));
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
        local.Reach(operand.space, static_cast<uint64_t>(end));
    }
    if (core.checker != nullptr) {
        CheckExtent(core, instruction, access);
    }
}

/// An instruction may hold locks, so the stack must not run out within one.
inline void AdmitStack(Core& core, uint64_t frame) {
    constexpr uint64_t kRoomForInstruction = 128 << 10;
    if (core.GetFiber().NoteFrame(frame) > Fiber::kStackBytes - kRoomForInstruction) {
        core.ReportStack(Severity::Error);
        core.Stop();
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
    core.AwaitQueue(Pipe::V, description.site, description.name);
    return Admit(core, description);
}

}  // namespace cubekit::detail::emu
