// Tuning tables in the library. tuning_table_v1.json stands for the files that users hold, so it never changes.
#include "cubekit/host/tuning_file.hpp"

#include <fstream>
#include <sstream>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

constexpr const char* kSampleTable = CUBEKIT_SOURCE_DIR "/tests/host/tuning_table_v1.json";

std::string SampleTableText() {
    std::ostringstream text;
    text << std::ifstream(kSampleTable).rdbuf();
    return text.str();
}

std::string RefusalOfTable(const std::string& text, const Chip& chip = kChips[0]) {
    try {
        ParseTuningTable(text, chip, "t.json");
        return "";
    } catch (const TableError& error) {
        return error.what();
    }
}

TEST(TuningFile, ReadsTheFirstVersion) {
    const TuningTable table = LoadTuningTable(kSampleTable, kChips[0]);
    ASSERT_EQ(table.Entries().size(), 4U);
    const TuningEntry& first = table.Entries()[0];
    EXPECT_EQ(first.name, "q \"proj\" \xC3\xA9\xE4\xB8\xAD\xF0\x9F\x98\x80");
    EXPECT_EQ(first.microseconds, 7.25);
    EXPECT_EQ(first.automaticMicroseconds, 8.5);
    EXPECT_EQ(table.timedWith, "--l2 cold");
    EXPECT_EQ(table.Entries()[2].kernel.method, WeightMethod::SplitActivations);
    const TunedProduct& experts = table.Entries()[3].product;
    EXPECT_TRUE(experts.grouping == Grouping::AlongM && experts.products == 8 && experts.formatB == Format::Nz);
    EXPECT_EQ(table.Find(experts), 3U);
}

TEST(TuningFile, NamesWhatIsWrong) {
    const char* const cases[][3] = {
        {"\"version\": 1", "\"version\": 2, \"new\": 0",
         "t.json is a table of version 2, and this cubekit reads up to version 1"},
        {"cubekit-tuning-table", "other", "t.json is no tuning table"},
        {"Ascend910B1", "Ascend910B3", "t.json was tuned for Ascend910B3, and the chip is Ascend910B1"},
        {"\"cores\":5,", "", "line 7: kernel lacks the key 'cores'"},
        {"\"cores\":5,", "\"cores\":5,\"cores\":6,", "unknown or repeated key 'cores'"},
        {"\"cores\":5", "\"cores\":-5", "cores should be a whole number"},
        {"\"cores\":5", "\"cores\":25", "line 7: the kernel for 40x48x256 cannot run"},
        {"\"cores\":5", "\"cores\":0", "cannot run"},
        {"\"base\":[16,48,64]", "\"base\":[16,48]", "line 8: base should be an array of 3 values"},
        {"\"base\":[16,48,64]", "\"base\":[16,48,4000]", "line 8: the kernel for 40x48x256 cannot run"},
        {"\"splitk\"", "\"split\"", "split should be one of none, splitk, streamk, not 'split'"},
        {"\"graph\",\"trans_a\":false,\"trans_b\":false,\"b_format\":\"nd\",\"bias\":true",
         "\"f32\",\"trans_a\":false,\"trans_b\":false,\"b_format\":\"nd\",\"bias\":false", "has an entry already"},
        {"\"nz\",\"bias\":false", "\"nz\",\"bias\":true", "could wrap"},
        {"\n}", "\n}}", "line 12: expected the end of the file"},
    };
    for (const auto& [old, changed, cause] : cases) {
        std::string text = SampleTableText();
        EXPECT_THAT(RefusalOfTable(text.replace(text.find(old), std::strlen(old), changed)),
                    ::testing::HasSubstr(cause));
    }
    EXPECT_THAT(RefusalOfTable(std::string(1000, '[')), ::testing::HasSubstr("nested"));
}

TEST(TuningFile, NoCutAndNoWrongByteGetsPastItsChecksAsAnotherError) {
    const std::string text = SampleTableText();
    std::mt19937 random(1);
    for (int i = 0; i < 60; ++i) {
        EXPECT_THAT(RefusalOfTable(text.substr(0, random() % (text.size() - 1))), ::testing::HasSubstr("is damaged"));
        std::string changed = text;
        const size_t digit = changed.find_first_of("0123456789", random() % (text.size() - 20));
        changed[i % 2 == 0 ? digit : random() % text.size()] = "0129\"\\,}x"[random() % 9];
        EXPECT_THAT(RefusalOfTable(changed), ::testing::AnyOf("", ::testing::StartsWith("t.json ")));
    }
}

class GemmWithTable : public ::testing::Test {
protected:
    GemmWithTable() {
        test.options = table;
        test.options.choice = &choice;
    }

    /// The result must be right whatever became of the table.
    TableUse UseOn(const GemmTarget& target) {
        const auto c = test.Output<float>();
        const Status status = Gemm(target, test.a.View(), test.b.View(), c.View(), test.options);
        EXPECT_TRUE(test.IsClean(status ? Synchronize(target.stream) : status));
        EXPECT_TRUE(Holds(c, [&](uint32_t row, uint32_t column) { return test.Product(row, column); }));
        return choice.table.use;
    }

    GraphCase<> test{{40, 48, 256}};
    const TuningTable table = LoadTuningTable(kSampleTable, test.device.GetChip());
    KernelChoice choice;
};

TEST_F(GemmWithTable, RunsTheEntrysKernelAndSaysSo) {
    EXPECT_EQ(UseOn(test.device), TableUse::Used);
    EXPECT_EQ(
        ToString(choice.plan.tiling),
        "cores 5, single 32x16x128, base 32x16x32, steps M 1 N 1 Ka 2 Kb 4, depths A1 4 B1 8, L0 buffers A 2 B 2 C 1, "
        "swizzle 2x1");
    EXPECT_EQ(ToString(choice.plan.schedule), "split-K, prefetch");
    EXPECT_EQ(choice.Converted(), Nd2Nz::B);
    EXPECT_EQ(Explain(choice, kChips[0])[0], "the kernel is that of the table's entry 1");
}

TEST_F(GemmWithTable, WhatTheCallerFixesComesFirst) {
    test.options.request.tiling.cores = 5;
    test.options.nd2nz = Nd2Nz::B;
    EXPECT_EQ(UseOn(test.device), TableUse::Used);
    test.options.request.tiling.base.n = 48;
    EXPECT_EQ(UseOn(test.device), TableUse::Overridden);
    EXPECT_EQ(choice.plan.tiling.base.n, 48U);
    test.options.request = {{}, Switches{}};  // It promises the order of K.
    EXPECT_EQ(UseOn(test.device), TableUse::Overridden);
    EXPECT_EQ(choice.plan.schedule.split, KSplit::None);
}

TEST_F(GemmWithTable, AnEntryThatNeedsAWorkspaceGivesWayWhereThereIsNone) {
    EXPECT_EQ(UseOn(test.device.GetStream()), TableUse::Refused);
    EXPECT_EQ(choice.table.refusal.rule, Rule::Workspace);
}

TEST_F(GemmWithTable, AnotherProductOrChipDoesNotTakeTheEntry) {
    const auto bias = test.Input<float>({1, 48});
    const auto c = test.Output<float>();
    ASSERT_TRUE(test.IsClean(Gemm(test.device, test.a.View(), test.b.View(), c.View(), bias.View(), test.options)));
    EXPECT_EQ(choice.table.use, TableUse::NotListed);
    const TuningTable other(kChips[2]);
    EXPECT_EQ(Gemm(test.device, test.a.View(), test.b.View(), c.View(), other).rule, Rule::TableChip);
}

TEST(TuningTable, AGraphFindsTheEntryThatHasABiasAndAStaticConfigMustAgree) {
    const TuningTable table = LoadTuningTable(kSampleTable, kChips[0]);
    const auto useUnder = [&](const MatmulConfig& config) {
        const Problem problem{{40, 48, 256}, {DataType::F16}, {DataType::F16}, {DataType::F16}};
        KernelRequest request{{}, Nd2Nz::Auto, /*hasGraph=*/true};
        WeightMethod method = WeightMethod::Auto;
        const TableOutcome outcome = detail::Consult(table, config, problem, {}, request, method);
        EXPECT_EQ(outcome.entry, 1U);
        EXPECT_TRUE(ChooseKernel(config, problem, kChips[0], request).status);
        return outcome.use;
    };
    EXPECT_EQ(useUnder(CFG_DYNAMIC), TableUse::Used);
    EXPECT_EQ(useUnder(CFG_NORM.WithUnitFlag(false).WithBase(16, 48, 64)), TableUse::Used);
    EXPECT_EQ(useUnder(CFG_NORM), TableUse::Overridden);
    EXPECT_EQ(useUnder(CFG_MDL), TableUse::Overridden);
}

}  // namespace
}  // namespace cubekit::test
