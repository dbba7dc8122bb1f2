// Completes a tiling whose base block is chosen. The tilers, GetMatmulApiTiling and the Matmul object all use it.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"

namespace cubekit::detail {

/// The step along K that a depth implies: half of it per panel where that divides, for double buffering.
CUBEKIT_HOST_DEVICE constexpr uint32_t StepForDepth(uint32_t depth, uint32_t stepOuter) {
    const uint32_t blocks = Max(depth / stepOuter, 1);
    return blocks % 2 == 0 ? blocks / 2 : blocks;
}

/// Sets an operand's step along K and its depth where they are open, for `slots` panels of about `panelK` elements.
CUBEKIT_HOST_DEVICE constexpr void FitPanel(Side side, const Plan& plan, uint32_t panelK, uint32_t slots,
                                            uint32_t& stepK, uint32_t& depth) {
    const uint32_t stepOuter = side == Side::A ? plan.tiling.stepM : plan.tiling.stepN;
    const uint32_t wholeK = Max(CeilDiv(plan.problem.shape.k, plan.tiling.base.k), 1);
    const bool needsWholeK = NeedsWholeK(side, plan);
    if (stepK == 0 && depth == 0) {
        stepK = needsWholeK ? wholeK : Min(Max(panelK / plan.tiling.base.k, 1), wholeK);
    } else if (stepK == 0) {
        const uint32_t step = StepForDepth(depth, stepOuter);
        stepK = needsWholeK && step < wholeK ? Max(depth / stepOuter, 1) : step;
    }
    const uint32_t panels = IsKept(side, plan)        ? (plan.switches.doubleCache ? 2 : 1)
                            : IsPreloaded(side, plan) ? 2
                                                      : slots;
    depth = FirstSet(depth, panels * stepOuter * stepK);
}

/// The step along M or N that the switches ask for.
CUBEKIT_HOST_DEVICE constexpr uint32_t ImpliedStep(Side side, const Plan& plan) {
    const Tiling& t = plan.tiling;
    const bool isA = side == Side::A;
    if (IsKept(side, plan)) {
        return Max(CeilDiv(isA ? Min(t.single.m, plan.problem.shape.m) : Min(t.single.n, plan.problem.shape.n),
                           isA ? t.base.m : t.base.n),
                   1);
    }
    const bool isPaired = plan.switches.outerProduct ? isA == (t.iterateOrder == IterateOrder::ORDER_N)
                                                     : !isA && plan.switches.kind == MatmulTemplate::SpecialMdl;
    return isPaired ? 2 : 1;
}

/// Where they are open, lengthens the panels of MX scales along K, as far as L1 allows and a copy gains by it.
CUBEKIT_HOST_DEVICE constexpr Tiling FitScales(Plan plan, const Architecture& architecture) {
    constexpr uint32_t kFastK = 128 / sizeof(ScalePair) * kMxStep;  // Rows of 128 bytes.
    Tiling& t = plan.tiling;
    if (!plan.problem.IsScaled() || t.scaleSpans.ka != 0) {
        return t;
    }
    const ScaleSpans given = t.scaleSpans;
    t.scaleSpans = {1, Max(given.kb, 1), Max(given.m, 1), Max(given.n, 1)};
    Tiling fitting = t;
    const uint32_t mostK = plan.switches.LoadsPanels() ? Min(plan.problem.shape.k, kFastK) : 0;
    for (uint32_t k = 2 * kMxStep; k / 2 < mostK; k *= 2) {
        const uint32_t blocks = CeilDiv(Min(k, mostK), Max(t.base.k, kMxStep));
        t.scaleSpans.ka = static_cast<uint8_t>(CeilDiv(blocks, t.stepKa));
        t.scaleSpans.kb = static_cast<uint8_t>(FirstSet(given.kb, CeilDiv(blocks, t.stepKb)));
        fitting = BufferUse(plan, architecture).l1 <= architecture.capacity.l1 ? t : fitting;
    }
    return fitting;
}

/// Fills in the steps, depths and L0 buffers, as deep as fits. If nothing fits they are as small as the rules allow.
CUBEKIT_HOST_DEVICE constexpr Tiling FitBuffers(Plan plan, const Architecture& architecture) {
    constexpr uint32_t kPanelRowBits = 512 * 8;  // ND2NZ runs at its best on row pieces of 512 bytes.
    Tiling& t = plan.tiling;
    const GemmCoord shape = plan.problem.shape;
    const BufferBytes& capacity = architecture.capacity;
    t.iterateOrder = t.iterateOrder == IterateOrder::UNDEF ? IterateOrder::ORDER_M : t.iterateOrder;
    t.stepM = FirstSet(t.stepM, ImpliedStep(Side::A, plan));
    t.stepN = FirstSet(t.stepN, ImpliedStep(Side::B, plan));
    t.single = {FirstSet(t.single.m, Max(t.base.m * t.stepM * (IsPreloaded(Side::A, plan) ? 2 : 1), 1)),
                FirstSet(t.single.n, Max(t.base.n * t.stepN * (IsPreloaded(Side::B, plan) ? 2 : 1), 1)),
                FirstSet(t.single.k, shape.k)};
    t.dbL0A = FirstSet(t.dbL0A, 2 * TilingOf(Side::A, plan).L0Bytes() <= capacity.l0a ? 2 : 1);
    t.dbL0B = FirstSet(t.dbL0B, 2 * TilingOf(Side::B, plan).L0Bytes() <= capacity.l0b ? 2 : 1);
    t.dbL0C = FirstSet(t.dbL0C, GroupWidth(plan) == 2 || 2 * AccumulatorBytes(t) <= capacity.l0c ? 2 : 1);

    const Tiling open = t;
    const uint32_t usualK = kPanelRowBits / Max(BitsOf(plan.problem.a.type), 1);
    // A task of several tiles reads an operand again unless all of its K stays in L1.
    const bool reusesOperands = Min(t.single.m, shape.m) > t.base.m || Min(t.single.n, shape.n) > t.base.n;
    for (uint32_t slots = 2; slots != 0; --slots) {
        for (uint32_t panelK = reusesOperands && slots == 2 ? kMaxExtent : usualK; panelK != 0;
             panelK = panelK > usualK     ? usualK
                      : panelK > t.base.k ? panelK / 2
                                          : 0) {
            t = open;
            FitPanel(Side::A, plan, panelK, slots, t.stepKa, t.depthA1);
            FitPanel(Side::B, plan, panelK, slots, t.stepKb, t.depthB1);
            if (BufferUse(plan, architecture).l1 <= capacity.l1) {
                return FitScales(plan, architecture);
            }
        }
    }
    return t;
}

}  // namespace cubekit::detail
