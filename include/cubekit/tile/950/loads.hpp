// The loads of the Ascend 950: rectangles of fractals into an Nz L0A, MX scales, and copies with wide pitches.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/common/block_copy.hpp"

// Other builds lack these calls. There, code that asks for an ability first never instantiates a use of what follows.
#if CUBEKIT_NPU_ARCH == 3510

namespace cubekit::detail {

/// Copies the stored rows of `source` to strips of `stripRows` rows. The chip zero-fills each row to a whole block.
template <class T>
CUBEKIT_DEVICE void CopyRowsToNz(const AscendC::LocalTensor<T>& destination, uint32_t stripRows,
                                 const GlobalMatrix<T>& source) {
    constexpr uint32_t kPacked = ElementsPerByte(kDataTypeOf<T>);  // fp4 is described in bytes.
    AscendC::DataCopy(
        destination, source.Data(),
        AscendC::Nd2NzParams(1, static_cast<uint16_t>(source.StoredRows()), source.StoredColumns() / kPacked, 0,
                             source.Pitch() / kPacked, static_cast<uint16_t>(stripRows), 1, 0));
}

/// Brings a view of MX scales into the one order that L1 has for them.
CUBEKIT_DEVICE void CopyScalesToL1(const NzMatrix<ScalePair>& destination, const GlobalMatrix<ScalePair>& source) {
    if (source.StripColumns() != 0) {
        CopyRuns(destination.data, destination.rows, source.Data(), source.Pitch(),
                 CeilDiv(source.Columns(), kFractalRows), source.Rows());
    } else if (!source.IsTransposed()) {
        CopyRowsToNz(destination.data, destination.rows, source);
    } else {
        AscendC::DataCopy(destination.data, source.Data(),
                          AscendC::Dn2NzParams(1, static_cast<uint16_t>(source.Rows()), source.Columns(), 0,
                                               source.Pitch(), static_cast<uint16_t>(destination.rows), 1, 0));
    }
}

/// Fills the first `rows` rows of `strips` strips with a pattern of 32 bits, or of 16 where the elements are narrower.
template <class T>
CUBEKIT_DEVICE void FillStrips(const NzMatrix<T>& panel, uint32_t strips, uint32_t rows, uint32_t pattern) {
    using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;
    AscendC::Fill(
        panel.data.template ReinterpretCast<Word>(),
        AscendC::InitConstValueParams<Word>(static_cast<uint16_t>(strips), static_cast<uint16_t>(rows),
                                            static_cast<uint16_t>(panel.rows - rows), static_cast<Word>(pattern)));
}

/// An MX product reads K up to a multiple of 64. This zeroes what the copy of an operand leaves of that.
template <class T>
CUBEKIT_DEVICE void ZeroMxPadding(const NzMatrix<T>& panel, uint32_t outer, uint32_t k, bool isKInner) {
    const uint32_t paddedK = AlignUp(k, kMxStep);
    const uint32_t copiedK = isKInner ? AlignUp(k, kBlockElements<T>) : k;
    if (copiedK == paddedK) {
        return;
    }
    if (isKInner) {
        FillStrips(NzMatrix<T>{panel.At(0, copiedK), panel.rows}, 1, outer, 0);
    } else {
        FillStrips(NzMatrix<T>{panel.At(copiedK, 0), panel.rows}, CeilDiv(outer, kBlockElements<T>), paddedK - k, 0);
    }
}

/// L0A and L0B have one order here: the fractals of one block along K lie together. Calls `load(offset, source,
/// params)` for each instruction that moves a base block there. Exactly one has the offset 0.
template <class T, class Load>
CUBEKIT_DEVICE void ForEachGridLoad(const NzMatrix<T>& panel, const PanelBlock& block, bool isKInner,
                                    const Load& load) {
    constexpr uint32_t kBlock = kBlockElements<T>;
    const uint32_t outerCount = CeilDiv(block.outer, kFractalRows);
    AscendC::LoadData2DParamsV2 params;
    params.srcStride = static_cast<int32_t>(panel.rows / kFractalRows);
    params.dstStride = static_cast<uint16_t>(outerCount);
    params.ifTranspose = !isKInner;
    if (isKInner) {
        params.mStep = static_cast<uint16_t>(outerCount);
        params.kStep = static_cast<uint16_t>(CeilDiv(block.k, kBlock));
        load(0, panel.At(block.outerStart, block.kStart), params);
        return;
    }
    // A transpose works on squares. One of 8-bit or 4-bit elements yields two or four fractals along the outer axis.
    constexpr uint32_t kSquare = Max(kFractalRows, kBlock);
    constexpr uint32_t kFractals = kSquare / kFractalRows;
    const auto loadSquares = [&](uint32_t outer, uint32_t k, uint32_t alongOuter, uint32_t alongK) {
        params.mStep = static_cast<uint16_t>(alongK * kFractals);
        params.kStep = static_cast<uint16_t>(alongOuter * kSquare / kBlock);
        load((k * outerCount + outer * kFractals) * kFractalElements<T>,
             panel.At(block.kStart + k * kSquare, block.outerStart + outer * kSquare), params);
    };
    const uint32_t whole = outerCount / kFractals;
    const uint32_t squaresK = CeilDiv(block.k, kSquare);
    // The surplus of a last square that is not full lands on the next block along K, so it goes first.
    const uint32_t atOnce = whole != 0 ? squaresK : 1;
    for (uint32_t k = 0; outerCount % kFractals != 0 && k < squaresK; k += atOnce) {
        loadSquares(whole, k, 1, atOnce);
        AscendC::PipeBarrier<PIPE_MTE1>();
    }
    if (whole != 0) {
        loadSquares(0, 0, whole, squaresK);
    }
}

template <class T>
CUBEKIT_DEVICE void LoadGrid(const AscendC::LocalTensor<T>& destination, const NzMatrix<T>& panel,
                             const PanelBlock& block, bool isKInner) {
    ForEachGridLoad(
        panel, block, isKInner,
        [&](uint32_t offset, const AscendC::LocalTensor<T>& source, const AscendC::LoadData2DParamsV2& grid) {
            AscendC::LoadData(destination[offset], source, grid);
        });
}

/// The same with the block's scales, which start at the first element of `scales`. The chip finds their place in L0
/// from the address of the load that carries them.
template <class T>
CUBEKIT_DEVICE void LoadScaledGrid(const AscendC::LocalTensor<T>& destination, const NzMatrix<T>& panel,
                                   PanelBlock block, bool isKInner, const NzMatrix<ScalePair>& scales) {
    block.k = AlignUp(block.k, kMxStep);
    const auto pairs = static_cast<uint8_t>(block.k / kMxStep);
    const AscendC::LoadData2DMxParams scaleGrid(0, 0, static_cast<uint8_t>(CeilDiv(block.outer, kFractalRows)), pairs,
                                                static_cast<uint16_t>(scales.rows), pairs);
    const auto bytes = scales.data.template ReinterpretCast<ElementOf<DataType::E8M0>>();
    ForEachGridLoad(
        panel, block, isKInner,
        [&](uint32_t offset, const AscendC::LocalTensor<T>& source, const AscendC::LoadData2DParamsV2& grid) {
            if (offset == 0) {
                AscendC::LoadData(destination, source, bytes, grid, scaleGrid);
            } else {
                AscendC::LoadData(destination[offset], source, grid);
            }
        });
}

}  // namespace cubekit::detail

#endif
