// A plan on a chip, with what every part of its estimate needs to know of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/tiler/l2_reuse.hpp"

namespace cubekit::detail {

inline double InFractals(double extent) { return std::ceil(extent / kFractalRows) * kFractalRows; }

struct PlanFacts {
    /// `asStored` is the problem before any conversion. The arguments outlive it.
    PlanFacts(const Problem& asStored, const Plan& planned, bool endsInGraph, const Chip& target,
              const ChipTiming& rates)
        : stored(asStored),
          plan(planned),
          t(planned.tiling),
          chip(target),
          abilities(target.architecture.abilities),
          timing(rates),
          hasGraph(endsInGraph),
          deal(planned),
          reuse(asStored, planned, deal, target),
          l2Rate(rates.l2GigabytesPerSecond * 1000 / rates.megahertz),
          hbmRate(rates.hbmGigabytesPerSecond * 1000 / rates.megahertz) {}

    bool HasTwoL0() const { return t.dbL0A == 2 && t.dbL0B == 2; }
    double ElementBytes() const { return BitsOf(plan.problem.a.type) / 8.0; }
    double ResultBytes() const { return BitsOf(stored.c.type) / 8.0; }
    bool CrossesToVectorCores() const { return hasGraph || plan.schedule.vectorStores; }

    /// Whether the tiles beside a core's are computed at the same time.
    bool HasNeighbours() const {
        return deal.tiles > 1 && (plan.schedule.resident == Resident::None || deal.rounds <= 1);
    }

    /// All that the cores read of an operand.
    double BytesRead(Side side) const {
        const double once = (side == Side::A ? deal.mean.m : deal.mean.n) * deal.full.k * ElementBytes();
        const double whole = deal.tiles - deal.splitTiles;
        const double parts = deal.tiles / (side == Side::A ? deal.columns : deal.rows);
        const double reads = IsResident(side, plan) ? std::min(whole, t.cores + parts - 1) : whole;
        return std::max(once * (reads + deal.splitTiles) * SectionsOf(plan.problem), 1.0);
    }

    /// Over all cores.
    double MissedShare(Side side) const {
        return std::min(reuse.missedBytes[static_cast<uint32_t>(side)] / BytesRead(side), 1.0);
    }

    const Problem& stored;
    const Plan& plan;
    const Tiling& t;
    const Chip& chip;
    const Abilities& abilities;
    const ChipTiming& timing;
    bool hasGraph;
    TileDeal deal;
    L2Reuse reuse;
    double l2Rate;  ///< In bytes a cycle, as is the next.
    double hbmRate;
};

}  // namespace cubekit::detail
