// The arithmetic of the element-wise vector instructions, on the lanes of one repeat.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

/// Floating types compute in float, and integers in 64 bits. `dst` holds the old values for the ops that read them.
template <class Value>
struct LaneValues {
    alignas(64) Value dst[kMaxLanes] = {};
    alignas(64) Value a[kMaxLanes] = {};
    alignas(64) Value b[kMaxLanes] = {};
    uint32_t lanes = 0;

    template <class Function>
    void Map(Function function) {
        constexpr uint32_t kFewestLanes = 32;  // A fixed count, which -O2 vectorises.
        for (size_t first = 0; first < lanes; first += kFewestLanes) {
            for (size_t i = 0; i < kFewestLanes; ++i) {
                dst[first + i] = function(a[first + i], b[first + i], dst[first + i]);
            }
        }
    }
};

constexpr bool ReadsDestination(VectorOp op) {
    return op == VectorOp::ScaleAndAdd || op == VectorOp::ScaleAndAddRelu || op == VectorOp::Accumulate;
}

/// In which sums and products of T are made, so that those of integers wrap.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class T>
T Sum(T a, T b) {
    return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <class T>
T Difference(T a, T b) {
    return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <class T>
T Product(T a, T b) {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

/// The ops that mean the same on both kinds of value.
template <class T>
void ApplyCommon(VectorOp op, LaneValues<T>& v) {
    switch (op) {
        case VectorOp::Add: v.Map([](T a, T b, T) { return Sum(a, b); }); break;
        case VectorOp::Sub: v.Map([](T a, T b, T) { return Difference(a, b); }); break;
        case VectorOp::Mul: v.Map([](T a, T b, T) { return Product(a, b); }); break;
        case VectorOp::Max: v.Map([](T a, T b, T) { return Larger(a, b); }); break;
        case VectorOp::Min: v.Map([](T a, T b, T) { return Smaller(a, b); }); break;
        case VectorOp::Relu: v.Map([](T a, T, T) { return Larger(a, T{0}); }); break;
        case VectorOp::AddRelu: v.Map([](T a, T b, T) { return Larger(Sum(a, b), T{0}); }); break;
        case VectorOp::SubRelu: v.Map([](T a, T b, T) { return Larger(Difference(a, b), T{0}); }); break;
        case VectorOp::Move:
        case VectorOp::Cast: v.Map([](T a, T, T) { return a; }); break;
        default: break;
    }
}

/// The reference shows a multiply-add as two stages, so its product is rounded to the destination's type.
inline void Apply(VectorOp op, DataType dstType, LaneValues<float>& v) {
    using T = float;
    const auto product = [dstType](T x, T y) {
        const volatile T exact = x * y;  // Or a compiler may fuse it with the addition, on some hosts only.
        return dstType == DataType::F16 ? HalfToFloat(FloatToHalf(exact)) : exact;
    };
    switch (op) {
        case VectorOp::Div: return v.Map([](T a, T b, T) { return a / b; });
        case VectorOp::Exp: return v.Map([](T a, T, T) { return std::exp(a); });
        case VectorOp::Ln: return v.Map([](T a, T, T) { return std::log(a); });
        case VectorOp::Abs: return v.Map([](T a, T, T) { return std::abs(a); });
        case VectorOp::Reciprocal: return v.Map([](T a, T, T) { return 1 / a; });
        case VectorOp::Sqrt: return v.Map([](T a, T, T) { return std::sqrt(a); });
        case VectorOp::Rsqrt: return v.Map([](T a, T, T) { return 1 / std::sqrt(a); });
        case VectorOp::Neg: return v.Map([](T a, T, T) { return -a; });
        case VectorOp::AbsSub: return v.Map([](T a, T b, T) { return std::abs(a - b); });
        case VectorOp::ExpSub: return v.Map([](T a, T b, T) { return std::exp(a - b); });
        case VectorOp::LeakyRelu: return v.Map([](T a, T b, T) { return a >= 0 ? a : a * b; });
        case VectorOp::ScaleAndAdd: return v.Map([&](T a, T b, T old) { return product(a, old) + b; });
        case VectorOp::ScaleAndAddRelu:
            return v.Map([&](T a, T b, T old) { return Larger(product(a, old) + b, T{0}); });
        case VectorOp::Accumulate: return v.Map([&](T a, T b, T old) { return product(a, b) + old; });
        default: ApplyCommon(op, v);
    }
}

/// A multiply-add that is rounded once. For a 16-bit type the float is only a step on the way, and must not make a tie.
inline void ApplyFused(VectorOp op, DataType dstType, LaneValues<float>& v) {
    const auto fused = [dstType](float x, float y, float z) {
        return dstType == DataType::F32 ? std::fma(x, y, z)
                                        : DoubleToFloatSticky(std::fma(double{x}, double{y}, double{z}));
    };
    switch (op) {
        case VectorOp::Accumulate: return v.Map(fused);
        case VectorOp::ScaleAndAdd: return v.Map([&](float a, float b, float old) { return fused(a, old, b); });
        default: return v.Map([&](float a, float b, float old) { return Larger(fused(a, old, b), 0.0F); });
    }
}

inline void FlushSubnormals(DataType type, uint32_t lanes, float* values) {
    // A half's limit lies halfway to the last subnormal, since what is above that rounds to a normal value.
    const float least = type == DataType::F16 ? 0x1.ffcp-15F : 0x1p-126F;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        values[lane] = std::abs(values[lane]) < least ? std::copysign(0.0F, values[lane]) : values[lane];
    }
}

/// To the left, or for a negative distance to the right. A signed left shift keeps the sign bit, as the reference says.
inline int64_t Shifted(int64_t value, int64_t distance, DataType type) {
    const bool isSigned = KindOf(type) == NumberKind::Signed;
    const auto bits = static_cast<uint64_t>(value);
    if (distance < 0) {
        const int64_t right = distance < -64 ? 64 : -distance;
        return isSigned ? value >> std::min<int64_t>(right, 63) : right == 64 ? 0 : static_cast<int64_t>(bits >> right);
    }
    if (distance > int64_t{BitsOf(type)}) {
        return 0;
    }
    const uint64_t sign = isSigned ? uint64_t{1} << (BitsOf(type) - 1) : 0;
    return static_cast<int64_t>(((distance < 64 ? bits << distance : 0) & ~sign) | (bits & sign));
}

/// Towards zero. The reference does not say what a divisor of 0 gives; here that sets every bit.
inline int64_t Quotient(int64_t a, int64_t b, DataType type) {
    if (b == 0) {
        return -1;
    }
    if (type == DataType::U64) {
        return static_cast<int64_t>(static_cast<uint64_t>(a) / static_cast<uint64_t>(b));
    }
    return b == -1 ? Difference<int64_t>(0, a) : a / b;
}

/// The ops that order their values, for the one type whose values are not those of their int64_t. False for others.
inline bool ApplyToUint64(VectorOp op, LaneValues<int64_t>& v) {
    using T = int64_t;
    const auto isLess = [](T a, T b) { return static_cast<uint64_t>(a) < static_cast<uint64_t>(b); };
    switch (op) {
        case VectorOp::Max: v.Map([&](T a, T b, T) { return isLess(a, b) ? b : a; }); return true;
        case VectorOp::Min: v.Map([&](T a, T b, T) { return isLess(a, b) ? a : b; }); return true;
        case VectorOp::AddRelu: ApplyCommon(VectorOp::Add, v); return true;
        case VectorOp::SubRelu: ApplyCommon(VectorOp::Sub, v); return true;
        case VectorOp::ScaleAndAddRelu: v.Map([](T a, T b, T old) { return Sum(Product(a, old), b); }); return true;
        default: return false;
    }
}

inline void Apply(VectorOp op, DataType dstType, LaneValues<int64_t>& v) {
    using T = int64_t;
    if (dstType == DataType::U64 && ApplyToUint64(op, v)) {
        return;
    }
    switch (op) {
        case VectorOp::Not: return v.Map([](T a, T, T) { return ~a; });
        case VectorOp::And: return v.Map([](T a, T b, T) { return a & b; });
        case VectorOp::Or: return v.Map([](T a, T b, T) { return a | b; });
        case VectorOp::ShiftLeft: return v.Map([=](T a, T b, T) { return Shifted(a, b, dstType); });
        case VectorOp::ShiftRight: return v.Map([=](T a, T b, T) { return Shifted(a, Difference<T>(0, b), dstType); });
        case VectorOp::ShiftRightRounded: return v.Map([](T a, T b, T) { return (a + (T{1} << b >> 1)) >> b; });
        case VectorOp::Neg: return v.Map([](T a, T, T) { return Difference<T>(0, a); });
        case VectorOp::Abs: return v.Map([](T a, T, T) { return a < 0 ? Difference<T>(0, a) : a; });
        case VectorOp::Div: return v.Map([=](T a, T b, T) { return Quotient(a, b, dstType); });
        case VectorOp::Reciprocal: return v.Map([=](T a, T, T) { return Quotient(1, a, dstType); });
        case VectorOp::Accumulate: return v.Map([](T a, T b, T old) { return Sum(Product(a, b), old); });
        case VectorOp::ScaleAndAdd: return v.Map([](T a, T b, T old) { return Sum(Product(a, old), b); });
        case VectorOp::ScaleAndAddRelu:
            return v.Map([](T a, T b, T old) { return Larger(Sum(Product(a, old), b), T{0}); });
        default: ApplyCommon(op, v);
    }
}

/// Every comparison with NaN is false, "not equal" too.
template <class T>
bool Holds(Comparison comparison, T a, T b) {
    switch (comparison) {
        case Comparison::Less: return a < b;
        case Comparison::Greater: return a > b;
        case Comparison::Equal: return a == b;
        case Comparison::LessOrEqual: return a <= b;
        case Comparison::GreaterOrEqual: return a >= b;
        default: return a < b || a > b;
    }
}

}  // namespace cubekit::detail::emu
