// GM to L1, from ND or NZ to NZ.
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
    constexpr uint32_t kPacked = kElementBits<T> == 4 ? 2 : 1;  // int4 is described in bytes.
    AscendC::Nd2NzParams params;
    params.ndNum = 1;
    params.dValue = static_cast<uint16_t>(source.StoredColumns() / kPacked);
    params.dstNzC0Stride = static_cast<uint16_t>(stripRows);
    params.dstNzNStride = 1;
    if (!allowWidePitch || source.Pitch() <= kMaxNd2NzPitch) {
        params.nValue = static_cast<uint16_t>(source.StoredRows());
        params.srcDValue = static_cast<uint16_t>(source.Pitch() / kPacked);
        AscendC::DataCopy(destination, source.Data(), params);
        return;
    }
    params.nValue = 1;
    params.srcDValue = params.dValue;
    for (uint32_t row = 0; row < source.StoredRows(); ++row) {
        AscendC::DataCopy(destination[row * kBlockElements<T>], source.Data()[row * source.Pitch()], params);
    }
}

/// ND2NZ of one row reads exactly its bytes, where a block copy would read past the end.
template <class T>
CUBEKIT_DEVICE void CopyRowToL1(const AscendC::LocalTensor<T>& destination, const AscendC::GlobalTensor<T>& source,
                                uint32_t count) {
    const auto columns = static_cast<uint16_t>(count);
    AscendC::DataCopy(destination, source, AscendC::Nd2NzParams(1, 1, columns, 0, columns, 1, 1, 0));
}

/// Copies `count` runs of `blocks` blocks. The steps count blocks too.
template <class T>
CUBEKIT_DEVICE void CopyRuns(const AscendC::LocalTensor<T>& destination, uint32_t destinationStep,
                             const AscendC::GlobalTensor<T>& source, uint64_t sourceStep, uint32_t count,
                             uint32_t blocks) {
    constexpr uint32_t kMaxBursts = 4095;
    constexpr uint64_t kMaxGap = 65535;
    const uint32_t atOnce = sourceStep - blocks <= kMaxGap ? kMaxBursts : 1;
    for (uint32_t run = 0; run < count; run += atOnce) {
        AscendC::DataCopy(
            destination[run * destinationStep * kBlockElements<T>], source[run * sourceStep * kBlockElements<T>],
            AscendC::DataCopyParams(static_cast<uint16_t>(Min(count - run, atOnce)), static_cast<uint16_t>(blocks),
                                    static_cast<uint16_t>(sourceStep - blocks),
                                    static_cast<uint16_t>(destinationStep - blocks)));
    }
}

/// `source` is outer by K. The reference says that Mmad skips the padding along K, and a field report says that it does
/// not. Zeros are right under both. Where K runs along the rows, ND2NZ writes them itself. Call this before the copy.
template <class ArchTag, class T, class Stored>
CUBEKIT_DEVICE void ZeroKPadding(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                                 const GlobalMatrix<Stored>& source, bool isKInner) {
    const uint32_t k = source.Columns();
    const uint32_t paddedK = AlignUp(k, kBlockElements<T>);
    const uint32_t strips = CeilDiv(source.Rows(), kBlockElements<T>);
    if (isKInner || paddedK == k) {
        return;
    }
    // Fill has no 8-bit form, and zero is the same in every type.
    const auto at = [&](uint32_t row) {
        return destination[row * kBlockElements<T>].template ReinterpretCast<uint16_t>();
    };
    if constexpr (ArchTag::kValue.abilities.blockFill) {
        AscendC::Fill(at(k), AscendC::InitConstValueParams<uint16_t>(
                                 static_cast<uint16_t>(strips), static_cast<uint16_t>(paddedK - k),
                                 static_cast<uint16_t>(stripRows - paddedK + k), 0));
    } else {  // Fill writes whole fractals there, and the copy then overwrites part of them.
        for (uint32_t strip = 0; strip < strips; ++strip) {
            AscendC::Fill(at(strip * stripRows + paddedK - kFractalRows),
                          AscendC::InitConstValueParams<uint16_t>(1, 0));
        }
        AscendC::PipeBarrier<PIPE_MTE2>();
    }
}

template <class ArchTag, class T>
CUBEKIT_DEVICE void CopyToL1(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                             const GlobalMatrix<T>& source, bool allowWidePitch) {
    const uint32_t strips = CeilDiv(source.StoredColumns(), kBlockElements<T>);
    if (source.StripColumns() != 0) {
        CopyRuns(destination, stripRows, source.Data(), source.Pitch(), strips, source.StoredRows());
    } else if constexpr (ArchTag::kValue.abilities.nd2nz) {
        CopyNdToNz(destination, stripRows, source, allowWidePitch);
    } else {  // With no ND2NZ in hardware, each strip is a block copy. The validator ensures whole blocks.
        for (uint32_t strip = 0; strip < strips; ++strip) {
            CopyRuns(destination[strip * stripRows * kBlockElements<T>], 1, source.Data()[strip * kBlockElements<T>],
                     source.Pitch() / kBlockElements<T>, source.StoredRows(), 1);
        }
    }
}

/// A row of a strip has 8 bytes of indices, so four rows make a block. `part` lies in a panel of `panelRows` rows.
CUBEKIT_DEVICE void CopySparseIndex(const AscendC::LocalTensor<uint8_t>& panel, uint32_t panelRows,
                                    const PanelBlock& part, const GlobalMatrix<uint8_t>& source) {
    CopyRuns(panel[SparseIndexOffset(panelRows, part.outerStart, part.kStart)], panelRows / 4, source.Data(),
             source.Pitch() / 4, CeilDiv(part.k, kBlockBytes), CeilDiv(part.outer, 4));
}

}  // namespace cubekit::detail
