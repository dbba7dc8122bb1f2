// The order of the base tiles within one task.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/fractal.hpp"

namespace cubekit::detail {

/// What one step of the walk computes, in base blocks.
struct WalkStep {
    uint32_t blockM;
    uint32_t blockN;
    uint32_t tiles;  ///< Two where the switches pair them.
    bool isAlongN;   ///< The second lies beside the first, and not below it.
    uint32_t firstK;
    uint32_t blocksK;

    CUBEKIT_HOST_DEVICE TileExtent Tile(uint32_t index, GemmCoord task, GemmCoord base) const {
        const uint32_t row = (blockM + (isAlongN ? 0 : index)) * base.m;
        const uint32_t column = (blockN + (isAlongN ? index : 0)) * base.n;
        return {row, column, Min(base.m, task.m - row), Min(base.n, task.n - column)};
    }
};

/// Under K reorder: the block of K, among `blocksK`, with which the core of that number starts.
CUBEKIT_HOST_DEVICE constexpr uint32_t ReorderedStart(const Tiling& tiling, uint32_t blocksK, uint32_t core) {
    const uint32_t step = Max(tiling.stepKa, tiling.stepKb);
    return core % CeilDiv(blocksK, step) * step;
}

/// Walks the leading axis (M under ORDER_M) from end to end once per panel of the other axis, taking that panel's
/// blocks in turn at each stop. So the other operand's panel is fetched once. Partial output adds K as the inner loop.
class TileWalk {
public:
    CUBEKIT_HOST_DEVICE TileWalk(GemmCoord shape, const Tiling& tiling, const Switches& switches)
        : width_(GroupWidth(switches, tiling)),
          isMLeading_(tiling.iterateOrder != IterateOrder::ORDER_N || (width_ == 2 && !switches.outerProduct)),
          leadingBlocks_(isMLeading_ ? CeilDiv(shape.m, tiling.base.m) : CeilDiv(shape.n, tiling.base.n)),
          otherBlocks_(isMLeading_ ? CeilDiv(shape.n, tiling.base.n) : CeilDiv(shape.m, tiling.base.m)),
          step_(isMLeading_ ? tiling.stepN : tiling.stepM),
          blocksK_(CeilDiv(shape.k, tiling.base.k)),
          slices_(switches.partialOutput ? Max(blocksK_, 1) : 1) {}

    CUBEKIT_HOST_DEVICE bool IsMLeading() const { return isMLeading_; }

    CUBEKIT_HOST_DEVICE uint64_t Count() const {
        return (otherBlocks_ / step_ * StepsIn(step_) + StepsIn(otherBlocks_ % step_)) * slices_;
    }

    /// The first step after all the slices of this step's tile.
    CUBEKIT_HOST_DEVICE uint64_t NextTile(uint64_t index) const { return (index / slices_ + 1) * slices_; }

    CUBEKIT_HOST_DEVICE WalkStep At(uint64_t index) const {
        const auto slice = static_cast<uint32_t>(index % slices_);
        const uint64_t within = index / slices_ % StepsIn(step_);
        const uint32_t panelStart = static_cast<uint32_t>(index / slices_ / StepsIn(step_)) * step_;
        const uint32_t panelBlocks = Min(step_, otherBlocks_ - panelStart);
        const uint32_t perStop = CeilDiv(panelBlocks, width_);
        const auto leading = static_cast<uint32_t>(within / perStop);
        const uint32_t other = static_cast<uint32_t>(within % perStop) * width_;
        return {isMLeading_ ? leading : panelStart + other,
                isMLeading_ ? panelStart + other : leading,
                Min(width_, panelBlocks - other),
                isMLeading_,
                slice,
                slices_ > 1 ? 1 : blocksK_};
    }

private:
    CUBEKIT_HOST_DEVICE uint64_t StepsIn(uint32_t panelBlocks) const {
        return uint64_t{leadingBlocks_} * CeilDiv(panelBlocks, width_);
    }

    uint32_t width_;
    bool isMLeading_;
    uint32_t leadingBlocks_;
    uint32_t otherBlocks_;
    uint32_t step_;
    uint32_t blocksK_;
    uint32_t slices_;
};

}  // namespace cubekit::detail
