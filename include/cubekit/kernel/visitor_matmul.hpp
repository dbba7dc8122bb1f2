// The visitor kernel. A cube core writes each tile to the workspace and signals; its two vector cores take half of the
// rows each, and run a graph on them while the next tile is computed.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/epilogue/visitor_epilogue.hpp"
#include "cubekit/kernel/cube_tasks.hpp"

namespace cubekit {

/// How an operand lies in GM. The default is dense ND, in the order of the kernel's MatrixType.
struct MatrixLayout {
    uint64_t pitch = 0;
    bool transposed = false;  ///< Counts under Order::Dynamic.
    Format format = Format::Nd;
};

template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_>
class BasicMatmulTlaVisitor {
    using Tasks = detail::CubeTasks<BlockMmad_, BlockEpilogue_, BlockScheduler_>;

public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = BlockEpilogue_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename Tasks::ArchTag;
    using ElementC = typename BlockEpilogue::ElementC;
    using EVG = typename BlockEpilogue::EVG;
    using LayoutA = MatrixLayout;
    using LayoutB = MatrixLayout;
    using LayoutC = MatrixLayout;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;

    /// ptrC and layoutC are reserved: the graph's stores say where results go.
    struct Arguments {
        GemmCoord problemShape;
        GM_ADDR ptrA;
        LayoutA layoutA;
        GM_ADDR ptrB;
        LayoutB layoutB;
        GM_ADDR ptrC;
        LayoutC layoutC;
        GM_ADDR ptrBias{nullptr};
        typename EVG::Arguments evg_args;
    };

    struct Params {
        Plan plan;
        GM_ADDR a;
        GM_ADDR b;
        GM_ADDR bias;
        GM_ADDR workspace;
        typename EVG::Arguments graph;
    };

    // Host code.

    static Problem ProblemOf(const Arguments& arguments) {
        const auto stored = [](DataType type, bool transposed, const MatrixLayout& layout) {
            return Storage{type, transposed || layout.transposed, layout.pitch, layout.format};
        };
        return {arguments.problemShape,
                stored(Tasks::kTypes.a.type, BlockMmad::TypeA::IsTransposed(false), arguments.layoutA),
                stored(Tasks::kTypes.b.type, BlockMmad::TypeB::IsTransposed(false), arguments.layoutB),
                {Tasks::kTypeC},
                arguments.ptrBias != nullptr ? Tasks::kTypes.bias : DataType::None};
    }

    /// Enough for any plan on any chip.
    static uint64_t GetWorkspaceSize(const Arguments& arguments) {
        return BytesFor(arguments.problemShape, arguments.evg_args);
    }

    /// `plan` is the tiler's for ProblemOf(arguments).
    static Params ToUnderlyingArguments(const Arguments& arguments, GM_ADDR workspace, const Plan& plan) {
        return {plan, arguments.ptrA, arguments.ptrB, arguments.ptrBias, workspace, arguments.evg_args};
    }

    /// The first rule that a launch would break.
    static Status Check(const Params& params, const Chip& chip) {
        const Problem& problem = params.plan.problem;
        const uint64_t needed = BytesFor(problem.shape, params.graph);
        const bool isEmpty =
            (problem.shape.m == 0 || problem.shape.n == 0) && EVG::get_workspace_size(problem.shape, params.graph) == 0;
        if (params.workspace == nullptr && !isEmpty) {
            return {Rule::Workspace, {needed, 0}};
        }
        const bool isPlain =
            problem.c.format == Format::Nd && problem.c.pitch == 0 && problem.quantisation == Quantisation::None;
        return detail::FirstRefusal({Tasks::Check(params, params.workspace, chip),
                                     EVG::Check(problem.shape, params.graph),
                                     isPlain ? Status{} : Status{Rule::OutputFormat, {}, Field::c}});
    }

    static uint32_t Blocks(const Params& params) { return params.plan.tiling.cores; }

    CUBEKIT_DEVICE void operator()(const Params& params) const {
        AscendC::InitSocState();
        if ASCEND_IS_AIC {
            RunCube(params);
        } else {
            RunVector(params);
        }
    }

private:
    static constexpr uint32_t kRing = BlockEpilogue::kRingTiles;
    /// The tiles that a cube core may be ahead. A cross-core counter holds 15.
    static constexpr uint32_t kLead = kRing != 0 ? kRing : 15;
    static constexpr uint16_t kReadyFlag = 0;
    static constexpr uint16_t kReadFlag = 1;
    static_assert(kLead <= 15, "cubekit: a ring has at most 15 tiles, which is what a cross-core counter holds");
    static_assert(!BlockEpilogue::USE_UB_WORKSPACE);

    static uint64_t BytesFor(GemmCoord shape, const typename EVG::Arguments& graph) {
        const uint64_t ringElements =
            uint64_t{kRing} * kMaxCubeCores * ArchTag::kValue.capacity.l0c / kAccumulatorBytes;
        return sizeof(ElementC) * (kRing != 0 ? ringElements : uint64_t{shape.m} * shape.n) +
               EVG::get_workspace_size(shape, graph);
    }

    /// Where the block's tile number `count` crosses. The graph's own workspace comes first.
    CUBEKIT_DEVICE static GlobalMatrix<ElementC> Crossing(const Params& params, const Task& task,
                                                          const detail::TileExtent& tile, uint64_t count) {
        const GemmCoord shape = params.plan.problem.shape;
        const GemmCoord base = detail::PlanView<BlockMmad::kConfig>(params.plan).GetTiling().base;
        GM_ADDR start = params.workspace + EVG::get_workspace_size(shape, params.graph);
        if constexpr (kRing == 0) {
            return GlobalMatrix<ElementC>(start, shape.m, shape.n, shape.n)
                .Tile(task.origin.m + tile.row, task.origin.n + tile.column, tile.rows, tile.columns);
        } else {
            const uint64_t slot =
                static_cast<uint64_t>(AscendC::GetBlockIdx() / AscendC::GetTaskRatio()) * kRing + count % kRing;
            return {start + slot * base.m * base.n * sizeof(ElementC), tile.rows, tile.columns, base.n};
        }
    }

    CUBEKIT_DEVICE static void RunCube(const Params& params) {
        CoreResources resources;
        BlockMmad mmad(resources, params.plan);
        detail::AccumulatorStore<ArchTag, ElementC> store;
        uint64_t count = 0;
        Tasks::ForEachTask(params.plan, [&](const Task& task) {
            Tasks::Multiply(mmad, params, task, [&](const typename BlockMmad::Tile& tile) {
                if (count >= kLead) {
                    AscendC::CrossCoreWaitFlag(kReadFlag);
                }
                store(Crossing(params, task, tile, count++), tile);
                AscendC::CrossCoreSetFlag<2, PIPE_FIX>(kReadyFlag);
            });
        });
        for (uint64_t owed = detail::Min(count, kLead); owed != 0; --owed) {
            AscendC::CrossCoreWaitFlag(kReadFlag);
        }
    }

    CUBEKIT_DEVICE static void RunVector(const Params& params) {
        const detail::PlanView<BlockMmad::kConfig> plan(params.plan);
        const auto half = static_cast<uint32_t>(AscendC::GetSubBlockIdx());
        CoreResources resources;
        BlockEpilogue epilogue(resources, params.plan.problem.shape, params.graph, params.workspace);
        uint64_t count = 0;
        Tasks::ForEachTask(params.plan, [&](const Task& task) {
            const detail::TileWalk walk(task.extent, plan.GetTiling(), plan.GetSwitches());
            for (uint64_t index = 0; index < walk.Count(); ++index) {
                const detail::WalkStep step = walk.At(index);
                for (uint32_t i = 0; i < step.tiles; ++i) {
                    const detail::TileExtent tile = step.Tile(i, task.extent, plan.GetTiling().base);
                    const uint32_t first = half * detail::CeilDiv(tile.rows, 2);
                    const uint32_t rows = half == 0 ? detail::CeilDiv(tile.rows, 2) : tile.rows - first;
                    AscendC::CrossCoreWaitFlag(kReadyFlag);
                    epilogue(Crossing(params, task, tile, count++).Tile(first, 0, rows, tile.columns),
                             task.origin.m + tile.row + first, task.origin.n + tile.column);
                    AscendC::CrossCoreSetFlag<2, PIPE_MTE2>(kReadFlag);
                }
            }
        });
        epilogue.Finish();
    }
};

/// The usual composition of the visitor kernel. The product crosses the workspace in the accumulator's type.
template <const MatmulConfig& Config, class TypeA, class TypeB, class Graph, class BiasElement = void,
          uint32_t kRingTiles = 4>
using VisitorMatmul = BasicMatmulTlaVisitor<
    BlockMmad<Config, TypeA, TypeB, BiasElement, AtlasA2>,
    BlockEpilogue<EpilogueVisitor<false, kRingTiles>, Config, AccumulatorType<typename TypeA::Element>, Graph>,
    SwizzleScheduler<Config>>;

}  // namespace cubekit
