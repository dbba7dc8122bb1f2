// A part of a table of scales or zero points, on its way from GM to the vector unit.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/weights.hpp"
#include "cubekit/epilogue/vector_ops.hpp"
#include "cubekit/tile/ub_copy.hpp"

namespace cubekit::detail {

struct TablePart {
    uint32_t group;  ///< The product, among those of the launch.
    uint32_t row;
    uint32_t column;
    uint32_t rows;
    uint32_t columns;
    uint32_t pitch;  ///< In UB, a multiple of 16.

    CUBEKIT_DEVICE bool operator==(const TablePart& other) const {
        return group == other.group && row == other.row && column == other.column && rows == other.rows &&
               columns == other.columns;
    }

    /// Starts the copy, unless the table is absent or one value. A table of one row has `rows` = 1.
    CUBEKIT_DEVICE void Fetch(const UbBytes& staged, const WeightTable& table) const {
        if (table.IsGiven() && !table.IsOneValue()) {
            const uint32_t size = BitsOf(table.type) / 8;
            LoadRows(staged, Start(table) + (row * table.Pitch() + column) * size,
                     {rows, columns * size, table.Pitch() * size, pitch * size});
        }
    }

    /// Gives the values as T, which is float or the table's own type. `absent` stands for a table that is not given.
    template <class T>
    CUBEKIT_DEVICE void Read(const AscendC::LocalTensor<T>& out, const UbBytes& staged, const WeightTable& table,
                             float absent) const {
        const uint32_t count = rows * pitch;
        if (!table.IsGiven() || table.IsOneValue()) {
            AscendC::Duplicate(out, static_cast<T>(table.IsGiven() ? OneValue(table) : absent),
                               static_cast<int32_t>(count));
        } else if (table.type == kDataTypeOf<T>) {
            AscendC::Muls(out, staged.ReinterpretCast<T>(), static_cast<T>(1.0F), static_cast<int32_t>(count));
        } else if constexpr (std::is_same_v<T, float>) {
            if (table.type == DataType::F16) {
                CastElements(out, staged.ReinterpretCast<half>(), AscendC::RoundMode::CAST_NONE, count);
            } else {
                CastElements(out, staged.ReinterpretCast<bfloat16_t>(), AscendC::RoundMode::CAST_NONE, count);
            }
        }
    }

private:
    CUBEKIT_DEVICE GM_ADDR Start(const WeightTable& table) const {
        return reinterpret_cast<GM_ADDR>(table.address + BytesOf(table.type, group * table.groupStride));
    }

    CUBEKIT_DEVICE float OneValue(const WeightTable& table) const {
        if (table.type == DataType::F32) {
            return TensorAt<float>(Start(table)).GetValue(0);
        }
        if (table.type == DataType::F16) {
            return static_cast<float>(TensorAt<half>(Start(table)).GetValue(0));
        }
        return AscendC::ToFloat(TensorAt<bfloat16_t>(Start(table)).GetValue(0));
    }
};

/// Starts the copies of a part's scales and zero points.
CUBEKIT_DEVICE void FetchTables(const UbBytes& scales, const UbBytes& zeros, const WeightScales& weights,
                                const TablePart& part) {
    {
        CUBEKIT_WORKS_ON("scales");
        part.Fetch(scales, weights.scales);
    }
    CUBEKIT_WORKS_ON("zeros");
    part.Fetch(zeros, weights.zeros);
}

/// Those that are absent are left out.
template <class T>
CUBEKIT_DEVICE void ReadTables(const AscendC::LocalTensor<T>& scales, const AscendC::LocalTensor<T>& zeros,
                               const UbBytes& stagedScales, const UbBytes& stagedZeros, const WeightScales& weights,
                               const TablePart& part) {
    {
        CUBEKIT_WORKS_ON("scales");
        part.Read(scales, stagedScales, weights.scales, weights.uniform.scale);
    }
    if (weights.HasZeros()) {
        CUBEKIT_WORKS_ON("zeros");
        part.Read(zeros, stagedZeros, weights.zeros, -weights.uniform.offset);
    }
}

}  // namespace cubekit::detail
