// The instruction streams of one launch, with all that their times depend on and nothing else.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/emu/instructions/description.hpp"
#include "cubekit/emu/isa/topology.hpp"
#include "cubekit/emu/timing/bank_conflicts.hpp"

namespace cubekit::detail::emu {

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

    Kind kind = Kind::Sync;
    Pipe pipe = Pipe::S;
    Space from = Space::Gm;
    Space to = Space::Gm;
    bool convertsLayout = false;  ///< ND to NZ on the way in, or NZ to ND on the way out.
    bool hasSmallPages = false;
    bool startsInsideBlock = false;
    bool continuesFunction = false;  ///< The vector step before it has started the function that both belong to.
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
    Site site;
};

/// A core's n-th small write to GM.
struct Word {
    uint32_t core;
    uint32_t serial;
};

struct CoreRecording {
    CoreIdentity identity;
    std::vector<Step> kinds;
    std::vector<uint32_t> steps;      ///< Indices into `kinds`, in the order in which they took effect.
    std::vector<uint64_t> addresses;  ///< One for each GlobalCopy.
    std::vector<Word> awaited;        ///< One for each AwaitWord.
};

struct Recording {
    static constexpr uint64_t kMaxSteps = uint64_t{1} << 27;

    const Chip* chip = nullptr;
    Site site;
    uint32_t groupCores = 1;  ///< The cores of a block follow one another.
    Topology topology;
    std::vector<CoreRecording> cores;
    bool isComplete = true;  ///< False if the launch had more than kMaxSteps.
};

}  // namespace cubekit::detail::emu
