#include "tests/support/advanced_test.hpp"

namespace cubekit::test::softmax {
namespace {

using namespace AscendC;

constexpr SoftmaxConfig kDense = {false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

/// Random rows with padding, and their statistics.
template <class T>
struct Scores {
    Scores(Draws& draws, uint32_t rows, uint32_t valid, bool nz = false)
        : m(rows), n(valid), k(Up(valid, nz ? 16 : kC0<T>)), isNz(nz), x(draws.Uniform<T>(m * k, -6, 6)) {}

    double At(uint32_t r, uint32_t c) const { return x[isNz ? c / 16 * m * 16 + r * 16 + c % 16 : r * k + c]; }

    double Max(uint32_t r) const {
        const Numbers row = Series(n, [&](uint32_t c) { return At(r, c); });
        return *std::max_element(row.begin(), row.end());
    }

    double Sum(uint32_t r, double max) const {
        return SumOver(n, [&](uint32_t c) { return std::exp(At(r, c) - max); });
    }

    /// `rowOf(r)` gives the function of a row's columns.
    Numbers Expected(const std::function<std::function<double(uint32_t)>(uint32_t)>& rowOf) const {
        Numbers all(x.size(), kAny);
        for (uint32_t r = 0; r < m; ++r) {
            const auto element = rowOf(r);
            for (uint32_t c = 0; c < n; ++c) {
                all[isNz ? c / 16 * m * 16 + r * 16 + c % 16 : r * k + c] = element(c);
            }
        }
        return all;
    }

    Numbers Exponentials(const Numbers& max, const Numbers& divisor) const {
        return Expected(
            [&](uint32_t r) { return [&, r](uint32_t c) { return std::exp(At(r, c) - max[r]) / divisor[r]; }; });
    }

    Numbers Maxima() const {
        return Series(m, [&](uint32_t r) { return Max(r); });
    }
    Numbers Sums(const Numbers& max) const {
        return Series(m, [&](uint32_t r) { return Sum(r, max[r]); });
    }
    SoftMaxShapeInfo Info() const { return {m, k, m, n}; }

    uint32_t m;
    uint32_t n;
    uint32_t k;
    bool isNz;
    Numbers x;
};

Numbers Repeated(const Numbers& values, uint32_t times) {
    return Tabulate(static_cast<uint32_t>(values.size()), times, [&](uint32_t r, uint32_t) { return values[r]; });
}

template <class T, class S, bool kIsNz>
void CheckSoftMax(Draws& draws, uint32_t rows, uint32_t columns) {
    SCOPED_TRACE(::testing::Message() << rows << " x " << columns);
    const Scores<T> s(draws, rows, columns, kIsNz);
    RunInUb([&](UbArena& ub) {
        const TmpSize size{GetSoftMaxMaxTmpSize(ShapeOf(s.m, s.k), sizeof(S), false),
                           GetSoftMaxMinTmpSize(ShapeOf(s.m, s.k), sizeof(S), false)};
        const auto tmp = size.Take(ub, size.most < 60000 && draws.Flip());
        const auto x = ub.In<T>(s.x);
        const auto y = ub.Out<T>(s.m * s.k);
        const auto sum = ub.Out<S>(s.m * kC0<S>);
        const auto max = ub.Out<S>(s.m * kC0<S>);
        const Numbers maxima = s.Maxima();
        const Numbers expected = s.Exponentials(maxima, s.Sums(maxima));
        SoftMax<T, false, false, kIsNz>(y, sum, max, x, tmp, {}, s.Info());
        EXPECT_TRUE(IsClose(Take(y), expected, kTolerance<T>, 1e-3));
        EXPECT_EQ(Peek(max), Repeated(maxima, kC0<S>));
        EXPECT_TRUE(IsClose(Peek(sum), Repeated(s.Sums(maxima), kC0<S>), kTolerance<S>));
        SimpleSoftMax<T, false, false, kIsNz>(x, sum, max, x, tmp, {}, s.Info());
        EXPECT_TRUE(IsClose(Peek(x), expected, 2 * kTolerance<T>, 1e-3));
    });
}

TEST(AdvancedSoftmax, RowsOfAnyShapeInNdAndNz) {
    Draws draws(3);
    for (int i = 0; i < 4; ++i) {
        CheckSoftMax<float, float, false>(draws, draws.Between(1, 20), draws.Between(1, 300));
        CheckSoftMax<half, half, false>(draws, draws.Between(1, 20), draws.Between(1, 300));
        CheckSoftMax<half, float, true>(draws, 16, draws.Between(1, 100));
        CheckSoftMax<float, float, true>(draws, 32, draws.Between(1, 100));
    }
    CheckSoftMax<float, float, false>(draws, 2, 2100);  // A row is longer than a repeat's stride can be.
    CheckSoftMax<float, float, false>(draws, 300, 7);   // More rows than repeats.
}

TEST(AdvancedSoftmax, TheShapeComesFromTheConfigTheTensorOrTheTiling) {
    Draws draws(4);
    const Scores<float> s(draws, 3, 13);
    const Numbers expected = s.Exponentials(s.Maxima(), s.Sums(s.Maxima()));
    RunInUb([&](UbArena& ub) {
        auto x = ub.In<float>(s.x);
        const auto y = ub.Out<float>(48);
        static constexpr SoftmaxConfig kFixed = {true, 3, 13};
        SoftMax<float, false, false, kFixed>(y, x, {});
        EXPECT_TRUE(IsClose(Take(y), expected, 1e-6));
        SoftMax(y, x, SoftMaxFlashV2TilingFunc(s.Info(), 4, 4, 4096));
        EXPECT_NEAR(SumOver(16, [&, all = Take(y)](uint32_t c) { return all[32 + c]; }), 1, 1e-6);
        const uint32_t shapes[][2] = {{3, 16}, {3, 13}};
        x.SetShapeInfo({2, shapes[0], 2, shapes[1], DataFormat::ND});
        LogSoftMax(y, ub.Out<float>(24), ub.Out<float>(24), x, ub.Out<uint8_t>(1024), {});
        EXPECT_TRUE(IsClose(
            Take(y), Series(48, [&](uint32_t i) { return i % 16 < 13 ? std::log10(expected[i]) : kAny; }), 1e-6));
    });
    EXPECT_THAT(FindingsInUb([](UbArena& ub) { SoftMax(ub.Out<float>(8), ub.Out<float>(8), {}); }),
                Reports(FindingKind::Parameter, "SoftMax: the row's length"));
}

/// Two blocks of columns, with the statistics updated in place, as flash attention does.
template <class T, class S, const SoftmaxConfig& kConfig>
void CheckFlashV2(Draws& draws) {
    constexpr bool kIsDense = kConfig.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
    const uint32_t m = draws.Between(1, 40);
    const uint32_t n = draws.Between(1, 200);
    SCOPED_TRACE(::testing::Message() << m << " x " << n);
    const Scores<T> first(draws, m, n);
    const Scores<T> second(draws, m, n);
    RunInUb([&](UbArena& ub) {
        const ge::Shape shape = ShapeOf(m, first.k);
        const TmpSize size{GetSoftMaxFlashV2MaxTmpSize(shape, sizeof(T), sizeof(S), true, false, kIsDense),
                           GetSoftMaxFlashV2MinTmpSize(shape, sizeof(T), sizeof(S), true, false, kIsDense)};
        const auto tmp = size.Take(ub, draws.Flip());
        SoftMaxTiling tiling;
        SoftMaxFlashV2TilingFunc(shape, sizeof(T), sizeof(S), tmp.GetSize(), tiling, true, false, kIsDense);
        const uint32_t width = kIsDense ? 1 : kC0<S>;
        const auto sum = ub.Out<S>(m * width);
        const auto max = ub.Out<S>(m * width);
        const auto factor = ub.Out<T>(kIsDense ? m : m * kC0<T>);
        const auto x = ub.In<T>(first.x);
        const Numbers old = first.Maxima();
        const Numbers ones(m, 1);
        SoftmaxFlashV2<S, false, true, false, false, kConfig>(x, sum, max, x, factor, {}, LocalTensor<S>(), tmp, tiling,
                                                              first.Info());
        EXPECT_TRUE(IsClose(Peek(x), first.Exponentials(old, ones), kTolerance<T>));
        EXPECT_THAT(Peek(factor), Each(kKept));
        StoreInUb(x, second.x);
        if constexpr (kIsDense) {
            const auto own = ub.Out<S>(m);
            SoftmaxFlashV2<T, true, true, false, false, kConfig>(x, own, sum, max, x, factor, sum, max, tmp, tiling,
                                                                 first.Info());
            EXPECT_EQ(Peek(own), second.Maxima());
        } else {
            SoftmaxFlashV2<T, true, true, false, false, kConfig>(x, sum, max, x, factor, sum, max, tmp, tiling,
                                                                 first.Info());
        }
        const Numbers now = Series(m, [&](uint32_t r) { return std::max(old[r], second.Max(r)); });
        const Numbers total = Series(m, [&](uint32_t r) { return first.Sum(r, now[r]) + second.Sum(r, now[r]); });
        const Numbers rescale = Series(m, [&](uint32_t r) { return std::exp(old[r] - now[r]); });
        EXPECT_TRUE(IsClose(Peek(x), second.Exponentials(now, ones), kTolerance<T>));
        EXPECT_EQ(Peek(max), Repeated(now, width));
        EXPECT_TRUE(IsClose(Peek(sum), Repeated(total, width), kTolerance<S>));
        EXPECT_TRUE(IsClose(Peek(factor), Repeated(rescale, kIsDense ? 1 : kC0<T>), kTolerance<T>));
    });
}

TEST(AdvancedSoftmax, FlashV2CarriesItsStatisticsFromBlockToBlock) {
    Draws draws(5);
    for (int i = 0; i < 4; ++i) {
        CheckFlashV2<float, float, SOFTMAX_DEFAULT_CFG>(draws);
        CheckFlashV2<half, float, SOFTMAX_DEFAULT_CFG>(draws);
        CheckFlashV2<float, float, kDense>(draws);
        CheckFlashV2<half, half, kDense>(draws);
    }
}

TEST(AdvancedSoftmax, TheFirstFlashDividesByTheRunningSum) {
    Draws draws(6);
    const Scores<float> s(draws, 5, 7);
    RunInUb([&](UbArena& ub) {
        const auto x = ub.In<float>(s.x);
        const auto sum = ub.In<float>(Numbers(40, 3));
        const auto max = ub.In<float>(Numbers(40, 7));
        const auto factor = ub.Out<float>(40);
        const auto tmp = ub.Out<uint8_t>(GetSoftMaxFlashMinTmpSize(ShapeOf(5, 8), 4, true, false));
        SoftmaxFlash(x, sum, max, x, factor, sum, max, tmp, {}, true, s.Info());
        const Numbers total = Series(5, [&](uint32_t r) { return 3 + s.Sum(r, 7); });
        EXPECT_TRUE(IsClose(Peek(x), s.Exponentials(Numbers(5, 7), total), 1e-6));
        EXPECT_TRUE(IsClose(Peek(factor), Repeated(Series(5, [&](uint32_t r) { return 3 / total[r]; }), 8), 1e-6));
    });
}

TEST(AdvancedSoftmax, FlashV3ShiftsByTheRunningMean) {
    Draws draws(7);
    const Scores<half> s(draws, 8, 512);
    RunInUb([&](UbArena& ub) {
        constexpr double kWeight = 15;  // alpha / (1 - alpha)
        const auto x = ub.In<half>(s.x);
        const auto mean = ub.In<float>(Numbers(64, 0.25));
        const auto sum = ub.In<float>(Numbers(64, 3));
        const auto max = ub.In<float>(Numbers(64, 7));
        const auto factor = ub.Out<half>(128);
        TmpSize size;
        GetSoftMaxFlashV3MaxMinTmpSize(ShapeOf(8, 512), 2, 4, size.most, size.least, true);
        SoftmaxFlashV3<half, float, true>(x, mean, sum, max, x, factor, mean, sum, max, size.Take(ub, false), {},
                                          {8, 512, 8, 512, 4});
        Scores<half> shifted = s;
        Numbers running(8);
        Numbers earlier(8);
        for (uint32_t r = 0; r < 8; ++r) {
            const double whole = SumOver(512, [&](uint32_t c) { return s.At(r, c); }) / 512;
            running[r] = (whole + 3 * 0.25) / 4;
            earlier[r] = 7 + (0.25 - running[r]) * kWeight;
            for (uint32_t c = 0; c < 512; ++c) {
                const double local = SumOver(64, [&](uint32_t i) { return s.At(r, c / 64 * 64 + i); }) / 64;
                shifted.x[r * 512 + c] += (local - running[r]) * kWeight;
            }
        }
        const Numbers now = Series(8, [&](uint32_t r) { return std::max(earlier[r], shifted.Max(r)); });
        const Numbers rescale = Series(8, [&](uint32_t r) { return std::exp(earlier[r] - now[r]); });
        EXPECT_TRUE(IsClose(Peek(x), shifted.Exponentials(now, Numbers(8, 1)), 1e-3));
        EXPECT_TRUE(IsClose(Peek(mean), Repeated(running, 8), 1e-5));
        EXPECT_TRUE(IsClose(Peek(max), Repeated(now, 8), 1e-5));
        EXPECT_TRUE(IsClose(Peek(factor), Repeated(rescale, 16), 1e-3));
        EXPECT_TRUE(IsClose(Peek(sum),
                            Repeated(Series(8, [&](uint32_t r) { return 3 * rescale[r] + shifted.Sum(r, now[r]); }), 8),
                            1e-5));
    });
}

template <class T>
void CheckGradient(Draws& draws) {
    const Scores<T> y(draws, draws.Between(1, 12), draws.Between(1, 150));
    const Scores<T> dy(draws, y.m, y.n);
    RunInUb([&](UbArena& ub) {
        const auto tmpFor = [&](bool isFront) {
            return ub.Out<uint8_t>(GetSoftMaxGradMinTmpSize(ShapeOf(y.m, y.k), sizeof(T), isFront, false));
        };
        const auto src = ub.In<T>(y.x);
        const auto grad = ub.In<T>(dy.x);
        const auto front = ub.Out<T>(y.m * kC0<T>);
        const Numbers dots =
            Series(y.m, [&](uint32_t r) { return SumOver(y.n, [&](uint32_t c) { return y.At(r, c) * dy.At(r, c); }); });
        SoftmaxGradFront(front, grad, src, tmpFor(true), {}, y.Info());
        EXPECT_TRUE(IsClose(Peek(front), Repeated(dots, kC0<T>), kTolerance<T>, 100));
        SoftmaxGrad(grad, grad, src, tmpFor(false), {}, false, y.Info());
        const auto rowOf = [&](uint32_t r) {
            return [&, r](uint32_t c) { return (dy.At(r, c) - dots[r]) * y.At(r, c); };
        };
        EXPECT_TRUE(IsClose(Peek(grad), y.Expected(rowOf), kTolerance<T>, 100));
    });
}

TEST(AdvancedSoftmax, GradientsFollowTheirFormula) {
    Draws draws(8);
    for (int i = 0; i < 3; ++i) {
        CheckGradient<float>(draws);
        CheckGradient<half>(draws);
    }
}

TEST(AdvancedSoftmax, AdjustReplacesTheRowsWhoseMaximumMatches) {
    RunInUb([](UbArena& ub) {
        const auto y = ub.Out<float>(96);
        const auto blocks = ub.In<float>(Repeated({2, 1, 2}, 8));
        const SoftMaxShapeInfo info{3, 32, 3, 30};
        EXPECT_FALSE((AdjustSoftMaxRes<float, float>(y, blocks, 0xff7fffff, 0, info)));
        EXPECT_TRUE((AdjustSoftMaxRes<float, float>(y, blocks, 0x3f800000, 5, info)));
        EXPECT_EQ(Take(y), Repeated({kKept, 5, kKept}, 32));
        AdjustSoftMaxRes<float, float, true>(y, blocks, 0x3f800000, 5, info);
        EXPECT_EQ(Take(y), Repeated({kKept, 5, kKept, kKept, 5, kKept}, 16));
        AdjustSoftMaxRes<float, half, false, 1>(y, ub.In<half>({1, 2, 1}), 0x3c00, 5, info);
        EXPECT_EQ(Take(y), Repeated({5, kKept, 5}, 32));
    });
}

TEST(AdvancedSoftmax, TheTilingSplitsTheRowsByTheSpace) {
    optiling::SoftMaxTiling tiling;
    const uint32_t row = GetSoftMaxMinTmpSize(ShapeOf(2, 24, 128), 4, false);
    EXPECT_EQ(row, (8 + 128 + 64) * 4U);
    SoftMaxTilingFunc(ShapeOf(2, 24, 128), 4, 41 * row, tiling);
    EXPECT_EQ(std::tuple(tiling.get_srcM(), tiling.splitM, tiling.rangeM, tiling.tailM), std::tuple(48, 24, 2, 0));
    EXPECT_TRUE(IsBasicBlockInSoftMax(tiling, 4));
    SoftMaxTilingFunc(ShapeOf(50, 128), 4, 41 * row, tiling);
    EXPECT_EQ(std::tuple(tiling.splitM, tiling.rangeM, tiling.tailSplitSize), std::tuple(40, 1, 1280));
    EXPECT_FALSE(IsBasicBlockInSoftMax(tiling, 4));
}

}  // namespace
}  // namespace cubekit::test::softmax
