#include "tools/cubekit-cc/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

namespace cubekit::cc {

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

TemporaryFolder::TemporaryFolder() : path_((std::filesystem::temp_directory_path() / "cubekit-cc-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    for (const std::string& file : adopted_) {
        std::filesystem::remove(file, ignored);
    }
}

std::string ReadFile(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

void WriteFile(const std::string& path, const std::string& text) {
    if (!(std::ofstream(path) << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
}

std::string FindProgram(const Words& names) {
    const char* path = std::getenv("PATH");
    for (const std::string& name : names) {
        std::istringstream folders(path != nullptr ? path : "");
        for (std::string folder; std::getline(folders, folder, ':');) {
            if (std::string file = (std::filesystem::path(folder) / name).string(); access(file.c_str(), X_OK) == 0) {
                return file;
            }
        }
    }
    return "";
}

bool RunProgram(Words command, bool isVerbose, const std::string& log, const char* hint) {
    std::vector<char*> argv;
    for (std::string& word : command) {
        argv.push_back(word.data());
        std::cerr << (isVerbose ? word + (&word == &command.back() ? "\n" : " ") : "");
    }
    argv.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!log.empty()) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot run '" + command[0] + "' (" + hint + ")");
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace cubekit::cc
