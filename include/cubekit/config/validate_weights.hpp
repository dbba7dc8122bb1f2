// The validator's rules on quantised weights, and on the plans that stream them.
#pragma once

#include <cstdint>

#include "cubekit/config/validate_problem.hpp"
#include "cubekit/config/validate_schedule.hpp"
#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/config/weights.hpp"

namespace cubekit::detail {

constexpr Status ValidateTable(Field field, const WeightTable& table, const Problem& stored, uint32_t groupSize) {
    if (!table.IsGiven()) {
        return {};
    }
    const uint32_t rows = groupSize != 0 ? CeilDiv(stored.shape.k, groupSize) : 1;
    const bool isPerTensor = groupSize == 0 && table.IsOneValue();
    const uint32_t products = stored.groups.count;
    return FirstRefusal({
        {!IsFloating(table.type), RefuseTypes(Rule::TableType, table.type, DataType::None, field)},
        {!table.isRowMajor, {Rule::TableLayout, {}, field}},
        {table.rows != rows, {Rule::TableRows, {table.rows, rows, groupSize}, field}},
        {table.columns != stored.shape.n && !isPerTensor, {Rule::TableColumns, {table.columns, stored.shape.n}, field}},
        {table.Pitch() < table.columns || table.Pitch() > kMaxPitch,
         {Rule::Pitch, {table.Pitch(), table.columns, kMaxPitch}, field}},
        {table.matrices != 1 && table.matrices != products, {Rule::GroupCount, {table.matrices, products}, field}},
    });
}

/// Beside fp8, the MX scales of fp4 weights are the plan's. Beside 16 bits they are the one table.
constexpr Status ValidateFp4Tables(const Problem& stored, const WeightScales& weights) {
    const WeightTable& table = weights.scales;
    const bool isPaired = table.type == DataType::U16 && table.isRowMajor;
    const bool isMx = (table.type == DataType::E8M0 || isPaired) && weights.groupSize == kMxBlock;
    const uint32_t rows = CeilDiv(stored.shape.k, isPaired ? kMxStep : kMxBlock);
    const bool hasTable = !IsFp8(stored.a.type);
    return FirstRefusal({
        {weights.HasZeros() || weights.uniform.scale != 1, {Rule::Fp4Scales, {}, Field::b}},
        {hasTable ? !isMx : table.IsGiven() || !stored.IsScaled(), {Rule::Fp4Scales, {}, Field::b}},
        {hasTable && table.rows != rows, {Rule::TableRows, {table.rows, rows, kMxBlock}, Field::scales}},
        {hasTable && table.columns != stored.shape.n,
         {Rule::TableColumns, {table.columns, stored.shape.n}, Field::scales}},
    });
}

/// Whether the vector cores can widen a B of that type for an A of that type, while the cube cores multiply.
constexpr bool IsStreamed(DataType b, DataType a, const Architecture& architecture) {
    const bool takesFp4 = architecture.abilities.groupPaths && (IsFp8(a) || (IsFloating(a) && BitsOf(a) == 16));
    return IsWidened(b, a) || WidensBoth(a, b, architecture) || (IsFp4(b) && takesFp4);
}

/// Only a launch needs them, so a workspace can be sized before the tables exist.
constexpr Status CheckTableAddresses(const WeightScales& weights, const Problem& problem) {
    const auto check = [&](Field field, const WeightTable& table) {
        const bool hasValues = table.IsGiven() && table.rows != 0 && table.columns != 0 && problem.groups.count != 0;
        return Breach{hasValues && table.address == 0, {Rule::NullOperand, {}, field}};
    };
    return FirstRefusal({check(Field::scales, weights.scales), check(Field::zeros, weights.zeros)});
}

/// The rules on the inputs as they lie in memory, and on their scales.
template <int = 0>
Status ValidateWeights(const Problem& stored, const WeightScales& weights, const Architecture& architecture) {
    const GemmCoord shape = stored.shape;
    if (!IsStreamed(stored.b.type, stored.a.type, architecture)) {
        return RefuseTypes(Rule::WeightTypes, stored.a.type, stored.b.type);
    }
    Problem inputs = stored;
    inputs.c = {DataType::F32};  // The rules on the result are the plan's.
    const uint32_t size = weights.groupSize;
    const bool hasTable = weights.scales.IsGiven() || weights.zeros.IsGiven();
    const auto isPlain = [](const Storage& storage) {
        return storage.format == Format::Nd || storage.format == Format::Nz;
    };
    return FirstRefusal({
        {!architecture.abilities.mixedKernels, {Rule::NotOnChip, {}, Field::b}},
        {!isPlain(stored.a), {Rule::InputFormat, {}, Field::a}},
        {!isPlain(stored.b), {Rule::InputFormat, {}, Field::b}},
        ValidateStorage(Field::a, stored.a, shape.m, shape.k, Switches{}, architecture),
        ValidateStorage(Field::b, stored.b, shape.k, shape.n, Switches{}, architecture),
        ValidateGroups(inputs, architecture),
        {size != 0 && size != 32 && size != 64 && size != 128, {Rule::GroupSize, {size}}},
        {size != 0 && !weights.scales.IsGiven(), {Rule::NullOperand, {}, Field::scales}},
        {size != 0 && stored.groups.kind == Grouping::AlongK, {Rule::ScalesAlongK, {}, Field::groups}},
        IsFp4(stored.b.type) ? ValidateFp4Tables(stored, weights)
                             : FirstRefusal({{hasTable && !weights.uniform.IsIdentity(), {Rule::TwoScales}},
                                             ValidateTable(Field::scales, weights.scales, stored, size),
                                             ValidateTable(Field::zeros, weights.zeros, stored, size)}),
    });
}
CUBEKIT_BUILT_ONCE(ValidateWeights);

/// The vector cores send each of a task's panels of B once, and one after another. So must the loop ask for them.
constexpr Status ValidateStreaming(const Plan& plan, const Storage& stored, uint32_t groupSize,
                                   const Architecture& architecture) {
    const Tiling& t = plan.tiling;
    const Switches& s = plan.switches;
    const GemmCoord shape = ResultShape(plan.problem);
    const bool isOneTile = Min(t.single.m, shape.m) <= t.base.m && Min(t.single.n, shape.n) <= t.base.n;
    const bool startsWithPanel =
        !s.kReorder || Max(t.stepKa, t.stepKb) % t.stepKb == 0 || uint64_t{t.stepKa} * t.base.k >= shape.k;
    const bool isInOrder =
        s.kind == MatmulTemplate::Mdl && startsWithPanel && !s.outerProduct && s.preload == Preload::None;
    const uint32_t alongRows = ColumnAlignment(stored, architecture);
    const uint32_t multipleN = stored.transposed ? 1 : alongRows;
    const uint32_t multipleK = Max(stored.transposed ? alongRows : 1, groupSize != 0 ? kFractalRows : 1);
    const auto cut = [](Field field, uint32_t length, uint32_t whole, uint32_t multiple) {
        return Breach{length < whole && length % multiple != 0, {Rule::WeightCut, {length, multiple}, field}};
    };
    // A channel in L1 keeps the rows of its strips ready for a transpose, which for 8 bits takes them in 32s.
    const OperandTiling b = TilingOf(Side::B, plan);
    const bool padsRows = architecture.abilities.groupPaths && b.isKInner;
    const uint64_t padding = padsRows ? AlignUp(t.base.n, BlockElements(b.type)) - t.base.n : 0;
    const uint64_t l1 = BufferUse(plan, architecture).l1 + b.L1Slots() * BytesOf(b.type, padding * PanelDepth(t));
    const bool isStream = plan.schedule.split == KSplit::Stream;
    return FirstRefusal({
        {!isOneTile || t.stepN != 1 || !isInOrder, {Rule::StreamingPlan}},
        {plan.schedule.isAtomic || plan.schedule.resident == Resident::B, {Rule::StreamingPlan, {}, Field::schedule}},
        cut(Field::singleCoreN, t.single.n, shape.n, multipleN),
        cut(Field::stepKb, PanelDepth(t), shape.k, multipleK),
        cut(Field::singleCoreK, isStream ? StretchLength(plan.problem, t, KSplit::Stream) : t.single.k, shape.k,
            multipleK),
        {l1 > architecture.capacity.l1, {Rule::L1Capacity, {l1, architecture.capacity.l1}}},
    });
}

/// In every round, each `team` of neighbouring blocks must have tiles of one column, or none.
constexpr Status ValidateTeams(const Plan& plan, uint32_t team, const Architecture& architecture) {
    if (team != 1 && architecture.abilities.groupPaths) {
        return {Rule::DirectTeams, {team}};
    }
    const Tiling& t = plan.tiling;
    const bool isRegular = !plan.problem.groups.HasSizes() && plan.schedule.split == KSplit::None &&
                           plan.schedule.resident == Resident::None && t.swizzle.direction == SwizzleDirection::Rows;
    const bool divides = team != 0 && t.cores % team == 0 && t.swizzle.offset % team == 0 &&
                         CeilDiv(plan.problem.shape.m, t.single.m) % team == 0;
    return team == 1 || (isRegular && divides) ? Status{} : Status{Rule::Teams, {team}};
}

/// Why the activations of a product cannot be split, if they cannot.
constexpr Status ValidateSplitting(const Problem& stored, uint32_t groupSize, const Architecture& architecture) {
    const bool hasPlainRows = stored.a.format == Format::Nd && !stored.a.transposed && stored.a.groupStride == 0;
    const bool isGrouped = stored.groups.kind == Grouping::Batch || stored.groups.kind == Grouping::AlongK;
    const uint32_t k = stored.shape.k;
    return FirstRefusal({
        {!SplitsActivations(stored.b.type, architecture.abilities), {Rule::NoSplitting, {}, Field::weightMethod}},
        {!hasPlainRows || k == 0 || k % ElementsPerByte(stored.b.type) != 0, {Rule::CannotSplit, {}, Field::a}},
        {stored.c.format != Format::Nd, {Rule::CannotSplit, {}, Field::c}},
        {isGrouped, {Rule::CannotSplit, {}, Field::groups}},
        {groupSize != 0 && groupSize < kShortestSegment, {Rule::CannotSplit, {}, Field::scales}},
    });
}

}  // namespace cubekit::detail
