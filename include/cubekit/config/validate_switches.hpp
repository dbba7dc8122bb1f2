// The validator's rules on the switches: the chips and templates that each needs, and what each asks of a tiling.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/config/status.hpp"

namespace cubekit::detail {

/// A switch under its name in MatmulConfig.
struct SwitchValue {
    Field field;
    uint64_t value;
    uint64_t usual;  ///< The value that asks for nothing.
};

/// The fields that select a template other than Norm. They come first in SwitchValues.
inline constexpr uint32_t kTemplateFields = 3;

#define CUBEKIT_COUNT(...) +1  // NOLINT(bugprone-macro-parentheses): each row adds a term to the sum.
inline constexpr uint32_t kSwitchCount = kTemplateFields CUBEKIT_SWITCHES(CUBEKIT_COUNT, CUBEKIT_COUNT);
#undef CUBEKIT_COUNT

struct SwitchValues {
    SwitchValue items[kSwitchCount];
};

constexpr SwitchValues ValuesOf(const Switches& s) {
    Switches usual;
    usual.intrinsicsCheck = false;  // It is on by default only so that CFG_DYNAMIC takes any pitch.
#define CUBEKIT_VALUE(Type, member, initial, field, setter) \
    {Field::field, static_cast<uint64_t>(s.member), static_cast<uint64_t>(usual.member)},
    return {{{Field::doMultiDataLoad, s.kind == MatmulTemplate::Mdl, 0},
             {Field::doSpecialMDL, s.kind == MatmulTemplate::SpecialMdl, 0},
             {Field::doIBShareNorm, s.kind == MatmulTemplate::IbShare, 0},
             CUBEKIT_SWITCHES(CUBEKIT_VALUE, CUBEKIT_VALUE)}};
#undef CUBEKIT_VALUE
}

/// Breaks `rule` with the first of `fields` that is switched on.
template <uint32_t kCount>
constexpr Status RefuseSwitches(Rule rule, const Switches& switches, const Field (&fields)[kCount]) {
    for (const SwitchValue& item : ValuesOf(switches).items) {
        for (const Field field : fields) {
            if (item.field == field && item.value != item.usual) {
                return {rule, {item.value}, field};
            }
        }
    }
    return {};
}

constexpr Status ValidateSwitches(const Switches& s, const Architecture& architecture) {
    const Abilities& abilities = architecture.abilities;
    const bool isMdl = s.kind == MatmulTemplate::Mdl;
    const bool isNorm = s.kind == MatmulTemplate::Norm;
    return FirstRefusal({
        {!abilities.vectorToL1,
         RefuseSwitches(Rule::NotOnChip, s, {Field::enableL1CacheUB, Field::isPerTensor, Field::hasAntiQuantOffset})},
        {!abilities.extendedMatmul,
         RefuseSwitches(Rule::NotOnChip, s,
                        {Field::doSpecialMDL, Field::doIBShareNorm, Field::scheduleType, Field::enableKdimReorderLoad,
                         Field::isPartialOutput, Field::isA2B2Shared, Field::isNBatch, Field::isBiasBatch})},
        {!abilities.fixpipe, RefuseSwitches(Rule::NotOnChip, s, {Field::isEnableChannelSplit})},
        {s.preload > Preload::N, {Rule::PreloadAxis, {static_cast<uint64_t>(s.preload)}}},
        {s.preload != Preload::None && !s.LoadsPanels(), {Rule::NeedsMdl, {}, Field::doMTE2Preload}},
        {s.kReorder && !isMdl, {Rule::NeedsMdl, {}, Field::enableKdimReorderLoad}},
        {s.partialOutput && !isMdl, {Rule::NeedsMdl, {}, Field::isPartialOutput}},
        {s.nBatch && !isNorm, {Rule::NeedsNorm, {}, Field::isNBatch}},
        {s.outerProduct && !isNorm && !isMdl, {Rule::NeedsNormOrMdl, {}, Field::scheduleType}},
        {s.doubleCache && s.kind != MatmulTemplate::IbShare, {Rule::NeedsIbShare, {}, Field::enableDoubleCache}},
        {!s.biasBatch && s.batchMode == BatchMode::SINGLE_LARGE_THAN_L1, {Rule::BiasReuse, {}, Field::isBiasBatch}},
        {s.unitFlag && s.channelSplit, {Rule::SplitWithUnitFlag, {}, Field::enUnitFlag}},
        {s.partialOutput && (s.kReorder || s.outerProduct), {Rule::PartialOutput, {}, Field::isPartialOutput}},
    });
}

constexpr Status ValidateSwitchesOn(Side side, const Plan& plan) {
    const OperandTiling operand = TilingOf(side, plan);
    const bool isA = side == Side::A;
    const GemmCoord shape = plan.problem.shape;
    const uint64_t panelK = uint64_t{operand.stepK} * plan.tiling.base.k;
    const uint64_t panelOuter = uint64_t{operand.stepOuter} * operand.baseOuter;
    const uint64_t task = isA ? Min(plan.tiling.single.m, shape.m) : Min(plan.tiling.single.n, shape.n);
    const bool lacksK = operand.format != Format::Resident && panelK < shape.k;
    const Field step = isA ? Field::stepM : Field::stepN;
    const Field stepK = isA ? Field::stepKa : Field::stepKb;
    const Field depth = isA ? Field::depthA1 : Field::depthB1;
    const bool isShared = IsShared(side, plan);
    const bool isPaired = plan.switches.outerProduct && isA == (plan.tiling.iterateOrder == IterateOrder::ORDER_N);
    return FirstRefusal({
        {IsResident(side, plan) && lacksK, {Rule::ResidentPanel, {panelK, shape.k}, stepK}},
        {IsResident(side, plan) && panelOuter < task, {Rule::ResidentPanel, {panelOuter, task}, step}},
        {isShared && lacksK, {Rule::SharedPanel, {panelK, shape.k}, stepK}},
        {isShared && panelOuter < task, {Rule::SharedPanel, {panelOuter, task}, step}},
        {isShared && operand.L1Slots() != (plan.switches.doubleCache ? 2 : 1),
         {Rule::SharedDepth, {operand.L1Slots()}, depth}},
        {IsPreloaded(side, plan) && lacksK, {Rule::PreloadK, {shape.k, panelK}, stepK}},
        {IsPreloaded(side, plan) && operand.L1Slots() != 2, {Rule::PreloadDepth, {}, depth}},
        {NeedsWholeK(side, plan) && lacksK, {Rule::MdlStep, {operand.stepOuter, shape.k, panelK}, step}},
        {isPaired && operand.stepOuter < 2, {Rule::OuterStep, {}, step}},
        {plan.switches.a2b2Shared && operand.L0Bytes() > kSharedL0Bytes,
         {Rule::SharedL0, {operand.L0Bytes(), kSharedL0Bytes}, isA ? Field::baseM : Field::baseN}},
    });
}

constexpr Status ValidateSwitchesOn(const Plan& plan) {
    const Tiling& t = plan.tiling;
    const bool isOuterMdl = plan.switches.outerProduct && plan.switches.kind == MatmulTemplate::Mdl;
    return FirstRefusal({
        {plan.switches.outerProduct && t.iterateOrder == IterateOrder::UNDEF,
         {Rule::OuterOrder, {}, Field::iterateOrder}},
        {isOuterMdl && plan.problem.shape.k > t.base.k, {Rule::OuterK, {plan.problem.shape.k, t.base.k}, Field::baseK}},
        ValidateSwitchesOn(Side::A, plan),
        ValidateSwitchesOn(Side::B, plan),
        {GroupWidth(plan) > t.dbL0C, {Rule::PairedTiles, {}, Field::dbL0C}},
    });
}

}  // namespace cubekit::detail
