// The default tiler: completes a partial tiling for a problem and a chip. Plain host code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "cubekit/arch/chip.hpp"
#include "cubekit/config/validator.hpp"

namespace cubekit {

/// What the caller wants of a plan. The tiler chooses whatever is left at 0 or empty.
struct PlanRequest {
    Tiling tiling{};
    std::optional<Switches> switches{};  ///< Only CFG_DYNAMIC leaves these open.
    bool sharesA = false;  ///< Sets Problem::sharesA, for callers that do not build the problem themselves.
};

/// `plan` is meaningful only if `status` is success.
struct [[nodiscard]] Planned {
    Status status{};
    Plan plan{};
};

namespace detail {

/// Fills in the sizes that a request leaves open, for one choice of baseM and baseN at a time.
class TilingSearch {
public:
    TilingSearch(const Plan& request, const Chip& chip)
        : request_(request), chip_(chip), alignment_(BaseAlignment(request, chip.architecture)) {}

    Planned Run() const {
        const Tiling& given = request_.tiling;
        Planned best{{}, request_};
        best.plan.tiling = SmallestCompletion(request_, chip_.architecture);
        best.status = ValidateTiling(best.plan, chip_.architecture);
        double bestCost = std::numeric_limits<double>::infinity();
        for (uint32_t limitM = kLargestBase; limitM >= kFractalRows; limitM /= 2) {
            for (uint32_t limitN = kLargestBase; limitN >= kFractalRows; limitN /= 2) {
                const std::optional<Plan> plan = Complete(FirstSet(given.base.m, BaseExtent(Side::A, limitM)),
                                                          FirstSet(given.base.n, BaseExtent(Side::B, limitN)));
                if (plan && Cost(*plan) < bestCost) {
                    bestCost = Cost(*plan);
                    best = {{}, *plan};
                }
            }
        }
        return best;
    }

private:
    static constexpr uint32_t kLargestBase = 256;
    static constexpr uint32_t kLargestBaseKBytes = 1024;
    static constexpr uint32_t kDefaultBand = 3;

    uint32_t BaseExtent(Side side, uint32_t limit) const {
        const GemmCoord shape = request_.problem.shape;
        const GemmCoord single = request_.tiling.single;
        const uint32_t extent = side == Side::A ? shape.m : shape.n;
        const uint32_t task = std::min(extent, FirstSet(side == Side::A ? single.m : single.n, extent));
        return AlignUp(std::clamp(task, 1U, limit), side == Side::A ? alignment_.m : alignment_.n);
    }

    /// The longest baseK that leaves room for double buffers, or else for single ones.
    std::optional<Plan> Complete(uint32_t baseM, uint32_t baseN) const {
        const uint32_t wholeK = AlignUp(std::max(request_.problem.shape.k, 1U), alignment_.k);
        const uint32_t longestK = kLargestBaseKBytes * 8 / BitsOf(request_.problem.a.type);
        for (const bool wantsDouble : {true, false}) {
            for (uint32_t limitK = longestK; limitK >= alignment_.k; limitK /= 2) {
                const Plan plan = Fill({baseM, baseN, FirstSet(request_.tiling.base.k, std::min(limitK, wholeK))});
                if ((!wantsDouble || (IsDoubled(Side::A, plan) && IsDoubled(Side::B, plan))) &&
                    ValidateTiling(plan, chip_.architecture)) {
                    return plan;
                }
            }
        }
        return std::nullopt;
    }

    /// As far as the request leaves that open.
    bool IsDoubled(Side side, const Plan& plan) const {
        const OperandTiling given = TilingOf(side, request_);
        const OperandTiling chosen = TilingOf(side, plan);
        return (given.l0Slots != 0 || chosen.l0Slots == 2) &&
               (given.depth != 0 || chosen.L1Slots() != 1 || IsShared(side, plan));
    }

    Plan Fill(GemmCoord base) const {
        Plan plan = request_;
        Tiling& t = plan.tiling;
        const GemmCoord shape = plan.problem.shape;
        t.base = base;
        t = FitBuffers(plan, chip_.architecture);
        t.cores = FirstSet(t.cores, static_cast<uint32_t>(std::clamp<uint64_t>(Tasks(plan), 1, chip_.cubeCores)));
        if (t.swizzle.offset == 0) {
            t.swizzle = {kDefaultBand, shape.m > shape.n ? SwizzleDirection::Rows : SwizzleDirection::Columns};
        }
        return plan;
    }

    static uint64_t Tasks(const Plan& plan) {
        return uint64_t{CeilDiv(plan.problem.shape.m, plan.tiling.single.m)} *
               CeilDiv(plan.problem.shape.n, plan.tiling.single.n);
    }

    /// Rough cycles of the busiest core; only the ranking matters. Rates are those of Atlas A2.
    static double Cost(const Plan& plan) {
        constexpr double kLoadBytesPerCycle = 100;
        constexpr double kStoreBytesPerCycle = 100;
        constexpr double kCyclesPerStep = 60;
        constexpr double kCyclesPerTile = 500;
        const Tiling& t = plan.tiling;
        const GemmCoord shape = plan.problem.shape;
        const double bytes = BitsOf(plan.problem.a.type) / 8.0;
        const double macsPerCycle = plan.problem.a.type == DataType::F32 ? 1024 : 8192 / bytes;
        const double area = static_cast<double>(t.base.m) * t.base.n;
        const double multiply = area * shape.k / macsPerCycle + CeilDiv(shape.k, t.base.k) * kCyclesPerStep;
        const double load = (t.base.m + t.base.n) * bytes * shape.k / kLoadBytesPerCycle;
        const bool overlaps = t.dbL0A == 2 && t.dbL0B == 2;
        const double tile = (overlaps ? std::max(multiply, load) : multiply + load) +
                            area * kAccumulatorBytes / kStoreBytesPerCycle + kCyclesPerTile;
        const double tilesPerTask = static_cast<double>(CeilDiv(std::min(t.single.m, shape.m), t.base.m)) *
                                    CeilDiv(std::min(t.single.n, shape.n), t.base.n);
        return static_cast<double>(CeilDiv(Tasks(plan), t.cores)) * tilesPerTask * tile;
    }

    Plan request_;
    const Chip& chip_;
    GemmCoord alignment_;
};

}  // namespace detail

/// A plan that passes the validator, or the rule that stands in the way.
inline Planned MakePlan(const MatmulConfig& config, const Problem& problem, const Chip& chip,
                        const PlanRequest& request = {}) {
    const Switches switches = request.switches.value_or(config.isDynamic ? Switches{} : detail::SwitchesOf(config));
    Plan partial{problem, detail::WithFixedSizes(request.tiling, config), switches};
    partial.problem.sharesA = problem.sharesA || request.sharesA;
    if (const Status status = detail::FirstRefusal({detail::ValidateRequest(config, partial, chip.architecture),
                                                    detail::ValidateAgreement(config, request.tiling),
                                                    request.sharesA && switches.kind != MatmulTemplate::IbShare
                                                        ? Status{Rule::NeedsIbShare, {}, Field::a}
                                                        : Status{}});
        !status) {
        return {status, partial};
    }
    Planned planned = detail::TilingSearch(partial, chip).Run();
    planned.status = Validate(config, planned.plan, chip);
    return planned;
}

}  // namespace cubekit
