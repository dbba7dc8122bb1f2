// Reductions of a matrix along either axis.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/steps.hpp"

namespace cubekit::detail::emu::adv {

constexpr VectorOp OpOf(Reduction kind) {
    constexpr VectorOp kOps[] = {VectorOp::Add, VectorOp::Max, VectorOp::Min, VectorOp::Mul};
    return kOps[static_cast<uint8_t>(kind)];
}

/// Combines each row's runs of `width` columns into one, in `folded`, which may be `src`.
inline void FoldColumns(Steps& steps, VectorOp op, Extent extent, uint32_t width, const Rows& folded, const Rows& src) {
    const bool isInPlace = folded.span.address.bufferAddr == src.span.address.bufferAddr;
    const bool startsWithPair = extent.columns >= 2 * width;
    if (!isInPlace && !startsWithPair) {
        steps.Convert({extent.rows, width}, folded, src);
    }
    for (uint32_t column = width; column < extent.columns; column += width) {
        steps.Apply(op, {extent.rows, Min(width, extent.columns - column)}, folded,
                    column == width && startsWithPair ? src : folded, src.At(0, column));
    }
}

/// One element of `dst` for each row: its sum, maximum or minimum. Rows that are longer than a repeat, or in NZ, are
/// first folded into `folded`, which has a repeat for each. That may be `src`, and `dst` may lie at its start.
inline void ReduceRows(Steps& steps, Reduction kind, Extent extent, const Span& dst, Rows src, const Rows& folded) {
    const uint32_t width = src.stripPitch != 0 ? kFractalRows : src.span.PerRepeat();
    if (extent.columns > width) {
        FoldColumns(steps, OpOf(kind), extent, width, folded, src);
        src = folded;
    }
    const Reduce::Kind kinds[] = {Reduce::Kind::Sum, Reduce::Kind::Max, Reduce::Kind::Min};
    steps.ReduceRepeats(kinds[static_cast<uint8_t>(kind)], {extent.rows, Min(extent.columns, width)}, dst, src);
}

/// Combines the rows into one, as a tree. `folded` has room for the first level, and may be `src`.
inline void ReduceColumns(Steps& steps, VectorOp op, Extent extent, const Span& dst, Rows src, const Rows& folded) {
    if (extent.rows == 1) {
        steps.Convert(extent.columns, dst, src);
    }
    while (extent.rows > 1) {
        const auto kept = static_cast<uint32_t>(PowerOfTwoIn(extent.rows - 1));
        const uint32_t pairs = extent.rows - kept;
        steps.Apply(op, {pairs, extent.columns}, kept == 1 ? Rows(dst) : folded, src, src.At(kept));
        if (folded.span.address.bufferAddr != src.span.address.bufferAddr) {
            steps.Convert({kept - pairs, extent.columns}, folded.At(pairs), src.At(pairs));
        }
        extent.rows = kept;
        src = folded;
    }
}

/// Fills a block of `blocks` with each of `count` dense elements.
inline Rows SpreadOverBlocks(Steps& steps, uint32_t count, const Span& blocks, const Span& dense) {
    steps.Move(blocks, dense, 1, {blocks.PerBlock(), 1, 0}, {count, blocks.PerBlock(), 1});
    return Rows::OfBlocks(blocks, blocks.PerBlock());
}

}  // namespace cubekit::detail::emu::adv
