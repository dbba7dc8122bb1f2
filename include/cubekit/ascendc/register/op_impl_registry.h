// Registers an operator's tiling and inference functions under its name.
#pragma once

// Programs count on the vendor's header to bring these.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <iostream>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "cubekit/ascendc/graph/operator.h"
#include "cubekit/ascendc/register/operator_registry.hpp"

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class KernelContext;
class OpExecuteContext;

class OpImplRegisterV2 {
    using Self = OpImplRegisterV2;
    using Indices = std::initializer_list<int32_t>;

public:
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);

    explicit OpImplRegisterV2(const char* type) : functions_(&cubekit::detail::op::TheRegistry().functions[type]) {}

    Self& InferShape(InferShapeKernelFunc function) {
        functions_->inferShape = function;
        return *this;
    }

    Self& InferDataType(InferDataTypeKernelFunc function) {
        functions_->inferType = function;
        return *this;
    }

    Self& InferOutDataTypeSameWithFirstInput() {
        return InferDataType([](InferDataTypeContext* context) {
            for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
                context->SetOutputDataType(i, context->GetInputDataType(0));
            }
            return ge::GRAPH_SUCCESS;
        });
    }

    /// The size is a hint, since the tiling data always has 64 KiB.
    Self& Tiling(TilingKernelFunc function, size_t /*largestData*/ = 0) {
        functions_->tile = function;
        return *this;
    }

    template <class CompileInfo>
    Self& TilingParse(TilingParseFunc function) {
        functions_->parse = function;
        functions_->makeCompileInfo = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
        return *this;
    }

    template <class T = int64_t>
    Self& PrivateAttr(const char* name, const T& value = {}) {
        functions_->privateAttributes.push_back({name, false, true, cubekit::detail::op::AttributeValue(value)});
        return *this;
    }

    Self& OutputShapeDependOnCompute(Indices outputs) {
        functions_->outputsShapedByKernel = outputs;
        return *this;
    }

    // Every input's values can be read on the host.
    CUBEKIT_NO_EFFECT(Self, InputsDataDependency, Indices)
    CUBEKIT_NO_EFFECT(Self, TilingInputsDataDependency, Indices, std::initializer_list<TilingPlacement> = {})
    CUBEKIT_NO_EFFECT(Self, HostInputs, Indices)
    CUBEKIT_NO_EFFECT(Self, NullableOutputs, Indices)
    CUBEKIT_NO_EFFECT(Self, InferShapeRange, InferShapeRangeKernelFunc)
    CUBEKIT_NO_EFFECT(Self, GenSimplifiedKey, ge::graphStatus (*)(TilingContext*, char*))
    CUBEKIT_NO_EFFECT(Self, OpExecuteFunc, ge::graphStatus (*)(OpExecuteContext*))

private:
    cubekit::detail::op::Functions* functions_;
};

}  // namespace gert

#define CUBEKIT_IMPL_OP_NAMED(type, number) \
    [[maybe_unused]] static const gert::OpImplRegisterV2 cubekitRegistration##number = gert::OpImplRegisterV2(type)
#define CUBEKIT_IMPL_OP(type, number) CUBEKIT_IMPL_OP_NAMED(type, number)
#define IMPL_OP(type) CUBEKIT_IMPL_OP(#type, __COUNTER__)
#define IMPL_OP_OPTILING(type) CUBEKIT_IMPL_OP(#type, __COUNTER__)
#define IMPL_OP_INFERSHAPE(type) CUBEKIT_IMPL_OP(#type, __COUNTER__)
/// A function for the AI CPU runs on the host here.
#define DEVICE_IMPL_OP_OPTILING(type) CUBEKIT_IMPL_OP(#type, __COUNTER__)
