// BlockMmad: the one main loop.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/block/operand_stream.hpp"
#include "cubekit/block/tile_walk.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/tile/bias_stage.hpp"
#include "cubekit/tile/l0c_to_gm.hpp"
#include "cubekit/tile/mmad.hpp"
#include "kernel_operator.h"

namespace cubekit {

/// Multiplies one task on one cube core, a base tile at a time. TypeA and TypeB are MatrixTypes. With a BiasElement
/// other than void, the plan says whether there is a bias.
template <const MatmulConfig& Config, class TypeA_, class TypeB_, class BiasElement = void,
          class ArchTag_ = DefaultArch>
class BlockMmad {
public:
    using TypeA = TypeA_;
    using TypeB = TypeB_;
    using ArchTag = ArchTag_;
    using ElementA = typename TypeA::Element;
    using ElementB = typename TypeB::Element;
    using ElementAccumulator = AccumulatorType<ElementA>;
    using ElementBias = std::conditional_t<std::is_void_v<BiasElement>, ElementAccumulator, BiasElement>;
    static constexpr const MatmulConfig& kConfig = Config;
    static constexpr bool kTakesBias = !std::is_void_v<BiasElement>;

    /// The element types. An order left to the plan counts as the one with the fewest rules.
    static constexpr Problem kTypes{{},
                                    {kDataTypeOf<ElementA>, TypeA::IsTransposed(false)},
                                    {kDataTypeOf<ElementB>, TypeB::IsTransposed(true)},
                                    {kDataTypeOf<ElementAccumulator>},
                                    kDataTypeOf<BiasElement>};

    CUBEKIT_DEVICE BlockMmad(CoreResources& resources, const Plan& plan)
        : plan_(plan),
          a_(resources, plan_),
          b_(resources, plan_),
          bias_(resources, HasBias() ? detail::BiasElements(kDataTypeOf<ElementBias>, plan_.GetTiling().base.n) : 0),
          l0c_(resources, plan_.GetTiling().dbL0C, detail::AccumulatorBytes(plan_.GetTiling())) {}

    /// Computes a b + bias, and calls `store(AccumulatorTile)` for each base tile. `store` must read the whole tile
    /// out of L0C. The views have the orders of the plan; `bias` is one row, and is read only if the plan has one.
    template <class Store>
    CUBEKIT_DEVICE void operator()(const GlobalMatrix<ElementA>& a, const GlobalMatrix<ElementB>& b,
                                   const GlobalMatrix<ElementBias>& bias, Store&& store) {
        const Tiling tiling = plan_.GetTiling();
        a_.SetSource(a);
        b_.SetSource(b.Transposed());
        detail::TileWalk walk(detail::CeilDiv(a.Rows(), tiling.base.m), detail::CeilDiv(b.Columns(), tiling.base.n),
                              tiling);
        for (; !walk.IsDone(); walk.Advance()) {
            AccumulatorTile<ElementAccumulator> tile;
            tile.data = l0c_[l0cSlot_];
            tile.row = walk.BlockM() * tiling.base.m;
            tile.column = walk.BlockN() * tiling.base.n;
            tile.rows = detail::Min(tiling.base.m, a.Rows() - tile.row);
            tile.columns = detail::Min(tiling.base.n, b.Columns() - tile.column);
            tile.usesUnitFlag = ArchTag::kValue.isSeparated && plan_.GetSwitches().unitFlag;
            if (HasBias()) {
                bias_.Fetch(bias.Tile(0, tile.column, 1, tile.columns));
            }
            l0c_.Claim(l0cSlot_);
            Accumulate(tile, walk.BlockM(), walk.BlockN(), a.Columns());
            if (tile.usesUnitFlag) {
                store(tile);
            } else {
                l0c_.HandOver(l0cSlot_);
                store(tile);
                l0c_.Release(l0cSlot_);
            }
            l0cSlot_ = l0c_.After(l0cSlot_);
        }
    }

private:
    static constexpr Status kVerdict = detail::ValidateStatic(Config, kTypes, ArchTag::kValue);
    static_assert(detail::kRequire<kVerdict>);

    CUBEKIT_DEVICE bool HasBias() const { return kTakesBias && plan_.GetProblem().bias != DataType::None; }

    CUBEKIT_DEVICE void Accumulate(const AccumulatorTile<ElementAccumulator>& tile, uint32_t blockM, uint32_t blockN,
                                   uint32_t k) {
        if (k == 0) {
            Multiply(tile, a_.StageZeros(tile.rows), b_.StageZeros(tile.columns), detail::kBlockElements<ElementA>,
                     {true, true, false});
            return;
        }
        const uint32_t baseK = plan_.GetTiling().base.k;
        const uint32_t steps = detail::CeilDiv(k, baseK);
        // Transposing float into L0A lays K out in multiples of 16, not of 8.
        const bool isKPaddedTo16 = sizeof(ElementA) == 4 && !a_.Sizes().isKInner;
        for (uint32_t step = 0; step < steps; ++step) {
            a_.Fetch(blockM, step);
            b_.Fetch(blockN, step);
            a_.Prefetch(blockM, step);
            b_.Prefetch(blockN, step);
            const AscendC::LocalTensor<ElementA> a = a_.Stage(blockM, step);
            const AscendC::LocalTensor<ElementB> b = b_.Stage(blockN, step);
            Multiply(tile, a, b, detail::Min(baseK, k - step * baseK), {step == 0, step + 1 == steps, isKPaddedTo16});
        }
    }

    struct Step {
        bool isFirst;
        bool isLast;
        bool isKPaddedTo16;
    };

    CUBEKIT_DEVICE void Multiply(const AccumulatorTile<ElementAccumulator>& tile,
                                 const AscendC::LocalTensor<ElementA>& a, const AscendC::LocalTensor<ElementB>& b,
                                 uint32_t k, Step step) {
        const GemmCoord extent{tile.rows, tile.columns, k};
        const uint8_t flagged = step.isLast ? detail::kUnitFlagFlip : detail::kUnitFlagKeep;
        const AscendC::MmadParams params = detail::MmadStep(
            extent, step.isFirst && !HasBias(), tile.usesUnitFlag ? flagged : detail::kUnitFlagOff, step.isKPaddedTo16);
        if (!step.isFirst) {
            detail::OrderAccumulation(extent);
        }
        if (step.isFirst && HasBias()) {
            bias_.Multiply(tile.data, a, b, params);
        } else {
            AscendC::Mmad(tile.data, a, b, params);
        }
        a_.Consume();
        b_.Consume();
    }

    detail::PlanView<Config> plan_;
    detail::OperandStream<Config, detail::Side::A, TypeA, ArchTag> a_;
    detail::OperandStream<Config, detail::Side::B, TypeB, ArchTag> b_;
    detail::BiasStage<ArchTag, ElementBias, ElementAccumulator> bias_;
    detail::AccumulatorBuffer<ArchTag, ElementAccumulator> l0c_;
    uint32_t l0cSlot_ = 0;
};

}  // namespace cubekit
