// DataCopy of whole blocks, and its ND to NZ and NZ to ND forms.
#pragma once

#include <cstdint>
#include <type_traits>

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

struct CUBEKIT_PER_ARCHITECTURE Nd2NzParams {
    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    std::conditional_t<CUBEKIT_FOR_950, uint32_t, uint16_t> dValue = 0;
    std::conditional_t<CUBEKIT_FOR_950, uint64_t, uint16_t> srcNdMatrixStride = 0;
    std::conditional_t<CUBEKIT_FOR_950, uint64_t, uint16_t> srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    std::conditional_t<CUBEKIT_FOR_950, uint32_t, uint16_t> dstNzMatrixStride = 0;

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

/// The unit of a burst's length: wider than a block into the two small tables. The reference gives the 950 a unit of 64
/// bytes into the Fixpipe buffer, but the vendor's code doubles the length there, and its samples rely on that.
inline int64_t BurstUnit(Space dst) {
    return dst == Space::BiasTable ? ChipIsa().biasBurstBytes : dst == Space::FixpipeBuffer ? 128 : kBlock;
}

/// Nd2NzParams, as wide as any architecture has them.
struct NdRows {
    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;

    NdRows() = default;
    CUBEKIT_CONSTRUCTOR(NdRows, ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride,
                        dstNzMatrixStride)
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr NdRows(const AscendC::Nd2NzParams& p)
        : NdRows(p.ndNum, p.nValue, p.dValue, p.srcNdMatrixStride, p.srcDValue, p.dstNzC0Stride, p.dstNzNStride,
                 p.dstNzMatrixStride) {}

    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr operator AscendC::Nd2NzParams() const {
        using Pitch = decltype(AscendC::Nd2NzParams::srcDValue);
        using Extent = decltype(AscendC::Nd2NzParams::dValue);
        return {ndNum,
                nValue,
                static_cast<Extent>(dValue),
                static_cast<Pitch>(srcNdMatrixStride),
                static_cast<Pitch>(srcDValue),
                dstNzC0Stride,
                dstNzNStride,
                static_cast<Extent>(dstNzMatrixStride)};
    }

    constexpr Loop Matrices(int64_t elementBytes) const {
        return {ndNum, dstNzMatrixStride * elementBytes,
                ndNum > 1 ? static_cast<int64_t>(srcNdMatrixStride) * elementBytes : 0};
    }
};

/// While a Matmul object is registered, a vector core's copies into L1 are made by the cube core, unless it has a path
/// of its own.
struct ForwardedCopy {
    Operand dst;
    Operand src;
    uint32_t elementBytes;  ///< 0 for a copy of bursts.
    AscendC::DataCopyParams bursts;
    NdRows rows;
};

inline bool IsForwarded(const ForwardedCopy& copy) {
    const CoreState::Forwarder forwarder = State().forwarder;
    const bool isForwarded = forwarder.forward != nullptr && copy.dst.space == Space::L1 &&
                             !(copy.src.space == Space::Ub && ChipIsa().groupPaths);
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
                DataType widened, Site site) {
    RequireRange(site, "DataCopy", "blockCount", params.blockCount, 0, kMaxBursts);
    if (IsForwarded({dst, src, 0, params, {}})) {
        return;
    }
    const int64_t unit = BurstUnit(dst.space);
    const int64_t bytes = params.blockLen * unit;
    if (widened == DataType::BF16) {
        Require(&Isa::widensBfloatBias, site, "a copy that widens a bfloat16_t bias");
    }
    if (dst.space == Space::BiasTable && widened == DataType::None && bytes % kStripRowBytes != 0) {
        ReportIfStrict(FindingKind::Parameter, site, "DataCopy: into the bias table, blockLen is {} and must be even",
                       {params.blockLen});
    }
    const Loop bursts{params.blockCount, bytes * (widened != DataType::None ? 2 : 1) + params.dstGap * unit,
                      bytes + params.srcGap * kBlock};
    IssueAligned({"DataCopy", dst, src, static_cast<uint64_t>(bytes), {bursts}, State().atomic, {}, widened},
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

inline constexpr int64_t kMaxNzRows = 16384;

// In these two, a stride that is never taken may be 0.

inline void RequireNdExtents(const NdRows& params, uint32_t sourceRows, Site site) {
    const int64_t mostPitch = ChipIsa().columnCopies ? (int64_t{1} << 40) - 1 : kMaxNd2NzPitch;
    RequireRange(site, "DataCopy", "ndNum", params.ndNum, 0, kMaxBursts);
    RequireRange(site, "DataCopy", "nValue", params.nValue, 0, kMaxNzRows);
    RequireRange(site, "DataCopy", "dValue", params.dValue, 0, (1 << 21) - 1);
    RequireRange(site, "DataCopy", "srcDValue", static_cast<int64_t>(params.srcDValue), sourceRows > 1 ? 1 : 0,
                 mostPitch);
    RequireRange(site, "DataCopy", "the source's matrix stride",
                 params.ndNum > 1 ? static_cast<int64_t>(params.srcNdMatrixStride) : 0, 0, mostPitch);
}

inline void RequireNzStrides(const NdRows& params, int64_t elementBytes, Site site) {
    RequireRange(site, "DataCopy", "dstNzNStride", params.dstNzNStride, params.nValue > 1 ? 1 : 0, kMaxNzRows);
    RequireRange(site, "DataCopy", "dstNzC0Stride", params.dstNzC0Stride, params.dValue * elementBytes > kBlock ? 1 : 0,
                 kMaxNzRows);
}

template <int = 0>
void CopyNdToNz(const Operand& dst, const Operand& src, const NdRows& params, int64_t elementBytes, Site site) {
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) {
        return;
    }
    RequireNdExtents(params, params.nValue, site);
    RequireNzStrides(params, elementBytes, site);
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
    // There the vector unit rearranges the rows before they leave, so it is that pipe which reads the source.
    const bool isThroughVector = ChipIsa().groupPaths && src.space == Space::Ub && dst.space == Space::L1;
    if (isThroughVector) {
        ExpectRange(site, "DataCopy", "ndNum, from UB,", params.ndNum, 1, 1);
        OrderPipes(Pipe::V, Pipe::Mte3, site);
    }
    Issue(NdToNz{dst,
                 src,
                 static_cast<uint32_t>(params.dValue * elementBytes),
                 params.dstNzC0Stride * kBlock,
                 {params.nValue, params.dstNzNStride * kBlock, static_cast<int64_t>(params.srcDValue) * elementBytes},
                 params.Matrices(elementBytes)},
          site);
    if (isThroughVector) {
        OrderPipes(Pipe::Mte3, Pipe::V, site);
    }
}
CUBEKIT_BUILT_ONCE(CopyNdToNz);

}  // namespace cubekit::detail::emu

namespace AscendC {

/// Defines the three directions of one form: into a local tensor, out of one, and between two.
#define CUBEKIT_EACH_DIRECTION(FORM) \
    FORM(LocalTensor, GlobalTensor) FORM(GlobalTensor, LocalTensor) FORM(LocalTensor, LocalTensor)

#define CUBEKIT_DATA_COPY(Dst, Src)                                                                                 \
    template <class T>                                                                                              \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count, CUBEKIT_CALLER) {                           \
        emu::CopyCount(emu::OperandOf(dst, site), emu::OperandOf(src, site), uint64_t{count} * emu::kBitsOf<T> / 8, \
                       emu::kBytesOf<T>, site);                                                                     \
    }                                                                                                               \
    template <class T>                                                                                              \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params, CUBEKIT_CALLER) {             \
        emu::CopyBursts(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBytesOf<T>,             \
                        cubekit::DataType::None, site);                                                             \
    }
CUBEKIT_EACH_DIRECTION(CUBEKIT_DATA_COPY)
#undef CUBEKIT_DATA_COPY

/// A 16-bit bias widens on its way into the bias table.
template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params, CUBEKIT_CALLER) {
    static_assert(
        emu::kIsOneOf<T, float> && (emu::kIsOneOf<U, half> || (CUBEKIT_FOR_950 && emu::kIsOneOf<U, bfloat16_t>)),
        "DataCopy converts only half to float, and on the 950 bfloat16_t too");
    emu::CopyBursts(emu::OperandIn(emu::Space::BiasTable, dst, "a converting DataCopy", "dst", site),
                    emu::OperandOf(src, site), params, emu::kBytesOf<U>, emu::TypeOf<U>(), site);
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
