// The fractal layouts of the on-chip buffers.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit {
namespace detail {

/// Values of the unitFlag parameter, by which Mmad and Fixpipe hand over an accumulator's fractals.
inline constexpr uint8_t kUnitFlagOff = 0;
inline constexpr uint8_t kUnitFlagKeep = 2;
inline constexpr uint8_t kUnitFlagFlip = 3;

template <class T>
inline constexpr uint32_t kBlockElements = BlockElements(kDataTypeOf<T>);

template <class T>
inline constexpr uint32_t kFractalElements = kFractalRows* kBlockElements<T>;

/// NZ, the layout of L1: the matrix is cut into strips one block wide, and each strip holds `rows` whole rows.
template <class T>
struct NzMatrix {
    AscendC::LocalTensor<T> data;
    uint32_t rows = 0;  ///< With padding; a multiple of 16.

    /// `column` is a multiple of the block's elements.
    CUBEKIT_DEVICE AscendC::LocalTensor<T> At(uint32_t row, uint32_t column) const {
        return data[column * rows + row * kBlockElements<T>];
    }
};

/// A part of an operand that is seen as outer (M or N) by K.
struct PanelBlock {
    uint32_t outerStart;
    uint32_t kStart;
    uint32_t outer;
    uint32_t k;
};

/// The indices of a sparse panel lie as its values do, at a quarter of the size.
CUBEKIT_DEVICE uint32_t SparseIndexOffset(uint32_t panelRows, uint32_t row, uint32_t column) {
    return (column * panelRows + row * kBlockBytes) / 4;
}

/// A grid of fractals, each 16 along M or N by one block along K, with the distances between them in fractals.
struct FractalGrid {
    uint32_t outerCount;
    uint32_t kCount;
    uint32_t outerStride;
    uint32_t kStride;

    /// L0A: fractals run along K first.
    CUBEKIT_DEVICE static FractalGrid Zz(uint32_t outerCount, uint32_t kCount) {
        return {outerCount, kCount, kCount, 1};
    }
    /// L0B: fractals run along N first.
    CUBEKIT_DEVICE static FractalGrid Zn(uint32_t outerCount, uint32_t kCount) {
        return {outerCount, kCount, 1, outerCount};
    }
};

struct TileExtent {
    uint32_t row = 0;  ///< Of the first element, within the task.
    uint32_t column = 0;
    uint32_t rows = 0;
    uint32_t columns = 0;
};

}  // namespace detail

/// A finished block of the product in L0C, in NZ with strips of 16 columns.
template <class T>
struct AccumulatorTile : detail::TileExtent {
    AscendC::LocalTensor<T> data;
    bool usesUnitFlag = false;  ///< The reader must use it too.

    CUBEKIT_DEVICE uint32_t PaddedRows() const { return detail::AlignUp(rows, kFractalRows); }
};

}  // namespace cubekit
