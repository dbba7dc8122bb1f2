// `cubekit` with quantised weights.
#include "cubekit/host/format.hpp"
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/verify.hpp"

namespace cubekit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

/// A is 1 x 96 ones. B's first column is all 3, and its second all -2.
class WeightRun : public ::testing::Test {
protected:
    WeightRun() {
        std::vector<int8_t> weights;
        for (int k = 0; k < 96; ++k) {
            weights.insert(weights.end(), {3, -2});
        }
        folder.Write("a", Npy("<f2", "(1, 96)", RawBytes(std::vector<uint16_t>(96, 0x3c00))));
        folder.Write("b", Npy("|i1", "(96, 2)", RawBytes(weights)));
        folder.Write("bs", Npy("|i1", "(2, 96, 2)", RawBytes(weights) + RawBytes(weights)));
        folder.Write("one", Npy("<f4", "()", RawBytes<float>({0.5})));
        folder.Write("row", Npy("<f4", "(2,)", RawBytes<float>({0.5, 2})));
        folder.Write("table", Npy("<f4", "(2, 2)", RawBytes<float>({1, 2, 0.25, 4})));
        folder.Write("zeros", Npy("|i1", "(2, 2)", RawBytes<int8_t>({1, 0, -1, 2})));
    }

    TemporaryFolder folder;
};

TEST_F(WeightRun, ScalesServeATensorAColumnOrAGroup) {
    for (const std::string type : {"", " --b-dtype i4"}) {
        const std::string flags = "--a a --b b --weight-method dequantise" + type + " --scales ";
        EXPECT_THAT(ToolResult(folder, flags + "one"), ElementsAre(144, -96));
        EXPECT_THAT(ToolResult(folder, flags + "row --zeros one"), ElementsAre(120, -480));
        // The groups have 64 and 32 rows: 64 x 3 + 32 x 3 / 4, and 64 x -2 x 2 + 32 x -2 x 4.
        EXPECT_THAT(ToolResult(folder, flags + "table --group-size 64"), ElementsAre(216, -512));
        EXPECT_THAT(ToolResult(folder, flags + "table --zeros zeros"), ElementsAre(160, -768));
    }
}

TEST_F(WeightRun, SplitActivationsGiveTheSameWithinTheirError) {
    EXPECT_THAT(
        ToolResult(folder, "--a a --b b --b-dtype i4 --scales table --zeros zeros --weight-method split-activations"),
        ElementsAre(FloatNear(160, 0.2F), FloatNear(-768, 0.4F)));
}

TEST_F(WeightRun, RawFilesAndInt8Activations) {
    folder.Write("a8", std::string(96, '\2'));
    folder.Write("packed", std::string(96, '\xe3'));
    folder.Write("halves", RawBytes<uint16_t>({0x3c00, 0x4000, 0x3400, 0x4400}));  // The same table.
    EXPECT_THAT(ToolResult(folder,
                           "--shape 1x2x96 --dtype i8 --a a8 --b packed --b-dtype i4 --group-size 64 --scales halves "
                           "--row-scales one --weight-method dequantise"),
                ElementsAre(216, -512));
}

TEST_F(WeightRun, BesideSeveralBsATableOfTwoDimensionsHasARowForEach) {
    EXPECT_THAT(ToolResult(folder, "--a a --b bs --scales table"), ElementsAre(288, -384, 72, -768));
    EXPECT_THAT(ToolResult(folder, "--a a --b bs --scales table --group-size 64"), ElementsAre(216, -512, 216, -512));
    folder.Write("each", Npy("<f4", "(2, 1, 1)", RawBytes<float>({0.5, 2})));
    EXPECT_THAT(ToolResult(folder, "--a a --b bs --scales each"), ElementsAre(144, -96, 576, -384));
}

TEST_F(WeightRun, RandomTablesServeEachMethodAndFusion) {
    const char* const cases[] = {"i4 --group-size 128",
                                 "i4 --group-size 64 --dtype bf16 --out-dtype bf16 --trans-b --random-bias",
                                 "i4 --group-size 64 --dtype i8 --random-row-scales --groups 2,0,1 --swiglu",
                                 "i8 --b-format nz --activation gelu --random-residual --out-dtype f16",
                                 "i8 --per-tensor --no-zeros --dtype bf16 --out-dtype f16"};
    for (const std::string method : {"dequantise", "split-activations"}) {
        for (const std::string flags : cases) {
            const auto report = ToolReport(
                fmt::format("--shape 3x128x200 --check strict --weight-method {} --b-dtype {}", method, flags));
            EXPECT_EQ(report["weight_method"], method);
            EXPECT_EQ(report["b_dtype"], flags.substr(0, 2));
            EXPECT_EQ(report["zeros"], flags.find("--no-zeros") == std::string::npos);
            EXPECT_EQ(report["verification"]["checked"], report["gated"] ? 3 * 64 : 3 * 128);
        }
    }
    EXPECT_THAT(RunTool(folder, "--shape 256x64x64 --b-dtype i8 --per-tensor", "profile").out,
                HasSubstr("f16 scales and zero points for the whole of B; the method is dequantise"));
}

TEST_F(WeightRun, EachMethodIsAllowedOnlyItsOwnError) {
    // 1 x 3 x scale, where the scale is 1 + 2^-10. The weight is 3.00293, which half rounds to 3.00391.
    const Problem problem{{1, 1, 1}, {DataType::F16}, {DataType::I8}, {DataType::F32}};
    tool::Fusion fusion;
    fusion.weights.scales = {0, DataType::F16, 1, 1};
    const auto wrong = [&](uint16_t scale, float result, WeightMethod method) {
        const uint16_t one = 0x3c00;
        const uint8_t weight = 3;
        const auto bytes = [](const auto& value) { return reinterpret_cast<const uint8_t*>(&value); };
        tool::HostOperands operands{bytes(one), &weight, bytes(result), nullptr};
        operands.weightScales = bytes(scale);
        return tool::Verify(problem, operands, fusion, {method, 64}).wrong;
    };
    EXPECT_EQ(wrong(0x3c01, 3.00390625F, WeightMethod::Dequantise), 0);
    EXPECT_EQ(wrong(0x3c01, 3.0045F, WeightMethod::Dequantise), 1);
    EXPECT_EQ(wrong(0x3c00, 3.001F, WeightMethod::Dequantise), 1);
    EXPECT_EQ(wrong(0x3c00, 3.001F, WeightMethod::SplitActivations), 0);
    EXPECT_EQ(wrong(0x3c00, 3.004F, WeightMethod::SplitActivations), 1);
}

TEST_F(WeightRun, ProfileReadsNarrowWeightsAndAdvisesNoConversion) {
    const auto report = ToolReport("--shape 1x2048x2048 --b-dtype i4 --group-size 128 --cold", "profile");
    EXPECT_EQ(report["group_size"], 128);
    EXPECT_GT(report["bytes"]["hbm"], 2048 * 2048 / 2);
    EXPECT_LT(report["bytes"]["hbm"], 2048 * 2048);
    EXPECT_THAT(RunTool(folder, "--shape 512x1024x2047 --b-dtype i8", "profile").out,
                ::testing::AllOf(HasSubstr("modelled"), ::testing::Not(HasSubstr("nd2nz"))));
}

TEST_F(WeightRun, TuneWeighsBothMethodsUnlessOneIsGiven) {
    const std::string flags = "--shape 2x256x512 --b-dtype i4 --group-size 128 --cores 4";
    const double best = ToolReport(flags, "tune")["modelled_us"];
    for (const std::string method : {"dequantise", "split-activations"}) {
        const std::string fixed = fmt::format("{} --weight-method {}", flags, method);
        EXPECT_LE(best, ToolReport(fixed, "profile")["modelled_us"]);
        const auto tuned = ToolReport(fixed, "tune");
        ASSERT_FALSE(tuned["ranking"].empty());
        for (const auto& trial : tuned["ranking"]) {
            EXPECT_EQ(trial["weight_method"], method);
        }
    }
}

TEST_F(WeightRun, RefusesWhatDoesNotFit) {
    const std::string random = "--shape 4x64x64 --b-dtype i4 ";
    ExpectToolRefuses(folder,
                      {{"--a a --b b", "give --scales if these are quantised weights"},
                       {"--a a --b b --b-dtype i8", "need --scales"},
                       {"--a a --b a --trans-b --scales one", "saved as int8"},
                       {"--a a --b b --scales table --group-size 32", "groups of 32 is (3, 2), and this is (2, 2)"},
                       {"--a a --b b --scales row --zeros zeros", "--zeros zeros: the shapes do not match"},
                       {"--a a --b b --scales zeros", "scales are f32, f16 or bf16"},
                       {"--a a --b b --scales one --no-zeros", "excludes"},
                       {"--shape 1x2x96 --scales one", "--scales needs --b-dtype"},
                       {"--shape 4x64x64 --group-size 64", "--group-size is for quantised weights"},
                       {"--shape 4x64x64 --weight-method auto", "needs --b-dtype"},
                       {"--shape 4x64x64 --b-dtype i8 --dtype i8", "use --row-scales"},
                       {random + "--dtype f32", "A is f32"},
                       {random + "--zeros one", "requires --scales"},
                       {random + "--group-size 48", "not '48'"},
                       {random + "--per-tensor --group-size 32", "excludes"},
                       {random + "--nd2nz a", "--nd2nz does not apply"},
                       {random + "--soc Ascend310P3", "needs A2 or A3"},
                       {random + "--weight-method split-activations --unit-flag", "only --cores"},
                       {random + "--weight-method split-activations --batch 2", "cannot be split"}});
}

}  // namespace
}  // namespace cubekit::test
