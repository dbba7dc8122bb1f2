// What attention does only where its channels are direct. Its other tests are built for the 950 too.
#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "tests/support/attention_case.hpp"
#include "tests/support/mutation.hpp"

namespace cubekit::test::direct_attention {
namespace {

using attention::Case;
using attention::Trial;
using ::testing::Le;

AttentionCall CallOf(uint32_t length, uint32_t size, uint32_t valueSize) {
    const auto operandOf = [length](uint32_t width) {
        const HeadsShape shape{1, 1, length, width};
        return HeadsOperand{0, shape, HeadMajorStrides(shape)};
    };
    return {DataType::F16, operandOf(size), operandOf(size), operandOf(valueSize), operandOf(valueSize)};
}

TEST(DirectAttention, TakesEveryTilingOfA2AndLowersThoseThatDoNotFit) {
    const Chip& chip = *UsualSettings().chip;
    for (uint32_t size = 16; size <= kMaxHeadSize; size += 16) {
        for (const uint32_t valueSize : {16U, size, 256U}) {
            const AttentionCall call = CallOf(4096, size, valueSize);
            for (const AttentionTiling request :
                 {AttentionTiling{1, 16, 1024}, {1, 128, 128}, {1, 144, 384}, {1, detail::MaxTileRows(call), 1024}}) {
                const PlannedAttention planned = PlanAttention(call, chip, request);
                const auto& [scores, products] = planned.plan.loops;
                for (const Status& status : {planned.status, Validate(detail::kScoresConfig, scores, chip),
                                             Validate(detail::kWeightsConfig, products, chip)}) {
                    ASSERT_TRUE(status) << size << ", " << valueSize << ": " << detail::StatusText(status).Get();
                }
                const AttentionTiling tiling = planned.plan.tiling;
                ASSERT_THAT((std::vector{tiling.tileRows, tiling.stepKeys}),
                            ElementsAre(Le(request.tileRows), Le(request.stepKeys)));
                if (request.tileRows <= 128) {
                    ASSERT_EQ(tiling.tileRows * tiling.stepKeys, request.tileRows * request.stepKeys);
                }
            }
        }
    }
}

TEST(DirectAttention, NeedsAWorkspaceOnlyForTheResultsOfSplitTiles) {
    const auto bytesOn = [](uint32_t cores) {
        return PlanAttention(CallOf(1 << 20, 128, 128), *FindChip("950DT_9591"), {cores}).workspaceBytes;
    };
    EXPECT_EQ(bytesOn(1), 0U);
    EXPECT_THAT(bytesOn(36), AllOf(::testing::Gt(0U), Le(5U << 20)));
}

TEST(DirectAttention, FitsTheBuffersOfItsTagOrIsRefused) {
    const AttentionCall call = CallOf(4096, 128, 128);
    const Chip& chip = *UsualSettings().chip;
    Architecture built = Ascend950::kValue;
    built.capacity.ub = 100 << 10;
    const PlannedAttention planned = detail::PlanAttentionFor(built, call, chip, {});
    EXPECT_TRUE(planned.status);
    EXPECT_LT(planned.plan.tiling.tileRows, PlanAttention(call, chip).plan.tiling.tileRows);
    built.capacity.ub = 8 << 10;
    EXPECT_EQ(detail::PlanAttentionFor(built, call, chip, {}).status.rule, Rule::AttentionBuffers);

    Case onA2{{1}, {1}};
    onA2.chip = "Ascend910B1";
    EXPECT_EQ(Trial<half>(onA2).Launch().rule, Rule::WrongArchitecture);
}

/// Between them these have one slot and two of each kind, rows that fill UB, and steps of several base tiles.
TEST(DirectAttention, IsRightWithEachNumberOfSlots) {
    std::set<std::vector<uint32_t>> seen;
    for (const auto& [size, rows, keys] :
         {std::tuple{128, 256, 128}, {128, 192, 128}, {256, 128, 128}, {16, 48, 1024}}) {
        SCOPED_TRACE(rows);
        Case c{{rows - 1}, {keys + 300}};
        c.size = 8;
        c.valueSize = static_cast<uint32_t>(size);
        c.options.mask = {true, keys == 128 ? 20U : 0U};  // Few keys for each row keep the reference quick.
        c.options.tiling = {1, static_cast<uint32_t>(rows), static_cast<uint32_t>(keys)};
        Trial<half> trial(c);
        const AttentionPlan plan = trial.Planned().plan;
        EXPECT_EQ(plan.tiling.tileRows * plan.tiling.stepKeys, rows * keys);
        seen.insert({plan.slots.scores, plan.slots.products, plan.slots.narrowed});
        EXPECT_TRUE(trial.Launch());
        trial.ExpectRight();
    }
    EXPECT_GE(seen.size(), 3U);
}

TEST(DirectAttention, MasksEachHeadOfATileAtBothEndsOfItsWindow) {
    for (const bool isCausal : {false, true}) {
        Case c{{11}, {1300}};
        c.heads = 3;  // The second head is shared between the vector cores.
        c.size = 8;
        c.options.mask = {isCausal, 1020};
        c.options.tiling = {1, 48, 1024};
        attention::ExpectRight(c);
    }
}

TEST(DirectAttention, CapsScoresInRegisters) {
    for (const float cap : {0.5F, 30.0F}) {
        Case c{{21, 1}, {150, 300}};
        c.size = 16;
        c.amplitude = 12;
        c.options.mask.isCausal = true;
        Trial<half> trial(c);
        EXPECT_TRUE(trial.Launch(SoftCap{cap}));
        trial.ExpectRight([cap](double score, auto... /*place*/) { return cap * std::tanh(score / cap); });
    }
}

TEST(DirectAttention, KeepsTheCubeUnitBusyInTheModel) {
    constexpr HeadsShape kShape{1, 1, 512, 128};
    const detail::emu::DryRun run(UsualSettings());
    const Device device;
    const Matrix<half> in = device.Allocate<half>({kShape.length, kShape.size});
    const Matrix<half> out = device.Allocate<half>({kShape.length, kShape.size});
    AttentionOptions options;
    options.tiling.cores = 1;
    const HeadsView<half> view = HeadMajor(in, kShape);
    EXPECT_TRUE(Attention(device, view, view, view, HeadMajor(out, kShape), options));
    const detail::emu::Profile profile = ProfileOf(run.recordings.at(0));
    const double atPeak = 2.0 * kShape.length * kShape.length * kShape.size / 4096 / device.GetChip().megahertz;
    EXPECT_LT(profile.microseconds - profile.launchMicroseconds, atPeak / 0.75);
}

TEST(DirectAttention, NeedsEachOfItsSynchronisations) {
    const auto runOf = [](int32_t queries, int32_t keys, uint32_t cores) -> Mutable {
        return [=](const testing::InstructionFilter& drops) {
            Case c{{queries}, {keys}};
            c.size = 16;
            c.options.tiling = {cores, 16, 128};
            Trial<half> trial(c);
            trial.DropSync(drops);
            const Status status = trial.Launch();
            EXPECT_TRUE(status || status.rule == Rule::LaunchFailed) << detail::StatusText(status).Get();
            return trial.TakeFindings();
        };
    };
    // Tiles of several steps, tiles of one, and a tile that is merged from several blocks. The kernel ends with two
    // barriers, its own and the launch's, and either covers the other.
    EXPECT_THAT(SurvivorsOf({runOf(32, 300, 1), runOf(96, 16, 1), runOf(2, 640, 4)}, 39),
                ElementsAre(HasSubstr("kernel_scope.hpp"), HasSubstr("launch.hpp")));
}

/// A vector core with the lists of a softmax, and room for 3 rows of 256 scores.
template <class Body>
std::vector<Finding> WithSoftmax(const Body& body) {
    return RunOnVector(
        [&] {
            const KernelScope<> scope;
            CoreResources resources;
            const RowOps ops(resources);
            OnlineSoftmax softmax(resources, ops, 3);
            const auto strips = resources.Allocate<half, AscendC::TPosition::VECCALC>(3 * 256 * sizeof(half));
            body(softmax, ValueRows(ops.Spare(), 3, 256, 256), LocalMatrix<half>(strips, 3, 256, 3, false, 16));
        },
        WithoutAutoSync(Strict()));
}

TEST(OnlineSoftmax, TakesAStepInRegisters) {
    const auto scoreAt = [](uint32_t i, uint32_t step) {
        const uint32_t row = i / 256;
        return static_cast<float>(i * 37 % 101 + step * row);
    };
    const auto body = [&](OnlineSoftmax& softmax, const ValueRows& scores, const LocalMatrix<half>& weights) {
        SoftmaxState state;
        for (uint32_t step = 0; step < 2; ++step) {
            for (uint32_t i = 0; i < 3 * 256; ++i) {
                scores.Data().SetValue(i, scoreAt(i, step));
            }
            Fence();
            state = softmax.Step(weights, scores, 0.125F, step == 0);
            Fence();
        }
        for (uint32_t row = 0; row < 3; ++row) {
            const auto weightAt = [&](uint32_t column, uint32_t step) {
                return std::exp((scoreAt(row * 256 + column, step) - (100.0 + row)) / 8);
            };
            double sum = 0;
            for (uint32_t column = 0; column < 256; ++column) {
                sum += weightAt(column, 0) + weightAt(column, 1);
                const half weight = weights.Data().GetValue(column / 16 * 48 + row * 16 + column % 16);
                EXPECT_NEAR(static_cast<float>(weight), weightAt(column, 1), 0x1P-11);
            }
            EXPECT_NEAR(state.sum.GetValue(row), sum, 1e-4);
            EXPECT_NEAR(state.rescale.GetValue(row), std::exp(row / -8.0), 1e-6);
        }
    };
    EXPECT_THAT(WithSoftmax(body), IsEmpty());
}

TEST(OnlineSoftmax, StopsAtAStepThatRegistersCannotTake) {
    const auto lastWords = [](uint32_t columns, uint32_t pitch, float scale) {
        ::testing::internal::CaptureStdout();
        WithSoftmax([&](OnlineSoftmax& softmax, const ValueRows& scores, const LocalMatrix<half>& weights) {
            softmax.Step(LocalMatrix<half>(weights.Data(), 3, 256, pitch, false, 16),
                         {scores.Data(), 3, columns, columns}, scale, true);
        });
        return ::testing::internal::GetCapturedStdout();
    };
    EXPECT_THAT(lastWords(192, 3, 1), HasSubstr("[RowShape]"));
    EXPECT_THAT(lastWords(128, 2, 1), HasSubstr("[SoftmaxWeights]"));
    EXPECT_THAT(lastWords(128, 3, -1), HasSubstr("[SoftmaxScale]"));
}

}  // namespace
}  // namespace cubekit::test::direct_attention
