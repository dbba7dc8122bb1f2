// On the 310P the vector unit writes the bias into L0C, and reads the result out of it.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"

namespace cubekit::detail {

/// Copies one row in UB to every row of an accumulator of `rows` by `columns`.
template <class T>
CUBEKIT_DEVICE void SpreadBias(const AscendC::LocalTensor<T>& c, const AscendC::LocalTensor<T>& bias, uint32_t rows,
                               uint32_t columns) {
    const uint32_t rowFractals = CeilDiv(rows, kFractalRows);
    for (uint32_t row = 0; row < rowFractals; ++row) {
        AscendC::BroadCastVecToMM(c[row * kFractalRows * kFractalRows], bias,
                                  static_cast<int32_t>(columns / kFractalRows), 1, 0,
                                  static_cast<uint8_t>(rowFractals - 1));
    }
}

/// CO1 to CO2, converting the type. The tile stays in NZ.
template <class Output, class Accumulator>
CUBEKIT_DEVICE void DrainToUb(const AscendC::LocalTensor<Output>& ub, const AccumulatorTile<Accumulator>& tile,
                              bool relu) {
    const AscendC::DataCopyParams fractals(static_cast<uint16_t>(tile.columns / kFractalRows),
                                           static_cast<uint16_t>(tile.PaddedRows() / kFractalRows), 0, 0);
    AscendC::DataCopyEnhancedParams asMatrix;
    asMatrix.blockMode = AscendC::BlockMode::BLOCK_MODE_MATRIX;
    asMatrix.isRelu = relu;
    AscendC::DataCopy(ub, tile.data, fractals, asMatrix);
}

/// Copies a drained tile on to GM or UB, a strip at a time.
template <class Output, class Tensor>
CUBEKIT_DEVICE void StoreStrips(const MatrixIn<Output, Tensor>& destination, const AscendC::LocalTensor<Output>& ub,
                                const TileExtent& tile) {
    constexpr uint16_t kStripBlocks = kFractalRows * sizeof(Output) / kBlockBytes;
    const uint64_t rowBlocks =
        destination.StripColumns() != 0 ? kStripBlocks : destination.Pitch() / kBlockElements<Output>;
    const AscendC::DataCopyParams rows(static_cast<uint16_t>(tile.rows), kStripBlocks, 0,
                                       static_cast<uint16_t>(rowBlocks - kStripBlocks));
    for (uint32_t column = 0; column < tile.columns; column += kFractalRows) {
        AscendC::DataCopy(destination.Tile(0, column, 1, 1).Data(), ub[column * AlignUp(tile.rows, kFractalRows)],
                          rows);
    }
}

}  // namespace cubekit::detail
