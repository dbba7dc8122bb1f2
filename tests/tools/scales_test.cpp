// `cubekit run` with scales of the product, and with gates.
#include <cmath>

#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/verify.hpp"

namespace cubekit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

/// A B = [1 -1; 2 -2] times 4, in int8.
class ScaledRun : public ::testing::Test {
protected:
    ScaledRun() {
        folder.Write("a", Npy("|i1", "(2, 1)", RawBytes<int8_t>({1, 2})));
        folder.Write("b", Npy("|i1", "(1, 2)", RawBytes<int8_t>({4, -4})));
        folder.Write("rows", Npy("<f4", "(2, 1)", RawBytes<float>({0.5, 0.125})));
        folder.Write("columns", Npy("<f2", "(2,)", RawBytes<uint16_t>({0x3c00, 0x4200})));  // 1 and 3.
    }

    std::vector<float> Result(const std::string& flags) const { return ToolResult(folder, "--a a --b b " + flags); }

    TemporaryFolder folder;
};

TEST_F(ScaledRun, ScalesRowsAndColumns) {
    folder.Write("one", Npy("<f4", "()", RawBytes<float>({0.25})));
    EXPECT_THAT(Result("--row-scales rows"), ElementsAre(2, -2, 1, -1));
    EXPECT_THAT(Result("--column-scales columns"), ElementsAre(4, -12, 8, -24));
    EXPECT_THAT(Result("--row-scales rows --column-scales columns"), ElementsAre(2, -6, 1, -3));
    EXPECT_THAT(Result("--row-scales one --activation relu"), ElementsAre(1, 0, 2, 0));
}

TEST_F(ScaledRun, AnIntegerBiasComesBeforeTheScalesAndAFloatingOneAfter) {
    folder.Write("whole", Npy("<i4", "(2,)", RawBytes<int32_t>({8, 16})));
    folder.Write("floating", Npy("<f4", "(2,)", RawBytes<float>({8, 16})));
    EXPECT_THAT(Result("--row-scales rows --bias whole"), ElementsAre(6, 6, 2, 1));
    EXPECT_THAT(Result("--row-scales rows --bias floating"), ElementsAre(10, 14, 9, 15));
}

TEST_F(ScaledRun, AGateMultipliesTheHalves) {
    folder.Write("r", Npy("<f4", "(2, 1)", RawBytes<float>({100, 200})));
    EXPECT_THAT(Result("--gated"), ElementsAre(-16, -64));
    EXPECT_THAT(Result("--gated --activation relu --column-scales columns --residual r"), ElementsAre(52, 8));
    // silu(2) = 1.7615942 and silu(1) = 0.7310586.
    EXPECT_THAT(Result("--swiglu --row-scales rows --column-scales columns"),
                ElementsAre(FloatNear(-10.569565F, 1e-5F), FloatNear(-2.1931757F, 1e-5F)));
}

TEST_F(ScaledRun, RandomScalesServeEveryType) {
    for (const char* type : {"f16", "bf16 --out-dtype bf16", "f32", "i8 --out-dtype f16", "i4 --trans-b"}) {
        const auto report = ToolReport(std::string("--shape 35x132x50 --groups 30,0,5 --swiglu --random-row-scales ") +
                                       "--random-column-scales --random-bias --check strict --dtype " + type);
        EXPECT_EQ(report["verification"]["checked"], 35 * 66);
        EXPECT_EQ(report["gated"], true);
        EXPECT_EQ(report["activation"], "silu");
        EXPECT_EQ(report["row_scales"], true);
        EXPECT_EQ(report["column_scales"], true);
    }
    EXPECT_THAT(RunTool(folder, "--shape 8x16x8 --random-column-scales --swiglu", "profile").out,
                HasSubstr("column scales and SwiGLU on the vector cores"));
}

TEST_F(ScaledRun, VerificationSeesSwappedHalvesAndAMissingScale) {
    Problem problem{{1, 2, 1}, {DataType::F32}, {DataType::F32}, {DataType::F32}};
    problem.isGated = true;
    tool::Fusion fusion{DataType::None, Activation::Silu};
    fusion.rowScales = {DataType::F32};
    const auto wrong = [&](double result) {
        const float values[] = {1, 2, 6, static_cast<float>(result), 0.5};
        const auto at = [&](int index) { return reinterpret_cast<const uint8_t*>(values + index); };
        return tool::Verify(problem, {at(0), at(1), at(3), nullptr, nullptr, at(4)}, fusion).wrong;
    };
    EXPECT_EQ(wrong(3 / (1 + std::exp(-1))), 0);
    EXPECT_EQ(wrong(3.0001 / (1 + std::exp(-1))), 1);
    EXPECT_EQ(wrong(3 / (1 + std::exp(-3))), 1);
    EXPECT_EQ(wrong(6 / (1 + std::exp(-1))), 1);
}

TEST_F(ScaledRun, RefusesWhatDoesNotFit) {
    ExpectToolRefuses(folder, {{"--shape 3x2x1 --row-scales rows", "(3,) or (1, 3), and this is (2, 1)"},
                               {"--shape 2x2x1 --column-scales b", "scales are f32, f16 or bf16"},
                               {"--shape 2x2x1 --row-scales rows --random-row-scales", "excludes"},
                               {"--a a --b b --bias columns", "floating if there are scales"},
                               {"--shape 2x3x1 --swiglu", "N is 3, which is odd"},
                               {"--shape 2x2x1 --swiglu --activation gelu", "excludes"},
                               {"--shape 2x4x1 --swiglu --residual rows", "the residual is (2, 2)"},
                               {"--shape 16x32x16 --soc Ascend310P3 --gated", "a gate needs A2 or A3"},
                               {"--shape 16x16x16 --soc Ascend310P3 --random-row-scales", "scaling needs A2 or A3"}});
}

}  // namespace
}  // namespace cubekit::test
