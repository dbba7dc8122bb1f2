// Cuts a product into one block for each core, for kernels that place their own block by its index.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/plan.hpp"

namespace cubekit::detail {

/// One axis, and what the caller allows its blocks to be.
struct SplitAxis {
    uint32_t extent = 0;
    uint32_t base = 0;
    uint32_t multiple = 1;
    uint32_t least = 0;
    uint32_t most = kMaxExtent;
};

struct AxisCut {
    uint32_t parts;
    uint32_t size;
    uint32_t tiles;  ///< In the largest part.
    bool isEven;     ///< It makes no tail that the extent does not force on the caller anyway.
};

/// Blocks are whole base tiles. An axis has one cut for each count of parts up to `cores` that it can be cut into.
inline std::vector<AxisCut> CutsOf(const SplitAxis& axis, uint32_t cores) {
    const uint32_t tiles = std::max(CeilDiv(axis.extent, axis.base), 1U);
    std::vector<AxisCut> cuts;
    for (uint32_t parts = 1; parts <= std::min(cores, tiles); ++parts) {
        const uint64_t whole = AlignUp(uint64_t{CeilDiv(tiles, parts)} * axis.base, axis.multiple);
        const auto size = static_cast<uint32_t>(parts == 1 ? AlignUp(uint64_t{axis.extent}, axis.multiple) : whole);
        const bool isRagged = axis.extent % kFractalRows != 0;
        const bool isEven = parts == 1 || (isRagged ? tiles % parts == 0 : axis.extent % size == 0);
        if ((parts == 1 || CeilDiv(axis.extent, size) == parts) && size <= axis.most &&
            size >= std::min(axis.least, axis.extent)) {
            cuts.push_back({parts, size, std::max(CeilDiv(size, axis.base), 1U), isEven});
        }
    }
    return cuts;
}

struct CoreSplit {
    GemmCoord single;
    uint32_t cores = 0;  ///< 0 if no split is allowed.
};

/// The split whose busiest core has the fewest tiles. Kernels often lack code for tails, so an uneven split must save a
/// quarter of the time. Among equals it keeps K whole, then prefers blocks one tile wide, which read B once, and then
/// cuts M, whose blocks of C are contiguous.
inline CoreSplit SplitAmongCores(const SplitAxis& m, const SplitAxis& n, const SplitAxis& k, uint32_t cores,
                                 bool cutsK) {
    CoreSplit best;
    std::tuple<double, uint32_t, bool, uint32_t> bestRank;
    for (const AxisCut& rows : CutsOf(m, cores)) {
        for (const AxisCut& columns : CutsOf(n, cores / rows.parts)) {
            for (const AxisCut& depth : CutsOf(k, cutsK ? cores / rows.parts / columns.parts : 1)) {
                const double time = static_cast<double>(rows.tiles) * columns.tiles * depth.tiles;
                const bool isEven = rows.isEven && columns.isEven && depth.isEven;
                const auto rank =
                    std::tuple(time * (isEven ? 3 : 4), depth.parts, columns.tiles != 1, cores - rows.parts);
                if (best.cores == 0 || rank < bestRank) {
                    best = {{rows.size, columns.size, depth.size}, rows.parts * columns.parts * depth.parts};
                    bestRank = rank;
                }
            }
        }
    }
    return best;
}

}  // namespace cubekit::detail
