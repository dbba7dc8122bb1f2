// The host functions of the reductions and of sorting.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/tiling_structs.hpp"
#include "cubekit/ascendc/advanced/vocabulary.hpp"
#include "cubekit/ascendc/tiling/advanced/query.hpp"

namespace cubekit::detail::emu::adv {

inline TemporarySize ReductionSize(Reduction kind, const ge::Shape& shape, ge::DataType type,
                                   AscendC::ReducePattern pattern, bool reusesSource,
                                   const char* call = __builtin_FUNCTION()) {
    if (pattern > AscendC::ReducePattern::RA) {
        Decline(call, "A2 and A3 have only the patterns AR and RA, and so has the 950");
    }
    const uint32_t older = type == ge::DT_FLOAT16 ? 2 : type == ge::DT_FLOAT || type == ge::DT_INT32 ? 4 : 1;
    const uint32_t typeSize = HostHasRegisters() ? TypeSize(ge::GetSizeByDataType(type), call) : older;
    return ReductionSize(kind, pattern == AscendC::ReducePattern::AR, ExtentOf(shape, 0, call),
                         ExtentOf(shape, 1, call), typeSize, reusesSource);
}

inline bool IsTopKShape(int32_t inner, int32_t outter, AscendC::TopKMode mode, uint32_t typeSize,
                        const char* call = __builtin_FUNCTION()) {
    if (inner <= 0 || inner % 32 != 0 || outter <= 0 || (mode == AscendC::TopKMode::TOPK_NSMALL && inner != 32)) {
        return Decline(call, "outter must be positive, and inner a multiple of 32, or 32 itself in TOPK_NSMALL");
    }
    return typeSize == 2 || typeSize == 4 || (HostHasRegisters() && (typeSize == 1 || typeSize == 8)) ||
           Decline(call, "dataTypeSize must be 2 or 4, or on the 950 1 or 8");
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_REDUCE(Name, Kind)                                                                \
    CUBEKIT_RANGE_QUERY(Name,                                                                     \
                        (const ge::Shape& srcShape, ge::DataType dataType, ReducePattern pattern, \
                         bool /*isSrcInnerPad*/, bool isReuseSource),                             \
                        ReductionSize(Reduction::Kind, srcShape, dataType, pattern, isReuseSource))
CUBEKIT_REDUCE(ReduceSum, Sum)
CUBEKIT_REDUCE(ReduceMean, Sum)
CUBEKIT_REDUCE(ReduceProd, Product)
CUBEKIT_REDUCE(ReduceMax, Max)
CUBEKIT_REDUCE(ReduceMin, Min)
CUBEKIT_REDUCE(ReduceAny, Max)
CUBEKIT_REDUCE(ReduceAll, Min)
#undef CUBEKIT_REDUCE

CUBEKIT_RANGE_QUERY(Sum, (uint32_t n, uint32_t typeSize, bool /*isReuseSource*/), SumSize(n, typeSize))
CUBEKIT_RANGE_QUERY(Mean, (uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool /*isReuseSource*/),
                    MeanSize(n, TypeSize(srcTypeSize), accTypeSize))
CUBEKIT_FACTOR_QUERY(Mean, (uint32_t /*typeSize*/), 1, 0)
CUBEKIT_RANGE_QUERY(ReduceXorSum, (const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource),
                    XorSumSize(ElementsOf(srcShape), typeSize, isReuseSource))
CUBEKIT_RANGE_QUERY(CumSum, (const ge::Shape& srcShape, uint32_t typeSize, bool isLastAxis, bool /*isReuseSource*/),
                    CumSumSize(ExtentOf(srcShape, 0), ExtentOf(srcShape, 1), typeSize, isLastAxis))

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*elemCount*/,
                                 uint32_t /*dataTypeSize*/) {
    return 0;
}

/// A record is 8 bytes for either type.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t elemCount,
                               uint32_t /*dataTypeSize*/) {
    return elemCount * 8;
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner, int32_t outter,
                                 bool /*isReuseSource*/, bool isInitIndex, TopKMode mode, bool isLargest,
                                 uint32_t dataTypeSize, uint32_t& maxValue, uint32_t& minValue) {
    using namespace emu::adv;
    return IsTopKShape(inner, outter, mode, dataTypeSize) &&
           Answer(TopKSize(outter, inner, isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest), maxValue, minValue);
}

/// Fills the sizes that a kernel may want. The masks and offsets of the vendor's instructions stay 0.
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner, int32_t outter,
                           int32_t k, uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                           TopkTiling& tiling) {
    using namespace emu::adv;
    if (!IsTopKShape(inner, outter, mode, dataTypeSize)) {
        return false;
    }
    const TemporarySize size = TopKSize(outter, inner, isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest);
    tiling = {};
    tiling.tmpLocalSize = static_cast<int32_t>(size.most / dataTypeSize);
    tiling.allDataSize = inner * outter;
    tiling.kAlignFourBytes = cubekit::detail::AlignUp(k, 8);
    tiling.kAlignTwoBytes = cubekit::detail::AlignUp(k, 16);
    return true;
}

}  // namespace AscendC
