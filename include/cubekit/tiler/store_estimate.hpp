// A tile's way out of a cube core, and the vector cores' work before and after the product. Times are in cycles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/tiler/copy_costs.hpp"
#include "cubekit/tiler/core_pipeline.hpp"
#include "cubekit/tiler/plan_facts.hpp"

namespace cubekit::detail {

/// Rows of C on their way out of a core.
inline double StoringResult(const PlanFacts& facts, double m, double n, bool isFixpipe) {
    const Storage& c = facts.stored.c;
    const uint64_t pitch =
        c.format == Format::Nd ? BytesOf(c.type, PitchOf(c, facts.stored.shape.m, ResultShape(facts.stored).n)) : 0;
    const double rowBytes = n * facts.ResultBytes();
    const bool isOneRun = m <= 1 || (rowBytes >= static_cast<double>(pitch) && pitch % kBlockBytes == 0);
    const uint64_t alignment =
        isOneRun && (facts.stored.shape.m <= 1 || pitch % kBlockBytes == 0) ? kL2LineBytes : CommonAlignment(pitch);
    const double rate = isFixpipe ? FixpipeRate(alignment, facts.timing)
                                  : PlainRate(facts.timing.vectorWriteRate, alignment, facts.timing);
    if (!facts.abilities.fixpipe) {  // A copy for each strip.
        return n / kFractalRows *
               WriteCycles(m, kFractalRows * facts.ResultBytes(), pitch, rate, facts.HasNeighbours(), facts.timing);
    }
    return WriteCycles(m, rowBytes, pitch, rate, facts.HasNeighbours(), facts.timing);
}

/// A vector core's time for m x n sums of `terms` terms. It loads, computes and stores side by side, a piece at a
/// time.
inline TileDrain FinishingOf(const PlanFacts& facts, double m, double n, double terms, bool isInUb) {
    constexpr double kCyclesPerRepeat = 2.2;  // With a bank conflict and a barrier.
    const double sections = SectionsOf(facts.plan.problem);
    const double elements = m * InFractals(n) * sections;
    const double repeats = m * std::ceil(n / 64) * sections;
    const double pieces = std::ceil(repeats * 64 / (facts.hasGraph ? 3072 : 8192));
    const double operations = (facts.hasGraph ? 16 : 1) + terms - 1;
    const double working = facts.abilities.registers
                               ? repeats * ((facts.hasGraph ? 16 : 2.5) + 2.5 * (terms - 1))
                               : operations * (repeats * kCyclesPerRepeat + pieces * facts.timing.localLatency);
    const double latency = facts.timing.hitLatency + facts.timing.readLatency;
    const double fetching =
        isInUb ? 0
               : terms * (pieces * facts.timing.copyHead + elements * kAccumulatorBytes / LineRate(facts.timing)) +
                     (terms - 1) * pieces * latency / 2;
    const double storing = StoringResult(facts, m, n, false) + (pieces - 1) * facts.timing.copyHead;
    const double longest = std::max({working, fetching, storing});
    const double inTwoSlots = (working + storing + pieces * facts.timing.hitLatency) / 2;
    return {0, 0, 0, std::max(longest, inTwoSlots),
            (working + fetching + storing - longest) / std::max(pieces, 1.0) + (isInUb ? 0 : latency) +
                facts.timing.hitLatency};
}

inline TileDrain DrainOf(const PlanFacts& facts, double m, double n, bool isPart) {
    const double elements = InFractals(m) * InFractals(n);
    if (!facts.abilities.fixpipe) {  // Through UB, which holds one tile.
        return {std::max(elements * kAccumulatorBytes / facts.timing.localRate, elements / facts.timing.drainLanes),
                facts.timing.localLatency, 1, StoringResult(facts, m, n, false), facts.timing.hitLatency};
    }
    const double sums = m * InFractals(n) * kAccumulatorBytes;
    const double together = std::min<double>(facts.t.cores, isPart ? facts.t.cores : facts.deal.tiles) / facts.l2Rate;
    if (isPart) {
        return {std::max(facts.timing.copyHead + sums / facts.timing.fixpipeRate, sums * together),
                facts.timing.hitLatency};
    }
    if (!facts.CrossesToVectorCores()) {
        return {std::max(StoringResult(facts, m, n, true), m * n * facts.ResultBytes() * together),
                facts.timing.hitLatency};
    }
    const bool isDirect = facts.abilities.groupPaths;
    TileDrain drain = FinishingOf(facts, std::ceil(m / 2), n, 1, isDirect);
    drain.finishing /= SectionsOf(facts.plan.problem);
    drain.cycles = isDirect ? m * InFractals(n) / facts.timing.drainLanes
                            : std::max(facts.timing.copyHead + sums / facts.timing.fixpipeRate, sums * together);
    drain.latency = (isDirect ? facts.timing.localLatency : facts.timing.hitLatency) + facts.timing.hitLatency;
    // The two UBs keep as much room for tiles as L0C has.
    const uint64_t room =
        facts.chip.architecture.capacity.l0c / Max(SectionsOf(facts.plan.problem) * AccumulatorBytes(facts.t), 1);
    drain.ring = static_cast<uint32_t>(
        std::clamp<uint64_t>(isDirect ? room : CorePipeline::kMostSlots, 1, CorePipeline::kMostSlots));
    return drain;
}

/// The vector cores take pieces of 64 rows of 512 bytes in turn.
inline double ConversionCycles(const PlanFacts& facts) {
    constexpr double kPieceRows = 64;
    double cycles = 0;
    double ends = 0;
    double pieces = 0;
    double read = 0;
    double written = 0;
    double longest = 0;
    for (const Side side : {Side::A, Side::B}) {
        const Storage& storage = StorageOf(side, facts.stored);
        if (storage.format == StorageOf(side, facts.plan.problem).format) {
            continue;
        }
        const StridedMatrix matrix = MatrixOf(side, facts.stored.shape, storage);
        const double rowBytes = std::max(matrix.StoredColumns() * facts.ElementBytes(), 1.0);
        const double rows = std::clamp<double>(matrix.StoredRows(), 1, kPieceRows);
        const double width = std::min<double>(rowBytes, kL2LineBytes);
        const uint64_t alignment = CommonAlignment(BytesOf(storage.type, matrix.pitch));
        const double lines = rows * (width / kL2LineBytes + 1 - static_cast<double>(alignment) / kL2LineBytes);
        const bool realigns = alignment < kBlockBytes && rows > 1;
        const double readRate =
            realigns ? Nd2NzRate(alignment, facts.timing) : PlainRate(facts.timing.readRate, alignment, facts.timing);
        const double shared = rowBytes > width ? 1 - rows * width / kL2LineBytes / lines : 0;
        const double moving =
            rows * width / readRate +
            lines * (facts.timing.hitRequest + facts.reuse.coldness * facts.timing.missRequest * (1 - shared / 2));
        const double loading = facts.timing.copyHead + moving * (1 + facts.timing.sameLineDelay * shared);
        const double storing = facts.timing.copyHead + InFractals(rows) * width / facts.timing.vectorWriteRate;
        const double count = BytesOfInput(side, facts.plan.problem) / rowBytes / std::max(matrix.StoredRows(), 1U) *
                             std::ceil(matrix.StoredRows() / kPieceRows) * std::ceil(rowBytes / kL2LineBytes);
        pieces += count;
        cycles += count * std::max(loading, storing);
        longest = std::max({longest, loading, storing});
        ends = std::max(ends, std::min(loading, storing) + rows * width / facts.timing.vectorRate);
        read += BytesOfInput(side, facts.stored);
        written += BytesOfInput(side, facts.plan.problem);
    }
    if (pieces == 0) {
        return 0;
    }
    const double own = longest + (std::ceil(pieces / (2 * facts.t.cores)) - 1) * cycles / pieces;
    return std::max({own + ends, (read + written) / facts.l2Rate + ends / 2,
                     facts.reuse.coldness * (read + facts.timing.writeBackWeight * written) / facts.hbmRate}) +
           4 * facts.timing.hitLatency + facts.timing.readLatency;
}

}  // namespace cubekit::detail
