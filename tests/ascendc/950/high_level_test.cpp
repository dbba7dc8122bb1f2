#include <numeric>

#include "tests/support/advanced_test.hpp"
#include "tests/support/bits_test.hpp"

namespace cubekit::test {
namespace {
namespace high_level_950 {

using namespace AscendC;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// InUb makes no TPipe, so none of these calls can fall back on the free UB.

TEST(HighLevel950, OlderCallsNeedNoTemporarySpace) {
    InUb([](UbArena& ub) {
        const Numbers values = Draws(1).Uniform<half>(256, -3, 3);
        const auto x = ub.In<half>(values);
        const auto dst = ub.Out<half>(256);
        const auto live = ub.Out<uint8_t>(32);
        const auto expect = [&](double (*model)(double)) {
            EXPECT_TRUE(IsClose(Take(dst), Series(256, [&](uint32_t i) { return model(values[i]); }), 2e-3));
        };
        Erf(dst, x, live, 256);
        expect([](double v) { return std::erf(v); });
        Silu(dst, x, 256);
        expect([](double v) { return v / (1 + std::exp(-v)); });
        FasterGelu<half, true>(dst, x, live, 256);
        expect([](double v) { return v / (1 + std::exp(-1.702 * v)); });
        SoftMax(dst, x, SoftMaxTiling{}, {1, 256, 1, 256});
        const Numbers shares = Take(dst);
        EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 2e-3);
        EXPECT_EQ(Peek(live), Numbers(32, kKept));
    });
}

TEST(HighLevel950, InterpolationAndDequantisationNeedNoneEither) {
    InUb([](UbArena& ub) {
        const auto none = ub.Out<uint8_t>(0);
        const auto sums = ub.Out<half>(128);
        BilinearInterpolation(sums, ub.In<half>(Ramp(16)), ub.In<uint32_t>(Numbers(16, 0)), ub.In<half>(Ramp(16, 1)),
                              128, 2, false, 1, 128, 1, none);
        EXPECT_EQ(Take(sums), Series(128, [](uint32_t i) { return i % 16 * 3; }));
        const auto wide = ub.Out<bfloat16_t>(16);
        AscendDequant(wide, ub.In<int32_t>(Ramp(16)), 2.0F, DequantParams{1, 16, 16});
        EXPECT_EQ(Take(wide), Series(16, [](uint32_t i) { return 2 * i; }));
    });
}

TEST(HighLevel950, AKernelCannotReachTheRegisters) {
    const auto findings = FindingsOfCall<float>([](const LocalTensor<float>& x) {
        Sigmoid(x[128], x, 64);
        Duplicate(x[emu::kRegisterSpace / 4], 0, 8);
    });
    ASSERT_FALSE(findings.empty());
    EXPECT_EQ(findings.back().kind, FindingKind::Bounds);
}

TEST(HighLevel950, TheReservedTopOfUbIsLostOnlyToACallWithAMask) {
    const auto kinds = [](bool hasMask) {
        std::vector<FindingKind> found;
        for (const Finding& finding : FindingsOfCall<float>([&](const LocalTensor<float>& x) {
                 const LocalTensor<float> top(TPosition::VECCALC, 250 << 10, 64);
                 Duplicate(top, 1, 64);
                 if (hasMask) {
                     Abs(x, x, 64, 1, {});
                 }
                 Fence();
                 Add(x, x, top, 64);
             })) {
            found.push_back(finding.kind);
        }
        return found;
    };
    EXPECT_THAT(kinds(false), ElementsAre(FindingKind::Capacity));
    EXPECT_EQ(kinds(true).size(), 2U);
}

constexpr SinConfig kAnyAngle{SinAlgo::RADIAN_REDUCTION};
constexpr FmodConfig kExactRemainder{FmodAlgo::ITERATION_COMPENSATION, 11};

TEST(HighLevel950, Mathematics) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>({3, 2.5, 0x1p100, -INFINITY});
        const auto y = ub.In<float>({4, -6, 7, NAN});
        const auto dst = ub.Out<float>(4);
        const auto other = ub.Out<float>(4);
        Hypot(dst, x, y, 4);
        EXPECT_THAT(Take(dst), ElementsAre(5, 6.5, 0x1p100, INFINITY));
        Rint(dst, x, 2);
        EXPECT_THAT(Take(dst), ElementsAre(3, 2, kKept, kKept));
        Fma(dst, x, y, y, 2);
        EXPECT_THAT(Take(dst), ElementsAre(16, -21, kKept, kKept));
        Fmod<float, false, kExactRemainder>(dst, x, y, 3);
        EXPECT_THAT(Take(dst), ElementsAre(3, 2.5, 2, kKept));  // 2^100 is 2 (8^33), and 8 is 1 modulo 7.
        Sin<float, false, kAnyAngle>(dst, x, 3);
        EXPECT_TRUE(IsClose(Take(dst), {std::sin(3), std::sin(2.5), std::sin(0x1p100), kKept}, 1e-7));
        SinCos(dst, other, x, 1);
        EXPECT_TRUE(IsClose({Take(dst)[0], Take(other)[0]}, {std::sin(3), std::cos(3)}, 1e-7));
        Clamp(dst, x, 2.75, y, 3);
        EXPECT_THAT(Take(dst), ElementsAre(3, -6, 7, kKept));

        const auto bytes = ub.Out<int8_t>(4);
        Power(bytes, ub.In<int8_t>({3, -1, 2, 0}), ub.In<int8_t>({5, -3, -1, 0}), 4);
        EXPECT_THAT(Take(bytes), ElementsAre(243 - 256, -1, 0, 1));
        const auto longs = ub.Out<int64_t>(3);
        Sign(longs, ub.In<int64_t>({-0x1p60, 0, 0x1p32}), 3);
        EXPECT_THAT(Take(longs), ElementsAre(-1, 0, 1));
    });
}

TEST(HighLevel950, ASpaceThatTheChipStillNeedsIsChecked) {
    const auto findingsWith = [](uint32_t bytes) {
        return FindingsOfCall<float>([&](const LocalTensor<float>& x) {
            Sin<float, false, kAnyAngle>(x[64], x, LocalTensor<uint8_t>(TPosition::VECCALC, 4096, bytes), 32);
        });
    };
    TmpSize size;
    GetSinMaxMinTmpSize(kAnyAngle, ShapeOf(32), 4, false, size.most, size.least);
    EXPECT_THAT(findingsWith(size.least), IsEmpty());
    const auto findings = findingsWith(size.least - 32);
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_THAT(findings[0].message, HasSubstr("asks for at least 288"));
}

constexpr LogicalOrsConfig kScalarFirst{false, 0};

TEST(HighLevel950, LogicAndChoices) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<half>({0, NAN, INFINITY, -0.0});
        const auto y = ub.In<half>({0, 0, 2, 2});
        const auto truth = ub.Out<uint8_t>(4);
        const auto flags = truth.ReinterpretCast<bool>();
        LogicalXor(flags, x, y, 4);
        EXPECT_THAT(Take(truth), ElementsAre(0, 1, 0, 1));
        LogicalAnds(flags, true, x, 4);
        EXPECT_THAT(Take(truth), ElementsAre(0, 1, 1, 0));
        LogicalOrs<kScalarFirst>(flags, y[1], x, 4);
        EXPECT_THAT(Take(truth), ElementsAre(0, 1, 1, 0));
        IsInf(flags, x, 4);
        EXPECT_THAT(Take(truth), ElementsAre(0, 0, 1, 0));
        const auto dst = ub.Out<half>(4);
        IsNan(dst, x, 4);
        EXPECT_THAT(Take(dst), ElementsAre(0, 1, 0, 0));
        IsFinite(flags, x, 4);
        Fence();
        Where(dst, y, -1, flags, 4);
        EXPECT_THAT(Take(dst), ElementsAre(0, -1, -1, 2));

        const auto words = Exactly<int64_t>(ub, {INT64_MIN + 5});
        const auto result = ub.Out<int64_t>(1);
        BitwiseXor(result, words, Exactly<int64_t>(ub, {-2}), 1);
        EXPECT_THAT(First<int64_t>(1, result), ElementsAre(INT64_MAX - 4));
    });
}

TEST(HighLevel950, WherePassesOnOnlyTheUnwrittenDataThatItChooses) {
    for (const uint8_t choice : {uint8_t{0}, uint8_t{1}}) {
        const auto findings = RunOnVector([&] {
            UbArena ub;
            const auto dst = ub.Out<float>(8);
            const auto condition = ub.In<uint8_t>(Numbers(8, choice)).ReinterpretCast<bool>();
            Where(dst, LocalTensor<float>(TPosition::VECCALC, 8192, 8), 1, condition, 8);
            Peek(dst);
        });
        EXPECT_EQ(findings.size(), choice);
    }
}

TEST(HighLevel950, PhiloxGivesThePublishedWords) {
    InUb([](UbArena& ub) {
        const auto words = ub.Out<uint32_t>(16);
        PhiloxRandom<10>(words, {0, 0}, {0, 0, 0, 0}, 16);
        const Numbers sequence = Take(words);
        EXPECT_THAT(Numbers(sequence.begin(), sequence.begin() + 4),
                    ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
        PhiloxRandom<10>(words, {0, 0}, {1, 0, 0, 0}, {8, 2, 4});
        const Numbers strided = Take(words);
        EXPECT_EQ(strided[0], sequence[4]);
        EXPECT_EQ(strided[7], sequence[15]);
    });
}

constexpr QuantizeConfig kByToken{QuantizePolicy::PER_TOKEN, true, RoundMode::CAST_FLOOR};
constexpr QuantizeConfig kByRowGroups{QuantizePolicy::PER_GROUP, false, RoundMode::CAST_RINT, 0};
constexpr DequantizeConfig kByChannel{DequantizePolicy::PER_CHANNEL};
constexpr AntiQuantizeConfig kByGroups{AntiQuantizePolicy::PER_GROUP, true};
constexpr AscendQuantConfig kWithOffset{true, 1};
constexpr AscendQuantPolicy kGroups = AscendQuantPolicy::PER_GROUP;

TEST(HighLevel950, EachPolicyOfQuantisationFindsItsScales) {
    constexpr uint32_t kRows = 34;
    constexpr uint32_t kColumns = 64;
    const Numbers values = Draw(kRows * kColumns, 1);
    const Numbers factors = Series(2 * kColumns, [](uint32_t i) { return 0.5 + i % 7; });
    const auto table = [&](const std::function<double(double, uint32_t, uint32_t)>& model) {
        return Tabulate(kRows, kColumns, [&](uint32_t r, uint32_t c) { return model(values[r * kColumns + c], r, c); });
    };
    InUb([&](UbArena& ub) {
        const auto x = ub.In<float>(values);
        const auto scales = ub.In<float>(factors);
        const auto bytes = ub.Out<int8_t>(kRows * kColumns);
        const auto floats = ub.Out<float>(kRows * kColumns);
        Quantize<kByToken>(bytes, x, scales, 120.0F, {kRows, kColumns});
        EXPECT_EQ(Take(bytes), table([&](double v, uint32_t r, uint32_t) {
                      return std::min(std::floor(v * factors[r] + 120), 127.0);
                  }));
        Quantize<kByRowGroups>(bytes, x, scales, 0, {kRows, kColumns, 32});
        EXPECT_EQ(Take(bytes), table([&](double v, uint32_t r, uint32_t c) {
                      return std::nearbyint(v * factors[r / 32 * kColumns + c]);
                  }));
        AscendQuant<int8_t, float, float, false, kWithOffset, kGroups>(bytes, x, scales, scales,
                                                                       {kRows, kColumns, kRows * kColumns, 32});
        EXPECT_EQ(Take(bytes), table([&](double v, uint32_t r, uint32_t c) {
                      return std::nearbyint((v + 1) * factors[2 * r + c / 32]);
                  }));
        Dequantize<kByChannel>(floats, ub.In<int32_t>(values), scales, 0, {kRows, kColumns});
        EXPECT_EQ(Take(floats), table([&](double v, uint32_t, uint32_t c) { return v * factors[c]; }));
        AntiQuantize<kByGroups>(floats, ub.In<int8_t>(values), scales, scales, {kRows, kColumns, 32});
        EXPECT_EQ(Take(floats), table([&](double v, uint32_t r, uint32_t c) {
                      return (v + factors[2 * r + c / 32]) * factors[2 * r + c / 32];
                  }));
    });
}

TEST(HighLevel950, QuantisationOfSmallFloats) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<half>({0.5, -1, 3});
        const auto codes = ub.Out<uint8_t>(32).ReinterpretCast<fp8_e4m3fn_t>();
        AscendQuant(codes, x, 2.0F, 0.0F, 3);
        EXPECT_THAT(First<uint8_t>(3, codes), ElementsAre(0x38, 0xc0, 0x4c));
        const auto bytes = ub.Out<int8_t>(3);
        AscendQuant(bytes, x, 2.0F, 1.0F, 3);
        EXPECT_THAT(Take(bytes), ElementsAre(2, -1, 7));

        const auto pairs = ub.In<uint8_t>(Numbers(32, 0xd1)).ReinterpretCast<fp4x2_e2m1_t>();  // 0.5 and -3.
        const auto scales = ub.In<uint8_t>({128, 126}).ReinterpretCast<fp8_e8m0_t>();
        const auto wide = ub.Out<half>(64);
        AscendAntiQuant<fp4x2_e2m1_t, half, true>(wide, pairs, scales, 64);
        EXPECT_EQ(Take(wide), Series(64, [](uint32_t i) { return (i % 2 == 0 ? 0.5 : -3) * (i < 32 ? 2 : 0.5); }));
    });
}

constexpr SortConfig kDownwards{SortType::RADIX_SORT, true};
constexpr TopKConfig kSmallest{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST};

TEST(HighLevel950, SortsAreStable) {
    for (const uint32_t count : {1U, 33U, 500U}) {
        const Numbers values = Draw(count, count);
        Numbers order = Ramp(count);
        const auto valueAt = [&](double index) { return values[static_cast<size_t>(index)]; };
        std::stable_sort(order.begin(), order.end(), [&](double a, double b) { return valueAt(a) > valueAt(b); });
        InUb([&](UbArena& ub) {
            const auto sorted = ub.Out<bfloat16_t>(count);
            const auto indices = ub.Out<uint32_t>(count);
            Sort<bfloat16_t, false, kDownwards>(sorted, indices, ub.In<bfloat16_t>(values), count);
            EXPECT_EQ(Take(indices), order);
            EXPECT_EQ(Take(sorted), Series(count, [&](uint32_t i) { return valueAt(order[i]); }));
        });
    }
    InUb([](UbArena& ub) {
        const auto values = ub.Out<int64_t>(8);
        const auto indices = ub.Out<int32_t>(16);
        const auto src = ub.In<int64_t>(Series(64, [](uint32_t i) { return i < 32 ? 5.0 - i : i; }));
        TopK<int64_t, false, false, false, TopKMode::TOPK_NORMAL, kSmallest>(values, indices, src, {}, {}, 2, {},
                                                                             {2, 32, 10});
        EXPECT_THAT(Take(values), ElementsAre(-4, -3, kKept, kKept, 32, 33, kKept, kKept));
        const Numbers places = Take(indices);
        EXPECT_THAT((Numbers{places[0], places[1], places[8], places[9]}), ElementsAre(9, 8, 0, 1));
    });
}

TEST(HighLevel950, APatternReducesDenseRowsOfAnyShape) {
    Draws draws(2);
    for (int trial = 0; trial < 10; ++trial) {
        const uint32_t shape[] = {draws.Between(1, 20), draws.Between(1, 70)};
        const Numbers values = Draw(shape[0] * shape[1], shape[1]);
        InUb([&](UbArena& ub) {
            const auto sums = ub.Out<int64_t>(shape[0]);
            ReduceSum<int64_t, Pattern::Reduce::AR>(sums, ub.In<int64_t>(values), shape, false);
            EXPECT_EQ(Take(sums), Series(shape[0], [&](uint32_t r) {
                          return SumOver(shape[1], [&](uint32_t c) { return values[r * shape[1] + c]; });
                      }));
            const auto least = ub.Out<int8_t>(shape[1]);
            ReduceMin<int8_t, Pattern::Reduce::RA>(least, ub.In<int8_t>(values), shape, false);
            Numbers expected(shape[1], INFINITY);
            for (size_t i = 0; i < values.size(); ++i) {
                expected[i % shape[1]] = std::min(expected[i % shape[1]], values[i]);
            }
            EXPECT_EQ(Take(least), expected);
        });
    }
}

TEST(HighLevel950, BroadcastAndTransposeOfThreeAxes) {
    InUb([](UbArena& ub) {
        const auto src = ub.In<int16_t>(Ramp(30));
        const auto dst = ub.Out<int16_t>(30);
        const uint32_t from[] = {2, 1, 5};
        const uint32_t to[] = {2, 3, 5};
        BroadcastTiling tiling;
        GetBroadcastTilingInfo<int16_t>(3, to, from, false, tiling);
        Broadcast(dst, src, to, from, &tiling);
        EXPECT_EQ(Take(dst), Series(30, [](uint32_t i) { return i / 15 * 5 + i % 5; }));

        const auto transposed = [&](TransposeType type) {
            ConfusionTransposeTiling shape;
            GetTransposeTilingInfo(ShapeOf(2, 3, 5), 0, 2, static_cast<uint32_t>(type), shape);
            Transpose(dst, src, type, shape);
            return Take(dst);
        };
        EXPECT_EQ(transposed(TransposeType::TRANSPOSE_ND2ND_021),
                  Series(30, [](uint32_t i) { return i / 15 * 15 + i % 3 * 5 + i / 3 % 5; }));
        EXPECT_EQ(transposed(TransposeType::TRANSPOSE_ND2ND_102),
                  Series(30, [](uint32_t i) { return i / 5 % 2 * 15 + i / 10 * 5 + i % 5; }));
        EXPECT_EQ(transposed(TransposeType::TRANSPOSE_ND2ND_210),
                  Series(30, [](uint32_t i) { return i % 2 * 15 + i / 2 % 3 * 5 + i / 6; }));
    });
}

TEST(HighLevel950, ATransposeInterleavesPairsOfRows) {
    InUb([](UbArena& ub) {
        const auto dst = ub.Out<uint8_t>(128);
        Transpose(dst, ub.In<uint8_t>(Ramp(128)), TransposeType::TRANSPOSE_ND2NZ_WITH_INTLV,
                  ConfusionTransposeTiling{1, 4, 32});
        EXPECT_EQ(Take(dst),
                  Series(128, [](uint32_t i) { return (i / 32 % 2 * 2 + i % 2) * 32 + i / 64 * 16 + i / 2 % 16; }));
    });
}

constexpr WelfordFinalizeConfig kCorrected{true};

TEST(HighLevel950, NormalisationOfBfloat16AndACorrectedVariance) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<bfloat16_t>(Series(16, [](uint32_t i) { return i % 2 == 0 ? 1 : 5; }));
        const auto y = ub.Out<bfloat16_t>(16);
        const auto mean = ub.Out<float>(1);
        const auto spread = ub.Out<float>(1);
        LayerNorm<bfloat16_t, bfloat16_t>(y, mean, spread, x, x, x, 0.0F, {1, 16, 16}, {});
        EXPECT_EQ(Take(y), Series(16, [](uint32_t i) { return i % 2 == 0 ? 0 : 10; }));
        EXPECT_THAT(Take(spread), ElementsAre(0.5));
        WelfordFinalize<false, kCorrected>(mean, spread, ub.In<float>({1, 5}), ub.In<float>({0, 0}),
                                           {1, 2, 1, 2, 0, 0, 0.5F, 0.5F, 1});
        EXPECT_THAT(Take(spread), ElementsAre(8));
    });
}

}  // namespace high_level_950
}  // namespace
}  // namespace cubekit::test
