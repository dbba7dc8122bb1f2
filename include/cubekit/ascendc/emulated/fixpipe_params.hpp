// The parameters of Fixpipe, and of the DataCopy form that does the same.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/constructor.hpp"
#include "cubekit/ascendc/emulated/language.hpp"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;  ///< Rows of 16 elements.
    uint32_t dstStride = 0;  ///< Elements for ND, and blocks for NZ.
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;  ///< Fractals of 1024 bytes.
    uint16_t dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;

    FixpipeParamsV220() = default;
    CUBEKIT_CONSTRUCTOR(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn)
    constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride, bool relu,
                                QuantMode_t mode, int64_t word, uint16_t matrices, uint16_t sourceMatrixStride,
                                uint16_t matrixStride, uint8_t flag, bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(sourceStride),
          dstStride(stride),
          quantPre(mode),
          deqScalar(static_cast<uint64_t>(word)),
          ndNum(matrices),
          srcNdStride(sourceMatrixStride),
          dstNdStride(matrixStride),
          reluEn(relu),
          unitFlag(flag),
          isChannelSplit(splits) {}
};

using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct QuantParams {
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;

    QuantParams() = default;
    CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(QuantParams, = 0, quantPre, deqScalar)  // NOLINT(google-explicit-constructor)
};

#if !CUBEKIT_FOR_950
struct Nz2NdParams {
    bool nz2ndEn = false;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    uint16_t originalNSize = 0;

    Nz2NdParams() = default;
    CUBEKIT_CONSTRUCTOR(Nz2NdParams, nz2ndEn, ndNum, srcNdStride, dstNdStride, originalNSize)
};

/// The older parameters. A burst is a strip of 16 columns, and T is the accumulator's type.
template <class T = int32_t>
struct FixpipeParams {
    FixpipeParams() = default;
    FixpipeParams(uint16_t strips, uint16_t blocks, uint16_t srcGap, uint32_t dstGap)
        : cburstNum(strips), burstLen(blocks), dstStride(dstGap), srcStride(srcGap) {}

    uint16_t cburstNum = 1;
    uint16_t burstLen = 1;   ///< Blocks of a strip, in L0C.
    uint32_t dstStride = 0;  ///< The row pitch in elements for ND, and the gap between strips in blocks for NZ.
    uint16_t srcStride = 0;  ///< The gap between strips, in fractals.
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};
#endif

struct DataCopyCO12DstParams {
    uint8_t sid = 0;  ///< Reserved by the vendor.
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;

    DataCopyCO12DstParams() = default;
    CUBEKIT_CONSTRUCTOR(DataCopyCO12DstParams, nSize, mSize, dstStride, srcStride, quantPre, reluPre, channelSplit,
                        nz2ndEn)
};

}  // namespace AscendC
