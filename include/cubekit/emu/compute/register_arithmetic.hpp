// The values of the operations on registers that work lane by lane and keep the type. All lanes are computed; the
// caller applies the mask.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/register_numbers.hpp"

namespace cubekit::detail::emu {

/// The elements that an operation reads. Those that it lacks may be any.
struct RegisterSources {
    const uint8_t* a;
    const uint8_t* b;
    const uint8_t* old;  ///< Of the destination.
};

constexpr bool IsBitwise(RegisterOp op) { return op <= RegisterOp::Not; }

constexpr bool ReadsDestination(RegisterOp op) { return op == RegisterOp::Accumulate || op == RegisterOp::ScaleAndAdd; }

/// The tensor calls' operation of the same meaning, if the host kernels have it; otherwise Move.
constexpr VectorOp HostOpOf(RegisterOp op) {
    switch (op) {
        case RegisterOp::Add: return VectorOp::Add;
        case RegisterOp::Sub: return VectorOp::Sub;
        case RegisterOp::Mul: return VectorOp::Mul;
        case RegisterOp::Div: return VectorOp::Div;
        case RegisterOp::Max: return VectorOp::Max;
        case RegisterOp::Min: return VectorOp::Min;
        case RegisterOp::Relu: return VectorOp::Relu;
        case RegisterOp::Abs: return VectorOp::Abs;
        case RegisterOp::Exp: return VectorOp::Exp;
        default: return VectorOp::Move;
    }
}

inline void MapOnHost(const HostKernels& kernels, VectorOp op, uint32_t count, uint8_t* dst, const uint8_t* a,
                      const uint8_t* b) {
    kernels.mapFloats({op, count / 64, dst, kRegisterBytes, a, kRegisterBytes, b, kRegisterBytes});
}

inline void ComputeBits(RegisterOp op, const RegisterSources& in, size_t bytes, uint8_t* dst) {
    const auto map = [&](auto function) {
        for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
            StoreBits<uint64_t>(dst + at, function(LoadBits<uint64_t>(in.a + at), LoadBits<uint64_t>(in.b + at)));
        }
    };
    switch (op) {
        case RegisterOp::And: return map([](uint64_t a, uint64_t b) { return a & b; });
        case RegisterOp::Or: return map([](uint64_t a, uint64_t b) { return a | b; });
        case RegisterOp::Xor: return map([](uint64_t a, uint64_t b) { return a ^ b; });
        case RegisterOp::Not: return map([](uint64_t a, uint64_t) { return ~a; });
        default: std::memcpy(dst, op == RegisterOp::Fill ? in.b : in.a, bytes);
    }
}

/// x y + z, such that it is rounded only once on its way to `type`.
inline float FusedMultiplyAdd(float x, float y, float z, DataType type) {
    return type == DataType::F32 ? std::fma(x, y, z) : DoubleToFloatSticky(std::fma(double{x}, double{y}, double{z}));
}

/// The operations that the host kernels lack. The result replaces `a`.
inline void MapFloatLanes(const RegisterOperation& op, FloatLanes& a, const FloatLanes& b, const FloatLanes& old,
                          uint32_t count) {
    const DataType type = op.type.type;
    const auto map = [&](auto function) { ForEachLane(count, [&](size_t i) { a[i] = function(i); }); };
    switch (op.op) {
        case RegisterOp::Neg: return map([&](size_t i) { return -a[i]; });
        case RegisterOp::AbsSub: return map([&](size_t i) { return std::abs(a[i] - b[i]); });
        case RegisterOp::LeakyRelu: return map([&](size_t i) { return std::signbit(a[i]) ? a[i] * b[i] : a[i]; });
        case RegisterOp::Accumulate: return map([&](size_t i) { return FusedMultiplyAdd(a[i], b[i], old[i], type); });
        case RegisterOp::ScaleAndAdd: return map([&](size_t i) { return FusedMultiplyAdd(a[i], old[i], b[i], type); });
        case RegisterOp::Ln: return map([&](size_t i) { return std::log(a[i]); });
        case RegisterOp::Log2: return map([&](size_t i) { return std::log2(a[i]); });
        case RegisterOp::Log10: return map([&](size_t i) { return std::log10(a[i]); });
        case RegisterOp::Sqrt: return map([&](size_t i) { return std::sqrt(a[i]); });
        case RegisterOp::Truncate: return map([&](size_t i) { return RoundToWhole(a[i], op.rounding); });
        case RegisterOp::CountUp: return map([&](size_t i) { return b[i] + static_cast<float>(i); });
        case RegisterOp::CountDown: return map([&](size_t i) { return b[i] + static_cast<float>(count - 1 - i); });
        default: break;
    }
}

/// Products, quotients and moduli. The result replaces `a`.
inline void MapComplexLanes(RegisterOp op, FloatLanes& a, const FloatLanes& b, uint32_t count) {
    for (size_t i = 0; i < count; i += 2) {
        const double real = a[i];
        const double imaginary = a[i + 1];
        if (op == RegisterOp::Modulus) {
            a[i / 2] = static_cast<float>(std::sqrt(real * real + imaginary * imaginary));
            continue;
        }
        const double c = b[i];
        const double d = op == RegisterOp::Div ? -b[i + 1] : b[i + 1];
        const double norm = op == RegisterOp::Div ? c * c + d * d : 1;
        a[i] = static_cast<float>((real * c - imaginary * d) / norm);
        a[i + 1] = static_cast<float>((real * d + imaginary * c) / norm);
    }
}

/// The usual case, with no copies: one register of floats, and an operation that the host kernels have.
inline void ComputeFloatsOnHost(const RegisterOperation& op, VectorOp hostOp, const HostKernels& kernels) {
    constexpr uint32_t kCount = kRegisterBytes / sizeof(float);
    const bool flushes = !op.keepsSubnormals && (hostOp == VectorOp::Div || hostOp == VectorOp::Exp);
    Elements room;
    const uint8_t* a = op.a->bytes;
    const uint8_t* b = op.b != nullptr ? op.b->bytes : room.Repeat(op.scalar, {DataType::F32});
    if (flushes && hostOp == VectorOp::Div) {
        b = static_cast<const uint8_t*>(std::memmove(room.bytes, b, kRegisterBytes));
        a = static_cast<const uint8_t*>(std::memcpy(room.bytes + kRegisterBytes, a, kRegisterBytes));
        FlushSubnormals(room.bytes, DataType::F32, 2 * kCount);
    }
    MapOnHost(kernels, hostOp, kCount, op.dst->bytes, a, b);
    if (flushes) {
        FlushSubnormals(op.dst->bytes, DataType::F32, kCount);
    }
}

inline void ComputeFloats(const RegisterOperation& op, const RegisterSources& in, const HostKernels& kernels,
                          bool saturates, uint8_t* dst) {
    const DataType type = op.type.type;
    const uint32_t count = op.type.Count() * op.type.parts;
    const VectorOp hostOp = HostOpOf(op.op);
    const bool isComplex = op.type.parts == 2 && op.op != RegisterOp::Add && op.op != RegisterOp::Sub;
    const bool flushes = !op.keepsSubnormals && !isComplex &&
                         (op.op == RegisterOp::Div || (op.op >= RegisterOp::Exp && op.op <= RegisterOp::Sqrt));
    FloatLanes a;
    FloatLanes b;
    FloatLanes old;
    a.Decode(kernels, type, in.a, count);
    b.Decode(kernels, type, in.b, count);
    if (ReadsDestination(op.op)) {
        old.Decode(kernels, type, in.old, count);
    }
    if (flushes) {
        a.Flush(type, count);
        b.Flush(type, count);
    }
    if (isComplex) {
        MapComplexLanes(op.op, a, b, count);
    } else if (hostOp != VectorOp::Move) {
        MapOnHost(kernels, hostOp, count, a.Bytes(), a.Bytes(), b.Bytes());
    } else {
        MapFloatLanes(op, a, b, old, count);
    }
    if (flushes) {
        a.Flush(type, count);
    }
    a.Encode(kernels, type, dst, count, saturates && type == DataType::F16 && op.op != RegisterOp::Truncate);
}

/// The reference does not say what a division by zero gives. Here all bits are set.
inline uint64_t Quotient(uint64_t a, uint64_t b, bool isSigned) {
    if (b == 0) {
        return ~uint64_t{0};
    }
    if (!isSigned) {
        return a / b;
    }
    return b == ~uint64_t{0} ? 0 - a : static_cast<uint64_t>(static_cast<int64_t>(a) / static_cast<int64_t>(b));
}

inline void MapIntegerLanes(const RegisterOperation& op, IntegerLanes& a, const IntegerLanes& b,
                            const IntegerLanes& old, uint32_t count) {
    const uint64_t bias = IntegerLanes::OrderBias(op.type.type);
    const uint32_t bits = BitsOf(op.type.type);
    const auto signOf = [bias](uint64_t x) { return (x & bias) != 0 ? ~uint64_t{0} : 0; };
    const auto size = [&](uint64_t x) { return (x ^ signOf(x)) - signOf(x); };
    const auto map = [&](auto function) {
        for (size_t i = 0; i < count; ++i) {
            a[i] = function(i);
        }
    };
    switch (op.op) {
        case RegisterOp::Add: return map([&](size_t i) { return a[i] + b[i]; });
        case RegisterOp::Sub: return map([&](size_t i) { return a[i] - b[i]; });
        case RegisterOp::Mul:
        case RegisterOp::MulLow: return map([&](size_t i) { return a[i] * b[i]; });
        case RegisterOp::MulHigh: return map([&](size_t i) { return a[i] * b[i] >> 32; });
        case RegisterOp::Div: return map([&](size_t i) { return Quotient(a[i], b[i], bias != 0); });
        case RegisterOp::Max: return map([&](size_t i) { return Larger(a[i] ^ bias, b[i] ^ bias) ^ bias; });
        case RegisterOp::Min: return map([&](size_t i) { return Smaller(a[i] ^ bias, b[i] ^ bias) ^ bias; });
        case RegisterOp::Neg: return map([&](size_t i) { return 0 - a[i]; });
        case RegisterOp::Abs: return map([&](size_t i) { return size(a[i]); });
        case RegisterOp::AbsSub: return map([&](size_t i) { return size(a[i] - b[i]); });
        case RegisterOp::Relu: return map([&](size_t i) { return a[i] & ~signOf(a[i]); });
        case RegisterOp::Accumulate: return map([&](size_t i) { return a[i] * b[i] + old[i]; });
        case RegisterOp::ScaleAndAdd: return map([&](size_t i) { return a[i] * old[i] + b[i]; });
        case RegisterOp::ShiftLeft: return map([&](size_t i) { return b[i] >= bits ? 0 : a[i] << b[i]; });
        case RegisterOp::ShiftRight:
            return map([&](size_t i) { return (b[i] >= bits ? 0 : (a[i] ^ signOf(a[i])) >> b[i]) ^ signOf(a[i]); });
        case RegisterOp::CountUp: return map([&](size_t i) { return b[i] + i; });
        case RegisterOp::CountDown: return map([&](size_t i) { return b[i] + (count - 1 - i); });
        default: break;
    }
}

/// Types of up to 32 bits have left their exact results in the lanes.
inline void SaturateIntegerLanes(const RegisterOperation& op, IntegerLanes& results, uint32_t count) {
    const bool isSigned = KindOf(op.type.type) == NumberKind::Signed;
    const int64_t highest = (int64_t{1} << (BitsOf(op.type.type) - (isSigned ? 1 : 0))) - 1;
    for (size_t i = 0; i < count; ++i) {
        const auto value = static_cast<int64_t>(results[i]);
        const bool hasFilledLane = !isSigned && value < 0 && op.op != RegisterOp::Sub;
        results[i] =
            static_cast<uint64_t>(hasFilledLane ? highest : std::clamp(value, isSigned ? -highest - 1 : 0, highest));
    }
}

inline void ComputeIntegers(const RegisterOperation& op, const RegisterSources& in, bool saturates, uint8_t* dst) {
    const uint32_t count = op.type.Count();
    IntegerLanes a;
    IntegerLanes b;
    IntegerLanes old;
    a.Decode(op.type.type, in.a, count);
    b.Decode(op.type.type, in.b, count);
    if (ReadsDestination(op.op)) {
        old.Decode(op.type.type, in.old, count);
    }
    MapIntegerLanes(op, a, b, old, count);
    if (saturates && op.op <= RegisterOp::ScaleAndAdd && BitsOf(op.type.type) < 64) {
        SaturateIntegerLanes(op, a, count);
    }
    a.Encode(op.type.type, dst, count);
}

/// The lowest byte of each lane in which the comparison holds. Unlike with tensors, a NaN is unequal to everything.
inline ByteSet CompareLanes(const RegisterOperation& op, const RegisterSources& in, const HostKernels& kernels) {
    // For each comparison, a bit for each outcome that satisfies it: unordered, less, equal and greater.
    constexpr uint32_t kOutcomes[] = {0b0010, 0b1000, 0b0100, 0b0110, 0b1100, 0b1011};
    const uint32_t outcomes = kOutcomes[static_cast<uint8_t>(op.comparison)];
    const DataType type = op.type.type;
    const uint32_t count = op.type.Count();
    const uint32_t width = op.type.Width();
    ByteSet result;
    const auto judge = [&](uint32_t lane, auto a, auto b) {
        result.AddBits(lane * width, outcomes >> (a < b ? 1 : a == b ? 2 : a > b ? 3 : 0) & 1);
    };
    if (IsFloating(type)) {
        FloatLanes a;
        FloatLanes b;
        a.Decode(kernels, type, in.a, count);
        b.Decode(kernels, type, in.b, count);
        for (uint32_t i = 0; i < count; ++i) {
            judge(i, a[i], b[i]);
        }
    } else {
        IntegerLanes a;
        IntegerLanes b;
        a.Decode(type, in.a, count);
        b.Decode(type, in.b, count);
        for (uint32_t i = 0; i < count; ++i) {
            judge(i, a[i] ^ IntegerLanes::OrderBias(type), b[i] ^ IntegerLanes::OrderBias(type));
        }
    }
    return result;
}

/// Of 32-bit lanes. A subtraction adds the complement, so its carry is 1 where it does not borrow. Returns the carries.
inline ByteSet AddWithCarries(const RegisterOperation& op, const RegisterSources& in, uint8_t* dst) {
    const bool subtracts = op.op == RegisterOp::SubWithCarry;
    const ByteSet given = op.carry != nullptr ? ByteSet::Of(*op.carry) : ByteSet::Repeating(subtracts ? 0xff : 0);
    ByteSet carries;
    for (uint32_t at = 0; at < kRegisterBytes; at += sizeof(uint32_t)) {
        const auto b = LoadBits<uint32_t>(in.b + at);
        const uint64_t sum = uint64_t{LoadBits<uint32_t>(in.a + at)} + (subtracts ? ~b : b) + given.Bits(at, 1);
        StoreBits(dst + at, static_cast<uint32_t>(sum));
        carries.AddBits(at, sum >> 32);
    }
    return carries;
}

}  // namespace cubekit::detail::emu
