// The C API's calls around the cube unit.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/c_api/call.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

// Each of these is a register's word, and its fields.

union asc_fill_value_config {
    uint64_t config = 0;
    __extension__ struct {
        uint64_t repeat : 15;
        uint64_t reserved1 : 1;
        uint64_t blk_num : 15;
        uint64_t reserved2 : 1;
        uint64_t dst_gap : 15;
        uint64_t reserved3 : 17;
    };
};

union asc_load3d_v2_config {
    uint64_t config = uint64_t{1} << 16;
    __extension__ struct {
        uint64_t rpt_stride : 16;
        uint64_t rpt_time : 8;
        uint64_t rpt_mode : 1;
        uint64_t reserved2 : 39;
    };
};

union asc_l13d_fmatrix_config {
    uint64_t config = 0;
    __extension__ struct {
        uint16_t l1_height;
        uint16_t l1_width;
        uint8_t padding_left_size;
        uint8_t padding_right_size;
        uint8_t padding_top_size;
        uint8_t padding_bottom_size;
    };
};

#define CUBEKIT_LOAD(name, Src, srcSpace, Dst, dstSpace)                                                          \
    CUBEKIT_C_CALL((template <class T>), name,                                                                    \
                   (dstSpace T * dst, const srcSpace T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, \
                    uint16_t dstGap),                                                                             \
                   LoadFractals(In(Space::Dst, dst), In(Space::Src, src),                                         \
                                {first, repeats, srcStride, 0, dstGap, false, 0}, kBitsOf<T>, site))
CUBEKIT_LOAD(asc_copy_gm2l0a, Gm, __gm__, L0A, __ca__)
CUBEKIT_LOAD(asc_copy_gm2l0b, Gm, __gm__, L0B, __cb__)
CUBEKIT_LOAD(asc_copy_l12l0a, L1, __cbuf__, L0A, __ca__)
CUBEKIT_LOAD(asc_copy_l12l0b, L1, __cbuf__, L0B, __cb__)

// This name also has a form with bursts, on `void*`. Typed pointers choose this one, as they do in the vendor's header.
#define CUBEKIT_LOAD_TO_L1(T)                                                                                          \
    CUBEKIT_C_CALL(                                                                                                    \
        (inline), asc_copy_gm2l1,                                                                                      \
        (__cbuf__ T * dst, const __gm__ T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap), \
        load_gm_to_cbuf(dst, src, first, repeats, srcStride, dstGap, 0, inc, site))
CUBEKIT_LOAD_TO_L1(int8_t)
CUBEKIT_LOAD_TO_L1(uint8_t)
CUBEKIT_LOAD_TO_L1(half)
CUBEKIT_LOAD_TO_L1(bfloat16_t)
CUBEKIT_LOAD_TO_L1(int32_t)
CUBEKIT_LOAD_TO_L1(uint32_t)
CUBEKIT_LOAD_TO_L1(float)
#undef CUBEKIT_LOAD_TO_L1
#undef CUBEKIT_LOAD

#define CUBEKIT_REARRANGING_LOADS(name, buffer)                                                                        \
    CUBEKIT_C_CALL(                                                                                                    \
        (template <class T>), name##_trans,                                                                            \
        (__##buffer##__ T * dst, const __cbuf__ T* src, uint16_t first, uint8_t repeats, uint16_t srcStride,           \
         uint16_t dstGap, bool goesDown, uint16_t dstFractalGap),                                                      \
        load_cbuf_to_##buffer##_transpose(dst, src, first, repeats, srcStride, dstGap, goesDown, dstFractalGap, site)) \
    CUBEKIT_C_CALL((template <class T>), name,                                                                         \
                   (__##buffer##__ T * dst, const __cbuf__ T* src, uint16_t columns, uint16_t rows,                    \
                    uint16_t firstColumn, uint16_t firstRow, uint8_t strideW, uint8_t strideH, uint8_t filterW,        \
                    uint8_t filterH, uint8_t dilationW, uint8_t dilationH, bool isWideFilter, bool isTallFilter,       \
                    bool transposes, bool isRightImage, uint16_t channels),                                            \
                   img2colv2_cbuf_to_##buffer(dst, src, columns, rows, firstColumn, firstRow, strideW, strideH,        \
                                              filterW, filterH, dilationW, dilationH, isWideFilter, isTallFilter,      \
                                              transposes, isRightImage, channels, site))
CUBEKIT_REARRANGING_LOADS(asc_copy_l12l0a, ca)
CUBEKIT_REARRANGING_LOADS(asc_copy_l12l0b, cb)
#undef CUBEKIT_REARRANGING_LOADS

CUBEKIT_C_CALL((template <class T>), asc_copy_l12l0b_sparse,
               (__cb__ T * dst, const __cbuf__ T* src, const __cbuf__ void* index, uint16_t first, uint8_t repeats),
               AscendC::LoadDataWithSparse(TensorIn<T>(AscendC::TPosition::B2, dst),
                                           TensorIn<T>(AscendC::TPosition::B1, src),
                                           TensorIn<uint8_t>(AscendC::TPosition::B1, index),
                                           {first, repeats, 0, 0, 0, false, 0}, site))

#define CUBEKIT_FILL(name, buffer)                                                              \
    CUBEKIT_C_CALL((template <class T, class Value>), name,                                     \
                   (__##buffer##__ T * dst, Value value, const asc_fill_value_config& extents), \
                   create_##buffer##_matrix(dst, extents.config, value, site))
CUBEKIT_FILL(asc_fill_l0a, ca)
CUBEKIT_FILL(asc_fill_l0b, cb)
CUBEKIT_FILL(asc_fill_l1, cbuf)
#undef CUBEKIT_FILL

#define CUBEKIT_OPERANDS __cc__ C *c, const __ca__ A *a, const __cb__ A *b, uint16_t m, uint16_t k, uint16_t n
#define CUBEKIT_MMAD(name)                                                                                             \
    CUBEKIT_C_CALL((template <class C, class A>), name,                                                                \
                   (CUBEKIT_OPERANDS, uint8_t unitFlag, bool isKPaddedTo16, bool startsFromBias, bool startsFromZero), \
                   mad(c, a, b, m, k, n, unitFlag, isKPaddedTo16, startsFromBias, startsFromZero, site))               \
    CUBEKIT_C_CALL((template <class C, class A>), name,                                                                \
                   (CUBEKIT_OPERANDS, uint8_t featureOffset, uint8_t maskOffset, uint8_t unitFlag, bool isKPaddedTo16, \
                    bool hasWeightOffset, bool startsFromBias, bool startsFromZero),                                   \
                   mad(c, a, b, m, k, n, featureOffset, maskOffset, unitFlag, isKPaddedTo16, hasWeightOffset,          \
                       startsFromBias, startsFromZero, site))
CUBEKIT_MMAD(asc_mmad)
CUBEKIT_MMAD(asc_mmad_s4)
CUBEKIT_C_CALL((template <class C, class A>), asc_mmad_sparse,
               (CUBEKIT_OPERANDS, uint8_t unitFlag, bool startsFromBias, bool startsFromZero),
               mad_sp(c, a, b, m, k, n, unitFlag, startsFromBias, startsFromZero, site))
#undef CUBEKIT_MMAD
#undef CUBEKIT_OPERANDS

#define CUBEKIT_DRAIN(name, buffer)                                                                                   \
    CUBEKIT_C_CALL(                                                                                                   \
        (template <class T, class U>), name,                                                                          \
        (__##buffer##__ T * dst, const __cc__ U* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride, \
         uint8_t unitFlag, uint64_t quantPre, uint8_t relu, bool splitsChannels, bool isNd),                          \
        copy_matrix_cc_to_##buffer(dst, src, 0, n, m, dstStride, srcStride, unitFlag, quantPre, relu, splitsChannels, \
                                   isNd, site))
CUBEKIT_DRAIN(asc_copy_l0c2gm, gm)
CUBEKIT_DRAIN(asc_copy_l0c2l1, cbuf)
#undef CUBEKIT_DRAIN

#define CUBEKIT_IMAGE(name, MODE)                                                                             \
    inline void name(const asc_l13d_fmatrix_config& image) {                                                  \
        const uint8_t padding[] = {image.padding_left_size, image.padding_right_size, image.padding_top_size, \
                                   image.padding_bottom_size};                                                \
        AscendC::SetFmatrix(image.l1_height, image.l1_width, padding, AscendC::FmatrixMode::MODE);            \
    }
CUBEKIT_IMAGE(asc_set_l13d_fmatrix, FMATRIX_LEFT)
CUBEKIT_IMAGE(asc_set_l13d_fmatrix_b, FMATRIX_RIGHT)
#undef CUBEKIT_IMAGE

template <class T>
void asc_set_l13d_padding(T value) {
    AscendC::SetLoadDataPaddingValue(value);
}

inline void asc_set_l13d_rpt(const asc_load3d_v2_config& repeats, CUBEKIT_CALLER) { set_l3d_rpt(repeats.config, site); }
inline void asc_set_l13d_size(uint64_t boundary) { set_l1_3d_size(boundary); }
inline void asc_set_l0c_copy_prequant(uint64_t word) { set_quant_pre(word); }

inline void asc_set_l0c_copy_params(uint16_t matrices, uint16_t srcStride, uint16_t dstStride) {
    AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride);
}

/// The vendor reserves per-column ReLU parameters. `scales` counts 128 bytes of the Fixpipe buffer.
inline void asc_set_l0c2gm_config(uint64_t /*relu*/, uint64_t scales, bool clearsUnitFlags, CUBEKIT_CALLER) {
    set_fpc((scales & 0xff) << 8 | uint64_t{clearsUnitFlags} << 63, site);
}

inline void asc_enable_hf32(CUBEKIT_CALLER) { AscendC::SetHF32Mode(true, site); }
inline void asc_set_fp32_mode(CUBEKIT_CALLER) { AscendC::SetHF32Mode(false, site); }
inline void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
inline void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
inline void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
