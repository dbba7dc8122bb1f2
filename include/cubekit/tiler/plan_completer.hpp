// The usual plan around a base block's M and N: its K, its panels and the order of its tiles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "cubekit/config/validator.hpp"
#include "cubekit/tiler/rates.hpp"

namespace cubekit::detail {

/// A band keeps its rows of one operand in L2 while the other streams past. So where the operands outgrow L2, a
/// band is as wide as half of L2 allows, and the other operand comes from HBM as seldom as it can.
inline Swizzle UsualOrder(const Plan& plan, const Chip& chip) {
    constexpr uint32_t kUsualBand = 4;  // It divides the number of cores of nearly every chip.
    const GemmCoord shape = plan.problem.shape;
    if (plan.schedule.resident != Resident::None) {
        return {1, plan.schedule.resident == Resident::A ? SwizzleDirection::Rows : SwizzleDirection::Columns};
    }
    const double room = kUsableShareOfL2 * chip.l2MiB * 1048576.0 / 2;
    const double lineBytes = shape.k * (BitsOf(plan.problem.a.type) / 8.0);
    const bool byRows = shape.m > shape.n;
    const double streamed = lineBytes * (byRows ? shape.n : shape.m);
    // Otherwise the shorter operand stays in L2 as a whole.
    const double task = byRows ? plan.tiling.single.m : plan.tiling.single.n;
    const double tasks = std::ceil((byRows ? shape.m : shape.n) / task);
    const double band = streamed <= room ? kUsualBand : std::ceil(tasks / std::ceil(tasks * task * lineBytes / room));
    return {std::max(static_cast<uint32_t>(band), kUsualBand),
            byRows ? SwizzleDirection::Rows : SwizzleDirection::Columns};
}

/// Long slices start at a line of L2.
inline uint32_t SliceLength(const Plan& plan, uint32_t slices) {
    const uint32_t length = CeilDiv(std::max(plan.problem.shape.k, 1U), slices);
    const uint32_t line = AlignUp(kL2LineBytes * 8 / BitsOf(plan.problem.a.type), plan.tiling.base.k);
    return AlignUp(length, length > line ? line : plan.tiling.base.k);
}

class PlanCompleter {
public:
    /// What `request` fixes is kept.
    PlanCompleter(const Plan& request, const Chip& chip)
        : request_(request), chip_(chip), alignment_(BaseAlignment(request, chip.architecture)) {}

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

private:
    static constexpr uint32_t kLargestBaseKBytes = 1024;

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

    const Plan& request_;
    const Chip& chip_;
    GemmCoord alignment_;
};

}  // namespace cubekit::detail
