// An operand, as tiling and inference functions see it. Each class adds to the one before, so one object is all three.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cubekit/ascendc/exe_graph/runtime/shape.h"
#include "cubekit/ascendc/graph/types.h"

namespace gert {

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct StorageFormat {
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage) : origin_(origin), storage_(storage) {}

    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }

private:
    ge::Format origin_ = ge::FORMAT_ND;
    ge::Format storage_ = ge::FORMAT_ND;
};

/// The origin shape is the mathematical one. The storage shape differs from it for a tiled format such as NZ.
struct StorageShape {
    StorageShape() = default;
    StorageShape(const Shape& origin, const Shape& storage) : origin_(origin), storage_(storage) {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    int64_t GetShapeSize() const { return storage_.GetShapeSize(); }
    ge::DataType GetDataType() const { return type_; }
    void SetDataType(ge::DataType type) { type_ = type; }

    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
    ge::DataType type_ = ge::DT_UNDEFINED;
};

class CompileTimeTensorDesc : public StorageShape {
public:
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    void SetOriginFormat(ge::Format format) { format_ = {format, GetStorageFormat()}; }
    void SetStorageFormat(ge::Format format) { format_ = {GetOriginFormat(), format}; }

private:
    StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const Shape& shape, ge::DataType type) : Tensor({shape, shape}, {}, kOnDeviceHbm, type, nullptr) {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType type,
           void* address)
        : placement_(placement), address_(address) {
        GetShape() = shape;
        SetDataType(type);
        SetOriginFormat(format.GetOriginFormat());
        SetStorageFormat(format.GetStorageFormat());
    }

    const StorageShape& GetShape() const { return *this; }
    StorageShape& GetShape() { return *this; }
    TensorPlacement GetPlacement() const { return placement_; }
    size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }
    const void* GetAddr() const { return address_; }
    void* GetAddr() { return address_; }

    template <class T>
    const T* GetData() const {
        return static_cast<const T*>(address_);
    }

    template <class T>
    T* GetData() {
        return static_cast<T*>(address_);
    }

private:
    TensorPlacement placement_ = kOnDeviceHbm;
    void* address_ = nullptr;
};

}  // namespace gert
