// `cubekit op` as a user calls it, on the example's folder.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

class OpCommand : public ::testing::Test {
protected:
    OpCommand() {
        setenv("CUBEKIT_CACHE", CUBEKIT_TEST_CACHE, 1);
        std::filesystem::create_directory_symlink(CUBEKIT_SOURCE_DIR "/examples/scale_and_shift", folder.Path() / "op");
        folder.Write("x.npy", Npy("<f4", "(2, 3)", RawBytes<float>({1, 2, 3, 4, 5, 6})));
        folder.Write("shift.npy", Npy("<f4", "(3,)", RawBytes<float>({10, 20, 30})));
        folder.Write("y.npy", Npy("<f8", "(2, 3)", RawBytes<double>({12, 24, 36, 18, 30, 42})));
    }

    ProcessResult Op(const std::string& flags) const { return RunTool(folder, flags, "op"); }

    TemporaryFolder folder;
};

TEST_F(OpCommand, ShowsTheTilingAndWritesTheResult) {
    const std::string call = "op --input shift=shift.npy --attr scale=2 --expect y=y.npy --input x=";
    const ProcessResult run = Op(call + "x.npy --output y=out.npy --trace t.json --json");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(folder.Read("out.npy"), Npy("<f4", "(2, 3)", RawBytes<float>({12, 24, 36, 18, 30, 42})));
    EXPECT_THAT(folder.Read("t.json"), HasSubstr("Muls"));
    const auto report = nlohmann::json::parse(run.out);
    EXPECT_EQ(report["tiling_key"], 2);
    EXPECT_EQ(report["blocks"], 2);
    EXPECT_EQ(report["workspace_bytes"], 0);
    EXPECT_EQ(report["tiling"], nlohmann::json::parse(R"({"rows":2,"columns":3,"rowsPerCore":1,"scale":2})"));
    EXPECT_EQ(report["findings"].size(), 0U);
    EXPECT_GT(report["modelled_us"], 0);

    // As numpy saves a transposed array, and one of the other byte order.
    folder.Write("columns.npy", Npy("<f4", "(2, 3)", RawBytes<float>({1, 4, 2, 5, 3, 6}), true));
    folder.Write("big.npy", Npy(">f4", "(2, 3)", RawBytes<uint32_t>({0x803f, 0x40, 0x4040, 0x8040, 0xa040, 0xc040})));
    EXPECT_THAT(Op(call + "columns.npy").out, HasSubstr("y: all 6 elements match"));
    EXPECT_THAT(Op(call + "big.npy").out, HasSubstr("rowsPerCore = 1"));

    folder.Write("y.npy", Npy("<f4", "(2, 3)", RawBytes<float>({12, 24, 36, 18, 30.5F, 42})));
    const ProcessResult wrong = Op(call + "x.npy");
    EXPECT_EQ(wrong.status, 1);
    EXPECT_THAT(wrong.out, HasSubstr("WRONG in 1 of 6 elements; [1, 1] is 30, and should be 30.5"));
    EXPECT_THAT(wrong.out, HasSubstr("where    row 1 (the last); column 1 (of 3)\nwriter   DataCopyPad at "));
    EXPECT_THAT(wrong.out, HasSubstr(" on AIV 1\n"));
    EXPECT_EQ(Op(call + "x.npy --atol 0.5").status, 0);
}

TEST_F(OpCommand, RefusesWithTheCauseAndWritesNothing) {
    folder.Write("int.npy", Npy("<i4", "(1, 1)", "abcd"));
    folder.Write("half.npy", Npy("<f2", "(3,)", "abcdef"));
    folder.Write("raw.bin", "abcd");
    folder.Write("fp8.npy", Npy("<V1", "(2,)", "ab"));
    folder.Write("complex.npy", Npy("<c8", "(1,)", "abcdefgh"));
    const std::pair<const char*, const char*> cases[] = {
        {"op", "needs the input x"},
        {"nowhere", "nowhere is not a folder"},
        {". --input x=x.npy", "has no op_host"},
        {"op --input z=x.npy", "no input named 'z'; it has x, shift"},
        {"op --input x=x.npy --output z=z.npy", "no tensor named 'z'"},
        {"op --input x=x.npy --attr size=1", "no attribute named 'size'; it has scale"},
        {"op --input x=x.npy --attr scale=big", "scale takes a number, not 'big'"},
        {"op --input x=int.npy", "x of ScaleAndShift cannot be int32; it can be float16, float32"},
        {"op --input x=x.npy --input shift=half.npy", "no build for x float32, shift float16 together"},
        {"op --input x=x.npy --input x=x.npy", "given twice"},
        {"op --input x=shift.npy", "x has 1 axes, and must have 2"},
        {"op --input x=raw.bin", "no .npy or safetensors file"},
        {"op --input x.npy", "--input takes a name"},
        {"op --input x=x.npy --dtype x=int32", "not the bits of int32"},
        {"op --input x=x.npy --format x=NZ", "x float32 in FRACTAL_NZ"},
        {"op --input x=x.npy --output-shape y=2x", "extents such as 4x5"},
        {"op --input x=fp8.npy", "no int4"},
        {"op --input x=x.npy --expect y=complex.npy", "float32 cannot be compared with complex64"},
        {"op --input x=x.npy --expect y=y.npy --output x=./y.npy", "which --expect names too"},
        {"op --input x=x.npy --output x=t.svg", "which --output names too"},
        {"op --input x=x.npy --name Other", "none is Other"},
        {"op --input x=x.npy --soc 310P3", "no AddConfig for ascend310p"}};
    const std::set<std::string> before = folder.Names();
    for (const auto& [flags, cause] : cases) {
        const ProcessResult run = Op(std::string(flags) + " --output y=out.npy --trace t.svg");
        EXPECT_EQ(run.status, 2) << flags;
        EXPECT_THAT(run.err, HasSubstr(cause)) << flags;
    }
    EXPECT_EQ(Op("op --input x=x.npy --output x=first.npy --output y=/dev/full").status, 2);
    EXPECT_EQ(folder.Names(), before);
}

}  // namespace
}  // namespace cubekit::test
