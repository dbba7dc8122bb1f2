// The C API's copies. A `size` counts bytes.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/c_api/call.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

#define CUBEKIT_BURSTS uint16_t bursts, uint16_t blocks, uint16_t srcGap, uint16_t dstGap

#define CUBEKIT_COPY(name, Dst, dstSpace, Src, srcSpace)                                                     \
    CUBEKIT_C_CALL((inline), name, (dstSpace void* dst, const srcSpace void* src, CUBEKIT_BURSTS),           \
                   CopyBursts(In(Space::Dst, dst), In(Space::Src, src), {bursts, blocks, srcGap, dstGap}, 1, \
                              cubekit::DataType::None, site))                                                \
    CUBEKIT_C_CALL((inline), name, (dstSpace void* dst, const srcSpace void* src, uint32_t size),            \
                   CopyCount(In(Space::Dst, dst), In(Space::Src, src), size, 1, site))
CUBEKIT_COPY(asc_copy_gm2ub, Ub, __ubuf__, Gm, __gm__)
CUBEKIT_COPY(asc_copy_ub2gm, Gm, __gm__, Ub, __ubuf__)
CUBEKIT_COPY(asc_copy_ub2ub, Ub, __ubuf__, Ub, __ubuf__)
CUBEKIT_COPY(asc_copy_gm2l1, L1, __cbuf__, Gm, __gm__)
CUBEKIT_COPY(asc_copy_l12gm, Gm, __gm__, L1, __cbuf__)
CUBEKIT_COPY(asc_copy_l12fb, FixpipeBuffer, __fbuf__, L1, __cbuf__)
#undef CUBEKIT_COPY

CUBEKIT_C_CALL((inline), asc_copy_l12bt, (uint64_t dst, const __cbuf__ void* src, uint16_t widensHalf, CUBEKIT_BURSTS),
               copy_cbuf_to_bt(dst, src, widensHalf, bursts, blocks, srcGap, dstGap, site))
CUBEKIT_C_CALL((inline), asc_copy_l12bt, (uint64_t dst, const __cbuf__ void* src, uint32_t size),
               CopyCount(In(Space::BiasTable, dst), In(Space::L1, src), size, 1, site))
#undef CUBEKIT_BURSTS

#define CUBEKIT_PADDED_COPY(name, Intrinsic, dstSpace, srcSpace)                                            \
    CUBEKIT_C_CALL((template <class T>), name,                                                              \
                   (dstSpace T * dst, const srcSpace T* src, uint16_t bursts, uint32_t bytes, uint8_t left, \
                    uint8_t right, uint32_t srcGap, uint32_t dstGap),                                       \
                   Intrinsic{sizeof(T)}(dst, src, 0, bursts, bytes, left, right, srcGap, dstGap, site))     \
    CUBEKIT_C_CALL((template <class T>), name, (dstSpace T * dst, const srcSpace T* src, uint32_t size),    \
                   Intrinsic{sizeof(T)}(dst, src, 0, 1, size, 0, 0, 0, 0, site))
CUBEKIT_PADDED_COPY(asc_copy_gm2ub_align, PaddedLoadIntrinsic, __ubuf__, __gm__)
CUBEKIT_PADDED_COPY(asc_copy_ub2gm_align, PaddedStoreIntrinsic, __gm__, __ubuf__)
#undef CUBEKIT_PADDED_COPY

template <class T>
void asc_set_copy_pad_val(T value) {
    AscendC::SetPadValue(value);
}

CUBEKIT_C_CALL((template <class T>), asc_copy_gm2l1_nd2nz,
               (__cbuf__ T * dst, const __gm__ T* src, uint16_t matrices, uint16_t rows, uint16_t columns,
                uint16_t srcMatrixStride, uint16_t srcPitch, uint16_t dstStripStride, uint16_t dstRowStride,
                uint16_t dstMatrixStride),
               NdToNzIntrinsic{sizeof(T)}(dst, src, 0, matrices, rows, columns, srcMatrixStride, srcPitch,
                                          dstStripStride, dstRowStride, dstMatrixStride, site))

/// asc_set_atomic_add_float and its like set the type and the operation.
#define CUBEKIT_ATOMICS(type, T)                                                              \
    inline void asc_set_atomic_add_##type(CUBEKIT_CALLER) { AscendC::SetAtomicAdd<T>(site); } \
    inline void asc_set_atomic_max_##type(CUBEKIT_CALLER) { AscendC::SetAtomicMax<T>(site); } \
    inline void asc_set_atomic_min_##type(CUBEKIT_CALLER) { AscendC::SetAtomicMin<T>(site); }
CUBEKIT_ATOMICS(float, float)
CUBEKIT_ATOMICS(float16, half)
CUBEKIT_ATOMICS(bfloat, bfloat16_t)
CUBEKIT_ATOMICS(int, int32_t)
CUBEKIT_ATOMICS(int16, int16_t)
CUBEKIT_ATOMICS(int8, int8_t)
#undef CUBEKIT_ATOMICS

inline void asc_set_atomic_none() { set_atomic_none(); }

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
