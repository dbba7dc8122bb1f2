// Adds a tile to its sums in a vector core's registers, with a scale for each row and one for each column.
#pragma once

#include <cstdint>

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

CUBEKIT_DEVICE void AddRegister(const RegisterOps& v, UbPointer<float> sums, UbPointer<float> terms,
                                const Lanes& factor) {
    const Lanes sum;
    const Lanes term;
    v.Load(term, terms);
    v.Load(sum, sums);
    reg::MulAddDst(sum.floats, term.floats, factor.floats, v.mask);
    v.Store(sums, sum);
}

/// A row has one register, or two. With `kIsUniform` all of its columns have one scale.
template <bool kHasSecond, bool kIsUniform>
CUBEKIT_DEVICE void ScaleAndAddRows(const LocalMatrix<float>& sums, const LocalMatrix<float>& tile,
                                    const ScaleList& ofRows, const ScaleList& ofColumns) {
    const UbPointer<float> to = PointerTo(sums.Data());
    const UbPointer<float> from = PointerTo(tile.Data());
    const UbPointer<float> rowScales = PointerTo(ofRows.table) + ofRows.first;
    const UbPointer<float> columnScales = PointerTo(ofColumns.table);
    const auto rows = static_cast<uint16_t>(tile.Rows());
    const auto toPitch = static_cast<uint32_t>(sums.Pitch());
    const auto fromPitch = static_cast<uint32_t>(tile.Pitch());
    const uint32_t rowStep = ofRows.step;
    const auto skipped = static_cast<int32_t>(ofColumns.skipped);
    const auto last = static_cast<int32_t>(ofColumns.skipped + tile.Columns() - 1);
    const auto shift = static_cast<int16_t>(ofColumns.shift);
    const auto step = static_cast<int32_t>(ofColumns.step);
    const auto first = static_cast<int32_t>(ofColumns.first);
    CUBEKIT_VECTOR_FUNCTION {
        const RegisterOps v;
        const Lanes ofRow;
        const Lanes ofLeft;
        const Lanes ofRight;
        const Lanes factor;
        GatherScales(ofLeft, columnScales, skipped, last, shift, step, first, v.mask);
        if constexpr (kHasSecond && !kIsUniform) {
            GatherScales(ofRight, columnScales, skipped + int32_t{kFloatLanes}, last, shift, step, first, v.mask);
        }
        for (uint16_t row = 0; row < rows; ++row) {
            const uint32_t sumsAt = row * toPitch;
            const uint32_t termsAt = row * fromPitch;
            const uint32_t scaleAt = row * rowStep;
            v.LoadOne(ofRow, rowScales + scaleAt);
            v.Mul(factor, ofRow, ofLeft);
            AddRegister(v, to + sumsAt, from + termsAt, factor);
            if constexpr (kHasSecond && !kIsUniform) {
                v.Mul(factor, ofRow, ofRight);
            }
            if constexpr (kHasSecond) {
                AddRegister(v, to + sumsAt + kFloatLanes, from + termsAt + kFloatLanes, factor);
            }
        }
    }
}

/// The matrices have up to 128 columns, in rows of whole registers, which it reads and writes past the last column.
/// `ofRows` has no shift.
CUBEKIT_DEVICE void ScaleAndAdd(const LocalMatrix<float>& sums, const LocalMatrix<float>& tile, const ScaleList& ofRows,
                                const ScaleList& ofColumns) {
    const uint32_t last = ofColumns.skipped + tile.Columns() - 1;
    if (tile.Columns() <= kFloatLanes) {
        ScaleAndAddRows<false, false>(sums, tile, ofRows, ofColumns);
    } else if (ofColumns.skipped >> ofColumns.shift == last >> ofColumns.shift) {
        ScaleAndAddRows<true, true>(sums, tile, ofRows, ofColumns);
    } else {
        ScaleAndAddRows<true, false>(sums, tile, ofRows, ofColumns);
    }
}

#endif

}  // namespace cubekit::detail
