// BlockMmad: the one main loop.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/block/operand_stream.hpp"
#include "cubekit/block/tile_walk.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/pipeline/accumulator_store.hpp"
#include "cubekit/pipeline/bias_stage.hpp"
#include "cubekit/pipeline/l0_stage.hpp"
#include "cubekit/tile/mmad.hpp"
#include "kernel_operator.h"

namespace cubekit {

/// Multiplies one task on one cube core, a base tile at a time. TypeA and TypeB are MatrixTypes. With a BiasElement
/// other than void, the plan says whether there may be a bias.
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
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr bool kTakesBias = !std::is_void_v<BiasElement>;

    /// The element types. An order left to the plan counts as the one with the fewest rules.
    static constexpr Problem kTypes{{},
                                    {kDataTypeOf<ElementA>, TypeA::IsTransposed(false)},
                                    {kDataTypeOf<ElementB>, TypeB::IsTransposed(true)},
                                    {kDataTypeOf<ElementAccumulator>},
                                    kDataTypeOf<BiasElement>};

    CUBEKIT_DEVICE BlockMmad() : plan_(Plan{}), a_(plan_, vector_, copies), b_(plan_, vector_, copies) {}
    CUBEKIT_DEVICE BlockMmad(CoreResources& resources, const Plan& plan) : BlockMmad() { Open(resources, plan); }

    /// Computes a b + bias, and calls `store(AccumulatorTile)` for each base tile. `store` must read the whole tile
    /// out of L0C. The views have the orders and formats of the plan; `bias` is one row, or none.
    template <class Store>
    CUBEKIT_DEVICE void operator()(const OperandSource<ElementA>& a, const OperandSource<ElementB>& b,
                                   const GlobalMatrix<ElementBias>& bias, Store&& store) {
        SetOperands(a, b, bias);
        const detail::TileWalk walk = Walk();
        for (uint64_t index = 0; index < walk.Count(); ++index) {
            following_ = !plan_.GetSchedule().prefetches ? Following::Unknown
                         : index + 1 < walk.Count()      ? Following::Tile
                                                         : Following::Task;
            nextStep_ = following_ == Following::Tile ? walk.At(index + 1) : nextStep_;
            Compute(walk.At(index));
            Drain(store);
        }
        following_ = Following::Unknown;
        Announce({}, {});
    }

    /// Before a call: the views of the call after it. A schedule that prefetches then starts on them early, so nothing
    /// may write to them in between.
    CUBEKIT_DEVICE void Announce(const GlobalMatrix<ElementA>& a, const GlobalMatrix<ElementB>& b) {
        nextA_ = a;
        nextB_ = b;
    }

    // The same in steps, for a caller that decides what happens between them.

    CUBEKIT_DEVICE void Open(CoreResources& resources, const Plan& plan) {
        plan_ = detail::PlanView<Config>(plan);
        const Tiling tiling = plan_.GetTiling();
        l0_.Open(resources, plan_.GetSwitches().a2b2Shared);
        a_.Open(resources);
        b_.Open(resources);
        vector_.Open(resources, plan.problem, plan_.GetSwitches());
        bias_.Open(resources, kTakesBias ? detail::BiasElements(plan.problem.bias, tiling.base.n) : 0);
        l0c_.Open(resources, tiling.dbL0C, detail::AccumulatorBytes(tiling));
        firstSlot_ %= tiling.dbL0C;
        lastReadsBias_ = true;  // For all that is known.
    }

    /// Orders the next user of the buffers after this one. A kernel that simply ends need not call it.
    CUBEKIT_DEVICE void Close() {
        Discard();
        if (tileCount_ != 0 && tiles_[0].usesUnitFlag) {
            l0c_.Release(0);
        }
        tileCount_ = 0;
        a_.Close();
        b_.Close();
        vector_.Close();
        bias_.Close();
        l0_.Close();
        l0c_.Close();
    }

    CUBEKIT_DEVICE void SetOperands(const OperandSource<ElementA>& a, const OperandSource<ElementB>& b,
                                    const GlobalMatrix<ElementBias>& bias) {
        shape_ = {a.matrix.Rows(), b.matrix.Columns(), a.matrix.Columns()};
        const uint32_t width = detail::GroupWidth(plan_.GetSwitches(), plan_.GetTiling());
        a_.SetSource(a, Walk().IsMLeading() ? 1 : width);
        b_.SetSource(b, Walk().IsMLeading() ? width : 1);
        biasRow_ = bias;
    }

    /// Unless `row` is null, the bias is read from it, and the view gives only its extent. It lies in L1, or in UB on a
    /// chip with no bias table.
    CUBEKIT_DEVICE void SetLocalBias(const AscendC::LocalTensor<ElementBias>* row) {
        hasLocalBias_ = row != nullptr;
        localBias_ = hasLocalBias_ ? *row : localBias_;
    }

    /// For an int8 B beside a half A, on a coupled chip.
    CUBEKIT_DEVICE void SetAntiQuant(const AntiQuant& antiQuant) { vector_.SetAntiQuant(antiQuant); }

    /// Under isA2B2Shared: the half of L0A and L0B that the next Mmad reads.
    CUBEKIT_DEVICE uint32_t L0Turn() const { return l0_.Turn(); }
    CUBEKIT_DEVICE void SetL0Turn(uint32_t turn) { l0_.SetTurn(turn); }

    CUBEKIT_DEVICE detail::TileWalk Walk() const { return {shape_, plan_.GetTiling(), plan_.GetSwitches()}; }

    /// Leaves a step's tiles in L0C. With `continues` it adds them to those of the last step. With `own` it uses that
    /// part of L0C, and ordering what reads it is left to the caller.
    CUBEKIT_DEVICE void Compute(const detail::WalkStep& step, bool continues = false,
                                const AscendC::LocalTensor<ElementAccumulator>* own = nullptr) {
        const GemmCoord base = plan_.GetTiling().base;
        Discard();
        const bool isPaired = detail::GroupWidth(plan_.GetSwitches(), plan_.GetTiling()) == 2;
        firstSlot_ = isPaired ? 0 : continues ? firstSlot_ : l0c_.After(firstSlot_);
        tileCount_ = step.tiles;
        for (uint32_t i = 0; i < step.tiles; ++i) {
            tiles_[i] = {step.Tile(i, shape_, base),
                         own != nullptr ? (*own)[i * base.m * base.n] : l0c_[firstSlot_ + i],
                         ArchTag::kValue.isSeparated && plan_.GetSwitches().unitFlag && own == nullptr};
            l0c_.Claim(firstSlot_ + i);
        }
        if (continues) {
            AscendC::PipeBarrier<PIPE_M>();
        }
        Accumulate(step, continues);
        isUnread_ = own == nullptr;
    }

    /// Hands the last step's tiles to `store`, unless that was done.
    template <class Store>
    CUBEKIT_DEVICE void Drain(Store&& store) {
        for (uint32_t i = 0; isUnread_ && i < tileCount_; ++i) {
            tiles_[i].usesUnitFlag ? void() : l0c_.HandOver(firstSlot_ + i);
            store(tiles_[i]);
            tiles_[i].usesUnitFlag ? void() : l0c_.Release(firstSlot_ + i);
        }
        isUnread_ = false;
    }

    Copies copies;

private:
    static constexpr Status kVerdict = detail::ValidateStatic(Config, kTypes, ArchTag::kValue);
    static_assert(detail::kRequire<kVerdict>);

    /// Tiles that nobody read still hold their unit flags.
    CUBEKIT_DEVICE void Discard() {
        for (uint32_t i = 0; isUnread_ && i < tileCount_; ++i) {
            l0c_.HandOver(firstSlot_ + i);
            if constexpr (ArchTag::kValue.isSeparated) {
                tiles_[i].usesUnitFlag ? AscendC::SetFixPipeConfig(tiles_[i].data, true) : void();
            }
            l0c_.Release(firstSlot_ + i);
        }
        isUnread_ = false;
    }

    /// Cores that share an operand start at different panels of it, so that they do not queue for the same addresses.
    CUBEKIT_DEVICE uint32_t FirstK(uint32_t blocksK, uint32_t unordered = 0) const {
        const Tiling tiling = plan_.GetTiling();
        const uint32_t stepK = detail::Max(tiling.stepKa, tiling.stepKb);
        return plan_.GetSwitches().kReorder && blocksK != 0
                   ? static_cast<uint32_t>(AscendC::GetBlockIdx()) % detail::CeilDiv(blocksK, stepK) * stepK
                   : unordered;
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
            stream.PrefetchFrom(next, FirstK(detail::CeilDiv(nextA_.Columns(), baseK)));
        }
    }

    /// Copies run in order, so the panel that is needed sooner is asked for first.
    CUBEKIT_DEVICE void FetchBoth(uint32_t blockM, uint32_t blockN, uint32_t kBlock, uint32_t left) {
        const bool isBSooner = plan_.GetTiling().stepKb < plan_.GetTiling().stepKa;
        a_.Fetch(blockM, kBlock);
        b_.Fetch(blockN, kBlock);
        for (uint32_t turn = 0; turn < 2; ++turn) {
            (turn == 0) == isBSooner ? FetchAhead(b_, Preload::N, blockN, kBlock, left, nextB_)
                                     : FetchAhead(a_, Preload::M, blockM, kBlock, left, nextA_);
        }
    }

    CUBEKIT_DEVICE void Accumulate(const detail::WalkStep& step, bool continues) {
        const GemmCoord base = plan_.GetTiling().base;
        const uint32_t blocksK = detail::Max(detail::CeilDiv(shape_.k, base.k), 1);
        const uint32_t count = detail::Max(step.blocksK, 1);
        const uint32_t firstK = FirstK(step.blocksK, step.firstK);
        AscendC::LocalTensor<ElementA> a;
        AscendC::LocalTensor<ElementA> b;
        for (uint32_t done = 0; done < count; ++done) {
            const uint32_t kBlock = (firstK + done) % blocksK;
            for (uint32_t i = 0; i < step.tiles; ++i) {
                const Tile& tile = tiles_[i];
                const uint32_t blockM = tile.row / base.m;
                const uint32_t blockN = tile.column / base.n;
                const bool starts = done == 0 && !continues;
                const bool addsBias = starts && kTakesBias && biasRow_.Rows() != 0;
                if (addsBias && hasLocalBias_) {
                    bias_.Use(localBias_[tile.column], tile.columns);
                } else if (addsBias) {
                    bias_.Fetch(biasRow_.Tile(0, tile.column, 1, tile.columns));
                }
                if (shape_.k != 0) {
                    FetchBoth(blockM, blockN, kBlock, count - done);
                }
                // Of a pair, the second tile finds one operand in L0, unless that is shared and changes halves.
                const bool keepsOne = i != 0 && !plan_.GetSwitches().a2b2Shared;
                const bool stagesA = !keepsOne || !step.isAlongN;
                const bool stagesB = !keepsOne || step.isAlongN;
                l0_.Claim((stagesA && a_.HasOneL0Slot()) || (stagesB && b_.HasOneL0Slot()) ||
                          (addsBias && lastReadsBias_));
                if (stagesA) {
                    a = shape_.k != 0 ? a_.Stage(blockM, kBlock, l0_.Turn()) : a_.StageZeros(tile.rows, l0_.Turn());
                }
                if (stagesB) {
                    b = shape_.k != 0 ? b_.Stage(blockN, kBlock, l0_.Turn()) : b_.StageZeros(tile.columns, l0_.Turn());
                }
                addsBias ? bias_.Stage() : void();
                l0_.HandOver();
                Multiply(tile, a, b, shape_.k != 0 ? detail::Min(base.k, shape_.k - kBlock * base.k) : 0,
                         {starts, addsBias, done + 1 == count});
                l0_.Release();
                lastReadsBias_ = addsBias;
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

    CUBEKIT_DEVICE void Multiply(const Tile& tile, const AscendC::LocalTensor<ElementA>& a,
                                 const AscendC::LocalTensor<ElementA>& b, uint32_t k, Turn turn) {
        // Transposing float into L0A lays K out in multiples of 16, not of 8.
        const bool isKPaddedTo16 = sizeof(ElementA) == 4 && !a_.Sizes().isKInner && k != 0;
        const GemmCoord extent{tile.rows, tile.columns, k != 0 ? k : detail::kBlockElements<ElementA>};
        const uint8_t flagged = turn.isLast ? detail::kUnitFlagFlip : detail::kUnitFlagKeep;
        const AscendC::MmadParams params = detail::MmadStep(
            extent, turn.starts && !turn.addsBias, tile.usesUnitFlag ? flagged : detail::kUnitFlagOff, isKPaddedTo16);
        const auto multiply = [&](const AscendC::MmadParams& given) {
            detail::Multiply(tile.data, a, b, given, k != 0 && b_.Sizes().format == Format::Sparse);
        };
        turn.addsBias ? bias_.Start(tile.data, params, multiply) : multiply(params);
        if (!turn.isLast) {
            detail::OrderAccumulation(extent);
        }
    }

    detail::PlanView<Config> plan_;
    detail::VectorToL1<ArchTag> vector_;
    detail::OperandStream<Config, detail::Side::A, TypeA, ElementA, ArchTag, Copies> a_;
    detail::OperandStream<Config, detail::Side::B, TypeB, ElementA, ArchTag, Copies> b_;
    detail::L0Stage l0_;
    detail::BiasStage<ArchTag, ElementBias, ElementAccumulator> bias_;
    detail::AccumulatorBuffer<ArchTag, ElementAccumulator> l0c_;
    GemmCoord shape_;
    GlobalMatrix<ElementBias> biasRow_;
    AscendC::LocalTensor<ElementBias> localBias_;
    bool hasLocalBias_ = false;
    Following following_ = Following::Unknown;
    detail::WalkStep nextStep_{};
    GlobalMatrix<ElementA> nextA_;
    GlobalMatrix<ElementB> nextB_;
    Tile tiles_[2];
    uint32_t tileCount_ = 0;
    uint32_t firstSlot_ = 0;
    bool isUnread_ = false;
    bool lastReadsBias_ = false;
};

}  // namespace cubekit
