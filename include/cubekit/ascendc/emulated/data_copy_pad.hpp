// The copies between GM and UB that are not whole, evenly spaced blocks: DataCopyPad and slices.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/base/integer.hpp"

namespace AscendC {

/// The length and the gap in GM count bytes; the gap in UB counts blocks.
struct CUBEKIT_PER_ARCHITECTURE DataCopyExtParams {
    using Gap = std::conditional_t<CUBEKIT_FOR_950, int64_t, uint32_t>;

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0;
    Gap dstStride = 0;
    uint32_t rsv = 0;  ///< Reserved by the vendor.

    DataCopyExtParams() = default;
    CUBEKIT_CONSTRUCTOR(DataCopyExtParams, blockCount, blockLen, srcStride, dstStride, rsv)
};

template <class T>
struct DataCopyPadExtParams {
    /// A small float is kept as its bits.
    using Value = std::conditional_t<IsSmallFloat(emu::TypeOf<T>()), uint8_t, T>;

    DataCopyPadExtParams() = default;
    constexpr DataCopyPadExtParams(bool setsValue, uint8_t left, uint8_t right, T value)
        : isPad(setsValue), leftPadding(left), rightPadding(right), paddingValue(emu::BitCast<Value>(value)) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    Value paddingValue{};
};

/// Its value is the element's bits.
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

/// One axis, innermost first. endIndex is inclusive, stride is a gap in elements, and burstLen counts blocks.
struct SliceInfo {
    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;

    SliceInfo() = default;
    CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(SliceInfo, = 0, startIndex, endIndex, stride, burstLen, shapeValue)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

/// DataCopyExtParams, the same for every architecture.
struct PaddedBursts {
    uint16_t blockCount;
    uint32_t blockLen;
    int64_t srcStride;
    int64_t dstStride;
    bool isCompact = false;
};

template <class Params>
PaddedBursts BurstsOf(const Params& params, bool isCompact = false) {
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride, isCompact};
}

template <class T>
AscendC::DataCopyPadParams PaddingOf(const AscendC::DataCopyPadExtParams<T>& pad) {
    return {pad.isPad, pad.leftPadding, pad.rightPadding, ToWord(pad.paddingValue)};
}

/// A gap that is never taken may hold anything. One of -blockLen in the source reads the same burst again.
inline void CheckWideGaps(const PaddedBursts& bursts, bool isToGlobal, Site site) {
    constexpr int64_t kMaxGlobalGap = (int64_t{1} << 40) - 1;
    if (bursts.blockCount <= 1) {
        return;
    }
    RequireRange(site, "DataCopyPad", isToGlobal ? "dstStride" : "srcStride",
                 isToGlobal ? bursts.dstStride : bursts.srcStride, isToGlobal ? 0 : -int64_t{bursts.blockLen},
                 kMaxGlobalGap);
    if (!bursts.isCompact) {
        RequireRange(site, "DataCopyPad", isToGlobal ? "srcStride" : "dstStride",
                     isToGlobal ? bursts.srcStride : bursts.dstStride, 0, UINT16_MAX);
    }
}

template <int = 0>
void CopyPadded(const Operand& dst, const Operand& src, const PaddedBursts& params,
                const AscendC::DataCopyPadParams& pad, uint32_t elementBytes, Site site) {
    constexpr const char* kName = "DataCopyPad";
    Require(&Isa::byteCopies, site, kName);
    const bool isWide = ChipIsa().widePaddedCopies;
    if (dst.space != Space::Gm && dst.space != Space::Ub && !(dst.space == Space::L1 && isWide)) {
        Fail(FindingKind::Parameter, site, "{}: dst must be in UB{}, and it is in {}",
             {kName, isWide ? " or L1" : "", NameOf(dst.space)});
    }
    RequireRange(site, kName, "blockCount", params.blockCount, 0, kMaxBursts);
    RequireRange(site, kName, "blockLen", params.blockLen, 0, (1 << 21) - 1);
    ExpectMultiple(site, kName, "blockLen", params.blockLen, elementBytes);
    RequireRange(site, kName, "the padding in bytes", Max(pad.leftPadding, pad.rightPadding) * int64_t{elementBytes}, 0,
                 kBlock);
    if (isWide) {
        CheckWideGaps(params, dst.space == Space::Gm, site);
    }
    CoreState& state = State();
    if (pad.isPad) {
        state.copyPadding = pad.paddingValue;
    }
    const bool isRepeated = params.blockCount > 1;
    const int64_t srcGap = isRepeated ? params.srcStride : 0;
    const int64_t dstGap = isRepeated ? params.dstStride : 0;
    const uint32_t left = pad.leftPadding * elementBytes;
    const uint32_t padded = AlignUp(left + params.blockLen + pad.rightPadding * elementBytes, kBlockBytes);
    const auto localStep = [&](int64_t gap) { return params.isCompact ? params.blockLen : padded + gap * kBlock; };
    Copy copy{kName, dst, src, params.blockLen};
    if (dst.space == Space::Gm) {
        copy.loops[0] = {params.blockCount, params.blockLen + dstGap, localStep(srcGap)};
        copy.atomic = state.atomic;
    } else {
        copy.loops[0] = {params.blockCount, localStep(dstGap), params.blockLen + srcGap};
        const bool repeatsFirst = pad.leftPadding + pad.rightPadding == 0 && !(isWide && pad.isPad);
        copy.padding = {left, padded - left - params.blockLen, elementBytes, repeatsFirst, state.copyPadding};
        if (params.isCompact) {
            copy.padding.before = copy.padding.after = 0;
            copy.padding.afterLast = (0 - params.blockCount * params.blockLen) % kBlockBytes;
        }
    }
    IssueLooped(copy, site);
}
CUBEKIT_BUILT_ONCE(CopyPadded);

inline AscendC::DataCopyExtParams Extended(const AscendC::DataCopyParams& params) {
    return {params.blockCount, params.blockLen, params.srcGap, params.dstGap, 0};
}

/// From UB to L1. The chip lays the bursts out in GM and converts that; here the rows are found where they lie in UB.
inline void CopyPaddedToNz(const Operand& dst, const Operand& src, const PaddedBursts& bursts,
                           AscendC::Nd2NzParams rows, uint32_t elementBytes, Site site) {
    RequireRange(site, "DataCopyPad", "ndNum", rows.ndNum, 1, 1);
    const uint64_t pitchInGm = bursts.blockLen + static_cast<uint64_t>(bursts.dstStride);
    const uint64_t pitchInUb =
        AlignUp(bursts.blockLen, kBlockBytes) + static_cast<uint64_t>(bursts.srcStride) * kBlockBytes;
    if (bursts.blockCount > 1 && pitchInGm != pitchInUb) {
        if (pitchInGm != uint64_t{rows.srcDValue} * elementBytes || pitchInUb / elementBytes > kMaxNd2NzPitch) {
            Fail(FindingKind::Unsupported, site,
                 "DataCopyPad: cubekit converts bursts with gaps only if each is a row");
        }
        rows.srcDValue = static_cast<uint16_t>(pitchInUb / elementBytes);
    }
    CopyNdToNz(dst, src, rows, elementBytes, site);
}

/// One side of a sliced copy.
struct Slices {
    Operand operand;
    const AscendC::SliceInfo* axes;
    AscendC::ShapeInfo shape;

    /// Elements from one selected index, or run, to the next.
    int64_t Step(uint32_t axis, int64_t run) const { return (axis == 0 ? run : 1) + axes[axis].stride; }

    int64_t Pitch(uint32_t axis) const {
        int64_t pitch = 1;
        for (uint32_t lower = 0; lower < axis; ++lower) {
            pitch *= axes[0].shapeValue != 0 ? axes[lower].shapeValue : shape.shape[lower];
        }
        return pitch;
    }
};

template <int = 0>
void CopySlices(const Slices& dst, const Slices& src, uint32_t rank, int64_t elementBytes, Site site) {
    RequireRange(site, "DataCopy", "dimValue", rank, 1, AscendC::K_MAX_DIM);
    RequireRange(site, "DataCopy", "the source's burstLen", src.axes[0].burstLen, 1, UINT16_MAX);
    RequireRange(site, "DataCopy", "the destination's burstLen", dst.axes[0].burstLen, src.axes[0].burstLen,
                 src.axes[0].burstLen);
    const int64_t run = src.axes[0].burstLen * kBlock / elementBytes;
    Copy copy{"DataCopy (slices)", dst.operand, src.operand, static_cast<uint64_t>(run * elementBytes), {},
              State().atomic};
    Loop loops[AscendC::K_MAX_DIM];
    uint64_t outerCount = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) {
        const AscendC::SliceInfo& from = src.axes[axis];
        RequireRange(site, "DataCopy", "endIndex", from.endIndex, from.startIndex, UINT32_MAX);
        const int64_t span = int64_t{from.endIndex} - from.startIndex + 1 + from.stride;
        loops[axis] = {static_cast<uint32_t>(span / src.Step(axis, run)),
                       dst.Step(axis, run) * dst.Pitch(axis) * elementBytes,
                       src.Step(axis, run) * src.Pitch(axis) * elementBytes};
        copy.dst = copy.dst.At(dst.axes[axis].startIndex * dst.Pitch(axis) * elementBytes);
        copy.src = copy.src.At(from.startIndex * src.Pitch(axis) * elementBytes);
        outerCount *= axis >= 3 ? loops[axis].count : 1;
    }
    __builtin_memcpy(copy.loops, loops, sizeof copy.loops);
    for (uint64_t outer = 0; outer < outerCount; ++outer) {
        Copy part = copy;
        for (uint64_t axis = 3, rest = outer; axis < rank; rest /= loops[axis++].count) {
            const auto index = static_cast<int64_t>(rest % loops[axis].count);
            part.dst = part.dst.At(index * loops[axis].dstStep);
            part.src = part.src.At(index * loops[axis].srcStep);
        }
        Issue(part, site);
    }
}
CUBEKIT_BUILT_ONCE(CopySlices);

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, class U = PrimT<T>>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<U>& pad, CUBEKIT_CALLER) {
    emu::CopyPadded(emu::OperandOf(dst, site), emu::OperandOf(src, site), emu::BurstsOf(params), emu::PaddingOf(pad),
                    emu::kBytesOf<T>, site);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad, CUBEKIT_CALLER) {
    DataCopyPad(dst, src, emu::Extended(params), pad, site);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                 CUBEKIT_CALLER) {
    emu::CopyPadded(emu::OperandOf(dst, site), emu::OperandIn(emu::Space::Ub, src, "DataCopyPad", "src", site),
                    emu::BurstsOf(params), {}, emu::kBytesOf<T>, site);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, CUBEKIT_CALLER) {
    DataCopyPad(dst, src, emu::Extended(params), site);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                 const Nd2NzParams& nd2nzParams, CUBEKIT_CALLER) {
    emu::CopyPaddedToNz(emu::OperandIn(emu::Space::L1, dst, "DataCopyPad", "dst", site),
                        emu::OperandIn(emu::Space::Ub, src, "DataCopyPad", "src", site), emu::BurstsOf(params),
                        nd2nzParams, emu::kBytesOf<T>, site);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                 const Nd2NzParams& nd2nzParams, CUBEKIT_CALLER) {
    DataCopyPad(dst, src, emu::Extended(params), nd2nzParams, site);
}

template <class T, TPosition kPosition = TPosition::MAX>
void SetPadValue(T value) {
    emu::State().copyPadding = emu::ToWord(value);
}

#define CUBEKIT_SLICE_COPY(Dst, Src)                                                                               \
    template <class T>                                                                                             \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const SliceInfo dstSliceInfo[],                            \
                  const SliceInfo srcSliceInfo[], uint32_t dimValue = 1, CUBEKIT_CALLER) {                         \
        emu::CopySlices({emu::OperandOf(dst, site), dstSliceInfo, dst.GetShapeInfo()},                             \
                        {emu::OperandOf(src, site), srcSliceInfo, src.GetShapeInfo()}, dimValue, emu::kBytesOf<T>, \
                        site);                                                                                     \
    }
CUBEKIT_SLICE_COPY(LocalTensor, GlobalTensor)
CUBEKIT_SLICE_COPY(GlobalTensor, LocalTensor)
#undef CUBEKIT_SLICE_COPY

}  // namespace AscendC
