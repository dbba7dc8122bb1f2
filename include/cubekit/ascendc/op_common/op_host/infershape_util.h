// Ready-made inference of shapes: element by element, by broadcasting, and over reduced axes.
#pragma once

#include <algorithm>
#include <vector>

#include "cubekit/ascendc/op_common/op_host/util/shape_util.h"
#include "cubekit/ascendc/register/op_impl_registry.h"

namespace Ops::Base {

/// Every output has the first input's shape.
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(0));
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
        *context->GetOutputShape(i) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

/// By numpy's rule. False if the shapes do not go together.
inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    std::vector<int64_t> fromLast;
    for (const gert::Shape* shape : shapes) {
        fromLast.resize(std::max(fromLast.size(), shape->GetDimNum()), 1);
        for (size_t i = 0; i < shape->GetDimNum(); ++i) {
            const int64_t extent = (*shape)[shape->GetDimNum() - 1 - i];
            if (fromLast[i] == 1) {
                fromLast[i] = extent;
            } else if (extent != 1 && extent != fromLast[i]) {
                return false;
            }
        }
    }
    result->SetDimNum(fromLast.size());
    std::reverse_copy(fromLast.begin(), fromLast.end(), &(*result)[0]);
    return true;
}

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
    return BroadcastShape({a, b}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    std::vector<const gert::Shape*> shapes;
    for (size_t i = 0; i < inputs; ++i) {
        OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(i));
        shapes.push_back(context->GetInputShape(i));
    }
    OP_CHECK_IF(!BroadcastShape(shapes, context->GetOutputShape(0)),
                OP_LOGE(context, "the shapes %s cannot be broadcast", ToString(shapes).c_str()),
                return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

/// With `keeps`, the reduced axes stay, with an extent of 1. A scalar may be reduced along its one element.
template <class Axis>
ge::graphStatus ReducedShape(gert::Shape shape, const Axis* axes, int32_t count, bool keeps, gert::Shape* result) {
    const auto rank = std::max<int64_t>(static_cast<int64_t>(shape.GetDimNum()), 1);
    std::vector<bool> isReduced(static_cast<size_t>(rank));
    for (int32_t i = 0; i < count && !IsUnknownRank(shape); ++i) {
        const auto axis = static_cast<int64_t>(axes[i]);
        OP_CHECK_IF(!CheckAxisBounds(rank, axis), OP_LOGE("a reduction", "there is no axis %ld", axis),
                    return ge::GRAPH_FAILED);
        isReduced[static_cast<size_t>((axis + rank) % rank)] = true;
    }
    result->SetScalar();
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (keeps || !isReduced[axis]) {
            result->AppendDim(isReduced[axis] ? 1 : shape[axis]);
        }
    }
    return ge::GRAPH_SUCCESS;
}

template <class Axis>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const Axis* axes, int32_t count, gert::Shape* result) {
    return ReducedShape(*shape, axes, count, true, result);
}

template <class Axis>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const Axis* axes, int32_t count,
                                          gert::Shape* result) {
    return ReducedShape(*shape, axes, count, false, result);
}

template <class Axis>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keeps,
                           gert::Shape* result) {
    return ReducedShape(*shape, axes->GetData<Axis>(), count, keeps, result);
}

/// The second input lists the axes, and the first attribute says whether they stay.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    const bool* keeps = context->GetAttrs()->GetBool(0);
    gert::Shape axes;
    OP_CHECK_IF(keeps == nullptr || !GetConstIntToShape(context, 1, axes),
                OP_LOGE(context, "a reduction needs its axes and keep_dims"), return ge::GRAPH_FAILED);
    return ReducedShape(*context->GetInputShape(0), &axes[0], static_cast<int32_t>(axes.GetDimNum()), *keeps,
                        context->GetOutputShape(0));
}

}  // namespace Ops::Base
