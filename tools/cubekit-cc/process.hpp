// Running other programs, and the files that they work on.
#pragma once

#include <string>
#include <vector>

namespace cubekit::cc {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// Its members throw std::system_error.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::string& Path() const { return path_; }
    std::string NewFile(const char* extension) { return path_ + "/" + std::to_string(files_++) + extension; }
    /// A file elsewhere, which is removed with the folder.
    std::string Adopt(const std::string& path) { return adopted_.emplace_back(path); }

private:
    Words adopted_;
    std::string path_;
    int files_ = 0;
};

/// Empty if it cannot be read.
std::string ReadFile(const std::string& path);
/// Throws std::system_error.
void WriteFile(const std::string& path, const std::string& text);

/// The first of these programs that is on the PATH, or empty.
std::string FindProgram(const Words& names);

/// True if it exits with 0. With `log`, all that it prints is added to that file. Throws std::system_error, with
/// `hint`, if it cannot be started.
bool RunProgram(Words command, bool isVerbose, const std::string& log, const char* hint);

}  // namespace cubekit::cc
