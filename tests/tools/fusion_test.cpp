// `cubekit run` with a residual, an activation and ND2NZ on the vector cores.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/verify.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

TEST(FusedRun, AddsEveryFormOfResidual) {
    // [1; 2] [1 -1 2] + [1 1 1] + [0 -5 1; 2 3 -9] = [2 -5 4; 5 2 -4].
    const std::string rows = RawBytes<float>({0, -5, 1, 2, 3, -9});
    for (const std::string& residual :
         {rows, Npy("<f4", "(2, 3)", rows), Npy("|i1", "(2, 3)", RawBytes<int8_t>({0, 2, -5, 3, 1, -9}), true)}) {
        const TemporaryFolder folder;
        folder.Write("a", Npy("<f4", "(2, 1)", RawBytes<float>({1, 2})));
        folder.Write("b", Npy("<f4", "(1, 3)", RawBytes<float>({1, -1, 2})));
        folder.Write("bias", RawBytes<float>({1, 1, 1}));
        folder.Write("r", residual);
        const ProcessResult result =
            RunTool(folder, "--a a --b b --bias bias --residual r --activation relu --kernel nd2nz --out d");
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_EQ(folder.Read("d"), RawBytes<float>({2, 0, 4, 5, 2, 0}));
    }
}

TEST(FusedRun, VerifiesEachActivationWithEachType) {
    const char* const types[] = {"f16", "bf16 --out-dtype bf16", "f32 --out-dtype i8", "i8", "i4 --out-dtype f16"};
    size_t round = 0;
    for (const auto& [name, activation] : tool::kActivations) {
        for (const char* type : types) {
            const std::string flags = std::string("--json --shape 35x66x50 --random-bias --activation ") + name +
                                      " --dtype " + type + (round % 2 == 0 ? " --kernel nd2nz" : "") +
                                      (round % 3 == 0 ? " --random-residual" : "");
            const ProcessResult result = RunTool(TemporaryFolder(), flags);
            ASSERT_EQ(result.status, 0) << flags << result.out << result.err;
            const auto report = nlohmann::json::parse(result.out);
            EXPECT_EQ(report["kernel"], round % 2 == 0 ? "nd2nz" : "basic");
            EXPECT_EQ(report["activation"], name);
            EXPECT_EQ(report["verification"]["checked"], 35 * 66);
            EXPECT_TRUE(report["findings"].empty()) << flags;
            ++round;
        }
    }
}

TEST(FusedRun, SaysWhereEachStepRuns) {
    const TemporaryFolder folder;
    EXPECT_THAT(RunTool(folder, "--shape 16x127x128 --kernel nd2nz --activation gelu").out,
                HasSubstr("nd2nz of B, gelu on the vector cores"));
    EXPECT_THAT(RunTool(folder, "--shape 16x128x128 --kernel nd2nz").out, HasSubstr("nd2nz of A and B"));
    EXPECT_THAT(RunTool(folder, "--shape 16x16x16 --soc Ascend310P3 --activation relu").out,
                ::testing::ContainsRegex("relu in Fixpipe.*verified"));
}

TEST(FusedRun, SaysWhenIntegersWereRounded) {
    const TemporaryFolder folder;
    folder.Write("one", "\1");
    folder.Write("r", RawBytes<int32_t>({100000001}));
    EXPECT_THAT(RunTool(folder, "--shape 1x1x1 --dtype i8 --a one --b one --residual r").out,
                HasSubstr("1 lost low bits"));
}

TEST(FusedRun, RefusesWhatDoesNotFit) {
    const TemporaryFolder folder;
    folder.Write("short", "abc");
    folder.Write("wide", Npy("<i2", "(1, 1)", "ab"));
    for (const auto& [flags, cause] : {std::pair{"--shape 1x1x1 --residual short", "takes 4 bytes"},
                                       {"--shape 1x1x1 --residual wide", "it holds i16"},
                                       {"--shape 16x16x16 --soc Ascend310P3 --kernel nd2nz", "--kernel nd2nz needs"},
                                       {"--shape 16x16x16 --soc Ascend310P3 --activation gelu", "gelu needs A2 or A3"},
                                       {"--shape 8x7x7 --dtype i4 --kernel nd2nz", "inside a byte"}}) {
        const ProcessResult result = RunTool(folder, flags);
        EXPECT_EQ(result.status, 2) << flags;
        EXPECT_EQ(result.out, "");
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

TEST(FusedRun, VerificationTellsTheTwoGelusApart) {
    // At 2 + 1 the erf form is 2.99595, and the tanh form 2.99636.
    const Problem problem{{1, 1, 1}, {DataType::F32}, {DataType::F32}, {DataType::F32}};
    const float values[] = {2, 1, 2.9959503F};
    const auto at = [&](int index) { return reinterpret_cast<const uint8_t*>(values + index); };
    const tool::HostOperands operands{at(0), at(1), at(2), nullptr, at(1)};
    EXPECT_EQ(tool::Verify(problem, operands, {DataType::F32, Activation::Gelu}).wrong, 0);
    EXPECT_EQ(tool::Verify(problem, operands, {DataType::F32, Activation::GeluTanh}).wrong, 1);
    EXPECT_EQ(tool::Verify(problem, operands, {DataType::None, Activation::Gelu}).wrong, 1);
}

}  // namespace
}  // namespace cubekit::test
