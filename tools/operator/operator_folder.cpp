#include "cubekit_operator_folder.h"

#include <algorithm>
#include <chrono>

#include "cubekit/testing/profiler.hpp"
#include "tools/operator/device_arguments.hpp"
#include "tools/operator/kernel_library.hpp"
#include "tools/operator/refuse.hpp"
#include "tools/operator/tiling_fields.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::testing {
namespace {

namespace emu = detail::emu;

/// As AddConfig has it, such as "ascend910b".
std::string ConfigNameOf(const Chip* chip) {
    std::string name = fe::PlatFormInfos{chip}.ShortName();
    std::transform(name.begin(), name.end(), name.begin(), detail::Lower);
    return name;
}

/// The tools underneath throw errors of their own kinds.
template <class Step>
auto Refusing(const Step& step) {
    try {
        return step();
    } catch (const std::runtime_error& error) {
        throw OperatorError(error.what());
    }
}

bool IsWrittenPastItsSize(const gert::TilingData& data) {
    const auto* bytes = static_cast<const uint8_t*>(data.GetData());
    return std::any_of(bytes + data.GetDataSize(), bytes + data.GetCapacity(), [](uint8_t byte) { return byte != 0; });
}

bool HasOnlyEmptyOutputs(const folder::Signature& signature) {
    size_t outputs = 0;
    size_t empty = 0;
    for (const folder::Argument& argument : signature.arguments) {
        for (const Extents& shape : argument.shapes) {
            outputs += argument.isOutput ? 1 : 0;
            empty += argument.isOutput && folder::CountOf(shape) == 0 ? 1 : 0;
        }
    }
    return outputs != 0 && outputs == empty;
}

}  // namespace

struct OperatorFolder::Built {
    Built(const std::string& path, const OperatorOptions& given)
        : options(given),
          tree(path, ConfigNameOf(given.settings.chip), given.flags, given.opbase),
          cache(given.compiler),
          host(tree, cache, given.name),
          kernel(KernelSettingsOf(tree, host.Name(), host.Definition())) {
        kernel.autoSync = options.autoSync.value_or(kernel.autoSync);
        const bool isWanted = options.instruments.value_or(options.settings.checks);
        kernel.isInstrumented = isWanted && (options.instruments || cache.CanInstrument());
        if (isWanted && !kernel.isInstrumented) {
            kernel.warnings.emplace_back(
                "raw pointers, integer overflow and variables that were never set are not checked; `cubekit-cc "
                "--instrument --version` says what that needs");
        }
    }

    folder::LoadedKernel Load(const folder::Signature& signature, std::optional<uint64_t> key,
                              bool isDeterministic) const {
        folder::Words macros = signature.TypeMacros(tree.ChipFamily());
        macros.emplace_back(isDeterministic ? "-DDETERMINISTIC_MODE=1" : "-DDETERMINISTIC_MODE=0");
        return Refusing([&] { return LoadKernel(tree, cache, host, kernel, macros, key); });
    }

    void Tile(gert::TilingContext& context, const folder::Signature& signature, void* compileInfo) const {
        const detail::op::Functions& functions = host.Definition().functions;
        if (functions.parse != nullptr) {
            gert::TilingParseContext parsing(signature.Node(host.Name()), options.settings.chip, compileInfo);
            host.Call("the TilingParse function", [&] { return functions.parse(&parsing); });
        }
        host.Call("the tiling function", [&] { return functions.tile(&context); });
        const gert::TilingData& data = *context.GetRawTilingData();
        if (data.GetDataSize() > data.GetCapacity()) {
            folder::Refuse("the tiling data of {} has {} bytes, past the limit of {}", host.Name(), data.GetDataSize(),
                           data.GetCapacity());
        }
        if (context.GetBlockDim() == 0) {
            folder::Refuse("the tiling function of {} asks for 0 blocks; it must call SetBlockDim", host.Name());
        }
    }

    OperatorOptions options;
    folder::SourceTree tree;
    folder::BuildCache cache;
    folder::HostLibrary host;
    folder::KernelSettings kernel;
};

OperatorFolder::OperatorFolder(const std::string& folder, const OperatorOptions& options) {
    const Emulation emulation(options.settings);  // The host side may ask for the chip as it loads.
    built_ = Refusing([&] { return std::make_shared<Built>(folder, options); });
}

const Chip* OperatorFolder::ChipFor(const std::string& folder, const Chip* usual) {
    const Chip* const other = FindChip("Ascend950PR_9589");
    const folder::Family& family = folder::FamilyNamed(ConfigNameOf(other));
    const std::set<std::string> chips = Refusing([&] { return folder::ChipsNamedIn(folder); });
    const bool servesOther = chips.count(std::string(family.name)) + chips.count(std::string(family.formerName)) != 0;
    return servesOther && chips.count(ConfigNameOf(usual)) == 0 ? other : usual;
}

std::vector<ge::DataType> OperatorFolder::TypesOf(const std::string& name) const {
    const detail::op::Definition& definition = built_->host.Definition();
    std::vector<ge::DataType> types;
    for (const auto* parameters : {&definition.inputs, &definition.outputs}) {
        for (const detail::op::Parameter& parameter : *parameters) {
            if (parameter.name != name) {
                continue;
            }
            const bool follows = !parameter.typeSource.empty() && parameter.typeSource != name;
            for (const ge::DataType type : follows ? TypesOf(parameter.typeSource) : parameter.types) {
                if (folder::HasType(built_->tree.ChipFamily(), type) &&
                    std::count(types.begin(), types.end(), type) == 0) {
                    types.push_back(type);
                }
            }
        }
    }
    return types;
}

std::vector<OperatorParameter> OperatorFolder::Parameters() const {
    using Role = OperatorParameter::Role;
    const detail::op::Definition& definition = built_->host.Definition();
    std::vector<OperatorParameter> parameters;
    for (const Role role : {Role::Input, Role::Output}) {
        for (const detail::op::Parameter& tensor : role == Role::Input ? definition.inputs : definition.outputs) {
            parameters.push_back({tensor.name, role, tensor.presence == detail::op::Presence::List});
        }
    }
    for (const detail::op::Attribute& attribute : definition.attributes) {
        parameters.push_back({attribute.name, Role::Attribute});
    }
    return parameters;
}

const std::string& OperatorFolder::Name() const { return built_->host.Name(); }
std::vector<std::string> OperatorFolder::Signature() const { return folder::Describe(built_->host.Definition()); }
const std::vector<std::string>& OperatorFolder::Unlinked() const { return built_->host.Unlinked(); }
const std::vector<std::string>& OperatorFolder::Warnings() const { return built_->kernel.warnings; }

void OperatorFolder::BuildKernel() const { built_->Load(FirstSignature(built_->host), std::nullopt, false); }

OperatorRun OperatorFolder::Run(const OperatorCall& call) const {
    for (;;) {
        try {
            return RunAsLinked(call);
        } catch (const folder::NotLinkedYet& missing) {
            const Emulation emulation(built_->options.settings);
            Refusing([&] { built_->host.Link(missing); });
        }
    }
}

OperatorRun OperatorFolder::RunAsLinked(const OperatorCall& call) const {
    Settings settings = built_->options.settings;
    settings.autoSync = settings.autoSync && built_->kernel.autoSync;
    const detail::op::Definition& definition = built_->host.Definition();
    Profiler profiler(
        settings, {/*computes=*/true, call.isProfiled ? ProfileDepth::Losses : ProfileDepth::Totals, call.isTraced});
    const folder::Signature signature = Fit(built_->host, call);
    const std::shared_ptr<void> compileInfo =
        definition.functions.parse != nullptr ? definition.functions.makeCompileInfo() : nullptr;
    gert::TilingContext context(signature.Node(Name()), settings.chip, compileInfo.get(), call.isDeterministic);
    const bool launches = definition.launchesWhenEmpty || !HasOnlyEmptyOutputs(signature);
    if (launches) {
        built_->Tile(context, signature, compileInfo.get());
    }

    OperatorRun run;
    const gert::TilingData& data = *context.GetRawTilingData();
    run.key = context.GetTilingKey();
    run.blocks = context.GetBlockDim();
    run.workspaceBytes = *context.GetWorkspaceSizes(1);
    run.tilingData.assign(static_cast<const uint8_t*>(data.GetData()),
                          static_cast<const uint8_t*>(data.GetData()) + data.GetDataSize());
    run.warnings = signature.warnings;
    if (IsWrittenPastItsSize(data)) {
        run.warnings.push_back(fmt::format(
            "the tiling function wrote past the {} bytes that it gave SetDataSize; the kernel gets only those",
            data.GetDataSize()));
    }
    const uint64_t systemBytes = platform_ascendc::PlatformAscendC(context.GetPlatformInfo()).GetLibApiWorkSpaceSize();
    const folder::DeviceArguments arguments(signature, run.workspaceBytes, systemBytes, data);
    run.ok = true;
    if (launches) {
        const folder::LoadedKernel kernel = built_->Load(signature, run.key, call.isDeterministic);
        folder::TilingFields fields;
        emu::LaunchRequest request;
        request.type = kernel.type.value_or(request.type);
        request.isTypeGiven = kernel.type.has_value();
        request.name = Name().c_str();
        request.style = emu::LaunchStyle::Operator;
        request.blocks = run.blocks;
        request.isBatchMode = context.GetScheduleMode() == 1;
        request.tilingKey = run.key;
        request.workspace = arguments.Workspace();
        request.workspaceBytes = run.workspaceBytes;
        const auto start = std::chrono::steady_clock::now();
        run.ok = kernel.launch({request, arguments.Addresses(), &fields}) == 0;
        run.hostSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        emu::SynchronizeStream(nullptr);
        run.fields = fields.Of(data.GetData(), data.GetDataSize());
    }
    std::vector<Finding> ofOutputs;
    arguments.Collect(built_->kernel.source, ofOutputs, run);
    run.findings = profiler.TakeFindings();
    run.findings.insert(run.findings.end(), ofOutputs.begin(), ofOutputs.end());
    if (!profiler.Profiles().empty()) {
        run.profile = std::move(profiler.TakeProfiles().front());
    }
    return run;
}

}  // namespace cubekit::testing
