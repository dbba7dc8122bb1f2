#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/support/register_test.hpp"

namespace cubekit::test::registers {
namespace {

using AscendC::CMPMODE;
using ::testing::DoubleNear;
using ::testing::IsNan;
using ::testing::Pointwise;

constexpr double kInfinite = std::numeric_limits<double>::infinity();

/// Small whole numbers are exact in every type.
template <class T>
void CheckCommonArithmetic(uint32_t seed) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    const Values x = Drawn(kLanes, std::is_unsigned_v<T> ? 9 : -11, 11, seed);
    const Values y = Drawn(kLanes, 1, 9, seed + 1);
    const Values on = Drawn(kLanes, 0, 1, seed + 2);
    RegTensor<T> a = Holding<T>(x);
    RegTensor<T> b = Holding<T>(y);
    RegTensor<T> c;
    MaskReg mask = MaskOf(on);
    const auto expect = [&](const char* call, const Formula& formula, double idle = 0) {
        EXPECT_EQ(LanesOf(c), List(kLanes, [&](uint32_t i) { return on[i] != 0 ? formula(i) : idle; })) << call;
        Duplicate(c, 7);
    };
    Add(c, a, b, mask);
    expect("Add", [&](uint32_t i) { return x[i] + y[i]; });
    Sub(c, a, b, mask);
    expect("Sub", [&](uint32_t i) { return x[i] - y[i]; });
    Muls(c, a, 3, mask);
    expect("Muls", [&](uint32_t i) { return 3 * x[i]; });
    Max<T, MaskMergeMode::MERGING>(c, a, b, mask);
    expect(
        "Max", [&](uint32_t i) { return std::max(x[i], y[i]); }, 7);
    Mins(c, a, 10, mask);
    expect("Mins", [&](uint32_t i) { return std::min(x[i], 10.0); });
    MaskReg less;
    Compare<T, CMPMODE::LE>(less, a, b, mask);
    EXPECT_EQ(BitsOf(less, sizeof(T)), List(kLanes, [&](uint32_t i) { return on[i] != 0 && x[i] <= y[i]; }));
    Select(c, a, b, mask);
    EXPECT_EQ(LanesOf(c), List(kLanes, [&](uint32_t i) { return on[i] != 0 ? x[i] : y[i]; }));
}

TEST(RegArithmetic, EachTypeComputesItsActiveLanes) {
    Quietly([] {
        for (uint32_t seed = 0; seed < 9; seed += 3) {
            CheckCommonArithmetic<float>(seed);
            CheckCommonArithmetic<half>(seed);
            CheckCommonArithmetic<bfloat16_t>(seed);
            CheckCommonArithmetic<int8_t>(seed);
            CheckCommonArithmetic<uint16_t>(seed);
            CheckCommonArithmetic<int64_t>(seed);
        }
    });
}

TEST(RegArithmetic, FunctionsOfFloats) {
    Quietly([] {
        const Values x = List(64, [](uint32_t i) { return 0.25 + i / 8.0; });
        RegTensor<float> a = Holding<float>(x);
        RegTensor<float> b = Holding<float>({2});
        RegTensor<float> c;
        const MaskReg all = CreateMask<float>();
        const auto expect = [&](double (*function)(double)) {
            EXPECT_THAT(LanesOf(c), Pointwise(DoubleNear(3e-4), List(64, [&](uint32_t i) { return function(x[i]); })));
        };
        Exp(c, a, all);
        expect([](double v) { return std::exp(v); });
        Ln(c, a, all);
        expect([](double v) { return std::log(v); });
        Log2(c, a, all);
        expect([](double v) { return std::log2(v); });
        Log10(c, a, all);
        expect([](double v) { return std::log10(v); });
        Sqrt(c, a, all);
        expect([](double v) { return std::sqrt(v); });
        Div(c, b, a, all);
        expect([](double v) { return 2 / v; });
        AbsSub(c, a, b, all);
        expect([](double v) { return std::abs(v - 2); });
        FusedExpSub(c, a, b, all);
        expect([](double v) { return std::exp(v - 2); });
        Adds(c, a, -2, all);
        LeakyRelu(c, c, 0.5F, all);
        expect([](double v) { return v > 2 ? v - 2 : v / 2 - 1; });
        Truncate<float, AscendC::RoundMode::CAST_ROUND>(c, a, all);
        expect([](double v) { return std::round(v); });
        Arange<float, IndexOrder::DECREASE_ORDER>(c, 5);
        EXPECT_EQ(LanesOf(c), List(64, [](uint32_t i) { return 68 - i; }));
    });
}

TEST(RegArithmetic, MultiplyAddsRoundOnce) {
    Quietly([] {
        const MaskReg all = CreateMask<uint8_t>();
        RegTensor<float> x = Holding<float>({1 + 0x1p-12});
        RegTensor<float> sum = Holding<float>({-1 - 0x1p-11});
        MulAddDst(sum, x, x, all);
        EXPECT_THAT(LanesOf(sum), Each(0x1p-24));
        RegTensor<half> h = Holding<half>({1 + 0x1p-6});
        RegTensor<half> addend = Holding<half>({-1 - 0x1p-5});
        MulDstAdd(h, h, addend, all);
        EXPECT_THAT(LanesOf(h), Each(0x1p-12));
        Axpy(sum, x, 0.0F, all);
        EXPECT_THAT(LanesOf(sum), Each(0x1p-24));
    });
}

// The values are the reference's.
TEST(RegArithmetic, SubnormalsAreFlushedUnlessTheModeKeepsThem) {
    Quietly([] {
        static constexpr DivSpecificMode kExactDiv{MaskMergeMode::ZEROING, false,
                                                   AscendC::DivAlgo::PRECISION_1ULP_FTZ_FALSE};
        static constexpr ExpSpecificMode kExactExp{MaskMergeMode::ZEROING, AscendC::ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
        const MaskReg all = CreateMask<uint8_t>();
        RegTensor<uint32_t> a = Holding<uint32_t>({0x3f800000, 0x0014440b});
        RegTensor<uint32_t> b = Holding<uint32_t>({0x8036a794, 0x0053e3cf});
        RegTensor<float> c;
        Div(c, As<float>(a), As<float>(b), all);
        EXPECT_THAT(LanesOf(c, 2), ElementsAre(-kInfinite, IsNan()));
        Div<float, &kExactDiv>(c, As<float>(a), As<float>(b), all);
        EXPECT_THAT(LanesOf(As<uint32_t>(c), 2), ElementsAre(0xff15e301, 0x3e775fbc));
        RegTensor<half> x = Holding<half>({-16.640625});
        RegTensor<half> y;
        Exp(y, x, all);
        EXPECT_THAT(LanesOf(y), Each(0));
        Exp<half, &kExactExp>(y, x, all);
        EXPECT_THAT(LanesOf(y), Each(0x1p-24));
    });
}

TEST(RegArithmetic, NanIsUnequalAndSaturationMakesItZero) {
    Quietly([] {
        const MaskReg all = CreateMask<half>();
        RegTensor<half> x = Holding<half>({std::nan(""), 65504, -kInfinite, 1});
        RegTensor<half> sum;
        MaskReg differs;
        Compare<half, CMPMODE::NE>(differs, x, x, all);
        EXPECT_EQ(BitsOf(differs, 2), List(128, [](uint32_t i) { return i % 4 == 0; }));
        Add(sum, x, x, all);
        EXPECT_THAT(LanesOf(sum, 4), ElementsAre(IsNan(), kInfinite, -kInfinite, 2));
        AscendC::SetCtrlSpr<48, 48>(0);
        Add(sum, x, x, all);
        EXPECT_THAT(LanesOf(sum, 4), ElementsAre(0, 65504, -65504, 2));
        RegTensor<bfloat16_t> wide = Holding<bfloat16_t>({-kInfinite});  // Its arithmetic has no such mode.
        Add(wide, wide, wide, all);
        EXPECT_THAT(LanesOf(wide), Each(-kInfinite));
        AscendC::SetCtrlSpr<48, 48>(1);
    });
}

TEST(RegArithmetic, IntegersWrapShiftAndCarry) {
    Quietly([] {
        const MaskReg all = CreateMask<uint8_t>();
        RegTensor<int16_t> x = Holding<int16_t>({-0x5556, -32768});  // The reference's 1010101010101010.
        RegTensor<int16_t> y;
        ShiftLefts(y, x, 1, all);
        EXPECT_EQ(LanesOf(As<uint16_t>(y))[0], 0b0101010101010100);  // The sign is not kept.
        RegTensor<int16_t> distances = Holding<int16_t>({3, 40});
        ShiftRight(y, x, distances, all);
        EXPECT_THAT(LanesOf(As<uint16_t>(y), 2), ElementsAre(0b1111010101010101, 0xffff));
        Abs(y, x, all);
        EXPECT_THAT(LanesOf(y, 2), ElementsAre(0x5556, -32768));
        AscendC::SetCtrlSpr<53, 53>(1);
        Muls(y, x, -2, all);
        EXPECT_THAT(LanesOf(y), Each(32767));
        AscendC::SetCtrlSpr<53, 53>(0);
        Div(y, x, distances, all);
        EXPECT_THAT(LanesOf(y, 2), ElementsAre(-7282, -819));
        Xor(y, x, distances, all);
        Not(y, y, all);
        EXPECT_THAT(LanesOf(y, 2), ElementsAre(0x5556, 0x7fff - 40));

        RegTensor<int32_t> a = Holding<int32_t>({-1, 5, 1 << 30});
        RegTensor<int32_t> b = Holding<int32_t>({8, 6, -16});
        RegTensor<int32_t> low;
        RegTensor<int32_t> high;
        Mull(low, high, a, b, all);
        EXPECT_THAT(LanesOf(low, 3), ElementsAre(-8, 30, 0));
        EXPECT_THAT(LanesOf(high, 3), ElementsAre(-1, 0, -4));
        MaskReg carry;
        Add(carry, low, a, b, all);
        AddC(carry, high, a, a, carry, all);
        EXPECT_THAT(LanesOf(low, 2), ElementsAre(7, 11));
        EXPECT_THAT(LanesOf(high, 2), ElementsAre(-1, 10));
        Sub(carry, low, a, b, all);  // Only the second lane borrows.
        SubC(carry, high, b, b, carry, all);
        EXPECT_THAT(LanesOf(high, 2), ElementsAre(0, -1));
    });
}

TEST(RegArithmetic, PairsHoldLowAndHighHalves) {
    Quietly([] {
        constexpr int64_t kStart = (int64_t{3} << 32) - 2;
        RegTensor<int64_t, RegTraitNumTwo> x;
        RegTensor<int64_t, RegTraitNumTwo> y;
        uint32_t count = 70;
        const MaskReg all = UpdateMask<int64_t, RegTraitNumTwo>(count);
        EXPECT_EQ(count, 6U);
        Arange(x, kStart);
        EXPECT_THAT(LanesOf(As<int32_t>(x.reg[0]), 3), ElementsAre(-2, -1, 0));
        EXPECT_THAT(LanesOf(As<int32_t>(x.reg[1]), 3), ElementsAre(2, 2, 3));
        Muls(y, x, -3, all);
        auto* out = UbAt<int64_t>(0);
        StoreAlign(out, y, all);
        EXPECT_EQ(Values(out, out + 64), List(64, [](uint32_t i) { return -3.0 * static_cast<double>(kStart + i); }));
        MaskReg above;
        Compares<int64_t, CMPMODE::GT>(above, x, kStart + 40, all);
        EXPECT_EQ(BitsOf(above, 4), List(64, [](uint32_t i) { return i > 40; }));
        Reduce<ReduceType::SUM>(y, x, above);
        Store(out + 64, y, 1);
        EXPECT_EQ(out[64], 23 * (kStart + 52));
    });
}

TEST(RegArithmetic, ComplexNumbersInEitherLayout) {
    Quietly([] {
        RegTensor<float> parts = Holding<float>({3, 4, 5, -12});
        RegTensor<complex64> product;
        Muls(product, As<complex64>(parts), complex64(1, 2), CreateMask<complex64>());
        EXPECT_THAT(LanesOf(As<float>(product), 4), ElementsAre(-5, 10, 29, -2));
        Div(product, product, As<complex64>(parts), CreateMask<complex64, MaskPattern::VL1>());
        EXPECT_THAT(LanesOf(As<float>(product), 4), ElementsAre(1, 2, 0, 0));
        RegTensor<float> moduli;
        Abs(moduli, As<complex64>(parts), CreateMask<complex64>());
        EXPECT_EQ(LanesOf(moduli), List(64, [](uint32_t i) { return i >= 32 ? 0 : i % 2 == 0 ? 5 : 13; }));

        RegTensor<complex32, RegTraitNumTwo> pair;
        Duplicate(pair, complex32(1, 2));
        Mul(pair, pair, pair, CreateMask<complex32, MaskPattern::ALL, RegTraitNumTwo>());
        EXPECT_THAT(LanesOf(As<half>(pair.reg[0])), Each(-3));
        EXPECT_THAT(LanesOf(As<half>(pair.reg[1])), Each(4));
    });
}

}  // namespace
}  // namespace cubekit::test::registers
