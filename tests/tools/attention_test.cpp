// `cubekit` with attention.
#include <cmath>

#include "kernel_operator.h"
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/attention_verify.hpp"

namespace cubekit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;

std::string BytesOfHalves(const std::vector<float>& values) {
    return RawBytes(std::vector<half>(values.begin(), values.end()));
}

/// With queries of zero, each result is the mean of the values that the query sees.
class AttentionRun : public ::testing::Test {
protected:
    AttentionRun() {
        folder.Write("q", Npy("<f2", "(1, 1, 3, 1)", BytesOfHalves({0, 0, 0})));
        folder.Write("k", Npy("<f2", "(1, 1, 4, 1)", BytesOfHalves({1, 2, 3, 4})));
        folder.Write("v", Npy("<f2", "(1, 1, 4, 1)", BytesOfHalves({6, 12, 24, 48})));
    }

    std::vector<float> Result(const std::string& flags) const {
        const std::vector<half> result = ToolResult<half>(folder, flags);
        return {result.begin(), result.end()};
    }

    TemporaryFolder folder;
};

TEST_F(AttentionRun, MasksEndAtTheLastKey) {
    const std::string files = "--q q --k k --v v";
    EXPECT_THAT(Result(files), ElementsAre(22.5, 22.5, 22.5));
    EXPECT_THAT(Result(files + " --causal"), ElementsAre(9, 14, 22.5));
    EXPECT_THAT(Result(files + " --causal --page-size 3"), ElementsAre(9, 14, 22.5));
    EXPECT_THAT(Result(files + " --causal --window 2"), ElementsAre(9, 18, 36));
    EXPECT_THAT(Result(files + " --window 2"), ElementsAre(14, 28, 36));
    folder.Write("one", Npy("<f2", "(1, 1, 1, 1)", BytesOfHalves({5})));
    EXPECT_THAT(Result("--q q --k one --v one --causal"), ElementsAre(0, 0, 5));
    ASSERT_EQ(RunTool(folder, files + " --causal --out o.npy").status, 0);
    EXPECT_EQ(folder.Read("o.npy"), Npy("<f2", "(1, 1, 3, 1)", BytesOfHalves({9, 14, 22.5})));
}

TEST_F(AttentionRun, ScoresAreOverTheRootOfDAndNeighbouringHeadsShareKeys) {
    // The first head's scores are 4 / 2 and 0, so its first key weighs 1 / (1 + e^-2) = 0.8808.
    folder.Write("q4", BytesOfHalves({1, 1, 1, 1, 0, 0, 0, 0}));
    folder.Write("k4", BytesOfHalves({1, 1, 1, 1, 0, 0, 0, 0}));
    folder.Write("v4", BytesOfHalves({1, 0, 0, 0, 0, 1, 0, 0}));
    EXPECT_THAT(Result("--attention 1x2x1x1x2x4 --q q4 --k k4 --v v4"),
                ElementsAre(FloatNear(0.8808F, 1e-3F), FloatNear(0.1192F, 1e-3F), 0, 0, 0.5, 0.5, 0, 0));
    folder.Write("heads", Npy("<f2", "(1, 4, 1, 1)", BytesOfHalves({0, 0, 0, 0})));
    folder.Write("keys", Npy("<f2", "(1, 2, 1, 1)", BytesOfHalves({0, 0})));
    folder.Write("values", Npy("<f2", "(1, 2, 1, 2)", BytesOfHalves({1, 3, 2, 4}), true));
    EXPECT_THAT(Result("--q heads --k keys --v values"), ElementsAre(1, 2, 1, 2, 3, 4, 3, 4));
}

TEST_F(AttentionRun, RandomInputsAreVerifiedInFull) {
    for (const std::string flags : {"", "--dtype bf16 --causal --seed 7", "--window 20 --page-size 16"}) {
        const auto report = ToolReport("--attention 2x4x2x19x150x64 --check strict " + flags);
        EXPECT_EQ(report["attention"], nlohmann::json({2, 4, 2, 19, 150, 64}));
        EXPECT_EQ(report["verification"]["checked"], 2 * 4 * 19 * 64);
        EXPECT_GT(report["modelled_us"], 0);
    }
}

TEST_F(AttentionRun, VerificationAllowsRoundingAndNoMore) {
    tool::AttentionProblem problem{DataType::F16, {1, 1, 1, 1}, {1, 1, 2, 1}, {1, 1, 2, 1}};
    const auto wrong = [&](float result) {
        const std::string bytes = BytesOfHalves({0, 1, 2, 1, 3, result});
        const auto at = [&](size_t index) { return reinterpret_cast<const uint8_t*>(bytes.data()) + 2 * index; };
        return tool::VerifyAttention(problem, {at(0), at(1), at(3), at(5)}).wrong;
    };
    EXPECT_EQ(wrong(2), 0);
    EXPECT_EQ(wrong(2.004F), 1);
    EXPECT_EQ(wrong(NAN), 1);
    problem.mask.window = 1;
    EXPECT_EQ(wrong(2), 1);
    EXPECT_EQ(wrong(3), 0);
}

TEST_F(AttentionRun, ProfileSeesTheMaskAndTheCache) {
    const std::string prefill = "--attention 1x8x8x1024x1024x64";
    EXPECT_LT(ToolReport(prefill + " --causal", "profile")["modelled_us"],
              ToolReport(prefill, "profile")["modelled_us"]);
    const auto decode = ToolReport("--attention 2x8x2x1x4096x128 --page-size 128 --cold", "profile");
    constexpr double kCacheBytes = 2 * 2 * 2 * 4096 * 128 * 2;
    EXPECT_GE(decode["bytes"]["hbm"], kCacheBytes);
    EXPECT_LT(decode["bytes"]["hbm"], 1.5 * kCacheBytes);
}

TEST_F(AttentionRun, TuneKeepsWhatIsGivenAndItsWinnerCanBeProfiled) {
    const std::string flags = "--attention 1x4x2x128x512x64 --step-keys 256";
    const auto best = ToolReport(flags, "tune");
    ASSERT_GT(best["ranking"].size(), 1);
    for (const auto& trial : best["ranking"]) {
        EXPECT_EQ(trial["tiling"]["step_keys"], 256);
        EXPECT_GE(trial["modelled_us"], best["modelled_us"]);
    }
    const std::string winner =
        " --cores " + best["tiling"]["cores"].dump() + " --tile-rows " + best["tiling"]["tile_rows"].dump();
    EXPECT_EQ(ToolReport(flags + winner, "profile")["modelled_us"], best["modelled_us"]);
}

TEST_F(AttentionRun, RefusesWhatDoesNotFit) {
    folder.Write("flat", Npy("<f2", "(2,)", BytesOfHalves({0, 0})));
    folder.Write("wide", Npy("<f4", "(1, 1, 4, 1)", std::string(16, 0)));
    folder.Write("raw", "ab");
    const std::string random = "--attention 1x2x2x4x4x64 ";
    ExpectToolRefuses(folder, {{"--q q --k k", "go together"},
                               {"--q q --k k --v q", "needs (1, 1, 4, 1), and this is (1, 1, 3, 1)"},
                               {"--q flat --k k --v v", "[batch, heads, length, D]"},
                               {"--q q --k wide --v v", "the types do not match"},
                               {"--q raw --k k --v v", "no shape of its own"},
                               {"--q raw --k k --v v --attention 1x1x1x3x4x1", "takes 6 bytes"},
                               {"--q q --k k --v v --seed 2", "no input is random"},
                               {"--attention 1x2x3", "takes BxHxHKVxSQxSKVxD"},
                               {"--attention 1x3x2x4x4x64", "shared evenly"},
                               {"--attention 1x1x0x4x4x64", "at least 1"},
                               {"--attention 1x1x1x4x4x257", "outside 1 to 256"},
                               {"--attention 2000000000x2000000000x1x2000000000x1x64", "GiB of memory"},
                               {random + "--dtype f32", "takes f16 or bf16"},
                               {random + "--soc Ascend310P3", "A2 or A3"},
                               {random + "--tile-rows 7", "multiple of 16"},
                               {random + "--window 0", "--window is 0"},
                               {random + "--shape 4x4x4", "--shape is for products"},
                               {random + "--unit-flag", "--unit-flag is for products"},
                               {"--shape 4x4x4 --causal", "--causal needs --attention"}});
}

}  // namespace
}  // namespace cubekit::test
