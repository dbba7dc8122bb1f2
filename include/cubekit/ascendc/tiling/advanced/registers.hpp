// The size queries of the calls and forms that only the 950 has. Most work in registers, and need no space.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/algorithms.hpp"
#include "cubekit/ascendc/tiling/advanced/elementwise.hpp"
#include "cubekit/ascendc/tiling/advanced/reduce.hpp"

namespace AscendC {

#define CUBEKIT_PLATFORM const platform_ascendc::PlatformAscendC&                              /*platform*/
#define CUBEKIT_SOURCE [[maybe_unused]] const ge::Shape &srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/
#define CUBEKIT_NEEDS_NONE(Name)                                                   \
    CUBEKIT_RANGE_QUERY(Name, (CUBEKIT_PLATFORM, CUBEKIT_SOURCE), TemporarySize{}) \
    CUBEKIT_FACTOR_QUERY(Name, (CUBEKIT_PLATFORM, uint32_t /*typeSize*/), 0, 0)
CUBEKIT_NEEDS_NONE(BitwiseAnd)
CUBEKIT_NEEDS_NONE(BitwiseNot)
CUBEKIT_NEEDS_NONE(BitwiseOr)
CUBEKIT_NEEDS_NONE(BitwiseXor)
CUBEKIT_NEEDS_NONE(Fma)
CUBEKIT_NEEDS_NONE(IsInf)
CUBEKIT_NEEDS_NONE(IsNan)
CUBEKIT_NEEDS_NONE(LogicalAnd)
CUBEKIT_NEEDS_NONE(LogicalAnds)
CUBEKIT_NEEDS_NONE(LogicalNot)
CUBEKIT_NEEDS_NONE(LogicalOr)
CUBEKIT_NEEDS_NONE(LogicalOrs)
CUBEKIT_NEEDS_NONE(LogicalXor)
CUBEKIT_NEEDS_NONE(Rint)
CUBEKIT_NEEDS_NONE(Where)
#undef CUBEKIT_NEEDS_NONE

CUBEKIT_RANGE_QUERY(Hypot, (CUBEKIT_SOURCE), TemporarySize{})
CUBEKIT_FACTOR_QUERY(Hypot, (uint32_t /*typeSize*/), 0, 0)

/// Reducing an angle takes two floats for each element.
#define CUBEKIT_RADIANS(Name, First, isReduced)                                                                     \
    CUBEKIT_RANGE_QUERY(Name, (First, CUBEKIT_SOURCE), (isReduced) ? RadianSize(ElementsOf(srcShape)) : Exactly(0)) \
    CUBEKIT_FACTOR_QUERY(Name, (First, uint32_t typeSize), (isReduced) ? 8 / TypeSize(typeSize) : 0,                \
                         (isReduced) && typeSize == sizeof(float) ? cubekit::kBlockBytes : 0)
CUBEKIT_RADIANS(Sin, const SinConfig& config, config.algo == SinAlgo::RADIAN_REDUCTION)
CUBEKIT_RADIANS(Cos, const CosConfig& config, config.algo == CosAlgo::RADIAN_REDUCTION)
CUBEKIT_RADIANS(SinCos, CUBEKIT_PLATFORM, true)
#undef CUBEKIT_RADIANS
#undef CUBEKIT_SOURCE
#undef CUBEKIT_PLATFORM

// The vendor answers for these three as for their older forms.
CUBEKIT_RANGE_QUERY(Quantize, (const ge::Shape& srcShape, uint32_t /*typeSize*/), QuantSize(ElementsOf(srcShape)))
CUBEKIT_RANGE_QUERY(Dequantize, (const ge::Shape& srcShape, uint32_t /*typeSize*/), DequantSize(srcShape))
CUBEKIT_RANGE_QUERY(AntiQuantize,
                    (const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                     ge::DataType /*inputDataType*/, ge::DataType outputDataType),
                    AntiQuantSize(srcShape, scaleShape, isTranspose, outputDataType))

inline void GetQuantizeTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    GetAscendQuantTmpBufferFactorSize(maxLiveNodeCount, extraBuf);
}

inline void GetDequantizeTmpBufferFactorSize(const ge::Shape& srcShape, uint32_t& maxLiveNodeCount,
                                             uint32_t& extraBuf) {
    GetAscendDequantTmpBufferFactorSize(srcShape, maxLiveNodeCount, extraBuf);
}

inline void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                               ge::DataType inputDataType, ge::DataType outputDataType,
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    GetAscendAntiQuantTmpBufferFactorSize(srcShape, scaleShape, false, inputDataType, outputDataType, maxLiveNodeCount,
                                          extraBuf);
}

CUBEKIT_RANGE_QUERY(Sort,
                    (const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                     const SortConfig& config),
                    SortSize(config.type == SortType::MERGE_SORT, ElementsOf(srcShape),
                             ge::GetSizeByDataType(valueType),
                             config.hasSrcIndex   ? ge::GetSizeByDataType(indexType)
                             : config.hasDstIndex ? sizeof(uint32_t)
                                                  : 0,
                             config.hasSrcIndex, isReuseSource))

/// For RADIX_SELECT this is the space of a sort of one row, which need not be the vendor's number.
inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex,
                                 TopKMode mode, bool isLargest, ge::DataType dataType, const TopKConfig& config,
                                 uint32_t& maxValue, uint32_t& minValue) {
    using namespace emu::adv;
    const uint32_t typeSize = ge::GetSizeByDataType(dataType);
    if (!IsTopKShape(inner, outter, mode, typeSize) ||
        ((k < 1 || k > inner) && !Decline(__func__, "k is 1 to inner"))) {
        return false;
    }
    return Answer(config.algo == TopKAlgo::MERGE_SORT
                      ? TopKSize(outter, inner, isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest)
                      : SortSize(false, inner, typeSize, sizeof(int32_t), isInitIndex, isReuseSource),
                  maxValue, minValue);
}

}  // namespace AscendC
