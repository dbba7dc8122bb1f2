// The vector instructions that a graph's operations are built from. Each is complete before the next starts.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/tile/ub_copy.hpp"
#include "cubekit/tile/vector_cast.hpp"

// Each is a member of VectorOps, and an operation of a graph.
#define CUBEKIT_VECTOR_OPS(UNARY, BINARY, SCALAR) \
    UNARY(Abs)                                    \
    UNARY(Exp)                                    \
    UNARY(Ln)                                     \
    UNARY(Relu)                                   \
    UNARY(Sqrt)                                   \
    BINARY(Add)                                   \
    BINARY(Sub)                                   \
    BINARY(Mul)                                   \
    BINARY(Div)                                   \
    BINARY(Max)                                   \
    BINARY(Min)                                   \
    SCALAR(Adds)                                  \
    SCALAR(Muls)                                  \
    SCALAR(Maxs)                                  \
    SCALAR(Mins)                                  \
    SCALAR(LeakyRelu)

namespace cubekit {

/// A piece of the output, in UB. A graph computes in float.
using Values = AscendC::LocalTensor<float>;

namespace detail {

/// One repeat of a vector instruction.
inline constexpr uint8_t kBlocksInRepeat = 8;
inline constexpr uint32_t kBytesInRepeat = kBlocksInRepeat * kBlockBytes;

/// The least that a divisor is raised to, so that zeros give zeros.
inline constexpr float kSmallestNormal = 1.17549435e-38F;

}  // namespace detail

/// Works on `count` elements. A destination may be one of its sources.
class VectorOps {
public:
    static constexpr uint32_t kMaxTemps = 4;

    CUBEKIT_DEVICE explicit VectorOps(uint32_t count) : count_(static_cast<int32_t>(count)) {}

#define CUBEKIT_VECTOR_OP(Name, parameters, ...) \
    CUBEKIT_DEVICE void Name parameters const {  \
        AscendC::Name(__VA_ARGS__, count_);      \
        Finish();                                \
    }
#define CUBEKIT_UNARY_OP(Name) CUBEKIT_VECTOR_OP(Name, (const Values& out, const Values& x), out, x)
#define CUBEKIT_BINARY_OP(Name) \
    CUBEKIT_VECTOR_OP(Name, (const Values& out, const Values& x, const Values& y), out, x, y)
#define CUBEKIT_SCALAR_OP(Name) CUBEKIT_VECTOR_OP(Name, (const Values& out, const Values& x, float y), out, x, y)
    CUBEKIT_VECTOR_OPS(CUBEKIT_UNARY_OP, CUBEKIT_BINARY_OP, CUBEKIT_SCALAR_OP)
    CUBEKIT_VECTOR_OP(Duplicate, (const Values& out, float value), out, value)
#undef CUBEKIT_SCALAR_OP
#undef CUBEKIT_BINARY_OP
#undef CUBEKIT_UNARY_OP
#undef CUBEKIT_VECTOR_OP

    /// Multiplying by 1 keeps every value, and the sign of a zero.
    CUBEKIT_DEVICE void Move(const Values& out, const Values& x) const { Muls(out, x, 1.0F); }

    /// To the nearest whole number, ties to even.
    CUBEKIT_DEVICE void Rint(const Values& out, const Values& x) const { Cast(out, x, AscendC::RoundMode::CAST_RINT); }

    /// From elements of `type`. 8-bit ones pass through `spare`.
    CUBEKIT_DEVICE void Widen(const Values& out, const detail::UbBytes& in, DataType type, const Values& spare) const {
        constexpr AscendC::RoundMode kExact = AscendC::RoundMode::CAST_NONE;
        const AscendC::LocalTensor<half> halves = spare.ReinterpretCast<half>();
        if (type == DataType::F32) {
            Move(out, in.ReinterpretCast<float>());
        } else if (type == DataType::I32) {
            Cast(out, in.ReinterpretCast<int32_t>(), AscendC::RoundMode::CAST_RINT);
        } else if (type == DataType::BF16) {
            Cast(out, in.ReinterpretCast<bfloat16_t>(), kExact);
        } else if (type == DataType::F16) {
            Cast(out, in.ReinterpretCast<half>(), kExact);
        } else {
            type == DataType::I8 ? Cast(halves, in.ReinterpretCast<int8_t>(), kExact) : Cast(halves, in, kExact);
            Cast(out, halves, kExact);
        }
    }

    /// To elements of `type`, ties to even. Integers saturate. 8-bit ones pass through both spares.
    CUBEKIT_DEVICE void Narrow(const detail::UbBytes& out, const Values& x, DataType type, const Values& spare,
                               const Values& otherSpare) const {
        constexpr AscendC::RoundMode kEven = AscendC::RoundMode::CAST_RINT;
        const AscendC::LocalTensor<half> halves = otherSpare.ReinterpretCast<half>();
        if (type == DataType::F32) {
            Move(out.ReinterpretCast<float>(), x);
        } else if (type == DataType::I32) {
            Cast(out.ReinterpretCast<int32_t>(), x, kEven);
        } else if (type == DataType::BF16) {
            Cast(out.ReinterpretCast<bfloat16_t>(), x, kEven);
        } else if (type == DataType::F16) {
            Cast(out.ReinterpretCast<half>(), x, kEven);
        } else {
            Rint(spare, x);  // Or the way through half would round twice.
            Cast(halves, spare, kEven);
            type == DataType::I8 ? Cast(out.ReinterpretCast<int8_t>(), halves, kEven) : Cast(out, halves, kEven);
        }
    }

    /// An operation's scratch values: as many as its kTemps.
    CUBEKIT_DEVICE const Values& Temp(uint32_t index) const { return temps[index]; }

    /// Call after an instruction that is not one of the above.
    CUBEKIT_DEVICE static void Finish() { AscendC::PipeBarrier<PIPE_V>(); }

    Values temps[kMaxTemps];

private:
    template <class To, class From>
    CUBEKIT_DEVICE void Cast(const AscendC::LocalTensor<To>& out, const AscendC::LocalTensor<From>& x,
                             AscendC::RoundMode mode) const {
        detail::CastElements(out, x, mode, static_cast<uint32_t>(count_));
        Finish();
    }

    int32_t count_;
};

}  // namespace cubekit
