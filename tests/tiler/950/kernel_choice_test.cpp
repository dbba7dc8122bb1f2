// The automatic choice on the 950: its plans are valid, and its estimate follows the timing model.
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "cubekit/cubekit.hpp"
#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "cubekit/host/explain.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {
namespace choice_950 {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

Problem ProblemOf(GemmCoord shape, DataType type = DataType::F16, bool isScaled = false) {
    Problem problem{shape, {type}, {type, true}, {AccumulatorOf(type)}};
    problem.scalesA = {isScaled ? DataType::E8M0 : DataType::None};
    problem.scalesB = {problem.scalesA.type, isScaled};
    return problem;
}

KernelChoice For(const Problem& problem, const KernelRequest& request = {}, const char* chip = "950PR_9589") {
    return ChooseKernel(CFG_DYNAMIC, problem, *FindChip(chip), request);
}

TEST(KernelChoice950, FillsL0CAndEveryCoreOnALargeProduct) {
    for (const Problem& problem : {ProblemOf({8192, 8192, 8192}), ProblemOf({8192, 8192, 8192}, DataType::E4M3),
                                   ProblemOf({8192, 8192, 8192}, DataType::E2M1, true)}) {
        const Tiling tiling = For(problem).plan.tiling;
        EXPECT_EQ(tiling.base.m * tiling.base.n, 256U * 256) << ToString(problem);
        EXPECT_EQ(tiling.scaleSpans.ka > 1 && tiling.scaleSpans.kb > 1, problem.IsScaled());
        EXPECT_EQ(For(problem, {}, "950PR_9579").plan.tiling.cores, 28U);
        EXPECT_EQ(For(problem, {}, "950PR_9599").plan.tiling.cores, 36U);
    }
}

TEST(KernelChoice950, SplitsALongKOfFewTiles) {
    EXPECT_NE(For(ProblemOf({16, 256, 65536})).plan.schedule.split, KSplit::None);
    EXPECT_NE(For(ProblemOf({16, 256, 262144}, DataType::E2M1, true)).plan.schedule.split, KSplit::None);
}

TEST(KernelChoice950, LeavesUnalignedRowsToTheCubeCores) {
    const KernelChoice choice = For(ProblemOf({1024, 1024, 4095}));
    EXPECT_EQ(choice.Converted(), Nd2Nz::None);
    EXPECT_THAT(Explain(choice, *FindChip("950PR_9589")), Not(Contains(HasSubstr("rows of"))));
    EXPECT_EQ(For(ProblemOf({1024, 1024, 4095}), {{}, Nd2Nz::B}).Converted(), Nd2Nz::B);
}

TEST(KernelChoice950, IsValidForAnyProblem) {
    constexpr std::array kTypes{DataType::F16,  DataType::F32,  DataType::I8,
                                DataType::E5M2, DataType::E4M3, DataType::E2M1};
    std::mt19937 random(950);
    const auto extent = [&] { return static_cast<uint32_t>(random() >> (2 + random() % 30)) * 2; };
    for (uint32_t i = 0; i < 120; ++i) {
        const DataType type = kTypes[i % kTypes.size()];
        Problem problem = ProblemOf({extent(), 2 * (extent() / 2), extent()}, type, i % kTypes.size() >= 4);
        const bool hasGraph = random() % 2 == 0;
        const bool hasWorkspace = random() % 4 != 0;
        problem.isGated = hasGraph && random() % 2 == 0;
        if (random() % 2 == 0) {
            problem.groups = {i % 5 == 0 ? Grouping::Batch : Grouping::AlongM, static_cast<uint32_t>(random() % 300),
                              64};
        }
        const char* chip = std::array{"950PR_9579", "950PR_9589", "950DT_9592"}[random() % 3];
        const KernelChoice choice = For(problem, {{}, Nd2Nz::Auto, hasGraph, hasWorkspace}, chip);
        ASSERT_TRUE(choice.status) << ToString(problem) << ": " << ToString(choice.status);
        EXPECT_TRUE(hasWorkspace || choice.plan.schedule.split == KSplit::None);
    }
}

/// The choice, and its time under the model.
template <class Multiply>
std::pair<KernelChoice, double> Modelled(const Multiply& multiply) {
    detail::emu::DryRun run(UsualSettings());
    KernelChoice choice;
    GemmOptions options;
    options.choice = &choice;
    EXPECT_TRUE(multiply(Device(), options));
    return {choice, ProfileOf(run.recordings.at(0)).microseconds};
}

TEST(KernelChoice950, EstimatesWhatTheModelTimes) {
    for (const GemmCoord shape :
         {GemmCoord{1, 4096, 2048}, {16, 256, 16384}, {100, 3000, 1000}, {512, 1023, 512}, {2048, 2048, 512}}) {
        const auto [plain, plainTime] = Modelled([&](const Device& device, const GemmOptions& options) {
            return Gemm(device, Matrix<half>({shape.m, shape.k}), Transposed(Matrix<half>({shape.n, shape.k})),
                        Matrix<float>({shape.m, shape.n}), options);
        });
        EXPECT_NEAR(plain.estimatedMicroseconds / plainTime, 1, 0.15) << ToString(plain.stored);
        const auto [scaled, scaledTime] = Modelled([&](const Device& device, const GemmOptions& options) {
            const uint32_t blocks = 2 * detail::CeilDiv(shape.k, kMxStep);
            return Gemm(
                device, MxScaled(Matrix<fp8_e4m3fn_t>({shape.m, shape.k}), Matrix<uint8_t>({shape.m, blocks})),
                Transposed(MxScaled(Matrix<fp8_e4m3fn_t>({shape.n, shape.k}), Matrix<uint8_t>({shape.n, blocks}))),
                Matrix<float>({shape.m, shape.n}), options);
        });
        EXPECT_NEAR(scaled.estimatedMicroseconds / scaledTime, 1, 0.15) << ToString(scaled.stored);
    }
}

TEST(KernelChoice950, StoresRaggedRowsThroughUbEvenWithNoWorkspace) {
    const testing::Emulation emulation(UsualSettings());
    const Device device;
    const auto a = device.Upload<half>(std::vector<float>(size_t{256} * 16, 0.5F), {256, 16});
    const auto b = device.Upload<half>(std::vector<float>(size_t{1001} * 16, 3), {1001, 16});
    const Matrix<float> c({256, 1001});
    KernelChoice choice;
    GemmOptions options;
    options.choice = &choice;
    const Status status = Gemm(device.GetStream(), a, Transposed(b), c, options);
    ASSERT_TRUE(status) << ToString(status);
    EXPECT_TRUE(choice.plan.schedule.vectorStores);
    EXPECT_THAT(device.Download(c), ::testing::Each(24));
    EXPECT_THAT(emulation.Findings(), ::testing::IsEmpty());
}

}  // namespace choice_950
}  // namespace
}  // namespace cubekit::test
