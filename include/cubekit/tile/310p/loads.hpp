// How the 310P fills L1 without ND2NZ, and without a fill of single blocks.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/common/block_copy.hpp"

namespace cubekit::detail {

/// ND to NZ, with a block copy for each strip. The validator ensures that the rows are whole blocks.
template <class T>
CUBEKIT_DEVICE void CopyStrips(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                               const GlobalMatrix<T>& source) {
    for (uint32_t strip = 0; strip < CeilDiv(source.StoredColumns(), kBlockElements<T>); ++strip) {
        CopyRuns(destination[strip * stripRows * kBlockElements<T>], 1, source.Data()[strip * kBlockElements<T>],
                 source.Pitch() / kBlockElements<T>, source.StoredRows(), 1);
    }
}

/// Zeroes the fractal that ends at row `end` of each strip. A copy may then overwrite part of it.
CUBEKIT_DEVICE void ZeroFractals(const AscendC::LocalTensor<uint16_t>& panel, uint32_t strips, uint32_t stripRows,
                                 uint32_t end) {
    for (uint32_t strip = 0; strip < strips; ++strip) {
        AscendC::Fill(panel[(strip * stripRows + end - kFractalRows) * kBlockElements<half>],
                      AscendC::InitConstValueParams<uint16_t>(1, 0));
    }
    AscendC::PipeBarrier<PIPE_MTE2>();
}

}  // namespace cubekit::detail
