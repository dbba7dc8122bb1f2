// L1 to L0A or L0B: one base block, transposed on the way where K does not run along the stored rows.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"

namespace cubekit::detail {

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

/// 8-bit and 4-bit elements transpose in squares, each of which yields two or four fractals along the outer axis.
template <class T>
CUBEKIT_DEVICE void LoadSquares(const AscendC::LocalTensor<T>& destination, const FractalGrid& to,
                                const NzMatrix<T>& panel, const PanelBlock& block) {
    constexpr uint32_t kSquare = kBlockElements<T>;
    constexpr uint32_t kFractals = kSquare / kFractalRows;
    AscendC::LoadData2dTransposeParams params;
    params.srcStride = 1;
    params.dstFracGap = static_cast<uint16_t>(to.outerStride - 1);
    const auto load = [&](uint32_t outer, uint32_t k) {
        AscendC::LoadDataWithTranspose(destination[(outer * to.outerStride + k * to.kStride) * kFractalElements<T>],
                                       panel.At(block.kStart + k * kSquare, block.outerStart + outer * kFractalRows),
                                       params);
    };
    // In Zn the surplus of a last square that is not full lands on the next row of fractals, so it goes first.
    const uint32_t whole = to.outerStride == to.kCount ? to.outerCount : to.outerCount / kFractals * kFractals;
    params.repeatTimes = 1;
    for (uint32_t k = 0; whole != to.outerCount && k < to.kCount; ++k) {
        load(whole, k);
        AscendC::PipeBarrier<PIPE_MTE1>();
    }
    params.repeatTimes = static_cast<uint8_t>(to.kCount);
    params.dstGap = static_cast<uint16_t>(to.kStride - 1);
    for (uint32_t outer = 0; outer < whole; outer += kFractals) {
        load(outer, 0);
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
    if (isKInner || kElementBits<T> == 16) {
        LoadFractals(destination, to,
                     isKInner ? panel.At(block.outerStart, block.kStart) : panel.At(block.kStart, block.outerStart),
                     {outerCount, kCount, isKInner ? 1 : stripFractals, isKInner ? stripFractals : 1}, !isKInner);
        return;
    }
    if constexpr (kElementBits<T> < 16) {
        LoadSquares(destination, to, panel, block);
    }
    if constexpr (kElementBits<T> == 32) {
        LoadAsImage(destination, panel, block, kSide == Side::A);
    }
}

/// The instruction moves only consecutive fractals, so it takes one row of them at a time.
template <class T>
CUBEKIT_DEVICE void LoadSparseBlock(const AscendC::LocalTensor<T>& destination, const NzMatrix<T>& panel,
                                    const AscendC::LocalTensor<uint8_t>& index, const PanelBlock& block) {
    AscendC::LoadData2DParams params;
    params.repeatTimes = static_cast<uint8_t>(CeilDiv(block.outer, kFractalRows));
    for (uint32_t k = 0; k < block.k; k += kBlockBytes) {
        AscendC::LoadDataWithSparse(destination[k * params.repeatTimes * kFractalRows],
                                    panel.At(block.outerStart, block.kStart + k),
                                    index[SparseIndexOffset(panel.rows, block.outerStart, block.kStart + k)], params);
    }
}

/// Fills the fractals of a block with a pattern of 32 bits, or of 16 where the elements are narrower.
template <class T>
CUBEKIT_DEVICE void FillBlock(const AscendC::LocalTensor<T>& destination, uint32_t outer, uint32_t k,
                              uint32_t pattern) {
    using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;
    const auto fractals = static_cast<uint16_t>(CeilDiv(outer, kFractalRows) * CeilDiv(k, kBlockElements<T>));
    AscendC::Fill(destination.template ReinterpretCast<Word>(),
                  AscendC::InitConstValueParams<Word>(fractals, 1, 0, static_cast<Word>(pattern)));
}

}  // namespace cubekit::detail
