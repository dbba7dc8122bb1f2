// A view of a matrix in global memory or in a buffer, and its tiles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/macros.hpp"
#include "kernel_operator.h"

namespace cubekit {

enum class Order : uint8_t {
    RowMajor,
    ColumnMajor,  ///< Stored transposed.
    Dynamic,      ///< Either, as the plan says.
};

/// What a kernel knows of an operand at compile time.
template <class T, Order kOrderValue = Order::RowMajor>
struct MatrixType {
    using Element = T;
    static constexpr Order kOrder = kOrderValue;

    CUBEKIT_HOST_DEVICE static constexpr bool IsTransposed(bool planSays) {
        return kOrder == Order::Dynamic ? planSays : kOrder == Order::ColumnMajor;
    }
};

/// Rows and columns are logical; only the address of an element depends on the order. Offsets in GM have 64 bits.
template <class T, class Tensor>
class MatrixIn {
public:
    CUBEKIT_DEVICE MatrixIn() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    /// With `stripColumns` it is NZ: the stored columns are cut into strips so wide, and `pitch` counts a strip's rows.
    CUBEKIT_DEVICE MatrixIn(const Tensor& data, uint32_t rows, uint32_t columns, uint64_t pitch,
                            bool transposed = false, uint32_t stripColumns = 0)
        : data_(data),
          rows_(rows),
          columns_(columns),
          pitch_(pitch),
          stripColumns_(stripColumns),
          transposed_(transposed) {}

    CUBEKIT_DEVICE MatrixIn(GM_ADDR address, uint32_t rows, uint32_t columns, uint64_t pitch, bool transposed = false,
                            uint32_t stripColumns = 0)
        : MatrixIn(Tensor{}, rows, columns, pitch, transposed, stripColumns) {
        data_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    }

    CUBEKIT_DEVICE const Tensor& Data() const { return data_; }
    CUBEKIT_DEVICE uint32_t Rows() const { return rows_; }
    CUBEKIT_DEVICE uint32_t Columns() const { return columns_; }
    CUBEKIT_DEVICE uint64_t Pitch() const { return pitch_; }
    CUBEKIT_DEVICE uint32_t StripColumns() const { return stripColumns_; }
    CUBEKIT_DEVICE bool IsTransposed() const { return transposed_; }
    CUBEKIT_DEVICE uint32_t StoredRows() const { return transposed_ ? columns_ : rows_; }
    CUBEKIT_DEVICE uint32_t StoredColumns() const { return transposed_ ? rows_ : columns_; }

    /// In NZ a tile starts with a strip.
    CUBEKIT_DEVICE MatrixIn Tile(uint32_t row, uint32_t column, uint32_t rows, uint32_t columns) const {
        MatrixIn tile = *this;
        if (rows != 0 && columns != 0) {  // An empty matrix may have no address to offset.
            const uint64_t down = transposed_ ? column : row;
            const uint64_t across = transposed_ ? row : column;
            tile.data_ = data_[static_cast<Offset>(stripColumns_ != 0 ? across * pitch_ + down * stripColumns_
                                                                      : down * pitch_ + across)];
        }
        tile.rows_ = rows;
        tile.columns_ = columns;
        return tile;
    }

    /// The same bytes, with rows and columns swapped.
    CUBEKIT_DEVICE MatrixIn Transposed() const { return {data_, columns_, rows_, pitch_, !transposed_, stripColumns_}; }

    CUBEKIT_DEVICE bool operator==(const MatrixIn& other) const {
        return data_.GetPhyAddr() == other.data_.GetPhyAddr() && rows_ == other.rows_ && columns_ == other.columns_ &&
               pitch_ == other.pitch_ && stripColumns_ == other.stripColumns_ && transposed_ == other.transposed_;
    }

private:
    using Offset = std::conditional_t<std::is_same_v<Tensor, AscendC::GlobalTensor<T>>, uint64_t, uint32_t>;

    Tensor data_;
    uint32_t rows_ = 0;
    uint32_t columns_ = 0;
    uint64_t pitch_ = 0;
    uint32_t stripColumns_ = 0;
    bool transposed_ = false;
};

template <class T>
using GlobalMatrix = MatrixIn<T, AscendC::GlobalTensor<T>>;

template <class T>
using LocalMatrix = MatrixIn<T, AscendC::LocalTensor<T>>;

}  // namespace cubekit
