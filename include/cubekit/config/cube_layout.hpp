// How L1 and L0 are cut into slots for one main loop, or for several that take turns on a core.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"

namespace cubekit::detail {

/// Equal parts of a buffer, which are used in turn.
struct Slots {
    uint32_t count = 0;
    uint64_t bytes = 0;  ///< Of each.

    CUBEKIT_HOST_DEVICE constexpr uint64_t Total() const { return count * bytes; }

    CUBEKIT_HOST_DEVICE constexpr void Cover(const Slots& other) {
        count = Max(count, other.count);
        bytes = Max(bytes, other.count != 0 ? other.bytes : 0);
    }
};

struct OperandSlots {
    Slots l1;
    Slots l0;
    bool comesFromGm = false;  ///< Some loop copies panels to L1 directly.
    bool comesFromUb = false;  ///< Some loop passes them through UB.
};

struct CubeLayout {
    OperandSlots a;
    OperandSlots b;
    Slots l0c;
    Slots biasTable;
    /// Under isA2B2Shared, L0A and L0B are two halves that the kernel's TPipe guards, and change with every Mmad.
    bool hasL0Halves = false;
    uint32_t tilesAtOnce = 1;

    CUBEKIT_HOST_DEVICE constexpr BufferBytes Bytes() const {
        return {a.l1.Total() + b.l1.Total(), a.l0.Total(), b.l0.Total(), l0c.Total(), 0, biasTable.Total(), 0};
    }
};

/// The slots of a loop that has the buffers to itself.
CUBEKIT_HOST_DEVICE constexpr CubeLayout LayoutOf(const Plan& plan, const Abilities& abilities) {
    CubeLayout layout;
    layout.hasL0Halves = plan.switches.a2b2Shared;
    layout.tilesAtOnce = GroupWidth(plan);
    for (uint32_t operand = 0; operand < 2; ++operand) {
        const Side side = operand == 0 ? Side::A : Side::B;
        const OperandTiling sizes = TilingOf(side, plan);
        OperandSlots& slots = side == Side::A ? layout.a : layout.b;
        slots.l1 = {sizes.L1Slots(), sizes.PanelBytes()};
        slots.l0 = layout.hasL0Halves ? Slots{2, kSharedL0Bytes} : Slots{sizes.l0Slots, sizes.L0Bytes()};
        slots.comesFromUb = abilities.vectorToL1 && PassesUb(side, plan.problem, plan.switches);
        slots.comesFromGm = !slots.comesFromUb;
    }
    layout.l0c = {plan.tiling.dbL0C, AccumulatorBytes(plan.tiling)};
    if (abilities.biasTable && plan.problem.bias != DataType::None) {
        layout.biasTable = {1, BiasElements(plan.problem.bias, plan.tiling.base.n) * kAccumulatorBytes};
    }
    return layout;
}

/// What a loop holds for itself when it borrows the rest: the panels of an operand that outlasts its task.
CUBEKIT_HOST_DEVICE constexpr CubeLayout KeptLayoutOf(const Plan& plan, const Abilities& abilities) {
    const CubeLayout whole = LayoutOf(plan, abilities);
    CubeLayout kept;
    kept.a = IsKept(Side::A, plan) ? whole.a : kept.a;
    kept.b = IsKept(Side::B, plan) ? whole.b : kept.b;
    kept.a.l0 = kept.b.l0 = {};
    return kept;
}

/// Grows `layout` so that a loop with this plan can borrow it too. Each slot is as large as the largest that a loop
/// needs. Where two of those do not fit an L0 buffer, the loops make do with one.
CUBEKIT_HOST_DEVICE constexpr CubeLayout Covering(CubeLayout layout, const Plan& plan,
                                                  const Architecture& architecture) {
    const auto coverL0 = [](Slots& slots, const Slots& needed, uint64_t capacity, uint32_t least) {
        slots.Cover(needed);
        slots.count = slots.Total() <= capacity ? slots.count : least;
    };
    const auto cover = [&](OperandSlots& slots, const OperandSlots& needed, bool isKept, uint64_t l0Capacity) {
        slots.l1.Cover(isKept ? Slots{} : needed.l1);
        coverL0(slots.l0, needed.l0, l0Capacity, layout.hasL0Halves ? 2 : 1);
        slots.comesFromGm = slots.comesFromGm || needed.comesFromGm;
        slots.comesFromUb = slots.comesFromUb || needed.comesFromUb;
    };
    const CubeLayout needed = LayoutOf(plan, architecture.abilities);
    layout.hasL0Halves = layout.hasL0Halves || needed.hasL0Halves;
    layout.tilesAtOnce = Max(layout.tilesAtOnce, needed.tilesAtOnce);
    cover(layout.a, needed.a, IsKept(Side::A, plan), architecture.capacity.l0a);
    cover(layout.b, needed.b, IsKept(Side::B, plan), architecture.capacity.l0b);
    coverL0(layout.l0c, needed.l0c, architecture.capacity.l0c, layout.tilesAtOnce);
    layout.biasTable.Cover(needed.biasTable);
    return layout;
}

/// Whether a loop with this plan can borrow buffers that are laid out so.
constexpr bool Covers(const CubeLayout& layout, const Plan& plan, const Architecture& architecture) {
    const CubeLayout grown = Covering(layout, plan, architecture);
    return grown.a.l1.bytes == layout.a.l1.bytes && grown.b.l1.bytes == layout.b.l1.bytes &&
           grown.a.l0.bytes == layout.a.l0.bytes && grown.b.l0.bytes == layout.b.l0.bytes &&
           grown.l0c.bytes == layout.l0c.bytes && grown.biasTable.bytes == layout.biasTable.bytes &&
           grown.tilesAtOnce == layout.tilesAtOnce && grown.a.comesFromUb == layout.a.comesFromUb &&
           grown.b.comesFromUb == layout.b.comesFromUb && grown.a.comesFromGm == layout.a.comesFromGm &&
           grown.b.comesFromGm == layout.b.comesFromGm;
}

/// What a loop uses beside the buffers that it borrows: what it keeps, its scales, its bias, and the way out of L0C.
constexpr BufferBytes UseBesideShared(const Plan& plan, const Architecture& architecture) {
    const BufferBytes all = BufferUse(plan, architecture);
    BufferBytes use;
    use.l1 = all.l1 - LayoutOf(plan, architecture.abilities).Bytes().l1 +
             KeptLayoutOf(plan, architecture.abilities).Bytes().l1;
    for (uint32_t operand = 0; operand < 2; ++operand) {  // It may borrow two slots where it planned for one.
        const OperandTiling sizes = TilingOf(operand == 0 ? Side::A : Side::B, plan);
        use.l1 += (2 - sizes.L1Slots()) * sizes.ScalePanelBytes();
    }
    use.ub = all.ub;
    return use;
}

}  // namespace cubekit::detail
