// The validator's rules on a config alone, and on its agreement with a plan.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/matmul_config.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/config/validate_switches.hpp"

namespace cubekit::detail {

struct FieldValue {
    Field field;
    uint64_t value;
};

/// Breaks `rule` with the first field that is not 0.
template <uint32_t kCount>
constexpr Status RefuseAnySet(Rule rule, const FieldValue (&fields)[kCount]) {
    for (const FieldValue& entry : fields) {
        if (entry.value != 0) {
            return {rule, {entry.value}, entry.field};
        }
    }
    return {};
}

/// Breaks `rule` with the first switch on which the two differ.
constexpr Status RefuseDifference(Rule rule, const Switches& given, const Switches& expected) {
    const SwitchValues asked = ValuesOf(given);
    const SwitchValues fixed = ValuesOf(expected);
    for (uint32_t i = 0; i < kSwitchCount; ++i) {
        if (asked.items[i].value != fixed.items[i].value) {
            return {rule, {asked.items[i].value, fixed.items[i].value}, asked.items[i].field};
        }
    }
    return {};
}

/// baseMN and singleCoreMN only repeat the products of two other fields.
constexpr Status ValidateAreas(const MatmulConfig& c) {
    const uint64_t base = uint64_t{c.basicM} * c.basicN;
    const uint64_t single = uint64_t{c.singleCoreM} * c.singleCoreN;
    return FirstBreach({{c.baseMN != 0 && c.baseMN != base, {Rule::Area, {c.baseMN, base}, Field::baseMN}},
                        {c.singleCoreMN != 0 && c.singleCoreMN != single,
                         {Rule::Area, {c.singleCoreMN, single}, Field::singleCoreMN}}});
}

constexpr Status ValidateConfig(const MatmulConfig& c, const Architecture& architecture) {
    const uint64_t templates = uint64_t{c.doNorm} + c.doBasicBlock + c.doMultiDataLoad + c.doSpecialBasicBlock +
                               c.doIBShareNorm + c.doSpecialMDL + c.isDynamic;
    if (templates != 1) {
        return {Rule::Template, {templates}};
    }
    const FieldValue unsupported[] = {
        {Field::doBasicBlock, c.doBasicBlock && !architecture.abilities.extendedMatmul},
        {Field::doSpecialBasicBlock, c.doSpecialBasicBlock && !architecture.abilities.extendedMatmul},
        {Field::enableMixDualMaster, c.enableMixDualMaster && !architecture.abilities.extendedMatmul},
        {Field::intraBlockPartSum, c.intraBlockPartSum},
        {Field::isCO1Shared, c.isCO1Shared},
        {Field::enableL1BankConflictOptimise, c.enableL1BankConflictOptimise},
        {Field::enableRelu, c.enableRelu},
    };
    Switches unset = SwitchesOf({});
    unset.unitFlag = !c.isEnableChannelSplit;  // So that the refusal names channel split, which clears it.
    const bool lacksOrder = c.scheduleType == ScheduleType::OUTER_PRODUCT && c.iterateOrder == IterateOrder::UNDEF;
    return FirstRefusal({
        RefuseAnySet(Rule::NotOnChip, unsupported),
        ValidateAreas(c),
        FirstBreach({{c.doMTE2Preload > 2, {Rule::PreloadAxis, {c.doMTE2Preload}}},
                     {c.enableMixDualMaster && !c.doNorm, {Rule::NeedsNorm, {}, Field::enableMixDualMaster}}}),
        c.isDynamic ? RefuseDifference(Rule::DynamicSwitch, SwitchesOf(c), unset)
                    : ValidateSwitches(SwitchesOf(c), architecture),
        lacksOrder ? Status{Rule::OuterOrder, {}, Field::iterateOrder} : Status{},
    });
}

/// A kernel reads fixed values from its config, so a plan that said otherwise would be ignored in silence.
/// Sizes that `tiling` leaves at 0 agree with anything.
constexpr Status ValidateAgreement(const MatmulConfig& config, const Tiling& tiling) {
    const Tiling fixed = WithFixedSizes(tiling, config);
    const struct {
        Field field;
        uint32_t given;
        uint32_t fixed;
    } sizes[] = {
        {Field::singleCoreM, tiling.single.m, fixed.single.m},
        {Field::singleCoreN, tiling.single.n, fixed.single.n},
        {Field::singleCoreK, tiling.single.k, fixed.single.k},
        {Field::baseM, tiling.base.m, fixed.base.m},
        {Field::baseN, tiling.base.n, fixed.base.n},
        {Field::baseK, tiling.base.k, fixed.base.k},
        {Field::stepM, tiling.stepM, fixed.stepM},
        {Field::stepN, tiling.stepN, fixed.stepN},
        {Field::stepKa, tiling.stepKa, fixed.stepKa},
        {Field::stepKb, tiling.stepKb, fixed.stepKb},
        {Field::depthA1, tiling.depthA1, fixed.depthA1},
        {Field::depthB1, tiling.depthB1, fixed.depthB1},
        {Field::swizzle, tiling.swizzle.offset, fixed.swizzle.offset},
    };
    for (const auto& size : sizes) {
        if (size.given != 0 && size.given != size.fixed) {
            return {Rule::PlanDisagrees, {size.given, size.fixed}, size.field};
        }
    }
    if (tiling.swizzle.offset != 0 && tiling.swizzle.direction != fixed.swizzle.direction) {
        return {Rule::PlanDisagrees,
                {static_cast<uint64_t>(tiling.swizzle.direction), static_cast<uint64_t>(fixed.swizzle.direction)},
                Field::swizzle};
    }
    if (tiling.iterateOrder != IterateOrder::UNDEF && tiling.iterateOrder != fixed.iterateOrder) {
        return {Rule::PlanDisagrees,
                {static_cast<uint64_t>(tiling.iterateOrder), static_cast<uint64_t>(fixed.iterateOrder)},
                Field::iterateOrder};
    }
    return {};
}

constexpr Status ValidateAgreement(const MatmulConfig& config, const Switches& given) {
    return config.isDynamic ? Status{} : RefuseDifference(Rule::PlanDisagrees, given, SwitchesOf(config));
}

}  // namespace cubekit::detail
