// Element-wise arithmetic and logic. Each call has a form with a mask and repeats, and a form with a count.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace cubekit::detail::emu {

template <bool kByCount, class T>
void Shift(VectorOp op, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, AscendC::PrimT<T> bits,
           const Coverage& coverage, Site site) {
    CUBEKIT_REQUIRE_TYPE(ShiftLeft, (T), (kIsOneOf<T, int16_t, uint16_t, int32_t, uint32_t>), kByCount);
    const char* name = op == VectorOp::ShiftLeft ? "ShiftLeft" : "ShiftRight";
    Require(&Isa::shifts, site, name);
    const bool isLoop = ChipIsa().tensorCallsLoop;
    RequireRange(site, name, "the shift", static_cast<int64_t>(bits), 0, isLoop ? INT64_MAX : kBitsOf<T>);
    if (isLoop && op == VectorOp::ShiftRightRounded) {
        ReportError(FindingKind::Unsupported, site,
                    "ShiftRight: this chip has no roundEn, and does not round; add half of the last place first");
        op = VectorOp::ShiftRight;
    }
    IssueWithScalar(ElementwiseOf(name, op, coverage, site, dst, src), bits, site);
}

/// What an operator on two tensors yields. Assigning it to a tensor computes as many elements as that has.
template <VectorOp kOp, class T>
struct TensorExpression {
    using IsTensorExpression = void;

    void EvaluateInto(const AscendC::LocalTensor<T>& dst) const {
#if CUBEKIT_FOR_950
        static_assert(takes::OfOperator(kOp).template Has<T>(true), "the type has no such operator");
#else
        static_assert(kIsArithmetic<T> || kOp == VectorOp::And || kOp == VectorOp::Or, "the type has no such operator");
        static_assert(kOp != VectorOp::Div || kIsFloat<T>, "only half and float tensors divide");
#endif
        Issue(ElementwiseOf("a tensor operator", kOp, Coverage(dst.GetSize()), left.site, dst, left.tensor, right),
              left.site);
    }

    Located<T> left;
    AscendC::LocalTensor<T> right;
};

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_UNARY(Name, isAllowed)                                                                              \
    CUBEKIT_VECTOR_CALL(Name, (class T), (const LocalTensor<T>& dst, const LocalTensor<T>& src), UnaryRepeatParams, \
                        int32_t, {                                                                                  \
                            CUBEKIT_REQUIRE_TYPE(Name, (T), isAllowed, kByCount);                                   \
                            Issue(emu::ElementwiseOf(#Name, emu::VectorOp::Name, coverage, site, dst, src), site);  \
                        })

CUBEKIT_UNARY(Exp, emu::kIsFloat<T>)
CUBEKIT_UNARY(Ln, emu::kIsFloat<T>)
CUBEKIT_UNARY(Abs, emu::kIsFloat<T>)
CUBEKIT_UNARY(Reciprocal, emu::kIsFloat<T>)
CUBEKIT_UNARY(Sqrt, emu::kIsFloat<T>)
CUBEKIT_UNARY(Rsqrt, emu::kIsFloat<T>)
CUBEKIT_UNARY(Relu, (emu::kIsOneOf<T, half, float, int32_t>))
CUBEKIT_UNARY(Not, (emu::kIsOneOf<T, int16_t, uint16_t>))
#undef CUBEKIT_UNARY

/// `Types` declares T, the destination's type, and U if the sources have their own; `Source` is one of the two.
#define CUBEKIT_BINARY(Name, Op, Types, Source, isAllowed)                                                          \
    CUBEKIT_VECTOR_CALL(                                                                                            \
        Name, Types, (const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1), \
        BinaryRepeatParams, int32_t, {                                                                              \
            CUBEKIT_REQUIRE_TYPE(Name, (T, Source), isAllowed, kByCount);                                           \
            Issue(emu::ElementwiseOf(#Name, emu::VectorOp::Op, coverage, site, dst, src0, src1), site);             \
        })

template <class T, class U>
inline constexpr bool kIsAccumulable = emu::kIsFloat<T>&& emu::kIsFloat<U>&& emu::kBitsOf<T> >= emu::kBitsOf<U>;
template <class T, class U>
inline constexpr bool kIsReluCast = (emu::kIsOneOf<T, half> && emu::kIsOneOf<U, float>) ||
                                    (emu::kIsOneOf<T, int8_t> && emu::kIsOneOf<U, half, int16_t>);

// NOLINTBEGIN(bugprone-macro-parentheses)
CUBEKIT_BINARY(Add, Add, (class T), T, emu::kIsArithmetic<T>)
CUBEKIT_BINARY(Sub, Sub, (class T), T, emu::kIsArithmetic<T>)
CUBEKIT_BINARY(Mul, Mul, (class T), T, emu::kIsArithmetic<T>)
CUBEKIT_BINARY(Div, Div, (class T), T, emu::kIsFloat<T>)
CUBEKIT_BINARY(Max, Max, (class T), T, emu::kIsArithmetic<T>)
CUBEKIT_BINARY(Min, Min, (class T), T, emu::kIsArithmetic<T>)
CUBEKIT_BINARY(And, And, (class T), T, (emu::kIsOneOf<T, int16_t, uint16_t>))
CUBEKIT_BINARY(Or, Or, (class T), T, (emu::kIsOneOf<T, int16_t, uint16_t>))
CUBEKIT_BINARY(AddRelu, AddRelu, (class T), T, (emu::kIsOneOf<T, half, float, int16_t>))
CUBEKIT_BINARY(SubRelu, SubRelu, (class T), T, (emu::kIsOneOf<T, half, float, int16_t>))
CUBEKIT_BINARY(FusedMulAdd, ScaleAndAdd, (class T), T, emu::kIsFloat<T>)
CUBEKIT_BINARY(MulAddRelu, ScaleAndAddRelu, (class T), T, emu::kIsFloat<T>)
CUBEKIT_BINARY(FusedMulAddRelu, ScaleAndAddRelu, (class T), T, emu::kIsFloat<T>)
CUBEKIT_BINARY(MulAddDst, Accumulate, (class T, class U), U, (kIsAccumulable<T, U>))
CUBEKIT_BINARY(AddReluCast, AddRelu, (class T, class U), U, (kIsReluCast<T, U>))
CUBEKIT_BINARY(SubReluCast, SubRelu, (class T, class U), U, (kIsReluCast<T, U>))
CUBEKIT_BINARY(MulCast, Mul, (class T, class U), U, (emu::kIsOneOf<T, int8_t, uint8_t> && emu::kIsOneOf<U, half>))
// NOLINTEND(bugprone-macro-parentheses)
#undef CUBEKIT_BINARY

/// With 32-bit elements, the count forms of And and Or still count 16-bit units, except on the 950. These are
/// compiled in every file, so they must not call NoteUnit.
#define CUBEKIT_WIDE_LOGIC(Name, T)                                                                                    \
    template <>                                                                                                        \
    inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count, \
                     emu::Site site) {                                                                                 \
        emu::Require(&emu::Isa::wideLogic, site, #Name " of 32-bit elements");                                         \
        if (emu::ChipIsa().tensorCallsLoop) {                                                                          \
            Issue(emu::ElementwiseOn(#Name, emu::VectorOp::Name, emu::Coverage(count), site, emu::LanesPerRepeat<T>(), \
                                     {dst, src0, src1}),                                                               \
                  site);                                                                                               \
            return;                                                                                                    \
        }                                                                                                              \
        const auto units = [&](const LocalTensor<T>& tensor) {                                                         \
            return emu::Strided{emu::OperandIn(emu::Space::Ub, tensor, #Name, "an operand", site),                     \
                                cubekit::DataType::U16};                                                               \
        };                                                                                                             \
        Issue(emu::Elementwise{#Name, emu::VectorOp::Name, emu::Coverage(count).Resolve(#Name, emu::kMaxLanes, site),  \
                               units(dst), units(src0), units(src1)},                                                  \
              site);                                                                                                   \
    }
CUBEKIT_WIDE_LOGIC(And, int32_t)
CUBEKIT_WIDE_LOGIC(And, uint32_t)
CUBEKIT_WIDE_LOGIC(Or, int32_t)
CUBEKIT_WIDE_LOGIC(Or, uint32_t)
#undef CUBEKIT_WIDE_LOGIC

/// `Types` declares T, and perhaps the scalar's type, which a caller may spell out.
#define CUBEKIT_SCALAR_FORMS(Name, Op, isAllowed, Types)                                                            \
    template <CUBEKIT_UNWRAP Types, bool isSetMask = true>                                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, emu::MaskArgument mask, \
              uint8_t repeatTime, const UnaryRepeatParams& params, CUBEKIT_CALLER) {                                \
        CUBEKIT_REQUIRE_TYPE(Name, (T), isAllowed, false);                                                          \
        emu::IssueWithScalar(                                                                                       \
            emu::ElementwiseOf(#Name, emu::VectorOp::Op, {isSetMask, mask, repeatTime, params}, site, dst, src),    \
            scalar, site);                                                                                          \
    }                                                                                                               \
    template <CUBEKIT_UNWRAP Types, bool isSetMask = true>                                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, int32_t count,          \
              CUBEKIT_CALLER) {                                                                                     \
        CUBEKIT_REQUIRE_TYPE(Name, (T), isAllowed, true);                                                           \
        emu::IssueWithScalar(                                                                                       \
            emu::ElementwiseOf(#Name, emu::VectorOp::Op, emu::Coverage(count, isSetMask), site, dst, src), scalar,  \
            site);                                                                                                  \
    }
#define CUBEKIT_WITH_SCALAR(Name, Op, isAllowed)         \
    CUBEKIT_SCALAR_FORMS(Name, Op, isAllowed, (class T)) \
    CUBEKIT_SCALAR_FORMS(Name, Op, isAllowed, (class T, class Scalar))

CUBEKIT_WITH_SCALAR(Adds, Add, emu::kIsArithmetic<T>)
CUBEKIT_WITH_SCALAR(Muls, Mul, emu::kIsArithmetic<T>)
CUBEKIT_WITH_SCALAR(Maxs, Max, emu::kIsArithmetic<T>)
CUBEKIT_WITH_SCALAR(Mins, Min, emu::kIsArithmetic<T>)
CUBEKIT_WITH_SCALAR(LeakyRelu, LeakyRelu, emu::kIsFloat<T>)
#undef CUBEKIT_WITH_SCALAR
#undef CUBEKIT_SCALAR_FORMS

CUBEKIT_VECTOR_CALL(Axpy, (class T, class U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalar), UnaryRepeatParams,
                    int32_t, {
                        CUBEKIT_REQUIRE_TYPE(Axpy, (T, U), (kIsAccumulable<T, U>), kByCount);
                        emu::IssueWithScalar(
                            emu::ElementwiseOf("Axpy", emu::VectorOp::Accumulate, coverage, site, dst, src), scalar,
                            site);
                    })

template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& bits, emu::MaskArgument mask,
               uint8_t repeatTime, const UnaryRepeatParams& params, CUBEKIT_CALLER) {
    emu::Shift<false>(emu::VectorOp::ShiftLeft, dst, src, bits, {isSetMask, mask, repeatTime, params}, site);
}

template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& bits, int32_t count,
               CUBEKIT_CALLER) {
    emu::Shift<true>(emu::VectorOp::ShiftLeft, dst, src, bits, emu::Coverage(count, isSetMask), site);
}

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& bits, emu::MaskArgument mask,
                uint8_t repeatTime, const UnaryRepeatParams& params, bool roundEn = false, CUBEKIT_CALLER) {
    const bool rounds = roundEn && std::is_signed_v<PrimT<T>>;
    emu::Shift<false>(rounds ? emu::VectorOp::ShiftRightRounded : emu::VectorOp::ShiftRight, dst, src, bits,
                      {isSetMask, mask, repeatTime, params}, site);
}

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& bits, int32_t count,
                CUBEKIT_CALLER) {
    emu::Shift<true>(emu::VectorOp::ShiftRight, dst, src, bits, emu::Coverage(count, isSetMask), site);
}

#define CUBEKIT_TENSOR_OPERATOR(symbol, Op)                                                                         \
    template <class T>                                                                                              \
    emu::TensorExpression<emu::VectorOp::Op, T> operator symbol(const emu::Located<cubekit::detail::Same<T>>& left, \
                                                                const LocalTensor<T>& right) {                      \
        return {left, right};                                                                                       \
    }
CUBEKIT_TENSOR_OPERATOR(+, Add)
CUBEKIT_TENSOR_OPERATOR(-, Sub)
CUBEKIT_TENSOR_OPERATOR(*, Mul)
CUBEKIT_TENSOR_OPERATOR(/, Div)
CUBEKIT_TENSOR_OPERATOR(&, And)
CUBEKIT_TENSOR_OPERATOR(|, Or)
#undef CUBEKIT_TENSOR_OPERATOR

}  // namespace AscendC
