// The timing model's parameters for each chip. docs/timing.md gives the sources, and says which are fitted.
#pragma once

#include "cubekit/arch/chip.hpp"

namespace cubekit::detail {

/// Times are in cycles, and rates in bytes a cycle for one core, unless the name says otherwise.
struct ChipTiming {
    // Fitted to published kernel times.
    double launchMicroseconds = 5.39;
    double issue = 2.27;       ///< The scalar unit's time for each instruction.
    double hitLatency = 189;   ///< Of a copy between GM and a core.
    double missLatency = 269;  ///< More, if the data is not in L2.
    double readRate = 112;
    double hitRequest = 2.85;      ///< A copy asks for one line of L2 at a time, however little of it is needed.
    double missRequest = 9.18;     ///< More, for a line that is not there.
    double sameLineDelay = 0.255;  ///< The share that a line takes longer while another core reads it.
    double unalignedNd2NzRate = 15.4;
    double l2GigabytesPerSecond = 3860;  ///< These two are for the whole chip.
    double hbmGigabytesPerSecond = 1400;

    // As the vendor documents them, or derived from one published figure.
    double copyHead = 18;
    double fixpipeRate = 116;
    double vectorWriteRate = 71;
    double toL0ARate = 256;
    double toL0BRate = 128;
    double toTableRate = 32;
    double localRate = 256;
    double localLatency = 28;
    double mmadHead = 9;
    double halfMacs = 4096;  ///< In a cycle.
    double vectorRate = 256;
    double slowVectorLanes = 32;  ///< Of Exp, Ln, Sqrt and Div.
    double scalarAccess = 11;

    bool isCalibrated = true;
};

/// How the chips of 1500 MHz differ. Both are fitted.
struct SlowChipTiming {
    double launchMicroseconds = 9.32;
    double memorySpeed = 0.634;  ///< As a share of the others'.
};

constexpr ChipTiming TimingOf(const Chip& chip, ChipTiming timing = {}, SlowChipTiming slow = {}) {
    if (!chip.architecture.isSeparated) {  // Only nominal rates are published: 17 and 114 bytes a cycle for each core.
        const double gigacycles = chip.cubeCores * chip.megahertz / 1000.0;
        timing.hbmGigabytesPerSecond = 17 * gigacycles;
        timing.l2GigabytesPerSecond = 114 * gigacycles;
        timing.isCalibrated = false;
    } else if (chip.megahertz <= 1500) {
        timing.launchMicroseconds = slow.launchMicroseconds;
        timing.readRate *= slow.memorySpeed;
        timing.hitRequest /= slow.memorySpeed;
        timing.l2GigabytesPerSecond *= slow.memorySpeed;
        timing.hbmGigabytesPerSecond *= slow.memorySpeed;
    }
    return timing;
}

}  // namespace cubekit::detail
