// The shapes of A and B in their files. A .npy array of several matrices has one more axis, in front.
#pragma once

#include <cstdint>
#include <optional>

#include "cubekit/config/plan.hpp"
#include "cubekit/host/matrix.hpp"
#include "tools/cubekit/matrix_file.hpp"

namespace cubekit::tool {

// These throw InputError.

/// M, N and K from two .npy files. In NZ, N is taken to fill its last fractal.
GemmCoord ShapeOfProduct(const InputFile& a, const InputFile& b, const Problem& problem);

/// The extent of that axis in front, if there is one.
std::optional<uint32_t> StackedCount(const InputFile& file, const Storage& stored);

/// Checks that the file holds `matrix`, or `count` of them, and returns how many.
uint32_t MatricesIn(const InputFile& file, const Storage& stored, const detail::StridedMatrix& matrix, uint32_t count);

}  // namespace cubekit::tool
