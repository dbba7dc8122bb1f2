// An index of rows in GM, such as the token of each row that an expert multiplies.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit::detail {

struct RowIndex {
    uint64_t address = 0;
    DataType type = DataType::None;  ///< I32 or I64; None if there is no index.
    uint32_t rows = 0;               ///< Of the index as it was given, as are the columns.
    uint32_t columns = 0;
    bool isDense = true;
    uint32_t limit = 0;  ///< The rows that it chooses among.

    CUBEKIT_HOST_DEVICE bool IsGiven() const { return type != DataType::None; }
    CUBEKIT_HOST_DEVICE uint32_t Length() const { return rows == 1 ? columns : rows; }

    /// Host code.
    Status Check(uint32_t length) const {
        return FirstRefusal({
            {!isDense || (rows != 1 && columns != 1), {Rule::IndexLayout, {rows, columns}, Field::rowIndex}},
            {Length() != length, {Rule::IndexLength, {Length(), length}, Field::rowIndex}},
            {address == 0 && length != 0, {Rule::NullOperand, {}, Field::rowIndex}},
        });
    }

    /// Stops the kernel at an entry that names no row.
    CUBEKIT_DEVICE uint32_t operator[](uint32_t position) const {
        CUBEKIT_WORKS_ON("row index");
        const int64_t value = type == DataType::I32 ? TensorAt<int32_t>(address).GetValue(position)
                                                    : TensorAt<int64_t>(address).GetValue(position);
        if (value < 0 || value >= limit) {
            AscendC::printf("cubekit: entry %u of the row index is %lld, and the matrix has %u rows\n", position, value,
                            limit);
            AscendC::Trap();
        }
        return static_cast<uint32_t>(value);
    }
};

}  // namespace cubekit::detail
