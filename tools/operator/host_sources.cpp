#include "tools/operator/host_sources.hpp"

#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <memory>
#include <sstream>

#include "tools/cubekit-cc/editor.hpp"
#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

bool Has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// The class or namespace of a symbol, and its own name. A class's tables stand with its functions, so they have none.
std::pair<std::string, std::string> NamePartsOf(const std::string& symbol) {
    std::string name = Demangled(symbol);
    const bool isTable = Has(name, " for ");
    name = name.substr(0, name.find_first_of("(<["));
    name = name.substr(name.rfind(' ') + 1) + (isTable ? "::" : "");
    const size_t colons = name.rfind("::");
    if (colons == std::string::npos) {
        return {"", name};
    }
    const std::string scope = name.substr(0, colons);
    return {scope.substr(scope.rfind(':') + 1), name.substr(colons + 2)};
}

bool IsInNamespace(const std::string& symbol, const Words& namespaces) {
    const std::string name = Demangled(symbol);
    const std::string outermost = name.substr(0, name.find("::"));
    return std::count(namespaces.begin(), namespaces.end(), outermost.substr(outermost.rfind(' ') + 1)) != 0;
}

/// Whether the text has a function's body or a variable's value under that name.
bool SeemsToDefine(const std::string& text, const std::string& scope, const std::string& name) {
    if (!Has(text, name.empty() ? scope : name) || !Has(text, scope)) {
        return false;
    }
    const cc::Editor editor(text);
    for (size_t i = 0; i < editor.Size(); ++i) {
        const bool isQualified = editor.Spells(i - 2, {":", ":"}) || editor.Spells(i - 3, {":", ":", "~"});
        const std::string spelled = (editor.Text(i - 1) == "~" ? "~" : "") + std::string(editor.Text(i));
        const bool isInScope = editor.Text(i - (editor.Text(i - 1) == "~" ? 4 : 3)) == scope;
        if (!editor.IsWord(i) || (name.empty() ? !isQualified : spelled != name) || (isQualified && !isInScope)) {
            continue;
        }
        size_t next = i + 1;
        for (int depth = 0; next < editor.Size() && (depth > 0 || (next == i + 1 && editor.Text(next) == "("));
             ++next) {
            depth += editor.Text(next) == "(" ? 1 : editor.Text(next) == ")" ? -1 : 0;
        }
        const bool isFunction = next != i + 1;
        if (isFunction
                ? editor.IsAmong(next, {"{", "const", "noexcept", "="}) || (isQualified && editor.Text(next) == ":")
                : editor.IsOneOf(next, "={[") || (isQualified && editor.Text(next) == ";")) {
            return true;
        }
    }
    return false;
}

class HostSide {
public:
    HostSide(const SourceTree& tree, const BuildCache& cache, const std::set<std::string>& called)
        : tree_(tree), cache_(cache), called_(called) {
        for (const fs::path& top : std::set{tree.Root(), tree.Folder()}) {
            for (const fs::path& source : tree.SourcesUnder(top)) {
                if (IsHostSource(source)) {
                    candidates_.insert(source);
                }
            }
        }
        for (const fs::path& source : tree.Library().Sources()) {
            candidates_.insert(source);
        }
    }

    HostObjects Compile(const std::string& name) {
        std::vector<fs::path> first = HostFolderOf(tree_.Folder());
        AddRegistration(first, name, {"IMPL_OP_OPTILING", "IMPL_OP"}, "Tiling", true);
        AddRegistration(first, name, {"IMPL_OP_INFERSHAPE", "IMPL_OP"}, "InferShape", false);
        AddRegistration(first, name, {"IMPL_OP_INFERSHAPE", "IMPL_OP"}, "InferDataType", false);
        Add(first);
        for (std::vector<fs::path> more = Definers(); !more.empty(); more = Definers()) {
            Add(more);
        }
        for (const std::string& symbol : Undefined()) {
            built_.missing.push_back(symbol);
            // Only graphs and the tuning service call the functions of these namespaces, which are CANN's.
            if (built_.forOtherChips.count(symbol) == 0 && !IsInNamespace(symbol, {"ge", "gert", "tuningtiling"})) {
                built_.unlinked.push_back(Demangled(symbol));
            }
        }
        return built_;
    }

private:
    /// The aclnn layer, fallbacks and graph passes need CANN's libraries, and have no part in a run.
    bool IsHostSource(const fs::path& source) const {
        const std::string path =
            "/" + source.lexically_relative(IsUnder(source, tree_.Folder()) ? tree_.Folder() : tree_.Root()).string();
        const auto hasAny = [&](std::initializer_list<const char*> parts) {
            return std::any_of(parts.begin(), parts.end(), [&](const char* part) { return Has(path, part); });
        };
        return hasAny({"/op_host/", "/op_graph/", "/common/"}) &&
               !hasAny({"/op_kernel", "/op_api/", "/aclnn_", "fallback", "/fusion_pass/", "/framework/", "/examples/",
                        "/tiling_sink/"});
    }

    std::vector<fs::path> HostFolderOf(const fs::path& folder) const {
        std::vector<fs::path> sources;
        for (const fs::path& source : candidates_) {
            if (IsUnder(source, folder / "op_host") && !tree_.IsForOtherChip(source) &&
                !Has(tree_.TextOf(source), "op_executor.h") &&
                (folder == tree_.Folder() || NamesAfter(tree_.TextOf(source), "OP_ADD").empty())) {
                sources.push_back(source);
            }
        }
        return sources;
    }

    /// Adds the source that registers a function for the operator, if it is not among `sources` yet. A tiling function
    /// may choose among classes that register themselves, so it brings its whole folder.
    void AddRegistration(std::vector<fs::path>& sources, const std::string& name, const Words& macros,
                         const std::string& role, bool bringsFolder) const {
        const auto registers = [&](const fs::path& source) {
            const std::string& text = tree_.TextOf(source);
            return Has(text, name) && Has(text, "." + role + "(") &&
                   std::any_of(macros.begin(), macros.end(),
                               [&](const std::string& macro) { return NamesAfter(text, macro).count(name) != 0; });
        };
        if (std::any_of(sources.begin(), sources.end(), [&](const fs::path& source) {
                return registers(source) ||
                       (IsUnder(source, tree_.Folder()) && Has(tree_.TextOf(source), "Set" + role + "("));
            })) {
            return;
        }
        const std::vector<fs::path> found = Ranked(registers);
        // A namesake with a definition of its own is another operator.
        if (found.empty() || (!IsUnder(found[0], tree_.Folder()) && Defines(OperatorFolderOf(found[0]), name))) {
            return;
        }
        sources.push_back(found[0]);
        if (bringsFolder) {
            for (const fs::path& source : HostFolderOf(OperatorFolderOf(found[0]))) {
                sources.push_back(source);
            }
        }
    }

    bool Defines(const fs::path& folder, const std::string& name) const {
        return std::any_of(candidates_.begin(), candidates_.end(), [&](const fs::path& source) {
            return IsUnder(source, folder) && NamesAfter(tree_.TextOf(source), "OP_ADD").count(name) != 0;
        });
    }

    /// The sources that pass: first those whose header is in use, then those for this chip, then the operator's own.
    template <class Test>
    std::vector<fs::path> Ranked(const Test& passes) const {
        std::vector<fs::path> found;
        std::copy_if(candidates_.begin(), candidates_.end(), std::back_inserter(found), passes);
        const auto rank = [&](const fs::path& source) {
            const bool isBesideHeader = headers_.count(fs::path(source).replace_extension(".h")) != 0;
            const bool isShared = IsUnder(source, tree_.Root() / "common");
            return std::tuple(isBesideHeader, !tree_.IsForOtherChip(source), IsUnder(source, tree_.Folder()), isShared);
        };
        std::stable_sort(found.begin(), found.end(),
                         [&](const fs::path& a, const fs::path& b) { return rank(a) > rank(b); });
        return found;
    }

    /// For each symbol that is still missing, the likeliest source that has not been tried.
    std::vector<fs::path> Definers() {
        constexpr int kMaxTries = 3;
        std::vector<fs::path> more;
        for (const std::string& symbol : Undefined()) {
            if (built_.forOtherChips.count(symbol) != 0 || ++tries_[symbol] > kMaxTries) {
                continue;
            }
            const std::pair<std::string, std::string> parts = NamePartsOf(symbol);
            const std::vector<fs::path> found = Ranked([&](const fs::path& source) {
                return !IsBuilt(source) && SeemsToDefine(tree_.TextOf(source), parts.first, parts.second);
            });
            if (found.empty()) {
                tries_[symbol] = kMaxTries;
            } else if (tree_.IsForOtherChip(found[0]) && called_.count(symbol) == 0) {
                built_.forOtherChips.insert(symbol);
            } else {
                more.push_back(found[0]);
            }
        }
        return more;
    }

    bool IsBuilt(const fs::path& source) const {
        return std::count(built_.sources.begin(), built_.sources.end(), source) != 0;
    }

    void Add(const std::vector<fs::path>& sources) {
        const size_t first = built_.sources.size();
        std::vector<Words> commands;
        for (const fs::path& source : sources) {
            if (!IsBuilt(source)) {
                Includes includes = tree_.IncludesOf(source, cache_);
                headers_.merge(includes.files);
                built_.sources.push_back(source);
                commands.push_back(HostFlags() + includes.flags + Words{"-c", source});
            }
        }
        built_.objects.resize(built_.sources.size());
        std::atomic<size_t> next{0};
        const auto work = [&] {
            for (size_t i = next++; i < commands.size(); i = next++) {
                built_.objects[first + i] = cache_.Build(commands[i], "host.o", built_.sources[first + i]);
            }
        };
        std::vector<std::future<void>> workers(detail::emu::ThreadCount(testing::EnvironmentSettings()));
        std::generate(workers.begin(), workers.end(), [&] { return std::async(std::launch::async, work); });
        for (std::future<void>& worker : workers) {
            worker.get();
        }
    }

    /// Those of the system's libraries and of the emulator are left out.
    std::set<std::string> Undefined() const {
        cc::TemporaryFolder folder;
        const std::string listing = folder.NewFile(".txt");
        cc::RunProgram(Words{"nm", "--portability", "--extern-only"} + built_.objects, false, listing,
                       "it is part of binutils");
        std::set<std::string> used;
        std::set<std::string> defined;
        std::istringstream lines(cc::ReadFile(listing));
        for (std::string line; std::getline(lines, line);) {
            const size_t space = std::min(line.find(' '), line.size());
            (line.substr(space, 2) == " U" ? used : defined).insert(line.substr(0, space));
        }
        std::set<std::string> undefined;
        for (const std::string& symbol : used) {
            const bool isToolchains = (symbol[0] == '_' && symbol[1] != 'Z') || symbol == "atexit";
            if (defined.count(symbol) == 0 && !isToolchains && !Has(symbol, "7cubekit") &&
                dlsym(RTLD_DEFAULT, symbol.c_str()) == nullptr) {
                undefined.insert(symbol);
            }
        }
        return undefined;
    }

    const SourceTree& tree_;
    const BuildCache& cache_;
    std::set<fs::path> candidates_;
    std::set<fs::path> headers_;
    const std::set<std::string>& called_;
    std::map<std::string, int> tries_;
    HostObjects built_;
};

}  // namespace

HostObjects CompileHostSide(const SourceTree& tree, const BuildCache& cache, const std::string& name,
                            const std::set<std::string>& called) {
    return HostSide(tree, cache, called).Compile(name);
}

// Hidden symbols keep the registries of two operators in one program apart. The last macro makes ops-nn load CANN's
// cache of tilings when it runs, for which the host library stands in.
Words HostFlags() {
    return {"--host",
            "-fPIC",
            "-fvisibility=hidden",
            "-fno-strict-aliasing",
            "-w",
            "-DCUBEKIT_OPERATOR_HOST",
            "-DFMT_HEADER_ONLY",
            "-DNN_ENABLE_DLOPEN_LEGACY"};
}

std::set<std::string> NamesAfter(const std::string& text, const std::string& macro) {
    std::set<std::string> names;
    if (Has(text, macro)) {
        const cc::Editor editor(text);
        for (size_t i = 0; i < editor.Size(); ++i) {
            if (editor.Spells(i, {macro, "("})) {
                names.emplace(editor.Text(i + 2));
            }
        }
    }
    return names;
}

std::set<std::string> ChipsNamedIn(const fs::path& folder) {
    std::set<std::string> chips;
    std::error_code isAbsent;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
             folder / "op_host", fs::directory_options::skip_permission_denied, isAbsent)) {
        const fs::path extension = entry.path().extension();
        const std::string text = extension == ".cpp" || extension == ".cc" ? cc::ReadFile(entry.path()) : "";
        if (NamesAfter(text, "OP_ADD").empty()) {
            continue;
        }
        // AddConfig may take its names from a list.
        for (const cc::Token& token : cc::Tokenise(text)) {
            if (token.text.rfind("\"ascend", 0) == 0) {
                chips.emplace(token.text.substr(1, token.text.size() - 2));
            }
        }
    }
    return chips;
}

std::string Demangled(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    return name != nullptr ? name.get() : symbol;
}

}  // namespace cubekit::folder
