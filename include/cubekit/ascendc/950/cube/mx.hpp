// MX products: the load that also fills the scale buffers, MmadMx, and the builtins under them.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/intrinsics_cube.hpp"
#include "cubekit/ascendc/emulated/load_data.hpp"
#include "cubekit/ascendc/emulated/mmad.hpp"

namespace AscendC {

// NOLINTBEGIN(readability-identifier-naming)
/// Tags for operands in L0 that have scales. With them, Mmad is MmadMx.
struct mx_fp8_e4m3_t {
    using MxElement = fp8_e4m3fn_t;
};
struct mx_fp8_e5m2_t {
    using MxElement = fp8_e5m2_t;
};
struct mx_fp8_e8m0_t {
    using MxElement = fp8_e8m0_t;
};
// NOLINTEND(readability-identifier-naming)

template <class T>
struct GetDstType {
    using Type = typename emu::Untagged<T>::Type;
};

/// Everything counts blocks, each of which holds two scales for 16 rows. X runs along those rows, and Y along K.
struct LoadData2DMxParams {
    uint16_t xStartPosition = 0;
    uint16_t yStartPosition = 0;
    uint8_t xStep = 0;
    uint8_t yStep = 0;
    uint16_t srcStride = 0;
    uint16_t dstStride = 0;

    LoadData2DMxParams() = default;
    CUBEKIT_CONSTRUCTOR(LoadData2DMxParams, xStartPosition, yStartPosition, xStep, yStep, srcStride, dstStride)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

/// `data` is the operand in L0 that the scales belong to.
inline void LoadScales(const Operand& data, const Operand& src, const AscendC::LoadData2DMxParams& params, Site site) {
    constexpr const char* kName = "LoadData (MX scales)";
    RequireL0(data, kName, site);
    const int64_t first = int64_t{params.xStartPosition} * params.srcStride + params.yStartPosition;
    Issue(Copy{kName,
               ScalesOf(data),
               src.At(first * kBlock),
               uint64_t{params.yStep} * kBlockBytes,
               {{params.xStep, params.dstStride * kBlock, params.srcStride * kBlock}}},
          site);
}

struct ScaleLoadIntrinsic {
    /// `dst` is a sixteenth of a pointer into L0, or of an offset there.
    void operator()(uint64_t dst, const __cbuf__ void* src, uint16_t xStart, uint16_t yStart, uint8_t xStep,
                    uint8_t yStep, uint16_t srcStride, uint16_t dstStride, CUBEKIT_CALLER) const {
        LoadScales(In(to, dst * 16), In(Space::L1, src), {xStart, yStart, xStep, yStep, srcStride, dstStride}, site);
    }

    Space to;
};

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, class U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mxParams, CUBEKIT_CALLER) {
    static_assert(emu::IsMxType(emu::TypeOf<T>()) && emu::kFactorType<U> == emu::TypeOf<T>(),
                  "LoadData with scales takes one fp8 or fp4 type");
    const emu::Operand to = emu::OperandOf(dst, site);
    emu::LoadGrid(to, emu::OperandOf(src, site), params, emu::kBitsOf<T>, site);
    emu::LoadScales(to, emu::OperandIn(emu::Space::L1, srcMx, "LoadData", "srcMx", site), mxParams, site);
}

template <class T, class U, class S>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params,
            CUBEKIT_CALLER) {
    emu::IssueMmad(emu::MmadOf<true>(dst, fm, filter, params, site), site);
}

template <class T, class U, class S, class V>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
            const LocalTensor<V>& bias, const MmadParams& params, CUBEKIT_CALLER) {
    emu::IssueMmadWithBias(emu::MmadOf<true>(dst, fm, filter, params, site), bias.address_, params.cmatrixInitVal,
                           params.isBias, site);
}

}  // namespace AscendC

// NOLINTBEGIN(readability-identifier-naming)
inline constexpr AscendC::emu::ScaleLoadIntrinsic load_cbuf_to_ca_mx{AscendC::emu::Space::L0A},
    load_cbuf_to_cb_mx{AscendC::emu::Space::L0B};
inline constexpr AscendC::emu::MmadIntrinsic<true> mad_mx{};
// NOLINTEND(readability-identifier-naming)
