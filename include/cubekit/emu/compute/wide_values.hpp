// Element-wise arithmetic on the two kinds of element that are in no table of types: complex numbers and doubles.
#pragma once

#include <cmath>
#include <cstdint>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/compute/rounding.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

struct WideValue {
    Exact real = 0;
    Exact imaginary = 0;
};

inline Exact LoadReal(const uint8_t* at, DataType type) {
    Exact value = 0;
    WithType<DataType::F16, DataType::F32, DataType::I64>(
        type, [&](auto known) { value = static_cast<Exact>(Element<known.value>::Load(at)); });
    return value;
}

inline WideValue LoadWide(const uint8_t* at, const Strided& operand) {
    if (operand.form == Form::Double) {
        return {LoadBits<double>(at)};
    }
    const DataType part = PartOf(operand.type, operand.form);
    return {LoadReal(at, part), operand.form == Form::Complex ? LoadReal(at + BytesOf(part), part) : 0};
}

/// Each step of complex arithmetic is rounded to float.
inline WideValue ApplyWide(VectorOp op, const WideValue& a, const WideValue& b) {
    const auto rounded = [](Exact value) -> Exact { return static_cast<float>(value); };
    const auto product = [&](Exact x, Exact y) { return rounded(x * y); };
    switch (op) {
        case VectorOp::Add: return {a.real + b.real, a.imaginary + b.imaginary};
        case VectorOp::Sub: return {a.real - b.real, a.imaginary - b.imaginary};
        case VectorOp::Mul:
            return {product(a.real, b.real) - product(a.imaginary, b.imaginary),
                    product(a.real, b.imaginary) + product(a.imaginary, b.real)};
        case VectorOp::Div: {  // The chip scales the divisor, so that its square does not overflow.
            const Exact norm = b.real * b.real + b.imaginary * b.imaginary;
            return {(a.real * b.real + a.imaginary * b.imaginary) / norm,
                    (a.imaginary * b.real - a.real * b.imaginary) / norm};
        }
        case VectorOp::Abs: return {std::hypot(a.real, a.imaginary)};
        default: return a;
    }
}

inline void StoreReal(uint8_t* at, DataType type, Exact value, const Elementwise& op) {
    WithType<DataType::F16, DataType::BF16, DataType::F32>(type, [&](auto known) {
        const float rounded = RoundToFloating(value, type, op.rounding);
        Element<known.value>::Store(at,
                                    op.saturatesFloats && type != DataType::F32 ? Saturate(rounded, type) : rounded);
    });
    WithType<DataType::I32, DataType::I64>(type, [&](auto known) {
        Element<known.value>::Store(at, RoundToIntegral(value, type, op.rounding, op.saturatesCasts));
    });
}

/// Into an element of the instruction's destination.
inline void StoreWide(uint8_t* at, WideValue value, const Elementwise& op) {
    if (op.dst.form == Form::Double) {  // Only from int64.
        constexpr int kMantissaBits = 52;
        const int lastPlace = value.real != 0 ? std::ilogb(value.real) - kMantissaBits : 0;
        const Exact rounded = std::ldexp(RoundToInteger(std::ldexp(value.real, -lastPlace), op.rounding), lastPlace);
        StoreBits(at, static_cast<double>(rounded));
        return;
    }
    if (op.op == VectorOp::Cast && op.a.type == op.dst.type && op.a.form == op.dst.form) {
        value = {RoundToInteger(value.real, op.rounding), RoundToInteger(value.imaginary, op.rounding)};
    }
    const DataType part = PartOf(op.dst.type, op.dst.form);
    StoreReal(at, part, value.real, op);
    if (op.dst.form == Form::Complex) {
        StoreReal(at + BytesOf(part), part, value.imaginary, op);
    }
}

}  // namespace cubekit::detail::emu
