// fp4 weights beside fp8, half and bfloat16 activations, against double.
#include "tests/support/scaled_case.hpp"

namespace cubekit::test {
namespace {
namespace fp4_weights {

using Scales = ScaledInput::Scales;

template <class T>
auto InputOf(const ScaledInput& input, const LaidMatrices& values, const LaidMatrices& scales, bool isA) {
    return input.kind == Scales::MxPairs ? MxScaled(values.View<T>(isA), scales.View<ScalePair>(isA))
                                         : MxScaled(values.View<T>(isA), scales.View<fp8_e8m0_t>(isA));
}

/// Every fifth is the tiler's, on a product that is wide or deep enough for several pieces.
ScaledRecipe RandomRecipe(uint32_t seed, DataType a, bool hasScalesA) {
    std::mt19937 random(seed);
    const auto draw = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
    const auto scales = [&] { return static_cast<Scales>(1 + draw(3)); };
    const bool isLarge = seed % 5 == 0;
    const GemmCoord shape{1 + draw(isLarge ? 4 : 70), 2 + 2 * draw(seed % 10 == 0 ? 300 : 50),
                          seed == 3 ? 0 : 2 + 2 * draw(seed % 10 == 5 ? 900 : 200)};
    ScaledRecipe recipe{shape, {a, hasScalesA ? scales() : Scales::None}, {DataType::E2M1, scales()}};
    recipe.b.type = draw(2) == 0 ? DataType::E2M1 : DataType::E1M2;
    recipe.Vary(random, kMxStep);
    PlanRequest& request = recipe.options.request;
    request.tiling.cores = 1 + draw(3);
    if (!isLarge) {
        request.switches.emplace().unitFlag = draw(2) == 0;
        request.switches->kReorder = draw(2) == 0;
        request.schedule.emplace().split = static_cast<KSplit>(draw(3));
        request.schedule->prefetches = draw(2) == 0;
        Tiling& t = request.tiling;
        t.base = {32, 16 * (1 + draw(4)), 64 * (1 + draw(2))};
        t.stepKb = 1 + draw(2);
        t.stepKa = t.stepKb * (1 + draw(2));
        t.depthB1 = t.stepKb * (1 + draw(2));
    }
    return recipe;
}

/// Calls `multiply(b, c)` with B in its own fp4 type. Expects `factor` times the product.
template <class Multiply>
::testing::AssertionResult IsRight(ScaledCase& test, double factor, const Multiply& multiply) {
    const auto c = test.Output<float>();
    const Status status =
        test.b.type == DataType::E2M1
            ? multiply(InputOf<fp4x2_e2m1_t>(test.b, test.valuesB, test.scalesB, false), test.ViewOf(c))
            : multiply(InputOf<fp4x2_e1m2_t>(test.b, test.valuesB, test.scalesB, false), test.ViewOf(c));
    const auto isClean = test.IsClean(status);
    const std::vector<double> product = test.Product();
    const uint32_t n = test.recipe.shape.n;
    const auto expected = [&](uint32_t row, uint32_t column) { return factor * product[row * n + column]; };
    return isClean ? Holds(c, expected, 0, kScaledTolerance) : isClean;
}

TEST(Fp4Weights, BesideFp8WithMxScalesOrWithout) {
    for (uint32_t seed = 0; seed < 30; ++seed) {
        const bool hasScalesA = seed % 3 != 1;
        ScaledCase test(RandomRecipe(seed, DataType::E4M3, hasScalesA));
        const auto multiply = [&](const auto& b, const MatrixView<float>& c) {
            return hasScalesA ? Gemm(test.device, InputOf<fp8_e4m3fn_t>(test.a, test.valuesA, test.scalesA, true), b, c,
                                     test.options)
                              : Gemm(test.device, test.valuesA.View<fp8_e4m3fn_t>(true), b, c, test.options);
        };
        EXPECT_TRUE(IsRight(test, 1, multiply)) << "seed " << seed;
    }
}

TEST(Fp4Weights, BesideGatheredFp8UnderAGraph) {
    for (uint32_t seed = 100; seed < 112; ++seed) {
        ScaledRecipe recipe = RandomRecipe(seed, DataType::E5M2, true);
        recipe.sourceRows = seed % 50 + 1;
        recipe.a.ofValues.isKInner = recipe.a.ofScales.isKInner = true;
        recipe.grouping = recipe.grouping == Grouping::Batch ? Grouping::AlongM : recipe.grouping;
        ScaledCase test(recipe);
        const auto a = GatherRows(InputOf<fp8_e5m2_t>(test.a, test.valuesA, test.scalesA, true), test.Index());
        const auto multiply = [&](const auto& b, const MatrixView<float>& c) {
            return Gemm(test.device, a, b, Store(c, Acc{} * 0.125F), test.options);
        };
        EXPECT_TRUE(IsRight(test, 0.125, multiply)) << "seed " << seed;
    }
}

/// With a bias of zeros, the kernel is one that the tests of integer weights have too.
template <class T, class B>
Status MultiplyBy(const ScaledCase& test, const MatrixView<T>& a, const MatrixView<B>& b, const MatrixView<float>& c) {
    const auto bias = test.device.Upload<float>(std::vector<float>(c.shape.columns), {1, c.shape.columns});
    return Gemm(test.device, a, b, c, bias, test.options);
}

template <class T>
void ExpectRightBeside(uint32_t firstSeed) {
    for (uint32_t seed = firstSeed; seed < firstSeed + 20; ++seed) {
        ScaledRecipe recipe = RandomRecipe(seed, DataType::E4M3, false);
        recipe.grouping = recipe.grouping == Grouping::AlongK ? Grouping::Batch : recipe.grouping;
        if (seed % 5 != 0) {  // A panel may start inside a block of scales.
            recipe.options.request.tiling.base.k = 16 * (1 + seed % 7);
        }
        ScaledCase test(recipe);
        const auto bitsAt = [&](uint32_t matrix, uint32_t row, uint32_t k) {
            return static_cast<uint32_t>(detail::emu::ToWord(T(test.a.Decoded(test.a.Code(matrix, row, k)))));
        };
        const LaidMatrices a(16, test.a.matrices, test.a.outer, test.a.k, recipe.a.ofValues, bitsAt);
        const auto multiply = [&](const auto& b, const auto& c) { return MultiplyBy(test, a.View<T>(true), b, c); };
        EXPECT_TRUE(IsRight(test, 1, multiply)) << "seed " << seed;
    }
}

TEST(Fp4Weights, BesideHalf) { ExpectRightBeside<half>(0); }
TEST(Fp4Weights, BesideBfloat16) { ExpectRightBeside<bfloat16_t>(200); }

TEST(Fp4Weights, TheExtremeScalesKeepTheirMeaning) {
    const ScaledCase test({{1, 2, 2}, {DataType::E4M3, Scales::None}, {DataType::E2M1, Scales::Mx}});
    const Device& device = test.device;
    const auto a = device.Upload<bfloat16_t>(std::vector<float>{0x1p100F, 0}, {1, 2});
    const auto twos = device.Upload<uint8_t>(std::vector<uint8_t>(3, 0x04), {3, 1});
    const auto scales = device.Upload<uint8_t>(std::vector<uint8_t>{0, 127, 255}, {3, 1});
    const auto c = device.Allocate<float>({1, 3});
    ASSERT_TRUE(MultiplyBy(test, a, Transposed(MxScaled(AsFp4<fp4x2_e2m1_t>(twos), scales)), c));
    EXPECT_THAT(device.Download(c), ElementsAre(0x1p-26F, 0x1p101F, ::testing::IsNan()));
}

TEST(Fp4Weights, WhatCannotWorkIsRefused) {
    ScaledCase test({{16, 32, 128}, {DataType::E4M3, Scales::None}, {DataType::E2M1, Scales::Mx}});
    const auto c = test.Output<float>();
    const auto values = test.valuesB.View<fp4x2_e2m1_t>(false);
    const auto scales = test.scalesB.View<uint8_t>(false);
    const auto halves = test.device.Allocate<half>({16, 128});
    const auto beside8 = [&](const GemmOptions& options) {
        return Gemm(test.device, test.valuesA.View<fp8_e4m3fn_t>(true), MxScaled(values, scales), c.View(), options)
            .rule;
    };
    const auto beside16 = [&](const auto& table) {
        return MultiplyBy(test, halves, MxScaled(values, table), c.View()).rule;
    };
    GemmOptions scaling;
    scaling.weights.scale = 2;
    EXPECT_EQ(beside8(scaling), Rule::Fp4Scales);
    EXPECT_EQ(beside8(Nd2Nz::B), Rule::WeightMethod);
    EXPECT_EQ(beside8(PlanRequest{{}, Switches{MatmulTemplate::Norm}}), Rule::StreamingPlan);
    EXPECT_EQ(beside16(Transposed(scales)), Rule::ScaleBlocks);
    EXPECT_EQ(beside16(MatrixView<uint8_t>{nullptr, {4, 32}}), Rule::NullOperand);
    EXPECT_EQ(beside16(MatrixView<uint8_t>{reinterpret_cast<uint8_t*>(c.View().data), {4, 32}}), Rule::Overlap);
    EXPECT_EQ(beside16(MatrixView<ScalePair>{reinterpret_cast<ScalePair*>(scales.data), {2, 32}, 0, false, Format::Nz}),
              Rule::InputFormat);
}

}  // namespace fp4_weights
}  // namespace
}  // namespace cubekit::test
