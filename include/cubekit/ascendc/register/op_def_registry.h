// An operator's definition, and OP_ADD, which registers it.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/ascendc/register/op_param_def.h"

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator&, const ge::AscendString&, ge::AscendString&);

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

/// It tells a graph which function checks an operator.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const ge::AscendString& /*check*/, const ge::AscendString& /*type*/, OP_CHECK_FUNC /*function*/) {
    }
};

}  // namespace optiling

namespace ops {

enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

/// What one chip has in place of the definition's own parameters and settings.
class OpAICoreConfig {
    using Self = OpAICoreConfig;

public:
    OpAICoreConfig() = default;
    OpAICoreConfig(const char* /*chip*/) {}  // NOLINT(google-explicit-constructor): AddConfig names the chip.

    OpParamDef& Input(const char* name) { return inputs_[name]; }
    OpParamDef& Output(const char* name) { return outputs_[name]; }

    Self& ExtendCfgInfo(const char* key, const char* value) {
        settings_[key] = value;
        return *this;
    }

    CUBEKIT_NO_EFFECT(Self, DynamicCompileStaticFlag, bool)
    CUBEKIT_NO_EFFECT(Self, DynamicFormatFlag, bool)
    CUBEKIT_NO_EFFECT(Self, DynamicRankSupportFlag, bool)
    CUBEKIT_NO_EFFECT(Self, DynamicShapeSupportFlag, bool)
    CUBEKIT_NO_EFFECT(Self, NeedCheckSupportFlag, bool)
    CUBEKIT_NO_EFFECT(Self, PrecisionReduceFlag, bool)

private:
    friend class OpDef;

    cubekit::detail::op::NamedList<OpParamDef> inputs_;
    cubekit::detail::op::NamedList<OpParamDef> outputs_;
    std::map<std::string, std::string> settings_;
};

class OpAICoreDef {
    using Self = OpAICoreDef;

public:
    Self& AddConfig(const char* chip, const OpAICoreConfig& config = {}) {
        configs_[chip] = config;
        return *this;
    }

    Self& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
        tile_ = function;
        return *this;
    }

    Self& LaunchWithZeroEleOutputTensors(bool launches) {
        launchesWhenEmpty_ = launches;
        return *this;
    }

    Self& SetCheckSupport(optiling::OP_CHECK_FUNC function) {
        check_ = function;
        return *this;
    }
    optiling::OP_CHECK_FUNC& GetCheckSupport() { return check_; }

    CUBEKIT_NO_EFFECT(Self, SetOpSelectFormat, optiling::OP_CHECK_FUNC)
    CUBEKIT_NO_EFFECT(Self, SetOpSupportInfo, optiling::OP_CHECK_FUNC)
    CUBEKIT_NO_EFFECT(Self, SetOpSpecInfo, optiling::OP_CHECK_FUNC)
    CUBEKIT_NO_EFFECT(Self, SetParamGeneralize, optiling::PARAM_GENERALIZE_FUNC)

private:
    friend class OpDef;

    std::map<std::string, OpAICoreConfig> configs_;
    gert::OpImplRegisterV2::TilingKernelFunc tile_ = nullptr;
    optiling::OP_CHECK_FUNC check_ = nullptr;
    bool launchesWhenEmpty_ = false;
};

class OpDef {
    using Self = OpDef;

public:
    explicit OpDef(const char* /*type*/) {}  // OP_ADD gives the name.

    OpParamDef& Input(const char* name) { return common_.Input(name); }
    OpParamDef& Output(const char* name) { return common_.Output(name); }
    OpAttrDef& Attr(const char* name) { return attributes_[name]; }
    OpAICoreDef& AICore() { return core_; }

    Self& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
        functions_.inferShape = function;
        return *this;
    }

    Self& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
        functions_.inferType = function;
        return *this;
    }

    CUBEKIT_NO_EFFECT(Self, SetInferShapeRange, gert::OpImplRegisterV2::InferShapeRangeKernelFunc)
    CUBEKIT_NO_EFFECT(Self, Comment, CommentSection, const char*)
    CUBEKIT_NO_EFFECT(Self, FormatMatchMode, FormatCheckOption)
    CUBEKIT_NO_EFFECT(Self, EnableFallBack, )

    /// Collective communication is not emulated.
    void MC2() = delete;

    std::map<std::string, cubekit::detail::op::Definition> CubekitDefinitions() const {
        std::map<std::string, cubekit::detail::op::Definition> byChip;
        for (const auto& [chip, config] : core_.configs_) {
            cubekit::detail::op::Definition& definition = byChip[chip];
            definition.inputs = Merged(common_.inputs_, config.inputs_);
            definition.outputs = Merged(common_.outputs_, config.outputs_);
            for (const OpAttrDef& attribute : attributes_.items) {
                definition.attributes.push_back(attribute.cubekitRecord);
            }
            definition.settings = config.settings_;
            definition.launchesWhenEmpty = core_.launchesWhenEmpty_;
            definition.functions = functions_;
            definition.functions.tile = core_.tile_;
        }
        return byChip;
    }

private:
    using Parameters = cubekit::detail::op::NamedList<OpParamDef>;

    static std::vector<cubekit::detail::op::Parameter> Merged(Parameters common, const Parameters& ofChip) {
        for (const OpParamDef& parameter : ofChip.items) {
            common[parameter.cubekitRecord.name.c_str()] = parameter;
        }
        std::vector<cubekit::detail::op::Parameter> records;
        for (const OpParamDef& parameter : common.items) {
            records.push_back(parameter.cubekitRecord);
        }
        return records;
    }

    OpAICoreConfig common_;
    cubekit::detail::op::NamedList<OpAttrDef> attributes_;
    OpAICoreDef core_;
    cubekit::detail::op::Functions functions_;
};

}  // namespace ops

#define CUBEKIT_OP_ADD(type, ...)                           \
    [[maybe_unused]] static const auto cubekitAdded##type = \
        ::cubekit::detail::op::TheRegistry().definitions[#type] = [] { return type(#type).CubekitDefinitions(); }
/// A second argument names a record for a graph's compiler.
#define OP_ADD(...) CUBEKIT_OP_ADD(__VA_ARGS__, )
