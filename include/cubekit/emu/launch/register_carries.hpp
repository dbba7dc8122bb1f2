// Runs the unaligned loads and stores of vector registers. The chip reaches UB only in whole blocks, so a carry
// register holds the block in which one access ends and the next begins.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/launch/register_transfers.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

constexpr uint64_t BlockOf(uint64_t address) { return address / kBlockBytes * kBlockBytes; }

inline void HoldBlock(const VectorFunction& function, Carry& carry, uint64_t address) {
    carry.loadedBlock = BlockOf(address);
    if (address < LocalMemory::kSlotBytes) {
        std::memcpy(carry.loaded, function.ub + carry.loadedBlock, kBlockBytes);
    }
}

CUBEKIT_EMU_API void PrimeCarry(const UbCall& call, CarryRegister& carry) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site);
    function.ports.Load(1);
    if (function.computes) {
        HoldBlock(function, function.carries.Of(carry), function.AddressOf(call.pointer, 1));
    }
}

/// The bytes up to the end of the first block come from the carry register, whatever it holds.
inline void TakeHead(VectorFunction& function, const Carry& carry, uint64_t address, Register& loaded) {
    const auto within = static_cast<uint32_t>(address % kBlockBytes);
    const uint32_t head = (kBlockBytes - within) % kBlockBytes;
    if (carry.loadedBlock == Carry::kNoBlock && head == 0) {
        Warn(FindingKind::Unpaired, function.callSite,
             "this {} has no LoadUnAlignPre before it, which works only while its address is a multiple of 32",
             {function.callName});
    }
    ByteSet wrong;
    for (uint32_t i = 0; i < head; ++i) {
        const uint8_t held = carry.loadedBlock != Carry::kNoBlock ? carry.loaded[within + i] : kPoisonByte;
        wrong.AddBits(i, carry.loadedBlock != BlockOf(address) || held != loaded.bytes[i] ? 1 : 0);
        loaded.bytes[i] = held;
    }
    if (!wrong.IsEmpty() && function.isChecked) {
        const std::string holds = carry.loadedBlock == Carry::kNoBlock ? "nothing"
                                  : carry.loadedBlock == BlockOf(address)
                                      ? "older values of that block"
                                      : fmt::format("the block at byte {}", carry.loadedBlock);
        function.Doubt(FindingKind::Unpaired, function.flow.ValueOf(loaded.tag), wrong,
                       fmt::format("{} from byte {} of UB takes its first {} bytes from the unaligned register, which "
                                   "holds {}; add LoadUnAlignPre with this address before it",
                                   function.callName, address, head, holds));
    }
}

CUBEKIT_EMU_API void LoadUnaligned(const UbCall& call, Register* dst, LaneType type, CarryRegister* carry,
                                   uint64_t advance) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, dst);
    const uint64_t address = function.AddressOf(call.pointer, 1);
    function.ports.Load(type.planes + (carry == nullptr ? 1U : 0U));
    if (!function.computes) {
        return;
    }
    Register loaded[2];
    ReadSpan(function, loaded, address, type.planes * kRegisterBytes);
    if (carry != nullptr) {
        Carry& held = function.carries.Of(*carry);
        TakeHead(function, held, address, loaded[0]);
        HoldBlock(function, held, address + advance);
    }
    SplitIntoPlanes(function, dst, loaded, type);
}

/// A carry register does not know its bytes' address: they go to the block that the next call names.
inline void Redirect(const VectorFunction& function, Carry& carry, uint64_t address) {
    if (carry.pending != 0 && carry.storedBlock != BlockOf(address)) {
        if (address >= function.ubBytes) {
            Fail(FindingKind::Bounds, function.callSite, "{} writes outside UB", {function.callName});
        }
        if (function.isChecked) {
            const Core& core = function.core;
            core.Launch().findings.Add(
                Severity::Error, FindingKind::Unpaired, core.Locate(function.callSite), &core.state.identity,
                fmt::format(
                    "{} at byte {} of UB does not go on where the {} at {} ended, so the {} bytes that were left "
                    "for the block at byte {} land in the wrong one; add StoreUnAlignPost before the address "
                    "changes",
                    function.callName, address, carry.storeName, LineText(carry.storeSite),
                    __builtin_popcount(carry.pending), carry.storedBlock),
                core.Locate(carry.storeSite));
        }
    }
    carry.storedBlock = BlockOf(address);
}

inline void Empty(const VectorFunction& function, Carry& carry) {
    for (; carry.pending != 0; carry.pending &= carry.pending - 1) {
        const int byte = __builtin_ctz(carry.pending);
        function.ub[carry.storedBlock + static_cast<uint64_t>(byte)] = carry.stored[byte];
    }
}

/// Stores the first `count` bytes of a register. To the checker they are all written now.
inline void Stream(VectorFunction& function, uint64_t address, const Register& src, uint32_t count,
                   CarryRegister* carry) {
    if (carry == nullptr || count == 0) {
        function.Write(address, src, ByteSet::Range(0, count));
        return;
    }
    function.Announce(address, src, ByteSet::Range(0, count));
    Carry& held = function.carries.Of(*carry);
    Redirect(function, held, address);
    uint32_t done = 0;
    if (const uint64_t last = BlockOf(address + count); last != held.storedBlock) {
        Empty(function, held);
        done = static_cast<uint32_t>(last - address);
        std::memcpy(function.ub + address, src.bytes, done);
        held.storedBlock = last;
    }
    const auto within = static_cast<uint32_t>((address + done) % kBlockBytes);
    std::memcpy(held.stored + within, src.bytes + done, count - done);
    held.pending |= ((1U << (count - done)) - 1) << within;
    held.storeName = function.callName;
    held.storeSite = function.callSite;
}

CUBEKIT_EMU_API void StoreUnaligned(const UbCall& call, const Register* src, LaneType type, CarryRegister* carry,
                                    uint64_t bytes) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, src);
    const uint64_t address = function.AddressOf(call.pointer, 1);
    function.ports.Store((type.planes + (carry == nullptr ? 1U : 0U)) * kSlotsPerCycle);
    if (!function.computes) {
        return;
    }
    ExpectRange(call.site, call.name, "the count", static_cast<int64_t>(bytes / type.ElementBytes()), 0, type.Count());
    for (uint32_t half = 0, done = 0; half < type.planes && done < bytes; ++half, done += kRegisterBytes) {
        Register room;
        Stream(function, address + done, JoinPlanes(function, src, type, half, room),
               static_cast<uint32_t>(std::min<uint64_t>(bytes - done, kRegisterBytes)), carry);
    }
}

CUBEKIT_EMU_API void StoreSqueezed(const UbCall& call, const Register& src, CarryRegister& carry, bool advances) {
    SqueezeCounts& counts = State().squeezed;
    if (counts.awaitingStore != 1) {
        Warn(FindingKind::Unpaired, call.site,
             "this {} takes its count from a Squeeze with STORE_REG, and follows {} of them; the two must alternate",
             {call.name, counts.awaitingStore});
    }
    if (!counts.isCleared) {
        ReportIfStrict(FindingKind::State, call.site,
                       "{} starts at the offset that the core's last kernel left in the AR register; add ClearSpr",
                       {call.name});
    }
    StoreUnaligned({call.name, call.pointer + counts.stored, call.site}, &src, {}, &carry, counts.last);
    counts.end = counts.stored + counts.last;
    counts.stored = advances ? counts.end : counts.stored;
    counts.unstored = 0;
    counts.awaitingStore = 0;
}

CUBEKIT_EMU_API void FlushCarry(const UbCall& call, CarryRegister& carry) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site);
    function.ports.Store(kSlotsPerCycle);
    if (function.computes) {
        Carry& held = function.carries.Of(carry);
        Redirect(function, held, function.AddressOf(call.pointer, 1));
        Empty(function, held);
    }
}

CUBEKIT_EMU_API void StoreMask(const UbCall& call, const MaskRegister& src, uint32_t spacing, CarryRegister* carry) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, &src);
    const uint32_t bytes = kBlockBytes / spacing;
    const uint64_t address = function.AddressOf(call.pointer, bytes);
    function.ports.Store(kSlotsPerCycle);
    if (!function.computes) {
        return;
    }
    const ByteSet bits = ByteSet::Of(src);
    Register packed{};
    for (uint32_t bit = 0; bit < 8 * bytes; ++bit) {
        packed.bytes[bit / 8] = static_cast<uint8_t>(packed.bytes[bit / 8] | bits.Bits(bit * spacing, 1) << bit % 8);
    }
    if (function.isChecked) {
        const LaneFlow::Value value = function.ValueOf(&src);
        function.flow.Begin();
        function.flow.FeedGroups(value, ByteSet::Repeating(ByteSet::InLanes(spacing)), 8 * spacing, 1);
        packed.tag = function.flow.End();
    }
    Stream(function, address, packed, bytes, carry);
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
