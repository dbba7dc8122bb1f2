// A plan's time on the chip, from the timing model's parameters and with a warm L2. It follows the busiest core, and
// bounds that by what all cores ask of L2 and HBM. It takes a microsecond or two, and serves to rank plans.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <numeric>

#include "cubekit/tiler/task_estimate.hpp"

namespace cubekit::detail {

/// Cycles, unless the name says otherwise.
class Estimate {
public:
    /// `stored` is the problem before any conversion.
    Estimate(const Problem& stored, const Plan& plan, bool hasGraph, const Chip& chip, const ChipTiming& timing)
        : facts_(stored, plan, hasGraph, chip, timing) {}

    double Microseconds() const {
        const double converting = ConversionCycles(facts_);
        const bool isMixed = converting != 0 || facts_.hasGraph || UsesVectorCores(facts_.plan.schedule);
        const double launch = facts_.timing.launchMicroseconds + facts_.timing.startMicroseconds +
                              facts_.timing.dispatchMicroseconds * facts_.t.cores * (isMixed ? 3 : 1);
        return launch + (converting + (facts_.deal.tiles == 0 ? 0 : Multiplying())) / facts_.timing.megahertz;
    }

    /// Of any tiling on as many cores: the conversion, and then the cube units at their peak or one read of the
    /// operands.
    double LeastMicroseconds() const {
        const Problem& problem = facts_.plan.problem;
        const double macs = facts_.deal.tiles * facts_.deal.mean.m * facts_.deal.mean.n * facts_.deal.full.k;
        const double bytes = BytesOfInput(Side::A, problem) + BytesOfInput(Side::B, problem);
        const double product =
            std::max(macs / MacsPerCycle(problem.a.type, facts_.timing) / facts_.t.cores, bytes / facts_.l2Rate);
        return facts_.timing.launchMicroseconds + facts_.timing.startMicroseconds +
               (ConversionCycles(facts_) + product) / facts_.timing.megahertz;
    }

private:
    SplitParts PartsOfSplit() const {
        const KSplit split = facts_.plan.schedule.split;
        const double stretches = StretchCount(facts_.plan.problem, facts_.t, split);
        const uint64_t stretch = StretchLength(facts_.plan.problem, facts_.t, split);
        const double length = std::min<double>(static_cast<double>(stretch), facts_.stored.shape.k) *
                              facts_.deal.full.k / std::max(facts_.stored.shape.k, 1U);
        const double all = facts_.deal.splitTiles * stretches;
        const double share = std::ceil(all / facts_.t.cores);
        if (split == KSplit::Slices) {
            return {share, length, stretches, all / share, stretch};
        }
        const double count = std::fmod(stretches, share) == 0 || facts_.deal.splitTiles == 1 ? 1 : 2;
        const uint64_t apart =
            std::gcd(static_cast<uint64_t>(share), static_cast<uint64_t>(count == 1 ? share : stretches));
        return {count, std::min(length * share, facts_.deal.full.k) / count, std::ceil(stretches / share) + count - 1,
                all / share, apart * stretch};
    }

    /// The vector cores wait for all parts, and share the rows of the split tiles.
    double Adding(const SplitParts& parts) const {
        const double cores = 2.0 * facts_.t.cores;
        const double bands = std::max(std::floor(cores / facts_.deal.splitTiles), 1.0);
        const TaskExtent tile = facts_.deal.largestSplit;
        const TileDrain band = FinishingOf(facts_, std::ceil(tile.m / bands), tile.n, parts.terms, false);
        return 2 * facts_.timing.hitLatency + band.finishingLatency +
               std::max(std::ceil(facts_.deal.splitTiles * bands / cores) * band.finishing,
                        SplitBytes(parts) / facts_.l2Rate);
    }

    /// Of all parts, on one way.
    double SplitBytes(const SplitParts& parts) const {
        const double count = std::min(facts_.deal.splitTiles * parts.terms, parts.cores * parts.count);
        return count * facts_.deal.mean.m * facts_.deal.mean.n * kAccumulatorBytes * SectionsOf(facts_.plan.problem);
    }

    /// The tasks for which the busiest core finds the resident operand gone.
    double Reloads() const {
        const bool keepsA = facts_.plan.schedule.resident == Resident::A;
        const bool followsLanes = (facts_.t.swizzle.direction == SwizzleDirection::Rows) == keepsA;
        const double lanes =
            facts_.t.swizzle.direction == SwizzleDirection::Rows ? facts_.deal.rows : facts_.deal.columns;
        const bool changesEachTime = (keepsA ? facts_.deal.rows : facts_.deal.columns) > 1 &&
                                     (followsLanes ? facts_.t.swizzle.offset > 1 : facts_.t.swizzle.offset < lanes);
        if (facts_.plan.schedule.resident == Resident::None || changesEachTime) {
            return facts_.deal.rounds;
        }
        const double sharers = facts_.plan.schedule.resident == Resident::A ? facts_.deal.columns : facts_.deal.rows;
        const double whole = facts_.deal.tiles - facts_.deal.splitTiles;
        const bool runsEndWithRows =
            std::fmod(whole, facts_.t.cores) == 0 && std::fmod(sharers, facts_.deal.rounds) == 0;
        return 1 + (sharers >= whole || runsEndWithRows ? 0 : std::ceil((facts_.deal.rounds - 1) / sharers));
    }

    /// The busiest core's tasks, as runs of equal ones.
    struct Run {
        TaskExtent extent;
        double count = 0;
        bool keepsResident = false;
        double cores = 0;  ///< That work on such tasks at the same time.
    };

    /// Returns how many runs there are: of full and of smaller tiles, which load the resident operand or keep it, and
    /// the last round.
    uint32_t ListWholeTiles(Run (&runs)[5]) const {
        const TaskExtent largest = facts_.deal.fullTiles != 0 ? facts_.deal.full : facts_.deal.rest;
        const double reloads = Reloads();
        const double others = facts_.deal.rounds - facts_.deal.fullTiles;
        const double fullReloads = std::ceil(reloads * facts_.deal.fullTiles / std::max(facts_.deal.rounds, 1.0));
        const double otherReloads = std::min(reloads - fullReloads, others);
        // Cores with smaller tiles, or with none, leave bandwidth to the busiest.
        const double share = std::min((facts_.deal.mean.m + facts_.deal.mean.n) / (largest.m + largest.n), 1.0);
        uint32_t count = 0;
        for (const Run& run : {Run{facts_.deal.full, fullReloads, false}, Run{facts_.deal.rest, otherReloads, false},
                               Run{facts_.deal.full, facts_.deal.fullTiles - fullReloads, true},
                               Run{facts_.deal.rest, others - otherReloads, true}}) {
            if (run.count > 0) {
                runs[count] = run;
                runs[count++].cores = share * facts_.t.cores;
            }
        }
        const double inLastRound =
            facts_.deal.tiles - facts_.deal.splitTiles - (facts_.deal.rounds - 1) * facts_.t.cores;
        if (count != 0 && inLastRound < facts_.t.cores) {
            const Run last{runs[count - 1].extent, 1, runs[count - 1].keepsResident, share * inLastRound};
            count -= --runs[count - 1].count == 0 ? 1 : 0;
            runs[count++] = last;
        }
        return count;
    }

    /// What all cores ask of L2 and HBM before their last tiles are stored.
    double Streaming(const SplitParts& parts) const {
        const double whole = facts_.deal.tiles - facts_.deal.splitTiles;
        const double tile = facts_.deal.mean.m * facts_.deal.mean.n;
        const bool crossesGm = facts_.CrossesToVectorCores() && !facts_.abilities.groupPaths;
        const double split = facts_.deal.splitTiles != 0 ? SplitBytes(parts) : 0;
        const double stored = whole == 0 ? 0
                                         : BytesOfResult(facts_.stored) -
                                               std::min<double>(facts_.t.cores, whole) * tile * facts_.ResultBytes() +
                                               2 * split;
        const double crossing = crossesGm ? 2 * kAccumulatorBytes * whole * tile * SectionsOf(facts_.plan.problem) : 0;
        const double fromHbm =
            facts_.reuse.missedBytes[0] + facts_.reuse.missedBytes[1] + facts_.reuse.refetchedBytes[0] +
            facts_.reuse.refetchedBytes[1] +
            facts_.timing.writeBackWeight * (facts_.reuse.writtenBytes + facts_.reuse.coldness * split);
        const double inL2 = (facts_.BytesRead(Side::A) + facts_.BytesRead(Side::B) + stored + crossing) / facts_.l2Rate;
        // The two do not overlap perfectly.
        return inL2 * Crowding(fromHbm / facts_.hbmRate / inL2);
    }

    CorePipeline IdleCore() const {
        return {{facts_.plan.switches.LoadsPanels(), facts_.plan.schedule.prefetches, facts_.HasTwoL0(),
                 facts_.t.dbL0C == 2, facts_.plan.switches.unitFlag && facts_.abilities.fixpipe,
                 facts_.plan.problem.bias != DataType::None},
                facts_.timing};
    }

    /// Small tiles overlap one another's copies, so a core with fewer but larger ones may be the last to end.
    double OfMostFullTiles() const {
        const double count = facts_.deal.mostFullTiles;
        if (count <= facts_.deal.fullTiles || count > 2 || facts_.deal.splitTiles != 0) {
            return 0;
        }
        const bool isResident = facts_.plan.schedule.resident != Resident::None;
        const double share = (facts_.deal.mean.m + facts_.deal.mean.n) / (facts_.deal.full.m + facts_.deal.full.n);
        const TaskWork first = TaskOf(facts_, facts_.deal.full, nullptr, share * facts_.t.cores, false);
        const TaskWork later = TaskOf(facts_, facts_.deal.full, nullptr, share * facts_.t.cores, isResident);
        CorePipeline core = IdleCore();
        core.Run(first.tile, first.tiles, count > 1 ? &later.tile : nullptr);
        core.Run(later.tile, (count - 1) * later.tiles, nullptr);
        return core.End();
    }

    double Multiplying() const {
        CorePipeline core = IdleCore();
        Run runs[5];
        TaskWork tasks[std::size(runs)];
        const uint32_t count = ListWholeTiles(runs);
        for (uint32_t i = 0; i < count; ++i) {
            tasks[i] = TaskOf(facts_, runs[i].extent, nullptr, runs[i].cores, runs[i].keepsResident);
        }
        const SplitParts parts = facts_.deal.splitTiles != 0 ? PartsOfSplit() : SplitParts{};
        if (facts_.deal.splitTiles != 0) {
            const TaskExtent tile = facts_.deal.largestSplit;
            const double share = std::min((facts_.deal.mean.m + facts_.deal.mean.n) / (tile.m + tile.n), 1.0);
            const TaskWork part = TaskOf(facts_, {tile.m, tile.n, parts.k}, &parts, share * parts.cores, false);
            core.Run(part.tile, parts.count * part.tiles, count != 0 ? &tasks[0].tile : nullptr);
            core.Occupy(Adding(parts));
        }
        for (uint32_t i = 0; i < count; ++i) {
            core.Run(tasks[i].tile, runs[i].count * tasks[i].tiles, i + 1 < count ? &tasks[i + 1].tile : nullptr);
        }
        const double round = core.End() / std::max(facts_.deal.rounds, 1.0);
        // The experts' tiles are not known in number, so in the last round some cores will be idle.
        const double straggling = DecodesWithExperts(facts_.stored) && facts_.deal.splitTiles == 0 ? round / 3 : 0;
        const double streaming = Streaming(parts) + straggling + std::min(core.Tail(), round);
        // The small share of the core's own time tells apart the plans that memory bounds.
        const double own = std::max(core.End(), OfMostFullTiles());
        return own + 0.9 * std::max(streaming - own, 0.0);
    }

    PlanFacts facts_;
};

}  // namespace cubekit::detail
