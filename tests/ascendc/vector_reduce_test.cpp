#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(VectorReduce, BlocksAndPairsWithNoEnabledLaneAreNotWritten) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>(Ramp(128));
        const auto d = ub.Out<float>(40);
        const auto records = [](const Numbers& first, const Numbers& second, uint32_t pitch) {
            Numbers all = ThenKept(first, 40);
            std::copy(second.begin(), second.end(), all.begin() + pitch);
            return all;
        };
        ReduceDataBlock<ReduceType::SUM>(d, x, 10, 2, 2, 1, 8);
        EXPECT_EQ(Take(d), records({28, 17}, {540, 145}, 16));
        BlockReduceSum(d, x, 2, 10, 1, 2, 1);
        EXPECT_EQ(Take(d), records({28, 33}, {92, 49}, 8));
        BlockReduceMax(d, x, 2, 10, 1, 1, 8);
        EXPECT_EQ(Take(d), records({7, 9}, {71, 73}, 8));
        BlockReduceMin(d, x, 2, 10, 1, 1, 8);
        EXPECT_EQ(Take(d), records({0, 8}, {64, 72}, 8));
        const uint64_t mask[] = {0b100011, 0};
        ReducePairElem<ReduceType::SUM>(d, x, mask, 2, 1, 1, 8);
        EXPECT_EQ(Take(d), records({1, kKept, 5}, {129, kKept, 69}, 32));
        PairReduceSum(d, x, 2, 3, 1, 1, 8);
        EXPECT_EQ(Take(d), records({1, 2}, {129, 66}, 32));
        WholeReduceSum(d, x, 4, 2, 3, 1, 8);
        EXPECT_EQ(Take(d), records({6}, {262}, 3));
        RepeatReduceSum(d, x, 2, 4, 0, 1, 3, 8);
        EXPECT_EQ(Take(d), records({6}, {262}, 3));
    });
}

TEST(VectorReduce, ExtremesCarryTheBitsOfTheirFirstIndex) {
    InUb([](UbArena& ub) {
        Numbers a(256, 0);
        a[3] = a[9] = 1;
        a[133] = a[200] = 2;
        a[7] = a[130] = -2;
        constexpr double kOne = 0x3c00;
        constexpr double kTwo = 0x4000;
        constexpr double kMinusTwo = 0xc000;
        const auto x = ub.In<half>(a);
        const auto work = ub.Out<half>(64);
        const auto bits = ub.Out<uint16_t>(4);
        const auto d = bits.ReinterpretCast<half>();
        WholeReduceMax(d, x, 128, 2, 1, 1, 8);
        EXPECT_THAT(Take(bits), ElementsAre(kOne, 3, kTwo, 5));
        half value = 0;
        half index = 0;
        GetReduceRepeatMaxMinSpr(value, index);
        EXPECT_EQ(value, 2);
        EXPECT_EQ(SameBits<uint16_t>(index), 133);
        uint32_t words[2] = {};
        GetReduceMaxMinCount<half>(words[0], words[1]);
        EXPECT_THAT(words, ElementsAre(0x4000, 133));
        WholeReduceMin(d, x, 128, 2, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE);
        EXPECT_THAT(Take(bits), ElementsAre(7, kMinusTwo, 2, kMinusTwo));
        GetReduceMaxMinCount(value, index);
        EXPECT_EQ(value, -2);
        ReduceRepeat<ReduceType::MAX>(d, x, 128, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
        EXPECT_THAT(Take(bits), ElementsAre(kOne, kTwo, kKept, kKept));
        ReduceRepeat<ReduceType::MAX>(d, x, 128, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_INDEX);
        EXPECT_THAT(Take(bits), ElementsAre(3, 0, 5, 0));
        ReduceMax(d, x, work, 256, true);
        EXPECT_THAT(Take(bits), ElementsAre(kTwo, 133, kKept, kKept));
        GetReduceMaxMinCount(value);
        EXPECT_EQ(value, 2);
        ReduceMax(d, x, work, 16, 2, 12, true);
        EXPECT_THAT(Take(bits), ElementsAre(kTwo, 200, kKept, kKept));
        ReduceMin(d, x, work, 256);
        EXPECT_THAT(Take(bits), ElementsAre(kMinusTwo, kKept, kKept, kKept));
        ReduceMin(d, x, work, 4, 2, 8, true);
        EXPECT_THAT(Take(bits), ElementsAre(kMinusTwo, 130, kKept, kKept));
    });
}

TEST(VectorReduce, SumsAreTreesRoundedAtEachNode) {
    InUb([](UbArena& ub) {
        // Halves near 2048 are 2 apart: a running sum gives 2048, and an exact one rounds to 2052.
        const auto x = ub.In<half>({2048, 1, 1, 1});
        const auto work = ub.Out<half>(80);
        const auto d = ub.Out<half>(1);
        ReduceSum(d, x, work, 4);
        EXPECT_THAT(Take(d), ElementsAre(2050));
        EXPECT_EQ(GetReduceRepeatSumSpr<half>(), 2050);
        EXPECT_EQ(GetAccVal(), 0x6801);
        ReduceSum(d, ub.In<half>(Numbers(128, 1)), work, 128, 65, 0);
        EXPECT_THAT(Take(d), ElementsAre(8320));
        ReduceSum(d, x, work, 0);
        ReduceMax(d, x, work, 0);
        ReduceMin(d, x, work, 0, 1, 8);
        EXPECT_THAT(Take(d), ElementsAre(kKept));
    });
}

}  // namespace
}  // namespace cubekit::test
