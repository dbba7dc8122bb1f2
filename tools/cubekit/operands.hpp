// A product's operands in device memory.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit/arch/chip.hpp"
#include "cubekit/host/matrix.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

using Buffer = Matrix<uint8_t>;

/// On the host backend, device memory is host memory. The tool fills and reads it in place, and keeps no second copy.
struct Operands {
    Buffer a;
    Buffer b;
    Buffer c;
    Buffer bias;
    Buffer residual;
    Buffer rowScales;
    Buffer columnScales;
    Buffer offsets;
    Buffer weightScales;
    Buffer weightZeros;
    Buffer scalesA;
    Buffer scalesB;
    Buffer workspace;

    runtime::JobAddresses Addresses() const {
        return {a.data,           b.data,
                c.data,           bias.data,
                residual.data,    workspace.data,
                rowScales.data,   columnScales.data,
                offsets.data,     weightScales.data,
                weightZeros.data, scalesA.data,
                scalesB.data};
    }
};

/// What will be done with memory. Addresses take none of the host's until they are touched.
enum class Use : uint8_t { Addresses, Values };

/// Throws InputError if so much does not fit. Sizes are floating, so that no product of extents wraps.
void ExpectRoom(double bytes, const Chip& chip, Use use);

/// A buffer of each size, and last the workspace. For values, all but the workspace are zeroed: they are filled in
/// place, which the checker cannot see. Throws InputError.
std::vector<Buffer> AllocateBuffers(const std::vector<double>& bytes, uint64_t workspaceBytes, const Chip& chip,
                                    Use use);

/// Throws InputError.
Operands Reserve(const Problem& problem, const Fusion& fusion, const Chip& chip, uint64_t workspaceBytes,
                 Use use = Use::Addresses);

/// The bytes of all operands but the workspace.
double OperandBytes(const Problem& problem, const Fusion& fusion);

/// As an array: with an axis of products in front, if each has a result.
std::vector<int64_t> ShapeOfResult(const Problem& problem);

/// Fills a result with NaN, or -1, so that an element that is never written is found wrong.
void Poison(const Buffer& result);

}  // namespace cubekit::tool
