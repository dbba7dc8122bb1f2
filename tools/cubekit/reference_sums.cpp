#include "tools/cubekit/reference_sums.hpp"

#include "tools/cubekit/elements.hpp"
#include "tools/cubekit/mx_inputs.hpp"

namespace cubekit::tool {
namespace {

/// One group's A or B.
class StoredInput {
public:
    StoredInput(detail::Side side, const Problem& problem, const uint8_t* data, uint32_t group)
        : type_(StorageOf(side, problem).type),
          matrix_(MatrixOf(side, problem.shape, StorageOf(side, problem))),
          first_(group * StorageOf(side, problem).groupStride),
          data_(data) {}

    double operator()(uint32_t row, uint32_t column) const {
        return ElementAt(type_, data_, first_ + matrix_.Offset(row, column));
    }

private:
    DataType type_;
    detail::StridedMatrix matrix_;
    uint64_t first_;
    const uint8_t* data_;
};

/// 1 if the input has no MX scales. `outer` is A's row or B's column.
double MxScaleAt(detail::Side side, const Problem& problem, const HostOperands& operands, uint32_t group, uint32_t k,
                 uint32_t outer) {
    const uint8_t* pairs = side == detail::Side::A ? operands.scalesA : operands.scalesB;
    return HasMxScales(side, problem)
               ? ElementAt(DataType::E8M0, pairs, ScaleOffset(side, problem, group, k / kMxBlock, outer))
               : 1;
}

std::vector<Sum> SumsOfBias(const Problem& problem, const HostOperands& operands, const Sample& sample) {
    std::vector<Sum> sums(sample.rows.size() * sample.columns.size());
    const uint64_t first = sample.group * problem.groups.biasStride;
    for (size_t i = 0; problem.bias != DataType::None && i < sums.size(); ++i) {
        sums[i].Add(ElementAt(problem.bias, operands.bias, first + sample.columns[i % sample.columns.size()]));
    }
    return sums;
}

/// One weight, and its parts.
struct Weight {
    double stored;
    double zero;
    double scale;

    double Value() const { return (stored - zero) * scale; }
};

/// The weights of one group's B.
class StoredWeights {
public:
    StoredWeights(const Problem& problem, const HostOperands& operands, const WeightScales& tables, uint32_t group)
        : stored_(detail::Side::B, problem, operands.b, group),
          problem_(problem),
          operands_(operands),
          tables_(tables),
          group_(group) {}

    Weight operator()(uint32_t k, uint32_t column) const {
        if (!tables_.scales.IsGiven()) {
            return {stored_(k, column), 0, MxScaleAt(detail::Side::B, problem_, operands_, group_, k, column)};
        }
        const auto entry = [&](const WeightTable& table, const uint8_t* data) {
            const uint64_t row = tables_.groupSize != 0 ? k / tables_.groupSize : 0;
            const uint64_t index = table.IsOneValue() ? 0 : row * table.columns + column;
            return ElementAt(table.type, data, group_ * table.groupStride + index);
        };
        return {stored_(k, column), tables_.zeros.IsGiven() ? entry(tables_.zeros, operands_.weightZeros) : 0,
                entry(tables_.scales, operands_.weightScales)};
    }

private:
    StoredInput stored_;
    const Problem& problem_;
    const HostOperands& operands_;
    const WeightScales& tables_;
    uint32_t group_;
};

/// What dequantising does to a weight: it moves by `shift`, give or take `doubt`.
struct RoundedWeight {
    double shift = 0;
    double doubt = 0;
};

/// A weight is rounded once, so its error is known. A bound for any rounding would grow with K until, in bfloat16, it
/// hid a wrong group of scales. Only a step before that rounding which is itself inexact leaves a doubt.
RoundedWeight Dequantised(const Weight& weight, DataType type) {
    const FloatFormat format = FormatOf(type);
    const FloatFormat single = FormatOf(DataType::F32);
    const double value = weight.Value();
    const double centred = weight.stored - weight.zero;
    double earlier = single.Nearest(value) == value && single.Nearest(centred) == centred ? 0 : 2 * single.Rounding();
    if (type == DataType::F16 && format.Nearest(centred) != centred) {  // Half tables are applied in half.
        earlier = format.Rounding();
    }
    return {format.Nearest(value) - value,
            std::abs(format.Nearest(value * (1 + earlier)) - format.Nearest(value * (1 - earlier)))};
}

/// The cube cores multiply `type`.
void AddDequantised(const StoredInput& a, const StoredWeights& b, const Sample& sample, DataType type,
                    std::vector<Sum>& sums) {
    std::vector<double> shifts(sums.size());
    std::vector<double> values(sample.columns.size());
    std::vector<RoundedWeight> rounded(values.size());
    for (uint32_t k = sample.firstK; k < sample.endK; ++k) {
        for (size_t j = 0; j < values.size(); ++j) {
            const Weight weight = b(k, sample.columns[j]);
            values[j] = weight.Value();
            rounded[j] = Dequantised(weight, type);
        }
        size_t at = 0;
        for (const uint32_t row : sample.rows) {
            const double activation = a(row, k);
            for (size_t j = 0; j < values.size(); ++j, ++at) {
                sums[at].Add(activation * values[j]);
                sums[at].methodError += std::abs(activation) * rounded[j].doubt;
                shifts[at] += activation * rounded[j].shift;
            }
        }
    }
    for (size_t i = 0; i < sums.size(); ++i) {
        sums[i].methodError += std::abs(shifts[i]);
    }
}

/// Splitting moves an activation by a part of the largest in its segment, and rounds a segment's integer sums to half.
/// Those sums are of the stored integers, before the zero point is taken off.
void AddSplit(const StoredInput& a, const StoredWeights& b, const Sample& sample, DataType weightType, uint32_t segment,
              std::vector<Sum>& sums) {
    const double ofLargest = weightType == DataType::I4 ? 3e-4 : 1.6e-5;
    const double ofSum = FormatOf(DataType::F16).Rounding();
    std::vector<double> largest(sample.rows.size());
    std::vector<Weight> weights(sample.columns.size());
    for (uint32_t k = sample.firstK; k < sample.endK; ++k) {
        for (size_t i = 0; k % segment == 0 && i < largest.size(); ++i) {
            largest[i] = 0;
            for (uint32_t other = k; other < std::min(k + segment, sample.endK); ++other) {
                largest[i] = std::max(largest[i], std::abs(a(sample.rows[i], other)));
            }
        }
        std::transform(sample.columns.begin(), sample.columns.end(), weights.begin(),
                       [&](uint32_t column) { return b(k, column); });
        Sum* sum = sums.data();
        for (size_t i = 0; i < largest.size(); ++i) {
            const double activation = a(sample.rows[i], k);
            for (const Weight& weight : weights) {
                const double stored = std::abs(weight.stored * weight.scale);
                const double zero = std::abs(weight.zero * weight.scale);
                sum->Add(activation * weight.Value());
                sum->methodError += (ofLargest * largest[i] + ofSum * std::abs(activation)) * stored;
                sum->magnitudes += std::abs(activation) * zero;
                ++sum;
            }
        }
    }
}

}  // namespace

std::vector<Sum> ComputeWeightSums(const Problem& problem, const HostOperands& operands, const Sample& sample,
                                   const WeightScales& weights, const WeightRounding& rounding) {
    const StoredInput a(detail::Side::A, problem, operands.a, sample.group);
    const StoredWeights b(problem, operands, weights, sample.group);
    std::vector<Sum> sums = SumsOfBias(problem, operands, sample);
    if (rounding.method == WeightMethod::SplitActivations) {
        AddSplit(a, b, sample, problem.b.type, rounding.segment, sums);
    } else {
        AddDequantised(a, b, sample, IsFloating(problem.a.type) ? problem.a.type : DataType::F16, sums);
    }
    return sums;
}

std::vector<Sum> ComputeSums(const Problem& problem, const HostOperands& operands, const Sample& sample) {
    const StoredInput a(detail::Side::A, problem, operands.a, sample.group);
    const StoredInput b(detail::Side::B, problem, operands.b, sample.group);
    std::vector<Sum> sums = SumsOfBias(problem, operands, sample);
    std::vector<double> factors(sample.columns.size());
    const auto scale = [&](detail::Side side, uint32_t k, uint32_t outer) {
        return MxScaleAt(side, problem, operands, sample.group, k, outer);
    };
    for (uint32_t k = sample.firstK; k < sample.endK; ++k) {
        std::transform(sample.columns.begin(), sample.columns.end(), factors.begin(),
                       [&](uint32_t column) { return b(k, column) * scale(detail::Side::B, k, column); });
        Sum* sum = sums.data();
        for (const uint32_t row : sample.rows) {
            const double value = a(row, k) * scale(detail::Side::A, k, row);
            for (const double factor : factors) {
                (sum++)->Add(value * factor);
            }
        }
    }
    return sums;
}

}  // namespace cubekit::tool
