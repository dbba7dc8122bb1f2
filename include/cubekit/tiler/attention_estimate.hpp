// A closed-form estimate of attention's time, by which its tiling is chosen. Plain host code.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/config/attention_plan.hpp"

namespace cubekit::detail {

/// The host does not know ragged lengths, so it plans for the longest that the operands have room for.
class AttentionEstimate {
public:
    AttentionEstimate(const AttentionCall& call, const Chip& chip) : call_(call), chip_(chip), timing_(TimingOf(chip)) {
        const auto longest = [&](const SequenceLengths& lengths, uint64_t capacity) {
            const uint64_t ofOthers = lengths.IsPacked() ? Max(call.Sequences(), 1) - 1 : 0;
            return static_cast<uint32_t>(Max(capacity, ofOthers + 1) - ofOthers);
        };
        queries_ = longest(call.queryLengths, call.q.shape.length);
        keys_ = longest(call.keyLengths, call.KeyCapacity());
        sequences_ = Max(static_cast<double>(call.q.shape.batch) * call.q.shape.length / queries_, 1);
    }

    double Microseconds(const AttentionPlan& plan) const {
        const AttentionTiling& t = plan.tiling;
        const uint32_t queries = EvenPart(queries_, t.tileRows / plan.tileHeads);
        const double rows = queries * plan.tileHeads;
        const double tiles = sequences_ * call_.q.shape.heads / plan.tileHeads * CeilDiv(queries_, queries);
        const double keys = MeanKeys(queries);
        const double granules = Ceil(tiles * Ceil(keys / kKeyGranule) / t.cores);
        const double keysOfBlock = Max(tiles * keys / t.cores, granules * keys / Ceil(keys / kKeyGranule));
        const double tilesOfBlock = tiles / t.cores;
        const bool splits = tilesOfBlock != Ceil(tilesOfBlock) && keys > kKeyGranule;
        const double parts = Max(tilesOfBlock + (splits ? 0.5 : 0), 1);
        const double steps = parts * Ceil(keysOfBlock / parts / t.stepKeys);
        const Stages step = StagesOf(rows, keysOfBlock / steps, t);
        const double ends = rows * OutputColumns(call_) * kOutputCycles + kOutputHead;
        const double cycles = steps * step.steady + parts * ends + Max(step.alone - step.steady, 0) +
                              (splits ? ends * Ceil(1 / tilesOfBlock) + kOutputHead : 0);
        return timing_.dispatchMicroseconds * 3 * t.cores + cycles / chip_.megahertz;
    }

private:
    // A vector core's cycles: for a score, for a value of the output, and for the barriers of a piece or of a tile.
    static constexpr double kScoreCycles = 9.0 / 64;
    static constexpr double kOutputCycles = 2.0 / 64;
    static constexpr double kPieceHead = 400;
    static constexpr double kOutputHead = 400;

    /// The cycles of a step among others, which is its busiest resource's, and of one alone.
    struct Stages {
        double steady;
        double alone;
    };

    static double Ceil(double x) { return __builtin_ceil(x); }

    /// Of a tile, from a sample of them.
    double MeanKeys(uint32_t queries) const {
        constexpr uint32_t kSamples = 4;
        double sum = 0;
        for (uint32_t i = 0; i < kSamples; ++i) {
            const int64_t first = int64_t{queries_ - queries} * (2 * i + 1) / (2 * kSamples) + keys_ - queries_;
            sum += call_.mask.SeenBy(first, first + queries - 1, keys_).Count();
        }
        return Max(sum / kSamples, 1);
    }

    Stages StagesOf(double rows, double keys, const AttentionTiling& t) const {
        const double scores = rows * keys;
        const double outputs = rows * OutputColumns(call_);
        const double paddedRows = Ceil(rows / kFractalRows) * kFractalRows;
        const double keyBytes = 2 * keys * call_.k.shape.size;
        const double valueBytes = 2 * keys * call_.v.shape.size;
        const double cyclesOfAll = chip_.megahertz / 1000.0 * t.cores;
        // The rings must stay in L2, beside the keys that pass through it.
        const double ringBytes = 12.0 * t.tileRows * t.stepKeys * t.cores;
        const bool ringsFit = ringBytes < 0.6 * chip_.l2MiB * (1 << 20);
        const double l2 = cyclesOfAll / (ringsFit ? timing_.l2GigabytesPerSecond : timing_.hbmGigabytesPerSecond);
        const double read = 1 / LineRate(timing_);
        // Keys come from HBM for the first of the tiles that read them.
        const double firstReads = Min(rows / queries_ / call_.GroupHeads(), 1);
        const double keyRead = Max(read + firstReads * timing_.missRequest / kL2LineBytes,
                                   firstReads * cyclesOfAll / timing_.hbmGigabytesPerSecond);

        const double first = Max(Max(paddedRows * keyBytes / 2 / timing_.halfMacs, 4 * scores / timing_.fixpipeRate),
                                 Max(keyBytes * keyRead, (4 * scores + keyBytes) * l2));
        const double second =
            Max(paddedRows * valueBytes / 2 / timing_.halfMacs, 2 * scores * read + valueBytes * keyRead);
        const double ownRows = Ceil(rows / 2);
        const double softmax = ownRows * keys * kScoreCycles + Ceil(ownRows * keys / kPieceValues) * kPieceHead;
        const double update = outputs * kOutputCycles + kOutputHead;
        const double traffic = (12 * scores + keyBytes + valueBytes + 8 * outputs) * l2;
        // Each of the four stages waits for a flag, a load and a store.
        const double alone = first + softmax + second + update + 12 * timing_.hitLatency;
        return {Max(Max(traffic, alone / 2), Max(first + second, softmax + update)), alone};
    }

    const AttentionCall& call_;
    const Chip& chip_;
    ChipTiming timing_;
    uint32_t queries_;
    uint32_t keys_;
    double sequences_;
};

}  // namespace cubekit::detail
