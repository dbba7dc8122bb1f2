// A softmax over rows that come a step of columns at a time. Each step's values become exp(x - m), where m is the row's
// maximum so far. Whatever the caller has summed from earlier steps is then too large by a known factor.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/row_ops.hpp"
#include "cubekit/tile/950/softmax.hpp"

namespace cubekit {

/// The score of a key that a row must not see.
inline constexpr float kMaskedScore = -__builtin_huge_valf();

/// A value for each row, after a step. They outlast `stepsAhead` further steps, so a kernel may run the softmax that
/// far ahead of their use.
struct SoftmaxState {
    Values max;
    Values sum;      ///< Of exp(x - max), over all steps so far.
    Values rescale;  ///< What was summed before this step must be multiplied by it. It is 0 after a first step.
};

class OnlineSoftmax {
public:
    /// Beside those of the RowOps.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t UbBytes(uint32_t maxRows, uint32_t stepsAhead = 1) {
        return ListsFor(StatesFor(stepsAhead)) * detail::AlignUp(maxRows, RowOps::kBlock) * uint32_t{sizeof(float)};
    }

    CUBEKIT_DEVICE OnlineSoftmax(CoreResources& resources, const RowOps& ops, uint32_t maxRows, uint32_t stepsAhead = 1)
        : ops_(ops),
          states_(StatesFor(stepsAhead)),
          capacity_(detail::AlignUp(maxRows, RowOps::kBlock)),
          lists_(resources.Allocate<float, AscendC::TPosition::VECCALC>(UbBytes(maxRows, stepsAhead))) {
        // A broadcast reads past the last row, to a whole block.
        VectorOps(ListsFor(states_) * capacity_).Duplicate(lists_, 0);
    }

    /// With `isFirst`, the step starts new rows. Otherwise it has the rows of the last.
    CUBEKIT_DEVICE void BeginStep(uint32_t rows, bool isFirst) {
        CUBEKIT_REQUIRE_THAT(isFirst ? rows <= capacity_ : rows == rows_, Rule::SoftmaxRows,
                             {isFirst ? capacity_ : rows_, 0, rows});
        rows_ = rows;
        isFirst_ = isFirst;
        turn_ = (turn_ + 1) % states_;
    }

    /// Replaces a piece of the step's scores by exp(score - max). Each row is in one piece, whose first row is a
    /// multiple of 8, and whose shape suits RowOps::Max.
    CUBEKIT_DEVICE void Exponentiate(const ValueRows& scores, uint32_t firstRow) const {
        RequireRows(firstRow, scores.Rows(), rows_);
        const Values max = State(turn_).max[firstRow];
        ops_.Max(max, scores);
        if (isFirst_) {
            VectorOps(scores.Rows()).Maxs(max, max, detail::kLowestMaximum);
        } else {
            VectorOps(scores.Rows()).Max(max, max, Before().max[firstRow]);
        }
        ops_.Sub(scores, max);
        VectorOps(scores.Rows() * scores.Columns()).Exp(scores.Data(), scores.Data());
        ops_.Sum(State(turn_).sum[firstRow], scores);
    }

    CUBEKIT_DEVICE SoftmaxState EndStep() const {
        const VectorOps v(rows_);
        const SoftmaxState now = State(turn_);
        const SoftmaxState before = Before();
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

    /// A whole step in registers, on a chip that has them. It leaves the scores, and writes exp(scale score - max) to
    /// `weights`, which is NZ, of half or bfloat16_t. Rows are dense and a multiple of 128 wide, and the scale is
    /// positive.
    template <class T>
    CUBEKIT_DEVICE SoftmaxState Step(const LocalMatrix<T>& weights, const ValueRows& scores, float scale,
                                     bool isFirst) {
        static_assert(kDataTypeOf<T> == DataType::F16 || kDataTypeOf<T> == DataType::BF16,
                      "cubekit: the weights of a softmax are half or bfloat16_t");
        CUBEKIT_REQUIRE_THAT(scores.Columns() != 0 && scores.Columns() % detail::kScoresAtOnce == 0 &&
                                 scores.Pitch() == scores.Columns() && !scores.IsTransposed() &&
                                 scores.StripColumns() == 0,
                             Rule::RowShape, {scores.Rows(), scores.Columns(), scores.Pitch()});
        CUBEKIT_REQUIRE_THAT(weights.StripColumns() == kFractalRows && !weights.IsTransposed() &&
                                 weights.Pitch() >= scores.Rows() && weights.Columns() >= scores.Columns(),
                             Rule::SoftmaxWeights, {scores.Rows(), scores.Columns()});
        CUBEKIT_REQUIRE_THAT(scale > 0, Rule::SoftmaxScale);
        BeginStep(scores.Rows(), isFirst);
        if (isFirst) {
            detail::SoftmaxInRegisters<T>::template Step<true>(weights, scores, scale, State(turn_), Before());
        } else {
            detail::SoftmaxInRegisters<T>::template Step<false>(weights, scores, scale, State(turn_), Before());
        }
        return State(turn_);
    }

    /// A whole step, which takes in the state that another softmax has reached on other columns of the same rows. What
    /// was summed there must be multiplied by MergedRescale.
    CUBEKIT_DEVICE SoftmaxState Merge(const Values& otherMax, const Values& otherSum) {
        BeginStep(rows_, false);
        const VectorOps v(rows_);
        const SoftmaxState now = State(turn_);
        v.Max(now.max, otherMax, Before().max);
        v.Sub(MergedRescale(), otherMax, now.max);
        v.Exp(MergedRescale(), MergedRescale());
        v.Mul(now.sum, otherSum, MergedRescale());
        return EndStep();
    }

    /// It lasts until the next Merge or Normalise.
    CUBEKIT_DEVICE Values MergedRescale() const { return Spare(); }

    /// Divides what was summed for the rows from `firstRow`, a multiple of 8, by their sums. The zeros of a fully
    /// masked row stay zeros.
    CUBEKIT_DEVICE void Normalise(const ValueRows& summed, const SoftmaxState& state, uint32_t firstRow) const {
        RequireRows(firstRow, summed.Rows(), capacity_);
        const Values divisors = Spare();
        VectorOps(summed.Rows()).Maxs(divisors, state.sum[firstRow], detail::kBelowAnySum);
        ops_.Div(summed, divisors);
    }

private:
    /// A step reads the state before it, so there are at least two.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t StatesFor(uint32_t stepsAhead) {
        return detail::Max(stepsAhead, 1) + 1;
    }
    /// One is spare.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t ListsFor(uint32_t states) { return 3 * states + 1; }

    CUBEKIT_DEVICE static void RequireRows([[maybe_unused]] uint32_t first, [[maybe_unused]] uint32_t count,
                                           [[maybe_unused]] uint32_t limit) {
        CUBEKIT_REQUIRE_THAT(first % RowOps::kBlock == 0 && first + count <= limit, Rule::SoftmaxRows,
                             {limit, first, count});
    }

    CUBEKIT_DEVICE Values List(uint32_t index) const { return lists_[index * capacity_]; }

    CUBEKIT_DEVICE SoftmaxState State(uint32_t turn) const {
        return {List(3 * turn), List(3 * turn + 1), List(3 * turn + 2)};
    }

    CUBEKIT_DEVICE SoftmaxState Before() const { return State((turn_ + states_ - 1) % states_); }
    CUBEKIT_DEVICE Values Spare() const { return List(3 * states_); }

    const RowOps& ops_;
    uint32_t states_;
    uint32_t capacity_;
    Values lists_;
    uint32_t rows_ = 0;
    uint32_t turn_ = 0;
    bool isFirst_ = true;
};

}  // namespace cubekit
