// What the vector cores do to A and B before the product: ND to NZ, and the widening of quantised weights.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"

namespace cubekit {

/// The operands that the vector cores convert to NZ first. That pays where large rows are not multiples of 256 bytes.
enum class Nd2Nz : uint8_t { None, A, B, Both, Auto };

/// The size in NZ of a matrix with these stored rows, padding included.
CUBEKIT_HOST_DEVICE constexpr uint64_t NzBytes(uint32_t rows, uint64_t rowBytes) {
    return detail::AlignUp(uint64_t{rows}, kFractalRows) * detail::AlignUp(rowBytes, kBlockBytes);
}

namespace detail {

/// Whether a B of that type is widened to A's: W8A16, W4A16 and W4A8.
CUBEKIT_HOST_DEVICE constexpr bool IsWidened(DataType b, DataType a) {
    return (b == DataType::I8 || b == DataType::I4) && (BitsOf(a) == 16 ? IsFloating(a) : a == DataType::I8 && b != a);
}

/// Whether both inputs are widened to int8, because they are int4 and the chip multiplies none.
CUBEKIT_HOST_DEVICE constexpr bool WidensBoth(DataType a, DataType b, const Architecture& architecture) {
    return a == DataType::I4 && b == a && architecture.abilities.mixedKernels && !architecture.abilities.inputs.Has(a);
}

CUBEKIT_HOST_DEVICE constexpr StridedMatrix MatrixOf(Side side, GemmCoord shape, const Storage& storage) {
    return side == Side::A ? MatrixOf(storage, shape.m, shape.k) : MatrixOf(storage, shape.k, shape.n);
}

constexpr bool IsSameStorage(const Storage& x, const Storage& y) {
    return x.type == y.type && x.transposed == y.transposed && x.pitch == y.pitch && x.format == y.format &&
           x.groupStride == y.groupStride;
}

constexpr Storage InDenseNz(Side side, const Problem& problem) {
    const Storage& stored = StorageOf(side, problem);
    const DataType type = IsWidened(stored.type, problem.a.type) ? problem.a.type : stored.type;
    const StridedMatrix extent = MatrixOf(side, problem.shape, stored);
    const uint64_t elements =
        NzBytes(extent.StoredRows(), BytesOf(type, extent.StoredColumns())) * 8 / Max(BitsOf(type), 1);
    return {type, stored.transposed, 0, Format::Nz, stored.groupStride != 0 ? elements : 0};
}

CUBEKIT_HOST_DEVICE constexpr bool IsLeftAsItIs(const Storage& stored, const Storage& planned) {
    return stored.format == planned.format && stored.type == planned.type;
}

/// No matrices, if the operand is left as it is.
struct NzConversion {
    CUBEKIT_HOST_DEVICE constexpr NzConversion(Side side, const Storage& stored, const Problem& planned)
        : extent(MatrixOf(side, planned.shape, stored)),
          matrices(IsLeftAsItIs(stored, StorageOf(side, planned)) ? 0
                   : stored.groupStride != 0                      ? planned.groups.count
                                                                  : 1),
          matrixBytes(NzBytes(extent.StoredRows(), BytesOf(StorageOf(side, planned).type, extent.StoredColumns()))) {}

    CUBEKIT_HOST_DEVICE constexpr uint64_t Bytes() const { return matrices * matrixBytes; }

    StridedMatrix extent;
    uint32_t matrices;
    uint64_t matrixBytes;
};

/// The pitch of rows that a prologue writes. They start at lines of L2, unless one ND2NZ copy could not describe that.
constexpr uint64_t LinedPitch(DataType type, uint32_t columns) {
    const uint64_t lined = AlignUp(uint64_t{columns}, kFractalBytes * 8 / BitsOf(type));
    return lined <= kMaxNd2NzPitch ? lined : AlignUp(uint64_t{columns}, ElementsPerByte(type));
}

/// Whether a cube core converts that operand to NZ slowly.
constexpr bool HasSlowRows(Side side, const Problem& problem) {
    constexpr uint64_t kFastRowBytes = 256;
    const Storage& operand = StorageOf(side, problem);
    const StridedMatrix extent = MatrixOf(side, problem.shape, operand);
    const uint64_t pitch = BytesOf(operand.type, extent.pitch);
    const bool isReadAsOneRun =
        extent.pitch == extent.StoredColumns() && pitch < kFastRowBytes && pitch % kBlockBytes == 0;
    return operand.format == Format::Nd && pitch % kFastRowBytes != 0 && !isReadAsOneRun;
}

}  // namespace detail

/// The problem that the kernel behind the prologue is planned for. A narrower B that is converted takes A's type.
constexpr Problem WithNzInputs(Problem problem, bool convertsA, bool convertsB) {
    problem.a = convertsA ? detail::InDenseNz(detail::Side::A, problem) : problem.a;
    problem.b = convertsB ? detail::InDenseNz(detail::Side::B, problem) : problem.b;
    return problem;
}

/// The same where the prologue widens both inputs to `type`.
constexpr Problem WithWidenedInputs(Problem problem, DataType type) {
    problem.a.type = problem.b.type = type;
    return WithNzInputs(problem, true, true);
}

/// The problem that a kernel with streamed weights is planned for: both inputs have `type`. An A of another type is
/// widened into rows that start at lines of L2.
constexpr Problem WithStreamedWeights(Problem problem, DataType type) {
    if (problem.a.type != type) {
        const detail::StridedMatrix a = detail::MatrixOf(detail::Side::A, problem.shape, problem.a);
        const uint64_t pitch = detail::LinedPitch(type, a.StoredColumns());
        problem.a = {type, a.transposed, pitch, Format::Nd, problem.a.groupStride != 0 ? pitch * a.StoredRows() : 0};
    }
    problem.b = {type, problem.b.transposed};
    return problem;
}

/// The prologue's workspace, for operands that lie as `a` and `b` say.
CUBEKIT_HOST_DEVICE constexpr uint64_t Nd2NzBytes(const Storage& a, const Storage& b, const Problem& planned) {
    return detail::NzConversion(detail::Side::A, a, planned).Bytes() +
           detail::NzConversion(detail::Side::B, b, planned).Bytes();
}

}  // namespace cubekit
