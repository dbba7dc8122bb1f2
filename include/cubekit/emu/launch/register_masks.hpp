// Runs the operations on mask registers. To the checker a mask is a register whose bytes are its bits.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cubekit/emu/launch/vector_function.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

/// A byte of 0 or 1 for each bit.
inline Register SpellOut(const MaskRegister& mask) {
    Register spelt;
    const ByteSet bits = ByteSet::Of(mask);
    for (uint32_t bit = 0; bit < kRegisterBytes; ++bit) {
        spelt.bytes[bit] = bits.Has(bit) ? 1 : 0;
    }
    spelt.tag = mask.tag;
    return spelt;
}

/// Bit i of the mask is bit `bitOf(i)` of byte i.
template <class BitOf>
MaskRegister Condense(const Register& spelt, const BitOf& bitOf) {
    ByteSet bits;
    for (uint32_t i = 0; i < kRegisterBytes; ++i) {
        bits.AddBits(i, uint64_t{spelt.bytes[i]} >> bitOf(i) & 1);
    }
    return bits.AsMask(spelt.tag);
}

inline MaskRegister PermuteMask(VectorFunction& function, const LaneMap& map, const MaskRegister& first,
                                const MaskRegister* second = nullptr) {
    Register spelt = SpellOut(first);
    const Register other = second != nullptr ? SpellOut(*second) : Register{};
    function.Permute(spelt, map, spelt, &other);
    return Condense(spelt, [](uint32_t /*i*/) { return 0; });
}

/// Bit i of the mask is bit `sourceOf(i)` of the register.
template <class SourceOf>
MaskRegister PickBits(VectorFunction& function, const Register& bits, const SourceOf& sourceOf) {
    Register spelt;
    function.Permute(spelt, LaneMap(1, [&](int i) { return sourceOf(static_cast<uint32_t>(i)) / 8; }), bits);
    return Condense(spelt, [&](uint32_t i) { return sourceOf(i) % 8; });
}

inline void CombineMasks(const MaskOperation& op, VectorFunction& function) {
    const ByteSet a = ByteSet::Of(*op.a);
    const ByteSet b = op.b != nullptr ? ByteSet::Of(*op.b) : ByteSet{};
    const ByteSet active = ByteSet::Enabled(op.mask, 1);
    ByteSet result = a;
    switch (op.op) {
        case MaskOp::Not: result = ~a; break;
        case MaskOp::And: result = a & b; break;
        case MaskOp::Or: result = a | b; break;
        case MaskOp::Xor: result = (a | b) & ~(a & b); break;
        default: break;
    }
    result = (result & active) | (op.op == MaskOp::Select ? b & ~active : ByteSet{});

    uint64_t tag = kConstantTag;
    if (function.isChecked) {
        const LaneFlow::Value values[] = {function.ValueOf(op.a), function.ValueOf(op.b), function.ValueOf(op.mask)};
        // Where one operand settles the result, the other does not matter. If both do, the second is taken to, unless
        // only the first is constant.
        const auto unsettled = [&](const ByteSet& bits) {
            return op.op == MaskOp::And ? bits : op.op == MaskOp::Or ? ~bits : ByteSet::All();
        };
        const ByteSet both = ~unsettled(a) & ~unsettled(b);
        const ByteSet fromB = op.op == MaskOp::Select ? ~active : active & unsettled(a);
        function.flow.Begin();
        function.flow.FeedLanes(values[0], active & unsettled(b), 1);
        function.flow.FeedLanes(values[1], values[0] == LaneFlow::kConstant ? fromB : fromB | (active & both), 1);
        function.flow.FeedLanes(values[2], ByteSet::All(), 1);
        tag = function.flow.End();
    }
    *op.dst = result.AsMask(tag);
}

CUBEKIT_EMU_API void Operate(const MaskOperation& operation, Site site) {
    VectorFunction& function = VectorFunction::Enter(operation.name, site);
    const MaskOp op = operation.op;
    function.ports.ComputeMask(op < MaskOp::Pack ? 1 : kSlotsPerCycle);
    if (!function.computes) {
        return;
    }
    if (op < MaskOp::Pack) {
        CombineMasks(operation, function);
    } else if (op < MaskOp::Interleave) {
        const LaneMap map = op == MaskOp::Pack ? Packing(1, 2, operation.half) : Unpacking(1, 2, operation.half);
        *operation.dst = PermuteMask(function, map, *operation.a);
    } else {
        const auto mapOf = op == MaskOp::Interleave ? Interleaving : Deinterleaving;
        const MaskRegister first = PermuteMask(function, mapOf(operation.width, 0), *operation.a, operation.b);
        *operation.secondDst = PermuteMask(function, mapOf(operation.width, 1), *operation.a, operation.b);
        *operation.dst = first;
    }
}

CUBEKIT_EMU_API MaskRegister MaskOfLanes(const char* name, uint32_t width, uint32_t count, uint32_t period, Site site) {
    VectorFunction::Enter(name, site).ports.ComputeMask(1);
    const auto end = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{count} * width, kRegisterBytes));
    ByteSet bits;
    if (period == 1) {
        bits = ByteSet::Range(0, end) & ByteSet::Repeating(ByteSet::InLanes(width));
    } else {
        for (uint32_t byte = 0; byte < end; byte += period * width) {
            bits.AddBits(byte, 1);
        }
    }
    return bits.AsMask(kConstantTag);
}

CUBEKIT_EMU_API MaskRegister MaskOfBits(const char* name, const Register& bits, uint32_t firstByte, uint32_t width,
                                        Site site) {
    VectorFunction& function = VectorFunction::Enter(name, site);
    function.ports.ComputeMask(4 * kSlotsPerCycle);
    return function.computes ? PickBits(function, bits, [&](uint32_t i) { return 8 * firstByte + i / width; })
                             : MaskRegister{};
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
