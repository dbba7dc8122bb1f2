// Products of fp8 with a float scale for each 128 along K: how the vector cores use UB, and the rules on a plan.
#pragma once

#include <cstdint>

#include "cubekit/config/validator.hpp"

namespace cubekit {

/// The elements along K that share a float scale, and the columns of B that may share one too.
inline constexpr uint32_t kScaleBlock = 128;

namespace detail {

/// In each vector core, beside the graph: two slots for products over one block of K, the sums of each section, and two
/// stages of scales.
struct BlockScaleBuffers {
    static constexpr uint32_t kSlots = 2;
    static constexpr uint32_t kStagedBlocks = kBlockBytes / sizeof(float);  ///< Of K, whose scales are loaded together.
    static constexpr uint32_t kMostColumns = 256;                           ///< Their scales stay in four registers.
    static constexpr uint32_t kRegisterBytes = 256;
    static constexpr uint32_t kMostBytes = (212 << 10) + kRegisterBytes;  ///< Those of a tile of 128 x 256.

    CUBEKIT_HOST_DEVICE constexpr BlockScaleBuffers(GemmCoord base, uint32_t sections)
        : rows(AlignUp(CeilDiv(base.m, 2), kStagedBlocks)),
          pitch(AlignUp(base.n, kRegisterBytes / sizeof(float))),
          sumBytes(uint64_t{rows} * pitch * sizeof(float)),
          stageBytes((uint64_t{rows} + pitch) * kBlockBytes),
          bytes((kSlots + sections) * sumBytes + 2 * stageBytes + kRegisterBytes) {}

    uint32_t rows;
    uint32_t pitch;
    uint64_t sumBytes;
    uint64_t stageBytes;
    uint64_t bytes;
};

/// The sizes that are 0 are still open.
constexpr Status ValidateBlockScaleSizes(const Problem& problem, const Tiling& t, const Schedule& schedule) {
    const BlockScaleBuffers buffers(t.base, SectionsOf(problem));
    const bool fits = t.base.n <= BlockScaleBuffers::kMostColumns && buffers.bytes <= BlockScaleBuffers::kMostBytes;
    return FirstRefusal({
        {t.base.k != 0 && t.base.k != kScaleBlock, {Rule::BlockScaleK, {t.base.k}, Field::baseK}},
        {t.single.k < problem.shape.k && t.single.k % kScaleBlock != 0,
         {Rule::BlockScaleK, {t.single.k}, Field::singleCoreK}},
        {!fits, {Rule::BlockScaleTile, {t.base.m, t.base.n}}},
        {schedule.isAtomic, {Rule::BlockScaleAtomic, {}, Field::schedule}},
    });
}

}  // namespace detail
}  // namespace cubekit
