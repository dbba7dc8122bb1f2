#include "tools/cubekit/staged_files.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>

#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

namespace fs = std::filesystem;

/// Also follows a link to a file that is not there yet, so that writing does not replace the link.
fs::path Resolve(fs::path path, std::error_code& error) {
    while (fs::is_symlink(path, error) && fs::status(path, error).type() == fs::file_type::not_found) {
        path = path.parent_path() / fs::read_symlink(path);
    }
    return fs::weakly_canonical(fs::absolute(path), error);
}

/// The temporary files, in a list that a signal's handler can walk at any time.
struct Temporary {
    std::string path;
    std::unique_ptr<const Temporary> next;
};
std::atomic<const Temporary*> temporaries{nullptr};

void RemoveTemporaries() {
    for (const Temporary* file = temporaries; file != nullptr; file = file->next.get()) {
        unlink(file->path.c_str());
    }
}

void RemoveTemporariesAndEnd(int signal) {
    RemoveTemporaries();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace

OutputFile::OutputFile(const std::string& flag, const std::string& path) : label_(flag + " " + path), name_(path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    isSpecial_ = fs::is_other(status);
    target_ = isSpecial_ ? fs::path(path) : Resolve(path, error);
    if (fs::is_directory(status) || !target_.has_filename()) {
        throw InputError("{}: {}", label_, error ? error.message() : "it names a folder");
    }
    if ((fs::exists(status) && access(target_.c_str(), W_OK) != 0) ||
        (!isSpecial_ && access((target_.parent_path() / "").c_str(), W_OK) != 0)) {
        throw InputError("{}: {}", label_, std::strerror(errno));
    }
}

OutputFile OutputFile::ForArray(const std::string& flag, const std::string& path) {
    if (ForeignFormatOf(path) != nullptr || ExtensionOf(path) == ".safetensors") {
        throw InputError("{} {}: cubekit writes .npy or raw files, not {}", flag, path, ExtensionOf(path));
    }
    return {flag, path};
}

void OutputFile::ExpectApartFrom(const std::string& flag, const std::string& path) const {
    if (std::error_code error; !isSpecial_ && !path.empty() && Resolve(FileOfInput(path), error) == target_) {
        throw InputError("{} would overwrite a file which {} names too", label_, flag);
    }
}

bool OutputFile::IsNpy() const { return ExtensionOf(name_) == ".npy"; }

StagedFiles::StagedFiles() {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ}) {
        struct sigaction old {};
        if (sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL) {
            std::signal(signal, RemoveTemporariesAndEnd);
            handled_.push_back(signal);
        }
    }
}

StagedFiles::~StagedFiles() {
    RemoveTemporaries();
    for (const int signal : handled_) {
        std::signal(signal, SIG_DFL);
    }
    delete temporaries.exchange(nullptr);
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
        temporaries = new Temporary{written, std::unique_ptr<const Temporary>(temporaries.load())};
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
