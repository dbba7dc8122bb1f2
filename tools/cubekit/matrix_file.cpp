#include "tools/cubekit/matrix_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <numeric>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

namespace fs = std::filesystem;

std::string ExtensionOf(const std::string& path) {
    std::string extension = fs::path(path).extension().string();
    std::transform(extension.begin(), extension.end(), extension.begin(),
                   [](unsigned char c) { return std::tolower(c); });
    return extension;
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

/// Also follows a link to a file that is not there yet, so that writing does not replace the link.
fs::path Resolve(fs::path path, std::error_code& error) {
    while (fs::is_symlink(path, error) && fs::status(path, error).type() == fs::file_type::not_found) {
        path = path.parent_path() / fs::read_symlink(path);
    }
    return fs::weakly_canonical(fs::absolute(path), error);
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

InputFile::InputFile(const std::string& flag, const std::string& path, NpyTypes types)
    : label_(flag + " " + path), path_(path) {
    try {
        Open(types);
    } catch (const InputError& error) {
        throw InputError("{}: {}", label_, error.what());
    }
}

void InputFile::Open(NpyTypes types) {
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
    std::string start(kNpyMagic.size(), '\0');
    file.read(start.data(), static_cast<std::streamsize>(start.size()));
    if (extension == ".npz" || (extension == ".npy" && start.compare(0, 4, "PK\3\4") == 0)) {
        throw InputError("it is a zip archive, as numpy.savez writes; save each matrix with numpy.save");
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

OutputFile::OutputFile(const std::string& flag, const std::string& path) : label_(flag + " " + path), name_(path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    isSpecial_ = fs::is_other(status);
    target_ = isSpecial_ ? fs::path(path) : Resolve(path, error);
    if (fs::is_directory(status) || !target_.has_filename()) {
        throw InputError("{}: {}", label_, error ? error.message() : "it names a folder");
    }
    if (ExtensionOf(path) == ".npz") {
        throw InputError("{}: cubekit writes .npy or raw files, not .npz", label_);
    }
    if ((fs::exists(status) && access(target_.c_str(), W_OK) != 0) ||
        (!isSpecial_ && access((target_.parent_path() / "").c_str(), W_OK) != 0)) {
        throw InputError("{}: {}", label_, std::strerror(errno));
    }
}

bool OutputFile::IsNpy() const { return ExtensionOf(name_) == ".npy"; }

StagedFiles::~StagedFiles() {
    for (const auto& entry : staged_) {
        std::error_code ignored;
        fs::remove(entry.first, ignored);
    }
}

void StagedFiles::Write(const OutputFile& file, DataType type, const std::vector<int64_t>& shape, const uint8_t* data) {
    const uint64_t elements = std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
    Write(file, file.IsNpy() ? EncodeNpyHeader(NpyCodeOf(type), shape) : "",
          {reinterpret_cast<const char*>(data), BytesOf(type, elements)});
}

void StagedFiles::Write(const OutputFile& file, std::string_view head, std::string_view rest) {
    fs::path written = file.target_;
    if (!file.isSpecial_) {
        written.replace_filename(fmt::format(".cubekit-{}-{}.tmp", getpid(), staged_.size()));
        staged_.emplace_back(written, &file);
    }
    std::ofstream stream(written, std::ios::binary);
    stream << head << rest;
    stream.close();
    if (!stream) {
        throw InputError("{}: {}", file.label_, std::strerror(errno));
    }
}

void StagedFiles::Commit() const {
    for (const auto& [written, file] : staged_) {
        std::error_code error;
        if (const fs::file_status old = fs::status(file->target_, error); fs::exists(old)) {
            fs::permissions(written, old.permissions(), error);
        }
        if (fs::rename(written, file->target_, error); error) {
            throw InputError("{}: {}", file->label_, error.message());
        }
    }
}

}  // namespace cubekit::tool
