// What a plan's copies with GM cost one core, while no other competes for bandwidth. Times are in cycles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/config/validate_problem.hpp"
#include "cubekit/tiler/rates.hpp"

namespace cubekit::detail {

/// One copy, or several like it.
struct PanelCopy {
    double cycles = 0;
    double bytes = 0;  ///< Through L2.
    double copies = 1;
    double latency = 0;
    /// Where a line holds several panels' rows, the first of them takes all the misses. `cycles` is the mean.
    uint32_t panelsInLine = 1;
    double missing = 0;  ///< The part of `cycles` that is for misses.
};

/// What the busiest core meets in L2, as shares of the lines that it asks for.
struct LineShares {
    double missed = 0;                    ///< Were not there, for it or for a core that asks at the same time.
    double shared = 0;                    ///< Another core asks for at the same time.
    bool isInStepWithNeighbours = false;  ///< The cores of the tiles beside it take K in the same order.
    double neighboursLag = 0;  ///< If not, the share of their common lines that one of the two gets to first.
};

/// A panel on its way to L1. It has `outer` rows of A or columns of B. Its task starts at a multiple of `firstK`.
inline PanelCopy PanelCopyOf(Side side, const Plan& plan, double outer, double k, uint64_t firstK, LineShares lines,
                             const Abilities& abilities, const ChipTiming& timing) {
    const Storage& storage = StorageOf(side, plan.problem);
    const StridedMatrix extent = MatrixOf(side, plan.problem.shape, storage);
    const bool isKInner = (side == Side::A) != storage.transposed;
    const OperandTiling sizes = TilingOf(side, plan);
    const bool isNz = storage.format != Format::Nd;
    const uint32_t stepK = sizes.baseK * (plan.switches.LoadsPanels() ? sizes.stepK : 1);
    const uint64_t pitch = isNz ? extent.pitch * kBlockBytes : BytesOf(storage.type, extent.pitch);
    const uint64_t step = isNz ? uint64_t{isKInner ? sizes.baseOuter : stepK} * kBlockBytes
                               : BytesOf(storage.type, isKInner ? stepK : sizes.baseOuter);
    const double rowBytes = (isKInner ? k : outer) * BitsOf(plan.problem.a.type) / 8;
    const double rows = isKInner ? outer : k;
    const double strips = std::ceil(rowBytes / kBlockBytes);
    const double bytes = rows * rowBytes;
    const uint64_t alignment = CommonAlignment(pitch, step);
    PanelCopy copy{0, bytes};
    double requests = 0;
    double rate = timing.readRate;
    if (isNz) {
        const bool isOneRun = rows * kBlockBytes >= static_cast<double>(pitch);
        requests = bytes / kL2LineBytes + (isOneRun ? 1 : strips) * (1 - static_cast<double>(alignment) / kL2LineBytes);
    } else if (!abilities.nd2nz) {  // A block copy for each strip.
        copy.copies = strips;
        requests = pitch > kBlockBytes ? strips * rows : std::ceil(bytes / kL2LineBytes);
        rate =
            PlainRate(timing.readRate, rows > 1 && pitch > kBlockBytes ? CommonAlignment(pitch) : kL2LineBytes, timing);
    } else if (rowBytes >= static_cast<double>(pitch)) {  // The rows make one run.
        requests = std::ceil(bytes / kL2LineBytes);
        rate = Nd2NzRate(pitch % kBlockBytes == 0 || rows <= 1 ? kL2LineBytes : CommonAlignment(pitch), timing);
    } else {
        // Along K a task meets every offset within a line. Along M or N it has one, and the worst decides.
        const bool isShifted = isKInner && BytesOf(storage.type, firstK) % alignment != 0;  // No row starts a line.
        const double spare = isShifted ? 1 : 1 - static_cast<double>(alignment) / kL2LineBytes;
        const bool meetsAll = isKInner || pitch % kL2LineBytes != 0;
        const double unit = static_cast<double>(alignment);
        requests = rows * (meetsAll ? std::ceil(rowBytes / unit) * unit / kL2LineBytes + spare
                                    : MostLines(rowBytes, alignment));
        const bool goesByRow = HasNarrowNd2Nz(abilities) && extent.pitch > kMaxNd2NzPitch;
        copy.copies = goesByRow ? rows : 1;
        const bool isOneRun = extent.StoredRows() <= 1 || (goesByRow && pitch % kBlockBytes == 0);
        rate = Nd2NzRate(isOneRun ? kL2LineBytes : CommonAlignment(pitch), timing);
        copy.bytes += rows * SpareBytes(rowBytes, alignment, timing);
    }
    // A line that is cut along K serves the same core again, and one that is cut across it serves other cores.
    const bool isCutAcross = !isNz && !isKInner && rowBytes < static_cast<double>(pitch);
    const double touched =
        !isCutAcross ? bytes / kL2LineBytes
        : abilities.nd2nz
            ? requests
            : rows * (pitch % kL2LineBytes != 0 ? (rowBytes - static_cast<double>(alignment)) / kL2LineBytes + 1
                                                : MostLines(rowBytes, alignment));
    const double alone =
        isCutAcross && lines.isInStepWithNeighbours ? std::min(bytes / kL2LineBytes / touched, 1.0) : 1;
    const double shared = 1 - (1 - lines.shared) * alone;
    // A core that reads a line together with the one that misses it waits half as long.
    const double common = isCutAcross ? std::clamp(2 * (touched - bytes / kL2LineBytes), 0.0, touched) : 0;
    const double misses = lines.missed * (touched - common * lines.neighboursLag / 2) * (1 - shared / 2);
    const double moving = copy.bytes / rate + requests * timing.hitRequest + misses * timing.missRequest;
    copy.cycles = copy.copies * timing.copyHead + moving * (1 + timing.sameLineDelay * shared);
    copy.latency = timing.hitLatency + timing.readLatency + timing.missLatency * std::min(misses, 1.0);
    copy.missing = misses * timing.missRequest;
    if (isKInner && !isNz && rowBytes < static_cast<double>(pitch)) {
        copy.panelsInLine =
            static_cast<uint32_t>(std::max(static_cast<double>(CommonAlignment(pitch)) / rowBytes, 1.0));
    }
    return copy;
}

/// Rows that a core writes, `pitch` bytes apart, at that rate. With `hasNeighbours`, other cores write the rest of its
/// lines.
inline double WriteCycles(double rows, double rowBytes, uint64_t pitch, double rate, bool hasNeighbours,
                          const ChipTiming& timing) {
    const bool isOneRun = rowBytes >= static_cast<double>(pitch);
    const double spare =
        1 - static_cast<double>(CommonAlignment(pitch, static_cast<uint64_t>(rowBytes))) / kL2LineBytes;
    const double requests = rows * (rowBytes / kL2LineBytes + (isOneRun ? 0 : spare));
    const double shared = hasNeighbours ? 1 - rows * rowBytes / kL2LineBytes / std::max(requests, 1e-9) : 0;
    return timing.copyHead +
           std::max(rows * rowBytes / rate, requests * timing.hitRequest) * (1 + timing.sameLineDelay * shared);
}

}  // namespace cubekit::detail
