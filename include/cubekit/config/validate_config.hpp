// The validator's rules on a config alone, and on its agreement with a plan.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/matmul_config.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/config/validate_switches.hpp"

namespace cubekit::detail {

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
    return FirstRefusal({{c.baseMN != 0 && c.baseMN != base, {Rule::Area, {c.baseMN, base}, Field::baseMN}},
                         {c.singleCoreMN != 0 && c.singleCoreMN != single,
                          {Rule::Area, {c.singleCoreMN, single}, Field::singleCoreMN}}});
}

constexpr Status ValidateConfig(const MatmulConfig& c, const Architecture& architecture) {
    const uint64_t templates = uint64_t{c.doNorm} + c.doBasicBlock + c.doMultiDataLoad + c.doSpecialBasicBlock +
                               c.doIBShareNorm + c.doSpecialMDL + c.isDynamic;
    const bool isExtended = architecture.abilities.extendedMatmul;
    const bool isFull = architecture.abilities.fullMatmul;
    Switches unset = SwitchesOf({});
    unset.unitFlag = !c.isEnableChannelSplit;  // So that the refusal names channel split, which clears it.
    const bool lacksOrder = c.scheduleType == ScheduleType::OUTER_PRODUCT && c.iterateOrder == IterateOrder::UNDEF;
    return FirstRefusal({
        {templates != 1, {Rule::Template, {templates}}},
        {c.doBasicBlock && !isExtended, {Rule::NotOnChip, {1}, Field::doBasicBlock}},
        {c.doSpecialBasicBlock && !isExtended, {Rule::NotOnChip, {1}, Field::doSpecialBasicBlock}},
        {c.enableMixDualMaster && !isExtended, {Rule::NotOnChip, {1}, Field::enableMixDualMaster}},
        {c.intraBlockPartSum, {Rule::NotOnChip, {1}, Field::intraBlockPartSum}},
        {c.isCO1Shared, {isFull ? Rule::NotImplemented : Rule::NotOnChip, {1}, Field::isCO1Shared}},
        {c.enableL1BankConflictOptimise && !isFull, {Rule::NotOnChip, {1}, Field::enableL1BankConflictOptimise}},
        {c.enableRelu && !isFull, {Rule::NotOnChip, {1}, Field::enableRelu}},
        ValidateAreas(c),
        {c.doMTE2Preload > 2, {Rule::PreloadAxis, {c.doMTE2Preload}}},
        {c.enableMixDualMaster && !c.doNorm, {Rule::NeedsNorm, {}, Field::enableMixDualMaster}},
        c.isDynamic ? RefuseDifference(Rule::DynamicSwitch, SwitchesOf(c), unset)
                    : ValidateSwitches(SwitchesOf(c), architecture),
        {lacksOrder, {Rule::OuterOrder, {}, Field::iterateOrder}},
    });
}

/// A kernel reads fixed values from its config, so a plan that said otherwise would be ignored in silence.
/// Sizes that `tiling` leaves at 0 agree with anything.
constexpr Status ValidateAgreement(const MatmulConfig& config, const Tiling& tiling) {
    const Tiling fixed = WithFixedSizes(tiling, config);
    const auto agree = [](Field field, bool isGiven, auto given, auto expected) {
        return Breach{isGiven && given != expected,
                      {Rule::PlanDisagrees, {static_cast<uint64_t>(given), static_cast<uint64_t>(expected)}, field}};
    };
#define CUBEKIT_AGREE(name, member) agree(Field::name, tiling.member != 0, tiling.member, fixed.member),
    const Status sizes = FirstRefusal({CUBEKIT_TILING_SIZES(CUBEKIT_AGREE)});
#undef CUBEKIT_AGREE
    const bool hasSwizzle = tiling.swizzle.offset != 0;
    return FirstRefusal({
        sizes,
        agree(Field::swizzle, hasSwizzle, tiling.swizzle.offset, fixed.swizzle.offset),
        agree(Field::swizzle, hasSwizzle, tiling.swizzle.direction, fixed.swizzle.direction),
        agree(Field::iterateOrder, tiling.iterateOrder != IterateOrder::UNDEF, tiling.iterateOrder, fixed.iterateOrder),
    });
}

constexpr Status ValidateAgreement(const MatmulConfig& config, const Switches& given) {
    return config.isDynamic ? Status{} : RefuseDifference(Rule::PlanDisagrees, given, SwitchesOf(config));
}

}  // namespace cubekit::detail
