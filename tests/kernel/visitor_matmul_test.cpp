// The visitor kernel's interface and workspaces.
#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

using Doubled = decltype(Store(MatrixView<float>{}, Acc{} * 2));

template <class Crossing, uint32_t kRingTiles>
using Kernel = BasicMatmulTlaVisitor<BlockMmad<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>, float>,
                                     BlockEpilogue<EpilogueVisitor<false, kRingTiles>, CFG_DYNAMIC, Crossing, Doubled>,
                                     SwizzleScheduler<CFG_DYNAMIC>>;

/// Returns the size of the workspace, which is allocated exactly.
template <class Tested>
uint64_t ExpectDoubledWithBias(GemmCoord shape, const PlanRequest& request) {
    GraphCase<> test(shape);
    const auto bias = test.Input<float>({1, shape.n});
    const auto out = test.Output<float>();
    const typename Tested::Arguments arguments{shape,
                                               AddressOf(test.a.View()),
                                               {test.a.View().pitch},
                                               AddressOf(test.b.View()),
                                               {test.b.View().pitch},
                                               nullptr,
                                               {},
                                               AddressOf(bias.View()),
                                               Store(out.View(), Acc{} * 2)};
    const Matrix<uint8_t> workspace({1, static_cast<uint32_t>(Tested::GetWorkspaceSize(arguments))});
    EXPECT_EQ(Launch<Tested>(test.device.GetStream(), arguments, nullptr, request).rule, Rule::Workspace);
    const Status status = Launch<Tested>(test.device.GetStream(), arguments, workspace.data, request);
    EXPECT_TRUE(test.IsClean(status ? Synchronize(test.device.GetStream()) : status));
    EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return 2 * (test.Product(r, c) + bias.At(0, c)); }));
    return workspace.Bytes();
}

TEST(VisitorMatmul, TheWholeProductCrossesInTheEpiloguesType) {
    // 209 tiles on two cores: the cube cores could run far past what a cross-core counter holds.
    EXPECT_EQ((ExpectDoubledWithBias<Kernel<half, 0>>({171, 301, 7}, TilesOf(16, 16, 2))), 171 * 301 * 2);
}

TEST(VisitorMatmul, TheWorkspaceIsTheProductsAndThenTheGraphs) {
    const MatrixView<float> sums{nullptr, {1, 200}};
    const auto graph = ReduceEachColumn(Reduction::Sum, sums, Acc{});
    using Summing = VisitorMatmul<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>, decltype(graph), void, 0>;
    EXPECT_EQ(Summing::GetWorkspaceSize({{100, 200, 64}, nullptr, {}, nullptr, {}, nullptr, {}, nullptr, graph}),
              80000 + Summing::EVG::get_workspace_size({100, 200, 64}, graph));
}

TEST(VisitorMatmul, ARingDoesNotGrowWithTheProblem) {
    using Ring = Kernel<float, 1>;
    EXPECT_EQ(ExpectDoubledWithBias<Ring>({1, 1, 1}, {}), ExpectDoubledWithBias<Ring>({171, 301, 7}, TilesOf(16, 32)));
}

TEST(VisitorMatmul, VectorCoresFollowAnyWalkOfTheCubeCore) {
    for (const IterateOrder order : {IterateOrder::ORDER_M, IterateOrder::ORDER_N}) {
        for (const bool isOuterProduct : {false, true}) {
            PlanRequest request{{2, {80, 112, 0}, {16, 32, 32}, 2, 2}};
            request.tiling.iterateOrder = order;
            request.switches.emplace().outerProduct = isOuterProduct;
            ExpectDoubledWithBias<Kernel<float, 1>>({171, 301, 7}, request);
        }
    }
}

TEST(VisitorMatmul, ABiasNeedsAKernelThatTakesOne) {
    using Unbiased =
        VisitorMatmul<CFG_DYNAMIC, MatrixType<half, Order::Dynamic>, MatrixType<half, Order::Dynamic>, Doubled>;
    const GraphCase<> test({1, 1, 1});
    const auto out = test.Output<float>();
    uint8_t* any = AddressOf(out.View());
    const Unbiased::Arguments arguments{test.shape, any, {}, any, {}, nullptr, {}, any, Store(out.View(), Acc{} * 2)};
    EXPECT_EQ(Launch<Unbiased>(test.device.GetStream(), arguments, any).rule, Rule::KernelHasNoBias);
}

TEST(VisitorMatmul, OnAStreamTheCallerAsksForTheWorkspaceAndGivesIt) {
    GraphCase<> test({40, 50, 6});
    const auto out = test.Output<float>();
    const auto queue = [&](Workspace& workspace) {
        return Gemm(test.device.GetStream(), test.a.View(), test.b.View(), Store(out.View(), Acc{} * 2), workspace,
                    Nd2Nz::B);
    };
    Workspace query = Workspace::Query();
    ASSERT_TRUE(queue(query));
    const Matrix<uint8_t> memory({1, static_cast<uint32_t>(query.NeededBytes())});
    Workspace tooSmall(memory.data, memory.Bytes() - 1);
    EXPECT_EQ(queue(tooSmall).rule, Rule::Workspace);
    ASSERT_TRUE(Synchronize(test.device.GetStream()));
    EXPECT_EQ(test.stores, 0);

    Workspace enough(memory.data, memory.Bytes());
    ASSERT_TRUE(queue(enough));
    EXPECT_TRUE(test.IsClean(Synchronize(test.device.GetStream())));
    EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return 2 * test.Product(r, c); }));
}

TEST(VisitorMatmul, AnEmptyProductLeavesAReductionAtItsIdentity) {
    GraphCase<> test({0, 9, 4});
    const StoredMatrix<float> sums({1, 9}, false, 0);
    ASSERT_TRUE(test.Runs(ReduceEachColumn(Reduction::Sum, sums.View(), Acc{})));
    EXPECT_TRUE(Holds(sums, [](uint32_t, uint32_t) { return 0; }));
}

}  // namespace
}  // namespace cubekit::test
