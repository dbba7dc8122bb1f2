// Gathered rows, scattered sums and rows quantised in the launch: the steps of a mixture of experts.
#include "tests/support/graph_case.hpp"
#include "tests/support/matrix_stack.hpp"

namespace cubekit::test::routing {
namespace {

struct LayerShape {
    uint32_t tokens;
    uint32_t experts;
    uint32_t top;
    uint32_t hidden;
    uint32_t inner;
    uint32_t spareRows = 0;  ///< Past the last group. Their entries of the index name no token.
    uint32_t cores = 0;
};

/// A W8A8 layer with SwiGLU, in two launches. The last expert is never chosen.
class Layer {
public:
    Layer(const LayerShape& shape, uint32_t seed)
        : s_(shape),
          random_(seed),
          rows_(s_.tokens * s_.top + s_.spareRows),
          x_({s_.tokens, s_.hidden}, 1, &random_),
          up_({s_.hidden, 2 * s_.inner}, s_.experts, &random_, seed % 2 == 0),
          down_({s_.inner, s_.hidden}, s_.experts, &random_, seed % 3 == 0),
          xScales_(Positive(s_.tokens, 0.01F)),
          upScales_(Positive(s_.experts * 2 * s_.inner, 0.02F / std::sqrt(static_cast<float>(s_.hidden)))),
          downScales_(Positive(s_.experts * s_.hidden, 0.01F)),
          router_(Positive(rows_, 0.5F)),
          sizes_(s_.experts),
          index_(rows_, -1),
          h_({rows_, s_.inner}, false, 3),
          hScales_(rows_, -1.0F),
          y_({s_.tokens, s_.hidden}, false, 1) {
        std::vector<std::pair<uint32_t, int32_t>> routes;
        for (uint32_t route = 0; route < s_.tokens * s_.top; ++route) {
            routes.emplace_back(random_() % (s_.experts - 1), route / s_.top);
        }
        std::sort(routes.begin(), routes.end());
        for (const auto& [expert, token] : routes) {
            ++sizes_[expert];
            index_[expertOf_.size()] = token;
            expertOf_.push_back(expert);
        }
    }

    Status Run() {
        const auto row = [](const auto& values, uint32_t length) {
            return MatrixView<std::remove_pointer_t<decltype(values.Data())>>{values.Data(), {1, length}};
        };
        const auto channels = [&](const Gm<float>& values, uint32_t n) {
            return PerColumn(Strided(row(values, n), s_.experts, n));
        };
        const auto index = row(index_, rows_);
        GemmOptions options = GroupedAlongM(row(sizes_, s_.experts));
        options.request.tiling.cores = s_.cores;
        const auto gated =
            SwiGlu(Acc{} * PerRow(GatherRows(row(xScales_, s_.tokens), index)) * channels(upScales_, 2 * s_.inner));
        const Status first = Gemm(device_, GatherRows(x_.View(), index), up_.View(),
                                  QuantizeRows(h_.View(), row(hScales_, rows_), gated), options);
        const auto weighted =
            Acc{} * PerRow(row(hScales_, rows_)) * channels(downScales_, s_.hidden) * PerRow(row(router_, rows_));
        return first ? Gemm(device_, h_.View(), down_.View(), ScatterAdd(y_.View(), index, weighted), options) : first;
    }

    /// The reference is in double throughout. A result may be off by what the rounding of the hidden rows brings.
    void Check() const {
        std::vector<double> y(size_t{s_.tokens} * s_.hidden);
        std::vector<double> fromStored(y.size());
        std::vector<double> bound(y.size(), 1e-9);
        for (uint32_t row = 0; row < expertOf_.size(); ++row) {
            const std::vector<double> hidden = HiddenRow(row);
            const double step =
                std::abs(*std::max_element(hidden.begin(), hidden.end(),
                                           [](double p, double q) { return std::abs(p) < std::abs(q); })) /
                127;
            ASSERT_NEAR(hScales_[row], step, 1e-5 * step) << "row " << row;
            for (uint32_t i = 0; i < s_.inner; ++i) {
                const double stored = h_.Value(row, i) * hScales_[row];
                ASSERT_NEAR(stored, hidden[i], 0.505 * step) << "row " << row << ", column " << i;
                for (uint32_t column = 0; column < s_.hidden; ++column) {
                    const uint32_t expert = expertOf_[row];
                    const double weight =
                        down_.Value(expert, i, column) * downScales_[expert * s_.hidden + column] * router_[row];
                    const size_t at = size_t{s_.hidden} * index_[row] + column;
                    y[at] += hidden[i] * weight;
                    fromStored[at] += stored * weight;
                    bound[at] += 0.505 * step * std::abs(weight);
                }
            }
        }
        for (size_t at = 0; at < y.size(); ++at) {
            const float got = y_.At(static_cast<uint32_t>(at / s_.hidden), static_cast<uint32_t>(at % s_.hidden));
            ASSERT_NEAR(got, y[at], bound[at]) << "element " << at;
            ASSERT_NEAR(got, fromStored[at], bound[at] / 1000) << "element " << at;
        }
        EXPECT_TRUE(h_.IsSlackIntact() && y_.IsSlackIntact());
        if (s_.spareRows != 0) {
            EXPECT_EQ(hScales_[rows_ - 1], -1.0F);
        }
    }

    std::vector<float> Result() const {
        std::vector<float> values;
        for (uint32_t at = 0; at < s_.tokens * s_.hidden; ++at) {
            values.push_back(y_.At(at / s_.hidden, at % s_.hidden));
        }
        return values;
    }

    int32_t& Token(uint32_t row) const { return index_[row]; }

private:
    std::vector<float> Positive(uint32_t count, float usual) {
        std::vector<float> values(count);
        std::generate(values.begin(), values.end(),
                      [&] { return usual * static_cast<float>(50 + random_() % 100) / 100; });
        return values;
    }

    std::vector<double> HiddenRow(uint32_t row) const {
        const auto token = static_cast<uint32_t>(index_[row]);
        const auto product = [&](uint32_t column) {
            double sum = 0;
            for (uint32_t i = 0; i < s_.hidden; ++i) {
                sum += x_.Value(0, token, i) * up_.Value(expertOf_[row], i, column);
            }
            return sum * xScales_[token] * upScales_[expertOf_[row] * 2 * s_.inner + column];
        };
        std::vector<double> hidden(s_.inner);
        for (uint32_t i = 0; i < s_.inner; ++i) {
            const double gate = product(i);
            hidden[i] = gate / (1 + std::exp(-gate)) * product(s_.inner + i);
        }
        return hidden;
    }

    Device device_;
    LayerShape s_;
    std::mt19937 random_;
    uint32_t rows_;
    Stack<int8_t> x_;
    Stack<int8_t> up_;
    Stack<int8_t> down_;
    Gm<float> xScales_;
    Gm<float> upScales_;
    Gm<float> downScales_;
    Gm<float> router_;
    Gm<int64_t> sizes_;
    Gm<int32_t> index_;
    std::vector<uint32_t> expertOf_;
    StoredMatrix<int8_t> h_;
    Gm<float> hScales_;
    StoredMatrix<float> y_;
};

void ExpectRightLayer(const LayerShape& shape, uint32_t seed) {
    SCOPED_TRACE(fmt::format("seed {}: {} tokens, hidden {}, inner {}", seed, shape.tokens, shape.hidden, shape.inner));
    testing::Emulation emulation(WithoutAutoSync());
    Layer layer(shape, seed);
    EXPECT_EQ(ToString(layer.Run()), "ok");
    ASSERT_THAT(emulation.Findings(), IsEmpty());
    layer.Check();
}

TEST(Routing, ALayerOfExpertsIsRightOnRaggedShapes) {
    for (uint32_t seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        const auto upTo = [&](uint32_t most) { return 1 + static_cast<uint32_t>(random() % most); };
        ExpectRightLayer({upTo(seed % 3 == 0 ? 2 : 30), 1 + upTo(5), upTo(3), upTo(200), upTo(100),
                          seed % 4 == 1 ? 5U : 0U, seed % 2 == 0 ? upTo(3) : 0},
                         seed);
    }
}

TEST(Routing, RowsMayBeLongerThanUbHolds) {
    ExpectRightLayer({2, 2, 2, 8, 9001}, 1);
    ExpectRightLayer({2, 2, 2, 33003, 4}, 2);
}

TEST(Routing, ACoreMayHaveMoreTokensAndRowsThanItKeepsTrackOf) {
    ExpectRightLayer({150, 3, 2, 9, 5, 0, 1}, 3);
    ExpectRightLayer({1, 3, 600, 9, 5, 0, 1}, 4);
}

TEST(Routing, TheSumHasTheSameBitsOnAnyCountOfCoresAndThreads) {
    const auto resultOn = [](uint32_t cores, uint32_t threads) {
        testing::Settings settings = UsualSettings();
        settings.threads = threads;
        const testing::Emulation emulation(settings);
        Layer layer({9, 5, 4, 70, 40, 0, cores}, 5);
        EXPECT_TRUE(layer.Run());
        return layer.Result();
    };
    EXPECT_EQ(resultOn(1, 1), resultOn(7, 3));
}

TEST(Routing, AnEntryThatNamesNoTokenStopsTheKernel) {
    for (const int32_t token : {-1, 9}) {
        const testing::Emulation emulation(UsualSettings());
        Layer layer({9, 3, 2, 32, 16}, 6);
        layer.Token(4) = token;
        ::testing::internal::CaptureStdout();
        const Status status = layer.Run();
        EXPECT_THAT(::testing::internal::GetCapturedStdout(),
                    HasSubstr(fmt::format("entry 4 of the row index is {}, and the matrix has 9 rows", token)));
        EXPECT_EQ(status.rule, Rule::LaunchFailed);
    }
}

std::vector<WeightMethod> WeightMethods() {
    if (detail::SplitsActivations(DataType::I8, DefaultArch::kValue.abilities)) {
        return {WeightMethod::Dequantise, WeightMethod::SplitActivations};
    }
    return {WeightMethod::Dequantise};
}

/// Products of halves by a 2 x 2 identity, so that a graph sees the rows of A.
class RoutedRows : public ::testing::Test {
protected:
    template <class Index>
    Status Scatter(const MatrixView<Index>& index, const MatrixView<half>& to, const GemmOptions& options = {}) {
        return Gemm(device, a, identity, ScatterAdd(to, index, Acc{}), options);
    }

    testing::Emulation emulation{WithoutAutoSync()};
    Device device;
    Matrix<half> a = device.Upload<half>(std::vector<float>{1, -2, 0, 0, 30, 40}, {3, 2});
    Matrix<half> identity = device.Upload<half>(std::vector<float>{1, 0, 0, 1}, {2, 2});
    Matrix<int64_t> picks = device.Upload<int64_t>(std::vector<int64_t>{2, 0, 2}, {3, 1});
    Matrix<half> y = device.Upload<half>(std::vector<float>(8, 7), {4, 2});
};

TEST_F(RoutedRows, ATokenWithNoRowGetsZeros) {
    ASSERT_TRUE(Scatter(picks, y));
    EXPECT_THAT(device.DownloadAs<float>(y), ElementsAre(0, 0, 0, 0, 31, 38, 0, 0));
}

TEST_F(RoutedRows, ABadEntryStopsAScatterBeforeItWrites) {
    ::testing::internal::CaptureStdout();
    EXPECT_EQ(Scatter(picks, {y.data, {2, 2}}).rule, Rule::LaunchFailed);
    EXPECT_THAT(::testing::internal::GetCapturedStdout(),
                HasSubstr("entry 0 of the row index is 2, and the matrix has 2 rows"));
    EXPECT_THAT(device.DownloadAs<float>(y), Each(7));
}

TEST_F(RoutedRows, ARowOfZerosHasTheScaleZero) {
    const auto q = device.Allocate<int8_t>({3, 2});
    const auto scales = device.Allocate<float>({3, 1});
    const auto factors = device.Upload<half>(std::vector<float>{0, 5, 127}, {3, 1});
    ASSERT_TRUE(Gemm(device, a, identity, QuantizeRows(q, scales, Acc{} * PerRow(GatherRows(factors, picks)))));
    EXPECT_THAT(device.Download(q), ElementsAre(64, -127, 0, 0, 95, 127));  // 63.5 rounds to even.
    EXPECT_THAT(device.Download(scales), ElementsAre(2, 0, 40));
}

TEST_F(RoutedRows, GatheredRowsServeAPlainProductAndQuantisedWeights) {
    const auto c = device.Allocate<float>({3, 2});
    ASSERT_TRUE(Gemm(device, GatherRows(a, picks), identity, c));
    EXPECT_THAT(device.Download(c), ElementsAre(30, 40, 1, -2, 30, 40));

    const auto swap = device.Upload<int8_t>(std::vector<int8_t>{0, 2, 2, 0}, {2, 2});
    for (const WeightMethod method : WeightMethods()) {
        GemmOptions options;
        options.weightMethod = method;
        ASSERT_TRUE(Gemm(device, GatherRows(a, picks), Dequantised(swap, WeightScale{0.5F}), c, options));
        EXPECT_THAT(device.Download(c), ::testing::Pointwise(::testing::FloatNear(0.03F), {40, 30, -2, 1, 40, 30}));
    }
    EXPECT_THAT(emulation.Findings(), IsEmpty());
}

TEST_F(RoutedRows, ExpertsWithQuantisedWeightsScatterAndQuantiseUnderBothMethods) {
    // Expert 0 swaps the columns, expert 1 has no rows, and expert 2 doubles them.
    const auto w = device.Upload<int8_t>(std::vector<int8_t>{0, 1, 1, 0, 9, 9, 9, 9, 2, 0, 0, 2}, {6, 2});
    const auto sizes = device.Upload<int64_t>(std::vector<int64_t>{2, 0, 1}, {1, 3});
    const auto q = device.Allocate<int8_t>({3, 2});
    const auto scales = device.Allocate<float>({3, 1});
    for (const WeightMethod method : WeightMethods()) {
        GemmOptions options = GroupedAlongM(sizes);
        options.weightMethod = method;
        ASSERT_TRUE(Gemm(device, GatherRows(a, picks), Dequantised(Stacked(w, 3)),
                         ScatterAdd(y, picks, QuantizeRows(q, scales, Acc{})), options));
        EXPECT_THAT(device.DownloadAs<float>(y),
                    ::testing::Pointwise(::testing::FloatNear(0.1F), {-2, 1, 0, 0, 100, 110, 0, 0}));
        EXPECT_THAT(device.Download(scales),
                    ::testing::Pointwise(::testing::FloatNear(1e-3F), {40.0F / 127, 2.0F / 127, 80.0F / 127}));
    }
    EXPECT_THAT(emulation.Findings(), IsEmpty());
}

TEST_F(RoutedRows, AreRefusedWhereTheyCannotWork) {
    const auto c = device.Allocate<float>({3, 2});
    const auto gather = [&](const MatrixView<half>& source, const MatrixView<int64_t>& index) {
        return Gemm(device, GatherRows(source, index), identity, c).rule;
    };
    EXPECT_EQ(gather({a.data, {3, 2}, 0, true}, picks), Rule::GatheredLayout);
    EXPECT_EQ(gather({a.data, {3, 2}, 1}, picks), Rule::Pitch);
    EXPECT_EQ(gather({nullptr, {3, 2}}, picks), Rule::NullOperand);
    EXPECT_EQ(gather(a, {picks.data, {3, 1}, 2}), Rule::IndexLayout);
    EXPECT_EQ(gather(a, {nullptr, {3, 1}}), Rule::NullOperand);
    EXPECT_EQ(gather(a, {picks.data, {2, 1}}), Rule::OutputRows);
    EXPECT_EQ(gather({reinterpret_cast<half*>(c.data), {3, 2}}, picks), Rule::Overlap);
    EXPECT_EQ(Scatter(MatrixView<int64_t>{picks.data, {2, 1}}, y).rule, Rule::IndexLength);
    EXPECT_EQ(Scatter(picks, {y.data, {2, 4}}).rule, Rule::GraphColumns);
    EXPECT_EQ(Scatter(picks, {reinterpret_cast<half*>(picks.data), {3, 2}}).rule, Rule::Overlap);
    EXPECT_EQ(Scatter(picks, y, GroupedAlongK(picks)).rule, Rule::WholeRows);
}

}  // namespace
}  // namespace cubekit::test::routing
