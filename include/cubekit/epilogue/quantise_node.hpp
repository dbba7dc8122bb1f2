// The node of a graph that quantises each row of its child's value by that row's own range.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/reduction_node.hpp"
#include "cubekit/epilogue/whole_rows.hpp"

namespace cubekit {

/// A row's scale is its largest magnitude over UsualTopOf the type, and its elements are rounded after division by
/// that. A row of zeros has the scale 0.
template <class Child, DataType kType = DataType::I8>
struct VisitorQuantizeRows : detail::WholeRowsNode<kType, Child> {
    Status Check(GemmCoord shape) const {
        return detail::FirstRefusal({detail::CheckMatrix(this->operand, shape.m, shape.n), scales.Check(shape.m)});
    }

    Status CheckGroups(const Groups& groups) const {
        return detail::FirstRefusal({VisitorQuantizeRows::WholeRowsNode::CheckGroups(groups),
                                     {scales.operand.matrices != 1, {Rule::GroupedReduction}}});
    }

    template <class Use>
    void ListAccesses(const Use& use) const {
        VisitorQuantizeRows::WholeRowsNode::ListAccesses(use);
        scales.ListAccesses(use);
    }

    /// Each vector core takes a run of rows. It reads a row twice, unless that is one piece.
    CUBEKIT_DEVICE void End(detail::Visit& visit) const {
        detail::RowPass pass(visit, visit.piece.rows, /*areRowsShared=*/false);
        const detail::Value largest = visit.NewValue();
        const detail::Value divisor = visit.NewValue();
        const uint64_t pieces = pass.FirstOf(1);
        for (uint64_t first = pass.Begin(); first < pass.End(); first += pieces) {
            VectorOps(pass.PieceAt(first).Pitch()).Duplicate(largest.data, 0.0F);
            for (uint64_t item = first; item < first + pieces; ++item) {
                const detail::Piece piece = pass.PieceAt(item);
                pass.Read(piece, [&](const Values& values) {
                    const VectorOps v(piece.columns);
                    v.Abs(pass.Spare(0), values);
                    v.Max(largest.data, largest.data, pass.Spare(0));
                    if (item + 1 == first + pieces) {  // This piece is at hand, so it goes first.
                        FindScale(pass, pass.PieceAt(first), largest.data, divisor.data);
                        Quantise(pass, piece, values, divisor.data);
                    }
                });
            }
            for (uint64_t item = first; item + 1 < first + pieces; ++item) {
                const detail::Piece piece = pass.PieceAt(item);
                pass.Read(piece, [&](const Values& values) { Quantise(pass, piece, values, divisor.data); });
            }
            CUBEKIT_WORKS_ON("scales of QuantizeRows");
            pass.Write<DataType::F32>(scales.operand.data + pass.PieceAt(first).row * sizeof(float), largest.data, 1);
        }
        visit.Free(largest);
        visit.Free(divisor);
    }

    struct Scales : detail::OperandNode<DataType::F32, detail::Access::Kind::Reduce, false> {
        Status Check(uint32_t rows) const { return detail::CheckVector(operand, rows); }
    };
    Scales scales;

private:
    /// Leaves the scale in the first element of `largest`, and fills `divisor` with it as far as the widest piece.
    CUBEKIT_DEVICE static void FindScale(detail::RowPass& pass, const detail::Piece& widest, const Values& largest,
                                         const Values& divisor) {
        const VectorOps one(1);
        detail::Reducer{Reduction::Max}.FoldRows(largest, widest.Pitch() / detail::kRepeatFloats,
                                                 detail::kRepeatFloats);
        detail::Reducer{Reduction::Max}.FoldColumns(pass.Spare(0), largest, {0, 0, 1, detail::kRepeatFloats}, divisor);
        one.Duplicate(pass.Spare(1), detail::UsualTopOf(kType));
        one.Div(largest, pass.Spare(0), pass.Spare(1));
        one.Maxs(pass.Spare(0), largest, detail::kSmallestNormal);
        const detail::Piece repeats{0, 0, widest.Pitch() / detail::kRepeatFloats, detail::kRepeatFloats};
        detail::SpreadOverRows(divisor, pass.Spare(0), pass.Spare(1), repeats, 1);
    }

    CUBEKIT_DEVICE void Quantise(detail::RowPass& pass, const detail::Piece& piece, const Values& values,
                                 const Values& divisor) const {
        CUBEKIT_WORKS_ON("of QuantizeRows");
        VectorOps(piece.columns).Div(values, values, divisor);
        pass.Write<kType>(this->At(piece), values, piece.columns);
    }
};

}  // namespace cubekit
