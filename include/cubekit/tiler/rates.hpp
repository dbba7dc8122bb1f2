// The timing model's costs in the forms that the tiler's formulas share. Times are in cycles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/config/conversion.hpp"

namespace cubekit::detail {

/// The lines of L2 that a run of bytes touches at worst, if it starts at a multiple of `alignment`.
inline double MostLines(double bytes, uint64_t alignment) {
    return std::ceil((bytes + static_cast<double>(kL2LineBytes - alignment)) / kL2LineBytes);
}

/// The largest power of two, up to a line of L2, that divides those byte counts.
constexpr uint64_t CommonAlignment(uint64_t x, uint64_t y = 0) {
    const uint64_t bits = x | y | kL2LineBytes;
    return bits & (~bits + 1);
}

/// The bytes that a read of such a run moves besides, on average, because it takes whole sectors.
inline double SpareBytes(double bytes, uint64_t alignment, const ChipTiming& timing) {
    const auto unit = static_cast<double>(std::min<uint64_t>(alignment, timing.sectorBytes));
    return timing.sectorBytes == 1 ? 0 : std::ceil(bytes / unit) * unit - bytes + timing.sectorBytes - unit;
}

/// Whether the operand's rows keep a cube core's ND2NZ far below its rate. They do not on a chip that reads sectors.
constexpr bool ConvertsSlowly(Side side, const Problem& problem, const ChipTiming& timing) {
    return Nd2NzRate(1, timing) < timing.readRate && HasSlowRows(side, problem);
}

inline double MacsPerCycle(DataType input, const ChipTiming& timing) {
    return BitsOf(input) == 32 ? timing.floatMacs : timing.halfMacs * 16 / BitsOf(input);
}

/// From L1 to L0, for each element of K of a block of m by n, with its MX scales.
inline double StagingCycles(double m, double n, const Problem& problem, const ChipTiming& timing) {
    const double scales = problem.IsScaled() ? (m + n) / kMxBlock / timing.toTableRate : 0;
    return (m / timing.toL0ARate + n / timing.toL0BRate) * (BitsOf(problem.a.type) / 8.0) + scales;
}

/// A copy from GM, while no other core competes.
struct ReadCost {
    double cycles = 0;
    double bytes = 0;  ///< Through L2.
};

/// One panel of an operand's MX scales, for `outer` rows of A or columns of B, and `k` elements.
inline ReadCost ScaleReadCost(Side side, const Problem& problem, double outer, double k, const ChipTiming& timing) {
    const StridedMatrix matrix = ScaleMatrixOf(side, problem);
    const double pairs = std::ceil(k / kMxStep);
    const double strip = std::max(matrix.stripColumns, 1U);
    const bool runsAlongK = matrix.transposed || matrix.stripColumns != 0;
    const double runs = runsAlongK ? std::ceil(outer / strip) : pairs;
    const double run = (runsAlongK ? pairs * strip : outer) * sizeof(ScalePair);
    const auto pitch = static_cast<uint64_t>(strip) * matrix.pitch * sizeof(ScalePair);
    const bool isOneRun = run >= static_cast<double>(pitch);
    const uint64_t alignment = CommonAlignment(pitch, static_cast<uint64_t>(run));
    const double bytes = runs * (run + (isOneRun ? 0 : SpareBytes(run, alignment, timing)));
    const double requests = isOneRun ? std::ceil(bytes / kL2LineBytes) : runs * std::ceil(run / kL2LineBytes);
    return {timing.copyHead + bytes / timing.readRate + requests * timing.hitRequest, bytes};
}

}  // namespace cubekit::detail
