#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

template <class T>
void CheckSortAndMerge(UbArena& ub) {
    constexpr uint32_t kRecord = 8 / sizeof(T);
    const Numbers scores = Draw(128, 1);
    const auto runs = ub.Out<T>(128 * kRecord);
    const auto merged = ub.Out<T>(128 * kRecord);
    const auto expectSorted = [&](const LocalTensor<T>& records, uint32_t count, uint32_t run) {
        Numbers order = Ramp(count);
        const auto score = [&](double i) { return scores[static_cast<size_t>(i)]; };
        for (auto first = order.begin(); first != order.end(); first += run) {
            std::stable_sort(first, first + run, [&](double a, double b) { return score(a) > score(b); });
        }
        const Numbers values = Peek(records);
        const Numbers words = Peek(records.template ReinterpretCast<uint32_t>());
        EXPECT_EQ(Series(count, [&](uint32_t i) { return words[2 * i + 1]; }), order);
        EXPECT_EQ(Series(count, [&](uint32_t i) { return values[kRecord * i]; }),
                  Series(count, [&](uint32_t i) { return score(order[i]); }));
    };
    const auto src = ub.In<T>(scores);
    Sort32(runs, src, ub.In<uint32_t>(Ramp(128)), 4);
    expectSorted(runs, 128, 32);
    const uint16_t lengths[] = {32, 32, 32, 32};
    for (const uint32_t lists : {2U, 3U, 4U}) {
        MrgSort<T>(merged, {runs, runs[32 * kRecord], runs[64 * kRecord], runs[96 * kRecord]},
                   {lengths, false, static_cast<uint16_t>((1 << lists) - 1), 1});
        expectSorted(merged, 32 * lists, 32 * lists);
    }
}

TEST(VectorSort, SortsAndMergesDownwardsKeepingTies) {
    InUb(CheckSortAndMerge<float>);
    InUb(CheckSortAndMerge<half>);
}

TEST(VectorSort, AMergeRepeatsOrStopsWhenAListEnds) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>({9, 0, 2, 0, 8, 0, 7, 0, 1, 0, 4, 0, 3, 0, 5, 0});
        const auto d = ub.Out<float>(16);
        const uint16_t ones[] = {1, 1, 1, 1};
        MrgSort<float>(d, {x, x[2], x[4], x[6]}, {ones, false, 15, 2});
        EXPECT_EQ(Take(d), (Numbers{9, 0, 8, 0, 7, 0, 2, 0, 5, 0, 4, 0, 3, 0, 1, 0}));
        const uint16_t twos[] = {2, 2, 0, 0};
        MrgSort<float>(d, {x, x[4], {}, {}}, {twos, true, 3, 1});
        EXPECT_EQ(Take(d), ThenKept({9, 0, 8, 0, 7, 0}, 16));
        uint16_t taken[4] = {};
        GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
        EXPECT_THAT(taken, ElementsAre(1, 2, 0, 0));
    });
}

}  // namespace
}  // namespace cubekit::test
