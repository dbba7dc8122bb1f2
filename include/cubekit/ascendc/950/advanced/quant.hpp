// Quantize, Dequantize and AntiQuantize, and the 950's forms of AscendQuant, AscendDequant and AscendAntiQuant.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/advanced/scaling.hpp"
#include "cubekit/ascendc/advanced/quant.hpp"

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)

/// `m` rows of `n` elements. Of the second struct, only `calCount` elements are computed.
#define CUBEKIT_SHAPES(Name, Older)                                                   \
    enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP}; \
    struct Name##Params {                                                             \
        uint32_t m;                                                                   \
        uint32_t n;                                                                   \
        uint32_t groupSize = 0;                                                       \
    };                                                                                \
    struct Older##Param {                                                             \
        uint32_t m;                                                                   \
        uint32_t n;                                                                   \
        uint32_t calCount;                                                            \
        uint32_t groupSize = 0;                                                       \
    };
CUBEKIT_SHAPES(Quantize, AscendQuant)
CUBEKIT_SHAPES(Dequantize, AscendDeQuant)
CUBEKIT_SHAPES(AntiQuantize, AscendAntiQuant)
#undef CUBEKIT_SHAPES

#define CUBEKIT_GROUP_POLICIES PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP
enum class AscendQuantPolicy : int32_t { PER_TENSOR, PER_CHANNEL, CUBEKIT_GROUP_POLICIES };
enum class AscendAntiQuantPolicy : int32_t { PER_TENSOR, PER_CHANNEL, CUBEKIT_GROUP_POLICIES };
enum class AscendDeQuantPolicy : int32_t { CUBEKIT_GROUP_POLICIES };
#undef CUBEKIT_GROUP_POLICIES

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};

struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};

struct AntiQuantizeConfig {
    AntiQuantizePolicy policy;
    bool hasOffset;
    int32_t kDim = 1;
};

struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};

struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
};

#define CUBEKIT_MATRICES const LocalTensor<T>&dst, const LocalTensor<U>&src

/// The rest are the fields of a Scaling from its extent on.
#define CUBEKIT_SCALE(DIRECTION, per, ...)                      \
    CUBEKIT_TENSORS(dst, src, scale, offset);                   \
    emu::adv::ScaleTensor<emu::adv::Direction::DIRECTION, per>( \
        steps, {emu::adv::Direction::DIRECTION, per, __VA_ARGS__}, dst, src, scale, offset)

#define CUBEKIT_TYPES(Name) (const Name##Config& config, class T, class U, class Scale, class Offset)
#define CUBEKIT_FACTORS const Scale &scale, const Offset &offset
#define CUBEKIT_BY_CONFIG(DIRECTION, mode)                           \
    constexpr auto kPer = static_cast<emu::adv::Per>(config.policy); \
    CUBEKIT_SCALE(DIRECTION, kPer, {params.m, params.n}, config.hasOffset, params.groupSize, config.kDim, mode)

CUBEKIT_ADVANCED_CALL(Quantize, CUBEKIT_TYPES(Quantize), (CUBEKIT_MATRICES),
                      (CUBEKIT_FACTORS, const QuantizeParams& params, CUBEKIT_CALLER),
                      CUBEKIT_BY_CONFIG(Quantise, config.roundMode))
CUBEKIT_ADVANCED_CALL(Dequantize, CUBEKIT_TYPES(Dequantize), (CUBEKIT_MATRICES, CUBEKIT_FACTORS),
                      (const DequantizeParams& params, CUBEKIT_CALLER),
                      CUBEKIT_BY_CONFIG(Dequantise, RoundMode::CAST_RINT))
CUBEKIT_ADVANCED_CALL(AntiQuantize, CUBEKIT_TYPES(AntiQuantize), (CUBEKIT_MATRICES, CUBEKIT_FACTORS),
                      (const AntiQuantizeParams& params, CUBEKIT_CALLER),
                      CUBEKIT_BY_CONFIG(AntiQuantise, RoundMode::CAST_RINT))

// The older calls, by token or by group. In a transposed matrix a token is a column.
#define CUBEKIT_BY_POLICY(DIRECTION, Policy, isTransposed, mode)                                                       \
    static_assert(policy == Policy::PER_TOKEN || policy == Policy::PER_GROUP, "the policy is PER_TOKEN or PER_GROUP"); \
    constexpr auto kPer = policy == Policy::PER_GROUP ? emu::adv::Per::Group                                           \
                          : isTransposed              ? emu::adv::Per::Channel                                         \
                                                      : emu::adv::Per::Token;                                                       \
    steps.RequireRange("n", para.n, 1);                                                                                \
    steps.RequireMultiple("calCount", para.calCount, para.n);                                                          \
    CUBEKIT_SCALE(DIRECTION, kPer, {para.calCount / para.n, para.n}, config.hasOffset, para.groupSize,                 \
                  isTransposed ? 1 - config.kDim : config.kDim, mode)

#define CUBEKIT_QUANT(Offset)                                                                                 \
    CUBEKIT_ADVANCED_CALL(                                                                                    \
        AscendQuant,                                                                                          \
        (class T, class U, class S, bool isReuseSource, const AscendQuantConfig& config,                      \
         const AscendQuantPolicy& policy),                                                                    \
        (CUBEKIT_MATRICES),                                                                                   \
        (const LocalTensor<S>& scale, const Offset<S>& offset, const AscendQuantParam& para, CUBEKIT_CALLER), \
        CUBEKIT_BY_POLICY(Quantise, AscendQuantPolicy, false, config.roundMode))
CUBEKIT_QUANT(LocalTensor)
CUBEKIT_QUANT(PrimT)
#undef CUBEKIT_QUANT

CUBEKIT_ADVANCED_CALL(AscendDequant,
                      (class T, class U, class S, const AscendDeQuantConfig& config, const AscendDeQuantPolicy& policy),
                      (CUBEKIT_MATRICES, const LocalTensor<S>& scale, const LocalTensor<S>& offset),
                      (const AscendDeQuantParam& para, CUBEKIT_CALLER),
                      CUBEKIT_BY_POLICY(Dequantise, AscendDeQuantPolicy, false, RoundMode::CAST_RINT))

CUBEKIT_ADVANCED_CALL(AscendAntiQuant,
                      (class T, class U, class S, const AscendAntiQuantConfig& config,
                       const AscendAntiQuantPolicy& policy),
                      (CUBEKIT_MATRICES, const LocalTensor<S>& scale, const LocalTensor<S>& offset),
                      (const AscendAntiQuantParam& para, CUBEKIT_CALLER),
                      CUBEKIT_BY_POLICY(AntiQuantise, AscendAntiQuantPolicy, config.isTranspose, RoundMode::CAST_RINT))

/// Floats of 4 bits, with a scale for each 32 along k. src is [k, n], or [n, k] if transposed.
CUBEKIT_ADVANCED_CALL(AscendAntiQuant, (class U, class T, bool isTranspose),
                      (CUBEKIT_MATRICES, const LocalTensor<fp8_e8m0_t>& scale),
                      (uint32_t k, const AntiQuantShapeInfo& info = {}, CUBEKIT_CALLER), {
                          steps.RequireRange("k", k, 1);
                          const uint32_t given = isTranspose ? info.scaleHeight : info.scaleWidth;
                          const uint32_t n = given != 0 ? given : src.GetSize() / k;
                          const float offset = 0;
                          CUBEKIT_SCALE(AntiQuantise, emu::adv::Per::Group, {isTranspose ? n : k, isTranspose ? k : n},
                                        false, 32, isTranspose ? 1 : 0);
                      })

/// By tensor or by channel, into any quantised type. A call that could be the older one, into int8_t with at most one
/// type spelt out, is left to that.
#define CUBEKIT_QUANT(After, PER, count, channels)                                                               \
    CUBEKIT_ADVANCED_CALL(AscendQuant,                                                                           \
                          (class Dst = void, class Src = void, bool isReuseSource = false, class T, class U,     \
                           std::enable_if_t < !emu::kIsOneOf<T, int8_t> || !std::is_void_v<Src>, int > = 0),     \
                          (CUBEKIT_MATRICES), (CUBEKIT_UNWRAP After, CUBEKIT_CALLER), {                          \
                              const uint32_t columns = channels;                                                 \
                              if (count != 0) {                                                                  \
                                  steps.RequireRange("scaleCount", columns, 1);                                  \
                                  steps.RequireMultiple("calCount", count, columns);                             \
                                  CUBEKIT_SCALE(Quantise, emu::adv::Per::PER, {count / columns, columns}, true); \
                              }                                                                                  \
                          })
CUBEKIT_QUANT((float scale, float offset), Tensor, src.GetSize(), src.GetSize())
CUBEKIT_QUANT((float scale, float offset, uint32_t calCount), Tensor, calCount, calCount)
CUBEKIT_QUANT((const LocalTensor<U>& scale, PrimT<U> offset), Channel, src.GetSize(), scale.GetSize())
CUBEKIT_QUANT((const LocalTensor<U>& scale, PrimT<U> offset, uint32_t scaleCount, uint32_t calCount), Channel, calCount,
              scaleCount)
CUBEKIT_QUANT((const LocalTensor<U>& scale, const LocalTensor<U>& offset), Channel, src.GetSize(), scale.GetSize())
CUBEKIT_QUANT((const LocalTensor<U>& scale, const LocalTensor<U>& offset, uint32_t scaleCount, uint32_t offsetCount,
               uint32_t calCount),
              Channel, calCount, (steps.RequireRange("offsetCount", offsetCount, scaleCount, scaleCount), scaleCount))
// NOLINTEND(bugprone-macro-parentheses)

#undef CUBEKIT_QUANT
#undef CUBEKIT_BY_POLICY
#undef CUBEKIT_BY_CONFIG
#undef CUBEKIT_FACTORS
#undef CUBEKIT_TYPES
#undef CUBEKIT_SCALE
#undef CUBEKIT_MATRICES

}  // namespace AscendC
