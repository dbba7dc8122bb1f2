// Attention's plans: that they fit the chip, share the work evenly, and are fast under the timing model.
#include <map>
#include <numeric>

#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "cubekit/host/attention.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test::attention_plan {
namespace {

AttentionCall CallOf(HeadsShape queries, HeadsShape keys) {
    const HeadsOperand q{0, queries, TokenMajorStrides(queries)};
    const HeadsOperand k{0, keys, TokenMajorStrides(keys)};
    return {DataType::F16, q, k, k, q};
}

TEST(AttentionPlan, HasLoopsThatKeepTheRulesAndFitTogether) {
    const Chip& chip = kChips[0];
    for (uint32_t size = 16; size <= kMaxHeadSize; size += 16) {
        for (const uint32_t valueSize : {16U, size, 256U}) {
            AttentionCall call = CallOf({1, 1, 4096, size}, {1, 1, 4096, size});
            call.v.shape.size = call.out.shape.size = valueSize;
            call.v.strides.token = call.out.strides.token = valueSize;
            for (const AttentionTiling tiling :
                 {AttentionTiling{1, 16, 1024}, {1, 144, 384}, {1, detail::MaxTileRows(call), 1024}}) {
                const PlannedAttention planned = PlanAttention(call, chip, tiling);
                const auto& [scores, products] = planned.plan.loops;
                for (const Status& status : {planned.status, Validate(detail::kScoresConfig, scores, chip),
                                             Validate(detail::kWeightsConfig, products, chip)}) {
                    ASSERT_TRUE(status) << size << ", " << valueSize << ": " << detail::StatusText(status).Get();
                }
                const detail::CubeLayout shared =
                    detail::Covering(detail::Covering({}, scores, chip.architecture), products, chip.architecture);
                ASSERT_LE(shared.Bytes().l1 + detail::UseBesideShared(scores, chip.architecture).l1,
                          chip.architecture.capacity.l1);
                ASSERT_EQ(shared.a.l0.count * shared.b.l0.count * shared.l0c.count, 8U);
            }
        }
    }
}

TEST(AttentionPlan, HasAWorkspaceThatDoesNotGrowWithTheLengths) {
    const auto bytesAt = [](uint32_t length) {
        return PlanAttention(CallOf({1, 32, length, 128}, {1, 8, length, 128}), kChips[0]).workspaceBytes;
    };
    EXPECT_THAT(bytesAt(1 << 20), AllOf(::testing::Gt(0U), ::testing::Lt(128U << 20)));
}

TEST(AttentionWalk, GivesEachKeyOfACausalBatchToOneBlockInEqualShares) {
    AttentionCall call = CallOf({3, 6, 4000, 128}, {3, 2, 5000, 128});
    call.mask.isCausal = true;
    const AttentionPlan plan = PlanAttention(call, kChips[0], {22}).plan;
    std::map<std::vector<uint32_t>, uint32_t> keysSoFar;  // Of each tile. The blocks take them in order.
    std::vector<double> scores(plan.tiling.cores);
    uint64_t rows = 0;
    for (uint32_t block = 0; block < plan.tiling.cores; ++block) {
        for (detail::AttentionWalk walk(call, plan, block); !walk.IsDone(); walk.Advance()) {
            const detail::AttentionStep& step = walk.Current();
            const detail::QueryTile& tile = step.tile;
            uint32_t& end = keysSoFar[{tile.sequence.index, tile.firstHead, tile.firstQuery}];
            ASSERT_EQ(std::exchange(end, step.keys.end), step.keys.begin);
            ASSERT_LE(end, 1000 + tile.firstQuery + tile.queries);
            rows += end == 1000 + tile.firstQuery + tile.queries ? tile.Rows() : 0;
            scores[block] += tile.Rows() * step.keys.Count();
        }
    }
    EXPECT_EQ(rows, 3U * 6 * 4000);
    const auto [least, most] = std::minmax_element(scores.begin(), scores.end());
    EXPECT_LT(*most / *least, 1.1);
}

/// On the default chip.
double ModelledMicroseconds(HeadsShape queries, HeadsShape keys, bool isWarm) {
    const detail::emu::DryRun run(UsualSettings());
    const Device device;
    const auto allocate = [&](HeadsShape s) { return device.Allocate<half>({s.batch * s.heads * s.length, s.size}); };
    const Matrix<half> memory[] = {allocate(queries), allocate(keys), allocate(keys), allocate(queries)};
    EXPECT_TRUE(Attention(device, TokenMajor(memory[0], queries), TokenMajor(memory[1], keys),
                          TokenMajor(memory[2], keys), TokenMajor(memory[3], queries)));
    return ProfileOf(run.recordings.at(0), isWarm ? testing::L2State::Warm : testing::L2State::Cold).microseconds;
}

TEST(AttentionTime, OfAShortPrefillStaysLow) {
    EXPECT_LT(ModelledMicroseconds({1, 8, 1024, 128}, {1, 8, 1024, 128}, true), 46);
}

TEST(AttentionTime, OfAColdDecodeIsNearThatOfReadingTheCache) {
    constexpr HeadsShape kCache{1, 8, 32768, 128};
    const double reading = 4.0 * kCache.heads * kCache.length * kCache.size / 1350e3;
    EXPECT_LT(ModelledMicroseconds({1, 32, 1, 128}, kCache, false), 1.25 * reading);
}

}  // namespace
}  // namespace cubekit::test::attention_plan
