// The files that a command writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cubekit/base/data_type.hpp"

namespace cubekit::tool {

/// An existing file is replaced only by a complete new one. Members throw InputError.
class OutputFile {
public:
    /// Checks that the path can be written, and touches nothing.
    OutputFile(const std::string& flag, const std::string& path);

    /// The same for an array, which is written as .npy or as raw bytes.
    static OutputFile ForArray(const std::string& flag, const std::string& path);

    /// Refuses if writing it would replace the file that `flag` names.
    void ExpectApartFrom(const std::string& flag, const std::string& path) const;

    bool IsNpy() const;

private:
    friend class StagedFiles;

    std::string label_;
    std::string name_;
    std::filesystem::path target_;
    bool isSpecial_;  ///< A device or a pipe, which is written in place.
};

/// Writes files beside their targets, and moves them there together, so that a failure touches none of them. If a
/// signal ends the program meanwhile, it removes them first. Only one may live at a time.
class StagedFiles {
public:
    StagedFiles();
    StagedFiles(const StagedFiles&) = delete;
    StagedFiles& operator=(const StagedFiles&) = delete;
    ~StagedFiles();

    /// The file must live until Commit.
    void Write(const OutputFile& file, std::string_view head, std::string_view rest = {});
    void Write(const OutputFile& file, DataType type, const std::vector<int64_t>& shape, const uint8_t* data);
    void Commit() const;

private:
    std::vector<std::pair<std::filesystem::path, const OutputFile*>> staged_;
    std::vector<int> handled_;  ///< The signals that had no handler.
};

}  // namespace cubekit::tool
