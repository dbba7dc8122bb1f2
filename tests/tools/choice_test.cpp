// The automatic choice against the timing model, on drawn products that are quick to time.
#include <gmock/gmock.h>

#include "benchmarks/drawn_shapes.hpp"
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/inputs.hpp"
#include "tools/cubekit/tuner.hpp"

namespace cubekit::test {
namespace {

/// Calls `use(options, inputs, settings)` for the first `count` of a draw that have at most so many multiply-adds.
template <class Use>
void ForEachSmallDraw(uint32_t count, double most, const Use& use) {
    const std::vector<const Chip*> chips{FindChip("910B1"), FindChip("910B4"), FindChip("950PR_9589"),
                                         FindChip("310P3")};
    for (const tool::Options& options : tool::DrawnShapes(7, 20 * count, chips)) {
        const GemmCoord shape = options.shape.value_or(GemmCoord{});
        if (count != 0 && 1.0 * std::max(shape.m, 64U) * shape.n * shape.k <= most) {
            SCOPED_TRACE(tool::FlagsOfDrawn(options));
            testing::Settings settings = tool::SettingsWith({});
            settings.chip = FindChip(options.soc.c_str());
            settings.autoSync = false;
            const testing::Emulation emulation(settings);
            use(options, tool::Inputs(options, *settings.chip), settings);
            --count;
        }
    }
    EXPECT_EQ(count, 0U);
}

TEST(Choice, ItsEstimateFollowsTheModel) {
    constexpr uint32_t kCount = 48;
    double errors = 0;
    ForEachSmallDraw(kCount, 1e9, [&](const auto& options, const auto& inputs, const auto& settings) {
        const tool::Job job = PlanJob(inputs.GetProblem(), inputs.GetFusion(), options, *settings.chip);
        const double error = job.estimatedMicroseconds / ModelledTime(job, options, settings).value_or(0) - 1;
        EXPECT_LT(std::abs(error), 0.2) << ToString(job.plan);
        errors += std::abs(error);
    });
    EXPECT_LT(errors / kCount, 0.05);
}

TEST(Choice, IsNearTheTunersBest) {
    constexpr uint32_t kCount = 12;
    double logRatios = 0;
    ForEachSmallDraw(kCount, 1e8, [&](const auto& options, const auto& inputs, const auto& settings) {
        const std::vector<tool::Trial> trials = Search(inputs.GetProblem(), inputs.GetFusion(), options, settings, 1);
        const auto start = std::find_if(trials.begin(), trials.end(), [](const auto& trial) { return trial.isStart; });
        EXPECT_LT(start->microseconds / trials[0].microseconds, 1.12);
        logRatios += std::log(start->microseconds / trials[0].microseconds);
    });
    EXPECT_LT(std::exp(logRatios / kCount), 1.03);
}

TEST(Choice, IsNearAGoodPlanWhereAnObviousOneIsSlow) {
    struct Case {
        const char* trap;
        std::string product;
        const char* goodPlan;
    };
    const Case cases[] = {
        {"lines of C leave L2 between two stores", "--soc 910B4 --shape 6272x14464x96 --out-dtype f16",
         "--kernel basic --base 64x256x48 --prefetch"},
        {"parts of stream-K start inside a line", "--shape 624x640x20992",
         "--kernel splitk --base 208x128x64 --single 208x128x7168 --k-reorder"},
        {"a core with one tile ends last", "--shape 422x299x127 --trans-b --random-bias",
         "--kernel basic --base 48x16x128 --resident a --prefetch"},
        {"a converted operand stays in L2", "--soc 910B3 --shape 1x6122x6016",
         "--kernel streamk --nd2nz b --base 16x256x64 --resident a --vector-stores"},
        {"a conversion gains only with other tiles",
         "--soc 910B4 --shape 11x256x18112 --dtype i8 --random-bias --activation gelu",
         "--nd2nz both --base 16x32x1024"},
        {"neighbours in step wait for the same misses", "--soc 910B3 --shape 2x4928x28032",
         "--kernel splitk --base 16x512x32 --single 16x512x14080 --k-reorder --prefetch"},
        {"narrow tiles need long panels", "--soc 950PR_9589 --shape 1x896x29952 --trans-b",
         "--kernel basic --base 16x32x512 --template norm"},
        {"a tile's last piece is short",
         "--soc 950PR_9589 --shape 1024x20992x256 --dtype i8 --trans-b --activation gelu",
         "--base 32x192x128 --resident a --prefetch"}};
    for (const Case& each : cases) {
        const double chosen = ToolReport(each.product, "profile").at("modelled_us");
        const double good =
            ToolReport(each.product + ' ' + each.goodPlan + " --unit-flag", "profile").at("modelled_us");
        EXPECT_LT(chosen, 1.1 * good) << each.trap;
    }
}

TEST(Choice, AskingForAResidentOperandReadsItOnceForEachCore) {
    // B's rows are unaligned and short, so the search also weighs panels with all of K, which must leave A in one slot.
    const Problem problem{{116, 6480, 327}, {DataType::F16}, {DataType::F16, true}, {DataType::F32}};
    tool::Options options;
    options.isTuned = options.schedule.prefetches = true;
    options.schedule.resident = Resident::A;
    options.tiling.base = {128, 48, 128};
    const testing::Settings settings = tool::SettingsWith({});
    const auto modelled = Model(PlanJob(problem, {}, options, *settings.chip), options, settings);
    EXPECT_EQ(modelled ? modelled->profile.Bytes(detail::emu::Level::L2Read) : 0, (24 * 116 + 6480) * 327 * 2U);
}

}  // namespace
}  // namespace cubekit::test
