// `run`, `profile` and `tune` on the 950, with its small floats and MX scales.
#include "cubekit/base/small_floats.hpp"
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/elements.hpp"

namespace cubekit::test {
namespace {

const std::string kOn950 = " --soc 950PR_9589";

void ExpectVerifiedOn950(const std::string& flags) {
    const nlohmann::json report = ToolReport(flags + kOn950 + " --check strict");
    EXPECT_GT(report["verification"]["checked"], 0) << flags;
    EXPECT_GT(report["modelled_us"], 0) << flags;
}

TEST(ToolOn950, DecodesEachSmallFloatAsTheEmulatorDoes) {
    for (const DataType type :
         {DataType::E4M3, DataType::E5M2, DataType::HIF8, DataType::E2M1, DataType::E1M2, DataType::E8M0}) {
        for (uint32_t bits = 0; bits >> BitsOf(type) == 0; ++bits) {
            EXPECT_THAT(tool::DecodeSmallFloat(type, bits),
                        ::testing::NanSensitiveDoubleEq(detail::SmallToFloat(static_cast<uint8_t>(bits), type)))
                << NameOf(type) << ' ' << bits;
        }
    }
}

TEST(ToolOn950, EachTypeWithEachKindOfKernel) {
    const char* types[] = {"f16",
                           "bf16",
                           "f32",
                           "i8",
                           "hif8",
                           "e4m3",
                           "e5m2 --b-dtype e4m3",
                           "e5m2 --mx",
                           "e4m3 --b-dtype e5m2 --mx",
                           "e2m1 --mx",
                           "e1m2 --b-dtype e2m1 --mx"};
    const char* kernels[] = {"--random-bias --trans-b", "--out-dtype f16 --trans-a --kernel splitk",
                             "--out-dtype bf16 --b-format nz --activation relu",
                             "--random-residual --activation gelu --kernel nd2nz --batch 2",
                             "--swiglu --random-row-scales --groups 20,0,18 --trans-b"};
    for (const std::string type : types) {
        for (const char* kernel : kernels) {
            ExpectVerifiedOn950("--shape 38x68x202 --cores 3 --dtype " + type + " " + kernel);
        }
    }
}

TEST(ToolOn950, WidensFourBitInputs) {
    for (const std::string type : {"i4", "e4m3 --b-dtype e2m1 --mx", "e5m2 --b-dtype e1m2 --mx",
                                   "f16 --b-dtype e1m2 --mx", "bf16 --b-dtype e2m1 --mx"}) {
        for (const char* kernel :
             {"--random-bias --batch 2", "--out-dtype bf16 --trans-b --groups 20,0,18", "--swiglu --b-format nz"}) {
            ExpectVerifiedOn950("--shape 38x128x202 --cores 3 --dtype " + type + " " + kernel);
        }
    }
}

TEST(ToolOn950, GroupsWeightsAndAttention) {
    for (const char* flags :
         {"--shape 34x66x200 --dtype e4m3 --mx --groups 64,0,128,8 --group-axis k",
          "--shape 34x66x96 --dtype e2m1 --mx --batch 3 --shared b --kernel streamk",
          "--shape 33x130x256 --b-dtype i4 --group-size 64 --out-dtype f16",
          "--shape 34x66x96 --dtype i4 --kernel nd2nz", "--shape 2x1x2 --b-dtype i4 --group-size 32 --trans-b",
          "--shape 2x128x256 --dtype bf16 --b-dtype i8 --trans-b --swiglu", "--attention 1x4x2x70x150x64 --causal",
          "--attention 2x4x1x1x200x128 --dtype bf16 --page-size 32"}) {
        ExpectVerifiedOn950(flags);
    }
}

TEST(ToolOn950, ReportsTheTypesAndTunes) {
    const std::string flags = "--shape 256x256x512 --dtype e4m3 --b-dtype e5m2 --mx" + kOn950;
    const nlohmann::json profiled = ToolReport(flags, "profile");
    EXPECT_EQ(profiled["dtype"], "e4m3");
    EXPECT_EQ(profiled["b_dtype"], "e5m2");
    EXPECT_EQ(profiled["mx"], true);
    EXPECT_EQ(profiled["weight_method"], nullptr);
    EXPECT_LE(ToolReport(flags, "tune")["modelled_us"], profiled["modelled_us"]);
}

class SmallFloatFiles : public ::testing::Test {
protected:
    /// A row of 34 elements and a column of as many. Their last two lie in the second block of scales.
    void WriteInputs(const std::string& descrA, char a, const std::string& descrB, char b) const {
        folder.Write("a.npy", Npy(descrA, "(1, 34)", std::string(34, a)));
        folder.Write("b.npy", Npy(descrB, "(1, 34)", std::string(34, b)));
        folder.Write("sa.npy", Npy("|u1", "(1, 2)", RawBytes<uint8_t>({127, 130})));
        folder.Write("sb.npy", Npy("<V1", "(2, 1)", RawBytes<uint8_t>({126, 128})));
    }

    std::vector<float> Result(const std::string& flags) const { return ToolResult(folder, inputs + flags); }

    TemporaryFolder folder;
    const std::string inputs = "--a a.npy --b b.npy --trans-b" + kOn950;
    const std::string scales = " --a-scales sa.npy --b-scales sb.npy";
    static constexpr float kScaledCount = 32 * 0.5F + 2 * 16;
};

TEST_F(SmallFloatFiles, HoldTheBitsOfOneElementInEachByte) {
    WriteInputs("<f1", 0x42, "|u1", 0x3e);  // In e5m2, 3 and 1.5.
    EXPECT_THAT(Result(""), ::testing::ElementsAre(34 * 4.5F));
    EXPECT_THAT(Result(" --b-dtype e4m3"), ::testing::ElementsAre(34 * 3 * 1.75F));
    EXPECT_THAT(Result(scales), ::testing::ElementsAre(kScaledCount * 4.5F));
    WriteInputs("<V1", 0x2e, "<V1", 0x08);  // In hifloat8, 14 and 1.
    EXPECT_THAT(Result(" --dtype hif8"), ::testing::ElementsAre(34 * 14.0F));
    WriteInputs("<V1", 0x0f, "|u1", 0x05);
    EXPECT_THAT(Result(" --dtype e2m1" + scales), ::testing::ElementsAre(kScaledCount * -6 * 3));
    EXPECT_THAT(Result(" --dtype e1m2 --b-dtype e2m1" + scales), ::testing::ElementsAre(kScaledCount * -1.75F * 3));
    WriteInputs("<f1", 0x42, "|u1", 0x05);  // Beside fp4 weights, A needs no scales.
    EXPECT_THAT(Result(" --b-dtype e2m1 --b-scales sb.npy"), ::testing::ElementsAre((32 * 0.5F + 2 * 2) * 3 * 3));
}

TEST_F(SmallFloatFiles, ScalesMayBeRawOrInFortranOrderOrCompleteTheirLastPair) {
    folder.Write("a.bin", std::string(96, 0x22));  // Two rows of 96 ones in e2m1.
    folder.Write("sa.bin", RawBytes<uint8_t>({127, 128, 129, 0xff, 126, 126, 126, 0xff}));
    folder.Write("sb.npy", Npy("|u1", "(3, 2)", RawBytes<uint8_t>({127, 127, 127, 129, 128, 127}), true));
    EXPECT_THAT(
        ToolResult(folder,
                   "--shape 2x2x96 --dtype e2m1 --a a.bin --b a.bin --a-scales sa.bin --b-scales sb.npy" + kOn950),
        ::testing::ElementsAre(32 * 7, 32 * 12, 32 * 1.5F, 32 * 3.5F));
}

TEST_F(SmallFloatFiles, AMistakeIsNamedWithItsRemedy) {
    WriteInputs("<V1", 0x38, "<f1", 0x38);
    folder.Write("floats.npy", Npy("<f4", "(1, 2)", RawBytes<float>({1, 1})));
    folder.Write("long.npy", Npy("|u1", "(1, 3)", "abc"));
    const std::string random = "--shape 32x32x128" + kOn950;
    const std::string mixed = inputs + " --dtype e4m3 --b-dtype e5m2";
    ExpectToolRefuses(
        folder,
        {{inputs, "a.npy: it holds opaque bytes, and the chip multiplies f16, bf16, f32 or i8; if these are the bits"},
         {inputs + " --dtype e4m3", "it holds e5m2, and --dtype says e4m3; name B's own type with --b-dtype"},
         {"--a a.npy --b a.npy --trans-b --dtype e2m1 --mx" + kOn950,
          "element 0 is 56, and the bits of e2m1 are 0 to 15"},
         {mixed + " --a-scales floats.npy --b-scales sb.npy", "it holds f32, and MX scales are the bits of e8m0"},
         {mixed + " --a-scales long.npy --b-scales sb.npy",
          "a table of M by K / 32 is (2,) or (1, 2), and this is (1, 3)"},
         {mixed + " --a-scales sa.npy", "--a-scales and --b-scales go together"},
         {mixed + " --bias b.npy", "b.npy: it holds elements ('<f1')"},
         {mixed + scales + " --mx --seed 2", "--seed has no effect"},
         {"--shape 32x32x128 --dtype e4m3", "e4m3 needs an Ascend 950, and the chip is Ascend910B1; add --soc"},
         {"--shape 32x32x128 --mx", "an MX product needs an Ascend 950"},
         {random + " --mx", "MX scales go with e4m3, e5m2, e2m1 or e1m2, and the inputs are f16"},
         {random + " --dtype hif8 --mx", "MX scales go with"},
         {random + " --dtype e2m1", "e2m1 is multiplied only with MX scales"},
         {random + " --b-dtype e2m1 --mx --a-scales sa.npy", "--a-scales is for an A of fp8 or fp4, and A is f16"},
         {random + " --b-dtype e4m3", "a B of e4m3 does not go with an A of f16"},
         {random + " --dtype e4m3 --b-dtype e5m2 --group-size 32", "--group-size is for weights of i8 or i4"},
         {random + " --dtype e4m3 --mx --groups 32,96 --group-axis k", "group 0 ends at K = 32"},
         {"--attention 1x1x1x16x16x64 --dtype e4m3" + kOn950, "attention takes f16 or bf16"},
         {"--attention 1x1x1x16x16x64 --mx" + kOn950, "--mx is for products"}});
}

}  // namespace
}  // namespace cubekit::test
