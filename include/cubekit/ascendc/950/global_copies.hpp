// The 950's further copies between GM and UB: compact padding, loop mode and NDDMA.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy_pad.hpp"
#include "cubekit/emu/isa/axis_copy.hpp"

namespace AscendC {

/// In Compact mode the bursts lie back to back in the local buffer, and only the last is padded to a block.
enum class PaddingMode : uint8_t { Normal, Compact };

template <class T, PaddingMode kMode, class Params, class U>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,
                 const DataCopyPadExtParams<U>& pad, CUBEKIT_CALLER) {
    emu::CopyPadded(emu::OperandOf(dst, site), emu::OperandOf(src, site),
                    emu::BurstsOf(params, kMode == PaddingMode::Compact), emu::PaddingOf(pad), emu::kBytesOf<T>, site);
}

template <class T, PaddingMode kMode>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<PrimT<T>>& pad, CUBEKIT_CALLER) {
    DataCopyPad<T, kMode, DataCopyExtParams, PrimT<T>>(dst, src, params, pad, site);
}

template <class T, PaddingMode kMode, class Params = DataCopyExtParams>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, CUBEKIT_CALLER) {
    emu::CopyPadded(emu::OperandOf(dst, site), emu::OperandIn(emu::Space::Ub, src, "DataCopyPad", "src", site),
                    emu::BurstsOf(params, kMode == PaddingMode::Compact), {}, emu::kBytesOf<T>, site);
}

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

/// Loop 1 is the inner one. Strides count bytes, from start to start.
struct LoopModeParams {
    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;

    LoopModeParams() = default;
    CUBEKIT_CONSTRUCTOR(LoopModeParams, loop1Size, loop2Size, loop1SrcStride, loop1DstStride, loop2SrcStride,
                        loop2DstStride)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline constexpr int64_t kMaxGlobalStep = (int64_t{1} << 40) - 1;

inline Loop OuterLoop(uint32_t count, uint64_t dstStride, uint64_t srcStride, bool isToUb, Site site) {
    constexpr const char* kName = "SetLoopModePara";
    constexpr int64_t kMaxField = (1 << 21) - 1;
    const Loop loop{count, static_cast<int64_t>(dstStride), static_cast<int64_t>(srcStride)};
    const int64_t inUb = isToUb ? loop.dstStep : loop.srcStep;
    RequireRange(site, kName, "a loop's size", count, 0, kMaxField);
    if (count > 1) {
        RequireRange(site, kName, "a stride in GM", isToUb ? loop.srcStep : loop.dstStep, 0, kMaxGlobalStep);
        RequireRange(site, kName, "a stride in UB", inUb, 0, kMaxField);
        RequireMultiple(site, kName, "a stride in UB", inUb, kBlockBytes);
    }
    return loop;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

/// Until ResetLoopModePara, each DataCopy of bursts and each DataCopyPad in that direction runs under two more loops.
inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType type, CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::axisCopies, site, "SetLoopModePara");
    const bool isToUb = type == DataCopyMVType::OUT_TO_UB;
    emu::State().LoopModeOf(isToUb) = {
        {emu::OuterLoop(params.loop1Size, params.loop1DstStride, params.loop1SrcStride, isToUb, site),
         emu::OuterLoop(params.loop2Size, params.loop2DstStride, params.loop2SrcStride, isToUb, site)},
        site};
}

inline void ResetLoopModePara(DataCopyMVType type) { emu::State().LoopModeOf(type == DataCopyMVType::OUT_TO_UB) = {}; }

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;  // NOLINT(readability-identifier-naming)

    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;  ///< If it is set, it holds for every axis, as does the next.
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;  ///< Reserved by the vendor.
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig{};

/// Index 0 is the innermost axis. Strides and padding count elements.
template <uint8_t kAxes>
struct NdDmaLoopInfo {
    static_assert(kAxes >= 1 && kAxes <= emu::AxisCopy::kAxes, "NDDMA copies along 1 to 5 axes");

    uint64_t loopSrcStride[kAxes] = {};
    uint32_t loopDstStride[kAxes] = {};
    uint32_t loopSize[kAxes] = {};
    uint8_t loopLpSize[kAxes] = {};
    uint8_t loopRpSize[kAxes] = {};
};

template <class T, uint8_t kAxes>
struct NdDmaParams {
    NdDmaLoopInfo<kAxes> loopInfo;
    T constantValue;
};

// Their old names.
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig{};
template <uint8_t kAxes>
using MultiCopyLoopInfo = NdDmaLoopInfo<kAxes>;
template <class T, uint8_t kAxes>
using MultiCopyParams = NdDmaParams<T, kAxes>;

inline void NdDmaDci() { ++emu::State().copyCacheFlushes; }

}  // namespace AscendC

namespace cubekit::detail::emu {

/// `copy` has its steps in elements so far.
inline void CopyAlongAxes(AxisCopy copy, Site site) {
    constexpr const char* kName = "DataCopy (NDDMA)";
    constexpr int64_t kMaxField = (1 << 20) - 1;
    Require(&Isa::axisCopies, site, kName);
    bool pads = false;
    for (AxisCopy::Axis& axis : copy.axes) {
        RequireRange(site, kName, "loopSize", axis.loop.count, 0, kMaxField);
        RequireRange(site, kName, "an axis's padding", Max(axis.before, axis.after), 0, UINT8_MAX);
        if (axis.Padded() <= 1) {  // Kernels leave the strides of such an axis as they come.
            axis.loop = {axis.loop.count};
        }
        RequireRange(site, kName, "loopSrcStride", axis.loop.srcStep, 0, kMaxGlobalStep);
        RequireRange(site, kName, "loopDstStride", axis.loop.dstStep, 0, kMaxField);
        axis.loop.srcStep *= copy.elementBytes;
        axis.loop.dstStep *= copy.elementBytes;
        pads = pads || axis.before + axis.after != 0;
    }
    if (pads && copy.elementBytes == 8 && (copy.padsWithNearest || copy.padding != 0)) {
        Warn(FindingKind::Parameter, site, "{}: the chip pads 64-bit elements only with zeros", {kName});
    }
    copy.cacheFlushes = State().copyCacheFlushes;
    Issue(copy, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, uint8_t kAxes, const NdDmaConfig& kConfig = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, kAxes>& params,
              CUBEKIT_CALLER) {
    emu::AxisCopy copy{emu::OperandIn(emu::Space::Ub, dst, "DataCopy (NDDMA)", "dst", site), emu::OperandOf(src, site),
                       emu::kBytesOf<T>};
    const NdDmaLoopInfo<kAxes>& info = params.loopInfo;
    bool pads = false;
    for (uint32_t i = 0; i < kAxes; ++i) {
        emu::AxisCopy::Axis& axis = copy.axes[i];
        axis.loop = {info.loopSize[i], info.loopDstStride[i], static_cast<int64_t>(info.loopSrcStride[i])};
        axis.before = kConfig.loopLpSize != NdDmaConfig::unsetPad ? kConfig.loopLpSize : info.loopLpSize[i];
        axis.after = kConfig.loopRpSize != NdDmaConfig::unsetPad ? kConfig.loopRpSize : info.loopRpSize[i];
        pads = pads || axis.before + axis.after != 0;
    }
    copy.padsWithNearest = kConfig.isNearestValueMode;
    copy.padding =
        pads && !copy.padsWithNearest ? emu::ToWord(params.constantValue) : 0;  // Otherwise it is often not set.
    emu::CopyAlongAxes(copy, site);
}

}  // namespace AscendC
