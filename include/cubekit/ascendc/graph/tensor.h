// The graph's shape and description of a tensor. The high-level API's tiling functions take this shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "cubekit/ascendc/graph/ascend_string.h"
#include "cubekit/ascendc/graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(std::vector<int64_t> extents) : extents_(std::move(extents)) {}

    size_t GetDimNum() const { return extents_ == UNKNOWN_RANK ? 0 : extents_.size(); }
    int64_t GetDim(size_t axis) const { return axis < extents_.size() ? extents_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return extents_; }

    graphStatus SetDim(size_t axis, int64_t extent) {
        if (axis >= extents_.size()) {
            return GRAPH_FAILED;
        }
        extents_[axis] = extent;
        return GRAPH_SUCCESS;
    }

    /// 0 for a scalar, and -1 if an extent is unknown.
    int64_t GetShapeSize() const {
        int64_t size = extents_.empty() ? 0 : 1;
        for (const int64_t extent : extents_) {
            if (extent < 0) {
                return UNKNOWN_DIM;
            }
            size *= extent;
        }
        return size;
    }

private:
    std::vector<int64_t> extents_;
};

class TensorDesc {
public:
    TensorDesc() = default;
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType type = DT_FLOAT)
        : shape_(std::move(shape)), format_(format), type_(type) {}

    Shape GetShape() const { return shape_; }
    Shape GetOriginShape() const { return originShape_; }
    Format GetFormat() const { return format_; }
    Format GetOriginFormat() const { return originFormat_; }
    DataType GetDataType() const { return type_; }
    void SetShape(const Shape& shape) { shape_ = shape; }
    void SetOriginShape(const Shape& shape) { originShape_ = shape; }
    void SetFormat(Format format) { format_ = format; }
    void SetOriginFormat(Format format) { originFormat_ = format; }
    void SetDataType(DataType type) { type_ = type; }

private:
    Shape shape_;
    Shape originShape_;
    Format format_ = FORMAT_ND;
    Format originFormat_ = FORMAT_ND;
    DataType type_ = DT_FLOAT;
};

}  // namespace ge
