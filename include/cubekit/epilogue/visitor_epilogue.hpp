// The epilogue that runs a graph on a vector core, over tiles that a cube core has left in GM or in its UB.
#pragma once

#include <cstdint>

#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/epilogue/graph.hpp"
#include "cubekit/epilogue/graph_budget.hpp"

namespace cubekit {

/// With `kRingTiles` 0 the workspace holds the whole product. Otherwise it holds so many tiles for each cube core.
/// With `kUsesUbWorkspace` the tiles go straight to UB, which holds as many as fit, up to `kRingTiles` or else 4.
template <bool kUsesUbWorkspace = false, uint32_t kRingTiles = 0, class ArchTag = DefaultArch>
struct EpilogueVisitor {
    static_assert(!kUsesUbWorkspace || ArchTag::kValue.abilities.groupPaths,
                  "cubekit: A2 and A3 have no path from L0C to UB, so the workspace is in GM");
};

/// A graph under the names that the visitor kernel's interface gives it.
template <class Graph, bool kTakesSmallFloats = false>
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
            const DataType type = later.region.type;
            if (status && !kTakesSmallFloats && IsSmallFloat(type) && later.region.length != 0) {
                status = {Rule::GraphOperand, {static_cast<uint64_t>(type)}};
            }
            status = status ? detail::CheckAlone(later) : status;
            detail::ForEachAccess(graph, [&](const detail::Access& earlier) {
                status = status && index++ < count ? detail::CheckOrder(earlier, later) : status;
            });
            ++count;
        });
        return status;
    }
};

/// ElementC is the type in which the product crosses the workspace.
template <bool kUsesUbWorkspace, uint32_t kRing, class ArchTag_, const MatmulConfig& Config, class ElementC_,
          class Graph>
class BlockEpilogue<EpilogueVisitor<kUsesUbWorkspace, kRing, ArchTag_>, Config, ElementC_, Graph> {
    using HardEvent = AscendC::HardEvent;
    static constexpr DataType kTypeC = kDataTypeOf<ElementC_>;
    static constexpr uint32_t kSize = sizeof(ElementC_);
    using Form = detail::GraphForm<std::remove_const_t<Graph>, ElementC_, ArchTag_>;
    static constexpr detail::GraphCost kCost = Form::kCost;

    /// With a bare array as its last member, g++ would not make an Input of a braced list.
    struct UbSections {
        LocalMatrix<ElementC_> sections[kCost.sections];
    };

    static constexpr uint32_t ProductUbBytes(uint32_t slots) {
        if constexpr (kUsesUbWorkspace) {
            return detail::ProductUbBytes<ElementC_, ArchTag_>(Config, slots);
        }
        return 0;
    }

public:
    using ElementC = ElementC_;
    using ArchTag = ArchTag_;
    using EVG = EpilogueGraph<std::remove_const_t<Graph>, !Form::kHasTensorProduct>;
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr bool USE_UB_WORKSPACE = kUsesUbWorkspace;
    static constexpr uint32_t kRingTiles = kUsesUbWorkspace && kRing == 0 ? detail::kUsualRingTiles : kRing;
    /// What the graph leaves of UB for the channel that brings the product.
    static constexpr uint32_t kProductUbBytes = ProductUbBytes(kRingTiles);
    static constexpr UbBudget kBudget = detail::BudgetFor(kCost, Config, ArchTag::kValue.capacity.ub - kProductUbBytes);
    static constexpr uint32_t kSections = kCost.sections;
    static constexpr bool kEndsWithRows = kCost.reduces;  ///< Finish has work to do.
    static constexpr DataType kForwarded = kCost.forwarded;
    /// A part starts at a multiple of so many columns, and ends at one or with the result.
    static constexpr uint32_t kColumnBlock = kCost.columnBlock;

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
        UbSections inUb{};

        /// The section is row-major, in rows that start with a block. The vector pipe reads it.
        CUBEKIT_DEVICE void SetSection(uint32_t section, const LocalMatrix<ElementC>& part) {
            static_assert(ArchTag_::kValue.abilities.groupPaths, "cubekit: on this chip a product comes through GM");
            halves[section] = {nullptr, part.Rows(), part.Columns(), 0};
            inUb.sections[section] = part;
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
        if constexpr (kColumnBlock != 1) {
            CUBEKIT_REQUIRE(
                detail::CheckWholeBlocks(input.column, input.column + whole.Columns(), shape_.n, kColumnBlock));
        }
        for (uint32_t across = 0; across < whole.Columns(); across += kWidest) {
            const uint32_t columns = detail::Min(kWidest, whole.Columns() - across);
            const uint32_t mostRows =
                detail::Min(kElements / detail::AlignUp(columns, detail::kRepeatFloats), detail::kMaxPieceRows);
            // The pieces are equal, since a short last one could not hide the store of the one before.
            const uint32_t pieces = detail::Max(detail::CeilDiv(whole.Rows(), mostRows), 1);
            const uint32_t tallest = detail::CeilDiv(whole.Rows(), pieces);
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

    /// Where the piece starts, in a section of a part that is in UB.
    CUBEKIT_DEVICE static AscendC::LocalTensor<ElementC> InUb(const detail::Piece& piece, const Input& part,
                                                              uint32_t section) {
        return part.inUb.sections[section].Tile(piece.row - part.row, piece.column - part.column, 1, 1).Data();
    }

    /// Gives the rows of a part in UB the piece's pitch.
    CUBEKIT_DEVICE void StageFromUb(const detail::Piece& piece, const Input& part) const {
        const uint32_t blocks = detail::CeilDiv(piece.columns * kSize, kBlockBytes);
        for (uint32_t which = 0; which < kSections; ++which) {
            AscendC::DataCopy(
                inputs_[stage_].template ReinterpretCast<ElementC>()[which * kElements], InUb(piece, part, which),
                AscendC::DataCopyParams(
                    static_cast<uint16_t>(piece.rows), static_cast<uint16_t>(blocks),
                    static_cast<uint16_t>(part.inUb.sections[which].Pitch() * kSize / kBlockBytes - blocks),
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

    CUBEKIT_DEVICE void Evaluate(detail::Visit& visit, [[maybe_unused]] const Input& part) const {
        const detail::Piece& piece = visit.piece;
        [[maybe_unused]] detail::PieceSources sources{visit};
        visit.product = visit.input;
        for (uint32_t which = 0; which < kSections; ++which) {
            const detail::UbBytes staged = visit.TakeInput({kSize});
            if constexpr (Form::kHasTensorProduct) {
                visit.sections[which] = visit.Widened(staged, kTypeC, piece.Count()).data;
            }
            if constexpr (Form::kIsInRegisters) {
                sources.product[which] =
                    part.isInUb ? InUb(piece, part, which).template ReinterpretCast<uint8_t>() : staged;
                sources.productPitch[which] =
                    part.isInUb ? static_cast<uint32_t>(part.inUb.sections[which].Pitch()) : piece.Pitch();
            }
        }
        if constexpr (Form::kIsInRegisters) {
            detail::RunInRegisters<typename Form::Root>(graph_, sources);
        } else {
            visit.accumulator = visit.sections[0];
            graph_.Evaluate(visit);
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
        if constexpr (ArchTag::kValue.abilities.groupPaths && Form::kHasTensorProduct) {
            if (part.isInUb) {
                StageFromUb(piece, part);
            }
        }
        if (part.terms > 1) {
            AddTerm(piece, part.terms - 1, part.terms);
        }

        detail::Visit compute = Start(piece);
        outputs_.Claim(stage_);
        Evaluate(compute, part);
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
