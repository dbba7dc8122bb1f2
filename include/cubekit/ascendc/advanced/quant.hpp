// AscendQuant and AscendAntiQuant.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/formula.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"

namespace AscendC {

/// A count that is not 0 stands for the call's argument of that name.
struct CUBEKIT_PER_ARCHITECTURE AscendQuantConfig {
    uint32_t calcCount = 0;
    uint32_t offsetCount = 0;
    uint32_t scaleCount = 0;
    uint32_t workLocalSize = 0;
#if CUBEKIT_FOR_950
    // For the forms with a policy.
    bool hasOffset = false;
    int32_t kDim = 1;
    RoundMode roundMode = RoundMode::CAST_RINT;

    constexpr AscendQuantConfig() = default;
    constexpr AscendQuantConfig(uint32_t elements, uint32_t offsets, uint32_t scales, uint32_t workSize,
                                bool adds = false, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : calcCount(elements),
          offsetCount(offsets),
          scaleCount(scales),
          workLocalSize(workSize),
          hasOffset(adds),
          kDim(axis),
          roundMode(mode) {}
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr AscendQuantConfig(bool adds, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : hasOffset(adds), kDim(axis), roundMode(mode) {}
#endif
};

inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};

/// Where a field is 0, the tensor's ShapeInfo gives it.
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

/// src * scale + offset, computed in half as the reference says, and rounded to int8. A tensor of scales or offsets has
/// `channels` elements, and repeats.
inline void Quantise(Steps& steps, const AscendC::AscendQuantConfig& config, uint32_t count, uint32_t channels,
                     const Span& dst, const Span& src, const Rows& scale, const Rows& offset) {
    const bool isPerChannel = scale.span.Exists();
    if (config.calcCount != 0 && config.workLocalSize != 0 && (!isPerChannel || config.scaleCount != 0)) {
        count = config.calcCount;
        channels = config.scaleCount;
    }
    if (isPerChannel) {
        steps.RequireRange("scaleCount", channels, 1, scale.span.Size());
        steps.RequireMultiple("calCount", count, channels);
    }
    steps.Reserve(QuantSize(count));
    const uint32_t columns = isPerChannel ? channels : count;
    for (uint32_t done = 0; done < count; done += columns) {
        Map(steps, DataType::F16, columns, dst[done], {src[done], scale, offset}, [](Evaluation& in) {
            Value scaled = in[0] * in[1];
            return std::move(scaled) + in[2];
        });
    }
}

/// (src + offset) * scale on a run of elements. Half is computed in dst, and bfloat16 in float.
inline void AntiQuantiseRun(Steps& steps, uint32_t count, const Span& dst, const Span& src, const Rows& offset,
                            const Rows& scale) {
    const auto formula = [&](Evaluation& in) {
        Value value = in[0];
        if (offset.span.Exists() || offset.scalar != 0) {
            value = std::move(value) + in[1];
        }
        return std::move(value) * in[2];
    };
    if (dst.type == DataType::F16) {
        MapInDestination(steps, count, dst, {src, offset, scale}, formula);
    } else {
        Map(steps, DataType::F32, count, dst, {src, offset, scale}, formula);
    }
}

inline void AntiQuantiseWhole(Steps& steps, const Span& dst, const Span& src, double offset, double scale) {
    steps.Reserve(dst.type == DataType::F16 ? TemporarySize{} : AntiQuantToBfloatSize(1, src.Size(), 1, false));
    steps.ExpectApart(dst, src.Size(), src, src.Size());
    AntiQuantiseRun(steps, src.Size(), dst, src, offset, scale);
}

/// src is [k, n], or [n, k] if transposed. The scales and the offsets have `groups` in place of k.
inline void AntiQuantiseGroups(Steps& steps, bool isTransposed, uint32_t k, const AscendC::AntiQuantShapeInfo& info,
                               const AscendC::ShapeInfo& scaleShape, const Span& dst, const Span& src,
                               const Span& offset, const Span& scale) {
    steps.RequireRange("k", k, 1);
    const bool hasShape = scaleShape.shapeDim == 2;
    const uint32_t height = info.scaleHeight != 0 ? info.scaleHeight : hasShape ? scaleShape.shape[0] : 0;
    const uint32_t width = info.scaleWidth != 0 ? info.scaleWidth : hasShape ? scaleShape.shape[1] : 0;
    const uint32_t groups = Max(isTransposed ? width : height, 1);
    const uint32_t channels = isTransposed ? height : width;
    const uint32_t n = channels != 0 ? channels : src.Size() / k;
    const uint32_t groupSize = CeilDiv(k, groups);
    steps.ExpectApart(dst, uint64_t{k} * n, src, uint64_t{k} * n);
    if (dst.type != DataType::F16) {
        steps.Reserve(AntiQuantToBfloatSize(k, n, Max(uint64_t{groups} * n, 2), isTransposed));
    }
    for (uint32_t group = 0, first = 0; first < k; ++group, first += groupSize) {
        const uint32_t depth = Min(groupSize, k - first);
        const Span offsets = offset[group * n];
        const Span scales = scale[group * n];
        if (isTransposed) {
            for (uint32_t row = 0; row < n; ++row) {
                const uint32_t index = row * groups + group;
                const double added = offset.Exists() ? steps.Read(offset, index) : 0;
                AntiQuantiseRun(steps, depth, dst[row * k + first], src[row * k + first], added,
                                steps.Read(scale, index));
            }
        } else if (dst.type == DataType::F16) {
            const Rows rows(dst[first * n], n);
            steps.Convert(depth * n, rows, src[first * n]);
            steps.Apply(VectorOp::Add, {offset.Exists() ? depth : 0, n}, rows, rows, offsets);
            steps.Apply(VectorOp::Mul, {depth, n}, rows, rows, scales);
        } else {
            for (uint32_t row = first; row < first + depth; ++row) {
                AntiQuantiseRun(steps, n, dst[row * n], src[row * n], offsets, scales);
            }
        }
    }
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_QUANT(After, count, channels, ...)                                                           \
    CUBEKIT_FLOAT_CALL(                                                                                      \
        AscendQuant,                                                                                         \
        (class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG),   \
        (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src), (CUBEKIT_UNWRAP After, CUBEKIT_CALLER), \
        CUBEKIT_TENSORS(dst, src, scale, offset);                                                            \
        emu::adv::Quantise(steps, config, count, channels, dst, src, __VA_ARGS__))
CUBEKIT_QUANT((float scale, float offset), src.GetSize(), 0, scale, offset)
CUBEKIT_QUANT((float scale, float offset, uint32_t calCount), calCount, 0, scale, offset)
CUBEKIT_QUANT((const LocalTensor<T>& scale, PrimT<T> offset), src.GetSize(), scale.GetSize(), {scale},
              emu::adv::NumberOf(offset))
CUBEKIT_QUANT((const LocalTensor<T>& scale, PrimT<T> offset, uint32_t scaleCount, uint32_t calCount), calCount,
              scaleCount, {scale}, emu::adv::NumberOf(offset))
CUBEKIT_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset), src.GetSize(), scale.GetSize(), {scale},
              {offset})
CUBEKIT_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount, uint32_t offsetCount,
               uint32_t calCount),
              calCount, (steps.RequireRange("offsetCount", offsetCount, scaleCount, scaleCount), scaleCount), {scale},
              {offset})
#undef CUBEKIT_QUANT

/// Without an offset, the vendor has only the form that is given its temporary space.
#define CUBEKIT_ANTI_QUANT(FORMS, Factors, ...)                                                              \
    CUBEKIT_##FORMS##_CALL(                                                                                  \
        AscendAntiQuant, (class Input, class T, bool isTranspose),                                           \
        (const LocalTensor<T>& dst, const LocalTensor<Input>& src, CUBEKIT_UNWRAP Factors),                  \
        ([[maybe_unused]] uint32_t k, [[maybe_unused]] const AntiQuantShapeInfo& info = {}, CUBEKIT_CALLER), \
        CUBEKIT_TENSORS(dst, src, scale);                                                                    \
        static_assert((emu::kIsOneOf<Input, int8_t, int4b_t> ||                                              \
                       (cubekit::IsSmallFloat(emu::TypeOf<Input>()) && emu::kBitsOf<Input> == 8)) &&         \
                          emu::kIsOneOf<T, half, bfloat16_t>,                                                \
                      "AscendAntiQuant turns int8_t, int4b_t or floats of 8 bits into half or bfloat16_t");  \
        emu::adv::__VA_ARGS__)
CUBEKIT_ANTI_QUANT(ADVANCED, (const LocalTensor<T>& offset, const LocalTensor<T>& scale),
                   AntiQuantiseGroups(steps, isTranspose, k, info, scale.GetShapeInfo(), dst, src, offset, scale))
CUBEKIT_ANTI_QUANT(BUFFERED, (const LocalTensor<T>& scale),
                   AntiQuantiseGroups(steps, isTranspose, k, info, scale.GetShapeInfo(), dst, src, {}, scale))
CUBEKIT_ANTI_QUANT(ADVANCED, (PrimT<T> offset, PrimT<T> scale),
                   AntiQuantiseWhole(steps, dst, src, emu::adv::NumberOf(offset), emu::adv::NumberOf(scale)))
CUBEKIT_ANTI_QUANT(BUFFERED, (PrimT<T> scale), AntiQuantiseWhole(steps, dst, src, 0, emu::adv::NumberOf(scale)))
#undef CUBEKIT_ANTI_QUANT
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
