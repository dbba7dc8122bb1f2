// `cubekit tune`: its rules, the lines that it prints, and its tables.
#include <fmt/ranges.h>

#include "tests/tools/drawn_products.hpp"
#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

nlohmann::json ReportIn(const TemporaryFolder& folder, const std::string& verb, const std::string& flags) {
    const ProcessResult result = RunTool(folder, flags + " --json", verb);
    EXPECT_EQ(result.status, 0) << flags << '\n' << result.out << result.err;
    return nlohmann::json::parse(result.out);
}

TEST(TuneTool, ImprovesOnTheDefaultAndKeepsWhatIsGiven) {
    const std::string flags = "--shape 256x1023x512 --cores 4 --step-ka 2";
    const auto best = ToolReport(flags, "tune");
    EXPECT_LT(best["modelled_us"], ToolReport(flags, "profile")["modelled_us"]);
    EXPECT_EQ(best["modelled_us"], best["ranking"][0]["modelled_us"]);
    EXPECT_EQ(ToolReport(flags + " --threads 1", "tune")["ranking"], best["ranking"]);
    for (const auto& trial : best["ranking"]) {
        EXPECT_EQ(trial["tiling"]["step_ka"], 2);
        EXPECT_GE(trial["modelled_us"], best["modelled_us"]);
    }
}

TEST(TuneTool, SplitsNoIntegerSumThatCouldWrapUnlessItIsToldTo) {
    for (const std::string flags :
         {"--shape 16x16x140000 --dtype i8", "--shape 16x16x16384 --dtype i8 --random-bias --activation gelu",
          "--shape 16x32x131072 --dtype i4 --soc 950PR_9589"}) {
        const auto tuned = ToolReport(flags, "tune");
        for (const auto& trial : tuned["ranking"]) {
            EXPECT_THAT(trial["kernel"], ::testing::AnyOf("basic", "nd2nz")) << flags;
        }
        EXPECT_THAT(ToolReport(flags, "profile")["advice"].dump(),
                    ::testing::Not(::testing::ContainsRegex("splitk|streamk")));
    }
    EXPECT_THAT(ToolReport("--shape 16x16x16384 --dtype i8", "tune")["kernel"], ::testing::AnyOf("splitk", "streamk"));
    const std::string told = "--shape 16x16x16384 --dtype i8 --random-bias --kernel splitk";
    EXPECT_EQ(ToolReport(told, "tune")["kernel"], "splitk");
    EXPECT_THAT(RunTool(TemporaryFolder(), told + " --out t.json", "tune").err, HasSubstr("could wrap"));
}

/// A block of C++ that prints the plan which the winner's lines give on the product of its table.
std::string PastedBlock(const nlohmann::json& best, const std::string& table) {
    return fmt::format(
        "{{ constexpr MatmulConfig config = {}; GemmOptions options = {}; {} Show(config, options, {}, {}); }}\n",
        best["config"].get<std::string>(), best["options"].get<std::string>(),
        fmt::join(best["statements"].get<std::vector<std::string>>(), " "), best["soc"].dump(),
        nlohmann::json(table).dump());
}

TEST(TuneTool, OnDrawnProductsItsTableAndItsLinesGiveTheWinner) {
    const TemporaryFolder folder;
    std::mt19937 random(11);
    std::vector<std::string> products{"--shape 16x70000x16", "--shape 16x16x66000 --trans-b --template norm"};
    for (uint32_t i = 0; i < kDrawnKinds; ++i) {
        products.push_back(DrawnProduct(random, i, 1200));
    }
    std::string blocks;
    for (size_t i = 0; i < products.size(); ++i) {
        SCOPED_TRACE(products[i]);
        const std::string table = fmt::format("{}.json", i);
        const auto best = ReportIn(folder, "tune", products[i] + " --out " + table);
        const std::string product = products[i].substr(0, products[i].find(" --template"));
        const auto run = ReportIn(folder, "run", fmt::format("{} --check strict --table {}", product, table));
        EXPECT_EQ(run["table"]["use"], "used");
        EXPECT_EQ(run["tiling"], best["tiling"]);
        EXPECT_EQ(run["modelled_us"], best["modelled_us"]);
        blocks += PastedBlock(best, table);
    }
    const auto wide = ReportIn(folder, "tune", products[0]);
    folder.Write("app.cpp", fmt::format(R"(#include <cubekit/cubekit.hpp>
#include <cubekit/host/tuning_file.hpp>
using namespace cubekit;
void Show(const MatmulConfig& config, const GemmOptions& options, const char* soc, const char* path) {{
    const Chip& chip = *FindChip(soc);
    const TuningEntry entry = LoadTuningTable(path, chip).Entries().at(0);
    const auto text = [&](const MatmulConfig& under, const KernelRequest& request, WeightMethod method) {{
        const KernelChoice choice = detail::ChooseFor(entry.product, under, request, method, chip);
        return fmt::format("{{}}: {{}}, team {{}}", choice.status, choice.plan, choice.team);
    }};
    const std::string pasted = text(config, {{options.request, options.nd2nz}}, options.weightMethod);
    const bool isSame = pasted == text(CFG_DYNAMIC, detail::Pinning(entry.kernel), entry.kernel.method);
    fmt::print("{{}}", isSame ? "." : path + (": " + pasted));
}}
constexpr MatmulConfig wide = {};
int main() {{
    {}
    Device device;
    auto a = device.Upload<half>(std::vector<float>(16 * 16), {{16, 16}});
    auto b = device.Upload<half>(std::vector<float>(16 * 70000), {{16, 70000}});
    auto c = device.Allocate<float>({{16, 70000}});
    const GemmOptions options = {};
    return Gemm<wide>(device, a, b, c, options) ? 0 : 1;
}})",
                                        wide["config"].get<std::string>(), blocks, wide["options"].get<std::string>()));
    ASSERT_EQ(RunProcess({CUBEKIT_BIN_DIR "/cubekit-cc", "app.cpp", "-o", "app"}, folder.Path()).err, "");
    const ProcessResult app =
        RunProcess({"/usr/bin/env", "CUBEKIT_L2=warm", "CUBEKIT_PROFILE=p.json", "./app"}, folder.Path());
    ASSERT_EQ(app.status, 0) << app.err;
    EXPECT_EQ(app.out, std::string(products.size(), '.'));
    const double tuned = wide["modelled_us"];
    EXPECT_NEAR(nlohmann::json::parse(folder.Read("p.json"))[0]["modelled_us"], tuned, tuned / 100);
}

TEST(TuneShapes, RowsHaveTheirOwnFlagsAndTheTableGivesTheirTimes) {
    const TemporaryFolder folder;
    folder.Write("layers.csv",
                 "layer,M,N,K,dtype,trans_b,b_dtype,group_size,activation,params\n"
                 "\"q \"\"proj\"\", <0>\",8,256,512,,,,,,131072\n"
                 "k,8,256,512,bf16,yes,bf16,,,131072\n"
                 "up,40,320,256,int8,no,,,,81920\n"
                 "down,2,256,512,fp16,no,int4,128,,131072\n"
                 "gelu,8,256,512,,,,,gelu,131072\n"
                 "silu,8,256,512,,,,,silu,131072\n");
    const auto tuned = ReportIn(folder, "tune", "--shapes layers.csv --out t.json --dtype bf16 --trans-b --cold");
    const std::pair<const char*, int> rows[] = {{"8x256x512 --dtype bf16 --trans-b", 1},
                                                {"8x256x512 --dtype bf16 --trans-b", 1},
                                                {"40x320x256 --dtype i8", 2},
                                                {"2x256x512 --b-dtype i4 --group-size 128", 3},
                                                {"8x256x512 --dtype bf16 --trans-b --activation gelu", 4},
                                                {"8x256x512 --dtype bf16 --trans-b --activation silu", 4}};
    ASSERT_EQ(tuned["rows"].size(), std::size(rows));
    for (size_t i = 0; i < std::size(rows); ++i) {
        const std::string flags = std::string("--cold --shape ") + rows[i].first;
        const auto loaded = ReportIn(folder, "profile", flags + " --table t.json");
        EXPECT_EQ(loaded["table"]["entry"], rows[i].second) << flags;
        EXPECT_EQ(tuned["rows"][i]["entry"], rows[i].second);
        EXPECT_EQ(tuned["rows"][i]["modelled_us"], loaded["modelled_us"]);
        EXPECT_EQ(tuned["rows"][i]["automatic_us"], ToolReport(flags, "profile")["modelled_us"]);
    }
    EXPECT_EQ(tuned["notes"][0], "these columns are not read: 'params'");
    const auto table = nlohmann::json::parse(folder.Read("t.json"));
    EXPECT_EQ(table["entries"][0]["name"], "q \"proj\", <0>");
    EXPECT_EQ(table["timed_with"], "--l2 cold");

    const auto useOf = [&](const std::string& flags) {
        return RunTool(folder, "--table t.json --shape " + flags, "profile").out;
    };
    EXPECT_THAT(useOf(rows[2].first), HasSubstr("entry 2 (up) of t.json, which was tuned to"));
    EXPECT_THAT(useOf("40x320x256 --dtype i8 --trans-b"), HasSubstr("entry 2 has this shape, but with trans_b false"));
    EXPECT_THAT(useOf("40x320x256 --dtype i8 --base 16x32x32"),
                ::testing::AllOf(HasSubstr("entry 2 is not used"), HasSubstr("base 16x32x32")));
    folder.Write("cut.json", folder.Read("t.json").substr(0, 300));
    ExpectToolRefuses(folder,
                      {{"--shape 1x1x1 --table t.json --soc 910B4", "for Ascend910B1, and the chip is Ascend910B4"},
                       {"--shape 1x1x1 --table cut.json", "--table cut.json is damaged"},
                       {"--shape 1x1x1 --table none.json", "--table none.json cannot be read"},
                       {"--attention 1x1x1x1x1x64 --table t.json", "--table is for products"}});
}

TEST(TuneShapes, AQuickSearchOfALargeProductTimesFewerPlansAndKeepsTheStart) {
    const std::string flags = "--shape 256x256x2048 --base 16x16x16";
    const auto quick = RunTool(TemporaryFolder(), flags + " --search quick", "tune");
    EXPECT_THAT(quick.out, ::testing::ContainsRegex("The best of ([2-9]|1[01]) tried"));
}

TEST(TuneShapes, ABadRowIsNamedBeforeAnythingIsTunedOrWritten) {
    const TemporaryFolder folder;
    folder.Write("t.json", "kept");
    for (const auto& [rows, cause] : {std::pair{"16,16,16,f17", "line 3: --dtype takes"},
                                      {"16,0,16", "line 3: 16x0x16 is empty"},
                                      {"16,16,16,e4m3", "line 3: e4m3 needs an Ascend 950"},
                                      {"16,16,16,,910B4", "line 3: it is for Ascend910B4"},
                                      {"16,16,99999999999", "past the limit"},
                                      {"900000,900000,900000", "line 3: the kernel has more than"}}) {
        folder.Write("s.csv", std::string("M,N,K,dtype,chip\n16,16,16\n") + rows);
        const ProcessResult result = RunTool(folder, "--shapes s.csv --out t.json", "tune");
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_THAT(RunTool(folder, "--shapes s.csv --out ./s.csv", "tune").err, HasSubstr("would replace the list"));
    EXPECT_THAT(RunTool(folder, "--shapes s.csv", "tune").err, HasSubstr("--out"));
    EXPECT_EQ(folder.Read("t.json"), "kept");
}

}  // namespace
}  // namespace cubekit::test
