// Shapes, as tiling and inference functions see them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace gert {

struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& extents) {
        for (const int64_t extent : extents) {
            AppendDim(extent);
        }
    }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }

    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue; }
    const int64_t& operator[](size_t axis) const { return extents_[std::min(axis, kMaxDimNum)]; }
    int64_t& operator[](size_t axis) { return extents_[std::min(axis, kMaxDimNum)]; }

    /// An axis past the last makes the rank larger.
    void SetDim(size_t axis, int64_t extent) {
        if (axis < kMaxDimNum) {
            extents_[axis] = extent;
            rank_ = std::max(rank_, axis + 1);
        }
    }

    Shape& AppendDim(int64_t extent) {
        SetDim(rank_, extent);
        return *this;
    }

    /// kInvalidDimValue if the product overflows.
    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (size_t axis = 0; axis < rank_; ++axis) {
            if (__builtin_mul_overflow(size, extents_[axis], &size)) {
                return kInvalidDimValue;
            }
        }
        return size;
    }

    bool operator==(const Shape& other) const {
        return std::equal(extents_, extents_ + rank_, other.extents_, other.extents_ + other.rank_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    size_t rank_ = 0;
    int64_t extents_[kMaxDimNum + 1] = {};  ///< The last one takes every index that is out of range.
};

/// The steps between a view's elements along each axis.
struct Stride {
    static constexpr size_t kMaxDimNum = Shape::kMaxDimNum;

    Stride() = default;
    Stride(const std::initializer_list<int64_t>& steps) : steps_(steps) {}

    size_t GetDimNum() const { return steps_.GetDimNum(); }
    void SetDimNum(size_t rank) { steps_.SetDimNum(rank); }
    int64_t GetStride(size_t axis) const { return steps_.GetDim(axis); }
    void SetStride(size_t axis, int64_t step) { steps_.SetDim(axis, step); }
    const int64_t& operator[](size_t axis) const { return steps_[axis]; }
    int64_t& operator[](size_t axis) { return steps_[axis]; }

    Stride& AppendStride(int64_t step) {
        steps_.AppendDim(step);
        return *this;
    }

    bool operator==(const Stride& other) const { return steps_ == other.steps_; }
    bool operator!=(const Stride& other) const { return steps_ != other.steps_; }

private:
    Shape steps_;
};

template <class T>
class Range {
public:
    Range() = default;
    Range(T* min, T* max) : min_(min), max_(max) {}
    explicit Range(T* both) : min_(both), max_(both) {}

    T* GetMin() const { return min_; }
    T* GetMax() const { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

private:
    T* min_ = nullptr;
    T* max_ = nullptr;
};

}  // namespace gert
