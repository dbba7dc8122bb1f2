// The automatic choice of a kernel: the conversions, the schedule, the switches and the tiling. It runs and simulates
// nothing, but weighs a fixed list of candidates by a formula. Plain host code.
#pragma once

#include <cstdint>

#include "cubekit/tiler/tiler.hpp"

namespace cubekit {

/// A request that gives the switches, the schedule or the tasks' size has been tuned by its author: it gets no other
/// switch, schedule or conversion than it names.
struct KernelRequest {
    PlanRequest plan{};
    Nd2Nz nd2nz = Nd2Nz::Auto;
    bool hasGraph = false;     ///< Every tile crosses to the vector cores, in the accumulator's type.
    bool hasWorkspace = true;  ///< If not, nothing is chosen that needs one.
};

/// The rest is meaningful only if `status` is success. Explain puts it into words.
struct [[nodiscard]] KernelChoice {
    Status status{};
    Problem stored{};  ///< As the operands lie in memory.
    Plan plan{};       ///< As the cube cores see them.
    double estimatedMicroseconds = 0;

    bool Converts(Nd2Nz operand) const {
        const detail::Side side = operand == Nd2Nz::A ? detail::Side::A : detail::Side::B;
        return StorageOf(side, stored).format != StorageOf(side, plan.problem).format;
    }

    Nd2Nz Converted() const {
        return Converts(Nd2Nz::A)   ? (Converts(Nd2Nz::B) ? Nd2Nz::Both : Nd2Nz::A)
               : Converts(Nd2Nz::B) ? Nd2Nz::B
                                    : Nd2Nz::None;
    }
};

namespace detail {

/// Parts of an int32 sum are added without saturation.
constexpr bool MaySplit(const Problem& problem) {
    constexpr uint32_t kLongestSafeK = (1U << 17) - 1;
    return IsFloating(problem.a.type) || (problem.shape.k <= kLongestSafeK && problem.bias == DataType::None);
}

/// Its rows are slow to convert; or it has many, and so few bytes that they lie in small pages.
constexpr bool MayGainFromNz(Side side, const Problem& problem) {
    const Storage& storage = StorageOf(side, problem);
    const StridedMatrix extent = MatrixOf(side, problem.shape, storage);
    const uint64_t bytes = BytesOf(storage.type, extent.StoredRows() * extent.pitch);
    return HasSlowRows(side, problem) ||
           (storage.format == Format::Nd && bytes > kMaxSmallPagedBytes / 2 && bytes <= kMaxSmallPagedBytes);
}

class KernelChooser {
public:
    KernelChooser(const MatmulConfig& config, const Problem& stored, const Chip& chip, const KernelRequest& request)
        : config_(config), stored_(stored), chip_(chip), request_(request) {
        const GemmCoord single = WithFixedSizes(request.plan.tiling, config).single;
        isOpen_ = !request.plan.switches && (single.m | single.n | single.k) == 0;
    }

    KernelChoice Choose() const {
        const Nd2Nz asked = request_.nd2nz;
        const bool mustA = asked == Nd2Nz::A || asked == Nd2Nz::Both;
        const bool mustB = asked == Nd2Nz::B || asked == Nd2Nz::Both || IsWidened(stored_.b.type, stored_.a.type);
        const bool hasVectorCores = chip_.architecture.isSeparated;
        if (!hasVectorCores && (mustA || asked == Nd2Nz::B)) {
            return {{Rule::NotOnChip, {}, Field::nd2nz}};
        }
        KernelChoice best = With(mustA, mustB);
        const bool isFree =
            asked == Nd2Nz::Auto && isOpen_ && hasVectorCores && !request_.plan.schedule && request_.hasWorkspace;
        for (const Side side : {Side::B, Side::A}) {
            if (best.status && isFree && MayGainFromNz(side, best.plan.problem)) {
                const KernelChoice other = With(side == Side::A, side == Side::B || best.Converts(Nd2Nz::B));
                best = other.status && other.estimatedMicroseconds < best.estimatedMicroseconds ? other : best;
            }
        }
        return best;
    }

private:
    KernelChoice With(bool convertsA, bool convertsB) const {
        Problem problem = WithNzInputs(stored_, convertsA && stored_.a.format == Format::Nd,
                                       convertsB && stored_.b.format == Format::Nd);
        problem.c = request_.hasGraph ? Storage{AccumulatorOf(problem.a.type)} : problem.c;
        PlanRequest request = request_.plan;
        if (isOpen_ && config_.isDynamic && chip_.architecture.abilities.fixpipe) {
            Switches& switches = request.switches.emplace();
            switches.unitFlag = switches.kReorder = true;
        }
        // A config that gives each core less than all of K asks for K to be split.
        const bool cutsK = config_.singleCoreK != 0 && config_.singleCoreK < problem.shape.k;
        if (cutsK && !request.schedule && MaySplit(problem) &&
            ValidateSchedule({problem, {}, {}, {KSplit::Slices}}, chip_.architecture)) {
            request.schedule = Schedule{KSplit::Slices};
        }
        Freedom freedom;
        if (isOpen_ && !request.schedule) {
            Plan trial{problem, {}, request.switches.value_or(SwitchesOf(config_))};
            const auto allows = [&](const Schedule& schedule) {
                trial.schedule = schedule;
                return ValidateSchedule(trial, chip_.architecture).Ok();
            };
            Schedule resident;
            resident.resident = Resident::A;
            Schedule prefetching;
            prefetching.prefetches = chip_.architecture.abilities.nd2nz;  // It needs a copy that takes one instruction.
            const bool mayCross = request_.hasWorkspace && allows({KSplit::Stream});
            freedom = {mayCross && MaySplit(problem), allows(resident), mayCross && !request_.hasGraph};
            request.schedule = allows(prefetching) ? prefetching : Schedule{};
        }
        Planned planned = PartialPlan(config_, problem, chip_, request);
        if (!planned.status) {
            return {planned.status};
        }
        const Candidate best = TilingSearch(stored_, planned.plan, request_.hasGraph, freedom, chip_).Run();
        const bool converts = problem.a.format != stored_.a.format || problem.b.format != stored_.b.format;
        return {FirstRefusal({converts ? ValidateConverted(stored_, chip_.architecture) : Status{},
                              Validate(config_, best.plan, chip_)}),
                stored_, best.plan, best.microseconds};
    }

    const MatmulConfig& config_;
    const Problem& stored_;
    const Chip& chip_;
    const KernelRequest& request_;
    bool isOpen_;
};

template <int = 0>
KernelChoice Choose(const MatmulConfig& config, const Problem& stored, const Chip& chip, const KernelRequest& request) {
    return KernelChooser(config, stored, chip, request).Choose();
}
CUBEKIT_BUILT_ONCE(Choose);

}  // namespace detail

/// With a graph, `stored.c` stands for its outputs, and counts only for the estimate.
inline KernelChoice ChooseKernel(const MatmulConfig& config, const Problem& stored, const Chip& chip,
                                 const KernelRequest& request = {}) {
    return detail::Choose(config, stored, chip, request);
}

}  // namespace cubekit
