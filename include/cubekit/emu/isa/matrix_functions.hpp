// Instructions that each stand for a whole loop over registers, as the 950's high-level calls are. They need no
// temporary space, and their rows need not be whole blocks.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

/// An operand with a value for each row and column. Neighbours may share one.
struct Grid {
    static constexpr uint32_t kAll = UINT32_MAX;

    uint64_t IndexOf(uint32_t row, uint32_t column) const {
        return (uint64_t{row / rowsPerValue} * pitch + column / columnsPerValue) * spacing;
    }

    Operand operand{};
    DataType type = DataType::None;  ///< None for a constant, to which `addsIndex` adds IndexOf.
    uint32_t pitch = 0;
    uint32_t rowsPerValue = 1;
    uint32_t columnsPerValue = 1;
    uint32_t spacing = 1;  ///< Elements from one value to the next.
    bool addsIndex = false;
    long double constant = 0;
};

/// dst = function(sources), element by element. A long double holds every element exactly.
struct LaneFunction {
    static constexpr uint32_t kSources = 4;
    using Function = long double (*)(const long double* in);

    const char* name;
    Function function;
    uint32_t cost;  ///< Instructions for each register of elements.
    uint32_t rows;
    uint32_t columns;
    Grid dst{};
    Grid sources[kSources] = {};
    Rounding rounding = Rounding::Default;
    bool saturates = false;  ///< Otherwise an integer wraps.
    bool keepsFloat8Nan = false;
    bool chooses = false;  ///< The result is source 1 where source 0 is not zero, and source 2 elsewhere.
};

/// Fills a dense dst from a strided view of src. A stride of 0 repeats.
struct Rearrange {
    static constexpr uint32_t kAxes = 9;

    struct Axis {
        uint32_t extent = 1;
        uint32_t srcStride = 0;  ///< In elements.
    };

    const char* name;
    Operand dst;
    Operand src;
    uint32_t elementBytes;
    Axis axes[kAxes] = {};  ///< Innermost first.
};

/// Combines each row, or each column, of a dense matrix into one element, as a tree.
struct FoldMatrix {
    const char* name;
    VectorOp op;  ///< Add, Mul, Max or Min.
    DataType type;
    uint32_t rows;
    uint32_t columns;
    bool isAlongRows;
    Operand dst;
    Operand src;
};

/// Sorts the first `count` elements of each row, and keeps the first `kept`. Equal ones stay in their order.
struct SortRows {
    const char* name;
    uint32_t rows;
    uint32_t count;
    uint32_t kept;
    bool descends;
    Grid dst{};
    Grid src{};
    Grid dstIndex{};  ///< May be absent.
    Grid srcIndex{};  ///< Where it is absent, an element's index is its column.
};

}  // namespace cubekit::detail::emu
