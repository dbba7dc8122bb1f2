// Matrices on disk: .npy, safetensors or raw bytes.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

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

/// In lower case, with its dot.
std::string ExtensionOf(const std::string& path);

/// What a file of that name holds, if that is a format of arrays which cubekit neither reads nor writes. Or else null.
const char* ForeignFormatOf(const std::string& path);

/// An input may be FILE.safetensors:NAME. This is its part that names the file.
std::string FileOfInput(const std::string& input);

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
    void Open(const std::optional<std::string>& tensor, NpyTypes types);
    std::unique_ptr<std::istream> Data() const;

    std::string label_;
    std::string path_;
    std::optional<std::string_view> lent_;
    std::optional<NpyHeader> header_;
    uint64_t dataOffset_ = 0;
    uint64_t dataBytes_ = 0;
};

}  // namespace cubekit::tool
