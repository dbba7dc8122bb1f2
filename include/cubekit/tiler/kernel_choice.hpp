// The automatic choice of a kernel: the conversions, the schedule, the switches and the tiling. It runs and simulates
// nothing, but weighs a fixed list of candidates by a formula. Plain host code.
#pragma once

#include <cstdint>
#include <utility>

#include "cubekit/config/weights.hpp"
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

enum class TableUse : uint8_t {
    NoTable,
    Used,
    NotListed,
    Overridden,  ///< The config or the options fix something that the entry has otherwise.
    Refused,     ///< The entry's kernel breaks a rule in this call, as by needing a workspace.
};

/// What became of a tuning table in one call. Unless it was used, the choice is the one that is made without it.
struct TableOutcome {
    TableUse use = TableUse::NoTable;
    uint32_t entry = 0;  ///< Its index in TuningTable::Entries(), if the product is listed.
    Status refusal{};
};

/// The rest is meaningful only if `status` is success. Explain puts it into words.
struct [[nodiscard]] KernelChoice {
    Status status{};
    Problem stored{};  ///< As the operands lie in memory.
    Plan plan{};       ///< As the cube cores see them.
    double estimatedMicroseconds = 0;
    WeightMethod method = WeightMethod::Auto;  ///< It stays Auto unless B is quantised.
    uint32_t team = 1;                         ///< The blocks that share each dequantised panel of B.
    TableOutcome table{};

    bool Converts(Nd2Nz operand) const {
        const detail::Side side = operand == Nd2Nz::A ? detail::Side::A : detail::Side::B;
        return StorageOf(side, stored).format == Format::Nd && StorageOf(side, plan.problem).format == Format::Nz;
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

inline bool IsUntuned(const MatmulConfig& config, const PlanRequest& request) {
    const GemmCoord single = WithFixedSizes(request.tiling, config).single;
    return !request.switches && (single.m | single.n | single.k) == 0;
}

inline KernelChoice ChooseWith(const MatmulConfig& config, const Problem& stored, const Chip& chip,
                               const KernelRequest& asked, bool convertsA, bool convertsB) {
    const bool widensBoth = WidensBoth(stored.a.type, stored.b.type, chip.architecture);
    Problem problem = widensBoth ? WithWidenedInputs(stored, DataType::I8)
                                 : WithNzInputs(stored, convertsA && stored.a.format == Format::Nd,
                                                convertsB && stored.b.format == Format::Nd);
    problem.c = asked.hasGraph ? Storage{AccumulatorOf(problem.a.type)} : problem.c;
    PlanRequest request = asked.plan;
    const bool isOpen = IsUntuned(config, request);
    if (isOpen && config.isDynamic && chip.architecture.abilities.fixpipe) {
        Switches& switches = request.switches.emplace();
        switches.unitFlag = switches.kReorder = true;
    }
    // A config that gives each core less than all of K asks for K to be split.
    const bool cutsK = config.singleCoreK != 0 && config.singleCoreK < problem.shape.k;
    if (cutsK && !request.schedule && MaySplit(problem) &&
        ValidateSchedule({problem, {}, {}, {KSplit::Slices}}, chip.architecture)) {
        request.schedule = Schedule{KSplit::Slices};
    }
    Freedom freedom;
    if (isOpen && !request.schedule) {
        Plan trial{problem, {}, request.switches.value_or(SwitchesOf(config))};
        const auto allows = [&](const Schedule& schedule) {
            trial.schedule = schedule;
            return ValidateSchedule(trial, chip.architecture).Ok();
        };
        Schedule resident;
        resident.resident = Resident::A;
        Schedule prefetching;
        prefetching.prefetches = true;
        const bool mayCross = allows({KSplit::Stream});
        const bool hasRoomForTiles = asked.hasWorkspace || chip.architecture.abilities.groupPaths;
        freedom = {mayCross && asked.hasWorkspace && MaySplit(problem), allows(resident),
                   mayCross && hasRoomForTiles && !asked.hasGraph, allows(prefetching),
                   config.isDynamic && chip.architecture.abilities.extendedMatmul};
        // Where a panel takes many instructions, asking for it early may hold up the loop.
        request.schedule = freedom.choosesPrefetch && chip.architecture.abilities.nd2nz ? prefetching : Schedule{};
    }
    Planned planned = PartialPlan(config, problem, chip, request);
    if (!planned.status) {
        return {planned.status};
    }
    const Candidate best = TilingSearch(stored, planned.plan, asked.hasGraph, freedom, chip).Run();
    const bool converts = widensBoth || problem.a.format != stored.a.format || problem.b.format != stored.b.format;
    return {FirstRefusal({converts ? ValidateConverted(stored, chip.architecture) : Status{},
                          Validate(config, best.plan, chip)}),
            stored, best.plan, best.microseconds};
}

/// Whether converting those operands is worth a search of its own. Their rows must keep a cube core below its rate, and
/// the conversion must leave time for the product.
inline bool MayGainFromNz(bool convertsA, bool convertsB, const KernelChoice& plain, bool hasGraph, const Chip& chip) {
    const ChipTiming timing = TimingOf(chip);
    const Problem& problem = plain.plan.problem;
    const auto isSlowed = [&](Side side) {
        const Storage& storage = StorageOf(side, problem);
        const uint64_t pitch = BytesOf(storage.type, MatrixOf(side, problem.shape, storage).pitch);
        return storage.format == Format::Nd &&
               Nd2NzRate(CommonAlignment(pitch), timing) < Nd2NzRate(kL2LineBytes, timing);
    };
    // A conversion would move the weights of experts three times, which are read only once.
    if ((convertsA && !isSlowed(Side::A)) || (convertsB && (!isSlowed(Side::B) || DecodesWithExperts(problem)))) {
        return false;
    }
    Plan converted = plain.plan;
    converted.problem = WithNzInputs(problem, convertsA, convertsB);
    converted.tiling.cores = chip.cubeCores;
    return Estimate(plain.stored, converted, hasGraph, chip, timing).LeastMicroseconds() < plain.estimatedMicroseconds;
}

template <int = 0>
KernelChoice Choose(const MatmulConfig& config, const Problem& stored, const Chip& chip, const KernelRequest& request) {
    const Nd2Nz asked = request.nd2nz;
    const bool widens =
        IsWidened(stored.b.type, stored.a.type) || WidensBoth(stored.a.type, stored.b.type, chip.architecture);
    const bool mustA = asked == Nd2Nz::A || asked == Nd2Nz::Both;
    const bool mustB = asked == Nd2Nz::B || asked == Nd2Nz::Both || widens;
    const bool hasVectorCores = chip.architecture.abilities.mixedKernels;
    if (!hasVectorCores && (mustA || asked == Nd2Nz::B)) {
        return {{Rule::NotOnChip, {}, Field::nd2nz}};
    }
    KernelChoice best = ChooseWith(config, stored, chip, request, mustA, mustB);
    const bool isFree = asked == Nd2Nz::Auto && IsUntuned(config, request.plan) && hasVectorCores &&
                        !request.plan.schedule && request.hasWorkspace;
    const KernelChoice plain = best;
    for (const auto& [convertsA, convertsB] : {std::pair{false, true}, {true, false}, {true, true}}) {
        if (plain.status && isFree && MayGainFromNz(convertsA, convertsB, plain, request.hasGraph, chip)) {
            const KernelChoice other = ChooseWith(config, stored, chip, request, convertsA, convertsB || mustB);
            best = other.status && other.estimatedMicroseconds < best.estimatedMicroseconds ? other : best;
        }
    }
    best.method = hasVectorCores && widens ? WeightMethod::WidenFirst : best.method;
    return best;
}
CUBEKIT_BUILT_ONCE(Choose);

}  // namespace detail

/// With a graph, `stored.c` stands for its outputs, and counts only for the estimate.
inline KernelChoice ChooseKernel(const MatmulConfig& config, const Problem& stored, const Chip& chip,
                                 const KernelRequest& request = {}) {
    return detail::Choose(config, stored, chip, request);
}

}  // namespace cubekit
