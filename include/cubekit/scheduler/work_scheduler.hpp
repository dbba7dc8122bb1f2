// The scheduler that follows a plan's groups and schedule: batches, groups, split-K, stream-K and resident runs.
#pragma once

#include <cstdint>

#include "cubekit/scheduler/group_walk.hpp"
#include "cubekit/scheduler/swizzle_scheduler.hpp"

namespace cubekit {

/// Tiles are numbered group after group, each in the swizzle's order. The last of them may be split along K. Task i is
/// for core i % cores, and may be empty. The parts of split tiles come first, so that the vector cores add them up
/// while the whole tiles are computed.
template <const MatmulConfig& Config>
class WorkScheduler {
public:
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr SchedulerAbilities kAbilities{/*groups=*/true, /*sections=*/true, /*split=*/true,
                                                   /*resident=*/true};

    /// The most slots of the workspace that the parts of a plan's split tiles take.
    CUBEKIT_HOST_DEVICE static uint64_t PartSlotCount(const Plan& plan) { return detail::PartSlotCount(plan); }

    CUBEKIT_DEVICE explicit WorkScheduler(const Plan& plan)
        : problem_(plan.problem),
          tiling_(detail::PlanView<Config>(plan).GetTiling()),
          schedule_(plan.schedule),
          stretches_(detail::StretchCount(problem_, tiling_, schedule_.split)),
          walk_(problem_) {
        uint64_t tiles = problem_.groups.HasSizes() ? 0 : detail::MostTiles(problem_, tiling_.single);
        for (GroupWalk walk = walk_; problem_.groups.HasSizes() && !walk.IsDone(); walk.Advance()) {
            tiles += TilesIn(ShapeOf(walk), tiling_.single);
        }
        splitTiles_ = schedule_.split == KSplit::None ? 0 : IsStream() ? tiles % tiling_.cores : tiles;
        wholeTiles_ = tiles - splitTiles_;
        // Under stream-K a core's share is less than a tile, and so lies in one tile or two.
        partTasks_ = IsStream() && splitTiles_ != 0 ? 2 * uint64_t{tiling_.cores} : splitTiles_ * stretches_;
    }

    CUBEKIT_DEVICE uint64_t TaskCount() const {
        return partTasks_ +
               (schedule_.resident == Resident::None ? wholeTiles_ : detail::AlignUp(wholeTiles_, tiling_.cores));
    }

    /// It is fastest for indices that rise.
    CUBEKIT_DEVICE Task TaskAt(uint64_t index) {
        const uint64_t cores = tiling_.cores;
        if (index < partTasks_ && !IsStream()) {
            return PartOf(index / stretches_, index % stretches_, index % stretches_ + 1, index);
        }
        if (index < partTasks_) {
            const uint64_t begin = index % cores * Share();
            const uint64_t tile = begin / stretches_ + index / cores;
            const uint64_t first = tile * stretches_;
            // Core and tile rise together, so their sum numbers the parts, and those of one tile follow one another.
            return tile >= splitTiles_ || begin + Share() <= first
                       ? Task{}
                       : PartOf(tile, detail::Max(begin, first) - first, begin + Share() - first, index % cores + tile);
        }
        index -= partTasks_;
        if (schedule_.resident == Resident::None) {
            return TileAt(index);
        }
        const uint64_t tile = wholeTiles_ * (index % cores) / cores + index / cores;
        return tile < wholeTiles_ * (index % cores + 1) / cores ? TileAt(tile) : Task{};
    }

    CUBEKIT_DEVICE uint64_t SplitTileCount() const { return splitTiles_; }

    /// The whole of a split tile, with the slots that hold its parts.
    CUBEKIT_DEVICE Task SplitTileAt(uint64_t tile) {
        Task task = TileAt(wholeTiles_ + tile);
        const uint64_t first = tile * stretches_;
        const uint64_t parts = IsStream() ? (first + stretches_ - 1) / Share() - first / Share() + 1 : stretches_;
        task.slot = schedule_.isAtomic ? tile : IsStream() ? first / Share() + tile : first;
        task.slots = schedule_.isAtomic ? 1 : static_cast<uint32_t>(parts);
        return task;
    }

private:
    CUBEKIT_DEVICE bool IsStream() const { return schedule_.split == KSplit::Stream; }

    /// The stretches of K that a core takes under stream-K.
    CUBEKIT_DEVICE uint64_t Share() const { return detail::CeilDiv(splitTiles_ * stretches_, tiling_.cores); }

    CUBEKIT_DEVICE GemmCoord ShapeOf(const GroupWalk& walk) const {
        GemmCoord shape = ResultShape(problem_);
        (problem_.groups.kind == Grouping::AlongM ? shape.m : shape.k) = walk.Size();
        return shape;
    }

    CUBEKIT_DEVICE Task TileAt(uint64_t tile) {
        if (!problem_.groups.HasSizes()) {
            const GemmCoord shape = ResultShape(problem_);
            const uint64_t tiles = TilesIn(shape, tiling_.single);
            Task task = SwizzledTask(shape, tiling_, tile % tiles);
            task.group = static_cast<uint32_t>(tile / tiles);
            return task;
        }
        if (tile < walkedTiles_) {
            walk_ = GroupWalk(problem_);
            walkedTiles_ = 0;
        }
        for (; tile - walkedTiles_ >= TilesIn(ShapeOf(walk_), tiling_.single); walk_.Advance()) {
            walkedTiles_ += TilesIn(ShapeOf(walk_), tiling_.single);
        }
        Task task = SwizzledTask(ShapeOf(walk_), tiling_, tile - walkedTiles_);
        (problem_.groups.kind == Grouping::AlongM ? task.origin.m : task.origin.k) += walk_.Start();
        task.group = walk_.Group();
        return task;
    }

    /// Stretches `begin` to `end` of a split tile. A group along K has as many as the whole of K, but shorter ones.
    CUBEKIT_DEVICE Task PartOf(uint64_t tile, uint64_t begin, uint64_t end, uint64_t slot) {
        Task task = TileAt(wholeTiles_ + tile);
        const uint64_t whole = task.extent.k;
        const uint64_t length = problem_.groups.kind == Grouping::AlongK
                                    ? detail::AlignUp(detail::CeilDiv(whole, stretches_), tiling_.base.k)
                                    : detail::StretchLength(problem_, tiling_, schedule_.split);
        const uint64_t start = detail::Min(begin * length, whole);
        task.origin.k += static_cast<uint32_t>(start);
        task.extent.k = static_cast<uint32_t>(detail::Min(end * length, whole) - start);
        task.slot = schedule_.isAtomic ? tile : slot;
        task.slots = 1;
        task.addsBias = begin == 0;
        return task;
    }

    const Problem& problem_;
    Tiling tiling_;
    Schedule schedule_;
    uint32_t stretches_;
    uint64_t wholeTiles_ = 0;
    uint64_t splitTiles_ = 0;
    uint64_t partTasks_ = 0;
    GroupWalk walk_;
    uint64_t walkedTiles_ = 0;  ///< Of the groups before the walk's.
};

}  // namespace cubekit
