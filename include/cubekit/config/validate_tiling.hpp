// The validator's rules on a tiling: alignment, depths and buffer capacities.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/config/validate_schedule.hpp"

namespace cubekit::detail {

struct FieldValue {
    Field field;
    uint64_t value;
};

constexpr Status ValidateSizes(const Tiling& t) {
    const FieldValue sizes[] = {
        {Field::singleCoreM, t.single.m}, {Field::singleCoreN, t.single.n},   {Field::baseM, t.base.m},
        {Field::baseN, t.base.n},         {Field::baseK, t.base.k},           {Field::stepM, t.stepM},
        {Field::stepN, t.stepN},          {Field::stepKa, t.stepKa},          {Field::stepKb, t.stepKb},
        {Field::cores, t.cores},          {Field::swizzle, t.swizzle.offset},
    };
    for (const FieldValue& size : sizes) {
        const bool isBase = size.field == Field::baseM || size.field == Field::baseN || size.field == Field::baseK;
        if (size.value == 0) {
            return {Rule::ZeroSize, {}, size.field};
        }
        if (isBase && size.value > kMaxMmadExtent) {
            return {Rule::BaseExtent, {size.value, kMaxMmadExtent}, size.field};
        }
        if (size.value > kMaxExtent) {
            return {Rule::Extent, {size.value, kMaxExtent}, size.field};
        }
    }
    const FieldValue counts[] = {{Field::dbL0A, t.dbL0A}, {Field::dbL0B, t.dbL0B}, {Field::dbL0C, t.dbL0C}};
    for (const FieldValue& count : counts) {
        if (count.value != 1 && count.value != 2) {
            return {Rule::DoubleBuffer, {count.value}, count.field};
        }
    }
    return {};
}

/// What a task's extent along M or N must be a multiple of, so that the next task starts where a copy can.
constexpr uint32_t TaskAlignment(Side side, const Plan& plan, const Architecture& architecture) {
    const Storage& stored = StorageOf(side, plan.problem);
    const uint32_t ofOutput = side == Side::A ? 1
                              : plan.problem.c.format == Format::Nz
                                  ? Max(kFractalRows, BlockElements(plan.problem.c.type))
                              : architecture.abilities.byteCopies ? 1
                                                                  : kFractalRows;
    const uint32_t ofInput = TilingOf(side, plan).isKInner ? 1 : ColumnAlignment(stored, architecture);
    return Max(Max(ofOutput, ofInput), ScaleAlignment(ScalesOf(side, plan.problem)));
}

constexpr Status ValidateCut(Side side, const Plan& plan, const Architecture& architecture) {
    const bool isA = side == Side::A;
    const uint32_t task = isA ? plan.tiling.single.m : plan.tiling.single.n;
    const uint32_t multiple = TaskAlignment(side, plan, architecture);
    const uint32_t base = isA ? plan.tiling.base.m : plan.tiling.base.n;
    const uint32_t extent = isA ? plan.problem.shape.m : plan.problem.shape.n;
    const uint32_t storedBlock = BlockElements(StorageOf(side, plan.problem).type);
    const Rule rule = !architecture.abilities.byteCopies ? Rule::WholeBlocks
                      : multiple == 2                    ? Rule::WholeBytes
                                                         : Rule::WholeStrips;
    return FirstRefusal({
        {task < extent && task % multiple != 0,
         {rule, {task, multiple}, isA ? Field::singleCoreM : Field::singleCoreN}},
        {base < Min(task, extent) && base % multiple != 0,
         {Rule::BaseAlignment, {base, multiple}, isA ? Field::baseM : Field::baseN}},
        {TilingOf(side, plan).isKInner && plan.tiling.base.k % storedBlock != 0,
         {Rule::BaseAlignment, {plan.tiling.base.k, storedBlock}, Field::baseK}},
    });
}

constexpr Status ValidateOperand(Side side, const Plan& plan, const Architecture& architecture) {
    const bool isA = side == Side::A;
    const OperandTiling operand = TilingOf(side, plan);
    const uint32_t extent = isA ? plan.problem.shape.m : plan.problem.shape.n;
    // A base block inside a panel must start at the corner of a transposable square.
    const bool isPacked = operand.format == Format::Nz || operand.format == Format::Resident;
    const bool sharesPanel = operand.stepOuter > 1 || (isPacked && operand.baseOuter < extent);
    const uint32_t outerAlignment = sharesPanel ? operand.RowAlignment() : kFractalRows;
    const uint32_t baseK = plan.tiling.base.k;
    const uint64_t blocks = operand.PanelBlocks();
    // No block is smaller than a fractal. This refusal comes before those whose byte counts could then overflow.
    const uint64_t mostBlocks = architecture.capacity.l1 / kFractalBytes;
    return FirstRefusal({
        {operand.baseOuter % outerAlignment != 0,
         {Rule::BaseAlignment, {operand.baseOuter, outerAlignment}, isA ? Field::baseM : Field::baseN}},
        {baseK % operand.KAlignment() != 0, {Rule::BaseAlignment, {baseK, operand.KAlignment()}, Field::baseK}},
        ValidateCut(side, plan, architecture),
        {blocks > mostBlocks, {Rule::PanelBlocks, {blocks, mostBlocks}, isA ? Field::stepKa : Field::stepKb}},
        {operand.depth != blocks && operand.depth != 2 * blocks,
         {Rule::Depth, {operand.depth, blocks}, isA ? Field::depthA1 : Field::depthB1}},
    });
}

constexpr Status ValidateCapacity(const BufferBytes& use, const BufferBytes& capacity) {
    return FirstRefusal({
        {use.l0a > capacity.l0a, {Rule::L0ACapacity, {use.l0a, capacity.l0a}}},
        {use.l0b > capacity.l0b, {Rule::L0BCapacity, {use.l0b, capacity.l0b}}},
        {use.l0c > capacity.l0c, {Rule::L0CCapacity, {use.l0c, capacity.l0c}}},
        {use.biasTable > capacity.biasTable, {Rule::BiasTableCapacity, {use.biasTable, capacity.biasTable}}},
        {use.fixpipe > capacity.fixpipe, {Rule::FixpipeCapacity, {use.fixpipe, capacity.fixpipe}}},
        {use.ub > capacity.ub, {Rule::UbCapacity, {use.ub, capacity.ub}}},
        {use.l1 > capacity.l1, {Rule::L1Capacity, {use.l1, capacity.l1}}},
    });
}

constexpr Status ValidateTiling(const Plan& plan, const Architecture& architecture) {
    if (const Status status = ValidateSizes(plan.tiling); !status) {
        return status;
    }
    return FirstRefusal({ValidateTasks(plan, architecture), ValidateOperand(Side::A, plan, architecture),
                         ValidateOperand(Side::B, plan, architecture), ValidateSwitchesOn(plan),
                         ValidateCapacity(BufferUse(plan, architecture), architecture.capacity)});
}

}  // namespace cubekit::detail
