#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(ScalarUnit, CountsBits) {
    EXPECT_THAT((std::vector{GetBitCount<1>(0xF1), GetBitCount<0>(0xF1)}), ElementsAre(5, 59));
    EXPECT_THAT((std::vector{GetSFFValue<1>(1ULL << 63), GetSFFValue<0>(7), GetSFFValue<1>(0)}),
                ElementsAre(63, 3, -1));
    EXPECT_THAT((std::vector{CountLeadingZero(0), CountLeadingZero(0x100)}), ElementsAre(64, 55));
    const auto same = CountBitsCntSameAsSignBit;
    EXPECT_THAT((std::vector{same(1LL << 56), same(-2), same(0), same(-1)}), ElementsAre(6, 62, -1, -1));
}

TEST(ScalarUnit, Rounds) {
    // Both are ties, since bfloat16_t has steps of 2 here.
    EXPECT_EQ(ToFloat(ToBfloat16(257.0F)), 256.0F);
    EXPECT_EQ(ToFloat(ToBfloat16(259.0F)), 260.0F);
    EXPECT_THAT((std::vector{DivCeil(9, 4), Ceil(8U, 4), ConstCeil(0, 4), AscendC::AlignUp(9, 4)}),
                ElementsAre(3, 2, 0, 12));
    EXPECT_TRUE(likely(CeilDivision(9, 4) == 3) && !unlikely(CeilDivision(9, 0)));
}

TEST(ScalarUnit, TouchesOnlyItsOwnBytesWhateverTheHints) {
    const Gm<int16_t> data(4, -3);
    const auto body = [&] {
        const int64_t start = GetSystemCycle();
        WaitPreTaskEnd();
        ICachePreLoad(2);
        DataCachePreload(data.Tensor<uint64_t>(), 0);
        WriteGmByPassDCache(data.Data() + 1, static_cast<int16_t>(ReadGmByPassDCache(data.Data()) * 2));
        DataSyncBarrier<MemDsbT::DDR>();
        DataCacheCleanAndInvalid<int16_t, CacheLine::ENTIRE_DATA_CACHE, DcciDst::CACHELINE_ALL>(data.Tensor());
        SetNextTaskStart();
        EXPECT_EQ(GetICachePreloadStatus(), 0);
        EXPECT_GT(GetSystemCycle(), start);
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
    EXPECT_THAT(data.Values(), ElementsAre(-3, -6, -3, -3));
    EXPECT_THAT(RunOnVector([&] { ReadGmByPassDCache(data.Data() + 4); }), Reports(FindingKind::Bounds, ""));
    EXPECT_THAT(RunOnCoupled([] { DataSyncBarrier<MemDsbT::ALL>(); }),
                Reports(FindingKind::Unsupported, "DataSyncBarrier"));
}

}  // namespace
}  // namespace cubekit::test
