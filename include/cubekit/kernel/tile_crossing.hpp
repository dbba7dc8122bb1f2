// How the library's kernels hand their tiles from the cube cores to the vector cores. A whole tile goes to the core's
// own two vector cores, which take half of the rows each while the next tile is computed. It crosses GM, or goes
// straight to their UB if the epilogue says so. The parts of a tile that is split along K wait in slots until all cores
// have written theirs, and then all vector cores add them up.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/visitor_epilogue.hpp"
#include "cubekit/kernel/cube_tasks.hpp"
#include "cubekit/pipeline/direct_channel.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"

namespace cubekit::detail {

/// The slot that holds a section of a task's sums.
template <class T>
CUBEKIT_DEVICE GlobalMatrix<T> SlotOf(GM_ADDR parts, const PartSlots& slots, const Task& task) {
    return {parts + task.slot * slots.bytes + task.section * slots.sectionBytes, slots.rows, slots.pitch, slots.pitch};
}

/// Every vector core calls it, when all parts are written. Where there are fewer tiles than vector cores, each is cut
/// into bands of rows.
template <class Scheduler, class VectorEpilogue>
CUBEKIT_DEVICE void AddUpParts(Scheduler& scheduler, GM_ADDR parts, const PartSlots& slots, VectorEpilogue& epilogue) {
    const uint64_t cores = VectorCoreCount();
    const uint64_t bands = Max(cores / scheduler.SplitTileCount(), 1);
    for (auto band = static_cast<uint64_t>(AscendC::GetBlockIdx()); band < scheduler.SplitTileCount() * bands;
         band += cores) {
        Task task = scheduler.SplitTileAt(band / bands);
        const auto first = static_cast<uint32_t>(band % bands * task.extent.m / bands);
        const auto end = static_cast<uint32_t>((band % bands + 1) * task.extent.m / bands);
        typename VectorEpilogue::Input input{{},         task.origin.m + first, task.origin.n, task.group, task.slots,
                                             slots.bytes};
        for (task.section = 0; task.section < VectorEpilogue::kSections; ++task.section) {
            input.Section(task.section) = SlotOf<typename VectorEpilogue::ElementC>(parts, slots, task)
                                              .Tile(first, 0, end - first, task.extent.n);
        }
        epilogue(input, CallSite());
    }
}

/// A "feed" is what the vector cores make for the cube core. Start sends at least what the parts and the first whole
/// tile need, and is told if the epilogue will have no tile at all. Advance comes before each whole tile's epilogue,
/// and Finish sends the rest. Most kernels have none.
struct NoFeed {
    CUBEKIT_DEVICE void Start(bool /*isAlone*/) {}
    CUBEKIT_DEVICE void Advance() {}
    CUBEKIT_DEVICE void Finish() {}
};

/// The body of a mixed kernel that has no feed.
template <class Kernel>
CUBEKIT_DEVICE void RunBothSides(const typename Kernel::Params& params) {
    const KernelScope<typename Kernel::ArchTag> scope;
    CoreResources resources;
    if ASCEND_IS_AIC {
        typename Kernel::BlockMmad mmad(resources, params.plan, CallSite());
        Kernel::RunCube(resources, params, mmad);
    } else {
        NoFeed feed;
        Kernel::RunVector(resources, params, feed);
    }
}

/// The workspace has the parts' slots, and then room for whole tiles unless the cube cores store those themselves.
template <class Tasks, class VectorEpilogue>
class TileCrossing {
    using BlockMmad = typename Tasks::BlockMmad;
    using Scheduler = typename Tasks::BlockScheduler;
    using Element = typename VectorEpilogue::ElementC;
    using Input = typename VectorEpilogue::Input;
    using ArchTag = typename Tasks::ArchTag;
    static constexpr uint32_t kRing = VectorEpilogue::kRingTiles;
    static constexpr uint32_t kSections = VectorEpilogue::kSections;
    static_assert(kRing == 0 || kRing >= kSections, "cubekit: the ring needs a tile for each section of the product");
    static constexpr bool kIsDirect = VectorEpilogue::USE_UB_WORKSPACE;
    using Channel = TileChannel<Direction::CubeToVector, Element, kRing != 0 ? kRing : CoreSignal::kMaxPending,
                                std::conditional_t<kIsDirect, DirectPath<ArchTag>, ThroughGm>>;

public:
    /// Parts are summed as they cross, so they cross unrounded.
    static constexpr bool kSplits = kAbilitiesOf<Scheduler>.split && sizeof(Element) == kAccumulatorBytes;

    CUBEKIT_HOST_DEVICE static uint64_t PartBytes([[maybe_unused]] const Plan& plan) {
        if constexpr (kSplits) {
            if (plan.schedule.split != KSplit::None) {
                return Scheduler::PartSlotCount(plan) * PartSlots(plan.problem, plan.tiling).bytes;
            }
        }
        return 0;
    }

    CUBEKIT_HOST_DEVICE static uint64_t WholeTileBytes(const Problem& problem) {
        constexpr uint64_t kTileElements = ArchTag::kValue.capacity.l0c / kAccumulatorBytes;
        constexpr uint64_t kCores = ArchTag::kValue.abilities.maxCubeCores;
        if (kIsDirect) {
            return 0;
        }
        return sizeof(Element) * (kRing != 0 ? kRing * kCores * kTileElements
                                             : uint64_t{problem.shape.m} * problem.shape.n * problem.groups.Results());
    }

    CUBEKIT_DEVICE TileCrossing(CoreResources& resources, const Plan& plan, GM_ADDR workspace,
                                bool areWholeTilesCrossing)
        : plan_(plan),
          tiling_(PlanView<BlockMmad::kConfig>(plan).GetTiling()),
          scheduler_(plan),
          slots_(plan.problem, tiling_),
          parts_(workspace),
          wholes_(workspace + PartBytes(plan)),
          channel_(OpenChannel(resources, kRing != 0 && areWholeTilesCrossing ? tiling_.base.m : 0)),
          partsWritten_(resources),
          slotsCleared_(resources),
          areWholeTilesCrossing_(areWholeTilesCrossing) {}

    /// `store(task, tile)` gets the whole tiles that do not cross.
    template <class Params, class Store>
    CUBEKIT_DEVICE void RunCube(BlockMmad& mmad, const Params& params, const Store& store) {
        AccumulatorStore<ArchTag, Element> cross;
        CUBEKIT_ON_HOST_BACKEND(cross.outputName = "workspace");
        owesParts_ = SplitTileCount() != 0;
        const auto begin = [&](const Task& task) {
            if (task.slots == 0) {
                EndParts();
            }
        };
        Tasks::ForEachProduct(
            scheduler_, mmad, params, begin, [&](const Task& task, const typename BlockMmad::Tile& tile) {
                if (task.slots != 0) {
                    CUBEKIT_REQUIRE_THAT(owesParts_, Rule::PartOrder);
                    BeginParts();
                    cross(SlotOf<Element>(parts_, slots_, task).Tile(tile.row, tile.column, tile.rows, tile.columns),
                          tile);
                } else if (areWholeTilesCrossing_) {
                    SendWhole(cross, task, tile);
                } else {
                    store(task, tile);
                }
            });
        EndParts();
    }

    /// The feed runs ahead, since the cube core starts on the next tile before it finishes this one.
    template <class Feed>
    CUBEKIT_DEVICE void RunVector(VectorEpilogue& epilogue, Feed& feed) {
        feed.Start(!areWholeTilesCrossing_ && SplitTileCount() == 0);
        if constexpr (kSplits) {
            if (SplitTileCount() != 0) {
                AwaitParts(epilogue);
                AddUpParts(scheduler_, parts_, slots_, epilogue);
            }
        }
        const Switches switches = PlanView<BlockMmad::kConfig>(plan_).GetSwitches();
        for (TaskWalk<Scheduler> tasks(scheduler_); areWholeTilesCrossing_ && !tasks.IsDone(); tasks.Advance()) {
            const Task& task = tasks.Current();
            const TileWalk walk(task.extent, tiling_, switches);
            if (task.slots == 0) {
                feed.Advance();
            }
            for (uint64_t index = 0; task.slots == 0 && index < walk.Count(); ++index) {
                const WalkStep step = walk.At(index);
                for (uint32_t i = 0; i < step.tiles; ++i) {
                    TakeWhole(epilogue, task, step.Tile(i, task.extent, tiling_.base));
                }
            }
        }
        feed.Finish();
        epilogue.Finish(VectorEpilogue::kEndsWithRows ? UsedShape(plan_.problem).m : 0, CallSite());
    }

private:
    CUBEKIT_DEVICE Channel OpenChannel(CoreResources& resources, uint32_t rows) const {
        if constexpr (kIsDirect) {
            constexpr uint32_t kRoom = VectorEpilogue::kProductUbBytes - Channel::kSpareBytes;
            const uint32_t slots = kRoom / Max(Channel::SlotBytes(rows, tiling_.base.n), 1);
            return {resources, rows, tiling_.base.n, Min(slots, kRing), CallSite()};
        } else {
            return {resources, wholes_, rows, tiling_.base.n};
        }
    }

    CUBEKIT_DEVICE uint64_t SplitTileCount() const {
        if constexpr (kSplits) {
            return scheduler_.SplitTileCount();
        }
        return 0;
    }

    /// With no ring the workspace holds the whole product, and the channel's empty slots only keep the cores in step.
    CUBEKIT_DEVICE GlobalMatrix<Element> PlaceOf(const Task& task, const TileExtent& tile,
                                                 const GlobalMatrix<Element>& slot) const {
        if (kRing != 0) {
            return slot;
        }
        const GemmCoord shape = plan_.problem.shape;
        const uint64_t result = plan_.problem.groups.Results() != 1 ? task.group : 0;
        return GlobalMatrix<Element>(wholes_ + result * shape.m * shape.n * sizeof(Element), shape.m, shape.n, shape.n)
            .Tile(task.origin.m + tile.row, ProductColumn(plan_.problem, task) + tile.column, tile.rows, tile.columns);
    }

    /// Atomic parts add to slots that the vector cores clear first.
    CUBEKIT_DEVICE void BeginParts() {
        if (plan_.schedule.isAtomic && !isAdding_) {
            slotsCleared_.Wait();
            AscendC::SetAtomicAdd<typename BlockMmad::ElementAccumulator>();
            isAdding_ = true;
        }
    }

    /// A core that has no part joins in too.
    CUBEKIT_DEVICE void EndParts() {
        if (owesParts_) {
            BeginParts();
            AscendC::DisableDmaAtomic();
            partsWritten_.Post<kFixPipe>();
            owesParts_ = false;
        }
    }

    CUBEKIT_DEVICE void SendWhole([[maybe_unused]] AccumulatorStore<ArchTag, Element>& cross,
                                  [[maybe_unused]] const Task& task, const typename BlockMmad::Tile& tile) {
        if constexpr (kIsDirect) {
            channel_.Send(tile);
        } else {
            cross(PlaceOf(task, tile, channel_.Claim(kRing != 0 ? tile.rows : 0, tile.columns)), tile);
            channel_.Publish();
        }
    }

    CUBEKIT_DEVICE void TakeWhole(VectorEpilogue& epilogue, Task task, const TileExtent& tile) {
        Input input{
            {}, task.origin.m + tile.row + Channel::FirstOwnRow(tile.rows), task.origin.n + tile.column, task.group};
        for (task.section = 0; task.section < kSections; ++task.section) {
            if constexpr (kIsDirect) {
                input.SetSection(task.section, channel_.Await(tile.rows, tile.columns));
            } else {
                input.Section(task.section) =
                    OwnRows(PlaceOf(task, tile, channel_.Await(kRing != 0 ? tile.rows : 0, tile.columns)));
            }
        }
        epilogue(input, CallSite());
        for (uint32_t section = 0; section < kSections; ++section) {
            channel_.Release();
        }
    }

    CUBEKIT_DEVICE void AwaitParts(VectorEpilogue& epilogue) {
        const uint64_t cores = VectorCoreCount();
        const auto core = static_cast<uint64_t>(AscendC::GetBlockIdx());
        if (plan_.schedule.isAtomic) {
            const uint64_t bytes = SplitTileCount() * slots_.bytes;
            const uint64_t share = AlignUp(CeilDiv(bytes, cores), kFractalBytes);
            const uint64_t begin = Min(core * share, bytes);
            epilogue.Clear(parts_ + begin, Min(share, bytes - begin), CallSite());
            AscendC::SyncAll();
            slotsCleared_.Post<PIPE_MTE3>();
        }
        partsWritten_.Wait();
        AscendC::SyncAll();
    }

    const Plan& plan_;
    Tiling tiling_;
    Scheduler scheduler_;
    PartSlots slots_;
    GM_ADDR parts_;
    GM_ADDR wholes_;
    Channel channel_;
    CoreSignal partsWritten_;
    CoreSignal slotsCleared_;
    bool areWholeTilesCrossing_;
    bool owesParts_ = false;
    bool isAdding_ = false;
};

}  // namespace cubekit::detail
