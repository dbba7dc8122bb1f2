#include "cubekit/scheduler/swizzle_scheduler.hpp"

#include <gmock/gmock.h>

#include <random>

#include "cubekit/config/get_mm_config.hpp"

namespace cubekit {
namespace {

Plan PlanOfTasks(GemmCoord shape, GemmCoord single, Swizzle swizzle) {
    Plan plan;
    plan.problem.shape = shape;
    plan.tiling.single = single;
    plan.tiling.swizzle = swizzle;
    return plan;
}

/// Each task as 10 x row + column, for tasks of one element.
template <const MatmulConfig& Config = CFG_DYNAMIC>
std::vector<uint32_t> TaskOrder(uint32_t rows, uint32_t columns, Swizzle swizzle) {
    const SwizzleScheduler<Config> scheduler(PlanOfTasks({rows, columns, 1}, {1, 1, 1}, swizzle));
    std::vector<uint32_t> order;
    for (uint64_t i = 0; i < scheduler.TaskCount(); ++i) {
        order.push_back(10 * scheduler.TaskAt(i).origin.m + scheduler.TaskAt(i).origin.n);
    }
    return order;
}

TEST(SwizzleScheduler, WalksBandsBackAndForth) {
    EXPECT_THAT(TaskOrder(3, 3, {2, SwizzleDirection::Rows}), ::testing::ElementsAre(0, 10, 1, 11, 2, 12, 22, 21, 20));
    EXPECT_THAT(TaskOrder(3, 3, {2, SwizzleDirection::Columns}),
                ::testing::ElementsAre(0, 1, 10, 11, 20, 21, 22, 12, 2));
}

constexpr MatmulConfig kByColumns = CFG_MDL.WithSwizzle(1, SwizzleDirection::Columns);

TEST(SwizzleScheduler, TakesTheOrderFromItsConfig) {
    EXPECT_THAT(TaskOrder<kByColumns>(2, 2, {}), ::testing::ElementsAre(0, 10, 11, 1));
}

TEST(SwizzleScheduler, CoversEveryElementOnce) {
    std::mt19937 random(3);
    const auto draw = [&](uint32_t most) { return 1 + static_cast<uint32_t>(random() % most); };
    for (int round = 0; round < 200; ++round) {
        const GemmCoord shape{draw(40), draw(40), 1};
        const SwizzleScheduler<CFG_DYNAMIC> scheduler(
            PlanOfTasks(shape, {draw(12), draw(50), 1}, {draw(6), static_cast<SwizzleDirection>(round % 2)}));
        std::vector<int> visits(size_t{shape.m} * shape.n);
        for (uint64_t i = 0; i < scheduler.TaskCount(); ++i) {
            const Task task = scheduler.TaskAt(i);
            for (uint32_t at = 0; at < task.extent.m * task.extent.n; ++at) {
                ++visits.at((task.origin.m + at / task.extent.n) * shape.n + task.origin.n + at % task.extent.n);
            }
        }
        ASSERT_THAT(visits, ::testing::Each(1)) << "round " << round;
    }
}

TEST(SwizzleScheduler, CountsTasksIn64Bits) {
    const SwizzleScheduler<CFG_DYNAMIC> scheduler(PlanOfTasks({1 << 20, 1 << 20, 1}, {1, 1, 1}, {1}));
    EXPECT_EQ(scheduler.TaskCount(), uint64_t{1} << 40);
    EXPECT_EQ(scheduler.TaskAt(scheduler.TaskCount() - 1).origin.m, (1U << 20) - 1);
}

}  // namespace
}  // namespace cubekit
