// Rows of any length between GM and UB, with exactly their bytes on the side of GM.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit::detail {

using UbBytes = AscendC::LocalTensor<uint8_t>;

/// Pitches count bytes, and that in UB is a multiple of a block.
struct RowCopy {
    uint32_t rows;
    uint32_t rowBytes;
    uint64_t gmPitch;
    uint32_t ubPitch;

    /// Calls `copy(firstRow, params)`, a row at a time if the gap in GM does not fit its field.
    template <class Copy>
    CUBEKIT_DEVICE void ForEachInstruction(bool isLoad, const Copy& copy) const {
        const uint64_t gmGap = rows > 1 ? gmPitch - rowBytes : 0;
        const uint32_t ubGap = rows > 1 ? ubPitch / kBlockBytes - CeilDiv(rowBytes, kBlockBytes) : 0;
        const uint32_t atOnce = gmGap <= 0xffffffff ? rows : 1;
        for (uint32_t row = 0; row < rows; row += atOnce) {
            const auto gap = static_cast<uint32_t>(gmGap);
            copy(row, AscendC::DataCopyExtParams(static_cast<uint16_t>(atOnce), rowBytes, isLoad ? gap : ubGap,
                                                 isLoad ? ubGap : gap, 0));
        }
    }
};

/// Zeros fill the last block of each row.
CUBEKIT_DEVICE void LoadRows(const UbBytes& to, GM_ADDR from, const RowCopy& copy) {
    const auto padding = static_cast<uint8_t>(AlignUp(copy.rowBytes, kBlockBytes) - copy.rowBytes);
    copy.ForEachInstruction(true, [&](uint32_t row, const AscendC::DataCopyExtParams& params) {
        AscendC::DataCopyPad(to[row * copy.ubPitch], TensorAt(from + row * copy.gmPitch), params,
                             AscendC::DataCopyPadExtParams<uint8_t>(true, 0, padding, 0));
    });
}

/// T matters only in an atomic mode.
template <class T = uint8_t>
CUBEKIT_DEVICE void StoreRows(GM_ADDR to, const UbBytes& from, const RowCopy& copy) {
    copy.ForEachInstruction(false, [&](uint32_t row, const AscendC::DataCopyExtParams& params) {
        AscendC::DataCopyPad(TensorAt<T>(to + row * copy.gmPitch),
                             from[row * copy.ubPitch].template ReinterpretCast<T>(), params);
    });
}

}  // namespace cubekit::detail
