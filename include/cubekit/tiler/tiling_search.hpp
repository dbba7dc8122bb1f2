// Fills in the sizes that a request leaves open. It weighs a fixed list of base blocks by their estimated times.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "cubekit/config/validator.hpp"
#include "cubekit/tiler/estimate.hpp"

namespace cubekit::detail {

/// The parts of a schedule that the search may choose.
struct Freedom {
    bool splits = false;
    bool keepsResident = false;
    bool storesByVector = false;
    bool keepsOrder = false;  ///< It may turn K reorder off.
};

struct Candidate {
    Plan plan;
    double microseconds = std::numeric_limits<double>::infinity();
};

/// A band keeps its rows of one operand in L2 while the other streams past. So where the operands outgrow L2, a
/// band is as wide as half of L2 allows, and the other operand comes from HBM as seldom as it can.
inline Swizzle UsualOrder(const Plan& plan, const Chip& chip) {
    const uint32_t usualBand = IsTunedFinely(chip) ? 4 : 3;  // It divides the numbers of cores that those chips have.
    const GemmCoord shape = plan.problem.shape;
    if (plan.schedule.resident != Resident::None) {
        return {1, plan.schedule.resident == Resident::A ? SwizzleDirection::Rows : SwizzleDirection::Columns};
    }
    const double room = chip.l2MiB * 1048576.0 / 2;
    const double lineBytes = shape.k * (BitsOf(plan.problem.a.type) / 8.0);
    const bool byRows = shape.m > shape.n;
    const double streamed = lineBytes * (byRows ? shape.n : shape.m);
    // Otherwise the shorter operand stays in L2 as a whole.
    const double task = byRows ? plan.tiling.single.m : plan.tiling.single.n;
    const double tasks = std::ceil((byRows ? shape.m : shape.n) / task);
    const double band = streamed <= room ? usualBand : std::ceil(tasks / std::ceil(tasks * task * lineBytes / room));
    return {std::max(static_cast<uint32_t>(band), usualBand),
            byRows ? SwizzleDirection::Rows : SwizzleDirection::Columns};
}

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
          alignment_(BaseAlignment(request, chip.architecture)) {}

    /// If nothing fits, the plan is the smallest, for the validator to name the rule.
    Candidate Run() {
        const BlockShortlist blocks(request_, chip_, timing_,
                                    freedom_.splits || request_.schedule.split != KSplit::None,
                                    freedom_.keepsResident || request_.schedule.resident != Resident::None);
        const auto tryBlock = [this](uint32_t baseM, uint32_t baseN) { Try(baseM, baseN); };
        blocks.ForEachListed(tryBlock);
        if (finalists_[0].microseconds == Candidate{}.microseconds) {
            blocks.ForEach(tryBlock);
        }
        Candidate best{request_};
        best.plan.tiling = SmallestCompletion(request_, chip_.architecture);
        for (Candidate& candidate : finalists_) {
            if (candidate.microseconds < Candidate{}.microseconds) {
                Refine(candidate);
                best = candidate.microseconds < best.microseconds ? candidate : best;
            }
        }
        return best;
    }

private:
    static constexpr uint32_t kLargestBaseKBytes = 1024;
    static constexpr uint32_t kFinalists = 4;

    void Try(uint32_t baseM, uint32_t baseN) {
        if (uint64_t{baseM} * baseN * kAccumulatorBytes > chip_.architecture.capacity.l0c) {
            return;
        }
        const Storage& c = stored_.c;
        Plan start = request_;
        const bool hasRaggedRows = BytesOf(c.type, PitchOf(c, stored_.shape.m, stored_.shape.n)) % kBlockBytes != 0;
        start.schedule.vectorStores = freedom_.storesByVector ? hasRaggedRows : start.schedule.vectorStores;
        const std::optional<Plan> plan = Complete(start, baseM, baseN);
        if (!plan) {
            return;
        }
        Candidate best;
        Offer(best, *plan);
        OfferStream(best, *plan);
        if (freedom_.storesByVector && IsTunedFinely(chip_) && plan->tiling.dbL0C == 1) {
            Plan direct = *plan;  // The one accumulator is free sooner if it goes to UB.
            direct.schedule.vectorStores = true;
            Offer(best, direct);
        }
        OfferSlices(best, *plan);
        OfferWholeRows(best, *plan);
        for (const Resident side : {Resident::A, Resident::B}) {
            Plan request = start;
            request.schedule.resident = side;
            const uint64_t kept = BytesOf(request.problem.a.type,
                                          uint64_t{side == Resident::A ? baseM : baseN} * request.problem.shape.k);
            const bool isReadOnce = side == Resident::B && DecodesWithExperts(request.problem);
            if (freedom_.keepsResident && !isReadOnce && kept < chip_.architecture.capacity.l1) {
                if (const std::optional<Plan> keeping = Complete(request, baseM, baseN)) {
                    Offer(best, *keeping);
                    OfferStream(best, *keeping);
                }
            }
        }
        for (Candidate& listed : finalists_) {
            if (best.microseconds < listed.microseconds) {
                std::swap(best, listed);
            }
        }
    }

    /// Keeps the faster. `plan` is valid but for its cores, which this sets.
    void Offer(Candidate& best, Plan plan) const {
        plan.tiling.cores = FirstSet(request_.tiling.cores, UsefulCores(plan, chip_.cubeCores));
        const double microseconds = Estimate(stored_, plan, hasGraph_, chip_, timing_).Microseconds();
        if (microseconds < best.microseconds) {
            best = {plan, microseconds};
        }
    }

    uint64_t Cores() const { return FirstSet(request_.tiling.cores, chip_.cubeCores); }

    void OfferStream(Candidate& best, Plan plan) const {
        if (freedom_.splits && MostTiles(plan.problem, plan.tiling.single) < 16 * Cores()) {
            plan.schedule.split = KSplit::Stream;
            Offer(best, plan);
        }
    }

    /// A panel with all of K is one run of a dense B, and so is read at full rate however its rows are aligned.
    void OfferWholeRows(Candidate& best, Plan plan) const {
        const Tiling& given = request_.tiling;
        Tiling& t = plan.tiling;
        if ((given.stepKb | given.depthB1) == 0 && plan.problem.b.transposed && HasSlowRows(Side::B, plan.problem)) {
            t.stepKb = CeilDiv(std::max(plan.problem.shape.k, 1U), t.base.k);
            t.depthB1 = 2 * t.stepN * t.stepKb;
            if ((given.stepKa | given.depthA1) == 0) {  // Short panels of A would each wait behind a long one of B.
                t.stepKa = t.stepKb;
                t.depthA1 = 2 * t.stepM * t.stepKa;
            }
            if (ValidateTiling(plan, chip_.architecture)) {
                Offer(best, plan);
            }
        }
    }

    /// As many slices as fill the cores once, or twice.
    void OfferSlices(Candidate& best, Plan plan) const {
        const uint64_t cores = Cores();
        const uint64_t tiles = std::max<uint64_t>(MostTiles(plan.problem, plan.tiling.single), 1);
        const bool areSlicesOpen =
            request_.schedule.split == KSplit::Slices ? request_.tiling.single.k == 0 : freedom_.splits;
        plan.schedule.split = KSplit::Slices;
        for (uint64_t rounds = 1; areSlicesOpen && rounds <= 2; ++rounds) {
            if (const auto slices = static_cast<uint32_t>(rounds * cores / tiles); slices > rounds) {
                plan.tiling.single.k = SliceLength(plan, slices);
                Offer(best, plan);
            }
        }
    }

    /// Long slices start at a line of L2.
    static uint32_t SliceLength(const Plan& plan, uint32_t slices) {
        const uint32_t length = CeilDiv(std::max(plan.problem.shape.k, 1U), slices);
        const uint32_t line = AlignUp(kL2LineBytes * 8 / BitsOf(plan.problem.a.type), plan.tiling.base.k);
        return AlignUp(length, length > line ? line : plan.tiling.base.k);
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
        for (uint32_t step = std::max(sizes.stepK / 4, 1U);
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

    /// One pass over what is still open: the order of K, the panels' lengths, and who stores.
    void Refine(Candidate& best) const {
        const auto offer = [&](Plan plan) {
            plan.tiling.scaleSpans = request_.tiling.scaleSpans;
            plan.tiling = FitScales(plan, chip_.architecture);
            if (ValidateTiling(plan, chip_.architecture)) {
                Offer(best, plan);
            }
        };
        if (freedom_.keepsOrder) {
            Plan plan = best.plan;
            plan.switches.kReorder = false;
            Offer(best, plan);
        }
        ForEachPanel(Side::B, Plan(best.plan), [&](const Plan& plan) {
            offer(plan);
            if (IsTunedFinely(chip_)) {  // Unequal panels lose, so one length alone may not gain.
                ForEachPanel(Side::A, plan, offer);
            }
        });
        ForEachPanel(Side::A, Plan(best.plan), offer);
        if (freedom_.storesByVector) {
            Plan plan = best.plan;
            plan.schedule.vectorStores = !plan.schedule.vectorStores;
            Offer(best, plan);
        }
    }

    /// The longest baseK that leaves room for double buffers, or else for single ones.
    std::optional<Plan> Complete(const Plan& request, uint32_t baseM, uint32_t baseN) const {
        const DataType type = request.problem.a.type;
        const uint32_t parts =
            request.schedule.split != KSplit::None ? 2 : 1;  // A split that is asked for must happen.
        const uint32_t wholeK = AlignUp(CeilDiv(std::max(request.problem.shape.k, 1U), parts), alignment_.k);
        const bool isL0Open = (request.tiling.base.k | request.tiling.dbL0A | request.tiling.dbL0B) == 0;
        for (const bool wantsDouble : {true, false}) {
            for (uint32_t limitK = kLargestBaseKBytes * 8 / BitsOf(type); limitK >= alignment_.k; limitK /= 2) {
                const uint32_t baseK = FirstSet(request.tiling.base.k, std::min(limitK, wholeK));
                if (wantsDouble && isL0Open &&
                    2 * BytesOf(type, uint64_t{std::max(baseM, baseN)} * baseK) > chip_.architecture.capacity.l0a) {
                    continue;
                }
                const Plan plan = Fill(request, {baseM, baseN, baseK});
                if ((!wantsDouble || (IsDoubled(Side::A, plan) && IsDoubled(Side::B, plan))) &&
                    ValidateTiling(plan, chip_.architecture)) {
                    return plan;
                }
                if (request.tiling.base.k != 0) {
                    break;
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
               (given.depth != 0 || chosen.L1Slots() != 1 || IsKept(side, plan));
    }

    Plan Fill(Plan plan, GemmCoord base) const {
        Tiling& t = plan.tiling;
        const bool areSlicesOpen = plan.schedule.split == KSplit::Slices && t.single.k == 0;
        t.base = base;
        t = FitBuffers(plan, chip_.architecture);
        t.single.k = areSlicesOpen ? SliceLength(plan, 2) : t.single.k;
        t.cores = FirstSet(t.cores, 1);
        t.swizzle = t.swizzle.offset != 0 ? t.swizzle : UsualOrder(plan, chip_);
        return plan;
    }

    const Problem& stored_;
    const Plan& request_;
    const Chip& chip_;
    ChipTiming timing_;
    bool hasGraph_;
    Freedom freedom_;
    GemmCoord alignment_;
    Candidate finalists_[kFinalists];
};

}  // namespace cubekit::detail
