#include "tools/cubekit/npy.hpp"

#include <gmock/gmock.h>

#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

using test::Npy;
using test::NpyWithDictionary;

TEST(NpyHeader, IsReadUpToTheData) {
    const std::pair<std::string, NpyHeader> cases[] = {
        {Npy("<f2", "(3, 4)"), {DataType::F16, false, false, {3, 4}}},
        {Npy(">f4", "(5,)", "", true, 2), {DataType::F32, true, true, {5}}},
        {Npy("|i1", "()", "", false, 3), {DataType::I8, false, false, {}}},
        {Npy("<V2", "(0L, 7L)"), {DataType::BF16, false, false, {0, 7}}},
        {NpyWithDictionary(R"({"shape":(1,2),"fortran_order":True,"descr":"<i4"})" + std::string(70000, ' '), 2),
         {DataType::I32, false, true, {1, 2}}},
    };
    for (const auto& [bytes, expected] : cases) {
        SCOPED_TRACE(bytes.substr(12, 60));
        std::istringstream file(bytes + "D");
        EXPECT_THAT(ReadNpyHeader(file), ::testing::FieldsAre(expected.type, expected.isBigEndian,
                                                              expected.isFortranOrder, expected.shape, ::testing::_));
        EXPECT_EQ(file.get(), 'D');
    }
}

void ExpectHeaderRefused(const std::string& bytes, const std::string& cause) {
    std::istringstream file(bytes);
    EXPECT_THAT([&] { ReadNpyHeader(file); }, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause)));
}

TEST(NpyHeader, DamageIsNamed) {
    const std::pair<std::string, const char*> cases[] = {
        {"1,2", "not a .npy file"},
        {Npy("<f2", "(1, 1)", "", false, 4), "version 4"},
        {Npy("<f8", "(1, 1)"), "float64"},
        {Npy("|O", "(1, 1)"), "'|O'"},
        {Npy("<f2", "(-1, 1)"), "not a tuple of sizes"},
        {Npy("<f2", "(18446744073709551616, 1)"), "not a tuple of sizes"},
        {NpyWithDictionary("{'descr': [('x', '<f2')]}"), "structured"},
        {NpyWithDictionary("{'descr': '<f2', 'shape': (1,), 'shape': (1,)}"), "lacks"},
        {NpyWithDictionary("{'size': 1}"), "unknown key 'size'"},
        {NpyWithDictionary("{'descr': '<f2"), "damaged"},
        {"\x93NUMPY\2\1\xff\xff\xff\xff", "4294967295 bytes"},
    };
    for (const auto& [bytes, cause] : cases) {
        ExpectHeaderRefused(bytes, cause);
    }
}

TEST(NpyHeader, IsRefusedWhereverItIsCut) {
    const std::string whole = Npy("<f2", "(3, 4)");
    for (size_t size = 0; size < whole.size(); ++size) {
        ExpectHeaderRefused(whole.substr(0, size), "truncated");
    }
}

}  // namespace
}  // namespace cubekit::tool
