// Bad input to `cubekit run`: status 2, the cause, and no file touched.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

TEST(Refusal, NamesTheCauseAndTouchesNoFile) {
    const TemporaryFolder folder;
    const std::string data(12, '\0');
    const std::pair<const char*, std::string> files[] = {
        {"a.npy", Npy("<f2", "(2, 3)", data)},
        {"b.npy", Npy("<f2", "(3, 2)", data)},
        {"short.npy", Npy("<f2", "(2, 4)", data)},
        {"long.npy", Npy("<f2", "(2, 2)", data)},
        {"f32.npy", Npy("<f4", "(3, 1)", data)},
        {"u16.npy", Npy("<u2", "(2, 3)", data)},
        {"vector.npy", Npy("<f2", "(6,)", data)},
        {"vast.npy", Npy("<f2", "(4294967296, 0)")},
        {"i8.npy", Npy("|i1", "(2, 2)", "\1\2\10\3")},
        {"nz.npy", Npy("<f2", "(1, 1, 16, 16)", std::string(512, 0))},
        {"nzf.npy", Npy("<f2", "(1, 1, 16, 16)", std::string(512, 0), true)},
        {"empty.npy", ""},
        {"zip.npy", "PK\3\4"},
        {"raw.bin", data},
        {"c.npy", "kept"}};
    for (const auto& [name, bytes] : files) {
        folder.Write(name, bytes);
    }
    const std::set<std::string> names = folder.Names();
    const std::pair<std::string, const char*> cases[] = {
        {"--a none.npy --b b.npy", "--a none.npy: No such file"},
        {"--a . --b b.npy", "not a regular file"},
        {"--a a.npy --b empty.npy", "--b empty.npy: the file is empty"},
        {"--a short.npy --b b.npy", "truncated"},
        {"--a long.npy --b b.npy", "longer than"},
        {"--a zip.npy --b b.npy", "zip archive"},
        {"--a vast.npy --b b.npy", "past the limit"},
        {"--a vector.npy --b b.npy", "2 dimensions"},
        {"--a u16.npy --b b.npy", "add --dtype bf16"},
        {"--a a.npy --b f32.npy", "types do not match"},
        {"--a a.npy --b b.npy --dtype i8", "--dtype says i8"},
        {"--a a.npy --b a.npy", "A is 2 x 3 and B is 2 x 3"},
        {"--a a.npy --b b.npy --seed 2", "no input is random"},
        {"--a a.npy --b b.npy --shape 2x2x4", "the product needs 2 x 4"},
        {"--a a.npy --b b.npy --bias vector.npy", "(2,) or (1, 2)"},
        {"--a a.npy --b b.npy --bias raw.bin", "takes 8 bytes"},
        {"--a a.npy", "go together"},
        {"--a raw.bin --b raw.bin", "no shape of its own"},
        {"--a raw.bin --b raw.bin --shape 2x2x4", "takes 16 bytes, and the file has 12"},
        {"--a a.npy --b b.npy --b-format nz", "4 dimensions"},
        {"--a a.npy --b nz.npy --b-format nz --shape 2x17x3", "has the shape (2, 1, 16, 16)"},
        {"--a a.npy --b nzf.npy --b-format nz", "C order"},
        {"--a a.npy --b raw.bin --b-format nz --shape 2x2x3", "takes 512 bytes"},
        {"--a i8.npy --b i8.npy --dtype i4", "element 2 is 8"},
        {"--a a.npy --b b.npy --dtype i4", "--dtype says i4"},
        {"--shape 2x2x3 --dtype i4", "inside a byte"},
        {"--shape 2x2x2 --dtype i4 --trans-a", "cannot transpose an int4 A"},
        {"--shape 0x2147483647x2147483647 --dtype f32 --b-format nz", "GiB of memory"},
        {"--shape 1x1x1 --k-reorder --template norm", "only under the MDL"},
        {"--shape 1x1x99999 --template ibshare", "L1"},
        {"--shape 16x16x16 --template specialmdl --soc 310P3", "does not support"},
        {"", "give --shape"},
        {"--shape 1x2", "takes MxNxK"},
        {"--shape 1x-2x3", "takes MxNxK"},
        {"--shape 1x1x4294967297", "past the limit"},
        {"--shape 10000000x10000000x16", "GiB of memory"},
        {"--shape 1x6x1 --dtype i8 --bias vector.npy", "is i32"},
        {"--shape 16x16x16 --soc Ascend310P3 --out-dtype i32", "cannot be stored as i32"},
        {"--shape 1x1x1 --dtype f64", "not 'f64'"},
        {"--shape 1x1x1 --soc Ascend1", "unknown chip 'Ascend1'"},
        {"--shape 1x1x1 --soc Ascend310P3", "310P copies whole blocks"},
        {"--shape 1x1x1 --cores 0", "--cores is 0"},
        {"--shape 1x1x1 --cores 99", "99 cube cores"},
        {"--shape 1x1x1 --swizzle 1x2", "direction 0 or 1"},
        {"--shape 512x512x512 --base 256x256x16", "L0C"},
        {"--shape 1x1x1 --bogus", "--bogus"},
        {"--shape 1x1x1 --out none/c.npy", "No such file"},
        {"--shape 1x1x1 --out .", "folder"},
        {"--shape 1x1x1 --out c.npz", "not .npz"},
    };
    for (const auto& [flags, cause] : cases) {
        SCOPED_TRACE(flags);
        const ProcessResult result =
            RunTool(folder, flags + (flags.find("--out ") == std::string::npos ? " --out c.npy" : ""));
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, ::testing::HasSubstr(cause));
        EXPECT_EQ(result.out, "");
        EXPECT_EQ(folder.Read("c.npy"), "kept");
        EXPECT_EQ(folder.Names(), names);
    }
}

TEST(Refusal, IsJsonEvenIfParsingStopsBeforeThatFlag) {
    const ProcessResult result = RunTool(TemporaryFolder(), "--shape \xff --json");
    EXPECT_EQ(result.status, 2);
    const auto report = nlohmann::json::parse(result.out);
    EXPECT_EQ(report.at("ok"), false);
    EXPECT_THAT(report.at("error").get<std::string>(), ::testing::HasSubstr("--shape takes"));
}

}  // namespace
}  // namespace cubekit::test
