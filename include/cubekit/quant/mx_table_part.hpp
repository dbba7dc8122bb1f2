// A part of a table of MX scales, on its way from GM to the vector unit. The table is of e8m0 in either order, or of
// pairs along K in rows along N.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/quant/table_part.hpp"
#include "cubekit/tile/950/weight_scales.hpp"

namespace cubekit::detail {

/// In UB the part keeps the table's order.
CUBEKIT_DEVICE MxScaleOrder StagedOrderOf(const WeightTable& table, const TablePart& part) {
    if (table.type == DataType::U16) {
        return {AlignUp(2 * part.columns, kBlockBytes), 1, 2, part.row % 2};
    }
    const uint32_t pitch = AlignUp(table.isRowMajor ? part.columns : part.rows, kBlockBytes);
    return table.isRowMajor ? MxScaleOrder{2 * pitch, pitch, 1, 0} : MxScaleOrder{2, 1, pitch, 0};
}

/// Starts the copy.
CUBEKIT_DEVICE void FetchMxTable(const UbBytes& staged, const WeightTable& table, const TablePart& part) {
    CUBEKIT_WORKS_ON("scales of B");
    const MxScaleOrder order = StagedOrderOf(table, part);
    const uint64_t pitch = BytesOf(table.type, table.Pitch());
    GM_ADDR start = reinterpret_cast<GM_ADDR>(table.address + BytesOf(table.type, part.group * table.groupStride));
    if (table.type == DataType::U16) {
        LoadRows(staged, start + part.row / 2 * pitch + uint64_t{2} * part.column,
                 {CeilDiv(order.first + part.rows, 2), 2 * part.columns, pitch, order.pairStride});
    } else if (table.isRowMajor) {
        LoadRows(staged, start + part.row * pitch + part.column, {part.rows, part.columns, pitch, order.secondStride});
    } else {
        LoadRows(staged, start + part.column * pitch + part.row, {part.columns, part.rows, pitch, order.columnStride});
    }
}

}  // namespace cubekit::detail
