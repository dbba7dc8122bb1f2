// The instruction streams of one launch, with all that their times depend on and nothing else.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/emu/control/settings.hpp"
#include "cubekit/emu/instructions/description.hpp"
#include "cubekit/emu/isa/topology.hpp"
#include "cubekit/emu/timing/bank_conflicts.hpp"

namespace cubekit::detail::emu {

using detail::TimingOf;

/// The same bytes, with dense rows as one run.
inline Pattern Joined(Pattern pattern) {
    for (Pattern::Level& level : pattern.levels) {
        if (level.step == static_cast<int64_t>(pattern.run)) {
            pattern.run *= level.count;
            level.count = 1;
        }
    }
    return pattern;
}

/// An instruction without its addresses. A loop repeats the same few.
struct Step {
    enum class Kind : uint8_t {
        Sync,
        Scalar,
        Vector,
        SlowVector,
        VectorFunction,
        Mmad,
        LocalCopy,
        GlobalCopy,
        AwaitWord
    };

    bool IsWait() const {
        return sync.kind == Sync::Kind::WaitEvent || sync.kind == Sync::Kind::Barrier ||
               sync.kind == Sync::Kind::Lock || sync.kind == Sync::Kind::WaitFlag;
    }

    /// Of a wait. A barrier on all pipes holds the scalar unit, which feeds the others.
    Pipe HeldPipe() const { return pipe == Pipe::All ? Pipe::S : pipe; }

    Kind kind = Kind::Sync;
    Pipe pipe = Pipe::S;
    Space from = Space::Gm;
    Space to = Space::Gm;
    bool convertsLayout = false;        ///< ND to NZ on the way in, or NZ to ND on the way out.
    uint16_t alignment = kL2LineBytes;  ///< Of its rows in GM: a power of two, up to a line of L2.
    bool continuesFunction = false;     ///< The vector step before it has started the function that both belong to.
    BankConflicts conflicts;
    bool publishes = false;  ///< A small write to GM, which another core may wait for.
    UnitFlag unitFlag = UnitFlag::Off;
    uint32_t unitBegin = 0;
    uint32_t unitEnd = 0;
    Sync sync;
    uint64_t bytes = 0;
    /// Vector lanes, multiply-adds as if of half, a copy's pieces, elements that leave L0C, or scalar atomics.
    uint64_t work = 0;
    Pattern global;
    const char* name = "";
    Location site;
};

struct GlobalCopy {
    struct Allocation {
        uint64_t serial;
        uint32_t mebibytes;  ///< Rounded up.
    };

    Allocation allocation;
    uint64_t offset;
    uint32_t kind;  ///< Among its core's kinds of step.
};

/// A step cannot start before an earlier one is done, because the two touch the same bytes.
struct Need {
    uint32_t step;  ///< Its position among its core's steps.
    uint32_t core;  ///< Of the earlier one, as are the next two.
    uint32_t earlier;
    Pipe pipe;
    bool isReuse;  ///< The step only overwrites those bytes, so with another buffer it could go on.
};

/// A core's n-th small write to GM.
struct Word {
    uint32_t core;
    uint32_t serial;
};

struct CoreRecording {
    CoreIdentity identity;
    std::vector<Step> kinds;
    std::vector<uint32_t> steps;     ///< Indices into `kinds`, in the order in which they took effect.
    std::vector<GlobalCopy> copies;  ///< One for each step of that kind.
    std::vector<Word> awaited;       ///< One for each AwaitWord.
    std::vector<Need> needs;         ///< In the order of their steps.
};

struct Recording {
    static constexpr uint64_t kMaxSteps = uint64_t{1} << 27;
    /// Past this, the notes for a table of lines would take gigabytes.
    static constexpr uint64_t kMaxExplainedSteps = uint64_t{1} << 25;

    bool IsComplete() const { return steps <= kMaxSteps; }

    const Chip* chip = nullptr;
    Board board;
    Site site;
    uint32_t groupCores = 1;  ///< The cores of a block follow one another.
    Topology topology;
    std::vector<CoreRecording> cores;
    uint64_t steps = 0;  ///< Of all cores.
    bool hasNeeds = false;
};

inline ChipTiming TimingOf(const Recording& recording) { return TimingOf(*recording.chip, recording.board); }

}  // namespace cubekit::detail::emu
