// Checks the tables of a product's scales, and finds the pairs that the plan of an MX product describes.
#pragma once

#include <cstdint>

#include "cubekit/config/overlap.hpp"
#include "cubekit/epilogue/memory_nodes.hpp"
#include "cubekit/kernel/scale_prologue.hpp"
#include "cubekit/quant/block_accumulator.hpp"

namespace cubekit::detail {

inline Region RegionOf(const ScaleTable& table) {
    return {table.address, table.type, table.matrix, table.matrices, table.groupStride};
}

/// The rows of A or the columns of B that the table has scales for.
inline uint32_t OuterExtentOf(const ScaleTable& table) {
    return table.index.IsGiven() ? table.index.Length() : table.matrix.columns;
}

/// The rules on a table of scales of any kind, but for its extents.
inline Status CheckScaleTable(const ScaleTable& table, const Problem& problem, Field field) {
    const StridedMatrix& matrix = table.matrix;
    const bool isNz = matrix.stripColumns != 0;
    const uint64_t least = isNz ? matrix.rows : matrix.StoredColumns();
    const bool isUsed = problem.shape.m != 0 && problem.shape.n != 0 && problem.shape.k != 0 && table.matrices != 0;
    const bool isGathered = table.index.IsGiven();
    return FirstRefusal({
        {isNz && table.type != DataType::U16, {Rule::ScaleFormat, {}, field}},
        {matrix.pitch < least || matrix.pitch > kMaxPitch, {Rule::Pitch, {matrix.pitch, least, kMaxPitch}, field}},
        CheckMatrixCount(table.matrices, problem.groups, field),
        {isUsed && table.address == 0, {Rule::NullOperand, {}, field}},
        {isGathered && (field != Field::scalesA || !matrix.transposed || table.matrices != 1),
         {Rule::GatheredLayout, {}, field}},
        {isGathered, table.index.Check(table.index.Length())},
    });
}

/// Says in `problem` how the cube cores will find one operand's MX scales. The groups are already there.
inline Status DescribePairs(Side side, Problem& problem, ScaleTable& table) {
    const bool isA = side == Side::A;
    const Field field = isA ? Field::scalesA : Field::scalesB;
    const uint32_t k = problem.shape.k;
    const uint32_t pairs = CeilDiv(k, kMxStep);
    const uint32_t outer = isA ? problem.shape.m : problem.shape.n;
    StridedMatrix& matrix = table.matrix;
    const bool isPaired = table.type == DataType::U16;
    const uint32_t blocks = matrix.rows * (isPaired ? 2 : 1);
    const Status status = FirstRefusal({
        {blocks != CeilDiv(k, kMxBlock) && blocks != 2 * pairs, {Rule::ScaleBlocks, {blocks, k, kMxBlock}, field}},
        {OuterExtentOf(table) != outer, {Rule::ScaleLines, {OuterExtentOf(table), outer}, field}},
        CheckScaleTable(table, problem, field),
        {isPaired && table.address % sizeof(ScalePair) != 0, {Rule::OddPairs, {}, field}},
    });
    if (isPaired && table.index.IsGiven()) {  // Rows are gathered as bytes.
        table.type = DataType::E8M0;
        matrix = {blocks, matrix.columns, 2 * matrix.pitch, true};
    }
    Storage& stored = isA ? problem.scalesA : problem.scalesB;
    stored = {DataType::E8M0, matrix.transposed != isA, 0, matrix.stripColumns != 0 ? Format::Nz : Format::Nd};
    if (NeedsPairing(table)) {
        stored.groupStride = table.matrices != 1 ? uint64_t{pairs} * outer : 0;
    } else {
        stored.pitch = BytesOf(table.type, matrix.pitch) / sizeof(ScalePair);
        stored.groupStride = BytesOf(table.type, table.groupStride) / sizeof(ScalePair);
    }
    return status;
}

inline Status CheckBlockTable(const ScaleTable& table, const Problem& problem, Field field, uint32_t lines) {
    const uint32_t k = problem.shape.k;
    const uint32_t outer = field == Field::scalesA ? problem.shape.m : problem.shape.n;
    return FirstRefusal({
        {table.matrix.rows != CeilDiv(k, kScaleBlock), {Rule::ScaleBlocks, {table.matrix.rows, k, kScaleBlock}, field}},
        {OuterExtentOf(table) != lines, {Rule::ScaleLines, {OuterExtentOf(table), outer}, field}},
        CheckScaleTable(table, problem, field),
    });
}

/// Tells from B's table whether its columns share scales.
inline Status DescribeBlockScales(const Problem& problem, BlockScales& scales) {
    constexpr uint32_t kShift = 7;
    static_assert(1U << kShift == kScaleBlock);
    const uint32_t n = problem.shape.n;
    scales.shiftB = OuterExtentOf(scales.b) == n ? 0 : kShift;
    return FirstRefusal({CheckBlockTable(scales.a, problem, Field::scalesA, problem.shape.m),
                         CheckBlockTable(scales.b, problem, Field::scalesB, CeilDiv(n, 1U << scales.shiftB))});
}

inline Status DescribeMxScales(Problem& problem, MxScales& scales) {
    return FirstRefusal({DescribePairs(Side::A, problem, scales.a), DescribePairs(Side::B, problem, scales.b)});
}

}  // namespace cubekit::detail
