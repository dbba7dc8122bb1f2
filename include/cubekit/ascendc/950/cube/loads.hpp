// The loads into L0 that the 950 adds to LoadData2DParamsV2: with a stride, and with gaps inside a square.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/load_data.hpp"

namespace AscendC {

/// Everything counts fractals.
struct LoadData2dTransposeParamsV2 {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint16_t srcFracGap = 0;
    uint8_t addrMode = 0;

    LoadData2dTransposeParamsV2() = default;
    CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(LoadData2dTransposeParamsV2, = 0, startIndex, repeatTimes, srcStride, dstGap,
                                     dstFracGap, srcFracGap, addrMode)
};

struct LoadDataRepeatParamWithStride {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint16_t dstStride = 0;  ///< Fractals between the result's neighbours along K.

    LoadDataRepeatParamWithStride() = default;
    CUBEKIT_CONSTRUCTOR(LoadDataRepeatParamWithStride, repeatStride, repeatTime, repeatMode, dstStride)
};

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params, CUBEKIT_CALLER) {
    static_assert(emu::kBitsOf<T> <= 32, "LoadDataWithTranspose takes elements of up to 32 bits");
    using emu::kFractal;
    emu::WarnOfDroppedAddrMode(params.addrMode, params.repeatTimes, params.srcStride, site);
    emu::IssueSquares({"LoadDataWithTranspose",
                       emu::OperandOf(dst, site),
                       emu::OperandOf(src, site).At(params.startIndex * kFractal),
                       emu::kBitsOf<T>,
                       {params.repeatTimes, (params.dstGap + 1) * kFractal,
                        params.srcStride * (params.addrMode != 0 ? -kFractal : kFractal)},
                       (params.dstFracGap + 1) * kFractal,
                       (params.srcFracGap + 1) * kFractal},
                      site);
}

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params, CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::nzL0A, site, "SetLoadDataRepeatWithStride", "use SetLoadDataRepeat");
    emu::State().imageRepeat = {params.repeatStride, params.repeatTime, params.repeatMode != 0, params.dstStride};
}

template <class T, const IsResetLoad3dConfig& kReset = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<cubekit::detail::Same<U>>& params, CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::nzL0A, site, "LoadDataWithStride", "use LoadData");
    LoadData(dst, src, emu::SetImage(params, kReset), site);
}

}  // namespace AscendC
