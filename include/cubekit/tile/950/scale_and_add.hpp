// Adds a tile to its sums in a vector core's registers, with a scale for each row and one for each column.
#pragma once

#include <cstdint>
#include <utility>

#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/950/registers.hpp"

namespace cubekit::detail {

/// Scales in UB. Row or column i has the one at `first + ((skipped + i) >> shift) * step`.
struct ScaleList {
    AscendC::LocalTensor<float> table;
    uint32_t first;
    uint32_t step;
    uint32_t skipped = 0;
    uint32_t shift = 0;
};

#if CUBEKIT_NPU_ARCH == 3510  // Other builds lack these calls, and never instantiate a use of what follows.

/// The scales of a register's columns, from `column` on. Lanes past `last` repeat its scale.
CUBEKIT_DEVICE void GatherScales(const Lanes& out, UbPointer<float> table, int32_t column, int32_t last, int16_t shift,
                                 int32_t step, int32_t first, reg::MaskReg& all) {
    reg::RegTensor<int32_t> index;
    reg::Arange(index, column);
    reg::Mins(index, index, last, all);
    reg::ShiftRights(index, index, shift, all);
    reg::Muls(index, index, step, all);
    reg::Adds(index, index, first, all);
    reg::Gather(out.floats, table, BitsAs<uint32_t>(index), all);
}

/// With `kIsNew` false, `factor` is still that of the register before.
template <bool kIsNew>
CUBEKIT_DEVICE void AddRegister(const RegisterOps& v, UbPointer<float> sums, UbPointer<float> terms,
                                const Lanes& factor, const Lanes& ofRow, const Lanes& ofColumns) {
    const Lanes sum;
    const Lanes term;
    if constexpr (kIsNew) {
        v.Mul(factor, ofRow, ofColumns);
    }
    v.Load(term, terms);
    v.Load(sum, sums);
    reg::MulAddDst(sum.floats, term.floats, factor.floats, v.mask);
    v.Store(sums, sum);
}

/// A row has a register for each of `kAt`, and each `kSharing` of them have one scale for all their columns.
template <uint32_t kSharing, uint32_t... kAt>
CUBEKIT_DEVICE void ScaleAndAddRows(const LocalMatrix<float>& sums, const LocalMatrix<float>& tile,
                                    const ScaleList& ofRows, const ScaleList& ofColumns,
                                    std::integer_sequence<uint32_t, kAt...> /*registers*/) {
    const UbPointer<float> to = PointerTo(sums.Data());
    const UbPointer<float> from = PointerTo(tile.Data());
    const UbPointer<float> rowScales = PointerTo(ofRows.table) + ofRows.first;
    const UbPointer<float> columnScales = PointerTo(ofColumns.table);
    const auto rows = static_cast<uint16_t>(tile.Rows());
    const auto pitch = static_cast<uint32_t>(tile.Pitch());
    const uint32_t rowStep = ofRows.step;
    const auto skipped = static_cast<int32_t>(ofColumns.skipped);
    const auto last = static_cast<int32_t>(ofColumns.skipped + tile.Columns() - 1);
    const auto shift = static_cast<int16_t>(ofColumns.shift);
    const auto step = static_cast<int32_t>(ofColumns.step);
    const auto first = static_cast<int32_t>(ofColumns.first);
    CUBEKIT_VECTOR_FUNCTION {
        const RegisterOps v;
        const Lanes ofRow;
        const Lanes factor;
        const Lanes scales[sizeof...(kAt)];
        (GatherScales(scales[kAt], columnScales, skipped + int32_t{kAt * kFloatLanes}, last, shift, step, first,
                      v.mask),
         ...);
        for (uint16_t row = 0; row < rows; ++row) {
            const uint32_t start = row * pitch;
            v.LoadOne(ofRow, rowScales + row * rowStep);
            (AddRegister<kAt % kSharing == 0>(v, to + start + kAt * kFloatLanes, from + start + kAt * kFloatLanes,
                                              factor, ofRow, scales[kAt]),
             ...);
        }
    }
}

/// The two matrices have one pitch, of one to four whole registers, which it reads and writes past the last column.
/// `ofRows` has no shift.
template <uint32_t kRegisters = 4>
CUBEKIT_DEVICE void ScaleAndAdd(const LocalMatrix<float>& sums, const LocalMatrix<float>& tile, const ScaleList& ofRows,
                                const ScaleList& ofColumns) {
    using Registers = std::make_integer_sequence<uint32_t, kRegisters>;
    if constexpr (kRegisters > 1) {
        if (StepsFor(tile.Columns()) < kRegisters) {
            ScaleAndAdd<kRegisters - 1>(sums, tile, ofRows, ofColumns);
            return;
        }
        if (ofColumns.skipped == 0 && 1U << ofColumns.shift == 2 * kFloatLanes) {
            ScaleAndAddRows<2>(sums, tile, ofRows, ofColumns, Registers{});
            return;
        }
    }
    ScaleAndAddRows<1>(sums, tile, ofRows, ofColumns, Registers{});
}

#endif

}  // namespace cubekit::detail
