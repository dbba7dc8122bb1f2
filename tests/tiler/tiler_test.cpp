#include "cubekit/tiler/tiler.hpp"

#include <gmock/gmock.h>

#include <random>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/format.hpp"

namespace cubekit {
namespace {

Problem HalfProblem(GemmCoord shape) { return {shape, {DataType::F16}, {DataType::F16}, {DataType::F32}}; }

TEST(Tiler, FindsAValidPlanForAnyProblem) {
    std::mt19937 random(11);
    const auto extent = [&] { return static_cast<uint32_t>(random() >> (1 + random() % 31)); };
    for (int i = 0; i < 400; ++i) {
        const DataType type = std::array{DataType::F16, DataType::BF16, DataType::F32, DataType::I8}[i % 4];
        const Problem problem{{extent(), extent(), extent()},
                              {type, random() % 2 == 0},
                              {type, random() % 2 == 0},
                              {AccumulatorOf(type)},
                              i % 3 == 0 ? AccumulatorOf(type) : DataType::None};
        const Planned planned = MakePlan(CFG_DYNAMIC, problem, kChips[i % 5]);
        ASSERT_TRUE(planned.status) << ToString(problem) << ": " << ToString(planned.status);
    }
}

TEST(Tiler, GivesALargeProblemEveryCoreAFullAccumulatorAndDoubleBuffers) {
    const Tiling t = MakePlan(CFG_MDL, HalfProblem({4096, 4096, 4096}), *FindChip("910B3")).plan.tiling;
    EXPECT_EQ(t.cores, 20U);
    EXPECT_EQ(t.base.m * t.base.n * 4, 128U * 1024);
    EXPECT_THAT((std::vector{t.dbL0A, t.dbL0B, t.depthA1 / t.stepKa, t.depthB1 / t.stepKb}), ::testing::Each(2U));
}

TEST(Tiler, ShrinksTilesToOccupyTheCores) {
    EXPECT_GE(MakePlan(CFG_MDL, HalfProblem({16, 2048, 4096}), kChips[0]).plan.tiling.cores, 16U);
    EXPECT_EQ(MakePlan(CFG_MDL, HalfProblem({1, 1, 1}), kChips[0]).plan.tiling.cores, 1U);
}

TEST(Tiler, KeepsWhatWasAskedForAndFillsInTheRest) {
    PlanRequest request;
    request.tiling.single = {128, 1408, 1024};
    request.tiling.depthB1 = 8;
    request.tiling.stepM = 2;
    constexpr MatmulConfig kConfig = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{0, 0, 0, 32, 256, 64});
    const Planned planned = MakePlan(kConfig, HalfProblem({1024, 4095, 1024}), kChips[0], request);
    ASSERT_TRUE(planned.status) << ToString(planned.status);
    const Tiling& t = planned.plan.tiling;
    EXPECT_EQ(ToString(t.single) + " " + ToString(t.base), "128x1408x1024 32x256x64");
    EXPECT_EQ(t.stepKb, 4U);
    EXPECT_EQ(t.stepKa, 16U) << "MDL with stepM 2 needs all of K";
}

TEST(Tiler, DropsToSingleBuffersForALargeTile) {
    PlanRequest request;
    request.tiling.base = {128, 256, 128};
    const Planned planned = MakePlan(CFG_DYNAMIC, HalfProblem({512, 512, 512}), kChips[0], request);
    ASSERT_TRUE(planned.status);
    EXPECT_EQ(planned.plan.tiling.dbL0A, 2U);
    EXPECT_EQ(planned.plan.tiling.dbL0B, 1U);
}

TEST(Tiler, RefusesWithTheRuleThatStandsInTheWay) {
    const auto rule = [](const MatmulConfig& config, const PlanRequest& request) {
        return MakePlan(config, HalfProblem({512, 512, 512}), kChips[0], request).status.rule;
    };
    EXPECT_EQ(rule(CFG_DYNAMIC, {{0, {}, {256, 256, 0}}}), Rule::L0CCapacity);
    EXPECT_EQ(rule(CFG_DYNAMIC, {{0, {}, {0, 40, 0}}}), Rule::BaseAlignment);
    EXPECT_EQ(rule(CFG_DYNAMIC, {{0, {0, 0, 100}}}), Rule::SingleCoreK);
    EXPECT_EQ(rule(CFG_DYNAMIC, {{99}}), Rule::Cores);
    EXPECT_EQ(rule(CFG_MDL.WithSteps(1, 1, 2, 2), {{0, {}, {}, 1, 1, 4}}), Rule::PlanDisagrees);
    EXPECT_EQ(rule(CFG_NORM, {{}, Switches{}}), Rule::PlanDisagrees);
    EXPECT_EQ(rule(CFG_MDL, {{}, {}, true}), Rule::NeedsIbShare);
}

}  // namespace
}  // namespace cubekit
