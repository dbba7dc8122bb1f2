// A plan's time on the chip in closed form, from the timing model's parameters and with a warm L2. It takes a fraction
// of a microsecond, and serves to rank plans.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/config/conversion.hpp"
#include "cubekit/tiler/block_shortlist.hpp"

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

    /// Of tasks that one core runs back to back. The two chains overlap but for their ends.
    struct Chains {
        double computing = 0;
        double loading = 0;
        double storing = 0;  ///< By Fixpipe or the vector cores, whichever is slower.
        double head = 0;     ///< The first panels' way in.
        double tail = 0;     ///< The last panels' products.
        double lastStore = 0;
        double bytes = 0;  ///< Through L2.

        void Add(const Chains& task, double count) {
            if (count > 0) {
                *this = {computing + count * task.computing,
                         loading + count * task.loading,
                         storing + count * task.storing,
                         head != 0 ? head : task.head,
                         task.tail,
                         task.lastStore,
                         bytes + count * task.bytes};
            }
        }

        double Total() const {
            return std::max({head + computing, loading + tail, head + storing - lastStore}) + lastStore;
        }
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
        return outer * problem.shape.k * BitsOf(storage.type) / 8 * (storage.groupStride != 0 ? used : 1);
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
    double Copying(Side side, double outer, double k, double panels, double coldness) const {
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
        const double moving =
            bytes / rate + std::max(requests, runs) * (timing_.hitRequest + misses * timing_.missRequest);
        const bool hasSmallPages = BytesOfInput(side, plan_.problem) <= kMaxSmallPagedBytes &&
                                   StorageOf(side, stored_).format == storage.format;
        const double pages =
            std::max(runs * std::min(static_cast<double>(pitch) / kSmallPageBytes, 1.0), bytes / kSmallPageBytes);
        return timing_.copyHead + (hasSmallPages ? pages * timing_.smallPageWalk : 0) +
               moving * (1 + timing_.sameLineDelay * Sharing(side, panels));
    }

    /// Rows of C, or of a crossing, on their way out of a core.
    double Storing(double m, double n, bool isFixpipe, bool isResult) const {
        const Storage& c = stored_.c;
        const uint64_t pitch = BytesOf(c.type, PitchOf(c, stored_.shape.m, ResultShape(stored_).n));
        const uint64_t alignment = isResult && c.format == Format::Nd ? CommonAlignment(pitch) : kL2LineBytes;
        const double rowBytes = n * (isResult ? BitsOf(c.type) / 8 : kAccumulatorBytes);
        const double rate =
            isFixpipe ? FixpipeRate(alignment, timing_) : PlainRate(timing_.vectorWriteRate, alignment, timing_);
        const double pages = isResult && BytesOfResult() <= kMaxSmallPagedBytes
                                 ? m * std::min(static_cast<double>(pitch) / kSmallPageBytes, 1.0)
                                 : 0;
        return timing_.copyHead + pages * timing_.smallPageWalk +
               m * std::max(rowBytes / rate, std::ceil(rowBytes / kL2LineBytes) * timing_.hitRequest);
    }

    /// A vector core's time for m x n sums of `terms` terms.
    double Finishing(double m, double n, double terms) const {
        constexpr double kCyclesPerRepeat = 2.2;  // With a bank conflict and a barrier.
        const double repeats = m * std::ceil(n / 64) * SectionsOf(plan_.problem);
        const double operations = (hasGraph_ ? 8 : 1) + terms - 1;
        return std::max({repeats * operations * kCyclesPerRepeat,
                         terms * (timing_.copyHead + repeats * 256 / LineRate(timing_)), Storing(m, n, false, true)});
    }

    Chains Task(Extent task, bool isPart, double coldness) const {
        const double m = std::min<double>(task.m, t_.base.m);
        const double n = std::min<double>(task.n, t_.base.n);
        const double k = std::max(task.k, 1.0);
        const double baseK = std::min<double>(k, t_.base.k);
        const double macs = timing_.halfMacs * (bytes_ == 4 ? 0.25 : 2 / bytes_);
        const double mac = timing_.mmadHead + Padded(m) * Padded(n) * baseK / macs;
        const double staging = (Padded(m) / timing_.toL0ARate + Padded(n) / timing_.toL0BRate) * baseK * bytes_;
        const double fractalsK = baseK * bytes_ / kBlockBytes;
        const double issuing = timing_.issue * (std::min(Padded(m) / kFractalRows, fractalsK) +
                                                std::min(Padded(n) / kFractalRows, fractalsK) + 7);
        const double inTurn = mac + staging + timing_.localLatency;
        const double step = std::max({mac, staging, issuing, t_.dbL0A == 2 && t_.dbL0B == 2 ? inTurn / 2 : inTurn});

        Chains tile;
        tile.computing = step * k / baseK;
        tile.tail = tile.computing;
        tile.head = timing_.hitLatency;
        double stalled = 0;
        for (const Side side : {Side::A, Side::B}) {
            const OperandTiling sizes = TilingOf(side, plan_);
            const double panelK = std::min(k, baseK * (plan_.switches.LoadsPanels() ? sizes.stepK : 1));
            const double outer = side == Side::A ? m : n;
            const double panels = std::ceil(k / panelK);
            const double copy = Copying(side, outer, panelK, panels, coldness);
            const double share = IsResident(side, plan_) ? ReloadShare(side) : 1;
            const double all = share * (copy * k / panelK + timing_.copyHead * (panels - k / panelK));
            tile.loading += all;
            tile.bytes += share * outer * k * bytes_;
            tile.head += copy;
            tile.tail = std::min(tile.tail, step * panelK / baseK + timing_.hitLatency);
            const double round = all + share * panels * timing_.hitLatency;
            stalled = std::max(stalled, sizes.L1Slots() == 1 ? round : (round - tile.computing) / 2);
        }
        const bool crosses = isPart || hasGraph_ || plan_.schedule.vectorStores;
        const double store = Storing(m, n, true, !crosses);
        const double finishing = crosses && !isPart ? Finishing(m / 2, n, 1) / SectionsOf(plan_.problem) : 0;
        const double exposed = t_.dbL0C == 2             ? 0
                               : plan_.switches.unitFlag ? std::max(store - 2 * mac, 0.0)
                                                         : store + timing_.hitLatency;
        tile.computing += stalled + exposed;
        // Loads run ahead of a store only until L1 is full.
        tile.loading += std::max(exposed - tile.head, 0.0);
        tile.storing = std::max(store, finishing);
        tile.lastStore = store + timing_.hitLatency + (finishing != 0 ? finishing + 4 * timing_.hitLatency : 0);
        tile.head -= exposed;  // The last store is counted apart.
        tile.bytes += m * n * (crosses ? 8 : 0) + m * n * BitsOf(stored_.c.type) / 8;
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
            adding = 4 * timing_.hitLatency + std::ceil(splitTiles * bands / (2 * cores)) *
                                                  Finishing(std::ceil(full_.m / bands), full_.n, terms);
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
        const double streaming = std::max(bytes / BytesPerCycle(timing_.l2GigabytesPerSecond),
                                          fromHbm / BytesPerCycle(timing_.hbmGigabytesPerSecond));
        // The small share of the cores' own time tells apart the plans that memory bounds.
        return std::max(
            {core.Total(), addedAt,
             streaming + straggling + core.tail + core.lastStore + (rounds == 0 ? adding : 0) + 0.05 * core.Total()});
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
