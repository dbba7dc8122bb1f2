// The element-wise high-level calls: mathematics and activations.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/advanced/functions.hpp"
#include "cubekit/ascendc/emulated/refusal.hpp"

namespace cubekit::detail::emu::adv {

inline void MapUnary(Steps& steps, Value (*function)(Value), const Factors& factors, bool reusesSource, InPlace inPlace,
                     uint32_t count, const Span& dst, const Span& src) {
    MapCall(steps, factors.Size(count, src.Bytes(), reusesSource), inPlace, count, dst, {src},
            [=](Evaluation& in) { return function(in[0]); });
}

inline void MapSign(Steps& steps, bool reusesSource, uint32_t count, const Span& dst, const Span& src) {
    const ScratchUse scratch(steps.Name(), steps.Caller());
    if (IsFloating(dst.type)) {
        MapUnary(steps, Sign, kSignFactors, reusesSource, InPlace::Tolerated, count, dst, src);
    } else {
        Map(steps, dst.type, count, dst, {src}, [](Evaluation& in) { return Clamp(in[0], -1, 1); });
    }
}

/// The base or the exponent of Power.
template <class T>
struct TensorOrScalar : Rows {
    TensorOrScalar(const AscendC::LocalTensor<T>& tensor) : Rows(tensor) {}  // NOLINT(google-explicit-constructor)
    template <class S, std::enable_if_t<std::is_convertible_v<S, T>, int> = 0>
    TensorOrScalar(const S& value) : Rows(NumberOf(static_cast<T>(value))) {}  // NOLINT(google-explicit-constructor)
};

inline void MapPower(Steps& steps, uint32_t count, const Span& dst, const Rows& base, const Rows& exponent) {
    const bool isInteger = dst.type == DataType::I32;
    const ScratchUse scratch(steps.Name(), steps.Caller());
    ExpectApart(steps, count, dst, {base, exponent}, InPlace::Tolerated);
    steps.Reserve(PowerSize(count, !base.span.Exists() || !exponent.span.Exists(), isInteger, dst.Bytes()));
    Map(steps, isInteger ? dst.type : DataType::F32, count, dst, {base, exponent}, [&](Evaluation& in) {
        if (!isInteger) {
            return Power(in.Spread(in[0]), in.Spread(in[1]));
        }
        const auto size = static_cast<uint64_t>(exponent.span.Exists() ? INT32_MAX : __builtin_fabs(exponent.scalar));
        return IntegerPower(in.Spread(in[0]), in.Spread(in[1]), 64 - __builtin_clzll(size | 1));
    });
}

inline void MapXor(Steps& steps, uint32_t count, const Span& dst, const Span& a, const Span& b) {
    Map(steps, DataType::U16, count, dst.AsBits(), {a.AsBits(), b.AsBits()},
        [](Evaluation& in) { return Xor(in[0], in[1]); });
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_TYPES (class T, bool isReuseSource = false)
#define CUBEKIT_ONE_SOURCE const LocalTensor<T>&dst, const LocalTensor<T>&src
#define CUBEKIT_TWO_SOURCES CUBEKIT_ONE_SOURCE, const LocalTensor<T>& src1

// The forms of a call. `Operands` stand in parentheses, and the body is given `calCount`.
#define CUBEKIT_COUNTED(Name, Operands, ...) \
    CUBEKIT_ADVANCED_CALL(Name, CUBEKIT_TYPES, Operands, (uint32_t calCount, CUBEKIT_CALLER), __VA_ARGS__)
#define CUBEKIT_COUNTED_OR_WHOLE(Name, Operands, ...)                                                               \
    CUBEKIT_COUNTED(Name, Operands, __VA_ARGS__)                                                                    \
    CUBEKIT_ADVANCED_CALL(Name, CUBEKIT_TYPES, Operands, (CUBEKIT_CALLER), const uint32_t calCount = src.GetSize(); \
                          __VA_ARGS__)
#define CUBEKIT_UNBUFFERED(Name, Operands, ...) \
    CUBEKIT_PLAIN_CALL(Name, CUBEKIT_TYPES, (CUBEKIT_UNWRAP Operands, uint32_t calCount, CUBEKIT_CALLER), __VA_ARGS__)
#define CUBEKIT_UNBUFFERED_OR_WHOLE(Name, Operands, ...)                               \
    CUBEKIT_UNBUFFERED(Name, Operands, __VA_ARGS__)                                    \
    CUBEKIT_PLAIN_CALL(Name, CUBEKIT_TYPES, (CUBEKIT_UNWRAP Operands, CUBEKIT_CALLER), \
                       const uint32_t calCount = src.GetSize();                        \
                       __VA_ARGS__)

/// A call of the function of the same name in functions.hpp. `Rule` is an InPlace.
#define CUBEKIT_UNARY(Name, FORMS, Rule, usesScratch)                                                            \
    CUBEKIT_##FORMS(Name, (CUBEKIT_ONE_SOURCE), {                                                                \
        CUBEKIT_TENSORS(dst, src);                                                                               \
        CUBEKIT_TAKES_FLOATS(Name);                                                                              \
        const emu::ScratchUse scratch(#Name, site, usesScratch);                                                 \
        emu::adv::MapUnary(steps, emu::adv::Name, emu::adv::k##Name##Factors, isReuseSource, emu::InPlace::Rule, \
                           calCount, dst, src);                                                                  \
    })

CUBEKIT_UNARY(Acos, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Acosh, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Asin, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Asinh, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Atan, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Atanh, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Ceil, COUNTED, Forbidden, false)
CUBEKIT_UNARY(Cos, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Cosh, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Digamma, COUNTED, Forbidden, true)
CUBEKIT_UNARY(Erf, COUNTED_OR_WHOLE, Tolerated, false)
CUBEKIT_UNARY(Erfc, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Floor, COUNTED, Tolerated, false)
CUBEKIT_UNARY(Frac, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Lgamma, COUNTED, Forbidden, true)
CUBEKIT_UNARY(Log, UNBUFFERED_OR_WHOLE, Tolerated, false)
CUBEKIT_UNARY(Log10, UNBUFFERED_OR_WHOLE, Tolerated, false)
CUBEKIT_UNARY(Log2, COUNTED_OR_WHOLE, Tolerated, false)
CUBEKIT_UNARY(Round, COUNTED, Allowed, false)
CUBEKIT_UNARY(Sigmoid, COUNTED_OR_WHOLE, Tolerated, false)
CUBEKIT_UNARY(Silu, UNBUFFERED, Forbidden, false)
CUBEKIT_UNARY(Sin, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Sinh, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Tan, COUNTED_OR_WHOLE, Forbidden, false)
CUBEKIT_UNARY(Tanh, COUNTED_OR_WHOLE, Tolerated, false)
CUBEKIT_UNARY(Trunc, COUNTED_OR_WHOLE, Allowed, false)

CUBEKIT_COUNTED_OR_WHOLE(Sign, (CUBEKIT_ONE_SOURCE), {
    CUBEKIT_TENSORS(dst, src);
    static_assert(emu::kIsFloat<T> || (CUBEKIT_FOR_950 && emu::kIsOneOf<T, int64_t>),
                  "Sign takes half or float, and on the 950 int64_t");
    emu::adv::MapSign(steps, isReuseSource, calCount, dst, src);
})

/// dst = `expression` of the inputs `in[0]`, `in[1]` and so on, which the last arguments list.
#define CUBEKIT_MAP(size, Rule, expression, ...)                                     \
    emu::adv::MapCall(steps, size, emu::InPlace::Rule, calCount, dst, {__VA_ARGS__}, \
                      [&](emu::adv::Evaluation& in) { return expression; })
#define CUBEKIT_BINARY_TENSORS        \
    const LocalTensor<T>& src0 = src; \
    CUBEKIT_TENSORS(dst, src0, src1)
#define CUBEKIT_SIZE(Name) emu::adv::k##Name##Factors.Size(calCount, sizeof(T), isReuseSource)
#define CUBEKIT_BINARY(Name, expression) \
    CUBEKIT_MAP(CUBEKIT_SIZE(Name), Forbidden, expression, emu::adv::Span(src), emu::adv::Span(src1))

CUBEKIT_COUNTED_OR_WHOLE(Fmod, (CUBEKIT_TWO_SOURCES), CUBEKIT_BINARY_TENSORS; CUBEKIT_TAKES_FLOATS(Fmod);
                         CUBEKIT_BINARY(Fmod, emu::adv::Fmod(in[0], in[1])))

CUBEKIT_COUNTED_OR_WHOLE(GeGLU, (CUBEKIT_TWO_SOURCES), CUBEKIT_BINARY_TENSORS; CUBEKIT_TAKES_FLOATS(GeGLU);
                         CUBEKIT_BINARY(GeGLU, emu::adv::Gelu(in[1]) * in[0]))

CUBEKIT_COUNTED_OR_WHOLE(SwiGLU, (CUBEKIT_TWO_SOURCES, const float& beta), CUBEKIT_BINARY_TENSORS;
                         CUBEKIT_TAKES_FLOATS(SwiGLU); CUBEKIT_BINARY(SwiGLU, emu::adv::Swish(in[1], beta) * in[0]))

CUBEKIT_COUNTED(ReGlu, (CUBEKIT_TWO_SOURCES), {
    CUBEKIT_BINARY_TENSORS;
    static_assert(emu::kIsOneOf<T, half, bfloat16_t, float>, "ReGlu takes half, bfloat16_t or float");
    CUBEKIT_BINARY(ReGlu, emu::adv::AtLeast(in[1], 0) * in[0]);
})

CUBEKIT_PLAIN_CALL(Swish, CUBEKIT_TYPES, (CUBEKIT_ONE_SOURCE, uint32_t calCount, PrimT<T> beta, CUBEKIT_CALLER), {
    CUBEKIT_TENSORS(dst, src);
    CUBEKIT_TAKES_FLOATS(Swish);
    CUBEKIT_MAP({}, Forbidden, emu::adv::Swish(in[0], emu::adv::NumberOf(beta)), emu::adv::Span(src));
})

CUBEKIT_FLOAT_CALL(FasterGeluV2, (class T, bool highPrecision = false, bool highPerformance = false),
                   (CUBEKIT_ONE_SOURCE), (uint32_t calCount, CUBEKIT_CALLER), CUBEKIT_TENSORS(dst, src);
                   CUBEKIT_MAP(emu::adv::GeluSize(calCount), Allowed, emu::adv::FasterGeluV2(in[0]),
                               emu::adv::Span(src)))

CUBEKIT_FLOAT_CALL(Exp, (class T, uint8_t taylorExpandLevel, bool isReuseSource = false), (CUBEKIT_ONE_SOURCE),
                   (uint32_t calCount, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst, src);
                       if (taylorExpandLevel == 0) {
                           steps.ExpectApart(dst, calCount, src, calCount,
                                             emu::adv::Steps::ByElement(emu::InPlace::Forbidden));
                           steps.Apply(emu::VectorOp::Exp, calCount, {dst}, {src});
                       } else {
                           CUBEKIT_MAP(CUBEKIT_SIZE(Exp), Forbidden, emu::adv::ExpBySeries(in[0], taylorExpandLevel),
                                       emu::adv::Span(src));
                       }
                   })

CUBEKIT_BUFFERED_CALL(Axpy, (class T, class U, bool isReuseSource = false),
                      (const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalar),
                      (uint32_t calCount, CUBEKIT_CALLER), {
                          CUBEKIT_TENSORS(dst, src);
                          static_assert(emu::kIsFloat<T> && emu::kIsFloat<U> && sizeof(T) >= sizeof(U),
                                        "Axpy adds half or float to a type that is at least as wide");
                          steps.ExpectApart(dst, calCount, src, calCount,
                                            emu::adv::Steps::ByElement(emu::InPlace::Forbidden));
                          const double factor = emu::adv::NumberOf(scalar);
                          if (sizeof(T) == sizeof(float)) {
                              steps.Apply(emu::VectorOp::Accumulate, calCount, {dst}, {src}, factor);
                          } else {
                              CUBEKIT_MAP(CUBEKIT_SIZE(Axpy), Allowed, in[0] * factor + in[1], emu::adv::Span(src),
                                          emu::adv::Span(dst));
                          }
                      })

#define CUBEKIT_CLAMP(Name, Op)                                                                                   \
    CUBEKIT_FLOAT_CALL(                                                                                           \
        Name, CUBEKIT_TYPES, (CUBEKIT_ONE_SOURCE), (PrimT<T> scalar, uint32_t calCount, CUBEKIT_CALLER), {        \
            CUBEKIT_TENSORS(dst, src);                                                                            \
            steps.ExpectApart(dst, calCount, src, calCount, emu::adv::Steps::ByElement(emu::InPlace::Forbidden)); \
            steps.Reserve(emu::adv::ClampSize(calCount, sizeof(T)));                                              \
            steps.Apply(emu::VectorOp::Op, calCount, {dst}, {src}, emu::adv::NumberOf(scalar));                   \
        })
CUBEKIT_CLAMP(ClampMax, Min)
CUBEKIT_CLAMP(ClampMin, Max)

CUBEKIT_COUNTED_OR_WHOLE(Xor, (CUBEKIT_TWO_SOURCES), {
    CUBEKIT_BINARY_TENSORS;
    static_assert(emu::kIsOneOf<T, int16_t, uint16_t>, "Xor takes int16_t or uint16_t");
    emu::adv::ExpectApart(steps, calCount, dst, {{src}, {src1}}, emu::InPlace::Tolerated);
    steps.Reserve(CUBEKIT_SIZE(Xor));
    emu::adv::MapXor(steps, calCount, dst, src, src1);
})

#define CUBEKIT_POWER(After, count)                                                                   \
    CUBEKIT_ADVANCED_CALL(Power, CUBEKIT_TYPES,                                                       \
                          (const LocalTensor<T>& dst, const emu::adv::TensorOrScalar<PrimT<T>>& base, \
                           const emu::adv::TensorOrScalar<PrimT<T>>& exponent),                       \
                          After, {                                                                    \
                              CUBEKIT_TENSORS(dst, base, exponent);                                   \
                              if constexpr (emu::kIsOneOf<T, half, float, int32_t>) {                 \
                                  emu::adv::MapPower(steps, count, dst, base, exponent);              \
                              } else { /* The 950's headers have the function. */                     \
                                  static_assert(CUBEKIT_FOR_950 || emu::kNever<T>,                    \
                                                "Power takes half, float or int32_t");                \
                                  ExactPower(steps, count, dst, base, exponent);                      \
                              }                                                                       \
                          })
CUBEKIT_POWER((uint32_t calCount, CUBEKIT_CALLER), calCount)
CUBEKIT_POWER((CUBEKIT_CALLER), (base.span.Exists() ? base.span : exponent.span).Size())
// NOLINTEND(bugprone-macro-parentheses)

#undef CUBEKIT_POWER
#undef CUBEKIT_CLAMP
#undef CUBEKIT_BINARY
#undef CUBEKIT_SIZE
#undef CUBEKIT_BINARY_TENSORS
#undef CUBEKIT_MAP
#undef CUBEKIT_UNARY
#undef CUBEKIT_UNBUFFERED_OR_WHOLE
#undef CUBEKIT_UNBUFFERED
#undef CUBEKIT_COUNTED_OR_WHOLE
#undef CUBEKIT_COUNTED
#undef CUBEKIT_TWO_SOURCES
#undef CUBEKIT_ONE_SOURCE
#undef CUBEKIT_TYPES

}  // namespace AscendC
