// A list of tensors in GM: the offset of a table of addresses, a record of each tensor's shape, and then that table.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/tensor.hpp"

namespace AscendC {

template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    uint64_t GetDim() const { return rank_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
    T* GetDataPtr() const { return data_; }

    /// As the vendor's, the tensor has its count of bytes for a size.
    GlobalTensor<T> GetDataObj() const {
        uint64_t size = sizeof(T);
        for (uint32_t axis = 0; axis < rank_; ++axis) {
            size *= shape_[axis];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint64_t* shape_ = nullptr;
    uint32_t rank_ = 0;
    uint32_t index_ = 0;
    T* data_ = nullptr;
};

class ListTensorDesc {
    static constexpr uint32_t kUnchecked = 0xffffffff;

public:
    ListTensorDesc() = default;
    // NOLINTNEXTLINE(google-explicit-constructor)
    ListTensorDesc(void* data, uint32_t length = kUnchecked, uint32_t shapeSize = kUnchecked, CUBEKIT_CALLER) {
        Init(data, length, shapeSize, site);
    }

    /// `length` in bytes and `shapeSize` in tensors are limits to check the list against.
    void Init(void* data, uint32_t length = kUnchecked, uint32_t shapeSize = kUnchecked, CUBEKIT_CALLER) {
        words_.SetGlobalBuffer(static_cast<uint64_t*>(data));
        table_ = words_.GetValue(0, site) / sizeof(uint64_t);
        rank_ = static_cast<uint32_t>(words_.GetValue(1, site));
        // The first record's index field holds the count, if it is not 0.
        const auto stated = static_cast<uint32_t>(words_.GetValue(1, site) >> 32);
        size_ = stated != 0 ? stated : static_cast<uint32_t>((table_ - 1) / (rank_ == 0 ? 2 : 1 + rank_));
        emu::RequireRange(site, "ListTensorDesc", "the list's size in bytes",
                          static_cast<int64_t>((table_ + size_) * sizeof(uint64_t)), 0, length);
        emu::RequireRange(site, "ListTensorDesc", "the number of tensors", size_, 0, shapeSize);
    }

    uint32_t GetSize() const { return size_; }

    template <class T>
    T* GetDataPtr(uint32_t index, CUBEKIT_CALLER) const {
        emu::RequireRange(site, "ListTensorDesc", "the index", index, 0, int64_t{size_} - 1);
        return reinterpret_cast<T*>(words_.GetValue(table_ + index, site));
    }

    template <class T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index, CUBEKIT_CALLER) const {
        if (rank_ == 0 || desc.shape_ == nullptr) {
            emu::Fail(emu::FindingKind::Parameter, site,
                      "GetDesc needs a list with shapes, and SetShapeAddr to be called first");
        }
        desc.data_ = GetDataPtr<T>(index, site);
        desc.rank_ = rank_;
        desc.index_ = index;
        for (uint32_t axis = 0; axis < rank_; ++axis) {
            desc.shape_[axis] = words_.GetValue(2 + uint64_t{index} * (1 + rank_) + axis, site);
        }
    }

private:
    GlobalTensor<uint64_t> words_;
    uint64_t table_ = 0;
    uint32_t rank_ = 0;
    uint32_t size_ = 0;
};

}  // namespace AscendC
