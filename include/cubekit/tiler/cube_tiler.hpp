// Makes a TCubeTiling for the Matmul object. The vendor's matmul_tiling classes are setters over this.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cubekit/config/cube_tiling.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/tiler/core_split.hpp"
#include "cubekit/tiler/tiling_search.hpp"

namespace cubekit {

/// Sizes of 0 are left to the tiler.
struct CubeTilingRequest {
    Problem problem{};  ///< The work to divide.
    Switches switches{};
    Architecture architecture = DefaultArch::kValue;  ///< With the room that the object may use.
    uint32_t cores = 1;
    bool splitsK = false;
    bool keepsNineBlocks = false;  ///< For NBuffer33MatmulPolicy.
    bool outputsToUb = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    GemmCoord base{};
    GemmCoord single{};  ///< With any of these set, all of `cores` are taken to be used.
    GemmCoord multiple{};
    GemmCoord least{};
    GemmCoord most{};
    uint32_t residentA = 0;  ///< Matrices of a batch that must fit L1 together.
    uint32_t residentB = 0;
};

/// `tiling` is meaningful only if `status` is success. Its original shape is the problem's.
struct [[nodiscard]] CubeTiled {
    Status status{};
    TCubeTiling tiling{};
};

namespace detail {

/// The most blocks in one launch.
inline constexpr uint32_t kMaxBlocks = 65535;

/// Bounds the request's own numbers, so that the search neither overflows nor runs for long.
inline Status ValidateCubeRequest(const CubeTilingRequest& r) {
    const GemmCoord shape = r.problem.shape;
    const uint32_t longestBase = std::max({r.base.m, r.base.n, r.base.k});
    const Field baseField = longestBase == r.base.m   ? Field::baseM
                            : longestBase == r.base.n ? Field::baseN
                                                      : Field::baseK;
    const uint32_t longest = std::max(
        {r.single.m, r.single.n, r.single.k, r.multiple.m, r.multiple.n, r.multiple.k, r.residentA, r.residentB});
    return FirstRefusal({
        {r.cores == 0, {Rule::ZeroSize, {}, Field::cores}},
        {r.cores > kMaxBlocks, {Rule::Argument, {r.cores, 1, kMaxBlocks}, Field::cores}},
        {shape.m == 0 || shape.n == 0, {Rule::ZeroSize, {}, shape.m == 0 ? Field::singleCoreM : Field::singleCoreN}},
        {longestBase > kMaxMmadExtent, {Rule::BaseExtent, {longestBase, kMaxMmadExtent}, baseField}},
        {longest > kMaxExtent, {Rule::Extent, {longest, kMaxExtent}}},
        {r.splitsK && r.problem.bias != DataType::None, {Rule::SplitBias}},
        {r.splitsK && r.outputsToUb, {Rule::OutputFormat, {}, Field::c}},
    });
}

/// Kernels that use these tilings size their own buffers by the base tile, and many have no code for tails. So its M
/// and N are not searched: it is square, with room for two accumulators, and for two tiles in a vector core's UB.
inline GemmCoord BaseFor(const CubeTilingRequest& request, const Plan& plan) {
    static constexpr uint32_t kSide = 128;
    const GemmCoord unit = BaseAlignment(plan, request.architecture);
    const GemmCoord shape = plan.problem.shape;
    const BufferBytes& room = request.architecture.capacity;
    const auto side = [](uint32_t extent, uint32_t most, uint32_t multiple) {
        return AlignUp(
            std::clamp(extent, 1U, most != 0 ? std::clamp(most / multiple * multiple, multiple, kSide) : kSide),
            multiple);
    };
    GemmCoord base{FirstSet(request.base.m, side(FirstSet(request.single.m, shape.m), request.most.m, unit.m)),
                   FirstSet(request.base.n, side(FirstSet(request.single.n, shape.n), request.most.n, unit.n)),
                   request.base.k};
    const uint64_t tileBytes =
        std::min(room.l0c / (plan.switches.outerProduct ? 2 : 1),
                 request.outputsToUb || !request.architecture.abilities.fixpipe ? room.ub / 2 : room.l0c);
    while (uint64_t{base.m} * base.n * kAccumulatorBytes > tileBytes) {
        const bool canHalveM = request.base.m == 0 && base.m > unit.m;
        const bool canHalveN = request.base.n == 0 && base.n > unit.n;
        if (canHalveM && (base.m >= base.n || !canHalveN)) {
            base.m = AlignUp(base.m / 2, unit.m);
        } else if (canHalveN) {
            base.n = AlignUp(base.n / 2, unit.n);
        } else {
            break;
        }
    }
    return base;
}

/// Completes the tiling of one core that computes all of the plan's problem.
inline Tiling SearchBlock(Plan plan, const Architecture& architecture) {
    Chip chip = *std::find_if(std::begin(kChips), std::end(kChips) - 1,
                              [&](const Chip& known) { return known.architecture.npuArch == architecture.npuArch; });
    chip.architecture = architecture;
    plan.tiling.cores = plan.tiling.swizzle.offset = 1;
    return TilingSearch(plan.problem, plan, false, {}, chip).Run().plan.tiling;
}

/// K is shared among cores in pieces of a base block, and of no more than 256 bytes.
inline uint32_t PieceOfK(const CubeTilingRequest& request, Plan plan) {
    plan.problem.shape = {plan.tiling.base.m, plan.tiling.base.n, FirstSet(request.single.k, plan.problem.shape.k)};
    return FirstSet(request.base.k,
                    Min(SearchBlock(plan, request.architecture).base.k, 256 * 8 / BitsOf(plan.problem.a.type)));
}

inline CoreSplit SplitFor(const CubeTilingRequest& r, GemmCoord base) {
    const GemmCoord shape = r.problem.shape;
    if (r.single.m != 0 || r.single.n != 0 || r.single.k != 0) {
        return {{FirstSet(r.single.m, shape.m), FirstSet(r.single.n, shape.n), FirstSet(r.single.k, shape.k)}, r.cores};
    }
    const auto axis = [](uint32_t extent, uint32_t block, uint32_t multiple, uint32_t least, uint64_t most) {
        return SplitAxis{extent, block, FirstSet(multiple, 1), least,
                         static_cast<uint32_t>(std::min<uint64_t>(most, kMaxExtent))};
    };
    const auto most = [&](uint32_t given, uint32_t block) {
        return std::min<uint64_t>(FirstSet(given, kMaxExtent), r.keepsNineBlocks ? uint64_t{3} * block : kMaxExtent);
    };
    return SplitAmongCores(axis(shape.m, base.m, r.multiple.m, r.least.m, most(r.most.m, base.m)),
                           axis(shape.n, base.n, r.multiple.n, r.least.n, FirstSet(r.most.n, kMaxExtent)),
                           axis(shape.k, base.k, r.multiple.k, r.least.k, most(r.most.k, base.k)), r.cores, r.splitsK);
}

inline uint64_t ResidentBytes(Side side, const Plan& plan) {
    const OperandTiling sizes = TilingOf(side, plan);
    const uint64_t outer = side == Side::A ? plan.problem.shape.m : plan.problem.shape.n;
    const uint64_t k = plan.problem.shape.k;
    constexpr uint64_t kFarTooMany = uint64_t{1} << 30;  // Stopping here keeps a batch's bytes within 64 bits.
    return BytesOf(sizes.type,
                   std::min(kFarTooMany, AlignUp(sizes.isKInner ? outer : k, sizes.RowAlignment()) *
                                             AlignUp(sizes.isKInner ? k : outer, BlockElements(sizes.type))));
}

}  // namespace detail

/// A tiling whose single block passes the validator, or the rule that stands in the way.
inline CubeTiled MakeCubeTiling(const CubeTilingRequest& request) {
    const Architecture& architecture = request.architecture;
    Plan plan{request.problem, {}, request.switches};
    Tiling& t = plan.tiling;
    const GemmCoord whole = request.problem.shape;
    if (const Status status = detail::FirstRefusal(
            {detail::ValidateRequest(CFG_DYNAMIC, plan, architecture), detail::ValidateCubeRequest(request)});
        !status) {
        return {status};
    }
    // The rest is about a core's block. Its pitches are those of the whole problem, which are now judged.
    plan.problem.a.pitch = plan.problem.b.pitch = plan.problem.c.pitch = 0;
    plan.problem.scalesA.pitch = plan.problem.scalesB.pitch = 0;
    t.base = detail::BaseFor(request, plan);
    t.iterateOrder = request.iterateOrder;
    const uint32_t pieceK = detail::PieceOfK(request, plan);
    const detail::CoreSplit split = detail::SplitFor(request, {t.base.m, t.base.n, pieceK});
    if (split.cores == 0) {
        return {request.keepsNineBlocks
                    ? Status{Rule::NBuffer33, {detail::CeilDiv(whole.m, t.base.m), detail::CeilDiv(whole.k, pieceK)}}
                    : Status{Rule::SingleRange, {request.cores}}};
    }
    plan.problem.shape = t.single = split.single;
    if (const Status status = detail::ValidateProblem(plan.problem, plan.switches, architecture); !status) {
        return {status};
    }
    if (request.keepsNineBlocks) {
        t.base.k = pieceK;
        t.stepM = t.depthA1 = detail::CeilDiv(t.single.m, t.base.m);
        t.stepKa = t.stepKb = std::max(detail::CeilDiv(t.single.k, t.base.k), 1U);
        if (t.stepM > 3 || t.stepKa > 3) {
            return {{Rule::NBuffer33, {t.stepM, t.stepKa}}};
        }
        t.depthA1 *= t.stepKa;
    }
    if (plan.switches.outerProduct &&
        !detail::ValidateTiling({plan.problem, detail::SearchBlock(plan, architecture), plan.switches}, architecture)) {
        t.base.k = pieceK;  // So that the refusal names K, and not the buffer that all of K would overfill.
    }
    t = detail::SearchBlock(plan, architecture);
    BufferBytes use = BufferUse(plan, architecture);
    const uint64_t batchBytes = request.residentA * detail::ResidentBytes(detail::Side::A, plan) +
                                request.residentB * detail::ResidentBytes(detail::Side::B, plan);
    const uint64_t room = architecture.capacity.l1;
    CubeTiled tiled{detail::FirstRefusal(
        {detail::ValidateTiling(plan, architecture), {batchBytes > room, {Rule::BatchCapacity, {batchBytes, room}}}})};
    if (!tiled.status) {
        return tiled;
    }
    use.l1 = std::max(use.l1, batchBytes);
    TCubeTiling& out = tiled.tiling;
    detail::PutTiling(out, t, use);
    out.usedCoreNum = static_cast<int32_t>(split.cores);
    out.M = static_cast<int32_t>(whole.m);
    out.N = static_cast<int32_t>(whole.n);
    out.Ka = out.Kb = static_cast<int32_t>(whole.k);
    out.isBias = request.problem.bias != DataType::None ? 1 : 0;
    out.transLength = architecture.abilities.vectorToL1 ? static_cast<int32_t>(detail::kVectorPieceBytes) : 0;
    out.depthAL1CacheUB = out.depthBL1CacheUB = request.switches.l1CacheUb ? 1 : 0;
    return tiled;
}

}  // namespace cubekit
