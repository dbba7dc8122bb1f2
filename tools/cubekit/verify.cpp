#include "tools/cubekit/verify.hpp"
#include "cubekit/config/buffer_use.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

namespace cubekit::tool {
namespace {

constexpr uint64_t kMaxProducts = uint64_t{1} << 27;
constexpr uint64_t kMaxElements = uint64_t{1} << 21;
constexpr uint64_t kFewestElements = 16;

struct Format {
    int mantissaBits;
    int exponentBits;

    int Bias() const { return (1 << (exponentBits - 1)) - 1; }
    double Rounding() const { return std::ldexp(1.0, -mantissaBits - 1); }
    double Smallest() const { return std::ldexp(1.0, 1 - Bias() - mantissaBits); }
    double Largest() const { return std::ldexp(2 - 2 * Rounding(), Bias()); }

    double Decode(uint32_t bits) const {
        const uint32_t mantissa = bits & ((1U << mantissaBits) - 1);
        const auto exponent = static_cast<int>(bits >> mantissaBits & ((1U << exponentBits) - 1));
        double magnitude = std::ldexp(mantissa + (exponent != 0 ? 1U << mantissaBits : 0),
                                      std::max(exponent, 1) - Bias() - mantissaBits);
        if (exponent == (1 << exponentBits) - 1) {
            magnitude = mantissa == 0 ? INFINITY : NAN;
        }
        return (bits >> (mantissaBits + exponentBits)) != 0 ? -magnitude : magnitude;
    }
};

Format FormatOf(DataType type) {
    return type == DataType::F16 ? Format{10, 5} : type == DataType::BF16 ? Format{7, 8} : Format{23, 8};
}

double ElementAt(DataType type, const uint8_t* data, uint64_t index) {
    if (type == DataType::I4) {
        return ((data[index / 2] >> (index % 2 * 4) & 15) ^ 8) - 8;
    }
    uint32_t bits = 0;
    std::memcpy(&bits, data + BytesOf(type, index), BytesOf(type));
    if (IsFloating(type)) {
        return FormatOf(type).Decode(bits);
    }
    return type == DataType::I8 ? static_cast<int8_t>(bits) : static_cast<int32_t>(bits);
}

/// One index from each of `count` equal stretches, with both ends.
std::vector<uint32_t> SpreadIndices(uint32_t extent, uint64_t count) {
    std::mt19937_64 random(extent);
    std::vector<uint32_t> indices(count);
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t begin = i * extent / count;
        const uint64_t end = (i + 1) * extent / count;
        indices[i] = static_cast<uint32_t>(i == 0           ? begin
                                           : i + 1 == count ? end - 1
                                                            : begin + random() % (end - begin));
    }
    return indices;
}

struct Sum {
    double value = 0;
    double magnitudes = 0;  ///< Of the finite terms.
    double partials = 0;    ///< Of the running sums, each of which a float accumulator rounds.
    double lowest = 0;      ///< Of the running sums.
    double highest = 0;

    void Add(double term) {
        value += term;
        magnitudes += std::isfinite(term) ? std::abs(term) : 0;
        partials += std::abs(value);
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
    }

    /// The most that a saturating 32-bit accumulator can have dropped at each end of its range.
    double ExcessAbove() const { return std::max(highest - INT32_MAX, 0.0); }
    double ExcessBelow() const { return std::max(INT32_MIN - lowest, 0.0); }
};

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

/// An element before it is rounded to the output's type: its value, and how far the chip may be below and above.
struct Expected {
    double value;
    double below;
    double above;
    bool mayOverflow;  ///< Finite terms that overflow a float can give any infinity, or NaN.
};

Expected ExpectedSum(const Sum& sum, const Problem& problem) {
    if (!IsFloating(problem.a.type)) {
        // Each Mmad saturates, so a sum that leaves the range and comes back depends on how K is cut.
        return {sum.value, sum.ExcessAbove(), sum.ExcessBelow(), false};
    }
    // `partials` bounds a sum taken in order of K. The second term leaves room for any other order.
    const Format accumulator = FormatOf(DataType::F32);
    const double k = problem.shape.k;
    const double summing =
        accumulator.Rounding() * (1.01 * sum.partials + 2 * std::sqrt(k) * sum.magnitudes) + k * accumulator.Smallest();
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

bool IsAcceptable(double got, const Expected& expected, DataType type) {
    const double value = expected.value;
    if (!IsFloating(type)) {
        const double highest = type == DataType::I8 ? INT8_MAX : INT32_MAX;
        const auto stored = [&](double x) {
            return std::isnan(x) ? 0 : std::clamp(std::nearbyint(x), -highest - 1, highest);
        };
        return std::isfinite(value) ? got >= stored(value - expected.below) && got <= stored(value + expected.above)
                                    : got == stored(value);
    }
    if (!std::isfinite(value)) {
        return std::isnan(got) ? std::isnan(value) || expected.mayOverflow : got == value;
    }
    const Format output = FormatOf(type);
    const double error = std::max(expected.below, expected.above);
    if (!std::isfinite(got)) {
        return (std::abs(value) + error >= output.Largest() && got * value > 0) || expected.mayOverflow;
    }
    return std::abs(got - value) <= error + output.Rounding() * (std::abs(value) + error) + output.Smallest();
}

std::vector<Sum> ComputeSums(const Problem& problem, const HostOperands& operands, const std::vector<uint32_t>& rows,
                             const std::vector<uint32_t>& columns) {
    const GemmCoord shape = problem.shape;
    std::vector<Sum> sums(rows.size() * columns.size());
    for (size_t i = 0; problem.bias != DataType::None && i < sums.size(); ++i) {
        sums[i].Add(ElementAt(problem.bias, operands.bias, columns[i % columns.size()]));
    }
    const detail::StridedMatrix storedB = MatrixOf(detail::Side::B, problem.shape, problem.b);
    std::vector<double> b(columns.size());
    for (uint64_t k = 0; k < shape.k; ++k) {
        std::transform(columns.begin(), columns.end(), b.begin(), [&](uint64_t column) {
            return ElementAt(problem.b.type, operands.b, storedB.Offset(k, column));
        });
        Sum* sum = sums.data();
        for (const uint64_t row : rows) {
            const double a =
                ElementAt(problem.a.type, operands.a, problem.a.transposed ? k * shape.m + row : row * shape.k + k);
            for (const double factor : b) {
                (sum++)->Add(a * factor);
            }
        }
    }
    return sums;
}

}  // namespace

Verdict Verify(const Problem& problem, const HostOperands& operands, const Fusion& fusion) {
    const GemmCoord shape = problem.shape;
    if (shape.m == 0 || shape.n == 0) {
        return {};
    }
    const uint64_t budget = std::clamp(kMaxProducts / std::max(shape.k, 1U), kFewestElements, kMaxElements);
    const auto side = static_cast<uint64_t>(std::sqrt(static_cast<double>(budget)));
    const uint64_t rowCount = std::min<uint64_t>(shape.m, std::max(side, budget / shape.n));
    const std::vector<uint32_t> rows = SpreadIndices(shape.m, rowCount);
    const std::vector<uint32_t> columns = SpreadIndices(shape.n, std::min<uint64_t>(shape.n, budget / rowCount));
    const std::vector<Sum> sums = ComputeSums(problem, operands, rows, columns);

    Verdict verdict;
    for (const uint32_t row : rows) {
        for (const uint32_t column : columns) {
            const Sum& sum = sums[verdict.checked++];
            const uint64_t index = uint64_t{row} * shape.n + column;
            const double got = ElementAt(problem.c.type, operands.c, index);
            Expected expected = ExpectedSum(sum, problem);
            if (fusion.residual != DataType::None) {
                expected =
                    AfterFusion(expected, ElementAt(fusion.residual, operands.residual, index), fusion.activation);
            } else if (fusion.activation == Activation::Relu && problem.c.type == AccumulatorOf(problem.a.type)) {
                expected.value = Activated(Activation::Relu, expected.value);  // Fixpipe adds no error.
            } else if (fusion.activation != Activation::None ||
                       IsFloating(problem.a.type) != IsFloating(problem.c.type)) {
                expected = AfterFusion(expected, 0, fusion.activation);
            }
            const bool isClipped = problem.c.type == DataType::I8 && (got == INT8_MAX || got == INT8_MIN);
            if (!IsFloating(problem.a.type) && sum.ExcessAbove() + sum.ExcessBelow() > 0) {
                ++verdict.saturated;
            } else if (std::isfinite(got - expected.value) && !isClipped) {
                verdict.largestError = std::max(verdict.largestError, std::abs(got - expected.value));
                const bool isWhole = !IsFloating(problem.a.type) && !IsFloating(fusion.residual) &&
                                     fusion.activation <= Activation::Relu;
                verdict.rounded += isWhole && problem.c.type == DataType::I32 && got != expected.value ? 1 : 0;
            }
            if (!IsAcceptable(got, expected, problem.c.type) && verdict.wrong++ == 0) {
                verdict.first = Mismatch{row, column, got, expected.value};
            }
        }
    }
    return verdict;
}

}  // namespace cubekit::tool
