#include "tools/cubekit/operands.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/gate.hpp"
#include "tools/cubekit/host_memory.hpp"

namespace cubekit::tool {
namespace {

Buffer AllocateBytes(uint64_t bytes) {
    // A matrix's extents have 32 bits each.
    constexpr uint32_t kRowBytes = 1U << 31;
    return Buffer(bytes <= kRowBytes ? MatrixShape{1, static_cast<uint32_t>(bytes)}
                                     : MatrixShape{static_cast<uint32_t>(detail::CeilDiv(bytes, 4096)), 4096});
}

struct SizedOperand {
    Buffer Operands::*buffer;
    double bytes;
};

std::vector<SizedOperand> SizesOf(const Problem& problem, const Fusion& fusion) {
    const double laterGroups = std::max(problem.groups.count, 1U) - 1;
    const auto bytes = [&](DataType type, uint64_t elements, uint64_t stride) {
        const double all = static_cast<double>(elements) + static_cast<double>(stride) * laterGroups;
        return std::ceil(all * BitsOf(type) / 8);
    };
    const auto input = [&](detail::Side side) {
        const Storage& stored = StorageOf(side, problem);
        return bytes(stored.type, MatrixOf(side, problem.shape, stored).Elements(), stored.groupStride);
    };
    const auto vector = [&](const runtime::FusedOperand& operand, uint32_t length) {
        return bytes(operand.type, length, operand.groupStride);
    };
    const auto table = [&](const WeightTable& values) {
        return bytes(values.type, uint64_t{values.rows} * values.columns, values.groupStride);
    };
    const auto pairs = [&](detail::Side side) {
        const uint64_t count = HasMxScales(side, problem) ? detail::ScaleMatrixOf(side, problem).Elements() : 0;
        return bytes(DataType::U16, count, detail::ScalesOf(side, problem).groupStride);
    };
    const GemmCoord shape = problem.shape;
    const uint64_t results = uint64_t{shape.m} * ResultShape(problem).n;
    return {{&Operands::a, input(detail::Side::A)},
            {&Operands::b, input(detail::Side::B)},
            {&Operands::c, bytes(problem.c.type, results, problem.c.groupStride)},
            {&Operands::bias, bytes(problem.bias, shape.n, problem.groups.biasStride)},
            {&Operands::residual, bytes(fusion.residual, results, fusion.residualStride)},
            {&Operands::rowScales, vector(fusion.rowScales, shape.m)},
            {&Operands::columnScales, vector(fusion.columnScales, shape.n)},
            {&Operands::offsets, vector(fusion.offsets, shape.n)},
            {&Operands::weightScales, table(fusion.weights.scales)},
            {&Operands::weightZeros, table(fusion.weights.zeros)},
            {&Operands::scalesA, pairs(detail::Side::A)},
            {&Operands::scalesB, pairs(detail::Side::B)}};
}

void SetBytes(const Buffer& buffer, int value) {
    if (buffer.Bytes() != 0) {
        aclrtMemset(buffer.data, buffer.Bytes(), value, buffer.Bytes());
    }
}

}  // namespace

void ExpectRoom(double bytes, const Chip& chip, Use use) {
    constexpr double kGiB = 1 << 30;
    const double gibibytes = bytes / kGiB;
    if (const double available = static_cast<double>(AvailableHostBytes()) / kGiB;
        use == Use::Values && gibibytes > available) {
        throw InputError("the operands need {:.1f} GiB of memory, and the host has {:.1f} GiB available", gibibytes,
                         available);
    }
    if (const double capacity = static_cast<double>(chip.memoryBytes) / kGiB; gibibytes > capacity) {
        throw InputError("the operands need {:.1f} GiB of memory, and {} has {:.3g} GiB", gibibytes, chip.name,
                         capacity);
    }
}

std::vector<Buffer> AllocateBuffers(const std::vector<double>& bytes, uint64_t workspaceBytes, const Chip& chip,
                                    Use use) {
    ExpectRoom(std::accumulate(bytes.begin(), bytes.end(), static_cast<double>(workspaceBytes)), chip, use);
    std::vector<Buffer> buffers;
    for (const double size : bytes) {
        buffers.push_back(AllocateBytes(static_cast<uint64_t>(size)));
        if (use == Use::Values) {
            SetBytes(buffers.back(), 0);
        }
    }
    buffers.push_back(AllocateBytes(workspaceBytes));
    return buffers;
}

Operands Reserve(const Problem& problem, const Fusion& fusion, const Chip& chip, uint64_t workspaceBytes, Use use) {
    const std::vector<SizedOperand> sizes = SizesOf(problem, fusion);
    std::vector<double> bytes(sizes.size());
    std::transform(sizes.begin(), sizes.end(), bytes.begin(), [](const SizedOperand& size) { return size.bytes; });
    std::vector<Buffer> buffers = AllocateBuffers(bytes, workspaceBytes, chip, use);
    Operands operands;
    for (size_t i = 0; i < sizes.size(); ++i) {
        operands.*sizes[i].buffer = std::move(buffers[i]);
    }
    operands.workspace = std::move(buffers.back());
    return operands;
}

double OperandBytes(const Problem& problem, const Fusion& fusion) {
    double bytes = 0;
    for (const SizedOperand& size : SizesOf(problem, fusion)) {
        bytes += size.bytes;
    }
    return bytes;
}

std::vector<int64_t> ShapeOfResult(const Problem& problem) {
    const GemmCoord shape = ResultShape(problem);
    if (IsStacked(problem.groups)) {
        return {problem.groups.count, shape.m, shape.n};
    }
    return {shape.m, shape.n};
}

void Poison(const Buffer& result) { SetBytes(result, 0xff); }

}  // namespace cubekit::tool
