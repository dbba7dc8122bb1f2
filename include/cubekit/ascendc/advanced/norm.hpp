// The normalisations. They compute in float, a row at a time, and the scalar unit holds the row's statistics.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/formula.hpp"
#include "cubekit/ascendc/advanced/norm_sizes.hpp"
#include "cubekit/ascendc/advanced/tiling_structs.hpp"
#include "cubekit/ascendc/advanced/vocabulary.hpp"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};

constexpr LayerNormConfig GetLayerNormNormalConfig() { return {}; }
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}

inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
inline constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

struct NormShape {
    template <class Tiling>
    static NormShape Of(const Tiling& tiling) {
        return {tiling.bLength * tiling.sLength, tiling.hLength, tiling.originalHLength};
    }

    void Check(const Steps& steps) const { steps.RequireRange("the row's length", validColumns, 1, columns); }
    uint64_t Count() const { return uint64_t{rows} * columns; }
    float Mean(float sum) const { return sum / static_cast<float>(validColumns); }

    uint32_t rows;
    uint32_t columns;  ///< With the padding, which is computed on but takes no part in a statistic.
    uint32_t validColumns;
};

inline float InverseRoot(float variance, double epsilon) {
    return 1 / __builtin_sqrtf(variance + static_cast<float>(epsilon));
}

/// (x - mean) * rstd * gamma + beta, where the last two are the inputs 1 and 2.
inline Value Standardised(Evaluation& in, Value x, float mean, float rstd) {
    x = (std::move(x) - mean) * rstd;
    x = std::move(x) * in[1];
    return std::move(x) + in[2];
}

/// A statistic is read if it is among the inputs, and written if it is among the outputs.
struct RowNorm {
    Span y;
    Span x;
    Rows gamma;
    Rows beta;
    double epsilon;
    bool centres = true;
    Span mean = {};
    Span variance = {};
    Span rstd = {};
    Span inMean = {};
    Span inVariance = {};
    Span residual = {};  ///< If given, the row is alpha * x + residual.
    double alpha = 1;
};

inline void NormaliseRows(Steps& steps, const NormShape& shape, const RowNorm& io) {
    shape.Check(steps);
    const auto source = [&](Evaluation& in) { return io.residual.Exists() ? in[0] * io.alpha + in[3] : in[0]; };
    for (uint32_t row = 0; row < shape.rows; ++row) {
        const uint32_t at = row * shape.columns;
        const Inputs inputs = {io.x[at], io.gamma, io.beta, io.residual[at]};
        float mean = 0;
        float variance = 0;
        if (io.inMean.Exists()) {
            mean = steps.Read(io.inMean, row);
            variance = steps.Read(io.inVariance, row);
        } else {
            mean = io.centres ? shape.Mean(Total(steps, shape.validColumns, inputs, source)) : 0;
            variance = shape.Mean(
                Total(steps, shape.validColumns, inputs, [&](Evaluation& in) { return Square(source(in) - mean); }));
        }
        const float rstd = InverseRoot(variance, io.epsilon);
        Map(steps, DataType::F32, shape.columns, io.y[at], inputs,
            [&](Evaluation& in) { return Standardised(in, source(in), mean, rstd); });
        for (const auto& [output, value] : {std::pair(&io.mean, mean), {&io.variance, variance}, {&io.rstd, rstd}}) {
            if (output->Exists()) {
                steps.Write(*output, row, value);
            }
        }
    }
}

/// Each channel's pixels are padded to whole blocks.
inline void NormaliseGroups(Steps& steps, const GroupNormTiling& shape, const RowNorm& io) {
    steps.RequireRange("the size of a group", int64_t{shape.d} * shape.hw, 1);
    const auto size = static_cast<float>(shape.d * shape.hw);
    for (uint32_t group = 0; group < shape.n * shape.g; ++group) {
        const auto offsetOf = [&](uint32_t channel) { return (group * shape.d + channel) * shape.hwAlignSize; };
        const auto average = [&](Formula formula) {
            float sum = 0;
            for (uint32_t channel = 0; channel < shape.d; ++channel) {
                sum += Total(steps, shape.hw, {io.x[offsetOf(channel)]}, formula);
            }
            return sum / size;
        };
        const float mean = average([](Evaluation& in) { return in[0]; });
        const float variance = average([&](Evaluation& in) { return Square(in[0] - mean); });
        for (uint32_t channel = 0; channel < shape.d; ++channel) {
            const uint32_t index = group % shape.g * shape.d + channel;
            Map(steps, DataType::F32, shape.hwAlignSize, io.y[offsetOf(channel)],
                {io.x[offsetOf(channel)], steps.Read(io.gamma.span, index), steps.Read(io.beta.span, index)},
                [&](Evaluation& in) { return Standardised(in, in[0], mean, InverseRoot(variance, io.epsilon)); });
        }
        steps.Write(io.mean, group, mean);
        steps.Write(io.variance, group, variance);
    }
}

/// `sum` becomes the sum over the rows of term(a, b), which are the inputs 1 and 2.
inline void SumDownColumns(Steps& steps, Extent extent, const Span& sum, const Rows& a, const Rows& b, Formula term) {
    steps.Apply(VectorOp::Fill, extent.columns, sum, 0);
    for (uint32_t row = 0; row < extent.rows; ++row) {
        Map(steps, DataType::F32, extent.columns, sum, {sum, a.At(row), b.At(row)},
            [&](Evaluation& in) { return term(in) + in[0]; });
    }
}

/// The statistics are of each column. As the reference has it, gamma and beta are of each row.
inline void NormaliseColumns(Steps& steps, Extent extent, const RowNorm& io) {
    steps.RequireRange("the size of the batch", extent.rows, 1);
    const Rows x(io.x, extent.columns);
    const Span mean = steps.Take(DataType::F32, extent.columns);
    const Span variance = steps.Take(DataType::F32, extent.columns);
    const auto finish = [&](const Span& output, const Span& sum) {
        steps.Apply(VectorOp::Mul, extent.columns, sum, sum, 1.0 / extent.rows);
        steps.Convert(extent.columns, output, sum);
    };
    SumDownColumns(steps, extent, mean, x, {}, [](Evaluation& in) { return in[1]; });
    finish(io.mean, mean);
    SumDownColumns(steps, extent, variance, x, mean, [](Evaluation& in) { return Square(in[1] - in[2]); });
    finish(io.variance, variance);
    steps.Apply(VectorOp::Add, extent.columns, variance, variance, io.epsilon);
    steps.Apply(VectorOp::Sqrt, extent.columns, variance, variance);
    for (uint32_t row = 0; row < extent.rows; ++row) {
        const float gamma = steps.Read(io.gamma.span, row);
        const float beta = steps.Read(io.beta.span, row);
        Map(steps, DataType::F32, extent.columns, io.y[row * extent.columns], {x.At(row), mean, variance},
            [&](Evaluation& in) { return (in[0] - in[1]) / in[2] * gamma + beta; });
    }
}

struct NormGradient {
    Span dx;
    Span standardised;
    Span dy;
    Span x;
    Span variance;
    Span mean;
    Span gamma;
    double epsilon;
};

/// x - mean is kept in the temporary space, so either output may lie over either input.
inline void DifferentiateRows(Steps& steps, const NormShape& shape, const NormGradient& io) {
    shape.Check(steps);
    const Span centred = steps.Take(DataType::F32, shape.columns);
    for (uint32_t row = 0; row < shape.rows; ++row) {
        const uint32_t at = row * shape.columns;
        const float mean = steps.Read(io.mean, row);
        const float rstd = InverseRoot(steps.Read(io.variance, row), io.epsilon);
        Map(steps, DataType::F32, shape.columns, centred, {io.x[at]}, [&](Evaluation& in) { return in[0] - mean; });
        const Inputs inputs = {io.dy[at], io.gamma, centred};
        const auto average = [&](Formula term) { return shape.Mean(Total(steps, shape.validColumns, inputs, term)); };
        const float slope = -rstd * rstd * rstd * average([](Evaluation& in) { return in[0] * in[1] * in[2]; });
        const float shift = -rstd * average([](Evaluation& in) { return in[0] * in[1]; }) -
                            slope * average([](Evaluation& in) { return in[2]; });
        Map(steps, DataType::F32, shape.columns, io.dx[at], inputs, [&](Evaluation& in) {
            Value direct = in[0] * in[1] * rstd;
            return std::move(direct) + (in[2] * slope + shift);
        });
        Map(steps, DataType::F32, shape.columns, io.standardised[at], {centred},
            [&](Evaluation& in) { return in[0] * rstd; });
    }
}

inline void SumGradients(Steps& steps, Extent extent, const Span& dGamma, const Span& dBeta, const Span& standardised,
                         const Span& dy) {
    const Span sum = steps.Take(DataType::F32, extent.columns);
    SumDownColumns(steps, extent, sum, {dy, extent.columns}, {standardised, extent.columns},
                   [](Evaluation& in) { return in[1] * in[2]; });
    steps.Convert(extent.columns, dGamma, sum);
    SumDownColumns(steps, extent, sum, {dy, extent.columns}, {}, [](Evaluation& in) { return in[1]; });
    steps.Convert(extent.columns, dBeta, sum);
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_TYPES (class T, bool isReuseSource = false)
#define CUBEKIT_BASIC_TYPES (class T, bool isReuseSource = false, bool isBasicBlock = false)
#define CUBEKIT_OPERANDS                                                                                           \
    (const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance, const LocalTensor<T>& x, \
     const LocalTensor<T>& gamma, const LocalTensor<T>& beta)
#define CUBEKIT_AFTER(Tiling) (PrimT<T> epsilon, const Tiling& tiling, CUBEKIT_CALLER)
#define CUBEKIT_ROW_NORM \
    emu::adv::RowNorm { y, x, {gamma}, {beta}, emu::adv::NumberOf(epsilon), true, mean, variance }

CUBEKIT_FLOAT_CALL(LayerNorm, CUBEKIT_TYPES, CUBEKIT_OPERANDS, CUBEKIT_AFTER(LayerNormTiling), {
    CUBEKIT_TENSORS(y, mean, variance, x, gamma, beta);
    const auto shape = emu::adv::NormShape::Of(tiling);
    const emu::ScratchUse scratch("LayerNorm", site);
    steps.ExpectApart(y, shape.Count(), x, shape.Count(), emu::InPlace::Allowed);
    steps.Reserve(emu::adv::LayerNormSize(shape.rows, shape.columns, sizeof(T), isReuseSource));
    emu::adv::NormaliseRows(steps, shape, CUBEKIT_ROW_NORM);
})

CUBEKIT_FLOAT_CALL(GroupNorm, CUBEKIT_TYPES, CUBEKIT_OPERANDS, CUBEKIT_AFTER(GroupNormTiling), {
    CUBEKIT_TENSORS(y, mean, variance, x, gamma, beta);
    steps.Reserve(emu::adv::LayerNormSize(tiling.n * tiling.g, tiling.dhwAlignSize, sizeof(T), isReuseSource));
    emu::adv::NormaliseGroups(steps, tiling, CUBEKIT_ROW_NORM);
})

CUBEKIT_FLOAT_CALL(BatchNorm, CUBEKIT_BASIC_TYPES, CUBEKIT_OPERANDS, CUBEKIT_AFTER(BatchNormTiling), {
    CUBEKIT_TENSORS(y, mean, variance, x, gamma, beta);
    steps.Reserve(emu::adv::BatchNormSize(tiling.originalBLength, tiling.meanVarSize, sizeof(T), isBasicBlock));
    emu::adv::NormaliseColumns(steps, {tiling.originalBLength, tiling.meanVarSize}, CUBEKIT_ROW_NORM);
})

// The reference calls the third output rstd, but the vendor's sample checks it against the variance.
CUBEKIT_FLOAT_CALL(DeepNorm, CUBEKIT_BASIC_TYPES,
                   (const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                    const LocalTensor<T>& x, const LocalTensor<T>& gx, const LocalTensor<T>& beta,
                    const LocalTensor<T>& gamma),
                   (PrimT<T> alpha, PrimT<T> epsilon, const DeepNormTiling& tiling, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(y, mean, variance, x, gx, beta, gamma);
                       const auto shape = emu::adv::NormShape::Of(tiling);
                       auto io = CUBEKIT_ROW_NORM;
                       steps.ExpectApart(y, shape.Count(), x, shape.Count(),
                                         isReuseSource ? emu::InPlace::Allowed : emu::InPlace::Forbidden);
                       io.residual = gx;
                       io.alpha = emu::adv::NumberOf(alpha);
                       steps.Reserve(emu::adv::LayerNormSize(shape.rows, shape.columns, sizeof(T), isReuseSource));
                       emu::adv::NormaliseRows(steps, shape, io);
                   })

CUBEKIT_FLOAT_CALL(RmsNorm, (class T, bool isBasicBlock = false),
                   (const LocalTensor<T>& y, const LocalTensor<T>& x, const LocalTensor<T>& gamma),
                   CUBEKIT_AFTER(RmsNormTiling), {
                       CUBEKIT_TENSORS(y, x, gamma);
                       const auto shape = emu::adv::NormShape::Of(tiling);
                       steps.Reserve(emu::adv::RmsNormSize(shape.rows, shape.columns, sizeof(T)));
                       emu::adv::NormaliseRows(steps, shape, {y, x, {gamma}, 0, emu::adv::NumberOf(epsilon), false});
                   })

// The two calls on [A, R], whose statistics are floats.
#define CUBEKIT_AFFINE_OPERANDS const LocalTensor<T>&x, const LocalTensor<U>&gamma, const LocalTensor<U>&beta
#define CUBEKIT_AFFINE_NORM                                                                                     \
    static_assert(emu::kIsOneOf<U, T, float>, "gamma and beta are of x's type, or float");                      \
    static_assert(!config.isOnlyOutput, "isOnlyOutput is reserved");                                            \
    const emu::adv::NormShape shape{para.aLength, para.rLengthWithPadding, para.rLength};                       \
    steps.ExpectApart(y, shape.Count(), x, shape.Count(), emu::adv::Steps::ByElement(emu::InPlace::Forbidden)); \
    emu::adv::RowNorm io {                                                                                      \
        y, x, config.isNoGamma ? emu::adv::Rows(1) : emu::adv::Rows(gamma),                                     \
            config.isNoBeta ? emu::adv::Rows(0) : emu::adv::Rows(beta), epsilon                                 \
    }

CUBEKIT_BFLOAT_CALL(LayerNorm,
                    (class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM),
                    (const LocalTensor<T>& y, const LocalTensor<float>& mean, const LocalTensor<float>& rstd,
                     CUBEKIT_AFFINE_OPERANDS, float epsilon),
                    (const LayerNormPara& para, const LayerNormSeparateTiling& /*tiling*/, CUBEKIT_CALLER), {
                        CUBEKIT_TENSORS(y, mean, rstd, x, gamma, beta);
                        CUBEKIT_AFFINE_NORM;
                        const emu::ScratchUse scratch("LayerNorm", site);
                        io.mean = mean;
                        (config.isOutputRstd ? io.rstd : io.variance) = rstd;
                        steps.Reserve(emu::adv::LayerNormRstdSize(shape.rows, shape.columns, sizeof(T)));
                        emu::adv::NormaliseRows(steps, shape, io);
                    })

CUBEKIT_BFLOAT_CALL(Normalize,
                    (class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM),
                    (const LocalTensor<T>& y, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
                     const LocalTensor<float>& variance, CUBEKIT_AFFINE_OPERANDS),
                    (float epsilon, const NormalizePara& para, CUBEKIT_CALLER), {
                        CUBEKIT_TENSORS(y, rstd, mean, variance, x, gamma, beta);
                        static_assert(config.reducePattern == ReducePattern::AR, "Normalize takes the pattern AR");
                        CUBEKIT_AFFINE_NORM;
                        if (config.aLength != -1) {
                            steps.RequireRange("aLength", para.aLength, config.aLength, config.aLength);
                        }
                        io.rstd = rstd;
                        io.inMean = mean;
                        io.inVariance = variance;
                        steps.Reserve(emu::adv::NormalizeSize(shape.rows, shape.columns, sizeof(U)));
                        emu::adv::NormaliseRows(steps, shape, io);
                    })

CUBEKIT_FLOAT_CALL(
    LayerNormGrad, CUBEKIT_TYPES,
    (const LocalTensor<T>& pdX, const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy, const LocalTensor<T>& x,
     const LocalTensor<T>& variance, const LocalTensor<T>& mean, const LocalTensor<T>& gamma),
    (PrimT<T> epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& info = {}, CUBEKIT_CALLER), {
        CUBEKIT_TENSORS(pdX, resForGamma, dy, x, variance, mean, gamma);
        steps.RequireRange("dataFormat, which must be ND,", static_cast<int64_t>(info.dataFormat), 0, 0);
        const auto shape = emu::adv::NormShape::Of(tiling);
        steps.Reserve(emu::adv::LayerNormGradSize(shape.rows, shape.columns, sizeof(T), isReuseSource));
        emu::adv::DifferentiateRows(steps, shape,
                                    {pdX, resForGamma, dy, x, variance, mean, gamma, emu::adv::NumberOf(epsilon)});
    })

CUBEKIT_FLOAT_CALL(LayerNormGradBeta, CUBEKIT_TYPES,
                   (const LocalTensor<T>& pdGamma, const LocalTensor<T>& pdBeta, const LocalTensor<T>& resForGamma,
                    const LocalTensor<T>& dy),
                   (const LayerNormGradBetaTiling& tiling, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(pdGamma, pdBeta, resForGamma, dy);
                       const auto shape = emu::adv::NormShape::Of(tiling);
                       steps.Reserve(emu::adv::LayerNormGradBetaSize(shape.rows, shape.columns, sizeof(T)));
                       emu::adv::SumGradients(steps, {shape.rows, shape.columns}, pdGamma, pdBeta, resForGamma, dy);
                   })
// NOLINTEND(bugprone-macro-parentheses)

#undef CUBEKIT_AFFINE_NORM
#undef CUBEKIT_AFFINE_OPERANDS
#undef CUBEKIT_ROW_NORM
#undef CUBEKIT_AFTER
#undef CUBEKIT_OPERANDS
#undef CUBEKIT_BASIC_TYPES
#undef CUBEKIT_TYPES

}  // namespace AscendC
