// The accumulator's buffer, and its way out.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/gm_to_l1.hpp"
#include "cubekit/tile/mmad.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// Fixpipe drains L0C on a separated chip, and the vector unit on a coupled one.
template <class ArchTag, class T>
using AccumulatorBuffer =
    StagedBuffer<T, AscendC::TPosition::CO1,
                 ArchTag::kValue.isSeparated ? AscendC::HardEvent::M_FIX : AscendC::HardEvent::M_V,
                 ArchTag::kValue.isSeparated ? AscendC::HardEvent::FIX_M : AscendC::HardEvent::V_M>;

/// The width of an NZ output's strips. Fixpipe merges pairs of them for 8-bit elements.
template <class Output>
CUBEKIT_HOST_DEVICE constexpr uint32_t OutputStripColumns(const Switches& switches) {
    return switches.channelSplit ? kFractalRows / 2 : Max(kFractalRows, kBlockElements<Output>);
}

template <class Accumulator, class Output>
CUBEKIT_DEVICE constexpr QuantMode_t QuantModeOf(Quantisation quantisation) {
    const bool isVector = quantisation == Quantisation::Vector;
    if (sizeof(Output) == 1) {
        return std::is_same_v<Accumulator, float> ? (isVector ? QuantMode_t::VQF322B8_PRE : QuantMode_t::QF322B8_PRE)
                                                  : (isVector ? QuantMode_t::VREQ8 : QuantMode_t::REQ8);
    }
    if (std::is_same_v<Output, half> && !std::is_same_v<Accumulator, float>) {
        return isVector ? QuantMode_t::VDEQF16 : QuantMode_t::DEQF16;
    }
    return std::is_same_v<Output, half>         ? QuantMode_t::F322F16
           : std::is_same_v<Output, bfloat16_t> ? QuantMode_t::F322BF16
                                                : QuantMode_t::NoQuant;
}

/// Stores `destination.Columns()` columns of a tile, which may reach into its padding.
template <class ArchTag, class Output>
class AccumulatorStore;

/// Fixpipe, converting the layout and the type on the way.
template <class Output>
class AccumulatorStore<AtlasA2, Output> {
public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, const Problem& problem, GemmCoord base) {
        quantisation_ = problem.quantisation;
        words_.Open(resources, quantisation_ == Quantisation::Vector ? 1 : 0, base.n * sizeof(uint64_t));
    }

    CUBEKIT_DEVICE void Close() { words_.Close(); }

    /// The quantisation word, or the address of one for each column of the task, in GM or in L1.
    CUBEKIT_DEVICE void SetScale(uint64_t scale, bool isInL1 = false) {
        scale_ = scale;
        isScaleInL1_ = isInL1;
    }

    template <class Tensor, class Accumulator>
    CUBEKIT_DEVICE void operator()(const MatrixIn<Output, Tensor>& destination,
                                   const AccumulatorTile<Accumulator>& tile) {
        if (destination.StripColumns() == 0) {
            Store<AscendC::CFG_ROW_MAJOR>(destination, tile);
        } else {
            Store<AscendC::CFG_NZ>(destination, tile);
        }
    }

    template <class Tensor, class Accumulator>
    CUBEKIT_DEVICE AscendC::FixpipeParamsV220 ParamsFor(const MatrixIn<Output, Tensor>& destination,
                                                        const AccumulatorTile<Accumulator>& tile) const {
        const uint32_t strip = destination.StripColumns();
        AscendC::FixpipeParamsV220 params;
        params.mSize = static_cast<uint16_t>(tile.rows);
        params.nSize = static_cast<uint16_t>(AlignUp(destination.Columns(), Min(Max(strip, 1), kFractalRows)));
        params.srcStride = static_cast<uint16_t>(tile.PaddedRows());
        params.dstStride =
            static_cast<uint32_t>(destination.Pitch() * (strip != 0 ? strip * sizeof(Output) / kBlockBytes : 1));
        params.reluEn = relu;
        params.unitFlag = tile.usesUnitFlag ? kUnitFlagFlip : kUnitFlagOff;
        params.quantPre = QuantModeOf<Accumulator, Output>(quantisation_);
        params.deqScalar = quantisation_ == Quantisation::Scalar ? scale_ : 0;
        params.isChannelSplit = strip == kFractalRows / 2;
        return params;
    }

    /// Calls `use(words)` with the tile's quantisation words in L1, or with null if there is no vector of them.
    template <class Accumulator, class Use>
    CUBEKIT_DEVICE void WithWords(const AccumulatorTile<Accumulator>& tile, const Use& use) {
        if (sizeof(Output) == sizeof(Accumulator) || quantisation_ != Quantisation::Vector) {
            use(nullptr);
            return;
        }
        if (isScaleInL1_) {
            const AscendC::LocalTensor<uint64_t> given(
                AscendC::TPosition::C1, static_cast<uint32_t>(scale_ + tile.column * sizeof(uint64_t)), tile.columns);
            use(&given);
            return;
        }
        const AscendC::LocalTensor<uint64_t> words = words_[0];
        AscendC::GlobalTensor<uint32_t> halves;
        halves.SetGlobalBuffer(reinterpret_cast<__gm__ uint32_t*>(scale_) + uint64_t{2} * tile.column);
        words_.Claim(0);
        CopyRowToL1(words.template ReinterpretCast<uint32_t>(), halves, 2 * tile.columns);
        words_.HandOver(0);
        use(&words);
        words_.Release(0);
    }

    bool relu = false;

private:
    template <const AscendC::FixpipeConfig& kLayout, class Tensor, class Accumulator>
    CUBEKIT_DEVICE void Store(const MatrixIn<Output, Tensor>& destination, const AccumulatorTile<Accumulator>& tile) {
        const AscendC::FixpipeParamsV220 params = ParamsFor(destination, tile);
        WithWords(tile, [&](const AscendC::LocalTensor<uint64_t>* words) {
            if (words != nullptr) {
                AscendC::Fixpipe<Output, Accumulator, kLayout>(destination.Data(), tile.data, *words, params);
            } else {
                AscendC::Fixpipe<Output, Accumulator, kLayout>(destination.Data(), tile.data, params);
            }
        });
    }

    StagedBuffer<uint64_t, AscendC::TPosition::C1, AscendC::HardEvent::MTE2_FIX, AscendC::HardEvent::FIX_MTE2> words_;
    Quantisation quantisation_ = Quantisation::None;
    uint64_t scale_ = 0;
    bool isScaleInL1_ = false;
};

/// CO1 to CO2, converting the type, and then on to GM or UB a strip at a time.
template <class Output>
class AccumulatorStore<Atlas310P, Output> {
public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, const Problem& /*problem*/, GemmCoord base) {
        ub_.Open(resources, 1, uint64_t{base.m} * base.n * sizeof(Output));
    }

    CUBEKIT_DEVICE void Close() { ub_.Close(); }

    template <class Tensor, class Accumulator>
    CUBEKIT_DEVICE void operator()(const MatrixIn<Output, Tensor>& destination,
                                   const AccumulatorTile<Accumulator>& tile) {
        constexpr bool kStaysInUb = std::is_same_v<Tensor, AscendC::LocalTensor<Output>>;
        constexpr uint16_t kStripBlocks = kFractalRows * sizeof(Output) / kBlockBytes;
        const AscendC::DataCopyParams fractals(static_cast<uint16_t>(tile.columns / kFractalRows),
                                               static_cast<uint16_t>(tile.PaddedRows() / kFractalRows), 0, 0);
        AscendC::DataCopyEnhancedParams asMatrix;
        asMatrix.blockMode = AscendC::BlockMode::BLOCK_MODE_MATRIX;
        asMatrix.isRelu = relu;
        ub_.Claim(0);
        AscendC::DataCopy(ub_[0], tile.data, fractals, asMatrix);
        kStaysInUb ? AscendC::PipeBarrier<PIPE_V>() : ub_.HandOver(0);
        const uint64_t rowBlocks =
            destination.StripColumns() != 0 ? kStripBlocks : destination.Pitch() / kBlockElements<Output>;
        const AscendC::DataCopyParams rows(static_cast<uint16_t>(tile.rows), kStripBlocks, 0,
                                           static_cast<uint16_t>(rowBlocks - kStripBlocks));
        for (uint32_t column = 0; column < tile.columns; column += kFractalRows) {
            AscendC::DataCopy(destination.Tile(0, column, 1, 1).Data(), ub_[0][column * tile.PaddedRows()], rows);
        }
        kStaysInUb ? AscendC::PipeBarrier<PIPE_V>() : ub_.Release(0);
    }

    bool relu = false;

private:
    StagedBuffer<Output, AscendC::TPosition::CO2, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> ub_;
};

}  // namespace cubekit::detail
