// The visitor kernel whose product goes from L0C straight to UB.
#include "tests/support/graph_case.hpp"
#include "tests/support/mutation.hpp"

namespace cubekit::test {
namespace {
namespace visitor_in_ub {

Status QueueDoubled(GraphCase<>& test, const StoredMatrix<float>& out, Workspace& workspace) {
    return Gemm(test.device, test.a.View(), test.b.View(), Store(out.View(), Acc{} * 2), workspace, test.options);
}

TEST(VisitorInUb, TakesTilesOfEveryShapeWithNoWorkspace) {
    // The largest base blocks, the flattest and the tallest; and ragged edges, whose odd rows cannot be halved.
    for (const GemmCoord base : {GemmCoord{256, 256, 16}, {32, 2048, 16}, {2048, 32, 16}, {48, 80, 16}, {16, 16, 16}}) {
        for (const bool unitFlag : {false, true}) {
            PlanRequest request{{2, {}, base}, Switches{}, false, Schedule{}};
            request.switches->unitFlag = unitFlag;
            GraphCase<> test({base.m + (unitFlag ? 1 : 19), base.n + (unitFlag ? 70 : 3), 5}, request);
            const auto out = test.Output<float>();
            Workspace none;
            ASSERT_TRUE(test.IsClean(QueueDoubled(test, out, none))) << base.m << " x " << base.n;
            EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return 2 * test.Product(r, c); }));
        }
    }
}

TEST(VisitorInUb, NeedsAWorkspaceOnlyForTheSplitTiles) {
    GraphCase<> test({32, 32, 64}, {{2, {32, 32, 32}, {32, 32, 32}}, Switches{}, false, Schedule{KSplit::Slices}});
    Workspace query = Workspace::Query();
    ASSERT_TRUE(QueueDoubled(test, test.Output<float>(), query));
    EXPECT_EQ(query.NeededBytes(), 2 * 32 * 32 * sizeof(float));
}

TEST(VisitorInUb, RoundsAProductThatCrossesAsHalf) {
    using Doubled = decltype(Store(MatrixView<float>{}, Acc{} * 2));
    using Epilogue = BlockEpilogue<EpilogueVisitor<true>, CFG_DYNAMIC, half, Doubled>;
    using Kernel = BasicMatmulTlaVisitor<BlockMmad<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>>, Epilogue,
                                         SwizzleScheduler<CFG_DYNAMIC>>;
    static_assert(Epilogue::USE_UB_WORKSPACE);
    for (const uint32_t rows : {1U, 16U, 17U, 47U, 171U}) {
        GraphCase<> test({rows, 101, 300});
        const auto out = test.Output<float>();
        const MatrixView<half> a = test.a.View();
        const MatrixView<half> b = test.b.View();
        const Kernel::Arguments arguments{test.shape,   AddressOf(a), {a.pitch},
                                          AddressOf(b), {b.pitch},    nullptr,
                                          {},           nullptr,      Store(out.View(), Acc{} * 2)};
        EXPECT_EQ(Kernel::GetWorkspaceSize(arguments), 0U);
        PlanRequest request = TilesOf(48, 32, 2);
        request.switches.emplace().unitFlag = rows % 2 != 0;
        const Status status = Launch<Kernel>(test.device.GetStream(), arguments, nullptr, request);
        ASSERT_TRUE(test.IsClean(status ? Synchronize(test.device.GetStream()) : status)) << rows;
        EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return 2 * RoundToBits(test.Product(r, c), 11); }));
    }
}

TEST(VisitorInUb, AGatedTileFillsAtMostHalfOfL0C) {
    const testing::Emulation emulation{UsualSettings()};
    Problem problem{{4096, 8192, 1024}, {DataType::F16}, {DataType::F16}, {DataType::F32}};
    problem.isGated = true;
    EXPECT_EQ(MakePlan(CFG_DYNAMIC, problem, CurrentChip(), TilesOf(256, 256)).status.rule, Rule::GatedTile);
    EXPECT_EQ(MakePlan(CFG_DYNAMIC, problem, CurrentChip(), TilesOf(128, 256)).status.rule, Rule::Ok);
    EXPECT_EQ(ChooseKernel(CFG_DYNAMIC, problem, CurrentChip(), {{}, Nd2Nz::Auto, true}).status.rule, Rule::Ok);
}

TEST(VisitorInUb, EachSynchronisationIsNeeded) {
    std::vector<Mutable> runs;
    // The operand with the shorter panels is released first, and that covers the other's release too.
    for (const uint32_t stepKa : {1, 3}) {
        for (const KSplit split : {KSplit::None, KSplit::Slices}) {
            const Tiling tiling{2, {16, 16, split == KSplit::Slices ? 96U : 0}, {16, 16, 16}, 1, 1, stepKa, 4 - stepKa};
            runs.emplace_back([=](const testing::InstructionFilter& drops) {
                GraphCase<> test({48, 80, 200}, {tiling, Switches{}, false, Schedule{split}});
                test.emulation.DropSync(drops);
                Workspace workspace = Workspace::Owning();
                const Status status = QueueDoubled(test, test.Output<float>(), workspace);
                EXPECT_TRUE(status || status.rule == Rule::LaunchFailed) << ToString(status);
                return test.emulation.TakeFindings();
            });
        }
    }
    EXPECT_THAT(SurvivorsOf(runs, 29), IsEmpty());
}

}  // namespace visitor_in_ub
}  // namespace
}  // namespace cubekit::test
