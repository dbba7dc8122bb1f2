// Broadcast along any axes of a shape that is known at run time.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/broadcast.hpp"
#include "cubekit/ascendc/advanced/steps.hpp"

namespace AscendC {

/// The shapes, outermost axis first. The vendor also merges axes here; these stay as they were given.
struct BroadcastTiling {
    uint32_t oriRank;
    uint32_t rank;
    uint32_t dstSize;
    uint32_t srcSize;
    uint32_t loopNum = 0;
    uint32_t oriSrcShape[emu::Rearrange::kAxes];
    uint32_t oriDstShape[emu::Rearrange::kAxes];
    uint32_t dstShape[emu::Rearrange::kAxes];
    uint32_t dstStride[emu::Rearrange::kAxes];
    uint32_t srcStride[emu::Rearrange::kAxes + 1];  ///< 0 along an axis that is repeated.
};

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool srcInnerPad,
                            BroadcastTiling& tiling, CUBEKIT_CALLER) {
    constexpr const char* kName = "GetBroadcastTilingInfo";
    emu::RequireRange(site, kName, "rank", rank, constRank > 0 ? constRank : 1,
                      constRank > 0 ? constRank : int{emu::Rearrange::kAxes});
    emu::ExpectRange(site, kName, "srcInnerPad, which is reserved,", srcInnerPad ? 1 : 0, 0, 0);
    tiling = {};
    tiling.oriRank = tiling.rank = rank;
    tiling.dstSize = tiling.srcSize = 1;
    for (uint32_t axis = rank; axis-- > 0;) {
        if (srcShape[axis] != dstShape[axis] && srcShape[axis] != 1) {
            emu::Fail(emu::FindingKind::Parameter, site, "{}: axis {} goes from {} to {}, but may grow only from 1",
                      {kName, axis, srcShape[axis], dstShape[axis]});
        }
        tiling.oriSrcShape[axis] = srcShape[axis];
        tiling.oriDstShape[axis] = tiling.dstShape[axis] = dstShape[axis];
        tiling.dstStride[axis] = tiling.dstSize;
        tiling.srcStride[axis] = srcShape[axis] == dstShape[axis] ? tiling.srcSize : 0;
        tiling.dstSize *= dstShape[axis];
        tiling.srcSize *= srcShape[axis];
    }
}

/// As on the chip, the shapes are those of the tiling.
CUBEKIT_PLAIN_CALL(Broadcast,
                   (class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
                    bool constSrcInnerPad = false),
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* /*dstShape*/,
                    const uint32_t* /*srcShape*/, const BroadcastTiling* tiling, CUBEKIT_CALLER),
                   {
                       CUBEKIT_TENSORS(dst, src);
                       steps.RequireRange("the tiling's rank", tiling->rank, 1, emu::Rearrange::kAxes);
                       emu::Rearrange::Axis axes[emu::Rearrange::kAxes];
                       for (uint32_t axis = 0; axis < tiling->rank; ++axis) {
                           axes[tiling->rank - 1 - axis] = {tiling->dstShape[axis], tiling->srcStride[axis]};
                       }
                       const auto bitsOf = [](emu::adv::Span span) { return span.As(emu::UnsignedOf(8 * sizeof(T))); };
                       steps.ExpectApart(bitsOf(dst), tiling->dstSize, bitsOf(src), tiling->srcSize,
                                         emu::InPlace::Tolerated);
                       steps.Gather(bitsOf(dst), bitsOf(src), axes, tiling->rank);
                   })

}  // namespace AscendC
