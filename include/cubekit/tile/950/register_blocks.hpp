// Quantises values in registers by a scale that each block of a row shares.
#pragma once

#include <cstdint>

#include "cubekit/tile/950/registers.hpp"

#if CUBEKIT_NPU_ARCH == 3510  // Other builds never instantiate a use of these.

namespace cubekit::detail {

inline constexpr int32_t kMantissaBits = 23;
inline constexpr int32_t kInfinityBits = 0x7f800000;

/// The bits of LargestOf(type), for the elements of MX.
CUBEKIT_HOST_DEVICE constexpr int32_t LargestBitsOf(DataType type) {
    return type == DataType::E4M3   ? 0x43e00000
           : type == DataType::E5M2 ? 0x47600000
           : type == DataType::E2M1 ? 0x40c00000
                                    : 0x3fe00000;
}

/// Each lane gets the bits of the largest magnitude in its half of the register. As integers, NaNs are the largest.
CUBEKIT_DEVICE void LargestInHalves(reg::RegTensor<int32_t>& out, const Lanes& x, reg::MaskReg& mask) {
    reg::MaskReg all = reg::CreateMask<float>();
    reg::MaskReg firstHalf = reg::CreateMask<float, reg::MaskPattern::VL32>();
    reg::MaskReg secondHalf;
    reg::RegTensor<float> sizes;
    reg::RegTensor<int32_t> second;
    reg::Not(secondHalf, firstHalf, all);
    reg::Abs(sizes, x.floats, mask);
    reg::Reduce<reg::ReduceType::MAX>(out, BitsAs<int32_t>(sizes), firstHalf);
    reg::Reduce<reg::ReduceType::MAX>(second, BitsAs<int32_t>(sizes), secondHalf);
    reg::Duplicate(out, out, all);
    reg::Duplicate(second, second, all);
    reg::Select(out, out, second, firstHalf);
}

/// Stores the active lanes as two MX blocks, and the pair of their scales. A block with no active lane has the smallest
/// scale. With `roundsUp` a scale is doubled where an element would be clipped.
template <class T>
CUBEKIT_DEVICE void StoreMxLanes(const RegisterOps& v, UbPointer<T> elements, UbPointer<uint16_t> scales,
                                 const Lanes& x, bool roundsUp) {
    constexpr int32_t kBias = 127;
    constexpr int32_t kNan = 0xff;
    constexpr int32_t kMantissa = (1 << kMantissaBits) - 1;
    constexpr int32_t kLargest = LargestBitsOf(kDataTypeOf<T>);
    constexpr int32_t kTopExponent = (kLargest >> kMantissaBits) - kBias;
    // A mantissa above that of the type's largest value then carries into the exponent.
    const int32_t carry = static_cast<int32_t>(roundsUp) * (kMantissa - (kLargest & kMantissa));
    reg::MaskReg all = reg::CreateMask<float>();
    reg::MaskReg isFinite;
    reg::RegTensor<int32_t> scale;
    reg::RegTensor<int32_t> other;
    const Lanes scaled;

    LargestInHalves(scale, x, v.mask);
    reg::Compares<int32_t, AscendC::CMPMODE::LT>(isFinite, scale, kInfinityBits, all);
    if constexpr (kTopExponent == 0) {  // A subnormal that the smallest scale holds must not carry.
        constexpr int32_t kLargestUnderSmallest = ((kLargest & kMantissa) + kMantissa + 1) / 2;
        reg::MaskReg isLarger;
        reg::Compares<int32_t, AscendC::CMPMODE::GT>(isLarger, scale, kLargestUnderSmallest, all);
        reg::And(scale, scale, scale, isLarger);
    }
    reg::Adds(scale, scale, carry - (kTopExponent << kMantissaBits), isFinite);
    reg::Maxs(scale, scale, int32_t{0}, all);
    reg::ShiftRights(scale, scale, int16_t{kMantissaBits}, all);
    if constexpr (kTopExponent == 0) {
        reg::Mins(scale, scale, 2 * kBias, all);
    }

    reg::Duplicate(other, 2 * kBias);
    reg::Sub(other, other, scale, all);
    reg::ShiftLefts(BitsAs<int32_t>(scaled.floats), other, int16_t{kMantissaBits}, all);
    if constexpr (kTopExponent == 0) {  // The inverse of the largest scale is subnormal.
        reg::Maxs(scaled.floats, scaled.floats, 0x1p-127F, all);
    }
    reg::Mul(scaled.floats, scaled.floats, x.floats, isFinite);
    v.Store(elements, scaled);

    reg::Duplicate(other, kNan);
    reg::Select(scale, scale, other, isFinite);
    reg::Duplicate<int32_t, reg::HighLowPart::HIGHEST>(other, scale, all);
    reg::ShiftLefts(other, other, int16_t{8}, all);
    reg::Or(scale, scale, other, all);
    reg::StoreAlign<uint16_t, reg::StoreDist::DIST_FIRST_ELEMENT_B16>(scales, BitsAs<uint16_t>(scale), all);
}

/// Stores one block of up to two registers, whose active lanes are those of `first` and `second`, and its scale. That
/// takes the largest magnitude to UsualTopOf the type. It is 1 for zeros, and NaN if a value is not finite.
template <class T>
CUBEKIT_DEVICE void StoreScaledBlock(const RegisterOps& first, const RegisterOps& second, UbPointer<T> elements,
                                     UbPointer<float> scaleAddress, UbPointer<float> values) {
    constexpr int32_t kNanBits = 0x7fc00000;
    constexpr float kTop = UsualTopOf(kDataTypeOf<T>);
    reg::MaskReg isFinite;
    reg::MaskReg isZero;
    const Lanes low;
    const Lanes high;
    const Lanes scale;
    const Lanes other;
    reg::RegTensor<int32_t>& scaleBits = BitsAs<int32_t>(scale.floats);
    reg::RegTensor<int32_t>& otherBits = BitsAs<int32_t>(other.floats);

    first.Load(low, values);
    second.Load(high, values + kFloatLanes);
    first.Abs(scale, low);
    second.Abs(other, high);
    reg::Max(scaleBits, scaleBits, otherBits, first.mask);
    reg::Reduce<reg::ReduceType::MAX>(scaleBits, scaleBits, first.mask);
    first.SpreadFirst(scale, scale);
    reg::Compares<int32_t, AscendC::CMPMODE::LT>(isFinite, scaleBits, kInfinityBits, first.mask);
    reg::Compares<int32_t, AscendC::CMPMODE::EQ>(isZero, scaleBits, int32_t{0}, first.mask);

    first.Duplicate(other, kTop);
    reg::Select(scale.floats, other.floats, scale.floats, isZero);
    first.Div(scale, scale, other);
    first.Maxs(scale, scale, kSmallestNormal);
    reg::Div(low.floats, low.floats, scale.floats, isFinite);
    reg::Div(high.floats, high.floats, scale.floats, isFinite);
    first.Store(elements, low);
    second.Store(elements + kFloatLanes, high);

    reg::Duplicate(otherBits, kNanBits);
    reg::Select(scale.floats, scale.floats, other.floats, isFinite);
    first.StoreOne(scaleAddress, scale);
}

}  // namespace cubekit::detail

#endif
