// The epilogue that runs a graph on a vector core, over tiles that a cube core has left in GM.
#pragma once

#include <cstdint>

#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/epilogue/graph.hpp"

namespace cubekit {

/// With `kRingTiles` 0 the workspace holds the whole product. Otherwise it holds so many tiles for each cube core.
template <bool kUsesUbWorkspace = false, uint32_t kRingTiles = 0>
struct EpilogueVisitor {
    static_assert(!kUsesUbWorkspace, "cubekit: A2 and A3 have no path from L0C to UB, so the workspace is in GM");
};

/// A graph under the names that the visitor kernel's interface gives it.
template <class Graph>
struct EpilogueGraph {
    using Arguments = Graph;

    // NOLINTNEXTLINE(readability-identifier-naming)
    CUBEKIT_HOST_DEVICE static uint64_t get_workspace_size(GemmCoord shape, const Graph& graph) {
        uint64_t bytes = 0;
        detail::ForEachNode(graph, [&](const auto& node) { bytes += node.WorkspaceBytes(shape); });
        return bytes;
    }

    /// Host code.
    static Status Check(GemmCoord shape, const Graph& graph) {
        Status first;
        detail::ForEachNode(graph, [&](const auto& node) { first = first ? node.Check(shape) : first; });
        return first;
    }
};

/// How a graph uses UB.
struct UbBudget {
    uint32_t pieceElements = 0;
    uint32_t stages = 0;  ///< With 2, the next piece loads and the last is stored while this one is computed.
    uint32_t bytes = 0;
};

namespace detail {

/// A piece holds a row of the base tile if that fits, and need not hold more than a vector core's half of the tile.
CUBEKIT_HOST_DEVICE constexpr UbBudget BudgetFor(const GraphCost& cost, const MatmulConfig& config) {
    const uint32_t row = AlignUp(config.basicN, kRepeatFloats);
    const uint32_t least = Max(kLeastPieceElements, Min(row, kMaxPieceColumns));
    const uint32_t most = config.basicM != 0 && row != 0 ? Max(config.basicM / 2 * row, least) : 0xffffffff;
    const StagingCost staged = cost.input + cost.output;
    UbBudget budget;
    for (uint32_t stages = 2; stages != 0; --stages) {
        const StagingCost all{stages * staged.perElement + cost.values * 4, stages * staged.fixed};
        const auto room = static_cast<uint32_t>(AtlasA2::kValue.capacity.ub);
        const uint32_t fitting =
            (room - Min(all.fixed, room)) / all.perElement / kLeastPieceElements * kLeastPieceElements;
        const uint32_t elements = Min(Max(fitting, least), most);
        budget = {elements, stages, all.For(elements)};
        if (budget.bytes <= room) {
            break;
        }
    }
    return budget;
}

}  // namespace detail

/// ElementC is the type in which the product crosses the workspace.
template <bool kUsesUbWorkspace, uint32_t kRing, const MatmulConfig& Config, class ElementC_, class Graph>
class BlockEpilogue<EpilogueVisitor<kUsesUbWorkspace, kRing>, Config, ElementC_, Graph> {
    using HardEvent = AscendC::HardEvent;
    static constexpr DataType kTypeC = kDataTypeOf<ElementC_>;
    static constexpr detail::StagingCost kAccumulator{sizeof(ElementC_)};
    static constexpr detail::GraphCost kCost =
        detail::Then({kAccumulator}, kTypeC == DataType::F32 ? 0 : 1, Graph::kCost);

public:
    using ElementC = ElementC_;
    using ArchTag = AtlasA2;
    using EVG = EpilogueGraph<std::remove_const_t<Graph>>;
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr bool USE_UB_WORKSPACE = kUsesUbWorkspace;
    static constexpr uint32_t kRingTiles = kRing;
    static constexpr UbBudget kBudget = detail::BudgetFor(kCost, Config);

    /// `workspace` is the graph's own.
    CUBEKIT_DEVICE BlockEpilogue(CoreResources& resources, GemmCoord shape, const Graph& graph, GM_ADDR workspace)
        : graph_(graph), shape_(shape), workspace_(workspace) {
        constexpr detail::GraphCost kGraph = kCost;
        inputs_.Open(resources, kBudget.stages, kGraph.input.For(kElements));
        outputs_.Open(resources, kBudget.stages, kGraph.output.For(kElements));
        values_ =
            resources.Allocate<float, AscendC::TPosition::VECCALC>(uint64_t{kGraph.values} * kElements * sizeof(float));
        detail::Visit visit = Start({});
        detail::ForEachNode(graph_, [&](const auto& node) { node.Begin(visit); });
    }

    /// Runs the graph on a part of the product whose first element is at `row` and `column` of the output.
    CUBEKIT_DEVICE void operator()(const GlobalMatrix<ElementC>& part, uint32_t row, uint32_t column) {
        constexpr uint32_t kWidest = detail::Min(kElements, detail::kMaxPieceColumns);
        for (uint32_t across = 0; across < part.Columns(); across += kWidest) {
            const uint32_t columns = detail::Min(kWidest, part.Columns() - across);
            const uint32_t tallest =
                detail::Min(kElements / detail::AlignUp(columns, detail::kRepeatFloats), detail::kMaxPieceRows);
            for (uint32_t down = 0; down < part.Rows(); down += tallest) {
                const uint32_t rows = detail::Min(tallest, part.Rows() - down);
                Run({row + down, column + across, rows, columns}, part.Tile(down, across, rows, columns));
            }
        }
    }

    /// Every vector core of the launch calls it, once.
    CUBEKIT_DEVICE void Finish() {
        if constexpr (kCost.reduces) {
            AscendC::SyncAll();
            detail::Visit visit = Start({});
            detail::ForEachNode(graph_, [&](const auto& node) { node.End(visit); });
        }
    }

private:
    static constexpr uint32_t kElements = kBudget.pieceElements;
    static_assert(sizeof(EpilogueVisitor<kUsesUbWorkspace, kRing>) != 0);
    static_assert(kCost.freeVariables == 0, "cubekit: the graph uses a Var outside its Let");
    static_assert(kCost.output.For(1) != 0, "cubekit: the graph has no Store and no reduction, so it has no effect");
    static_assert(kCost.values <= detail::kMaxValueSlots, "cubekit: the graph keeps more than 64 values alive at once");
    static constexpr Status kVerdict =
        kBudget.bytes <= ArchTag::kValue.capacity.ub
            ? Status{}
            : Status{Rule::GraphCapacity, {kBudget.bytes, ArchTag::kValue.capacity.ub, kElements}};
    static_assert(detail::kRequire<kVerdict>);

    CUBEKIT_DEVICE detail::Visit Start(const detail::Piece& piece) const {
        detail::Visit visit(piece, shape_, kElements, values_, workspace_);
        visit.input = inputs_[stage_];
        visit.output = outputs_[stage_];
        return visit;
    }

    CUBEKIT_DEVICE void Run(const detail::Piece& piece, const GlobalMatrix<ElementC>& product) {
        constexpr uint32_t kSize = sizeof(ElementC);
        detail::Visit fetch = Start(piece);
        inputs_.Claim(stage_);
        detail::LoadRows(fetch.TakeInput({kSize}), reinterpret_cast<GM_ADDR>(product.Data().GetPhyAddr(0)),
                         {piece.rows, piece.columns * kSize, product.Pitch() * kSize, piece.Pitch() * kSize});
        detail::ForEachNode(graph_, [&](const auto& node) { node.Fetch(fetch); });
        inputs_.HandOver(stage_);

        detail::Visit compute = Start(piece);
        outputs_.Claim(stage_);
        compute.accumulator = compute.Widened(compute.TakeInput({kSize}), kTypeC, piece.Count()).data;
        graph_.Evaluate(compute);
        inputs_.Release(stage_);

        detail::Visit flush = Start(piece);
        outputs_.HandOver(stage_);
        detail::ForEachNode(graph_, [&](const auto& node) { node.Flush(flush); });
        outputs_.Release(stage_);
        stage_ = inputs_.After(stage_);
    }

    const Graph& graph_;
    GemmCoord shape_;
    GM_ADDR workspace_;
    detail::StagedBuffer<uint8_t, AscendC::TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    detail::StagedBuffer<uint8_t, AscendC::TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> outputs_;
    Values values_;
    uint32_t stage_ = 0;
};

}  // namespace cubekit
