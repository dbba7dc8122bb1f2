// A view of a matrix in global memory or in a buffer, and its tiles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/strided_matrix.hpp"
#include "cubekit/layout/basic_api.hpp"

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

/// An operand of an MX product, which comes with its scales.
template <class T, Order kOrderValue = Order::RowMajor>
struct MxMatrixType : MatrixType<T, kOrderValue> {};

namespace detail {

template <class Type>
inline constexpr bool kIsScaled = false;
template <class T, Order kOrder>
inline constexpr bool kIsScaled<MxMatrixType<T, kOrder>> = true;

}  // namespace detail

/// Rows and columns are logical; only the address of an element depends on the order. Offsets in GM have 64 bits.
template <class T, class Tensor>
class MatrixIn {
public:
    CUBEKIT_DEVICE MatrixIn() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    /// With `stripColumns` it is NZ: the stored columns are cut into strips so wide, and `pitch` counts a strip's rows.
    CUBEKIT_DEVICE MatrixIn(const Tensor& data, uint32_t rows, uint32_t columns, uint64_t pitch,
                            bool transposed = false, uint32_t stripColumns = 0)
        : data_(data), layout_{rows, columns, pitch, transposed, stripColumns} {}

    CUBEKIT_DEVICE MatrixIn(GM_ADDR address, uint32_t rows, uint32_t columns, uint64_t pitch, bool transposed = false,
                            uint32_t stripColumns = 0)
        : MatrixIn(Tensor{}, rows, columns, pitch, transposed, stripColumns) {
        data_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    }

    CUBEKIT_DEVICE const Tensor& Data() const { return data_; }
    CUBEKIT_DEVICE uint32_t Rows() const { return layout_.rows; }
    CUBEKIT_DEVICE uint32_t Columns() const { return layout_.columns; }
    CUBEKIT_DEVICE uint64_t Pitch() const { return layout_.pitch; }
    CUBEKIT_DEVICE uint32_t StripColumns() const { return layout_.stripColumns; }
    CUBEKIT_DEVICE bool IsTransposed() const { return layout_.transposed; }
    CUBEKIT_DEVICE uint32_t StoredRows() const { return layout_.StoredRows(); }
    CUBEKIT_DEVICE uint32_t StoredColumns() const { return layout_.StoredColumns(); }

    /// In NZ a tile starts with a strip.
    CUBEKIT_DEVICE MatrixIn Tile(uint32_t row, uint32_t column, uint32_t rows, uint32_t columns) const {
        const bool isEmpty = rows == 0 || columns == 0;  // Then there may be no address to offset.
        return {isEmpty ? data_ : data_[static_cast<Offset>(layout_.Offset(row, column))],
                rows,
                columns,
                Pitch(),
                IsTransposed(),
                StripColumns()};
    }

    /// The same bytes, with rows and columns swapped.
    CUBEKIT_DEVICE MatrixIn Transposed() const {
        return {data_, Columns(), Rows(), Pitch(), !IsTransposed(), StripColumns()};
    }

    CUBEKIT_DEVICE bool operator==(const MatrixIn& other) const {
        return data_.GetPhyAddr() == other.data_.GetPhyAddr() && layout_ == other.layout_;
    }

private:
    using Offset = std::conditional_t<std::is_same_v<Tensor, AscendC::GlobalTensor<T>>, uint64_t, uint32_t>;

    Tensor data_;
    detail::StridedMatrix layout_;
};

template <class T>
using GlobalMatrix = MatrixIn<T, AscendC::GlobalTensor<T>>;

template <class T>
using LocalMatrix = MatrixIn<T, AscendC::LocalTensor<T>>;

}  // namespace cubekit
