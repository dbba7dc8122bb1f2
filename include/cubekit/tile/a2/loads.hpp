// The loads that A2 and A3 have and the 310P lacks: ND2NZ, a fill of blocks, and the bias table. The 950 keeps all but
// the first as they are.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"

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

/// Zeroes the rows from `first` to `end` in each of `strips` strips of `stripRows` rows.
CUBEKIT_DEVICE void ZeroRows(const AscendC::LocalTensor<uint16_t>& panel, uint32_t strips, uint32_t stripRows,
                             uint32_t first, uint32_t end) {
    AscendC::Fill(
        panel[first * kBlockElements<half>],
        AscendC::InitConstValueParams<uint16_t>(static_cast<uint16_t>(strips), static_cast<uint16_t>(end - first),
                                                static_cast<uint16_t>(stripRows - end + first), 0));
}

/// A narrower bias is widened on the way.
template <class ArchTag, class Accumulator, class Bias>
CUBEKIT_DEVICE void LoadBiasTable(const AscendC::LocalTensor<Accumulator>& table, const AscendC::LocalTensor<Bias>& row,
                                  uint32_t columns) {
    constexpr uint32_t kUnit = ArchTag::kValue.abilities.biasBurstBytes;
    const auto bursts = static_cast<uint16_t>(AlignUp(columns * sizeof(Bias), kBiasBurstBytes) / kUnit);
    AscendC::DataCopy(table, row, AscendC::DataCopyParams(1, bursts, 0, 0));
}

}  // namespace cubekit::detail
