// The copies into and out of L1 that the 950 adds: from a column-major matrix, of narrow rows, and to UB.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/intrinsics.hpp"
#include "cubekit/emu/isa/strided_to_nz.hpp"

namespace AscendC {

/// The source has dValue rows of nValue elements. The result is its transpose, laid out as with Nd2NzParams.
struct Dn2NzParams {
    uint16_t dnNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;

    Dn2NzParams() = default;
    CUBEKIT_CONSTRUCTOR(Dn2NzParams, dnNum, nValue, dValue, srcDnMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride,
                        dstNzMatrixStride)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

/// `hasSmallC0` pads each row to 4 elements and not to a block.
inline void CopyStridedToNz(const Operand& dst, const Operand& src, const NdRows& params, bool isColumnMajor,
                            bool hasSmallC0, uint32_t elementBytes, Site site) {
    constexpr uint32_t kSmallC0 = 4;
    const char* name = isColumnMajor ? "DataCopy (DN to NZ)" : "DataCopy (ND to NZ)";
    Require(&Isa::columnCopies, site, name);
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) {
        return;
    }
    if (dst.space != Space::L1) {
        Fail(FindingKind::Parameter, site, "{}: dst is in {}, and must be in L1", {name, NameOf(dst.space)});
    }
    if (hasSmallC0) {
        RequireRange(site, name, "dValue, with enableSmallC0,", params.dValue, 0, kSmallC0);
    } else {
        RequireNzStrides(params, elementBytes, site);
    }
    RequireNdExtents(params, isColumnMajor ? params.dValue : params.nValue, site);
    const auto pitch = static_cast<int64_t>(params.srcDValue * elementBytes);
    Issue(StridedToNz{name,
                      dst,
                      src,
                      elementBytes,
                      hasSmallC0 ? kSmallC0 * elementBytes : kBlockBytes,
                      {params.nValue, params.dstNzNStride * kBlock, isColumnMajor ? elementBytes : pitch},
                      {params.dValue, params.dstNzC0Stride * kBlock, isColumnMajor ? pitch : elementBytes},
                      params.Matrices(elementBytes)},
          site);
}

template <uint8_t kVectorCore>
Operand InUbOf(Operand operand) {
    static_assert(kVectorCore < 2, "subBlockId is 0 or 1");
    operand.vectorCore = kVectorCore;
    return operand;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

/// For a 4-bit type, the parameters count bytes.
template <class T, bool kEnableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kBytesOf<T> <= 4, "DN to NZ takes elements of up to 32 bits");
    emu::ExpectMultiple(site, "DataCopy (DN to NZ)", "nValue, for a 4-bit type,", params.nValue,
                        emu::kBitsOf<T> == 4 ? 2 : 1);
    emu::CopyStridedToNz(emu::OperandOf(dst, site), emu::OperandOf(src, site),
                         {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue,
                          params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride},
                         true, kEnableSmallC0, emu::kBytesOf<T>, site);
}

template <class T, bool kEnableSmallC0>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kBytesOf<T> <= 4, "ND to NZ takes elements of up to 32 bits");
    if constexpr (kEnableSmallC0) {
        emu::CopyStridedToNz(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, false, true,
                             emu::kBytesOf<T>, site);
    } else {
        DataCopy(dst, src, params, site);
    }
}

template <class T, uint8_t kSubBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                    CUBEKIT_CALLER) {
    emu::CopyBursts(emu::InUbOf<kSubBlockId>(emu::OperandIn(emu::Space::Ub, dst, "DataCopyL1ToUB", "dst", site)),
                    emu::OperandIn(emu::Space::L1, src, "DataCopyL1ToUB", "src", site), params, emu::kBytesOf<T>,
                    cubekit::DataType::None, site);
}

template <class T, uint8_t kSubBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, CUBEKIT_CALLER) {
    emu::CopyCount(emu::InUbOf<kSubBlockId>(emu::OperandIn(emu::Space::Ub, dst, "DataCopyL1ToUB", "dst", site)),
                   emu::OperandIn(emu::Space::L1, src, "DataCopyL1ToUB", "src", site),
                   uint64_t{count} * emu::kBitsOf<T> / 8, emu::kBytesOf<T>, site);
}

}  // namespace AscendC

// NOLINTBEGIN(readability-identifier-naming)
#define CUBEKIT_BURSTS uint16_t bursts, uint16_t blocks, uint16_t srcGap, uint16_t dstGap
inline void copy_ubuf_to_cbuf(__cbuf__ void* dst, const __ubuf__ void* src, uint8_t /*sid*/, CUBEKIT_BURSTS,
                              CUBEKIT_CALLER) {
    using namespace AscendC::emu;
    CopyBursts(In(Space::L1, dst), In(Space::Ub, src), {bursts, blocks, srcGap, dstGap}, 1, cubekit::DataType::None,
               site);
}

/// On a cube core, `dst` is an offset.
inline void copy_cbuf_to_ubuf(__ubuf__ void* dst, const __cbuf__ void* src, bool subBlockId, CUBEKIT_BURSTS,
                              CUBEKIT_CALLER) {
    using namespace AscendC::emu;
    CopyBursts(subBlockId ? InUbOf<1>(In(Space::Ub, dst)) : In(Space::Ub, dst), In(Space::L1, src),
               {bursts, blocks, srcGap, dstGap}, 1, cubekit::DataType::None, site);
}

inline void copy_cbuf_to_bt(uint64_t dst, const __cbuf__ bfloat16_t* src, uint16_t widens, CUBEKIT_BURSTS,
                            CUBEKIT_CALLER) {
    using namespace AscendC::emu;
    CopyBursts(In(Space::BiasTable, dst), In(Space::L1, src), {bursts, blocks, srcGap, dstGap}, 1,
               widens != 0 ? cubekit::DataType::BF16 : cubekit::DataType::None, site);
}
#undef CUBEKIT_BURSTS
// NOLINTEND(readability-identifier-naming)
