// Integer weights on their way from UB to L1, and int4 by int4. weights_property_test.cpp runs on this chip too.
#include "tests/support/graph_case.hpp"
#include "tests/support/mutation.hpp"

namespace cubekit::test {
namespace {
namespace direct_weights {

using Int4 = AscendC::int4b_t;

/// Half by int4 with scales that are small whole numbers, so that the result is exact in any order.
struct ExactCase {
    ExactCase(GemmCoord extent, bool isTransposed, uint32_t group)
        : shape(extent),
          groupSize(group),
          a({shape.m, shape.k}, false, 1),
          q({shape.k, shape.n}, isTransposed, 2),
          scales({group != 0 ? detail::CeilDiv(shape.k, group) : 1, shape.n}, false, 1),
          bias({1, shape.n}, false, 0),
          c({shape.m, shape.n}, false, 3) {
        a.Randomise(random);
        q.Randomise(random);
        scales.Randomise(random);
        bias.Randomise(random);
    }

    Status Multiply(const GemmOptions& options, Workspace workspace = Workspace::Owning()) const {
        const auto b = Dequantised(q.View(), scales.View(), scales.View(), groupSize);
        return Gemm(device, a.View(), b, c.View(), bias.View(), workspace, options);
    }

    /// The same result, with no workspace.
    Status MultiplyUnderAGraph(const GemmOptions& options) const {
        const auto b = Dequantised(q.View(), scales.View(), scales.View(), groupSize);
        Workspace none;
        return Gemm(device, a.View(), b, Store(c.View(), Acc{} * 1.0F + PerColumn(bias.View())), none, options);
    }

    ::testing::AssertionResult HoldsProduct() const {
        if (!emulation.Findings().empty()) {
            return ::testing::AssertionFailure() << ::testing::PrintToString(emulation.Findings());
        }
        return Holds(c, [&](uint32_t row, uint32_t column) {
            double sum = bias.Value(0, column);
            for (uint32_t i = 0; i < shape.k; ++i) {
                const double both = scales.Value(groupSize != 0 ? i / groupSize : 0, column);
                sum += a.Value(row, i) * (q.Value(i, column) - both) * both;
            }
            return sum;
        });
    }

    testing::Emulation emulation{Strict(WithoutAutoSync())};
    Device device;
    std::mt19937 random{3};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    GemmCoord shape;
    uint32_t groupSize;
    StoredMatrix<half> a;
    StoredMatrix<Int4> q;
    StoredMatrix<half> scales;
    StoredMatrix<float> bias;
    StoredMatrix<float> c;
};

PlanRequest InPanelsOf(uint32_t n, uint32_t blockK, uint32_t stepKb) {
    return {{1, {}, {16, n, blockK}, 1, 1, stepKb, stepKb}, Switches{}, false, Schedule{}};
}

TEST(DirectWeights, TheLargestPiecesAndTablesFitUb) {
    struct Panel {
        bool isTransposed;
        uint32_t n;
        uint32_t depth;
    };
    // The second panel starts in the middle of a group.
    for (const Panel panel : {Panel{true, 512, 112}, {true, 64, 1040}, {false, 544, 144}, {false, 128, 528}}) {
        ExactCase test({1, panel.n, 2 * panel.depth}, panel.isTransposed, 32);
        ASSERT_EQ(ToString(test.Multiply(InPanelsOf(panel.n, 16, panel.depth / 16))), "ok");
        EXPECT_TRUE(test.HoldsProduct()) << panel.n;
    }
}

TEST(DirectWeights, NeedNoWorkspace) {
    ExactCase test({20, 100, 200}, true, 64);
    KernelChoice choice;
    GemmOptions options;
    options.choice = &choice;
    ASSERT_EQ(ToString(test.Multiply(options, Workspace{})), "ok");
    EXPECT_TRUE(test.HoldsProduct());
    EXPECT_THAT(Explain(choice, test.device.GetChip()), ::testing::Contains(HasSubstr("go straight to L1")));
}

TEST(DirectWeights, NorDoesTheProductOfAGraph) {
    const ExactCase test({20, 100, 200}, false, 64);
    ASSERT_EQ(ToString(test.MultiplyUnderAGraph({})), "ok");
    EXPECT_TRUE(test.HoldsProduct());
}

TEST(DirectWeights, EmptyProductsGiveTheBiasOrNothing) {
    for (const GemmCoord shape : {GemmCoord{3, 40, 0}, GemmCoord{0, 8, 128}, GemmCoord{3, 0, 128}}) {
        for (const bool isTransposed : {false, true}) {
            ExactCase test(shape, isTransposed, 128);
            EXPECT_EQ(ToString(test.Multiply({})), "ok");
            EXPECT_TRUE(test.HoldsProduct());
        }
    }
}

TEST(DirectWeights, WhatSparesTheWayThroughGmIsRefused) {
    const ExactCase test({1, 64, 128}, true, 0);
    GemmOptions splitting;
    splitting.weightMethod = WeightMethod::SplitActivations;
    EXPECT_EQ(test.Multiply(splitting).rule, Rule::NoSplitting);
    EXPECT_EQ(detail::ValidateTeams({}, 2, Ascend950::kValue).rule, Rule::DirectTeams);
}

TEST(DirectWeights, NeedAllOfTheirSynchronisation) {
    std::vector<Mutable> runs;
    // In the second run the epilogue has turns in UB, and the pieces are large enough to reach its bytes.
    for (const bool takesTurns : {false, true}) {
        runs.emplace_back([=](const testing::InstructionFilter& drops) {
            ExactCase test(takesTurns ? GemmCoord{2, 1024, 256} : GemmCoord{16, 32, 56}, false, 32);
            PlanRequest request = takesTurns ? InPanelsOf(512, 16, 8) : InPanelsOf(16, 16, 1);
            request.tiling.depthB1 = takesTurns ? 8 : 2;
            // The main loop and the epilogue have tests of their own.
            test.emulation.DropSync([&](const testing::Instruction& seen) {
                const bool isOfFeed = std::strstr(seen.file, "direct_weight_feed") != nullptr;
                const bool isOfChannel = std::strncmp(seen.name, "CrossCore", 9) == 0;
                const bool isOfDequantiser = seen.isOnVectorCore && !seen.event.empty();
                return (isOfFeed || (!takesTurns && (isOfChannel || isOfDequantiser))) && drops(seen);
            });
            static_cast<void>(takesTurns ? test.MultiplyUnderAGraph(request) : test.Multiply(request));
            return test.emulation.TakeFindings();
        });
    }
    // Two ids of four events, the channel's two flags, and the barriers at both ends of a turn.
    EXPECT_THAT(SurvivorsOf(runs, 8 + 2 + 2), IsEmpty());
}

TEST(Int4ByInt4, IsExactInAnyLayoutUnderBothMethods) {
    for (uint32_t seed = 0; seed < 24; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto draw = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
        const auto stored = [&](MatrixShape shape, bool isTransposed) {
            const bool isNz = draw(3) == 0 || (isTransposed ? shape.rows : shape.columns) % 2 != 0;
            StoredMatrix<Int4> matrix(shape, isTransposed, 2 * draw(3), isNz ? 64 : 0);
            matrix.Randomise(random);
            return matrix;
        };
        const testing::Emulation emulation{Strict(WithoutAutoSync())};
        const Device device;
        const GemmCoord shape{1 + draw(70), 1 + draw(100), seed == 2 ? 0 : 1 + draw(300)};
        const auto a = stored({shape.m, shape.k}, draw(3) == 0);
        const auto b = stored({shape.k, shape.n}, draw(2) == 0);
        const StoredMatrix<int32_t> c({shape.m, shape.n}, false, 1);
        KernelChoice choice;
        GemmOptions options;
        options.choice = &choice;
        options.request.tiling.cores = 1 + draw(3);
        if (seed % 2 != 0) {
            options.request.switches = Switches{MatmulTemplate::Norm};
        }
        ASSERT_EQ(ToString(Gemm(device, a.View(), b.View(), c.View(), options)), "ok");
        EXPECT_EQ(choice.method, seed % 2 != 0 ? WeightMethod::WidenFirst : WeightMethod::Dequantise);
        EXPECT_THAT(emulation.Findings(), IsEmpty());
        EXPECT_TRUE(Holds(c, [&](uint32_t row, uint32_t column) {
            double sum = 0;
            for (uint32_t i = 0; i < shape.k; ++i) {
                sum += a.Value(row, i) * b.Value(i, column);
            }
            return sum;
        }));
    }
}

}  // namespace direct_weights
}  // namespace
}  // namespace cubekit::test
