// What the functions that infer outputs' shapes and types are given, and what they fill in.
#pragma once

#include <cstddef>

#include "cubekit/ascendc/exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    CUBEKIT_INPUT_GETTERS(const Shape*, Shape, ShapeOf)

    Shape* GetOutputShape(size_t index) {
        return index < GetOutputsNum() ? &node_.outputs.tensors[index].MutableOriginShape() : nullptr;
    }

private:
    static const Shape* ShapeOf(const Tensor* tensor) {
        return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
    }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    CUBEKIT_INPUT_GETTERS(ge::DataType, DataType, TypeOf)

    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(node_.outputs.At(index)); }

    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        if (index >= GetOutputsNum()) {
            return ge::GRAPH_FAILED;
        }
        node_.outputs.tensors[index].SetDataType(type);
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType TypeOf(const Tensor* tensor) {
        return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
    }
};

using TensorRange = Range<Tensor>;

/// Only a graph with unknown shapes calls a function of ranges, so this is only declared.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    InferShapeRangeContext() = delete;

    const Range<Shape>* GetInputShapeRange(size_t index) const;
    const Range<Shape>* GetRequiredInputShapeRange(size_t ir) const;
    const Range<Shape>* GetOptionalInputShapeRange(size_t ir) const;
    const Range<Shape>* GetDynamicInputShapeRange(size_t ir, size_t item) const;
    const TensorRange* GetInputTensorRange(size_t index) const;
    const TensorRange* GetRequiredInputTensorRange(size_t ir) const;
    const TensorRange* GetOptionalInputTensorRange(size_t ir) const;
    const TensorRange* GetDynamicInputTensorRange(size_t ir, size_t item) const;
    Range<Shape>* GetOutputShapeRange(size_t index);
};

}  // namespace gert
