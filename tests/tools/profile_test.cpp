// `cubekit profile`.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

nlohmann::json Report(const std::string& command, const std::string& flags) {
    const ProcessResult result = RunTool(TemporaryFolder(), "--json " + flags, command);
    EXPECT_EQ(result.status, 0) << result.err;
    return nlohmann::json::parse(result.out);
}

TEST(ProfileTool, NamesTheWorkOnAGraphsNodeInPlainWords) {
    const ProcessResult result = RunTool(TemporaryFolder(), "--shape 256x256x64 --activation gelu", "profile");
    EXPECT_THAT(result.out, ::testing::HasSubstr("DataCopyPad of Store"));
}

TEST(ProfileTool, CountsTheBytesAndTheCubesTime) {
    const std::string flags = "--shape 256x256x512 --base 128x256x64 --single 128x256x512";
    const auto report = Report("profile", flags + " --cold");
    // Two cores each read half of A and all of B, and do 8 Mmads of 512 cycles and a head of 9.
    EXPECT_EQ(report["bytes"]["l2_read"], 2 * (128 + 256) * 512 * 2);
    EXPECT_EQ(report["bytes"]["hbm"], 2 * 256 * 512 * 2 + 256 * 256 * 4);
    EXPECT_NEAR(report["pipes_us"]["mac"], 8 * 521 / 1850.0, 1e-6);
    EXPECT_EQ(report["l2"], "cold");
    EXPECT_LT(Report("profile", flags)["modelled_us"], report["modelled_us"]);
    EXPECT_EQ(Report("run", flags)["modelled_us"], Report("profile", flags + " --threads 1")["modelled_us"]);
}

TEST(ProfileTool, Nd2NzOnTheVectorCoresPaysOnlyOnALargeMatrix) {
    const auto gain = [](const std::string& shape) {
        return Report("profile", "--kernel basic --shape " + shape)["modelled_us"].get<double>() /
               Report("profile", "--kernel nd2nz --shape " + shape)["modelled_us"].get<double>();
    };
    EXPECT_GT(gain("1024x4095x1024"), 1);
    EXPECT_LT(gain("32x63x32"), 1);
}

TEST(ProfileTool, IgnoresIdleCores) {
    const auto oneTile = Report("profile", "--kernel basic --shape 16x16x65536");
    EXPECT_EQ(Report("profile", "--kernel basic --shape 16x16x65536 --cores 24")["pipes_us"], oneTile["pipes_us"]);
    EXPECT_EQ(Report("profile", "--shape 0x16x16")["bottleneck"], "none");
}

TEST(ProfileTool, WritesTraces) {
    const TemporaryFolder folder;
    ASSERT_EQ(RunTool(folder, "--shape 64x64x64 --activation gelu --trace t.json", "profile").status, 0);
    ASSERT_EQ(RunTool(folder, "--shape 64x64x64 --trace t.svg").status, 0);
    EXPECT_THAT(nlohmann::json::parse(folder.Read("t.json"))["traceEvents"].dump(),
                ::testing::AllOf(HasSubstr("\"AIV 1\""), HasSubstr("\"Mmad\""), HasSubstr(".hpp:")));
    EXPECT_THAT(folder.Read("t.svg"), ::testing::ContainsRegex("^<svg.*AIC 0 MTE2.*</svg>"));
}

TEST(ProfileTool, RefusesWhatItCannotDo) {
    for (const auto& [flags, cause] :
         {std::pair{"--shape 65536x65536x16384 --base 16x16x16", "instructions that can be timed"},
          {"--shape 1x1x1 --trace none/t.json", "--trace none/t.json"},
          {"--shape 1x1x1 --out c", "--out"}}) {
        const ProcessResult result = RunTool(TemporaryFolder(), flags, "profile");
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace cubekit::test
