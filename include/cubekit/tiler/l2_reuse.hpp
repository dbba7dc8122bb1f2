// How often a plan reads its operands from HBM, when it follows a launch of itself.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "cubekit/tiler/rates.hpp"
#include "cubekit/tiler/tile_deal.hpp"

namespace cubekit::detail {

/// With its MX scales, and without the matrices of groups that are expected to be empty.
inline double BytesOfInput(Side side, const Problem& problem) {
    const Storage& storage = StorageOf(side, problem);
    const double outer = side == Side::A ? problem.shape.m : problem.shape.n;
    const double count = problem.groups.count;
    const double used =
        count *
        (problem.groups.kind == Grouping::AlongM ? 1 - std::exp(-1.0 * problem.shape.m / std::max(count, 1.0)) : 1);
    const double bits = BitsOf(storage.type) + (problem.IsScaled() ? 8.0 / kMxBlock : 0);
    return outer * problem.shape.k * bits / 8 * (storage.groupStride != 0 ? used : 1);
}

inline double BytesOfResult(const Problem& problem) {
    return 1.0 * problem.groups.Results() * problem.shape.m * ResultShape(problem).n * BitsOf(problem.c.type) / 8;
}

/// The odds that a line has left L2 once so many other bytes have been used. Lines fall on its sets at random, so the
/// number in one set scatters as its root.
inline double MissOdds(double bytes, const Chip& chip) {
    constexpr double kWays = 16;
    const double inSet = kWays * bytes / (kUsableShareOfL2 * chip.l2MiB * 1048576.0);
    return inSet < kWays / 3 ? 0 : 1 / (1 + std::exp(1.7 * (kWays - 0.5 - inSet) / std::sqrt(inSet)));
}

/// A line that holds more than a copy wants is asked for again, and may be gone by then. This is how often the operand
/// comes from HBM on that account.
inline double RefetchedShare(Side side, const Plan& plan, const TileDeal& deal, const Chip& chip) {
    const Storage& storage = StorageOf(side, plan.problem);
    const OperandTiling sizes = TilingOf(side, plan);
    const uint64_t pitch = BytesOf(storage.type, MatrixOf(side, plan.problem.shape, storage).pitch);
    const uint64_t panelK = uint64_t{sizes.baseK} * (plan.switches.LoadsPanels() ? sizes.stepK : 1);
    const uint64_t row = BytesOf(storage.type, sizes.isKInner ? panelK : sizes.baseOuter);
    if (storage.format != Format::Nd || pitch <= kL2LineBytes) {
        return 0;
    }
    const double spare =
        row < pitch ? static_cast<double>(kL2LineBytes - CommonAlignment(pitch, row)) / static_cast<double>(row) : 0;
    const double parts = std::min<double>(plan.tiling.cores, side == Side::A ? deal.rows : deal.columns);
    const double rows = sizes.isKInner ? sizes.baseOuter : std::min(static_cast<double>(panelK), deal.full.k);
    // The lines of a page lie in neighbouring sets, so rows that are whole pages apart crowd into a few.
    const double crowding =
        pitch % kL2LineBytes == 0 ? static_cast<double>(std::gcd(pitch / kL2LineBytes, uint64_t{8})) : 1;
    const double ofPanels = MissOdds(parts * rows * kL2LineBytes * (sizes.isKInner ? crowding : 1), chip);
    const bool goesByStrips = !chip.architecture.abilities.nd2nz;
    const double byStrips = goesByStrips ? ofPanels * (double{kL2LineBytes} / kBlockBytes - 1) : 0;
    if (sizes.isKInner) {
        return std::max(spare * ofPanels, byStrips);
    }
    // The tile beside this one comes a round later in a run, and at any time among the parts of stream-K.
    const double ofTile = deal.full.k * static_cast<double>(row) * (1 + spare);
    const bool isInRun = plan.schedule.resident != Resident::None && deal.rounds > 1;
    const double split = plan.schedule.split == KSplit::Stream ? deal.splitTiles : 0;
    const double odds = isInRun
                            ? MissOdds(parts * ofTile, chip)
                            : split / std::max(deal.tiles, 1.0) * MissOdds(std::min(split, parts) * ofTile / 2, chip);
    return std::max(spare * odds, byStrips);
}

/// The mean of those odds, where the bytes are anywhere between none and so many.
inline double MissOddsUpTo(double bytes, const Chip& chip) {
    return (MissOdds(bytes / 6, chip) + MissOdds(bytes / 2, chip) + MissOdds(bytes * 5 / 6, chip)) / 3;
}

/// Tiles that lie side by side may share lines of C. If such a line leaves L2 between their two stores, it goes to HBM
/// twice. This is the share of C that does.
inline double RewrittenShare(const Problem& stored, const Plan& plan, const TileDeal& deal, const Chip& chip) {
    const Tiling& t = plan.tiling;
    const bool byRows = t.swizzle.direction == SwizzleDirection::Rows;
    if (stored.c.format != Format::Nd || deal.columns <= 1) {
        return 0;
    }
    const uint64_t pitch = BytesOf(stored.c.type, PitchOf(stored.c, stored.shape.m, ResultShape(stored).n));
    const uint64_t row = BytesOf(stored.c.type, t.single.n);
    const double spare = static_cast<double>(kL2LineBytes - CommonAlignment(pitch, row)) / static_cast<double>(row);
    const double lanes = std::min<double>(t.swizzle.offset, byRows ? deal.rows : deal.columns);
    // A core takes its run in order, while all the others store too.
    const double writers = plan.schedule.resident != Resident::None ? t.cores : 1;
    const double ofTile = deal.mean.m * static_cast<double>(row);
    if (byRows) {
        return spare * MissOdds(std::min(writers * lanes, deal.tiles) * ofTile * (1 + spare), chip);
    }
    // Across the edge of a band the neighbour comes up to two bands later, since every second band goes backwards.
    const double between = std::min(writers * 2 * lanes * deal.rows, deal.tiles) * ofTile * (1 + spare / lanes);
    return lanes < deal.columns ? spare / lanes * MissOddsUpTo(between, chip) : 0;
}

struct L2Reuse {
    /// `stored` is the problem before any conversion.
    L2Reuse(const Problem& stored, const Plan& plan, const TileDeal& deal, const Chip& chip) {
        const Problem& problem = plan.problem;
        const double bytes[] = {BytesOfInput(Side::A, problem), BytesOfInput(Side::B, problem)};
        const double result = BytesOfResult(stored);
        const double converted = static_cast<double>(Nd2NzBytes(stored.a, stored.b, problem));
        const double slots = plan.schedule.split == KSplit::Stream
                                 ? deal.splitTiles + plan.tiling.cores
                                 : deal.splitTiles * StretchCount(problem, plan.tiling, plan.schedule.split);
        const double parts = slots * deal.mean.m * deal.mean.n * kAccumulatorBytes * SectionsOf(problem);
        const double all = BytesOfInput(Side::A, stored) + BytesOfInput(Side::B, stored) + result + converted + parts;
        coldness = DecodesWithExperts(stored) ? 1 : MissOdds(all, chip);
        for (const Side side : {Side::A, Side::B}) {
            refetchedBytes[static_cast<uint32_t>(side)] =
                RefetchedShare(side, plan, deal, chip) * bytes[static_cast<uint32_t>(side)];
        }
        if (coldness == 0) {
            return;
        }
        // A band's lanes each keep a part of one operand, while the other streams past.
        const Tiling& t = plan.tiling;
        const bool byRows = t.swizzle.direction == SwizzleDirection::Rows;
        const uint32_t kept = byRows ? 0 : 1;
        const double products = std::max(deal.tiles / std::max(deal.rows * deal.columns, 1.0), 1.0);
        const double allLanes = byRows ? deal.rows : deal.columns;
        const double stops = std::max(byRows ? deal.columns : deal.rows, 1.0);
        const bool takesRuns = plan.schedule.resident != Resident::None;
        const double lanes = std::clamp<double>(takesRuns ? 1 : t.swizzle.offset, 1, std::max(allLanes, 1.0));
        const double bands = std::max(std::ceil(allLanes / lanes), 1.0);
        const double band = bytes[kept] / products / bands;
        const double streamed = bytes[1 - kept] / products;
        const double ofRound = std::clamp(t.cores / lanes / stops, 1 / stops, 1.0);  // The share of a band.
        const double bandResult = result / products / bands;
        double again[2] = {};
        if (takesRuns) {  // The cores are spread over all rows, so the streamed operand comes round with all of C.
            again[1 - kept] =
                (bands - 1) * MissOdds((streamed + result / products * std::min(t.cores / bands, 1.0)) / 2, chip);
        } else if (const double together = std::min(t.cores / lanes / stops, bands);
                   together > 1) {  // Bands in a round.
            again[1 - kept] =
                (std::ceil(bands / together) - 1) * MissOdds(streamed + together * (band + bandResult), chip);
        } else {
            again[kept] = (1 / ofRound - 1) * MissOdds(band + (streamed + bandResult) * ofRound, chip);
            // Every second band goes backwards, and first meets what the one before has used last.
            for (const double way : {1.0 / 6, 0.5, 5.0 / 6}) {
                again[1 - kept] += (bands - 1) / 3 * MissOdds(2 * band + way * (streamed + 2 * bandResult), chip);
            }
        }
        for (const Side side : {Side::A, Side::B}) {
            const auto i = static_cast<uint32_t>(side);
            const bool isFresh = StorageOf(side, stored).format != StorageOf(side, problem).format;
            const double passes = (isFresh ? MissOddsUpTo(converted + bytes[i], chip) : coldness) + again[i];
            missedBytes[i] = passes * bytes[i];
        }
        writtenBytes = (coldness + RewrittenShare(stored, plan, deal, chip)) * result;
        writtenShare = (result + converted + parts) / all;
    }

    double coldness = 0;            ///< The share of the data that the launch before has not left in L2.
    double missedBytes[2] = {};     ///< Of A and of B.
    double refetchedBytes[2] = {};  ///< Besides those, for lines that are only partly read at a time.
    double writtenBytes = 0;        ///< To HBM.
    double writtenShare = 0;        ///< Of the lines in L2. To push one of those out takes a write.
};

}  // namespace cubekit::detail
