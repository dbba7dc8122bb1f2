#include "tools/operator/kernel_library.hpp"

#include <algorithm>

#include "tools/operator/kernel_scan.hpp"
#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

/// Inputs, outputs, the shapes that the kernel reports, the workspace and the tiling data.
size_t ParametersOf(const op::Definition& definition) {
    const bool reportsShapes = std::any_of(definition.outputs.begin(), definition.outputs.end(),
                                           [](const op::Parameter& output) { return output.isShapedByKernel; });
    return definition.inputs.size() + definition.outputs.size() + (reportsShapes ? 1 : 0) + 2;
}

/// The structs that the host side registers for this operator, and a macro that names the one for this key.
std::string GeneratedStructs(const HostLibrary& host, uint64_t key) {
    const cc::TilingStructs structs = host.TilingStructs();
    Words names;
    std::string chosen;
    for (const auto& [registered, type] : structs.Registered()) {
        const std::string start = host.Name() + "_";
        const bool hasKey = registered.rfind(start, 0) == 0 &&
                            registered.find_first_not_of("0123456789", start.size()) == std::string::npos;
        if (hasKey || registered == host.Name()) {
            names.push_back(type);
            if (!hasKey || registered == start + std::to_string(key)) {
                chosen = type;
            }
        }
    }
    if (names.empty()) {
        return "";
    }
    return (chosen.empty() ? "" : "#define CUBEKIT_TILING_STRUCT " + chosen + "\n") + structs.Definitions(names, true);
}

std::string Included(const fs::path& file) { return "#include \"" + file.string() + "\"\n"; }

std::string EntryFor(const KernelScan& scan, const fs::path& source) {
    std::string members;
    std::string calls;
    for (const std::string& member : scan.members) {
        members += "CUBEKIT_LISTED_MEMBER(" + member + ")\n";
        calls += "    List_" + member + "(&record, path, list);\n";
    }
    Words arguments;
    for (size_t i = 0; i < scan.parameters; ++i) {
        arguments.push_back(fmt::format("::cubekit::detail::emu::AnyPointer{{cubekitArguments[{}]}}", i));
    }
    return fmt::format(R"(namespace cubekit::detail::op {{
{}template <class T>
void ListMembers(const T& record, const FieldPath& path, FieldList& list) {{
{}}}
}}
#line 1 "{}"
extern "C" __attribute__((visibility("default"))) int32_t cubekit_operator_launch(const ::cubekit::detail::op::KernelCall& cubekitCall) {{ return ::cubekit::detail::op::LaunchOperatorKernel(cubekitCall, ::cubekit::detail::emu::Site(__FILE__, __LINE__), [](void* const* cubekitArguments) {{ {}{}({}); }}); }}
)",
                       members, calls, source.string(), scan.function, scan.templateArguments,
                       fmt::join(arguments, ", "));
}

void RequireCodeFor(uint64_t key, const KernelScan& scan, const std::string& name) {
    if (!scan.isSelected) {
        Refuse("the tiling function of {} chose the key {}, which is in no ASCENDC_TPL_ARGS_SEL of the kernel", name,
               key);
    }
    if (!scan.firstKey && !scan.testedKeys.empty() && scan.testedKeys.count(key) == 0) {
        Refuse("the tiling function of {} chose the key {}, and the kernel has only {}", name, key,
               fmt::join(scan.testedKeys, ", "));
    }
}

}  // namespace

LoadedKernel LoadKernel(const SourceTree& tree, const BuildCache& cache, const HostLibrary& host,
                        const KernelSettings& settings, const Words& typeMacros, std::optional<uint64_t> key) {
    const Family& family = tree.ChipFamily();
    const Words flags = Words{"--prefer-clang",
                              "-fPIC",
                              "-fvisibility=hidden",
                              "-w",
                              "-DCUBEKIT_OPERATOR_KERNEL",
                              "-DHIGH_PERFORMANCE=1",
                              "--npu-arch=" + std::string(family.npuArch),
                              settings.autoSync ? "--cce-auto-sync=on" : "--cce-auto-sync=off"} +
                        typeMacros + settings.defines + tree.IncludesOf(settings.source, cache).flags;
    // The framework's own headers come before the macros that take the names of their enumerators.
    const std::string head =
        "#include \"cubekit/ascendc/emulated/operator_entry.hpp\"\n#include \"kernel_operator.h\"\n";
    const std::string body = "#include \"cubekit/ascendc/cubekit_type_macros.h\"\n" + Included(settings.source);
    const auto scanFor = [&](uint64_t scanned) {
        const Words step{"-E", "-DCUBEKIT_SCAN", "--tiling-key=" + std::to_string(scanned),
                         cache.Files({{"scan.cpp", head + body}}) / "scan.cpp"};
        return cc::ReadFile(cache.Build(flags + step, "kernel.ii", settings.source));
    };
    std::string text = scanFor(key.value_or(0));
    KernelScan scan = ScanKernel(text, settings.functionNames, family, key.value_or(0));
    const uint64_t chosen =
        key.value_or(scan.firstKey.value_or(scan.testedKeys.empty() ? 0 : *scan.testedKeys.begin()));
    if (!key && chosen != 0) {
        text = scanFor(chosen);
        scan = ScanKernel(text, settings.functionNames, family, chosen);
    }
    RequireCodeFor(chosen, scan, host.Name());
    if (scan.parameters != ParametersOf(host.Definition())) {
        Refuse(
            "the kernel {} has {} parameters, and the definition makes {}: its inputs and outputs, the workspace and "
            "the tiling data",
            scan.function, scan.parameters, ParametersOf(host.Definition()));
    }

    std::string structs = "#define CUBEKIT_TILING_STRUCT " + scan.tilingStruct + "\n";
    if (scan.tilingStruct.empty()) {
        structs = GeneratedStructs(host, chosen);
        scan.members = ScanKernel(text + structs, settings.functionNames, family, chosen).members;
    }
    const fs::path entry =
        cache.Files({{"kernel.cpp", structs + head + body + EntryFor(scan, settings.source)}}) / "kernel.cpp";
    const std::string keyFlag =
        key ? "--tiling-key=" + std::to_string(chosen) : "-DCUBEKIT_TILING_KEY=" + std::to_string(chosen) + "UL";
    const Words instrument = settings.isInstrumented ? Words{"--instrument"} : Words{};
    const fs::path library =
        cache.Build(flags + instrument + Words{keyFlag, "-shared", entry}, "kernel.so", settings.source);
    // The vendor's build passes over a type of the other architecture.
    const bool hasTypeOfChip = (scan.type >= KernelType::AiCore) == family.isCoupled;
    return {reinterpret_cast<int32_t (*)(const op::KernelCall&)>(LoadFunction(library, "cubekit_operator_launch")),
            hasTypeOfChip ? scan.type : std::nullopt};
}

}  // namespace cubekit::folder
