// Each operation of a graph against the C library, in double.
#include <algorithm>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// Results below the least normal float may be 0.
constexpr double kTiny = 1e-36;
constexpr double kFewUlps = 1e-6;

/// x sweeps -20 to 20, then every power of two, and y is x in another order.
class Operations : public ::testing::Test {
protected:
    Operations() {
        std::vector<float> values{0,      kInfinity, -kInfinity, 88,   -88,  89,  -89,
                                  127.5F, -128.5F,   255.5F,     0.5F, 1.5F, 2.5F};
        for (int exponent = -60; exponent < 128; ++exponent) {
            values.insert(values.end(), {std::ldexp(1.1F, exponent), std::ldexp(-1.3F, exponent)});
        }
        for (uint32_t i = 0; values.size() < kRows * size_t{kColumns}; ++i) {
            values.push_back(static_cast<float>(i) * 0.0157F - 20);
        }
        for (uint32_t i = 0; i < values.size(); ++i) {
            first.At(i / kColumns, i % kColumns) = values[i];
            second.At(i / kColumns, i % kColumns) = values[(i * 7 + 1) % values.size()];
        }
    }

    template <class Graph>
    void Expect(const Graph& graph, const std::function<double(double, double)>& function, double relative = kFewUlps,
                double absolute = kTiny) {
        const StoredMatrix<float> out = test.Output<float>();
        ASSERT_TRUE(test.Runs(Store(out.View(), graph)));
        EXPECT_TRUE(Holds(
            out, [&](uint32_t r, uint32_t c) { return function(first.At(r, c), second.At(r, c)); }, relative,
            absolute));
    }

    static constexpr uint32_t kRows = 29;
    static constexpr uint32_t kColumns = 101;
    GraphCase<> test{{kRows, kColumns, 1}};
    StoredMatrix<float> first = test.Output<float>();
    StoredMatrix<float> second = test.Output<float>();
    VisitorAuxLoad<DataType::F32> x = Load(first.View());
    VisitorAuxLoad<DataType::F32> y = Load(second.View());
};

TEST_F(Operations, Arithmetic) {
    Expect(
        x + y, [](double p, double q) { return p + q; }, 0);
    Expect(
        x - y, [](double p, double q) { return p - q; }, 0);
    Expect(
        x * y, [](double p, double q) { return p * q; }, 0);
    Expect(
        x / y, [](double p, double q) { return p / q; }, 0);
}

TEST_F(Operations, NumbersOnEitherSide) {
    Expect(
        0.25 * -(x - 3), [](double p, double) { return (3 - p) / 4; }, 0);
    Expect(2 / (1 - x), [](double p, double) { return 2 / (1 - p); });
}

TEST_F(Operations, Extremes) {
    Expect(
        Maximum(x, y), [](double p, double q) { return std::max(p, q); }, 0);
    Expect(
        Minimum(x, y), [](double p, double q) { return std::min(p, q); }, 0);
    Expect(
        Clamp(x, -1.5, 6), [](double p, double) { return std::clamp(p, -1.5, 6.0); }, 0);
    Expect(
        LeakyRelu(x, 0.125F), [](double p, double) { return p < 0 ? p / 8 : p; }, 0);
}

TEST_F(Operations, ElementaryFunctions) {
    Expect(Exp(x), [](double p, double) { return std::exp(p); });
    Expect(Ln(x), [](double p, double) { return std::log(p); });
    Expect(Sqrt(Abs(x)), [](double p, double) { return std::sqrt(std::abs(p)); });
}

double Gated(double p, double gate) { return gate == 0 ? 0 : p * gate; }
double Logistic(double p) { return 1 / (1 + std::exp(-p)); }

TEST_F(Operations, ActivationsByNameAndAtRunTime) {
    const auto expectBoth = [&](Activation activation, const auto& named, double (*function)(double), double relative,
                                double absolute) {
        SCOPED_TRACE(static_cast<int>(activation));
        const auto unary = [&](double p, double) { return function(p); };
        Expect(named, unary, relative, absolute);
        Expect(Activate(activation, x), unary, relative, absolute);
    };
    expectBoth(
        Activation::None, x, [](double p) { return p; }, 0, 0);
    expectBoth(
        Activation::Relu, Relu(x), [](double p) { return std::max(p, 0.0); }, 0, 0);
    expectBoth(Activation::Sigmoid, Sigmoid(x), Logistic, kFewUlps, kTiny);
    expectBoth(
        Activation::Silu, Silu(x), [](double p) { return Gated(p, Logistic(p)); }, kFewUlps, kTiny);
    expectBoth(
        Activation::Tanh, Tanh(x), [](double p) { return std::tanh(p); }, kFewUlps, 0);
    expectBoth(
        Activation::Gelu, Gelu(x), [](double p) { return Gated(p, std::erfc(-p / std::sqrt(2.0)) / 2); }, kFewUlps,
        3e-7);
    expectBoth(
        Activation::GeluTanh, GeluTanh(x),
        [](double p) { return Gated(p, (1 + std::tanh(std::sqrt(2 / M_PI) * (p + 0.044715 * p * p * p))) / 2); },
        kFewUlps, 1e-7);
}

TEST_F(Operations, AnUnknownActivationIsRefused) {
    EXPECT_THAT(test.Runs(Store(second.View(), Activate(static_cast<Activation>(9), x))).message(),
                ::testing::HasSubstr("there is no activation 9"));
}

TEST_F(Operations, CastsRoundToEvenAndIntegersSaturate) {
    const auto whole = [](double low, double high) {
        return [=](double p, double) { return std::clamp(std::nearbyint(p), low, high); };
    };
    Expect(CastTo<int8_t>(x), whole(-128, 127), 0);
    Expect(CastTo<uint8_t>(x), whole(0, 255), 0);
    Expect(CastTo<int32_t>(x), whole(INT32_MIN, INT32_MAX), 0);
    Expect(
        CastTo<bfloat16_t>(x), [](double p, double) { return RoundToBits(p, 8); }, 0);
    Expect(
        CastTo<half>(Clamp(x, 0.001, 60000)),
        [](double p, double) { return RoundToBits(std::clamp(p, 0.001, 60000.0), 11); }, 0);
    Expect(
        Quantize<int8_t>(x, 4, -3), [&](double p, double q) { return whole(-128, 127)(4 * p - 3, q); }, 0);
}

struct Hypotenuse {
    static constexpr uint32_t kTemps = 1;

    void operator()(const VectorOps& v, const Values& out, const Values& p, const Values& q) const {
        v.Mul(out, p, p);
        v.Mul(v.Temp(0), q, q);
        v.Add(out, out, v.Temp(0));
        v.Sqrt(out, out);
    }
};

TEST_F(Operations, TheUsersOwn) {
    Expect(Apply(Hypotenuse{}, Clamp(x, -1e9, 1e9), 3),
           [](double p, double) { return std::hypot(std::clamp(p, -1e9, 1e9), 3); });
}

}  // namespace
}  // namespace cubekit::test
