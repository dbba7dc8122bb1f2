// GM to L1, from ND to NZ.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// Copies the stored rows of `source` to strips of `stripRows` rows. The chip zero-fills each row to a whole block.
/// `allowWidePitch` false lets the row-by-row path fold away.
template <class T>
CUBEKIT_DEVICE void CopyNdToNz(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                               const GlobalMatrix<T>& source, bool allowWidePitch) {
    AscendC::Nd2NzParams params;
    params.ndNum = 1;
    params.dValue = static_cast<uint16_t>(source.StoredColumns());
    params.dstNzC0Stride = static_cast<uint16_t>(stripRows);
    params.dstNzNStride = 1;
    if (!allowWidePitch || source.Pitch() <= kMaxNd2NzPitch) {
        params.nValue = static_cast<uint16_t>(source.StoredRows());
        params.srcDValue = static_cast<uint16_t>(source.Pitch());
        AscendC::DataCopy(destination, source.Data(), params);
        return;
    }
    params.nValue = 1;
    params.srcDValue = params.dValue;
    for (uint32_t row = 0; row < source.StoredRows(); ++row) {
        AscendC::DataCopy(destination[row * kBlockElements<T>], source.Data()[row * source.Pitch()], params);
    }
}

/// Zeroes `rows` rows in each of `strips` strips, starting at `first`.
template <class T>
CUBEKIT_DEVICE void ZeroNzRows(const AscendC::LocalTensor<T>& first, uint32_t stripRows, uint32_t rows,
                               uint32_t strips) {
    // Fill has no 8-bit form, and zero is the same in every type.
    const AscendC::InitConstValueParams<uint16_t> params(static_cast<uint16_t>(strips), static_cast<uint16_t>(rows),
                                                         static_cast<uint16_t>(stripRows - rows), 0);
    AscendC::Fill(first.template ReinterpretCast<uint16_t>(), params);
}

/// A coupled chip has no ND2NZ in hardware, so each strip is a block copy. The validator ensures whole blocks.
template <class T>
CUBEKIT_DEVICE void CopyStrips(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                               const GlobalMatrix<T>& source) {
    constexpr uint32_t kMaxBursts = 4095;
    const auto gap = static_cast<uint16_t>(source.Pitch() / kBlockElements<T> - 1);
    for (uint32_t column = 0; column < source.StoredColumns(); column += kBlockElements<T>) {
        for (uint32_t row = 0; row < source.StoredRows(); row += kMaxBursts) {
            const auto rows = static_cast<uint16_t>(Min(source.StoredRows() - row, kMaxBursts));
            AscendC::DataCopy(destination[column * stripRows + row * kBlockElements<T>],
                              source.Data()[row * source.Pitch() + column], AscendC::DataCopyParams(rows, 1, gap, 0));
        }
    }
}

/// Copies `source`, and zeroes `paddingRows` rows after it in each strip.
template <class ArchTag, class T>
CUBEKIT_DEVICE void CopyToL1(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                             const GlobalMatrix<T>& source, uint32_t paddingRows, bool allowWidePitch) {
    const uint32_t strips = CeilDiv(source.StoredColumns(), kBlockElements<T>);
    if constexpr (ArchTag::kValue.isSeparated) {
        CopyNdToNz(destination, stripRows, source, allowWidePitch);
        if (paddingRows != 0) {
            ZeroNzRows(destination[source.StoredRows() * kBlockElements<T>], stripRows, paddingRows, strips);
        }
    } else {
        if (paddingRows != 0) {  // Fill writes whole fractals there, so it goes first.
            const uint32_t lastFractalRow = source.StoredRows() + paddingRows - kFractalRows;
            for (uint32_t strip = 0; strip < strips; ++strip) {
                AscendC::Fill(destination[(strip * stripRows + lastFractalRow) * kBlockElements<T>]
                                  .template ReinterpretCast<uint16_t>(),
                              AscendC::InitConstValueParams<uint16_t>(1, 0));
            }
            AscendC::PipeBarrier<PIPE_MTE2>();
        }
        CopyStrips(destination, stripRows, source);
    }
}

}  // namespace cubekit::detail
