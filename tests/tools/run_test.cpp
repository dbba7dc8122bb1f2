// What `cubekit run` computes, writes and reports.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

TEST(RunTool, MultipliesEveryFormOfFile) {
    // [1 2 3; 4 5 6] [1 0; 0 1; 2 -1] = [7 -1; 16 -1], and the bias is [1 2].
    const std::string a = RawBytes<float>({1, 2, 3, 4, 5, 6});
    const std::string aT = RawBytes<float>({1, 4, 2, 5, 3, 6});
    const std::string b = RawBytes<float>({1, 0, 0, 1, 2, -1});
    const std::string bT = RawBytes<float>({1, 0, 2, 0, 1, -1});
    const std::string aHalfBigEndian = RawBytes<uint16_t>({0x3c, 0x40, 0x42, 0x44, 0x45, 0x46});
    const std::string bHalf = RawBytes<uint16_t>({0x3c00, 0, 0, 0x3c00, 0x4000, 0xbc00});
    const std::string aBf16 = RawBytes<uint16_t>({0x3f80, 0x4000, 0x4040, 0x4080, 0x40a0, 0x40c0});
    const std::string bBf16 = RawBytes<uint16_t>({0x3f80, 0, 0, 0x3f80, 0x4000, 0xbf80});
    const std::string bias = RawBytes<float>({1, 2});
    const std::string plain = Npy("<f4", "(2, 2)", RawBytes<float>({7, -1, 16, -1}));
    const std::string biased = Npy("<f4", "(2, 2)", RawBytes<float>({8, 1, 17, 1}));
    const std::string aInt4 = Npy("|i1", "(2, 2)", RawBytes<int8_t>({1, -8, 7, 2}));
    const std::string ofInt4 = Npy("<i4", "(2, 2)", RawBytes<int32_t>({11, -36, 19, -20}));
    // B in one fractal of 16 x 8, and the B of ones whose ninth column, of twos, starts a second strip.
    std::vector<float> fractal(128);
    fractal[0] = fractal[9] = 1, fractal[16] = 2, fractal[17] = -1;
    std::vector<float> strips(256);
    std::fill_n(strips.begin(), 24, 1.0F);
    strips[128] = strips[136] = strips[144] = 2;
    const struct {
        const char* name;
        std::string a, b, bias, flags, c;
    } cases[] = {
        {"versions", Npy("<f4", "(2, 3)", a, false, 2), Npy("<f4", "(3, 2)", b, false, 3), "", "", plain},
        {"Fortran", Npy("<f4", "(2, 3)", aT, true), Npy("<f4", "(3, 2)", bT, true), "", "", plain},
        {"transposed", Npy("<f4", "(3, 2)", aT), Npy("<f4", "(2, 3)", b, true), "", "--trans-a --trans-b", plain},
        {"raw", a, bT, bias, "--shape 2x2x3 --dtype f32 --trans-b", biased},
        {"raw takes the other's type", Npy("<f4", "(2, 3)", a), b, Npy("<f4", "(1, 2)", bias), "--shape 2x2x3", biased},
        {"big-endian", Npy(">f2", "(2, 3)", aHalfBigEndian), Npy("<f2", "(3, 2)", bHalf),
         Npy(">f2", "(2,)", aHalfBigEndian.substr(0, 4)), "--out-dtype f16",
         Npy("<f2", "(2, 2)", RawBytes<uint16_t>({0x4800, 0x3c00, 0x4c40, 0x3c00}))},
        {"bfloat16", Npy("<V2", "(2, 3)", aBf16), Npy("<u2", "(3, 2)", bBf16), aBf16.substr(0, 4),
         "--dtype bf16 --out-dtype bf16", Npy("<V2", "(2, 2)", RawBytes<uint16_t>({0x4100, 0x3f80, 0x4188, 0x3f80}))},
        {"int8", Npy("|i1", "(2, 3)", "\1\2\3\4\5\6"), Npy("|i1", "(3, 2)", RawBytes<int8_t>({1, 0, 0, 1, 2, -1})),
         Npy("<i4", "(2,)", RawBytes<int32_t>({1, 2})), "", Npy("<i4", "(2, 2)", RawBytes<int32_t>({8, 1, 17, 1}))},
        {"int4", aInt4, Npy("|i1", "(2, 2)", RawBytes<int8_t>({3, -4, -1, 4})), "", "--dtype i4", ofInt4},
        {"raw int4", "\x81\x27", "\xc3\x4f", "", "--dtype i4 --shape 2x2x2", ofInt4},
        {"raw NZ", a, RawBytes(fractal), "", "--b-format nz --dtype f32 --shape 2x2x3", plain},
        {"NZ", Npy("<f4", "(1, 3)", a.substr(0, 12)), Npy("<f4", "(2, 1, 16, 8)", RawBytes(strips)), "",
         "--b-format nz", Npy("<f4", "(1, 16)", RawBytes<float>({6, 6, 6, 6, 6, 6, 6, 6, 12, 0, 0, 0, 0, 0, 0, 0}))},
        {"K = 0", Npy("<f2", "(2, 0)"), Npy("<f2", "(0, 2)"), bias, "", Npy("<f4", "(2, 2)", bias + bias)},
        {"M = 0", Npy("<f4", "(0, 3)"), Npy("<f4", "(3, 2)", b), "", "", Npy("<f4", "(0, 2)")},
    };
    for (const auto& entry : cases) {
        SCOPED_TRACE(entry.name);
        const TemporaryFolder folder;
        folder.Write("a", entry.a);
        folder.Write("b", entry.b);
        folder.Write("bias", entry.bias);
        const ProcessResult result =
            RunTool(folder, "--a a --b b --out c.npy " + entry.flags + (entry.bias.empty() ? "" : " --bias bias"));
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_EQ(folder.Read("c.npy"), entry.c);
    }
}

TEST(RunTool, PrintsThePlanAndTheVerdict) {
    const ProcessResult result = RunTool(TemporaryFolder(), "--shape 33x17x65 --random-bias");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out,
                ::testing::ContainsRegex("33x17x65.*\ntiling .*\nbuffers +L1 .*verified: all 561 elements"));
    EXPECT_EQ(result.err, "");
}

TEST(RunTool, JsonReportsTheTilingThatWasAskedFor) {
    const ProcessResult result = RunTool(
        TemporaryFolder(),
        "--json --shape 70x50x200 --dtype i8 --soc Ascend910B4 --cores 3 --template norm --unit-flag --single "
        "33x20x200 "
        "--base 32x32x64 --step-m 1 --step-n 1 --step-ka 3 --step-kb 2 --depth-a1 3 --depth-b1 4 --swizzle 2x1");
    ASSERT_EQ(result.status, 0) << result.err;
    const auto report = nlohmann::json::parse(result.out);
    auto expected = report;
    expected.merge_patch(nlohmann::json::parse(R"({
        "ok": true, "soc": "Ascend910B4", "shape": [70, 50, 200], "dtype": "i8", "out_dtype": "i32", "kernel": "basic",
        "tiling": {"template": "norm", "unit_flag": true, "cores": 3, "single": [33, 20, 200], "base": [32, 32, 64],
                   "step_ka": 3, "step_kb": 2, "depth_a1": 3, "depth_b1": 4, "swizzle": [2, 1]},
        "buffer_bytes": {"l1": 14336}, "findings": [],
        "verification": {"checked": 3500, "wrong": 0, "saturated": 0, "largest_error": 0}})"));
    EXPECT_EQ(report, expected);
    EXPECT_TRUE(report.at("host_seconds").is_number());
}

TEST(RunTool, NoVerifyClaimsNoVerdict) {
    const ProcessResult result = RunTool(TemporaryFolder(), "--shape 1x1x1 --no-verify --json");
    EXPECT_TRUE(nlohmann::json::parse(result.out).at("verification").is_null());
}

TEST(RunTool, ASaturatedSumIsReportedAndIsNoError) {
    // The sum passes 2^31 at K = 133145, and then falls back to 0.
    const TemporaryFolder folder;
    folder.Write("a", std::string(280000, 127));
    folder.Write("b", std::string(140000, 127) + std::string(140000, '\x81'));
    const ProcessResult result = RunTool(folder, "--a a --b b --shape 1x1x280000 --dtype i8");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, ::testing::HasSubstr("1 overflowed i32"));
}

TEST(RunTool, OnlyTheSeedChangesARandomProduct) {
    const auto product = [](const std::string& flags) {
        const TemporaryFolder folder;
        RunTool(folder, "--shape 40x30x20 --out c.bin " + flags);
        return folder.Read("c.bin");
    };
    const std::string first = product("--seed 7 --threads 1");
    EXPECT_EQ(first.size(), 4800U);
    EXPECT_EQ(product("--seed 7 --threads 3"), first);
    EXPECT_NE(product("--seed 8"), first);
}

TEST(RunTool, NoTemplateOrFormatChangesAnIntegerProduct) {
    for (const std::string problem : {"--dtype i8 --trans-b", "--dtype i4"}) {
        std::string first;
        for (const std::string flags : {"", "--template specialmdl", "--template ibshare", "--k-reorder",
                                        "--b-format nz", "--kernel splitk", "--kernel streamk --atomic"}) {
            const TemporaryFolder folder;
            const ProcessResult result = RunTool(
                folder, ("--json --shape 70x150x1200 --random-bias --out c.bin " + problem).append(" ").append(flags));
            ASSERT_EQ(result.status, 0) << problem << " " << flags << result.err;
            first = flags.empty() ? folder.Read("c.bin") : first;
            EXPECT_TRUE(folder.Read("c.bin") == first) << problem << " " << flags;
            const auto report = nlohmann::json::parse(result.out);
            if (flags.rfind("--template", 0) == 0) {
                EXPECT_EQ(report.at("tiling").at("template"), flags.substr(11));
                EXPECT_EQ(report.at("tiling").at("k_reorder"), false);
            } else if (flags == "--k-reorder") {
                EXPECT_EQ(report.at("tiling").at("k_reorder"), true);
            }
            EXPECT_EQ(report.at("b_format"), flags == "--b-format nz" ? "nz" : "nd");
        }
    }
}

TEST(RunTool, WritesThroughALinkWhetherOrNotItsTargetExists) {
    const TemporaryFolder folder;
    std::filesystem::create_symlink("target", folder.Path() / "link");
    for (const size_t n : {3, 2}) {
        EXPECT_EQ(RunTool(folder, "--out link --shape 1x" + std::to_string(n) + "x0").status, 0);
        EXPECT_EQ(folder.Read("target"), std::string(4 * n, '\0'));
        EXPECT_THAT(folder.Names(), ::testing::ElementsAre("link", "target"));
    }
}

TEST(RunTool, TheCheckFlagOverridesTheEnvironment) {
    const TemporaryFolder folder;
    const std::string tool = CUBEKIT_BIN_DIR "/cubekit";
    for (const std::string value : {"on", "off", "", "maybe"}) {
        std::vector<std::string> command{"/usr/bin/env", "CUBEKIT_CHECK=bad", tool, "run", "--shape", "20x30x40"};
        if (!value.empty()) {
            command.push_back("--check=" + value);
        }
        const ProcessResult result = RunProcess(command, folder.Path());
        EXPECT_EQ(result.status, value == "on" || value == "off" ? 0 : 2) << value;
        EXPECT_EQ(result.err.find(value.empty() ? "CUBEKIT_CHECK" : "--check") != std::string::npos, result.status != 0)
            << result.err;
    }
}

}  // namespace
}  // namespace cubekit::test
