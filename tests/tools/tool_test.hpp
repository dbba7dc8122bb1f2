// What the tool's tests share: the bytes of input files, and a way to call the program.
#pragma once

#include <cstdint>
#include <iterator>
#include <sstream>
#include <string>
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

}  // namespace cubekit::test
