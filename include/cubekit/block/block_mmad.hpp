// BlockMmad: the one main loop.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/block/operand_stream.hpp"
#include "cubekit/block/tile_walk.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/accumulator_store.hpp"
#include "cubekit/pipeline/bias_stage.hpp"
#include "cubekit/pipeline/cube_buffers.hpp"
#include "cubekit/tile/any_format.hpp"

namespace cubekit {

/// Multiplies one task on one cube core, a base tile at a time. TypeA and TypeB are MatrixTypes. With a BiasElement
/// other than void, the plan says whether there may be a bias. On the host backend it checks what it is given. Two
/// MxMatrixTypes make an MX product, whose operands are MxSources.
template <const MatmulConfig& Config, class TypeA_, class TypeB_, class BiasElement = void,
          class ArchTag_ = DefaultArch, class Copies = OwnCopies>
class BlockMmad {
public:
    using TypeA = TypeA_;
    using TypeB = TypeB_;
    using ArchTag = ArchTag_;
    using ElementA = typename TypeA::Element;
    using ElementB = typename TypeB::Element;
    using ElementAccumulator = AccumulatorType<ElementA>;
    using ElementBias = std::conditional_t<std::is_void_v<BiasElement>, ElementAccumulator, BiasElement>;
    using Tile = AccumulatorTile<ElementAccumulator>;
    using SourceA = SourceFor<TypeA>;
    using SourceB = SourceFor<TypeB>;
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr bool kTakesBias = !std::is_void_v<BiasElement>;

    /// The element types. An order left to the plan counts as the one with the fewest rules.
    static constexpr Problem kTypes{{},
                                    {kDataTypeOf<ElementA>, TypeA::IsTransposed(false)},
                                    {kDataTypeOf<ElementB>, TypeB::IsTransposed(true)},
                                    {kDataTypeOf<ElementAccumulator>},
                                    kDataTypeOf<BiasElement>,
                                    Quantisation::None,
                                    false,
                                    {},
                                    false,
                                    {detail::kIsScaled<TypeA> ? DataType::E8M0 : DataType::None},
                                    {detail::kIsScaled<TypeB> ? DataType::E8M0 : DataType::None}};

    CUBEKIT_DEVICE BlockMmad() : plan_(Plan{}), a_(plan_, vector_, copies), b_(plan_, vector_, copies) {}

    /// With buffers of its own.
    CUBEKIT_DEVICE BlockMmad(CoreResources& resources, const Plan& plan, CallSite site = CallSite::Here())
        : BlockMmad() {
        Open(resources, plan, nullptr, site);
    }

    /// With buffers that other loops use too. They were laid out for this plan among others, and outlast the loop.
    CUBEKIT_DEVICE BlockMmad(CoreResources& resources, const Plan& plan, CubeBuffers<ArchTag>& shared,
                             CallSite site = CallSite::Here())
        : BlockMmad() {
        Open(resources, plan, &shared, site);
    }

    /// Computes a b + bias, and calls `store(AccumulatorTile)` for each base tile. `store` must read the whole tile
    /// out of L0C. The views have the orders and formats of the plan; `bias` is one row, or none.
    template <class Store>
    CUBEKIT_DEVICE void operator()(const SourceA& a, const SourceB& b, const BiasSource<ElementBias>& bias,
                                   Store&& store, CallSite site = CallSite::Here()) {
        SetOperands(a, b, bias, site);
        const detail::TileWalk walk = Walk();
        for (uint64_t index = 0; index < walk.Count(); ++index) {
            const uint64_t next = walk.NextTile(index);
            following_ = !plan_.GetSchedule().prefetches ? Following::Unknown
                         : next < walk.Count()           ? Following::Tile
                                                         : Following::Task;
            nextStep_ = following_ == Following::Tile ? walk.At(next) : nextStep_;
            Compute(walk.At(index), false, nullptr, site);
            Drain(store, site);
        }
        following_ = Following::Unknown;
        Announce({}, {});
    }

    /// Before a call: the views of the call after it. A schedule that prefetches then starts on them early, so nothing
    /// may write to them in between.
    CUBEKIT_DEVICE void Announce(const AnnouncedFor<TypeA>& a, const AnnouncedFor<TypeB>& b) {
        nextA_ = a;
        nextB_ = b;
    }

    /// Before the first call, under MDL: starts on the first two panels of that call's B, while its A is not ready.
    CUBEKIT_DEVICE void PrefetchB(const AnnouncedFor<TypeB>& b) {
        const uint32_t blocksK = detail::CeilDiv(ValuesOf(b).Rows(), plan_.GetTiling().base.k);
        const uint32_t second = FirstK(blocksK) + plan_.GetTiling().stepKb;
        b_.Resume();
        b_.PrefetchFrom(b, FirstK(blocksK));
        if (second < blocksK) {
            b_.PrefetchFrom(b, second, /*isSecond=*/true);
        }
    }

    // The same in steps, for a caller that decides what happens between them.

    CUBEKIT_DEVICE void Open(CoreResources& resources, const Plan& plan, CubeBuffers<ArchTag>* shared = nullptr,
                             CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        constexpr Architecture kArchitecture = ArchTag::kValue;
        plan_ = detail::PlanView<Config>(plan);
        const Plan built = AsBuilt();
        const detail::CubeLayout own = shared != nullptr ? detail::KeptLayoutOf(built, kArchitecture.abilities)
                                                         : detail::LayoutOf(built, kArchitecture.abilities);
        CUBEKIT_REQUIRE_THAT(shared == nullptr || Covers(shared->layout_, built, kArchitecture), Rule::UnplannedLoop);
        CUBEKIT_ON_HOST_BACKEND(resources.Admit("BlockMmad", own.Bytes(), kArchitecture.capacity, site));
        own_.Open(resources, own);
        buffers_ = shared != nullptr ? shared : &own_;
        a_.Borrow(own.a.l1.count != 0 ? own_.l1A_ : buffers_->l1A_, resources);
        b_.Borrow(own.b.l1.count != 0 ? own_.l1B_ : buffers_->l1B_, resources);
        vector_.Open(resources, plan.problem, built.switches);
        bias_.Open(resources, detail::BiasElements(built.problem.bias, built.tiling.base.n));
    }

    /// Orders the next user of the loop's own buffers after it. A kernel that simply ends need not call it.
    CUBEKIT_DEVICE void Close() {
        Discard();
        own_.Close();
        vector_.Close();
        bias_.Close();
    }

    CUBEKIT_DEVICE void SetOperands(const SourceA& a, const SourceB& b, const BiasSource<ElementBias>& bias,
                                    CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE(Check(a, b, bias));
        shape_ = {a.matrix.Rows(), b.matrix.Columns(), a.matrix.Columns()};
        const uint32_t width = detail::GroupWidth(plan_.GetSwitches(), plan_.GetTiling());
        a_.SetSource(a, Walk().IsMLeading() ? 1 : width, antiQuant_);
        b_.SetSource(b, Walk().IsMLeading() ? width : 1, antiQuant_);
        biasRow_ = bias;
    }

    CUBEKIT_DEVICE detail::TileWalk Walk() const { return {shape_, plan_.GetTiling(), plan_.GetSwitches()}; }

    /// Leaves a step's tiles in L0C. With `continues` it adds them to those of the last step. With `own` it uses that
    /// part of L0C, and ordering what reads it is left to the caller.
    CUBEKIT_DEVICE void Compute(const detail::WalkStep& step, bool continues = false,
                                const AscendC::LocalTensor<ElementAccumulator>* own = nullptr,
                                CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        const GemmCoord base = plan_.GetTiling().base;
        const bool usesUnitFlag = ArchTag::kValue.abilities.fixpipe && plan_.GetSwitches().unitFlag && own == nullptr;
        detail::AccumulatorRing<ArchTag>& l0c = buffers_->l0c_;
        Discard();
        firstSlot_ = continues ? firstSlot_ : l0c.Next(detail::GroupWidth(plan_.GetSwitches(), plan_.GetTiling()) == 2);
        tileCount_ = step.tiles;
        for (uint32_t i = 0; i < step.tiles; ++i) {
            const auto slot =
                l0c.template Claim<ElementAccumulator>(firstSlot_ + i, {this, usesUnitFlag, own == nullptr}, continues);
            tiles_[i] = {step.Tile(i, shape_, base), own != nullptr ? (*own)[i * base.m * base.n] : slot, usesUnitFlag};
        }
        if (usesUnitFlag) {  // Fixpipe reads by rows when it makes ND, and when it merges strips for 8-bit elements.
            const Storage& c = plan_.GetProblem().c;
            l0c.SetDirection(!c.transposed && (c.format == Format::Nd || BitsOf(c.type) == 8));
        }
        if (continues) {
            AscendC::PipeBarrier<PIPE_M>();
        }
        a_.Resume();
        b_.Resume();
        Accumulate(step, continues);
        isUnread_ = own == nullptr;
    }

    /// Hands the last step's tiles to `store`, unless that was done.
    template <class Store>
    CUBEKIT_DEVICE void Drain(Store&& store, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        for (uint32_t i = 0; isUnread_ && i < tileCount_; ++i) {
            buffers_->l0c_.Read(firstSlot_ + i, tiles_[i], store);
        }
        isUnread_ = false;
    }

    /// Under K reorder, so many neighbouring cores take K in the same order.
    CUBEKIT_DEVICE void KeepInStep(uint32_t cores) { inStep_ = cores; }

    /// For the sources that bring no AntiQuant of their own.
    CUBEKIT_DEVICE void SetAntiQuant(const AntiQuant& antiQuant) { antiQuant_ = antiQuant; }

    /// Where L0A and L0B are two halves: the one that the next Mmad reads.
    CUBEKIT_DEVICE uint32_t L0Turn() const { return buffers_->l0_.Turn(); }
    CUBEKIT_DEVICE void SetL0Turn(uint32_t turn) { buffers_->l0_.SetTurn(turn); }

    Copies copies;

private:
    static constexpr bool kHasBiasTable = ArchTag::kValue.abilities.biasTable;
    static constexpr Status kVerdict = detail::ValidateStatic(Config, kTypes, ArchTag::kValue);
    static_assert(detail::kRequire<kVerdict>);
    static_assert(!ArchTag::kValue.abilities.nzL0A || DefaultArch::kValue.abilities.nzL0A,
                  "cubekit: a loop for the Ascend 950 needs a build for it, with --npu-arch=dav-3510");

    /// B's type in L1 and L0. One that is narrower than A's is widened on its way there.
    using StagedB = std::conditional_t<sizeof(ElementB) == sizeof(ElementA), ElementB, ElementA>;

    template <class T>
    CUBEKIT_DEVICE static const GlobalMatrix<T>& ValuesOf(const GlobalMatrix<T>& view) {
        return view;
    }
    template <class T>
    CUBEKIT_DEVICE static const GlobalMatrix<T>& ValuesOf(const MxSource<T>& source) {
        return source.matrix;
    }

    /// The plan, with what the config and the types fix put in.
    CUBEKIT_DEVICE Plan AsBuilt() const {
        Plan plan{plan_.GetProblem(), plan_.GetTiling(), plan_.GetSwitches(), plan_.GetSchedule()};
        Problem& problem = plan.problem;
        problem.a.type = kDataTypeOf<ElementA>;
        problem.a.transposed = TypeA::IsTransposed(problem.a.transposed);
        problem.b.transposed = TypeB::IsTransposed(problem.b.transposed);
        problem.a.format = detail::kLendsPanels<Copies, detail::Side::A> ? Format::Resident : problem.a.format;
        problem.b.format = detail::kLendsPanels<Copies, detail::Side::B> ? Format::Resident : problem.b.format;
        problem.bias = kTakesBias ? problem.bias : DataType::None;
        problem.scalesA.type = problem.scalesB.type = detail::kIsScaled<TypeA> ? DataType::E8M0 : DataType::None;
        return plan;
    }

    /// Host code: the first way in which the views disagree with the types, the plan or each other.
    Status Check(const SourceA& a, const SourceB& b, const BiasSource<ElementBias>& bias) const {
        const uint32_t k = a.matrix.Columns();
        const uint32_t n = b.matrix.Columns();
        const uint32_t rowsOfB = b.matrix.Rows() * (b_.Sizes().format == Format::Sparse ? 2 : 1);
        const bool hasBias = bias.Rows() != 0 && n != 0;
        const bool isBiasPlanned = kTakesBias && plan_.GetProblem().bias != DataType::None;
        return detail::FirstRefusal(
            {a_.Check(a),
             b_.Check(b),
             {k != rowsOfB && a.matrix.Rows() != 0 && n != 0, {Rule::InnerExtents, {k, rowsOfB}}},
             {hasBias && !isBiasPlanned, {Rule::KernelHasNoBias, {}, Field::bias}},
             {hasBias && (bias.Rows() != 1 || bias.Columns() < n),
              {Rule::BiasExtent, {n, bias.Rows(), bias.Columns()}}}});
    }

    CUBEKIT_DEVICE void Discard() {
        for (uint32_t i = 0; isUnread_ && i < tileCount_; ++i) {
            buffers_->l0c_.Discard(firstSlot_ + i, tiles_[i]);
        }
        isUnread_ = false;
    }

    /// Cores that share an operand start at different panels of it, so that they do not queue for the same addresses.
    CUBEKIT_DEVICE uint32_t FirstK(uint32_t blocksK) const {
        return plan_.GetSwitches().kReorder && blocksK != 0
                   ? detail::ReorderedStart(plan_.GetTiling(), blocksK,
                                            static_cast<uint32_t>(AscendC::GetBlockIdx()) / inStep_)
                   : 0;
    }

    /// `left` counts this block of K and the step's later ones. `next` is the operand's view in the next task.
    template <class Stream, class View>
    CUBEKIT_DEVICE void FetchAhead(Stream& stream, Preload axis, uint32_t outerBlock, uint32_t kBlock, uint32_t left,
                                   const View& next) {
        const detail::OperandTiling sizes = stream.Sizes();
        if (kBlock % sizes.stepK != 0) {
            return;
        }
        const uint32_t baseK = plan_.GetTiling().base.k;
        const uint32_t blocksK = detail::CeilDiv(shape_.k, baseK);
        const uint32_t inPanel = detail::Min(sizes.stepK, blocksK - kBlock);
        const uint64_t nextPanel = uint64_t{outerBlock / sizes.stepOuter + 1} * sizes.stepOuter;
        if (left > inPanel) {
            stream.Prefetch(outerBlock, (kBlock + inPanel) % blocksK);
        } else if (plan_.GetSwitches().preload == axis && kBlock == 0 &&
                   nextPanel * sizes.baseOuter < (axis == Preload::M ? shape_.m : shape_.n)) {
            stream.Prefetch(static_cast<uint32_t>(nextPanel), 0);
        } else if (following_ == Following::Tile) {
            stream.Prefetch(axis == Preload::M ? nextStep_.blockM : nextStep_.blockN, FirstK(blocksK));
        } else if (following_ == Following::Task) {
            stream.PrefetchFrom(next, FirstK(detail::CeilDiv(ValuesOf(nextA_).Columns(), baseK)));
        }
    }

    /// Copies run in order, so the panel that is needed sooner is asked for first.
    CUBEKIT_DEVICE void FetchBoth(uint32_t blockM, uint32_t blockN, uint32_t kBlock, uint32_t left) {
        const bool isBSooner = plan_.GetTiling().stepKb < plan_.GetTiling().stepKa;
        a_.Fetch(blockM, kBlock);
        b_.Fetch(blockN, kBlock);
        for (uint32_t turn = 0; turn < 2; ++turn) {
            if ((turn == 0) == isBSooner) {
                FetchAhead(b_, Preload::N, blockN, kBlock, left, nextB_);
            } else {
                FetchAhead(a_, Preload::M, blockM, kBlock, left, nextA_);
            }
        }
    }

    CUBEKIT_DEVICE void Accumulate(const detail::WalkStep& step, bool continues) {
        const GemmCoord base = plan_.GetTiling().base;
        const uint32_t blocksK = detail::Max(detail::CeilDiv(shape_.k, base.k), 1);
        const uint32_t count = detail::Max(step.blocksK, 1);
        const uint32_t firstK = FirstK(blocksK) + step.firstK;
        detail::L0Stage& l0 = buffers_->l0_;
        for (uint32_t done = 0; done < count; ++done) {
            const uint32_t kBlock = (firstK + done) % blocksK;
            for (uint32_t i = 0; i < step.tiles; ++i) {
                const Tile& tile = tiles_[i];
                const uint32_t blockM = tile.row / base.m;
                const uint32_t blockN = tile.column / base.n;
                const bool starts = done == 0 && !continues;
                const bool addsBias = starts && kTakesBias && biasRow_.Rows() != 0;
                if (addsBias && biasRow_.isLocal) {
                    bias_.Use(biasRow_.local[tile.column]);
                } else if (addsBias) {
                    bias_.Fetch(biasRow_.Tile(0, tile.column, 1, tile.columns));
                }
                if (shape_.k != 0) {
                    // Under partial output, the steps after this one go on along K.
                    FetchBoth(blockM, blockN, kBlock,
                              plan_.GetSwitches().partialOutput ? blocksK - step.firstK : count - done);
                } else if constexpr (!ArchTag::kValue.abilities.l0Fills) {
                    a_.Fetch(blockM, 0);
                    b_.Fetch(blockN, 0);
                }
                const bool keepsOne = i != 0 && l0.KeepsOperands();  // Both tiles of a pair read it.
                const bool stagesA = !keepsOne || !step.isAlongN;
                const bool stagesB = !keepsOne || step.isAlongN;
                l0.Claim({stagesA, stagesB, addsBias});
                if (stagesA) {
                    a_.Stage(l0.A<ElementA>(), blockM, kBlock);
                }
                if (stagesB) {
                    b_.Stage(l0.B<StagedB>(), blockN, kBlock);
                }
                if constexpr (kHasBiasTable) {
                    if (addsBias) {
                        bias_.LoadInto(l0.BiasTable<ElementAccumulator>(), tile.columns);
                    }
                }
                l0.HandOver();
                Multiply(tile, shape_.k != 0 ? detail::Min(base.k, shape_.k - kBlock * base.k) : 0,
                         {starts, addsBias, done + 1 == count});
                l0.Release();
            }
        }
    }

    /// What comes after the tile that is being computed.
    enum class Following : uint8_t { Unknown, Tile, Task };

    struct Turn {
        bool starts;
        bool addsBias;
        bool isLast;
    };

    CUBEKIT_DEVICE void Multiply(const Tile& tile, uint32_t k, Turn turn) {
        const detail::L0Stage& l0 = buffers_->l0_;
        // Transposing float into a Zz L0A lays K out in multiples of 16, not of 8.
        const bool isKPaddedTo16 =
            sizeof(ElementA) == 4 && !ArchTag::kValue.abilities.nzL0A && !a_.Sizes().isKInner && k != 0;
        const GemmCoord extent{
            tile.rows, tile.columns,
            detail::AlignUp(k != 0 ? k : detail::kBlockElements<ElementA>, detail::kIsScaled<TypeA> ? kMxStep : 1)};
        const uint8_t flagged = turn.isLast ? detail::kUnitFlagFlip : detail::kUnitFlagKeep;
        const AscendC::MmadParams params = detail::MmadStep<ElementA>(
            extent, turn.starts && !turn.addsBias, tile.usesUnitFlag ? flagged : detail::kUnitFlagOff, isKPaddedTo16);
        [[maybe_unused]] const bool isSparse = k != 0 && b_.Sizes().format == Format::Sparse;
        if constexpr (detail::kHasAnyFormat<TypeA>) {
            const auto table = turn.addsBias ? l0.BiasTable<float>() : AscendC::LocalTensor<float>();
            detail::MultiplyAsPlanned<TypeA, ArchTag>(plan_.GetProblem(), tile, l0.A<ElementA>(), l0.B<StagedB>(),
                                                      turn.addsBias ? &table : nullptr, params);
        } else if constexpr (detail::kIsScaled<TypeA>) {
            const auto table = turn.addsBias ? l0.BiasTable<float>() : AscendC::LocalTensor<float>();
            MultiplyScaled(tile, l0.A<ElementA>(), l0.B<StagedB>(), turn.addsBias ? &table : nullptr, params);
        } else if (!turn.addsBias) {
            detail::Multiply<ArchTag>(tile.data, l0.A<ElementA>(), l0.B<StagedB>(), params, isSparse);
        } else if constexpr (kHasBiasTable) {
            const auto table = l0.BiasTable<ElementAccumulator>();
            CUBEKIT_REQUIRE_THAT(!isSparse || table.address_.bufferAddr == 0, Rule::SparseBias);
            detail::MultiplyFromTable<ArchTag>(tile.data, l0.A<ElementA>(), l0.B<StagedB>(), table, params, isSparse);
        } else {
            bias_.SpreadOver(tile);
            detail::Multiply<ArchTag>(tile.data, l0.A<ElementA>(), l0.B<StagedB>(), params, isSparse);
        }
        if (!turn.isLast) {
            detail::OrderAccumulation(extent);
        }
    }

    detail::PlanView<Config> plan_;
    CubeBuffers<ArchTag> own_;
    CubeBuffers<ArchTag>* buffers_ = &own_;
    detail::VectorPath<ArchTag> vector_;
    AntiQuant antiQuant_;
    detail::OperandStream<Config, detail::Side::A, TypeA, ElementA, ArchTag, Copies> a_;
    detail::OperandStream<Config, detail::Side::B, TypeB, StagedB, ArchTag, Copies> b_;
    detail::BiasStage<ArchTag, ElementBias> bias_;
    GemmCoord shape_;
    BiasSource<ElementBias> biasRow_;
    Following following_ = Following::Unknown;
    detail::WalkStep nextStep_{};
    AnnouncedFor<TypeA> nextA_;
    AnnouncedFor<TypeB> nextB_;
    Tile tiles_[2];
    uint32_t tileCount_ = 0;
    uint32_t firstSlot_ = 0;
    uint32_t inStep_ = 1;
    bool isUnread_ = false;
};

}  // namespace cubekit
