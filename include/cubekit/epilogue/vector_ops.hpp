// The vector instructions that a graph's operations are built from. Each is complete before the next starts.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/tile/950/registers.hpp"
#include "cubekit/tile/ub_copy.hpp"
#include "cubekit/tile/vector_cast.hpp"

// Each is a member of VectorOps and of RegisterOps, and an operation of a graph.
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

/// For a static_assert in code that loads or stores with calls on tensors.
template <DataType kType>
struct OnTensors {
    static_assert(!IsSmallFloat(kType),
                  "cubekit: a graph takes small floats only in the Ascend 950's registers; A2 and A3 have neither, and "
                  "what stands below a node of your own runs on tensors");
    static constexpr bool kValue = true;
};

template <DataType kType>
inline constexpr bool kIsOnTensors = OnTensors<kType>::kValue;

}  // namespace detail

/// Works on `count` elements. A destination may be one of its sources.
class VectorOps {
public:
    static constexpr uint32_t kMaxTemps = 4;
    static constexpr bool kFastCallsFlush = false;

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

    // In registers these two take subnormals for zero, and save time by that.
    CUBEKIT_DEVICE void FastExp(const Values& out, const Values& x) const { Exp(out, x); }
    CUBEKIT_DEVICE void FastDiv(const Values& out, const Values& x, const Values& y) const { Div(out, x, y); }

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

    /// To an 8-bit float, as a store from registers rounds and saturates it.
    template <class T>
    CUBEKIT_DEVICE void NarrowToFloat8(const detail::UbBytes& out, const Values& x, const Values& spare) const {
        constexpr float kLargest = detail::LargestOf(kDataTypeOf<T>);
        constexpr bool kHasEven = kDataTypeOf<T> != DataType::HIF8;
        Mins(spare, x, kLargest);
        Maxs(spare, spare, -kLargest);
        Cast(out.ReinterpretCast<T>(), spare,
             kHasEven ? AscendC::RoundMode::CAST_RINT : AscendC::RoundMode::CAST_ROUND);
    }

    /// The value that storing as `type` and loading again would give. It takes three scratch values.
    CUBEKIT_DEVICE void RoundTo(const Values& out, const Values& x, DataType type) const {
        const detail::UbBytes narrow = Temp(0).ReinterpretCast<uint8_t>();
        Narrow(narrow, x, type, Temp(1), Temp(2));
        Widen(out, narrow, type, Temp(1));
    }

    template <class T>
    CUBEKIT_DEVICE void RoundAs(const Values& out, const Values& x) const {
        static_assert(detail::kIsOnTensors<kDataTypeOf<T>>);
        RoundTo(out, x, kDataTypeOf<T>);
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
