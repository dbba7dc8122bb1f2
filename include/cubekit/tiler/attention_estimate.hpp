// A closed-form estimate of attention's time, by which its tiling is chosen. Plain host code.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/config/attention_plan.hpp"
#include "cubekit/tiler/attention_loops.hpp"

namespace cubekit::detail {

/// The members of an AttentionPlan that its time depends on.
struct AttentionCut {
    AttentionTiling tiling{};
    uint32_t tileHeads = 1;
    uint32_t team = 1;
};

/// The host knows neither the state of L2 nor ragged lengths. So this is the mean of a warm and a cold L2, and padded
/// sequences count as full. For packed ones it is also the mean of equal lengths and of the longest that can be.
class AttentionEstimate {
public:
    AttentionEstimate(const AttentionCall& call, const Chip& chip)
        : call_(call), chip_(chip), timing_(TimingOf(chip)) {}

    /// Without the part of the launch's overhead that all tilings have.
    double Microseconds(const AttentionCut& cut) const {
        const bool isPacked = call_.queryLengths.IsPacked() || call_.keyLengths.IsPacked();
        const double even = Cycles(cut, BatchOf(true));
        const double cycles = isPacked ? (even + Cycles(cut, BatchOf(false))) / 2 : even;
        return timing_.dispatchMicroseconds * 3 * cut.tiling.cores + cycles / timing_.megahertz;
    }

private:
    // A vector core's cycles: for a score, for a value of the output, and for the barriers of a piece or of a tile.
    static constexpr double kScoreCycles = 9.0 / 64;
    static constexpr double kOutputCycles = 2.0 / 64;
    static constexpr double kPieceHead = 400;
    static constexpr double kOutputHead = 400;
    /// The share of L2 that the rings may fill and stay there, beside the operands that pass through it.
    static constexpr double kRingShare = 0.6;
    /// A cold L2 fetches the rings from HBM. About so much of that time is not hidden.
    static constexpr double kColdRingShare = 0.45;

    // The same in registers: for a score, for a value of the output, and for the barriers of a step.
    static constexpr double kScoreCyclesInRegisters = 9.7 / 128;
    static constexpr double kOutputCyclesInRegisters = 4.0 / 128;
    static constexpr double kStepHeadInRegisters = 80;

    /// Of equal sequences.
    struct Batch {
        double sequences;
        uint32_t queries;
        uint32_t keys;
    };

    /// The work of one block.
    struct Share {
        double rows;  ///< Of a tile.
        double keys;  ///< Of all its steps.
        double missShare;
        double steps;
        double parts;    ///< The tiles, whole or not.
        double helpers;  ///< The results of other blocks that it may have to merge.
    };

    struct Step {
        double rows;
        double keys;
        double missShare;  ///< Of its keys, which come from HBM.
    };

    /// The cycles of a step among others, which are its busiest resource's, and of one alone.
    struct StepCycles {
        double steady;
        double alone;
    };

    static double Ceil(double x) { return __builtin_ceil(x); }

    /// The blocks ask for L2 in bursts, so a step takes longer than either time where the two are close.
    static double SmoothMaximum(double a, double b) {
        return __builtin_sqrt(__builtin_sqrt(a * a * a * a + b * b * b * b));
    }

    Batch BatchOf(bool isEven) const {
        const uint64_t count = Max(call_.Sequences(), 1);
        const auto lengthOf = [&](const SequenceLengths& lengths, uint64_t room) {
            const uint64_t packed = isEven ? room / count : room - Min(room, count - 1);
            return static_cast<uint32_t>(Max(lengths.IsPacked() ? packed : room, 1));
        };
        const uint32_t keys = lengthOf(call_.keyLengths, call_.KeyCapacity());
        const uint32_t queries = lengthOf(call_.queryLengths, call_.q.shape.length);
        const uint32_t usual = isEven ? queries : Min(queries, keys);  // Queries seldom outnumber their keys.
        return {Max(static_cast<double>(call_.q.shape.batch) * call_.q.shape.length / usual, 1), usual, keys};
    }

    /// The keys that a tile sees, as the mean of a sample.
    double MeanKeys(const Batch& batch, uint32_t queries) const {
        constexpr int64_t kSamples = 4;
        double sum = 0;
        for (int64_t i = 0; i < kSamples; ++i) {
            const int64_t first = (batch.queries - queries) * (2 * i + 1) / (2 * kSamples) + batch.keys - batch.queries;
            sum += call_.mask.SeenBy(first, first + queries - 1, batch.keys).Count();
        }
        return Max(sum / kSamples, 1);
    }

    double Cycles(const AttentionCut& cut, const Batch& batch) const {
        const AttentionTiling& t = cut.tiling;
        const uint32_t queries = EvenPart(batch.queries, t.tileRows / cut.tileHeads);
        const double rows = queries * cut.tileHeads;
        const double readers =
            static_cast<double>(CeilDiv(batch.queries, queries)) * call_.GroupHeads() / cut.tileHeads;
        const double keys = MeanKeys(batch, queries);
        const double granules = Ceil(keys / kKeyGranule);

        // The rest is of one block.
        const double tiles = batch.sequences * call_.k.shape.heads * readers / t.cores;
        const double allKeys = Ceil(tiles * granules) * keys / granules;
        const bool areUnequal = keys < batch.keys && readers > 1;
        const bool splits = granules > 1 && (areUnequal || tiles != Ceil(tiles));
        const double parts = Max(tiles + (splits ? 0.5 : 0), 1);
        // Where the parts differ in length, the last step of each is half full on average.
        const double steps = splits && tiles > 1 ? Max(allKeys / t.stepKeys + parts / 2, parts)
                                                 : parts * Ceil(allKeys / parts / t.stepKeys);
        const Share share{rows, allKeys, 1 / readers, steps, parts, splits ? Ceil(1 / tiles) : 0};
        return HasDirectAttention(chip_.architecture.abilities) ? DirectCycles(share, cut)
                                                                : CyclesThroughGm(share, cut);
    }

    double CyclesThroughGm(const Share& share, const AttentionCut& cut) const {
        const AttentionTiling& t = cut.tiling;
        const auto [rows, allKeys, missShare, steps, parts, helpers] = share;
        const StepCycles warm = CyclesOf({rows, allKeys / steps, 0}, cut);
        const StepCycles cold = CyclesOf({rows, allKeys / steps, missShare}, cut);
        const double store = rows * OutputColumns(call_) * kOutputCycles + kOutputHead;
        const double merges = helpers != 0 ? store * helpers + kOutputHead : 0;
        const double ringBytes = Min(steps, 2) * rows * (6 * allKeys / steps + 4 * OutputColumns(call_));
        const double coldRings = kColdRingShare * ringBytes * CyclesPerByte(timing_.hbmGigabytesPerSecond, t);
        return ((steps - 1) * (warm.steady + cold.steady) + warm.alone + cold.alone + coldRings) / 2 + parts * store +
               merges;
    }

    /// Of a bandwidth that all blocks use at once.
    double CyclesPerByte(double gigabytesPerSecond, const AttentionTiling& t) const {
        return timing_.megahertz / 1000.0 * t.cores / gigabytesPerSecond;
    }

    /// A copy asks for a line at a time, however little of it a head fills. The heads that share the line take turns
    /// to miss it only if they are in one team.
    double ReadCycles(const HeadsOperand& operand, const Step& step, const AttentionCut& cut) const {
        const double run = HeadsOperand::kElementBytes * operand.shape.size;
        const double lines = step.keys * run / kL2LineBytes;
        const double requests = operand.strides.token == operand.shape.size ? lines : step.keys;
        const double hits = step.keys * run / timing_.readRate + requests * timing_.hitRequest;
        const double apart = 1 - Min(cut.team * lines / requests, 1);
        const double fromHbm = step.keys * run * CyclesPerByte(timing_.hbmGigabytesPerSecond, cut.tiling);
        return Max(hits + step.missShare * lines * timing_.missRequest, step.missShare * (fromHbm + apart * hits));
    }

    StepCycles CyclesOf(const Step& step, const AttentionCut& cut) const {
        const AttentionTiling& t = cut.tiling;
        const double scores = step.rows * step.keys;
        const double outputs = step.rows * OutputColumns(call_);
        const double sizes = call_.k.shape.size + call_.v.shape.size;
        const double cube = Ceil(step.rows / kFractalRows) * kFractalRows * step.keys / timing_.halfMacs;
        const bool ringsFit = 12.0 * t.tileRows * t.stepKeys * t.cores < kRingShare * chip_.l2MiB * (1 << 20);
        const double byte = CyclesPerByte(ringsFit ? timing_.l2GigabytesPerSecond : timing_.hbmGigabytesPerSecond, t);

        const double first = Max(Max(cube * call_.k.shape.size, ReadCycles(call_.k, step, cut)),
                                 4 * scores * Max(byte, 1 / timing_.fixpipeRate));
        const double second =
            Max(cube * call_.v.shape.size, 2 * scores / LineRate(timing_) + ReadCycles(call_.v, step, cut));
        const double ownScores = Ceil(step.rows / 2) * step.keys;
        const double softmax = ownScores * kScoreCycles + Ceil(ownScores / kPieceValues) * kPieceHead;
        const double update = outputs * kOutputCycles + kOutputHead;
        // S, P and P V are each written and read once.
        const double traffic = (12 * scores + 8 * outputs + 2 * step.keys * sizes) * byte;
        // Each of the four stages waits for a flag, a load and a store. Two steps are under way at a time.
        const double alone = first + softmax + second + update + 12 * timing_.hitLatency;
        const double cubeCore = first + second + 2 * timing_.hitLatency;
        return {SmoothMaximum(traffic, Max(alone / 2, Max(cubeCore, softmax + update))), SmoothMaximum(traffic, alone)};
    }

    /// Nothing hides the last tile's store, or the merge of a split one.
    double DirectCycles(const Share& share, const AttentionCut& cut) const {
        const double tileShare = share.parts / share.steps;
        const StepCycles warm = DirectCyclesOf({share.rows, share.keys / share.steps, 0}, tileShare, cut);
        const StepCycles cold = DirectCyclesOf({share.rows, share.keys / share.steps, share.missShare}, tileShare, cut);
        const double values = Ceil(share.rows / 2) * OutputColumns(call_);
        const double store = values * (kOutputCyclesInRegisters + 2 / timing_.vectorWriteRate) + timing_.hitLatency;
        const double handOver = 4 * values / timing_.vectorWriteRate + 2 * timing_.hitLatency;
        const double merge =
            values * (4 / timing_.readRate + kOutputCycles) + 2 * (timing_.hitLatency + timing_.readLatency);
        return ((share.steps - 1) * (warm.steady + cold.steady) + warm.alone + cold.alone) / 2 + store +
               (share.helpers != 0 ? handOver + share.helpers * merge : 0);
    }

    /// A step bears `tileShare` of loading a tile's queries and of storing its output.
    StepCycles DirectCyclesOf(const Step& step, double tileShare, const AttentionCut& cut) const {
        const double rows = Ceil(step.rows / kFractalRows) * kFractalRows;
        const double sizes = call_.k.shape.size + OutputColumns(call_);
        // L0A takes each weight once, and Q anew for each base block of keys.
        const double toL0A =
            2 * rows * step.keys * (1 + call_.k.shape.size / double{kStepBaseSide}) / timing_.toL0ARate;
        const double toL0B = 2 * step.keys * sizes / timing_.toL0BRate;
        const double cube = Max(rows * step.keys * sizes / timing_.halfMacs, toL0A + toL0B);
        const double bytes = 2 * sizes * (step.keys + tileShare * step.rows);
        const double reads = Max(ReadCycles(call_.k, step, cut) + ReadCycles(call_.v, step, cut) + 2 * timing_.copyHead,
                                 bytes * CyclesPerByte(timing_.l2GigabytesPerSecond, cut.tiling));

        // These are of one vector core.
        const double scores = Ceil(step.rows / 2) * Max(step.keys, kKeyGranule);
        const double outputs = Ceil(step.rows / 2) * OutputColumns(call_);
        const double drain = 2 * scores / timing_.drainLanes;
        const double softmax = scores * kScoreCyclesInRegisters + kStepHeadInRegisters;
        const double update = outputs * kOutputCyclesInRegisters * (1 + tileShare);
        const double copies = (2 * scores + 4 * outputs) / timing_.localRate;
        // A slot of scores is free again after its Fixpipe, the softmax and two flags.
        const double slots = SlotsFor(call_, cut.tiling, chip_.architecture.capacity.ub).scores;
        const double turn = (drain + softmax + 2 * timing_.hitLatency) / slots;

        const double stages = reads / 2 + cube + drain + softmax + copies + update;
        return {SmoothMaximum(cube, Max(Max(reads, softmax + update), turn)),
                Max(stages, reads) + 4 * timing_.hitLatency + timing_.readLatency};
    }

    const AttentionCall& call_;
    const Chip& chip_;
    ChipTiming timing_;
};

}  // namespace cubekit::detail
