// The automatic choice for a product with quantised weights: the method, the tiling and the schedule. Plain host code.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include "cubekit/config/validate_weights.hpp"
#include "cubekit/tiler/kernel_choice.hpp"
#include "cubekit/tiler/weight_estimate.hpp"

namespace cubekit {
namespace detail {

/// Says whether a candidate may be chosen. A null one allows all.
using WeightFilter = std::function<bool(const KernelChoice&)>;

class WeightSearch {
public:
    WeightSearch(const MatmulConfig& config, const Problem& stored, const WeightScales& weights, const Chip& chip,
                 const KernelRequest& request, const WeightFilter& allows)
        : config_(config), stored_(stored), weights_(weights), chip_(chip), request_(request), allows_(allows) {}

    /// The cube cores multiply `type`. The request's sizes, switches and schedule are kept.
    KernelChoice Dequantising(DataType type) {
        Problem problem = WithStreamedWeights(stored_, type);
        problem.c = request_.hasGraph ? Storage{AccumulatorOf(type)} : problem.c;
        PlanRequest request = request_.plan;
        const uint32_t team = std::exchange(request.team, 0);
        if (config_.isDynamic && !request.switches) {
            request.switches.emplace().unitFlag = true;
        }
        const Planned partial = PartialPlan(config_, problem, chip_, request);
        Start(WeightMethod::Dequantise, partial.status);
        if (!partial.status) {
            return best_;
        }
        const Tiling& given = partial.plan.tiling;
        const GemmCoord shape = ResultShape(problem);
        const GemmCoord least = BaseAlignment(partial.plan, chip_.architecture);
        const uint32_t stepN = std::max(least.n, ColumnsAlignment());
        for (uint32_t m = least.m; m <= kLargestSide; m += least.m) {
            for (uint32_t n = stepN; n <= kLargestSide; n += stepN) {
                const GemmCoord base{FirstSet(given.base.m, m), FirstSet(given.base.n, n)};
                if ((m == least.m && n == stepN) || IsPromising(base, {least.m, stepN})) {
                    OfferDequantising(partial.plan, base.m, base.n, least.k);
                }
                if (given.base.n != 0 || n >= shape.n) {
                    break;
                }
            }
            if (given.base.m != 0 || m >= shape.m) {
                break;
            }
        }
        if (best_.status && std::isfinite(best_.estimatedMicroseconds)) {
            best_.status = Validate(config_, best_.plan, chip_);
        } else if (best_.status && team > 1) {
            best_.status = {chip_.architecture.abilities.groupPaths ? Rule::DirectTeams : Rule::Teams, {team}};
        }
        return best_;
    }

    /// It has a loop of its own, so the request and the config may fix nothing.
    KernelChoice Splitting() {
        const bool isOpen = config_.isDynamic && !request_.plan.switches && !request_.plan.schedule &&
                            !request_.plan.sharesA && request_.plan.team <= 1 &&
                            IsOpenButForCores(WithFixedSizes(request_.plan.tiling, config_));
        Start(WeightMethod::SplitActivations,
              FirstRefusal(
                  {ValidateSplitting(stored_, weights_.groupSize, chip_.architecture), {!isOpen, {Rule::TunedSplit}}}));
        if (!best_.status) {
            return best_;
        }
        const DataType type = stored_.b.type;
        Plan plan{stored_};
        plan.problem.a = {type};
        plan.problem.c = {DataType::F16};
        plan.problem.bias = DataType::None;
        plan.problem.quantisation = Quantisation::Scalar;
        plan.switches.unitFlag = plan.switches.partialOutput = plan.schedule.prefetches = true;
        const uint32_t stepN = std::max(stored_.b.transposed ? kFractalRows : BlockElements(type), ColumnsAlignment());
        for (uint32_t most = 1; most <= kMostTermRows; most *= 2) {
            const uint32_t rows = std::clamp(stored_.shape.m, 1U, most);
            for (uint32_t n = stepN; n <= kWidestSplitTile; n += stepN) {
                if (IsTight(n, stepN, ResultShape(stored_).n) &&
                    (n % kUsualSide == 0 || n >= ResultShape(stored_).n || n == stepN ||
                     MostTiles(stored_, {rows, n}) <= uint64_t{2} * chip_.cubeCores)) {
                    OfferSplitting(plan, rows, n);
                }
                if (n >= ResultShape(stored_).n) {
                    break;
                }
            }
            if (most >= stored_.shape.m) {
                break;
            }
        }
        return best_;
    }

private:
    static constexpr uint32_t kLargestSide = 512;
    static constexpr uint32_t kUsualSide = 128;
    static constexpr uint32_t kLargestTeam = 4;
    static constexpr uint32_t kWidestSplitTile = 1024;  ///< A row of so many int4 weights fills a line of L2.

    static bool IsOpenButForCores(const Tiling& t) {
#define CUBEKIT_OR(name, member) | t.member
        return (t.swizzle.offset CUBEKIT_TILING_SIZES(CUBEKIT_OR)) == 0 && t.iterateOrder == IterateOrder::UNDEF;
#undef CUBEKIT_OR
    }

    uint32_t ColumnsAlignment() const {
        return stored_.b.transposed ? 1 : ColumnAlignment(stored_.b, chip_.architecture);
    }

    void Start(WeightMethod method, const Status& status) {
        best_ = {status, stored_, {}, std::numeric_limits<double>::infinity(), method};
    }

    /// Whether no smaller side, by `step`, would make as few tiles.
    static bool IsTight(uint32_t side, uint32_t step, uint32_t extent) {
        return side <= step || CeilDiv(extent, side - step) != CeilDiv(extent, side) || side % kUsualSide == 0;
    }

    /// Spares the estimate most tiles: those that L0C cannot hold, and small ones where larger ones fill the cores.
    bool IsPromising(GemmCoord base, GemmCoord step) const {
        const GemmCoord shape = ResultShape(stored_);
        const Tiling given = WithFixedSizes(request_.plan.tiling, config_);
        const uint64_t bytes = uint64_t{base.m} * base.n * kAccumulatorBytes;
        const uint64_t room = chip_.architecture.capacity.l0c;
        const bool isLarge = 3 * bytes > 2 * room || base.n == kLargestSide || base.n >= shape.n;
        const bool isFixed = (given.base.m | given.base.n | given.single.m | given.single.n) != 0;
        return isFixed ||
               (bytes <= room && IsTight(base.m, step.m, shape.m) && IsTight(base.n, step.n, shape.n) &&
                (isLarge || base.n % kUsualSide == 0 || MostTiles(stored_, base) <= uint64_t{2} * chip_.cubeCores));
    }

    /// The longest block of K, among powers of two, of which L0 holds two.
    uint32_t LongestBlock(DataType type, uint32_t side, uint32_t least, uint32_t most) const {
        uint32_t k = most;
        while (k > least && 2 * BytesOf(type, uint64_t{side} * k) > chip_.architecture.capacity.l0b) {
            k /= 2;
        }
        return k;
    }

    void OfferDequantising(const Plan& partial, uint32_t m, uint32_t n, uint32_t leastK) {
        const Tiling& given = partial.tiling;
        const DataType type = partial.problem.a.type;
        const uint32_t blockK = FirstSet(given.base.k, LongestBlock(type, std::max(m, n), leastK, 256));
        const uint32_t wholeK = std::max(CeilDiv(stored_.shape.k, blockK), 1U);
        for (uint32_t depth = 64; depth <= 1024; depth *= 2) {
            Plan plan = partial;
            Tiling& t = plan.tiling;
            t.base = {m, n, blockK};
            if ((given.stepKb | given.depthB1) == 0) {
                t.stepKb = std::clamp(depth / blockK, 1U, wholeK);
            }
            if (IsUntuned(config_, request_.plan) && !request_.plan.schedule) {
                plan.schedule.prefetches = true;
                plan.schedule.prefetches = ValidateSchedule(plan, chip_.architecture).Ok();
            }
            if ((given.stepKa | given.depthA1) == 0 && !NeedsWholeK(Side::A, plan)) {
                // Long rows of A cost the fewest requests, so its panels take what two of B's leave of L1.
                const uint64_t room =
                    chip_.architecture.capacity.l1 / 2 - BytesOf(plan.problem.bias, BiasElements(plan.problem.bias, n));
                const uint64_t left = room - Min(room, BytesOf(type, uint64_t{n} * PanelDepth(t)));
                uint32_t depthOfA = std::min(4 * depth, 1024U);  // Its copy holds up those of B.
                while (depthOfA > blockK && BytesOf(type, uint64_t{m} * depthOfA) > left) {
                    depthOfA /= 2;
                }
                t.stepKa = std::clamp(depthOfA / blockK, 1U, wholeK);
            }
            t = FitBuffers(plan, chip_.architecture);
            if (plan.schedule.split == KSplit::Slices && given.single.k == 0) {
                t.single.k = AlignUp(CeilDiv(std::max(stored_.shape.k, 1U), 2), PanelDepth(t));
            }
            Offer(plan);
        }
    }

    void OfferSplitting(Plan plan, uint32_t rows, uint32_t n) {
        constexpr uint64_t kTermPanelBytes = 64 << 10;
        const DataType type = stored_.b.type;
        const uint32_t termRows = AlignUp(rows * TermsFor(type), kFractalRows);
        const uint32_t segment =
            FirstSet(weights_.groupSize, LongestBlock(type, std::max(termRows, n), kShortestSegment, kLongestSegment));
        const uint32_t wholeK = CeilDiv(stored_.shape.k, segment);
        const auto termStep = static_cast<uint32_t>(kTermPanelBytes / BytesOf(type, uint64_t{termRows} * segment));
        for (uint32_t depth = segment; depth <= 2048; depth *= 2) {
            Tiling& t = plan.tiling = {};
            t.single = {rows, n, 0};
            t.base = {termRows, n, segment};
            t.stepKb = std::min(depth / segment, wholeK);
            t.stepKa = std::clamp(termStep, 1U, wholeK);
            t = FitBuffers(plan, chip_.architecture);
            // The first panels are fetched ahead, so there must be two.
            if (t.depthB1 != t.stepKb && SegmentsInSlot(t) != 0) {
                Offer(plan);
            }
        }
    }

    /// Bands of rows, as tall as leaves half of L2 to the weights.
    Swizzle TeamOrder(const Plan& plan, uint32_t team) const {
        const uint64_t teamBytes =
            BytesOf(plan.problem.a.type, uint64_t{team} * plan.tiling.single.m * Max(stored_.shape.k, 1));
        const uint64_t teams =
            Min((uint64_t{chip_.l2MiB} << 19) / teamBytes, CeilDiv(stored_.shape.m, plan.tiling.single.m) / team);
        return {team * static_cast<uint32_t>(Max(teams, 1)), SwizzleDirection::Rows};
    }

    /// Tries the plan as it is, in teams, and with each split of K that the request allows.
    void Offer(Plan plan) {
        Tiling& t = plan.tiling;
        const bool mayShare = best_.method == WeightMethod::Dequantise && !chip_.architecture.abilities.groupPaths;
        const uint32_t given = request_.plan.team;
        for (uint32_t team = std::max(given, 2U); mayShare && team <= FirstSet(given, kLargestTeam); ++team) {
            if (CeilDiv(stored_.shape.m, t.single.m) % team != 0) {
                continue;
            }
            // Teams are bound by their cube cores' loads, which are faster where they do not ask for one line at once.
            Plan shared = plan;
            shared.switches.kReorder =
                plan.switches.kReorder || (config_.isDynamic && IsUntuned(config_, request_.plan));
            shared.tiling.swizzle = t.swizzle.offset != 0 ? t.swizzle : TeamOrder(plan, team);
            Keep(shared, team);
        }
        if (given > 1) {
            return;
        }
        t.swizzle = t.swizzle.offset != 0 ? t.swizzle : UsualOrder(plan, chip_);
        Keep(plan);
        const bool maySum = best_.method == WeightMethod::SplitActivations || MaySplit(plan.problem);
        if (!IsUntuned(config_, request_.plan) || request_.plan.schedule || !maySum || stored_.c.format != Format::Nd) {
            return;
        }
        plan.schedule.split = KSplit::Stream;
        Keep(plan);
        const uint64_t slices =
            FirstSet(request_.plan.tiling.cores, chip_.cubeCores) / Max(MostTiles(plan.problem, t.single), 1);
        if (slices > 1) {
            plan.schedule.split = KSplit::Slices;
            t.single.k = AlignUp(CeilDiv(Max(stored_.shape.k, 1), static_cast<uint32_t>(slices)),
                                 std::max(t.base.k, kShortestSegment));
            Keep(plan);
        }
    }

    /// Keeps the fastest that is valid. If none is, the first refusal stays.
    void Keep(Plan plan, uint32_t team = 1) {
        const bool isSplitting = best_.method == WeightMethod::SplitActivations;
        const uint32_t cores = request_.plan.tiling.cores;
        plan.tiling.cores = 1;
        Status status = FirstRefusal({ValidateTiling(plan, chip_.architecture),
                                      {cores > chip_.cubeCores, {Rule::Cores, {cores, chip_.cubeCores}}}});
        if (status && !isSplitting) {
            status = ValidateStreaming(plan, stored_.b, weights_.groupSize, chip_.architecture);
        }
        if (!status) {
            best_.status = best_.status && std::isinf(best_.estimatedMicroseconds) ? status : best_.status;
            return;
        }
        plan.tiling.cores = FirstSet(cores, UsefulCores(plan, chip_.cubeCores));
        plan.tiling.cores -= cores == 0 && plan.tiling.cores > team ? plan.tiling.cores % team : 0;
        if (!ValidateTeams(plan, team, chip_.architecture)) {
            return;
        }
        const WeightEstimate estimate(stored_, weights_, plan, request_.hasGraph, chip_);
        const double time = isSplitting                               ? estimate.SplittingMicroseconds()
                            : chip_.architecture.abilities.groupPaths ? estimate.DirectMicroseconds()
                                                                      : estimate.DequantisingMicroseconds(team);
        const KernelChoice candidate{{}, stored_, plan, time, best_.method, team};
        if (time < best_.estimatedMicroseconds && (!allows_ || allows_(candidate))) {
            best_ = candidate;
        }
    }

    const MatmulConfig& config_;
    const Problem& stored_;
    const WeightScales& weights_;
    const Chip& chip_;
    const KernelRequest& request_;
    const WeightFilter& allows_;
    KernelChoice best_;
};

/// `type` is what the cube cores multiply if they dequantise. If the filter allows none, the estimate is infinite.
template <int = 0>
KernelChoice ChooseForWeights(const MatmulConfig& config, const Problem& stored, const WeightScales& weights,
                              DataType type, const Chip& chip, const KernelRequest& request, WeightMethod method,
                              const WeightFilter& allows) {
    const Nd2Nz nd2nz = request.nd2nz;
    const Status status =
        FirstRefusal({ValidateWeights(stored, weights, chip.architecture),
                      {method > WeightMethod::SplitActivations, {Rule::WeightMethod, {}, Field::weightMethod}},
                      {nd2nz != Nd2Nz::Auto && nd2nz != Nd2Nz::None, {Rule::WeightMethod, {}, Field::nd2nz}}});
    if (!status) {
        return {status};
    }
    WeightSearch search(config, stored, weights, chip, request, allows);
    // Its rules on the result and the bias hold under both methods.
    const KernelChoice dequantising = search.Dequantising(type);
    if (!dequantising.status || method == WeightMethod::Dequantise) {
        return dequantising;
    }
    const KernelChoice splitting = search.Splitting();
    const bool isFaster = splitting.status && splitting.estimatedMicroseconds < dequantising.estimatedMicroseconds;
    return isFaster || method == WeightMethod::SplitActivations ? splitting : dequantising;
}
CUBEKIT_BUILT_ONCE(ChooseForWeights);

/// Scales make the weights floating, so int8 activations are widened to half, which holds them exactly.
constexpr DataType ScaledInputOf(DataType activations) { return IsFloating(activations) ? activations : DataType::F16; }

}  // namespace detail

/// What Gemm chooses for Dequantised weights. With a graph, `stored.c` stands for its outputs.
inline KernelChoice ChooseWeightKernel(const MatmulConfig& config, const Problem& stored, const WeightScales& weights,
                                       const Chip& chip, const KernelRequest& request = {},
                                       WeightMethod method = WeightMethod::Auto) {
    return detail::ChooseForWeights(config, stored, weights, detail::ScaledInputOf(stored.a.type), chip, request,
                                    method, nullptr);
}

}  // namespace cubekit
