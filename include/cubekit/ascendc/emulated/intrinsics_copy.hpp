// The builtins that copy between plain pointers. Their parameters are those of DataCopy and DataCopyPad.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy_pad.hpp"
#include "cubekit/ascendc/emulated/intrinsics.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

#define CUBEKIT_BURSTS uint16_t bursts, uint16_t blocks, uint16_t srcGap, uint16_t dstGap
#define CUBEKIT_COPY(Dst, Src, widens)                                                        \
    using namespace AscendC::emu;                                                             \
    CopyBursts(In(Space::Dst, dst), In(Space::Src, src), {bursts, blocks, srcGap, dstGap}, 1, \
               (widens) ? cubekit::DataType::F16 : cubekit::DataType::None, site)

inline void copy_gm_to_ubuf(__ubuf__ void* dst, const __gm__ void* src, uint8_t /*sid*/, CUBEKIT_BURSTS,
                            CUBEKIT_CALLER) {
    CUBEKIT_COPY(Ub, Gm, false);
}
inline void copy_ubuf_to_gm(__gm__ void* dst, const __ubuf__ void* src, uint8_t /*sid*/, CUBEKIT_BURSTS,
                            CUBEKIT_CALLER) {
    CUBEKIT_COPY(Gm, Ub, false);
}
inline void copy_ubuf_to_ubuf(__ubuf__ void* dst, const __ubuf__ void* src, uint8_t /*sid*/, CUBEKIT_BURSTS,
                              CUBEKIT_CALLER) {
    CUBEKIT_COPY(Ub, Ub, false);
}
inline void copy_gm_to_cbuf(__cbuf__ void* dst, const __gm__ void* src, uint8_t /*sid*/, CUBEKIT_BURSTS, pad_t padding,
                            CUBEKIT_CALLER) {
    AscendC::emu::RequireRange(site, "copy_gm_to_cbuf", "the pad mode", padding, PAD_NONE, PAD_NONE);
    CUBEKIT_COPY(L1, Gm, false);
}
inline void copy_cbuf_to_gm(__gm__ void* dst, const __cbuf__ void* src, uint8_t /*sid*/, CUBEKIT_BURSTS,
                            CUBEKIT_CALLER) {
    CUBEKIT_COPY(Gm, L1, false);
}
inline void copy_cbuf_to_fbuf(__fbuf__ void* dst, const __cbuf__ void* src, CUBEKIT_BURSTS, CUBEKIT_CALLER) {
    using namespace AscendC::emu;
    RequireRange(site, "DataCopy", "blockCount", bursts, 0, kMaxBursts);
    const int64_t unit = ChipIsa().scaleBurstBytes;
    Issue(Copy{"DataCopy",
               In(Space::FixpipeBuffer, dst),
               In(Space::L1, src),
               static_cast<uint64_t>(blocks * unit),
               {{bursts, (blocks + dstGap) * unit, blocks * unit + srcGap * kBlock}}},
          site);
}
inline void copy_cbuf_to_bt(uint64_t dst, const __cbuf__ void* src, uint16_t widensHalf, CUBEKIT_BURSTS,
                            CUBEKIT_CALLER) {
    CUBEKIT_COPY(BiasTable, L1, widensHalf != 0);
}
#undef CUBEKIT_COPY
#undef CUBEKIT_BURSTS

namespace cubekit::detail::emu {

/// The padding counts elements, and holds the value of set_mov_pad_val. A copy to GM has none.
#define CUBEKIT_PADDED_COPY(Name, Dst, dstSpace, Src, srcSpace)                                                  \
    struct Name {                                                                                                \
        void operator()(dstSpace void* dst, const srcSpace void* src, uint8_t /*sid*/, uint16_t bursts,          \
                        uint32_t bytes, uint8_t left, uint8_t right, uint32_t srcGap, uint32_t dstGap,           \
                        CUBEKIT_CALLER) const {                                                                  \
            RequireRange(site, "a copy to GM", "the padding", Space::Dst == Space::Gm ? left + right : 0, 0, 0); \
            CopyPadded(In(Space::Dst, dst), In(Space::Src, src), {bursts, bytes, srcGap, dstGap},                \
                       {false, left, right, 0}, elementBytes, site);                                             \
        }                                                                                                        \
        uint32_t elementBytes;                                                                                   \
    };
CUBEKIT_PADDED_COPY(PaddedLoadIntrinsic, Ub, __ubuf__, Gm, __gm__)
CUBEKIT_PADDED_COPY(PaddedStoreIntrinsic, Gm, __gm__, Ub, __ubuf__)
#undef CUBEKIT_PADDED_COPY

struct NdToNzIntrinsic {
    void operator()(__cbuf__ void* dst, const __gm__ void* src, uint8_t /*sid*/, uint16_t matrices, uint16_t rows,
                    uint16_t columns, uint16_t srcMatrixStride, uint16_t srcPitch, uint16_t dstStripStride,
                    uint16_t dstRowStride, uint16_t dstMatrixStride, CUBEKIT_CALLER) const {
        CopyNdToNz(In(Space::L1, dst), In(Space::Gm, src),
                   {matrices, rows, columns, srcMatrixStride, srcPitch, dstStripStride, dstRowStride, dstMatrixStride},
                   elementBytes, site);
    }

    uint32_t elementBytes;
};

}  // namespace cubekit::detail::emu

inline constexpr AscendC::emu::PaddedLoadIntrinsic copy_gm_to_ubuf_align_b8{1}, copy_gm_to_ubuf_align_b16{2},
    copy_gm_to_ubuf_align_b32{4};
inline constexpr AscendC::emu::PaddedStoreIntrinsic copy_ubuf_to_gm_align_b8{1}, copy_ubuf_to_gm_align_b16{2},
    copy_ubuf_to_gm_align_b32{4};
inline constexpr AscendC::emu::NdToNzIntrinsic copy_gm_to_cbuf_multi_nd2nz_b8{1}, copy_gm_to_cbuf_multi_nd2nz_b16{2},
    copy_gm_to_cbuf_multi_nd2nz_b32s{4};

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
