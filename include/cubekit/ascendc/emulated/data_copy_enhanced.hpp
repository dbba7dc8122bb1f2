// The copy from L0C to UB that takes Fixpipe's place on a coupled chip.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/fixpipe.hpp"

namespace AscendC {

enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;  ///< For 8-bit output: 0 and 1 fill one half of each block, and 2 packs.
    bool isRelu = false;
    pad_t padMode = PAD_NONE;  ///< Reserved by the vendor, with its value.
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;

    DataCopyEnhancedParams() = default;
    CUBEKIT_CONSTRUCTOR(DataCopyEnhancedParams, blockMode, deqScale, deqValue, sidStoreMode, isRelu, padMode, padValue)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline Conversion ConversionOf(const AscendC::DataCopyEnhancedParams& params, DataType from, DataType to, Site site) {
    using AscendC::DeqScale;
    const DeqScale mode = params.deqScale;
    const bool byHalf = mode == DeqScale::DEQ || mode == DeqScale::VDEQ;
    const bool toByte = mode == DeqScale::DEQ8 || mode == DeqScale::VDEQ8;
    const bool fits = mode == DeqScale::DEQ_NONE
                          ? (from == to && BitsOf(from) == 32) || (from == DataType::F32 && to == DataType::F16)
                          : from == DataType::I32 &&
                                (toByte ? BitsOf(to) == 8 : to == DataType::F16 || (!byHalf && to == DataType::I16));
    if (!fits) {
        Fail(FindingKind::Parameter, site, "DataCopy: this deqScale does not turn {} into {}",
             {NameOf(from), NameOf(to)});
    }
    Conversion conversion{from, to,
                          mode == DeqScale::DEQ_NONE ? Conversion::Scale::None
                          : byHalf                   ? Conversion::Scale::Half
                                                     : Conversion::Scale::Word};
    conversion.isPerColumn = mode == DeqScale::VDEQ || mode == DeqScale::VDEQ8 || mode == DeqScale::VDEQ16;
    conversion.relu = params.isRelu;
    conversion.word = params.deqValue | (to == DataType::I8 ? uint64_t{1} << 46 : 0);
    conversion.words = {Space::Ub, params.deqTensorAddr - reinterpret_cast<uint64_t>(HostAddress({Space::Ub}))};
    return conversion;
}

/// A burst of fractals is a strip of 16 columns. In vector mode only the first row of each fractal is taken.
inline void CopyAccumulatorToUb(const TypedOperand& dst, const TypedOperand& src, const AscendC::DataCopyParams& bursts,
                                const AscendC::DataCopyEnhancedParams& params, Site site) {
    constexpr int64_t kSourceFractal = kFractalRows * kStripRowBytes;
    Require(&Isa::enhancedCopy, site, "a copy from L0C to UB",
            ChipIsa().generalFixpipe ? "use Fixpipe, with isToUB" : nullptr);
    RequireRange(site, "DataCopy", "blockMode", static_cast<uint8_t>(params.blockMode), 1, 2);
    const bool fillsHalfBlocks = BitsOf(dst.type) == 8 && params.sidStoreMode < 2;
    const int64_t rowBytes = fillsHalfBlocks ? kBlock : static_cast<int64_t>(BytesOf(dst.type, kFractalRows));
    const int64_t srcStep = (bursts.blockLen + bursts.srcGap) * kSourceFractal;
    Drain drain{"DataCopy (from L0C)",
                dst.operand.At(fillsHalfBlocks ? params.sidStoreMode * kBlock / 2 : 0),
                src.operand,
                ConversionOf(params, src.type, dst.type, site),
                1,
                bursts.blockLen * kFractalRows,
                kSourceFractal,
                kFractalRows,
                rowBytes,
                rowBytes};
    drain.dstAlignment = fillsHalfBlocks ? kBlockBytes / 2 : kBlockBytes;
    if (params.blockMode == AscendC::BlockMode::BLOCK_MODE_VECTOR) {
        drain.matrices = {bursts.blockCount, bursts.blockLen * rowBytes + bursts.dstGap * kBlock, srcStep};
    } else {
        drain.rows = bursts.blockLen * kFractalRows;
        drain.columns = bursts.blockCount * kFractalRows;
        drain.srcStripStep = srcStep;
        drain.dstStripStep = drain.rows * rowBytes + bursts.dstGap * kBlock;
    }
    Issue(drain, site);
}

inline void CopyEnhanced(const TypedOperand& dst, const TypedOperand& src, const AscendC::DataCopyParams& bursts,
                         const AscendC::DataCopyEnhancedParams& params, Site site) {
    if (src.operand.space == Space::L0C) {
        CopyAccumulatorToUb(dst, src, bursts, params, site);
    } else if (dst.type != src.type || dst.operand.space == Space::L0C) {
        Fail(FindingKind::Unsupported, site, "DataCopy: cubekit emulates the enhanced copy only out of L0C");
    } else {
        CopyBursts(dst.operand, src.operand, bursts, static_cast<uint32_t>(BytesOf(dst.type)), DataType::None, site);
    }
}

}  // namespace cubekit::detail::emu

namespace AscendC {

/// On any other path the chip takes no notice of `enhanced`.
#define CUBEKIT_ENHANCED_COPY(Dst, Src)                                                          \
    template <class T, class U>                                                                  \
    void DataCopy(const Dst<T>& dst, const Src<U>& src, const DataCopyParams& params,            \
                  const DataCopyEnhancedParams& enhanced, CUBEKIT_CALLER) {                      \
        emu::CopyEnhanced(emu::Typed(dst, site), emu::Typed(src, site), params, enhanced, site); \
    }
CUBEKIT_EACH_DIRECTION(CUBEKIT_ENHANCED_COPY)
#undef CUBEKIT_ENHANCED_COPY

}  // namespace AscendC
