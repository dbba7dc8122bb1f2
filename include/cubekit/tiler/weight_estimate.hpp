// The time of a product with quantised weights in closed form, under either method. Weights are read once in a pass
// over a model, so it takes L2 to be cold. It serves to rank plans.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/config/validate_weights.hpp"
#include "cubekit/config/work.hpp"
#include "cubekit/tiler/block_shortlist.hpp"

namespace cubekit::detail {

/// Cycles, unless the name says otherwise. Most times are for one step along K of a full tile.
class WeightEstimate {
public:
    WeightEstimate(const Problem& stored, const WeightScales& weights, const Plan& plan, bool hasGraph,
                   const Chip& chip)
        : stored_(stored),
          weights_(weights),
          plan_(plan),
          t_(plan.tiling),
          timing_(TimingOf(chip)),
          hasGraph_(hasGraph) {
        const Groups& groups = stored.groups;
        const GemmCoord shape = ResultShape(stored);
        const bool isAlongM = groups.kind == Grouping::AlongM;
        const double count = std::max(groups.count, 1U);
        const double tileRows =
            std::max(isAlongM ? PlannedTileRows(stored, t_.single.m) : count * CeilDiv(shape.m, t_.single.m), 1.0);
        const double tileColumns = std::max(CeilDiv(shape.n, t_.single.n), 1U);
        const double readMatrices =
            stored.b.groupStride == 0 ? 1 : count * (isAlongM ? 1 - std::exp(-(shape.m / count)) : 1);
        tiles_ = tileRows * tileColumns;
        k_ = std::max(shape.k / (groups.kind == Grouping::AlongK ? count : 1), 1.0);
        depth_ = std::min<double>(PanelDepth(t_), k_);
        meanRows_ = shape.m * (isAlongM ? 1 : count) / tileRows;
        rows_ = std::min<double>(std::min(t_.single.m, shape.m), isAlongM ? 1.5 * meanRows_ : kMaxExtent);
        meanColumns_ = shape.n / tileColumns;
        columns_ = std::clamp(shape.n, 1U, t_.single.n);
        weightBytes_ = BitsOf(stored.b.type) / 8.0;
        weightCount_ = readMatrices * stored.shape.n * shape.k;
        missShare_ = std::min(readMatrices / tileRows, 1.0);
    }

    double DequantisingMicroseconds(uint32_t team) const {
        const double size = BitsOf(plan_.problem.a.type) / 8.0;
        const double loading = ReadingActivations() + columns_ * size / LineRate(timing_) + timing_.copyHead / depth_;
        const double multiplying = Multiplying(rows_, size);
        const bool isDoubled = TilingOf(Side::A, plan_).L1Slots() == 2 && TilingOf(Side::B, plan_).L1Slots() == 2;
        const double loop = (loading + multiplying + timing_.hitLatency / depth_) / (isDoubled || depth_ == k_ ? 2 : 1);
        const double storing = rows_ * columns_ * kAccumulatorBytes / timing_.fixpipeRate;
        Work work;
        const Feeding feeding = FeedingOf(team, false);
        work.whole = std::max({multiplying, loading, loop, feeding.overlapped});
        work.part = work.whole + FeedingOf(team, plan_.schedule.split == KSplit::Stream).inTurn - feeding.inTurn;
        work.bytes = (meanRows_ + meanColumns_) * size + meanColumns_ * (size + weightBytes_) / team;
        work.perTile = timing_.hitLatency + (t_.dbL0C == 1 ? storing / 4 : 0);
        work.ends = depth_ * (feeding.inTurn + loading + multiplying) + 8 * timing_.hitLatency + storing;
        work.ringBytes = kWeightRingSlots * depth_ * columns_ * size / team;
        work.resultBytes = hasGraph_ ? 2 * kAccumulatorBytes : 0;
        return Microseconds(work);
    }

    /// The same where the vector cores write L1.
    double DirectMicroseconds() const {
        const double size = BitsOf(plan_.problem.a.type) / 8.0;
        const double scaleBytes = plan_.problem.IsScaled() ? (rows_ + columns_) / kMxBlock : 0;
        const double loading = ReadingActivations() + 2 * scaleBytes / LineRate(timing_);
        const double multiplying = Multiplying(rows_, size);
        const double storing = rows_ * columns_ * kAccumulatorBytes / timing_.fixpipeRate;
        const auto step = [&](bool isPart) {
            const double feeding = DirectFeedingOf(isPart).overlapped;
            const double roundOfA = loading + multiplying + MissLatency() / (t_.base.k * t_.stepKa);
            // Where the two sides are nearly as fast, each stalls the other at times.
            const double slower = std::max(feeding, multiplying);
            const double both = slower * (1 + 0.1 * std::pow(std::min(feeding, multiplying) / slower, 4));
            return std::max({both, loading, Bursting(slower), roundOfA / TilingOf(Side::A, plan_).L1Slots(),
                             (feeding + multiplying) / TilingOf(Side::B, plan_).L1Slots()});
        };
        Work work;
        work.whole = step(false);
        work.part = step(plan_.schedule.split == KSplit::Stream);
        work.bytes = meanRows_ * size + meanColumns_ * weightBytes_ * SectorShare() + scaleBytes;
        work.exposed = 0.1;
        work.perTile = (hasGraph_ ? MissLatency() : 0) + (t_.dbL0C == 1 ? storing / 4 : 0);
        const double firstOfA = std::min<double>(t_.base.k * t_.stepKa, k_) * loading;
        const double latencies = plan_.schedule.split != KSplit::None ? 4.5 : 3;
        work.ends = std::max(depth_ * DirectFeedingOf(false).inTurn, firstOfA) + depth_ * multiplying / 4 +
                    latencies * MissLatency() + storing;
        return Microseconds(work);
    }

    double SplittingMicroseconds() const {
        constexpr double kVectorPasses = 12;      // Over each sum, in floats.
        constexpr double kIssuedPerSegment = 20;  // Loads, events and the Mmad.
        constexpr double kCopiesPerSlot = 6;
        const double segment = t_.base.k;
        const double termRows = rows_ * TermsFor(stored_.b.type);
        const double own = OwnTermColumns(t_, t_.single.n);
        const double perSlot = SegmentsInSlot(t_);
        const double adding = kVectorPasses * (perSlot * rows_ * own / 64 + timing_.localLatency);
        const double fetching = perSlot * termRows * (own * 2 / timing_.readRate + timing_.hitRequest) +
                                kCopiesPerSlot * (timing_.copyHead + timing_.copyIssue);
        const double crossing =
            timing_.copyHead + termRows * std::max(columns_ * 2 / timing_.fixpipeRate, timing_.hitRequest);
        const double multiplying = std::max({Multiplying(termRows, weightBytes_), crossing / segment,
                                             (kIssuedPerSegment * timing_.issue + timing_.copyIssue) / segment});
        const auto loading = [&](bool isPart) {
            return ReadingWeights(/*byCube=*/true, isPart) + termRows * weightBytes_ / LineRate(timing_);
        };
        // A panel's slot is filled again only when the panel has come and is used up.
        const auto step = [&](bool isPart) {
            return std::max({loading(isPart), multiplying, (loading(isPart) + multiplying + MissLatency() / depth_) / 2,
                             std::max(adding, fetching) / (perSlot * segment)});
        };
        Work work;
        work.vectorCores = TermCoresFor(t_);
        work.whole = step(false);
        work.part = step(plan_.schedule.split == KSplit::Stream);
        work.bytes = meanColumns_ * (weightBytes_ + 4 * meanRows_ * TermsFor(stored_.b.type) / segment) +
                     termRows * weightBytes_;
        work.perTile = timing_.hitLatency;
        const double splitting =
            8 * timing_.hitLatency + stored_.shape.m * k_ * 2 * kVectorPasses / 64 / (work.vectorCores * t_.cores);
        // The cores' last panels end apart by about half of a panel.
        work.ends = std::max(splitting - 2 * depth_ * loading(false), 0.0) +
                    depth_ * (multiplying + loading(false) / 2) + adding + fetching + 9 * timing_.hitLatency;
        work.ringBytes = kTermRingSlots * perSlot * termRows * columns_ * 2;
        work.resultBytes = 2 * kAccumulatorBytes;
        return Microseconds(work);
    }

private:
    struct Work {
        double vectorCores = 2;  ///< Of a block.
        double whole = 0;        ///< A step of a whole tile, on the slowest pipe of its block.
        double part = 0;         ///< The same of a tile that is split along K.
        double bytes = 0;        ///< Of a step, through L2.
        double perTile = 0;
        double ends = 0;
        double exposed =
            0.25;  ///< The share of the shorter of a core's own time and memory's that the longer does not hide.
        double ringBytes = 0;    ///< Of a block. Their first writes miss L2.
        double resultBytes = 0;  ///< Through L2 for each element, before it is stored.
    };

    static double Padded(double extent) { return std::ceil(extent / kFractalRows) * kFractalRows; }

    double MissLatency() const { return timing_.hitLatency + timing_.readLatency + timing_.missLatency; }

    /// From L1 to the accumulator, with elements of `size` bytes.
    double Multiplying(double rows, double size) const {
        const double mac =
            Padded(rows) * Padded(columns_) * size / (2 * timing_.halfMacs) + timing_.mmadHead / t_.base.k;
        const double staging = (Padded(rows) / timing_.toL0ARate + Padded(columns_) / timing_.toL0BRate) * size;
        return t_.dbL0A == 2 && t_.dbL0B == 2 ? std::max(mac, staging) : mac + staging;
    }

    /// A vector core's share of a panel.
    struct Feeding {
        double inTurn;  ///< Reading, computing and writing, one after another.
        double overlapped;
    };

    Feeding FeedingOf(uint32_t team, bool isPart) const {
        const bool isTransposed = stored_.b.transposed;
        const double rows = std::ceil((isTransposed ? columns_ : depth_) / (2 * team));
        const auto columns = static_cast<uint32_t>(isTransposed ? depth_ : columns_);
        const uint32_t width = std::min(columns, WidestWeightPiece(stored_.b.format == Format::Nz));
        const uint32_t tallest =
            isTransposed ? TallestWeightPiece(width) : weights_.RunFrom(0, TallestWeightPiece(width));
        const double pieces = CeilDiv(columns, width) * std::ceil(rows / tallest) / depth_;
        // The vector unit takes 128 halves in a cycle, or 64 floats.
        const bool isInHalf = plan_.problem.a.type != DataType::BF16 && weights_.scales.type != DataType::F32;
        const double tables = weights_.HasZeros() + weights_.HasScales();
        const double passes = isInHalf ? 1 + tables : 5 + 2 * tables;
        const double barriers = (isInHalf ? 1 : 3) + tables + (isTransposed ? 1 : 0);
        constexpr double kWithBankConflicts = 1.2;
        const double copy = timing_.copyHead + timing_.copyIssue;
        const double reading = ReadingWeights(/*byCube=*/false, isPart) / (2 * team) + pieces * (1 + tables) * copy;
        const double computing =
            rows * AlignUp(columns, kWeightRowAlignment) / depth_ * passes * kWithBankConflicts / 128 +
            pieces * barriers * timing_.localLatency;
        const double writing =
            rows * columns / depth_ * BitsOf(plan_.problem.a.type) / 8 / timing_.vectorWriteRate + pieces * copy;
        const double inTurn = reading + computing + writing;
        if (team != 1) {  // Teams meet after each panel, so nothing of one panel overlaps the next.
            return {inTurn, inTurn + (2 * MissLatency() + 4 * timing_.hitLatency) / depth_};
        }
        // Each of the two copies has two slots.
        return {inTurn, std::max({reading, computing, writing, (reading + computing + pieces * MissLatency()) / 2,
                                  (writing + computing + pieces * timing_.hitLatency) / 2})};
    }

    /// From the issue slots of the vector functions, of which a cycle has two.
    double CyclesPerRegister() const {
        const DataType type = plan_.problem.b.type;
        if (BitsOf(type) == 8) {
            return 5.2;
        }
        const double tables = weights_.HasZeros() ? 2 : 1;
        const double spreading = stored_.b.transposed ? 0.3 * tables : 0;
        if (weights_.AreOf(type) || IsFloating(stored_.b.type)) {
            return spreading + (stored_.b.transposed ? 1 + tables : 2);
        }
        return 2 * spreading + 3.5 + (stored_.b.transposed ? 1.5 : 1) * tables;
    }

    /// The bytes that cross L2 for each that is wanted, where a panel's stored rows are shorter than a sector.
    double SectorShare() const {
        const double run = (stored_.b.transposed ? depth_ : columns_) * weightBytes_;
        return stored_.b.format == Format::Nd ? std::max(timing_.sectorBytes / run, 1.0) : 1;
    }

    /// Where a panel takes only a part of each row's line, one panel has the misses of several, on all cores at once.
    /// HBM then stands idle while the others are fed and multiplied, but for the two that the buffers let it run ahead.
    double Bursting(double step) const {
        const double panels = kL2LineBytes / (depth_ * weightBytes_);
        if (!stored_.b.transposed || stored_.b.format != Format::Nd || panels <= 1 || depth_ == k_) {
            return 0;
        }
        const double burst =
            missShare_ * t_.cores * columns_ * weightBytes_ * timing_.megahertz / 1000 / timing_.hbmGigabytesPerSecond;
        return burst + step * (panels - 2) / panels;
    }

    /// Here `inTurn` is for the start of a kernel, where only the first piece's read is not hidden.
    Feeding DirectFeedingOf(bool isPart) const {
        const Storage& b = stored_.b;
        const uint32_t lanes = kVectorRegisterBytes * 8 / BitsOf(plan_.problem.b.type);
        const double rows = std::ceil((b.transposed ? columns_ : depth_) / 2);
        const auto columns = static_cast<uint32_t>(b.transposed ? depth_ : columns_);
        const uint32_t width = std::min(columns, WidestStripPiece(b, weights_));
        const double tallest = TallestStripPiece(b.type, AlignUp(width, lanes));
        const double pieces = CeilDiv(columns, width) * std::ceil(rows / tallest);
        const double tables = weights_.scales.IsGiven() + weights_.zeros.IsGiven();
        const double tableRows =
            weights_.groupSize != 0 ? (b.transposed ? width : std::min(rows, tallest)) / weights_.groupSize : 0;
        const double copies = tables + (b.format == Format::Nz ? CeilDiv(width, BlockElements(b.type)) : 1);
        const double fetching = copies * timing_.copyHead + tables * std::ceil(tableRows) * timing_.hitRequest;
        const double spare = (SectorShare() - 1) * columns_ * weightBytes_ / timing_.readRate;
        const double reading = (ReadingWeights(/*byCube=*/false, isPart) + spare) / 2 + pieces * fetching / depth_;
        const double registers = rows * CeilDiv(columns, lanes);
        const double functions = registers / kStripStepRegisters + pieces;
        const double computing = (registers * CyclesPerRegister() + functions * timing_.vectorHead) / depth_;
        const double writing = rows * columns / lanes * kVectorRegisterBytes / timing_.localRate / depth_;
        return {reading * std::min(1 / pieces, 1.0) + std::max(computing, writing) / 2,
                std::max({reading, computing, writing, (reading + computing + pieces * MissLatency() / depth_) / 2})};
    }

    double ReadingActivations() const {
        const DataType type = plan_.problem.a.type;
        const double size = BitsOf(type) / 8.0;
        const double depth = std::min<double>(t_.base.k * t_.stepKa, k_);
        const double perRow = std::ceil(depth * size / kL2LineBytes) * timing_.hitRequest;
        return rows_ * size / timing_.readRate + (rows_ * perRow + timing_.copyHead) / depth;
    }

    double ReadingWeights(bool byCube, bool isPart) const {
        const StridedMatrix b = MatrixOf(Side::B, stored_.shape, stored_.b);
        const double bytes = columns_ * weightBytes_;
        const bool isNz = b.stripColumns != 0;
        const double storedRows = b.transposed ? columns_ : depth_;
        const double runBytes = isNz ? storedRows * kBlockBytes : depth_ * bytes / storedRows;
        const uint64_t pitch = isNz ? kL2LineBytes : BytesOf(stored_.b.type, b.pitch);
        const double requests = bytes / runBytes * MostLines(runBytes, CommonAlignment(pitch, std::llround(runBytes)));
        const double rate = byCube ? Nd2NzRate(CommonAlignment(pitch), timing_)
                                   : PlainRate(timing_.readRate, CommonAlignment(pitch), timing_);
        // Where neighbours read parts of one line, the one in front has the misses. Under stream-K it stays in front.
        const double lines = bytes / kL2LineBytes;
        const double misses = b.transposed || isNz ? lines : isPart ? requests : (lines + requests) / 2;
        return bytes / rate + requests * timing_.hitRequest + missShare_ * misses * timing_.missRequest +
               timing_.copyHead / depth_;
    }

    double Microseconds(const Work& work) const {
        const KSplit split = plan_.schedule.split;
        const double cores = t_.cores;
        const double sections = SectionsOf(stored_);
        const double lastTiles = split == KSplit::Slices ? tiles_ : std::fmod(tiles_, cores);
        const double tileElements = sections * meanRows_ * meanColumns_;
        const double partBytes =
            split != KSplit::None && lastTiles != 0 ? (cores + lastTiles) * tileElements * kAccumulatorBytes : 0;
        const double resultBytes = tiles_ * meanRows_ * meanColumns_ * BitsOf(stored_.c.type) / 8;
        const double throughL2 =
            tiles_ * (sections * k_ * work.bytes + tileElements * work.resultBytes) + resultBytes + 2 * partBytes;
        const double fromHbm = weightCount_ * weightBytes_ + 2.0 * stored_.shape.m * stored_.shape.k + resultBytes +
                               partBytes + cores * work.ringBytes;
        const double memory =
            std::max(throughL2 / timing_.l2GigabytesPerSecond, fromHbm / timing_.hbmGigabytesPerSecond) *
            timing_.megahertz / 1000;
        // A core's own time and its waits for memory overlap, but not wholly.
        const auto phase = [&](double own, double tiles) {
            const double shared = memory * tiles / tiles_;
            return std::max(own, shared) + work.exposed * std::min(own, shared);
        };
        const double wholeTile = sections * (k_ * work.whole + work.perTile);
        const double stretches = StretchCount(plan_.problem, t_, split);
        const double lastRound = split == KSplit::None
                                     ? (lastTiles != 0 ? wholeTile : 0)
                                     : sections * std::ceil(lastTiles * stretches / cores) * k_ / stretches * work.part;
        const double adding = partBytes != 0 ? 2 * timing_.hitLatency + partBytes / (2 * cores) / LineRate(timing_) : 0;
        const double cycles = phase((tiles_ - lastTiles) / cores * wholeTile, tiles_ - lastTiles) +
                              phase(lastRound, lastTiles) + work.ends + adding;
        return timing_.launchMicroseconds + timing_.startMicroseconds +
               (1 + work.vectorCores) * cores * timing_.dispatchMicroseconds + cycles / timing_.megahertz;
    }

    const Problem& stored_;
    const WeightScales& weights_;
    const Plan& plan_;
    const Tiling& t_;
    ChipTiming timing_;
    bool hasGraph_;
    double tiles_;
    double k_;
    double depth_;  ///< Of a panel of B.
    double rows_;   ///< Of a full tile, as are the columns.
    double columns_;
    double meanRows_;
    double meanColumns_;
    double weightBytes_;  ///< Of one.
    double weightCount_;
    double missShare_;  ///< Of the reads of weights.
};

}  // namespace cubekit::detail
