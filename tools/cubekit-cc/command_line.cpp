#include "tools/cubekit-cc/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "tools/cubekit-cc/target.hpp"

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

uint32_t NpuArchNamed(const std::string& name) {
    for (const Target& target : Targets()) {
        if (target.Name() == name) {
            return target.npuArch;
        }
    }
    throw std::invalid_argument("--npu-arch takes dav-2201, dav-2002 or dav-3510, not '" + name + "'");
}

uint64_t KeyIn(const std::string& text) {
    uint64_t key = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), key);
    if (error != std::errc{} || end != text.data() + text.size()) {
        throw std::invalid_argument("--tiling-key takes a whole number of up to 64 bits, not '" + text + "'");
    }
    return key;
}

/// All that is emulated of these is in the backend. cmake/asc/ASCConfig.cmake.in has the same list.
bool IsCannLibrary(std::string_view name) {
    return IsAnyOf(name, {"acl_rt", "ascend_dump", "ascend_hal", "ascendalog", "ascendc_runtime", "ascendcl", "c_sec",
                          "error_manager", "graph_base", "mmpa", "nnopbase", "platform", "profapi", "register",
                          "runtime", "tiling_api", "unified_dlog"});
}

/// A response file's words, by the compilers' rules for quotes and backslashes.
Words WordsIn(const std::string& text) {
    Words words;
    bool isInWord = false;
    char quote = '\0';
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quote == '\0' && std::isspace(static_cast<unsigned char>(c)) != 0) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true)) {
            words.emplace_back();
        }
        if (c == '\\' && i + 1 < text.size()) {
            words.back() += text[++i];
        } else if (quote == '\0' && (c == '"' || c == '\'')) {
            quote = c;
        } else if (c == quote) {
            quote = '\0';
        } else {
            words.back() += c;
        }
    }
    return words;
}

Words WithResponseFiles(const Words& arguments, int depth = 0) {
    constexpr int kMaxDepth = 16;
    Words words;
    for (const std::string& word : arguments) {
        if (word.empty() || word[0] != '@') {
            words.push_back(word);
        } else if (depth == kMaxDepth || !std::filesystem::is_regular_file(word.substr(1))) {
            throw std::invalid_argument("the response file '" + word.substr(1) +
                                        (depth == kMaxDepth ? "' names itself" : "' does not exist"));
        } else {
            const std::string text = ReadFile(word.substr(1));
            const std::string byteOrderMark = "\xef\xbb\xbf";
            const size_t start = text.rfind(byteOrderMark, 0) == 0 ? byteOrderMark.size() : 0;
            words = words + WithResponseFiles(WordsIn(text.substr(start)), depth + 1);
        }
    }
    return words;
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
            ChooseArchitecture();
            ChooseAutoSync();
            CheckInputs();
        }
        if (line_.instruments) {  // It needs the table of lines.
            Words& flags = line_.commonFlags;
            flags.erase(std::remove(flags.begin(), flags.end(), "-g0"), flags.end());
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
            {"--host", &CommandLine::isForHost},
            {"--prefer-clang", &CommandLine::prefersClang},
            {"--device-rules", &CommandLine::checksDeviceRules},
            {"--instrument", &CommandLine::instruments},
            {"--launchers", &CommandLine::hasLaunchers}};
        if (goals.count(word) != 0) {
            line_.goal = std::min(line_.goal, goals.at(word));
        } else if (switches.count(word) != 0) {
            line_.*switches.at(word) = true;
        } else if (StartsWithAny(word, {"--npu-arch"})) {
            line_.npuArch = NpuArchNamed(ValueOf("--npu-arch"));
            hasNpuArch_ = true;
        } else if (StartsWithAny(word, {"--cce-aicore-arch="})) {
            cceArch_ = word.substr(word.find('=') + 1);
        } else if (word == "--cce-auto-sync" || StartsWithAny(word, {"--cce-auto-sync="})) {
            givenAutoSync_ =
                word == "--cce-auto-sync" || IsFirstChoice("--cce-auto-sync", ValueOf("--cce-auto-sync"), "on", "off");
        } else if (StartsWithAny(word, {"--launch-headers"})) {
            line_.goal = std::min(line_.goal, Goal::LaunchHeaders);
            line_.output = ValueOf("--launch-headers");
        } else if (word == "--export-kernels" || StartsWithAny(word, {"--export="})) {
            Words& instances = line_.exports ? *line_.exports : line_.exports.emplace();
            if (word != "--export-kernels") {
                instances.push_back(ValueOf("--export"));
            }
        } else if (StartsWithAny(word, {"--tiling-header"})) {
            line_.tilingHeaders.push_back(ValueOf("--tiling-header"));
        } else if (StartsWithAny(word, {"--tiling-key"})) {
            line_.tilingKey = std::to_string(KeyIn(ValueOf("--tiling-key"))) + "UL";
            line_.preprocessorFlags.push_back("-DCUBEKIT_TILING_KEY=" + line_.tilingKey);
        } else if (word == "--cce-disable-vf-stack-reserved-ubuf") {
            line_.preprocessorFlags.emplace_back("-D__ASC_DISABLE_VF_STACK_RESERVED__");
        } else if (word == "--cce-disable-asc-reserved-ubuf") {
            line_.preprocessorFlags.emplace_back("-D__ASC_DISABLE_RESERVED_UBUF__");
        } else if (word == "--enable-simt") {
            throw std::invalid_argument(
                "--enable-simt: SIMT is not emulated; cubekit runs only the SIMD mode of the vector core");
        } else if (word == "--asc-aicore-lang") {
            language_ = "asc";
            languageOfAll_ = "asc";
        } else if (word == "--cce-aicore-lang") {
            languageOfAll_ = "cce";
        } else if (word == "-mllvm" && at_ + 1 < arguments_.size() && StartsWithAny(arguments_[at_ + 1], {"-cce-"})) {
            ++at_;
        } else if (StartsWithAny(word, {"--cce-", "--run-mode=", "--sanitizer", "-Xhost-", "-Xaicore-",
                                        "-forward-options-to-host-compiler"})) {
            return true;  // These steer the device's code generation, or say which of its passes a flag is for.
        } else if (StartsWithAny(word, {"-o"})) {
            line_.output = ValueOf("-o");
        } else if (StartsWithAny(word, {"-x"})) {
            const std::string language = ValueOf("-x");
            if (!IsAnyOf(language, {"asc", "cce", "c++", "none"})) {
                throw std::invalid_argument("-x takes asc, cce, c++ or none, not '" + language + "'");
            }
            language_ = language == "none" ? "" : language;
            isLanguageUsed_ = false;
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
        if (StartsWithAny(word, {"-l"}) && IsCannLibrary(words.size() == 2 ? words[1] : word.substr(2))) {
            return;
        }
        line_.hidesWarnings = line_.hidesWarnings || word == "-w";
        line_.failsOnWarnings = word == "-Werror" || (line_.failsOnWarnings && word != "-Wno-error");
        line_.hasDebugInfo = line_.hasDebugInfo || StartsWithAny(word, {"-g"});
        line_.hasCoverage =
            line_.hasCoverage || IsAnyOf(word, {"--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"});
        for (const std::string& part : words) {
            // The preprocessor's output is UTF-8 already.
            if (StartsWithAny(word, {"-I", "-D", "-U", "-i", "-M", "-finput-charset"})) {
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
        if (extension == ".aicpu") {
            throw std::invalid_argument("'" + path + "' is for the AI CPU, which is not emulated");
        }
        line_.inputs.push_back({path, !language_.empty() || IsAnyOf(extension, {".asc", ".ASC", ".cce", ".CCE", ".cpp",
                                                                                ".CPP", ".cc", ".cxx", ".c++", ".C"})});
        languages_.emplace(line_.inputs.size() - 1, language_);
        isLanguageUsed_ = true;
    }

    /// The older flag names a core, where --npu-arch names a chip's architecture.
    void ChooseArchitecture() {
        if (hasNpuArch_ || cceArch_.empty()) {
            return;
        }
        for (const Target& target : Targets()) {
            if (std::count(target.coreNames.begin(), target.coreNames.end(), cceArch_) != 0) {
                line_.npuArch = target.npuArch;
                return;
            }
        }
        line_.warnings.push_back(
            "--cce-aicore-arch=" + cceArch_ +
            " is not emulated, so this builds for dav-c220; the other choices are dav-m200 and dav-c310");
    }

    /// The device compiler has automatic synchronisation by default for ASC, and not for its older language, CCE.
    void ChooseAutoSync() {
        for (const auto& [index, language] : languages_) {
            CommandLine::Input& input = line_.inputs[index];
            if (givenAutoSync_) {
                input.autoSync = *givenAutoSync_ ? AutoSync::On : AutoSync::Off;
            } else if (IsCce(input.text, language)) {
                input.autoSync = AutoSync::NotAskedFor;
            }
        }
    }

    bool IsCce(const std::string& path, const std::string& givenLanguage) const {
        // An -x after the last file can only be meant for those before it.
        for (const std::string& language : {givenLanguage, languageOfAll_, isLanguageUsed_ ? "" : language_}) {
            if (IsAnyOf(language, {"asc", "cce"})) {
                return language == "cce";
            }
        }
        const std::string extension = std::filesystem::path(path).extension().string();
        return IsAnyOf(extension, {".cce", ".CCE"}) ||
               (!IsAnyOf(extension, {".asc", ".ASC"}) && !cceArch_.empty() && !hasNpuArch_);
    }

    void CheckInputs() const {
        const auto sources =
            std::count_if(line_.inputs.begin(), line_.inputs.end(), [](const auto& input) { return input.isSource; });
        const bool links = line_.goal == CommandLine::Goal::Link;
        if (links ? languages_.empty() : sources == 0) {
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
    std::string language_;  ///< What -x says of the files that follow, or empty.
    bool isLanguageUsed_ = false;
    std::string languageOfAll_;                ///< What --asc-aicore-lang or --cce-aicore-lang says of all files.
    std::map<size_t, std::string> languages_;  ///< Of the inputs that are files, by their index.
    std::string cceArch_;
    bool hasNpuArch_ = false;
    std::optional<bool> givenAutoSync_;
    CommandLine line_;
};

}  // namespace

bool CommandLine::Defines(const std::string& macro) const {
    return std::any_of(preprocessorFlags.begin(), preprocessorFlags.end(), [&](const std::string& flag) {
        const std::string name = flag.substr(0, flag.find('='));
        return name == macro || name == "-D" + macro;
    });
}

CommandLine Parse(const Words& arguments) { return Parser(WithResponseFiles(arguments)).Run(); }

}  // namespace cubekit::cc
