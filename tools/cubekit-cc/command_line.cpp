#include "tools/cubekit-cc/command_line.hpp"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string_view>

namespace cubekit::cc {
namespace {

using Names = std::initializer_list<std::string_view>;

bool IsAnyOf(std::string_view word, Names names) { return std::find(names.begin(), names.end(), word) != names.end(); }

bool StartsWithAny(std::string_view word, Names prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return word.substr(0, prefix.size()) == prefix; });
}

/// The value of one of the device compiler's flags, which must be one of two. True for the first.
bool IsFirstChoice(const std::string& flag, const std::string& value, const std::string& first,
                   const std::string& second) {
    if (value != first && value != second) {
        throw std::invalid_argument(flag + " takes " + first + " or " + second + ", not '" + value + "'");
    }
    return value == first;
}

class Parser {
public:
    explicit Parser(const Words& arguments) : arguments_(arguments) {}

    CommandLine Run() {
        for (; at_ < arguments_.size(); ++at_) {
            const std::string& word = arguments_[at_];
            if (word.empty() || word[0] != '-') {
                AddFile(word);
            } else if (!TakeOwnFlag(word)) {
                PassFlag(word);
            }
        }
        if (line_.goal > CommandLine::Goal::Version) {
            CheckInputs();
        }
        return line_;
    }

private:
    /// Joined to the flag, perhaps by '=', or else the next word.
    std::string ValueOf(const std::string& flag) {
        const std::string& word = arguments_[at_];
        if (word.size() > flag.size()) {
            return word.substr(flag.size() + (flag[1] == '-' && word[flag.size()] == '=' ? 1 : 0));
        }
        if (++at_ == arguments_.size()) {
            throw std::invalid_argument(flag + " needs a value");
        }
        return arguments_[at_];
    }

    bool TakeOwnFlag(const std::string& word) {
        using Goal = CommandLine::Goal;
        static const std::map<std::string, Goal> goals{{"--help", Goal::Help},   {"--version", Goal::Version},
                                                       {"-E", Goal::Preprocess}, {"-S", Goal::Assemble},
                                                       {"-c", Goal::Compile},    {"-fsyntax-only", Goal::CheckSyntax}};
        static const std::map<std::string, bool CommandLine::*> switches{
            {"-v", &CommandLine::isVerbose},
            {"-dc", &CommandLine::linksDeviceCode},
            {"--two-passes", &CommandLine::forcesTwoPasses},
            {"--launchers", &CommandLine::hasLaunchers}};
        if (goals.count(word) != 0) {
            line_.goal = std::min(line_.goal, goals.at(word));
        } else if (switches.count(word) != 0) {
            line_.*switches.at(word) = true;
        } else if (StartsWithAny(word, {"--npu-arch"})) {
            line_.npuArch = IsFirstChoice("--npu-arch", ValueOf("--npu-arch"), "dav-2201", "dav-2002") ? 2201 : 2002;
        } else if (StartsWithAny(word, {"--cce-auto-sync"})) {
            line_.autoSync =
                word == "--cce-auto-sync" || IsFirstChoice("--cce-auto-sync", ValueOf("--cce-auto-sync"), "on", "off");
        } else if (StartsWithAny(word, {"--launch-headers"})) {
            line_.goal = std::min(line_.goal, Goal::LaunchHeaders);
            line_.output = ValueOf("--launch-headers");
        } else if (StartsWithAny(word, {"--tiling-header"})) {
            line_.preprocessorFlags =
                line_.preprocessorFlags +
                Words{"-include", ValueOf("--tiling-header"), "-include", "cubekit/ascendc/emulated/tiling_names.hpp"};
        } else if (word == "--asc-aicore-lang") {
            areAllSources_ = true;
        } else if (word == "-mllvm" && at_ + 1 < arguments_.size() && StartsWithAny(arguments_[at_ + 1], {"-cce-"})) {
            ++at_;
        } else if (StartsWithAny(
                       word, {"--cce-", "--run-mode=", "-Xhost-", "-Xaicore-", "-forward-options-to-host-compiler"})) {
            return true;  // These steer the device's code generation, or say which of its passes a flag is for.
        } else if (StartsWithAny(word, {"-o"})) {
            line_.output = ValueOf("-o");
        } else if (StartsWithAny(word, {"-x"})) {
            const std::string language = ValueOf("-x");
            if (!IsAnyOf(language, {"asc", "cce", "c++", "none"})) {
                throw std::invalid_argument("-x takes asc, cce, c++ or none, not '" + language + "'");
            }
            areAllSources_ = language != "none";
        } else {
            return false;
        }
        return true;
    }

    void PassFlag(const std::string& word) {
        Words words{word};
        if (IsAnyOf(word, {"-I", "-D", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-MF", "-MT",
                           "-MQ", "-L", "-l", "-Xlinker", "-Xclang", "-mllvm", "--param", "-target", "--sysroot"})) {
            words.push_back(ValueOf(word));
        }
        if (IsAnyOf(word, {"-M", "-MM"})) {
            line_.goal = std::min(line_.goal, CommandLine::Goal::Preprocess);
        }
        for (const std::string& part : words) {
            if (StartsWithAny(word, {"-I", "-D", "-U", "-i", "-M"})) {
                line_.preprocessorFlags.push_back(part);
            } else if (StartsWithAny(word, {"-L", "-l", "-Wl,", "-Xlinker", "-shared", "-static", "-rdynamic", "-pie",
                                            "-no-pie", "-fuse-ld"})) {
                line_.inputs.push_back({part, false});
            } else {
                line_.commonFlags.push_back(part);
            }
        }
    }

    void AddFile(const std::string& path) {
        if (!std::filesystem::is_regular_file(path)) {
            throw std::invalid_argument("'" + path + "' is not a file");
        }
        const std::string extension = std::filesystem::path(path).extension().string();
        line_.inputs.push_back(
            {path, areAllSources_ || IsAnyOf(extension, {".asc", ".cce", ".cpp", ".cc", ".cxx", ".C"})});
        hasFile_ = true;
    }

    void CheckInputs() const {
        const auto sources =
            std::count_if(line_.inputs.begin(), line_.inputs.end(), [](const auto& input) { return input.isSource; });
        const bool links = line_.goal == CommandLine::Goal::Link;
        if (links ? !hasFile_ : sources == 0) {
            throw std::invalid_argument("no input files; try: cubekit-cc app.asc -o app");
        }
        if (!links && line_.goal != CommandLine::Goal::LaunchHeaders && sources > 1 && !line_.output.empty()) {
            throw std::invalid_argument("-o names one file, but -c, -S and -E make one for each source");
        }
        for (const CommandLine::Input& input : line_.inputs) {
            if (std::error_code ignored; std::filesystem::equivalent(input.text, line_.output, ignored)) {
                throw std::invalid_argument("the output would overwrite the input '" + input.text + "'");
            }
        }
    }

    const Words& arguments_;
    size_t at_ = 0;
    bool areAllSources_ = false;
    bool hasFile_ = false;
    CommandLine line_;
};

}  // namespace

CommandLine Parse(const Words& arguments) { return Parser(arguments).Run(); }

}  // namespace cubekit::cc
