// The easy way to a variant of attention: a struct whose call operator changes the scores after the scale and before
// the mask. It reaches the kernel as bytes, so it holds its parameters by value.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/row_ops.hpp"
#include "cubekit/scheduler/attention_step.hpp"

namespace cubekit {

/// Some rows of scores in UB. Column c is key FirstKey() + c. The rows are dense, and padded to a multiple of 64
/// columns with zeros that are masked afterwards.
class ScorePiece {
public:
    CUBEKIT_DEVICE ScorePiece(const ValueRows& scores, const RowOps& ops, const detail::QueryTile& tile,
                              uint32_t firstRow, uint32_t firstKey)
        : scores_(scores), ops_(ops), tile_(tile), firstRow_(firstRow), firstKey_(firstKey) {}

    CUBEKIT_DEVICE const ValueRows& Scores() const { return scores_; }
    /// Its spare values hold a whole row.
    CUBEKIT_DEVICE const RowOps& Ops() const { return ops_; }
    CUBEKIT_DEVICE uint32_t Sequence() const { return tile_.sequence.index; }
    CUBEKIT_DEVICE uint32_t FirstKey() const { return firstKey_; }
    CUBEKIT_DEVICE uint32_t HeadOf(uint32_t row) const { return tile_.HeadOf(firstRow_ + row); }

    /// Of the row's query among the keys, as the mask counts it.
    CUBEKIT_DEVICE int64_t PositionOf(uint32_t row) const {
        return tile_.sequence.PositionOf(tile_.QueryOf(firstRow_ + row));
    }

private:
    ValueRows scores_;
    const RowOps& ops_;
    const detail::QueryTile& tile_;
    uint32_t firstRow_;
    uint32_t firstKey_;
};

struct PlainScores {
    CUBEKIT_DEVICE void operator()(const ScorePiece& /*piece*/) const {}
};

/// cap tanh(score / cap), for a positive cap.
struct SoftCap {
    /// From this exponent on the result is the cap, and exp need not overflow.
    static constexpr float kSaturated = 40;

    float cap;

    /// tanh(x) is 1 - 2 / (exp(2 x) + 1).
    CUBEKIT_DEVICE void operator()(const ScorePiece& piece) const {
        const Values& x = piece.Scores().Data();
        const Values& numerator = piece.Ops().Spare();
        const uint32_t count = piece.Scores().Rows() * piece.Scores().Columns();
        const VectorOps v(count);
        VectorOps(RowOps::kBlock).Duplicate(numerator, -2 * cap);
        v.Muls(x, x, 2 / cap);
        v.Mins(x, x, kSaturated);
        v.Exp(x, x);
        v.Adds(x, x, 1);
        AscendC::Div(x, numerator, x, uint64_t{RowOps::kRepeat}, static_cast<uint8_t>(count / RowOps::kRepeat),
                     {1, 0, 1, RowOps::kBlock, 0, RowOps::kBlock});
        VectorOps::Finish();
        v.Adds(x, x, cap);
    }
};

}  // namespace cubekit
