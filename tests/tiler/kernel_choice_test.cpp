#include "cubekit/tiler/kernel_choice.hpp"

#include <gmock/gmock.h>

#include <random>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/explain.hpp"

namespace cubekit {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

KernelChoice For(GemmCoord shape, const KernelRequest& request = {}, DataType type = DataType::F16) {
    return ChooseKernel(CFG_DYNAMIC, {shape, {type}, {type}, {AccumulatorOf(type)}}, kChips[0], request);
}

TEST(KernelChoice, SplitsALongKOfFewTiles) {
    const KernelChoice choice = For({16, 256, 65536});
    EXPECT_NE(choice.plan.schedule.split, KSplit::None);
    EXPECT_THAT(Explain(choice, kChips[0]), Contains(HasSubstr("-K: ")));
    EXPECT_EQ(For({3072, 2048, 256}).plan.schedule.split, KSplit::None);
}

TEST(KernelChoice, DoesNotSplitAnIntegerSumThatCouldOverflow) {
    EXPECT_NE(For({16, 256, 131071}, {}, DataType::I8).plan.schedule.split, KSplit::None);
    EXPECT_EQ(For({16, 256, 131072}, {}, DataType::I8).plan.schedule.split, KSplit::None);
}

TEST(KernelChoice, ConvertsOnlyALargeUnalignedOperand) {
    const KernelChoice choice = For({1024, 4095, 1024});
    EXPECT_EQ(choice.Converted(), Nd2Nz::B);
    EXPECT_THAT(Explain(choice, kChips[0]), Contains(HasSubstr("B's rows of 8190 B")));
    EXPECT_EQ(For({32, 63, 32}).Converted(), Nd2Nz::None);
    EXPECT_EQ(For({1024, 4095, 1024}, {{}, Nd2Nz::None}).Converted(), Nd2Nz::None);
}

TEST(KernelChoice, SpreadsASingleRowOverAllCoresAndKeepsItInL1) {
    const Plan plan = For({1, 24576, 4096}).plan;
    EXPECT_EQ(plan.tiling.cores, 24U);
    EXPECT_EQ(plan.tiling.base.m, 16U);
    EXPECT_EQ(plan.schedule.resident, Resident::A);
}

TEST(KernelChoice, AddsNothingToATunedRequest) {
    const KernelChoice choice = For({16, 4095, 65536}, {{{}, Switches{}}});
    EXPECT_EQ(ToString(choice.plan.schedule), "whole tiles");
    EXPECT_EQ(choice.Converted(), Nd2Nz::None);
}

TEST(KernelChoice, ReadsUnalignedRowsOfWeightsAsOneRunWhereAllOfKFits) {
    const Problem problem{{51, 29056, 1744}, {DataType::F16}, {DataType::F16, true}, {DataType::F16}};
    const KernelChoice choice = ChooseKernel(CFG_DYNAMIC, problem, kChips[0]);
    EXPECT_GE(choice.plan.tiling.stepKb * choice.plan.tiling.base.k, 1744U);
    EXPECT_FALSE(choice.Converts(Nd2Nz::B));
}

TEST(KernelChoice, IsValidForAnyProblemAndNeedsNoWorkspaceIfThereIsNone) {
    std::mt19937 random(5);
    const auto extent = [&] { return static_cast<uint32_t>(random() >> (1 + random() % 31)); };
    for (int i = 0; i < 200; ++i) {
        const DataType type = std::array{DataType::F16, DataType::F32, DataType::I8}[i % 3];
        Problem problem{{extent(), extent(), extent()},
                        {type, random() % 2 == 0},
                        {type, random() % 2 == 0},
                        {AccumulatorOf(type)}};
        if (i % 4 != 0) {
            problem.groups = {static_cast<Grouping>(i % 4), static_cast<uint32_t>(random() % 300), 64};
        }
        const bool hasWorkspace = i % 5 != 0;
        const KernelChoice choice = ChooseKernel(i % 7 == 0 ? CFG_NORM.WithIntrinsicsCheck() : CFG_DYNAMIC, problem,
                                                 kChips[i % 5], {{}, Nd2Nz::Auto, false, hasWorkspace});
        ASSERT_TRUE(choice.status) << ToString(problem) << ": " << ToString(choice.status);
        EXPECT_TRUE(hasWorkspace ||
                    (choice.Converted() == Nd2Nz::None && !detail::UsesVectorCores(choice.plan.schedule)));
    }
}

}  // namespace
}  // namespace cubekit
