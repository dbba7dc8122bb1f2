#include "tools/operator/kernel_settings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

/// The words of each call in a CMake file, with the command's name first.
std::vector<Words> CallsIn(const std::string& text) {
    std::string plain;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        plain += line.substr(0, line.find('#')) + ' ';
    }
    std::replace_if(
        plain.begin(), plain.end(), [](char c) { return c == '(' || c == '"' || c == ';'; }, ' ');
    std::vector<Words> calls;
    std::istringstream parts(plain);
    for (std::string call; std::getline(parts, call, ')');) {
        std::istringstream words(call);
        calls.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
    }
    return calls;
}

void ApplyOption(const std::string& option, KernelSettings& settings) {
    if (option.rfind("--cce-auto-sync", 0) == 0) {
        settings.autoSync = option != "--cce-auto-sync=off";
    } else if (option.rfind("-D", 0) == 0 && option.find('$') == std::string::npos) {
        settings.defines.push_back(option);
    }
}

/// Returns the kernel's file, if a call names it.
std::string ReadCMake(const SourceTree& tree, const std::string& name, const fs::path& file, KernelSettings& settings) {
    const std::set<std::string> commands{"add_kernel_sources", "add_ops_compile_options", "npu_op_kernel_options",
                                         "npu_op_kernel_sources"};
    std::string source;
    for (const Words& call : CallsIn(tree.TextOf(file))) {
        if (call.empty() || commands.count(call[0]) == 0) {
            continue;
        }
        const auto valueOf = [&](const char* keyword) {
            const auto found = std::find(call.begin(), call.end() - 1, keyword);
            return found != call.end() - 1 ? found[1] : "";
        };
        const bool namesChips = !(valueOf("COMPUTE_UNITS") + valueOf("COMPUTE_UNIT")).empty();
        const bool namesThisChip = std::any_of(
            call.begin(), call.end(), [&](const std::string& word) { return Squeezed(word) == Squeezed(tree.Chip()); });
        const std::string named = valueOf("OP_NAME") + valueOf("OP_TYPE");
        const std::string kernel = valueOf("KERNEL_SRC") + valueOf("KERNEL_FILE");
        if ((namesChips && !namesThisChip) || (!named.empty() && named != name) ||
            tree.IsForOtherChip(tree.Folder() / kernel)) {
            continue;
        }
        source = kernel.empty() ? source : kernel;
        settings.autoSync =
            valueOf("AUTO_SYNC").empty() ? settings.autoSync : Squeezed(valueOf("AUTO_SYNC")) != "false";
        for (const std::string& word : call) {
            ApplyOption(word, settings);
        }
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
    std::string named;
    for (const char* folder : {".", "op_host", "op_kernel"}) {
        const std::string file = ReadCMake(tree, name, tree.Folder() / folder / "CMakeLists.txt", settings);
        named = file.empty() ? named : file;
    }
    auto given = definition.settings;
    settings.functionNames = {given["opInterface.value"], name, given["opFile.value"]};

    std::vector<fs::path> sources;
    for (const fs::path& source : tree.SourcesUnder(tree.Folder() / "op_kernel")) {
        if (!tree.IsForOtherChip(source)) {
            sources.push_back(source);
        }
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
