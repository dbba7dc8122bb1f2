// The arithmetic on an accumulator's way out of L0C.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/compute/small_floats.hpp"
#include "cubekit/emu/isa/cube.hpp"

namespace cubekit::detail::emu {

/// The fields of the 64-bit word that the chip takes as a quantisation parameter.
struct QuantWord {
    explicit QuantWord(uint64_t word)
        : scale(BitCast<float>(static_cast<uint32_t>(word) & 0xffffe000)),
          shift(static_cast<uint32_t>(word >> 32 & 0xf) + 1),
          shifts((word >> 36 & 1) != 0),
          offset(static_cast<int32_t>((word >> 37 & 0x1ff) ^ 0x100) - 0x100),
          isSigned((word >> 46 & 1) != 0) {}

    /// Scaled and rounded within 9 bits, then offset and clamped.
    uint8_t ToByte(float value) const {
        const float scaled = value * scale;
        const float rounded = std::isnan(scaled) ? 0.0F : std::nearbyint(std::clamp(scaled, -256.0F, 255.0F));
        return static_cast<uint8_t>(
            std::clamp(static_cast<int32_t>(rounded) + offset, isSigned ? -128 : 0, isSigned ? 127 : 255));
    }

    int32_t Shifted(int32_t value) const { return std::clamp(value >> shift, -32768, 32767); }

    float scale;  ///< The chip reads 10 bits of its mantissa.
    uint32_t shift;
    bool shifts;
    int32_t offset;
    bool isSigned;
};

/// An accumulator as a float, after the ReLU and the shift.
inline float Rectified(const Conversion& conversion, const QuantWord& quant, const uint8_t* src) {
    if (conversion.from == DataType::F32) {
        return conversion.relu ? Larger(LoadBits<float>(src), 0.0F) : LoadBits<float>(src);
    }
    const int32_t sum = conversion.relu ? std::max(LoadBits<int32_t>(src), 0) : LoadBits<int32_t>(src);
    const bool shifts = conversion.scale == Conversion::Scale::Word && conversion.obeysShifts && quant.shifts;
    return static_cast<float>(shifts ? quant.Shifted(sum) : sum);
}

/// What is rounded to a floating type.
inline float ScaleAccumulator(const Conversion& conversion, uint64_t word, const uint8_t* src) {
    const QuantWord quant(word);
    float value = Rectified(conversion, quant, src);
    if (conversion.scale != Conversion::Scale::None) {
        value *= conversion.scale == Conversion::Scale::Word ? quant.scale : HalfToFloat(static_cast<uint16_t>(word));
    }
    return conversion.saturates && BitsOf(conversion.to) == 16 ? Saturate(value, conversion.to) : value;
}

inline void Quantise(const Conversion& conversion, uint64_t word, uint8_t* dst, const uint8_t* src) {
    const QuantWord quant(word);
    const auto sum = [&] { return conversion.relu ? std::max(LoadBits<int32_t>(src), 0) : LoadBits<int32_t>(src); };
    if (conversion.to == DataType::I32) {
        StoreBits(dst, sum());
    } else if (conversion.to == DataType::I16) {
        StoreBits(dst, static_cast<int16_t>(quant.Shifted(sum())));
    } else if (!IsFloating(conversion.to)) {
        *dst = quant.ToByte(Rectified(conversion, quant, src));
    } else if (IsSmallFloat(conversion.to)) {
        const Rounding rounding = conversion.roundsHybrid ? Rounding::Hybrid : Rounding::Default;
        *dst = FloatToSmall(ScaleAccumulator(conversion, word, src), conversion.to,
                            {rounding, conversion.saturates, conversion.keepsNan});
    } else {
        WithType<DataType::F32, DataType::F16, DataType::BF16>(conversion.to, [&](auto type) {
            Element<type.value>::Store(dst, ScaleAccumulator(conversion, word, src));
        });
    }
}

}  // namespace cubekit::detail::emu
