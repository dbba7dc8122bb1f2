// The rules on a request for attention: that its parts agree, and that what it writes lies apart. Host code.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip.hpp"
#include "cubekit/config/attention_buffers.hpp"
#include "cubekit/config/overlap.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/config/validate_tiling.hpp"

namespace cubekit::detail {

constexpr Status ValidateHeads(const HeadsOperand& operand, HeadsShape wanted, Field field) {
    const HeadsShape shape = operand.shape;
    const uint64_t pitch = operand.strides.token;
    return FirstRefusal({
        {shape.size == 0 || shape.size > kMaxHeadSize, {Rule::HeadSize, {shape.size, kMaxHeadSize}, field}},
        {shape.batch != wanted.batch, {Rule::BatchMismatch, {shape.batch, wanted.batch}, field}},
        {shape.heads != wanted.heads, {Rule::HeadsMismatch, {shape.heads, wanted.heads}, field}},
        {shape.length != wanted.length, {Rule::LengthMismatch, {shape.length, wanted.length}, field}},
        {shape.size != wanted.size, {Rule::SizeMismatch, {shape.size, wanted.size}, field}},
        {shape.length > kMaxExtent, {Rule::Extent, {shape.length, kMaxExtent}, field}},
        {shape.length > 1 && !shape.IsEmpty() && (pitch < shape.size || pitch > kMaxExtent),
         {Rule::Pitch, {pitch, shape.size, kMaxExtent}, field}},
    });
}

constexpr Status ValidateLengths(const SequenceLengths& lengths, uint32_t sequences, Field field) {
    return FirstRefusal(
        {{lengths.HasList() && lengths.count != sequences, {Rule::SequenceCount, {lengths.count, sequences}, field}}});
}

constexpr Status ValidatePages(const AttentionCall& call) {
    const PageTable& table = call.pageTable;
    const HeadsShape cache = call.k.shape;
    constexpr Field kField = Field::pageTable;
    return FirstRefusal({
        {call.keyLengths.IsPacked(), {Rule::PackedPages, {}, Field::keyLengths}},
        {table.rows != call.Sequences(), {Rule::SequenceCount, {table.rows, call.Sequences()}, kField}},
        {table.rows > 1 && table.pitch < table.columns,
         {Rule::Pitch, {table.pitch, table.columns, kMaxExtent}, kField}},
        {table.columns != 0 && (cache.batch == 0 || cache.length == 0),
         {Rule::EmptyPages, {cache.batch, cache.length}, Field::k}},
        {call.KeyCapacity() > kMaxExtent, {Rule::Extent, {call.KeyCapacity(), kMaxExtent}, kField}},
    });
}

/// It looks at no address.
constexpr Status ValidateAttention(const AttentionCall& call, const Chip& chip) {
    constexpr float kLargest = 0x1.fffffeP127F;
    const HeadsShape q = call.q.shape;
    const HeadsShape k = call.k.shape;
    const uint32_t sequences = call.Sequences();
    const uint32_t queryBatch = call.queryLengths.IsPacked() ? 1 : sequences;
    const uint32_t keyBatch = call.pageTable.isUsed ? k.batch : call.keyLengths.IsPacked() ? 1 : sequences;
    return FirstRefusal({
        {!chip.architecture.abilities.mixedKernels, {Rule::AttentionChip}},
        {call.type != DataType::F16 && call.type != DataType::BF16,
         {Rule::AttentionType, {static_cast<uint64_t>(call.type)}}},
        ValidateHeads(call.q, {queryBatch, q.heads, q.length, q.size}, Field::q),
        ValidateHeads(call.k, {keyBatch, k.heads, k.length, q.size}, Field::k),
        ValidateHeads(call.v, {k.batch, k.heads, k.length, call.v.shape.size}, Field::v),
        ValidateHeads(call.out, {q.batch, q.heads, q.length, call.v.shape.size}, Field::out),
        {q.heads == 0 || k.heads == 0 || q.heads % k.heads != 0, {Rule::HeadGroups, {q.heads, k.heads}}},
        ValidateLengths(call.queryLengths, sequences, Field::queryLengths),
        ValidateLengths(call.keyLengths, sequences, Field::keyLengths),
        {call.pageTable.isUsed, ValidatePages(call)},
        {!(call.scale >= -kLargest && call.scale <= kLargest), {Rule::AttentionScale}},
    });
}

/// For the call whose heads of keys are joined.
constexpr Status ValidateAttentionBuffers(const AttentionCall& call, const AttentionPlan& plan,
                                          const Architecture& architecture) {
    const Status status = ValidateCapacity(AttentionBufferUse(call, plan, architecture), architecture.capacity);
    return status ? status : Status{Rule::AttentionBuffers, {status.values[0], status.values[1]}};
}

/// The bytes of an operand. A Region has two levels of repeats, so this is one for each head.
struct HeadRegions {
    explicit HeadRegions(const Region& only) : first(only) {}

    explicit HeadRegions(const HeadsOperand& operand)
        : first(operand.address, DataType::F16, {operand.shape.length, operand.shape.size, operand.strides.token},
                operand.shape.batch, operand.strides.batch),
          count(operand.shape.heads),
          step(operand.strides.head * HeadsOperand::kElementBytes) {}

    Region At(uint32_t head) const {
        Region region = first;
        region.address += head * step;
        return region;
    }

    bool Meets(const HeadRegions& other) const {
        if (At(count - 1).End() <= other.first.address || other.At(other.count - 1).End() <= first.address) {
            return false;
        }
        for (uint32_t own = 0; own < count; ++own) {
            for (uint32_t head = 0; head < other.count; ++head) {
                if (Overlaps(At(own), other.At(head))) {
                    return true;
                }
            }
        }
        return false;
    }

    Region first;
    uint32_t count = 1;
    uint64_t step = 0;
};

/// Whether each axis steps over all that the axes of shorter strides span, so that no two elements share a place.
constexpr bool HasNestedAxes(const HeadsOperand& operand) {
    const Region::Repeat axes[] = {{operand.shape.batch, operand.strides.batch},
                                   {operand.shape.heads, operand.strides.head},
                                   {operand.shape.length, operand.strides.token}};
    for (const Region::Repeat& axis : axes) {
        uint64_t span = operand.shape.size;
        for (const Region::Repeat& inner : axes) {
            span += &inner != &axis && inner.step <= axis.step ? (inner.count - 1) * inner.step : 0;
        }
        if (axis.count > 1 && axis.step < span) {
            return false;
        }
    }
    return true;
}

/// For a call that ValidateAttention has passed.
inline Status ValidateAddresses(const AttentionCall& call, uint64_t workspace, uint64_t workspaceBytes) {
    struct Part {
        HeadRegions regions;
        bool hasElements;
        Field field;
    };
    const auto heads = [](const HeadsOperand& operand, Field field) {
        return Part{HeadRegions(operand), !operand.shape.IsEmpty(), field};
    };
    const auto words = [](uint64_t address, const StridedMatrix& matrix, bool isUsed, Field field) {
        return Part{HeadRegions(Region(address, DataType::I32, matrix)),
                    isUsed && matrix.rows != 0 && matrix.columns != 0, field};
    };
    const auto list = [&](const SequenceLengths& lengths, Field field) {
        return words(lengths.address, {1, lengths.count}, lengths.HasList(), field);
    };
    const PageTable& table = call.pageTable;
    const Part parts[] = {
        heads(call.out, Field::out),
        heads(call.q, Field::q),
        heads(call.k, Field::k),
        heads(call.v, Field::v),
        list(call.queryLengths, Field::queryLengths),
        list(call.keyLengths, Field::keyLengths),
        words(table.address, {table.rows, table.columns, table.pitch}, table.isUsed, Field::pageTable)};
    const Part& out = parts[0];
    Region scratch(workspace, DataType::U8, {1, 1});
    scratch.length *= workspaceBytes;
    for (const Part& part : parts) {
        if (!part.hasElements) {
            continue;
        }
        if (part.regions.first.address == 0) {
            return {Rule::NoAddress, {}, part.field};
        }
        if (part.regions.Meets(HeadRegions(scratch)) || (&part != &out && part.regions.Meets(out.regions))) {
            return {Rule::Overlap, {}, part.field};
        }
    }
    return FirstRefusal({{out.hasElements && !HasNestedAxes(call.out), {Rule::SelfOverlap, {}, Field::out}}});
}

}  // namespace cubekit::detail
