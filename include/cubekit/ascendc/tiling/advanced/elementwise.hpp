// The size queries of the element-wise calls, of selection and of quantisation.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/tiling/advanced/query.hpp"

namespace cubekit::detail::emu::adv {

inline TemporarySize AtLeastBytes(TemporarySize size, uint64_t least, uint64_t most) {
    return {Max(size.least, least), Max(size.most, most)};
}

inline TemporarySize PowerSize(const ge::Shape& base, const ge::Shape& exponent, bool isInteger, uint32_t typeSize) {
    const auto isScalar = [](const ge::Shape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == 1; };
    if (HostHasRegisters()) {
        return Exactly(isInteger ? 0 : 3 * sizeof(float) * ElementsOf(isScalar(base) ? exponent : base));
    }
    return PowerSize(ElementsOf(isScalar(base) ? exponent : base), isScalar(base) || isScalar(exponent), isInteger,
                     typeSize);
}

inline TemporarySize SelectSize(const ge::Shape& first, const ge::Shape& second, const ge::Shape& mask,
                                uint32_t maskTypeSize, bool reusesMask) {
    const ge::Shape& src = ElementsOf(first) == 1 ? second : first;
    const bool copiesMask = !reusesMask && ColumnsOf(mask) != ColumnsOf(src) && ColumnsOf(mask) > 1;
    return SelectSize(ElementsOf(src), copiesMask ? ElementsOf(src) * maskTypeSize : 0);
}

inline TemporarySize DequantSize(const ge::Shape& src) {
    const uint64_t fixed = kFloatLanes + kBlockFloats + ColumnsOf(src);
    return {(fixed + ColumnsOf(src)) * sizeof(float), (fixed + ElementsOf(src)) * sizeof(float)};
}

inline TemporarySize AntiQuantSize(const ge::Shape& src, const ge::Shape& scale, bool isTransposed, ge::DataType to) {
    return to == ge::DT_FLOAT16 ? TemporarySize{}
                                : AntiQuantToBfloatSize(RowsOf(src), ColumnsOf(src), ElementsOf(scale), isTransposed);
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_SOURCE const ge::Shape &srcShape, uint32_t typeSize, [[maybe_unused]] bool isReuseSource
#define CUBEKIT_SIZE(Name) k##Name##Factors.Size(ElementsOf(srcShape), TypeSize(typeSize), isReuseSource)
#define CUBEKIT_FACTOR(Name) CUBEKIT_FACTOR_QUERY(Name, (uint32_t typeSize), k##Name##Factors.Of(typeSize), 0)
#define CUBEKIT_ROW(Name, ...) CUBEKIT_RANGE_QUERY(Name, (CUBEKIT_SOURCE), CUBEKIT_SIZE(Name)) CUBEKIT_FACTOR(Name)
CUBEKIT_TEMPORARY_FACTORS(CUBEKIT_ROW)

CUBEKIT_RANGE_QUERY(Acosh, (CUBEKIT_SOURCE), AtLeastBytes(CUBEKIT_SIZE(Acosh), 0, kRepeat* typeSize))
CUBEKIT_FACTOR(Acosh)
CUBEKIT_RANGE_QUERY(Axpy, (CUBEKIT_SOURCE), CUBEKIT_SIZE(Axpy))
CUBEKIT_FACTOR_QUERY(Axpy, (uint32_t typeSize), cubekit::detail::Max(kAxpyFactors.Of(typeSize), 1), 0)
CUBEKIT_RANGE_QUERY(Clamp, (CUBEKIT_SOURCE), ClampSize(ElementsOf(srcShape), TypeSize(typeSize)))
CUBEKIT_FACTOR_QUERY(Clamp, (uint32_t /*typeSize*/), 1, 0)
CUBEKIT_RANGE_QUERY(ReGlu, (CUBEKIT_SOURCE), AtLeastBytes(CUBEKIT_SIZE(ReGlu), kRepeat, kRepeat))
CUBEKIT_RANGE_QUERY(Round, (const platform_ascendc::PlatformAscendC& /*platform*/, CUBEKIT_SOURCE), CUBEKIT_SIZE(Round))
CUBEKIT_FACTOR_QUERY(Round, (const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t typeSize),
                     kRoundFactors.Of(typeSize), 0)

inline bool GetExpMaxMinTmpSize(CUBEKIT_SOURCE, uint32_t& maxValue, uint32_t& minValue) {
    using namespace emu::adv;
    return Answer(CUBEKIT_SIZE(Exp), maxValue, minValue);
}
CUBEKIT_FACTOR(Exp)

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                                   bool isReuseSource) {
    using namespace emu::adv;
    Answer(CUBEKIT_SIZE(SwiGLU), maxValue, minValue);
}
CUBEKIT_FACTOR(SwiGLU)

inline void GetSiluTmpSize(CUBEKIT_SOURCE, uint32_t& maxValue, uint32_t& minValue) {
    using namespace emu::adv;
    Answer(CUBEKIT_SIZE(Silu), maxValue, minValue);
}

inline void GetSwishTmpSize(CUBEKIT_SOURCE, uint32_t& maxValue, uint32_t& minValue) {
    GetSiluTmpSize(srcShape, typeSize, isReuseSource, maxValue, minValue);
}

CUBEKIT_ALL_QUERIES(Gelu, (const ge::Shape& srcShape, uint32_t /*typeSize*/), GeluSize(ElementsOf(srcShape)))

CUBEKIT_RANGE_QUERY(Power,
                    (const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool typeIsInt, uint32_t typeSize,
                     bool /*isReuseSource*/),
                    PowerSize(srcShape1, srcShape2, typeIsInt, typeSize))
CUBEKIT_FACTOR_QUERY(Power, (bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize),
                     PowerFactor(!baseIsTensor || !expIsTensor, typeIsInt, typeSize), typeIsInt ? 0 : kRepeat)

inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }

CUBEKIT_ALL_QUERIES(DropOut, (const ge::Shape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/),
                    DropOutSize(ElementsOf(srcShape)))

#define CUBEKIT_SELECT(Name)                                                                               \
    CUBEKIT_ALL_QUERIES(Name,                                                                              \
                        (const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t /*srcTypeSize*/, \
                         const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask),             \
                        SelectSize(src0Shape, src1Shape, maskShape, maskTypeSize, isReuseMask))
CUBEKIT_SELECT(Select)
CUBEKIT_SELECT(SelectWithBytesMask)

CUBEKIT_RANGE_QUERY(AscendQuant, (const ge::Shape& srcShape, uint32_t /*typeSize*/), QuantSize(ElementsOf(srcShape)))
inline void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    maxLiveNodeCount = 2;
    extraBuf = 0;
}

CUBEKIT_RANGE_QUERY(AscendDequant, (const ge::Shape& srcShape, uint32_t /*typeSize*/), DequantSize(srcShape))
CUBEKIT_FACTOR_QUERY(AscendDequant, (const ge::Shape& srcShape), srcShape.GetDimNum() == 1 ? 2 : 1,
                     kFloatLanes + kBlockFloats + (srcShape.GetDimNum() == 1 ? 0 : ColumnsOf(srcShape)))

#define CUBEKIT_ANTI_QUANT                                                                                     \
    (const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose, ge::DataType /*inputDataType*/, \
     ge::DataType outputDataType)
CUBEKIT_ALL_QUERIES(AscendAntiQuant, CUBEKIT_ANTI_QUANT,
                    AntiQuantSize(srcShape, scaleShape, isTranspose, outputDataType))
CUBEKIT_FACTOR_QUERY(AscendAntiQuant, CUBEKIT_ANTI_QUANT,
                     outputDataType != ge::DT_FLOAT16 && ElementsOf(scaleShape) == 1 ? 1 : 0,
                     ElementsOf(scaleShape) == 1
                         ? 0
                         : MostOf(AntiQuantSize(srcShape, scaleShape, isTranspose, outputDataType)))

#undef CUBEKIT_ANTI_QUANT
#undef CUBEKIT_SELECT
#undef CUBEKIT_ROW
#undef CUBEKIT_FACTOR
#undef CUBEKIT_SIZE
#undef CUBEKIT_SOURCE

}  // namespace AscendC
