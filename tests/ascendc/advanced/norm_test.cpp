#include "tests/support/advanced_test.hpp"

namespace cubekit::test::norms {
namespace {

using namespace AscendC;

constexpr double kEpsilon = 0.125;

/// The mean and the variance of each of `sets` sets of `size` values.
struct Statistics {
    Statistics(uint32_t sets, uint32_t size, const std::function<double(uint32_t, uint32_t)>& at)
        : mean(Series(sets, [&](uint32_t r) { return SumOver(size, [&](uint32_t i) { return at(r, i); }) / size; })),
          variance(Series(sets,
                          [&](uint32_t r) {
                              return SumOver(size, [&](uint32_t i) { return std::pow(at(r, i) - mean[r], 2); }) / size;
                          })),
          rstd(Series(sets, [&](uint32_t r) { return 1 / std::sqrt(variance[r] + kEpsilon); })) {}

    double Standardised(uint32_t set, double x) const { return (x - mean[set]) * rstd[set]; }

    Numbers mean;
    Numbers variance;
    Numbers rstd;
};

/// Rows of `n` values, padded to `h`.
template <class T>
struct RowCase {
    RowCase(UbArena& arena, Draws& draws)
        : ub(arena),
          m(draws.Between(1, 9)),
          n(draws.Between(1, 150)),
          h(Up(n, kC0<T>)),
          x(draws.Uniform<T>(m * h, -3, 5)),
          other(draws.Uniform<T>(m * h, -1, 1)),
          gamma(draws.Uniform<T>(h, -2, 2)),
          beta(draws.Uniform<T>(h, -2, 2)),
          y(ub.Out<T>(m * h)) {}

    Statistics StatisticsOf(const Numbers& values) const {
        return {m, n, [&](uint32_t r, uint32_t c) { return values[r * h + c]; }};
    }

    ::testing::AssertionResult Gives(const std::function<double(uint32_t, uint32_t)>& element, double slack = 1) const {
        return IsClose(Take(y), Tabulate(m, h, [&](uint32_t r, uint32_t c) { return c < n ? element(r, c) : kAny; }),
                       slack * kTolerance<T>);
    }

    ::testing::AssertionResult GivesNormOf(const Numbers& values) const {
        const Statistics s = StatisticsOf(values);
        return Gives([&](uint32_t r, uint32_t c) { return s.Standardised(r, values[r * h + c]) * gamma[c] + beta[c]; });
    }

    LocalTensor<T> In(const Numbers& values) const { return ub.In<T>(values); }

    UbArena& ub;
    uint32_t m;
    uint32_t n;
    uint32_t h;
    Numbers x;
    Numbers other;
    Numbers gamma;
    Numbers beta;
    LocalTensor<T> y;
};

template <class T>
void CheckRowNorms(UbArena& ub, Draws& draws) {
    const RowCase<T> t(ub, draws);
    const Statistics s = t.StatisticsOf(t.x);
    const auto mean = ub.Out<T>(t.m);
    const auto variance = ub.Out<T>(t.m);
    TmpSize size;

    LayerNormTiling layer;
    GetLayerNormMaxMinTmpSize(ShapeOf(1, t.m, t.h, t.n), sizeof(T), false, size.most, size.least);
    GetLayerNormNDTilingInfo(ShapeOf(1, t.m, t.h, t.n), size.least, sizeof(T), false, layer);
    LayerNorm(t.y, mean, variance, t.In(t.x), t.In(t.gamma), t.In(t.beta), size.Take(ub, false), kEpsilon, layer);
    EXPECT_TRUE(t.GivesNormOf(t.x));
    EXPECT_TRUE(IsClose(Peek(mean), s.mean, kTolerance<T>));
    EXPECT_TRUE(IsClose(Peek(variance), s.variance, kTolerance<T>));

    DeepNormTiling deep;
    ASSERT_TRUE(
        GetDeepNormTilingInfo(ShapeOf(t.m, 1, t.h), ShapeOf(t.m, 1, t.n), size.least, sizeof(T), false, false, deep));
    DeepNorm(t.y, mean, variance, t.In(t.x), t.In(t.other), t.In(t.beta), t.In(t.gamma), size.Take(ub, false), 0.5F,
             kEpsilon, deep);
    EXPECT_TRUE(t.GivesNormOf(Series(t.m * t.h, [&](uint32_t i) { return t.x[i] / 2 + t.other[i]; })));

    RmsNormTiling rms;
    ASSERT_TRUE(GetRmsNormMaxMinTmpSize(ShapeOf(1, t.m, t.h), sizeof(T), size.most, size.least));
    ASSERT_TRUE(GetRmsNormTilingInfo(ShapeOf(1, t.m, t.h), ShapeOf(1, t.m, t.n), size.least, sizeof(T), rms));
    RmsNorm(t.y, t.In(t.x), t.In(t.gamma), size.Take(ub, false), kEpsilon, rms);
    EXPECT_TRUE(t.Gives([&](uint32_t r, uint32_t c) {
        return t.x[r * t.h + c] * t.gamma[c] / std::sqrt(s.variance[r] + s.mean[r] * s.mean[r] + kEpsilon);
    }));

    const auto means = ub.Out<float>(t.m);
    const auto rstd = ub.Out<float>(t.m);
    GetLayerNormMaxMinTmpSize(ShapeOf(t.m, t.n), sizeof(T), false, true, false, size.most, size.least);
    LayerNorm(t.y, means, rstd, t.In(t.x), ub.In<float>(t.gamma), ub.In<float>(t.beta), kEpsilon, size.Take(ub, false),
              {t.m, t.n, t.h}, {});
    EXPECT_TRUE(t.GivesNormOf(t.x));
    EXPECT_TRUE(IsClose(Take(rstd), s.rstd, 1e-5));

    GetNormalizeMaxMinTmpSize(ShapeOf(t.m, t.n), sizeof(T), sizeof(T), false, true, false, size.most, size.least);
    Normalize<T, T, false, NLCFG_NOBETA>(t.y, rstd, means, ub.In<float>(s.variance), t.In(t.x), t.In(t.gamma), {},
                                         size.Take(ub, false), kEpsilon, {t.m, t.n, t.h});
    EXPECT_TRUE(t.Gives([&](uint32_t r, uint32_t c) { return s.Standardised(r, t.x[r * t.h + c]) * t.gamma[c]; }));
    EXPECT_TRUE(IsClose(Take(rstd), s.rstd, 1e-5));
}

/// The expected gradient is the textbook's form, which the reference's equals when given the true statistics.
template <class T>
void CheckNormGradients(UbArena& ub, Draws& draws) {
    const RowCase<T> t(ub, draws);
    const Statistics s = t.StatisticsOf(t.x);
    const auto standard = [&](uint32_t r, uint32_t c) { return s.Standardised(r, t.x[r * t.h + c]); };
    const auto scaled = [&](uint32_t r, uint32_t c) { return t.other[r * t.h + c] * t.gamma[c]; };
    const auto dy = t.In(t.other);
    const auto x = t.In(t.x);
    const ge::Shape shape = ShapeOf(t.m, 1, t.h, t.n);
    TmpSize size;
    LayerNormGradTiling tiling;
    GetLayerNormGradMaxMinTmpSize(shape, sizeof(T), false, size.most, size.least);
    GetLayerNormGradNDTilingInfo(shape, size.least, sizeof(T), false, tiling);
    LayerNormGrad(t.y, x, dy, x, t.In(s.variance), t.In(s.mean), t.In(t.gamma), size.Take(ub, false), kEpsilon, tiling);
    const auto gradient = [&](uint32_t r, uint32_t c) {
        const double along =
            SumOver(t.n, [&](uint32_t i) { return scaled(r, i) * (1 + standard(r, i) * standard(r, c)); });
        return s.rstd[r] * (scaled(r, c) - along / t.n);
    };
    EXPECT_TRUE(t.Gives(gradient, 2));

    LayerNormGradBetaTiling betaTiling;
    GetLayerNormGradBetaMaxMinTmpSize(shape, sizeof(T), false, size.most, size.least);
    GetLayerNormGradBetaNDTilingInfo(shape, size.least, sizeof(T), false, betaTiling);
    const auto dGamma = ub.Out<T>(t.h);
    const auto dBeta = ub.Out<T>(t.h);
    LayerNormGradBeta(dGamma, dBeta, x, dy, size.Take(ub, false), betaTiling);
    const auto columnSums = [&](bool weighs) {
        return Series(t.h, [&](uint32_t c) {
            return SumOver(t.m, [&](uint32_t r) { return t.other[r * t.h + c] * (weighs ? standard(r, c) : 1); });
        });
    };
    EXPECT_TRUE(IsClose(Peek(dGamma), columnSums(true), 4 * kTolerance<T>));
    EXPECT_TRUE(IsClose(Peek(dBeta), columnSums(false), kTolerance<T>));
}

template <class T>
void CheckBatchAndGroupNorms(UbArena& ub, Draws& draws) {
    const Numbers x = draws.Uniform<T>(12 * 16, -3, 5);
    const Numbers gamma = draws.Uniform<T>(12, -2, 2);
    const Numbers beta = draws.Uniform<T>(12, -2, 2);
    const auto y = ub.Out<T>(12 * 16);
    const auto mean = ub.Out<T>(16);
    const auto variance = ub.Out<T>(16);
    TmpSize size;

    BatchNormTiling batch;
    const ge::Shape shape = ShapeOf(12, 2, 8);
    ASSERT_TRUE(GetBatchNormMaxMinTmpSize(shape, shape, sizeof(T), false, size.most, size.least));
    ASSERT_TRUE(GetBatchNormNDTilingInfo(shape, shape, size.least, sizeof(T), false, batch));
    BatchNorm(y, mean, variance, ub.In<T>(x), ub.In<T>(gamma), ub.In<T>(beta), size.Take(ub, false), kEpsilon, batch);
    const Statistics columns(16, 12, [&](uint32_t c, uint32_t r) { return x[r * 16 + c]; });
    EXPECT_TRUE(IsClose(
        Take(y),
        Tabulate(12, 16,
                 [&](uint32_t r, uint32_t c) { return columns.Standardised(c, x[r * 16 + c]) * gamma[r] + beta[r]; }),
        kTolerance<T>));
    EXPECT_TRUE(IsClose(Take(mean), columns.mean, kTolerance<T>));
    EXPECT_TRUE(IsClose(Take(variance), columns.variance, kTolerance<T>));

    GroupNormTiling group;
    GetGroupNormMaxMinTmpSize(ShapeOf(2, 6, 3, 5), sizeof(T), false, 2, size.most, size.least);
    GetGroupNormNDTilingInfo(ShapeOf(2, 6, 3, 5), size.least, sizeof(T), false, 2, group);
    GroupNorm(y, mean, variance, ub.In<T>(x), ub.In<T>(gamma), ub.In<T>(beta), size.Take(ub, false), kEpsilon, group);
    const Statistics groups(4, 45, [&](uint32_t g, uint32_t i) { return x[(3 * g + i / 15) * 16 + i % 15]; });
    EXPECT_TRUE(IsClose(
        Take(y),
        Tabulate(12, 16,
                 [&](uint32_t r, uint32_t c) {
                     return c == 15 ? kAny : groups.Standardised(r / 3, x[r * 16 + c]) * gamma[r % 6] + beta[r % 6];
                 }),
        kTolerance<T>));
    EXPECT_TRUE(IsClose(Take(variance), ThenKept(groups.variance, 16), kTolerance<T>));
}

void ForEachDraw(void (*ofFloat)(UbArena&, Draws&), void (*ofHalf)(UbArena&, Draws&)) {
    Draws draws(18);
    for (int i = 0; i < 8; ++i) {
        RunInUb([&](UbArena& ub) { (i % 2 == 0 ? ofFloat : ofHalf)(ub, draws); });
    }
}

TEST(AdvancedNorm, RowsAreNormalisedWithoutTheirPadding) { ForEachDraw(CheckRowNorms<float>, CheckRowNorms<half>); }
TEST(AdvancedNorm, GradientsAreThoseOfLayerNorm) { ForEachDraw(CheckNormGradients<float>, CheckNormGradients<half>); }
TEST(AdvancedNorm, BatchesAndGroupsAreNormalised) {
    ForEachDraw(CheckBatchAndGroupNorms<float>, CheckBatchAndGroupNorms<half>);
}

TEST(AdvancedNorm, WelfordGivesTheStatisticsOfAllTheParts) {
    static constexpr WelfordUpdateConfig kInPlace = {true};
    for (const uint32_t last : {32, 11}) {
        RunInUb([&](UbArena& ub) {
            const uint32_t count = 64 + last;
            const Numbers x = Draws(19).Uniform<half>(96, -3, 5);
            const auto src = ub.In<half>(x);
            LocalTensor<float> means[] = {ub.In<float>(Numbers(32, 0)), ub.Out<float>(32)};
            LocalTensor<float> squares[] = {ub.In<float>(Numbers(32, 0)), ub.Out<float>(32)};
            for (uint32_t i = 1; i <= 3; ++i) {
                WelfordUpdate<half, float, false, kInPlace>(means[i % 2], squares[i % 2], means[1 - i % 2],
                                                            squares[1 - i % 2], src[32 * (i - 1)],
                                                            {1, 32, i == 3 ? last : 32, 1.0F / static_cast<float>(i)});
            }
            const Statistics s(1, count, [&](uint32_t, uint32_t i) { return x[i]; });
            const auto mean = ub.Out<float>(1);
            const auto variance = ub.Out<float>(1);
            const WelfordFinalizePara para{3, 32, 3, last, 2, 32 - last, 1.0F / 32, 1.0F / static_cast<float>(count)};
            WelfordFinalize(mean, variance, means[1], squares[1], para);
            EXPECT_TRUE(IsClose({Take(mean)[0], Take(variance)[0]}, {s.mean[0], s.variance[0]}, 1e-5));
            const auto counts = ub.In<int32_t>(Series(32, [&](uint32_t i) { return i < last ? 3 : 2; }));
            WelfordFinalize(mean, variance, means[1], squares[1], counts, para);
            EXPECT_TRUE(IsClose({Take(mean)[0], Take(variance)[0]}, {s.mean[0], s.variance[0]}, 1e-5));
        });
    }
}

TEST(AdvancedNorm, ATilingFunctionSaysWhyItDeclines) {
    RmsNormTiling tiling;
    ::testing::internal::CaptureStderr();
    EXPECT_FALSE(GetRmsNormTilingInfo(ShapeOf(1, 8, 64), ShapeOf(1, 8, 64), 100, 4, tiling));
    EXPECT_FALSE(GetRmsNormTilingInfo(ShapeOf(1, 7, 64), ShapeOf(1, 7, 64), 10000, 4, tiling, true));
    EXPECT_THAT(
        ::testing::internal::GetCapturedStderr(),
        ::testing::ContainsRegex("GetRmsNormTilingInfo: the temporary space.*GetRmsNormTilingInfo: a basic block"));
}

}  // namespace
}  // namespace cubekit::test::norms
