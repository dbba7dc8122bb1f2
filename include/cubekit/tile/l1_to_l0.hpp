// L1 to L0A or L0B: one base block, transposed on the way where K does not run along the stored rows.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/fractal.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// A base block within an L1 panel.
struct PanelBlock {
    uint32_t outerStart;
    uint32_t kStart;
    uint32_t outer;
    uint32_t k;
};

/// Moves whole fractals from one grid to another, repeating along the longer axis to save instructions.
template <class T>
CUBEKIT_DEVICE void LoadFractals(const AscendC::LocalTensor<T>& destination, const FractalGrid& to,
                                 const AscendC::LocalTensor<T>& source, const FractalGrid& from, bool transpose) {
    const bool alongK = to.kCount >= to.outerCount;
    AscendC::LoadData2DParams params;
    params.repeatTimes = static_cast<uint8_t>(alongK ? to.kCount : to.outerCount);
    params.srcStride = static_cast<uint16_t>(alongK ? from.kStride : from.outerStride);
    params.dstGap = static_cast<uint16_t>((alongK ? to.kStride : to.outerStride) - 1);
    params.ifTranspose = transpose;
    const uint32_t sourceStep = (alongK ? from.outerStride : from.kStride) * kFractalElements<T>;
    const uint32_t destinationStep = (alongK ? to.outerStride : to.kStride) * kFractalElements<T>;
    for (uint32_t i = 0; i < (alongK ? to.outerCount : to.kCount); ++i) {
        AscendC::LoadData(destination[i * destinationStep], source[i * sourceStep], params);
    }
}

/// 8-bit elements transpose in squares of 32 x 32, each of which yields two fractals along the outer axis.
template <class T>
CUBEKIT_DEVICE void LoadSquares(const AscendC::LocalTensor<T>& destination, const FractalGrid& to,
                                const NzMatrix<T>& panel, const PanelBlock& block) {
    constexpr uint32_t kSquare = kBlockElements<T>;
    AscendC::LoadData2dTransposeParams params;
    params.srcStride = 1;
    for (uint32_t outer = 0; outer < to.outerCount; outer += 2) {
        const AscendC::LocalTensor<T> source = panel.At(block.kStart, block.outerStart + outer * kFractalRows);
        const uint32_t first = outer * to.outerStride;
        if (outer + 1 < to.outerCount || to.outerStride == to.kCount) {
            params.repeatTimes = static_cast<uint8_t>(to.kCount);
            params.dstGap = static_cast<uint16_t>(to.kStride - 1);
            params.dstFracGap = static_cast<uint16_t>(to.outerStride - 1);
            AscendC::LoadDataWithTranspose(destination[first * kFractalElements<T>], source, params);
            continue;
        }
        // In Zn the surplus half of a last odd square would land on the next row of fractals: send it past the grid.
        params.repeatTimes = 1;
        params.dstGap = 0;
        for (uint32_t k = 0; k < to.kCount; ++k) {
            const uint32_t kept = first + k * to.kStride;
            params.dstFracGap = static_cast<uint16_t>(to.outerCount * to.kCount + k - kept - 1);
            AscendC::LoadDataWithTranspose(destination[kept * kFractalElements<T>], source[k * kSquare * kSquare],
                                           params);
        }
    }
}

/// Only the 3D load transposes 32-bit elements out of NZ. A 1 x 1 filter makes it a plain matrix load.
template <class T>
CUBEKIT_DEVICE void LoadAsImage(const AscendC::LocalTensor<T>& destination, const NzMatrix<T>& panel,
                                const PanelBlock& block, bool intoL0A) {
    AscendC::LoadData3DParamsV2<T> params;
    params.l1H = 1;
    params.l1W = static_cast<uint16_t>(panel.rows);
    params.channelSize = static_cast<uint16_t>(AlignUp(block.outer, kBlockElements<T>));
    params.kExtension = params.channelSize;
    params.mStartPt = static_cast<uint16_t>(block.kStart);
    params.mExtension = static_cast<uint16_t>(AlignUp(block.k, kFractalRows));
    params.enTranspose = intoL0A;  // Into L0B it always transposes.
    AscendC::LoadData(destination, panel.At(0, block.outerStart), params);
}

template <Side kSide, class T>
CUBEKIT_DEVICE void LoadBlock(const AscendC::LocalTensor<T>& destination, const NzMatrix<T>& panel,
                              const PanelBlock& block, bool isKInner) {
    const uint32_t outerCount = CeilDiv(block.outer, kFractalRows);
    const uint32_t kCount = CeilDiv(block.k, kBlockElements<T>);
    const FractalGrid to = kSide == Side::A ? FractalGrid::Zz(outerCount, kCount) : FractalGrid::Zn(outerCount, kCount);
    const uint32_t stripFractals = panel.rows / kFractalRows;
    if (isKInner) {
        LoadFractals(destination, to, panel.At(block.outerStart, block.kStart), {outerCount, kCount, 1, stripFractals},
                     false);
    } else if constexpr (sizeof(T) == 2) {
        LoadFractals(destination, to, panel.At(block.kStart, block.outerStart), {outerCount, kCount, stripFractals, 1},
                     true);
    } else if constexpr (sizeof(T) == 1) {
        LoadSquares(destination, to, panel, block);
    } else {
        LoadAsImage(destination, panel, block, kSide == Side::A);
    }
}

/// Zeroes the one row of fractals that an Mmad with K of one block reads.
template <class T>
CUBEKIT_DEVICE void ZeroBlock(const AscendC::LocalTensor<T>& destination, uint32_t outer) {
    const auto fractals = static_cast<uint16_t>(CeilDiv(outer, kFractalRows));
    AscendC::Fill(destination.template ReinterpretCast<uint16_t>(),
                  AscendC::InitConstValueParams<uint16_t>(fractals, 1, 0, 0));
}

}  // namespace cubekit::detail
