// What every function of an operator's host side can ask of its call. A plain index counts the tensors that were given,
// so an absent input shifts those behind it. An IR index counts the parameters of the definition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/ascendc/exe_graph/runtime/runtime_attrs.h"
#include "cubekit/ascendc/exe_graph/runtime/runtime_tensor.h"

namespace gert {

/// Where one parameter's tensors stand among all that were given.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}

    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

}  // namespace gert

namespace cubekit::detail::op {

/// The inputs or the outputs of a call. The getters return null for what is not there.
struct Operands {
    /// Adds the next parameter.
    void Add(const std::vector<gert::Tensor>& given) {
        parameters.emplace_back(tensors.size(), given.size());
        tensors.insert(tensors.end(), given.begin(), given.end());
    }

    const gert::Tensor* At(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }
    const gert::AnchorInstanceInfo* Parameter(size_t ir) const {
        return ir < parameters.size() ? &parameters[ir] : nullptr;
    }

    const gert::Tensor* At(size_t ir, size_t item) const {
        const gert::AnchorInstanceInfo* parameter = Parameter(ir);
        return parameter != nullptr && item < parameter->GetInstanceNum() ? At(parameter->GetInstanceStart() + item)
                                                                          : nullptr;
    }

    std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> parameters;
};

struct Node {
    std::string type;
    Operands inputs;
    Operands outputs;
    gert::RuntimeAttrs attributes;
};

}  // namespace cubekit::detail::op

/// Defines Get<Prefix>Input<Suffix> for a plain index and for each kind of parameter. `read` turns a tensor's address,
/// which may be null, into the result.
#define CUBEKIT_INPUT_GETTERS(Result, Suffix, read)                                           \
    Result GetInput##Suffix(size_t index) const { return read(node_.inputs.At(index)); }      \
    Result GetRequiredInput##Suffix(size_t ir) const { return read(node_.inputs.At(ir, 0)); } \
    Result GetOptionalInput##Suffix(size_t ir) const { return read(node_.inputs.At(ir, 0)); } \
    Result GetDynamicInput##Suffix(size_t ir, size_t item) const { return read(node_.inputs.At(ir, item)); }

namespace gert {

class ComputeNodeInfo {
public:
    explicit ComputeNodeInfo(cubekit::detail::op::Node node) : node_(std::move(node)) {}

    const char* GetNodeType() const { return node_.type.c_str(); }
    const char* GetNodeName() const { return GetNodeType(); }
    const RuntimeAttrs* GetAttrs() const { return &node_.attributes; }
    size_t GetIrInputsNum() const { return node_.inputs.parameters.size(); }
    size_t GetIrOutputsNum() const { return node_.outputs.parameters.size(); }
    size_t GetInputsNum() const { return node_.inputs.tensors.size(); }
    size_t GetOutputsNum() const { return node_.outputs.tensors.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir) const { return node_.inputs.Parameter(ir); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir) const { return node_.outputs.Parameter(ir); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return node_.inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return node_.outputs.At(index); }

protected:
    cubekit::detail::op::Node node_;  // NOLINT(misc-non-private-member-variables-in-classes)
};

class ExtendedKernelContext : public ComputeNodeInfo {
public:
    using ComputeNodeInfo::ComputeNodeInfo;

    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir) const { return GetInputInstanceInfo(ir); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir) const { return GetOutputInstanceInfo(ir); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputTdInfo(index); }
    CUBEKIT_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
    CUBEKIT_INPUT_GETTERS(const Tensor*, Tensor, )
};

}  // namespace gert
