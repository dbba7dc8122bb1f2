// How a plan's tiles fall on the cores: what the busiest one gets, and which of them read the same lines at once.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "cubekit/arch/chip.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/config/work.hpp"
#include "cubekit/tiler/expected_groups.hpp"

namespace cubekit::detail {

struct TaskExtent {
    double m = 0;
    double n = 0;
    double k = 0;
};

struct TileDeal {
    explicit TileDeal(const Plan& plan) {
        const Problem& problem = plan.problem;
        const Tiling& t = plan.tiling;
        const GemmCoord shape = ResultShape(problem);
        const double groups = std::max(problem.groups.count, 1U);
        const bool isRagged = problem.groups.kind == Grouping::AlongM;
        rows = std::max(ExpectedTileRows(problem, t.single.m), 1.0);
        columns = CeilDiv(shape.n, t.single.n);
        const double allRows = isRagged ? PlannedTileRows(problem, t.single.m)
                                        : 1.0 * problem.groups.Results() * CeilDiv(shape.m, t.single.m);
        tiles = allRows * columns;
        full = {1.0 * std::min(t.single.m, shape.m), 1.0 * std::min(t.single.n, shape.n),
                shape.k / (problem.groups.kind == Grouping::AlongK ? groups : 1)};
        mean = {shape.m / std::max(isRagged ? allRows : rows, 1.0), shape.n / std::max(columns, 1.0), full.k};
        full.m = isRagged ? std::min(full.m, 1.5 * mean.m) : full.m;
        const KSplit split = plan.schedule.split;
        splitTiles = split == KSplit::None ? 0 : split == KSplit::Stream ? std::fmod(tiles, t.cores) : tiles;
        rounds = std::ceil((tiles - splitTiles) / t.cores);
        largestSplit = full;
        // Unless the tiles are counted, the busiest core is taken to get somewhat more than its share of the full ones.
        fullTiles = std::ceil(std::sqrt(rounds));
        rest = mean;
        if (mean.m == full.m && mean.n == full.n) {
            fullTiles = rounds;
        } else if (!isRagged && tiles != 0 && tiles <= kMostCounted && t.cores <= kMaxCubeCores) {
            Count(plan, shape);
        } else if (!isRagged) {
            // A run stays in its lane, and so does a core whose turn always falls on the same one.
            const bool byRows = t.swizzle.direction == SwizzleDirection::Rows;
            const double lanes = byRows ? rows : columns;
            if (plan.schedule.resident != Resident::None ||
                (t.swizzle.offset >= lanes && std::fmod(t.cores, lanes) == 0)) {
                (byRows ? rest.m : rest.n) = byRows ? full.m : full.n;
            }
        }
    }

    double rows;  ///< Of tiles, in one group.
    double columns;
    double tiles;
    double splitTiles;
    double rounds;  ///< Of whole tiles.
    TaskExtent full;
    TaskExtent mean;
    TaskExtent largestSplit;
    double fullTiles;  ///< Of the busiest core. Its other tiles have the mean extent `rest`.
    TaskExtent rest;
    double mostFullTiles = 0;  ///< Of any core, if the tiles are counted.

private:
    static constexpr double kMostCounted = 256;

    struct Share {
        double weight = 0;
        double fullTiles = 0;
        double others = 0;
        double m = 0;  ///< The sum over those others, as is the next.
        double n = 0;
    };

    /// Walks the tiles in the order of the scheduler.
    void Count(const Plan& plan, GemmCoord shape) {
        const Tiling& t = plan.tiling;
        const bool byRows = t.swizzle.direction == SwizzleDirection::Rows;
        const auto across = static_cast<uint32_t>(byRows ? rows : columns);
        const auto along = static_cast<uint32_t>(byRows ? columns : rows);
        const TaskExtent edge{shape.m - (rows - 1) * full.m, shape.n - (columns - 1) * full.n};
        const auto whole = static_cast<uint32_t>(tiles - splitTiles);
        const bool takesRuns = plan.schedule.resident != Resident::None;
        Share shares[kMaxCubeCores];
        largestSplit = {0, 0, full.k};
        uint32_t index = 0;
        uint32_t core = 0;
        const auto deal = [&](bool isLastRow, bool isLastColumn) {
            const double m = isLastRow ? edge.m : full.m;
            const double n = isLastColumn ? edge.n : full.n;
            if (index >= whole) {
                largestSplit = m * n > largestSplit.m * largestSplit.n ? TaskExtent{m, n, full.k} : largestSplit;
                return;
            }
            while (takesRuns && (index + 1) * t.cores > whole * (core + 1)) {
                ++core;
            }
            Share& share = shares[core];
            // A tile's time goes with its area or with its sides, as the cube unit or the copies bound it.
            share.weight += m * n * (full.m + full.n) + (m + n) * full.m * full.n;
            if (m == full.m && n == full.n) {
                mostFullTiles = std::max(mostFullTiles, ++share.fullTiles);
            } else {
                share = {share.weight, share.fullTiles, share.others + 1, share.m + m, share.n + n};
            }
            ++index;
            core = takesRuns ? core : core + 1 == t.cores ? 0 : core + 1;
        };
        for (uint32_t group = 0; group < plan.problem.groups.Results(); ++group) {
            bool isForward = true;
            for (uint32_t first = 0, end = 0; first < across; first = end, isForward = !isForward) {
                end = first + std::min(t.swizzle.offset, across - first);
                for (uint32_t stop = 0; stop < along; ++stop) {
                    const bool isLastStop = stop == (isForward ? along - 1 : 0);
                    for (uint32_t lane = first; lane < end; ++lane) {
                        deal(byRows ? lane + 1 == across : isLastStop, byRows ? isLastStop : lane + 1 == across);
                    }
                }
            }
        }
        const Share& most = *std::max_element(shares, shares + t.cores,
                                              [](const Share& x, const Share& y) { return x.weight < y.weight; });
        fullTiles = most.fullTiles;
        rounds = most.fullTiles + most.others;
        rest = most.others != 0 ? TaskExtent{most.m / most.others, most.n / most.others, full.k} : full;
    }
};

/// The cores that read one part of an operand in the same round.
struct Sharers {
    double count = 1;
    double orders = 1;         ///< In how many different orders they take K.
    double lead = 1;           ///< The share of the part that the foremost of them reads before any other.
    double neighboursLag = 0;  ///< The share of K by which the core of the next part starts later.
};

/// Under K reorder, core c starts at panel c modulo `phases`. So many neighbouring cores, `cuts`, share the K of a
/// tile.
inline Sharers SharersOf(Side side, const Plan& plan, const TileDeal& deal, uint32_t phases, uint32_t cuts) {
    const Tiling& t = plan.tiling;
    const bool byRows = t.swizzle.direction == SwizzleDirection::Rows;
    const bool isLane = (side == Side::A) == byRows;  // A lane of a band keeps its part of this operand.
    const double together = std::clamp<double>(1.0 * t.cores / cuts, 1, std::max(deal.rows * deal.columns, 1.0));
    const double stops = byRows ? deal.columns : deal.rows;
    const double lanes = std::min({byRows ? deal.rows : deal.columns, together, 1.0 * t.swizzle.offset});
    const double along = std::min(together / lanes, stops);
    // The cores that share a part, and the distance between their numbers.
    double sharers = isLane ? along : together / along;
    auto distance = static_cast<uint32_t>(isLane ? lanes : 1);
    if (plan.schedule.resident != Resident::None && deal.rounds > 1) {
        // Runs that start in one lane load its operand together. They meet in the streamed one only if they start at
        // the same stop, and walk the same way.
        const double runsInLane = stops / (deal.tiles - deal.splitTiles) * t.cores;
        const double apart = 2 * runsInLane;
        sharers = isLane                       ? std::clamp<double>(runsInLane, 1, t.cores)
                  : apart == std::floor(apart) ? std::ceil(t.cores / apart)
                                               : 1;
        distance = isLane ? 1 : static_cast<uint32_t>(apart);
    }
    distance = std::max(distance, 1U) * cuts;
    const auto period = phases / std::gcd(phases, distance);
    const double orders = std::min<double>(period, sharers);
    return {sharers, orders, std::max(1 - (sharers - 1) * distance / phases, 1 / orders),
            std::fmod((isLane ? 1 : lanes) * cuts, phases) / phases};
}

}  // namespace cubekit::detail
