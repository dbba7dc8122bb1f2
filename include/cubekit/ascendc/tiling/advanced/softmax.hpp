// The host functions of the softmax calls.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/softmax_tiling.hpp"
#include "cubekit/ascendc/tiling/advanced/query.hpp"

namespace cubekit::detail::emu::adv {

inline SoftmaxSplit SplitOf(const ge::Shape& shape, uint32_t statisticSize, uint32_t bytes, uint64_t floatsPerRow) {
    return {RowsOf(shape), ColumnsOf(shape), statisticSize, bytes / sizeof(float) / floatsPerRow};
}

inline TemporarySize FlashV2Size(const ge::Shape& shape, uint32_t typeSize, uint32_t statisticSize, bool isBasicBlock,
                                 bool isDense) {
    const uint32_t rows = RowsOf(shape);
    const uint32_t columns = ColumnsOf(shape);
    const auto bytesOf = [&](uint64_t count, bool isBasic) {
        return count * FlashV2Floats(columns, typeSize, statisticSize, isBasic) * sizeof(float);
    };
    const bool hasBasicRows = isBasicBlock && columns % kFloatLanes == 0;
    const bool isBasic = isBasicBlock && IsBasicShape(rows, columns);
    const uint32_t fewestRows = isDense ? Min(kBlockBytes / typeSize, rows) : hasBasicRows ? 8 : 1;
    return {bytesOf(fewestRows, hasBasicRows), bytesOf(isBasic ? RowsOfBasicPass(rows, columns) : rows, isBasic)};
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
// `floats` is the space for one row, and `Option` stands before isReuseSource in a query and last in a tiling function.
#define CUBEKIT_SOFTMAX(Name, Tiling, QueryOption, TilingOption, floats)                                             \
    CUBEKIT_END_QUERIES(                                                                                             \
        Name, (const ge::Shape& srcShape, uint32_t typeSize, CUBEKIT_QUERY_LIST QueryOption bool /*isReuseSource*/), \
        SizeOfRows(RowsOf(srcShape), floats))                                                                        \
    inline void Name##TilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t localWorkSpaceSize,          \
                                 Tiling& tiling CUBEKIT_QUERY_LIST TilingOption) {                                   \
        using namespace emu::adv;                                                                                    \
        tiling = SoftmaxTilingOf<Tiling>(SplitOf(srcShape, TypeSize(typeSize), localWorkSpaceSize, floats));         \
    }
CUBEKIT_SOFTMAX(SoftMax, SoftMaxTiling, (), (), SoftmaxFloats(ColumnsOf(srcShape), TypeSize(typeSize)))
CUBEKIT_SOFTMAX(LogSoftMax, LogSoftMaxTiling, (), (), SoftmaxFloats(ColumnsOf(srcShape), TypeSize(typeSize)))
CUBEKIT_SOFTMAX(SoftMaxFlash, SoftMaxTiling, (bool isUpdate, ), (, bool isUpdate = false),
                FlashFloats(ColumnsOf(srcShape), TypeSize(typeSize), isUpdate))
CUBEKIT_SOFTMAX(SoftMaxGrad, SoftMaxTiling, (bool isFront, ), (, bool isFront = false),
                GradFloats(ColumnsOf(srcShape), TypeSize(typeSize), isFront))
#undef CUBEKIT_SOFTMAX
// NOLINTEND(bugprone-macro-parentheses)

CUBEKIT_END_QUERIES(SoftMaxFlashV2,
                    (const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2, bool /*isUpdate*/,
                     bool isBasicBlock = false, bool isFlashOutputBrc = false),
                    FlashV2Size(srcShape, TypeSize(dataTypeSize1), TypeSize(dataTypeSize2), isBasicBlock,
                                isFlashOutputBrc))

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     uint32_t localWorkSpaceSize, SoftMaxTiling& tiling, bool /*isUpdate*/,
                                     bool isBasicBlock = false, bool isFlashOutputBrc = false) {
    using namespace emu::adv;
    tiling = SoftmaxTilingOf(FlashV2Split(RowsOf(srcShape), ColumnsOf(srcShape), TypeSize(dataTypeSize1),
                                          TypeSize(dataTypeSize2), localWorkSpaceSize / sizeof(float), isBasicBlock,
                                          isFlashOutputBrc));
}

/// SoftmaxFlashV3 has one pair of types, and needs the same space with and without an update.
inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*dataTypeSize1*/,
                                           uint32_t /*dataTypeSize2*/, uint32_t& maxValue, uint32_t& minValue,
                                           bool /*isUpdate*/, bool /*isBasicBlock*/ = false) {
    using namespace emu::adv;
    Answer(SizeOfRows(RowsOf(srcShape), FlashV3Floats(ColumnsOf(srcShape))), maxValue, minValue);
}

inline void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, uint32_t /*dataTypeSize1*/, uint32_t dataTypeSize2,
                                     uint32_t localWorkSpaceSize, SoftMaxTiling& tiling, bool /*isUpdate*/,
                                     bool /*isBasicBlock*/ = false) {
    using namespace emu::adv;
    SoftmaxSplit split =
        SplitOf(srcShape, TypeSize(dataTypeSize2), localWorkSpaceSize, FlashV3Floats(ColumnsOf(srcShape)));
    split.seeksBasicBlock = false;
    tiling = SoftmaxTilingOf(split);
}

inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t dataTypeSize = 2) {
    return tiling.tailM == 0 && tiling.srcK % emu::adv::kFloatLanes == 0 && tiling.srcK < 2048 &&
           tiling.srcK * dataTypeSize >= emu::adv::kRepeat;
}

}  // namespace AscendC
