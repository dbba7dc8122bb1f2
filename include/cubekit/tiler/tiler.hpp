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
    TilingSearch(const Plan& request, const Chip& chip) : request_(request), chip_(chip) {}

    Planned Run() const {
        const Tiling& given = request_.tiling;
        Planned best{{}, request_};
        best.plan.tiling = SmallestCompletion(given, request_.problem);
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
    /// ND2NZ runs at its best on row pieces of 512 bytes.
    static constexpr uint32_t kPanelRowBytes = 512;
    static constexpr uint32_t kDefaultBand = 3;

    OperandTiling Operand(Side side, const Tiling& tiling) const {
        return TilingOf(side, side == Side::A ? request_.problem.a : request_.problem.b, tiling);
    }

    uint32_t BaseExtent(Side side, uint32_t limit) const {
        const GemmCoord shape = request_.problem.shape;
        const GemmCoord single = request_.tiling.single;
        const uint32_t extent = side == Side::A ? shape.m : shape.n;
        const uint32_t task = std::min(extent, FirstSet(side == Side::A ? single.m : single.n, extent));
        return AlignUp(std::clamp(task, 1U, limit), Operand(side, request_.tiling).RowAlignment());
    }

    /// The deepest buffering that fits around this base tile.
    std::optional<Plan> Complete(uint32_t baseM, uint32_t baseN) const {
        const Tiling& given = request_.tiling;
        const DataType type = request_.problem.a.type;
        const uint32_t alignment = std::max(Operand(Side::A, given).KAlignment(), Operand(Side::B, given).KAlignment());
        const uint32_t wholeK = AlignUp(std::max(request_.problem.shape.k, 1U), alignment);
        for (const uint32_t l0Slots : {2U, 1U}) {
            for (const uint32_t l1Slots : {2U, 1U}) {
                for (uint32_t limitK = kLargestBaseKBytes * 8 / BitsOf(type); limitK >= alignment; limitK /= 2) {
                    const GemmCoord base{baseM, baseN, FirstSet(given.base.k, std::min(limitK, wholeK))};
                    for (uint32_t panelBytes = kPanelRowBytes; panelBytes >= kBlockBytes; panelBytes /= 2) {
                        const Plan plan = Fill(base, panelBytes * 8 / BitsOf(type), l1Slots, l0Slots);
                        if (ValidateTiling(plan, chip_.architecture)) {
                            return plan;
                        }
                    }
                }
            }
        }
        return std::nullopt;
    }

    uint32_t StepK(uint32_t depth, uint32_t stepOuter, uint32_t baseK, uint32_t panelK) const {
        const uint32_t wholeK = std::max(CeilDiv(request_.problem.shape.k, baseK), 1U);
        const bool needsWholeK = stepOuter > 1 && request_.switches.kind == MatmulTemplate::Mdl;
        if (depth != 0) {
            const uint32_t step = StepForDepth(depth, stepOuter);
            return needsWholeK && step < wholeK ? std::max(depth / stepOuter, 1U) : step;
        }
        return needsWholeK ? wholeK : std::clamp(panelK / baseK, 1U, wholeK);
    }

    Plan Fill(GemmCoord base, uint32_t panelK, uint32_t l1Slots, uint32_t l0Slots) const {
        Plan plan = request_;
        Tiling& t = plan.tiling;
        const GemmCoord shape = plan.problem.shape;
        const BufferBytes& capacity = chip_.architecture.capacity;
        t.base = base;
        t.stepM = FirstSet(t.stepM, 1);
        t.stepN = FirstSet(t.stepN, 1);
        t.stepKa = FirstSet(t.stepKa, StepK(t.depthA1, t.stepM, base.k, panelK));
        t.stepKb = FirstSet(t.stepKb, StepK(t.depthB1, t.stepN, base.k, panelK));
        t.depthA1 = FirstSet(t.depthA1, l1Slots * t.stepM * t.stepKa);
        t.depthB1 = FirstSet(t.depthB1, l1Slots * t.stepN * t.stepKb);
        t.dbL0A = FirstSet(t.dbL0A, l0Slots == 2 || 2 * Operand(Side::A, t).L0Bytes() <= capacity.l0a ? 2 : 1);
        t.dbL0B = FirstSet(t.dbL0B, l0Slots == 2 || 2 * Operand(Side::B, t).L0Bytes() <= capacity.l0b ? 2 : 1);
        t.dbL0C = FirstSet(t.dbL0C, 2 * AccumulatorBytes(t) <= capacity.l0c ? 2 : 1);
        t.single = {FirstSet(t.single.m, std::max(base.m * t.stepM, 1U)),
                    FirstSet(t.single.n, std::max(base.n * t.stepN, 1U)), FirstSet(t.single.k, shape.k)};
        t.cores = FirstSet(t.cores, static_cast<uint32_t>(std::clamp<uint64_t>(Tasks(plan), 1, chip_.cubeCores)));
        if (t.iterateOrder == IterateOrder::UNDEF) {
            t.iterateOrder = IterateOrder::ORDER_M;
        }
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
};

}  // namespace detail

/// A plan that passes the validator, or the rule that stands in the way.
inline Planned MakePlan(const MatmulConfig& config, const Problem& problem, const Chip& chip,
                        const PlanRequest& request = {}) {
    const Switches switches = request.switches.value_or(config.isDynamic ? Switches{} : detail::SwitchesOf(config));
    const Plan partial{problem, detail::WithFixedSizes(request.tiling, config), switches};
    for (const Status& status :
         {detail::ValidateConfig(config, chip.architecture), detail::ValidateAgreement(config, request.tiling),
          detail::ValidateProblem(problem, switches, chip.architecture)}) {
        if (!status) {
            return {status, partial};
        }
    }
    Planned planned = detail::TilingSearch(partial, chip).Run();
    planned.status = Validate(config, planned.plan, chip);
    return planned;
}

}  // namespace cubekit
