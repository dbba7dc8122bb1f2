#include "tools/cubekit/input_shapes.hpp"

#include <algorithm>
#include <vector>

#include "cubekit/config/buffer_use.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

size_t RankOf(const Storage& stored) { return stored.format == Format::Nz ? 4 : 2; }

/// The shape of each matrix in a .npy file.
std::vector<uint64_t> ShapeOfEach(const InputFile& file, const Storage& stored) {
    const std::vector<uint64_t>& shape = file.Header()->shape;
    const size_t rank = RankOf(stored);
    if (shape.size() != rank && shape.size() != rank + 1) {
        throw InputError("{}: {} has {} dimensions, or {} if there are several, and this array's shape is ({})",
                         file.Label(), rank == 2 ? "a matrix" : "an NZ matrix", rank, rank + 1, fmt::join(shape, ", "));
    }
    return {shape.end() - static_cast<ptrdiff_t>(rank), shape.end()};
}

/// The logical extents, with the padding of NZ.
MatrixShape ShapeIn(const InputFile& file, const Storage& stored) {
    const std::vector<uint64_t> shape = ShapeOfEach(file, stored);
    const bool isNz = stored.format == Format::Nz;
    const auto rows = static_cast<uint32_t>(std::min<uint64_t>(isNz ? shape[1] * shape[2] : shape[0], UINT32_MAX));
    const auto columns = static_cast<uint32_t>(std::min<uint64_t>(isNz ? shape[0] * shape[3] : shape[1], UINT32_MAX));
    return stored.transposed ? MatrixShape{columns, rows} : MatrixShape{rows, columns};
}

std::vector<uint64_t> ShapeInFractals(const detail::StridedMatrix& matrix) {
    return {detail::CeilDiv(matrix.StoredColumns(), matrix.stripColumns), matrix.pitch / kFractalRows, kFractalRows,
            matrix.stripColumns};
}

std::string DescribeFractals(const Storage& stored, const detail::StridedMatrix& matrix) {
    return fmt::format("{} x {} of {} in NZ has the shape ({})", matrix.StoredRows(), matrix.StoredColumns(),
                       NameOf(stored.type), fmt::join(ShapeInFractals(matrix), ", "));
}

uint32_t MatricesInRaw(const InputFile& file, const Storage& stored, const detail::StridedMatrix& matrix,
                       uint32_t count) {
    const uint64_t bytes = BytesOf(stored.type, matrix.Elements());
    for (const uint32_t matrices : {count, 1U}) {
        if (file.DataBytes() % matrices == 0 && file.DataBytes() / matrices == bytes) {
            return matrices;
        }
    }
    const std::string what = stored.format == Format::Nz
                                 ? DescribeFractals(stored, matrix) + " and"
                                 : fmt::format("{} x {} of {}", matrix.rows, matrix.columns, NameOf(stored.type));
    throw InputError("{}: {} takes {} bytes{}, and the file {}", file.Label(), what, bytes,
                     count > 1 ? fmt::format(", or {} times that", count) : "",
                     file.DataBytes() == 0 ? "is empty" : fmt::format("has {}", file.DataBytes()));
}

}  // namespace

GemmCoord ShapeOfProduct(const InputFile& a, const InputFile& b, const Problem& problem) {
    const MatrixShape left = ShapeIn(a, problem.a);
    const MatrixShape right = ShapeIn(b, problem.b);
    if (left.columns != right.rows && problem.b.format != Format::Nz) {
        throw InputError(
            "the shapes do not match: A is {} x {} and B is {} x {}, and A needs as many columns as B has "
            "rows; see --trans-a and --trans-b",
            left.rows, left.columns, right.rows, right.columns);
    }
    return {left.rows, right.columns, left.columns};
}

std::optional<uint32_t> StackedCount(const InputFile& file, const Storage& stored) {
    const std::optional<NpyHeader>& header = file.Header();
    if (!header || header->shape.size() != RankOf(stored) + 1) {
        return std::nullopt;
    }
    if (header->shape[0] == 0 || header->shape[0] > kMaxGroups) {
        throw InputError("{}: it holds {} matrices, outside 1 to {}", file.Label(), header->shape[0], kMaxGroups);
    }
    return static_cast<uint32_t>(header->shape[0]);
}

uint32_t MatricesIn(const InputFile& file, const Storage& stored, const detail::StridedMatrix& matrix, uint32_t count) {
    const std::optional<NpyHeader>& header = file.Header();
    if (!header) {
        return MatricesInRaw(file, stored, matrix, count);
    }
    const bool isNz = stored.format == Format::Nz;
    if (isNz && ShapeOfEach(file, stored) != ShapeInFractals(matrix)) {
        throw InputError("{}: the shapes do not match: {}, and this is ({})", file.Label(),
                         DescribeFractals(stored, matrix), fmt::join(header->shape, ", "));
    }
    if (const MatrixShape shape = ShapeIn(file, stored);
        !isNz && (shape.rows != matrix.rows || shape.columns != matrix.columns)) {
        throw InputError("{}: the shapes do not match: it gives a {} x {} operand{}, and the product needs {} x {}",
                         file.Label(), shape.rows, shape.columns, stored.transposed ? " once transposed" : "",
                         matrix.rows, matrix.columns);
    }
    const std::optional<uint32_t> stacked = StackedCount(file, stored);
    if (header->isFortranOrder && (isNz || stacked)) {
        throw InputError("{}: {} must be in C order; save numpy.ascontiguousarray of it", file.Label(),
                         isNz ? "an NZ matrix" : "an array of several matrices");
    }
    const uint32_t matrices = stacked.value_or(1);
    if (matrices != 1 && matrices != count) {
        throw InputError("{}: it holds {} matrices, and the launch takes {}", file.Label(), matrices,
                         count == 1 ? "one" : fmt::format("{} or one", count));
    }
    return matrices;
}

}  // namespace cubekit::tool
