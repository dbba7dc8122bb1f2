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
    DataType type = DataType::None;  ///< In L1.
    Format format = Format::Nd;
    bool isKInner = false;  ///< K runs along the stored rows, as the cube unit wants it: no transpose is needed.
    uint32_t baseOuter = 0;
    uint32_t baseK = 0;  ///< Of the stored values, which are half of a sparse operand's.
    uint32_t stepOuter = 0;
    uint32_t stepK = 0;
    uint32_t depth = 0;
    uint32_t l0Slots = 0;
    bool isScaled = false;
    bool copiesScales = false;  ///< The scales are not in L1 already.
    uint32_t scaleOuter = 1;    ///< The panels along each axis that one panel of scales serves.
    uint32_t scaleK = 1;

    /// A transpose works on squares, so stored rows come in groups of at least one block's elements.
    CUBEKIT_HOST_DEVICE constexpr uint32_t RowAlignment() const {
        return isKInner ? kFractalRows : Max(kFractalRows, BlockElements(type));
    }
    CUBEKIT_HOST_DEVICE constexpr uint32_t KAlignment() const {
        return isScaled ? kMxStep
                        : (isKInner ? BlockElements(type) : RowAlignment()) * (format == Format::Sparse ? 2 : 1);
    }
    /// The rows of a strip, for a panel of these extents.
    CUBEKIT_HOST_DEVICE constexpr uint32_t StripRows(uint32_t outer, uint32_t k) const {
        return AlignUp(isKInner ? outer : k, isScaled && !isKInner ? kMxStep : RowAlignment());
    }
    CUBEKIT_HOST_DEVICE constexpr uint64_t PanelBlocks() const { return uint64_t{stepOuter} * stepK; }
    /// An operand that is in L1 already has none, unless their events must guard its scales. They then take no room.
    CUBEKIT_HOST_DEVICE constexpr uint32_t L1Slots() const {
        return format == Format::Resident && !copiesScales ? 0 : depth == PanelBlocks() ? 1 : 2;
    }
    CUBEKIT_HOST_DEVICE constexpr uint64_t ValueBytes() const {
        return BytesOf(type, AlignUp(uint64_t{stepOuter} * baseOuter, RowAlignment()) * stepK * baseK);
    }
    /// A sparse panel's values are followed by their indices, of two bits each.
    CUBEKIT_HOST_DEVICE constexpr uint64_t PanelBytes() const {
        return format == Format::Resident && isScaled
                   ? 0
                   : ValueBytes() + (format == Format::Sparse ? ValueBytes() / 4 : 0);
    }
    /// There is such a panel for each slot.
    CUBEKIT_HOST_DEVICE constexpr uint64_t ScalePanelBytes() const {
        return !copiesScales ? 0
                             : PanelBlocks() * scaleOuter * scaleK * baseOuter * (baseK / kMxStep) * sizeof(ScalePair);
    }
    CUBEKIT_HOST_DEVICE constexpr uint64_t L0Bytes() const {
        return BytesOf(type, AlignUp(uint64_t{baseOuter}, RowAlignment()) * baseK);
    }
};

/// `type` is A's, or has its width: an int8 B beside a half A is widened on its way into L1.
CUBEKIT_HOST_DEVICE constexpr OperandTiling TilingOf(Side side, DataType type, const Storage& stored, const Tiling& t) {
    if (side == Side::A) {
        return {type, stored.format, !stored.transposed, t.base.m, t.base.k, t.stepM, t.stepKa, t.depthA1, t.dbL0A};
    }
    const uint32_t baseK = stored.format == Format::Sparse ? t.base.k / 2 : t.base.k;
    return {type, stored.format, stored.transposed, t.base.n, baseK, t.stepN, t.stepKb, t.depthB1, t.dbL0B};
}

CUBEKIT_HOST_DEVICE constexpr const Storage& StorageOf(Side side, const Problem& problem) {
    return side == Side::A ? problem.a : problem.b;
}

CUBEKIT_HOST_DEVICE constexpr const Storage& ScalesOf(Side side, const Problem& problem) {
    return side == Side::A ? problem.scalesA : problem.scalesB;
}

/// Where an operand's scales lie, seen as pairs along K by M or N.
CUBEKIT_HOST_DEVICE constexpr StridedMatrix ScaleMatrixOf(Side side, const Problem& problem) {
    const Storage& stored = ScalesOf(side, problem);
    const uint32_t pairs = CeilDiv(problem.shape.k, kMxStep);
    const uint32_t outer = side == Side::A ? problem.shape.m : problem.shape.n;
    const bool isNd = stored.format == Format::Nd;
    const bool isKInner = isNd && stored.transposed == (side == Side::B);
    const uint64_t dense = isNd && !isKInner ? outer : pairs;
    return {pairs, outer, stored.pitch != 0 ? stored.pitch : dense, isKInner, isNd ? 0 : kFractalRows};
}

CUBEKIT_HOST_DEVICE constexpr OperandTiling WithScales(OperandTiling sizes, Side side, const Problem& problem,
                                                       ScaleSpans spans) {
    sizes.isScaled = true;
    sizes.copiesScales = ScalesOf(side, problem).format != Format::Resident;
    sizes.scaleOuter = FirstSet(side == Side::A ? spans.m : spans.n, 1);
    sizes.scaleK = FirstSet(side == Side::A ? spans.ka : spans.kb, 1);
    return sizes;
}

CUBEKIT_HOST_DEVICE constexpr OperandTiling TilingOf(Side side, const Plan& plan) {
    const OperandTiling sizes = TilingOf(side, plan.problem.a.type, StorageOf(side, plan.problem), plan.tiling);
    return plan.problem.IsScaled() ? WithScales(sizes, side, plan.problem, plan.tiling.scaleSpans) : sizes;
}

CUBEKIT_HOST_DEVICE constexpr bool IsShared(Side side, const Plan& plan) {
    return plan.switches.kind == MatmulTemplate::IbShare && plan.problem.sharesA == (side == Side::A);
}

CUBEKIT_HOST_DEVICE constexpr bool IsResident(Side side, const Plan& plan) {
    return plan.schedule.resident == (side == Side::A ? Resident::A : Resident::B);
}

/// The operand's part of a task is whole in L1, and outlasts the task.
CUBEKIT_HOST_DEVICE constexpr bool IsKept(Side side, const Plan& plan) {
    return IsShared(side, plan) || IsResident(side, plan);
}

CUBEKIT_HOST_DEVICE constexpr bool IsPreloaded(Side side, const Plan& plan) {
    return plan.switches.preload == (side == Side::A ? Preload::M : Preload::N);
}

/// MDL would fetch a panel of several tiles anew for each of them, unless they are computed together.
CUBEKIT_HOST_DEVICE constexpr bool NeedsWholeK(Side side, const Plan& plan) {
    const bool isPaired = side == Side::B && plan.switches.kind == MatmulTemplate::SpecialMdl;
    const uint32_t step = side == Side::A ? plan.tiling.stepM : plan.tiling.stepN;
    return (plan.switches.LoadsPanels() && step > (isPaired ? 2 : 1)) || IsKept(side, plan) || IsPreloaded(side, plan);
}

/// How many tiles are computed together.
CUBEKIT_HOST_DEVICE constexpr uint32_t GroupWidth(const Switches& switches, const Tiling& tiling) {
    return switches.outerProduct || (switches.kind == MatmulTemplate::SpecialMdl && tiling.stepN > 1) ? 2 : 1;
}

CUBEKIT_HOST_DEVICE constexpr uint32_t GroupWidth(const Plan& plan) { return GroupWidth(plan.switches, plan.tiling); }

/// The bias table is filled in bursts of 64 source bytes.
inline constexpr uint32_t kBiasBurstBytes = 64;

CUBEKIT_HOST_DEVICE constexpr uint64_t BiasElements(DataType bias, uint32_t baseN) {
    return bias == DataType::None ? 0 : AlignUp(uint64_t{baseN}, kBiasBurstBytes * 8 / BitsOf(bias));
}

CUBEKIT_HOST_DEVICE constexpr uint64_t AccumulatorBytes(const Tiling& tiling) {
    return uint64_t{tiling.base.m} * tiling.base.n * kAccumulatorBytes;
}

/// With isA2B2Shared, L0A and L0B are two halves each, whatever the base block.
inline constexpr uint32_t kSharedL0Bytes = 32 << 10;

/// A coupled chip's vector unit converts an operand in pieces of this many elements.
inline constexpr uint32_t kVectorPieceElements = 4096;
inline constexpr uint32_t kVectorPieceBytes = kVectorPieceElements * 2;

CUBEKIT_HOST_DEVICE constexpr bool IsAntiQuantised(const Problem& problem) {
    return problem.b.type != problem.a.type && !IsSmallFloat(problem.b.type);
}

/// On a coupled chip: whether the operand passes through UB.
CUBEKIT_HOST_DEVICE constexpr bool PassesUb(Side side, const Problem& problem, const Switches& switches) {
    return StorageOf(side, problem).format == Format::Nd &&
           (switches.vecNd2Nz || switches.l1CacheUb || (side == Side::B && IsAntiQuantised(problem)));
}

/// The regions of UB that pieces pass through in turn; 0 if none does.
CUBEKIT_HOST_DEVICE constexpr uint32_t VectorRegions(const Problem& problem, const Switches& switches) {
    return !PassesUb(Side::A, problem, switches) && !PassesUb(Side::B, problem, switches) ? 0
           : switches.ubReuse                                                             ? 2
                                                                                          : 1;
}

}  // namespace detail

/// What one core uses under a plan whose sizes are all set.
CUBEKIT_HOST_DEVICE constexpr BufferBytes BufferUse(const Plan& plan, const Architecture& architecture) {
    const Problem& problem = plan.problem;
    const detail::OperandTiling a = detail::TilingOf(detail::Side::A, plan);
    const detail::OperandTiling b = detail::TilingOf(detail::Side::B, plan);
    const uint64_t biasElements = detail::BiasElements(problem.bias, plan.tiling.base.n);
    BufferBytes use;
    use.l1 =
        a.L1Slots() * (a.PanelBytes() + a.ScalePanelBytes()) + b.L1Slots() * (b.PanelBytes() + b.ScalePanelBytes());
    use.l0a = a.l0Slots * a.L0Bytes();
    use.l0b = b.l0Slots * b.L0Bytes();
    use.l0c = plan.tiling.dbL0C * detail::AccumulatorBytes(plan.tiling);
    const uint64_t biasBytes = BytesOf(problem.bias, biasElements);
    if (architecture.abilities.biasTable) {
        use.l1 += biasBytes;
        use.biasTable = biasElements * kAccumulatorBytes;
    } else {
        use.ub += biasBytes;
    }
    if (architecture.abilities.fixpipe) {
        use.fixpipe = problem.quantisation == Quantisation::Vector ? plan.tiling.base.n * sizeof(uint64_t) : 0;
        use.l1 += use.fixpipe;
    } else {
        use.ub += BytesOf(problem.c.type, uint64_t{plan.tiling.base.m} * plan.tiling.base.n);
    }
    if (architecture.abilities.vectorToL1) {
        // Each region holds a piece as it is stored and in fractals. Widening needs room for one more.
        const uint64_t regions = detail::VectorRegions(problem, plan.switches);
        use.l1 += regions != 0 && plan.switches.l1CacheUb ? 2 * detail::kVectorPieceBytes : 0;
        use.ub += (2 * regions + (detail::IsAntiQuantised(problem) ? 1 : 0)) * detail::kVectorPieceBytes;
    }
    return use;
}

}  // namespace cubekit
