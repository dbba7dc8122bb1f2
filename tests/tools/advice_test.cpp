// Advice names flags that give the time which it promises.
#include "tests/tools/drawn_products.hpp"
#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

/// Follows each piece of advice, and returns their sentences.
std::string FollowedAdvice(const std::string& flags) {
    const auto report = ToolReport(flags, "profile");
    for (const auto& advice : report["advice_flags"]) {
        std::string changed = flags + ' ';
        for (const auto& flag : advice["remove"]) {
            const std::string words = flag.get<std::string>() + ' ';
            changed.erase(changed.find(words), words.size());
        }
        for (const auto& flag : advice["add"]) {
            changed += flag.get<std::string>() + ' ';
        }
        const double followed = ToolReport(changed, "profile")["modelled_us"];
        EXPECT_NEAR(followed, advice["modelled_us"], 1e-3) << flags << '\n' << changed;
        EXPECT_LT(followed, report["modelled_us"]) << flags << '\n' << changed;
        EXPECT_NEAR(advice["gain"], 1 - followed / report["modelled_us"].get<double>(), 1e-3);
    }
    EXPECT_EQ(report["advice"].size(), report["advice_flags"].size());
    return report["advice"].dump();
}

TEST(Advice, NamesThePlantedCause) {
    for (const auto& [flags, advice] : {
             std::pair{"--shape 1024x4096x1023 --trans-a --trans-b --kernel basic",
                       "B's rows are not 256 B aligned: try --kernel nd2nz in place of --kernel basic ("},
             {"--shape 512x1023x64 --trans-b --base 128x256x64",
              "C's rows are not 32 B aligned: try --vector-stores ("},
             {"--shape 16x16x32768 --kernel basic", "23 of 24 cube cores are idle: try --kernel s"},
             {"--shape 512x1024x512 --cores 2", "2 of 24 cube cores: try without --cores 2 ("},
             {"--shape 1x2048x1024 --b-dtype i4 --group-size 128 --base 16x32x64", "the automatic choice is faster"},
             {"--attention 2x8x2x1x2048x128 --page-size 4", "try --page-size 128 in place of --page-size 4 ("},
             {"--attention 1x4x4x512x512x64 --tile-rows 16", "try without --tile-rows 16 ("},
         }) {
        EXPECT_THAT(FollowedAdvice(flags), HasSubstr(advice));
    }
}

TEST(Advice, KeepsItsPromiseOnDrawnProducts) {
    const char* const habits[] = {"", " --kernel basic", " --base 64x64x64", " --cores 3"};
    std::mt19937 random(3);
    int advised = 0;
    for (uint32_t i = 0; i < kDrawnKinds; ++i) {
        advised += FollowedAdvice(DrawnProduct(random, i, 3000) + habits[i % std::size(habits)]) != "[]" ? 1 : 0;
    }
    EXPECT_GE(advised, 3);
}

TEST(Advice, NeverRoundsActivationsAgainstTheUsersWord) {
    EXPECT_THAT(FollowedAdvice("--shape 1x2048x2048 --b-dtype i4 --weight-method dequantise --kernel basic"),
                ::testing::Not(HasSubstr("--weight-method")));
}

TEST(Advice, WhatCannotBeTriedIsOnlyANote) {
    const auto report = ToolReport("--shape 16x16x16", "profile");
    EXPECT_TRUE(report["advice"].empty());
    EXPECT_THAT(report["notes"][0], HasSubstr("the launch's"));
}

}  // namespace
}  // namespace cubekit::test
