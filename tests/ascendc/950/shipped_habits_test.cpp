// What shipped operators of the 950 count on, and the reference does not promise.
#include "tests/support/checker_test.hpp"
#include "tests/support/register_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace habits_950 {

namespace Reg = AscendC::Reg;  // NOLINT(readability-identifier-naming)

template <class T>
AscendC::LocalTensor<T> AtByte(uint32_t address, uint32_t count) {
    return {TPosition::VECCALC, address, count};
}

TEST(ShippedHabits950, SetBufferLenBoundsAccessesInElements) {
    const auto filling = [](uint32_t first, int32_t count) {
        return OnAiv([=] {
            AscendC::LocalTensor<float> tensor = AtByte<float>(0, 1024);
            tensor.SetBufferLen(64);
            EXPECT_EQ(tensor.GetLength(), 64U);
            AscendC::Duplicate(tensor[first], 1.0F, count);
        });
    };
    for (const int32_t first : {0, 8, 32}) {
        EXPECT_THAT(filling(first, 64 - first), Silent()) << first;
        EXPECT_THAT(filling(first, 72 - first), ::testing::Not(Silent())) << first;
    }
}

TEST(ShippedHabits950, TheSumOfNoElementsIsZero) {
    std::vector<int64_t> read;
    EXPECT_THAT(OnAiv([&] {
                    const auto sums = AtByte<int64_t>(0, 4);
                    AscendC::Duplicate(sums, int64_t{-1}, 4);
                    AscendC::ReduceSum(sums, AtByte<int64_t>(256, 4), sums, 0);
                    Fence();
                    read = {sums.GetValue(0), sums.GetValue(1)};
                }),
                Silent());
    EXPECT_THAT(read, ElementsAre(0, -1));
}

TEST(ShippedHabits950, GetSprWaitsForTheVectorPipe) {
    const auto reading = [](bool asks) {
        return OnAiv([=] {
            const auto tensor = AtByte<float>(0, 64);
            AscendC::Duplicate(tensor, 1.0F, 64);
            if (asks) {
                AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>();
            }
            tensor.GetValue(0);
        });
    };
    EXPECT_THAT(reading(true), Silent());
    EXPECT_THAT(reading(false), ::testing::Not(Silent()));
}

TEST(ShippedHabits950, AssertMsgStopsTheCoreOfADebugBuild) {
    const Findings findings = OnAiv([] { ASSERT_MSG(AscendC::GetBlockIdx() == 1, "wrong core"); });
#ifdef NDEBUG
    EXPECT_THAT(findings, Silent());
#else
    EXPECT_THAT(findings, Reports(FindingKind::Assertion, "wrong core"));
#endif
}

constexpr Reg::CastTrait kFirstSlot{Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING,
                                    AscendC::RoundMode::CAST_RINT};

TEST(ShippedHabits950, ACastThatTheChipLacksBuildsAndStopsTheCore) {
    const Findings findings = OnAiv([] {
        __VEC_SCOPE__ {
            Reg::RegTensor<float> wide;
            Reg::RegTensor<fp4x2_e2m1_t> narrow;
            Reg::Cast<fp4x2_e2m1_t, float, kFirstSlot>(narrow, wide, Reg::CreateMask<float>());
        }
    });
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_THAT(findings[0].message, ::testing::HasSubstr("registers have no Cast from"));
}

}  // namespace habits_950
}  // namespace
}  // namespace cubekit::test::checker
