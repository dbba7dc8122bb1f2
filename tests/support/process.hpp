// For tests of programs: a temporary folder, and running a program in it.
#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

namespace cubekit::test {

/// A new, empty folder, removed with its contents at the end of the scope.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::string pattern = (std::filesystem::temp_directory_path() / "cubekit-test-XXXXXX").string();
        if (mkdtemp(pattern.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), pattern);
        }
        path_ = pattern;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& Path() const { return path_; }

    void Write(const std::string& name, const std::string& bytes) const {
        std::ofstream(path_ / name, std::ios::binary) << bytes;
    }

    /// Empty if there is no such file.
    std::string Read(const std::string& name) const {
        std::ostringstream bytes;
        bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
        return bytes.str();
    }

    std::set<std::string> Names() const {
        std::set<std::string> names;
        for (const auto& entry : std::filesystem::directory_iterator(path_)) {
            names.insert(entry.path().filename().string());
        }
        return names;
    }

private:
    std::filesystem::path path_;
};

struct ProcessResult {
    int status;  ///< As in a shell: 128 plus the number of a fatal signal, or 127 if the program did not start.
    std::string out;
    std::string err;
};

/// Runs the program at the path `command[0]` in `folder`, with no shell, and waits for it.
inline ProcessResult RunProcess(std::vector<std::string> command, const std::filesystem::path& folder = ".") {
    // Files, unlike pipes, cannot fill up and block the program.
    const TemporaryFolder streams;
    const std::filesystem::path out = streams.Path() / "out";
    const std::filesystem::path err = streams.Path() / "err";
    std::vector<char*> arguments(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) {
        arguments[i] = command[i].data();
    }
    const pid_t child = fork();
    if (child == 0) {
        if (dup2(creat(out.c_str(), 0600), STDOUT_FILENO) >= 0 && dup2(creat(err.c_str(), 0600), STDERR_FILENO) >= 0 &&
            chdir(folder.c_str()) == 0) {
            execv(arguments[0], arguments.data());
        }
        _exit(127);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        throw std::system_error(errno, std::generic_category(), command[0]);
    }
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.Read("out"), streams.Read("err")};
}

}  // namespace cubekit::test
