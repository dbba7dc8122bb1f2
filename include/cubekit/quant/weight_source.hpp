// A quantised matrix in GM, which a vector core reads a piece at a time.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"
#include "cubekit/config/weights.hpp"
#include "cubekit/quant/table_part.hpp"

namespace cubekit::detail {

/// Stored rows and columns of a group's matrix.
struct WeightPiece {
    uint32_t group;
    uint32_t down;
    uint32_t across;
    uint32_t rows;
    uint32_t columns;
    uint32_t pitch = 0;  ///< In UB.

    CUBEKIT_DEVICE uint32_t Count() const { return rows * pitch; }
};

struct WeightSource {
    /// It is `rows` by `columns`, which for weights are K and N.
    CUBEKIT_DEVICE WeightSource(GM_ADDR start, const Storage& storage, uint32_t rows, uint32_t columns,
                                const WeightScales& scales)
        : address(start), stored(storage), layout(MatrixOf(storage, rows, columns)), weights(scales) {}

    CUBEKIT_DEVICE bool IsNz() const { return layout.stripColumns != 0; }

    /// Starts to copy a piece into rows. Zeros fill the last block of each.
    CUBEKIT_DEVICE void Load(const UbBytes& to, const WeightPiece& piece) const {
        const auto bytes = [&](uint64_t count) { return BytesOf(stored.type, count); };
        const uint32_t width = IsNz() ? layout.stripColumns : piece.columns;
        for (uint32_t column = 0; column < piece.columns; column += width) {
            const uint64_t offset =
                piece.group * stored.groupStride + layout.StoredOffset(piece.down, piece.across + column);
            LoadRows(to[static_cast<uint32_t>(bytes(column))], address + bytes(offset),
                     {piece.rows, static_cast<uint32_t>(bytes(width)), bytes(IsNz() ? width : layout.pitch),
                      static_cast<uint32_t>(bytes(piece.pitch))});
        }
    }

    /// The scales and zero points that a piece needs.
    CUBEKIT_DEVICE TablePart TablesOf(const WeightPiece& piece) const {
        const bool isAlongK = layout.transposed;
        const uint32_t k = isAlongK ? piece.across : piece.down;
        const uint32_t first = weights.RowOf(k);
        const uint32_t rows = weights.RowOf(k + (isAlongK ? piece.columns : piece.rows) - 1) - first + 1;
        return isAlongK ? TablePart{piece.group, first, piece.down, rows, piece.rows, AlignUp(piece.rows, kFractalRows)}
                        : TablePart{piece.group, first, piece.across, rows, piece.columns, piece.pitch};
    }

    /// Whether arithmetic in `type`, which has 16 bits, rounds a weight only once as float does, given whole zero
    /// points.
    CUBEKIT_DEVICE bool RoundsOnceIn(DataType type) const {
        const bool isHalf = type == DataType::F16;
        const float largestOffset = isHalf ? 1024 : 128;
        const float scale = weights.uniform.scale;
        const float offset = weights.uniform.offset;
        return weights.AreOf(type) && (isHalf ? static_cast<float>(static_cast<half>(scale)) : 1) == scale &&
               offset >= -largestOffset && offset <= largestOffset &&
               static_cast<float>(static_cast<int32_t>(offset)) == offset;
    }

    GM_ADDR address;
    Storage stored;
    StridedMatrix layout;
    WeightScales weights;
};

}  // namespace cubekit::detail
