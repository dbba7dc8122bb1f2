// Where the elements of a matrix lie. Every view and every description of an operand comes down to this.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"

namespace cubekit::detail {

/// Rows and columns are logical. A transposed matrix stores each column as a row.
struct StridedMatrix {
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint64_t pitch = 0;  ///< In ND, the elements from one stored row to the next. In NZ, the rows of a strip.
    bool transposed = false;
    uint32_t stripColumns = 0;  ///< In NZ, the stored columns are cut into strips so wide. It is 0 in ND.

    CUBEKIT_HOST_DEVICE constexpr uint32_t StoredRows() const { return transposed ? columns : rows; }
    CUBEKIT_HOST_DEVICE constexpr uint32_t StoredColumns() const { return transposed ? rows : columns; }

    /// In elements from the first.
    CUBEKIT_HOST_DEVICE constexpr uint64_t StoredOffset(uint64_t down, uint64_t across) const {
        return stripColumns == 0 ? down * pitch + across
                                 : (across / stripColumns * pitch + down) * stripColumns + across % stripColumns;
    }

    CUBEKIT_HOST_DEVICE constexpr uint64_t Offset(uint64_t row, uint64_t column) const {
        return StoredOffset(transposed ? column : row, transposed ? row : column);
    }

    /// With the padding that the pitch implies.
    CUBEKIT_HOST_DEVICE constexpr uint64_t Elements() const {
        return pitch * (stripColumns == 0 ? StoredRows() : AlignUp(uint64_t{StoredColumns()}, stripColumns));
    }

    CUBEKIT_HOST_DEVICE constexpr bool operator==(const StridedMatrix& other) const {
        return rows == other.rows && columns == other.columns && pitch == other.pitch &&
               transposed == other.transposed && stripColumns == other.stripColumns;
    }
};

}  // namespace cubekit::detail
