// Fixpipe, and the DataCopy form that does the same from registers.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/fixpipe_params.hpp"
#include "cubekit/ascendc/emulated/fixpipe_request.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/base/integer.hpp"

namespace cubekit::detail::emu {

/// Those that SetFixPipeConfig has named, if it has.
inline const Operand* ScalesInPlace() { return State().hasQuantWords ? &State().quantWords : nullptr; }

/// For the structs in which the stride of NZ counts blocks.
inline void SetBlockStride(FixpipeRequest& request, bool asksForNd, uint32_t stride, const TypedOperand& dst) {
    const bool isNd = asksForNd && (dst.operand.space == Space::Gm || ChipIsa().generalFixpipe);
    request.layout = isNd ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ;
    request.dstStride = isNd ? stride : stride * kBlock / static_cast<int64_t>(Max(BytesOf(dst.type), uint64_t{1}));
}

/// The reference gives this struct the same units on every chip. But the vendor's code for the 950 takes its strides
/// for those of FixpipeParamsArch3510, and its samples rely on that.
inline void TakeUnitsOf950(const AscendC::FixpipeParamsV220& params, FixpipeRequest& request, Site site) {
    request.dstStride = params.dstStride;
    request.matrices.srcStep = params.srcNdStride;
    if (request.layout != AscendC::CO2Layout::NZ && params.ndNum > 1 && params.srcNdStride != 0 &&
        params.srcNdStride < params.mSize) {
        Warn(FindingKind::Parameter, site,
             "Fixpipe: srcNdStride is {}, so the matrices overlap; on the 950 it counts rows of 16 elements, and not "
             "fractals",
             {params.srcNdStride});
    }
}

template <int = 0>
void IssueFixpipeV220(FixpipeCall call, const TypedOperand& dst, const TypedOperand& src, const Operand* words,
                      const AscendC::FixpipeParamsV220& params, const AscendC::FixpipeConfig& config, Site site) {
    FixpipeRequest request;
    request.call = call;
    SetBlockStride(request, config.format == AscendC::CO2Layout::ROW_MAJOR, params.dstStride, dst);
    request.isToUb = config.isToUB;
    request.rows = params.mSize;
    request.columns = params.nSize;
    request.srcStride = params.srcStride;
    request.matrices = {params.ndNum, params.dstNdStride, int64_t{params.srcNdStride} * kFractalRows};
    request.mode = params.quantPre;
    request.word = params.deqScalar;
    request.words = words;
    request.relu = params.reluEn;
    request.splitsChannels = params.isChannelSplit;
    request.unitFlag = params.unitFlag;
    if (ChipIsa().generalFixpipe) {
        TakeUnitsOf950(params, request, site);
    }
    IssueFixpipe(dst, src, request, site);
}
CUBEKIT_BUILT_ONCE(IssueFixpipeV220);

template <int = 0>
void CopyFromAccumulator(const TypedOperand& dst, const TypedOperand& src, const AscendC::DataCopyCO12DstParams& params,
                         Site site) {
    RequireRange(site, "DataCopy", "reluPre", params.reluPre, 0, 1);
    RequireRange(site, "DataCopy", "clipReluPre", params.clipReluPre, 0, 0);
    RequireRange(site, "DataCopy", "eltWiseOp", params.eltWiseOp, 0, 0);
    const CoreState& state = State();
    FixpipeRequest request;
    request.call = FixpipeCall::DataCopy;
    SetBlockStride(request, params.nz2ndEn, params.dstStride, dst);
    if (request.layout != AscendC::CO2Layout::NZ && state.fixpipeMatrices.count == 0) {
        Fail(FindingKind::Parameter, site, "DataCopy with nz2ndEn needs SetFixpipeNz2ndFlag to be called first");
    }
    request.rows = params.mSize;
    request.columns = params.nSize;
    request.srcStride = params.srcStride;
    request.matrices = state.fixpipeMatrices;
    request.mode = params.quantPre;
    request.word = state.quantWord;
    request.words = &state.quantWords;
    request.relu = params.reluPre != 0;
    request.splitsChannels = params.channelSplit;
    request.unitFlag = params.unitFlag;
    IssueFixpipe(dst, src, request, site);
}
CUBEKIT_BUILT_ONCE(CopyFromAccumulator);

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_TAKES(kConfig)                                                                      \
    static_assert(CUBEKIT_FOR_950 || !(kConfig).isToUB, "on A2 and A3, Fixpipe has no path to UB"); \
    static_assert((kConfig).format != CO2Layout::COLUMN_MAJOR,                                      \
                  "a column-major result needs the 950's FixpipeParamsArch3510")
#define CUBEKIT_FIXPIPE(Dst)                                                                                           \
    template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>                                          \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params, CUBEKIT_CALLER) {      \
        CUBEKIT_TAKES(kConfig);                                                                                        \
        emu::IssueFixpipeV220(emu::FixpipeCall::Plain, emu::Typed(dst, site), emu::TypedAccumulator(src, site),        \
                              emu::ScalesInPlace(), params, kConfig, site);                                            \
    }                                                                                                                  \
    template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, class S = uint64_t>                      \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,                    \
                 const FixpipeParamsV220& params, CUBEKIT_CALLER) {                                                    \
        CUBEKIT_TAKES(kConfig);                                                                                        \
        static_assert(emu::kIsOneOf<S, uint64_t>, "the scales are uint64_t words");                                    \
        const emu::Operand words = emu::OperandIn(emu::Space::L1, cbufWorkspace, "Fixpipe", "cbufWorkspace", site);    \
        emu::IssueFixpipeV220(emu::FixpipeCall::WithScales, emu::Typed(dst, site), emu::TypedAccumulator(src, site),   \
                              &words, params, kConfig, site);                                                          \
    }                                                                                                                  \
    template <class T, class U>                                                                                        \
    void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params, CUBEKIT_CALLER) { \
        emu::CopyFromAccumulator(emu::Typed(dst, site), emu::TypedAccumulator(src, site), params, site);               \
    }
CUBEKIT_FIXPIPE(GlobalTensor)
CUBEKIT_FIXPIPE(LocalTensor)
#undef CUBEKIT_FIXPIPE
#undef CUBEKIT_TAKES

inline void SetFixpipePreQuantFlag(uint64_t word) { emu::State().quantWord = word; }

/// srcNdStride counts fractals on A2 and A3, and rows on the 950. Only there has dstNdStride more than 16 bits.
inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
    emu::State().fixpipeMatrices =
        emu::ChipIsa().generalFixpipe
            ? emu::Loop{ndNum, dstNdStride, srcNdStride}
            : emu::Loop{ndNum, dstNdStride & UINT16_MAX, int64_t{srcNdStride} * cubekit::kFractalRows};
}

/// Names the per-column scales. `isUnitFlag` clears the unit flags of L0C; any tensor may be passed just for that.
template <class T, bool kSetsRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false, CUBEKIT_CALLER) {
    static_assert(!kSetsRelu, "the vendor reserves per-column ReLU parameters");
    emu::Require(&emu::Isa::fixpipe, site, "SetFixPipeConfig");
    if (isUnitFlag) {
        emu::Issue(emu::Sync{emu::Sync::Kind::ClearUnitFlags, emu::Pipe::Fix}, site);
    }
    if (!isUnitFlag || emu::OperandOf(preData, site).space == emu::Space::FixpipeBuffer) {
        emu::State().hasQuantWords = true;
        emu::State().quantWords =
            emu::OperandIn(emu::Space::FixpipeBuffer, preData, "SetFixPipeConfig", "preData", site);
    }
}

/// The vendor reserves the first tensor.
template <class T>
void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre, bool isUnitFlag = false,
                      CUBEKIT_CALLER) {
    SetFixPipeConfig(quantPre, isUnitFlag, site);
}

}  // namespace AscendC

#if !CUBEKIT_FOR_950
namespace cubekit::detail::emu {

template <class T>
void IssueOlderFixpipe(const TypedOperand& dst, const TypedOperand& src, const Operand* words,
                       const AscendC::FixpipeParams<T>& old, Site site) {
    const AscendC::Nz2NdParams& nd = old.nz2ndParams;
    const auto rows = static_cast<uint16_t>(old.burstLen * kBlock / kStripRowBytes);
    const auto stripBlocks = static_cast<uint32_t>(BytesOf(dst.type, old.burstLen) / kAccumulatorBytes);
    IssueFixpipeV220(
        FixpipeCall::Plain, dst, src, words,
        {nd.nz2ndEn ? nd.originalNSize : static_cast<uint16_t>(old.cburstNum * kFractalRows), rows,
         static_cast<uint16_t>(AlignUp(rows, kFractalRows) + old.srcStride * kFractalRows),
         old.dstStride + (nd.nz2ndEn ? 0 : stripBlocks), old.reluEn, old.quantParams.quantPre,
         static_cast<int64_t>(old.quantParams.deqScalar), nd.ndNum, nd.srcNdStride, nd.dstNdStride, old.unitFlag},
        nd.nz2ndEn ? AscendC::CFG_ROW_MAJOR : AscendC::CFG_NZ, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_OLDER_FIXPIPE(Dst)                                                                                    \
    template <class T, class U, class S>                                                                              \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParams<S>& params, CUBEKIT_CALLER) {      \
        emu::IssueOlderFixpipe(emu::Typed(dst, site), emu::TypedAccumulator(src, site), emu::ScalesInPlace(), params, \
                               site);                                                                                 \
    }                                                                                                                 \
    template <class T, class U, class S, class V>                                                                     \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,                   \
                 const FixpipeParams<V>& params, CUBEKIT_CALLER) {                                                    \
        const emu::Operand words = emu::OperandIn(emu::Space::L1, cbufWorkspace, "Fixpipe", "cbufWorkspace", site);   \
        emu::IssueOlderFixpipe(emu::Typed(dst, site), emu::TypedAccumulator(src, site), &words, params, site);        \
    }
CUBEKIT_OLDER_FIXPIPE(GlobalTensor)
CUBEKIT_OLDER_FIXPIPE(LocalTensor)
#undef CUBEKIT_OLDER_FIXPIPE

}  // namespace AscendC
#endif
