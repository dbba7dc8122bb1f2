// The Fixpipe of the Ascend 950: it also writes columns, scales into every type, and reaches the vector cores' UB.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/common/fixpipe_modes.hpp"

#if CUBEKIT_NPU_ARCH == 3510  // Other builds lack these calls, and never instantiate a use of what follows.

namespace cubekit::detail {

template <class Accumulator, class Output>
CUBEKIT_DEVICE constexpr QuantMode_t GeneralQuantModeOf(Quantisation quantisation) {
    constexpr DataType kOutput = kDataTypeOf<Output>;
    constexpr bool kIsFloat = std::is_same_v<Accumulator, float>;
    const bool isVector = quantisation == Quantisation::Vector;
    if (quantisation == Quantisation::None || !IsFloating(kOutput) || (!kIsFloat && kOutput == DataType::F16)) {
        return QuantModeOf<Accumulator, Output>(quantisation);
    }
    if (!kIsFloat) {
        return isVector ? QuantMode_t::VQS322BF16_PRE : QuantMode_t::QS322BF16_PRE;
    }
    switch (kOutput) {
        case DataType::E4M3: return isVector ? QuantMode_t::VQF322FP8_PRE : QuantMode_t::QF322FP8_PRE;
        case DataType::HIF8: return isVector ? QuantMode_t::VQF322HIF8_PRE : QuantMode_t::QF322HIF8_PRE;
        case DataType::F16: return isVector ? QuantMode_t::VQF322F16_PRE : QuantMode_t::QF322F16_PRE;
        case DataType::BF16: return isVector ? QuantMode_t::VQF322BF16_PRE : QuantMode_t::QF322BF16_PRE;
        default: return isVector ? QuantMode_t::VQF322F32_PRE : QuantMode_t::QF322F32_PRE;
    }
}

/// Under a split, `destination` is the part that each vector core gets.
template <AscendC::CO2Layout kLayout, class Output, class Tensor, class Accumulator>
CUBEKIT_DEVICE AscendC::FixpipeParamsArch3510<kLayout> GeneralParamsIn(const MatrixIn<Output, Tensor>& destination,
                                                                       const AccumulatorTile<Accumulator>& tile,
                                                                       const FixpipeModes& modes) {
    const uint32_t strip = Max(destination.StripColumns(), 1);
    const uint32_t columns = AlignUp(destination.Columns(), Min(strip, kFractalRows));
    AscendC::FixpipeParamsArch3510<kLayout> params;
    params.mSize = static_cast<uint16_t>(modes.ub == UbTarget::SplitM ? 2 * destination.Rows() : tile.rows);
    params.nSize = static_cast<uint16_t>(modes.ub == UbTarget::SplitN ? 2 * columns : columns);
    params.srcStride = static_cast<uint16_t>(tile.PaddedRows());
    params.dstStride = static_cast<uint32_t>(destination.Pitch() * strip);
    params.reluEn = modes.relu;
    params.unitFlag = tile.usesUnitFlag ? kUnitFlagFlip : kUnitFlagOff;
    params.quantPre = GeneralQuantModeOf<Accumulator, Output>(modes.quantisation);
    params.deqScalar = modes.quantisation == Quantisation::Scalar ? modes.word : 0;
    params.isChannelSplit = strip == kFractalRows / 2;
    params.dualDstCtl = modes.ub == UbTarget::SplitM ? 1 : modes.ub == UbTarget::SplitN ? 2 : 0;
    params.subBlockId = modes.ub == UbTarget::Second;
    if constexpr (kLayout == AscendC::CO2Layout::COLUMN_MAJOR) {
        params.params.srcNzC0Stride = 1;
    }
    return params;
}

/// The fields that all layouts share.
template <class Output, class Tensor, class Accumulator>
CUBEKIT_DEVICE auto GeneralParamsFor(const MatrixIn<Output, Tensor>& destination,
                                     const AccumulatorTile<Accumulator>& tile, const FixpipeModes& modes) {
    return GeneralParamsIn<AscendC::CO2Layout::NZ>(destination, tile, modes);
}

template <AscendC::CO2Layout kLayout, bool kIsToUb>
inline constexpr AscendC::FixpipeConfig kFixpipeConfig{kLayout, kIsToUb};

template <AscendC::CO2Layout kLayout, bool kIsToUb, class Output, class Tensor, class Accumulator>
CUBEKIT_DEVICE void StoreInLayout(const MatrixIn<Output, Tensor>& destination, const AccumulatorTile<Accumulator>& tile,
                                  const AscendC::LocalTensor<uint64_t>* words, const FixpipeModes& modes) {
    const auto params = GeneralParamsIn<kLayout>(destination, tile, modes);
    if (words != nullptr) {
        AscendC::Fixpipe<Output, Accumulator, kFixpipeConfig<kLayout, kIsToUb>>(destination.Data(), tile.data, *words,
                                                                                params);
    } else {
        AscendC::Fixpipe<Output, Accumulator, kFixpipeConfig<kLayout, kIsToUb>>(destination.Data(), tile.data, params);
    }
}

/// `words` is null, or holds a quantisation word for each column.
template <class Output, class Accumulator>
CUBEKIT_DEVICE void StoreByGeneralFixpipe(const GlobalMatrix<Output>& destination,
                                          const AccumulatorTile<Accumulator>& tile,
                                          const AscendC::LocalTensor<uint64_t>* words, const FixpipeModes& modes) {
    if (destination.StripColumns() != 0) {
        StoreInLayout<AscendC::CO2Layout::NZ, false>(destination, tile, words, modes);
    } else if (destination.IsTransposed()) {
        StoreInLayout<AscendC::CO2Layout::COLUMN_MAJOR, false>(destination, tile, words, modes);
    } else {
        StoreInLayout<AscendC::CO2Layout::ROW_MAJOR, false>(destination, tile, words, modes);
    }
}

/// To the UB that `modes` names, or else to L1, which takes NZ.
template <class Output, class Accumulator>
CUBEKIT_DEVICE void StoreByGeneralFixpipe(const LocalMatrix<Output>& destination,
                                          const AccumulatorTile<Accumulator>& tile,
                                          const AscendC::LocalTensor<uint64_t>* words, const FixpipeModes& modes) {
    if (modes.ub == UbTarget::None) {
        StoreInLayout<AscendC::CO2Layout::NZ, false>(destination, tile, words, modes);
    } else if (destination.StripColumns() != 0) {
        StoreInLayout<AscendC::CO2Layout::NZ, true>(destination, tile, words, modes);
    } else {
        StoreInLayout<AscendC::CO2Layout::ROW_MAJOR, true>(destination, tile, words, modes);
    }
}

}  // namespace cubekit::detail

#endif
