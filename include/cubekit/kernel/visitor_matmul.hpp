// The visitor kernel: the cube cores multiply, and the vector cores run a graph on each tile.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/kernel/tile_crossing.hpp"

namespace cubekit {

/// How an operand lies in GM. The default is dense ND, in the order of the kernel's MatrixType.
struct MatrixLayout {
    uint64_t pitch = 0;
    bool transposed = false;  ///< Counts under Order::Dynamic.
    Format format = Format::Nd;
    uint64_t groupStride = 0;
};

template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_>
class BasicMatmulTlaVisitor {
    using Tasks = detail::CubeTasks<BlockMmad_, BlockEpilogue_, BlockScheduler_>;
    using Crossing = detail::TileCrossing<Tasks, BlockEpilogue_>;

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
    static constexpr UbBudget kUbBudget = BlockEpilogue::kBudget;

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
        Groups groups{};
        GM_ADDR ptrScalesA{nullptr};  ///< Of an MX product: M by K / 64 pairs.
        MatrixLayout layoutScalesA{};
        GM_ADDR ptrScalesB{nullptr};  ///< K / 64 by N pairs.
        MatrixLayout layoutScalesB{};
    };

    struct Params {
        Plan plan;
        GM_ADDR a;
        GM_ADDR b;
        GM_ADDR bias;
        GM_ADDR workspace;
        typename EVG::Arguments graph;
        GM_ADDR scalesA = nullptr;
        GM_ADDR scalesB = nullptr;
    };

    // Host code.

    static Problem ProblemOf(const Arguments& arguments) {
        const auto stored = [](DataType type, bool transposed, const MatrixLayout& layout) {
            return Storage{type, transposed || layout.transposed, layout.pitch, layout.format, layout.groupStride};
        };
        Problem problem{arguments.problemShape,
                        stored(Tasks::kTypes.a.type, BlockMmad::TypeA::IsTransposed(false), arguments.layoutA),
                        stored(Tasks::kTypes.b.type, BlockMmad::TypeB::IsTransposed(false), arguments.layoutB),
                        {Tasks::kTypeC}};
        problem.bias = arguments.ptrBias != nullptr ? Tasks::kTypes.bias : DataType::None;
        problem.groups = arguments.groups;
        problem.columnBlock = BlockEpilogue::kColumnBlock;
        problem.scalesA = stored(Tasks::kTypes.scalesA.type, false, arguments.layoutScalesA);
        problem.scalesB = stored(Tasks::kTypes.scalesB.type, false, arguments.layoutScalesB);
        return detail::InSections(problem, BlockEpilogue::kSections);
    }

    /// Enough for any plan that does not split K, on any chip.
    static uint64_t GetWorkspaceSize(const Arguments& arguments) {
        return GetWorkspaceSize(arguments.evg_args, Plan{ProblemOf(arguments)});
    }

    static uint64_t GetWorkspaceSize(const typename EVG::Arguments& graph, const Plan& plan) {
        const uint64_t graphBytes = GraphBytes(graph, plan);
        return graphBytes != 0 ? GraphStart(plan) + graphBytes : ProductBytes(plan);
    }

    /// `plan` is the tiler's for ProblemOf(arguments).
    static Params ToUnderlyingArguments(const Arguments& arguments, GM_ADDR workspace, const Plan& plan) {
        return {plan,      arguments.ptrA,     arguments.ptrB,       arguments.ptrBias,
                workspace, arguments.evg_args, arguments.ptrScalesA, arguments.ptrScalesB};
    }

    /// The first rule that a launch would break.
    static Status Check(const Params& params, const Chip& chip) {
        const Problem& problem = params.plan.problem;
        const bool isEmpty =
            (problem.shape.m == 0 || problem.shape.n == 0) && GraphBytes(params.graph, params.plan) == 0;
        const bool needsNone = BlockEpilogue::USE_UB_WORKSPACE && GetWorkspaceSize(params.graph, params.plan) == 0;
        if (params.workspace == nullptr && !isEmpty && !needsNone) {
            return {Rule::Workspace, {GetWorkspaceSize(params.graph, params.plan), 0}};
        }
        const bool isPlain =
            problem.c.format == Format::Nd && problem.c.pitch == 0 && problem.quantisation == Quantisation::None;
        return detail::FirstRefusal({Tasks::Check(params, /*lacksOutput=*/false, chip),
                                     {!isPlain, {Rule::OutputFormat, {}, Field::c}},
                                     {params.plan.schedule.split != KSplit::None && !Crossing::kSplits,
                                      {Rule::NeedsVectorCores, {}, Field::schedule}},
                                     detail::ExpectSections(problem, BlockEpilogue::kSections),
                                     detail::ValidateColumnBlocks(params.plan, BlockEpilogue::kColumnBlock),
                                     EVG::Check(ResultShape(problem), params.graph, problem.groups)});
    }

    static uint32_t Blocks(const Params& params) { return params.plan.tiling.cores; }

    CUBEKIT_DEVICE void operator()(const Params& params) const { detail::RunBothSides<BasicMatmulTlaVisitor>(params); }

    // The two sides, for a kernel that wraps this one.

    CUBEKIT_DEVICE static void RunCube(CoreResources& resources, const Params& params, BlockMmad& mmad) {
        Crossing crossing(resources, params.plan, params.workspace, true);
        crossing.RunCube(mmad, params, [](const Task& /*task*/, const typename BlockMmad::Tile& /*tile*/) {});
    }

    template <class Feed>
    CUBEKIT_DEVICE static void RunVector(CoreResources& resources, const Params& params, Feed& feed) {
        Crossing crossing(resources, params.plan, params.workspace, true);
        BlockEpilogue epilogue(resources, ResultShape(params.plan.problem), params.graph,
                               params.workspace + GraphStart(params.plan), CallSite());
        crossing.RunVector(epilogue, feed);
    }

private:
    static_assert(BlockEpilogue::kForwarded == DataType::None,
                  "cubekit: Forward is for a kernel of your own; use Store");

    /// C's part of the workspace. The graph's part follows it.
    CUBEKIT_HOST_DEVICE static uint64_t ProductBytes(const Plan& plan) {
        return Crossing::PartBytes(plan) + Crossing::WholeTileBytes(plan.problem);
    }

    /// A reduction's atomics need aligned floats, after a product that may be of half.
    CUBEKIT_HOST_DEVICE static uint64_t GraphStart(const Plan& plan) {
        return detail::AlignUp(ProductBytes(plan), sizeof(float));
    }

    CUBEKIT_HOST_DEVICE static uint64_t GraphBytes(const typename EVG::Arguments& graph, const Plan& plan) {
        return EVG::get_workspace_size(ResultShape(plan.problem), graph);
    }
};

/// The usual composition of the visitor kernel. The product crosses in the accumulator's type. It goes straight to UB
/// if the chip can do that and the graph fits beside it, and otherwise through the workspace.
template <const MatmulConfig& Config, class TypeA, class TypeB, class Graph, class BiasElement = void,
          uint32_t kRingTiles = 4, class ArchTag = DefaultArch>
using VisitorMatmul = BasicMatmulTlaVisitor<
    BlockMmad<Config, TypeA, TypeB, BiasElement, ArchTag>,
    BlockEpilogue<
        EpilogueVisitor<detail::FitsBesideProduct<Config, AccumulatorType<typename TypeA::Element>, Graph, ArchTag>(),
                        kRingTiles, ArchTag>,
        Config, AccumulatorType<typename TypeA::Element>, Graph>,
    WorkScheduler<Config>>;

}  // namespace cubekit
