// The vector unit's builtins on plain pointers. They cover the lanes that the mask register names, and leave it as it
// is. Builtins of one shape are objects of one class, which is much less to compile than a function for each.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/intrinsics.hpp"
#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"
#include "cubekit/ascendc/emulated/vector_reduce.hpp"
#include "cubekit/ascendc/emulated/vector_select.hpp"
#include "cubekit/ascendc/emulated/vector_sort.hpp"
#include "cubekit/ascendc/emulated/vector_transpose.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

// The parameters that follow the operands of a builtin with one source or two, and what they cover.
#define CUBEKIT_UNARY_STRIDES \
    uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat
#define CUBEKIT_UNARY_COVERAGE \
    ::cubekit::detail::emu::Coverage(false, 0, repeats, {dstBlock, dstRepeat}, {srcBlock, srcRepeat})
#define CUBEKIT_BINARY_STRIDES                                                                                      \
    uint8_t repeats, uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, \
        uint8_t src1Repeat
#define CUBEKIT_BINARY_PARAMS \
    ::AscendC::BinaryRepeatParams(dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat)
#define CUBEKIT_BINARY_COVERAGE ::cubekit::detail::emu::Coverage(false, 0, repeats, CUBEKIT_BINARY_PARAMS)

namespace cubekit::detail::emu {

/// Which types of destination and source an element-wise builtin takes.
enum class Takes : uint8_t { Floats, Arithmetic, Relu, ReluOfSum, Bits, Accumulable, ReluCast, MulCast };

template <class T, class U>
constexpr bool IsTaken(Takes takes) {
    constexpr bool kIsSame = std::is_same_v<T, U>;
    switch (takes) {
        case Takes::Floats: return kIsSame && kIsFloat<T>;
        case Takes::Arithmetic: return kIsSame && kIsArithmetic<T>;
        case Takes::Relu: return kIsSame && kIsOneOf<T, half, float, int32_t>;
        case Takes::ReluOfSum: return kIsSame && kIsOneOf<T, half, float, int16_t>;
        case Takes::Bits: return kIsSame && kIsOneOf<T, int16_t, uint16_t>;
        case Takes::Accumulable: return AscendC::kIsAccumulable<T, U>;
        case Takes::ReluCast: return AscendC::kIsReluCast<T, U>;
        default: return kIsOneOf<T, int8_t, uint8_t> && kIsOneOf<U, half>;
    }
}

template <Takes kTakes, class T, class U, class... Sources>
Elementwise OnPointers(const char* name, VectorOp op, const Coverage& coverage, Site site, __ubuf__ T* dst,
                       const __ubuf__ U* src, Sources... others) {
    static_assert(IsTaken<T, U>(kTakes), "this builtin does not take this element type");
    NoteUnit<kUsesVector, T>();
    return ElementwiseOn(name, op, coverage, site, LanesPerRepeat<T, U>(), {dst, src, others...});
}

template <Takes kTakes>
struct UnaryIntrinsic {
    template <class T>
    void operator()(__ubuf__ T* dst, const __ubuf__ T* src, CUBEKIT_UNARY_STRIDES, CUBEKIT_CALLER) const {
        Issue(OnPointers<kTakes>(name, op, CUBEKIT_UNARY_COVERAGE, site, dst, src), site);
    }

    const char* name;
    VectorOp op;
};

template <Takes kTakes>
struct ScalarIntrinsic {
    template <class T, class U>
    void operator()(__ubuf__ T* dst, const __ubuf__ U* src, Same<U> scalar, CUBEKIT_UNARY_STRIDES,
                    CUBEKIT_CALLER) const {
        IssueWithScalar(OnPointers<kTakes>(name, op, CUBEKIT_UNARY_COVERAGE, site, dst, src), scalar, site);
    }

    const char* name;
    VectorOp op;
};

template <Takes kTakes>
struct BinaryIntrinsic {
    template <class T, class U>
    void operator()(__ubuf__ T* dst, const __ubuf__ U* src0, const __ubuf__ U* src1, CUBEKIT_BINARY_STRIDES,
                    CUBEKIT_CALLER) const {
        Issue(OnPointers<kTakes>(name, op, CUBEKIT_BINARY_COVERAGE, site, dst, src0, src1), site);
    }

    /// Those that convert have one more parameter, which the vendor's headers leave false.
    template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
    void operator()(__ubuf__ T* dst, const __ubuf__ U* src0, const __ubuf__ U* src1, CUBEKIT_BINARY_STRIDES, bool last,
                    CUBEKIT_CALLER) const {
        RequireRange(site, name, "the last argument", last ? 1 : 0, 0, 0);
        Issue(OnPointers<kTakes>(name, op, CUBEKIT_BINARY_COVERAGE, site, dst, src0, src1), site);
    }

    const char* name;
    VectorOp op;
};

/// An operand of int4 may be a `void*`.
template <class To, class From>
struct CastIntrinsic {
    template <class T>
    using Pointee = std::conditional_t<std::is_same_v<T, int4b_t>, void, T>;

    void operator()(__ubuf__ Pointee<To>* dst, const __ubuf__ Pointee<From>* src, CUBEKIT_UNARY_STRIDES,
                    CUBEKIT_CALLER) const {
        constexpr auto kUb = AscendC::TPosition::VECCALC;
        Cast(TensorIn<To>(kUb, dst), TensorIn<From>(kUb, src), mode, CUBEKIT_UNARY_COVERAGE, site);
    }

    AscendC::RoundMode mode;
};

template <bool kIsPerLane, bool kFillsUpperHalf>
struct DequantIntrinsic {
    template <class T>
    void operator()(__ubuf__ T* dst, const __ubuf__ int16_t* src, CUBEKIT_UNARY_STRIDES, CUBEKIT_CALLER) const {
        CastDequant<kIsPerLane, kFillsUpperHalf>(InUb(dst), InUb(src), CUBEKIT_UNARY_COVERAGE, site);
    }
};

template <AscendC::ReduceType kType, Reduce::Scope kScope>
struct ReduceIntrinsic {
    /// `last` is an Order_t for an extreme. For a sum it is 0; 1 would keep the sum in a register only.
    template <class T>
    void operator()(__ubuf__ T* dst, const __ubuf__ T* src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock,
                    uint16_t srcRepeat, int last = 0, CUBEKIT_CALLER) const {
        const bool hasOrder = kScope == Reduce::Scope::Repeat && kType != AscendC::ReduceType::SUM;
        RequireRange(site, name, "the last argument", last, 0, hasOrder ? ONLY_INDEX : 0);
        Require(&Isa::memoryBuiltins, site, name, "use the call on tensors, or AscendC::Reg");
        ReduceRepeats<kType, kScope, false>(name, InUb(dst), InUb(src), 0, repeats, {dstRepeat, srcBlock, srcRepeat},
                                            static_cast<AscendC::ReduceOrder>(last), site);
    }

    const char* name;
};

struct CompareIntrinsic {
    /// Into the compare register.
    template <class T>
    void operator()(const __ubuf__ T* src0, const __ubuf__ T* src1, CUBEKIT_BINARY_STRIDES, CUBEKIT_CALLER) const {
        RequireRange(site, "a comparison into the register", "the repeats", repeats, 0, 1);
        Compare({}, InUb(src0), InUb(src1), mode, CUBEKIT_BINARY_COVERAGE, site);
    }

    template <class T>
    void operator()(__ubuf__ uint8_t* dst, const __ubuf__ T* src0, const __ubuf__ T* src1, CUBEKIT_BINARY_STRIDES,
                    CUBEKIT_CALLER) const {
        Compare(In(Space::Ub, dst), InUb(src0), InUb(src1), mode, CUBEKIT_BINARY_COVERAGE, site);
    }

    template <class T>
    void operator()(__ubuf__ uint8_t* dst, const __ubuf__ T* src, Same<T> scalar, CUBEKIT_UNARY_STRIDES,
                    CUBEKIT_CALLER) const {
        Compare(In(Space::Ub, dst), InUb(src), scalar, mode, CUBEKIT_UNARY_COVERAGE, site);
    }

    AscendC::CMPMODE mode;
};

/// Each of `dst` and `src` names two registers that follow one another.
template <class T>
struct BlockTransposeIntrinsic {
    void operator()(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat,
                    bool dstUpperHalf = false, bool srcUpperHalf = false, CUBEKIT_CALLER) const {
        RequireRange(site, "scatter_vnchwconv", "a register", dst > src ? dst : src, VA0, VA6);
        const auto from = [](ub_addr8_t first) {
            return
                [first](uint32_t i) { return uint64_t{State().blockAddresses[8 * static_cast<uint32_t>(first) + i]}; };
        };
        TransposeBlocks<T>(from(dst), from(src), {dstUpperHalf, srcUpperHalf, repeats, dstRepeat, srcRepeat}, site);
    }
};

/// Puts the mask register back after a call on tensors that sets it.
class KeptMask {
public:
    KeptMask() : isCounter_(State().isMaskCounter), low_(State().mask[0]), high_(State().mask[1]) {}
    KeptMask(const KeptMask&) = delete;
    KeptMask& operator=(const KeptMask&) = delete;

    ~KeptMask() {
        State().isMaskCounter = isCounter_;
        AscendC::SetVectorMask<uint8_t>(high_, low_);
    }

private:
    bool isCounter_;
    uint64_t low_;
    uint64_t high_;
};

namespace vector_intrinsics {

#define CUBEKIT_ROW(Shape, takes, name, Op) inline constexpr Shape##Intrinsic<Takes::takes> name{#name, VectorOp::Op};
CUBEKIT_ROW(Unary, Floats, vexp, Exp)
CUBEKIT_ROW(Unary, Floats, vln, Ln)
CUBEKIT_ROW(Unary, Floats, vabs, Abs)
CUBEKIT_ROW(Unary, Floats, vrec, Reciprocal)
CUBEKIT_ROW(Unary, Floats, vsqrt, Sqrt)
CUBEKIT_ROW(Unary, Floats, vrsqrt, Rsqrt)
CUBEKIT_ROW(Unary, Relu, vrelu, Relu)
CUBEKIT_ROW(Unary, Bits, vnot, Not)
CUBEKIT_ROW(Scalar, Arithmetic, vadds, Add)
CUBEKIT_ROW(Scalar, Arithmetic, vmuls, Mul)
CUBEKIT_ROW(Scalar, Arithmetic, vmaxs, Max)
CUBEKIT_ROW(Scalar, Arithmetic, vmins, Min)
CUBEKIT_ROW(Scalar, Floats, vlrelu, LeakyRelu)
CUBEKIT_ROW(Scalar, Accumulable, vaxpy, Accumulate)
CUBEKIT_ROW(Binary, Arithmetic, vadd, Add)
CUBEKIT_ROW(Binary, Arithmetic, vsub, Sub)
CUBEKIT_ROW(Binary, Arithmetic, vmul, Mul)
CUBEKIT_ROW(Binary, Arithmetic, vmax, Max)
CUBEKIT_ROW(Binary, Arithmetic, vmin, Min)
CUBEKIT_ROW(Binary, Floats, vdiv, Div)
CUBEKIT_ROW(Binary, Floats, vmadd, ScaleAndAdd)
CUBEKIT_ROW(Binary, Floats, vmaddrelu, ScaleAndAddRelu)
CUBEKIT_ROW(Binary, Accumulable, vmla, Accumulate)
CUBEKIT_ROW(Binary, Bits, vand, And)
CUBEKIT_ROW(Binary, Bits, vor, Or)
CUBEKIT_ROW(Binary, ReluOfSum, vaddrelu, AddRelu)
CUBEKIT_ROW(Binary, ReluOfSum, vsubrelu, SubRelu)
CUBEKIT_ROW(Binary, ReluCast, vaddreluconv_f322f16, AddRelu)
CUBEKIT_ROW(Binary, ReluCast, vaddreluconv_f162s8, AddRelu)
CUBEKIT_ROW(Binary, ReluCast, vaddreluconv_s162s8, AddRelu)
CUBEKIT_ROW(Binary, ReluCast, vsubreluconv_f322f16, SubRelu)
CUBEKIT_ROW(Binary, ReluCast, vsubreluconv_f162s8, SubRelu)
CUBEKIT_ROW(Binary, ReluCast, vsubreluconv_s162s8, SubRelu)
CUBEKIT_ROW(Binary, MulCast, vmulconv_f162s8, Mul)
CUBEKIT_ROW(Binary, MulCast, vmulconv_f162u8, Mul)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(name, TYPE, Over) \
    inline constexpr ReduceIntrinsic<AscendC::ReduceType::TYPE, Reduce::Scope::Over> name{#name};
CUBEKIT_ROW(vcadd, SUM, Repeat)
CUBEKIT_ROW(vcmax, MAX, Repeat)
CUBEKIT_ROW(vcmin, MIN, Repeat)
CUBEKIT_ROW(vcgadd, SUM, Block)
CUBEKIT_ROW(vcgmax, MAX, Block)
CUBEKIT_ROW(vcgmin, MIN, Block)
CUBEKIT_ROW(vcpadd, SUM, Pair)
#undef CUBEKIT_ROW

// clang-format off
#define CUBEKIT_COMPARISONS(ROW) ROW(lt, LT) ROW(gt, GT) ROW(eq, EQ) ROW(le, LE) ROW(ge, GE) ROW(ne, NE)

// The conversions: the builtin's name, the C API's, and the two types. PLAIN ones have no rounding mode in their
// names, and FIVE have a name for each of the five.
#define CUBEKIT_CONVERSIONS(PLAIN, FIVE) \
    PLAIN(bf162f32, bfloat162float, float, bfloat16_t) FIVE(bf162s32, bfloat162int32, int32_t, bfloat16_t) \
    PLAIN(f162f32, half2float, float, half) \
    FIVE(f162s16, half2int16, int16_t, half)           FIVE(f162s32, half2int32, int32_t, half) \
    PLAIN(f162s4, half2int4, int4b_t, half)            FIVE(f162s4, half2int4, int4b_t, half) \
    PLAIN(f162s8, half2int8, int8_t, half)             FIVE(f162s8, half2int8, int8_t, half) \
    PLAIN(f162u8, half2uint8, uint8_t, half)           FIVE(f162u8, half2uint8, uint8_t, half) \
    PLAIN(f322f16, float2half, half, float)            FIVE(f322f16, float2half, half, float) \
    FIVE(f322bf16, float2bfloat16, bfloat16_t, float)  FIVE(f322f32, float2float, float, float) \
    FIVE(f322s16, float2int16, int16_t, float)         FIVE(f322s32, float2int32, int32_t, float) \
    FIVE(f322s64, float2int64, int64_t, float)         PLAIN(s42f16, int42half, half, int4b_t) \
    PLAIN(s82f16, int82half, half, int8_t)             PLAIN(u82f16, uint82half, half, uint8_t) \
    PLAIN(s162f16, int162half, half, int16_t)          FIVE(s162f16, int162half, half, int16_t) \
    PLAIN(s162f32, int162float, float, int16_t)        PLAIN(deq, deq_int322half, half, int32_t) \
    PLAIN(s322f32, int322float, float, int32_t)        FIVE(s322f32, int322float, float, int32_t) \
    PLAIN(s322s16, int322int16, int16_t, int32_t)      PLAIN(s322s64, int322int64, int64_t, int32_t) \
    PLAIN(s642s32, int642int32, int32_t, int64_t)      FIVE(s642f32, int642float, float, int64_t)
// clang-format on

#define CUBEKIT_ROW(name, MODE)                                                                        \
    inline constexpr CompareIntrinsic vcmp_##name{AscendC::CMPMODE::MODE}, vcmpv_##name = vcmp_##name, \
                                                                           vcmpvs_##name = vcmp_##name;
CUBEKIT_COMPARISONS(CUBEKIT_ROW)
#undef CUBEKIT_ROW

#define CUBEKIT_MODE(name, MODE) \
    vconv_##name { AscendC::RoundMode::CAST_##MODE }
#define CUBEKIT_PLAIN(name, cName, To, From) inline constexpr CastIntrinsic<To, From> CUBEKIT_MODE(name, NONE);
#define CUBEKIT_FIVE(name, cName, To, From)                                                             \
    inline constexpr CastIntrinsic<To, From> CUBEKIT_MODE(name##r, RINT), CUBEKIT_MODE(name##f, FLOOR), \
        CUBEKIT_MODE(name##c, CEIL), CUBEKIT_MODE(name##a, ROUND), CUBEKIT_MODE(name##z, TRUNC);
CUBEKIT_CONVERSIONS(CUBEKIT_PLAIN, CUBEKIT_FIVE)
inline constexpr CastIntrinsic<half, float> CUBEKIT_MODE(f322f16o, ODD);
#undef CUBEKIT_FIVE
#undef CUBEKIT_PLAIN
#undef CUBEKIT_MODE

inline constexpr DequantIntrinsic<false, false> vconv_deqs162b8l{};
inline constexpr DequantIntrinsic<false, true> vconv_deqs162b8h{};
inline constexpr DequantIntrinsic<true, false> vconv_vdeqs162b8l{};
inline constexpr DequantIntrinsic<true, true> vconv_vdeqs162b8h{};
inline constexpr BlockTransposeIntrinsic<uint8_t> scatter_vnchwconv_b8{};
inline constexpr BlockTransposeIntrinsic<uint16_t> scatter_vnchwconv_b16{};
inline constexpr BlockTransposeIntrinsic<uint32_t> scatter_vnchwconv_b32{};

template <class T>
void vshl(__ubuf__ T* dst, const __ubuf__ T* src, uint32_t bits, CUBEKIT_UNARY_STRIDES, CUBEKIT_CALLER) {
    Shift(VectorOp::ShiftLeft, InUb(dst), InUb(src), static_cast<T>(bits), CUBEKIT_UNARY_COVERAGE, site);
}

template <class T>
void vshr(__ubuf__ T* dst, const __ubuf__ T* src, int64_t bits, CUBEKIT_UNARY_STRIDES, bool rounds = false,
          CUBEKIT_CALLER) {
    Shift(rounds && std::is_signed_v<T> ? VectorOp::ShiftRightRounded : VectorOp::ShiftRight, InUb(dst), InUb(src),
          static_cast<T>(bits), CUBEKIT_UNARY_COVERAGE, site);
}

/// It has no source, and so no use for the source's strides.
template <class T>
void vector_dup(__ubuf__ T* dst, Same<T> value, CUBEKIT_UNARY_STRIDES, CUBEKIT_CALLER) {
    Duplicate(InUb(dst), value, CUBEKIT_UNARY_COVERAGE, site);
}

template <class T>
void vcopy(__ubuf__ T* dst, const __ubuf__ T* src, CUBEKIT_UNARY_STRIDES, CUBEKIT_CALLER) {
    AscendC::Copy<T, false>(InUb(dst), InUb(src), 0, repeats, {dstBlock, srcBlock, dstRepeat, srcRepeat}, site);
}

template <class T>
void vbrcb(__ubuf__ T* dst, const __ubuf__ T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats,
           CUBEKIT_CALLER) {
    const KeptMask kept;
    AscendC::Brcb(InUb(dst), InUb(src), repeats, {dstBlock, dstRepeat}, site);
}

/// `mode` is a SELMODE. With a scalar, which the compare register then holds, `src1` points to the bits.
template <class T, class U>
void vsel(__ubuf__ T* dst, const __ubuf__ T* src0, const __ubuf__ U* src1, CUBEKIT_BINARY_STRIDES, uint8_t mode = 0,
          CUBEKIT_CALLER) {
    using AscendC::SELMODE;
    RequireRange(site, "vsel", "the mode", mode, 0, 2);
    const auto second = TensorIn<T>(AscendC::TPosition::VECCALC, src1);
    if (static_cast<SELMODE>(mode) == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        AscendC::Select(InUb(dst), second, InUb(src0), repeats, CUBEKIT_BINARY_PARAMS, site);
    } else if (static_cast<SELMODE>(mode) == SELMODE::VSEL_CMPMASK_SPR) {
        AscendC::Select<T, SELMODE::VSEL_CMPMASK_SPR>(InUb(dst), InUb(src0), second, repeats, CUBEKIT_BINARY_PARAMS,
                                                      site);
    } else {
        AscendC::Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(InUb(dst), InUb(src0), second, repeats,
                                                             CUBEKIT_BINARY_PARAMS, site);
    }
}

inline void set_cmpmask(const __ubuf__ void* src, CUBEKIT_CALLER) {
    Issue(CompareRegisterMove{In(Space::Ub, src), true}, site);
}
inline void get_cmpmask(__ubuf__ void* dst, CUBEKIT_CALLER) {
    Issue(CompareRegisterMove{In(Space::Ub, dst), false}, site);
}

/// `base` is the address from which the offsets count.
template <class T>
void vgather(__ubuf__ T* dst, const __ubuf__ uint32_t* offsets, uint64_t base, uint16_t dstRepeat, uint8_t repeats,
             CUBEKIT_CALLER) {
    MoveIndexed(Indexing::Gather, InUb(dst), TensorIn<T>(AscendC::TPosition::VECCALC, base), 0, InUb(offsets),
                {false, 0, repeats, {1, dstRepeat}, {}}, site);
}

template <class T>
void vgatherb(__ubuf__ T* dst, const __ubuf__ uint32_t* offsets, uint64_t base, uint16_t dstRepeat, uint8_t dstBlock,
              uint8_t repeats, CUBEKIT_CALLER) {
    const KeptMask kept;
    AscendC::Gatherb(InUb(dst), TensorIn<T>(AscendC::TPosition::VECCALC, base), InUb(offsets), repeats,
                     {dstBlock, dstRepeat}, site);
}

/// GatherMask. Pattern 0 takes the choice from `bits`.
template <class T>
void vreducev2(__ubuf__ T* dst, const __ubuf__ T* src, const __ubuf__ Same<T>* bits, uint16_t repeats, uint8_t srcBlock,
               uint8_t pattern, uint16_t srcRepeat, uint8_t bitsRepeat, CUBEKIT_CALLER) {
    const KeptMask kept;
    const AscendC::GatherMaskParams params(srcBlock, repeats, srcRepeat, bitsRepeat);
    const auto count = static_cast<uint32_t>(State().mask[0]);
    uint64_t chosen = 0;
    if (pattern == 0) {
        AscendC::GatherMask(InUb(dst), InUb(src), InUb(bits), State().isMaskCounter, count, params, chosen, site);
    } else {
        AscendC::GatherMask(InUb(dst), InUb(src), pattern, State().isMaskCounter, count, params, chosen, site);
    }
}

template <class T>
void vbitsort(__ubuf__ T* dst, const __ubuf__ T* scores, const __ubuf__ uint32_t* indices, int32_t repeats,
              CUBEKIT_CALLER) {
    AscendC::Sort32(InUb(dst), InUb(scores), InUb(indices), repeats, site);
}

template <class T>
void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const* lists, uint8_t repeats, uint16_t length0, uint16_t length1,
               uint16_t length2, uint16_t length3, bool stopsWhenOneEnds, uint8_t validBit, CUBEKIT_CALLER) {
    const uint16_t lengths[] = {length0, length1, length2, length3};
    const auto list = [&](int i) { return (validBit >> i & 1) != 0 ? InUb(lists[i]) : AscendC::LocalTensor<T>(); };
    AscendC::MrgSort(InUb(dst), {list(0), list(1), list(2), list(3)}, {lengths, stopsWhenOneEnds, validBit, repeats},
                     site);
}

template <class T>
void vtranspose(__ubuf__ T* dst, const __ubuf__ T* src, CUBEKIT_CALLER) {
    AscendC::Transpose(InUb(dst), InUb(src), site);
}

/// `blocks` holds eight pointers or addresses.
template <class Address>
void set_va_reg_sb(ub_addr8_t which, const Address* blocks) {
    for (uint32_t i = 0; i < 8; ++i) {
        State().blockAddresses[8 * static_cast<uint32_t>(which) + i] =
            TensorIn<uint8_t>(AscendC::TPosition::VECCALC, blocks[i]).address_.bufferAddr;
    }
}

/// A half, or a quantisation word, or the block at which 16 words lie.
template <class T>
void set_deqscale(T scale) {
    State().deqScale = ToWord(scale);
}

inline int64_t get_acc_val() { return static_cast<int64_t>(State().reducedSum); }
inline int64_t get_max_min_cnt() { return static_cast<int64_t>(State().reducedExtreme); }
inline int64_t get_rsvd_cnt() { return static_cast<int64_t>(State().gatheredCount); }
inline int64_t get_vms4_sr() { return static_cast<int64_t>(ToWord(State().mergedCounts)); }

}  // namespace vector_intrinsics
}  // namespace cubekit::detail::emu

using namespace cubekit::detail::emu::vector_intrinsics;  // NOLINT(google-build-using-namespace): builtins are global.

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
