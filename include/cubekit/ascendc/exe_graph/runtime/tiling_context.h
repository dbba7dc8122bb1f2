// What a tiling function is given, and what it fills in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "cubekit/ascendc/tiling/platform/platform_ascendc.h"

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xffffffff;

enum DataType {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_BF16 = 27,
    DT_INT4 = 29
};

}  // namespace ge

namespace gert {

class Shape {
public:
    Shape(std::initializer_list<int64_t> extents = {}) : extents_(extents) {}  // NOLINT(google-explicit-constructor)

    size_t GetDimNum() const { return extents_.size(); }
    int64_t GetDim(size_t axis) const { return extents_.at(axis); }
    int64_t operator[](size_t axis) const { return GetDim(axis); }

    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (const int64_t extent : extents_) {
            size *= extent;
        }
        return size;
    }

private:
    std::vector<int64_t> extents_;
};

/// An operand. It is stored as it is seen, so one class serves as the vendor's tensor, shape and description.
class Tensor {
public:
    Tensor(Shape shape, ge::DataType type) : shape_(std::move(shape)), type_(type) {}

    const Shape& GetStorageShape() const { return shape_; }
    const Shape& GetOriginShape() const { return shape_; }
    int64_t GetShapeSize() const { return shape_.GetShapeSize(); }
    ge::DataType GetDataType() const { return type_; }

private:
    Shape shape_;
    ge::DataType type_;
};
using StorageShape = Tensor;
using CompileTimeTensorDesc = Tensor;

class TilingData {
public:
    void* GetData() { return words_.data(); }
    size_t GetCapacity() const { return words_.size() * sizeof(uint64_t); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }

private:
    std::vector<uint64_t> words_ = std::vector<uint64_t>(8192);
    size_t size_ = 0;
};

/// The getters of operands return null past the last one.
class TilingContext {
public:
    TilingContext(std::vector<Tensor> inputs, std::vector<Tensor> outputs, const cubekit::Chip* chip)
        : inputs_(std::move(inputs)), outputs_(std::move(outputs)), platform_{chip} {}

    size_t GetComputeNodeInputNum() const { return inputs_.size(); }
    size_t GetComputeNodeOutputNum() const { return outputs_.size(); }
    const Tensor* GetInputTensor(size_t index) const { return index < inputs_.size() ? &inputs_[index] : nullptr; }
    const StorageShape* GetInputShape(size_t index) const { return GetInputTensor(index); }
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
    const StorageShape* GetOutputShape(size_t index) const {
        return index < outputs_.size() ? &outputs_[index] : nullptr;
    }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputShape(index); }
    fe::PlatFormInfos* GetPlatformInfo() { return &platform_; }

    ge::graphStatus SetBlockDim(uint32_t blocks) {
        blocks_ = blocks;
        return ge::GRAPH_SUCCESS;
    }
    uint32_t GetBlockDim() const { return blocks_; }

    ge::graphStatus SetTilingKey(uint64_t key) {
        key_ = key;
        return ge::GRAPH_SUCCESS;
    }
    uint64_t GetTilingKey() const { return key_; }

    /// A kernel has one workspace, so any other count gives null.
    size_t* GetWorkspaceSizes(size_t count) { return count == 1 ? &workspaceBytes_ : nullptr; }

    TilingData* GetRawTilingData() { return &data_; }

    template <class T>
    T* GetTilingData() {
        data_.SetDataSize(sizeof(T));
        return sizeof(T) <= data_.GetCapacity() ? static_cast<T*>(data_.GetData()) : nullptr;
    }

private:
    std::vector<Tensor> inputs_;
    std::vector<Tensor> outputs_;
    fe::PlatFormInfos platform_;
    uint32_t blocks_ = 0;
    uint64_t key_ = 0;
    size_t workspaceBytes_ = 0;
    TilingData data_;
};

}  // namespace gert
