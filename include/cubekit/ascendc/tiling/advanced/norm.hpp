// The host functions of the normalisations. A tiling gets its shape, and the fields that split the work stay 0.
#pragma once

#include <cstdint>
#include <utility>

#include "cubekit/ascendc/advanced/norm_sizes.hpp"
#include "cubekit/ascendc/advanced/tiling_structs.hpp"
#include "cubekit/ascendc/tiling/advanced/query.hpp"

namespace cubekit::detail::emu::adv {

/// [B, S, H], and the length of H without its padding, which is a fourth axis if there is one.
struct Sequences {
    explicit Sequences(const ge::Shape& shape, const char* call = __builtin_FUNCTION())
        : b(ExtentOf(shape, 0, call)),
          s(ExtentOf(shape, 1, call)),
          h(ExtentOf(shape, 2, call)),
          validH(shape.GetDimNum() > 3 ? ExtentOf(shape, 3) : h) {}

    uint64_t Rows() const { return uint64_t{b} * s; }

    bool Suits(bool isBasicBlock, const char* call = __builtin_FUNCTION()) const {
        return !isBasicBlock || (Rows() % 8 == 0 && h % kFloatLanes == 0) ||
               Decline(call, "a basic block has a multiple of 8 rows, and of 64 columns");
    }

    template <class Tiling>
    void Describe(Tiling& tiling) const {
        tiling = {};
        tiling.bLength = b;
        tiling.sLength = s;
        tiling.hLength = h;
        tiling.originalHLength = validH;
    }

    uint32_t b;
    uint32_t s;
    uint32_t h;
    uint32_t validH;
};

inline bool IsEnough(uint64_t bytes, TemporarySize size, const char* call = __builtin_FUNCTION()) {
    return bytes >= size.least || Decline(call, "the temporary space is smaller than the least that the call needs");
}

/// The last axis of a shape, padded to whole blocks.
inline uint32_t PaddedColumnsOf(const ge::Shape& shape, uint32_t typeSize) {
    return AlignUp(ColumnsOf(shape), kBlockBytes / typeSize);
}

inline GroupNormTiling GroupsOf(const ge::Shape& shape, uint32_t typeSize, uint32_t groups,
                                const char* call = __builtin_FUNCTION()) {
    GroupNormTiling tiling{ExtentOf(shape, 0, call), ExtentOf(shape, 1, call),
                           ExtentOf(shape, 2, call) * ExtentOf(shape, 3, call), groups};
    if ((groups != 0 && tiling.c % groups == 0) || Decline(call, "groupNum must divide the channels")) {
        tiling.d = tiling.c / groups;
    }
    tiling.hwAlignSize = AlignUp(tiling.hw, kBlockBytes / TypeSize(typeSize, call));
    tiling.dhwAlignSize = tiling.d * tiling.hwAlignSize;
    return tiling;
}

inline TemporarySize GroupNormSize(const GroupNormTiling& shape, uint32_t typeSize, bool reusesSource) {
    return LayerNormSize(uint64_t{shape.n} * shape.g, shape.dhwAlignSize, typeSize, reusesSource);
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_SOURCE const ge::Shape &srcShape, uint32_t typeSize, [[maybe_unused]] bool isReuseSource
#define CUBEKIT_TILING_FUNCTION \
    const ge::Shape &srcShape, uint32_t stackBufferSize, uint32_t typeSize, [[maybe_unused]] bool isReuseSource
#define CUBEKIT_ROWS Sequences(srcShape).Rows(), Sequences(srcShape).h, typeSize

/// The gradients' `stackBufferSize` counts elements, which `unit` turns into bytes.
#define CUBEKIT_NORM(Name, unit, ...)                                                    \
    CUBEKIT_RANGE_QUERY(Name, (CUBEKIT_SOURCE), __VA_ARGS__)                             \
    inline void Get##Name##NDTilingInfo(CUBEKIT_TILING_FUNCTION, Name##Tiling& tiling) { \
        using namespace emu::adv;                                                        \
        IsEnough(uint64_t{stackBufferSize} * (unit), __VA_ARGS__);                       \
        Sequences(srcShape).Describe(tiling);                                            \
    }
CUBEKIT_NORM(LayerNorm, 1, LayerNormSize(CUBEKIT_ROWS, isReuseSource))
CUBEKIT_NORM(LayerNormGrad, sizeof(float), LayerNormGradSize(CUBEKIT_ROWS, isReuseSource))
CUBEKIT_NORM(LayerNormGradBeta, sizeof(float), LayerNormGradBetaSize(CUBEKIT_ROWS))

/// The older spelling.
inline void GetLayerNormNDTillingInfo(CUBEKIT_TILING_FUNCTION, LayerNormTiling& tiling) {
    GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tiling);
}

#define CUBEKIT_PADDED(typeSize) RowsOf(srcShape), PaddedColumnsOf(srcShape, TypeSize(typeSize))
CUBEKIT_RANGE_QUERY(LayerNorm, (CUBEKIT_SOURCE, bool /*isComputeRstd*/, bool /*isOnlyOutput*/),
                    LayerNormRstdSize(CUBEKIT_PADDED(typeSize), typeSize))

inline void GetLayerNormNDTilingInfo(CUBEKIT_TILING_FUNCTION, bool /*isComputeRstd*/, LayerNormSeparateTiling& tiling) {
    using namespace emu::adv;
    IsEnough(stackBufferSize, LayerNormRstdSize(CUBEKIT_PADDED(typeSize), typeSize));
    tiling = {RowsOf(srcShape), ColumnsOf(srcShape)};
}

CUBEKIT_RANGE_QUERY(Normalize,
                    (const ge::Shape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool /*isReuseSource*/,
                     bool /*isComputeRstd*/, bool /*isOnlyOutput*/),
                    HostHasRegisters() ? TemporarySize{} : NormalizeSize(CUBEKIT_PADDED(typeSizeT), typeSizeU))

CUBEKIT_RANGE_QUERY(WelfordUpdate,
                    (const ge::Shape& srcShape, uint32_t typeSizeT, uint32_t /*typeSizeU*/, bool isReuseSource,
                     bool /*isInplace*/),
                    HostHasRegisters() ? TemporarySize{}
                                       : WelfordUpdateSize(ElementsOf(srcShape), typeSizeT, isReuseSource))
CUBEKIT_RANGE_QUERY(WelfordFinalize, (const ge::Shape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/),
                    WelfordFinalizeSize(ElementsOf(srcShape)))

CUBEKIT_RANGE_QUERY(GroupNorm, (CUBEKIT_SOURCE, uint32_t groupNum),
                    GroupNormSize(GroupsOf(srcShape, typeSize, groupNum), typeSize, isReuseSource))

inline void GetGroupNormNDTilingInfo(CUBEKIT_TILING_FUNCTION, uint32_t groupNum, GroupNormTiling& tiling) {
    using namespace emu::adv;
    tiling = GroupsOf(srcShape, typeSize, groupNum);
    IsEnough(stackBufferSize, GroupNormSize(tiling, typeSize, isReuseSource));
}

inline bool GetDeepNormMaxMinTmpSize(CUBEKIT_SOURCE, bool isBasicBlock, uint32_t& maxValue, uint32_t& minValue) {
    using namespace emu::adv;
    return Sequences(srcShape).Suits(isBasicBlock) &&
           Answer(LayerNormSize(CUBEKIT_ROWS, isReuseSource), maxValue, minValue);
}

inline bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferSize,
                                  uint32_t typeSize, bool isReuseSource, bool isBasicBlock, DeepNormTiling& tiling) {
    using namespace emu::adv;
    Sequences(srcShape).Describe(tiling);
    tiling.originalHLength = ColumnsOf(originSrcShape);
    return Sequences(srcShape).Suits(isBasicBlock) &&
           IsEnough(stackBufferSize, LayerNormSize(CUBEKIT_ROWS, isReuseSource));
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                    uint32_t& minValue, bool isBasicBlock = false) {
    using namespace emu::adv;
    typeSize = TypeSize(typeSize);
    return Sequences(srcShape).Suits(isBasicBlock) && Answer(RmsNormSize(CUBEKIT_ROWS), maxValue, minValue);
}

inline bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferSize,
                                 uint32_t typeSize, RmsNormTiling& tiling, bool isBasicBlock = false) {
    using namespace emu::adv;
    typeSize = TypeSize(typeSize);
    Sequences(srcShape).Describe(tiling);
    tiling.originalHLength = ColumnsOf(originSrcShape);
    return Sequences(srcShape).Suits(isBasicBlock) && IsEnough(stackBufferSize, RmsNormSize(CUBEKIT_ROWS));
}

inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                                      bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue,
                                      bool isBasicBlock = false) {
    using namespace emu::adv;
    Sequences batch(srcShape);
    batch.b = ExtentOf(originSrcShape, 0);
    batch.h *= std::exchange(batch.s, 1);
    return batch.Suits(isBasicBlock) &&
           Answer(BatchNormSize(batch.b, batch.h, TypeSize(typeSize), isBasicBlock), maxValue, minValue);
}

inline bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                     uint32_t stackBufferSize, uint32_t typeSize, bool isReuseSource,
                                     BatchNormTiling& tiling, bool isBasicBlock = false) {
    using namespace emu::adv;
    tiling = {ExtentOf(originSrcShape, 0), ExtentOf(srcShape, 1) * ExtentOf(srcShape, 2)};
    uint32_t most = 0;
    uint32_t least = 0;
    return GetBatchNormMaxMinTmpSize(srcShape, originSrcShape, typeSize, isReuseSource, most, least, isBasicBlock) &&
           IsEnough(stackBufferSize, {least, most});
}

#undef CUBEKIT_PADDED
#undef CUBEKIT_NORM
#undef CUBEKIT_ROWS
#undef CUBEKIT_TILING_FUNCTION
#undef CUBEKIT_SOURCE

}  // namespace AscendC
