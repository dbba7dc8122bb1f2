// The time of a product with quantised weights in closed form, under either method. Weights are read once in a while,
// so it takes L2 to be cold. It serves to rank plans.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/config/validate_weights.hpp"
#include "cubekit/config/work.hpp"
#include "cubekit/tiler/block_shortlist.hpp"

namespace cubekit::detail {

/// Cycles, unless the name says otherwise.
class WeightEstimate {
public:
    WeightEstimate(const Problem& stored, const WeightScales& weights, const Plan& plan, bool hasGraph,
                   const Chip& chip)
        : stored_(stored),
          weights_(weights),
          plan_(plan),
          t_(plan.tiling),
          chip_(chip),
          timing_(TimingOf(chip)),
          hasGraph_(hasGraph) {
        const Groups& groups = stored.groups;
        const GemmCoord shape = ResultShape(stored);
        const bool isAlongM = groups.kind == Grouping::AlongM;
        const double count = std::max(groups.count, 1U);
        const double tileRows = std::max(std::round(count * ExpectedTileRows(stored, t_.single.m)), 1.0);
        const double tileColumns = std::max(CeilDiv(shape.n, t_.single.n), 1U);
        const double readMatrices =
            stored.b.groupStride == 0 ? 1 : count * (isAlongM ? 1 - std::exp(-(shape.m / count)) : 1);
        tiles_ = tileRows * tileColumns;
        k_ = shape.k / (groups.kind == Grouping::AlongK ? count : 1);
        meanRows_ = shape.m * (isAlongM ? 1 : count) / tileRows;
        rows_ = std::min<double>(std::min(t_.single.m, shape.m), isAlongM ? 1.5 * meanRows_ : kMaxExtent);
        meanColumns_ = shape.n / tileColumns;
        columns_ = std::min(t_.single.n, shape.n);
        weightBytes_ = BitsOf(stored.b.type) / 8.0;
        weightCount_ = readMatrices * stored.shape.n * shape.k;
        missShare_ = std::min(readMatrices / tileRows, 1.0);
    }

    double DequantisingMicroseconds() const {
        const double size = BitsOf(plan_.problem.a.type) / 8.0;
        const double depth = std::min<double>(PanelDepth(t_), std::max(k_, 1.0));
        const double macs = timing_.halfMacs * 2 / size;
        // The vector unit takes 128 halves in a cycle, or 64 floats.
        const bool isInHalf = plan_.problem.a.type != DataType::BF16 && weights_.scales.type != DataType::F32;
        const double passes = (isInHalf ? 1 : 5) + (isInHalf ? 1 : 2) * (weights_.HasZeros() + weights_.HasScales());
        const double computing = columns_ / 2 * passes * kBarrierShare / 128;
        const double writing = columns_ / 2 * size / timing_.vectorWriteRate;
        const double reading = ReadingWeights(depth, /*byCube=*/false) / 2;
        const double loading = (rows_ + columns_) * size / LineRate(timing_) + 2 * timing_.copyHead / depth;
        Work work;
        work.perK = std::max({Padded(rows_) * Padded(columns_) / macs + timing_.mmadHead / t_.base.k,
                              (Padded(rows_) / timing_.toL0ARate + Padded(columns_) / timing_.toL0BRate) * size,
                              loading, computing, writing, reading, kHandOver / depth});
        work.bytesPerK = (meanRows_ + 2 * meanColumns_) * size + meanColumns_ * weightBytes_;
        work.ringBytes = kWeightRingSlots * depth * columns_ * size;
        work.ends = depth * (std::max({computing, writing, reading}) + loading + work.perK) + 8 * timing_.hitLatency +
                    rows_ * columns_ * kAccumulatorBytes / timing_.fixpipeRate;
        work.perTile = timing_.hitLatency + (t_.dbL0C == 1 ? rows_ * columns_ / timing_.fixpipeRate : 0);
        work.resultBytes = hasGraph_ ? 2 * kAccumulatorBytes : 0;
        return Microseconds(work);
    }

    double SplittingMicroseconds() const {
        constexpr double kVectorPasses = 12;      // Over each sum, in floats.
        constexpr double kIssuedPerSegment = 20;  // Loads, events and the Mmad.
        const double segment = t_.base.k;
        const double depth = std::min<double>(PanelDepth(t_), k_);
        const double termRows = rows_ * TermsFor(stored_.b.type);
        const double own = OwnTermColumns(t_.single.n);
        const double perSlot = SegmentsInSlot(t_);
        const double adding = perSlot * rows_ * own * kVectorPasses / 64 + kVectorPasses * timing_.localLatency;
        const double fetching = perSlot * termRows * (own * 2 / timing_.readRate + timing_.hitRequest) +
                                6 * (timing_.copyHead + timing_.copyIssue);
        const double crossing =
            timing_.copyHead + termRows * std::max(columns_ * 2 / timing_.fixpipeRate, timing_.hitRequest);
        const double staging =
            (Padded(termRows) / timing_.toL0ARate + Padded(columns_) / timing_.toL0BRate) * weightBytes_;
        const double multiplying =
            std::max({staging, Padded(termRows) * Padded(columns_) * weightBytes_ / (2 * timing_.halfMacs),
                      crossing / segment, (kIssuedPerSegment * timing_.issue + timing_.copyIssue) / segment});
        const double loading = ReadingWeights(depth, /*byCube=*/true) + termRows * weightBytes_ / LineRate(timing_);
        const double latency = timing_.hitLatency + timing_.missLatency;
        Work work;
        // A panel's slot is filled again only when the panel has come and is used up.
        work.perK = std::max({loading, multiplying, (loading + multiplying + latency / depth) / 2,
                              std::max(adding, fetching) / (perSlot * segment)});
        work.bytesPerK = meanColumns_ * (weightBytes_ + 4 * meanRows_ * TermsFor(stored_.b.type) / segment) +
                         termRows * weightBytes_;
        work.ringBytes = kWeightRingSlots * perSlot * termRows * columns_ * 2;
        const double splitting =
            8 * timing_.hitLatency + stored_.shape.m * k_ * 2 * kVectorPasses / 64 / (2 * t_.cores);
        work.ends = std::max(splitting - depth * loading, 0.0) + depth * multiplying + adding + fetching +
                    9 * timing_.hitLatency;
        work.perTile = timing_.hitLatency;
        work.resultBytes = 2 * kAccumulatorBytes;
        return Microseconds(work);
    }

private:
    static constexpr double kBarrierShare = 1.4;  ///< A pass over a piece with its barrier, over the pass alone.
    static constexpr double kHandOver = 400;      ///< The least time for a slot of the ring.

    struct Work {
        double perK = 0;       ///< Of a tile, on the slowest pipe of its block.
        double bytesPerK = 0;  ///< Of a tile, through L2.
        double perTile = 0;
        double ends = 0;
        double ringBytes = 0;    ///< Of a block. Their first writes miss L2.
        double resultBytes = 0;  ///< Through L2 for each element, before it is stored.
    };

    static double Padded(double extent) { return std::ceil(extent / kFractalRows) * kFractalRows; }

    /// For each row of a tile of B, which is copied `depth` rows at a time.
    double ReadingWeights(double depth, bool byCube) const {
        const StridedMatrix b = MatrixOf(Side::B, stored_.shape, stored_.b);
        const double bytes = columns_ * weightBytes_;
        const bool isNz = b.stripColumns != 0;
        const double storedRows = b.transposed ? columns_ : depth;
        const double runBytes = isNz ? storedRows * kBlockBytes : depth * bytes / storedRows;
        const uint64_t pitch = isNz ? kL2LineBytes : BytesOf(stored_.b.type, b.pitch);
        const double requests = bytes / runBytes * MostLines(runBytes, CommonAlignment(pitch, std::llround(runBytes)));
        const double rate = byCube ? Nd2NzRate(CommonAlignment(pitch), timing_)
                                   : PlainRate(timing_.readRate, CommonAlignment(pitch), timing_);
        return bytes / rate + requests * timing_.hitRequest + missShare_ * bytes / kL2LineBytes * timing_.missRequest +
               timing_.copyHead / depth;
    }

    double Microseconds(const Work& work) const {
        const KSplit split = plan_.schedule.split;
        const double cores = t_.cores;
        const double sections = SectionsOf(stored_);
        const double splitTiles = split == KSplit::None     ? 0
                                  : split == KSplit::Stream ? std::fmod(tiles_, cores)
                                                            : tiles_;
        const double rounds = std::ceil((tiles_ - splitTiles) / cores);
        const double stretches = StretchCount(plan_.problem, t_, split);
        const double share = std::ceil(splitTiles * stretches / cores) * k_ / stretches;
        const double core = sections * ((rounds * k_ + share) * work.perK + rounds * work.perTile);

        const double tileElements = sections * meanRows_ * meanColumns_;
        const double partBytes = splitTiles != 0 ? (cores + splitTiles) * tileElements * kAccumulatorBytes : 0;
        const double resultBytes = tiles_ * meanRows_ * meanColumns_ * BitsOf(stored_.c.type) / 8;
        const double throughL2 =
            tiles_ * (sections * k_ * work.bytesPerK + tileElements * work.resultBytes) + resultBytes + 2 * partBytes;
        const double fromHbm = weightCount_ * weightBytes_ + 2.0 * stored_.shape.m * stored_.shape.k + resultBytes +
                               partBytes + cores * work.ringBytes;
        const double memory =
            std::max(throughL2 / timing_.l2GigabytesPerSecond, fromHbm / timing_.hbmGigabytesPerSecond) *
            chip_.megahertz / 1000;
        const double adding =
            splitTiles != 0 ? 2 * timing_.hitLatency + partBytes / (2 * cores) / LineRate(timing_) : 0;
        // The small share of the other bound tells apart the plans that one of them holds back alike.
        const double cycles = std::max(core, memory) + 0.1 * std::min(core, memory) + work.ends + adding;
        return timing_.launchMicroseconds + 3 * cores * timing_.dispatchMicroseconds + cycles / chip_.megahertz;
    }

    const Problem& stored_;
    const WeightScales& weights_;
    const Plan& plan_;
    const Tiling& t_;
    const Chip& chip_;
    ChipTiming timing_;
    bool hasGraph_;
    double tiles_;
    double k_;
    double rows_;  ///< Of a full tile, as are the columns.
    double columns_;
    double meanRows_;
    double meanColumns_;
    double weightBytes_;  ///< Of one.
    double weightCount_;
    double missShare_;  ///< Of the reads of weights.
};

}  // namespace cubekit::detail
