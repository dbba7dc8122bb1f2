// GM to L1, from ND or NZ to NZ.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"

#include "cubekit/tile/310p/loads.hpp"
#include "cubekit/tile/950/loads.hpp"
#include "cubekit/tile/a2/loads.hpp"

namespace cubekit::detail {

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
    const auto words = destination.template ReinterpretCast<uint16_t>();
    if constexpr (ArchTag::kValue.abilities.blockFill) {
        ZeroRows(words, strips, stripRows, k, paddedK);
    } else {
        ZeroFractals(words, strips, stripRows, paddedK);
    }
}

template <class ArchTag, class T>
CUBEKIT_DEVICE void CopyToL1(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                             const GlobalMatrix<T>& source, [[maybe_unused]] bool allowWidePitch) {
    const uint32_t strips = CeilDiv(source.StoredColumns(), kBlockElements<T>);
    if (source.StripColumns() != 0) {
        CopyRuns(destination, stripRows, source.Data(), source.Pitch(), strips, source.StoredRows());
    } else if constexpr (ArchTag::kValue.abilities.columnCopies) {  // NOLINT(bugprone-branch-clone): both may be empty.
        CopyRowsToNz(destination, stripRows, source);
    } else if constexpr (ArchTag::kValue.abilities.nd2nz) {
        CopyNdToNz(destination, stripRows, source, allowWidePitch);
    } else {
        CopyStrips(destination, stripRows, source);
    }
}

/// A row of a strip has 8 bytes of indices, so four rows make a block. `part` lies in a panel of `panelRows` rows.
CUBEKIT_DEVICE void CopySparseIndex(const AscendC::LocalTensor<uint8_t>& panel, uint32_t panelRows,
                                    const PanelBlock& part, const GlobalMatrix<uint8_t>& source) {
    CopyRuns(panel[SparseIndexOffset(panelRows, part.outerStart, part.kStart)], panelRows / 4, source.Data(),
             source.Pitch() / 4, CeilDiv(part.k, kBlockBytes), CeilDiv(part.outer, 4));
}

}  // namespace cubekit::detail
