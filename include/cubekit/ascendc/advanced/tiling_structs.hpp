// The tiling records of the high-level calls, with the vendor's fields in the vendor's order. One type serves the host,
// which has accessors, and the kernel. The calls read only the fields that give the shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define CUBEKIT_FIELD(Type, name)            \
    Type name = 0;                           \
    Type get_##name() const { return name; } \
    void set_##name(Type value) { name = value; }
#define CUBEKIT_FIELDS_2(Type, a, b) CUBEKIT_FIELD(Type, a) CUBEKIT_FIELD(Type, b)
#define CUBEKIT_FIELDS_4(Type, a, b, c, d) CUBEKIT_FIELDS_2(Type, a, b) CUBEKIT_FIELDS_2(Type, c, d)
#define CUBEKIT_WORD(...) CUBEKIT_FIELD(uint32_t, __VA_ARGS__)
#define CUBEKIT_WORDS_2(...) CUBEKIT_FIELDS_2(uint32_t, __VA_ARGS__)
#define CUBEKIT_WORDS_4(...) CUBEKIT_FIELDS_4(uint32_t, __VA_ARGS__)

/// The kernel names a record with or without its namespace.
#define CUBEKIT_TILING(Name, ...)                                                     \
    namespace AscendC::tiling {                                                       \
    struct Name {                                                                     \
        __VA_ARGS__                                                                   \
        size_t GetDataSize() const { return sizeof(Name); }                           \
        void SaveToBuffer(void* buffer, size_t capacity) const {                      \
            ::cubekit::detail::emu::SaveTiling(this, sizeof(Name), buffer, capacity); \
        }                                                                             \
    };                                                                                \
    }                                                                                 \
    using AscendC::tiling::Name;

namespace cubekit::detail::emu {

inline void SaveTiling(const void* tiling, size_t bytes, void* buffer, size_t capacity) {
    if (capacity < bytes) {
        std::fputs("cubekit: SaveToBuffer: the tiling data is larger than the buffer\n", stderr);
    } else {
        __builtin_memcpy(buffer, tiling, bytes);
    }
}

}  // namespace cubekit::detail::emu

// clang-format off
#define CUBEKIT_SOFTMAX_FIELDS                                    \
    CUBEKIT_WORDS_4(srcM, srcK, srcSize, outMaxM)                 \
    CUBEKIT_WORDS_4(outMaxK, outMaxSize, splitM, splitK)          \
    CUBEKIT_WORDS_4(splitSize, reduceM, reduceK, reduceSize)      \
    CUBEKIT_WORDS_4(rangeM, tailM, tailSplitSize, tailReduceSize)
#define CUBEKIT_BSH_FIELDS CUBEKIT_WORDS_4(bLength, sLength, hLength, originalHLength)
#define CUBEKIT_ROUND_FIELDS                                                       \
    CUBEKIT_WORDS_4(varianceTmpPos, varianceTmpSize, tmpBufSize, oneTmpSize)       \
    CUBEKIT_WORDS_4(firstTmpStartPos, secondTmpStartPos, thirdTmpStartPos, loopRound) \
    CUBEKIT_WORDS_4(inputRoundSize, inputTailSize, inputTailPos, meanVarRoundSize) \
    CUBEKIT_WORDS_2(meanVarTailSize, meanVarTailPos)
#define CUBEKIT_NORM_FIELDS                                                        \
    CUBEKIT_WORDS_4(inputXSize, meanVarSize, numberOfTmpBuf, meanTmpPos)           \
    CUBEKIT_WORD(meanTmpSize) CUBEKIT_ROUND_FIELDS CUBEKIT_WORDS_2(bshCurLength, bsCurLength)

CUBEKIT_TILING(SoftMaxTiling, CUBEKIT_SOFTMAX_FIELDS)
CUBEKIT_TILING(LogSoftMaxTiling, CUBEKIT_SOFTMAX_FIELDS)
CUBEKIT_TILING(LayerNormTiling, CUBEKIT_BSH_FIELDS CUBEKIT_NORM_FIELDS CUBEKIT_FIELD(float, lastDimValueBack))
CUBEKIT_TILING(DeepNormTiling, CUBEKIT_BSH_FIELDS CUBEKIT_NORM_FIELDS CUBEKIT_FIELD(float, lastDimValueBack))

CUBEKIT_TILING(GroupNormTiling,
    CUBEKIT_WORDS_4(n, c, hw, g) CUBEKIT_WORD(d) CUBEKIT_WORDS_2(hwAlignSize, dhwAlignSize)
    CUBEKIT_NORM_FIELDS CUBEKIT_FIELD(float, factor) CUBEKIT_FIELD(bool, smallShape))

CUBEKIT_TILING(LayerNormSeparateTiling,
    CUBEKIT_WORDS_4(aLength, rLength, halfAddRepeatTimes, rHeadLength) CUBEKIT_FIELDS_2(float, k2Rec, k2RRec)
    CUBEKIT_WORDS_2(inputXSize, meanVarSize) CUBEKIT_WORD(numberOfTmpBuf)
    CUBEKIT_ROUND_FIELDS CUBEKIT_WORDS_2(arCurLength, aCurLength) CUBEKIT_FIELD(float, rValueBack))

CUBEKIT_TILING(RmsNormTiling,
    CUBEKIT_BSH_FIELDS CUBEKIT_FIELD(float, reciprocalOfHLength)
    CUBEKIT_WORDS_4(mainBshLength, mainBsLength, mainBsLengthAlign, loopRound)
    CUBEKIT_WORD(inputTailPos) CUBEKIT_WORDS_2(tailBshLength, tailBsLength))

CUBEKIT_TILING(BatchNormTiling,
    CUBEKIT_WORDS_4(originalBLength, meanVarSize, meanTmpPos, varianceTmpPos)
    CUBEKIT_WORDS_4(tmpBufSize, oneTmpSize, firstTmpStartPos, secondTmpStartPos)
    CUBEKIT_WORDS_4(thirdTmpStartPos, loopRound, inputTailSize, inputTailPos)
    CUBEKIT_WORDS_4(meanVarTailSize, meanVarTailPos, bshCurLength, shCurLength)
    CUBEKIT_FIELD(float, firstDimValueBack)
    CUBEKIT_WORDS_2(castHalfRepStride, shCurLengthBlockNum) CUBEKIT_WORD(castHalfOutRepStride))

CUBEKIT_TILING(LayerNormGradTiling,
    CUBEKIT_WORD(stackBufferSize) CUBEKIT_BSH_FIELDS
    CUBEKIT_WORDS_4(oneCalSize, nohCalSize, loopNum, tailSize)
    CUBEKIT_WORD(nohTailSize) CUBEKIT_WORDS_2(tmpTensorBSHPos, tmpTensorBSHSize)
    CUBEKIT_WORDS_4(pdVarTensorPos, pdVarTensorSize, pdMeanTensorPos, pdMeanTensorSize)
    CUBEKIT_WORDS_4(x1TensorPos, x1TensorSize, x2TensorPos, x2TensorSize)
    CUBEKIT_WORDS_4(x3TensorPos, x3TensorSize, tmpTensorPos, tmpTensorSize)
    CUBEKIT_WORDS_4(tmpTensor1Pos, tmpTensor1Size, tmpTensor2Pos, tmpTensor2Size)
    CUBEKIT_WORDS_2(lastDimValueBack, lastDimValueBackMulTwo))

CUBEKIT_TILING(LayerNormGradBetaTiling,
    CUBEKIT_WORD(stackBufferSize) CUBEKIT_BSH_FIELDS
    CUBEKIT_WORDS_4(bshLength, bsLength, oneCalSize, numberOfTmpBuf)
    CUBEKIT_WORDS_4(loopRound, inputTailSize, inputTailPos, bsTailSize)
    CUBEKIT_WORDS_4(bshCurLength, bsCurLength, gammaTempTensorPos, betaTempTensorPos)
    CUBEKIT_WORDS_2(inputDyTmpTensorPos, resForGammaTmpTensorPos) CUBEKIT_WORD(reserved))

CUBEKIT_TILING(TopkTiling,
    CUBEKIT_FIELDS_2(int32_t, tmpLocalSize, allDataSize) CUBEKIT_FIELD(int32_t, innerDataSize) CUBEKIT_WORD(sortRepeat)
    CUBEKIT_FIELDS_4(int32_t, mrgSortRepeat, kAlignFourBytes, kAlignTwoBytes, maskOffset)
    CUBEKIT_FIELDS_4(int32_t, maskVreducev2FourBytes, maskVreducev2TwoBytes, mrgSortSrc1offset, mrgSortSrc2offset)
    CUBEKIT_FIELDS_2(int32_t, mrgSortSrc3offset, mrgSortTwoQueueSrc1Offset)
    CUBEKIT_FIELDS_2(int32_t, mrgFourQueueTailPara1, mrgFourQueueTailPara2)
    CUBEKIT_FIELD(int32_t, srcIndexOffset) CUBEKIT_WORD(copyUbToUbBlockCount)
    CUBEKIT_FIELDS_2(int32_t, topkMrgSrc1MaskSizeOffset, topkNSmallSrcIndexOffset)
    CUBEKIT_WORDS_4(vreduceValMask0, vreduceValMask1, vreduceIdxMask0, vreduceIdxMask1)
    CUBEKIT_FIELDS_4(uint16_t, vreducehalfValMask0, vreducehalfValMask1, vreducehalfValMask2, vreducehalfValMask3)
    CUBEKIT_FIELDS_4(uint16_t, vreducehalfValMask4, vreducehalfValMask5, vreducehalfValMask6, vreducehalfValMask7))

CUBEKIT_TILING(PadTiling,
    CUBEKIT_WORDS_4(srcHeight, srcWidth, srcOriWidth, widthWithoutLastBlock)
    CUBEKIT_WORDS_4(blocksPerRow, heightTiling, heightFractal, heightFractalTail)
    CUBEKIT_WORDS_4(mainLoopOffset, tailBlockOffset, tmpBuffer1BlockNum, tmpBuffer1RowNum)
    CUBEKIT_WORDS_4(tmpBuffer2Offset, widthTiling, widthFractal, widthFractalTail)
    CUBEKIT_WORDS_4(widthFractalTailAlingned, brcbTiling, brcbFractal, brcbFractalTail)
    CUBEKIT_WORDS_4(maxRepeatTimes, brcbTilingRepeatTimes, brcbTilingRepeatTimesTail, brcbFractalTailRepeatTimes)
    CUBEKIT_WORDS_2(brcbFractalTailRepeatTimesTail, reserved))

CUBEKIT_TILING(UnPadTiling,
    CUBEKIT_WORDS_4(srcHeight, srcWidth, tmpBuffer1BlockNum, tmpBuffer1RowNum)
    CUBEKIT_WORDS_4(tmpBuffer2Offset, widthTiling, widthFractal, widthFractalTail))

CUBEKIT_TILING(ConfusionTransposeTiling,
    CUBEKIT_WORDS_4(param0, param1, param2, param3) CUBEKIT_WORDS_4(param4, param5, param6, param7)
    CUBEKIT_WORDS_4(param8, param9, param10, param11) CUBEKIT_WORDS_4(param12, param13, param14, param15)
    CUBEKIT_WORDS_2(param16, param17))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

#undef CUBEKIT_NORM_FIELDS
#undef CUBEKIT_ROUND_FIELDS
#undef CUBEKIT_BSH_FIELDS
#undef CUBEKIT_SOFTMAX_FIELDS
#undef CUBEKIT_TILING
#undef CUBEKIT_WORDS_4
#undef CUBEKIT_WORDS_2
#undef CUBEKIT_WORD
#undef CUBEKIT_FIELDS_4
#undef CUBEKIT_FIELDS_2
#undef CUBEKIT_FIELD
