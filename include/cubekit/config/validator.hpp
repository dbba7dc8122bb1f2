// The one validator. It serves static_assert, the tiler and the launch, and runs only on the host or in the compiler.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/config/validate_config.hpp"
#include "cubekit/config/validate_problem.hpp"
#include "cubekit/config/validate_tiling.hpp"

namespace cubekit {

/// The first rule that running `plan` under `config` on `chip` would break.
constexpr Status Validate(const MatmulConfig& config, const Plan& plan, const Chip& chip) {
    const Status steps[] = {
        detail::ValidateConfig(config, chip.architecture),
        detail::ValidateAgreement(config, plan.tiling),
        detail::ValidateAgreement(config, plan.switches),
        detail::ValidateProblem(plan.problem, plan.switches, chip.architecture),
    };
    for (const Status& status : steps) {
        if (!status) {
            return status;
        }
    }
    if (plan.problem.bias != DataType::None && !config.enableSetBias) {
        return {Rule::BiasDisabled};
    }
    // The Norm preset sets it on every chip, so only a request at run time is refused.
    if (config.isDynamic && plan.switches.unitFlag && !chip.architecture.isSeparated) {
        return {Rule::NotOnChip, {1}, Field::enUnitFlag};
    }
    if (plan.tiling.cores > chip.cubeCores) {
        return {Rule::Cores, {plan.tiling.cores, chip.cubeCores}};
    }
    return detail::ValidateTiling(plan, chip.architecture);
}

namespace detail {

/// The step along K that a depth implies: half of it per panel where that divides, for double buffering.
constexpr uint32_t StepForDepth(uint32_t depth, uint32_t stepOuter) {
    const uint32_t blocks = Max(depth / stepOuter, 1);
    return blocks % 2 == 0 ? blocks / 2 : blocks;
}

/// `tiling` with each open size as small as the rules allow. If that breaks a rule, so does every other completion.
constexpr Tiling SmallestCompletion(Tiling t, const Problem& problem) {
    t.cores = FirstSet(t.cores, 1);
    t.stepM = FirstSet(t.stepM, 1);
    t.stepN = FirstSet(t.stepN, 1);
    t.stepKa = FirstSet(t.stepKa, StepForDepth(t.depthA1, t.stepM));
    t.stepKb = FirstSet(t.stepKb, StepForDepth(t.depthB1, t.stepN));
    const OperandTiling a = TilingOf(Side::A, problem.a, t);
    const OperandTiling b = TilingOf(Side::B, problem.b, t);
    t.base = {FirstSet(t.base.m, t.stepM > 1 ? a.RowAlignment() : kFractalRows),
              FirstSet(t.base.n, t.stepN > 1 ? b.RowAlignment() : kFractalRows),
              FirstSet(t.base.k, Max(a.KAlignment(), b.KAlignment()))};
    t.single = {FirstSet(t.single.m, t.base.m), FirstSet(t.single.n, t.base.n), FirstSet(t.single.k, problem.shape.k)};
    t.depthA1 = FirstSet(t.depthA1, t.stepM * t.stepKa);
    t.depthB1 = FirstSet(t.depthB1, t.stepN * t.stepKb);
    t.dbL0A = FirstSet(t.dbL0A, 1);
    t.dbL0B = FirstSet(t.dbL0B, 1);
    t.dbL0C = FirstSet(t.dbL0C, 1);
    t.swizzle.offset = FirstSet(t.swizzle.offset, 1);
    return t;
}

/// The rules that a config and element types break whatever the problem's shape.
constexpr Status ValidateStatic(const MatmulConfig& config, const Problem& types, const Architecture& architecture) {
    if (const Status status = ValidateConfig(config, architecture); !status) {
        return status;
    }
    if (const Status status = ValidateTypes(types, architecture); !status) {
        return status;
    }
    if (types.bias != DataType::None && !config.enableSetBias) {
        return {Rule::BiasDisabled};
    }
    Plan plan{types, {}, SwitchesOf(config)};
    plan.problem.bias = DataType::None;  // A kernel that can take a bias may still run without one.
    plan.tiling = SmallestCompletion(WithFixedSizes({}, config), types);
    return ValidateTiling(plan, architecture);
}

/// Fails to compile, naming the rule and the numbers, unless `kStatus` is success.
template <const Status& kStatus>
inline constexpr bool kRequire =
    Refusal<kStatus.rule, kStatus.field, kStatus.values[0], kStatus.values[1], kStatus.values[2]>::kChecked;

}  // namespace detail
}  // namespace cubekit
