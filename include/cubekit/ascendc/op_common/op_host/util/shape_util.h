// Unknown shapes, and an input's values as numbers or as a shape.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/op_common/log/log.h"

namespace Ops::Base {

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

inline bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) != 0;
}

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetDimNum(static_cast<size_t>(rank));
    std::fill_n(&shape[0], shape.GetDimNum(), ge::UNKNOWN_DIM);
}

template <class Rank, class Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    return static_cast<int64_t>(axis) >= -static_cast<int64_t>(rank) &&
           static_cast<int64_t>(axis) < static_cast<int64_t>(rank);
}

/// False unless the input holds integers of 32 or 64 bits.
template <class Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
    const gert::Tensor* tensor = context->GetInputTensor(static_cast<size_t>(index));
    if (tensor == nullptr || tensor->GetAddr() == nullptr) {
        return false;
    }
    const ge::DataType type = tensor->GetDataType();
    const bool isWide = type == ge::DT_INT64 || type == ge::DT_UINT64;
    if (!isWide && type != ge::DT_INT32 && type != ge::DT_UINT32) {
        return false;
    }
    shape.SetScalar();
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) {
        shape.AppendDim(isWide ? tensor->GetData<int64_t>()[i] : tensor->GetData<int32_t>()[i]);
    }
    return true;
}

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
    gert::Shape values;
    const bool isRead = GetConstIntToShape(context, index, values) && !values.IsScalar();
    if (isRead) {
        value = static_cast<T>(values[0]);
    }
    return isRead;
}

}  // namespace Ops::Base
