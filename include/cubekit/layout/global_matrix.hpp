// A view of a matrix in global memory, and its tiles.
#pragma once

#include <cstdint>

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

/// Rows and columns are logical; only the address of an element depends on the order. Offsets have 64 bits.
template <class T>
class GlobalMatrix {
public:
    CUBEKIT_DEVICE GlobalMatrix() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    CUBEKIT_DEVICE GlobalMatrix(GM_ADDR address, uint32_t rows, uint32_t columns, uint64_t pitch,
                                bool transposed = false)
        : rows_(rows), columns_(columns), pitch_(pitch), transposed_(transposed) {
        data_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    }

    CUBEKIT_DEVICE const AscendC::GlobalTensor<T>& Data() const { return data_; }
    CUBEKIT_DEVICE uint32_t Rows() const { return rows_; }
    CUBEKIT_DEVICE uint32_t Columns() const { return columns_; }
    CUBEKIT_DEVICE uint64_t Pitch() const { return pitch_; }
    CUBEKIT_DEVICE bool IsTransposed() const { return transposed_; }
    CUBEKIT_DEVICE uint32_t StoredRows() const { return transposed_ ? columns_ : rows_; }
    CUBEKIT_DEVICE uint32_t StoredColumns() const { return transposed_ ? rows_ : columns_; }

    CUBEKIT_DEVICE GlobalMatrix Tile(uint32_t row, uint32_t column, uint32_t rows, uint32_t columns) const {
        GlobalMatrix tile = *this;
        if (rows != 0 && columns != 0) {  // An empty matrix may have no address to offset.
            tile.data_ = data_[transposed_ ? column * pitch_ + row : row * pitch_ + column];
        }
        tile.rows_ = rows;
        tile.columns_ = columns;
        return tile;
    }

    /// The same bytes, with rows and columns swapped.
    CUBEKIT_DEVICE GlobalMatrix Transposed() const {
        GlobalMatrix view = *this;
        view.rows_ = columns_;
        view.columns_ = rows_;
        view.transposed_ = !transposed_;
        return view;
    }

private:
    AscendC::GlobalTensor<T> data_;
    uint32_t rows_ = 0;
    uint32_t columns_ = 0;
    uint64_t pitch_ = 0;
    bool transposed_ = false;
};

}  // namespace cubekit
