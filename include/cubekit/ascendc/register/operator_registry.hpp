// What the registration macros record before main. `cubekit op` reads it from the library of an operator's host side.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cubekit/ascendc/base/err_msg.h"
#include "cubekit/ascendc/exe_graph/runtime/infer_shape_context.h"
#include "cubekit/ascendc/exe_graph/runtime/tiling_context.h"
#include "cubekit/ascendc/register/tilingdata_base.h"

namespace cubekit::detail::op {

enum class Presence : uint8_t { Ignored, Optional, Required, List, Virtual };

/// The bits of a number, to be repeated over a tensor.
struct FillValue {
    uint64_t bits = 0;
    uint32_t bytes = 1;
};

/// An input or an output. Position i of all the parameters' lists is one build of the kernel.
struct Parameter {
    std::string name;
    Presence presence = Presence::Required;
    std::vector<ge::DataType> types{};
    std::vector<ge::Format> formats{};
    bool takesAnyListedType = false;  ///< Each of `types` goes with every position.
    bool takesAnyListedFormat = false;
    std::string typeSource{};  ///< The input that it follows, if any.
    std::string formatSource{};
    std::string shapeSource{};
    std::vector<FillValue> initialValues{};  ///< One, or one for each position.
    bool isShapedByKernel = false;
};

struct Attribute {
    std::string name;
    bool isRequired = true;
    bool hasDefault = false;
    AttributeValue value{int64_t{0}};
};

struct Functions {
    ge::graphStatus (*inferShape)(gert::InferShapeContext*) = nullptr;
    std::function<ge::graphStatus(gert::InferDataTypeContext*)> inferType;
    std::function<ge::graphStatus(gert::TilingContext*)> tile;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    std::shared_ptr<void> (*makeCompileInfo)() = nullptr;
    std::vector<Attribute> privateAttributes;  ///< They follow the definition's.
    std::vector<int32_t> outputsShapedByKernel;
};

/// An operator as one chip has it.
struct Definition {
    std::vector<Parameter> inputs;
    std::vector<Parameter> outputs;
    std::vector<Attribute> attributes;
    std::map<std::string, std::string> settings;  ///< From ExtendCfgInfo.
    bool launchesWhenEmpty = false;
    Functions functions;
};

struct Registry {
    /// By the operator's name. Each gives a definition for each chip, by a name such as "ascend910b".
    std::map<std::string, std::map<std::string, Definition> (*)()> definitions;
    std::map<std::string, Functions> functions;
    std::vector<std::string>** errorSink = &ErrorSink();
    const std::map<std::string, size_t>* arrayLengths = &emu::TilingArrayLengths();
    void (*flushTilingData)() = &emu::TilingBindings::FlushAll;
};

inline Registry& TheRegistry() {
    static Registry registry;
    return registry;
}

}  // namespace cubekit::detail::op

#ifdef CUBEKIT_OPERATOR_HOST
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" inline __attribute__((used, visibility("default"))) cubekit::detail::op::Registry*
cubekit_operator_registry() {
    return &cubekit::detail::op::TheRegistry();
}
#endif

/// A call of a chain whose effect lies in a graph, in aclnn or in packaging, and so not in a run of one operator.
#define CUBEKIT_NO_EFFECT(Self, Name, ...) \
    Self& Name(__VA_ARGS__) { return *this; }  // NOLINT(bugprone-macro-parentheses)
