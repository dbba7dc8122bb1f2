// The values of the operations on registers that change the type. They do not pack: each narrow element has a slot
// within the lane of its wide one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/register_arithmetic.hpp"
#include "cubekit/emu/compute/rounding.hpp"
#include "cubekit/emu/compute/small_floats.hpp"

namespace cubekit::detail::emu {

/// Where an operation's sources and results lie within its lanes. A lane of a 4-bit cast holds two numbers.
struct LaneSlots {
    explicit LaneSlots(const RegisterOperation& op) : sourceBytes(op.type.Width()), resultBytes(op.resultType.Width()) {
        sourceBytes *= BitsOf(op.resultType.type) == 4 ? 2 : 1;
        resultBytes *= BitsOf(op.type.type) == 4 ? 2 : 1;
        width = std::max(sourceBytes, resultBytes);
        source = sourceBytes < width ? op.slot * sourceBytes : 0;
        result = resultBytes < width ? op.slot * resultBytes : 0;
    }

    uint32_t sourceBytes;
    uint32_t resultBytes;
    uint32_t width;
    uint32_t source;
    uint32_t result;
};

class RegisterCast {
public:
    RegisterCast(const RegisterOperation& op, const HostKernels& kernels, const CoreState& state)
        : op_(op),
          kernels_(kernels),
          state_(state),
          slots_(op),
          from_(op.type.type),
          to_(op.resultType.type),
          lanes_(kRegisterBytes / slots_.width),
          count_(BitsOf(from_) == 4 || BitsOf(to_) == 4 ? 2 * lanes_ : lanes_) {}

    void Run(const RegisterSources& in, uint8_t* dst) {
        uint8_t room[kRegisterBytes];
        uint8_t packed[kRegisterBytes];
        const bool hasSlots = slots_.resultBytes < slots_.width;
        Convert(Pick(in.a, room), in.b, hasSlots ? packed : dst);
        if (hasSlots) {
            std::memset(dst, 0, kRegisterBytes);
            CopyLanes(dst + slots_.result, slots_.width, packed, slots_.resultBytes, lanes_, slots_.resultBytes);
        }
    }

private:
    const uint8_t* Pick(const uint8_t* src, uint8_t* room) const {
        if (slots_.sourceBytes == slots_.width) {
            return src;
        }
        CopyLanes(room, slots_.sourceBytes, src + slots_.source, slots_.width, lanes_, slots_.sourceBytes);
        return room;
    }

    /// The trait counts only while the core's control register leaves the choice to it.
    bool Saturates() const {
        if (state_.obeysCastTraits && op_.saturation != Saturation::Unstated) {
            return op_.saturation == Saturation::On;
        }
        return IsFloating(to_) ? state_.saturatesFloats : state_.saturatesCasts;
    }

    void Convert(const uint8_t* src, const uint8_t* second, uint8_t* dst) {
        if (from_ == DataType::E8M0 || to_ == DataType::E8M0) {
            MoveExponents(src, dst);
        } else if (IsFloating(from_)) {
            DecodeFloats(src, floats_);
            Combine(second);
            IsFloating(to_) ? EncodeFloats(dst) : RoundToIntegers(dst);
        } else {
            DecodeIntegers(src);
            IsFloating(to_) ? RoundToFloats(dst) : ClampIntegers(dst);
        }
    }

    /// The chip has no such cast. The vendor's call shifts the exponent field, so infinity becomes NaN, and 2^-127
    /// zero.
    void MoveExponents(const uint8_t* src, uint8_t* dst) const {
        for (size_t i = 0; i < count_; ++i) {
            if (to_ == DataType::E8M0) {
                dst[i] = static_cast<uint8_t>(LoadBits<uint16_t>(src + 2 * i) >> 7);
            } else {
                StoreBits(dst + 2 * i, static_cast<uint16_t>(src[i] == 0xff ? 0x7fc0 : src[i] << 7));
            }
        }
    }

    void DecodeFloats(const uint8_t* src, FloatLanes& floats) const {
        if (!IsSmallFloat(from_)) {
            floats.Decode(kernels_, from_, src, count_);
            return;
        }
        for (size_t i = 0; i < count_; ++i) {
            floats[i] =
                SmallToFloat(BitsOf(from_) == 4 ? static_cast<uint8_t>(LoadNibble(src, i) & 0xf) : src[i], from_);
        }
    }

    void DecodeIntegers(const uint8_t* src) {
        if (from_ != DataType::I4) {
            integers_.Decode(from_, src, count_);
            return;
        }
        for (size_t i = 0; i < count_; ++i) {
            integers_[i] = static_cast<uint64_t>(int64_t{LoadNibble(src, i)});
        }
    }

    /// The arithmetic of the fused operations, which is in float.
    void Combine(const uint8_t* second) {
        if (op_.op == RegisterOp::Cast) {
            return;
        }
        uint8_t room[kRegisterBytes];
        FloatLanes other;
        DecodeFloats(Pick(second, room), other);
        uint8_t* values = floats_.Bytes();
        MapOnHost(kernels_, op_.op == RegisterOp::ExpSub ? VectorOp::Sub : VectorOp::Mul, count_, values, values,
                  other.Bytes());
        if (op_.op == RegisterOp::ExpSub) {
            MapOnHost(kernels_, VectorOp::Exp, count_, values, values, values);
            floats_.Flush(DataType::F32, count_);
        }
    }

    void EncodeFloats(uint8_t* dst) {
        if (IsSmallFloat(to_)) {
            const Narrowing how{op_.rounding, Saturates(), state_.keepsFloat8Nan, from_ == DataType::F16};
            for (size_t i = 0; i < count_; ++i) {
                integers_[i] = FloatToSmall(floats_[i], to_, how);
            }
            EncodeIntegers(dst);
            return;
        }
        if (op_.rounding > Rounding::Even && to_ != DataType::F32) {
            ForEachLane(count_, [&](size_t i) { floats_[i] = RoundToShort(floats_[i], to_, op_.rounding); });
        }
        const bool mayOverflow = from_ == DataType::F32 || from_ == DataType::BF16;
        floats_.Encode(kernels_, to_, dst, count_, mayOverflow && Saturates());
    }

    void EncodeIntegers(uint8_t* dst) const {
        if (BitsOf(to_) != 4) {
            integers_.Encode(to_, dst, count_);
            return;
        }
        for (size_t i = 0; i < count_; i += 2) {
            dst[i / 2] = static_cast<uint8_t>((integers_[i] & 0xf) | integers_[i + 1] << 4);
        }
    }

    int64_t Highest() const { return INT64_MAX >> (64 - BitsOf(to_) - (KindOf(to_) == NumberKind::Unsigned ? 1 : 0)); }
    int64_t Lowest() const { return KindOf(to_) == NumberKind::Unsigned ? 0 : -Highest() - 1; }

    /// Without saturation a finite value keeps its low bits. An infinity always gives the limit, and a NaN gives 0.
    void RoundToIntegers(uint8_t* dst) {
        const bool saturates = Saturates();
        const int64_t lowest = Lowest();
        const int64_t highest = Highest();
        for (size_t i = 0; i < count_; ++i) {
            const float whole = std::isnan(floats_[i]) ? 0 : RoundToWhole(floats_[i], op_.rounding);
            if (std::abs(whole) < 0x1p63F) {
                const auto value = static_cast<int64_t>(whole);
                integers_[i] = static_cast<uint64_t>(saturates ? std::clamp(value, lowest, highest) : value);
            } else if (saturates || std::isinf(whole)) {
                integers_[i] = static_cast<uint64_t>(whole < 0 ? lowest : highest);
            } else {
                integers_[i] = static_cast<uint64_t>(std::fmod(std::abs(whole), 0x1p64F));
                integers_[i] = whole < 0 ? 0 - integers_[i] : integers_[i];
            }
        }
        EncodeIntegers(dst);
    }

    void RoundToFloats(uint8_t* dst) {
        const bool mayBeInexact = BitsOf(from_) >= 32 && op_.rounding > Rounding::Even;
        for (size_t i = 0; i < count_; ++i) {
            const auto value = static_cast<int64_t>(integers_[i]);
            floats_[i] = static_cast<float>(value);
            if (mayBeInexact && std::abs(floats_[i]) >= 0x1p24F) {
                floats_[i] = RoundToFloating(static_cast<Exact>(value), to_, op_.rounding);
            }
        }
        EncodeFloats(dst);
    }

    /// A cast to a wider type always saturates.
    void ClampIntegers(uint8_t* dst) {
        if (Saturates() || BitsOf(to_) > BitsOf(from_)) {
            const int64_t lowest = Lowest();
            const int64_t highest = Highest();
            for (size_t i = 0; i < count_; ++i) {
                integers_[i] = static_cast<uint64_t>(std::clamp(static_cast<int64_t>(integers_[i]), lowest, highest));
            }
        }
        EncodeIntegers(dst);
    }

    const RegisterOperation& op_;
    const HostKernels& kernels_;
    const CoreState& state_;
    LaneSlots slots_;
    DataType from_;
    DataType to_;
    uint32_t lanes_;
    uint32_t count_;  ///< Of numbers.
    FloatLanes floats_;
    IntegerLanes integers_;
};

}  // namespace cubekit::detail::emu
