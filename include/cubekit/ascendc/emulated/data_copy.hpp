// DataCopy of whole blocks, and its ND to NZ and NZ to ND forms.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/scratch.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"

namespace AscendC {

/// Lengths and gaps are in blocks of 32 bytes. A gap runs from the end of one burst to the start of the next.
struct DataCopyParams {
    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };

    DataCopyParams() = default;
    CUBEKIT_CONSTRUCTOR(DataCopyParams, blockCount, blockLen, srcGap, dstGap)
};

struct Nd2NzParams {
    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 0;
    uint16_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint16_t dstNzMatrixStride = 0;

    Nd2NzParams() = default;
    CUBEKIT_CONSTRUCTOR(Nd2NzParams, ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride,
                        dstNzMatrixStride)
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;

    Nz2NdParamsFull() = default;
    CUBEKIT_CONSTRUCTOR(Nz2NdParamsFull, ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride,
                        dstNdMatrixStride)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline constexpr int64_t kBlock = kBlockBytes;
inline constexpr int64_t kMaxBursts = 4095;

/// The unit of a burst's length: wider than a block into the two small tables.
constexpr int64_t BurstUnit(Space dst) {
    return dst == Space::BiasTable ? 64 : dst == Space::FixpipeBuffer ? 128 : kBlock;
}

/// A vector core has no L1. While a Matmul object is registered, its copies there are made by the cube core.
struct ForwardedCopy {
    Operand dst;
    Operand src;
    uint32_t elementBytes;  ///< 0 for a copy of bursts.
    AscendC::DataCopyParams bursts;
    AscendC::Nd2NzParams rows;
};

inline bool IsForwarded(const ForwardedCopy& copy) {
    const CoreState::Forwarder forwarder = State().forwarder;
    const bool isForwarded = forwarder.forward != nullptr && copy.dst.space == Space::L1;
    if (isForwarded) {
        forwarder.forward(forwarder.context, copy);
    }
    return isForwarded;
}

/// Issues a copy of bursts, under the loop mode of its direction.
inline void IssueLooped(Copy copy, Site site) {
    const bool isToUb = copy.src.space == Space::Gm && copy.dst.space == Space::Ub;
    if (isToUb || (copy.src.space == Space::Ub && copy.dst.space == Space::Gm)) {
        const CoreState::LoopMode& mode = State().LoopModeOf(isToUb);
        copy.loops[1] = mode.loops[0];
        copy.loops[2] = mode.loops[1];
    }
    Issue(copy, site);
}

/// To and from UB, the address in GM is a multiple of the element's size.
inline void IssueAligned(Copy copy, uint32_t elementBytes, Site site) {
    copy.globalAlignment = copy.dst.space == Space::Ub || copy.src.space == Space::Ub ? elementBytes : 1;
    IssueLooped(copy, site);
}

template <int = 0>
void CopyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params, uint32_t elementBytes,
                bool widensHalf, Site site) {
    RequireRange(site, "DataCopy", "blockCount", params.blockCount, 0, kMaxBursts);
    if (IsForwarded({dst, src, 0, params, {}})) {
        return;
    }
    const int64_t unit = BurstUnit(dst.space);
    const int64_t bytes = params.blockLen * unit;
    const Loop bursts{params.blockCount, bytes * (widensHalf ? 2 : 1) + params.dstGap * unit,
                      bytes + params.srcGap * kBlock};
    IssueAligned({"DataCopy", dst, src, static_cast<uint64_t>(bytes), {bursts}, State().atomic, {}, widensHalf},
                 elementBytes, site);
}
CUBEKIT_BUILT_ONCE(CopyBursts);

/// The chip rounds the size down to whole bursts, without complaint.
template <int = 0>
void CopyCount(const Operand& dst, const Operand& src, uint64_t bytes, uint32_t elementBytes, Site site) {
    const auto unit = static_cast<uint64_t>(BurstUnit(dst.space));
    if (IsForwarded({dst, src, 0, {1, static_cast<uint16_t>(bytes / unit), 0, 0}, {}})) {
        return;
    }
    IssueAligned({"DataCopy", dst, src, bytes / unit * unit, {}, State().atomic}, elementBytes, site);
}
CUBEKIT_BUILT_ONCE(CopyCount);

template <int = 0>
void CopyNdToNz(const Operand& dst, const Operand& src, const AscendC::Nd2NzParams& params, int64_t elementBytes,
                Site site) {
    constexpr int64_t kMaxRows = 16384;
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) {
        return;
    }
    RequireRange(site, "DataCopy", "ndNum", params.ndNum, 0, kMaxBursts);
    RequireRange(site, "DataCopy", "nValue", params.nValue, 0, kMaxRows);
    // A stride that is never taken may be 0.
    RequireRange(site, "DataCopy", "srcDValue", params.srcDValue, params.nValue > 1 ? 1 : 0, kMaxNd2NzPitch);
    RequireRange(site, "DataCopy", "dstNzNStride", params.dstNzNStride, params.nValue > 1 ? 1 : 0, kMaxRows);
    RequireRange(site, "DataCopy", "dstNzC0Stride", params.dstNzC0Stride, params.dValue * elementBytes > kBlock ? 1 : 0,
                 kMaxRows);
    if (elementBytes == 1) {
        Require(&Isa::nd2nzOfBytes, site, "ND to NZ of 8-bit elements");
    }
    if (IsForwarded({dst, src, static_cast<uint32_t>(elementBytes), {}, params})) {
        return;
    }
    const bool isSoftware = !ChipIsa().nd2nz && src.space == Space::Gm;
    if (isSoftware && dst.space == Space::L1 && State().pipe == nullptr) {
        Warn(FindingKind::Queue, site,
             "DataCopy: on this chip ND to NZ takes its events from a TPipe, and there is none");
    }
    const ScratchUse scratch("DataCopy (ND to NZ)", site, isSoftware);
    Issue(NdToNz{dst,
                 src,
                 static_cast<uint32_t>(params.dValue * elementBytes),
                 params.dstNzC0Stride * kBlock,
                 {params.nValue, params.dstNzNStride * kBlock, params.srcDValue * elementBytes},
                 {params.ndNum, params.dstNzMatrixStride * elementBytes, params.srcNdMatrixStride * elementBytes}},
          site);
}
CUBEKIT_BUILT_ONCE(CopyNdToNz);

}  // namespace cubekit::detail::emu

namespace AscendC {

/// Defines the three directions of one form: into a local tensor, out of one, and between two.
#define CUBEKIT_EACH_DIRECTION(FORM) \
    FORM(LocalTensor, GlobalTensor) FORM(GlobalTensor, LocalTensor) FORM(LocalTensor, LocalTensor)

#define CUBEKIT_DATA_COPY(Dst, Src)                                                                                   \
    template <class T>                                                                                                \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count, CUBEKIT_CALLER) {                             \
        emu::CopyCount(emu::OperandOf(dst, site), emu::OperandOf(src, site), uint64_t{count} * emu::kBitsOf<T> / 8,   \
                       emu::kBytesOf<T>, site);                                                                       \
    }                                                                                                                 \
    template <class T>                                                                                                \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params, CUBEKIT_CALLER) {               \
        emu::CopyBursts(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBytesOf<T>, false, site); \
    }
CUBEKIT_EACH_DIRECTION(CUBEKIT_DATA_COPY)
#undef CUBEKIT_DATA_COPY

/// A half bias widens on its way into the bias table.
template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<T, float> && emu::kIsOneOf<U, half>, "DataCopy converts only half to float");
    emu::CopyBursts(emu::OperandIn(emu::Space::BiasTable, dst, "a converting DataCopy", "dst", site),
                    emu::OperandOf(src, site), params, emu::kBytesOf<U>, true, site);
}

#define CUBEKIT_ND_TO_NZ(Src)                                                                                  \
    template <class T>                                                                                         \
    void DataCopy(const LocalTensor<T>& dst, const Src<T>& src, const Nd2NzParams& params, CUBEKIT_CALLER) {   \
        static_assert(emu::kBytesOf<T> <= 4, "ND to NZ takes elements of up to 32 bits");                      \
        emu::CopyNdToNz(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBytesOf<T>, site); \
    }
CUBEKIT_ND_TO_NZ(GlobalTensor)
CUBEKIT_ND_TO_NZ(LocalTensor)
#undef CUBEKIT_ND_TO_NZ

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params, CUBEKIT_CALLER) {
    static_assert(emu::kBytesOf<T> == 2 || emu::kBytesOf<T> == 4, "NZ to ND takes elements of 16 or 32 bits");
    constexpr int64_t kBytes = emu::kBytesOf<T>;
    constexpr int64_t kRun = BLOCK_CUBE * kBytes;
    emu::ExpectRange(site, "DataCopy", "nValue", params.nValue, 0, 8192);
    emu::ExpectRange(site, "DataCopy", "dValue", params.dValue, 0, 8192);
    emu::ExpectRange(site, "DataCopy", "srcNStride", params.srcNStride, 0, 4096);
    emu::ExpectRange(site, "DataCopy", "srcNdMatrixStride", params.srcNdMatrixStride, 0, 512);
    emu::RequireMultiple(site, "DataCopy", "dValue", params.dValue, BLOCK_CUBE);
    emu::Issue(emu::Copy{"DataCopy (NZ to ND)",
                         emu::OperandOf(dst, site),
                         emu::OperandIn(emu::Space::Ub, src, "DataCopy", "src", site),
                         kRun,
                         {{params.nValue, params.dstDStride * kBytes, kRun},
                          {params.dValue / 16U, kRun, params.srcNStride * kRun},
                          {params.ndNum, params.dstNdMatrixStride * kBytes, params.srcNdMatrixStride * 16 * kRun}},
                         emu::State().atomic},
               site);
}

}  // namespace AscendC
