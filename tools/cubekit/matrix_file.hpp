// Matrices on disk: .npy or raw bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/cubekit/npy.hpp"

namespace cubekit::tool {

/// An array in memory that stands for a .npy file.
struct LentArray {
    std::string header;  ///< The file's bytes before the data.
    std::string_view data;
};

/// For a program that embeds the tool. While it lives, an InputFile on its thread takes each key for that array's path.
class LentArrays {
public:
    explicit LentArrays(const std::map<std::string, LentArray>& arrays);
    LentArrays(const LentArrays&) = delete;
    LentArrays& operator=(const LentArrays&) = delete;
    ~LentArrays();
};

/// Opening reads only the header, so that bad input is refused before any large read. Members throw InputError.
class InputFile {
public:
    InputFile(const std::string& flag, const std::string& path, NpyTypes types = NpyTypes::OfProducts);

    /// Such as "--a a.npy", to start a message with.
    const std::string& Label() const { return label_; }
    /// Empty for a raw file.
    const std::optional<NpyHeader>& Header() const { return header_; }
    uint64_t DataBytes() const { return dataBytes_; }

    /// Reads all the data, in the host's byte order.
    void ReadInto(uint8_t* destination) const;
    /// Reads a file with one element of a 4-bit type in each byte, and puts two into each. Refuses a byte that is none.
    void PackInto(DataType type, uint8_t* destination) const;

private:
    void Open(NpyTypes types);
    std::unique_ptr<std::istream> Data() const;

    std::string label_;
    std::string path_;
    std::optional<std::string_view> lent_;
    std::optional<NpyHeader> header_;
    uint64_t dataOffset_ = 0;
    uint64_t dataBytes_ = 0;
};

/// An existing file is replaced only by a complete new one. Members throw InputError.
class OutputFile {
public:
    /// Checks that the path can be written, and touches nothing.
    OutputFile(const std::string& flag, const std::string& path);

    bool IsNpy() const;
    const std::filesystem::path& Target() const { return target_; }

private:
    friend class StagedFiles;

    std::string label_;
    std::string name_;
    std::filesystem::path target_;
    bool isSpecial_;  ///< A device or a pipe, which is written in place.
};

/// Writes files beside their targets, and moves them there together, so that a failure touches none of them.
class StagedFiles {
public:
    StagedFiles() = default;
    StagedFiles(const StagedFiles&) = delete;
    StagedFiles& operator=(const StagedFiles&) = delete;
    ~StagedFiles();

    /// The file must live until Commit.
    void Write(const OutputFile& file, std::string_view head, std::string_view rest = {});
    void Write(const OutputFile& file, DataType type, const std::vector<int64_t>& shape, const uint8_t* data);
    void Commit() const;

private:
    std::vector<std::pair<std::filesystem::path, const OutputFile*>> staged_;
};

}  // namespace cubekit::tool
