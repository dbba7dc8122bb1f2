#include "tools/cubekit-cc/driver.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <system_error>

#include "tools/cubekit-cc/rewriter.hpp"

namespace cubekit::cc {
namespace {

namespace fs = std::filesystem;
using Goal = CommandLine::Goal;

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class TemporaryFolder {
public:
    TemporaryFolder() : path_((fs::temp_directory_path() / "cubekit-cc-XXXXXX").string()) {
        if (mkdtemp(path_.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
        }
    }

    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    std::string NewFile(const char* extension) { return path_ + "/" + std::to_string(files_++) + extension; }

private:
    std::string path_;
    int files_ = 0;
};

/// The headers and the compiled backend: beside an installed program, or else where it was built.
struct Installation {
    Installation() {
        const fs::path bin = fs::read_symlink("/proc/self/exe").parent_path();
        const bool isInstalled = fs::exists(bin / CUBEKIT_BIN_TO_INCLUDE / "cubekit/cubekit.hpp");
        include = isInstalled ? (bin / CUBEKIT_BIN_TO_INCLUDE).lexically_normal().string() : CUBEKIT_BUILT_INCLUDE;
        backend = isInstalled ? (bin / CUBEKIT_BIN_TO_BACKEND).lexically_normal().string() : CUBEKIT_BUILT_BACKEND;
    }

    std::string include;
    std::string backend;
};

/// CUBEKIT_CXX may hold several words, as in "ccache g++".
Words Compiler() {
    const char* given = std::getenv("CUBEKIT_CXX");
    std::istringstream text(given != nullptr ? given : "");
    const Words words{std::istream_iterator<std::string>(text), {}};
    return !words.empty() ? words : Words{fs::exists(CUBEKIT_BUILT_WITH) ? CUBEKIT_BUILT_WITH : "c++"};
}

class Builder {
public:
    explicit Builder(const CommandLine& line) : line_(line) {}

    bool Run() {
        Words linked;
        for (const CommandLine::Input& input : line_.inputs) {
            const std::string output = input.isSource ? OutputOf(input.text) : input.text;
            // One pass serves both kinds of core, since g_coreType is read at run time.
            if (input.isSource && !CompilePass(input.text, {}, output)) {
                return false;
            }
            linked.push_back(output);
        }
        return line_.goal != Goal::Link ||
               Call(Words{CUBEKIT_BACKEND_LINK_FLAGS} + linked +
                    Words{installation_.backend, "-o", line_.output.empty() ? "a.out" : line_.output});
    }

private:
    std::string OutputOf(const std::string& source) {
        if (line_.goal == Goal::Link) {
            return folder_.NewFile(".o");
        }
        return line_.output.empty() && line_.goal >= Goal::Assemble
                   ? fs::path(source).stem().string() + (line_.goal == Goal::Assemble ? ".s" : ".o")
                   : line_.output;
    }

    /// Rewriting comes after the preprocessor, so that it reaches headers and macros, and edits no file. A pass is a
    /// set of macros over one source.
    bool CompilePass(const std::string& source, const Words& passMacros, const std::string& output) {
        const Words preprocess =
            Words{"-E", "-x", "c++", source} + Macros() + passMacros + line_.preprocessorFlags +
            Words{"-isystem", installation_.include + "/cubekit/ascendc", "-isystem", installation_.include};
        const Words toOutput = output.empty() ? Words{} : Words{"-o", output};
        if (line_.goal == Goal::Preprocess) {
            return Call(preprocess + toOutput);
        }
        const std::string text = folder_.NewFile(".ii");
        if (!Call(preprocess + DependencyFlags(source, output) + Words{"-o", text})) {
            return false;
        }
        std::ostringstream preprocessed;
        preprocessed << std::ifstream(text).rdbuf();
        if (!(std::ofstream(text) << Rewrite(preprocessed.str(), line_.npuArch) << std::flush)) {
            throw std::system_error(errno, std::generic_category(), "cannot write " + text);
        }
        const char* step = line_.goal == Goal::CheckSyntax ? "-fsyntax-only"
                           : line_.goal == Goal::Assemble  ? "-S"
                                                           : "-c";
        // The device compiler accepts narrowing in braces, and pragmas that a host compiler does not know.
        return Call(Words{step, "-Wno-narrowing", "-Wno-unknown-pragmas", "-fno-strict-aliasing", text} + toOutput);
    }

    Words Macros() const {
        return {"-D__CCE__",
                "-DCUBEKIT_CC",
                "-DCUBEKIT_HOST_BACKEND",
                "-DCUBEKIT_COMPILED_BACKEND",
                "-D__NPU_ARCH__=" + std::to_string(line_.npuArch),
                std::string("-DCUBEKIT_AUTO_SYNC=") + (line_.autoSync ? "1" : "0"),
                "-include",
                "cubekit/ascendc/emulated/prelude.hpp"};
    }

    /// Left to itself, the preprocessor would name the dependency file and its target after the temporary file.
    Words DependencyFlags(const std::string& source, const std::string& output) const {
        const auto has = [&](const char* prefix) {
            return std::any_of(line_.preprocessorFlags.begin(), line_.preprocessorFlags.end(),
                               [&](const std::string& flag) { return flag.rfind(prefix, 0) == 0; });
        };
        if (!has("-MD") && !has("-MMD")) {
            return {};
        }
        const std::string target = line_.goal != Goal::Link ? output
                                   : line_.output.empty()   ? fs::path(source).stem().string()
                                                            : line_.output;
        return (has("-MF") ? Words{} : Words{"-MF", fs::path(target).replace_extension(".d").string()}) +
               (has("-MT") || has("-MQ") ? Words{} : Words{"-MQ", target});
    }

    bool Call(const Words& step) const {
        Words words = Compiler() + Words{"-std=c++17", "-pthread"} + line_.commonFlags + step;
        std::vector<char*> argv;
        for (std::string& word : words) {
            argv.push_back(word.data());
            std::cerr << (line_.isVerbose ? word + (&word == &words.back() ? "\n" : " ") : "");
        }
        argv.push_back(nullptr);
        pid_t child = 0;
        if (const int error = posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ); error != 0) {
            throw std::system_error(error, std::generic_category(),
                                    "cannot run the compiler '" + words[0] + "' (CUBEKIT_CXX names another)");
        }
        int status = 0;
        return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
    }

    const CommandLine& line_;
    Installation installation_;
    TemporaryFolder folder_;
};

}  // namespace

int Build(const CommandLine& line) { return Builder(line).Run() ? 0 : 1; }

}  // namespace cubekit::cc
