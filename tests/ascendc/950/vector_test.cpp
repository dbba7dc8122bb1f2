#include <climits>
#include <random>

#include "tests/support/bits_test.hpp"

namespace cubekit::test {
namespace {
namespace vector_950 {

using namespace AscendC;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Every pair of some edge values and seeded ones, against the host's own arithmetic.
template <class T>
void CheckIntegers() {
    using Bits = std::make_unsigned_t<T>;
    std::mt19937_64 random(sizeof(T));
    std::vector<T> values = {1, 2, std::numeric_limits<T>::max(), static_cast<T>(-1), static_cast<T>(-7)};
    while (values.size() < 13) {
        values.push_back(static_cast<T>(random() | 1));
    }
    std::vector<T> a;
    std::vector<T> b;
    for (const T first : values) {
        a.insert(a.end(), values.size(), first);
        b.insert(b.end(), values.begin(), values.end());
    }
    const auto count = static_cast<uint32_t>(a.size());
    const auto length = static_cast<int32_t>(count);
    InUb([&](UbArena& ub) {
        const auto x = Exactly(ub, a);
        const auto y = Exactly(ub, b);
        const auto dst = Exactly(ub, a);
        const auto expect = [&](const char* name, uint64_t (*model)(T, T)) {
            const std::vector<T> results = First<T>(count, dst);
            for (uint32_t i = 0; i < count; ++i) {
                ASSERT_EQ(results[i], static_cast<T>(model(a[i], b[i]))) << name << " of " << +a[i] << ", " << +b[i];
            }
        };
        Add(dst, x, y, length);
        expect("Add", [](T p, T q) { return uint64_t{static_cast<Bits>(p)} + static_cast<Bits>(q); });
        Max(dst, x, y, length);
        expect("Max", [](T p, T q) { return static_cast<uint64_t>(std::max(p, q)); });
        Or(dst, x, y, length);
        expect("Or", [](T p, T q) { return static_cast<uint64_t>(p | q); });
        ShiftRight(dst, x, 5, length);
        expect("ShiftRight", [](T p, T) { return static_cast<uint64_t>(p >> 5); });
        ShiftRight(dst, x, 100, length);
        expect("a long ShiftRight", [](T p, T) { return p > 0 ? 0 : ~uint64_t{0}; });
        const auto bits = ub.Out<uint8_t>(64);
        Compare(bits, x, y, CMPMODE::LT, count);
        Select(dst, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
        expect("Compare and Select", [](T p, T q) { return static_cast<uint64_t>(std::min(p, q)); });
        if constexpr (sizeof(T) > 1) {
            Mul(dst, x, y, length);
            expect("Mul", [](T p, T q) { return uint64_t{static_cast<Bits>(p)} * static_cast<Bits>(q); });
            Div(dst, x, y, length);
            expect("Div", [](T p, T q) { return static_cast<uint64_t>(p / q); });
            ReduceMax(dst, x, x, length, true);
            const auto largest = std::max_element(a.begin(), a.end());
            EXPECT_THAT(First<T>(2, dst), ElementsAre(*largest, static_cast<T>(largest - a.begin())));
        }
    });
}

TEST(Vector950, IntegersOfEveryWidth) {
    CheckIntegers<int8_t>();
    CheckIntegers<uint32_t>();
    CheckIntegers<int64_t>();
    CheckIntegers<uint64_t>();
}

TEST(Vector950, Bfloat16IsRoundedOnce) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<bfloat16_t>({256, 256, 1 + 0x1p-7});
        const auto y = ub.In<bfloat16_t>({1, 3, 1 + 0x1p-7});
        const auto dst = ub.In<bfloat16_t>({0, 0, -1 - 0x1p-6});
        MulAddDst(dst, x, y, 3);
        EXPECT_THAT(Peek(dst), ElementsAre(256, 768, 0x1p-14));
        Add(dst, x, y, 3);
        EXPECT_THAT(Peek(dst), ElementsAre(256, 260, 2 + 0x1p-6));
    });
}

TEST(Vector950, AMultiplyAddOfFloatsIsFused) {
    InUb([](UbArena& ub) {
        const auto dst = ub.In<float>({-1 - 0x1p-19});
        Axpy(dst, ub.In<float>({1 + 0x1p-20}), 1 + 0x1p-20F, 1);
        EXPECT_THAT(Peek(dst), ElementsAre(0x1p-40));
    });
}

constexpr DivConfig kExactDivision{DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr DivConfig kFlushingDivision{DivAlgo::PRECISION_0ULP_FTZ_TRUE};
constexpr SqrtConfig kExactRoot{SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};

TEST(Vector950, SubnormalsAreFlushedUnlessAConfigKeepsThem) {
    for (const int32_t count : {1, 128}) {  // Whole repeats take another way.
        InUb([&](UbArena& ub) {
            const auto tiny = ub.In<float>(Numbers(128, 0x1p-140));
            const auto small = ub.In<float>(Numbers(128, 0x1p-120));
            const auto large = ub.In<float>(Numbers(128, 0x1p20));
            const auto dst = ub.Out<float>(128);
            Div(dst, small, large, count);
            EXPECT_EQ(Take(dst)[0], 0);
            Div<float, kFlushingDivision>(dst, tiny, small, count);
            EXPECT_EQ(Take(dst)[0], 0);
            Div<float, kExactDivision>(dst, small, large, count);
            EXPECT_EQ(Take(dst)[0], 0x1p-140);
            Sqrt(dst, tiny, count);
            EXPECT_EQ(Take(dst)[0], 0);
            Sqrt<float, true, kExactRoot>(dst, tiny, 64, 1, {});
            EXPECT_EQ(Take(dst)[0], 0x1p-70);
            Add(dst, tiny, tiny, count);
            EXPECT_EQ(Take(dst)[0], 0x1p-139);
        });
    }
}

constexpr BinaryConfig kScalarFirst{0};

TEST(Vector950, AScalarStandsOnEitherSideAndMayLieInUb) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>({1, 2, 4, 8});
        const auto s = ub.In<float>({0, 16});
        const auto dst = ub.Out<float>(4);
        Subs(dst, x, 1, 4);
        EXPECT_THAT(Take(dst), ElementsAre(0, 1, 3, 7));
        Subs(dst, 1.0F, x, 4);
        EXPECT_THAT(Take(dst), ElementsAre(0, -1, -3, -7));
        Divs<BinaryDefaultType, true, kScalarFirst>(dst, s[1], x, 4);
        EXPECT_THAT(Take(dst), ElementsAre(16, 8, 4, 2));
        Adds(dst, x, s[1], 3, 1, {});
        EXPECT_THAT(Take(dst), ElementsAre(17, 18, 20, kKept));
        Muls<float>(dst, x, 2, 4);
        EXPECT_THAT(Take(dst), ElementsAre(2, 4, 8, 16));
        Maxs<BinaryDefaultType>(dst, x, 3, 4);
        EXPECT_THAT(Take(dst), ElementsAre(3, 3, 4, 8));
        Duplicate(dst, s[1], 3);
        EXPECT_THAT(Take(dst), ElementsAre(16, 16, 16, kKept));
        const auto bits = ub.Out<uint8_t>(32);
        Compares(bits, 3.0F, x, CMPMODE::LT, 4);
        EXPECT_EQ(Peek(bits)[0], 0b1100);
        Select(dst, bits, -1.0F, x, SELMODE::VSEL_TENSOR_SCALAR_MODE, 4);
        EXPECT_THAT(Take(dst), ElementsAre(1, 2, -1, -1));
        Select<BinaryDefaultType, uint8_t, DEFAULT_BINARY_CONFIG>(dst, bits, x, s[1], SELMODE::VSEL_TENSOR_SCALAR_MODE,
                                                                  4);
        EXPECT_THAT(Take(dst), ElementsAre(16, 16, 4, 8));
        const auto narrow = ub.Out<half>(1);
        MulsCast(narrow, 2049.0F, x, 1);
        EXPECT_THAT(Take(narrow), ElementsAre(2050));
    });
}

TEST(Vector950, UnwrittenDataPassesThroughAScalarInUb) {
    const auto findings = FindingsOfCall<float>([](const LocalTensor<float>& x) {
        Adds(x, x, LocalTensor<float>(TPosition::VECCALC, 8192, 8), 64);
        Peek(x);
    });
    ASSERT_FALSE(findings.empty());
    EXPECT_EQ(findings[0].kind, FindingKind::Unwritten);
}

TEST(Vector950, NewCalls) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<half>({-1.5, 2.5, -3, 4});
        const auto y = ub.In<half>({2, 2.5, 5, 7});
        const auto dst = ub.Out<half>(4);
        const auto other = ub.Out<half>(4);
        Neg(dst, x, 4);
        EXPECT_THAT(Take(dst), ElementsAre(1.5, -2.5, 3, -4));
        Prelu(dst, x, y, 4);
        EXPECT_THAT(Take(dst), ElementsAre(-3, 2.5, -15, 4));
        AbsSub(dst, x, y, 4);
        EXPECT_THAT(Take(dst), ElementsAre(3.5, 0, 8, 3));
        Truncate<half, RoundMode::CAST_RINT>(dst, x, 4);
        EXPECT_THAT(Take(dst), ElementsAre(-2, 2, -3, 4));
        Copy(dst, x, 3);
        EXPECT_THAT(Take(dst), ElementsAre(-1.5, 2.5, -3, kKept));
        Interleave(dst, other, x, y, 4);
        EXPECT_THAT(Take(dst), ElementsAre(-1.5, 2, 2.5, 2.5));
        EXPECT_THAT(Take(other), ElementsAre(-3, 5, 4, 7));
        DeInterleave(dst, other, x, y, 4);
        EXPECT_THAT(Take(dst), ElementsAre(-1.5, -3, 2, 5));
        EXPECT_THAT(Take(other), ElementsAre(2.5, 4, 2.5, 7));
        DeInterleave(dst, other, x, 4);
        EXPECT_THAT(Take(other), ElementsAre(2.5, 4, kKept, kKept));
        const auto wide = ub.Out<float>(2);
        ExpSub(wide, x, y, 2);
        EXPECT_THAT(Take(wide), ElementsAre(std::exp(-3.5F), 1));

        const auto low = ub.In<int32_t>({-65536, 3});
        const auto high = ub.In<int32_t>({196609, 5});
        Mull(low, high, low, high, 2);
        EXPECT_THAT(Peek(low), ElementsAre(-65536, 15));
        EXPECT_THAT(Peek(high), ElementsAre(-4, 0));
        ShiftLeft(high, low, ub.In<int32_t>({1, 4}), 2);
        EXPECT_THAT(Peek(high), ElementsAre(-131072, 240));
    });
}

TEST(Vector950, ComplexNumbers) {
    InUb([](UbArena& ub) {
        const auto x = Exactly<complex64>(ub, {{3, 4}, {1, -2}});
        const auto y = Exactly<complex64>(ub, {{0, 2}, {1, 1}});
        const auto dst = Exactly<complex64>(ub, {0, 0});
        Mul(dst, x, y, 2);
        EXPECT_THAT(First<float>(4, dst), ElementsAre(-8, 6, 3, -1));
        Div(dst, x, y, 2);
        EXPECT_THAT(First<float>(4, dst), ElementsAre(2, -1.5, -0.5, -1.5));
        Subs(dst, complex64(1, 1), x, 2);
        EXPECT_THAT(First<float>(4, dst), ElementsAre(-2, -3, 0, 3));
        const auto narrow = Exactly<complex32>(ub, {0, 0});
        Cast(narrow, x, RoundMode::CAST_NONE, 2);
        const auto magnitudes = ub.Out<half>(1);
        Fence();
        Abs(magnitudes, narrow, 1);
        EXPECT_THAT(Peek(magnitudes), ElementsAre(5));
    });
}

TEST(Vector950, CastsOfSmallFloatsSaturateAsTheCoreSays) {
    InUb([](UbArena& ub) {
        const auto x = Exactly<float>(ub, {1, 1.0625F, 1.1875F, 1000, NAN});
        const auto codes = Exactly<uint8_t>(ub, {0}).ReinterpretCast<fp8_e4m3fn_t>();
        Cast(codes, x, RoundMode::CAST_RINT, 5);
        EXPECT_THAT(First<uint8_t>(5, codes), ElementsAre(0x38, 0x38, 0x3a, 0x7f, 0x7f));
        emu::State().saturatesFloats = true;
        Cast(codes, x, RoundMode::CAST_RINT, 5);
        EXPECT_THAT(First<uint8_t>(5, codes), ElementsAre(0x38, 0x38, 0x3a, 0x7e, 0));
        emu::State().saturatesFloats = false;
        Cast(x, codes, RoundMode::CAST_NONE, 5);
        EXPECT_THAT(First<float>(5, x), ElementsAre(1, 1, 1.25, 448, 0));

        const auto wide = ub.In<bfloat16_t>({0.5, -2.5, 5, 100});
        const auto pairs = codes.ReinterpretCast<fp4x2_e2m1_t>();
        Cast(pairs, wide, RoundMode::CAST_FLOOR, 4);
        EXPECT_THAT(First<uint8_t>(2, pairs), ElementsAre(0xd1, 0x76));
        Cast(wide, pairs, RoundMode::CAST_NONE, 4);
        EXPECT_THAT(Peek(wide), ElementsAre(0.5, -3, 4, 6));
    });
}

TEST(Vector950, CastsOfIntegersAndDoubles) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<int16_t>({-5, 300});
        const auto bytes = ub.Out<uint8_t>(2);
        const auto words = ub.Out<uint32_t>(2);
        Cast(bytes, x, RoundMode::CAST_NONE, 2);
        EXPECT_THAT(Take(bytes), ElementsAre(0, 255));
        emu::State().saturatesCasts = false;
        Cast(bytes, x, RoundMode::CAST_NONE, 2);
        Cast(words, x, RoundMode::CAST_NONE, 2);
        emu::State().saturatesCasts = true;
        EXPECT_THAT(Take(bytes), ElementsAre(251, 44));
        EXPECT_THAT(Take(words), ElementsAre(0, 300));

        const auto real = ub.Out<double>(1);
        Cast(real, Exactly<int64_t>(ub, {(int64_t{1} << 61) + 768}), RoundMode::CAST_FLOOR, 1);
        EXPECT_THAT(Peek(real), ElementsAre(0x1p61 + 512));
        const auto single = ub.Out<float>(1);
        Cast(single, real, RoundMode::CAST_CEIL, 1);
        EXPECT_THAT(Peek(single), ElementsAre(0x1p61 + 0x1p38));
    });
}

TEST(Vector950, AComparisonObeysItsMaskAndFindsNans) {
    InUb([](UbArena& ub) {
        const auto x = Exactly<float>(ub, {NAN, 1, NAN, NAN});
        const auto bits = ub.Out<uint8_t>(32);
        Compare(bits, x, x, CMPMODE::NE, 3, 1, {});
        EXPECT_THAT(First<uint8_t>(9, bits), ElementsAre(0b101, 0, 0, 0, 0, 0, 0, 0, kKept));
    });
}

TEST(Vector950, ACallWithACountLeavesTheMask) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>(Ramp(4));
        SetVectorMask<float>(2);
        Adds<float, false>(x, x, 1, 4);
        Fence();
        Muls<float, false>(x, x, 10, MASK_PLACEHOLDER, 1, {});
        ResetMask();
        EXPECT_THAT(Peek(x), ElementsAre(10, 20, 3, 4));
    });
}

TEST(Vector950, Reductions) {
    InUb([](UbArena& ub) {
        const auto shorts = ub.In<int16_t>(Numbers(128, 30000));
        const auto sums = ub.Out<int32_t>(2);
        ReduceRepeat<ReduceType::SUM>(sums, shorts, 100, 1, 1, 1, 8);
        EXPECT_THAT(Take(sums), ElementsAre(3000000, kKept));

        const auto x = ub.In<float>(Ramp(128));
        const auto dst = ub.Out<float>(8);
        ReduceDataBlock<ReduceType::MAX>(dst, x, 12, 1, 1, 1, 8);
        const double none = -INFINITY;
        EXPECT_THAT(Take(dst), ElementsAre(7, 11, none, none, none, none, none, none));

        // Lane by lane, the two large values cancel before they meet the ones.
        StoreInUb(x, Series(128, [](uint32_t i) { return i == 0 ? 0x1p40 : i == 64 ? -0x1p40 : 1; }));
        ReduceSum(dst, x, ub.Out<float>(0), 128);
        EXPECT_EQ(Take(dst)[0], 126);
    });
}

TEST(Vector950, MovesOfBytesAndOfLongIntegers) {
    InUb([](UbArena& ub) {
        const auto bytes = ub.In<uint8_t>(Ramp(256));
        const auto dst = ub.Out<uint8_t>(256);
        Gather(dst, bytes, ub.In<uint32_t>(Series(200, [](uint32_t i) { return 255 - i; })), 0, 200);
        EXPECT_EQ(Take(dst), ThenKept(Series(200, [](uint32_t i) { return 255 - i; }), 256));
        uint64_t chosen = 0;
        GatherMask(dst, bytes, 2, false, 0, {1, 1, 8, 0}, chosen);
        EXPECT_EQ(Take(dst), ThenKept(Series(128, [](uint32_t i) { return 2 * i + 1; }), 256));
        Brcb(dst, bytes, 1, {});
        EXPECT_EQ(Take(dst), Series(256, [](uint32_t i) { return i / 32; }));
        // In this mode every register of elements takes the same bits.
        const auto bits = ub.In<uint8_t>(Series(32, [](uint32_t i) { return i < 16 ? 0xff : 0; }));
        Select(dst, bits, bytes, dst, SELMODE::VSEL_CMPMASK_SPR, 256);
        EXPECT_EQ(Take(dst), ThenKept(Ramp(128), 256));

        const auto longs = ub.Out<int64_t>(40);
        const auto indices = ub.Out<int64_t>(40);
        CreateVecIndex(indices, int64_t{1} << 40, 40);
        Fence();
        Scatter(longs, indices, ub.In<uint32_t>(Series(40, [](uint32_t i) { return 8 * (39 - i); })), 0, 40);
        EXPECT_EQ(Take(longs), Series(40, [](uint32_t i) { return 0x1p40 + 39 - i; }));
        const auto shorts = ub.Out<int16_t>(256);
        Cast(shorts, ub.In<uint8_t>(Numbers(128, 0xf3)).ReinterpretCast<int4x2_t>(), RoundMode::CAST_NONE, 256);
        EXPECT_EQ(Take(shorts), Series(256, [](uint32_t i) { return i % 2 == 0 ? 3 : -1; }));
    });
}

TEST(Vector950, IntegerArithmeticSaturatesIfTheCoreSaysSo) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<int16_t>({30000, -30000});
        emu::State().saturatesIntegers = true;
        Adds(x, x, 10000, 2);
        emu::State().saturatesIntegers = false;
        EXPECT_THAT(Peek(x), ElementsAre(32767, -20000));
    });
}

TEST(Vector950, WhatTheChipLacksIsRefusedWithItsReplacement) {
    const auto message = [](void (*call)(const LocalTensor<float>&)) {
        const auto findings = FindingsOfCall<float>(call);
        return findings.empty() ? std::string() : findings[0].message;
    };
    EXPECT_THAT(message([](const LocalTensor<float>&) {
                    float value = 0;
                    GetReduceRepeatMaxMinSpr(value);
                }),
                HasSubstr("read the reduction's dst"));
    EXPECT_THAT(message([](const LocalTensor<float>& x) {
                    const auto words = x.ReinterpretCast<int32_t>();
                    ShiftRight(words, words, 1, 64, 1, {}, true);
                }),
                HasSubstr("no roundEn"));
    EXPECT_THAT(message([](const LocalTensor<float>& x) { Duplicate(x.ReinterpretCast<int64_t>(), 0, 8, 1, 1, 8); }),
                HasSubstr("only the form with a count"));
    EXPECT_THAT(message([](const LocalTensor<float>& x) { Interleave(x, x[64], x, x[128], 64); }),
                HasSubstr("Interleave"));
}

TEST(Vector950, MagicNumbersDivide) {
    std::mt19937_64 random(1);
    for (int i = 0; i < 1000; ++i) {
        const uint64_t divisor = i < 40 ? static_cast<uint64_t>(i) + 1 : (random() >> (1 + i % 62)) + 1;
        const uint64_t dividend = random() >> 1;
        uint64_t magic = 0;
        uint64_t shift = 0;
        GetUintDivMagicAndShift(magic, shift, divisor);
        const auto high = static_cast<uint64_t>(static_cast<__uint128_t>(dividend) * magic >> 64);
        ASSERT_EQ((high + dividend) >> shift, dividend / divisor) << divisor;
    }
    uint32_t magic = 0;
    uint32_t shift = 0;
    GetUintDivMagicAndShift(magic, shift, 7U);
    EXPECT_EQ(magic, 0x24924925U);
    EXPECT_EQ(shift, 3U);
}

TEST(Vector950, LimitsAndScalarCasts) {
    static_assert(NumericLimits<int16_t>::Lowest() == SHRT_MIN && NumericLimits<uint8_t>::Max() == 255);
    static_assert(NumericLimits<float>::Min() == std::numeric_limits<float>::min());
    EXPECT_EQ(NumericLimits<half>::Max(), 65504.0F);
    EXPECT_EQ(NumericLimits<half>::DeNormMin(), 0x1p-24F);
    EXPECT_EQ(NumericLimits<bfloat16_t>::NegativeInfinity(), -INFINITY);
    EXPECT_TRUE(std::isnan(NumericLimits<float>::QuietNaN()));
    EXPECT_EQ(Cast(fp8_e5m2_t(1.5F)), 1.5F);
    EXPECT_EQ(ToFloat(hifloat8_t(14)), 14.0F);
}

}  // namespace vector_950
}  // namespace
}  // namespace cubekit::test
