// What happens to scores before the softmax: the scale, the modifier and the mask.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/online_softmax.hpp"
#include "cubekit/kernel/attention/score_modifiers.hpp"
#include "cubekit/scheduler/attention_step.hpp"
#include "cubekit/tile/950/registers.hpp"

namespace cubekit::detail {

/// The piece's first `keys` columns are scores.
template <class Modifier>
CUBEKIT_DEVICE void ScaleAndModify(const ScorePiece& piece, uint32_t keys, float scale, const Modifier& modifier) {
    const ValueRows& x = piece.Scores();
    if (keys != x.Columns()) {
        RowOps::Fill(x, keys, x.Columns(), 0);
        VectorOps::Finish();
    }
    VectorOps(x.Rows() * x.Columns()).Muls(x.Data(), x.Data(), scale);
    modifier(piece);
}

/// The same for a SoftCap and all rows of a step, in one pass through the registers. A flushed subnormal is lost
/// anyway, beside the 1 or the cap that it is added to.
template <class ArchTag>
CUBEKIT_DEVICE void ScaleAndCap(const ValueRows& scores, float scale, SoftCap modifier) {
    using Ops = RegisterOpsOf<ArchTag>;
    const UbPointer<float> data = PointerTo(scores.Data());
    const uint16_t steps = StepsFor(scores.Rows() * scores.Columns());
    const float cap = modifier.cap;
    const float toExponent = 2 / cap;
    const float dividend = -2 * cap;
    CUBEKIT_VECTOR_FUNCTION {
        const Ops v;
        const typename Ops::Value x;
        const typename Ops::Value numerator;
        v.Duplicate(numerator, dividend);
        for (uint16_t step = 0; step < steps; ++step) {
            v.Load(x, data + step * kFloatLanes);
            v.Muls(x, x, scale);
            v.Muls(x, x, toExponent);
            v.Mins(x, x, SoftCap::kSaturated);
            v.FastExp(x, x);
            v.Adds(x, x, 1);
            v.FastDiv(x, numerator, x);
            v.Adds(x, x, cap);
            v.Store(data + step * kFloatLanes, x);
        }
    }
}

/// The keys that all rows see start with the last row's, and end with the first row's.
CUBEKIT_DEVICE bool HasMaskedKeys(const AttentionMask& mask, const AttentionStep& step) {
    const int64_t first = step.tile.sequence.PositionOf(step.tile.firstQuery);
    const KeyRange common = mask.SeenBy(first + step.tile.queries - 1, first, step.keys.end);
    return common.begin > step.keys.begin || common.end < step.keys.end;
}

/// Hides the padding, and the keys that a row must not see.
CUBEKIT_DEVICE void MaskByRows(const ScorePiece& piece, const AttentionMask& mask, const AttentionStep& step) {
    const ValueRows& x = piece.Scores();
    const KeyRange keys = step.keys;
    RowOps::Fill(x, keys.Count(), x.Columns(), kMaskedScore);
    for (uint32_t row = 0; HasMaskedKeys(mask, step) && row < x.Rows(); ++row) {
        const KeyRange seen = mask.SeenBy(piece.PositionOf(row), piece.PositionOf(row), keys.end);
        const ValueRows line = x.Tile(row, 0, 1, x.Columns());
        RowOps::Fill(line, 0, Max(seen.begin, keys.begin) - keys.begin, kMaskedScore);
        RowOps::Fill(line, Max(seen.end, keys.begin) - keys.begin, keys.Count(), kMaskedScore);
    }
    VectorOps::Finish();
}

/// The same in registers, for the tile's rows from `firstRow`. Within one head, each row sees what the row before it
/// does, one key further on. So the rows of a head take one call.
template <class T>
CUBEKIT_DEVICE void MaskByBands(const ValueRows& x, uint32_t firstRow, const AttentionMask& mask,
                                const AttentionStep& step) {
    // SeenBy stops at the ends of the keys. Here those lie so far outside the step that no row's band reaches them.
    constexpr int32_t kMargin = kMaxStepKeys;
    static_assert(kMaxTileRows <= kMargin);
    const QueryTile& tile = step.tile;
    RowOps::Fill(x, step.keys.Count(), x.Columns(), kMaskedScore);
    for (uint32_t row = 0; HasMaskedKeys(mask, step) && row < x.Rows();) {
        const uint32_t rows = Min(x.Rows() - row, tile.queries - (firstRow + row) % tile.queries);
        const int64_t position = tile.sequence.PositionOf(tile.QueryOf(firstRow + row)) - step.keys.begin + kMargin;
        const KeyRange seen = mask.SeenBy(position, position, 2 * kMargin);
        SoftmaxInRegisters<T>::FillOutsideBand(x.Tile(row, 0, rows, x.Columns()),
                                               static_cast<int32_t>(seen.begin) - kMargin,
                                               static_cast<int32_t>(seen.end) - kMargin, kMaskedScore);
        row += rows;
    }
}

}  // namespace cubekit::detail
