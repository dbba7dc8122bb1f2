// The cycles of a vector function, from the reference's throughputs. Loads, stores, arithmetic and work on masks issue
// on ports of their own, and the busiest port sets the time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cubekit/emu/isa/registers.hpp"

namespace cubekit::detail::emu {

/// A cycle has two *slots*. An instruction that can dual-issue takes one for each of its cycles, and any other both.
inline constexpr uint32_t kSlotsPerCycle = 2;

constexpr uint32_t SlotsOfInstruction(const RegisterOperation& op) {
    const bool isFloating = IsFloating(op.type.type);
    constexpr uint32_t kSlowLanes = 16;
    constexpr TypeSet kQuickCasts = TypeSet::Of(DataType::F16, DataType::BF16, DataType::F32);
    switch (op.op) {
        case RegisterOp::Add:
        case RegisterOp::Sub:
        case RegisterOp::Mul:
        case RegisterOp::Neg:
        case RegisterOp::Abs:
        case RegisterOp::Accumulate:
        case RegisterOp::CountUp:
        case RegisterOp::CountDown: return isFloating ? 1 : 2;
        case RegisterOp::MulHigh: return 0;  // It comes with the low half.
        case RegisterOp::Cast: return kQuickCasts.Has(op.type.type) && kQuickCasts.Has(op.resultType.type) ? 1 : 2;
        case RegisterOp::Truncate:
        case RegisterOp::MulLow:
        case RegisterOp::AddWithCarry:
        case RegisterOp::SubWithCarry: return 2;
        case RegisterOp::Div:
        case RegisterOp::Exp:
        case RegisterOp::ExpSub:
        case RegisterOp::Ln:
        case RegisterOp::Sqrt:
        case RegisterOp::Modulus: return op.resultType.Count() / kSlowLanes;
        case RegisterOp::Log2:
        case RegisterOp::Log10: return op.resultType.Count() / kSlowLanes + 1;
        case RegisterOp::SumOf: return op.type.type == op.resultType.type ? kSlotsPerCycle : 2 * kSlotsPerCycle;
        case RegisterOp::MaxOf:
        case RegisterOp::MinOf:
        case RegisterOp::Interleave:
        case RegisterOp::Deinterleave:
        case RegisterOp::Pack:
        case RegisterOp::Unpack: return kSlotsPerCycle;
        case RegisterOp::CountBefore:
        case RegisterOp::LookUp: return 4 * kSlotsPerCycle;
        case RegisterOp::Squeeze: return 5 * kSlotsPerCycle;
        case RegisterOp::Histogram:
        case RegisterOp::CumulativeHistogram: return 8 * kSlotsPerCycle;
        default: return 1;
    }
}

/// The reference gives no figure for what the vendor's headers make of several instructions, so these are guesses.
constexpr uint32_t SlotsOf(const RegisterOperation& op) {
    constexpr uint32_t kForWideElements = 3;
    constexpr uint32_t kForSubnormals = 4;
    constexpr uint32_t kForIntegerDivision = 10;
    const bool isWide = op.type.parts == 2 || (BitsOf(op.type.type) == 64 && op.op != RegisterOp::Cast);
    return SlotsOfInstruction(op) * (isWide ? kForWideElements : 1) * (op.keepsSubnormals ? kForSubnormals : 1) *
           (op.op == RegisterOp::Div && !IsFloating(op.type.type) ? kForIntegerDivision : 1);
}

/// The blocks of one load or store take turns where they meet in UB. Bits 5 to 7 of an address choose a group, which
/// takes one write in a cycle, and bit 8 one of its two banks, each of which gives one read.
class BankTally {
public:
    explicit BankTally(bool writes) : banks_(writes ? 8 : 16) {}

    void Add(uint64_t address) {
        const uint64_t block = address / kBlockBytes;
        const uint64_t bank = block % banks_;
        if (counts_[bank] == 0 || lastBlocks_[bank] != block) {
            lastBlocks_[bank] = block;
            deepest_ = std::max(deepest_, ++counts_[bank]);
        }
    }

    /// Without a conflict, such an access takes two cycles.
    uint32_t Slots() const { return std::max(deepest_, 2U) * kSlotsPerCycle; }

private:
    uint64_t banks_;
    uint32_t counts_[16] = {};
    uint64_t lastBlocks_[16] = {};
    uint32_t deepest_ = 0;
};

class IssuePorts {
public:
    explicit IssuePorts(uint64_t earlierCycles = 0) : earlier_(earlierCycles) {}

    void Compute(uint32_t slots) {
        arithmetic_ += slots;
        ++results_;
    }

    void ComputeMask(uint32_t slots) { masks_ += slots; }

    void Load(uint32_t slots) {
        loads_ += slots;
        ++results_;
    }

    void Store(uint32_t slots) { stores_ += slots; }

    /// A barrier ends the overlap between what comes before it and after it.
    void Drain() {
        constexpr uint64_t kDrainCycles = 10;  // A guess.
        *this = IssuePorts{Cycles() + kDrainCycles};
    }

    /// In a cycle UB serves two loads, or a load and a store, and two registers can be written.
    uint64_t Cycles() const {
        const uint64_t slots = std::max({arithmetic_, masks_, stores_, loads_ + stores_ / 2, results_});
        return earlier_ + (slots + kSlotsPerCycle - 1) / kSlotsPerCycle;
    }

private:
    uint64_t earlier_;
    uint64_t arithmetic_ = 0;
    uint64_t masks_ = 0;
    uint64_t loads_ = 0;
    uint64_t stores_ = 0;
    uint64_t results_ = 0;
};

}  // namespace cubekit::detail::emu
