// The node of a graph that stores small floats, with a scale for each block of a row.
#pragma once

#include <cstdint>

#include "cubekit/config/mx_scale_rule.hpp"
#include "cubekit/epilogue/memory_nodes.hpp"

namespace cubekit {

/// `kScale` is E8M0 for MX, with blocks of 32, or F32, with blocks of 128. It passes its child's value on.
template <DataType kType, DataType kScale, class Child>
struct VisitorBlockStore : detail::Node {
    static constexpr uint32_t kBlock = kScale == DataType::E8M0 ? kMxBlock : 128;
    static constexpr detail::StagingCost kElementStaging{1};
    static constexpr detail::StagingCost kScaleStaging{1};
    /// The bytes from one row's scales to the next in UB. No row of a piece has fewer elements.
    static constexpr uint32_t kScalePitch = detail::kRepeatFloats;
    static constexpr detail::GraphCost kCost = detail::Then(
        Child::kCost, 1,
        detail::GraphCost{{}, kElementStaging + kScaleStaging}.With(&detail::GraphCost::columnBlock, kBlock));

    Status Check(GemmCoord shape) const {
        const uint32_t blocks = detail::CeilDiv(shape.n, kBlock);
        const bool completesPair = kScale == DataType::E8M0 && scales.columns == detail::AlignUp(blocks, 2);
        const uint32_t packed = ElementsPerByte(kType);
        return detail::FirstRefusal({
            detail::CheckExtents(matrix, shape.m, shape.n),
            {matrix.Pitch() % packed != 0, {Rule::WholeBytes, {matrix.Pitch(), packed}}},
            {matrix.groupStride % packed != 0, {Rule::WholeBytes, {matrix.groupStride, packed}}},
            {scales.rows != shape.m || (scales.columns != blocks && !completesPair),
             {Rule::ResultScales, {scales.rows, scales.columns, kBlock}}},
            detail::CheckExtents(scales, scales.rows, scales.columns),
            {rule > MxScaleRule::RoundUp, {Rule::ScaleRule, {static_cast<uint64_t>(rule)}}},
        });
    }

    Status CheckGroups(const Groups& groups) const {
        return detail::FirstRefusal(
            {detail::CheckOutputCount(matrix, groups), detail::CheckOutputCount(scales, groups)});
    }

    template <class Use>
    void ListAccesses(const Use& use) const {
        use(detail::Access{detail::Access::Kind::Store, detail::RegionOf(matrix, kType)}, true);
        use(detail::Access{detail::Access::Kind::Store, detail::RegionOf(scales, kScale)}, false);
    }

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(child);
    }

    /// It runs only in registers.
    CUBEKIT_HOST_DEVICE static detail::Value Evaluate(detail::Visit& /*visit*/) {
        static_assert(detail::kIsOnTensors<kType>);
        return {};
    }

    CUBEKIT_DEVICE void Flush(detail::Visit& visit) const {
        const detail::Piece& piece = visit.piece;
        {
            CUBEKIT_WORKS_ON(kScale == DataType::E8M0 ? "of StoreMx" : "of StoreBlockScaled");
            detail::StoreRows(At(matrix, kType, piece, piece.column),
                              visit.TakeOutput(detail::StagingCost{kElementStaging}),
                              {piece.rows, static_cast<uint32_t>(BytesOf(kType, piece.columns)),
                               BytesOf(kType, matrix.Pitch()), static_cast<uint32_t>(BytesOf(kType, piece.Pitch()))});
        }
        CUBEKIT_WORKS_ON(kScale == DataType::E8M0 ? "scales of StoreMx" : "scales of StoreBlockScaled");
        detail::StoreRows(At(scales, kScale, piece, piece.column / kBlock),
                          visit.TakeOutput(detail::StagingCost{kScaleStaging}),
                          {piece.rows, static_cast<uint32_t>(BytesOf(kScale, ScaleCount(visit))),
                           BytesOf(kScale, scales.Pitch()), kScalePitch});
    }

    /// In each row of the piece. The last piece also writes the scale that only completes a pair.
    CUBEKIT_DEVICE uint32_t ScaleCount(const detail::Visit& visit) const {
        const detail::Piece& piece = visit.piece;
        return piece.column + piece.columns == visit.shape.n ? scales.columns - piece.column / kBlock
                                                             : piece.columns / kBlock;
    }

    GraphOperand matrix;
    GraphOperand scales;
    MxScaleRule rule;
    Child child;

private:
    CUBEKIT_DEVICE static GM_ADDR At(const GraphOperand& operand, DataType type, const detail::Piece& piece,
                                     uint32_t column) {
        return operand.data + BytesOf(type, piece.group * operand.groupStride + piece.row * operand.Pitch() + column);
    }
};

}  // namespace cubekit
