// The validator's rules on groups and schedules.
#pragma once

#include <cstdint>

#include "cubekit/config/validate_switches.hpp"
#include "cubekit/config/work.hpp"

namespace cubekit::detail {

/// What a position along an operand's stored rows is a multiple of, where a copy starts.
constexpr uint32_t ColumnAlignment(const Storage& stored, const Architecture& architecture) {
    const bool startsAtAnyByte = stored.format == Format::Nd && architecture.abilities.byteCopies;
    return startsAtAnyByte ? ElementsPerByte(stored.type) : BlockElements(stored.type);
}

/// The same for a position along M or N in an operand's MX scales.
constexpr uint32_t ScaleAlignment(const Storage& scales) { return scales.format == Format::Nz ? kFractalRows : 1; }

constexpr uint32_t KCutAlignment(const Problem& problem, const Architecture& architecture) {
    if (problem.IsScaled()) {
        return kMxStep;
    }
    return Max(problem.a.transposed ? 1 : ColumnAlignment(problem.a, architecture),
               problem.b.transposed ? ColumnAlignment(problem.b, architecture) : 1);
}

constexpr Status ValidateGroupStride(Field field, const Storage& stored, const Groups& groups,
                                     const Architecture& architecture) {
    const uint32_t multiple = ColumnAlignment(stored, architecture);
    return FirstRefusal(
        {{stored.groupStride != 0 && groups.kind == Grouping::None, {Rule::StrideWithoutGroups, {}, field}},
         {stored.groupStride % multiple != 0, {Rule::GroupStride, {stored.groupStride, multiple}, field}}});
}

/// The types are valid.
constexpr Status ValidateGroups(const Problem& problem, const Architecture& architecture) {
    const Groups& groups = problem.groups;
    const bool cutsBlocksOfM = problem.a.transposed && ColumnAlignment(problem.a, architecture) != 1;
    const uint32_t alignmentN = problem.b.transposed ? 1 : ColumnAlignment(problem.b, architecture);
    const bool hasScaleStride = problem.scalesA.groupStride != 0 || problem.scalesB.groupStride != 0;
    return FirstRefusal({
        {hasScaleStride && groups.kind == Grouping::None,
         {Rule::StrideWithoutGroups, {}, problem.scalesA.groupStride != 0 ? Field::scalesA : Field::scalesB}},
        ValidateGroupStride(Field::a, problem.a, groups, architecture),
        ValidateGroupStride(Field::b, problem.b, groups, architecture),
        ValidateGroupStride(Field::c, problem.c, groups, architecture),
        {groups.kind == Grouping::None && (groups.count != 1 || groups.biasStride != 0),
         {Rule::StrideWithoutGroups, {}, Field::groups}},
        {groups.count > kMaxGroups, {Rule::Extent, {groups.count, kMaxGroups}, Field::groups}},
        {groups.HasSizes() && groups.count != 0 && groups.sizes == 0, {Rule::NullOperand, {}, Field::groups}},
        {groups.kind == Grouping::AlongM && cutsBlocksOfM, {Rule::RaggedGroups, {}, Field::a}},
        {groups.kind == Grouping::AlongM && ScaleAlignment(problem.scalesA) != 1,
         {Rule::RaggedGroups, {}, Field::scalesA}},
        // An MX kernel checks by itself that the groups start with a pair of scales.
        {groups.kind == Grouping::AlongK && KCutAlignment(problem, architecture) != 1 && !problem.IsScaled(),
         {Rule::RaggedGroups, {}, Field::groups}},
        ValidateSections(problem, Max(alignmentN, ScaleAlignment(problem.scalesB))),
    });
}

/// All that does not depend on the tiling.
constexpr Status ValidateSchedule(const Plan& plan, const Architecture& architecture) {
    const Schedule& s = plan.schedule;
    const Switches& switches = plan.switches;
    const bool usesVectorCores = UsesVectorCores(s);
    const bool isPlainMdl =
        switches.kind == MatmulTemplate::Mdl && !switches.outerProduct && switches.preload == Preload::None;
    const bool suitsVectorCores =
        plan.problem.c.format == Format::Nd && plan.problem.quantisation == Quantisation::None;
    return FirstRefusal({
        {usesVectorCores && !architecture.abilities.mixedKernels, {Rule::NotOnChip, {}, Field::schedule}},
        {usesVectorCores && !suitsVectorCores, {Rule::VectorOutput, {}, Field::c}},
        {s.isAtomic && s.split == KSplit::None, {Rule::AtomicWithoutSplit, {}, Field::schedule}},
        {s.prefetches && !isPlainMdl, {Rule::Prefetch, {}, Field::schedule}},
        {s.resident != Resident::None && switches.kind == MatmulTemplate::IbShare,
         {Rule::NeedsNormOrMdl, {}, Field::schedule}},
    });
}

/// What the schedule asks of a tiling whose sizes are all set.
constexpr Status ValidateTasks(const Plan& plan, const Architecture& architecture) {
    const Tiling& t = plan.tiling;
    const GemmCoord shape = ResultShape(plan.problem);
    const bool isCut = t.single.k < shape.k;
    const uint32_t multiple = KCutAlignment(plan.problem, architecture);
    const uint32_t slices = StretchCount(plan.problem, t, KSplit::Slices);
    return FirstRefusal({
        {isCut && plan.schedule.split != KSplit::Slices, {Rule::SingleCoreK, {t.single.k, shape.k}}},
        {isCut && t.single.k == 0, {Rule::ZeroSize, {}, Field::singleCoreK}},
        {isCut && t.single.k % multiple != 0,
         {multiple == 2 ? Rule::WholeBytes : Rule::WholeStrips, {t.single.k, multiple}, Field::singleCoreK}},
        {slices > kMaxSlices, {Rule::Slices, {slices, kMaxSlices}, Field::singleCoreK}},
        ValidateSectionTasks(plan, architecture),
        ValidateColumnBlocks(plan, Max(plan.problem.columnBlock, 1)),
    });
}

}  // namespace cubekit::detail
