#include <numeric>

#include "tests/support/advanced_test.hpp"

namespace cubekit::test::reductions {
namespace {

using namespace AscendC;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CHECK_PATTERN(Name, T, type, values, combine, finish)                                                          \
    RunInUb([&](UbArena& ub) {                                                                                         \
        constexpr bool kIsAr = std::is_same_v<Axes, Pattern::Reduce::AR>;                                              \
        const uint32_t pitch = Up(shape[1], kC0<T>);                                                                   \
        const Numbers x = draws.Uniform<T> values;                                                                     \
        const uint32_t count = shape[kIsAr ? 1 : 0];                                                                   \
        const Numbers expected = Series(shape[kIsAr ? 0 : 1], [&](uint32_t at) {                                       \
            const Numbers line =                                                                                       \
                Series(count, [&](uint32_t i) { return kIsAr ? x[at * pitch + i] : x[i * pitch + at]; });              \
            return std::accumulate(line.begin() + 1, line.end(), line[0],                                              \
                                   [](double a, double b) { return combine; }) *                                       \
                   (finish);                                                                                           \
        });                                                                                                            \
        TmpSize size;                                                                                                  \
        Get##Name##MaxMinTmpSize(ShapeOf(shape[0], shape[1]), ge::type, kIsAr ? ReducePattern::AR : ReducePattern::RA, \
                                 true, kReuses, size.most, size.least);                                                \
        const auto src = ub.In<T>(x);                                                                                  \
        const auto dst = ub.Out<T>(shape[kIsAr ? 0 : 1]);                                                              \
        Name<T, Axes, kReuses>(dst, src, size.Take(ub, false), shape, true);                                           \
        EXPECT_TRUE(IsClose(Peek(dst), expected, 1e-5)) << #Name;                                                      \
        EXPECT_TRUE(kReuses || Peek(src) == x) << #Name;                                                               \
    })

template <class Axes, bool kReuses>
void CheckPatterns(Draws& draws, uint32_t rows, uint32_t columns) {
    SCOPED_TRACE(::testing::Message() << rows << " x " << columns);
    const uint32_t shape[] = {rows, columns};
    CHECK_PATTERN(ReduceSum, float, DT_FLOAT, (rows * pitch, -1, 1), a + b, 1);
    CHECK_PATTERN(ReduceMean, float, DT_FLOAT, (rows * pitch, -1, 1), a + b, 1.0 / count);
    CHECK_PATTERN(ReduceProd, float, DT_FLOAT, (rows * pitch, 0.9, 1.1), a* b, 1);
    CHECK_PATTERN(ReduceMax, half, DT_FLOAT16, (rows * pitch, -9, 9), std::max(a, b), 1);
    CHECK_PATTERN(ReduceMin, float, DT_FLOAT, (rows * pitch, -9, 9), std::min(a, b), 1);
    CHECK_PATTERN(ReduceAny, uint8_t, DT_UINT8, (rows * pitch, 0, 1.02), std::max(a, b), 1);
    CHECK_PATTERN(ReduceAll, uint8_t, DT_UINT8, (rows * pitch, 0.98, 1.9), std::min(a, b), 1);
}
#undef CHECK_PATTERN
// NOLINTEND(bugprone-macro-parentheses)

TEST(AdvancedReduce, PatternsReduceEitherAxis) {
    Draws draws(9);
    for (const auto& [rows, columns] : {std::pair(1U, 1U), {2U, 65U}, {3U, 128U}, {8U, 9U}, {13U, 300U}}) {
        CheckPatterns<Pattern::Reduce::AR, false>(draws, rows, columns);
        CheckPatterns<Pattern::Reduce::RA, false>(draws, rows, columns);
        CheckPatterns<Pattern::Reduce::AR, true>(draws, rows, columns);
        CheckPatterns<Pattern::Reduce::RA, true>(draws, rows, columns);
    }
}

template <class T>
void CheckRowSums(Draws& draws, uint32_t n) {
    RunInUb([&](UbArena& ub) {
        const uint32_t inner = Up(n, kC0<T>);
        const Numbers x = draws.Uniform<T>(3 * inner, 0, 1);
        const Numbers sums =
            Series(3, [&](uint32_t r) { return SumOver(n, [&](uint32_t c) { return x[r * inner + c]; }); });
        const auto src = ub.In<T>(x);
        const auto dst = ub.Out<T>(8);
        TmpSize size;
        GetSumMaxMinTmpSize(n, sizeof(T), false, size.most, size.least);
        Sum(dst, src, size.Take(ub, false), {3, inner, n});
        EXPECT_TRUE(IsClose(Take(dst), ThenKept(sums, 8), 2 * kTolerance<T>));
        GetMeanMaxMinTmpSize(n, sizeof(T), 4, false, size.most, size.least);
        Mean<T, float>(dst, src, size.Take(ub, false), {3, inner, n});
        EXPECT_TRUE(IsClose(Take(dst), ThenKept(Series(3, [&](uint32_t r) { return sums[r] / n; }), 8), kTolerance<T>));
    });
}

TEST(AdvancedReduce, SumAndMeanLeaveOutThePadding) {
    Draws draws(10);
    for (const uint32_t n : {3, 64, 130, 1001}) {
        CheckRowSums<float>(draws, n);
        CheckRowSums<half>(draws, n);
    }
}

template <class T, bool kIsLastAxis>
void CheckCumSum(Draws& draws) {
    RunInUb([&](UbArena& ub) {
        static constexpr CumSumConfig kConfig = {kIsLastAxis, false, true};
        const uint32_t m = draws.Between(1, 40);
        const uint32_t n = 16 * draws.Between(1, 4);
        const Numbers x = draws.Uniform<T>(m * n, -1, 1);
        const Numbers expected = Tabulate(m, n, [&](uint32_t r, uint32_t c) {
            return SumOver(1 + (kIsLastAxis ? c : r),
                           [&](uint32_t i) { return x[kIsLastAxis ? r * n + i : i * n + c]; });
        });
        TmpSize size;
        GetCumSumMaxMinTmpSize(ShapeOf(m, n), sizeof(T), kIsLastAxis, false, size.most, size.least);
        const auto dst = ub.Out<T>(m * n);
        const auto last = ub.Out<T>(n);
        CumSum<T, kConfig>(dst, last, ub.In<T>(x), size.Take(ub, draws.Flip()), {m, n});
        EXPECT_TRUE(IsClose(Peek(dst), expected, kTolerance<T>));
        EXPECT_TRUE(IsClose(Peek(last), Numbers(expected.end() - n, expected.end()), kTolerance<T>));
    });
}

TEST(AdvancedReduce, CumSumAccumulatesAlongEitherAxis) {
    Draws draws(11);
    for (int i = 0; i < 3; ++i) {
        CheckCumSum<float, true>(draws);
        CheckCumSum<float, false>(draws);
        CheckCumSum<half, true>(draws);
        CheckCumSum<half, false>(draws);
    }
}

/// The positions of `count` values from `first` on, in order. Equal values keep theirs.
Numbers OrderOf(const Numbers& x, uint32_t first, uint32_t count, bool isLargest = true) {
    Numbers order = Ramp(count);
    std::stable_sort(order.begin(), order.end(), [&](double a, double b) {
        const double difference = x[first + static_cast<size_t>(a)] - x[first + static_cast<size_t>(b)];
        return isLargest ? difference > 0 : difference < 0;
    });
    return order;
}

template <class T>
void CheckSort(Draws& draws, int32_t runs) {
    RunInUb([&](UbArena& ub) {
        const auto count = static_cast<uint32_t>(32 * runs);
        const Numbers x = draws.Uniform<int16_t>(count, -200, 200);
        const auto values = ub.In<T>(x);
        const auto indices = ub.In<uint32_t>(Ramp(count));
        const auto sorted = ub.Out<T>(GetSortLen<T>(count));
        LocalTensor<T> concat;
        Concat(concat, values, {}, 2 * runs);
        Sort<T, true>(sorted, concat, indices, ub.Out<T>(GetSortLen<T>(count)), runs);
        Extract(values, indices, sorted, runs);
        const Numbers order = OrderOf(x, 0, count);
        EXPECT_EQ(Peek(indices), order) << runs;
        EXPECT_EQ(Peek(values), Series(count, [&](uint32_t i) { return x[static_cast<size_t>(order[i])]; }));
    });
}

TEST(AdvancedSort, AFullSortIsStableForAnyNumberOfRuns) {
    Draws draws(12);
    for (const int32_t runs : {1, 2, 3, 4, 5, 7, 16, 17, 39, 70}) {
        CheckSort<float>(draws, runs);
        CheckSort<half>(draws, runs);
    }
}

TEST(AdvancedSort, MergingMayStopWhenAListEnds) {
    RunInUb([](UbArena& ub) {
        const auto runs = ub.Out<float>(128);
        const auto merged = ub.Out<float>(128);
        const auto x = ub.In<float>(Series(64, [](uint32_t i) { return i < 32 ? i : i - 4.5; }));
        Sort<float, false>(runs, x, ub.In<uint32_t>(Ramp(64)), {}, 2);
        const uint16_t lengths[] = {32, 32, 0, 0};
        uint32_t taken[4] = {};
        MrgSort<float, true>(merged, {runs, runs[GetSortOffset<float>(32)], {}, {}}, lengths, taken, 3, 1);
        EXPECT_THAT(taken, ::testing::ElementsAre(4, 32, 0, 0));
        EXPECT_EQ(merged.GetValue(0), 58.5);
    });
}

template <class T, TopKMode kMode, bool kHasIndex>
void CheckTopK(Draws& draws) {
    constexpr bool kIsSmall = kMode == TopKMode::TOPK_NSMALL;
    const auto platform = platform_ascendc::PlatformAscendC(nullptr);
    RunInUb([&](UbArena& ub) {
        constexpr uint32_t kRows = 3;
        const uint32_t inner = kIsSmall ? 32 : 32 * draws.Between(1, 9);
        const uint32_t k = draws.Between(1, inner);
        const bool isLargest = draws.Flip();
        const Numbers x = draws.Uniform<int16_t>(kRows * inner, -50, 50);
        const auto n = static_cast<int32_t>(inner);
        TmpSize size;
        ASSERT_TRUE(GetTopKMaxMinTmpSize(platform, n, kRows, false, kHasIndex, kMode, isLargest, sizeof(T), size.most,
                                         size.least));
        const uint32_t valuePitch = kIsSmall ? k : Up(k, kC0<T>);
        const uint32_t indexPitch = kIsSmall ? k : Up(k, 8);
        const auto values = ub.Out<T>(kRows * valuePitch);
        const auto indices = ub.Out<int32_t>(kRows * indexPitch);
        TopK<T, kHasIndex, !kIsSmall, false, kMode>(
            values, indices, ub.In<T>(x), ub.In<int32_t>(Ramp(kRows * inner, 1000)), ub.In<bool>({0, 1, 0}),
            size.Take(ub, false), static_cast<int32_t>(k), {}, {kRows, n, n}, isLargest);
        const auto at = [&](uint32_t r, uint32_t c) { return OrderOf(x, r * inner, inner, isLargest)[c]; };
        EXPECT_EQ(Peek(values), Tabulate(kRows, valuePitch, [&](uint32_t r, uint32_t c) {
                      return c < k ? x[r * inner + static_cast<size_t>(at(r, c))] : kKept;
                  }));
        EXPECT_EQ(Peek(indices), Tabulate(kRows, indexPitch, [&](uint32_t r, uint32_t c) {
                      const uint32_t first = !kHasIndex ? 0 : kIsSmall ? 1000 + r * inner : 1000;
                      return c >= k ? kKept : r == 1 && !kIsSmall ? n : first + at(r, c);
                  }));
    });
}

TEST(AdvancedSort, TopKFindsTheLargestOrTheSmallestOfEachRow) {
    Draws draws(13);
    for (int i = 0; i < 4; ++i) {
        CheckTopK<float, TopKMode::TOPK_NORMAL, true>(draws);
        CheckTopK<half, TopKMode::TOPK_NORMAL, false>(draws);
        CheckTopK<float, TopKMode::TOPK_NSMALL, false>(draws);
        CheckTopK<half, TopKMode::TOPK_NSMALL, true>(draws);
    }
}

}  // namespace
}  // namespace cubekit::test::reductions
