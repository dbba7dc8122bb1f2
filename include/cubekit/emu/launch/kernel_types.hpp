// Decides the type of a launch from what the kernel's source declares.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/isa/kernel_declaration.hpp"
#include "cubekit/emu/isa/runtime.hpp"
#include "cubekit/emu/isa/topology.hpp"
#include "cubekit/emu/memory/program_image.hpp"

namespace cubekit::detail::emu {

class KernelTypeChoice {
public:
    KernelTypeChoice(const LaunchRequest& request, Site launchSite, const std::vector<Declaration>& all,
                     const Chip& chip)
        : site(launchSite), request_(request), kernel_(*request.kernel), isCoupled_(!chip.architecture.isSeparated) {
        for (const Declaration& declaration : all) {
            const bool matches = kernel_.signature != nullptr
                                     ? std::strcmp(kernel_.signature, declaration.kernel.signature) == 0
                                     : BareName(kernel_.name) == declaration.kernel.name;
            if (matches && !IsOfAnotherLibrary(declaration)) {
                declared_.push_back(declaration);
            }
        }
        DropNamesakes();
        kernel_.file = declared_.empty() ? kernel_.file : declared_.back().kernel.file;
        Choose();
        for (const Declaration& declaration : declared_) {
            if (declaration.kind == Kind::KeyTest) {
                testedKeys.insert(declaration.key);
            }
        }
        if (objection.empty() && request.style == LaunchStyle::Operator && request.workspaceBytes == 0 &&
            IsForcedMix()) {
            objection = fmt::format(
                "{} is pure cube or pure vector work declared {}, so its tiling function must ask for a "
                "workspace of more than 0 bytes",
                kernel_.name, NameOf(type));
        }
    }

    KernelType type = KernelType::MixAic1To2;
    std::string objection;   ///< Empty if `type` holds.
    Site site;               ///< Of the objection.
    bool isGuessed = false;  ///< Nothing declares the type, and the device compiler does not deduce it in such a case.
    std::set<uint64_t> testedKeys;  ///< By TILING_KEY_IS in the kernel's own body.

private:
    using Kind = Declaration::Kind;

    /// As __func__ has it: with no template arguments, and with no namespace unless the innermost is asked for.
    static std::string_view BareName(std::string_view name, bool keepsNamespace = false) {
        name = name.substr(0, name.find('<'));
        name = name.substr(0, name.find_last_not_of(") ") + 1);
        const size_t colons = keepsNamespace ? name.rfind("::") : std::string_view::npos;
        return name.substr(name.substr(0, colons).find_last_of(":( ") + 1);
    }

    /// A process may load several builds of one kernel, and each has its own declarations, or none.
    bool IsOfAnotherLibrary(const Declaration& declaration) const {
        const auto startOf = [](const char* text) { return SegmentAt(reinterpret_cast<uint64_t>(text)).begin; };
        return kernel_.signature != nullptr && declaration.kernel.file != kernel_.file &&
               startOf(declaration.kernel.signature) != startOf(kernel_.signature);
    }

    /// Kernels in different namespaces may share a name, and static ones in different files a signature too.
    void DropNamesakes() {
        const std::string_view name = BareName(kernel_.name, true);
        Prefer([&](const Declaration& d) {
            const std::string_view signature = d.kernel.signature;
            const size_t at = signature.find(name);
            return at != std::string_view::npos && (at == 0 || signature[at - 1] == ' ' || signature[at - 1] == ':');
        });
        Prefer([&](const Declaration& d) { return d.kernel.file == kernel_.file; });
    }

    /// Keeps the declarations that pass, or all if none does.
    template <class Test>
    void Prefer(const Test& passes) {
        if (std::any_of(declared_.begin(), declared_.end(), passes)) {
            declared_.erase(std::remove_if(declared_.begin(), declared_.end(), std::not_fn(passes)), declared_.end());
        }
    }

    void Choose() {
        const SourceFile* selecting = kernel_.file->selectTemplate != nullptr ? kernel_.file : request_.kernel->file;
        bool hasType = false;
        if (request_.style != LaunchStyle::Direct && selecting->selectTemplate != nullptr &&
            !selecting->selectTemplate(request_.tilingKey, type, hasType)) {
            objection =
                fmt::format("tiling key {} is in no ASCENDC_TPL_ARGS_SEL of {}", request_.tilingKey, kernel_.name);
            return;
        }
        if (hasType || !CheckDeclarations()) {
            return;
        }
        const Declaration* own = Find(Kind::KeyType, request_.tilingKey);
        const Declaration* usual = Find(Kind::DefaultType, 0);
        if (request_.isTypeGiven) {
            type = request_.type;
        } else if (own != nullptr || usual != nullptr) {
            type = (own != nullptr ? own : usual)->type;
        } else if (isCoupled_) {
            type = KernelType::AiCore;
            isGuessed = !kernel_.hasAttribute;
        } else {
            type = kernel_.hasAttribute ? kernel_.attribute : Deduce();
            isGuessed = !kernel_.hasAttribute && kernel_.file->hasSeveralKernels;
        }
    }

    /// As the device compiler does, from all that the file instantiates. Copies alone count as vector work.
    KernelType Deduce() const {
        const uint8_t units = kernel_.file->units;
        const bool isElsewhere = units == 0 && kernel_.signature == nullptr && declared_.empty();
        return units == (kUsesCube | kUsesVector) || isElsewhere ? KernelType::MixAic1To2
               : units == kUsesCube                              ? KernelType::AicOnly
                                                                 : KernelType::AivOnly;
    }

    bool CheckDeclarations() {
        const bool hasDefault = Find(Kind::DefaultType, 0) != nullptr;
        const bool hasKeyTypes = std::any_of(declared_.begin(), declared_.end(),
                                             [](const Declaration& d) { return d.kind == Kind::KeyType; });
        for (const Declaration& d : declared_) {
            if (d.kind == Kind::KeyType && request_.style == LaunchStyle::Direct) {
                objection =
                    "KERNEL_TASK_TYPE needs a tiling key, which <<<>>> does not give; launch the kernel as an operator";
            } else if (d.kind == Kind::KeyTest && hasKeyTypes && !hasDefault && Find(Kind::KeyType, d.key) == nullptr) {
                objection = fmt::format(
                    "tiling key {} has no kernel type; add KERNEL_TASK_TYPE for it, or KERNEL_TASK_TYPE_DEFAULT",
                    d.key);
            } else if (d.kind != Kind::KeyTest && Find(d.kind, d.key)->type != d.type) {
                const Declaration& first = *Find(d.kind, d.key);
                objection =
                    fmt::format("{} is declared both {} and {}", kernel_.name, NameOf(first.type), NameOf(d.type));
                if (std::strcmp(first.kernel.signature, d.kernel.signature) != 0) {
                    objection += ", by functions that share the name; rename one, or build with cubekit-cc";
                }
            } else if (d.kind == Kind::DefaultType && kernel_.hasAttribute && !isCoupled_ &&
                       CoresOf(d.type) != CoresOf(kernel_.attribute)) {
                objection = fmt::format("{} is declared {}, but its attribute says {}", kernel_.name, NameOf(d.type),
                                        NameOf(kernel_.attribute));
            } else {
                continue;
            }
            site = d.site;
            return false;
        }
        if (hasKeyTypes && !hasDefault && Find(Kind::KeyType, request_.tilingKey) == nullptr) {
            objection = fmt::format("tiling key {} has no kernel type in {}", request_.tilingKey, kernel_.name);
        }
        return objection.empty();
    }

    /// The type without its hardware synchronisation.
    static KernelType CoresOf(KernelType of) {
        return of == KernelType::MixAiv1To0   ? KernelType::AivOnly
               : of == KernelType::MixAic1To0 ? KernelType::AicOnly
                                              : of;
    }

    bool IsForcedMix() const {
        const bool startsBoth = type == KernelType::MixAic1To1 || type == KernelType::MixAic1To2;
        const uint8_t units = kernel_.file->units;
        return CoresOf(type) != type || (startsBoth && (units == kUsesCube || units == kUsesVector));
    }

    const Declaration* Find(Kind kind, uint64_t key) const {
        const auto found = std::find_if(declared_.begin(), declared_.end(),
                                        [&](const Declaration& d) { return d.kind == kind && d.key == key; });
        return found != declared_.end() ? &*found : nullptr;
    }

    const LaunchRequest& request_;
    KernelIdentity kernel_;
    bool isCoupled_;
    std::vector<Declaration> declared_;
};

}  // namespace cubekit::detail::emu
