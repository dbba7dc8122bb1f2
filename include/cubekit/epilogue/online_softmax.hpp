// A softmax over rows that come a step of columns at a time. Each step's values become exp(x - m), where m is the row's
// maximum so far. Whatever the caller has summed from earlier steps is then too large by a known factor.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/row_ops.hpp"

namespace cubekit {

/// The score of a key that a row must not see.
inline constexpr float kMaskedScore = -__builtin_huge_valf();

/// A value for each row, after a step. They last until the step after the next begins, so a kernel may run the softmax
/// one step ahead of their use.
struct SoftmaxState {
    Values max;
    Values sum;      ///< Of exp(x - max), over all steps so far.
    Values rescale;  ///< What was summed before this step must be multiplied by it. It is 0 after a first step.
};

class OnlineSoftmax {
public:
    /// Beside those of the RowOps.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t UbBytes(uint32_t maxRows) {
        return kLists * detail::AlignUp(maxRows, RowOps::kBlock) * uint32_t{sizeof(float)};
    }

    CUBEKIT_DEVICE OnlineSoftmax(CoreResources& resources, const RowOps& ops, uint32_t maxRows)
        : ops_(ops),
          capacity_(detail::AlignUp(maxRows, RowOps::kBlock)),
          lists_(resources.Allocate<float, AscendC::TPosition::VECCALC>(UbBytes(maxRows))) {
        VectorOps(kLists * capacity_).Duplicate(lists_, 0);  // A broadcast reads past the last row, to a whole block.
    }

    /// With `isFirst`, the step starts new rows. Otherwise it has the rows of the last.
    CUBEKIT_DEVICE void BeginStep(uint32_t rows, bool isFirst) {
        CUBEKIT_REQUIRE_THAT(isFirst ? rows <= capacity_ : rows == rows_, Rule::SoftmaxRows,
                             {isFirst ? capacity_ : rows_, 0, rows});
        rows_ = rows;
        isFirst_ = isFirst;
        turn_ = 1 - turn_;
    }

    /// Replaces a piece of the step's scores by exp(score - max). Each row is in one piece, whose first row is a
    /// multiple of 8, and whose shape suits RowOps::Max.
    CUBEKIT_DEVICE void Exponentiate(const ValueRows& scores, uint32_t firstRow) const {
        RequireRows(firstRow, scores.Rows(), rows_);
        const Values max = State(turn_).max[firstRow];
        ops_.Max(max, scores);
        if (isFirst_) {  // A finite maximum keeps a fully masked row from becoming -inf + inf.
            VectorOps(scores.Rows()).Maxs(max, max, kLowest);
        } else {
            VectorOps(scores.Rows()).Max(max, max, State(1 - turn_).max[firstRow]);
        }
        ops_.Sub(scores, max);
        VectorOps(scores.Rows() * scores.Columns()).Exp(scores.Data(), scores.Data());
        ops_.Sum(State(turn_).sum[firstRow], scores);
    }

    CUBEKIT_DEVICE SoftmaxState EndStep() const {
        const VectorOps v(rows_);
        const SoftmaxState now = State(turn_);
        const SoftmaxState before = State(1 - turn_);
        if (isFirst_) {
            v.Duplicate(now.rescale, 0);
        } else {
            v.Sub(now.rescale, before.max, now.max);
            v.Exp(now.rescale, now.rescale);
            AscendC::MulAddDst(now.sum, before.sum, now.rescale, static_cast<int32_t>(rows_));
            VectorOps::Finish();
        }
        return now;
    }

    /// A whole step, which takes in the state that another softmax has reached on other columns of the same rows. What
    /// was summed there must be multiplied by MergedRescale.
    CUBEKIT_DEVICE SoftmaxState Merge(const Values& otherMax, const Values& otherSum) {
        BeginStep(rows_, false);
        const VectorOps v(rows_);
        const SoftmaxState now = State(turn_);
        v.Max(now.max, otherMax, State(1 - turn_).max);
        v.Sub(MergedRescale(), otherMax, now.max);
        v.Exp(MergedRescale(), MergedRescale());
        v.Mul(now.sum, otherSum, MergedRescale());
        return EndStep();
    }

    /// It lasts until the next Merge or Normalise.
    CUBEKIT_DEVICE Values MergedRescale() const { return List(kLists - 1); }

    /// Divides what was summed for the rows from `firstRow`, a multiple of 8, by their sums. The zeros of a fully
    /// masked row stay zeros.
    CUBEKIT_DEVICE void Normalise(const ValueRows& summed, const SoftmaxState& state, uint32_t firstRow) const {
        constexpr float kBelowAnySum = 0.5F;  // A row's largest score adds 1.
        RequireRows(firstRow, summed.Rows(), capacity_);
        const Values divisors = List(kLists - 1);
        VectorOps(summed.Rows()).Maxs(divisors, state.sum[firstRow], kBelowAnySum);
        ops_.Div(summed, divisors);
    }

private:
    static constexpr uint32_t kLists = 7;  ///< Two states, and a spare.
    static constexpr float kLowest = -0x1.fffffeP127F;

    CUBEKIT_DEVICE static void RequireRows([[maybe_unused]] uint32_t first, [[maybe_unused]] uint32_t count,
                                           [[maybe_unused]] uint32_t limit) {
        CUBEKIT_REQUIRE_THAT(first % RowOps::kBlock == 0 && first + count <= limit, Rule::SoftmaxRows,
                             {limit, first, count});
    }

    CUBEKIT_DEVICE Values List(uint32_t index) const { return lists_[index * capacity_]; }

    CUBEKIT_DEVICE SoftmaxState State(uint32_t turn) const {
        return {List(3 * turn), List(3 * turn + 1), List(3 * turn + 2)};
    }

    const RowOps& ops_;
    uint32_t capacity_;
    Values lists_;
    uint32_t rows_ = 0;
    uint32_t turn_ = 0;
    bool isFirst_ = true;
};

}  // namespace cubekit
