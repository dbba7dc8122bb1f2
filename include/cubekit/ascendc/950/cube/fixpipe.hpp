// The 950's Fixpipe, which also writes UB, and column-major results.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/fixpipe.hpp"
#include "cubekit/ascendc/emulated/refusal.hpp"

namespace AscendC {

/// A source's strides count rows of 16 elements, and a destination's count elements.
struct CUBEKIT_PER_ARCHITECTURE Nz2NdParams {
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint32_t dstNdStride = 0;

    Nz2NdParams() = default;
    CUBEKIT_CONSTRUCTOR(Nz2NdParams, ndNum, srcNdStride, dstNdStride)
};

struct Nz2DnParams {
    uint16_t dnNum = 1;
    uint16_t srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;  ///< Between the rows that are taken. It must be set, usually to 1.

    Nz2DnParams() = default;
    CUBEKIT_CONSTRUCTOR(Nz2DnParams, dnNum, srcNzMatrixStride, dstDnMatrixStride, srcNzC0Stride)
};

template <CO2Layout kLayout>
struct TransformParams {
    using PARAMS = std::conditional_t<kLayout == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<kLayout == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() = default;
    constexpr FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride)
        : nSize(columns), mSize(rows), srcStride(sourceStride), dstStride(stride) {}

    // These four are for another chip.
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0;
    uint64_t vectorRelu = 0;

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;  ///< Rows of 16 elements.
    uint32_t dstStride = 0;  ///< Elements, in every layout.
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    uint8_t dualDstCtl = 0;  ///< To UB: 1 gives each vector core half of the rows, and 2 half of the columns.
    bool subBlockId = false;
    typename TransformParams<kLayout>::PARAMS params{};
    bool isChannelSplit = false;
};

template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<kLayout> {
    using FixpipeParamsArch3510<kLayout>::FixpipeParamsArch3510;
};

}  // namespace AscendC

namespace cubekit::detail::emu {

/// With isToUB only UB can be meant, and a shipped kernel places that tensor on its vector cores alone.
template <class T>
TypedOperand TypedDestination(const AscendC::LocalTensor<T>& dst, bool isToUb, Site site) {
    if (!isToUb || !IsUnplaced(dst.address_)) {
        return Typed(dst, site);
    }
    Warn(FindingKind::Parameter, site, "Fixpipe: dst was never given a place, and is taken to start at byte 0 of UB");
    return {{Space::Ub, dst.address_.bufferAddr}, TypeOf<T>()};
}

template <class T>
TypedOperand TypedDestination(const AscendC::GlobalTensor<T>& dst, bool /*isToUb*/, Site site) {
    return Typed(dst, site);
}

template <AscendC::CO2Layout kLayout>
FixpipeRequest RequestOf(const AscendC::FixpipeParamsArch3510<kLayout>& params, bool isToUb, const Operand* words,
                         Site site) {
    const bool namesItsRelu = params.preReluMode == AscendC::ReluMode::NORMAL_RELU && params.reluEn;
    if ((params.preReluMode != AscendC::ReluMode::NO_RELU && !namesItsRelu) ||
        params.preClipReluMode != AscendC::ClipReluMode::NOCLIP_RELU) {
        Warn(FindingKind::Parameter, site,
             "Fixpipe: the 950 takes no notice of preReluMode and preClipReluMode; its only ReLU is reluEn");
    }
    FixpipeRequest request;
    request.call = words != nullptr ? FixpipeCall::WithScales : FixpipeCall::Plain;
    request.layout = kLayout;
    request.isToUb = isToUb;
    request.rows = params.mSize;
    request.columns = params.nSize;
    request.srcStride = params.srcStride;
    request.dstStride = params.dstStride;
    request.mode = params.quantPre;
    request.word = params.deqScalar;
    request.words = words != nullptr ? words : ScalesInPlace();
    request.relu = params.reluEn;
    request.splitsChannels = params.isChannelSplit;
    request.unitFlag = params.unitFlag;
    request.dualMode = params.dualDstCtl;
    request.vectorCore = params.subBlockId ? 1 : 0;
    if constexpr (kLayout == AscendC::CO2Layout::ROW_MAJOR) {
        request.matrices = {params.params.ndNum, params.params.dstNdStride, params.params.srcNdStride};
    } else if constexpr (kLayout == AscendC::CO2Layout::COLUMN_MAJOR) {
        request.matrices = {params.params.dnNum, params.params.dstDnMatrixStride, params.params.srcNzMatrixStride};
        request.srcRowStride = params.params.srcNzC0Stride;
    }
    return request;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_FIXPIPE(Dst)                                                                                        \
    template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>                                       \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<kConfig.format>& params, \
                 CUBEKIT_CALLER) {                                                                                  \
        emu::IssueFixpipe(emu::TypedDestination(dst, kConfig.isToUB, site), emu::TypedAccumulator(src, site),       \
                          emu::RequestOf(params, kConfig.isToUB, nullptr, site), site);                             \
    }                                                                                                               \
    template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>                                       \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace,          \
                 const FixpipeParamsArch3510<kConfig.format>& params, CUBEKIT_CALLER) {                             \
        const emu::Operand words = emu::OperandIn(emu::Space::L1, cbufWorkspace, "Fixpipe", "cbufWorkspace", site); \
        emu::IssueFixpipe(emu::TypedDestination(dst, kConfig.isToUB, site), emu::TypedAccumulator(src, site),       \
                          emu::RequestOf(params, kConfig.isToUB, &words, site), site);                              \
    }
CUBEKIT_FIXPIPE(GlobalTensor)
CUBEKIT_FIXPIPE(LocalTensor)
#undef CUBEKIT_FIXPIPE

template <class T = int32_t>
struct CUBEKIT_PER_ARCHITECTURE FixpipeParams {
    static_assert(emu::kNever<T>, "the 950 has no Fixpipe with FixpipeParams; use FixpipeParamsArch3510");
};

CUBEKIT_REFUSE_CALL(SetFixPipeAddr,
                    "the 950's Fixpipe has no element-wise operand; send the result to UB and add it there")
CUBEKIT_REFUSE_CALL(SetFixPipeClipRelu, "the 950's Fixpipe cannot clip; send the result to UB and use Mins there")

}  // namespace AscendC
