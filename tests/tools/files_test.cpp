// The files that the tool reads and writes: their formats, and that none is ever lost.
#include <array>
#include <csignal>
#include <random>

#include "cubekit/emu/control/findings.hpp"
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/staged_files.hpp"

namespace cubekit::test {
namespace files {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// By the format's definition: a little-endian length, that much JSON, and the data.
std::string Safetensors(const std::string& tensors, const std::string& data) {
    const std::string header = R"({"__metadata__":{"format":"pt"},)" + tensors + "}  ";
    return RawBytes<uint64_t>({header.size()}) + header + data;
}

/// x is [1 2] in float, and the layer's weight [3 4; 5 6; 7 8], as PyTorch stores it.
void WriteModel(const TemporaryFolder& folder) {
    folder.Write("model.safetensors",
                 Safetensors(R"("x":{"dtype":"F32","shape":[1,2],"data_offsets":[24,32]},)"
                             R"("layer:0.weight":{"dtype":"F32","shape":[3,2],"data_offsets":[0,24]})",
                             RawBytes<float>({3, 4, 5, 6, 7, 8, 1, 2})));
}

TEST(ToolFiles, ATensorOfASafetensorsFileIsNamedAfterAColon) {
    const TemporaryFolder folder;
    WriteModel(folder);
    EXPECT_THAT(ToolResult(folder, "--a model.safetensors:x --b model.safetensors:layer:0.weight --trans-b"),
                ElementsAre(11, 17, 23));
    // 2 and 3 in bfloat16.
    folder.Write("ONE.SAFETENSORS", Safetensors(R"("w":{"dtype":"BF16","shape":[1,2],"data_offsets":[0,4]})",
                                                RawBytes<uint16_t>({0x4000, 0x4040})));
    EXPECT_THAT(ToolResult(folder, "--a ONE.SAFETENSORS --b ONE.SAFETENSORS:w --trans-b"), ElementsAre(13));
}

TEST(ToolFiles, DamagedSafetensorsAndOtherFormatsAreRefusedByName) {
    const TemporaryFolder folder;
    WriteModel(folder);
    const auto write = [&](const std::string& name, const std::string& members) {
        folder.Write(name + ".safetensors", Safetensors(R"("w":{)" + members + "}", "1234"));
    };
    write("short", R"("dtype":"F32","shape":[1,2],"data_offsets":[0,8])");
    write("shape", R"("dtype":"F32","shape":[1,2],"data_offsets":[0,4])");
    write("minus", R"("dtype":"F32","shape":[-1],"data_offsets":[0,4])");
    write("type", R"("dtype":"F6_E2M3","shape":[1],"data_offsets":[0,4])");
    folder.Write("pointer.safetensors", "version https://git-lfs.github.com/spec/v1\n");
    // These have just the bytes of a raw 1 x 2 of half.
    folder.Write("w.pt", "PK\3\4");
    folder.Write("w.CSV", "1,2\n");
    ExpectToolRefuses(
        folder, {{"--shape 1x1x2 --a model.safetensors --b model.safetensors",
                  R"(holds 2 tensors; name one, as in FILE.safetensors:NAME. They are "layer:0.weight", "x")"},
                 {"--shape 1x1x2 --a model.safetensors:weight --b model.safetensors:weight",
                  "no tensor of that name; it has \"layer:0.weight\"\n"},
                 {"--shape 1x1x2 --a short.safetensors --b short.safetensors", "it is truncated"},
                 {"--shape 1x1x2 --a shape.safetensors --b shape.safetensors", "takes 8 bytes, and the tensor has 4"},
                 {"--shape 1x1x2 --a minus.safetensors --b minus.safetensors", "shape is no list"},
                 {"--shape 1x1x2 --a type.safetensors --b type.safetensors", "\"F6_E2M3\""},
                 {"--shape 1x1x2 --a pointer.safetensors --b pointer.safetensors", "git lfs pull"},
                 {"--shape 1x1x2 --a w.pt --b w.pt", "it is a file of PyTorch"},
                 {"--shape 1x1x2 --a w.CSV --b w.CSV", "it is a table in text"}});
}

TEST(ToolFiles, NoOutputReplacesAFileThatAnotherFlagNames) {
    const TemporaryFolder folder;
    WriteModel(folder);
    const std::string a = Npy("<f4", "(1, 1)", RawBytes<float>({3}));
    folder.Write("a.npy", a);
    std::filesystem::create_symlink("a.npy", folder.Path() / "link.json");
    const std::set<std::string> names = folder.Names();
    for (const auto& [verb, flags, cause] : std::vector<std::array<const char*, 3>>{
             {"run", "--a a.npy --b a.npy --trace a.npy", "which --a names too"},
             {"profile", "--a a.npy --b a.npy --trace link.json", "which --a names too"},
             {"run", "--shape 1x1x1 --out c.npy --trace ./c.npy", "which --out names too"},
             {"run", "--a model.safetensors:x --b model.safetensors:x --trans-b --trace model.safetensors",
              "which --a names too"},
             {"run", "--a model.safetensors:x --b model.safetensors:x --trans-b --out model.safetensors",
              "not .safetensors"},
             {"tune", "--a a.npy --b a.npy --out a.npy", "which --a names too"},
             {"run", "--shape 1x1x1 --out c.npy --trace /dev/full", "No space left"}}) {
        const ProcessResult result = RunTool(folder, flags, verb);
        EXPECT_EQ(result.status, 2) << flags;
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(folder.Names(), names);
        EXPECT_EQ(folder.Read("a.npy"), a);
    }
}

TEST(ToolFilesDeathTest, ASignalLeavesNoTemporaryFile) {
    const TemporaryFolder folder;
    const tool::OutputFile file("--out", folder.Path() / "c.bin");
    for (const int signal : {SIGTERM, SIGALRM}) {
        const auto interrupted = [&] {
            tool::StagedFiles staged;
            staged.Write(file, "data");
            std::raise(folder.Names().size() == 1 ? signal : SIGKILL);
        };
        EXPECT_EXIT(interrupted(), ::testing::KilledBySignal(signal), "");
        EXPECT_THAT(folder.Names(), ElementsAre());
    }
}

TEST(ToolFiles, APicturesNameMayBeInCapitals) {
    const TemporaryFolder folder;
    ASSERT_EQ(RunTool(folder, "--shape 16x16x16 --trace T.SVG", "profile").status, 0);
    EXPECT_THAT(folder.Read("T.SVG"), ::testing::StartsWith("<svg"));
}

TEST(ToolFiles, AnyBytesGiveValidJsonAndUtf8StaysAsItIs) {
    std::mt19937 random(3);
    constexpr uint8_t kEdges[] = {'a',  '"',  0x1f, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf,
                                  0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5};
    for (int round = 0; round < 20000; ++round) {
        std::string name(1 + random() % 4, ' ');
        std::generate(name.begin(), name.end(),
                      [&] { return static_cast<char>(kEdges[random() % std::size(kEdges)]); });
        const nlohmann::json parsed = nlohmann::json::parse(detail::emu::JsonString(name), nullptr, false);
        ASSERT_TRUE(parsed.is_string());
        const std::string dropped = nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::ignore);
        EXPECT_EQ(parsed == name, nlohmann::json::parse(dropped) == name);
    }
}

}  // namespace files
}  // namespace cubekit::test
