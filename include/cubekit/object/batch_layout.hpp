// Where the matrices of a batch lie.
#pragma once

#include <cstdint>

#include "cubekit/config/cube_tiling.hpp"
#include "cubekit/object/request.hpp"

namespace cubekit::detail {

/// The five extents of one operand, and the order in which they are stored.
struct BatchAxes {
    LayoutMode layout;
    uint32_t b;
    uint32_t s;
    uint32_t n;
    uint32_t g;
    uint32_t d;

    /// The matrices of a call lie side by side, and not one after another.
    CUBEKIT_HOST_DEVICE bool IsInterleaved() const {
        return layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD;
    }

    CUBEKIT_HOST_DEVICE uint64_t InterleavedPitch(uint32_t width) const {
        return uint64_t{layout == LayoutMode::SBNGD ? b : 1} * n * g * width;
    }

    /// Where IterateNBatch finds matrix `index`.
    CUBEKIT_HOST_DEVICE uint64_t Start(uint64_t index) const {
        const uint64_t heads = Max(uint64_t{n} * g, 1);
        return layout == LayoutMode::SBNGD   ? index * d
               : layout == LayoutMode::BSNGD ? (index / heads * s * heads + index % heads) * d
                                             : index * s * d;
    }

    /// Which of its `count` matrices product `index` of `total` takes. It is repeated along an axis where it has 1.
    CUBEKIT_HOST_DEVICE uint32_t MatrixFor(uint32_t index, uint32_t count, uint32_t total,
                                           const BatchAxes& other) const {
        if (layout == LayoutMode::NORMAL || count == total) {
            return index / (total / count);
        }
        const uint32_t heads = Max(other.n * other.g, 1);
        return (g == 1 && other.g > 1   ? index / other.g
                : n == 1 && other.n > 1 ? index / heads * other.g + index % other.g
                                        : index % heads) %
               count;
    }
};

CUBEKIT_HOST_DEVICE BatchAxes AxesOf(const OperandUse& use, int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return {use.layout, SizeOrOpen(b), SizeOrOpen(s), SizeOrOpen(n), SizeOrOpen(g), SizeOrOpen(d)};
}

struct BatchLayout {
    CUBEKIT_HOST_DEVICE BatchLayout(const ObjectUse& use, const TCubeTiling& t, const BatchCall& call)
        : a(AxesOf(use.a, t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD)),
          b(AxesOf(use.b, t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD)),
          c(AxesOf(use.c, t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2)),
          products(Max(call.countA, call.countB)),
          summed(use.a.layout != LayoutMode::NORMAL && c.g == 1 ? Max(Max(a.g, b.g), 1) : 1) {}

    CUBEKIT_HOST_DEVICE uint32_t Outputs() const { return CeilDiv(products, summed); }

    BatchAxes a;
    BatchAxes b;
    BatchAxes c;
    uint32_t products;
    uint32_t summed;  ///< So many products in a row are added into one C, where C has no G axis.
};

}  // namespace cubekit::detail
