// The default tiler: completes a partial tiling for a problem and a chip. Plain host code.
#pragma once

#include <optional>

#include "cubekit/arch/chip.hpp"
#include "cubekit/tiler/tiling_search.hpp"

namespace cubekit {

/// What the caller wants of a plan. The tiler chooses whatever is left at 0 or empty.
struct PlanRequest {
    Tiling tiling{};
    std::optional<Switches> switches{};  ///< Only CFG_DYNAMIC leaves these open.
    bool sharesA = false;  ///< Sets Problem::sharesA, for callers that do not build the problem themselves.
    std::optional<Schedule> schedule{};
    uint32_t team = 0;  ///< The blocks that share each dequantised panel of B.
};

/// `plan` is meaningful only if `status` is success.
struct [[nodiscard]] Planned {
    Status status{};
    Plan plan{};
};

namespace detail {

/// The request as a plan with open sizes, or the first rule that it breaks whatever they are.
inline Planned PartialPlan(const MatmulConfig& config, const Problem& problem, const Chip& chip,
                           const PlanRequest& request) {
    const Switches switches = request.switches.value_or(config.isDynamic ? Switches{} : SwitchesOf(config));
    Plan partial{problem, WithFixedSizes(request.tiling, config), switches, request.schedule.value_or(Schedule{})};
    partial.problem.sharesA = problem.sharesA || request.sharesA;
    const bool sharesNothing = request.sharesA && switches.kind != MatmulTemplate::IbShare;
    return {FirstRefusal({ValidateRequest(config, partial, chip.architecture),
                          ValidateAgreement(config, request.tiling),
                          {sharesNothing, {Rule::NeedsIbShare, {}, Field::a}},
                          {request.team > 1, {Rule::StrayTeam, {request.team}}}}),
            partial};
}

template <int = 0>
Planned CompletePlan(const MatmulConfig& config, const Problem& problem, const Chip& chip, const PlanRequest& request) {
    const Planned partial = PartialPlan(config, problem, chip, request);
    if (!partial.status) {
        return partial;
    }
    const Plan plan = TilingSearch(problem, partial.plan, false, {}, chip).Run().plan;
    return {Validate(config, plan, chip), plan};
}
CUBEKIT_BUILT_ONCE(CompletePlan);

}  // namespace detail

/// A plan that passes the validator, or the rule that stands in the way. It chooses sizes only, so any kernel can run
/// it.
inline Planned MakePlan(const MatmulConfig& config, const Problem& problem, const Chip& chip,
                        const PlanRequest& request = {}) {
    return detail::CompletePlan(config, problem, chip, request);
}

}  // namespace cubekit
