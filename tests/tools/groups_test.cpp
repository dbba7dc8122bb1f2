// `cubekit` with batches and groups.
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/verify.hpp"

namespace cubekit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(BatchedRun, TheFilesSayWhichInputIsShared) {
    const TemporaryFolder folder;
    folder.Write("as", Npy("<f4", "(2, 1, 2)", RawBytes<float>({1, 2, 3, 4})));
    folder.Write("a", Npy("<f4", "(1, 2)", RawBytes<float>({1, 2})));
    folder.Write("bs", Npy("<f4", "(2, 2, 1)", RawBytes<float>({10, 1, 100, 1000})));
    folder.Write("b", Npy("<f4", "(2, 1)", RawBytes<float>({10, 1})));
    folder.Write("raw_as", RawBytes<float>({1, 2, 3, 4}));
    folder.Write("raw_b", RawBytes<float>({10, 1}));
    folder.Write("each", Npy("<f4", "(2, 1, 1)", RawBytes<float>({0.5, 0.25})));
    EXPECT_THAT(ToolResult(folder, "--a as --b bs"), ElementsAre(12, 4300));
    EXPECT_THAT(ToolResult(folder, "--a as --b b"), ElementsAre(12, 34));
    EXPECT_THAT(ToolResult(folder, "--a a --b bs"), ElementsAre(12, 2100));
    EXPECT_THAT(ToolResult(folder, "--a raw_as --b raw_b --batch 2 --shape 1x1x2 --dtype f32"), ElementsAre(12, 34));
    EXPECT_THAT(ToolResult(folder, "--a as --b b --bias each --residual each"), ElementsAre(13, 34.5));
    EXPECT_THAT(ToolResult(folder, "--a as --b b --row-scales each"), ElementsAre(6, 8.5));
    ASSERT_EQ(RunTool(folder, "--a as --b b --out c.npy").status, 0);
    EXPECT_EQ(folder.Read("c.npy"), Npy("<f4", "(2, 1, 1)", RawBytes<float>({12, 34})));
}

TEST(BatchedRun, RandomInputsDifferUnlessShared) {
    const TemporaryFolder folder;
    const std::vector<float> first = ToolResult(folder, "--shape 1x1x8");
    ASSERT_EQ(first.size(), 1);
    const std::vector<float> own = ToolResult(folder, "--shape 1x1x8 --batch 2");
    const std::vector<float> sharedA = ToolResult(folder, "--shape 1x1x8 --batch 2 --shared a");
    const std::vector<float> sharedB = ToolResult(folder, "--shape 1x1x8 --batch 2 --shared b");
    ASSERT_THAT(own, ElementsAre(first[0], ::testing::Ne(first[0])));
    ASSERT_THAT(sharedA, ElementsAre(first[0], ::testing::Ne(own[1])));
    EXPECT_THAT(sharedB, ElementsAre(first[0], ::testing::AllOf(::testing::Ne(own[1]), ::testing::Ne(sharedA[1]))));
}

TEST(GroupedRun, AlongMEachGroupHasItsRowsAndItsB) {
    const TemporaryFolder folder;
    folder.Write("a", Npy("<f4", "(3, 1)", RawBytes<float>({1, 2, 3})));
    folder.Write("b", Npy("<f4", "(3, 1, 2)", RawBytes<float>({1, -1, 99, 99, 10, 20})));
    folder.Write("scales", Npy("<f4", "(3, 2)", RawBytes<float>({2, 3, 7, 7, 1, 0.5})));
    folder.Write("sizes.npy", Npy("<i4", "(3,)", RawBytes<int32_t>({1, 0, 2})));
    EXPECT_THAT(ToolResult(folder, "--a a --b b --groups 1,0,2"), ElementsAre(1, -1, 20, 40, 30, 60));
    EXPECT_THAT(ToolResult(folder, "--a a --b b --groups 3x1"), ElementsAre(1, -1, 198, 198, 30, 60));
    EXPECT_THAT(ToolResult(folder, "--a a --b b --groups sizes.npy --column-scales scales"),
                ElementsAre(2, -3, 20, 20, 30, 30));
}

TEST(GroupedRun, AlongKEachGroupHasItsResult) {
    const TemporaryFolder folder;
    folder.Write("a", Npy("<f4", "(1, 3)", RawBytes<float>({1, 2, 3})));
    folder.Write("b", Npy("<f4", "(3, 1)", RawBytes<float>({1, 10, 100})));
    EXPECT_THAT(ToolResult(folder, "--a a --b b --groups 2,0,1 --group-axis k"), ElementsAre(21, 0, 300));
}

TEST(GroupedRun, RandomInputsAreVerifiedInFull) {
    const std::string fused = " --random-bias --random-row-scales --random-column-scales --random-residual";
    const std::pair<std::string, int> cases[] = {
        {"--batch 3 --random-bias --b-format nz", 3},
        {"--batch 3 --shared b --dtype i4 --trans-b" + fused, 3},
        {"--batch 2 --soc Ascend310P3", 2},
        {"--groups 20,0,3x5,13 --dtype i8 --random-bias", 1},
        {"--groups 1,47 --dtype bf16 --kernel splitk --single 0x0x32" + fused, 1},
        {"--groups 17,0,63 --group-axis k --trans-a" + fused, 3}};
    for (const auto& [flags, results] : cases) {
        const auto report = ToolReport("--shape 48x64x80 --check strict " + flags);
        EXPECT_EQ(report["verification"]["checked"], results * 48 * 64) << flags;
    }
}

TEST(GroupedRun, VerificationSeesARowWithAnotherGroupsB) {
    const int64_t sizes[] = {1, 1};
    Problem problem{{2, 1, 1}, {DataType::F32}, {DataType::F32}, {DataType::F32}};
    problem.groups = {Grouping::AlongM, 2, reinterpret_cast<uint64_t>(sizes)};
    problem.b.groupStride = 1;
    const float values[] = {2, 3, 5, 7, 10, 21, 10, 15};
    const auto at = [&](int index) { return reinterpret_cast<const uint8_t*>(values + index); };
    EXPECT_EQ(tool::Verify(problem, {at(0), at(2), at(4), nullptr}).wrong, 0);
    EXPECT_EQ(tool::Verify(problem, {at(0), at(2), at(6), nullptr}).wrong, 1);
}

TEST(GroupedProfile, ReadsOnlyTheWeightsOfGroupsThatHaveRows) {
    const std::string flags = "--shape 8x1024x1024 --cold --groups ";
    const auto two = ToolReport(flags + "4,6x0,4", "profile");
    EXPECT_EQ(two["grouping"], "m");
    EXPECT_EQ(two["products"], 8);
    constexpr double kBytesOfB = 2 << 20;
    EXPECT_NEAR(two["bytes"]["hbm"], 2 * kBytesOfB, kBytesOfB / 2);
    EXPECT_NEAR(ToolReport(flags + "8x1", "profile")["bytes"]["hbm"], 8 * kBytesOfB, kBytesOfB / 2);
    EXPECT_THAT(RunTool(TemporaryFolder(), "--shape 16x32x32 --groups 4,12 --swiglu", "tune").out,
                HasSubstr("\noptions.groups = GroupedAlongM(sizes).groups;"));
}

TEST(GroupedRun, RefusesWhatDoesNotAddUp) {
    const TemporaryFolder folder;
    folder.Write("two", Npy("<f4", "(2, 1, 1)", RawBytes<float>({1, 2})));
    folder.Write("three", Npy("<f4", "(3, 1, 1)", RawBytes<float>({1, 2, 3})));
    folder.Write("fortran", Npy("<f4", "(2, 1, 1)", RawBytes<float>({1, 2}), true));
    folder.Write("negative", Npy("<i8", "(2,)", RawBytes<int64_t>({-1, 5})));
    ExpectToolRefuses(folder, {{"--a two --b three", "it holds 2 matrices, and the launch takes 3 or one"},
                               {"--a two --b two --batch 3", "it holds 2 matrices"},
                               {"--a two --b two --batch 2 --shared b", "the launch takes one"},
                               {"--a two --b two --groups 1,0", "--a two: it holds 2 matrices"},
                               {"--a two --b fortran", "C order"},
                               {"--a two --b two --bias three", "or (2, 1) with one for each product"},
                               {"--shape 4x4x8 --groups 1,2", "add up to 3, and M is 4"},
                               {"--shape 4x4x8 --groups 2x2 --group-axis k", "add up to 4, and K is 8"},
                               {"--shape 4x4x8 --groups 5,-1", "not '5,-1'"},
                               {"--shape 4x4x8 --groups 4,", "not '4,'"},
                               {"--shape 4x4x8 --groups 4,4000000000x0", "outside 1 to 1048576"},
                               {"--shape 4x4x8 --groups negative", "group 0 has the size -1"},
                               {"--shape 4x4x8 --groups two", "int64 or int32"},
                               {"--shape 4x4x8 --groups 4 --batch 2", "excludes"},
                               {"--shape 4x4x8 --group-axis k", "requires --groups"},
                               {"--shape 4x4x8 --shared a", "requires --batch"},
                               {"--shape 4194304x4194304x1 --batch 1048576", "GiB of memory"}});
}

}  // namespace
}  // namespace cubekit::test
