// The C API's vector calls. Most have their builtin's form, and one that covers the first `count` elements.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/c_api/call.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

inline constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
inline constexpr uint32_t ASC_VDEQ_SIZE = 16;

namespace cubekit::detail::emu {

/// While it lives, the mask register counts elements. As on the chip, the count stays in the register afterwards.
class CountedLanes {
public:
    explicit CountedLanes(uint32_t count) {
        set_mask_count();
        set_vector_mask(0, count);
    }
    CountedLanes(const CountedLanes&) = delete;
    CountedLanes& operator=(const CountedLanes&) = delete;
    ~CountedLanes() { set_mask_norm(); }
};

/// The repeat stride of a dense operand of T, beside one of U.
template <class T, class U>
inline constexpr uint8_t kDense = LanesPerRepeat<T, U>() * kBitsOf<T> / 8 / kBlockBytes;

}  // namespace cubekit::detail::emu

#define CUBEKIT_T (template <class T>)
#define CUBEKIT_T_U (template <class T, class U>)
#define CUBEKIT_UNARY_ARGUMENTS repeats, dstBlock, srcBlock, dstRepeat, srcRepeat
#define CUBEKIT_BINARY_ARGUMENTS repeats, dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat
#define CUBEKIT_COUNTED const CountedLanes counted(count)

/// `Operands` are the parameters before the strides or the count, and `Given` what the builtin gets of them. `After`
/// is what it gets after the strides. T is the destination's type, and `Src` the source's.
#define CUBEKIT_ONE_SOURCE(Head, name, builtin, Src, Operands, Given, After)                     \
    CUBEKIT_C_CALL(Head, name, (CUBEKIT_UNWRAP Operands, CUBEKIT_UNARY_STRIDES),                 \
                   builtin(CUBEKIT_UNWRAP Given, CUBEKIT_UNARY_ARGUMENTS, CUBEKIT_UNWRAP After)) \
    CUBEKIT_C_CALL(Head, name, (CUBEKIT_UNWRAP Operands, uint32_t count), CUBEKIT_COUNTED;       \
                   builtin(CUBEKIT_UNWRAP Given, 1, 1, 1, kDense<T, Src>, kDense<Src, T>, CUBEKIT_UNWRAP After))

#define CUBEKIT_UNARY(name, builtin)                                                                               \
    CUBEKIT_ONE_SOURCE(CUBEKIT_T_U, asc_##name, builtin, U, (__ubuf__ T * dst, const __ubuf__ U* src), (dst, src), \
                       (site))
CUBEKIT_UNARY(exp, vexp)
CUBEKIT_UNARY(log, vln)
CUBEKIT_UNARY(abs, vabs)
CUBEKIT_UNARY(rcp, vrec)
CUBEKIT_UNARY(sqrt, vsqrt)
CUBEKIT_UNARY(rsqrt, vrsqrt)
CUBEKIT_UNARY(relu, vrelu)
CUBEKIT_UNARY(copy, vcopy)
CUBEKIT_UNARY(float2half_ro, vconv_f322f16o)
CUBEKIT_ONE_SOURCE(CUBEKIT_T, asc_not, vnot, T, (__ubuf__ T * dst, const __ubuf__ T* src), (dst, src), (site))

#define CUBEKIT_PLAIN(name, cName, To, From) CUBEKIT_UNARY(cName, vconv_##name)
#define CUBEKIT_FIVE(name, cName, To, From)     \
    CUBEKIT_UNARY(cName##_rn, vconv_##name##r)  \
    CUBEKIT_UNARY(cName##_rd, vconv_##name##f)  \
    CUBEKIT_UNARY(cName##_ru, vconv_##name##c)  \
    CUBEKIT_UNARY(cName##_rna, vconv_##name##a) \
    CUBEKIT_UNARY(cName##_rz, vconv_##name##z)
CUBEKIT_CONVERSIONS(CUBEKIT_PLAIN, CUBEKIT_FIVE)
#undef CUBEKIT_FIVE
#undef CUBEKIT_PLAIN
#undef CUBEKIT_UNARY

/// Each block of the source fills half of a block, so the destination has the source's strides.
#define CUBEKIT_DEQUANT(name, builtin)                                                                                \
    CUBEKIT_C_CALL(CUBEKIT_T, name, (__ubuf__ T * dst, const __ubuf__ int16_t* src, CUBEKIT_UNARY_STRIDES),           \
                   builtin(dst, src, CUBEKIT_UNARY_ARGUMENTS, site))                                                  \
    CUBEKIT_C_CALL(CUBEKIT_T, name, (__ubuf__ T * dst, const __ubuf__ int16_t* src, uint32_t count), CUBEKIT_COUNTED; \
                   builtin(dst, src, 1, 1, 1, 8, 8, site))
CUBEKIT_DEQUANT(asc_deq_int162b8_l, vconv_deqs162b8l)
CUBEKIT_DEQUANT(asc_deq_int162b8_h, vconv_deqs162b8h)
CUBEKIT_DEQUANT(asc_vdeq_int162b8_l, vconv_vdeqs162b8l)
CUBEKIT_DEQUANT(asc_vdeq_int162b8_h, vconv_vdeqs162b8h)
#undef CUBEKIT_DEQUANT

#define CUBEKIT_WITH_SCALAR(name, builtin, scalar, After)                                                             \
    CUBEKIT_ONE_SOURCE(CUBEKIT_T_U, name, builtin, U,                                                                 \
                       (__ubuf__ T * dst, const __ubuf__ U* src, cubekit::detail::Same<U> value), (dst, src, scalar), \
                       After)
CUBEKIT_WITH_SCALAR(asc_add_scalar, vadds, value, (site))
CUBEKIT_WITH_SCALAR(asc_sub_scalar, vadds, static_cast<U>(-value), (site))
CUBEKIT_WITH_SCALAR(asc_mul_scalar, vmuls, value, (site))
CUBEKIT_WITH_SCALAR(asc_max_scalar, vmaxs, value, (site))
CUBEKIT_WITH_SCALAR(asc_min_scalar, vmins, value, (site))
CUBEKIT_WITH_SCALAR(asc_leakyrelu, vlrelu, value, (site))
CUBEKIT_WITH_SCALAR(asc_axpy, vaxpy, value, (site))
CUBEKIT_WITH_SCALAR(asc_shiftleft, vshl, static_cast<uint32_t>(value), (site))
CUBEKIT_WITH_SCALAR(asc_shiftright, vshr, value, (false, site))
CUBEKIT_WITH_SCALAR(asc_shiftright_round, vshr, value, (true, site))
#undef CUBEKIT_WITH_SCALAR
#undef CUBEKIT_ONE_SOURCE

#define CUBEKIT_TWO_SOURCES __ubuf__ T *dst, const __ubuf__ U *src0, const __ubuf__ U *src1
#define CUBEKIT_BINARY(name, builtin, ...)                                                    \
    CUBEKIT_C_CALL(CUBEKIT_T_U, name, (CUBEKIT_TWO_SOURCES, CUBEKIT_BINARY_STRIDES),          \
                   builtin(dst, src0, src1, CUBEKIT_BINARY_ARGUMENTS, __VA_ARGS__))           \
    CUBEKIT_C_CALL(CUBEKIT_T_U, name, (CUBEKIT_TWO_SOURCES, uint32_t count), CUBEKIT_COUNTED; \
                   builtin(dst, src0, src1, 1, 1, 1, 1, kDense<T, U>, kDense<U, T>, kDense<U, T>, __VA_ARGS__))
CUBEKIT_BINARY(asc_add, vadd, site)
CUBEKIT_BINARY(asc_sub, vsub, site)
CUBEKIT_BINARY(asc_mul, vmul, site)
CUBEKIT_BINARY(asc_div, vdiv, site)
CUBEKIT_BINARY(asc_max, vmax, site)
CUBEKIT_BINARY(asc_min, vmin, site)
CUBEKIT_BINARY(asc_and, vand, site)
CUBEKIT_BINARY(asc_or, vor, site)
CUBEKIT_BINARY(asc_fma, vmla, site)
CUBEKIT_BINARY(asc_mul_add, vmadd, site)
CUBEKIT_BINARY(asc_mul_add_relu, vmaddrelu, site)
CUBEKIT_BINARY(asc_mul_cast_half2int8, vmulconv_f162s8, site)
CUBEKIT_BINARY(asc_mul_cast_half2uint8, vmulconv_f162u8, site)
CUBEKIT_BINARY(asc_select, vsel, 0, site)

/// With or without a conversion.
#define CUBEKIT_RELU(name, Op)                                                                                       \
    CUBEKIT_BINARY(                                                                                                  \
        name, (BinaryIntrinsic < std::is_same_v<T, U> ? Takes::ReluOfSum : Takes::ReluCast > {#name, VectorOp::Op}), \
        site)
CUBEKIT_RELU(asc_add_relu, AddRelu)
CUBEKIT_RELU(asc_sub_relu, SubRelu)
#undef CUBEKIT_RELU
#undef CUBEKIT_BINARY

#define CUBEKIT_COMPARE(name, MODE)                                                                                 \
    CUBEKIT_C_CALL(CUBEKIT_T, asc_##name, (const __ubuf__ T* src0, const __ubuf__ T* src1, CUBEKIT_BINARY_STRIDES), \
                   vcmp_##name(src0, src1, CUBEKIT_BINARY_ARGUMENTS, site))                                         \
    CUBEKIT_C_CALL(CUBEKIT_T_U, asc_##name, (CUBEKIT_TWO_SOURCES, CUBEKIT_BINARY_STRIDES),                          \
                   vcmpv_##name(dst, src0, src1, CUBEKIT_BINARY_ARGUMENTS, site))                                   \
    CUBEKIT_C_CALL(                                                                                                 \
        CUBEKIT_T, asc_##name##_scalar,                                                                             \
        (__ubuf__ uint8_t * dst, const __ubuf__ T* src, cubekit::detail::Same<T> value, CUBEKIT_UNARY_STRIDES),     \
        vcmpvs_##name(dst, src, value, CUBEKIT_UNARY_ARGUMENTS, site))
CUBEKIT_COMPARISONS(CUBEKIT_COMPARE)
#undef CUBEKIT_COMPARE
#undef CUBEKIT_TWO_SOURCES

#define CUBEKIT_REDUCE(name, builtin, last)                                                                          \
    CUBEKIT_C_CALL(CUBEKIT_T, name,                                                                                  \
                   (__ubuf__ T * dst, const __ubuf__ T* src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock, \
                    uint16_t srcRepeat),                                                                             \
                   builtin(dst, src, repeats, dstRepeat, srcBlock, srcRepeat, last, site))                           \
    CUBEKIT_C_CALL(CUBEKIT_T, name, (__ubuf__ T * dst, const __ubuf__ T* src, uint32_t count), CUBEKIT_COUNTED;      \
                   builtin(dst, src, 1, 1, 1, 8, last, site))
#define CUBEKIT_EXTREME(which)                                                      \
    CUBEKIT_REDUCE(asc_datablock_reduce_##which, vcg##which, 0)                     \
    CUBEKIT_REDUCE(asc_repeat_reduce_##which##_value_index, vc##which, VALUE_INDEX) \
    CUBEKIT_REDUCE(asc_repeat_reduce_##which##_index_value, vc##which, INDEX_VALUE) \
    CUBEKIT_REDUCE(asc_repeat_reduce_##which##_only_value, vc##which, ONLY_VALUE)   \
    CUBEKIT_REDUCE(asc_repeat_reduce_##which##_only_index, vc##which, ONLY_INDEX)   \
    template <class T>                                                              \
    void asc_get_reduce_##which##_cnt(T& value, uint32_t& index) {                  \
        AscendC::GetReduceRepeatMaxMinSpr(value);                                   \
        index = static_cast<uint32_t>(get_max_min_cnt() >> 32);                     \
    }
CUBEKIT_REDUCE(asc_pair_reduce_sum, vcpadd, 0)
CUBEKIT_REDUCE(asc_datablock_reduce_sum, vcgadd, 0)
CUBEKIT_REDUCE(asc_repeat_reduce_sum, vcadd, 0)
CUBEKIT_EXTREME(max)
CUBEKIT_EXTREME(min)
#undef CUBEKIT_EXTREME
#undef CUBEKIT_REDUCE

CUBEKIT_C_CALL(CUBEKIT_T, asc_duplicate,
               (__ubuf__ T * dst, cubekit::detail::Same<T> value, uint8_t repeats, uint16_t dstBlock,
                uint16_t dstRepeat),
               vector_dup(dst, value, repeats, dstBlock, 1, dstRepeat, 0, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_duplicate, (__ubuf__ T * dst, cubekit::detail::Same<T> value, uint32_t count),
               CUBEKIT_COUNTED;
               vector_dup(dst, value, 1, 1, 1, 8, 0, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_brcb,
               (__ubuf__ T * dst, const __ubuf__ T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats),
               vbrcb(dst, src, dstBlock, dstRepeat, repeats, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_transpose, (__ubuf__ T * dst, const __ubuf__ T* src), vtranspose(dst, src, site))

#define CUBEKIT_TABLE __ubuf__ T *dst, const __ubuf__ T *src, const __ubuf__ uint32_t *offsets
CUBEKIT_C_CALL(CUBEKIT_T, asc_gather, (CUBEKIT_TABLE, uint16_t dstRepeat, uint8_t repeats),
               vgather(dst, offsets, reinterpret_cast<uint64_t>(src), dstRepeat, repeats, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_gather, (CUBEKIT_TABLE, uint32_t count), CUBEKIT_COUNTED;
               vgather(dst, offsets, reinterpret_cast<uint64_t>(src), 8, 1, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_gather_datablock, (CUBEKIT_TABLE, uint16_t dstRepeat, uint8_t dstBlock, uint8_t repeats),
               vgatherb(dst, offsets, reinterpret_cast<uint64_t>(src), dstRepeat, dstBlock, repeats, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_bitsort, (CUBEKIT_TABLE, int32_t repeats), vbitsort(dst, src, offsets, repeats, site))
#undef CUBEKIT_TABLE

CUBEKIT_C_CALL(CUBEKIT_T, asc_reduce,
               (__ubuf__ T * dst, const __ubuf__ T* src, const __ubuf__ cubekit::detail::Same<T>* bits,
                uint16_t repeats, uint8_t srcBlock, uint8_t pattern, uint16_t srcRepeat, uint8_t bitsRepeat),
               vreducev2(dst, src, bits, repeats, srcBlock, pattern, srcRepeat, bitsRepeat, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_reduce, (__ubuf__ T * dst, const __ubuf__ T* src, const __ubuf__ T* bits, uint32_t count),
               CUBEKIT_COUNTED;
               vreducev2(dst, src, bits, 1, 1, 0, 8, 8, site))
CUBEKIT_C_CALL(CUBEKIT_T, asc_mrgsort4,
               (__ubuf__ T * dst, __ubuf__ T* const* lists, uint8_t repeats, uint16_t length0, uint16_t length1,
                uint16_t length2, uint16_t length3, bool stopsWhenOneEnds, uint8_t validBit),
               vmrgsort4(dst, lists, repeats, length0, length1, length2, length3, stopsWhenOneEnds, validBit, site))

#define CUBEKIT_REGISTERS ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat
CUBEKIT_C_CALL((inline), asc_transto5hd_b8, (CUBEKIT_REGISTERS, bool dstUpperHalf, bool srcUpperHalf),
               scatter_vnchwconv_b8(dst, src, repeats, dstRepeat, srcRepeat, dstUpperHalf, srcUpperHalf, site))
CUBEKIT_C_CALL((inline), asc_transto5hd_b16, (CUBEKIT_REGISTERS),
               scatter_vnchwconv_b16(dst, src, repeats, dstRepeat, srcRepeat, false, false, site))
CUBEKIT_C_CALL((inline), asc_transto5hd_b32, (CUBEKIT_REGISTERS),
               scatter_vnchwconv_b32(dst, src, repeats, dstRepeat, srcRepeat, false, false, site))
#undef CUBEKIT_REGISTERS
#undef CUBEKIT_COUNTED
#undef CUBEKIT_BINARY_ARGUMENTS
#undef CUBEKIT_UNARY_ARGUMENTS
#undef CUBEKIT_T_U
#undef CUBEKIT_T

template <class T>
void asc_set_va_reg(ub_addr8_t which, __ubuf__ T* const* blocks) {
    set_va_reg_sb(which, blocks);
}

inline void asc_set_cmp_mask(const __ubuf__ void* src, CUBEKIT_CALLER) { set_cmpmask(src, site); }
inline void asc_get_cmp_mask(__ubuf__ void* dst, CUBEKIT_CALLER) { get_cmpmask(dst, site); }
inline void asc_get_vms4_sr(uint16_t counts[4]) {
    AscendC::GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
}
inline void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }
inline void asc_set_deq_scale(float scale, int16_t offset, bool isSigned) {
    AscendC::SetDeqScale(scale, offset, isSigned);
}

inline void asc_set_deq_scale(__ubuf__ uint64_t* words, const float* scales, const int16_t* offsets, const bool* signs,
                              CUBEKIT_CALLER) {
    AscendC::SetDeqScale(AscendC::emu::InUb(words), {scales, offsets, signs}, site);
}

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
