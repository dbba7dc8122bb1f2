// The elementary functions as formulas in float. None compares and selects: a case is told apart by clamping, or by a
// factor of 0 or 1, because a comparison takes whole repeats and the least temporary space has no room for those.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "cubekit/ascendc/advanced/formula.hpp"

namespace cubekit::detail::emu::adv {

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kLog2OfE = 1.44269504088896340736;
inline constexpr double kLog10OfE = 0.43429448190325182765;

/// Coefficients from the constant term up.
inline Value Polynomial(const Value& x, std::initializer_list<double> coefficients) {
    const double* next = coefficients.end();
    Value sum = *--next;
    while (next != coefficients.begin()) {
        sum = std::move(sum) * x + *--next;
    }
    return sum;
}

/// The two factors take even the smallest denormal past 1.
inline Value Sign(Value x) { return Clamp(std::move(x) * 0x1p100 * 0x1p100, -1, 1); }

/// 1 where x is negative, and 0 elsewhere.
inline Value IsNegative(Value x) { return Clamp(std::move(x) * -0x1p100 * 0x1p100, 0, 1); }

/// 1 for an odd whole number, and 0 for an even one.
inline Value Parity(const Value& n) { return Floor(n * 0.5) * -2 + n; }

inline Value Frac(Value x) {
    Value whole = Trunc(x);
    return std::move(x) - std::move(whole);
}

inline Value Log2(Value x) { return Log(std::move(x)) * kLog2OfE; }
inline Value Log10(Value x) { return Log(std::move(x)) * kLog10OfE; }

/// exp(x) - 1. A series takes the part of x within 1/8 of zero, where the subtraction would cancel.
inline Value ExpMinusOne(Value x) {
    const Value near = Clamp(x, -0.125, 0.125);
    const Value rest = Exp(std::move(x) - near);
    Value series = Polynomial(near, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120}) * near * rest;
    return std::move(series) + (rest - 1);
}

/// ln(1 + x) for x >= 0. The second term restores what the addition rounded away.
inline Value LogOnePlus(const Value& x) {
    const Value small = AtMost(x, 1);
    const Value sum = small + 1;
    Value lost = (small - (sum - 1)) / sum;
    return std::move(lost) + Log(x + 1);
}

/// exp(floor(x)) times the Taylor series of the fraction, up to its power `degree`.
inline Value ExpBySeries(Value x, uint32_t degree) {
    x = Clamp(std::move(x), -200, 200);
    const Value whole = Floor(x);
    const Value fraction = std::move(x) - whole;
    Value sum = 1;
    for (uint32_t k = degree; k > 0; --k) {
        sum = std::move(sum) * fraction * (1.0 / k) + 1;
    }
    return std::move(sum) * Exp(whole);
}

// Hyperbolic functions. Sinh and Cosh go by half the argument, whose exponential overflows after their result does.

inline Value Tanh(Value x) {
    const Value e = ExpMinusOne(Clamp(std::move(x), -10, 10) * 2);
    return e / (e + 2);
}

inline Value Sinh(Value x) {
    const Value less = ExpMinusOne(AtMost(Abs(x), 100) * 0.5);
    const Value e = less + 1;
    const Value twiceSinh = less + less / e;
    return (e + 1 / e) * 0.5 * twiceSinh * Sign(std::move(x));
}

inline Value Cosh(Value x) {
    const Value root = Exp(Abs(std::move(x)) * 0.5);
    const Value larger = root * 0.5 * root;
    return larger + 0.25 / larger;
}

/// Above 2^30 the function is a logarithm, and a square could overflow.
inline Value Asinh(Value x) {
    Value a = AtMost(Abs(x), 0x1p30);
    a = a + Square(a) / (Sqrt(Square(a) + 1) + 1);
    a = LogOnePlus(a);
    a = a + Log(AtLeast(Abs(x), 0x1p30) * 0x1p-30);
    return a * Sign(std::move(x));
}

inline Value Acosh(Value x) {
    x = x - 1 + Sqrt(x - 1) * Sqrt(x + 1);
    return LogOnePlus(x);
}

inline Value Atanh(Value x) {
    Value a = Abs(x);
    a = a * 2 / (1 - a);
    a = LogOnePlus(a) * 0.5;
    return a * Sign(std::move(x));
}

// Circular functions.

/// For |x| up to a little over pi / 2.
inline Value SinSeries(const Value& x) {
    return Polynomial(Square(x), {1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800}) * x;
}

/// x - turns * pi. The first four parts of pi have 8 bits each, so their products are exact for |x| up to 65504.
inline Value LessMultipleOfPi(Value x, const Value& turns) {
    for (const double part : {0x1.92p1, 0x1.fap-11, 0x1.54p-19, 0x1.1p-29, 0x1.68c234c4c6629p-38}) {
        x = std::move(x) + turns * -part;
    }
    return x;
}

inline Value Sin(Value x) {
    const Value turns = Round(x * (1 / kPi));
    x = SinSeries(LessMultipleOfPi(std::move(x), turns));
    return (Parity(turns) * -2 + 1) * x;
}

inline Value Cos(Value x) {
    const Value turns = Floor(x * (1 / kPi));
    x = SinSeries(LessMultipleOfPi(std::move(x), turns + 0.5));
    return (Parity(turns) * 2 - 1) * x;
}

inline Value Tan(Value x) {
    const Value sine = Sin(x);
    return sine / Cos(std::move(x));
}

/// From the tangent of an angle to that of half the angle.
inline Value HalveAngle(const Value& t) { return t / (Sqrt(Square(t) + 1) + 1); }

/// For |t| up to 1.
inline Value AtanOfSmall(Value t) {
    t = HalveAngle(t);
    return Polynomial(Square(t), {2, -2. / 3, 2. / 5, -2. / 7, 2. / 9, -2. / 11, 2. / 13, -2. / 15}) * t;
}

inline Value Atan(Value x) {
    x = HalveAngle(Clamp(std::move(x), -1e9, 1e9));
    return AtanOfSmall(std::move(x)) * 2;
}

inline Value Asin(Value x) {
    x = x / (Sqrt((1 - x) * (x + 1)) + 1);
    return AtanOfSmall(std::move(x)) * 2;
}

inline Value Acos(Value x) {
    x = Sqrt((1 - x) / (x + 1));
    return Atan(std::move(x)) * 2;
}

// Special functions. The polynomials of Erf and Erfc are minimax fits, within 1e-7 of the result.

/// atanh(erf(x)) / x is smooth, and erf is 1 in float from 4 on.
inline Value Erf(Value x) {
    x = Clamp(std::move(x), -4, 4);
    x = Polynomial(Square(x), {1.12837927, 0.102769054, -1.91822328e-4, -6.1979463e-4, 8.76419555e-5, -5.66935542e-6,
                               1.41908563e-7}) *
        x;
    return Tanh(std::move(x));
}

/// The fit is of erfc(a) exp(a^2) (a + 2), in (a - 2) / (a + 2).
inline Value Erfc(Value x) {
    const Value a = AtMost(Abs(x), 10.5);
    const Value fit = Polynomial((a - 2) / (a + 2), {1.02158274, -0.68716097, 0.279469623, -0.0364352516, -0.0214835367,
                                                     0.00643759474, 0.00297908715, -7.5509478e-4, -4.61722064e-4});
    const Value tail = Exp(-Square(a)) * fit / (a + 2);
    const Value sign = Sign(std::move(x));
    return sign * tail + (1 - sign);
}

/// The asymptotic series of Lgamma and Digamma are taken this far to the right of the argument.
inline constexpr int kGammaShift = 4;

/// Stirling's series, and for a negative x the reflection formula.
inline Value Lgamma(Value x) {
    const Value a = AtMost(Abs(x), 1e38);
    const Value z = a + kGammaShift;
    Value result = a / z;
    for (int i = 1; i < kGammaShift; ++i) {
        result = std::move(result) * ((a + i) / z);
    }
    const Value inverse = 1 / z;
    result = Polynomial(Square(inverse), {1. / 12, -1. / 360, 1. / 1260, -1. / 1680}) * inverse - Log(result);
    result = (a - 0.5) * Log(z) - z + 0.91893853320467274 + result;  // ln(2 pi) / 2
    const Value reflects = IsNegative(x);
    x = AtMost(std::move(x), 0);
    const Value sine = Abs(SinSeries((x - Round(x)) * kPi));
    result = (reflects * -2 + 1) * result - Log(sine * (1 / kPi) + (1 - reflects));
    return result - Log(1 - reflects - x);
}

/// For a negative x, digamma(1 - x) - pi cot(pi x). For any other, the cotangent is taken at pi / 2, where it is 0.
inline Value Digamma(Value x) {
    const Value reflects = IsNegative(x);
    const Value a = Abs(x) + reflects;
    const Value inverse = 1 / (a + kGammaShift);
    Value result = Polynomial(Square(inverse), {0, -1. / 12, 1. / 120, -1. / 252, 1. / 240}) - inverse * 0.5;
    result = std::move(result) + Log(a + kGammaShift);
    for (int i = kGammaShift - 1; i >= 0; --i) {
        result = std::move(result) - 1 / (a + i);
    }
    x = AtMost(std::move(x), 0);
    x = x - Round(x) + (1 - reflects) * 0.5;
    const Value cosine = SinSeries((0.5 - Abs(x)) * kPi);
    return result - cosine / SinSeries(x * kPi) * kPi;
}

// Functions of two values.

/// The divisor is split into halves of 12 bits, whose products with a quotient below 4096 are exact.
inline Value Fmod(const Value& a, const Value& b) {
    const Value divisor = AtMost(Abs(b), 0x1p115);
    const Value quotient = Trunc(Abs(a) / divisor);
    Value high = divisor * 4097;
    high = high - (high - divisor);
    Value rest = Abs(a) - quotient * high;
    rest = std::move(rest) - quotient * (divisor - std::move(high));
    rest = rest + IsNegative(rest) * divisor;  // The quotient may have been rounded up to a whole number.
    return std::move(rest) * Sign(a);
}

/// exp(y ln |x|). The clamps make x^0 and 1^y equal 1. A negative x gives its sign to an odd y, and NaN to a fraction.
inline Value Power(const Value& x, Value y) {
    y = Clamp(std::move(y), -1e30, 1e30);
    const Value magnitude = Exp(Clamp(Log(Abs(x)), -1e30, 1e30) * y);
    const Value negative = IsNegative(x);
    const Value zeroOrNan = Sqrt((Floor(y) - y) * negative);
    return magnitude * (Parity(y) * negative * -2 + 1 + zeroOrNan);
}

/// In int32, by squaring. It wraps, and a negative exponent gives 0 unless the base is 1 or -1.
inline Value IntegerPower(Value base, Value exponent, uint32_t exponentBits) {
    Value result = AtMost(Square(Square(Clamp(base, -2, 2)) - 1), 1) * Clamp(exponent, -1, 0) + 1;
    exponent = AtLeast(exponent, -exponent);
    for (uint32_t bit = 0; bit < exponentBits; ++bit) {
        const Value higher = Combine(VectorOp::ShiftRight, exponent, 1);
        result = std::move(result) * ((exponent - higher * 2) * (base - 1) + 1);
        base = Square(std::move(base));
        exponent = higher;
    }
    return result;
}

inline Value Xor(const Value& a, const Value& b) { return (a | b) & ~(a & b); }

// Activations.

inline Value Sigmoid(Value x) { return 1 / (Exp(-std::move(x)) + 1); }

inline Value Swish(Value x, double beta) {
    Value divisor = Exp(x * -beta) + 1;
    return std::move(x) / std::move(divisor);
}

inline Value Silu(Value x) { return Swish(std::move(x), 1); }

/// The tanh form. 1.5957691 is 2 sqrt(2 / pi).
inline Value Gelu(const Value& x) { return x / (Exp((Square(x) * (-1.5957691 * 0.044715) - 1.5957691) * x) + 1); }

/// x (sign(x) q + 1/2) = |x| q + x / 2, for a parabola q that levels off at 1/2.
inline Value FasterGeluV2(const Value& x) {
    Value even = (Square(AtMost(Abs(x) * 0.7071, 1.769) - 1.769) * -0.1444 + 0.5) * Abs(x);
    return std::move(even) + x * 0.5;
}

}  // namespace cubekit::detail::emu::adv
