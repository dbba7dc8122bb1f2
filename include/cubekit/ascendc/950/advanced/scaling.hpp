// What the 950's calls of quantisation share: a matrix, and scales and offsets by tensor, channel, token or group.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/advanced/lane_call.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"

namespace cubekit::detail::emu::adv {

/// In the order of the vendor's policies.
enum class Per : uint8_t { Tensor, Channel, Token, Group };

enum class Direction : uint8_t {
    Quantise,      ///< src * scale + offset
    Dequantise,    ///< src * scale
    AntiQuantise,  ///< (src + offset) * scale
};

struct Scaling {
    Direction direction;
    Per per;
    Extent extent;
    bool hasOffset;
    uint32_t groupSize = 0;
    int32_t groupAxis = 1;  ///< 0 if rows form the groups, and 1 if columns do.
    AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT;
};

/// Each step is rounded to float.
constexpr Number Single(Number value) { return static_cast<float>(value); }
inline constexpr Kernel kScaleThenAdd = CUBEKIT_KERNEL_OF(6, Single(Single(Single(x[0]) * x[1]) + x[2]));
inline constexpr Kernel kAddThenScale = CUBEKIT_KERNEL_OF(5, Single(Single(x[0] + x[2]) * x[1]));

/// A mode that the type lacks gives way to its default.
constexpr Rounding RoundingTo(DataType type, AscendC::RoundMode mode) {
    const auto asked = static_cast<Rounding>(mode);
    if (type == DataType::HIF8) {
        return asked == Rounding::Hybrid ? asked : Rounding::Away;
    }
    return (type == DataType::I8 || BitsOf(type) == 4) && asked <= Rounding::Truncate ? asked : Rounding::Even;
}

inline void Scale(Steps& steps, const Scaling& how, const Span& dst, const Span& src, Source scale, Source offset) {
    if (how.per == Per::Group) {
        steps.RequireRange("groupSize", how.groupSize, 1);
        steps.RequireRange("kDim", how.groupAxis, 0, 1);
        ExpectMultiple(steps.Caller(), steps.Name(), "groupSize", how.groupSize, 32);
    }
    for (const Span* matrix : {&dst, &src}) {
        if (how.extent.rows > 1 && how.per != Per::Tensor) {
            steps.RequireMultiple("the size of a row, in bytes,", matrix->Bytes(how.extent.columns), kBlockBytes);
        }
    }
    const bool hasNibbles = BitsOf(dst.type) == 4 || BitsOf(src.type) == 4;
    const bool addsOffset = how.hasOffset && !hasNibbles && how.direction != Direction::Dequantise;
    if (how.hasOffset && !addsOffset) {
        steps.Warn(FindingKind::Parameter, "hasOffset is true, but in this form the offset takes no part");
    }
    if (scale.span.type == DataType::U64) {  // Its low word is a float.
        scale.span.type = DataType::F32;
        scale.grid.spacing = 2;
    }
    const auto shared = [&](const Source& values) {
        switch (how.per) {
            case Per::Tensor: return values.SharedBy(Grid::kAll, Grid::kAll);
            case Per::Channel: return values.SharedBy(Grid::kAll, 1);
            case Per::Token: return values.SharedBy(1, Grid::kAll);
            default: return how.groupAxis == 0 ? values.SharedBy(how.groupSize, 1) : values.SharedBy(1, how.groupSize);
        }
    };
    // Adding -0 keeps every value, both zeros included.
    LaneFunction op = LanesOf(steps, how.direction == Direction::AntiQuantise ? kAddThenScale : kScaleThenAdd,
                              how.extent, dst, {src, shared(scale), addsOffset ? shared(offset) : Source(-0.0L)});
    op.rounding = RoundingTo(dst.type, how.mode);
    op.saturates = !IsFloating(dst.type) || State().saturatesFloats;
    op.keepsFloat8Nan = State().keepsFloat8Nan;
    steps.Run(op);
}

template <class Given>
Source FactorOf(const Given& given) {
    if constexpr (kIsLocalTensor<Given>) {
        return given;
    } else {
        return ExactOf(given);
    }
}

template <class T>
inline constexpr bool kIsWideFloat = kIsOneOf<T, half, bfloat16_t, float>;
template <class T>
inline constexpr bool kIsQuantised = kIsOneOf<T, int8_t, hifloat8_t, fp8_e4m3fn_t, fp8_e5m2_t>;
template <class T>
inline constexpr bool kIsFloat4 = kIsOneOf<T, fp4x2_e2m1_t, fp4x2_e1m2_t>;

/// Refuses the types that the direction does not have. A scale or an offset is a tensor or a scalar.
template <Direction kDirection, Per kPer, class T, class U, class ScaleOrScales, class Offset>
void ScaleTensor(Steps& steps, Scaling how, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                 const ScaleOrScales& scale, const Offset& offset) {
    static_assert(kPer <= Per::Group, "this policy is reserved");
    static_assert(kIsLocalTensor<ScaleOrScales> == (kPer != Per::Tensor),
                  "the scale is a scalar for PER_TENSOR, and a tensor otherwise");
    using Narrow = std::conditional_t<kDirection == Direction::Quantise, T, U>;
    using Wide = std::conditional_t<kDirection == Direction::Quantise, U, T>;
    static_assert(kIsWideFloat<Wide>, "the values that are not quantised are half, bfloat16_t or float");
    if constexpr (kDirection == Direction::Dequantise) {
        static_assert(kIsOneOf<U, int32_t, float>, "a dequantisation takes int32_t or float");
    } else {
        static_assert(kIsQuantised<Narrow> || (kIsFloat4<Narrow> && kPer == Per::Group),
                      "quantised values are int8_t or floats of 8 bits, and for PER_GROUP also floats of 4");
    }
    Scale(steps, how, dst, src, FactorOf(scale), FactorOf(offset));
}

}  // namespace cubekit::detail::emu::adv
