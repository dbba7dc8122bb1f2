// A product of fp8 with float scales, which the cube unit cannot apply. The cube cores multiply each block of K by
// itself and send it to their vector cores' UB. Those scale it, add it to the tile's sums, and at last run the graph.
#pragma once

#include <cstdint>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/kernel/gather_prologue.hpp"
#include "cubekit/kernel/tile_crossing.hpp"
#include "cubekit/quant/block_accumulator.hpp"

namespace cubekit::detail {

/// The chip as the graph sees it. An epilogue leaves room for a channel, and here the sums and the scales need more.
template <class ArchTag>
struct BesideBlockSums {
    static constexpr Architecture Reduced() {
        Architecture reduced = ArchTag::kValue;
        reduced.capacity.ub -=
            BlockScaleBuffers::kMostBytes - ProductUbBytes<float, ArchTag>(CFG_DYNAMIC, kUsualRingTiles);
        return reduced;
    }

    static constexpr Architecture kValue = Reduced();
};

/// The plan is ChooseForBlockScales's.
template <class A, class B, class Graph, class ArchTag_>
class BlockScaledMatmul {
    using Loop = BlockMmad<CFG_DYNAMIC, MatrixType<A, Order::Dynamic>, MatrixType<B, Order::Dynamic>, void, ArchTag_>;
    using Scheduler = WorkScheduler<CFG_DYNAMIC>;
    using Tasks = CubeTasks<Loop, BlockEpilogue<EpilogueStore, CFG_DYNAMIC, float, ArchTag_>, Scheduler>;
    using Epilogue = BlockEpilogue<EpilogueVisitor<true, 0, BesideBlockSums<ArchTag_>>, CFG_DYNAMIC, float, Graph>;
    using Channel = TileChannel<Direction::CubeToVector, float, BlockScaleBuffers::kMostSlots, DirectPath<ArchTag_>>;
    using Accumulator = BlockAccumulator<ArchTag_>;
    static constexpr uint32_t kSections = Epilogue::kSections;
    static constexpr uint32_t kStrip = BlockScaleBuffers::kStripColumns;

public:
    using ArchTag = ArchTag_;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;
    static constexpr UbBudget kUbBudget = Epilogue::kBudget;

    struct Params {
        Plan plan;
        GM_ADDR a;
        GM_ADDR b;
        GM_ADDR bias;  ///< Null, since the graph adds any.
        BlockScales scales;
        Graph graph;
        GM_ADDR workspace;
    };

    /// The workspace has the parts of split tiles, the scales of gathered rows, and the graph's share.
    struct Areas {
        CUBEKIT_HOST_DEVICE Areas(const Plan& plan, const ScaleTable& ofA)
            : scales(PartBytes(plan)),
              graph(scales +
                    (ofA.index.IsGiven() ? BytesOf(ofA.type, uint64_t{plan.problem.shape.m} * ofA.matrix.rows) : 0)) {}

        uint64_t scales;
        uint64_t graph;
    };

    // Host code.

    static uint64_t GetWorkspaceSize(const Plan& plan, const BlockScales& scales, const Graph& graph) {
        return Areas(plan, scales.a).graph + Epilogue::EVG::get_workspace_size(ResultShape(plan.problem), graph);
    }

    /// The choice has checked the sizes, and the front door the scales and the graph.
    static Status Check(const Params& params, const Chip& chip) {
        return Tasks::Check(params, /*lacksOutput=*/false, chip);
    }

    static uint32_t Blocks(const Params& params) { return params.plan.tiling.cores; }

    CUBEKIT_DEVICE void operator()(const Params& params) const {
        const KernelScope<ArchTag> scope;
        CoreResources resources;
        if ASCEND_IS_AIC {
            Multiply(resources, params);
        } else {
            Accumulate(resources, params);
        }
    }

private:
    CUBEKIT_DEVICE static Channel OpenChannel(CoreResources& resources, const Plan& plan) {
        const BlockScaleBuffers buffers(plan.tiling.base, kSections);
        return {resources, plan.tiling.base.m, buffers.slotColumns, buffers.slots, CallSite()};
    }

    CUBEKIT_DEVICE static void Multiply(CoreResources& resources, const Params& params) {
        Plan inBlocks = params.plan;
        inBlocks.switches.partialOutput = true;  // Unlike the Matmul object's user, SumTile can follow K reorder.
        Loop loop(resources, inBlocks, CallSite());
        Channel channel = OpenChannel(resources, params.plan);
        Scheduler scheduler(params.plan);
        Tasks::ForEachProduct(
            scheduler, loop, params,
            [&](const Task& task) { RequireWholeBlocks(params.plan.problem, task, kScaleBlock); },
            [&](const Task& /*task*/, const typename Loop::Tile& tile) { Send(tile, channel); });
    }

    /// In L0C a strip of columns is a tile by itself.
    CUBEKIT_DEVICE static void Send(const typename Loop::Tile& tile, Channel& channel) {
        for (uint32_t column = 0; column < tile.columns; column += kStrip) {
            typename Loop::Tile strip = tile;
            strip.columns = Min(kStrip, tile.columns - column);
            strip.data = tile.data[column * tile.PaddedRows()];
            channel.Send(strip);
        }
    }

    /// The scales, with those of gathered rows copied to the workspace. It works on a copy of the resources, since its
    /// UB and its event ids are free again when it ends.
    CUBEKIT_DEVICE static BlockScales GatheredScales(const CoreResources& later, const Params& params) {
        BlockScales scales = params.scales;
        ScaleTable& table = scales.a;
        if (table.index.IsGiven()) {
            const Problem& problem = params.plan.problem;
            const uint64_t rowBytes = BytesOf(table.type, table.matrix.rows);
            GM_ADDR gathered = params.workspace + Areas(params.plan, table).scales;
            CoreResources resources = later;
            RowGather{table.index, table.At(0, 0, 0), BytesOf(table.type, table.matrix.pitch),
                      rowBytes,    rowBytes,          gathered}(resources, UsedShape(problem).m);
            AscendC::SyncAll();
            table.address = reinterpret_cast<uint64_t>(gathered);
            table.matrix = {table.matrix.rows, problem.shape.m, table.matrix.rows, true};
        }
        return scales;
    }

    CUBEKIT_DEVICE static void Accumulate(CoreResources& resources, const Params& params) {
        const Plan& plan = params.plan;
        const BlockScales scales = GatheredScales(resources, params);
        Epilogue epilogue(resources, ResultShape(plan.problem), params.graph,
                          params.workspace + Areas(plan, scales.a).graph, CallSite());
        Accumulator sums(resources, plan.tiling.base, kSections, scales);
        Channel channel = OpenChannel(resources, plan);
        Scheduler scheduler(plan);
        const PartSlots slots(plan.problem, plan.tiling);
        for (TaskWalk<Scheduler> tasks(scheduler); !tasks.IsDone(); tasks.Advance()) {
            Task task = tasks.Current();
            const TileWalk walk(task.extent, plan.tiling, plan.switches);
            for (uint64_t index = 0; index < walk.Count(); ++index) {
                const TileExtent tile = walk.At(index).Tile(0, task.extent, plan.tiling.base);
                const uint32_t first = tile.row + Channel::FirstOwnRow(tile.rows);
                typename Epilogue::Input input{{}, task.origin.m + first, task.origin.n + tile.column, task.group};
                for (task.section = 0; task.section < kSections; ++task.section) {
                    SumTile(plan, task, tile, sums, channel);
                    input.SetSection(task.section, sums.Sums());
                    if (task.slots != 0) {
                        sums.Store(SlotOf<float>(params.workspace, slots, task)
                                       .Tile(first, tile.column, sums.Sums().Rows(), tile.columns));
                    }
                }
                if (task.slots == 0) {
                    epilogue(input, CallSite());
                }
            }
        }
        if (scheduler.SplitTileCount() != 0) {
            AscendC::SyncAll();
            AddUpParts(scheduler, params.workspace, slots, epilogue);
        }
        epilogue.Finish(Epilogue::kEndsWithRows ? UsedShape(plan.problem).m : 0, CallSite());
    }

    /// Sums this core's rows of a tile over the task's part of K.
    CUBEKIT_DEVICE static void SumTile(const Plan& plan, const Task& task, const TileExtent& tile, Accumulator& sums,
                                       Channel& channel) {
        const uint32_t first = Channel::FirstOwnRow(tile.rows);
        const uint32_t rows = first == 0 ? CeilDiv(tile.rows, 2) : tile.rows - first;
        const Band blocks{task.origin.k / kScaleBlock, CeilDiv(task.extent.k, kScaleBlock)};
        const bool isReordered = plan.switches.kReorder && blocks.count != 0;
        sums.Begin({task.origin.m + tile.row + first, ProductColumn(plan.problem, task) + tile.column, rows,
                    tile.columns, task.group},
                   task.section, blocks, isReordered ? ReorderedStart(plan.tiling, blocks.count, BlockIndex()) : 0);
        for (uint32_t block = 0; block < Max(blocks.count, 1); ++block) {
            for (uint32_t column = 0; column < tile.columns; column += kStrip) {
                sums.Add(channel.Await(tile.rows, Min(kStrip, tile.columns - column)), column);
                channel.Release();
            }
        }
    }
};

}  // namespace cubekit::detail
