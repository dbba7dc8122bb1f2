// What the tool's tests share: the bytes of input files, and a way to call the program.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/process.hpp"

namespace cubekit::test {

template <class T>
std::string RawBytes(const std::vector<T>& values) {
    const auto* bytes = reinterpret_cast<const char*>(values.data());
    return {bytes, bytes + values.size() * sizeof(T)};
}

/// By numpy's definition: magic, version, a little-endian length, and a dictionary padded to a multiple of 64 bytes.
inline std::string NpyWithDictionary(std::string dictionary, char major = 1) {
    const size_t lengthBytes = major == 1 ? 2 : 4;
    dictionary += std::string(63 - (8 + lengthBytes + dictionary.size()) % 64, ' ') + '\n';
    return std::string("\x93NUMPY") + major + '\0' + RawBytes<uint64_t>({dictionary.size()}).substr(0, lengthBytes) +
           dictionary;
}

inline std::string Npy(const std::string& descr, const std::string& shape, const std::string& data = "",
                       bool isFortranOrder = false, char major = 1) {
    const std::string order = isFortranOrder ? "True" : "False";
    return NpyWithDictionary("{'descr': '" + descr + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }",
                             major) +
           data;
}

/// `cubekit run` in `folder`. `flags` is split at spaces.
inline ProcessResult RunTool(const TemporaryFolder& folder, const std::string& flags, const std::string& verb = "run") {
    std::vector<std::string> command{CUBEKIT_BIN_DIR "/cubekit", verb};
    std::istringstream words(flags);
    command.insert(command.end(), std::istream_iterator<std::string>(words), {});
    return RunProcess(command, folder.Path());
}

/// The JSON of a call that must succeed.
inline nlohmann::json ToolReport(const std::string& flags, const std::string& verb = "run") {
    const ProcessResult result = RunTool(TemporaryFolder(), flags + " --json", verb);
    EXPECT_EQ(result.status, 0) << flags << '\n' << result.out << result.err;
    return nlohmann::json::parse(result.out);
}

/// The raw result of a run that must succeed.
template <class T = float>
std::vector<T> ToolResult(const TemporaryFolder& folder, const std::string& flags) {
    const ProcessResult result = RunTool(folder, flags + " --check strict --out result.bin");
    EXPECT_EQ(result.status, 0) << flags << '\n' << result.out << result.err;
    const std::string bytes = result.status == 0 ? folder.Read("result.bin") : "";
    std::vector<T> values(bytes.size() / sizeof(T));
    std::copy_n(bytes.data(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
    return values;
}

/// Each case is flags, and a part of the message that must refuse them.
inline void ExpectToolRefuses(const TemporaryFolder& folder,
                              const std::vector<std::pair<std::string, std::string>>& cases) {
    const std::set<std::string> names = folder.Names();
    for (const auto& [flags, cause] : cases) {
        SCOPED_TRACE(flags);
        const ProcessResult result = RunTool(folder, flags + " --out refused.npy");
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, ::testing::HasSubstr(cause));
        EXPECT_EQ(result.out, "");
        EXPECT_EQ(folder.Names(), names);
    }
}

}  // namespace cubekit::test
