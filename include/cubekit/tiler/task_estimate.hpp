// What one task asks of the busiest core's pipes, while the other cores compete for L2 and HBM. Times are in cycles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/tiler/store_estimate.hpp"

namespace cubekit::detail {

/// The base tiles of one task.
struct TaskWork {
    TileWork tile;
    double tiles = 0;
};

/// How the split tiles are shared.
struct SplitParts {
    double count = 0;     ///< Of the busiest core.
    double k = 0;         ///< The mean length of those.
    double terms = 0;     ///< The most that a tile has.
    double cores = 0;     ///< That have any.
    uint64_t firstK = 0;  ///< Each starts at a multiple of this.
};

/// How much longer copies take where the cores ask for that share of a bandwidth. They do not ask evenly, so they
/// begin to wait before it is used up: this is the 8-norm of 1 and the demand.
inline double Crowding(double demand) {
    const double fourth = demand * demand * demand * demand;
    return std::sqrt(std::sqrt(std::sqrt(1 + fourth * fourth)));
}

/// One operand's copies for a tile of the busiest core.
struct PanelReads {
    PanelCopy copy;
    double fromHbm;        ///< The load that a panel puts on HBM, in bytes, as a mean over the cores.
    double coldPanels;     ///< The share of its panels in which this core waits for HBM.
    double missingPanels;  ///< The share in which it is the one that asks HBM.
    double meanMissingPanels;
    double meanCycles;  ///< Of the copy, as a mean over the cores.
};

inline PanelReads ReadsOf(const PlanFacts& facts, Side side, double outer, double k, double blocks,
                          const SplitParts* parts) {
    const OperandTiling sizes = TilingOf(side, facts.plan);
    const double panelK = std::min(k, blocks * facts.t.base.k);
    const double longPanels = std::ceil(k / facts.t.base.k / std::max(facts.t.stepKa, facts.t.stepKb));
    const uint32_t phases = facts.plan.switches.kReorder ? static_cast<uint32_t>(longPanels) : 1;
    const double cuts =
        parts != nullptr ? std::clamp<double>(std::round(facts.deal.full.k / k / parts->count), 1, facts.t.cores) : 1;
    const Sharers sharers = SharersOf(side, facts.plan, facts.deal, phases, static_cast<uint32_t>(cuts));
    const double missed = std::min(facts.MissedShare(side) * sharers.count, 1.0);
    // Parts that do not divide their tiles lie at other places of K in each, so some core is mostly the first.
    const bool isRegular = parts == nullptr || facts.plan.schedule.split == KSplit::Slices || parts->count == 1;
    const double lead = isRegular ? sharers.lead : std::max(1 / sharers.count, 0.5);
    const double alone = isRegular ? sharers.orders / sharers.count : 1;
    const bool isInStep =
        isRegular && sharers.neighboursLag == 0 && (facts.HasNeighbours() || IsResident(side, facts.plan));
    // Out of step, a core finds the lines that it shares on one side already there. Only the foremost core does not,
    // and that one often has the narrow last tile, or a round less.
    const double lag = !isRegular ? 1 : sharers.neighboursLag != 0 ? std::max(sharers.neighboursLag, 0.5) : 0;
    PanelCopy copy = PanelCopyOf(side, facts.plan, outer, panelK, parts != nullptr ? parts->firstK : 0,
                                 {missed * lead, 1 - alone, isInStep, lag}, facts.abilities, facts.timing);
    if (sizes.copiesScales) {
        const double spanK = std::min(k, 1.0 * sizes.scaleK * sizes.stepK * facts.t.base.k);
        const ReadCost scales = ScaleReadCost(side, facts.plan.problem, outer, spanK, facts.timing);
        copy.cycles += scales.cycles * panelK / spanK;
        copy.bytes += scales.bytes * panelK / spanK;
    }
    const double refetched = facts.reuse.refetchedBytes[static_cast<uint32_t>(side)] / facts.BytesRead(side);
    const double fetched =
        facts.MissedShare(side) * (1 + facts.timing.writeBackWeight * facts.reuse.writtenShare) + refetched;
    const double coldRounds = missed != 0 ? std::min(missed / facts.reuse.coldness, 1.0) : 0;
    // Unequal parts put the cores out of step, and then one of them is always the first.
    const double first = facts.plan.schedule.split == KSplit::Stream && alone < 1 ? 1 : lead * alone;
    const double lines = outer * panelK * facts.ElementBytes() / kL2LineBytes;
    const double meanMissing =
        isInStep ? copy.missing / (sharers.orders * lead)
                 : missed / (alone * sharers.count) * (1 + alone) / 2 * lines * facts.timing.missRequest;
    return {copy,
            fetched * lines * kL2LineBytes,
            coldRounds * lead,
            coldRounds * first,
            coldRounds / sharers.count,
            copy.cycles - std::max(copy.missing - meanMissing, 0.0)};
}

/// A block's way from L1 through the cube unit.
inline TileWork ProductsOf(const PlanFacts& facts, double m, double n, double k) {
    TileWork tile;
    tile.blocks = k / facts.t.base.k;
    tile.mac = facts.timing.mmadHead +
               InFractals(m) * InFractals(n) * facts.t.base.k / MacsPerCycle(facts.plan.problem.a.type, facts.timing);
    tile.staging = StagingCycles(InFractals(m), InFractals(n), facts.plan.problem, facts.timing) * facts.t.base.k;
    // A narrow type is transposed in squares, and each square that is not full waits for the one before.
    const OperandTiling b = TilingOf(Side::B, facts.plan);
    const uint32_t square = BlockElements(b.type);
    const bool hasRaggedSquares = !facts.abilities.gridLoads && !b.isKInner && square > kFractalRows &&
                                  AlignUp(facts.stored.shape.n, kFractalRows) % square != 0;
    tile.staging +=
        hasRaggedSquares && facts.deal.rounds <= 1 ? facts.timing.localLatency * facts.t.base.k / square : 0;
    const double fractalsK = facts.abilities.gridLoads ? 1 : facts.t.base.k * facts.ElementBytes() / kBlockBytes;
    tile.loads = std::min(InFractals(m) / kFractalRows, fractalsK) + std::min(InFractals(n) / kFractalRows, fractalsK);
    // An Mmad of few fractals needs a barrier before the next.
    const bool waits = std::floor(m / kFractalRows) * std::floor(n / kFractalRows) < kSelfOrderingFractals;
    tile.barrier = waits ? facts.timing.mmadLatency : 0;
    const double inTurn = tile.mac + tile.staging + facts.timing.localLatency + facts.timing.mmadLatency;
    tile.step = std::max({tile.mac + tile.barrier, tile.staging,
                          facts.timing.issue * (tile.loads + CorePipeline::kFlagsOfABlock),
                          facts.HasTwoL0() ? inTurn / 2 : inTurn});
    return tile;
}

/// `cores` copy such panels at the same time.
inline PanelFeed FeedOf(const PlanFacts& facts, Side side, const PanelReads& reads, uint32_t blocks, double tileBlocks,
                        double cores) {
    const OperandTiling sizes = TilingOf(side, facts.plan);
    const PanelCopy& copy = reads.copy;
    const bool isWhole = facts.plan.switches.LoadsPanels();
    const double whole = std::max(blocks / tileBlocks, 1.0);  // The pipeline takes a share of it for a short panel.
    // Of a panel's strips, only the first in each line waits for HBM, and the others come after that.
    const double hits = copy.copies > 1 ? copy.cycles - copy.missing : 0;
    PanelFeed feed;
    feed.blocks = blocks;
    feed.slots = std::clamp<uint32_t>(sizes.L1Slots() * (isWhole ? 1 : sizes.stepK), 1, CorePipeline::kMostSlots);
    feed.waitsForTile = !isWhole && sizes.L1Slots() == 1;
    feed.cycles = whole * copy.cycles;
    feed.firstCycles = whole * std::max({copy.cycles, cores * copy.bytes / facts.l2Rate,
                                         hits + cores * reads.fromHbm / facts.hbmRate});
    feed.latency = copy.latency;
    feed.surge = whole * copy.missing;
    feed.surgePeriod = feed.surge > facts.timing.copyHead && whole == 1 ? copy.panelsInLine : 1;
    feed.copies = copy.copies;
    feed.isKept = sizes.L1Slots() == 0;
    return feed;
}

/// A core's misses come in long stretches of K, and what it loses there it cannot make up in the others. This is
/// the loss for each block, beyond what the mean time of the copies shows.
inline double LossToStretches(const TileWork& tile, const PanelFeed& feed, double share, double copying) {
    const auto period = [&](double copies) {
        return std::max({tile.step, copies, (tile.step + copies + feed.latency / feed.blocks) / 2});
    };
    const double missing = feed.surge / feed.blocks;
    return feed.isKept || feed.blocks >= tile.blocks || share == 0
               ? 0
               : share * period(copying + missing / share - missing) + (1 - share) * period(copying - missing) -
                     period(copying);
}

/// `cores` work on such tasks at the same time. `parts` is null for a whole tile.
inline TaskWork TaskOf(const PlanFacts& facts, TaskExtent task, const SplitParts* parts, double cores,
                       bool keepsResident) {
    const double m = std::min<double>(task.m, facts.t.base.m);
    const double n = std::min<double>(task.n, facts.t.base.n);
    const double k = std::max(task.k, 1.0);
    TileWork tile = ProductsOf(facts, m, n, k);
    tile.drain = DrainOf(facts, m, n, parts != nullptr);
    double own = 0;  // For each block, as are the next five.
    double meanOwn = 0;
    double fromL2 = 0;
    double fromHbm = 0;
    double missing = 0;
    double meanMissing = 0;
    double shares[2] = {};
    for (const Side side : {Side::A, Side::B}) {
        const double stepK = facts.plan.switches.LoadsPanels() ? TilingOf(side, facts.plan).stepK : 1;
        const auto blocks = static_cast<uint32_t>(std::min(stepK, std::ceil(tile.blocks)));
        const PanelReads reads = ReadsOf(facts, side, side == Side::A ? m : n, k, blocks, parts);
        PanelFeed& feed = tile.feeds[static_cast<uint32_t>(side)] =
            FeedOf(facts, side, reads, blocks, tile.blocks, cores);
        feed.isKept = feed.isKept || (keepsResident && IsResident(side, facts.plan));
        const double panels = feed.isKept ? 0 : 1 / std::min<double>(blocks, tile.blocks);
        own += panels * reads.copy.cycles;
        meanOwn += panels * reads.meanCycles;
        fromL2 += panels * reads.copy.bytes;
        fromHbm += panels * reads.fromHbm;
        missing += panels * reads.missingPanels;
        meanMissing += panels * reads.meanMissingPanels;
        shares[static_cast<uint32_t>(side)] = reads.coldPanels;
    }
    fromL2 += parts == nullptr ? m * n * facts.ResultBytes() / std::max(tile.blocks, 1.0) : 0;
    own = std::max(own, 1.0);
    meanOwn = std::max(meanOwn, 1.0);
    // Each copy that misses queues for HBM, however short it is. A core with more misses than the others falls behind
    // while they run, and does the rest alone.
    const double queueing = meanMissing != 0 ? std::clamp(missing / meanMissing, 1.0, 3.0) : 1;
    const double usual = meanOwn * Crowding(cores * fromHbm / facts.hbmRate / meanOwn);
    const double behind = 1 - usual / (own + queueing * (usual - meanOwn));
    const double crowding = std::max(Crowding(cores * fromL2 / facts.l2Rate / own), usual / own + behind);
    const double loss = std::max(LossToStretches(tile, tile.feeds[0], shares[0], own * crowding),
                                 LossToStretches(tile, tile.feeds[1], shares[1], own * crowding));
    tile.loss = loss;
    tile.step += loss;
    for (PanelFeed& feed : tile.feeds) {
        feed.cycles *= crowding + loss / own;
    }
    return {tile,
            std::ceil(task.m / facts.t.base.m) * std::ceil(task.n / facts.t.base.n) * SectionsOf(facts.plan.problem)};
}

}  // namespace cubekit::detail
