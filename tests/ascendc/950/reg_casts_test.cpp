#include <cmath>
#include <limits>

#include "cubekit/emu/compute/register_casts.hpp"
#include "tests/support/register_test.hpp"

namespace cubekit::test::registers {
namespace {

using AscendC::RoundMode;

template <int kSlot, RoundMode kRounding = RoundMode::UNKNOWN, SatMode kSaturation = SatMode::UNKNOWN>
constexpr CastTrait kTrait{static_cast<RegLayout>(kSlot), kSaturation, MaskMergeMode::ZEROING, kRounding};

constexpr double kEndless = std::numeric_limits<double>::infinity();

template <class To, const CastTrait& kHow, class From>
RegTensor<To> CastTo(RegTensor<From> from) {
    RegTensor<To> to;
    Cast<To, From, kHow>(to, from, CreateMask<uint8_t>());
    return to;
}

/// The first `count` results, which lie `step` lanes apart.
template <class T>
Values Every(uint32_t step, const RegTensor<T>& tensor, uint32_t count) {
    const Values all = LanesOf(tensor);
    return List(count, [&](uint32_t i) { return all[size_t{i} * step]; });
}

TEST(RegCast, ANarrowElementKeepsToItsSlot) {
    Quietly([] {
        const Values ramp = List(256, [](uint32_t i) { return i; });
        EXPECT_EQ(LanesOf(CastTo<float, kTrait<1>>(Holding<half>(ramp))),
                  List(64, [](uint32_t i) { return 2 * i + 1; }));
        EXPECT_EQ(LanesOf(CastTo<uint32_t, kTrait<3>>(Holding<uint8_t>(ramp))),
                  List(64, [](uint32_t i) { return 4 * i + 3; }));
        EXPECT_EQ(LanesOf(CastTo<half, kTrait<1>>(Holding<float>(ramp))),
                  List(128, [](uint32_t i) { return i % 2 * (i / 2); }));
        EXPECT_EQ(LanesOf(CastTo<uint8_t, kTrait<2>>(Holding<uint32_t>(ramp))),
                  List(256, [](uint32_t i) { return i % 4 == 2 ? i / 4 : 0; }));
    });
}

TEST(RegCast, TheMaskSelectsSources) {
    Quietly([] {
        RegTensor<half> ones = Holding<half>({1});
        RegTensor<float> wide;
        Cast<float, half, kTrait<1>>(wide, ones, CreateMask<half, MaskPattern::VL3>());
        EXPECT_EQ(LanesOf(wide), List(64, [](uint32_t i) { return i == 0; }));
        Cast<float, half, kTrait<0>>(wide, ones, CreateMask<half, MaskPattern::VL3>());
        EXPECT_EQ(LanesOf(wide), List(64, [](uint32_t i) { return i < 2; }));
    });
}

TEST(RegCast, FourBitTypesGoInPairs) {
    Quietly([] {
        RegTensor<int4x2_t> packed =
            CastTo<int4x2_t, kTrait<1, RoundMode::CAST_RINT>>(Holding<half>({-3, 100, 2.5, -8}));
        EXPECT_THAT(LanesOf(As<uint8_t>(packed), 8), ElementsAre(0, 0x7d, 0, 0, 0, 0x82, 0, 0));
        EXPECT_THAT(LanesOf(CastTo<int16_t, kTrait<1>>(packed), 4), ElementsAre(-3, 7, 2, -8));
        const auto small =
            CastTo<fp4x2_e2m1_t, kTrait<3, RoundMode::CAST_FLOOR>>(Holding<bfloat16_t>({1.9, -0.1, 9, -4}));
        EXPECT_THAT(LanesOf(CastTo<bfloat16_t, kTrait<3>>(small), 4), ElementsAre(1.5, -0.5, 6, -4));
    });
}

TEST(RegCast, RoundsAsTheTraitSays) {
    Quietly([] {
        const RegTensor<float> x = Holding<float>({2.5, -2.5, 3.5, -0.75});
        EXPECT_THAT(LanesOf(CastTo<int32_t, kTrait<-1, RoundMode::CAST_RINT>>(x), 4), ElementsAre(2, -2, 4, -1));
        EXPECT_THAT(LanesOf(CastTo<int32_t, kTrait<-1, RoundMode::CAST_ROUND>>(x), 4), ElementsAre(3, -3, 4, -1));
        EXPECT_THAT(LanesOf(CastTo<int32_t, kTrait<-1, RoundMode::CAST_CEIL>>(x), 4), ElementsAre(3, -2, 4, 0));
        const RegTensor<int32_t> odd = Holding<int32_t>({(1 << 24) + 1});
        EXPECT_THAT(LanesOf(CastTo<float, kTrait<-1, RoundMode::CAST_CEIL>>(odd)), Each((1 << 24) + 2));
        RegTensor<float> tie = Holding<float>({1024.5});
        RegTensor<half> doubled;
        MulsCast(doubled, tie, 2.0F, CreateMask<float>());
        EXPECT_THAT(LanesOf(doubled, 2), ElementsAre(2050, 0));
    });
}

TEST(RegCast, ShortFloatsRoundAsWithTensors) {
    namespace emu = detail::emu;
    std::mt19937 random(1);
    for (int i = 0; i < 20000; ++i) {
        // Every other value has few enough bits to be a tie.
        const auto value =
            emu::BitCast<float>(static_cast<uint32_t>(random()) & (i % 2 == 0 ? ~0U : ~0U << (12 + i % 3 * 3)));
        const auto rounding = static_cast<emu::Rounding>(1 + i / 6 % 6);
        for (const DataType type : {DataType::F16, DataType::BF16}) {
            if (!std::isnan(value)) {
                ASSERT_EQ(emu::RoundToShort(value, type, rounding), emu::RoundToFloating(value, type, rounding))
                    << value;
            }
        }
    }
}

// The values are from the reference's table of limits.
TEST(RegCast, TheTraitSaturatesOnlyWhenTheControlRegisterLetsIt) {
    Quietly([] {
        const RegTensor<half> halves = Holding<half>({65504, -kEndless, std::nan(""), 257});
        const RegTensor<float> floats = Holding<float>({1e9, -kEndless});
        const auto bytes = [&] {
            return Every(2, CastTo<uint8_t, kTrait<0, RoundMode::CAST_RINT, SatMode::NO_SAT>>(halves), 4);
        };
        const auto small = [&] {
            return Every(4, CastTo<fp8_e5m2_t, kTrait<0, RoundMode::CAST_RINT, SatMode::SAT>>(floats), 2);
        };
        EXPECT_THAT(bytes(), ElementsAre(255, 0, 0, 255));
        EXPECT_THAT(small(), ElementsAre(kEndless, -kEndless));
        AscendC::SetCtrlSpr<60, 60>(0);
        EXPECT_THAT(bytes(), ElementsAre(224, 0, 0, 1));
        EXPECT_THAT(small(), ElementsAre(57344, -57344));
        EXPECT_THAT(LanesOf(CastTo<uint32_t, kTrait<0, RoundMode::UNKNOWN, SatMode::NO_SAT>>(Holding<int16_t>({-5}))),
                    Each(0));
        AscendC::SetCtrlSpr<60, 60>(1);
    });
}

TEST(RegCast, Bit50KeepsANanInFp8ButNotInHifloat8) {
    Quietly([] {
        const RegTensor<float> nans = Holding<float>({std::nan("")});
        AscendC::SetCtrlSpr<48, 48>(0);
        for (const int keeps : {1, 0}) {
            AscendC::SetCtrlSpr<50, 50>(keeps);
            EXPECT_EQ(std::isnan(LanesOf(CastTo<fp8_e5m2_t, kTrait<0, RoundMode::CAST_RINT, SatMode::SAT>>(nans))[0]),
                      keeps == 1);
            EXPECT_EQ(LanesOf(CastTo<hifloat8_t, kTrait<0, RoundMode::CAST_ROUND, SatMode::SAT>>(nans))[0], 0);
        }
        AscendC::SetCtrlSpr<48, 48>(1);
    });
}

TEST(RegCast, ScalesAreExponents) {
    Quietly([] {
        RegTensor<fp8_e8m0_t> scales = CastTo<fp8_e8m0_t, kTrait<0>>(Holding<bfloat16_t>({-7, 0.25}));
        EXPECT_THAT(LanesOf(As<uint8_t>(scales), 4), ElementsAre(129, 0, 125, 0));
        EXPECT_THAT(LanesOf(CastTo<bfloat16_t, kTrait<0>>(scales), 2), ElementsAre(4, 0.25));
    });
}

TEST(RegCast, APairNeedsNoSlots) {
    Quietly([] {
        const Values values = Drawn(64, -1000, 1000, 1);
        RegTensor<int32_t> narrow = Holding<int32_t>(values);
        RegTensor<int64_t, RegTraitNumTwo> wide;
        RegTensor<float> floats;
        Cast<int64_t, int32_t, kTrait<0>>(wide, narrow, CreateMask<int32_t>());
        Cast<float, int64_t, kTrait<0, RoundMode::CAST_RINT>>(floats, wide, CreateMask<int32_t>());
        EXPECT_EQ(LanesOf(floats), values);
    });
}

}  // namespace
}  // namespace cubekit::test::registers
