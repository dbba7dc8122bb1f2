// Between floats in a register and the types that UB holds. A narrow element lies in the low bits of its float's lane.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/macros.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit::detail {

/// The largest finite value of a type in which results are quantised.
CUBEKIT_HOST_DEVICE constexpr float LargestOf(DataType type) {
    switch (type) {
        case DataType::I8: return 127.0F;
        case DataType::E4M3: return 448.0F;
        case DataType::E5M2: return 57344.0F;
        case DataType::HIF8: return 32768.0F;
        case DataType::E2M1: return 6.0F;
        case DataType::E1M2: return 1.75F;
        default: return 0.0F;
    }
}

/// Where a float scale takes the largest magnitude that shares it. Beyond 15, hifloat8 has under 3 bits of mantissa.
CUBEKIT_HOST_DEVICE constexpr float UsualTopOf(DataType type) {
    return type == DataType::HIF8 ? 15.0F : LargestOf(type);
}

/// The least that a divisor is raised to, so that zeros give zeros.
inline constexpr float kSmallestNormal = 1.17549435e-38F;

#if CUBEKIT_NPU_ARCH == 3510

namespace reg = AscendC::Reg;

template <reg::RegLayout kLayout, reg::SatMode kSaturation, AscendC::RoundMode kRounding>
struct CastKind {
    static constexpr reg::CastTrait kTrait{kLayout, kSaturation, reg::MaskMergeMode::ZEROING, kRounding};
};

using ExactCast = CastKind<reg::RegLayout::ZERO, reg::SatMode::UNKNOWN, AscendC::RoundMode::UNKNOWN>;
using WordToFloatCast = CastKind<reg::RegLayout::UNKNOWN, reg::SatMode::UNKNOWN, AscendC::RoundMode::CAST_RINT>;
using FloatToWordCast = CastKind<reg::RegLayout::UNKNOWN, reg::SatMode::SAT, AscendC::RoundMode::CAST_RINT>;
using ByteCast = CastKind<reg::RegLayout::ZERO, reg::SatMode::SAT, AscendC::RoundMode::CAST_RINT>;
using EvenCast = CastKind<reg::RegLayout::ZERO, reg::SatMode::NO_SAT, AscendC::RoundMode::CAST_RINT>;
using AwayCast = CastKind<reg::RegLayout::ZERO, reg::SatMode::NO_SAT, AscendC::RoundMode::CAST_ROUND>;
using NibbleCast = CastKind<reg::RegLayout::ZERO, reg::SatMode::UNKNOWN, AscendC::RoundMode::CAST_RINT>;

/// The same register, with elements of another type.
template <class T, class U>
CUBEKIT_DEVICE reg::RegTensor<T>& BitsAs(reg::RegTensor<U>& value) {
    return reinterpret_cast<reg::RegTensor<T>&>(value);
}

/// From any type of 8 to 32 bits but float. Only an int32_t can be rounded.
template <class T>
CUBEKIT_DEVICE void WidenLanes(reg::RegTensor<float>& out, reg::RegTensor<T>& in, reg::MaskReg& mask) {
    if constexpr (std::is_same_v<T, int32_t>) {
        reg::Cast<float, T, WordToFloatCast::kTrait>(out, in, mask);
    } else if constexpr (std::is_integral_v<T>) {
        reg::RegTensor<half> halves;
        reg::Cast<half, T, ExactCast::kTrait>(halves, in, mask);
        reg::Cast<float, half, ExactCast::kTrait>(out, halves, mask);
    } else {
        reg::Cast<float, T, ExactCast::kTrait>(out, in, mask);
    }
}

/// To the same types. Ties go to even, but for hifloat8_t, which has only ties away from zero. Integers and 8-bit
/// floats saturate.
template <class T>
CUBEKIT_DEVICE void NarrowLanes(reg::RegTensor<T>& out, reg::RegTensor<float>& x, reg::MaskReg& mask) {
    constexpr DataType kType = kDataTypeOf<T>;
    if constexpr (kType == DataType::I32) {
        reg::Cast<T, float, FloatToWordCast::kTrait>(out, x, mask);
    } else if constexpr (std::is_integral_v<T>) {
        reg::RegTensor<float> whole;  // Or the way through half would round twice.
        reg::RegTensor<half> halves;
        reg::Truncate<float, AscendC::RoundMode::CAST_RINT>(whole, x, mask);
        reg::Cast<half, float, EvenCast::kTrait>(halves, whole, mask);
        reg::Cast<T, half, ByteCast::kTrait>(out, halves, mask);
    } else if constexpr (IsSmallFloat(kType)) {
        // The cast's own saturation would need a bit of CTRL, which also changes every cast to half.
        using Kind = std::conditional_t<kType == DataType::HIF8, AwayCast, EvenCast>;
        constexpr float kLargest = LargestOf(kType);
        reg::RegTensor<float> clamped;
        reg::Mins(clamped, x, kLargest, mask);
        reg::Maxs(clamped, clamped, -kLargest, mask);
        reg::Cast<T, float, Kind::kTrait>(out, clamped, mask);
    } else {
        reg::Cast<T, float, EvenCast::kTrait>(out, x, mask);
    }
}

/// To a 4-bit float, ties to even. Each of the first 32 lanes gets a pair in its low byte, and lanes outside the mask
/// count as zeros. The chip casts only from bfloat16_t, so the floats are first rounded to odd, which cannot make a
/// tie.
template <class T>
CUBEKIT_DEVICE void NarrowToPairs(reg::RegTensor<T>& out, reg::RegTensor<float>& x, reg::MaskReg& mask) {
    constexpr uint32_t kDropped = 0xffff;
    reg::RegTensor<uint32_t> odd;
    reg::RegTensor<uint16_t> low;
    reg::RegTensor<uint16_t> high;
    reg::MaskReg all = reg::CreateMask<uint16_t>();
    reg::Duplicate(odd, kDropped);
    reg::And(odd, odd, BitsAs<uint32_t>(x), mask);
    reg::Adds(odd, odd, kDropped, mask);  // It carries into the lowest kept bit if any dropped bit is set.
    reg::Or(odd, odd, BitsAs<uint32_t>(x), mask);
    reg::DeInterleave(low, high, BitsAs<uint16_t>(odd), BitsAs<uint16_t>(odd));
    reg::Cast<T, bfloat16_t, NibbleCast::kTrait>(out, BitsAs<bfloat16_t>(high), all);
}

#endif

}  // namespace cubekit::detail
