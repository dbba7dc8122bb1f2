// Where the elements of a dense operand lie, in rows or in fractals.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"

namespace cubekit::tool {

/// The extents as stored, so after any transpose.
struct StoredShape {
    uint64_t rows = 0;
    uint64_t columns = 0;
    uint64_t strip = 0;  ///< The columns of an NZ strip; 0 in ND.

    uint64_t Strips() const { return (columns + strip - 1) / strip; }
    uint64_t StripRows() const { return (rows + kFractalRows - 1) / kFractalRows * kFractalRows; }
    /// With the padding of NZ.
    uint64_t Elements() const { return strip == 0 ? rows * columns : Strips() * StripRows() * strip; }

    uint64_t IndexOf(uint64_t row, uint64_t column) const {
        return strip == 0 ? row * columns + column : (column / strip * StripRows() + row) * strip + column % strip;
    }
};

inline StoredShape StoredShapeOfB(const Problem& problem) {
    const GemmCoord shape = problem.shape;
    return {problem.b.transposed ? shape.n : shape.k, problem.b.transposed ? shape.k : shape.n,
            problem.b.format == Format::Nz ? BlockElements(problem.b.type) : 0};
}

}  // namespace cubekit::tool
