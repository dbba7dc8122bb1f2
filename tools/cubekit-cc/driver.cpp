#include "tools/cubekit-cc/driver.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "tools/cubekit-cc/dependency_rules.hpp"
#include "tools/cubekit-cc/device_rules.hpp"
#include "tools/cubekit-cc/dropped_launches.hpp"
#include "tools/cubekit-cc/installation.hpp"
#include "tools/cubekit-cc/merge.hpp"
#include "tools/cubekit-cc/rewriter.hpp"
#include "tools/cubekit-cc/source_needs.hpp"
#include "tools/cubekit-cc/target.hpp"
#include "tools/cubekit-cc/tiling_header.hpp"

namespace cubekit::cc {
namespace {

namespace fs = std::filesystem;
using Goal = CommandLine::Goal;

/// CUBEKIT_CXX may hold several words, as in "ccache g++".
Words GivenCompiler() {
    const char* given = std::getenv("CUBEKIT_CXX");
    std::istringstream text(given != nullptr ? given : "");
    return {std::istream_iterator<std::string>(text), {}};
}

Words UsualCompiler() {
    const Words given = GivenCompiler();
    return !given.empty() ? given : Words{fs::exists(CUBEKIT_BUILT_WITH) ? CUBEKIT_BUILT_WITH : "c++"};
}

std::string FindClang() {
    constexpr int kNewest = 24;
    constexpr int kOldest = 14;
    Words names{"clang++"};
    for (int version = kNewest; version >= kOldest; --version) {
        names.push_back("clang++-" + std::to_string(version));
    }
    return FindProgram(names);
}

/// One way to compile a source.
struct Attempt {
    Words compiler;
    bool isClang = false;
    bool hasConstantCoreType = false;
    Words macros{};
    Words headers{};    ///< Flags that bring the tiling structs.
    std::string log{};  ///< If another attempt may follow, this one's messages are kept here.
};

Words CubeMacros(const Target& target) { return {"-D__DAV_CUBE__", "-D__DAV_C" + target.Core() + "_CUBE__"}; }
Words VectorMacros(const Target& target) { return {"-D__DAV_VEC__", "-D__DAV_C" + target.Core() + "_VEC__"}; }
Words CoupledMacros() { return {"-DCUBEKIT_CORE_TYPE=0", "-D__DAV_M200__"}; }

bool IsStrict() {
    const char* level = std::getenv("CUBEKIT_CHECK");
    return level != nullptr && std::string(level) == "strict";
}

class Builder {
public:
    explicit Builder(const CommandLine& line) : line_(line) {
        if (line_.checksDeviceRules) {
            rules_ = installation_.RequirePlugin("cubekit_device_rules", "--device-rules");
        } else if (IsStrict()) {
            rules_ = installation_.FindPlugin("cubekit_device_rules");
        }
        if (line_.instruments) {
            instrument_ = installation_.RequirePlugin("cubekit_instrument", "--instrument");
        }
    }

    bool Run() {
        for (const std::string& warning : line_.hidesWarnings ? Words{} : line_.warnings) {
            std::cerr << "cubekit-cc: warning: " << warning << "\n";
        }
        if (line_.goal == Goal::LaunchHeaders) {
            return WriteLaunchHeaders(line_.output);
        }
        // Built in one command, a program's files find the headers of each other's kernels.
        hasLaunchers_ = line_.hasLaunchers;
        if (line_.goal == Goal::Link && std::any_of(line_.inputs.begin(), line_.inputs.end(), [&](const auto& input) {
                return input.isSource && !line_.isForHost && Survey(input.text).second.lacksLaunchHeader;
            })) {
            if (!WriteLaunchHeaders(folder_.Path())) {
                return false;
            }
            hasLaunchers_ = true;
            surveys_.clear();
        }
        Words linked;
        for (const CommandLine::Input& input : line_.inputs) {
            const std::string output = input.isSource ? OutputOf(input.text) : input.text;
            if (input.isSource && !Compile(input.text, output)) {
                return false;
            }
            linked.push_back(output);
        }
        return line_.goal != Goal::Link ||
               Call({UsualCompiler()},
                    Words{CUBEKIT_BACKEND_LINK_FLAGS} + linked +
                        Words{installation_.backend, "-Wl,--export-dynamic-symbol=*cubekit_emu_thread*", "-o",
                              line_.output.empty() ? "a.out" : line_.output});
    }

private:
    /// It is removed at the end. Under --coverage it lies at `stem`, where the notes and counts should.
    std::string NewObject(const std::string& stem) {
        return line_.hasCoverage ? folder_.Adopt(stem + ".o") : folder_.NewFile(".o");
    }

    std::string OutputOf(const std::string& source) {
        if (line_.goal == Goal::Link) {
            // The files of coverage are named after the object, and g++ names it thus.
            return NewObject((line_.output.empty() ? "a" : line_.output) + "-" + fs::path(source).stem().string());
        }
        return line_.output.empty() && line_.goal >= Goal::Assemble
                   ? fs::path(source).stem().string() + (line_.goal == Goal::Assemble ? ".s" : ".o")
                   : line_.output;
    }

    std::pair<Attempt, SourceNeeds> Survey(const std::string& source) {
        if (const auto known = surveys_.find(source); known != surveys_.end()) {
            return known->second;
        }
        const std::string clang = line_.prefersClang && GivenCompiler().empty() ? FindClang() : "";
        Attempt usual{clang.empty() ? UsualCompiler() : Words{clang}};
        if (instrument_) {  // The flag comes before the user's, so that -g prevails.
            usual.compiler = {instrument_->clang, "-gline-tables-only"};
        }
        // An #error may stand in the way of one pass. All that is wanted here is the files' names.
        const std::string survey = folder_.NewFile(".ii");
        RunProgram(usual.compiler + Words{"-std=c++17"} + line_.commonFlags + Preprocess(source, {}, {}, false),
                   line_.isVerbose, survey, kCompilerHint);
        const std::string surveyed = ReadFile(survey);
        const SourceNeeds needs = NeedsOf(surveyed, line_.preprocessorFlags);
        usual.isClang = surveyed.find("__cubekit_by_clang") != std::string::npos;
        usual.macros = needs.testsTypeMacros ? Words{"-include", "cubekit/ascendc/cubekit_type_macros.h"} : Words{};
        return surveys_[source] = {usual, needs};
    }

    bool WriteLaunchHeaders(const std::string& folder) {
        fs::create_directories(folder);
        DependencyRules rules(line_.preprocessorFlags);
        for (const CommandLine::Input& input : line_.inputs) {
            if (!input.isSource || Survey(input.text).second.lacksLaunchHeader) {
                continue;
            }
            const auto [usual, needs] = Survey(input.text);
            for (const Words& core : needs.testsCoreMacros ? std::vector{CubeMacros(target_), VectorMacros(target_)}
                                                           : std::vector<Words>(1)) {
                const std::string text = folder_.NewFile(".ii");
                if (!Call(usual,
                          Preprocess(input.text, usual.macros + core, TilingHeaders().back()) + Words{"-o", text})) {
                    return false;
                }
                rules.Gather();
                for (const KernelSignature& kernel :
                     Rewrite(ReadFile(text), {line_.npuArch, Pass::Only, LauncherOptions{}}).kernels) {
                    const std::string path = folder + "/aclrtlaunch_" + kernel.name + ".h";
                    if (!kernel.isTemplate && ReadFile(path) != LauncherHeader(kernel)) {
                        WriteFile(path, LauncherHeader(kernel));
                    }
                }
            }
        }
        return true;
    }

    /// One pass is the quickest, so that is tried first where it may do; and the usual compiler before clang.
    bool Compile(const std::string& source, const std::string& output) {
        const Words destination = output.empty() ? Words{} : Words{"-o", output};
        if (line_.isForHost) {
            const Words step{line_.goal == Goal::Preprocess ? "-E" : StepFlag(), "-x", "c++", source,
                             "-DCUBEKIT_COMPILED_BACKEND"};
            return Call({UsualCompiler()}, step + line_.preprocessorFlags + Headers() + destination);
        }
        const auto [usual, needs] = Survey(source);
        if (line_.goal == Goal::Preprocess) {
            return Call(usual, Preprocess(source, usual.macros, TilingHeaders().back()) + destination);
        }
        if (line_.linksDeviceCode && needs.testsCoreMacros) {
            std::cerr << source
                      << ": warning: where another file calls its device functions, they see no __DAV_ macro\n";
        }
        const bool needsTwo = needs.testsCoreMacros || line_.forcesTwoPasses;
        std::vector<Attempt> attempts;
        for (const bool isConstant : {false, true}) {
            if (isConstant ? needsTwo || needs.namesCoreType : !needsTwo) {
                attempts.push_back({usual.compiler, usual.isClang, isConstant, usual.macros});
            }
        }
        const std::string clang = usual.isClang || !GivenCompiler().empty() ? "" : FindClang();
        if (!clang.empty()) {
            attempts.push_back({{clang}, true, attempts.back().hasConstantCoreType, usual.macros});
        }
        const std::vector<Attempt> ways = std::exchange(attempts, {});
        for (const Words& headers : TilingHeaders()) {
            for (const Attempt& way : ways) {
                attempts.push_back(way);
                attempts.back().headers = headers;
            }
        }
        // The words cannot tell a high-level overload of a basic call, so the whole API is still tried after this.
        if (!needs.namesHighLevelApi) {
            attempts.insert(attempts.begin(), attempts.front())->macros.emplace_back("-DCUBEKIT_BASIC_API_ONLY");
        }
        for (Attempt& attempt : attempts) {
            attempt.log = &attempt != &attempts.back() ? folder_.NewFile(".log") : "";
            launches_.clear();
            const bool isDone = Try(attempt, source, output);
            const std::string messages = ReadFile(attempt.log);
            if (isDone || messages.find("-Werror") != std::string::npos) {
                std::cerr << messages;
                return isDone && Judge(attempt, source, output);
            }
        }
        if (!attempts.back().isClang) {
            std::cerr << "cubekit-cc: note: the device compiler is a clang, and accepts some code that g++ does not, "
                         "CATLASS among it; "
                      << (GivenCompiler().empty() ? "no clang++ was found on the PATH\n"
                                                  : "set CUBEKIT_CXX to clang++, or unset it\n");
        }
        return false;
    }

    /// Looks for what compiles here, and would not build or not run on a card. `attempt` is the one that compiled.
    bool Judge(const Attempt& attempt, const std::string& source, const std::string& output) {
        const bool keepsLaunches = KeepsLaunches(attempt, source);
        if (KeepsRules(attempt, source) && keepsLaunches) {
            return true;
        }
        if (line_.goal != Goal::CheckSyntax && fs::is_regular_file(output)) {  // Or make would take it as up to date.
            fs::remove(output);
        }
        return false;
    }

    bool KeepsLaunches(const Attempt& attempt, const std::string& source) {
        if (launches_.empty() || (line_.hidesWarnings && !IsStrict())) {
            return true;
        }
        const std::string header = folder_.NewFile(".h");
        const std::string text = folder_.NewFile(".ii");
        WriteFile(header, HostPassHeader(line_));
        Attempt quiet = attempt;
        quiet.log = folder_.NewFile(".log");
        // What only the host's pass sees may include a header of the toolkit. Then there is no telling.
        if (!Call(quiet, Preprocess(source, Words{"-include", header} + attempt.macros, attempt.headers, false) +
                             Words{"-w", "-o", text})) {
            return true;
        }
        const auto kept = LaunchesIn(ReadFile(text));
        return !kept || ReportDroppedLaunches(launches_, *kept, IsStrict() || line_.failsOnWarnings);
    }

    bool KeepsRules(const Attempt& attempt, const std::string& source) {
        // Where the kind of core is a run-time value, one pass holds the code of both.
        std::vector<Words> passes(1);
        if (attempt.hasConstantCoreType && target_.hasHalves) {
            passes = {CubeMacros(target_) + Words{"-DCUBEKIT_CORE_TYPE=1"},
                      VectorMacros(target_) + Words{"-DCUBEKIT_CORE_TYPE=2"}};
        } else if (attempt.hasConstantCoreType) {
            passes.front() = CoupledMacros();
        }
        return !rules_ || std::all_of(passes.begin(), passes.end(), [&](const Words& macros) {
            return KeepsDeviceRules(*rules_, line_, Preprocess(source, attempt.macros + macros, attempt.headers, false),
                                    folder_);
        });
    }

    bool Try(const Attempt& attempt, const std::string& source, const std::string& output) {
        const Words dependencies = DependencyFlags(source, output);
        if (!attempt.hasConstantCoreType || !target_.hasHalves) {
            return CompilePass(attempt, source, Pass::Only,
                               (attempt.hasConstantCoreType ? CoupledMacros() : Words{}) + dependencies, output);
        }
        if (line_.goal == Goal::Assemble) {
            std::cerr << "cubekit-cc: error: -S cannot show '" << source << "', which does not compile in one pass\n";
            return false;
        }
        DependencyRules rules(line_.preprocessorFlags + dependencies);
        const std::string stem = fs::path(output).replace_extension().string();
        const Words objects{NewObject(stem + ".cube"), NewObject(stem + ".vector"), NewObject(stem + ".host")};
        const auto compile = [&](const Attempt& how, Pass pass, const Words& macros, const std::string& object) {
            const Words type{"-DCUBEKIT_HALVES",
                             pass == Pass::Vector ? "-DCUBEKIT_CORE_TYPE=2" : "-DCUBEKIT_CORE_TYPE=1"};
            const bool isDone = CompilePass(how, source, pass, type + macros + dependencies, object);
            if (isDone) {
                rules.Gather();
            }
            return isDone;
        };
        if (!compile(attempt, Pass::Cube, CubeMacros(target_), objects[0])) {
            return false;
        }
        const std::set<std::string> cubeKernels = lastKernels_;
        if (!compile(attempt, Pass::Vector, VectorMacros(target_), objects[1])) {
            return false;
        }
        std::set<std::string> allKernels = lastKernels_;
        allKernels.insert(cubeKernels.begin(), cubeKernels.end());
        // The device compiler's host pass skips device functions, so they may need a core's macros to compile. A whole
        // kernel may stand under those too.
        const Words host{"-DCUBEKIT_HOST_PASS"};
        const Words cores = allKernels == cubeKernels    ? CubeMacros(target_)
                            : allKernels == lastKernels_ ? VectorMacros(target_)
                                                         : CubeMacros(target_) + VectorMacros(target_);
        Attempt quiet = attempt;
        quiet.log = folder_.NewFile(".log");
        const bool isWhole =
            compile(quiet, Pass::Host, host, objects[2]) &&
            std::includes(lastKernels_.begin(), lastKernels_.end(), allKernels.begin(), allKernels.end());
        if (!isWhole && !compile(attempt, Pass::Host, host + cores, objects[2])) {
            return false;
        }
        return line_.goal == Goal::CheckSyntax ||
               MergePasses(objects[2], {objects[0], objects[1]}, output, folder_, line_.isVerbose, line_.hasCoverage);
    }

    /// Rewriting comes after the preprocessor, so that it reaches headers and macros, and edits no file.
    bool CompilePass(const Attempt& attempt, const std::string& source, Pass pass, const Words& flags,
                     const std::string& output) {
        const std::string text = folder_.NewFile(".ii");
        const Words exports = line_.exports ? Words{"-include", "cubekit/ascendc/emulated/export.hpp"} : Words{};
        if (!Call(attempt, Preprocess(source, exports + attempt.macros + flags, attempt.headers) + Words{"-o", text})) {
            return false;
        }
        const std::string preprocessed = ReadFile(text);
        if (Survey(source).second.namesDeviceMacros) {
            const std::vector<Launch> launches = LaunchesIn(preprocessed).value_or(std::vector<Launch>());
            launches_.insert(launches_.end(), launches.begin(), launches.end());
        }
        const LauncherOptions launchers{line_.Defines("HAVE_WORKSPACE"), line_.Defines("HAVE_TILING")};
        const Rewritten rewritten =
            Rewrite(preprocessed, {line_.npuArch, pass, hasLaunchers_ ? std::optional(launchers) : std::nullopt,
                                   line_.tilingKey, line_.exports});
        WriteFile(text, rewritten.text);
        lastKernels_.clear();
        for (const KernelSignature& kernel : rewritten.kernels) {
            lastKernels_.insert(kernel.name);
        }
        // The device compiler accepts narrowing in braces, and pragmas that a host compiler does not know.
        Words step{StepFlag(), "-Wno-narrowing", "-Wno-unknown-pragmas", "-fno-strict-aliasing", text};
        // CATLASS takes event ids from members that it never sets. On the chip any id will do, and here it has to be
        // valid.
        Words zeroes{"-Xclang", "-ftrivial-auto-var-init=zero"};
        if (instrument_) {  // It clears variables itself, and would take these stores for the user's.
            zeroes.clear();
            step = step + Words{"-fpass-plugin=" + instrument_->library, "-fno-discard-value-names"};
            // On its own this only marks where each variable's life begins, which clang otherwise leaves out at -O0.
            step = step + Words{"-Xclang", "-fsanitize-address-use-after-scope"};
        }
        if (pass != Pass::Only) {  // Merging works on machine code, and on ordinary symbols.
            step = step + Words{"-fno-lto"} + (attempt.isClang ? zeroes : Words{"-fno-gnu-unique"}) +
                   (pass == Pass::Host ? Words{"-w"} : Words{});
        }
        if (!attempt.log.empty()) {
            step =
                step + Words{"-Wfatal-errors"} + (isatty(STDERR_FILENO) != 0 ? Words{"-fdiagnostics-color"} : Words{});
        }
        if (!Call(attempt, step + (output.empty() ? Words{} : Words{"-o", output}))) {
            return false;
        }
        if (attempt.isClang && line_.hasDebugInfo && line_.goal >= Goal::Compile) {
            // clang's debug information may name a function's static constant that it never emits. As a weak symbol
            // that does not stop the link. The object of a link-time optimised build is left as it is.
            RunProgram({"objcopy", "--wildcard", "--weaken-symbol=_ZZ*", output}, line_.isVerbose,
                       folder_.NewFile(".log"), "it is part of binutils");
        }
        return true;
    }

    const char* StepFlag() const {
        return line_.goal == Goal::CheckSyntax ? "-fsyntax-only" : line_.goal == Goal::Assemble ? "-S" : "-c";
    }

    Words Headers() const {
        return {"-isystem", installation_.include + "/cubekit/ascendc",
                "-isystem", installation_.aliases,
                "-isystem", installation_.include};
    }

    /// The ways to bring the tiling structs. The whole header comes first, as a program may use its classes on the
    /// host.
    const std::vector<Words>& TilingHeaders() {
        if (!tilingHeaders_.empty()) {
            return tilingHeaders_;
        }
        if (line_.tilingHeaders.empty()) {
            return tilingHeaders_ = {Words{}};
        }
        Words whole;
        for (const std::string& header : line_.tilingHeaders) {
            whole = whole + Words{"-include", header};
        }
        const Words scan = UsualCompiler() +
                           Words{"-std=c++17", "-x", "c++", "-DCUBEKIT_SCAN", "-DCUBEKIT_OPERATOR_HOST"} +
                           GivenFlags(false) + Headers() + whole;
        const std::string generated = WriteTilingHeader(scan, folder_, line_.isVerbose);
        return tilingHeaders_ = {whole + Words{"-include", "cubekit/ascendc/emulated/tiling_names.hpp"},
                                 Words{"-include", generated}};
    }

    Words GivenFlags(bool writesRules) const {
        Words given;
        for (size_t i = 0; i < line_.preprocessorFlags.size(); ++i) {
            const std::string& flag = line_.preprocessorFlags[i];
            if (writesRules || flag.rfind("-M", 0) != 0) {
                given.push_back(flag);
            } else if (flag == "-MF" || flag == "-MT" || flag == "-MQ") {
                ++i;
            }
        }
        return given;
    }

    Words Preprocess(const std::string& source, const Words& flags, const Words& headers,
                     bool writesRules = true) const {
        const auto input = std::find_if(line_.inputs.begin(), line_.inputs.end(),
                                        [&](const auto& each) { return each.text == source; });
        return Words{"-E",
                     "-x",
                     "c++",
                     source,
                     "-D__CCE__",
                     "-DCUBEKIT_CC",
                     "-DCUBEKIT_HOST_BACKEND",
                     "-DCUBEKIT_COMPILED_BACKEND",
                     "-D__NPU_ARCH__=" + std::to_string(line_.npuArch),
                     "-D__CCE_AICORE__=" + target_.Core(),
                     "-DCUBEKIT_AUTO_SYNC=" + std::to_string(static_cast<int>(input->autoSync)),
                     "-include",
                     "cubekit/ascendc/emulated/prelude.hpp"} +
               target_.macros + flags + GivenFlags(writesRules) + headers +
               (hasLaunchers_ ? Words{"-I", folder_.Path()} : Words{}) + Headers();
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

    bool Call(const Attempt& attempt, const Words& step) const {
        return RunProgram(attempt.compiler + Words{"-std=c++17", "-pthread"} + line_.commonFlags + step,
                          line_.isVerbose, attempt.log, kCompilerHint);
    }

    static constexpr const char* kCompilerHint = "CUBEKIT_CXX names another compiler";

    const CommandLine& line_;
    const Target& target_ = TargetOf(line_.npuArch);
    Installation installation_;
    std::optional<ClangPlugin> rules_;  ///< If the device rules are to be checked.
    std::optional<ClangPlugin> instrument_;
    TemporaryFolder folder_;
    bool hasLaunchers_ = false;
    std::vector<Words> tilingHeaders_;
    std::map<std::string, std::pair<Attempt, SourceNeeds>> surveys_;
    std::set<std::string> lastKernels_;  ///< The names of those in the last pass.
    std::vector<Launch> launches_;       ///< Those in the last attempt's passes, if the host's pass may lack any.
};

}  // namespace

int Build(const CommandLine& line) { return Builder(line).Run() ? 0 : 1; }

}  // namespace cubekit::cc
