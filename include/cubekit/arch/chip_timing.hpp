// The timing model's parameters for each chip. docs/timing.md gives the sources, and says which are fitted.
#pragma once

#include "cubekit/arch/chip.hpp"

namespace cubekit::detail {

/// Times are in cycles, and rates in bytes a cycle for one core, unless the name says otherwise.
struct ChipTiming {
    // Fitted to published kernel times.
    double launchMicroseconds = 1.18;      ///< Before the first core starts.
    double dispatchMicroseconds = 0.0605;  ///< More, for each core that a launch starts.
    double startMicroseconds = 1.59;       ///< From a core's start to its first instruction.
    double coldCodeMicroseconds = 2.81;    ///< More, if a profiler has cleared the kernel's code out of L2.
    double hitLatency = 217;               ///< Of a copy between GM and a core.
    double readRate = 238;                 ///< Beside the time of the requests.
    double hitRequest = 1.97;             ///< A copy asks for one line of L2 at a time, however little of it is needed.
    double missRequest = 8.3;             ///< More, for a line that is not there.
    double sameLineDelay = 0.22;          ///< The share that a line takes longer while another core reads it.
    double unalignedNd2NzRate = 21.1;     ///< Of any read of rows that start inside a block.
    double writeBackWeight = 1.38;        ///< How much longer HBM takes to write a line than to read one.
    double hbmGigabytesPerSecond = 1430;  ///< For the whole chip, as is the next.
    double l2GigabytesPerSecond = 5650;

    // As the vendor documents them, or derived from published figures.
    double megahertz = kChips[0].megahertz;
    double issue = 2.5;        ///< The scalar unit's time for each instruction.
    double copyIssue = 18;     ///< More, for a copy between GM and a core.
    double missLatency = 150;  ///< More than a hit's.
    double copyHead = 18;
    double fixpipeRate = 116;
    double unalignedFixpipeRate = 8.3;  ///< To rows that do not start with a block.
    double vectorWriteRate = 71;
    double toL0ARate = 256;
    double toL0BRate = 128;
    double toTableRate = 32;
    double localRate = 256;
    double localLatency = 28;
    double mmadHead = 9;
    double halfMacs = 4096;   ///< In a cycle.
    double floatMacs = 1024;  ///< Without HF32.
    double vectorRate = 256;
    double slowVectorLanes = 32;  ///< Of Exp, Ln, Sqrt and Div.
    double unalignedShare = 0.7;  ///< Of its rate, for a plain copy whose rows are aligned to a block at most.
    double sameGroupDelay =
        0.8;  ///< The share that a repeat takes longer for each further block in one group of banks.
    double sameBankDelay = 0.57;  ///< The same, if it reads and writes one bank.
    double scalarAccess = 11;

    double gatheredPiece = 1;  ///< For each row that NDDMA writes, or each element if they do not lie in rows.
    uint32_t bankGroups = 16;  ///< Of UB. They take its blocks in turn.
    uint32_t groupReads = 1;   ///< The blocks that a group can deliver at once.
    double readLatency = 0;    ///< More, for a read of GM, than `hitLatency`.
    double mmadLatency = 0;
    double vectorHead = 0;     ///< The part of a vector instruction's latency in which the next cannot start.
    double drainLanes = 64;    ///< The elements that leave L0C for another buffer in a cycle, at most.
    uint32_t sectorBytes = 1;  ///< A read moves whole pieces of a line, of this size.
    bool fusesCalls = false;   ///< A high-level call is one vector function, whose steps work on registers.
    bool isCalibrated = true;
};

inline constexpr uint32_t kL2LineBytes = 512;
/// The share of L2 that holds a kernel's data. Loops over less than all of L2 are published as already missing.
inline constexpr double kUsableShareOfL2 = 0.8;

// The rates of copies whose rows in GM lie a multiple of `alignment` bytes apart.

constexpr double PlainRate(double fullRate, uint64_t alignment, const ChipTiming& timing) {
    return alignment <= kBlockBytes ? fullRate * timing.unalignedShare : fullRate;
}

/// The steps between the two ends are spaced as CATLASS spaces them.
constexpr double Nd2NzRate(uint64_t alignment, const ChipTiming& timing) {
    if (timing.sectorBytes != 1) {
        return timing.readRate;  // Unaligned rows cost only the further sectors that they touch.
    }
    const double step = alignment >= 512 ? 7 : alignment >= 256 ? 5 : alignment >= 128 ? 2 : alignment >= 32 ? 1 : 0;
    return timing.unalignedNd2NzRate + (timing.readRate - timing.unalignedNd2NzRate) * step / 7;
}

constexpr double FixpipeRate(uint64_t alignment, const ChipTiming& timing) {
    return alignment < kBlockBytes ? timing.unalignedFixpipeRate : PlainRate(timing.fixpipeRate, alignment, timing);
}

/// Of a read of whole lines, with their requests.
constexpr double LineRate(const ChipTiming& timing) {
    return kL2LineBytes / (kL2LineBytes / timing.readRate + timing.hitRequest);
}

/// Of the Ascend950PR_9589. What no published time shows is left as it is on A2.
constexpr ChipTiming Ascend950Timing() {
    ChipTiming timing;
    // Fitted to published kernel times.
    timing.readLatency = 246;
    timing.readRate = 265;
    timing.hitRequest = 0.977;
    timing.fixpipeRate = 93.8;
    timing.mmadLatency = 85.1;
    timing.vectorHead = 24.3;
    timing.writeBackWeight = 1.18;
    timing.hbmGigabytesPerSecond = 1560;
    timing.l2GigabytesPerSecond = 5220;

    // Read off single rows of those times.
    timing.launchMicroseconds = 1.4;
    timing.startMicroseconds = 0.7;
    timing.coldCodeMicroseconds = 0.7;
    timing.dispatchMicroseconds = 0.005;
    timing.missLatency = 50;
    timing.missRequest = 5;
    timing.copyHead = 36;
    timing.mmadHead = 4;

    // As the vendor documents them.
    timing.toL0BRate = 256;
    timing.localRate = 128;
    timing.localLatency = 30;
    timing.floatMacs = 256;
    timing.unalignedShare = 0.98;
    timing.sameGroupDelay = 1;
    timing.bankGroups = 8;
    timing.groupReads = 2;
    timing.fusesCalls = true;

    // Inferred.
    timing.sectorBytes = 128;
    return timing;
}

/// The parameters of the chip's architecture, as they are on its first chip.
constexpr ChipTiming FamilyTimingOf(const Chip& chip) {
    return chip.architecture.npuArch == Ascend950::kValue.npuArch ? Ascend950Timing() : ChipTiming{};
}

constexpr bool StartsWith(const char* text, const char* start) {
    return *start == '\0' || (*text == *start && StartsWith(text + 1, start + 1));
}

/// `timing` has the parameters of the chip's architecture.
constexpr ChipTiming TimingOf(const Chip& chip, const Board& board, ChipTiming timing) {
    timing.megahertz = chip.megahertz;
    if (chip.architecture.npuArch == Atlas310P::kValue.npuArch) {
        // Only nominal rates are published: 17 and 114 bytes a cycle for each core.
        const double gigacycles = chip.cubeCores * chip.megahertz / 1000.0;
        timing.hbmGigabytesPerSecond = 17 * gigacycles;
        timing.l2GigabytesPerSecond = 114 * gigacycles;
        timing.isCalibrated = false;
    } else if (chip.architecture.npuArch == Ascend950::kValue.npuArch) {
        // The 950DT has other memory, whose rate is known only at second hand.
        const bool isDt = StartsWith(chip.name, "Ascend950DT");
        timing.hbmGigabytesPerSecond = isDt ? 2900 : timing.hbmGigabytesPerSecond;
        timing.l2GigabytesPerSecond *= chip.megahertz / 1650.0;
        timing.isCalibrated = !isDt;
    } else if (StartsWith(chip.name, "Ascend910B4")) {
        // These are the figures of the vendor's profiler, against 1.8 and 8 TB/s on the 910B1. It knows two kinds of
        // memory for each chip. The 910B4 gets the usual one, and the 910B4-1 that of the only board with published
        // times.
        const bool isB41 = StartsWith(chip.name, "Ascend910B4-1");
        timing.megahertz = 1650;
        timing.hbmGigabytesPerSecond = isB41 ? 1200 : 1200 * 0.8 / 1.25;
        timing.l2GigabytesPerSecond *= (isB41 ? 6.3 : 4.0) / 8;
    } else {
        timing.hbmGigabytesPerSecond *= chip.megahertz < 1850 ? 1.75 / 1.8 : 1;
        timing.l2GigabytesPerSecond *= chip.megahertz / 1850.0;
    }
    if (board.megahertz != 0) {
        // All but HBM is taken to run on that clock.
        const double slowdown = timing.megahertz / board.megahertz;
        timing.l2GigabytesPerSecond /= slowdown;
        timing.launchMicroseconds *= slowdown;
        timing.dispatchMicroseconds *= slowdown;
        timing.startMicroseconds *= slowdown;
        timing.megahertz = board.megahertz;
    }
    if (board.hbmGigabytesPerSecond != 0) {
        timing.hbmGigabytesPerSecond = board.hbmGigabytesPerSecond;
    }
    return timing;
}

constexpr ChipTiming TimingOf(const Chip& chip, const Board& board = {}) {
    return TimingOf(chip, board, FamilyTimingOf(chip));
}

}  // namespace cubekit::detail
