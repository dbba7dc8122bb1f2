// How tiles cross from a cube core to the vector cores, through GM. A whole tile goes to the core's own two vector
// cores, which take half of the rows each while the next tile is computed. The parts of a tile that is split along K
// wait in slots until all cores have written theirs, and then all vector cores add them up.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/visitor_epilogue.hpp"
#include "cubekit/kernel/cube_tasks.hpp"

namespace cubekit::detail {

/// The workspace has the parts' slots, and then room for whole tiles unless the cube cores store those themselves.
template <class Tasks, class VectorEpilogue>
class TileCrossing {
    using BlockMmad = typename Tasks::BlockMmad;
    using Scheduler = typename Tasks::BlockScheduler;
    using Element = typename VectorEpilogue::ElementC;
    using Part = typename VectorEpilogue::Part;
    static constexpr uint32_t kRing = VectorEpilogue::kRingTiles;

public:
    /// Parts are summed as they cross, so they cross unrounded.
    static constexpr bool kSplits = kIsWorkScheduler<Scheduler> && sizeof(Element) == kAccumulatorBytes;

    CUBEKIT_HOST_DEVICE static uint64_t WholeTileBytes(const Problem& problem) {
        constexpr uint64_t kTileElements = AtlasA2::kValue.capacity.l0c / kAccumulatorBytes;
        return sizeof(Element) * (kRing != 0 ? uint64_t{kRing} * kMaxCubeCores * kTileElements
                                             : uint64_t{problem.shape.m} * problem.shape.n * problem.groups.Results());
    }

    CUBEKIT_DEVICE TileCrossing(const Plan& plan, GM_ADDR workspace, bool areWholeTilesCrossing)
        : plan_(plan),
          tiling_(PlanView<BlockMmad::kConfig>(plan).GetTiling()),
          scheduler_(plan),
          slots_(plan.problem, tiling_),
          parts_(workspace),
          wholes_(workspace + PartBytes(plan)),
          areWholeTilesCrossing_(areWholeTilesCrossing) {}

    /// `store(task, tile)` gets the whole tiles that do not cross.
    template <class Params, class Store>
    CUBEKIT_DEVICE void RunCube(CoreResources& resources, const Params& params, const Store& store) {
        BlockMmad mmad(resources, plan_);
        AccumulatorStore<AtlasA2, Element> cross;
        owesParts_ = SplitTileCount() != 0;
        Tasks::ForEachProduct(scheduler_, mmad, params,
                              [&](const Task& task, uint32_t which, const typename BlockMmad::Tile& tile) {
                                  task.slots != 0 ? BeginParts() : EndParts();
                                  if (task.slots == 0 && !areWholeTilesCrossing_) {
                                      store(task, tile);
                                      return;
                                  }
                                  if (task.slots == 0 && count_ >= kLead) {
                                      AscendC::CrossCoreWaitFlag(kReadFlag);
                                  }
                                  cross((task.slots != 0 ? SlotOf(task, which) : NextWhole(task, which, tile))
                                            .Tile(task.slots != 0 ? tile.row : 0, task.slots != 0 ? tile.column : 0,
                                                  tile.rows, tile.columns),
                                        tile);
                                  if (task.slots == 0) {
                                      AscendC::CrossCoreSetFlag<2, kFixPipe>(kReadyFlag);
                                  }
                              });
        EndParts();
        for (uint64_t owed = Min(count_, kLead); owed != 0; --owed) {
            AscendC::CrossCoreWaitFlag(kReadFlag);
        }
    }

    CUBEKIT_DEVICE void RunVector(VectorEpilogue& epilogue) {
        if constexpr (kSplits) {
            SplitTileCount() != 0 ? AddUpParts(epilogue) : void();
        }
        const Switches switches = PlanView<BlockMmad::kConfig>(plan_).GetSwitches();
        for (TaskWalk<Scheduler> tasks(scheduler_); areWholeTilesCrossing_ && !tasks.IsDone(); tasks.Advance()) {
            const Task& task = tasks.Current();
            const TileWalk walk(task.extent, tiling_, switches);
            for (uint64_t index = 0; task.slots == 0 && index < walk.Count(); ++index) {
                const WalkStep step = walk.At(index);
                for (uint32_t i = 0; i < step.tiles; ++i) {
                    TakeWhole(epilogue, task, step.Tile(i, task.extent, tiling_.base));
                }
            }
        }
        epilogue.Finish();
    }

private:
    /// The tiles that a cube core may be ahead. A cross-core counter holds 15.
    static constexpr uint32_t kLead = kRing != 0 ? kRing : 15;
    static constexpr uint16_t kReadyFlag = 0;
    static constexpr uint16_t kReadFlag = 1;
    static constexpr uint16_t kPartsFlag = 2;
    static constexpr uint16_t kClearedFlag = 3;
    static_assert(kLead <= 15, "cubekit: a ring has at most 15 tiles, which is what a cross-core counter holds");
    static_assert(kLead >= VectorEpilogue::kHalves, "cubekit: a gated graph needs a ring of at least 2 tiles");

    CUBEKIT_DEVICE uint64_t SplitTileCount() const {
        if constexpr (kSplits) {
            return scheduler_.SplitTileCount();
        }
        return 0;
    }

    CUBEKIT_DEVICE GlobalMatrix<Element> SlotOf(const Task& task, uint32_t which) const {
        return {parts_ + task.slot * slots_.bytes + which * slots_.halfBytes, slots_.rows, slots_.pitch, slots_.pitch};
    }

    CUBEKIT_DEVICE GlobalMatrix<Element> NextWhole(const Task& task, uint32_t which, const TileExtent& tile) {
        const uint64_t count = count_++;
        if constexpr (kRing == 0) {
            const GemmCoord shape = plan_.problem.shape;
            const uint64_t result = plan_.problem.groups.Results() != 1 ? task.group : 0;
            return GlobalMatrix<Element>(wholes_ + result * shape.m * shape.n * sizeof(Element), shape.m, shape.n,
                                         shape.n)
                .Tile(task.origin.m + tile.row, which * (shape.n / 2) + task.origin.n + tile.column, tile.rows,
                      tile.columns);
        } else {
            const uint64_t slot =
                static_cast<uint64_t>(AscendC::GetBlockIdx() / AscendC::GetTaskRatio()) * kRing + count % kRing;
            const GemmCoord base = tiling_.base;
            return {wholes_ + slot * base.m * base.n * sizeof(Element), tile.rows, tile.columns, base.n};
        }
    }

    /// Atomic parts add to slots that the vector cores clear first.
    CUBEKIT_DEVICE void BeginParts() {
        if (plan_.schedule.isAtomic && !isAdding_) {
            AscendC::CrossCoreWaitFlag(kClearedFlag);
            AscendC::SetAtomicAdd<typename BlockMmad::ElementAccumulator>();
            isAdding_ = true;
        }
    }

    /// A core that has no part joins in too.
    CUBEKIT_DEVICE void EndParts() {
        if (owesParts_) {
            BeginParts();
            AscendC::DisableDmaAtomic();
            AscendC::CrossCoreSetFlag<2, kFixPipe>(kPartsFlag);
            owesParts_ = false;
        }
    }

    CUBEKIT_DEVICE void TakeWhole(VectorEpilogue& epilogue, const Task& task, const TileExtent& tile) {
        const uint32_t upper = CeilDiv(tile.rows, 2);
        const uint32_t first = AscendC::GetSubBlockIdx() == 0 ? 0 : upper;
        Part part{{}, task.origin.m + tile.row + first, task.origin.n + tile.column, task.group};
        for (uint32_t which = 0; which < VectorEpilogue::kHalves; ++which) {
            AscendC::CrossCoreWaitFlag(kReadyFlag);
            part.halves[which] =
                NextWhole(task, which, tile).Tile(first, 0, first == 0 ? upper : tile.rows - upper, tile.columns);
        }
        epilogue(part);
        for (uint32_t which = 0; which < VectorEpilogue::kHalves; ++which) {
            AscendC::CrossCoreSetFlag<2, PIPE_MTE2>(kReadFlag);
        }
    }

    /// Where there are fewer tiles than vector cores, each is cut into bands of rows.
    CUBEKIT_DEVICE void AddUpParts(VectorEpilogue& epilogue) {
        const uint64_t cores = VectorCoreCount();
        const auto core = static_cast<uint64_t>(AscendC::GetBlockIdx());
        if (plan_.schedule.isAtomic) {
            const uint64_t bytes = SplitTileCount() * slots_.bytes;
            const uint64_t share = AlignUp(CeilDiv(bytes, cores), kFractalBytes);
            const uint64_t begin = Min(core * share, bytes);
            epilogue.Clear(parts_ + begin, Min(share, bytes - begin));
            AscendC::SyncAll();
            AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(kClearedFlag);
        }
        AscendC::CrossCoreWaitFlag(kPartsFlag);
        AscendC::SyncAll();
        const uint64_t bands = Max(cores / SplitTileCount(), 1);
        for (uint64_t band = core; band < SplitTileCount() * bands; band += cores) {
            const Task task = scheduler_.SplitTileAt(band / bands);
            const auto first = static_cast<uint32_t>(band % bands * task.extent.m / bands);
            const auto end = static_cast<uint32_t>((band % bands + 1) * task.extent.m / bands);
            Part part{{}, task.origin.m + first, task.origin.n, task.group, task.slots, slots_.bytes};
            for (uint32_t which = 0; which < VectorEpilogue::kHalves; ++which) {
                part.halves[which] = SlotOf(task, which).Tile(first, 0, end - first, task.extent.n);
            }
            epilogue(part);
        }
    }

    const Plan& plan_;
    Tiling tiling_;
    Scheduler scheduler_;
    PartSlots slots_;
    GM_ADDR parts_;
    GM_ADDR wholes_;
    bool areWholeTilesCrossing_;
    bool owesParts_ = false;
    bool isAdding_ = false;
    uint64_t count_ = 0;  ///< Of the whole tiles that have crossed in this block.
};

}  // namespace cubekit::detail
