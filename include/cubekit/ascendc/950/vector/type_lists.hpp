// The element types of each vector call on the 950. A row is named after its call.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/950/pair_types.hpp"

namespace cubekit::detail::emu::takes {

/// A bit for each DataType, and the highest ones for the types that have none.
template <class T>
constexpr uint32_t BitOf() {
    return 1U << (kIsOneOf<T, double>      ? 31
                  : kIsOneOf<T, complex64> ? 30
                  : kIsOneOf<T, complex32> ? 29
                  : kIsOneOf<T, int4x2_t>  ? 28
                                           : static_cast<uint32_t>(TypeOf<T>()));
}

template <class... Types>
inline constexpr uint32_t kOf = (BitOf<Types>() | ...);

inline constexpr uint32_t kFloat = kOf<half, float>;
inline constexpr uint32_t kBfloat = kOf<bfloat16_t>;
inline constexpr uint32_t kSigned = kOf<int16_t, int32_t>;
inline constexpr uint32_t kInteger = kOf<int16_t, uint16_t, int32_t, uint32_t>;
inline constexpr uint32_t kByte = kOf<int8_t, uint8_t>;
inline constexpr uint32_t kLong = kOf<int64_t, uint64_t>;
inline constexpr uint32_t kComplex = kOf<complex32, complex64>;
inline constexpr uint32_t kUsual = kFloat | kBfloat | kInteger;
inline constexpr uint32_t kSmall = kOf<fp8_e4m3fn_t, fp8_e5m2_t, fp8_e8m0_t, hifloat8_t, fp4x2_e2m1_t, fp4x2_e1m2_t>;

struct List {
    /// Sources of some types, and the other types that they may become.
    struct Conversion {
        uint32_t from = 0;
        uint32_t to = 0;
        bool needsCount = false;
    };

    /// T is the type of the result, and U that of the sources.
    template <class T, class U = T>
    constexpr bool Has(bool isByCount) const {
        if (BitOf<T>() == BitOf<U>()) {
            return ((inBothForms | (isByCount ? withCount : 0)) & BitOf<T>()) != 0;
        }
        for (const Conversion& row : conversions) {
            if ((row.from & BitOf<U>()) != 0 && (row.to & BitOf<T>()) != 0 && (isByCount || !row.needsCount)) {
                return true;
            }
        }
        return false;
    }

    uint32_t inBothForms = 0;
    uint32_t withCount = 0;
    Conversion conversions[4] = {};
};

inline constexpr List kFloats{kFloat};
inline constexpr List kExp = kFloats, kLn = kFloats, kSqrt = kFloats, kRsqrt = kFloats, kLeakyRelu = kFloats;
inline constexpr List kPrelu = kFloats, kAbsSub = kFloats, kFusedAbsSub = kFloats;
inline constexpr List kExpSub{kFloat, 0, {{kOf<half>, kOf<float>}}}, kFusedExpSub = kExpSub;
inline constexpr List kReciprocal{kFloat, kLong};
inline constexpr List kAbs{
    kFloat | kSigned, kOf<int8_t, int64_t>, {{kOf<complex32>, kOf<half>, true}, {kOf<complex64>, kOf<float>, true}}};
inline constexpr List kNeg{kFloat | kSigned, kOf<int8_t, int64_t>}, kCreateVecIndex = kNeg;
inline constexpr List kRelu{kFloat | kOf<int32_t>, kOf<int64_t>};
inline constexpr List kTruncate{kFloat | kBfloat};

inline constexpr List kAdd{kUsual, kByte | kLong | kComplex}, kSub = kAdd, kSelect = kAdd;
inline constexpr List kMul{kUsual, kLong | kComplex};
inline constexpr List kDiv{kFloat | kInteger, kLong | kComplex};
inline constexpr List kMax{kUsual, kByte | kLong}, kMin = kMax;
inline constexpr List kMull{kOf<int32_t, uint32_t>};
inline constexpr List kCompare{kUsual, kByte | kLong | kOf<double>};

inline constexpr List kNot{kFloat | kInteger, kByte | kLong};
inline constexpr List kAnd{kInteger, kByte | kLong}, kOr = kAnd, kShiftLeft = kAnd, kShiftRight = kAnd;

inline constexpr List kAdds{kFloat | kBfloat | kSigned, kByte | kLong | kComplex};
inline constexpr List kMuls{kFloat | kBfloat | kSigned, kLong | kComplex}, kSubs = kMuls;
inline constexpr List kDivs{kFloat, kLong | kComplex};
inline constexpr List kMaxs{kFloat | kBfloat | kSigned, kByte | kLong}, kMins = kMaxs;
inline constexpr List kAnds{kOf<int16_t, uint16_t>, kLong}, kOrs = kAnds;

inline constexpr List kAddRelu{kFloat | kOf<int16_t>, kLong}, kSubRelu = kAddRelu;
inline constexpr List kFusedMulAdd{kFloat | kBfloat, kLong};
inline constexpr List kMulAddRelu{kFloat, kLong}, kFusedMulAddRelu = kMulAddRelu;
inline constexpr List kMulAddDst{kFloat | kBfloat, kLong, {{kOf<half>, kOf<float>}}}, kAxpy = kMulAddDst;
inline constexpr List::Conversion kFromLong{kOf<int64_t>, kOf<float, int32_t>, true};
inline constexpr List kAddReluCast{0, 0, {{kOf<half, int16_t>, kOf<int8_t>}, {kOf<float>, kOf<half>}, kFromLong}};
inline constexpr List kSubReluCast = kAddReluCast;
inline constexpr List kMulCast{0, 0, {{kOf<half>, kByte}, kFromLong}};

inline constexpr List kRepeatSum{
    kFloat | kOf<int32_t, uint32_t>, 0, {{kOf<int16_t>, kOf<int32_t>}, {kOf<uint16_t>, kOf<uint32_t>}}};
inline constexpr List kRepeatExtreme{kFloat | kInteger};
inline constexpr List kWholeSum{kFloat, kLong};
inline constexpr List kWholeExtreme{kFloat | kInteger, kLong};

inline constexpr List kGather{kUsual | kLong, kByte}, kGatherb = kGather, kBrcb = kGather;
inline constexpr List kInterleave = kGather, kDeInterleave = kGather;
inline constexpr List kGatherMask{kUsual | kByte};
inline constexpr List kDuplicate{kUsual, kByte | kSmall | kLong | kComplex}, kCopy = kDuplicate;
inline constexpr List kTransDataTo5HD{kUsual | kByte | kSmall | kOf<int4x2_t, complex32>};

/// Of an operator on two tensors.
constexpr List OfOperator(VectorOp op) {
    switch (op) {
        case VectorOp::Mul: return kMul;
        case VectorOp::Div: return kDiv;
        case VectorOp::And:
        case VectorOp::Or: return kAnd;
        default: return kAdd;
    }
}

}  // namespace cubekit::detail::emu::takes
