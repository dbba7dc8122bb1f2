// The arithmetic of a softmax tiling, which both the host and a kernel may ask for.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/temporary_sizes.hpp"
#include "cubekit/ascendc/advanced/tiling_structs.hpp"

namespace cubekit::detail::emu::adv {

/// A basic block is a shape for which the vendor has a faster path.
constexpr bool IsBasicShape(uint64_t rows, uint64_t columns) { return rows % 8 == 0 && columns % kFloatLanes == 0; }

/// Halves `rows` until a pass is fewer than 256 repeats.
constexpr uint64_t RowsOfBasicPass(uint64_t rows, uint64_t columns) {
    return rows * columns < 256 * kFloatLanes ? rows : RowsOfBasicPass(rows / 2, columns);
}

struct SoftmaxSplit {
    uint32_t rows;
    uint32_t columns;
    uint32_t statisticSize;
    uint64_t rowsThatFit;
    bool seeksBasicBlock = true;  ///< Passes of equal height are preferred where the shape allows them.
    uint32_t rowUnit = 8;
};

/// Kernels read `splitM` and `tailM` to choose their isBasicBlock.
template <class Tiling = SoftMaxTiling>
constexpr Tiling SoftmaxTilingOf(const SoftmaxSplit& split) {
    const uint32_t m = split.rows;
    const uint32_t k = split.columns;
    auto pass = static_cast<uint32_t>(Min(split.rowsThatFit, m));
    if (split.seeksBasicBlock && pass > 8 && IsBasicShape(m, k)) {
        uint32_t eights = pass / 8;
        while (m / 8 % eights != 0) {
            --eights;
        }
        pass = static_cast<uint32_t>(RowsOfBasicPass(uint64_t{eights} * 8, k));
    }
    if (pass < m && pass > split.rowUnit) {
        pass -= pass % split.rowUnit;
    }
    const uint32_t block = kBlockBytes / split.statisticSize;
    const uint32_t passes = pass == 0 ? 0 : m / pass;
    const uint32_t tail = pass == 0 ? 0 : m % pass;
    return {m,    k,     m * k,        m,      block, m * block, pass,        k, pass * k,
            pass, block, pass * block, passes, tail,  tail * k,  tail * block};
}

/// `isDense` means statistics of one element a row, of which a pass must fill whole blocks.
constexpr SoftmaxSplit FlashV2Split(uint32_t rows, uint32_t columns, uint32_t typeSize, uint32_t statisticSize,
                                    uint64_t floats, bool isBasicBlock, bool isDense) {
    const bool isBasic = isBasicBlock && IsBasicShape(rows, columns);
    return {rows,          columns,
            statisticSize, floats / FlashV2Floats(columns, typeSize, statisticSize, isBasic),
            isBasic,       isDense ? kBlockBytes / typeSize : 8};
}

}  // namespace cubekit::detail::emu::adv
