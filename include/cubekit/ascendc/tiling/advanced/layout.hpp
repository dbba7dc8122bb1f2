// The host functions of the calls that move elements. A tiling gets its shape, and does not depend on the space.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/tiling_structs.hpp"
#include "cubekit/ascendc/advanced/vocabulary.hpp"
#include "cubekit/ascendc/tiling/advanced/query.hpp"

namespace cubekit::detail::emu::adv {

/// The vendor widens bytes to half, and spreads a column over blocks, and then over padded rows.
inline TemporarySize BroadcastSize(const ge::Shape& src, const ge::Shape& dst, uint32_t typeSize) {
    const uint64_t widened = typeSize == 1 ? 2 * (AlignUp(ElementsOf(src), 16) + AlignUp(ElementsOf(dst), 16)) : 0;
    if (ElementsOf(src) == 1 || ElementsOf(src) == ElementsOf(dst)) {
        return Exactly(typeSize == 1 ? widened + kBlockBytes : 0);
    }
    if (ColumnsOf(src) != 1) {
        return Exactly(widened + kBlockBytes);
    }
    const uint64_t rowBytes = uint64_t{ColumnsOf(dst)} * typeSize;
    const uint64_t padded = rowBytes % kBlockBytes == 0 ? 0 : AlignUp(rowBytes, kBlockBytes);
    return {widened + kBlockBytes / typeSize * (kBlockBytes + padded),
            widened + AlignUp(uint64_t{RowsOf(dst)}, 8) * kBlockBytes + RowsOf(dst) * padded};
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

CUBEKIT_RANGE_QUERY(BroadCast,
                    (const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& srcShape,
                     const ge::Shape& dstShape, uint32_t typeSize, bool /*isReuseSource*/),
                    BroadcastSize(srcShape, dstShape, TypeSize(typeSize)))

CUBEKIT_RANGE_QUERY(Pad, (const ge::Shape& srcShape, uint32_t /*typeSize*/), PadSize(ElementsOf(srcShape)))
CUBEKIT_RANGE_QUERY(UnPad,
                    (const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& /*srcShape*/,
                     uint32_t /*typeSize*/),
                    TemporarySize{})

inline void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape, uint32_t /*stackBufferSize*/,
                          uint32_t /*typeSize*/, PadTiling& tiling) {
    tiling = {emu::adv::RowsOf(srcShape), emu::adv::ColumnsOf(srcShape), emu::adv::ColumnsOf(oriSrcShape)};
}

inline void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/, uint32_t /*typeSize*/,
                            UnPadTiling& tiling) {
    tiling = {emu::adv::RowsOf(srcShape), emu::adv::ColumnsOf(srcShape)};
}

inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                                uint32_t typeSize, ConfusionTransposeTiling& tiling) {
    using namespace emu::adv;
    tiling = {cubekit::kBlockBytes / TypeSize(typeSize), ExtentOf(srcShape, 0), ExtentOf(srcShape, 1)};
}

/// `transposeType` is the value of a TransposeType, of which 7 is the plain transpose.
#define CUBEKIT_TRANSPOSE(Name)                                                                                     \
    CUBEKIT_RANGE_QUERY(Name, (const ge::Shape& srcShape, uint32_t typeSize, uint32_t transposeType),               \
                        TransposeSize(transposeType, transposeType < 7 ? ExtentOf(srcShape, 2) : 0, typeSize))      \
    inline void Get##Name##TilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,       \
                                      uint32_t transposeType, ConfusionTransposeTiling& tiling) {                   \
        using namespace emu::adv;                                                                                   \
        if (transposeType == 7) {                                                                                   \
            GetConfusionTransposeOnlyTilingInfo(srcShape, stackBufferSize, typeSize, tiling);                       \
        } else if (transposeType >= kFirstAxesTranspose && transposeType <= kLastTranspose && HostHasRegisters()) { \
            const size_t first = srcShape.GetDimNum() > 2 ? 1 : 0;                                                  \
            tiling = {first != 0 ? ExtentOf(srcShape, 0) : 1, ExtentOf(srcShape, first),                            \
                      ExtentOf(srcShape, first + 1)};                                                               \
        } else if (transposeType < 7 ||                                                                             \
                   Decline(__func__, "A2 and A3 have the kinds 1 to 7, and the 950 also 13 to 16")) {               \
            tiling = {ExtentOf(srcShape, 0), ExtentOf(srcShape, 1), ExtentOf(srcShape, 2), ExtentOf(srcShape, 3)};  \
        }                                                                                                           \
    }
CUBEKIT_TRANSPOSE(Transpose)
CUBEKIT_TRANSPOSE(ConfusionTranspose)  // The older name.
#undef CUBEKIT_TRANSPOSE

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& srcShape,
                                      const ge::Shape& dstShape, ge::DataType /*dataType*/,
                                      const TransDataConfig& config, uint32_t& maxValue, uint32_t& minValue) {
    using namespace emu::adv;
    const bool packs = config.srcFormat == DataFormat::NCDHW;
    const ge::Shape& plain = packs ? srcShape : dstShape;
    if (!IsSupported(config) || plain.GetDimNum() != 5) {
        return Decline(__func__, "it goes between NCDHW, of five axes, and either NDC1HWC0 or FRACTAL_Z_3D");
    }
    const Volume shape{ExtentOf(plain, 0), ExtentOf(plain, 1), ExtentOf(plain, 2),
                       ExtentOf(plain, 3) * ExtentOf(plain, 4)};
    const bool isFractal = (packs ? config.dstFormat : config.srcFormat) == DataFormat::FRACTAL_Z_3D;
    return Answer(TransDataSize(shape, packs, isFractal), maxValue, minValue);
}

}  // namespace AscendC
