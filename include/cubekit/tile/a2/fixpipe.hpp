// Fixpipe: from L0C to GM or L1, converting the layout and the type on the way.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/common/fixpipe_modes.hpp"

namespace cubekit::detail {

/// `word` counts under a scalar quantisation.
template <class Output, class Tensor, class Accumulator>
CUBEKIT_DEVICE AscendC::FixpipeParamsV220 FixpipeParamsFor(const MatrixIn<Output, Tensor>& destination,
                                                           const AccumulatorTile<Accumulator>& tile,
                                                           Quantisation quantisation, uint64_t word, bool relu) {
    const uint32_t strip = destination.StripColumns();
    AscendC::FixpipeParamsV220 params;
    params.mSize = static_cast<uint16_t>(tile.rows);
    params.nSize = static_cast<uint16_t>(AlignUp(destination.Columns(), Min(Max(strip, 1), kFractalRows)));
    params.srcStride = static_cast<uint16_t>(tile.PaddedRows());
    params.dstStride =
        static_cast<uint32_t>(destination.Pitch() * (strip != 0 ? strip * sizeof(Output) / kBlockBytes : 1));
    params.reluEn = relu;
    params.unitFlag = tile.usesUnitFlag ? kUnitFlagFlip : kUnitFlagOff;
    params.quantPre = QuantModeOf<Accumulator, Output>(quantisation);
    params.deqScalar = quantisation == Quantisation::Scalar ? word : 0;
    params.isChannelSplit = strip == kFractalRows / 2;
    return params;
}

/// `words` is null, or holds a quantisation word for each column.
template <const AscendC::FixpipeConfig& kLayout, class Output, class Tensor, class Accumulator>
CUBEKIT_DEVICE void StoreByFixpipe(const MatrixIn<Output, Tensor>& destination,
                                   const AccumulatorTile<Accumulator>& tile,
                                   const AscendC::LocalTensor<uint64_t>* words,
                                   const AscendC::FixpipeParamsV220& params) {
    if (words != nullptr) {
        AscendC::Fixpipe<Output, Accumulator, kLayout>(destination.Data(), tile.data, *words, params);
    } else {
        AscendC::Fixpipe<Output, Accumulator, kLayout>(destination.Data(), tile.data, params);
    }
}

}  // namespace cubekit::detail
