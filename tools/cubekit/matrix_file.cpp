#include "tools/cubekit/matrix_file.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "tools/cubekit/options.hpp"
#include "tools/cubekit/safetensors.hpp"

namespace cubekit::tool {
namespace {

namespace fs = std::filesystem;

std::string InLowerCase(std::string text) {
    std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
    return text;
}

uint64_t ElementBytesOf(const NpyHeader& header) { return std::stoull(header.code.substr(1)); }

uint64_t DataBytesOf(const NpyHeader& header) {
    uint64_t bytes = ElementBytesOf(header);
    for (const uint64_t extent : header.shape) {
        if (extent > kMaxExtent || __builtin_mul_overflow(bytes, extent, &bytes)) {
            throw InputError("its shape ({}) is past the limit of {} on an axis, or of 2^64 bytes",
                             fmt::join(header.shape, ", "), kMaxExtent);
        }
    }
    return bytes;
}

thread_local const std::map<std::string, LentArray>* lentArrays = nullptr;

/// Reads bytes where they lie.
class LentStream : private std::streambuf, public std::istream {
public:
    explicit LentStream(std::string_view bytes) : std::istream(this) {
        char* first = const_cast<char*>(bytes.data());
        setg(first, first, first + bytes.size());
    }
};

}  // namespace

LentArrays::LentArrays(const std::map<std::string, LentArray>& arrays) { lentArrays = &arrays; }
LentArrays::~LentArrays() { lentArrays = nullptr; }

std::string ExtensionOf(const std::string& path) { return InLowerCase(fs::path(path).extension().string()); }

const char* ForeignFormatOf(const std::string& path) {
    static const std::map<std::string, const char*> kFormats{{".npz", "a zip archive, as numpy.savez writes"},
                                                             {".pt", "a file of PyTorch"},
                                                             {".pth", "a file of PyTorch"},
                                                             {".ckpt", "a checkpoint"},
                                                             {".pkl", "a pickle"},
                                                             {".csv", "a table in text"},
                                                             {".tsv", "a table in text"},
                                                             {".txt", "text"},
                                                             {".json", "text"},
                                                             {".xlsx", "a spreadsheet"},
                                                             {".gguf", "a GGUF model"},
                                                             {".onnx", "an ONNX model"},
                                                             {".h5", "an HDF5 file"},
                                                             {".mat", "a file of MATLAB"}};
    const auto found = kFormats.find(ExtensionOf(path));
    return found != kFormats.end() ? found->second : nullptr;
}

std::string FileOfInput(const std::string& input) {
    const std::string ending = ".safetensors:";
    const size_t at = InLowerCase(input).find(ending);
    return at == std::string::npos ? input : input.substr(0, at + ending.size() - 1);
}

InputFile::InputFile(const std::string& flag, const std::string& path, NpyTypes types)
    : label_(flag + " " + path), path_(FileOfInput(path)) {
    try {
        Open(path_ == path ? std::nullopt : std::optional(path.substr(path_.size() + 1)), types);
    } catch (const InputError& error) {
        throw InputError("{}: {}", label_, error.what());
    }
}

void InputFile::Open(const std::optional<std::string>& tensor, NpyTypes types) {
    if (lentArrays != nullptr && lentArrays->count(path_) != 0) {
        const LentArray& lent = lentArrays->at(path_);
        LentStream header(lent.header);
        header_ = ReadNpyHeader(header, types);
        dataBytes_ = DataBytesOf(*header_);
        lent_ = lent.data;
        return;
    }
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (error || !fs::is_regular_file(status)) {
        throw InputError("{}", error ? error.message() : "it is not a regular file");
    }
    std::ifstream file(path_, std::ios::binary);
    if (!file) {
        throw InputError("{}", std::strerror(errno));
    }
    const uint64_t size = fs::file_size(path_);
    const std::string extension = ExtensionOf(path_);
    if (extension == ".safetensors") {
        const StoredTensor stored = FindTensor(file, size, tensor, types);
        header_ = stored.header;
        dataOffset_ = stored.offset;
        dataBytes_ = DataBytesOf(*header_);
        if (dataBytes_ != stored.bytes) {
            throw InputError("{} of shape ({}) takes {} bytes, and the tensor has {}", ElementsOf(*header_),
                             fmt::join(header_->shape, ", "), dataBytes_, stored.bytes);
        }
        return;
    }
    std::string start(kNpyMagic.size(), '\0');
    file.read(start.data(), static_cast<std::streamsize>(start.size()));
    const bool isArchive = extension == ".npy" && start.compare(0, 4, "PK\3\4") == 0;
    if (const char* format = ForeignFormatOf(isArchive ? "a.npz" : path_); format != nullptr && start != kNpyMagic) {
        throw InputError("it is {}; save each matrix with numpy.save, or as safetensors", format);
    }
    if (start != kNpyMagic && extension != ".npy") {
        dataBytes_ = size;
        return;
    }
    if (size == 0) {
        throw InputError("the file is empty");
    }
    file.clear();
    file.seekg(0);
    header_ = ReadNpyHeader(file, types);
    dataOffset_ = static_cast<uint64_t>(file.tellg());
    dataBytes_ = DataBytesOf(*header_);
    if (size - dataOffset_ != dataBytes_) {
        throw InputError("it is {}: {} of shape ({}) takes {} bytes, and {} follow the header",
                         size - dataOffset_ < dataBytes_ ? "truncated" : "longer than its one array",
                         ElementsOf(*header_), fmt::join(header_->shape, ", "), dataBytes_, size - dataOffset_);
    }
}

std::unique_ptr<std::istream> InputFile::Data() const {
    if (lent_) {
        return std::make_unique<LentStream>(*lent_);
    }
    auto file = std::make_unique<std::ifstream>(path_, std::ios::binary);
    file->seekg(static_cast<std::streamoff>(dataOffset_));
    return file;
}

void InputFile::ReadInto(uint8_t* destination) const {
    const std::unique_ptr<std::istream> file = Data();
    if (dataBytes_ != 0 &&
        !file->read(reinterpret_cast<char*>(destination), static_cast<std::streamsize>(dataBytes_))) {
        throw InputError("{}: reading failed after {} of {} bytes", label_, file->gcount(), dataBytes_);
    }
    if (header_ && header_->isBigEndian) {
        const uint64_t size = ElementBytesOf(*header_) / (header_->code[0] == 'c' ? 2 : 1);  // A complex number is two.
        for (uint64_t at = 0; at < dataBytes_; at += size) {
            std::reverse(destination + at, destination + at + size);
        }
    }
}

void InputFile::PackInto(DataType type, uint8_t* destination) const {
    const std::unique_ptr<std::istream> file = Data();
    for (uint64_t i = 0; i < dataBytes_; ++i) {
        const int byte = file->rdbuf()->sbumpc();
        if (byte == std::ifstream::traits_type::eof()) {
            throw InputError("{}: reading failed after {} of {} bytes", label_, i, dataBytes_);
        }
        if (IsFloating(type) && byte > 15) {
            throw InputError(
                "{}: element {} is {}, and the bits of {} are 0 to 15; only a raw file packs two to a byte", label_, i,
                byte, NameOf(type));
        }
        if (const int value = (byte ^ 0x80) - 0x80; !IsFloating(type) && (value < -8 || value > 7)) {
            throw InputError("{}: element {} is {}, and i4 holds -8 to 7", label_, i, value);
        }
        destination[i / 2] = static_cast<uint8_t>(i % 2 == 0 ? byte & 15 : destination[i / 2] | byte << 4);
    }
}

}  // namespace cubekit::tool
