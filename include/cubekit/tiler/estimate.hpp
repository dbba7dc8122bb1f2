// A plan's time on the chip in closed form, from the timing model's parameters and with a warm L2. It takes a fraction
// of a microsecond, and serves to rank plans.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/tiler/block_shortlist.hpp"
#include "cubekit/tiler/chains.hpp"

namespace cubekit::detail {

/// Cycles, unless the name says otherwise.
class Estimate {
public:
    /// `stored` is the problem before any conversion.
    Estimate(const Problem& stored, const Plan& plan, bool hasGraph, const Chip& chip, const ChipTiming& timing)
        : stored_(stored),
          plan_(plan),
          t_(plan.tiling),
          chip_(chip),
          timing_(timing),
          hasGraph_(hasGraph),
          bytes_(BitsOf(plan.problem.a.type) / 8.0) {
        const Problem& problem = plan.problem;
        const GemmCoord shape = ResultShape(problem);
        const double groups = std::max(problem.groups.count, 1U);
        tileRows_ = ExpectedTileRows(problem, t_.single.m);
        tileColumns_ = CeilDiv(shape.n, t_.single.n);
        full_ = {static_cast<double>(std::min(t_.single.m, shape.m)),
                 static_cast<double>(std::min(t_.single.n, shape.n)),
                 shape.k / (problem.groups.kind == Grouping::AlongK ? groups : 1)};
        tiles_ = problem.groups.Results() * tileRows_ * tileColumns_;
        mean_ = {shape.m / std::max(tileRows_, 1.0), shape.n / std::max(tileColumns_, 1.0), full_.k};
        if (problem.groups.kind == Grouping::AlongM) {
            const double allRows = PlannedTileRows(problem, t_.single.m);
            tileRows_ = std::max(tileRows_, 1.0);
            tiles_ = allRows * tileColumns_;
            mean_.m = shape.m / std::max(allRows, 1.0);
            full_.m = std::min(full_.m, 1.5 * mean_.m);
        }
    }

    double Microseconds() const {
        const double converting = Converting();
        const bool isMixed = converting != 0 || hasGraph_ || UsesVectorCores(plan_.schedule);
        const double launch = timing_.launchMicroseconds + timing_.dispatchMicroseconds * t_.cores * (isMixed ? 3 : 1);
        return launch + (converting + (tiles_ == 0 ? 0 : Multiplying())) / chip_.megahertz;
    }

private:
    struct Extent {
        double m, n, k;
    };

    static double Padded(double extent) { return std::ceil(extent / kFractalRows) * kFractalRows; }
    double BytesPerCycle(double gigabytesPerSecond) const { return gigabytesPerSecond * 1000 / chip_.megahertz; }

    double BytesOfInput(Side side, const Problem& problem) const {
        const Storage& storage = StorageOf(side, problem);
        const double outer = side == Side::A ? problem.shape.m : problem.shape.n;
        const double used =
            problem.groups.count * (problem.groups.kind == Grouping::AlongM
                                        ? 1 - std::exp(-1.0 * problem.shape.m / std::max(problem.groups.count, 1U))
                                        : 1);
        const double bits = BitsOf(storage.type) + (problem.IsScaled() ? 8.0 / kMxBlock : 0);
        return outer * problem.shape.k * bits / 8 * (storage.groupStride != 0 ? used : 1);
    }

    double BytesOfResult() const {
        return 1.0 * stored_.groups.Results() * stored_.shape.m * ResultShape(stored_).n * BitsOf(stored_.c.type) / 8;
    }

    /// The share of the operands that the launch before has not left in L2.
    double Coldness() const {
        if (DecodesWithExperts(stored_)) {
            return 1;
        }
        const double all = BytesOfInput(Side::A, stored_) + BytesOfInput(Side::B, stored_) + BytesOfResult() +
                           static_cast<double>(Nd2NzBytes(stored_.a, stored_.b, plan_.problem));
        return std::clamp(2 * (all / (chip_.l2MiB * 1048576.0) - 1), 0.0, 1.0);
    }

    /// The share of an operand's lines that a core finds another reading.
    double Sharing(Side side, double panels) const {
        if (plan_.schedule.split == KSplit::Slices || plan_.schedule.resident != Resident::None) {
            panels *= StretchCount(plan_.problem, t_, KSplit::Slices);
        }
        const bool byRows = t_.swizzle.direction == SwizzleDirection::Rows;
        const double together = std::min<double>(t_.cores, tileRows_ * tileColumns_);
        const double across = std::min({byRows ? tileRows_ : tileColumns_, together, 1.0 * t_.swizzle.offset});
        const double along = std::min(together / across, byRows ? tileColumns_ : tileRows_);
        const double sharers = (side == Side::A) == byRows ? along : together / along;
        return std::max(1 - (plan_.switches.kReorder ? panels : 1) / sharers, 0.0);
    }

    /// One copy to L1.
    ReadCost Copying(Side side, double outer, double k, double panels, double coldness) const {
        const Storage& storage = StorageOf(side, plan_.problem);
        const StridedMatrix extent = MatrixOf(side, plan_.problem.shape, storage);
        const bool isKInner = (side == Side::A) != storage.transposed;
        const OperandTiling sizes = TilingOf(side, plan_);
        const bool isNz = storage.format != Format::Nd;
        const uint32_t stepK = sizes.baseK * (plan_.switches.LoadsPanels() ? sizes.stepK : 1);
        const uint64_t pitch = isNz ? extent.pitch * kBlockBytes : BytesOf(storage.type, extent.pitch);
        const uint64_t step = isNz ? uint64_t{isKInner ? sizes.baseOuter : stepK} * kBlockBytes
                                   : BytesOf(storage.type, isKInner ? stepK : sizes.baseOuter);
        const double rowBytes = (isKInner ? k : outer) * bytes_;
        const double rows = isKInner ? outer : k;
        const double bytes = rows * rowBytes;
        const bool isOneRun = !isNz && pitch % kBlockBytes == 0 && rowBytes >= static_cast<double>(pitch);
        const double runs = isOneRun ? 1 : isNz ? rowBytes / kBlockBytes : rows;
        const uint64_t alignment = CommonAlignment(pitch, step);
        // Along K a task meets every offset within a line. Along M or N it has one, and the worst decides.
        const double requests = isKInner || isNz || isOneRun
                                    ? bytes / kL2LineBytes + runs * (1 - static_cast<double>(alignment) / kL2LineBytes)
                                    : runs * MostLines(rowBytes, alignment);
        const double rate = isNz || isOneRun ? timing_.readRate : Nd2NzRate(CommonAlignment(pitch), timing_);
        const double misses = coldness / (side == Side::A ? tileColumns_ : tileRows_);
        const double carried = bytes + (isNz || isOneRun ? 0 : runs * SpareBytes(rowBytes, alignment, timing_));
        const double moving =
            carried / rate + std::max(requests, runs) * (timing_.hitRequest + misses * timing_.missRequest);
        return {timing_.copyHead + moving * (1 + timing_.sameLineDelay * Sharing(side, panels)), carried};
    }

    /// Rows of C, or of a crossing, on their way out of a core.
    double Storing(double m, double n, bool isFixpipe, bool isResult) const {
        const Storage& c = stored_.c;
        const uint64_t pitch = BytesOf(c.type, PitchOf(c, stored_.shape.m, ResultShape(stored_).n));
        const uint64_t alignment = isResult && c.format == Format::Nd ? CommonAlignment(pitch) : kL2LineBytes;
        const double rowBytes = n * (isResult ? BitsOf(c.type) / 8 : kAccumulatorBytes);
        const double rate =
            isFixpipe ? FixpipeRate(alignment, timing_) : PlainRate(timing_.vectorWriteRate, alignment, timing_);
        return timing_.copyHead +
               m * std::max(rowBytes / rate, std::ceil(rowBytes / kL2LineBytes) * timing_.hitRequest);
    }

    /// A vector core's time for m x n sums of `terms` terms.
    double Finishing(double m, double n, double terms) const {
        constexpr double kCyclesPerRepeat = 2.2;  // With a bank conflict and a barrier.
        const double repeats = m * std::ceil(n / 64) * SectionsOf(plan_.problem);
        const double operations = (hasGraph_ ? 8 : 1) + terms - 1;
        const double working = chip_.architecture.abilities.registers ? (hasGraph_ ? 8 : 2.5) + 2.5 * (terms - 1)
                                                                      : operations * kCyclesPerRepeat;
        const double fetching =
            terms == 1 && IsDirect() ? 0 : terms * (timing_.copyHead + repeats * 256 / LineRate(timing_));
        return std::max({repeats * working, fetching, Storing(m, n, false, true)});
    }

    /// Whole tiles reach the vector cores without crossing GM.
    bool IsDirect() const { return chip_.architecture.abilities.groupPaths; }

    double ReadLatency() const { return timing_.hitLatency + timing_.readLatency; }

    /// The cycles from one Mmad to the next.
    double Step(double mac, double m, double n, double baseK) const {
        const double staging = StagingCycles(Padded(m), Padded(n), plan_.problem, timing_) * baseK;
        const double fractalsK = chip_.architecture.abilities.gridLoads ? 1 : baseK * bytes_ / kBlockBytes;
        const double issuing = timing_.issue * (std::min(Padded(m) / kFractalRows, fractalsK) +
                                                std::min(Padded(n) / kFractalRows, fractalsK) + 7);
        const double inTurn = mac + staging + timing_.localLatency + timing_.mmadLatency;
        // An Mmad of few fractals needs a barrier before the next.
        const bool waits = std::floor(m / kFractalRows) * std::floor(n / kFractalRows) < kSelfOrderingFractals;
        return std::max({mac + (waits ? timing_.mmadLatency : 0), staging, issuing,
                         t_.dbL0A == 2 && t_.dbL0B == 2 ? inTurn / 2 : inTurn});
    }

    /// One operand's panels, on their way to L1 for one tile.
    struct Feed {
        double panels;
        double copy;      ///< Of one panel.
        double products;  ///< How long the cube unit takes over one.
        double loading;   ///< Of all, with their scales, and less what stays in L1.
        double bytes;
        double head;        ///< Of the first.
        double roundTrips;  ///< `loading`, with the latency of each panel.
    };

    Feed FeedOf(Side side, double outer, double k, double step, double coldness) const {
        const OperandTiling sizes = TilingOf(side, plan_);
        const double baseK = std::min<double>(k, t_.base.k);
        const double panelK = std::min(k, baseK * (plan_.switches.LoadsPanels() ? sizes.stepK : 1));
        const double panels = std::ceil(k / panelK);
        const ReadCost copy = Copying(side, outer, panelK, panels, coldness);
        const double share = IsResident(side, plan_) ? ReloadShare(side) : 1;
        const double spanK = std::min(k, 1.0 * sizes.scaleK * sizes.stepK * baseK);
        const double spans = std::ceil(k / spanK);
        const ReadCost scales =
            sizes.copiesScales ? ScaleReadCost(side, plan_.problem, outer, spanK, timing_) : ReadCost{};
        const double loading =
            share * (copy.cycles * k / panelK + timing_.copyHead * (panels - k / panelK) + spans * scales.cycles);
        const double spare = copy.bytes - outer * panelK * bytes_;
        // At the start all cores load at once, and what no other reads with them may come from HBM.
        const double together = t_.cores * (copy.bytes + scales.bytes);
        const double burst =
            std::max(together / BytesPerCycle(timing_.l2GigabytesPerSecond),
                     together * coldness * (1 - Sharing(side, panels)) / BytesPerCycle(timing_.hbmGigabytesPerSecond));
        return {panels,
                copy.cycles,
                step * panelK / baseK,
                loading,
                share * outer * k * bytes_ + share * (spare * panels + spans * scales.bytes),
                std::max(copy.cycles + scales.cycles, IsTunedFinely(chip_) ? burst : 0),
                loading + share * panels * ReadLatency()};
    }

    /// Copies run in order, so short panels wait behind each long one, and then come in only as fast as two slots
    /// allow.
    double Queueing(const Feed& longer, const Feed& shorter) const {
        const double waiting = shorter.panels - longer.panels;
        return longer.loading + waiting * (ReadLatency() + shorter.copy + shorter.products) / 2;
    }

    Chains Task(Extent task, bool isPart, double coldness) const {
        const double m = std::min<double>(task.m, t_.base.m);
        const double n = std::min<double>(task.n, t_.base.n);
        const double k = std::max(task.k, 1.0);
        const double baseK = std::min<double>(k, t_.base.k);
        const double mac =
            timing_.mmadHead + Padded(m) * Padded(n) * baseK / MacsPerCycle(plan_.problem.a.type, timing_);
        const double step = Step(mac, m, n, baseK);
        const Feed a = FeedOf(Side::A, m, k, step, coldness);
        const Feed b = FeedOf(Side::B, n, k, step, coldness);

        Chains tile;
        tile.computing = step * k / baseK;
        tile.loading = a.loading + b.loading;
        tile.bytes = a.bytes + b.bytes;
        tile.head = ReadLatency() + a.head + b.head;
        tile.tail = std::min(tile.computing, std::min(a.products, b.products) + ReadLatency());
        double stalled = 0;
        for (const Side side : {Side::A, Side::B}) {
            const double round = (side == Side::A ? a : b).roundTrips;
            stalled = std::max(stalled, TilingOf(side, plan_).L1Slots() == 1 ? round : (round - tile.computing) / 2);
        }
        if (IsTunedFinely(chip_) && plan_.schedule.resident == Resident::None) {
            tile.loading = std::max(tile.loading, a.panels < b.panels ? Queueing(a, b) : Queueing(b, a));
        }
        const bool crosses = isPart || hasGraph_ || plan_.schedule.vectorStores;
        const bool goesToUb = crosses && !isPart && IsDirect();
        const double store = goesToUb ? m * Padded(n) / timing_.drainLanes : Storing(m, n, true, !crosses);
        const double finishing = crosses && !isPart ? Finishing(m / 2, n, 1) / SectionsOf(plan_.problem) : 0;
        const double exposed = t_.dbL0C == 2             ? 0
                               : plan_.switches.unitFlag ? std::max(store - 2 * mac, 0.0)
                                                         : store + timing_.hitLatency;
        tile.computing += stalled + exposed;
        // Loads run ahead of a store only until L1 is full.
        tile.loading += std::max(exposed - tile.head, 0.0);
        // The two UBs keep as much room for tiles as L0C has. With no slot to spare, Fixpipe and they take turns.
        const bool takesTurns =
            goesToUb && 2 * SectionsOf(plan_.problem) * AccumulatorBytes(t_) > chip_.architecture.capacity.l0c;
        tile.storing = takesTurns ? store + finishing + 2 * timing_.hitLatency : std::max(store, finishing);
        tile.lastStore = store + timing_.hitLatency + (finishing != 0 ? finishing + 4 * timing_.hitLatency : 0);
        tile.head -= exposed;  // The last store is counted apart.
        tile.bytes += m * n * (crosses && !goesToUb ? 8 : 0) + m * n * BitsOf(stored_.c.type) / 8;
        Chains whole;
        whole.Add(tile, std::ceil(task.m / t_.base.m) * std::ceil(task.n / t_.base.n) * SectionsOf(plan_.problem));
        return whole;
    }

    /// The share of a core's tasks that find another part of the resident operand.
    double ReloadShare(Side side) const {
        const double run = std::ceil(tiles_ / t_.cores);
        return std::min((run - 1) / (side == Side::A ? tileColumns_ : tileRows_) + (run > 1 ? 0.3 : 0), run) / run;
    }

    double Multiplying() const {
        const KSplit split = plan_.schedule.split;
        const double cores = t_.cores;
        const double coldness = Coldness();
        const double splitTiles = split == KSplit::None     ? 0
                                  : split == KSplit::Stream ? std::fmod(tiles_, cores)
                                                            : tiles_;
        const double rounds = std::ceil((tiles_ - splitTiles) / cores);
        Chains core;
        double adding = 0;
        double bytes = 0;
        double straggling = 0;
        if (splitTiles != 0) {
            const double stretches = StretchCount(plan_.problem, t_, split);
            const double length = std::min<double>(StretchLength(plan_.problem, t_, split), stored_.shape.k) * full_.k /
                                  std::max(stored_.shape.k, 1U);
            const double share = std::ceil(splitTiles * stretches / cores);
            const bool isStream = split == KSplit::Stream;
            const double parts = !isStream ? share : std::fmod(stretches, share) == 0 ? 1 : 2;
            const Chains part = Task({full_.m, full_.n, length * share / parts}, true, coldness);
            core.Add(part, parts);
            bytes = part.bytes * parts * splitTiles * stretches / share;
            const double terms = isStream ? std::ceil(stretches / share) + parts - 1 : stretches;
            const double bands = std::max(std::floor(2 * cores / splitTiles), 1.0);
            adding =
                4 * timing_.hitLatency + (terms - 1) * timing_.readLatency +
                std::ceil(splitTiles * bands / (2 * cores)) * Finishing(std::ceil(full_.m / bands), full_.n, terms);
        }
        const double addedAt = splitTiles != 0 ? core.Total() + adding : 0;
        if (rounds != 0) {
            const Chains mean = Task(mean_, false, coldness);
            // Of several rounds, the busiest core gets more than its share of the full tiles.
            const double fullRounds = std::ceil(std::sqrt(rounds));
            core.Add(mean_.m == full_.m && mean_.n == full_.n ? mean : Task(full_, false, coldness), fullRounds);
            core.Add(mean, rounds - fullRounds);
            bytes += mean.bytes * (tiles_ - splitTiles);
            // The experts' tiles are not known in number, so in the last round some cores will be idle.
            straggling = DecodesWithExperts(stored_) && split == KSplit::None ? mean.Total() / 3 : 0;
        }
        const double fromHbm =
            coldness * (BytesOfInput(Side::A, plan_.problem) + BytesOfInput(Side::B, plan_.problem) + BytesOfResult());
        const double reading = fromHbm / BytesPerCycle(timing_.hbmGigabytesPerSecond);
        const double streaming = std::max(bytes / BytesPerCycle(timing_.l2GigabytesPerSecond), reading);
        // Loads that only just keep up stall the cube unit at each miss, since one core takes most of those.
        const double tight = std::max(0.3 * core.computing - std::abs(core.loading - core.computing), 0.0);
        // Under K reorder, cores that share an operand ask HBM for all of it at the start of their tiles.
        const bool bursts = plan_.switches.kReorder && tileRows_ > 1 && tileColumns_ > 1;
        const double margin =
            !IsTunedFinely(chip_) ? 0 : (0.03 + 0.2 * coldness) * tight + (bursts ? 0.05 * reading : 0);
        // The small share of the cores' own time tells apart the plans that memory bounds.
        return margin + std::max({core.Total(), addedAt,
                                  streaming + straggling + core.tail + core.lastStore + (rounds == 0 ? adding : 0) +
                                      0.05 * core.Total()});
    }

    double Converting() const {
        constexpr double kPieceBytes = 32768;
        double cycles = 0;
        for (const Side side : {Side::A, Side::B}) {
            if (StorageOf(side, stored_).format != StorageOf(side, plan_.problem).format) {
                const double out = BytesOfInput(side, plan_.problem);
                const double in = BytesOfInput(side, stored_);
                const double own = std::max(out / (2 * t_.cores), std::min(out, kPieceBytes));
                cycles += std::max({own / PlainRate(LineRate(timing_), 1, timing_),
                                    (in + out) / BytesPerCycle(timing_.l2GigabytesPerSecond),
                                    Coldness() * (in + out) / BytesPerCycle(timing_.hbmGigabytesPerSecond)});
            }
        }
        return cycles == 0 ? 0 : cycles + kPieceBytes / timing_.vectorWriteRate + 5 * timing_.hitLatency;
    }

    const Problem& stored_;
    const Plan& plan_;
    const Tiling& t_;
    const Chip& chip_;
    const ChipTiming& timing_;
    bool hasGraph_;
    double bytes_;     ///< Of an input's element.
    double tileRows_;  ///< Of one group.
    double tileColumns_;
    double tiles_;
    Extent full_{};
    Extent mean_{};
};

}  // namespace cubekit::detail
