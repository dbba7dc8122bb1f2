// A product of a few rows by quantised weights that stay integer. The vector cores split the activations into integer
// terms, the cube cores multiply each segment of K by itself, and the vector cores scale those products and add them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/block/block_mmad.hpp"
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/config/validate_weights.hpp"
#include "cubekit/epilogue/plain_store.hpp"
#include "cubekit/epilogue/visitor_epilogue.hpp"
#include "cubekit/kernel/cube_tasks.hpp"
#include "cubekit/kernel/tile_crossing.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/quant/term_accumulator.hpp"
#include "cubekit/scheduler/work_scheduler.hpp"

namespace cubekit::detail {

/// The plan is ChooseWeightKernel's. Its `single` counts rows of A, its `base` counts rows of terms, and a block of K
/// is a segment.
template <class Q, class Graph, class ArchTag_>
class SplitActivationMatmul {
    using Loop = BlockMmad<CFG_DYNAMIC, MatrixType<Q>, MatrixType<Q, Order::Dynamic>, void, ArchTag_>;
    using Epilogue = BlockEpilogue<EpilogueVisitor<false, 0, ArchTag_>, CFG_DYNAMIC, float, Graph>;
    using Scheduler = WorkScheduler<CFG_DYNAMIC>;
    using Channel = TileChannel<Direction::CubeToVector, half, kTermRingSlots>;
    static constexpr uint32_t kTerms = TermsFor(kDataTypeOf<Q>);

public:
    using ArchTag = ArchTag_;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;

    struct Params {
        Plan plan;
        GM_ADDR a;
        Storage storedA;
        GM_ADDR b;
        WeightScales weights;
        WeightTable bias;
        Graph graph;
        GM_ADDR workspace;
    };

    /// The workspace has the split activations, the ring, the parts of split tiles, a whole tile for each block, and
    /// the graph's share.
    struct Areas {
        CUBEKIT_HOST_DEVICE explicit Areas(const Plan& plan)
            : ring(TermLayout(plan).Bytes()),
              parts(ring + Channel::WorkspaceBytes(plan.tiling.cores, SlotRows(plan), SlotColumns(plan))),
              wholes(parts + PartBytes(plan)),
              graph(wholes + plan.tiling.cores * PartSlots(plan.problem, plan.tiling).bytes) {}

        uint64_t ring;
        uint64_t parts;
        uint64_t wholes;
        uint64_t graph;
    };

    // Host code.

    static uint64_t GetWorkspaceSize(const Graph& graph, const Plan& plan) {
        return Areas(plan).graph + Epilogue::EVG::get_workspace_size(ResultShape(plan.problem), graph);
    }

    /// The choice has checked the plan, and the front door the graph.
    static Status Check(const Params& params, const Chip& /*chip*/) {
        const Problem& problem = params.plan.problem;
        const bool hasResult = problem.shape.m != 0 && problem.shape.n != 0 && problem.groups.count != 0;
        return FirstRefusal({
            {problem.shape.m != 0 && params.a == nullptr, {Rule::NullOperand, {}, Field::a}},
            {hasResult && params.b == nullptr, {Rule::NullOperand, {}, Field::b}},
            {hasResult && params.bias.IsGiven() && params.bias.address == 0, {Rule::NullOperand, {}, Field::bias}},
            CheckTableAddresses(params.weights, problem),
        });
    }

    static uint32_t Blocks(const Params& params) { return params.plan.tiling.cores; }

    static bool NeedsBothVectorCores(const Params& params) { return TermCoresFor(params.plan.tiling) == 2; }

    CUBEKIT_DEVICE void operator()(const Params& params) const {
        const KernelScope<ArchTag> scope;
        CoreResources resources;
        const CoreSignal areSplit(resources);
        Channel channel(resources, params.workspace + Areas(params.plan).ring, SlotRows(params.plan),
                        SlotColumns(params.plan));
        if ASCEND_IS_AIC {
            Multiply(resources, params, areSplit, channel);
        } else {
            Split(resources, params);
            AscendC::SyncAll();
            areSplit.Post<PIPE_MTE3>();
            Accumulate(resources, params, channel);
        }
    }

private:
    CUBEKIT_HOST_DEVICE static uint32_t SlotRows(const Plan& plan) {
        return SegmentsInSlot(plan.tiling) * plan.tiling.single.m * kTerms;
    }

    CUBEKIT_HOST_DEVICE static uint32_t SlotColumns(const Plan& plan) { return AlignUp(plan.tiling.single.n, 64); }

    /// With a copy of the resources, since its UB and its event ids are free again when it ends.
    CUBEKIT_DEVICE static void Split(const CoreResources& later, const Params& params) {
        CoreResources resources = later;
        const Problem& problem = params.plan.problem;
        ActivationSplitter splitter(resources, TermLayout(params.plan), params.workspace);
        splitter(params.a, params.storedA, UsedShape(problem).m, problem.shape.k);
    }

    CUBEKIT_DEVICE static GlobalMatrix<Q> TermsOf(const Params& params, const Task& task) {
        const TermLayout layout(params.plan);
        return {params.workspace + layout.TermOffset(task.origin.m, task.origin.k / layout.segment),
                task.extent.m * kTerms, task.extent.k, ElementsIn<Q>(layout.pitchBytes)};
    }

    CUBEKIT_DEVICE static GlobalMatrix<Q> WeightsOf(const Params& params, const Task& task) {
        const Problem& problem = params.plan.problem;
        return ViewOf<typename Loop::TypeB>(params.b, problem.b, problem.shape.k, problem.shape.n, kBlockElements<Q>,
                                            task.group)
            .Tile(task.origin.k, ProductColumn(problem, task), task.extent.k, task.extent.n);
    }

    CUBEKIT_DEVICE static void Multiply(CoreResources& resources, const Params& params, const CoreSignal& areSplit,
                                        Channel& channel) {
        // A quantisation word holds its scale as a float, whose exponent starts at bit 23.
        constexpr uint64_t kCrossingWord = uint64_t{127 - TermScaleFor(kDataTypeOf<Q>).shift} << 23;
        const Plan& plan = params.plan;
        Loop loop(resources, plan, CallSite());
        FixpipeStore<ArchTag, half> cross;
        cross.Open(resources, plan.problem, plan.tiling.base);
        cross.SetScale(kCrossingWord);
        CUBEKIT_ON_HOST_BACKEND(cross.outputName = "workspace");
        Scheduler scheduler(plan);
        TaskWalk<Scheduler> tasks(scheduler, SectionsOf(plan.problem));
        loop.PrefetchB(WeightsOf(params, tasks.Current()));
        areSplit.Wait();
        const uint32_t perSlot = SegmentsInSlot(plan.tiling);
        for (; !tasks.IsDone(); tasks.Advance()) {
            const Task& task = tasks.Current();
            const uint32_t segments = CeilDiv(task.extent.k, plan.tiling.base.k);
            uint32_t done = 0;
            GlobalMatrix<half> slot;
            const auto send = [&](const typename Loop::Tile& tile) {
                if (done % perSlot == 0) {
                    slot = channel.Claim(perSlot * tile.rows, tile.columns);
                }
                cross(slot.Tile(done % perSlot * tile.rows, 0, tile.rows, tile.columns), tile);
                ++done;
                if (done % perSlot == 0 || done == segments) {
                    channel.Publish();
                }
            };
            loop.Announce(TermsOf(params, tasks.Next()), WeightsOf(params, tasks.Next()));
            loop(TermsOf(params, task), WeightsOf(params, task), {}, send, CallSite());
        }
    }

    /// The accumulator and the epilogue take turns in UB.
    CUBEKIT_DEVICE static void Accumulate(CoreResources& resources, const Params& params, Channel& channel) {
        const Plan& plan = params.plan;
        const Areas areas(plan);
        const PartSlots slots(plan.problem, plan.tiling);
        TermAccumulator sums(resources, TermLayout(plan), params.workspace, params.weights);
        resources.ReuseUb();
        Epilogue epilogue(resources, ResultShape(plan.problem), params.graph, params.workspace + areas.graph,
                          CallSite());
        AscendC::PipeBarrier<PIPE_ALL>();
        Scheduler scheduler(plan);
        typename Epilogue::Input input;
        for (TaskWalk<Scheduler> tasks(scheduler, Epilogue::kSections); !tasks.IsDone(); tasks.Advance()) {
            Task task = tasks.Current();
            const bool isWhole = task.slots == 0;
            // Two vector cores share a tile by its columns, since it may have one row.
            const uint32_t share = Min(OwnTermColumns(plan.tiling, task.extent.n), task.extent.n);
            const uint32_t first = AscendC::GetSubBlockIdx() == 0 ? 0 : share;
            const uint32_t columns = AscendC::GetSubBlockIdx() == 0 ? share : task.extent.n - share;
            const Piece piece{task.origin.m, ProductColumn(plan.problem, task) + first, task.extent.m, columns,
                              task.group};
            AddTask(params, task, piece, sums, channel);
            if (columns == 0) {
                continue;
            }
            if constexpr (std::is_same_v<Graph, PlainStore>) {  // That needs no second way through GM.
                if (isWhole) {
                    CUBEKIT_WORKS_ON("C");
                    sums.Store(params.graph.At(piece), params.graph.operand.Pitch(), params.graph.Type(),
                               params.graph.relu);
                    continue;
                }
            }
            task.slot = isWhole ? BlockIndex() : task.slot;
            const auto result = SlotOf<float>(params.workspace + (isWhole ? areas.wholes : areas.parts), slots, task)
                                    .Tile(0, first, task.extent.m, columns);
            {
                CUBEKIT_WORKS_ON("workspace");
                sums.Store(reinterpret_cast<GM_ADDR>(result.Data().GetPhyAddr(0)), result.Pitch());
            }
            input.Section(task.section) = result;
            if (isWhole && task.section + 1 == Epilogue::kSections) {
                input.row = task.origin.m;
                input.column = task.origin.n + first;
                input.group = task.group;
                AscendC::PipeBarrier<PIPE_ALL>();
                epilogue(input, CallSite());
                AscendC::PipeBarrier<PIPE_ALL>();
            }
        }
        if (scheduler.SplitTileCount() != 0) {
            AscendC::SyncAll();
            AddUpParts(scheduler, params.workspace + areas.parts, slots, epilogue);
        }
        epilogue.Finish(Epilogue::kEndsWithRows ? UsedShape(plan.problem).m : 0, CallSite());
    }

    /// Sums this core's piece of the task. A core with no columns only passes the slots on.
    CUBEKIT_DEVICE static void AddTask(const Params& params, const Task& task, const Piece& piece,
                                       TermAccumulator& sums, Channel& channel) {
        const Plan& plan = params.plan;
        const uint32_t perSlot = SegmentsInSlot(plan.tiling);
        const uint32_t start = task.origin.k / plan.tiling.base.k;
        const uint32_t segments = CeilDiv(task.extent.k, plan.tiling.base.k);
        const bool hasColumns = piece.columns != 0;
        const uint32_t first = piece.column - ProductColumn(plan.problem, task);
        if (hasColumns) {
            sums.Begin(piece, Min(perSlot, segments));
            if (params.bias.IsGiven() && task.addsBias) {
                sums.AddBias(params.bias);
            }
        }
        for (uint32_t done = 0; done < segments; done += perSlot) {
            const uint32_t count = Min(perSlot, segments - done);
            const uint32_t rows = count * task.extent.m * kTerms;
            if (hasColumns) {
                sums.FetchFactors(start + done, count);
            }
            const GlobalMatrix<half> slot = channel.Await(rows, task.extent.n);
            if (hasColumns) {
                sums.FetchProducts(slot.Tile(0, first, rows, piece.columns), count);
            }
            channel.Release();
            if (hasColumns) {
                sums.Add(start + done, count);
            }
        }
    }
};

}  // namespace cubekit::detail
