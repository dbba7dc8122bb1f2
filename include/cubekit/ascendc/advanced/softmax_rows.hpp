// The arithmetic of the softmax calls, in float, on as many rows at a time as the temporary space holds.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/functions.hpp"
#include "cubekit/ascendc/advanced/rows.hpp"

namespace cubekit::detail::emu::adv {

struct SoftmaxShape {
    Rows RowsOf(const Span& matrix) const {
        Rows all(matrix, isNz ? kFractalRows : columns);
        all.stripPitch = isNz ? rows * kFractalRows : 0;
        return all;
    }

    uint32_t rows;
    uint32_t columns;  ///< With the padding, which is computed on but takes no part in a reduction.
    uint32_t validColumns;
    bool isNz = false;
    bool hasDenseStatistics = false;  ///< A maximum or a sum is one element for each row, and not one block.
};

/// The rows of one pass. A statistic is held as a block of floats for each row.
class SoftmaxPass {
public:
    /// `extraFloats` is what the caller takes for each row.
    template <class Body>
    static void ForEach(Steps& steps, const SoftmaxShape& shape, DataType type, uint32_t extraFloats,
                        const Body& body) {
        const uint32_t height = HeightOf(steps, shape, type, extraFloats);
        for (uint32_t first = 0; first < shape.rows; first += height) {
            const Steps::Scope scope(steps);
            SoftmaxPass pass(steps, shape, first, Min(height, shape.rows - first));
            body(pass);
        }
    }

    Extent Whole() const { return {rows_, shape_.columns}; }

    /// This pass's rows of an operand.
    Rows Of(const Span& matrix) const { return shape_.RowsOf(matrix).At(first_); }

    Rows TakeMatrix() { return {steps_.Take(DataType::F32, uint64_t{rows_} * shape_.columns), shape_.columns}; }
    Rows TakeStatistic() { return Rows::OfBlocks(steps_.Take(DataType::F32, uint64_t{rows_} * kBlockFloats)); }

    /// The rows as floats: where they lie, or in the temporary space.
    Rows Widened(const Span& matrix) {
        if (matrix.type == DataType::F32) {
            return Of(matrix);
        }
        const Rows wide = TakeMatrix();
        steps_.Convert(Whole(), wide, Of(matrix));
        return wide;
    }

    /// One of four statistics that lie where a reduction folds its rows, and so last only until the next one.
    Rows Scratch(uint32_t index) const { return Rows::OfBlocks(folded_[index * rows_ * kBlockFloats]); }

    /// `result` is not Scratch(0).
    Rows Reduce(Reduction kind, const Rows& result, const Rows& matrix) {
        ReduceRows(steps_, kind, {rows_, shape_.validColumns}, folded_, matrix, {folded_, kFloatLanes});
        return SpreadOverBlocks(steps_, rows_, result.span, folded_);
    }

    /// An operation on statistics.
    Rows Combine(VectorOp op, const Rows& result, const Rows& a, const Rows& b = {}) {
        steps_.Apply(op, rows_ * kBlockFloats, result.span, a.span, b.span.Exists() ? Rows(b.span) : b);
        return result;
    }

    /// The user's statistic, where it lies or in `room`.
    Rows Load(const Rows& room, const Span& statistic) {
        if (shape_.hasDenseStatistics) {
            Span dense = statistic[first_];
            if (dense.type != DataType::F32) {
                steps_.Convert(rows_, Scratch(kConverted).span, dense);
                dense = Scratch(kConverted).span;
            }
            return SpreadOverBlocks(steps_, rows_, room.span, dense);
        }
        const Rows blocks = Rows(statistic, statistic.PerBlock()).At(first_);
        if (statistic.type == DataType::F32) {
            return Rows::OfBlocks(blocks.span);
        }
        steps_.Convert({rows_, kBlockFloats}, {room.span, kBlockFloats}, blocks);
        return room;
    }

    /// Does nothing for a statistic that the call does not have.
    void Store(const Span& statistic, const Rows& value) {
        if (!statistic.Exists()) {
            return;
        }
        if (!shape_.hasDenseStatistics) {
            steps_.Convert({rows_, statistic.PerBlock()}, Rows(statistic, statistic.PerBlock()).At(first_), value);
            return;
        }
        const bool narrows = statistic.type != DataType::F32;
        const Span dense = narrows ? Scratch(kConverted).span : statistic[first_];
        steps_.Move(dense, value.span, 1, {rows_, 1, kBlockFloats});
        if (narrows) {
            steps_.Convert(rows_, statistic[first_], dense);
        }
    }

private:
    /// One more scratch statistic, through which dense ones are converted.
    static constexpr uint32_t kConverted = 4;

    SoftmaxPass(Steps& steps, const SoftmaxShape& shape, uint32_t first, uint32_t rows)
        : steps_(steps),
          shape_(shape),
          first_(first),
          rows_(rows),
          folded_(steps.Take(DataType::F32, uint64_t{rows} * FoldedFloats(shape))) {}

    /// Short rows are not folded, and the vendor's SoftmaxFlash gives them less than a repeat.
    static uint32_t FoldedFloats(const SoftmaxShape& shape) {
        return shape.columns > kFloatLanes || shape.isNz || shape.hasDenseStatistics ? kFloatLanes : 4 * kBlockFloats;
    }

    static uint32_t HeightOf(Steps& steps, const SoftmaxShape& shape, DataType type, uint32_t extraFloats) {
        const uint32_t perBlock = Span().As(type).PerBlock();
        steps.RequireRange("the row's length, from softmaxShapeInfo, ShapeInfo or the tiling,", shape.columns, 1);
        steps.RequireMultiple("srcK", shape.columns, shape.isNz ? kFractalRows : perBlock);
        steps.RequireRange("oriSrcK", shape.validColumns, 1, shape.columns);
        const uint32_t fits =
            steps.Room() / ((FoldedFloats(shape) + kBlockFloats + extraFloats) * uint32_t{sizeof(float)});
        const uint32_t unit = shape.hasDenseStatistics ? perBlock : 1;
        return fits >= shape.rows ? shape.rows : Max(fits / unit, 1) * unit;
    }

    Steps& steps_;
    const SoftmaxShape& shape_;
    uint32_t first_;
    uint32_t rows_;
    Span folded_;
};

/// An operand that a call does not have is left out. With `inMax` the call updates the statistics of earlier columns.
struct SoftmaxOperands {
    Span dst;
    Span src;
    Span sum = {};
    Span max = {};
    Span expMax = {};
    Span inSum = {};
    Span inMax = {};
    Span ownMax = {};  ///< The maximum of these columns alone.
};

enum class SoftmaxResult : uint8_t { Exponentials, Probabilities, Log10OfProbabilities };

/// `x` is the pass's rows in float. `earlierMax` stands for inMax if that has been shifted.
inline void SoftmaxOfRows(Steps& steps, SoftmaxPass& pass, const SoftmaxOperands& io, SoftmaxResult result,
                          const Rows& x, const Rows& earlierMax = {}) {
    const bool updates = io.inMax.Exists();
    const auto loadEarlierMax = [&] {
        return earlierMax.span.Exists() ? earlierMax : pass.Load(pass.Scratch(0), io.inMax);
    };
    const Rows y = io.dst.type == DataType::F32 ? pass.Of(io.dst) : x;
    const Rows max = pass.Reduce(Reduction::Max, pass.TakeStatistic(), x);
    if (updates) {
        pass.Store(io.ownMax, max);
        pass.Combine(VectorOp::Max, max, max, loadEarlierMax());
    }
    steps.Apply(VectorOp::Sub, pass.Whole(), y, x, max);
    steps.Apply(VectorOp::Exp, pass.Whole(), y, y);
    const Rows sum = pass.Reduce(Reduction::Sum, pass.Scratch(1), y);
    if (updates) {
        Rows factor = pass.Combine(VectorOp::Sub, pass.Scratch(2), loadEarlierMax(), max);
        pass.Combine(VectorOp::Exp, factor, factor);
        const Rows carried = pass.Combine(VectorOp::Mul, pass.Scratch(3), factor, pass.Load(pass.Scratch(0), io.inSum));
        pass.Combine(VectorOp::Add, sum, sum, carried);
        if (result != SoftmaxResult::Exponentials) {
            factor = pass.Combine(VectorOp::Div, carried, carried, sum);
        }
        pass.Store(io.expMax, factor);
    }
    pass.Store(io.sum, sum);
    pass.Store(io.max, max);
    if (result != SoftmaxResult::Exponentials) {
        steps.Apply(VectorOp::Div, pass.Whole(), y, y, sum);
    }
    if (result == SoftmaxResult::Log10OfProbabilities) {
        steps.Apply(VectorOp::Ln, pass.Whole(), y, y);
        steps.Apply(VectorOp::Mul, pass.Whole(), y, y, kLog10OfE);
    }
    if (io.dst.type != DataType::F32) {
        steps.Convert(pass.Whole(), pass.Of(io.dst), y);
    }
}

inline uint32_t FloatsToWiden(const SoftmaxShape& shape, const Span& matrix) {
    return matrix.type == DataType::F32 ? 0 : shape.columns;
}

/// `floatsPerRow` is the vendor's need.
inline void Softmax(Steps& steps, const SoftmaxShape& shape, uint64_t floatsPerRow, const SoftmaxOperands& io,
                    SoftmaxResult result) {
    steps.Reserve(SizeOfRows(shape.rows, floatsPerRow));
    SoftmaxPass::ForEach(steps, shape, io.src.type, FloatsToWiden(shape, io.src),
                         [&](SoftmaxPass& pass) { SoftmaxOfRows(steps, pass, io, result, pass.Widened(io.src)); });
}

/// With a sum and a maximum that are already known. On floats it needs no temporary space.
inline void SimpleSoftmax(Steps& steps, const SoftmaxShape& shape, const SoftmaxOperands& io) {
    const auto normalise = [&](Extent extent, const Rows& y, const Rows& x, const Rows& max, const Rows& sum) {
        steps.Apply(VectorOp::Sub, extent, y, x, max);
        steps.Apply(VectorOp::Exp, extent, y, y);
        steps.Apply(VectorOp::Div, extent, y, y, sum);
    };
    if (io.src.type == DataType::F32) {
        normalise({shape.rows, shape.columns}, shape.RowsOf(io.dst), shape.RowsOf(io.src), Rows::OfBlocks(io.inMax),
                  Rows::OfBlocks(io.inSum));
        return;
    }
    steps.Reserve(SizeOfRows(shape.rows, SoftmaxFloats(shape.columns, io.inMax.Bytes())));
    SoftmaxPass::ForEach(steps, shape, io.src.type, shape.columns, [&](SoftmaxPass& pass) {
        const Rows x = pass.Widened(io.src);
        const Rows max = pass.Load(pass.Scratch(0), io.inMax);
        normalise(pass.Whole(), x, x, max, pass.Load(pass.Scratch(1), io.inSum));
        steps.Convert(pass.Whole(), pass.Of(io.dst), x);
    });
}

/// With d = the row's sum of grad * src: d if `isFront`, and otherwise (grad - d) * src.
inline void SoftmaxGradient(Steps& steps, const SoftmaxShape& shape, bool isFront, const Span& dst, const Span& grad,
                            const Span& src) {
    steps.Reserve(SizeOfRows(shape.rows, GradFloats(shape.columns, src.Bytes(), isFront)));
    SoftmaxPass::ForEach(steps, shape, src.type, shape.columns + 2 * FloatsToWiden(shape, src), [&](SoftmaxPass& pass) {
        const Rows dy = pass.Widened(grad);
        const Rows y = pass.Widened(src);
        const Rows work = pass.TakeMatrix();
        steps.Apply(VectorOp::Mul, pass.Whole(), work, dy, y);
        const Rows sum = pass.Reduce(Reduction::Sum, pass.Scratch(1), work);
        if (isFront) {
            pass.Store(dst, sum);
            return;
        }
        steps.Apply(VectorOp::Sub, pass.Whole(), work, dy, sum);
        steps.Apply(VectorOp::Mul, pass.Whole(), work, work, y);
        steps.Convert(pass.Whole(), pass.Of(dst), work);
    });
}

struct ShiftedSoftmax {
    Span mean;
    Span inMean;
    uint32_t loops;  ///< The calls so far, this one included.
    double weight;   ///< alpha / (1 - alpha).
};

/// Shifts each eighth of a row by `weight` times the distance from its local mean to the row's, which it returns. The
/// local means are of the reference's groups of columns, which are the eighths only in a row of 512.
inline Rows ShiftByLocalMeans(Steps& steps, SoftmaxPass& pass, const Rows& x, double weight) {
    constexpr uint32_t kParts = 8;
    const uint32_t rows = pass.Whole().rows;
    const uint32_t columns = pass.Whole().columns;
    const Rows sums(pass.Scratch(0).span, kFloatLanes);
    for (uint32_t row = 0; row < rows; ++row) {
        steps.ReduceRepeats(Reduce::Kind::Sum, {kParts, kFloatLanes}, sums.At(row).span, {x.At(row).span, kFloatLanes},
                            Reduce::Scope::Block);
    }
    for (uint32_t column = kParts * kFloatLanes; column < columns; column += kFloatLanes) {
        steps.Apply(VectorOp::Add, {rows, kFloatLanes}, sums, sums, x.At(0, column));
    }
    const Rows local = pass.TakeStatistic();
    steps.ReduceRepeats(Reduce::Kind::Sum, {rows, kFloatLanes}, local.span, sums, Reduce::Scope::Block);
    pass.Combine(VectorOp::Mul, local, local, 1.0 * kParts / columns);
    steps.ReduceRepeats(Reduce::Kind::Sum, {rows, kParts}, sums.span, {local.span, kParts});
    const Rows mean = SpreadOverBlocks(steps, rows, pass.TakeStatistic().span, sums.span);
    pass.Combine(VectorOp::Mul, mean, mean, 1.0 / kParts);
    pass.Combine(VectorOp::Mul, local, pass.Combine(VectorOp::Sub, local, mean, local), weight);
    SpreadOverBlocks(steps, rows * kParts, sums.span, local.span);
    const uint32_t width = columns / kParts;
    for (uint32_t part = 0; part < kParts; ++part) {
        const Rows eighth = x.At(0, part * width);
        steps.Apply(VectorOp::Sub, {rows, width}, eighth, eighth,
                    Rows::OfBlocks(sums.span[part * kBlockFloats], kFloatLanes));
    }
    return mean;
}

/// SoftmaxFlashV3. An update moves both the new columns and the earlier maximum to the running mean.
inline void SoftmaxAboutMean(Steps& steps, const SoftmaxShape& shape, const SoftmaxOperands& io,
                             const ShiftedSoftmax& shift) {
    steps.RequireRange("srcK", shape.columns, 512);
    steps.RequireMultiple("srcK", shape.columns, kFloatLanes);
    steps.RequireRange("oriSrcK", shape.validColumns, shape.columns, shape.columns);
    steps.Reserve(SizeOfRows(shape.rows, FlashV3Floats(shape.columns)));
    SoftmaxPass::ForEach(steps, shape, io.src.type, shape.columns + 3 * kBlockFloats, [&](SoftmaxPass& pass) {
        const Rows x = pass.Widened(io.src);
        Rows mean = ShiftByLocalMeans(steps, pass, x, shift.weight);
        Rows earlierMax;
        if (io.inMax.Exists()) {
            steps.RequireRange("loopCnt", shift.loops, 1);
            const Rows earlier = pass.Load({}, shift.inMean);
            const Rows running = pass.Combine(VectorOp::Mul, pass.Scratch(0), earlier, shift.loops - 1);
            pass.Combine(VectorOp::Mul, running, pass.Combine(VectorOp::Add, running, running, mean),
                         1.0 / shift.loops);
            const auto distanceFrom = [&](const Rows& from) {
                const Rows distance = pass.Combine(VectorOp::Sub, pass.Scratch(1), from, running);
                return pass.Combine(VectorOp::Mul, distance, distance, shift.weight);
            };
            steps.Apply(VectorOp::Add, pass.Whole(), x, x, distanceFrom(mean));
            earlierMax = pass.TakeStatistic();
            pass.Combine(VectorOp::Add, earlierMax, distanceFrom(earlier), pass.Load({}, io.inMax));
            mean = running;
        }
        pass.Store(shift.mean, mean);
        SoftmaxOfRows(steps, pass, io, SoftmaxResult::Exponentials, x, earlierMax);
    });
}

/// Fills each row whose maximum has the bits `from`. Returns whether there was one.
inline bool ReplaceRows(Steps& steps, const SoftmaxShape& shape, const Span& result, const Span& max, uint32_t from,
                        double to) {
    bool hasReplaced = false;
    steps.ToScalar();
    for (uint32_t row = 0; row < shape.rows; ++row) {
        const uint64_t bits = steps.ReadWord(max, shape.hasDenseStatistics ? row : row * max.PerBlock());
        if (bits == (max.Bytes() == 2 ? from & UINT16_MAX : from)) {
            steps.Apply(VectorOp::Fill, shape.columns, shape.RowsOf(result).At(row), to);
            hasReplaced = true;
        }
    }
    return hasReplaced;
}

}  // namespace cubekit::detail::emu::adv
