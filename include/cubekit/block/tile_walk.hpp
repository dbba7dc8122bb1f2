// The order of the base tiles within one task.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/plan.hpp"

namespace cubekit::detail {

/// Walks the leading axis (M under ORDER_M) from end to end once per panel of the other axis, taking that panel's
/// blocks in turn at each stop. So the other operand's panel is fetched once.
class TileWalk {
public:
    CUBEKIT_HOST_DEVICE TileWalk(uint32_t blocksM, uint32_t blocksN, const Tiling& tiling)
        : isMLeading_(tiling.iterateOrder != IterateOrder::ORDER_N),
          leadingBlocks_(isMLeading_ ? blocksM : blocksN),
          otherBlocks_(leadingBlocks_ == 0 ? 0 : (isMLeading_ ? blocksN : blocksM)),
          step_(isMLeading_ ? tiling.stepN : tiling.stepM) {}

    CUBEKIT_HOST_DEVICE bool IsDone() const { return panelStart_ >= otherBlocks_; }
    CUBEKIT_HOST_DEVICE uint32_t BlockM() const { return isMLeading_ ? leading_ : other_; }
    CUBEKIT_HOST_DEVICE uint32_t BlockN() const { return isMLeading_ ? other_ : leading_; }

    CUBEKIT_HOST_DEVICE void Advance() {
        if (++other_ < Min(panelStart_ + step_, otherBlocks_)) {
            return;
        }
        if (++leading_ == leadingBlocks_) {
            leading_ = 0;
            panelStart_ += step_;
        }
        other_ = panelStart_;
    }

private:
    bool isMLeading_;
    uint32_t leadingBlocks_;
    uint32_t otherBlocks_;
    uint32_t step_;
    uint32_t leading_ = 0;
    uint32_t other_ = 0;
    uint32_t panelStart_ = 0;
};

}  // namespace cubekit::detail
