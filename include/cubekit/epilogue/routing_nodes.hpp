// The nodes of a graph that follow an index of rows, as a mixture of experts needs.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/whole_rows.hpp"
#include "cubekit/pipeline/row_index.hpp"

namespace cubekit {
namespace detail {

template <class Use>
void ListIndex(const RowIndex& index, const Use& use) {
    // It is read until the kernel ends, as the cube cores read their operands.
    use(Access{Access::Kind::Multiply, {index.address, index.type, {1, index.Length()}}}, false);
}

/// The rows of a product that an index sends to a range of a result's rows. One pass over the index finds them.
class RowsSentTo {
public:
    CUBEKIT_DEVICE RowsSentTo(const RowIndex& index, uint32_t rows, uint32_t first, uint32_t end)
        : index_(index), rows_(rows) {
        for (; scanned_ < rows && count_ < kKept; ++scanned_) {
            if (const uint32_t target = index[scanned_]; target >= first && target < end) {
                found_[count_++] = {scanned_, target};
            }
        }
    }

    /// Calls `use(row)` for those that go to `target`, in rising order.
    template <class Use>
    CUBEKIT_DEVICE void ForEach(uint32_t target, const Use& use) const {
        for (uint32_t i = 0; i < count_; ++i) {
            if (found_[i].target == target) {
                use(found_[i].row);
            }
        }
        for (uint32_t row = scanned_; row < rows_; ++row) {  // More came than could be kept.
            if (index_[row] == target) {
                use(row);
            }
        }
    }

    /// A range of so many is expected to fit, with eight rows for each.
    static constexpr uint32_t kUsualTargets = 64;

private:
    static constexpr uint32_t kKept = 8 * kUsualTargets;

    struct Entry {
        uint32_t row;
        uint32_t target;
    };

    const RowIndex& index_;
    uint32_t rows_;
    uint32_t scanned_ = 0;
    uint32_t count_ = 0;
    Entry found_[kKept];
};

}  // namespace detail

/// A value for each row, which is element index[row] of a vector.
template <DataType kType>
struct VisitorGatheredRows : detail::OperandNode<kType, detail::Access::Kind::Multiply, false> {
    static_assert(IsFloating(kType) && !IsSmallFloat(kType), "cubekit: gathered values are float, half or bfloat16_t");
    static constexpr detail::GraphCost kCost{{0, detail::kMaxPieceRows* kBlockBytes}, {}, 3};

    Status Check(GemmCoord shape) const {
        return detail::FirstRefusal({detail::CheckVector(this->operand, index.limit), index.Check(shape.m)});
    }

    template <class Use>
    void ListAccesses(const Use& use) const {
        VisitorGatheredRows::OperandNode::ListAccesses(use);
        detail::ListIndex(index, use);
    }

    /// Each value starts a block of its own, which zeros fill.
    CUBEKIT_DEVICE void Fetch(detail::Visit& visit) const {
        const detail::Piece& piece = visit.piece;
        const detail::UbBytes staged = visit.TakeInput(detail::StagingCost{kCost.input});
        for (uint32_t row = 0; row < piece.rows; ++row) {
            GM_ADDR from = this->OfGroup(piece) + uint64_t{index[piece.row + row]} * this->Size();
            CUBEKIT_WORKS_ON("of PerRow");
            detail::LoadRows(staged[row * kBlockBytes], from, {1, this->Size(), 0, 0});
        }
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        constexpr uint32_t kPerBlock = kBlockBytes * 8 / BitsOf(kType);
        const detail::Piece& piece = visit.piece;
        const detail::Value blocks =
            visit.Widened(visit.TakeInput(detail::StagingCost{kCost.input}), kType, piece.rows * kPerBlock);
        const detail::Value value = visit.NewValue();
        const detail::Value spread = visit.NewValue();
        AscendC::WholeReduceSum(value.data, blocks.data, 1, static_cast<int32_t>(piece.rows), 1, 1,
                                kPerBlock / detail::kBlockFloats);
        VectorOps::Finish();
        detail::SpreadOverRows(value.data, value.data, spread.data, piece, piece.rows);
        visit.Free(blocks);
        visit.Free(spread);
        return value;
    }

    detail::RowIndex index;
};

/// Row t of its matrix becomes the sum of the child's rows i with index[i] = t, added in float in the order of i.
template <DataType kType, class Child>
struct VisitorScatterAdd : detail::WholeRowsNode<kType, Child> {
    Status Check(GemmCoord shape) const {
        return detail::FirstRefusal({detail::CheckMatrix(this->operand, index.limit, shape.n), index.Check(shape.m)});
    }

    template <class Use>
    void ListAccesses(const Use& use) const {
        VisitorScatterAdd::WholeRowsNode::ListAccesses(use);
        detail::ListIndex(index, use);
    }

    /// Each vector core takes a run of the result's pieces.
    CUBEKIT_DEVICE void End(detail::Visit& visit) const {
        detail::RowPass pass(visit, index.limit);
        const detail::Value total = visit.NewValue();
        for (uint64_t begin = pass.Begin(), end = 0; begin < pass.End(); begin = end) {
            const uint32_t first = pass.PieceAt(begin).row;
            end = detail::Min(pass.End(), pass.FirstOf(first + detail::RowsSentTo::kUsualTargets));
            const detail::RowsSentTo sent(index, visit.piece.rows, first, pass.PieceAt(end - 1).row + 1);
            for (uint64_t item = begin; item < end; ++item) {
                const detail::Piece piece = pass.PieceAt(item);
                const VectorOps v(piece.columns);
                v.Duplicate(total.data, 0.0F);
                sent.ForEach(piece.row, [&](uint32_t row) {
                    pass.Read({row, piece.column, 1, piece.columns},
                              [&](const Values& values) { v.Add(total.data, total.data, values); });
                });
                CUBEKIT_WORKS_ON("of ScatterAdd");
                pass.Write<kType>(this->At(piece), total.data, piece.columns);
            }
        }
        visit.Free(total);
    }

    detail::RowIndex index;
};

}  // namespace cubekit
