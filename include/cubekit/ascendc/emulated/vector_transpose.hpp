// Transposes within UB.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace AscendC {

/// Only the kinds that the chips have, with the vendor's values.
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND2ND_B16 = 10,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
#if CUBEKIT_FOR_950
    TRANSPOSE_ND2ND_021,
    TRANSPOSE_ND2ND_102,
    TRANSPOSE_ND2ND_210,
    TRANSPOSE_ND2NZ_WITH_INTLV,
#endif
};

struct TransposeParamsExt {
    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    constexpr TransposeParamsExt() = default;
    CUBEKIT_CONSTRUCTOR(TransposeParamsExt, nSize, cSize, hSize, wSize, transposeType)
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;

    constexpr TransDataTo5HDParams() = default;
    CUBEKIT_CONSTRUCTOR(TransDataTo5HDParams, dstHighHalf, srcHighHalf, repeatTimes, dstRepStride, srcRepStride)
};

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

}  // namespace AscendC

namespace cubekit::detail::emu {

template <class T>
void TransposeMatrices(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t matrices,
                       uint32_t rows, uint32_t columns, bool mayBeInPlace, Site site) {
    NoteUnit<kUsesVector, T>();
    constexpr int64_t kBytes = kBytesOf<T>;
    const int64_t matrixBytes = kBytes * rows * columns;
    Copy copy{
        "Transpose",
        OperandIn(Space::Ub, dst, "Transpose", "dst", site),
        OperandIn(Space::Ub, src, "Transpose", "src", site),
        kBytes,
        {{columns, rows * kBytes, kBytes}, {rows, kBytes, columns * kBytes}, {matrices, matrixBytes, matrixBytes}}};
    copy.readsFirst = true;
    copy.sharing = mayBeInPlace && copy.dst.address == copy.src.address ? Sharing::Free : Sharing::Apart;
    Issue(copy, site);
}

/// An entry of an address list is a tensor, a result of GetPhyAddr, or an offset in UB.
template <class T>
uint64_t UbOffsetOf(const AscendC::LocalTensor<T>& entry, Site site) {
    return OperandIn(Space::Ub, entry, "TransDataTo5HD", "a list entry", site).address;
}

inline uint64_t UbOffsetOf(uint64_t entry, Site /*site*/) {
    const auto base = reinterpret_cast<uint64_t>(HostAddress({Space::Ub}));
    return entry >= base ? entry - base : entry;
}

template <class T, class Dst, class Src>
void TransposeBlocks(const Dst& dstAt, const Src& srcAt, const AscendC::TransDataTo5HDParams& params, Site site) {
    CUBEKIT_REQUIRE_TYPE(TransDataTo5HD, (T), kBitsOf<T> >= 8 && kBitsOf<T> <= 32, true);
    NoteUnit<kUsesVector, T>();
    constexpr bool kIsByte = kBytesOf<T> == 1;
    BlockTranspose op{{},
                      {},
                      kBytesOf<T>,
                      {params.repeatTimes, params.dstRepStride * kBlock, params.srcRepStride * kBlock},
                      kIsByte && params.dstHighHalf,
                      kIsByte && params.srcHighHalf};
    // With a single repeat the chip takes one stride before it starts.
    const int64_t lead = params.repeatTimes == 1 ? 1 : 0;
    for (uint32_t i = 0; i < BlockTranspose::kBlocks; ++i) {
        op.dst[i] = UbOffsetOf(dstAt(i), site) + static_cast<uint64_t>(lead * op.repeats.dstStep);
        op.src[i] = UbOffsetOf(srcAt(i), site) + static_cast<uint64_t>(lead * op.repeats.srcStep);
    }
    Issue(op, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, CUBEKIT_CALLER) {
    static_assert(emu::kBitsOf<T> == 16, "this Transpose takes one 16 x 16 matrix of 16-bit elements");
    emu::TransposeMatrices(dst, src, 1, BLOCK_CUBE, BLOCK_CUBE, true, site);
}

/// The emulator needs no scratch, but holds the caller to the size that the chip needs.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& params, CUBEKIT_CALLER) {
    const uint32_t pixels = uint32_t{params.hSize} * params.wSize;
    const bool toNhwc = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        emu::RequireRange(site, "Transpose", "the element's size in bits", emu::kBitsOf<T>, 16, 16);
        emu::TransposeMatrices(dst, src, 1, BLOCK_CUBE, BLOCK_CUBE, true, site);
    } else if (params.transposeType != TransposeType::TRANSPOSE_TYPE_NONE) {
        const int64_t scratch =
            int64_t{toNhwc ? params.cSize + 2 : 2 * params.cSize + 1} * (emu::kBitsOf<T> == 8 ? 1024 : 512);
        emu::RequireMultiple(site, "Transpose", "the bytes of H x W", pixels * emu::kBytesOf<T>, ONE_BLK_SIZE);
        emu::RequireScratch(site, "Transpose", "the size of sharedTmpBuffer", sharedTmpBuffer.GetLength(),
                            emu::ChipIsa().transposeUsesScratch ? scratch : 0);
        emu::TransposeMatrices(dst, src, params.nSize, toNhwc ? params.cSize : pixels, toNhwc ? pixels : params.cSize,
                               false, site);
    }
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    CUBEKIT_CALLER) {
    emu::TransposeBlocks<T>([&](uint32_t i) { return dstList[i]; }, [&](uint32_t i) { return srcList[i]; }, params,
                            site);
}

template <class T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params,
                    CUBEKIT_CALLER) {
    emu::TransposeBlocks<T>([&](uint32_t i) { return dstList[i]; }, [&](uint32_t i) { return srcList[i]; }, params,
                            site);
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dstList, const LocalTensor<uint64_t>& srcList,
                    const TransDataTo5HDParams& params, CUBEKIT_CALLER) {
    emu::TransposeBlocks<T>([&](uint32_t i) { return dstList.GetValue(i, site); },
                            [&](uint32_t i) { return srcList.GetValue(i, site); }, params, site);
}

}  // namespace AscendC
