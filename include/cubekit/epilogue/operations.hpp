// The element-wise operations of a graph. One of the user's own has the same form: it says how many scratch values it
// needs, and writes `out`, which is none of its arguments. `Ops` and `V` are VectorOps and Values, or their twins for
// registers. There the operation stands within the innermost loop, so it has no branch.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/activation.hpp"
#include "cubekit/epilogue/vector_ops.hpp"

namespace cubekit {

namespace op {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_ONE_INSTRUCTION(Name)                                                       \
    struct Name {                                                                           \
        static constexpr uint32_t kTemps = 0;                                               \
        template <class Ops, class... Arguments>                                            \
        CUBEKIT_DEVICE void operator()(const Ops& v, const Arguments&... arguments) const { \
            v.Name(arguments...);                                                           \
        }                                                                                   \
    };
#define CUBEKIT_WITH_NUMBER(Name)                                                      \
    struct Name {                                                                      \
        static constexpr uint32_t kTemps = 0;                                          \
        template <class Ops, class V>                                                  \
        CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const { \
            v.Name(out, x, number);                                                    \
        }                                                                              \
        float number;                                                                  \
    };
// NOLINTEND(bugprone-macro-parentheses)
CUBEKIT_VECTOR_OPS(CUBEKIT_ONE_INSTRUCTION, CUBEKIT_ONE_INSTRUCTION, CUBEKIT_WITH_NUMBER)
#undef CUBEKIT_WITH_NUMBER
#undef CUBEKIT_ONE_INSTRUCTION

/// numerator / (1 + exp(exponent)). It overwrites `exponent`.
template <class Ops, class V>
CUBEKIT_DEVICE void OverOnePlusExp(const Ops& v, const V& out, const V& numerator, const V& exponent) {
    v.FastExp(exponent, exponent);
    v.Adds(exponent, exponent, 1.0F);
    v.FastDiv(out, numerator, exponent);
}

/// c[0] x^n + ... + c[n], by Horner's rule. It starts with c[kNext], and so is unrolled.
template <uint32_t kCount, uint32_t kNext = 0, class Ops, class V>
CUBEKIT_DEVICE void Polynomial(const Ops& v, const V& out, const V& x, const float (&c)[kCount]) {
    if constexpr (kNext == 0) {
        v.Muls(out, x, c[0]);
    } else {
        v.Adds(out, out, c[kNext]);
    }
    if constexpr (kNext + 1 < kCount) {
        if constexpr (kNext != 0) {
            v.Mul(out, out, x);
        }
        Polynomial<kCount, kNext + 1>(v, out, x, c);
    }
}

struct Sigmoid {
    static constexpr uint32_t kTemps = 1;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        // Below -87.3 the result is subnormal. A product keeps that, where a quotient would not.
        constexpr float kNumerator = Ops::kFastCallsFlush ? 4.0F : 1.0F;
        v.Duplicate(out, kNumerator);
        v.Muls(v.Temp(0), x, -1.0F);
        OverOnePlusExp(v, out, out, v.Temp(0));
        if constexpr (Ops::kFastCallsFlush) {
            v.Muls(out, out, 1 / kNumerator);
        }
    }
};

/// Below this the gated functions are 0 in float, and -inf times 0 would be NaN.
inline constexpr float kGateFloor = -128.0F;

struct Silu {
    static constexpr uint32_t kTemps = 1;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        v.Maxs(out, x, kGateFloor);
        v.Muls(v.Temp(0), out, -1.0F);
        OverOnePlusExp(v, out, out, v.Temp(0));
    }
};

/// x (1 + tanh(u)) / 2 with u = sqrt(2 / pi) (x + 0.044715 x^3), which is x / (1 + exp(-2 u)).
struct GeluTanh {
    static constexpr uint32_t kTemps = 1;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        constexpr float kSlope = -1.5957691216F;
        const V& exponent = v.Temp(0);
        v.Maxs(out, x, kGateFloor);
        v.Mul(exponent, out, out);
        Polynomial(v, exponent, exponent, {0.044715F * kSlope, kSlope});
        v.Mul(exponent, exponent, out);
        OverOnePlusExp(v, out, out, exponent);
    }
};

/// max(x, 0) - |x| erfc(|x| / sqrt(2)) / 2. erfc is formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7.
struct Gelu {
    static constexpr uint32_t kTemps = 3;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        const V& size = v.Temp(0);
        const V& t = v.Temp(1);
        const V& tail = v.Temp(2);
        v.Abs(size, x);
        v.Mins(size, size, -kGateFloor);
        Polynomial(v, t, size, {0.3275911F * 0.70710678F, 1.0F});
        v.Duplicate(out, 1.0F);
        v.FastDiv(t, out, t);
        Polynomial(v, tail, t,
                   {1.061405429F / 2, -1.453152027F / 2, 1.421413741F / 2, -0.284496736F / 2, 0.254829592F / 2});
        v.Mul(tail, tail, t);
        v.Mul(t, size, size);
        v.Muls(t, t, -0.5F);
        v.FastExp(t, t);
        v.Mul(tail, tail, t);
        v.Mul(tail, tail, size);
        v.Relu(out, x);
        v.Sub(out, out, tail);
    }
};

/// Lambert's continued fraction gives u = tanh(x / 2), and tanh(x) is 2 u / (1 + u^2). Unlike a form with exp, it keeps
/// its relative accuracy near 0.
struct Tanh {
    static constexpr uint32_t kTemps = 3;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        constexpr float kSaturated = 4.6F;  // tanh(9.2) is 1 in float.
        const V& square = v.Temp(0);
        const V& above = v.Temp(1);
        const V& below = v.Temp(2);
        v.Muls(out, x, 0.5F);
        v.Mins(out, out, kSaturated);
        v.Maxs(out, out, -kSaturated);
        v.Mul(square, out, out);
        Polynomial(v, above, square, {1.0F, 378.0F, 17325.0F, 135135.0F});
        Polynomial(v, below, square, {28.0F, 3150.0F, 62370.0F, 135135.0F});
        v.FastDiv(above, above, below);
        v.Mul(out, out, above);
        v.Mul(square, out, out);
        Polynomial(v, square, square, {0.5F, 0.5F});
        v.FastDiv(out, out, square);
    }
};

/// One of the activations, chosen at run time.
struct Activate {
    static constexpr uint32_t kTemps = 3;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        RunIf<Activation::Relu, Relu>(v, out, x);
        RunIf<Activation::Gelu, Gelu>(v, out, x);
        RunIf<Activation::GeluTanh, GeluTanh>(v, out, x);
        RunIf<Activation::Silu, Silu>(v, out, x);
        RunIf<Activation::Sigmoid, Sigmoid>(v, out, x);
        RunIf<Activation::Tanh, Tanh>(v, out, x);
        for (uint16_t i = 0; i < detail::TimesIf(activation == Activation::None); ++i) {
            v.Move(out, x);
        }
    }

    Activation activation;

private:
    template <Activation kWhich, class Operation, class Ops, class V>
    CUBEKIT_DEVICE void RunIf(const Ops& v, const V& out, const V& x) const {
        for (uint16_t i = 0; i < detail::TimesIf(activation == kWhich); ++i) {
            Operation{}(v, out, x);
        }
    }
};

/// The value that storing as T and loading again would give.
template <class T>
struct RoundAs {
    static constexpr uint32_t kTemps = 3;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        v.template RoundAs<T>(out, x);
    }
};

/// The same for a type that is chosen at run time, and is no small float.
struct RoundTo {
    static constexpr uint32_t kTemps = 3;

    CUBEKIT_DEVICE void operator()(const VectorOps& v, const Values& out, const Values& x) const {
        v.RoundTo(out, x, type);
    }

    DataType type;
};

}  // namespace op
}  // namespace cubekit
