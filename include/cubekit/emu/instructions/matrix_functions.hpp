// Rearrange, FoldMatrix and SortRows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cubekit/emu/instructions/lane_function.hpp"

namespace cubekit::detail::emu {

inline uint64_t ElementsOf(const Rearrange& op) {
    uint64_t elements = 1;
    for (const Rearrange::Axis& axis : op.axes) {
        elements *= axis.extent;
    }
    return elements;
}

inline void Describe(const Rearrange& op, const Datapath& /*core*/, Description& description) {
    const uint64_t elements = ElementsOf(op);
    DescribeVector(op.name, op.elementBytes <= 2 ? DataType::U16 : DataType::U32, elements, description);
    uint64_t last = 0;
    for (const Rearrange::Axis& axis : op.axes) {
        last += uint64_t{axis.extent - 1} * axis.srcStride;
    }
    description.Add("src", Use::Read, op.src, {elements != 0 ? (last + 1) * op.elementBytes : 0});
    description.Add("dst", Use::Write, op.dst, {elements * op.elementBytes});
}

inline void Execute(const Rearrange& op, Datapath& core) {
    const uint64_t size = op.elementBytes;
    const uint64_t bytes = ElementsOf(op) * size;
    const uint8_t* src = core.Bytes(op.src);
    uint8_t* result = core.Scratch(bytes);
    uint32_t place[Rearrange::kAxes] = {};
    uint64_t from = 0;
    for (uint64_t to = 0; to < bytes; to += size) {
        std::memcpy(result + to, src + from * size, size);
        for (uint32_t axis = 0; axis < Rearrange::kAxes; ++axis) {
            from += op.axes[axis].srcStride;
            if (++place[axis] < op.axes[axis].extent) {
                break;
            }
            from -= uint64_t{place[axis]} * op.axes[axis].srcStride;
            place[axis] = 0;
        }
    }
    std::copy_n(result, bytes, core.Bytes(op.dst));
}

inline void Spread(const Rearrange& op, Datapath& core, const Description& /*description*/) { Execute(op, core); }

/// The lines of a matrix that are each combined into one element.
struct FoldedLines {
    explicit FoldedLines(const FoldMatrix& op)
        : count(op.isAlongRows ? op.rows : op.columns),
          length(op.isAlongRows ? op.columns : op.rows),
          lineStep(op.isAlongRows ? op.columns : 1),
          step(op.isAlongRows ? 1 : op.columns) {}

    uint64_t IndexOf(uint64_t line, uint64_t place) const { return line * lineStep + place * step; }

    uint32_t count;
    uint32_t length;
    uint32_t lineStep;
    uint32_t step;
};

inline void Describe(const FoldMatrix& op, const Datapath& /*core*/, Description& description) {
    const uint64_t elements = uint64_t{op.rows} * op.columns;
    DescribeVector(op.name, op.type, elements, description);
    description.resultType = op.type;
    description.Add("src", Use::Read, op.src, {BytesOf(op.type, elements)});
    description.Add("dst", Use::Write, op.dst, {BytesOf(op.type, FoldedLines(op).count)},
                    op.isAlongRows ? static_cast<uint32_t>(BytesOf(op.type)) : 0);
}

/// Sums and products of floats are rounded, and those of integers wrap.
inline Exact Folded(const FoldMatrix& op, Exact a, Exact b) {
    switch (op.op) {
        case VectorOp::Max: return Larger(a, b);
        case VectorOp::Min: return Smaller(a, b);
        case VectorOp::Mul: return static_cast<float>(a * b);
        default:
            return IsFloating(op.type) ? static_cast<float>(a + b) : static_cast<Exact>(WrappedOf(a) + WrappedOf(b));
    }
}

inline void Execute(const FoldMatrix& op, Datapath& core) {
    const FoldedLines lines(op);
    std::vector<Exact> nodes(lines.length);
    for (uint32_t line = 0; line < lines.count; ++line) {
        for (uint32_t place = 0; place < lines.length; ++place) {
            nodes[place] = LoadExact(core.Bytes(op.src), lines.IndexOf(line, place), op.type);
        }
        for (uint32_t left = lines.length; left > 1; left = CeilDiv(left, 2)) {
            for (uint32_t i = 0; i < left / 2; ++i) {
                nodes[i] = Folded(op, nodes[i], nodes[i + CeilDiv(left, 2)]);
            }
        }
        StoreExact(core.Bytes(op.dst), line, op.type, nodes[0]);
    }
}

inline void Spread(const FoldMatrix& op, Datapath& core, const Description& /*description*/) {
    const FoldedLines lines(op);
    const uint64_t size = BytesOf(op.type);
    for (uint32_t line = 0; line < lines.count; ++line) {
        uint8_t origin = 0;
        for (uint32_t place = 0; place < lines.length; ++place) {
            const uint8_t* shadow = core.Bytes(op.src) + lines.IndexOf(line, place) * size;
            origin = std::max(origin, *std::max_element(shadow, shadow + size));
        }
        std::memset(core.Bytes(op.dst) + line * size, origin, size);
    }
}

inline void Describe(const SortRows& op, const Datapath& /*core*/, Description& description) {
    constexpr uint64_t kInstructionsPerDigit = 16;  // A radix sort makes a pass for each byte of its keys.
    DescribeVector(op.name, DataType::U16, BytesOf(op.src.type, uint64_t{op.rows} * op.count) * kInstructionsPerDigit,
                   description);
    AddGrid(description, "src", Use::Read, op.src, op.rows, op.count);
    AddGrid(description, "srcIndex", Use::Read, op.srcIndex, op.rows, op.count);
    AddGrid(description, "dst", Use::Write, op.dst, op.rows, op.kept);
    AddGrid(description, "dstIndex", Use::Write, op.dstIndex, op.rows, op.kept);
}

/// An unsigned integer that is ordered as the element is. The two zeros are equal, and a NaN lies beyond the infinity
/// of its sign.
inline uint64_t SortKeyOf(uint64_t bits, DataType type) {
    const uint64_t sign = uint64_t{1} << (BitsOf(type) - 1);
    if (IsFloating(type)) {
        return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
    }
    return KindOf(type) == NumberKind::Signed ? bits ^ sign : bits;
}

inline void Execute(const SortRows& op, Datapath& core) {
    struct Entry {
        uint64_t key;
        uint64_t bits;
        uint64_t index;
    };
    const auto at = [&](const Grid& grid, uint32_t row, uint32_t column) {
        return core.Bytes(grid.operand) + BytesOf(grid.type, grid.IndexOf(row, column));
    };
    std::vector<Entry> entries(op.count);
    for (uint32_t row = 0; row < op.rows; ++row) {
        for (uint32_t column = 0; column < op.count; ++column) {
            Entry& entry = entries[column];
            entry = {0, 0, column};
            std::memcpy(&entry.bits, at(op.src, row, column), BytesOf(op.src.type));
            entry.key = SortKeyOf(entry.bits, op.src.type) ^ (op.descends ? ~uint64_t{0} : 0);
            if (op.srcIndex.type != DataType::None) {
                std::memcpy(&entry.index, at(op.srcIndex, row, column), BytesOf(op.srcIndex.type));
            }
        }
        std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
        for (uint32_t column = 0; column < op.kept; ++column) {
            std::memcpy(at(op.dst, row, column), &entries[column].bits, BytesOf(op.dst.type));
            if (op.dstIndex.type != DataType::None) {
                std::memcpy(at(op.dstIndex, row, column), &entries[column].index, BytesOf(op.dstIndex.type));
            }
        }
    }
}

}  // namespace cubekit::detail::emu
