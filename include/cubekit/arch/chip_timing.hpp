// The timing model's parameters for each chip. docs/timing.md gives the sources, and says which are fitted.
#pragma once

#include "cubekit/arch/chip.hpp"

namespace cubekit::detail {

/// Times are in cycles, and rates in bytes a cycle for one core, unless the name says otherwise.
struct ChipTiming {
    // Fitted to published kernel times.
    double launchMicroseconds = 4.56;      ///< Before a core's first instruction.
    double dispatchMicroseconds = 0.0417;  ///< More, for each core that a launch starts.
    double issue = 2.54;                   ///< The scalar unit's time for each instruction.
    double copyIssue = 18.8;               ///< More, for a copy between GM and a core.
    double hitLatency = 224;               ///< Of such a copy.
    double readRate = 151;                 ///< Beside the time of the requests.
    double hitRequest = 2.01;      ///< A copy asks for one line of L2 at a time, however little of it is needed.
    double missRequest = 7.75;     ///< More, for a line that is not there.
    double sameLineDelay = 0.174;  ///< The share that a line takes longer while another core reads it.
    double smallPageWalk = 13.9;   ///< For each page of 4 KiB that a copy enters.
    double unalignedNd2NzRate = 22;
    double hbmGigabytesPerSecond = 1350;  ///< For the whole chip, as is the next.

    // As the vendor documents them, or derived from published figures.
    double l2GigabytesPerSecond = 5000;
    double missLatency = 300;  ///< More than a hit's.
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
    double vectorHead = 0;      ///< The part of a vector instruction's latency in which the next cannot start.
    double drainLanes = 64;     ///< The elements that leave L0C for another buffer in a cycle, at most.
    double writeBackDelay = 0;  ///< How long L2 may hold a written line before the writer waits for HBM.
    uint32_t sectorBytes = 1;   ///< A read moves whole pieces of a line, of this size.
    bool fusesCalls = false;    ///< A high-level call is one vector function, whose steps work on registers.
    bool isCalibrated = true;
};

/// How the chips of 1500 MHz differ, beside their clock. It is fitted.
struct SlowChipTiming {
    double launchMicroseconds = 5.57;
};

inline constexpr uint32_t kL2LineBytes = 512;
/// aclrtMalloc gives huge pages only to larger allocations than this.
inline constexpr uint64_t kMaxSmallPagedBytes = 1 << 20;
inline constexpr uint64_t kSmallPageBytes = 4096;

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
    timing.readLatency = 233;
    timing.readRate = 149;
    timing.hitRequest = 0.778;
    timing.fixpipeRate = 90.4;
    timing.mmadLatency = 80.3;
    timing.vectorHead = 21.5;
    timing.hbmGigabytesPerSecond = 1580;
    timing.l2GigabytesPerSecond = 5160;

    // Read off single rows of those times.
    timing.launchMicroseconds = 2.8;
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
    timing.smallPageWalk = 0;
    timing.writeBackDelay = 16384;
    timing.sectorBytes = 128;
    return timing;
}

/// `timing` and `slow` are A2's parameters.
constexpr ChipTiming TimingOf(const Chip& chip, ChipTiming timing = {}, SlowChipTiming slow = {}) {
    if (chip.architecture.npuArch == Atlas310P::kValue.npuArch) {
        // Only nominal rates are published: 17 and 114 bytes a cycle for each core.
        const double gigacycles = chip.cubeCores * chip.megahertz / 1000.0;
        timing.hbmGigabytesPerSecond = 17 * gigacycles;
        timing.l2GigabytesPerSecond = 114 * gigacycles;
        timing.isCalibrated = false;
    } else if (chip.architecture.npuArch == Ascend950::kValue.npuArch) {
        // The 950DT has other memory, whose rate is known only at second hand.
        const bool isDt = chip.name[sizeof("Ascend950") - 1] == 'D';
        timing = Ascend950Timing();
        timing.hbmGigabytesPerSecond = isDt ? 2900 : timing.hbmGigabytesPerSecond;
        timing.l2GigabytesPerSecond *= chip.megahertz / 1650.0;
        timing.isCalibrated = !isDt;
    } else if (chip.megahertz <= 1500) {
        timing.launchMicroseconds = slow.launchMicroseconds;
        timing.l2GigabytesPerSecond *= chip.megahertz / 1850.0;
    }
    return timing;
}

}  // namespace cubekit::detail
