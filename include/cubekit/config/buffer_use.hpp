// The on-chip bytes that a plan needs. The validator and the main loop both size buffers from here.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/config/plan.hpp"

namespace cubekit {
namespace detail {

enum class Side : uint8_t { A, B };

/// A and B seen alike: an outer axis (M or N) by K.
struct OperandTiling {
    DataType type = DataType::None;
    bool isKInner = false;  ///< K runs along the stored rows, as the cube unit wants it: no transpose is needed.
    uint32_t baseOuter = 0;
    uint32_t baseK = 0;
    uint32_t stepOuter = 0;
    uint32_t stepK = 0;
    uint32_t depth = 0;
    uint32_t l0Slots = 0;

    /// A transpose works on squares, so stored rows come in groups of at least one block's elements.
    CUBEKIT_HOST_DEVICE constexpr uint32_t RowAlignment() const {
        return isKInner ? kFractalRows : Max(kFractalRows, BlockElements(type));
    }
    CUBEKIT_HOST_DEVICE constexpr uint32_t KAlignment() const {
        return isKInner ? BlockElements(type) : RowAlignment();
    }
    CUBEKIT_HOST_DEVICE constexpr uint64_t PanelBlocks() const { return uint64_t{stepOuter} * stepK; }
    CUBEKIT_HOST_DEVICE constexpr uint32_t L1Slots() const { return depth == PanelBlocks() ? 1 : 2; }
    CUBEKIT_HOST_DEVICE constexpr uint64_t PanelBytes() const {
        return BytesOf(type, AlignUp(uint64_t{stepOuter} * baseOuter, RowAlignment()) * stepK * baseK);
    }
    CUBEKIT_HOST_DEVICE constexpr uint64_t L0Bytes() const {
        return BytesOf(type, AlignUp(uint64_t{baseOuter}, RowAlignment()) * baseK);
    }
};

CUBEKIT_HOST_DEVICE constexpr OperandTiling TilingOf(Side side, const Storage& storage, const Tiling& t) {
    if (side == Side::A) {
        return {storage.type, !storage.transposed, t.base.m, t.base.k, t.stepM, t.stepKa, t.depthA1, t.dbL0A};
    }
    return {storage.type, storage.transposed, t.base.n, t.base.k, t.stepN, t.stepKb, t.depthB1, t.dbL0B};
}

/// The bias table is filled in bursts of 64 source bytes.
inline constexpr uint32_t kBiasBurstBytes = 64;

CUBEKIT_HOST_DEVICE constexpr uint64_t BiasElements(DataType bias, uint32_t baseN) {
    return bias == DataType::None ? 0 : AlignUp(uint64_t{baseN}, kBiasBurstBytes * 8 / BitsOf(bias));
}

CUBEKIT_HOST_DEVICE constexpr uint64_t AccumulatorBytes(const Tiling& tiling) {
    return uint64_t{tiling.base.m} * tiling.base.n * kAccumulatorBytes;
}

}  // namespace detail

/// What one core uses under a plan whose sizes are all set.
CUBEKIT_HOST_DEVICE constexpr BufferBytes BufferUse(const Plan& plan, const Architecture& architecture) {
    const Problem& problem = plan.problem;
    const detail::OperandTiling a = detail::TilingOf(detail::Side::A, problem.a, plan.tiling);
    const detail::OperandTiling b = detail::TilingOf(detail::Side::B, problem.b, plan.tiling);
    const uint64_t biasElements = detail::BiasElements(problem.bias, plan.tiling.base.n);
    BufferBytes use;
    use.l1 = a.L1Slots() * a.PanelBytes() + b.L1Slots() * b.PanelBytes();
    use.l0a = a.l0Slots * a.L0Bytes();
    use.l0b = b.l0Slots * b.L0Bytes();
    use.l0c = plan.tiling.dbL0C * detail::AccumulatorBytes(plan.tiling);
    if (architecture.isSeparated) {
        use.l1 += BytesOf(problem.bias, biasElements);
        use.biasTable = biasElements * kAccumulatorBytes;
    } else {
        use.ub = BytesOf(problem.bias, biasElements) +
                 BytesOf(problem.c.type, uint64_t{plan.tiling.base.m} * plan.tiling.base.n);
    }
    return use;
}

}  // namespace cubekit
