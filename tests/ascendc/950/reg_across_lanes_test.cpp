#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/support/register_test.hpp"

namespace cubekit::test::registers {
namespace {

Values Counting(uint32_t count, double first = 0) {
    return List(count, [=](uint32_t i) { return first + i; });
}

TEST(RegMasks, SetOnlyTheLowestBitOfEachLane) {
    Quietly([] {
        EXPECT_EQ(BitsOf(CreateMask<float, MaskPattern::VL3>()),
                  List(256, [](uint32_t i) { return i % 4 == 0 && i < 12; }));
        EXPECT_EQ(BitsOf(CreateMask<half, MaskPattern::M3>()), List(256, [](uint32_t i) { return i % 6 == 0; }));
        EXPECT_EQ(BitsOf(CreateMask<int64_t, MaskPattern::Q>()),
                  List(256, [](uint32_t i) { return i % 8 == 0 && i < 64; }));
        uint32_t count = 130;
        EXPECT_THAT(BitsOf(UpdateMask<half>(count), 2), Each(1));
        EXPECT_EQ(BitsOf(plt_b16(count, POST_UPDATE)), List(256, [](uint32_t i) { return i == 0 || i == 2; }));
        EXPECT_THAT(BitsOf(UpdateMask<half>(count)), Each(0));
    });
}

TEST(RegMasks, ComeFromBitsOfARegisterOrOfTheVectorMask) {
    Quietly([] {
        RegTensor<uint32_t> words = Holding<uint32_t>({0, 0, 0b101, 0, 0});
        MaskReg mask;
        MaskGenWithRegTensor<uint32_t, 1>(mask, words);
        EXPECT_EQ(BitsOf(mask), List(256, [](uint32_t i) { return i / 4 == 0 || i / 4 == 2; }));
        AscendC::SetVectorMask<half>(1, 2);
        EXPECT_EQ(BitsOf(MoveMask<half>()), List(256, [](uint32_t i) { return i / 2 == 1 || i / 2 == 64; }));
        AscendC::ResetMask();
    });
}

TEST(RegMasks, CombineAndMove) {
    Quietly([] {
        const Values x = Drawn(256, 0, 1, 1);
        const Values y = Drawn(256, 0, 1, 2);
        const Values z = Drawn(256, 0, 1, 3);
        MaskReg a = MaskOf(x);
        MaskReg b = MaskOf(y);
        MaskReg c;
        MaskReg d;
        Xor(c, a, b, MaskOf(z));
        EXPECT_EQ(BitsOf(c), List(256, [&](uint32_t i) { return (x[i] != y[i]) * z[i]; }));
        MaskNot(c, a, b);
        EXPECT_EQ(BitsOf(c), List(256, [&](uint32_t i) { return (1 - x[i]) * y[i]; }));
        Select(c, a, b, MaskOf(z));
        EXPECT_EQ(BitsOf(c), List(256, [&](uint32_t i) { return z[i] != 0 ? x[i] : y[i]; }));
        Pack<HighLowPart::HIGHEST>(c, a);
        EXPECT_EQ(BitsOf(c), List(256, [&](size_t i) { return i < 128 ? 0 : x[2 * (i - 128)]; }));
        UnPack(c, a);
        EXPECT_EQ(BitsOf(c), List(256, [&](uint32_t i) { return i % 2 == 0 ? x[i / 2] : 0; }));
        Interleave<half>(c, d, a, b);
        EXPECT_EQ(BitsOf(d), List(256, [&](uint32_t i) { return (i / 2 % 2 == 0 ? x : y)[128 + i / 4 * 2 + i % 2]; }));
        DeInterleave<half>(c, d, c, d);
        EXPECT_EQ(BitsOf(c), x);
        EXPECT_EQ(BitsOf(d), y);
    });
}

template <class T>
void CheckReductions(uint32_t seed) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    const Values x = Drawn(kLanes, -15, 15, seed);
    Values on = Drawn(kLanes, 0, 1, seed + 1);
    for (uint32_t i = 0; i < kLanes; i += kLanes / 8) {
        on[i] = 1;
    }
    const auto reduced = [&](uint32_t group, const std::function<double(double, double)>& join) {
        return List(kLanes, [&](uint32_t i) {
            double result = i * group < kLanes ? x[size_t{i} * group] : 0;
            for (uint32_t j = i * group + 1; j < std::min(kLanes, (i + 1) * group); ++j) {
                result = on[j] != 0 ? join(result, x[j]) : result;
            }
            return result;
        });
    };
    const RegTensor<T> a = Holding<T>(x);
    RegTensor<T> c;
    Reduce(c, a, MaskOf(on));
    EXPECT_EQ(LanesOf(c), reduced(kLanes, std::plus<>()));
    ReduceDataBlock<ReduceType::MIN>(c, a, MaskOf(on));
    EXPECT_EQ(LanesOf(c), reduced(kLanes / 8, [](double p, double q) { return std::min(p, q); }));
    ReduceMax(c, a, MaskOf(on));
    const double largest = reduced(kLanes, [](double p, double q) { return std::max(p, q); })[0];
    uint32_t first = 0;
    while (on[first] == 0 || x[first] != largest) {
        ++first;
    }
    EXPECT_EQ(LanesOf(c)[0], largest);
    EXPECT_EQ(LanesOf(As<uint16_t>(c))[sizeof(T) / 2], first);
}

TEST(RegReduce, TakesOnlyActiveLanes) {
    Quietly([] {
        for (uint32_t seed = 0; seed < 10; seed += 2) {
            CheckReductions<float>(seed);
            CheckReductions<half>(seed);
            CheckReductions<int32_t>(seed);
        }
    });
}

TEST(RegReduce, EdgeCases) {
    Quietly([] {
        const MaskReg all = CreateMask<half>();
        RegTensor<half> result;
        Reduce(result, Holding<half>({2048, 1, 1, 0}), CreateMask<half, MaskPattern::VL4>());
        EXPECT_EQ(LanesOf(result)[0], 2048) << "each addition of the tree is rounded";
        ReduceMax(result, Holding<half>({1}), CreateMask<half, MaskPattern::ALLF>());
        EXPECT_EQ(LanesOf(result)[0], -std::numeric_limits<double>::infinity());
        Reduce<ReduceType::MIN>(result, Holding<half>({1, -5, std::nan(""), -9}), all);
        EXPECT_TRUE(std::isnan(LanesOf(result)[0]));
        EXPECT_EQ(LanesOf(As<uint16_t>(result))[1], 2);
        PairReduceElem(result, Holding<half>(Counting(128)), all);
        EXPECT_EQ(LanesOf(result), List(128, [](uint32_t i) { return i < 64 ? 4 * i + 1 : 0; }));
        RegTensor<int32_t> sum;
        ReduceSum(sum, Holding<int16_t>({-30000}), all);
        EXPECT_THAT(LanesOf(sum, 2), ElementsAre(-30000 * 128, 0));
    });
}

TEST(RegLanes, MoveAbout) {
    Quietly([] {
        RegTensor<int16_t> a = Holding<int16_t>(Counting(128, -100));
        RegTensor<int16_t> b = Holding<int16_t>(Counting(128, 1000));
        RegTensor<int16_t> c;
        Duplicate(c, b, CreateMask<int16_t, MaskPattern::H>());
        EXPECT_EQ(LanesOf(c), List(128, [](uint32_t i) { return i < 64 ? 1000 : 0; }));
        RegTensor<uint16_t> indices = Holding<uint16_t>({168, 1});
        Gather(c, b, indices);
        EXPECT_THAT(LanesOf(c, 2), ElementsAre(1040, 1001));
        RegTensor<int32_t> wide;
        UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(wide, a);
        EXPECT_EQ(LanesOf(wide), Counting(64, -36));
        Pack(As<uint16_t>(c), wide);
        EXPECT_EQ(LanesOf(c), List(128, [](uint32_t i) { return i < 64 ? i - 36.0 : 0; }));
        Interleave(a, b, a, b);
        EXPECT_THAT(LanesOf(a, 4), ElementsAre(-100, 1000, -99, 1001));
        EXPECT_THAT(LanesOf(b, 2), ElementsAre(-36, 1064));
        DeInterleave(a, b, a, b);
        EXPECT_EQ(LanesOf(b), Counting(128, 1000));
        Squeeze(c, b, CreateMask<int16_t, MaskPattern::M3>());
        EXPECT_EQ(LanesOf(c), List(128, [](uint32_t i) { return i < 43 ? 1000 + 3 * i : 0; }));
        Unsqueeze(c, CreateMask<int16_t, MaskPattern::M4>());
        EXPECT_EQ(LanesOf(c), List(128, [](uint32_t i) { return (i + 3) / 4; }));
    });
}

TEST(RegLanes, HistogramsAddToTheirCounts) {
    Quietly([] {
        RegTensor<uint8_t> bytes = Holding<uint8_t>({1, 129, 1, 131});
        RegTensor<uint16_t> counts = Holding<uint16_t>({10});
        const MaskReg mask = CreateMask<uint8_t, MaskPattern::VL8>();
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(counts, bytes, mask);
        EXPECT_THAT(LanesOf(counts, 4), ElementsAre(10, 14, 10, 10));
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(counts, bytes, mask);
        EXPECT_THAT(LanesOf(counts, 4), ElementsAre(14, 20, 16, 18));
    });
}

}  // namespace
}  // namespace cubekit::test::registers
