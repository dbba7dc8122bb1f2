#include "tools/operator/kernel_settings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "tools/operator/cmake_calls.hpp"
#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

bool IsAutoSyncOption(const std::string& option) { return option.rfind("--cce-auto-sync", 0) == 0; }
bool IsUnexpanded(const std::string& word) { return word.find('$') != std::string::npos; }

void ApplyOption(const std::string& option, KernelSettings& settings) {
    if (IsUnexpanded(option)) {
        settings.warnings.push_back("the kernel's option " + option + " is left out, since its value is not known");
    } else if (IsAutoSyncOption(option)) {
        settings.autoSync = option != "--cce-auto-sync=off";
    } else if (option.rfind("-D", 0) == 0) {
        settings.defines.push_back(option);
    }
}

/// One of the vendor's commands that set how a kernel is built.
class KernelCommand {
public:
    explicit KernelCommand(const CMakeCall& call) : command_(call.command) {
        static const std::set<std::string> keywords{"OP_NAME",        "OP_TYPE",     "COMPUTE_UNIT", "COMPUTE_UNITS",
                                                    "KERNEL_SRC",     "KERNEL_FILE", "KERNEL_DIR",   "AUTO_SYNC",
                                                    "SIMPLIFIED_KEY", "IMPL_MODE",   "OPTIONS"};
        std::string keyword;
        for (const std::string& word : call.arguments) {
            if (keywords.count(word) != 0) {
                keyword = word;
            } else {
                values_[keyword].push_back(word);
            }
        }
    }

    bool IsKnown() const {
        return command_ == "add_kernel_sources" || command_ == "npu_op_kernel_sources" || SetsOptions();
    }
    bool SetsOptions() const { return command_ == "add_ops_compile_options" || command_ == "npu_op_kernel_options"; }

    /// Empty if it serves every operator.
    std::string Operator() const {
        const Words positional = SetsOptions() ? Values("") : Words{};
        const size_t place = command_ == "npu_op_kernel_options" ? 1 : 0;  // After the library's name.
        const std::string name = place < positional.size() ? positional[place] : Last("OP_NAME") + Last("OP_TYPE");
        return name == "ALL" ? "" : name;
    }

    Words Chips() const { return Values("COMPUTE_UNIT") + Values("COMPUTE_UNITS"); }

    /// The kernel's file, under op_kernel. Empty if it names none.
    std::string Source() const {
        const std::string file = Last("KERNEL_SRC") + Last("KERNEL_FILE");
        return file.empty() ? "" : (fs::path(Last("KERNEL_DIR")) / file).string();
    }

    /// Those that matter here.
    Words Options() const {
        Words options;
        if (const std::string autoSync = Squeezed(Last("AUTO_SYNC")); !autoSync.empty()) {
            options.emplace_back(autoSync == "false" || autoSync == "off" ? "--cce-auto-sync=off"
                                                                          : "--cce-auto-sync=on");
        }
        for (const std::string& option : Values("OPTIONS")) {
            if (IsAutoSyncOption(option) || option.rfind("-D", 0) == 0 || option[0] == '$') {
                options.push_back(option);
            }
        }
        return options;
    }

private:
    Words Values(const std::string& keyword) const {
        return values_.count(keyword) != 0 ? values_.at(keyword) : Words{};
    }
    std::string Last(const std::string& keyword) const {
        return values_.count(keyword) != 0 ? values_.at(keyword).back() : "";
    }

    std::string command_;
    std::map<std::string, Words> values_;  ///< By the keyword that they follow.
};

bool Serves(const KernelCommand& command, const SourceTree& tree, const std::string& name) {
    // A chip's name starts with its family's.
    const auto isOfFamily = [&](const std::string& chip) {
        const std::string former(tree.ChipFamily().formerName);
        return IsUnexpanded(chip) || Squeezed(chip).rfind(Squeezed(tree.Chip()), 0) == 0 ||
               (!former.empty() && Squeezed(chip).rfind(Squeezed(former), 0) == 0);
    };
    const Words chips = command.Chips();
    return command.IsKnown() && (command.Operator().empty() || command.Operator() == name) &&
           (chips.empty() || std::any_of(chips.begin(), chips.end(), isOfFamily)) &&
           !tree.IsForOtherChip(tree.Folder() / command.Source());
}

/// Returns the kernel's file, if a call names it.
std::string ReadCMake(const SourceTree& tree, const std::string& name, KernelSettings& settings) {
    std::string source;
    Words forAll;
    Words forOperator;
    for (const char* part : {"CMakeLists.txt", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt"}) {
        for (const CMakeCall& call : CMakeCallsIn(tree.TextOf(tree.Folder() / part))) {
            const KernelCommand command(call);
            if (!Serves(command, tree, name)) {
                continue;
            }
            if (!call.guessed.empty() && !command.Options().empty()) {
                settings.warnings.push_back(fmt::format(
                    "{} gives the kernel {} under if({}), which cubekit cannot settle and {}; -D and --auto-sync say "
                    "otherwise",
                    part, fmt::join(command.Options(), " "), call.guessed, call.isReached ? "takes" : "leaves out"));
            }
            if (call.isReached) {
                source = command.Source().empty() ? source : command.Source();
                Words& options = command.Operator().empty() ? forAll : forOperator;
                options = options + command.Options();
            }
        }
    }
    // Where they conflict, the operator's own options win.
    for (const std::string& option : forAll + forOperator) {
        ApplyOption(option, settings);
    }
    return source;
}

void ReadRepositoryConfig(const SourceTree& tree, const std::string& name, KernelSettings& settings) {
    using nlohmann::json;
    const json entries =
        json::parse(tree.TextOf(tree.Root() / "scripts/kernel/binary_config/ascendc_config.json"), nullptr, false);
    for (const json& entry : entries) {
        if (!entry.is_object() || entry.value("name", json()) != name) {
            continue;
        }
        const auto forChip = [&](const char* key) {
            const json value = entry.value(key, json());
            return value.is_object() ? value.value(tree.Chip(), json()) : value;
        };
        const json chips = entry.value("compute_units", json());
        if (std::find(chips.begin(), chips.end(), tree.Chip()) != chips.end()) {
            settings.autoSync = forChip("auto_sync") != false;
            for (const json& option : forChip("compile_options")) {
                ApplyOption(option.is_string() ? option.get<std::string>() : "", settings);
            }
        }
    }
}

}  // namespace

KernelSettings KernelSettingsOf(const SourceTree& tree, const std::string& name,
                                const detail::op::Definition& definition) {
    KernelSettings settings;
    ReadRepositoryConfig(tree, name, settings);
    const std::string named = ReadCMake(tree, name, settings);
    auto given = definition.settings;
    settings.functionNames = {given["opInterface.value"], name, given["opFile.value"]};

    std::vector<fs::path> sources;
    for (const fs::path& source : tree.SourcesUnder(tree.Folder() / "op_kernel")) {
        if (!tree.IsForOtherChip(source)) {
            sources.push_back(source);
        }
    }
    // Kernels in different folders may have one name. Unless the build files say which, it is the one at the top.
    std::stable_partition(sources.begin(), sources.end(),
                          [&](const fs::path& source) { return source.parent_path() == tree.Folder() / "op_kernel"; });
    const fs::path exact = (tree.Folder() / "op_kernel" / named).lexically_normal();
    if (std::count(sources.begin(), sources.end(), exact) != 0) {
        settings.source = exact;
        return settings;
    }
    for (const std::string& stem : {fs::path(named).stem().string(), given["opFile.value"], name, name + "_kernel"}) {
        for (const fs::path& source : sources) {
            if (Squeezed(source.stem()) == Squeezed(stem)) {
                settings.source = source;
                return settings;
            }
        }
    }
    if (sources.size() != 1) {
        Refuse("{} has no source that is named after {}", (tree.Folder() / "op_kernel").string(), name);
    }
    settings.source = sources[0];
    return settings;
}

}  // namespace cubekit::folder
