// An instruction as its readers see it: its pipe, the bytes that it touches, its cost and its source line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/cube.hpp"
#include "cubekit/emu/isa/operand.hpp"
#include "cubekit/emu/isa/sharing.hpp"
#include "cubekit/emu/isa/sync.hpp"

namespace cubekit::detail::emu {

/// Runs of bytes under up to three loops.
struct Pattern {
    struct Level {
        uint32_t count = 1;
        int64_t step = 0;
    };

    uint64_t run = 0;
    Level levels[3] = {};

    uint64_t Bytes() const { return run * levels[0].count * levels[1].count * levels[2].count; }

    /// The offset of the first byte, which is negative if a loop walks down.
    int64_t Begin() const {
        int64_t begin = 0;
        for (const Level& level : levels) {
            begin += std::min<int64_t>(level.step, 0) * (level.count - 1);
        }
        return begin;
    }

    int64_t End() const {
        auto end = static_cast<int64_t>(run);
        for (const Level& level : levels) {
            end += std::max<int64_t>(level.step, 0) * (level.count - 1);
        }
        return end;
    }

    template <class Visit>
    void ForEachRun(Visit&& visit) const {
        for (uint32_t k = 0; k < levels[2].count; ++k) {
            for (uint32_t j = 0; j < levels[1].count; ++j) {
                for (uint32_t i = 0; i < levels[0].count; ++i) {
                    visit(k * levels[2].step + j * levels[1].step + i * levels[0].step);
                }
            }
        }
    }
};

inline Pattern::Level DstLevel(const Loop& loop) { return {loop.count, loop.dstStep}; }
inline Pattern::Level SrcLevel(const Loop& loop) { return {loop.count, loop.srcStep}; }

enum class Use : uint8_t { Read, Write, Update, AtomicUpdate };

/// When a vector instruction touches the bytes of an access, for the rules against overlaps.
struct LaneOrder {
    static constexpr uint8_t kOneRepeat = 3;

    Sharing sharing = Sharing::Free;   ///< Of what is read.
    uint8_t repeatLevel = kOneRepeat;  ///< The level of the pattern that counts repeats.
    uint8_t laneBits = 0;              ///< 0 if the lanes of a repeat have no order.
    uint32_t firstRepeat = 0;
    uint32_t firstByte = 0;  ///< Among the packed lanes of a repeat.
};

/// The call behind an access, where an instruction stands for many calls.
struct AccessSource {
    const char* name;
    Location site;
};

struct Access {
    const char* role;  ///< The parameter's name in the reference.
    Use use;
    Operand operand;
    Pattern pattern;
    uint32_t alignment;
    LaneOrder order{};
    const AccessSource* source = nullptr;
};

constexpr uint32_t AlignmentOf(Space space) {
    switch (space) {
        case Space::Ub:
        case Space::L1: return 32;
        case Space::L0A:
        case Space::L0B: return 512;
        case Space::L0C:
        case Space::BiasTable: return 64;
        case Space::FixpipeBuffer: return 128;
        default: return 1;
    }
}

/// How a copy or a load places the bytes that it reads.
enum class Rearrangement : uint8_t { None, BetweenNdAndNz, Transpose, ImageToColumns };

/// The class of cost within a pipe.
enum class Rate : uint8_t {
    Usual,
    Double,  ///< A sparse or an HF32 Mmad.
    Slow,    ///< A vector operation that takes its time by the lane, and not by the byte.
    Cycles,  ///< A vector function, whose operations are its cycles.
};

/// All of a description but its list of accesses.
struct Summary {
    const char* name = "";  ///< For messages and traces. Nothing may depend on it.
    Location site;
    Pipe pipe = Pipe::S;
    Unit unit = Unit::Any;
    Sync sync;
    /// With the unit flag: the blocks of L0C whose flags the instruction waits for, from `unitAddress` on.
    UnitFlag unitFlag = UnitFlag::Off;
    uint64_t unitAddress = 0;
    Pattern unitPattern;
    bool awaitsPipe = false;     ///< The call has a barrier of its own before this instruction.
    bool holdsBackPipe = false;  ///< The chip orders the pipe's next instruction after this one by itself.
    bool bypassesCache = false;  ///< Of a scalar access to GM.
    bool isRaw = false;          ///< A load or a store through a pointer of the kernel's own.
    bool mayPoll = true;         ///< Of a read of GM.
    bool yieldsValue = false;    ///< A scalar load, whose value the kernel goes on to use.
    bool usesCopyCache = false;  ///< It reads GM through the cache of NDDMA.
    uint32_t copyCacheEra = 0;   ///< How often that had been emptied when it was issued.
    bool dependsOnData = false;  ///< DescribeFromData has more accesses to add.
    bool isPartOfCall = false;   ///< A step of a high-level call.
    Rearrangement rearrangement = Rearrangement::None;
    Rate rate = Rate::Usual;
    /// The cost beyond moving the bytes: multiply-adds or vector lanes, on elements of `type`; or the pieces that a
    /// copy gathers.
    uint64_t operations = 0;
    DataType type = DataType::None;
    DataType resultType = DataType::None;  ///< Of what it writes, if it computes that and does not just move it.
};

struct Description : Summary {
    std::vector<Access> accesses;

    /// Starts the next description, keeping the list's memory.
    void Reset(const Location& at) {
        static_cast<Summary&>(*this) = Summary();
        site = at;
        accesses.clear();
    }

    /// An alignment of 0 is the buffer's own. An access of no bytes is left out.
    void Add(const char* role, Use use, const Operand& operand, const Pattern& pattern, uint32_t alignment = 0,
             const LaneOrder& order = {}) {
        if (pattern.Bytes() != 0) {
            accesses.push_back({operand.role != nullptr ? operand.role : role, use, operand, pattern,
                                alignment != 0 ? alignment : AlignmentOf(operand.space), order});
        }
    }
};

}  // namespace cubekit::detail::emu
