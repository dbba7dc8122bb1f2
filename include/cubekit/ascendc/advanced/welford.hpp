// Welford's running mean and variance. Each column keeps its own, and WelfordFinalize joins the columns.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/formula.hpp"
#include "cubekit/ascendc/advanced/norm_sizes.hpp"

namespace AscendC {

struct WelfordUpdateConfig {
    bool isInplace = false;  ///< The columns that are not computed pass from the inputs to the outputs.
};

inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

struct CUBEKIT_PER_ARCHITECTURE WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
#if CUBEKIT_FOR_950
    float rRecWithCorrection = 0;
#endif
};

#if CUBEKIT_FOR_950
struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}  // NOLINT(google-explicit-constructor)

    bool isCorrection;  ///< The variance's factor is rRecWithCorrection, and not rRec.
};

inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};
#endif

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

/// `squares` is the sum of the squared distances from the mean.
struct Moments {
    Span mean;
    Span squares;
};

inline void UpdateMoments(Steps& steps, const AscendC::WelfordUpdateParam& para, bool keepsRest, const Moments& out,
                          const Moments& old, const Span& x) {
    steps.RequireRange("rnLength", para.rnLength, 1, 1);
    steps.RequireRange("abComputeLength", para.abComputeLength, 1, para.abLength);
    // The running statistics are updated in place, so only the new values must lie apart.
    steps.ExpectApart(out.mean, para.abComputeLength, x, para.abComputeLength);
    steps.ExpectApart(out.squares, para.abComputeLength, x, para.abComputeLength);
    if (keepsRest && para.abComputeLength < para.abLength) {
        steps.Convert(para.abLength, out.mean, old.mean);
        steps.Convert(para.abLength, out.squares, old.squares);
    }
    const Inputs inputs = {x, old.mean, old.squares};
    const auto newMean = [&](Evaluation& in) { return (in[0] - in[1]) * para.nRec + in[1]; };
    Map(steps, DataType::F32, para.abComputeLength, out.squares, inputs, [&](Evaluation& in) {
        Value fromNew = newMean(in);
        fromNew = in[0] - std::move(fromNew);
        return (in[0] - in[1]) * std::move(fromNew) + in[2];
    });
    Map(steps, DataType::F32, para.abComputeLength, out.mean, inputs, newMean);
}

/// A column counts as often as `counts` says, or else as the head's or the tail's count does.
inline void JoinMoments(Steps& steps, const AscendC::WelfordFinalizePara& para, const Moments& out,
                        const Moments& columns, const Span& counts, float varianceFactor) {
    steps.ExpectApart(out.mean, 1, columns.mean, para.abLength);
    steps.ExpectApart(out.squares, 1, columns.squares, para.abLength);
    steps.Reserve(WelfordFinalizeSize(para.abLength));
    const Inputs inputs = {columns.mean, columns.squares, counts};
    const bool hasTail = para.tailCount != 0 && para.tailCountLength != 0;
    const auto weighted = [&](Formula term) {
        if (counts.Exists()) {
            return Total(steps, para.abLength, inputs, [&](Evaluation& in) { return term(in) * in[2]; });
        }
        const float all = Total(steps, para.abLength, inputs, term);
        if (!hasTail) {
            return all * static_cast<float>(para.rnLength);
        }
        const float head = Total(steps, para.headCountLength, inputs, term);
        return head * static_cast<float>(para.headCount) + (all - head) * static_cast<float>(para.tailCount);
    };
    const auto means = [](Evaluation& in) { return in[0]; };
    const float mean = counts.Exists() || hasTail ? weighted(means) * para.rRec
                                                  : Total(steps, para.abLength, inputs, means) * para.abRec;
    const float within = Total(steps, para.abLength, inputs, [](Evaluation& in) { return in[1]; });
    const float between = weighted([&](Evaluation& in) { return Square(in[0] - mean); });
    steps.Write(out.mean, 0, mean);
    steps.Write(out.squares, 0, (within + between) * varianceFactor);
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_MOMENTS(U)                                                                 \
    const LocalTensor<U>&mean, const LocalTensor<U>&variance, const LocalTensor<U>&inMean, \
        const LocalTensor<U>&inVariance

CUBEKIT_BFLOAT_CALL(
    WelfordUpdate,
    (class T, class U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG),
    (CUBEKIT_MOMENTS(U), const LocalTensor<T>& x), (const WelfordUpdateParam& para, CUBEKIT_CALLER), {
        CUBEKIT_TENSORS(mean, variance, inMean, inVariance, x);
        static_assert(emu::kIsOneOf<U, float>, "WelfordUpdate keeps its statistics in float");
        steps.Reserve(emu::adv::WelfordUpdateSize(para.abLength, sizeof(T), isReuseSource));
        emu::adv::UpdateMoments(steps, para, config.isInplace, {mean, variance}, {inMean, inVariance}, x);
    })

#define CUBEKIT_FINALIZE(Types, factor)                                                                           \
    CUBEKIT_ADVANCED_CALL(WelfordFinalize, Types, (CUBEKIT_MOMENTS(float)),                                       \
                          (const WelfordFinalizePara& para, CUBEKIT_CALLER),                                      \
                          CUBEKIT_TENSORS(mean, variance, inMean, inVariance);                                    \
                          emu::adv::JoinMoments(steps, para, {mean, variance}, {inMean, inVariance}, {}, factor)) \
    CUBEKIT_ADVANCED_CALL(WelfordFinalize, Types, (CUBEKIT_MOMENTS(float), const LocalTensor<int32_t>& counts),   \
                          (const WelfordFinalizePara& para, CUBEKIT_CALLER),                                      \
                          CUBEKIT_TENSORS(mean, variance, inMean, inVariance, counts);                            \
                          emu::adv::JoinMoments(steps, para, {mean, variance}, {inMean, inVariance}, counts, factor))
CUBEKIT_FINALIZE((bool isReuseSource = false), para.rRec)
#if CUBEKIT_FOR_950
CUBEKIT_FINALIZE((bool isReuseSource, const WelfordFinalizeConfig& config),
                 config.isCorrection ? para.rRecWithCorrection : para.rRec)
#endif
#undef CUBEKIT_FINALIZE
#undef CUBEKIT_MOMENTS

}  // namespace AscendC
