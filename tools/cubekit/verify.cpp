#include "tools/cubekit/verify.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "cubekit/config/gate.hpp"
#include "tools/cubekit/elements.hpp"
#include "tools/cubekit/reference_sums.hpp"

namespace cubekit::tool {
namespace {

constexpr uint64_t kMaxProducts = uint64_t{1} << 27;
constexpr uint64_t kMaxElements = uint64_t{1} << 21;
constexpr uint64_t kMaxWeights = uint64_t{1} << 23;  // A quantised one costs many times a multiply-add.
constexpr uint64_t kFewestElements = 16;

double Activated(Activation activation, double x) {
    const auto gated = [x](double gate) { return gate == 0 ? 0 : x * gate; };
    switch (activation) {
        case Activation::None: return x;
        case Activation::Relu: return std::max(x, 0.0);
        case Activation::Gelu: return gated(std::erfc(-x / std::sqrt(2.0)) / 2);
        case Activation::GeluTanh: return gated((1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2);
        case Activation::Silu: return gated(1 / (1 + std::exp(-x)));
        case Activation::Sigmoid: return 1 / (1 + std::exp(-x));
        case Activation::Tanh: return std::tanh(x);
    }
    return x;
}

Expected ExpectedSum(const Sum& sum, DataType type, double k) {
    if (!IsFloating(type)) {
        // Each Mmad saturates, so a sum that leaves the range and comes back depends on how K is cut.
        return {sum.value, sum.ExcessAbove(), sum.ExcessBelow(), false};
    }
    // `partials` bounds a sum taken in order of K. The second term leaves room for any other order.
    const FloatFormat accumulator = FormatOf(DataType::F32);
    const double summing = accumulator.Rounding() * (1.01 * sum.partials + 2 * std::sqrt(k) * sum.magnitudes) +
                           k * accumulator.Smallest() + sum.methodError;
    return {sum.value, summing, summing, sum.magnitudes >= FLT_MAX};
}

/// The vector cores compute in float.
Expected AfterFusion(const Expected& sum, double residual, Activation activation) {
    const double input = sum.value + residual;
    const double error = std::max(sum.below, sum.above) +
                         2 * FormatOf(DataType::F32).Rounding() * (std::abs(sum.value) + std::abs(residual));
    const double value = Activated(activation, input);
    const bool isApproximated = activation != Activation::None && activation != Activation::Relu;
    constexpr double kSteepestSlope = 1.13;  // GELU's.
    const double bound =
        (std::isfinite(error) ? kSteepestSlope * error : 0) + (isApproximated ? 1e-6 * std::abs(value) + 3e-7 : 0);
    return {value, bound, bound, sum.mayOverflow || (std::isfinite(input) && std::abs(input) >= FLT_MAX)};
}

/// The product of two values that are each known within bounds, as the vector cores round it.
Expected Times(const Expected& x, const Expected& y) {
    const double errorX = std::max(x.below, x.above);
    const double errorY = std::max(y.below, y.above);
    const double value = x.value * y.value;
    const FloatFormat single = FormatOf(DataType::F32);
    // An integer sum is rounded on its way to float, and the product is rounded again.
    const double error = errorX * std::abs(y.value) + errorY * std::abs(x.value) + errorX * errorY +
                         2.01 * single.Rounding() * std::abs(value) + single.Smallest();
    const double bound = std::isfinite(error) ? error : 0;
    return {value, bound, bound,
            x.mayOverflow || y.mayOverflow || (std::isfinite(value) && std::abs(value) >= FLT_MAX)};
}

class Verifier {
public:
    Verifier(const Problem& problem, const HostOperands& operands, const Fusion& fusion, const WeightRounding& rounding)
        : problem_(problem), operands_(operands), fusion_(fusion), rounding_(rounding), result_(ResultShape(problem)) {}

    Verdict Run() {
        const Groups& groups = problem_.groups;
        const uint64_t allRows = uint64_t{groups.Results()} * result_.m;
        verdict_.total = allRows * result_.n;
        if (verdict_.total == 0) {
            return verdict_;
        }
        const uint64_t meanK = groups.kind == Grouping::AlongK ? detail::CeilDiv(result_.k, groups.count) : result_.k;
        const uint64_t products = std::max<uint64_t>(meanK * SectionsOf(problem_), 1);
        const uint64_t budget = std::clamp(kMaxProducts / products, kFewestElements, kMaxElements);
        uint32_t begin = 0;
        for (uint32_t group = 0; group < groups.count; ++group) {
            const uint32_t end = EndOf(group, begin);
            const bool isAlongK = groups.kind == Grouping::AlongK;
            const bool isAlongM = groups.kind == Grouping::AlongM;
            const uint32_t rows = isAlongM ? end - begin : result_.m;
            if (rows != 0) {
                Sample sample{group, isAlongK ? begin : 0, isAlongK ? end : result_.k};
                Spread(sample, isAlongM ? begin : 0, rows, detail::CeilDiv(budget * rows, allRows));
                Check(sample);
            }
            begin = end;
        }
        return verdict_;
    }

private:
    uint32_t EndOf(uint32_t group, uint32_t begin) const {
        const Groups& groups = problem_.groups;
        if (!groups.HasSizes()) {
            return 0;
        }
        const auto listed = static_cast<uint32_t>(reinterpret_cast<const int64_t*>(groups.sizes)[group]);
        return groups.isCumulative ? listed : begin + listed;
    }

    /// Chooses about `budget` elements. Under a gate, the columns of the second half follow those of the first.
    void Spread(Sample& sample, uint32_t firstRow, uint32_t rows, uint64_t budget) const {
        const auto side = static_cast<uint64_t>(std::sqrt(static_cast<double>(budget)));
        const uint64_t rowCount = std::min<uint64_t>(rows, std::max(side, budget / result_.n));
        for (const uint32_t row : SpreadIndices(rows, rowCount)) {
            sample.rows.push_back(firstRow + row);
        }
        uint64_t columnCount = std::min<uint64_t>(result_.n, budget / rowCount);
        if (HasQuantisedWeights(problem_)) {
            const uint64_t weightsOfColumn = std::max<uint64_t>(uint64_t{result_.k} * problem_.groups.count, 1);
            columnCount = std::min(columnCount, std::max(kMaxWeights / weightsOfColumn, kFewestElements));
        }
        const std::vector<uint32_t> columns = SpreadIndices(result_.n, columnCount);
        for (uint32_t section = 0; section < SectionsOf(problem_); ++section) {
            for (const uint32_t column : columns) {
                sample.columns.push_back(section * result_.n + column);
            }
        }
    }

    void Check(const Sample& sample) {
        const bool roundsWeights = HasQuantisedWeights(problem_) && !problem_.IsScaled();  // fp8 holds each fp4.
        const std::vector<Sum> sums = roundsWeights
                                          ? ComputeWeightSums(problem_, operands_, sample, fusion_.weights, rounding_)
                                          : ComputeSums(problem_, operands_, sample);
        const size_t width = sample.columns.size() / SectionsOf(problem_);
        for (size_t i = 0; i < sample.rows.size(); ++i) {
            for (size_t j = 0; j < width; ++j) {
                const Sum* sum = &sums[i * sample.columns.size() + j];
                CheckElement(sample, sample.rows[i], sample.columns[j], *sum, problem_.isGated ? sum[width] : *sum);
            }
        }
    }

    Expected Scaled(const Sum& sum, const Sample& sample, uint32_t row, uint32_t column) const {
        const auto at = [&](const runtime::FusedOperand& operand, const uint8_t* data, uint32_t index) {
            return ElementAt(operand.type, data, sample.group * operand.groupStride + index);
        };
        Expected x = ExpectedSum(sum, SumTypeOf(problem_), sample.endK - sample.firstK);
        if (fusion_.rowScales.IsGiven()) {
            x = Times(x, {at(fusion_.rowScales, operands_.rowScales, row), 0, 0, false});
        }
        if (fusion_.columnScales.IsGiven()) {
            x = Times(x, {at(fusion_.columnScales, operands_.columnScales, column), 0, 0, false});
        }
        if (fusion_.offsets.IsGiven()) {
            x = AfterFusion(x, at(fusion_.offsets, operands_.offsets, column), Activation::None);
        }
        return x;
    }

    /// `second` is the sum in the other half of a gate.
    Expected Fused(const Sample& sample, uint32_t row, uint32_t column, const Sum& sum, const Sum& second) const {
        const uint64_t index = sample.group * fusion_.residualStride + uint64_t{row} * result_.n + column;
        const bool hasResidual = fusion_.residual != DataType::None;
        const double residual = hasResidual ? ElementAt(fusion_.residual, operands_.residual, index) : 0;
        const Activation activation = fusion_.activation;
        const DataType sumType = SumTypeOf(problem_);
        Expected x = Scaled(sum, sample, row, column);
        if (problem_.isGated) {
            x = Times(AfterFusion(x, 0, activation), Scaled(second, sample, row, result_.n + column));
            return AfterFusion(x, residual, Activation::None);
        }
        if (!hasResidual && activation == Activation::Relu && problem_.c.type == sumType) {
            x.value = Activated(Activation::Relu, x.value);  // Fixpipe adds no error.
            return x;
        }
        const bool isPlain =
            !hasResidual && activation == Activation::None && IsFloating(sumType) == IsFloating(problem_.c.type);
        return isPlain ? x : AfterFusion(x, residual, activation);
    }

    void CheckElement(const Sample& sample, uint32_t row, uint32_t column, const Sum& sum, const Sum& second) {
        const DataType type = problem_.c.type;
        const uint64_t index = sample.group * problem_.c.groupStride + uint64_t{row} * result_.n + column;
        const double got = ElementAt(type, operands_.c, index);
        const Expected expected = Fused(sample, row, column, sum, second);
        const bool isInteger = !IsFloating(SumTypeOf(problem_));
        const bool isClipped = type == DataType::I8 && (got == INT8_MAX || got == INT8_MIN);
        ++verdict_.checked;
        if (isInteger && (sum.HasOverflowed() || second.HasOverflowed())) {
            ++verdict_.saturated;
        } else if (std::isfinite(got - expected.value) && !isClipped) {
            verdict_.largestError = std::max(verdict_.largestError, std::abs(got - expected.value));
            const bool isWhole = isInteger && !IsFloating(fusion_.residual) && !fusion_.IsScaled() &&
                                 !problem_.isGated && fusion_.activation <= Activation::Relu;
            verdict_.rounded += isWhole && type == DataType::I32 && got != expected.value ? 1 : 0;
        }
        if (!IsAcceptable(got, expected, type)) {
            const bool isStacked = IsStacked(problem_.groups);
            verdict_.NoteWrong(
                {isStacked ? std::vector{sample.group, row, column} : std::vector{row, column}, got, expected.value});
        }
    }

    const Problem& problem_;
    const HostOperands& operands_;
    const Fusion& fusion_;
    const WeightRounding& rounding_;
    GemmCoord result_;
    Verdict verdict_;
};

}  // namespace

Verdict Verify(const Problem& problem, const HostOperands& operands, const Fusion& fusion,
               const WeightRounding& rounding) {
    return Verifier(problem, operands, fusion, rounding).Run();
}

}  // namespace cubekit::tool
