// The arithmetic of the element-wise vector instructions, on the lanes of one repeat.
#pragma once

#include <cmath>
#include <cstdint>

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

/// The ops that mean the same on both kinds of value.
template <class T>
void ApplyCommon(VectorOp op, LaneValues<T>& v) {
    switch (op) {
        case VectorOp::Add: v.Map([](T a, T b, T) { return a + b; }); break;
        case VectorOp::Sub: v.Map([](T a, T b, T) { return a - b; }); break;
        case VectorOp::Mul: v.Map([](T a, T b, T) { return a * b; }); break;
        case VectorOp::Max: v.Map([](T a, T b, T) { return Larger(a, b); }); break;
        case VectorOp::Min: v.Map([](T a, T b, T) { return Smaller(a, b); }); break;
        case VectorOp::Relu: v.Map([](T a, T, T) { return Larger(a, T{0}); }); break;
        case VectorOp::AddRelu: v.Map([](T a, T b, T) { return Larger(a + b, T{0}); }); break;
        case VectorOp::SubRelu: v.Map([](T a, T b, T) { return Larger(a - b, T{0}); }); break;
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
        case VectorOp::LeakyRelu: return v.Map([](T a, T b, T) { return a >= 0 ? a : a * b; });
        case VectorOp::ScaleAndAdd: return v.Map([&](T a, T b, T old) { return product(a, old) + b; });
        case VectorOp::ScaleAndAddRelu:
            return v.Map([&](T a, T b, T old) { return Larger(product(a, old) + b, T{0}); });
        case VectorOp::Accumulate: return v.Map([&](T a, T b, T old) { return product(a, b) + old; });
        default: ApplyCommon(op, v);
    }
}

inline void Apply(VectorOp op, DataType dstType, LaneValues<int64_t>& v) {
    using T = int64_t;
    // A signed left shift keeps the sign bit, as the reference says.
    const T sign = dstType == DataType::I16 || dstType == DataType::I32 ? T{1} << (BitsOf(dstType) - 1) : 0;
    switch (op) {
        case VectorOp::Not: return v.Map([](T a, T, T) { return ~a; });
        case VectorOp::And: return v.Map([](T a, T b, T) { return a & b; });
        case VectorOp::Or: return v.Map([](T a, T b, T) { return a | b; });
        case VectorOp::ShiftLeft:
            return v.Map(
                [sign](T a, T b, T) { return (static_cast<T>(static_cast<uint64_t>(a) << b) & ~sign) | (a & sign); });
        case VectorOp::ShiftRight: return v.Map([](T a, T b, T) { return a >> b; });
        case VectorOp::ShiftRightRounded: return v.Map([](T a, T b, T) { return (a + (T{1} << b >> 1)) >> b; });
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
