#include "tools/operator/host_library.hpp"

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <mutex>

#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

std::atomic<const char*> runningRole{nullptr};
thread_local sigjmp_buf* crashExit = nullptr;

struct Crash {
    int signal;
};

/// Throws Crash after LeaveCrashedFunction.
ge::graphStatus CallWithExit(const std::function<ge::graphStatus()>& function) {
    struct Reset {
        ~Reset() { crashExit = nullptr; }
    } const reset;
    sigjmp_buf exit;
    if (const int signal = sigsetjmp(exit, 1); signal != 0) {
        throw Crash{signal};
    }
    crashExit = &exit;
    return function();
}

/// Shipped tiling code asks a closed library of CANN for tuned tilings, and looks for it beside a library of this name.
/// The host library stands in for it too, as a cache that is ready and holds nothing.
constexpr const char* kLibraryName = "libcust_opmaster_rt2.0.so";
constexpr const char* kTilingCacheName = "libophost_comm_legacy.so";
constexpr const char* kGlue = R"(#define EXPORTED extern "C" __attribute__((visibility("default")))
EXPORTED bool LegacyTilingPrepareForOpCache(void*) { return true; }
EXPORTED bool LegacyTilingParsePrepareForOpCache(void*) { return true; }
)";

/// Each missing symbol becomes a function that throws its name. While the library loads, such a call only registers
/// something with one of CANN's libraries, so it returns. The glue is linked last, and so its constructor runs last.
std::string GlueFor(const Words& missing) {
    std::string text = kGlue;
    text += "static bool isLoaded;\nstatic struct Last { Last() { isLoaded = true; } } last;\n";
    for (size_t i = 0; i < missing.size(); ++i) {
        text += fmt::format(
            "long Missing{0}() __asm__(\"{1}\");\nlong Missing{0}() {{ return isLoaded ? throw \"{1}\" : 0; }}\n", i,
            missing[i]);
    }
    return text;
}

std::string ChooseName(const SourceTree& tree, const std::string& asked) {
    std::set<std::string> names;
    for (const fs::path& source : tree.SourcesUnder(tree.Folder() / "op_host")) {
        names.merge(NamesAfter(tree.TextOf(source), "OP_ADD"));
    }
    if (names.empty()) {
        Refuse("{} defines no operator: no source there has OP_ADD", (tree.Folder() / "op_host").string());
    }
    for (const std::string& name : names) {
        if (Squeezed(name) == Squeezed(asked.empty() ? tree.Folder().filename().string() : asked) ||
            (asked.empty() && names.size() == 1)) {
            return name;
        }
    }
    Refuse("{} defines {}; {}", tree.Folder().string(), fmt::join(names, ", "),
           asked.empty() ? "choose one with --name" : "none is " + asked);
}

/// A function in the definition counts only where none is registered by name.
op::Functions Joined(op::Functions registered, const op::Functions& defined) {
    registered.inferShape = registered.inferShape != nullptr ? registered.inferShape : defined.inferShape;
    registered.inferType = registered.inferType ? registered.inferType : defined.inferType;
    registered.tile = registered.tile ? registered.tile : defined.tile;
    return registered;
}

/// The name under which the tree's chip is among those of a definition; empty if it is not.
std::string NameAmong(const std::set<std::string>& chips, const SourceTree& tree) {
    const std::string former(tree.ChipFamily().formerName);
    if (chips.count(tree.Chip()) != 0) {
        return tree.Chip();
    }
    return chips.count(former) != 0 ? former : "";
}

[[noreturn]] void RefuseChip(const std::string& name, const SourceTree& tree, const std::set<std::string>& chips) {
    Refuse("{} has no AddConfig for {}; it has: {}. --soc chooses the chip", name, tree.Chip(), fmt::join(chips, ", "));
}

}  // namespace

const char* RunningRole() { return runningRole; }

void LeaveCrashedFunction(int signal) {
    if (runningRole != nullptr && crashExit != nullptr) {
        siglongjmp(*crashExit, signal);
    }
}

const char* CrashText(int signal) {
    switch (signal) {
        case SIGFPE: return " crashed: a division by zero";
        case SIGABRT: return " crashed: it aborted";
        case SIGILL:
        case SIGTRAP: return " crashed: it trapped, or ended with no return";
        default: return " crashed: a bad address";
    }
}

HostLibrary::HostLibrary(const SourceTree& tree, const BuildCache& cache, const std::string& name)
    : tree_(tree), cache_(cache), name_(ChooseName(tree, name)) {
    Load();
}

void HostLibrary::Link(const NotLinkedYet& missing) {
    called_.insert(missing.symbol);
    Load();
}

void HostLibrary::Load() {
    try {
        built_ = CompileHostSide(tree_, cache_, name_, called_);
    } catch (const testing::OperatorError&) {
        // Sources need not compile for a chip that they do not serve.
        if (const std::set<std::string> named = ChipsNamedIn(tree_.Folder());
            !named.empty() && NameAmong(named, tree_).empty()) {
            RefuseChip(name_, tree_, named);
        }
        throw;
    }
    const fs::path glue = cache_.Files({{"glue.cpp", GlueFor(built_.missing)}}) / "glue.cpp";
    const fs::path library = cache_.Build(
        Words{"--host", "-shared", "-fPIC", "-w", "-Wl,--allow-multiple-definition"} + built_.objects + Words{glue},
        kLibraryName, "the host side");
    std::error_code isThere;
    fs::create_symlink(kLibraryName, library.parent_path() / kTilingCacheName, isThere);

    runningRole = "a constructor of the host side";
    registry_ = reinterpret_cast<op::Registry* (*)()>(LoadFunction(library, "cubekit_operator_registry"))();
    runningRole = nullptr;
    if (registry_->definitions.count(name_) == 0) {
        Refuse("the OP_ADD of {} is not compiled for {}", name_, tree_.Chip());
    }
    std::map<std::string, op::Definition> byChip;
    Call("the definition", [&] {
        byChip = registry_->definitions.at(name_)();
        return ge::GRAPH_SUCCESS;
    });
    std::set<std::string> chips;
    for (const auto& entry : byChip) {
        chips.insert(entry.first);
    }
    if (NameAmong(chips, tree_).empty()) {
        RefuseChip(name_, tree_, chips);
    }
    definition_ = byChip.at(NameAmong(chips, tree_));
    op::Functions& functions = definition_.functions;
    functions = Joined(registry_->functions[name_], functions);
    if (!functions.tile) {
        Refuse("{} has no tiling function for {}: neither IMPL_OP_OPTILING nor SetTiling names one", name_,
               tree_.Chip());
    }
    for (const op::Attribute& attribute : functions.privateAttributes) {
        definition_.attributes.push_back(attribute);
    }
    for (const int32_t output : functions.outputsShapedByKernel) {
        definition_.outputs.at(static_cast<size_t>(output)).isShapedByKernel = true;
    }
}

cc::TilingStructs HostLibrary::TilingStructs() const {
    cc::TilingStructs structs(*registry_->arrayLengths);
    for (const fs::path& source : built_.sources) {
        const Includes includes = tree_.IncludesOf(source, cache_);
        if (std::any_of(includes.files.begin(), includes.files.end(), [&](const fs::path& file) {
                return tree_.TextOf(file).find("TILING_DATA_CLASS") != std::string::npos;
            })) {
            structs.Read(cc::ReadFile(
                cache_.Build(HostFlags() + includes.flags + Words{"-E", "-DCUBEKIT_SCAN", source}, "host.ii", source)));
        }
    }
    return structs;
}

void HostLibrary::Call(const char* role, const std::function<ge::graphStatus()>& function) const {
    static std::mutex oneAtATime;
    const std::lock_guard<std::mutex> lock(oneAtATime);
    Words errors;
    std::string failure;
    std::string missing;
    *registry_->errorSink = &errors;
    runningRole = role;
    try {
        const ge::graphStatus status = CallWithExit(function);
        registry_->flushTilingData();
        failure = status == ge::GRAPH_SUCCESS ? "" : fmt::format("failed with status {:#x}", status);
    } catch (const Crash& crash) {
        failure = CrashText(crash.signal) + 1;
    } catch (const std::exception& error) {
        failure = fmt::format("threw an exception: {}", error.what());
    } catch (const char* text) {
        const bool isSymbol = std::count(built_.missing.begin(), built_.missing.end(), text) != 0;
        missing = isSymbol ? text : "";
        failure = isSymbol ? fmt::format("called {}, which no source defines", Demangled(text))
                           : fmt::format("threw an exception: {}", text);
    } catch (...) {
        failure = "threw an exception that is no std::exception";
    }
    runningRole = nullptr;
    *registry_->errorSink = nullptr;
    if (built_.forOtherChips.count(missing) != 0) {
        throw NotLinkedYet{missing};
    }
    if (!failure.empty()) {
        Refuse("{} of {} {}{}{}", role, name_, failure, errors.empty() ? "" : ":\n", fmt::join(errors, "\n"));
    }
    for (const std::string& error : errors) {
        fmt::print(stderr, "{}\n", error);
    }
}

}  // namespace cubekit::folder
