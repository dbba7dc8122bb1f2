// MXFP8, MXFP4 and the other small floats through the front door, against double.
#include "tests/support/mutation.hpp"
#include "tests/support/scaled_case.hpp"

namespace cubekit::test {
namespace {
namespace mx_gemm {

using Scales = ScaledInput::Scales;
using E2m1 = fp4x2_e2m1_t;
using E1m2 = fp4x2_e1m2_t;

template <class T>
auto InputOf(const ScaledInput& input, const LaidMatrices& values, const LaidMatrices& scales, bool isA) {
    return input.kind == Scales::MxPairs ? MxScaled(values.View<T>(isA), scales.View<ScalePair>(isA))
                                         : MxScaled(values.View<T>(isA), scales.View<fp8_e8m0_t>(isA));
}

auto Fp4A(const ScaledCase& test) { return InputOf<E2m1>(test.a, test.valuesA, test.scalesA, true); }
auto Fp4B(const ScaledCase& test) { return InputOf<E1m2>(test.b, test.valuesB, test.scalesB, false); }

ScaledRecipe Fp4Recipe(GemmCoord shape, Scales scales = Scales::Mx) {
    return {shape, {DataType::E2M1, scales}, {DataType::E1M2, scales}};
}

/// Every kind of schedule in turn, with a random tiling in small blocks, or else with the tiler's.
GemmOptions RandomOptions(uint32_t seed, std::mt19937& random) {
    const auto draw = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
    if (seed % 7 == 6) {
        return static_cast<Nd2Nz>(draw(5));
    }
    Schedule schedule;
    Switches switches;
    const GemmCoord base{64, 64, 64 * (1 + draw(2))};
    Tiling tiling{1 + draw(3), {base.m * (1 + draw(2)), base.n * (1 + draw(2)), 0}, base};
    switches.unitFlag = draw(2) == 0;
    switches.kReorder = draw(2) == 0;
    schedule.prefetches = draw(2) == 0;
    switches.kind = switches.kReorder || schedule.prefetches ? MatmulTemplate::Mdl : MatmulTemplate::Norm;
    if (seed % 7 < 2) {
        schedule.split = seed % 7 == 0 ? KSplit::Slices : KSplit::Stream;
        schedule.isAtomic = draw(2) == 0;
        tiling.single.k = seed % 7 == 0 ? 64 * (1 + draw(3)) : 0;
    } else if (seed % 7 < 4) {
        schedule.resident = seed % 7 == 2 ? Resident::A : Resident::B;
    } else {
        tiling.stepKa = 1 + draw(2);
        tiling.stepKb = 1 + draw(3);
        tiling.scaleSpans = {static_cast<uint8_t>(draw(4)), static_cast<uint8_t>(draw(4))};
    }
    return {{tiling, switches, false, schedule}, draw(3) == 0 ? Nd2Nz::Both : Nd2Nz::None};
}

ScaledRecipe RandomRecipe(uint32_t seed, DataType a, DataType b, bool isMx) {
    std::mt19937 random(seed * 31 + BitsOf(a));
    const auto extent = [&](uint32_t most) {
        return detail::AlignUp(static_cast<uint32_t>(random() % most) + 1, ElementsPerByte(a));
    };
    const auto scales = [&] { return isMx ? static_cast<Scales>(std::max<size_t>(random() % 4, 1)) : Scales::None; };
    ScaledRecipe recipe{{extent(150), extent(150), seed == 4 ? 0 : extent(400)}, {a, scales()}, {b, scales()}};
    recipe.Vary(random, isMx ? 64 : 1);
    recipe.options = RandomOptions(seed, random);
    if (!isMx) {
        recipe.options.request.tiling.scaleSpans = {};
    }
    if (recipe.grouping > Grouping::Batch) {  // A group could start inside a strip.
        recipe.options.nd2nz = Nd2Nz::None;
    }
    return recipe;
}

Status MultiplyFp4(ScaledCase& test, const StoredMatrix<float>& c, const StoredMatrix<float>& bias) {
    return Gemm(test.device, Fp4A(test), Fp4B(test), test.ViewOf(c), bias.View(), test.options);
}

::testing::AssertionResult MultipliesFp4(const ScaledRecipe& recipe) {
    ScaledCase test(recipe);
    const uint32_t n = recipe.shape.n;
    const auto c = test.Output<float>();
    StoredMatrix<float> bias({1, n}, false, 0);
    bias.Randomise(test.random);
    const auto isClean = test.IsClean(MultiplyFp4(test, c, bias));
    const std::vector<double> product = test.Product();
    const auto expected = [&](uint32_t row, uint32_t column) { return product[row * n + column] + bias.At(0, column); };
    return isClean ? Holds(c, expected, 0, kScaledTolerance) : isClean;
}

TEST(MxGemm, Fp4WithABiasInAnyLayoutGroupsAndSchedule) {
    for (uint32_t seed = 0; seed < 42; ++seed) {
        EXPECT_TRUE(MultipliesFp4(RandomRecipe(seed, DataType::E2M1, DataType::E1M2, true))) << "seed " << seed;
    }
}

TEST(MxGemm, PairsScalesOfManyPieces) {
    ScaledRecipe wide = Fp4Recipe({34, 530, 35 * 32});
    wide.b.ofScales.isKInner = false;
    EXPECT_TRUE(MultipliesFp4(wide));
    EXPECT_TRUE(MultipliesFp4(Fp4Recipe({2, 2, 515 * 32})));
}

auto DifferenceIn(const MatrixView<float>& c) { return Store(c, FirstHalf(Acc{}) - SecondHalf(Acc{})); }

::testing::AssertionResult HoldsDifference(const ScaledCase& test, const StoredMatrix<float>& c) {
    const std::vector<double> product = test.Product();
    const uint32_t n = test.recipe.shape.n;
    const auto expected = [&](uint32_t row, uint32_t at) {
        return product[row * n + at] - product[row * n + n / 2 + at];
    };
    return Holds(c, expected, 0, kScaledTolerance);
}

TEST(MxGemm, GatheredFp8UnderAGate) {
    for (uint32_t seed = 0; seed < 21; ++seed) {
        SCOPED_TRACE(seed);
        ScaledRecipe recipe = RandomRecipe(seed, DataType::E4M3, DataType::E5M2, true);
        Tiling& tiling = recipe.options.request.tiling;
        tiling.single = {tiling.base.m, tiling.base.n, tiling.single.k};
        recipe.shape.n = detail::AlignUp(recipe.shape.n, 2);
        recipe.sourceRows = 1 + seed * 5;
        recipe.a.ofValues.isKInner = recipe.a.ofScales.isKInner = true;
        recipe.grouping = recipe.grouping == Grouping::Batch ? Grouping::AlongM : recipe.grouping;
        recipe.options.nd2nz = recipe.options.nd2nz == Nd2Nz::Both ? Nd2Nz::A : Nd2Nz::None;
        ScaledCase test(recipe);
        const auto a = InputOf<fp8_e4m3fn_t>(test.a, test.valuesA, test.scalesA, true);
        const auto b = InputOf<fp8_e5m2_t>(test.b, test.valuesB, test.scalesB, false);
        const auto c = test.Output<float>(2);
        ASSERT_TRUE(test.IsClean(
            Gemm(test.device, GatherRows(a, test.Index()), b, DifferenceIn(test.ViewOf(c)), test.options)));
        EXPECT_TRUE(HoldsDifference(test, c));
    }
}

TEST(MxGemm, TheComposedKernelsTakeTheAddressesOfPairs) {
    constexpr GemmCoord kShape{40, 50, 200};
    ScaledCase test({kShape, {DataType::E4M3, Scales::MxPairs}, {DataType::E5M2, Scales::MxPairs}});
    const auto addressOf = [](const LaidMatrices& laid) { return AddressOf(laid.View<uint8_t>(true)); };
    using TypeA = MxMatrixType<fp8_e4m3fn_t, Order::Dynamic>;
    using TypeB = MxMatrixType<fp8_e5m2_t, Order::Dynamic>;

    const auto difference = test.Output<float>(2);
    using Visitor = VisitorMatmul<CFG_DYNAMIC, TypeA, TypeB, decltype(DifferenceIn({}))>;
    Visitor::Arguments given{
        kShape,  addressOf(test.valuesA),        {}, addressOf(test.valuesB), {0, true}, nullptr, {},
        nullptr, DifferenceIn(difference.View())};
    given.ptrScalesA = addressOf(test.scalesA);
    given.layoutScalesB.transposed = true;
    EXPECT_EQ(Launch<Visitor>(test.device.GetStream(), given, nullptr).rule, Rule::NullOperand);
    given.ptrScalesB = addressOf(test.scalesB);
    ASSERT_TRUE(Launch<Visitor>(test.device.GetStream(), given, nullptr));
    ASSERT_TRUE(test.IsClean(Synchronize(test.device.GetStream())));
    EXPECT_TRUE(HoldsDifference(test, difference));

    const auto c = test.Output<float>();
    using Basic = DefaultMatmul<CFG_NORM, TypeA, TypeB, float>;
    Problem problem = Visitor::ProblemOf(given);
    problem.isGated = false;
    problem.c.pitch = c.View().pitch;
    const Plan plan = MakePlan(CFG_NORM, problem, test.device.GetChip()).plan;
    ASSERT_TRUE(Launch<Basic>(
        test.device.GetStream(),
        {plan, given.ptrA, given.ptrB, AddressOf(c.View()), nullptr, {}, given.ptrScalesA, given.ptrScalesB}));
    ASSERT_TRUE(test.IsClean(Synchronize(test.device.GetStream())));
    const std::vector<double> product = test.Product();
    const auto expected = [&](uint32_t row, uint32_t column) { return product[row * kShape.n + column]; };
    EXPECT_TRUE(Holds(c, expected, 0, kScaledTolerance));
}

TEST(MxGemm, Hifloat8NeedsNoScales) {
    for (uint32_t seed = 0; seed < 14; ++seed) {
        SCOPED_TRACE(seed);
        ScaledCase test(RandomRecipe(seed, DataType::HIF8, DataType::HIF8, false));
        const auto c = test.Output<float>();
        ASSERT_TRUE(test.IsClean(Gemm(test.device, test.valuesA.View<hifloat8_t>(true),
                                      test.valuesB.View<hifloat8_t>(false), test.ViewOf(c), test.options)));
        const std::vector<double> product = test.Product();
        const uint32_t n = test.recipe.shape.n;
        EXPECT_TRUE(Holds(
            c, [&](uint32_t row, uint32_t column) { return product[row * n + column]; }, 0, kScaledTolerance));
    }
}

TEST(MxGemm, UploadsAndDownloadsSmallFloatsAsNumbers) {
    const testing::Emulation emulation{UsualSettings()};
    const Device device;
    const std::vector<double> values{0.25, 19, 1 + 0x1p-4 + 0x1p-40};
    EXPECT_THAT(device.DownloadAs<float>(device.Upload<fp8_e4m3fn_t>(values, {1, 3})), ElementsAre(0.25, 20, 1.125));
    EXPECT_THAT(device.DownloadAs<float>(device.Upload<hifloat8_t>(values, {1, 3})), ElementsAre(0.25, 20, 1.125));
    EXPECT_THAT(device.DownloadAs<float>(device.Upload<fp8_e8m0_t>(values, {1, 3})), ElementsAre(0.25, 16, 1));
}

TEST(MxGemm, ScalesThatLieInPairsNeedNoWorkspace) {
    const auto bytesFor = [](uint32_t k, Scales scales, bool isKInner) {
        ScaledRecipe recipe = Fp4Recipe({16, 32, k}, scales);
        recipe.b.ofScales.isKInner = isKInner;
        const ScaledCase test(recipe);
        const StoredMatrix<float> bias({1, 32}, false, 0);
        Workspace query = Workspace::Query();
        EXPECT_TRUE(Gemm(test.device, Fp4A(test), Fp4B(test), test.Output<float>().View(), bias.View(), query,
                         PlanRequest{{}, Switches{}}));
        return query.NeededBytes();
    };
    EXPECT_EQ(bytesFor(128, Scales::Mx, true), 0U);
    EXPECT_EQ(bytesFor(96, Scales::MxWithSpare, true), 0U);
    EXPECT_EQ(bytesFor(96, Scales::MxPairs, false), 0U);
    EXPECT_EQ(bytesFor(128, Scales::Mx, false), 512U);
    EXPECT_EQ(bytesFor(96, Scales::Mx, true), 1024U);
}

TEST(MxGemm, TakesTheVendorsPairsInRowsAndInStrips) {
    const testing::Emulation emulation{Strict(WithoutAutoSync())};
    const Device device;
    constexpr uint32_t kN = 40;
    // All values are 1. Column j has the scales 2^(j % 5), 1, 1 and 2^(j % 3).
    std::vector<uint8_t> inRows(size_t{4} * kN, 127);
    std::vector<uint8_t> inStrips(size_t{4} * 48, 127);
    for (uint32_t j = 0; j < kN; ++j) {
        inRows[2 * j] = inStrips[j / 16 * 64 + j % 16 * 2] = static_cast<uint8_t>(127 + j % 5);
        inRows[2 * (kN + j) + 1] = inStrips[j / 16 * 64 + 32 + j % 16 * 2 + 1] = static_cast<uint8_t>(127 + j % 3);
    }
    const auto a = device.Upload<uint8_t>(std::vector<uint8_t>(64, 0x22), {1, 64});
    const auto b = device.Upload<uint8_t>(std::vector<uint8_t>(size_t{64} * kN, 0x44), {128, kN / 2});
    const auto scalesA = device.Upload<uint8_t>(std::vector<uint8_t>(4, 127), {1, 4});
    const auto rows = device.Upload<uint8_t>(inRows, {2, 2 * kN});
    const auto strips = device.Upload<uint8_t>(inStrips, {1, 4 * 48});
    const auto bias = device.Upload<float>(std::vector<float>(kN), {1, kN});
    const MatrixView<ScalePair> nz{AsScalePairs(strips).data, {2, kN}, 0, false, Format::Nz};
    for (const MatrixView<ScalePair>& pairs : {AsScalePairs(rows), nz}) {
        const auto c = device.Allocate<float>({1, kN});
        ASSERT_TRUE(Gemm(device, MxScaled(AsFp4<E2m1>(a), scalesA), MxScaled(AsFp4<E1m2>(b), pairs), c, bias));
        const std::vector<float> got = device.Download(c);
        for (uint32_t j = 0; j < kN; ++j) {
            EXPECT_EQ(got[j], 32 * (2 + (1 << j % 5) + (1 << j % 3))) << j;
        }
    }
    EXPECT_THROW(AsScalePairs(MatrixView<uint8_t>{rows.data, {2, 3}}), DeviceError);
}

TEST(MxGemm, RefusesScalesThatDoNotSuit) {
    ScaledCase test(Fp4Recipe({16, 32, 128}));
    const auto c = test.Output<float>();
    const StoredMatrix<float> bias({1, 32}, false, 0);
    const MatrixView<uint8_t> good = test.scalesB.View<uint8_t>(false);
    const auto ruleOf = [&](const auto& scales) {
        const auto b = MxScaled(test.valuesB.View<E1m2>(false), scales);
        return Gemm(test.device, Fp4A(test), b, c.View(), bias.View()).rule;
    };
    using View = MatrixView<uint8_t>;
    EXPECT_EQ(ruleOf(Transposed(good)), Rule::ScaleBlocks);
    EXPECT_EQ(ruleOf(View{good.data, {4, 31}}), Rule::ScaleLines);
    EXPECT_EQ(ruleOf(View{good.data, {4, 32}, 31}), Rule::Pitch);
    EXPECT_EQ(ruleOf(View{good.data, {4, 32}, 0, false, Format::Nz}), Rule::ScaleFormat);
    EXPECT_EQ(ruleOf(View{nullptr, {4, 32}}), Rule::NullOperand);
    EXPECT_EQ(ruleOf(Strided(good, 2, 0)), Rule::GroupCount);
    EXPECT_EQ(ruleOf(View{reinterpret_cast<uint8_t*>(c.View().data), {4, 32}}), Rule::Overlap);
    EXPECT_EQ(ruleOf(MatrixView<ScalePair>{reinterpret_cast<ScalePair*>(good.data + 1), {2, 32}}), Rule::OddPairs);
    EXPECT_EQ(ruleOf(GatherRows(good, test.Index())), Rule::ScaleLines);
}

TEST(MxGemm, TakesAnEmptySliceOfScalesThatWouldNeedPairing) {
    ScaledCase test(Fp4Recipe({2, 2, 96}));
    const auto c = test.Output<float>();
    const StoredMatrix<float> bias({1, 2}, false, 0);
    const MatrixView<uint8_t> fromSecondRow{test.scalesA.View<uint8_t>(true).data + 3, {0, 3}};
    const auto a = MxScaled(MatrixView<E2m1>{test.valuesA.View<E2m1>(true).data, {0, 96}}, fromSecondRow);
    const MatrixView<float> noRows{c.View().data, {0, 2}};
    EXPECT_TRUE(test.IsClean(Gemm(test.device, a, Fp4B(test), noRows, bias.View())));
}

TEST(MxGemm, StackedTakesTheScalesAlong) {
    ScaledRecipe recipe = Fp4Recipe({6, 10, 96});
    recipe.grouping = Grouping::AlongM;
    recipe.sizes = {1, 3, 2};
    ScaledCase test(recipe);
    const auto c = test.Output<float>();
    StoredMatrix<float> bias({1, 10}, false, 0);
    bias.Randomise(test.random);
    const auto experts = MxScaled(MatrixView<E1m2>{test.valuesB.View<E1m2>(false).data, {30, 96}},
                                  MatrixView<uint8_t>{test.scalesB.View<uint8_t>(false).data, {30, 3}});
    const std::vector<double> product = test.Product();
    const auto expected = [&](uint32_t row, uint32_t column) {
        return product[row * 10 + column] + bias.At(0, column);
    };
    for (const auto& b : {Transposed(Stacked(experts, 3)), Stacked(Transposed(experts), 3)}) {
        ASSERT_TRUE(test.IsClean(Gemm(test.device, Fp4A(test), b, c.View(), bias.View(), test.options)));
        EXPECT_TRUE(Holds(c, expected, 0, kScaledTolerance));
    }
    EXPECT_THROW(Stacked(experts, 4), DeviceError);
}

TEST(MxGemm, KeepsTheSpansThatAreGivenAndRefusesThemWithoutScales) {
    const Chip& chip = testing::ChipNamed("950PR_9589");
    Problem problem{{256, 256, 4096}, {DataType::E4M3}, {DataType::E4M3, true}, {DataType::F16}};
    PlanRequest request;
    request.tiling.scaleSpans.kb = 3;
    EXPECT_EQ(ChooseKernel(CFG_DYNAMIC, problem, chip, {request}).status.rule, Rule::StraySpans);
    problem.scalesA = problem.scalesB = {DataType::E8M0};
    const KernelChoice choice = ChooseKernel(CFG_DYNAMIC, problem, chip, {request});
    ASSERT_TRUE(choice.status);
    EXPECT_EQ(choice.plan.tiling.scaleSpans.kb, 3);
    EXPECT_NE(choice.plan.tiling.scaleSpans.ka, 0);
}

TEST(MxGemm, StopsAtAGroupAlongKThatCutsAPair) {
    ScaledRecipe recipe = Fp4Recipe({16, 32, 128});
    recipe.grouping = Grouping::AlongK;
    recipe.sizes = {32, 96};
    ScaledCase test(recipe);
    EXPECT_EQ(MultiplyFp4(test, test.Output<float>(), {{1, 32}, false, 0}).rule, Rule::LaunchFailed);
    EXPECT_THAT(test.emulation.TakeFindings(), ::testing::Not(IsEmpty()));
}

TEST(MxGemm, ThePrologueNeedsAllOfItsSynchronisation) {
    std::vector<Mutable> runs;
    for (const bool isKInner : {true, false}) {
        runs.emplace_back([=](const testing::InstructionFilter& drops) {
            ScaledRecipe recipe = Fp4Recipe({2, 2, 32});
            recipe.a.ofScales.isKInner = recipe.b.ofScales.isKInner = isKInner;
            recipe.grouping = Grouping::Batch;
            recipe.sizes.resize(9);
            recipe.options = PlanRequest{{2}, Switches{}};
            ScaledCase test(recipe);
            StoredMatrix<float> bias({1, 2}, false, 0);
            bias.Randomise(test.random);
            // The main loop has a test of its own, and SyncAll leaves the vector cores' last barrier nothing to do.
            test.emulation.DropSync([&](const testing::Instruction& seen) {
                const bool isOfPrologue = seen.isOnVectorCore || std::strncmp(seen.name, "CrossCore", 9) == 0;
                return isOfPrologue && std::strstr(seen.file, "kernel_scope") == nullptr && drops(seen);
            });
            static_cast<void>(MultiplyFp4(test, test.Output<float>(), bias));
            return test.emulation.TakeFindings();
        });
    }
    EXPECT_THAT(SurvivorsOf(runs, 14), IsEmpty());
}

}  // namespace mx_gemm
}  // namespace
}  // namespace cubekit::test
