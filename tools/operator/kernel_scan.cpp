#include "tools/operator/kernel_scan.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "ascendc/host_api/tiling/template_argument.h"
#include "tools/cubekit-cc/editor.hpp"
#include "tools/cubekit-cc/struct_members.hpp"
#include "tools/operator/refuse.hpp"
#include "tools/operator/source_tree.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::folder {
namespace {

using cc::Span;
using detail::emu::TemplateParameter;
using detail::emu::TemplateParameters;

/// In the order of KernelType.
constexpr std::string_view kKernelTypeNames[] = {"AIV_ONLY",    "AIC_ONLY",       "MIX_AIV_1_0", "MIX_AIC_1_0",
                                                 "MIX_AIC_1_1", "MIX_AIC_1_2",    "AICORE",      "VECTORCORE",
                                                 "MIX_AICORE",  "MIX_VECTOR_CORE"};

class Scanner {
public:
    Scanner(std::string_view source, const Family& family, uint64_t key)
        : editor_(source), family_(family), key_(key), keyText_(std::to_string(key) + "UL") {}

    KernelScan Run(const Words& functionNames) {
        for (size_t i = 0; i < editor_.Size(); ++i) {
            if (editor_.Text(i) == "__cubekit_global__") {
                NoteKernel(i);
            } else if (editor_.Text(i) == keyText_) {
                NoteUseOfKey(i);
            } else if (editor_.IsWord(i) && editor_.Text(i + 1) == "(") {
                NoteMacro(editor_.Text(i), i + 1);
            }
        }
        ChooseKernel(functionNames);
        scan_.type = scan_.type ? scan_.type : usualType_;
        scan_.tilingStruct = selectedStruct_.empty() ? scan_.tilingStruct : selectedStruct_;
        scan_.testedKeys = hasOtherUseOfKey_ ? std::set<uint64_t>() : scan_.testedKeys;
        scan_.members = cc::StructMembers(editor_).OfTilingData(scan_.tilingStruct);
        return scan_;
    }

private:
    struct Kernel {
        size_t name;
        size_t templateOpen;  ///< 0 if it is no template.
    };

    std::string TextOf(Span span) const { return editor_.Line(span.first, span.end); }

    /// A sum of literals, or of the names that the vendor's scripts know.
    std::optional<uint64_t> NumberIn(Span span) const {
        uint64_t sum = 0;
        for (size_t i = span.first; i < span.end; ++i) {
            std::string word(editor_.Text(i));
            word.erase(std::remove(word.begin(), word.end(), '\''), word.end());
            if (word[0] >= '0' && word[0] <= '9') {
                sum += word.rfind("0b", 0) == 0 ? std::strtoull(word.c_str() + 2, nullptr, 2)
                                                : std::strtoull(word.c_str(), nullptr, 0);
            } else if (word.rfind("C_DT_", 0) == 0) {
                sum += ge::TypeUtils::SerialStringToDataType(word.substr(2));
            } else if (word.rfind("C_FORMAT_", 0) == 0) {
                sum += ge::TypeUtils::SerialStringToFormat(word.substr(9));
            } else if (word == "true") {
                ++sum;
            } else if (word != "false" && !editor_.IsOneOf(i, "()+")) {
                return std::nullopt;
            }
        }
        return sum;
    }

    void NoteKernel(size_t marker) {
        size_t start = marker;
        while (start != 0 && !editor_.IsOneOf(start - 1, ";{}") && editor_.Text(start) != "template") {
            --start;
        }
        size_t open = marker;
        while (open < editor_.Size() &&
               !(editor_.Text(open) == "(" && !editor_.IsAmong(open - 1, {"__attribute__", "__cubekit_mix__"}))) {
            open = editor_.Text(open) == "(" ? editor_.Match(open) + 1 : open + 1;
        }
        kernels_[std::string(editor_.Text(open - 1))] = {open - 1, editor_.Text(start) == "template" ? start + 1 : 0};
    }

    void NoteUseOfKey(size_t at) {
        const std::optional<uint64_t> tested =
            editor_.Spells(at + 1, {"=", "=", "("}) ? NumberIn({at + 4, editor_.Match(at + 3)}) : std::nullopt;
        if (tested) {
            scan_.testedKeys.insert(*tested);
        }
        // A tested key may itself be spelled as this one is.
        hasOtherUseOfKey_ = hasOtherUseOfKey_ || (!tested && !editor_.Spells(at - 4, {keyText_, "=", "=", "("}));
    }

    void NoteMacro(std::string_view macro, size_t open) {
        if (macro == "KERNEL_TASK_TYPE_DEFAULT") {
            usualType_ = TypeAt(editor_.Match(open) - 1);
        } else if (macro == "KERNEL_TASK_TYPE" && NumberIn(editor_.ArgumentsIn(open).at(0)) == key_) {
            scan_.type = TypeAt(editor_.Match(open) - 1);
        } else if (macro == "REGISTER_TILING_DEFAULT" && scan_.tilingStruct.empty()) {
            scan_.tilingStruct = TextOf({open + 1, editor_.Match(open)});
        } else if (macro == "ASCENDC_TPL_ARGS_DECL") {
            const std::vector<Span> arguments = editor_.ArgumentsIn(open);
            declared_.clear();
            std::transform(arguments.begin() + 1, arguments.end(), std::back_inserter(declared_),
                           [&](Span span) { return ParameterAt(span.first); });
        } else if (macro == "ASCENDC_TPL_ARGS_SEL") {
            NoteSelection(open);
        }
    }

    KernelType TypeAt(size_t at) const {
        const std::string_view name =
            editor_.Text(at).substr(std::min(sizeof "KERNEL_TYPE_" - 1, editor_.Text(at).size()));
        const auto* found = std::find(std::begin(kKernelTypeNames), std::end(kKernelTypeNames), name);
        if (found == std::end(kKernelTypeNames)) {
            editor_.Refuse(at, "expected a kernel type, such as KERNEL_TYPE_AIV_ONLY");
        }
        return static_cast<KernelType>(found - std::begin(kKernelTypeNames));
    }

    /// One of the ASCENDC_TPL_<kind>_DECL and _SEL macros.
    TemplateParameter ParameterAt(size_t at) const {
        const std::string_view macro = editor_.Text(at);
        const auto has = [&](const char* part) { return macro.find(part) != std::string_view::npos; };
        std::vector<Span> arguments = editor_.ArgumentsIn(at + 1);
        TemplateParameter parameter{"", has("_BOOL_") ? 1U : 8U, has("_UINT_"), has("_KERNEL_TYPE_"), {}};
        if (macro != "ASCENDC_TPL_KERNEL_TYPE_SEL" && !has("_DETERMINISTIC_")) {
            parameter.name = TextOf(arguments.at(0));
            arguments.erase(arguments.begin());
        }
        for (const Span span : arguments) {
            const std::optional<uint64_t> value = NumberIn(span);
            if (!value) {
                editor_.Refuse(span.first, "'" + TextOf(span) + "' must be a number, or a macro for one");
            }
            parameter.values.push_back(*value);
        }
        if (parameter.isIndexed) {
            const bool hasBits = has("_DECL");
            parameter.bits = static_cast<uint32_t>(parameter.values.at(0));
            const auto mode = static_cast<int>(parameter.values.at(hasBits ? 1 : 0));
            parameter.values =
                detail::emu::ExpandValues(mode, {parameter.values.begin() + (hasBits ? 2 : 1), parameter.values.end()});
        }
        return parameter;
    }

    void NoteSelection(size_t open) {
        TemplateParameters selection;
        std::string tilingStruct;
        for (const Span span : editor_.ArgumentsIn(open)) {
            if (editor_.Text(span.first) == "ASCENDC_TPL_TILING_STRUCT_SEL") {
                tilingStruct = TextOf({span.first + 2, span.end - 1});
            } else {
                selection.push_back(ParameterAt(span.first));
            }
        }
        if (!scan_.firstKey) {
            std::vector<uint64_t> values;
            for (const TemplateParameter& parameter : declared_) {
                const auto chosen = std::find_if(selection.begin(), selection.end(),
                                                 [&](const auto& p) { return p.name == parameter.name; });
                values.push_back((chosen != selection.end() ? *chosen : parameter).values.at(0));
            }
            scan_.firstKey = detail::emu::EncodeKey(declared_, values);
            scan_.isSelected = false;
        }
        KernelType type{};
        bool hasType = false;
        if (!scan_.isSelected && detail::emu::SelectTemplate(declared_, {selection}, key_, type, hasType)) {
            scan_.isSelected = true;
            scan_.type = hasType ? type : scan_.type;
            selectedStruct_ = tilingStruct;
        }
    }

    void ChooseKernel(const Words& names) {
        auto chosen = kernels_.size() == 1 ? kernels_.begin() : kernels_.end();
        for (const std::string& name : names) {
            if (chosen == kernels_.end()) {
                chosen = std::find_if(kernels_.begin(), kernels_.end(),
                                      [&](const auto& kernel) { return Squeezed(kernel.first) == Squeezed(name); });
            }
        }
        if (chosen == kernels_.end()) {
            Refuse("the kernel's source has no __global__ function that is named after {}", names.at(1));
        }
        scan_.function = chosen->first;
        scan_.parameters = editor_.ArgumentsIn(chosen->second.name + 1).size();
        if (chosen->second.templateOpen != 0) {
            scan_.templateArguments = ArgumentsFor(chosen->second.templateOpen);
        }
    }

    std::string ArgumentsFor(size_t templateOpen) const {
        Words arguments;
        size_t at = templateOpen;
        for (const TemplateParameter& parameter : declared_) {
            const uint64_t value = detail::emu::DecodeKey(declared_, parameter.name, key_);
            if (editor_.IsAmong(at + 1, {"typename", "class"})) {
                arguments.emplace_back(KernelTypeName(static_cast<ge::DataType>(value & 63), family_));
            } else {
                arguments.push_back(editor_.Text(at + 1) == "bool" && value <= 1 ? (value == 1 ? "true" : "false")
                                                                                 : std::to_string(value));
            }
            for (++at; at < editor_.Size() && !editor_.IsOneOf(at, ",>");) {
                ++at;
            }
        }
        return fmt::format("<{}>", fmt::join(arguments, ", "));
    }

    cc::Editor editor_;
    const Family& family_;
    uint64_t key_;
    std::string keyText_;
    KernelScan scan_;
    std::map<std::string, Kernel> kernels_;
    TemplateParameters declared_;
    std::optional<KernelType> usualType_;
    std::string selectedStruct_;
    bool hasOtherUseOfKey_ = false;
};

}  // namespace

KernelScan ScanKernel(std::string_view source, const Words& functionNames, const Family& family, uint64_t key) {
    return Scanner(source, family, key).Run(functionNames);
}

}  // namespace cubekit::folder
