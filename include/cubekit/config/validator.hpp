// The one validator. It serves static_assert, the tiler and the launch, and runs only on the host or in the compiler.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip.hpp"
#include "cubekit/config/fit_buffers.hpp"
#include "cubekit/config/refusal.hpp"
#include "cubekit/config/validate_config.hpp"
#include "cubekit/config/validate_problem.hpp"
#include "cubekit/config/validate_tiling.hpp"

namespace cubekit {
namespace detail {

constexpr Status ValidateBasicBlock(const MatmulConfig& config, const Plan& plan) {
    const GemmCoord shape = plan.problem.shape;
    const Tiling& t = plan.tiling;
    const uint32_t rows = shape.m % t.base.m != 0 ? shape.m : Min(t.single.m, shape.m);
    const uint32_t columns = shape.n % t.base.n != 0 ? shape.n : Min(t.single.n, shape.n);
    const bool isBasic = config.doBasicBlock || config.doSpecialBasicBlock;
    return FirstRefusal({{isBasic && (rows % t.base.m != 0 || !IsFloating(plan.problem.a.type)),
                          {Rule::BasicBlock, {rows, t.base.m}, Field::baseM}},
                         {isBasic && columns % t.base.n != 0, {Rule::BasicBlock, {columns, t.base.n}, Field::baseN}}});
}

/// All that does not depend on the tiling.
constexpr Status ValidateRequest(const MatmulConfig& config, const Plan& plan, const Architecture& architecture) {
    return FirstRefusal({
        ValidateConfig(config, architecture),
        ValidateAgreement(config, plan.switches),
        ValidateSwitches(plan.switches, architecture),
        ValidateProblem(plan.problem, plan.switches, architecture),
        ValidateSchedule(plan, architecture),
        {plan.problem.bias != DataType::None && !config.enableSetBias, {Rule::BiasDisabled}},
        // The Norm preset sets it on every chip, so only a request at run time is refused.
        {config.isDynamic && plan.switches.unitFlag && !architecture.abilities.fixpipe,
         {Rule::NotOnChip, {1}, Field::enUnitFlag}},
    });
}

constexpr Status ValidatePlan(const MatmulConfig& config, const Plan& plan, const Architecture& architecture) {
    if (const Status status =
            FirstRefusal({ValidateRequest(config, plan, architecture), ValidateAgreement(config, plan.tiling)});
        !status) {
        return status;
    }
    const Status status = ValidateTiling(plan, architecture);
    return status ? ValidateBasicBlock(config, plan) : status;
}

}  // namespace detail

/// The first rule that running `plan` under `config` on `chip` would break.
constexpr Status Validate(const MatmulConfig& config, const Plan& plan, const Chip& chip) {
    const ScaleSpans spans = plan.tiling.scaleSpans;
    const bool hasSpans = spans.ka != 0 || spans.kb != 0 || spans.m != 0 || spans.n != 0;
    return detail::FirstRefusal(
        {detail::ValidatePlan(config, plan, chip.architecture),
         {hasSpans && !plan.problem.IsScaled(), {Rule::StraySpans}},
         {plan.tiling.cores > chip.cubeCores, {Rule::Cores, {plan.tiling.cores, chip.cubeCores}}}});
}

namespace detail {

/// What a base extent is a multiple of, whatever the steps and the task.
constexpr GemmCoord BaseAlignment(const Plan& plan, const Architecture& architecture) {
    const OperandTiling a = TilingOf(Side::A, plan);
    const OperandTiling b = TilingOf(Side::B, plan);
    return {Max(a.RowAlignment(), TaskAlignment(Side::A, plan, architecture)),
            Max(Max(b.RowAlignment(), TaskAlignment(Side::B, plan, architecture)), plan.problem.columnBlock),
            Max(Max(a.KAlignment(), b.KAlignment()), b.isKInner ? BlockElements(plan.problem.b.type) : 1)};
}

/// The tiling with each open size as small as the rules allow, or else as fits. If that breaks a rule, so do all.
constexpr Tiling SmallestCompletion(Plan plan, const Architecture& architecture) {
    Tiling& t = plan.tiling;
    const GemmCoord least = BaseAlignment(plan, architecture);
    const bool needsWholeK = plan.switches.outerProduct && plan.switches.kind == MatmulTemplate::Mdl;
    t.base = {FirstSet(t.base.m, least.m), FirstSet(t.base.n, least.n),
              FirstSet(t.base.k, needsWholeK ? AlignUp(Max(plan.problem.shape.k, 1), least.k) : least.k)};
    t.cores = FirstSet(t.cores, 1);
    t.swizzle.offset = FirstSet(t.swizzle.offset, 1);
    return FitBuffers(plan, architecture);
}

/// The rules that a config and the inputs' types break whatever the problem's shape.
constexpr Status ValidateStatic(const MatmulConfig& config, const Problem& types, const Architecture& architecture) {
    const Status status = FirstRefusal({ValidateConfig(config, architecture),
                                        ValidateTypes(types, architecture),
                                        {types.bias != DataType::None && !config.enableSetBias, {Rule::BiasDisabled}}});
    if (!status) {
        return status;
    }
    Plan plan{types, WithFixedSizes({}, config), SwitchesOf(config)};
    plan.problem.bias = DataType::None;  // A kernel that can take a bias may still run without one.
    plan.tiling = SmallestCompletion(plan, architecture);
    return ValidateTiling(plan, architecture);
}

/// What a kernel that is not built on the Matmul object cannot do.
constexpr Status ValidateWithoutObject(const MatmulConfig& config, const Problem& problem, const Switches& switches) {
    const auto isPlain = [](const Storage& storage) {
        return storage.format == Format::Nd || storage.format == Format::Nz;
    };
    return FirstRefusal({
        RefuseSwitches(
            Rule::NeedsObject, switches,
            {Field::isPartialOutput, Field::isA2B2Shared, Field::isNBatch, Field::isBiasBatch, Field::enableReuse}),
        {config.enableMixDualMaster, {Rule::NeedsObject, {}, Field::enableMixDualMaster}},
        {config.enableRelu, {Rule::NeedsObject, {}, Field::enableRelu}},
        {problem.c.transposed, {Rule::TransposedOutput}},
        {!isPlain(problem.scalesA), {Rule::NeedsObject, {}, Field::scalesA}},
        {!isPlain(problem.scalesB), {Rule::NeedsObject, {}, Field::scalesB}},
        {switches.batchMode > BatchMode::BATCH_LESS_THAN_L1, {Rule::NeedsObject, {}, Field::batchMode}},
        {!isPlain(problem.a), {Rule::NeedsObject, {}, Field::a}},
        {!isPlain(problem.b) || IsAntiQuantised(problem), {Rule::NeedsObject, {}, Field::b}},
    });
}

/// The rules that a kernel of these types breaks whatever its plan.
constexpr Status ValidateKernel(const MatmulConfig& config, Problem types, const Architecture& architecture) {
    Problem loop = types;
    loop.c = {AccumulatorOf(types.a.type)};
    types.quantisation =
        NeedsScale(types.a.type, types.c.type, architecture.abilities) ? Quantisation::Scalar : Quantisation::None;
    return FirstRefusal({ValidateStatic(config, loop, architecture), ValidateTypes(types, architecture),
                         ValidateWithoutObject(config, types, SwitchesOf(config))});
}

/// For a launch of a kernel that is not built on the Matmul object.
template <int = 0>
Status ValidateLaunch(const MatmulConfig& config, const Plan& plan, const Chip& chip) {
    return FirstRefusal({ValidateWithoutObject(config, plan.problem, plan.switches), Validate(config, plan, chip)});
}
CUBEKIT_BUILT_ONCE(ValidateLaunch);

/// The same for a product of that object.
template <int = 0>
Status ValidateProduct(const MatmulConfig& config, const Plan& plan, const Architecture& architecture) {
    return ValidatePlan(config, plan, architecture);
}
CUBEKIT_BUILT_ONCE(ValidateProduct);

}  // namespace detail
}  // namespace cubekit
