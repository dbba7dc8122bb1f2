// The epilogue that runs a graph on a vector core, over tiles that a cube core has left in GM or in its UB.
#pragma once

#include <cstdint>

#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/epilogue/graph.hpp"
#include "cubekit/pipeline/direct_channel.hpp"

namespace cubekit {

/// With `kRingTiles` 0 the workspace holds the whole product. Otherwise it holds so many tiles for each cube core.
/// With `kUsesUbWorkspace` the tiles go straight to UB, which holds as many as fit, up to `kRingTiles` or else 4.
template <bool kUsesUbWorkspace = false, uint32_t kRingTiles = 0, class ArchTag = DefaultArch>
struct EpilogueVisitor {
    static_assert(!kUsesUbWorkspace || ArchTag::kValue.abilities.groupPaths,
                  "cubekit: A2 and A3 have no path from L0C to UB, so the workspace is in GM");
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
    static Status Check(GemmCoord shape, const Graph& graph, const Groups& groups = {}) {
        Status status =
            detail::FirstRefusal({detail::CheckGraph(graph, shape), detail::CheckGraphGroups(graph, groups)});
        uint32_t count = 0;
        detail::ForEachAccess(graph, [&](const detail::Access& later) {
            uint32_t index = 0;
            status = status ? detail::CheckAlone(later) : status;
            detail::ForEachAccess(graph, [&](const detail::Access& earlier) {
                status = status && index++ < count ? detail::CheckOrder(earlier, later) : status;
            });
            ++count;
        });
        return status;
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
CUBEKIT_HOST_DEVICE constexpr UbBudget BudgetFor(const GraphCost& cost, const MatmulConfig& config, uint32_t room) {
    const uint32_t row = AlignUp(config.basicN, kRepeatFloats);
    const uint32_t least = Max(kLeastPieceElements, Min(row, kMaxPieceColumns));
    const uint32_t most = config.basicM != 0 && row != 0 ? Max(config.basicM / 2 * row, least) : 0xffffffff;
    const StagingCost staged = cost.input + cost.output;
    UbBudget budget;
    for (uint32_t stages = 2; stages != 0; --stages) {
        const StagingCost all{stages * staged.perElement + cost.values * 4, stages * staged.fixed};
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

/// The graph's cost with that of the product, which crosses as `type`.
CUBEKIT_HOST_DEVICE constexpr GraphCost WithProduct(const GraphCost& graph, DataType type) {
    const uint32_t inputs = graph.sections;
    return Then({{inputs * BitsOf(type) / 8}, {}, inputs}, type == DataType::F32 ? 0 : inputs, graph);
}

constexpr Status ValidateGraph(const GraphCost& cost, const MatmulConfig& config, uint32_t room) {
    const UbBudget budget = BudgetFor(cost, config, room);
    return budget.bytes <= room ? Status{} : Status{Rule::GraphCapacity, {budget.bytes, room, budget.pieceElements}};
}

/// The UB that is kept for tiles of the product. Half of L0C's bytes hold a vector core's share of any tile.
template <class ElementC, class ArchTag>
CUBEKIT_HOST_DEVICE constexpr uint32_t ProductUbBytes(const MatmulConfig& config, uint32_t slots) {
    using Channel = TileChannel<Direction::CubeToVector, ElementC, 1, DirectPath<ArchTag>>;
    constexpr auto kMost = static_cast<uint32_t>(ArchTag::kValue.capacity.l0c / 2 + Channel::kSpareBytes);
    const bool isFixed = config.basicM != 0 && config.basicN != 0;
    return isFixed ? Min(Channel::UbBytes(config.basicM, config.basicN, slots), kMost) : kMost;
}

inline constexpr uint32_t kUsualRingTiles = 4;

/// Whether the product can go straight to UB, and leave the graph enough room there.
template <const MatmulConfig& Config, class ElementC, class Graph, class ArchTag>
constexpr bool FitsBesideProduct() {
    if constexpr (ArchTag::kValue.abilities.groupPaths) {
        const uint64_t product = ProductUbBytes<ElementC, ArchTag>(Config, kUsualRingTiles);
        const uint64_t all = ArchTag::kValue.capacity.ub;
        return product < all && ValidateGraph(WithProduct(Graph::kCost, kDataTypeOf<ElementC>), Config,
                                              static_cast<uint32_t>(all - product))
                                    .Ok();
    }
    return false;
}

}  // namespace detail

/// ElementC is the type in which the product crosses the workspace.
template <bool kUsesUbWorkspace, uint32_t kRing, class ArchTag_, const MatmulConfig& Config, class ElementC_,
          class Graph>
class BlockEpilogue<EpilogueVisitor<kUsesUbWorkspace, kRing, ArchTag_>, Config, ElementC_, Graph> {
    using HardEvent = AscendC::HardEvent;
    static constexpr DataType kTypeC = kDataTypeOf<ElementC_>;
    static constexpr uint32_t kSize = sizeof(ElementC_);
    static constexpr detail::GraphCost kCost = detail::WithProduct(Graph::kCost, kTypeC);

    static constexpr uint32_t ProductUbBytes(uint32_t slots) {
        if constexpr (kUsesUbWorkspace) {
            return detail::ProductUbBytes<ElementC_, ArchTag_>(Config, slots);
        }
        return 0;
    }

public:
    using ElementC = ElementC_;
    using ArchTag = ArchTag_;
    using EVG = EpilogueGraph<std::remove_const_t<Graph>>;
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr bool USE_UB_WORKSPACE = kUsesUbWorkspace;
    static constexpr uint32_t kRingTiles = kUsesUbWorkspace && kRing == 0 ? detail::kUsualRingTiles : kRing;
    /// What the graph leaves of UB for the channel that brings the product.
    static constexpr uint32_t kProductUbBytes = ProductUbBytes(kRingTiles);
    static constexpr UbBudget kBudget = detail::BudgetFor(kCost, Config, ArchTag::kValue.capacity.ub - kProductUbBytes);
    static constexpr uint32_t kSections = kCost.sections;
    static constexpr bool kEndsWithRows = kCost.reduces;  ///< Finish has work to do.
    static constexpr DataType kForwarded = kCost.forwarded;

    /// A part of the product, whose first element is at `row` and `column` of the group's result. It is the sum of
    /// `terms` matrices that lie `termBytes` apart.
    struct Input {
        CUBEKIT_DEVICE GlobalMatrix<ElementC>& Section(uint32_t section) { return halves[section]; }

        GlobalMatrix<ElementC> halves[kSections];  ///< The same rows and columns of each section.
        uint32_t row = 0;
        uint32_t column = 0;
        uint32_t group = 0;
        uint32_t terms = 1;
        uint64_t termBytes = 0;
        bool isInUb = false;  ///< The sections are `inUb`, and `halves` give only their extents.
        LocalMatrix<ElementC> inUb[kSections]{};

        /// The section is row-major, in rows that start with a block. The vector pipe reads it.
        CUBEKIT_DEVICE void SetSection(uint32_t section, const LocalMatrix<ElementC>& part) {
            static_assert(ArchTag_::kValue.abilities.groupPaths, "cubekit: on this chip a product comes through GM");
            halves[section] = {nullptr, part.Rows(), part.Columns(), 0};
            inUb[section] = part;
            isInUb = true;
        }
    };

    using Part = Input;
    static constexpr uint32_t kHalves = kSections;

    /// `shape` is the result's, and `workspace` is the graph's own.
    CUBEKIT_DEVICE BlockEpilogue(CoreResources& resources, GemmCoord shape, const Graph& graph, GM_ADDR workspace,
                                 CallSite site = CallSite::Here())
        : resources_(resources), graph_(graph), shape_(shape), workspace_(workspace) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_ON_HOST_BACKEND(BufferBytes use; use.ub = kBudget.bytes;
                                resources.Admit("a graph", use, ArchTag::kValue.capacity, site));
        constexpr detail::GraphCost kGraph = kCost;
        inputs_.Open(resources, kBudget.stages, kGraph.input.For(kElements));
        outputs_.Open(resources, kBudget.stages, kGraph.output.For(kElements));
        values_ =
            resources.Allocate<float, AscendC::TPosition::VECCALC>(uint64_t{kGraph.values} * kElements * sizeof(float));
        detail::Visit visit = Start({});
        detail::ForEachNode(graph_, [&](const auto& node) { node.Begin(visit); });
    }

    /// Runs the graph on a part of the product whose first element is at `row` and `column` of the output.
    CUBEKIT_DEVICE void operator()(const GlobalMatrix<ElementC>& part, uint32_t row, uint32_t column,
                                   CallSite site = CallSite::Here()) {
        static_assert(kSections == 1, "cubekit: this graph needs an Input, with each section of the product");
        (*this)(Input{{part}, row, column}, site);
    }

    /// The same for a part that a channel has brought to UB.
    CUBEKIT_DEVICE void operator()(const LocalMatrix<ElementC>& part, uint32_t row, uint32_t column,
                                   CallSite site = CallSite::Here()) {
        static_assert(kSections == 1, "cubekit: this graph needs an Input, with each section of the product");
        Input input{{}, row, column};
        input.SetSection(0, part);
        (*this)(input, site);
    }

    CUBEKIT_DEVICE void operator()(const Input& input, CallSite site = CallSite::Here()) {
        static_assert(kForwarded == DataType::None, "cubekit: give the graph's Forward a destination");
        CUBEKIT_CALLED_FROM(site);
        RunPieces(input, {});
    }

    /// For a graph with a Forward, which writes to `destination`. That is row-major, and as large as the input.
    template <class T>
    CUBEKIT_DEVICE void operator()(const Input& input, const GlobalMatrix<T>& destination,
                                   CallSite site = CallSite::Here()) {
        static_assert(kForwarded == kDataTypeOf<T>,
                      "cubekit: the destination is not of the type of the graph's Forward");
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE(detail::CheckMatrix(
            {reinterpret_cast<GM_ADDR>(destination.Data().GetPhyAddr(0)), destination.Rows(), destination.Columns(),
             destination.Pitch(), kForwarded, !destination.IsTransposed() && destination.StripColumns() == 0},
            input.halves[0].Rows(), input.halves[0].Columns()));
        RunPieces(input,
                  {reinterpret_cast<GM_ADDR>(destination.Data().GetPhyAddr(0)), 0, 0, destination.Pitch() * sizeof(T)});
    }

    /// Fills GM with zeros. Call it before any part, and a barrier on all pipes after it.
    CUBEKIT_DEVICE void Clear(GM_ADDR address, uint64_t bytes, CallSite site = CallSite::Here()) const {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_WORKS_ON("workspace");
        constexpr uint64_t kAtOnce = kElements * sizeof(float);
        VectorOps(kElements).Duplicate(values_, 0.0F);
        AscendC::PipeBarrier<PIPE_ALL>();
        for (uint64_t done = 0; done < bytes; done += kAtOnce) {
            detail::StoreRows(address + done, values_.ReinterpretCast<uint8_t>(),
                              {1, static_cast<uint32_t>(detail::Min(kAtOnce, bytes - done)), 0, 0});
        }
    }

    /// Every vector core of the launch calls it, once.
    CUBEKIT_DEVICE void Finish(CallSite site = CallSite::Here()) { Finish(shape_.m, site); }

    /// The same where only the first `rows` of the result were computed. That counts if kEndsWithRows.
    CUBEKIT_DEVICE void Finish(uint32_t rows, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        if constexpr (kCost.reduces) {
            AscendC::SyncAll();
            detail::Visit visit = Start({0, 0, rows, shape_.n});
            detail::ForEachNode(graph_, [&](const auto& node) {
                CoreResources own = resources_;  // The nodes end in turn, so all get the same ids.
                visit.resources = &own;
                node.End(visit);
            });
        }
    }

private:
    static constexpr uint32_t kElements = kBudget.pieceElements;
    static_assert(sizeof(EpilogueVisitor<kUsesUbWorkspace, kRing, ArchTag_>) != 0);
    static_assert(kCost.freeVariables == 0, "cubekit: the graph uses a Var outside its Let");
    static_assert(kSections == 1 || !kCost.readsWholeProduct,
                  "cubekit: in a gated graph, each Acc stands within a FirstHalf or a SecondHalf");
    static_assert(kCost.output.For(1) != 0, "cubekit: the graph has no Store and no reduction, so it has no effect");
    static_assert(kCost.values <= detail::kMaxValueSlots, "cubekit: the graph keeps more than 64 values alive at once");
    static constexpr Status kVerdict =
        detail::ValidateGraph(kCost, Config, ArchTag::kValue.capacity.ub - kProductUbBytes);
    static_assert(detail::kRequire<kVerdict>);

    CUBEKIT_DEVICE detail::Visit Start(const detail::Piece& piece) const {
        detail::Visit visit(piece, shape_, kElements, values_, workspace_);
        visit.input = inputs_[stage_];
        visit.output = outputs_[stage_];
        return visit;
    }

    /// `destination` counts bytes.
    CUBEKIT_DEVICE void RunPieces(const Input& input, const GlobalMatrix<uint8_t>& destination) {
        constexpr uint32_t kWidest = detail::Min(kElements, detail::kMaxPieceColumns);
        constexpr uint32_t kForwardedSize = BitsOf(kForwarded) / 8;
        const GlobalMatrix<ElementC>& whole = input.halves[0];
        for (uint32_t across = 0; across < whole.Columns(); across += kWidest) {
            const uint32_t columns = detail::Min(kWidest, whole.Columns() - across);
            const uint32_t tallest =
                detail::Min(kElements / detail::AlignUp(columns, detail::kRepeatFloats), detail::kMaxPieceRows);
            for (uint32_t down = 0; down < whole.Rows(); down += tallest) {
                const uint32_t rows = detail::Min(tallest, whole.Rows() - down);
                Run({input.row + down, input.column + across, rows, columns, input.group}, input,
                    destination.Tile(down, across * kForwardedSize, rows, columns * kForwardedSize));
            }
        }
    }

    CUBEKIT_DEVICE void FetchTerm(detail::Visit& visit, const Input& part, uint32_t term) {
        CUBEKIT_WORKS_ON("workspace");
        const detail::Piece& piece = visit.piece;
        inputs_.Claim(stage_);
        for (const GlobalMatrix<ElementC>& which : part.halves) {
            const detail::UbBytes staged = visit.TakeInput({kSize});
            if (part.isInUb) {
                continue;
            }
            const GlobalMatrix<ElementC> tile = which.Tile(piece.row - part.row, piece.column - part.column, 1, 1);
            detail::LoadRows(staged, reinterpret_cast<GM_ADDR>(tile.Data().GetPhyAddr(0)) + term * part.termBytes,
                             {piece.rows, piece.columns * kSize, which.Pitch() * kSize, piece.Pitch() * kSize});
        }
    }

    /// Gives the rows of a part in UB the piece's pitch.
    CUBEKIT_DEVICE void StageFromUb(const detail::Piece& piece, const Input& part) const {
        const uint32_t blocks = detail::CeilDiv(piece.columns * kSize, kBlockBytes);
        for (uint32_t which = 0; which < kSections; ++which) {
            const LocalMatrix<ElementC> from =
                part.inUb[which].Tile(piece.row - part.row, piece.column - part.column, 1, 1);
            AscendC::DataCopy(
                inputs_[stage_].template ReinterpretCast<ElementC>()[which * kElements], from.Data(),
                AscendC::DataCopyParams(static_cast<uint16_t>(piece.rows), static_cast<uint16_t>(blocks),
                                        static_cast<uint16_t>(from.Pitch() * kSize / kBlockBytes - blocks),
                                        static_cast<uint16_t>(piece.Pitch() * kSize / kBlockBytes - blocks)));
        }
        VectorOps::Finish();
    }

    /// The sums so far wait in the first value slots, which the graph does not use yet. The last goes where it was
    /// loaded.
    CUBEKIT_DEVICE void AddTerm(const detail::Piece& piece, uint32_t term, uint32_t terms) const {
        if constexpr (kSize == kAccumulatorBytes) {
            const auto count = static_cast<int32_t>(piece.Count());
            for (uint32_t which = 0; which < kSections; ++which) {
                const auto loaded = inputs_[stage_].template ReinterpretCast<ElementC>()[which * kElements];
                const auto sum = values_.ReinterpretCast<ElementC>()[which * kElements];
                if (term == 0) {
                    AscendC::Adds(sum, loaded, ElementC{0}, count);
                } else {
                    AscendC::Add(term + 1 == terms ? loaded : sum, sum, loaded, count);
                }
            }
            VectorOps::Finish();
        }
    }

    CUBEKIT_DEVICE void Run(const detail::Piece& piece, const Input& part, const GlobalMatrix<uint8_t>& destination) {
        for (uint32_t term = 0; term + 1 < part.terms; ++term) {
            detail::Visit early = Start(piece);
            FetchTerm(early, part, term);
            inputs_.HandOver(stage_);
            AddTerm(piece, term, part.terms);
            inputs_.Release(stage_);
            stage_ = inputs_.After(stage_);
        }
        detail::Visit fetch = Start(piece);
        FetchTerm(fetch, part, part.terms - 1);
        detail::ForEachNode(graph_, [&](const auto& node) { node.Fetch(fetch); });
        inputs_.HandOver(stage_);
        if constexpr (ArchTag::kValue.abilities.groupPaths) {
            if (part.isInUb) {
                StageFromUb(piece, part);
            }
        }
        if (part.terms > 1) {
            AddTerm(piece, part.terms - 1, part.terms);
        }

        detail::Visit compute = Start(piece);
        outputs_.Claim(stage_);
        compute.product = compute.input;
        for (uint32_t which = 0; which < kSections; ++which) {
            compute.sections[which] = compute.Widened(compute.TakeInput({kSize}), kTypeC, piece.Count()).data;
        }
        compute.accumulator = compute.sections[0];
        graph_.Evaluate(compute);
        inputs_.Release(stage_);

        detail::Visit flush = Start(piece);
        flush.destination = destination;
        outputs_.HandOver(stage_);
        detail::ForEachNode(graph_, [&](const auto& node) { node.Flush(flush); });
        outputs_.Release(stage_);
        stage_ = inputs_.After(stage_);
    }

    const CoreResources& resources_;
    const Graph& graph_;
    GemmCoord shape_;
    GM_ADDR workspace_;
    detail::StagedBuffer<uint8_t, AscendC::TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    detail::StagedBuffer<uint8_t, AscendC::TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> outputs_;
    Values values_;
    uint32_t stage_ = 0;
};

}  // namespace cubekit
