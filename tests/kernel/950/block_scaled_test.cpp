// Products of fp8 with float scales for blocks of 128, against double.
#include "tests/support/mutation.hpp"
#include "tests/support/scaled_case.hpp"

namespace cubekit::test {
namespace {
namespace block_scaled {

using Scales = ScaledInput::Scales;

auto InputA(const ScaledCase& test) {
    return BlockScaled(test.valuesA.View<fp8_e4m3fn_t>(true), test.scalesA.View<float>(true));
}

auto InputB(const ScaledCase& test) {
    return BlockScaled(test.valuesB.View<fp8_e5m2_t>(false), test.scalesB.View<float>(false));
}

ScaledRecipe RecipeOf(GemmCoord shape, Scales ofB = Scales::PerBlock) {
    return {shape, {DataType::E4M3, Scales::PerLine}, {DataType::E5M2, ofB}};
}

/// Every kind of schedule in turn, with a random tiling, or else with the tiler's.
ScaledRecipe RandomRecipe(uint32_t seed, uint32_t sections) {
    std::mt19937 random(seed * 17 + sections);
    const auto draw = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
    const bool isLong = seed % 5 == 1;  // Of several stages of scales.
    const GemmCoord shape{1 + draw(isLong ? 20 : 70), sections * (1 + draw(isLong ? 70 : 300)),
                          seed == 3 ? 0 : 1 + draw(isLong ? 2600 : 400)};
    ScaledRecipe recipe = RecipeOf(shape, draw(3) == 0 ? Scales::PerLine : Scales::PerBlock);
    recipe.Vary(random, kScaleBlock);
    if (seed % 6 == 5) {
        recipe.options.nd2nz = recipe.grouping == Grouping::None && sections == 1 ? Nd2Nz::Both : Nd2Nz::Auto;
        return recipe;
    }
    const GemmCoord base{16 * (1 + draw(3)), draw(2) == 0 ? 256 : 16 * (1 + draw(16))};
    const uint32_t tiles = sections == 1 && seed % 6 < 3 ? 1 + draw(2) : 1;
    Tiling tiling{1 + draw(3), {base.m * tiles, base.n * tiles}, base};
    Switches switches;
    Schedule schedule;
    switches.unitFlag = draw(2) == 0;
    switches.kReorder = draw(3) != 0;
    schedule.prefetches = draw(2) == 0;
    schedule.split = seed % 6 == 0 ? KSplit::Slices : seed % 6 == 1 ? KSplit::Stream : KSplit::None;
    schedule.resident = seed % 6 == 4 ? Resident::A : Resident::None;
    recipe.options = PlanRequest{tiling, switches, false, schedule};
    return recipe;
}

Status Multiply(ScaledCase& test, const StoredMatrix<float>& c, const StoredMatrix<float>& bias) {
    return Gemm(test.device, InputA(test), InputB(test), test.ViewOf(c), bias.View(), test.options);
}

TEST(BlockScales, WithABiasInAnyLayoutGroupsAndSchedule) {
    for (uint32_t seed = 0; seed < 36; ++seed) {
        SCOPED_TRACE(seed);
        ScaledCase test(RandomRecipe(seed, 1));
        const uint32_t n = test.recipe.shape.n;
        const auto c = test.Output<float>();
        StoredMatrix<float> bias({1, n}, false, 0);
        bias.Randomise(test.random);
        ASSERT_TRUE(test.IsClean(Multiply(test, c, bias)));
        const std::vector<double> product = test.Product();
        const auto expected = [&](uint32_t row, uint32_t at) { return product[row * n + at] + bias.At(0, at); };
        EXPECT_TRUE(Holds(c, expected, 0, kScaledTolerance));
    }
}

/// As an expert's first layer has them. A section's columns need not start with a block of scales.
Status MultiplyGatheredAndGated(ScaledCase& test, const StoredMatrix<float>& c) {
    return Gemm(test.device, GatherRows(InputA(test), test.Index()), InputB(test),
                Store(test.ViewOf(c), FirstHalf(Acc{}) - SecondHalf(Acc{})), test.options);
}

TEST(BlockScales, GatheredRowsUnderAGate) {
    for (uint32_t seed = 0; seed < 18; ++seed) {
        SCOPED_TRACE(seed);
        ScaledRecipe recipe = RandomRecipe(seed, 2);
        recipe.sourceRows = 1 + 3 * seed;
        recipe.a.ofValues.isKInner = recipe.a.ofScales.isKInner = true;
        recipe.grouping = recipe.grouping == Grouping::Batch ? Grouping::AlongM : recipe.grouping;
        ScaledCase test(recipe);
        const uint32_t n = recipe.shape.n;
        const auto c = test.Output<float>(2);
        ASSERT_TRUE(test.IsClean(MultiplyGatheredAndGated(test, c)));
        const std::vector<double> product = test.Product();
        const auto expected = [&](uint32_t row, uint32_t at) {
            return product[row * n + at] - product[row * n + n / 2 + at];
        };
        EXPECT_TRUE(Holds(c, expected, 0, kScaledTolerance));
    }
}

TEST(BlockScales, TheLargestTilesFitUb) {
    for (const GemmCoord base : {GemmCoord{128, 256}, {176, 256}, {64, 512}}) {
        ScaledRecipe recipe = RecipeOf({base.m, 2 * base.n, 8}, Scales::PerLine);
        recipe.options = PlanRequest{{1, {}, base}};
        ScaledCase test(recipe);
        StoredMatrix<float> bias({1, recipe.shape.n}, false, 0);
        bias.Randomise(test.random);
        EXPECT_TRUE(test.IsClean(base.m != 128 ? Multiply(test, test.Output<float>(), bias)
                                               : MultiplyGatheredAndGated(test, test.Output<float>(2))));
    }
}

constexpr MatmulConfig kFixedBlock = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{0, 0, 0, 32, 64, 128});

TEST(BlockScales, AConfigGoesIntoThePlan) {
    ScaledCase test(RecipeOf({40, 70, 200}));
    KernelChoice choice;
    test.options.choice = &choice;
    const auto c = test.Output<float>();
    StoredMatrix<float> bias({1, 70}, false, 0);
    bias.Randomise(test.random);
    EXPECT_TRUE(
        test.IsClean(Gemm<kFixedBlock>(test.device, InputA(test), InputB(test), c.View(), bias.View(), test.options)));
    EXPECT_EQ(choice.plan.tiling.base.n, 64U);
    EXPECT_TRUE(choice.plan.switches == detail::SwitchesOf(kFixedBlock));
}

TEST(BlockScales, RefusesScalesAndPlansThatDoNotSuit) {
    ScaledCase test(RecipeOf({16, 300, 256}));
    const auto c = test.Output<float>();
    const StoredMatrix<float> bias({1, 300}, false, 0);
    using View = MatrixView<float>;
    const View good = test.scalesB.View<float>(false);
    const auto ruleOf = [&](const View& scales, const PlanRequest& request = {}) {
        return Gemm(test.device, InputA(test), BlockScaled(InputB(test).matrix, scales), c.View(), bias.View(), request)
            .rule;
    };
    EXPECT_EQ(ruleOf(Transposed(good)), Rule::ScaleBlocks);
    EXPECT_EQ(ruleOf(View{good.data, {2, 2}}), Rule::ScaleLines);
    EXPECT_EQ(ruleOf(View{nullptr, {2, 3}}), Rule::NullOperand);
    EXPECT_EQ(ruleOf(View{c.View().data, {2, 3}}), Rule::Overlap);
    EXPECT_EQ(ruleOf(good, {{0, {}, {0, 0, 64}}}), Rule::BlockScaleK);
    EXPECT_EQ(ruleOf(good, {{0, {0, 0, 192}}, {}, false, Schedule{KSplit::Slices}}), Rule::BlockScaleK);
    EXPECT_EQ(ruleOf(good, {{0, {}, {192, 256}}}), Rule::BlockScaleTile);
    EXPECT_EQ(ruleOf(good, {{}, {}, false, Schedule{KSplit::Stream, true}}), Rule::BlockScaleOrder);
}

TEST(BlockScales, TheVectorCoresNeedAllOfTheirSynchronisation) {
    const auto runOf = [](GemmCoord shape, KSplit split, uint32_t cores, bool gathers) -> Mutable {
        return [=](const testing::InstructionFilter& drops) {
            ScaledRecipe recipe = RecipeOf(shape);
            recipe.options = PlanRequest{{cores, {}, {16, 16}}, Switches{}, false, Schedule{split}};
            ScaledCase test(recipe);
            StoredMatrix<float> bias({1, shape.n}, false, 0);
            bias.Randomise(test.random);
            // The main loop and the prologues have tests of their own.
            test.emulation.DropSync([&](const testing::Instruction& seen) {
                const bool isSignal = std::strncmp(seen.name, "CrossCore", 9) == 0;
                const bool isOfGather = seen.event.find('V') == std::string::npos && !seen.event.empty();
                const bool isOfPrologue = std::strstr(seen.file, "prologue.hpp") != nullptr || isOfGather;
                return (seen.isOnVectorCore || isSignal) && !isOfPrologue && drops(seen);
            });
            static_cast<void>(gathers ? MultiplyGatheredAndGated(test, test.Output<float>(2))
                                      : Multiply(test, test.Output<float>(), bias));
            return test.emulation.TakeFindings();
        };
    };
    EXPECT_THAT(SurvivorsOf({runOf({2, 80, 130}, KSplit::None, 1, false), runOf({2, 48, 256}, KSplit::Slices, 2, false),
                             runOf({4, 4, 8}, KSplit::None, 2, true)},
                            20),
                IsEmpty());
}

}  // namespace block_scaled
}  // namespace
}  // namespace cubekit::test
