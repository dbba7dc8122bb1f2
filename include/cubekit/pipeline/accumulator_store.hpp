// The accumulator's way out of L0C.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/call_site.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/310p/accumulator.hpp"
#include "cubekit/tile/950/fixpipe.hpp"
#include "cubekit/tile/a2/fixpipe.hpp"
#include "cubekit/tile/a2/loads.hpp"

namespace cubekit::detail {

/// The width of an NZ output's strips. Fixpipe merges pairs of them for 8-bit elements.
CUBEKIT_HOST_DEVICE constexpr uint32_t OutputStripColumns(DataType output, const Switches& switches) {
    return switches.channelSplit ? kFractalRows / 2 : Max(kFractalRows, BlockElements(output));
}

/// Fixpipe, with the quantisation words that it reads.
template <class ArchTag, class Output>
class FixpipeStore {
    static constexpr bool kIsGeneral = ArchTag::kValue.abilities.generalFixpipe;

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

    /// A local destination is in L1, unless `ub` says whose UB it is in. Under a split it is each vector core's half.
    template <class Tensor, class Accumulator>
    CUBEKIT_DEVICE void operator()(const MatrixIn<Output, Tensor>& destination,
                                   const AccumulatorTile<Accumulator>& tile,
                                   [[maybe_unused]] UbTarget ub = UbTarget::None) {
        WithWords(tile, [&](const AscendC::LocalTensor<uint64_t>* words) {
            CUBEKIT_WORKS_ON(outputName);
            if constexpr (kIsGeneral) {
                StoreByGeneralFixpipe(destination, tile, words, FixpipeModes{quantisation_, scale_, relu, ub});
            } else if (const auto params = ParamsFor(destination, tile); destination.StripColumns() == 0) {
                StoreByFixpipe<AscendC::CFG_ROW_MAJOR>(destination, tile, words, params);
            } else {
                StoreByFixpipe<AscendC::CFG_NZ>(destination, tile, words, params);
            }
        });
    }

    template <class Tensor, class Accumulator>
    CUBEKIT_DEVICE auto ParamsFor(const MatrixIn<Output, Tensor>& destination,
                                  const AccumulatorTile<Accumulator>& tile) const {
        if constexpr (kIsGeneral) {
            return GeneralParamsFor(destination, tile, FixpipeModes{quantisation_, scale_, relu});
        } else {
            return FixpipeParamsFor(destination, tile, quantisation_, scale_, relu);
        }
    }

    /// Calls `use(words)` with the tile's quantisation words in L1, or with null if there is no vector of them.
    template <class Accumulator, class Use>
    CUBEKIT_DEVICE void WithWords(const AccumulatorTile<Accumulator>& tile, const Use& use) {
        if ((sizeof(Output) == sizeof(Accumulator) && !kIsGeneral) || quantisation_ != Quantisation::Vector) {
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
        const auto halves = TensorAt<uint32_t>(scale_ + tile.column * sizeof(uint64_t));
        {
            CUBEKIT_WORKS_ON("scales");
            words_.Claim(0);
            CopyRowToL1(words.template ReinterpretCast<uint32_t>(), halves, 2 * tile.columns);
            words_.HandOver(0);
        }
        use(&words);
        words_.Release(0);
    }

    bool relu = false;
    CUBEKIT_ON_HOST_BACKEND(const char* outputName = "C";)  ///< For findings.

private:
    StagedBuffer<uint64_t, AscendC::TPosition::C1, AscendC::HardEvent::MTE2_FIX, AscendC::HardEvent::FIX_MTE2> words_;
    Quantisation quantisation_ = Quantisation::None;
    uint64_t scale_ = 0;
    bool isScaleInL1_ = false;
};

/// Without Fixpipe, a tile passes through UB.
template <class Output>
class VectorStore {
public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, const Problem& /*problem*/, GemmCoord base) {
        ub_.Open(resources, 1, uint64_t{base.m} * base.n * sizeof(Output));
    }

    CUBEKIT_DEVICE void Close() { ub_.Close(); }

    template <class Tensor, class Accumulator>
    CUBEKIT_DEVICE void operator()(const MatrixIn<Output, Tensor>& destination,
                                   const AccumulatorTile<Accumulator>& tile) {
        CUBEKIT_WORKS_ON("C");
        ub_.Claim(0);
        DrainToUb(ub_[0], tile, relu);
        if constexpr (std::is_same_v<Tensor, AscendC::LocalTensor<Output>>) {  // The vector unit does both steps.
            AscendC::PipeBarrier<PIPE_V>();
            StoreStrips(destination, ub_[0], tile);
            AscendC::PipeBarrier<PIPE_V>();
        } else {
            ub_.HandOver(0);
            StoreStrips(destination, ub_[0], tile);
            ub_.Release(0);
        }
    }

    bool relu = false;

private:
    StagedBuffer<Output, AscendC::TPosition::CO2, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> ub_;
};

/// Stores `destination.Columns()` columns of a tile, which may reach into its padding.
template <class ArchTag, class Output>
using AccumulatorStore =
    std::conditional_t<ArchTag::kValue.abilities.fixpipe, FixpipeStore<ArchTag, Output>, VectorStore<Output>>;

}  // namespace cubekit::detail
