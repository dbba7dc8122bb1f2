// What each part of a schedule does beside giving the right values, and what the groups refuse.
#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

using detail::emu::Level;
using detail::emu::Profile;

PlanRequest Asking(const Schedule& schedule, const Tiling& tiling = {}) {
    return {tiling, Switches{}, false, schedule};
}

Profile Modelled(GemmCoord shape, const GemmOptions& options, const char* chip = "910B1") {
    detail::emu::DryRun run(OnChip(chip));
    const Device device;
    const Matrix<half> a({shape.m, shape.k});
    const Matrix<half> b({shape.k, shape.n});
    const Matrix<float> c({shape.m, shape.n});
    EXPECT_TRUE(Gemm(device, a, b, Store(c, Acc{}), options));
    return ProfileOf(run.recordings.at(0));
}

TEST(Schedule, ASplitOccupiesIdleCores) {
    const Tiling tiling{0, {}, {128, 256, 64}};
    const auto mac = [&](KSplit split) {
        return Modelled({128, 512, 12288}, Asking({split}, tiling)).PipeMicroseconds(detail::emu::Column::Mac);
    };
    // Two tiles of 192 steps, on 2 cores or on 24.
    EXPECT_NEAR(mac(KSplit::None), 192 * 521 / 1850.0, 1e-6);
    EXPECT_NEAR(mac(KSplit::Slices), 16 * 521 / 1850.0, 1e-6);
    EXPECT_NEAR(mac(KSplit::Stream), 16 * 521 / 1850.0, 1e-6);
}

TEST(Schedule, AResidentOperandIsReadOnceByEachCore) {
    const auto read = [](Resident resident) {
        return Modelled({256, 512, 1024}, Asking({KSplit::None, false, resident}, {2, {}, {64, 64, 64}}))
            .Bytes(Level::L2Read);
    };
    constexpr uint64_t kPanel = uint64_t{64} * 1024 * 2;  // There are 4 x 8 tiles.
    EXPECT_EQ(read(Resident::None), (32 + 32) * kPanel);
    EXPECT_EQ(read(Resident::A), (4 + 32) * kPanel);
    EXPECT_EQ(read(Resident::B), (32 + 8) * kPanel);
}

TEST(Schedule, PrefetchHidesATilesFirstLoadAndReadsNothingTwice) {
    const auto with = [](bool prefetches) {
        return Modelled({1024, 1024, 1024},
                        Asking({KSplit::None, false, Resident::None, prefetches}, {1, {}, {128, 128, 64}, 1, 1, 8, 8}));
    };
    EXPECT_LT(with(true).microseconds, with(false).microseconds);
    EXPECT_EQ(with(true).Bytes(Level::L2Read), with(false).Bytes(Level::L2Read));
}

TEST(Schedule, WideBandsSpareHbmWhereTheOperandsOutgrowL2) {
    const auto fromHbm = [](Swizzle swizzle) {
        Tiling tiling{0, {}, {128, 256, 64}};
        tiling.swizzle = swizzle;
        return Modelled({4096, 8192, 6144}, Asking({}, tiling), "910B4").Bytes(Level::Hbm);
    };
    EXPECT_LT(fromHbm({}), fromHbm({3, SwizzleDirection::Rows}) * 2 / 3);
}

TEST(Schedule, ASplitGivesTheSameBitsOnAnyNumberOfThreads) {
    std::vector<std::vector<float>> results;
    for (const uint32_t threads : {1, 2, 5}) {
        testing::Settings settings = UsualSettings();
        settings.threads = threads;
        const testing::Emulation emulation(settings);
        std::vector<float> values(size_t{20} * 3000);
        std::generate(values.begin(), values.end(), [i = 0.0F]() mutable { return std::sin(++i); });
        const Device device;
        const auto a = device.Upload<float>(values, {20, 3000});
        const auto c = device.Allocate<float>({20, 20});
        ASSERT_TRUE(Gemm(device, a, Transposed(a), c, Asking({KSplit::Slices})));
        results.push_back(device.Download(c));
    }
    EXPECT_THAT(results, Each(results[0]));
}

TEST(Schedule, ASplitKeepsAnInt32Exact) {
    const Device device;
    const auto a = device.Upload<int8_t>(std::vector<int8_t>(4097, 127), {1, 4097});
    const auto c = device.Allocate<int32_t>({1, 1});
    ASSERT_TRUE(Gemm(device, a, Transposed(a), c, Asking({KSplit::Stream})));
    EXPECT_THAT(device.Download(c), ElementsAre(4097 * 127 * 127));
}

TEST(Schedule, RefusesWhatCannotBeDone) {
    const Problem problem{{64, 64, 4096}, {DataType::F16}, {DataType::F16}, {DataType::F32}};
    const auto rule = [&](const PlanRequest& request, const char* chip = "910B1") {
        return MakePlan(CFG_DYNAMIC, problem, *FindChip(chip), request).status.rule;
    };
    EXPECT_EQ(rule(Asking({KSplit::Stream}), "310P3"), Rule::NotOnChip);
    EXPECT_EQ(rule(Asking({KSplit::None, true})), Rule::AtomicWithoutSplit);
    EXPECT_EQ(rule(Asking({KSplit::Slices}, {0, {0, 0, 2}})), Rule::Slices);
    EXPECT_EQ(rule(Asking({KSplit::Stream}, {0, {0, 0, 64}})), Rule::SingleCoreK);
    EXPECT_EQ(rule(Asking({KSplit::None, false, Resident::A}, {0, {}, {0, 0, 64}, 1, 1, 2})), Rule::ResidentPanel);
    EXPECT_EQ(rule({{}, Switches{MatmulTemplate::Norm}, false, Schedule{KSplit::None, false, Resident::None, true}}),
              Rule::Prefetch);
    Problem intoNz = problem;
    intoNz.c.format = Format::Nz;
    EXPECT_EQ(MakePlan(CFG_DYNAMIC, intoNz, kChips[0], Asking({KSplit::Stream})).status.rule, Rule::VectorOutput);

    using Basic = DefaultMatmul<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>, float>;
    using Swizzled = BasicMatmul<Basic::BlockMmad, Basic::BlockEpilogue, SwizzleScheduler<CFG_DYNAMIC>>;
    const Gm<uint8_t> any(1);
    const auto arguments = [&](const Schedule& schedule) {
        return Basic::Arguments{MakePlan(CFG_DYNAMIC, problem, kChips[0], Asking(schedule)).plan, any.Address(),
                                any.Address(), any.Address()};
    };
    EXPECT_EQ(Basic::Check(arguments({KSplit::Slices}), kChips[0]).rule, Rule::NeedsVectorCores);
    const Plan resident = arguments({KSplit::None, false, Resident::A}).plan;
    EXPECT_EQ(Swizzled::Check({resident, any.Address(), any.Address(), any.Address()}, kChips[0]).rule,
              Rule::NeedsWorkScheduler);
}

/// Three groups over 6 x 4 x 6, all of ones.
class GroupedProduct : public ::testing::Test {
protected:
    Status Along(const std::vector<int64_t>& sizes, GroupList holds = GroupList::Sizes) {
        const auto list = device.Upload<int64_t>(sizes, {1, static_cast<uint32_t>(sizes.size())});
        return Gemm(device, a, Stacked(b, 3), Store(c, Acc{}), GroupedAlongM(list, holds));
    }

    testing::Emulation emulation{WithoutAutoSync()};
    Device device;
    Matrix<half> a = device.Upload<half>(std::vector<float>(36, 1), {6, 6});
    Matrix<half> b = device.Upload<half>(std::vector<float>(72, 1), {18, 4});
    Matrix<float> c = device.Upload<float>(std::vector<float>(24, -1), {6, 4});
};

TEST_F(GroupedProduct, LeavesTheRowsPastTheLastGroupAlone) {
    ASSERT_TRUE(Along({0, 0, 0}));
    EXPECT_THAT(device.Download(c), Each(-1));
    ASSERT_TRUE(Along({1, 0, 2}));
    std::vector<float> expected(12, 6);
    expected.resize(24, -1);
    EXPECT_EQ(device.Download(c), expected);
}

TEST_F(GroupedProduct, StopsAtASizeThatIsOutOfRangeBeforeItWrites) {
    for (const auto& [sizes, holds] : {std::pair{std::vector<int64_t>{1, 6, 0}, GroupList::Sizes},
                                       {{1, -1, 0}, GroupList::Sizes},
                                       {{3, 2, 6}, GroupList::Ends}}) {
        ::testing::internal::CaptureStdout();
        EXPECT_EQ(Along(sizes, holds).rule, Rule::LaunchFailed);
        EXPECT_THAT(::testing::internal::GetCapturedStdout(), HasSubstr("of group 1 is " + std::to_string(sizes[1])));
        EXPECT_THAT(emulation.TakeFindings(), ::testing::Not(IsEmpty()));
        EXPECT_THAT(device.Download(c), Each(-1));
    }
}

TEST_F(GroupedProduct, RefusesOperandsThatDoNotMatchTheGroups) {
    const auto list = device.Upload<int64_t>(std::vector<int64_t>{1, 2, 3}, {1, 3});
    const MatrixView<half> first{b.data, {6, 4}};
    const auto sums = device.Allocate<float>({3, 6});
    GemmOptions converting = GroupedAlongK(list);
    converting.nd2nz = Nd2Nz::A;
    GemmOptions scaling;
    scaling.weights.scale = 2;
    EXPECT_EQ(Along({3, 3}).rule, Rule::GroupCount);
    EXPECT_EQ(Gemm(device, a, Stacked(b, 3), c).rule, Rule::SharedResult);
    EXPECT_EQ(Gemm(device, a, first, Store(c, Acc{}), GroupedAlongK(list)).rule, Rule::SharedResult);
    EXPECT_EQ(Gemm(device, a, first, Store(Strided(c, 3, 24), Acc{}), converting).rule, Rule::RaggedGroups);
    EXPECT_EQ(Gemm(device, a, first, Store(c, Acc{}), scaling).rule, Rule::StrayWeightScale);
    EXPECT_EQ(Gemm(device, a, Stacked(b, 3), ReduceEachRow(Reduction::Sum, Stacked(sums, 3), Acc{})).rule,
              Rule::GroupedReduction);
    EXPECT_THROW(Stacked(b, 4), DeviceError);
    EXPECT_THROW(GroupedAlongM(MatrixView<int64_t>{list.data, {2, 2}}), DeviceError);
    EXPECT_THAT(device.Download(c), Each(-1));
}

TEST_F(GroupedProduct, StridesMayInterleaveTheMatrices) {
    // Two heads lie side by side in the rows of A and of C.
    const MatrixView<half> head{a.data, {6, 3}, 6};
    const auto weights = device.Upload<half>(std::vector<float>{1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 3, 4}, {6, 2});
    ASSERT_TRUE(
        Gemm(device, Strided(head, 2, 3), Stacked(weights, 2), Strided(MatrixView<float>{c.data, {6, 2}, 4}, 2, 2)));
    const std::vector<float> got = device.Download(c);
    for (size_t i = 0; i < got.size(); ++i) {
        EXPECT_EQ(got[i], 3 * (i % 4 + 1));
    }
}

TEST_F(GroupedProduct, AGateNeedsHalvesThatCanBeAddressed) {
    const MatrixView<float> d{c.data, {6, 2}};
    const auto gated = [&](uint32_t n, const GemmOptions& options) {
        return Gemm(device, a, MatrixView<half>{b.data, {6, n}}, Store(d, SwiGlu(Acc{})), options).rule;
    };
    EXPECT_EQ(gated(5, {}), Rule::GatedColumns);
    EXPECT_EQ(gated(4, Nd2Nz::B), Rule::GatedColumns);
    const Problem wide{{64, 64, 64}, {DataType::F16}, {DataType::F16}, {DataType::F32}, {}, {}, false, {}, true};
    EXPECT_EQ(MakePlan(CFG_DYNAMIC, wide, kChips[0], {{0, {32, 16, 0}, {16, 16, 16}}}).status.rule, Rule::GatedTask);
}

TEST(Axpby, ScalesTheOldResultAndDoesNotReadItUnderABetaOfZero) {
    GraphCase<> test({33, 70, 40});
    const StoredMatrix<float> c = test.Output<float>();  // It starts as NaN.
    ASSERT_TRUE(test.Runs(Axpby(2, 0, c.View())));
    ASSERT_TRUE(test.Runs(Axpby(-0.5F, 3, c.View())));
    EXPECT_TRUE(Holds(c, [&](uint32_t row, uint32_t column) { return 5.5 * test.Product(row, column); }));
}

TEST(Batch, RunsOnTheCoupledChip) {
    const testing::Emulation emulation(WithoutAutoSync(OnChip("310P3")));
    const Device device;
    std::vector<float> values(size_t{32} * 16, 1);
    std::fill(values.begin() + 256, values.end(), 2);
    const auto a = device.Upload<half>(values, {32, 16});
    const auto c = device.Allocate<float>({32, 16});
    ASSERT_TRUE((Gemm<CFG_DYNAMIC, Atlas310P>(device, Stacked(a, 2), Stacked(a, 2), Stacked(c, 2))));
    std::transform(values.begin(), values.end(), values.begin(), [](float x) { return 16 * x * x; });
    EXPECT_EQ(device.Download(c), values);
}

}  // namespace
}  // namespace cubekit::test
