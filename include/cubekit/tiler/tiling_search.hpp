// Fills in the sizes that a request leaves open. It weighs a fixed list of base blocks by their estimated times.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "cubekit/config/validator.hpp"
#include "cubekit/tiler/block_shortlist.hpp"
#include "cubekit/tiler/estimate.hpp"
#include "cubekit/tiler/plan_completer.hpp"

namespace cubekit::detail {

/// The parts of a schedule that the search may choose.
struct Freedom {
    bool splits = false;
    bool keepsResident = false;
    bool storesByVector = false;
    bool choosesPrefetch = false;
    bool choosesSwitches = false;  ///< The template and K reorder.
};

struct Candidate {
    Plan plan;
    double microseconds = std::numeric_limits<double>::infinity();
};

class TilingSearch {
public:
    /// `stored` is the request's problem before any conversion.
    TilingSearch(const Problem& stored, const Plan& request, bool hasGraph, Freedom freedom, const Chip& chip)
        : stored_(stored),
          request_(request),
          chip_(chip),
          timing_(TimingOf(chip)),
          hasGraph_(hasGraph),
          freedom_(freedom),
          completer_(request, chip) {}

    /// If nothing fits, the plan is the smallest, for the validator to name the rule.
    Candidate Run() {
        const BlockShortlist blocks(request_, chip_, timing_,
                                    freedom_.splits || request_.schedule.split != KSplit::None,
                                    freedom_.keepsResident || request_.schedule.resident != Resident::None);
        const auto tryBlock = [this](uint32_t baseM, uint32_t baseN) { Try(baseM, baseN); };
        blocks.ForEachListed(tryBlock);
        if (std::isinf(FastestFinalist())) {
            blocks.ForEach(tryBlock);
        }
        Candidate best{request_};
        best.plan.tiling = SmallestCompletion(request_, chip_.architecture);
        const double limit = kMostGainOfRefining * FastestFinalist();
        for (auto& kind : finalists_) {
            for (Candidate& candidate : kind) {
                if (candidate.microseconds < limit) {
                    Refine(candidate);
                    KeepFaster(kind[0], candidate);
                }
            }
        }
        const double closeLimit = kMostGainOfBlocks * FastestFinalist();
        for (auto& kind : finalists_) {
            if (kind[0].microseconds < closeLimit) {
                OfferBlocks(kind[0], blocks);
                KeepFaster(best, kind[0]);
            }
        }
        if (std::isfinite(best.microseconds)) {
            Refine(best);
            OfferNorm(best);
        }
        return best;
    }

private:
    static constexpr uint32_t kKinds = 4;      ///< Whole tiles with no resident operand, with A or with B; and a split.
    static constexpr uint32_t kFinalists = 2;  ///< Of each kind.
    static constexpr double kMostGainOfRefining = 1.3;
    static constexpr double kMostGainOfBlocks = 1.15;

    static void KeepFaster(Candidate& best, const Candidate& other) {
        if (other.microseconds < best.microseconds) {
            best = other;
        }
    }

    void Try(uint32_t baseM, uint32_t baseN) {
        if (uint64_t{baseM} * baseN * kAccumulatorBytes > chip_.architecture.capacity.l0c) {
            return;
        }
        const Storage& c = stored_.c;
        Plan start = request_;
        const bool hasRaggedRows = BytesOf(c.type, PitchOf(c, stored_.shape.m, stored_.shape.n)) % kBlockBytes != 0;
        start.schedule.vectorStores = freedom_.storesByVector ? hasRaggedRows : start.schedule.vectorStores;
        const std::optional<Plan> plan = completer_.Complete(start, baseM, baseN);
        if (!plan) {
            return;
        }
        Candidate best;
        Offer(best, *plan);
        if (freedom_.storesByVector && chip_.architecture.abilities.groupPaths && plan->tiling.dbL0C == 1) {
            Plan direct = *plan;  // The one accumulator is free sooner if it goes to UB.
            direct.schedule.vectorStores = true;
            Offer(best, direct);
        }
        OfferWholeRows(best, *plan);
        OfferLongPanels(best, *plan);
        Nominate(best);
        Candidate split;
        OfferStream(split, *plan);
        OfferSlices(split, *plan);
        for (const Resident side : {Resident::A, Resident::B}) {
            Plan request = start;
            request.schedule.resident = side;
            const uint64_t kept = BytesOf(request.problem.a.type,
                                          uint64_t{side == Resident::A ? baseM : baseN} * request.problem.shape.k);
            const bool isReadOnce = side == Resident::B && DecodesWithExperts(request.problem);
            if (freedom_.keepsResident && !isReadOnce && kept < chip_.architecture.capacity.l1) {
                if (const std::optional<Plan> keeping = completer_.Complete(request, baseM, baseN)) {
                    Candidate keeps{*keeping};
                    Offer(keeps, *keeping);
                    OfferWholeRows(keeps, *keeping);
                    OfferLongPanels(keeps, *keeping);
                    OfferStream(split, keeps.plan);
                    Nominate(keeps);
                }
            }
        }
        Nominate(split);
    }

    /// Kinds of schedule gain unequally from their panels and their order, so each kind has finalists of its own.
    void Nominate(Candidate candidate) {
        const Schedule& schedule = candidate.plan.schedule;
        const uint32_t kind = schedule.split != KSplit::None ? kKinds - 1 : static_cast<uint32_t>(schedule.resident);
        for (Candidate& listed : finalists_[kind]) {
            if (candidate.microseconds < listed.microseconds) {
                std::swap(candidate, listed);
            }
        }
    }

    double FastestFinalist() const {
        double fastest = Candidate{}.microseconds;
        for (const auto& kind : finalists_) {
            fastest = std::min(fastest, kind[0].microseconds);
        }
        return fastest;
    }

    /// Keeps the faster. `plan` is valid but for its cores, which this sets.
    void Offer(Candidate& best, Plan plan) const {
        plan.tiling.cores = FirstSet(request_.tiling.cores, UsefulCores(plan, chip_.cubeCores));
        const double microseconds = Estimate(stored_, plan, hasGraph_, chip_, timing_).Microseconds();
        if (microseconds < best.microseconds) {
            best = {plan, microseconds};
        }
    }

    /// For a plan whose panels have changed.
    void OfferIfValid(Candidate& best, Plan plan) const {
        plan.tiling.scaleSpans = request_.tiling.scaleSpans;
        plan.tiling = FitScales(plan, chip_.architecture);
        if (ValidateTiling(plan, chip_.architecture)) {
            Offer(best, plan);
        }
    }

    uint64_t Cores() const { return FirstSet(request_.tiling.cores, chip_.cubeCores); }

    /// After many rounds, one that is not full costs little.
    bool MayFillLastRound(const Plan& plan) const { return MostTiles(plan.problem, plan.tiling.single) < 16 * Cores(); }

    void OfferStream(Candidate& best, Plan plan) const {
        if (freedom_.splits && MayFillLastRound(plan)) {
            plan.schedule.split = KSplit::Stream;
            // Groups along M aside, the host knows whether any tile would be split.
            const uint32_t cores = FirstSet(request_.tiling.cores, UsefulCores(plan, chip_.cubeCores));
            const bool leavesTiles = plan.problem.groups.kind == Grouping::AlongM ||
                                     MostTiles(plan.problem, plan.tiling.single) % cores != 0;
            if (leavesTiles && StretchCount(plan.problem, plan.tiling, KSplit::Stream) > 1) {
                Offer(best, plan);
            }
        }
    }

    /// A panel with all of K is one run of a dense operand, and so is read at full rate however its rows are aligned.
    void OfferWholeRows(Candidate& best, const Plan& start) const {
        const auto isOpen = [&](Side side) {
            const OperandTiling given = TilingOf(side, request_);
            return (given.stepK | given.depth) == 0 && !IsKept(side, start);
        };
        const auto gains = [&](Side side) {
            return isOpen(side) && TilingOf(side, start).isKInner && HasSlowRows(side, start.problem);
        };
        const auto withWholeK = [](Side side, Plan plan) {
            Tiling& t = plan.tiling;
            const uint32_t blocks = CeilDiv(std::max(plan.problem.shape.k, 1U), t.base.k);
            (side == Side::A ? t.stepKa : t.stepKb) = blocks;
            (side == Side::A ? t.depthA1 : t.depthB1) = 2 * (side == Side::A ? t.stepM : t.stepN) * blocks;
            return plan;
        };
        for (const Side side : {Side::A, Side::B}) {
            if (gains(side)) {
                OfferIfValid(best, withWholeK(side, start));
            }
        }
        // Short panels of one operand would each wait behind a long one of the other.
        if ((gains(Side::A) || gains(Side::B)) && isOpen(Side::A) && isOpen(Side::B)) {
            OfferIfValid(best, withWholeK(Side::A, withWholeK(Side::B, start)));
        }
    }

    /// As many slices as fill the cores once or twice, or half of them, since each core takes time to start.
    void OfferSlices(Candidate& best, Plan plan) const {
        const uint64_t cores = Cores();
        const uint64_t tiles = std::max<uint64_t>(MostTiles(plan.problem, plan.tiling.single), 1);
        const bool areSlicesOpen =
            request_.schedule.split == KSplit::Slices ? request_.tiling.single.k == 0 : freedom_.splits;
        plan.schedule.split = KSplit::Slices;
        for (const uint64_t tasks : {cores, 2 * cores, cores / 2}) {
            if (const auto slices = static_cast<uint32_t>(tasks / tiles);
                areSlicesOpen && slices > CeilDiv(tasks, cores)) {
                OfferSliced(best, plan, slices);
            }
        }
    }

    /// Unless it is asked for, a split that leaves K whole is of no use.
    void OfferSliced(Candidate& best, Plan plan, uint32_t slices) const {
        plan.tiling.single.k = SliceLength(plan, slices);
        if (plan.tiling.single.k < plan.problem.shape.k || request_.schedule.split == KSplit::Slices) {
            Offer(best, plan);
        }
    }

    /// Calls `visit(plan)` for each other length that the operand's panels may have, whether or not it fits.
    template <class Visit>
    void ForEachPanel(Side side, const Plan& start, const Visit& visit) const {
        const Tiling& given = request_.tiling;
        const bool isA = side == Side::A;
        const OperandTiling sizes = TilingOf(side, start);
        const bool isOpen =
            (isA ? given.stepKa | given.depthA1 : given.stepKb | given.depthB1) == 0 && !NeedsWholeK(side, start);
        const uint32_t wholeK = CeilDiv(start.tiling.single.k, start.tiling.base.k);
        const bool hasOneTile =
            start.tiling.single.m <= start.tiling.base.m && start.tiling.single.n <= start.tiling.base.n;
        for (uint32_t step = std::max(sizes.stepK / 8, 1U);
             isOpen && hasOneTile && step < 2 * wholeK && step <= 8 * sizes.stepK; step *= 2) {
            Plan plan = start;
            (isA ? plan.tiling.stepKa : plan.tiling.stepKb) = std::min(step, wholeK);
            (isA ? plan.tiling.depthA1 : plan.tiling.depthB1) =
                sizes.L1Slots() * sizes.stepOuter * std::min(step, wholeK);
            if (step != sizes.stepK) {
                visit(plan);
            }
        }
    }

    /// The panels of a narrow tile hold so few bytes that they wait for their latency.
    void OfferLongPanels(Candidate& best, const Plan& start) const {
        constexpr uint64_t kShortBytes = 32 << 10;
        Plan plan = start;
        bool hasGrown = false;
        for (const Side side : {Side::A, Side::B}) {
            const Plan before = plan;
            ForEachPanel(side, before, [&](const Plan& longer) {
                const OperandTiling sizes = TilingOf(side, longer);
                if (sizes.stepK > TilingOf(side, plan).stepK && sizes.PanelBytes() <= 2 * kShortBytes &&
                    BufferUse(longer, chip_.architecture).l1 <= chip_.architecture.capacity.l1) {
                    plan = longer;
                    hasGrown = true;
                }
            });
        }
        if (hasGrown) {
            OfferIfValid(best, plan);
        }
    }

    /// The shortlist's formula is rough, above all for short kernels. So the best schedule is also weighed with the
    /// other blocks, but for much smaller ones.
    void OfferBlocks(Candidate& best, const BlockShortlist& blocks) const {
        const GemmCoord base = best.plan.tiling.base;
        Plan request = request_;
        request.switches = best.plan.switches;
        request.schedule = best.plan.schedule;
        Candidate other;
        blocks.ForEachTight([&](uint32_t baseM, uint32_t baseN) {
            const uint64_t area = uint64_t{baseM} * baseN;
            if (4 * area < uint64_t{base.m} * base.n || area > uint64_t{4} * base.m * base.n ||
                area * kAccumulatorBytes > chip_.architecture.capacity.l0c) {
                return;
            }
            if (const std::optional<Plan> plan = completer_.Complete(request, baseM, baseN)) {
                if (request.schedule.split == KSplit::Slices) {
                    OfferSlices(other, *plan);
                } else {
                    Offer(other, *plan);
                    OfferWholeRows(other, *plan);
                }
            }
        });
        const bool isNew = other.plan.tiling.base.m != base.m || other.plan.tiling.base.n != base.n;
        if (isNew && other.microseconds < kMostGainOfRefining * best.microseconds) {
            Refine(other);
            KeepFaster(best, other);
        }
    }

    /// Its first Mmad starts sooner, which counts in a short kernel.
    void OfferNorm(Candidate& best) const {
        Plan plan = best.plan;
        plan.switches.kind = MatmulTemplate::Norm;
        plan.switches.kReorder = plan.schedule.prefetches = false;
        if (freedom_.choosesSwitches && !plan.problem.IsScaled()) {
            OfferIfValid(best, plan);
        }
    }

    /// Where K has few blocks, a short last one leaves the cube unit waiting for L0.
    void OfferEvenBlocks(Candidate& best) const {
        constexpr uint32_t kFewBlocks = 8;
        Plan plan = best.plan;
        Tiling& t = plan.tiling;
        const uint32_t k = plan.problem.shape.k;
        const uint32_t blocks = CeilDiv(k, t.base.k);
        if (request_.tiling.base.k == 0 && plan.schedule.split == KSplit::None && blocks > 1 && blocks <= kFewBlocks) {
            t.base.k = AlignUp(CeilDiv(k, blocks), BaseAlignment(plan, chip_.architecture).k);
            OfferIfValid(best, plan);
        }
    }

    void OfferSplits(Candidate& best) const {
        Plan plan = best.plan;
        plan.schedule.split = KSplit::None;
        plan.tiling.single.k = plan.problem.shape.k;
        if (freedom_.splits) {
            Candidate whole;
            Offer(whole, plan);
            best = whole.microseconds <= best.microseconds ? whole : best;
            OfferStream(best, plan);
            if (plan.schedule.resident == Resident::None) {
                OfferSlices(best, plan);
                plan.schedule.split = KSplit::Slices;
                for (uint32_t slices = 2; slices <= 4 && MayFillLastRound(plan); ++slices) {
                    OfferSliced(best, plan, slices);
                }
            }
        }
    }

    void OfferOrders(Candidate& best) const {
        if (request_.tiling.swizzle.offset != 0 || best.plan.schedule.resident != Resident::None) {
            return;
        }
        Plan plan = best.plan;
        const GemmCoord shape = ResultShape(plan.problem);
        const uint32_t rows = CeilDiv(shape.m, plan.tiling.single.m);
        const uint32_t columns = CeilDiv(shape.n, plan.tiling.single.n);
        for (const SwizzleDirection direction : {SwizzleDirection::Rows, SwizzleDirection::Columns}) {
            const uint32_t lanes = direction == SwizzleDirection::Rows ? rows : columns;
            for (const uint32_t offset : {1, 3, 6, 16}) {
                if (offset < lanes && rows > 1 && columns > 1) {
                    plan.tiling.swizzle = {offset, direction};
                    Offer(best, plan);
                }
            }
        }
    }

    /// One pass over what is still open: the panels' lengths, the order of K and of the tiles, and who stores.
    void Refine(Candidate& best) const {
        // The estimate cannot tell so small a gain from a loss, and panels of the usual length are the safer.
        constexpr double kLeastGain = 0.006;
        const auto offer = [&](const Plan& plan) {
            Candidate other;
            OfferIfValid(other, plan);
            if (other.microseconds < (1 - kLeastGain) * best.microseconds) {
                best = other;
            }
        };
        ForEachPanel(Side::A, Plan(best.plan), offer);
        ForEachPanel(Side::B, Plan(best.plan), [&](const Plan& plan) {
            offer(plan);
            // Unequal panels lose, so one length alone may not gain.
            ForEachPanel(Side::A, plan, [&](const Plan& both) {
                if (both.tiling.stepKa == both.tiling.stepKb) {
                    offer(both);
                }
            });
        });
        if (freedom_.choosesSwitches) {
            Plan plan = best.plan;
            plan.switches.kReorder = !plan.switches.kReorder;
            Offer(best, plan);
        }
        OfferEvenBlocks(best);
        OfferSplits(best);
        OfferOrders(best);
        if (freedom_.choosesPrefetch) {
            Plan plan = best.plan;
            plan.schedule.prefetches = !plan.schedule.prefetches;
            Offer(best, plan);
        }
        if (freedom_.storesByVector) {
            Plan plan = best.plan;
            plan.schedule.vectorStores = !plan.schedule.vectorStores;
            Offer(best, plan);
        }
    }

    const Problem& stored_;
    const Plan& request_;
    const Chip& chip_;
    ChipTiming timing_;
    bool hasGraph_;
    Freedom freedom_;
    PlanCompleter completer_;
    Candidate finalists_[kKinds][kFinalists];
};

}  // namespace cubekit::detail
