// Compare, Select and GatherMask. In a tensor of bits, element k is bit k % 8 of byte k / 8.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;  // NOLINT(readability-identifier-naming)

struct GatherMaskParams {
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;

    GatherMaskParams() = default;
    CUBEKIT_CONSTRUCTOR(GatherMaskParams, src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

/// A scalar that may be the left operand, and may be read from UB. Only the 950's calls make one.
struct FreeScalar {
    void GiveTo(Elementwise& op) const {
        op.scalar = bits;
        op.scalarAt = at;
        op.swapsSources = isOnLeft;
    }

    uint64_t bits = 0;
    Operand at;
    bool isOnLeft = false;
};

/// `second` is a tensor or a scalar.
template <class T, class Second>
void SetSecond(Elementwise& op, const Second& second, const Coverage& coverage, Site site) {
    if constexpr (std::is_same_v<Second, AscendC::LocalTensor<T>>) {
        op.b = coverage.Place(second, 2, op.name, op.lanes.perRepeat, site);
    } else if constexpr (std::is_same_v<Second, FreeScalar>) {
        second.GiveTo(op);
    } else {
        op.scalar = ToWord(second);
    }
}

/// Into the compare register, unless `bits` is in UB. A2 and the 310P compare whole repeats, whatever the mask.
template <class T, class Second>
void Compare(const Operand& bits, const AscendC::LocalTensor<T>& first, const Second& second, AscendC::CMPMODE mode,
             const Coverage& coverage, Site site) {
    CUBEKIT_REQUIRE_TYPE(Compare, (T), (kIsOneOf<T, half, float, int32_t>), true);
    NoteUnit<kUsesVector, T>();
    constexpr uint32_t kLanes = LanesPerRepeat<T>();
    const bool isLoop = ChipIsa().tensorCallsLoop;
    if (!isLoop && kIsOneOf<T, int32_t> && mode != AscendC::CMPMODE::EQ) {
        ReportError(FindingKind::Unsupported, site,
                    "Compare: the chip compares int32_t only with CMPMODE::EQ, and otherwise does nothing");
        return;
    }
    Elementwise op{"Compare", VectorOp::Compare,
                   isLoop ? coverage.Resolve("Compare", kLanes, site)
                          : Coverage::Counted(coverage.WholeRepeats(kLanes) * kLanes, kLanes)};
    RequireCountFor<T>(op.name, coverage, site);
    op.a = coverage.Place(first, 1, op.name, kLanes, site);
    SetSecond<T>(op, second, coverage, site);
    op.comparison = static_cast<Comparison>(mode);
    op.bits = bits;
    Issue(op, site);
}

/// What a comparison of two tensors yields. Assigning it to a tensor compares as many elements as the left one has.
template <class T>
struct TensorComparison {
    using IsTensorExpression = void;

    template <class U>
    void EvaluateInto(const AscendC::LocalTensor<U>& dst) const {
        Compare(OperandIn(Space::Ub, dst, "Compare", "dst", left.site), left.tensor, right, mode,
                Coverage(left.tensor.GetSize()), left.site);
    }

    Located<T> left;
    AscendC::LocalTensor<T> right;
    AscendC::CMPMODE mode;
};

/// From the compare register, unless `bits` is in UB.
template <class T, class Second>
void Select(const AscendC::LocalTensor<T>& dst, const Operand& bits, const AscendC::LocalTensor<T>& first,
            const Second& second, AscendC::SELMODE mode, const Coverage& coverage, Site site) {
    CUBEKIT_REQUIRE_TYPE(Select, (T), kIsFloat<T>, true);
    RequireCountFor<T>("Select", coverage, site);
    Elementwise op = ElementwiseOf("Select", VectorOp::Select, coverage, site, dst, first);
    SetSecond<T>(op, second, coverage, site);
    if ((op.b.type == DataType::None) != (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
        Fail(FindingKind::Parameter, site,
             "Select: src1 is a scalar in VSEL_TENSOR_SCALAR_MODE, and a tensor otherwise");
    }
    op.bits = bits;
    op.bitsRepeat = mode == AscendC::SELMODE::VSEL_CMPMASK_SPR;
    Issue(AsBits(op), site);
}

template <class T>
uint64_t GatherMask(Compress op, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                    bool countsLanes, uint32_t mask, const AscendC::GatherMaskParams& params, Site site) {
    CUBEKIT_REQUIRE_TYPE(GatherMask, (T), kIs16Or32Bits<T>, true);
    NoteUnit<kUsesVector, T>();
    CoreState& state = State();
    const bool maskIsTotal = countsLanes && ChipIsa().gatherMaskCountsTotal;
    op.dst = OperandIn(Space::Ub, dst, "GatherMask", "dst", site);
    op.src = {OperandIn(Space::Ub, src, "GatherMask", "src0", site), TypeOf<T>(), params.src0BlockStride,
              params.src0RepeatStride};
    op.lanesPerRepeat = countsLanes && !maskIsTotal ? mask : kRepeatBytes / kBytesOf<T>;
    op.repeats = maskIsTotal ? CeilDiv(mask, op.lanesPerRepeat) : params.repeatTimes;
    op.totalLanes = maskIsTotal ? mask : uint64_t{op.repeats} * op.lanesPerRepeat;
    op.bitStride = params.src1RepeatStride;
    Issue(op, site);
    state.isMaskCounter = false;
    AscendC::SetVectorMask<T>(0, mask);
    return state.gatheredCount;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_COMPARE(Name, Second, Params)                                                                 \
    CUBEKIT_VECTOR_CALL(                                                                                      \
        Name, (class T, class U),                                                                             \
        (const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second<T>& src1, CMPMODE mode), Params, \
        uint32_t,                                                                                             \
        emu::Compare(emu::OperandIn(emu::Space::Ub, dst, #Name, "dst", site), src0, src1, mode, coverage, site))
// NOLINTBEGIN(bugprone-macro-parentheses)
CUBEKIT_COMPARE(Compare, LocalTensor, BinaryRepeatParams)
CUBEKIT_COMPARE(Compares, PrimT, UnaryRepeatParams)
CUBEKIT_COMPARE(CompareScalar, PrimT, UnaryRepeatParams)
// NOLINTEND(bugprone-macro-parentheses)
#undef CUBEKIT_COMPARE

template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, emu::MaskArgument mask,
             const BinaryRepeatParams& params, CUBEKIT_CALLER) {
    const emu::Coverage coverage(isSetMask, mask, 1, params);
    coverage.Resolve("Compare", emu::LanesPerRepeat<T>(), site);
    emu::Compare({}, src0, src1, mode, coverage, site);
}

#define CUBEKIT_COMPARISON(symbol, MODE)                                                         \
    template <class T>                                                                           \
    emu::TensorComparison<T> operator symbol(const emu::Located<cubekit::detail::Same<T>>& left, \
                                             const LocalTensor<T>& right) {                      \
        return {left, right, CMPMODE::MODE};                                                     \
    }
CUBEKIT_COMPARISON(<, LT)
CUBEKIT_COMPARISON(>, GT)
CUBEKIT_COMPARISON(==, EQ)
CUBEKIT_COMPARISON(<=, LE)
CUBEKIT_COMPARISON(>=, GE)
CUBEKIT_COMPARISON(!=, NE)
#undef CUBEKIT_COMPARISON

template <class T>
void GetCmpMask(const LocalTensor<T>& dst, CUBEKIT_CALLER) {
    Issue(emu::CompareRegisterMove{emu::OperandIn(emu::Space::Ub, dst, "GetCmpMask", "dst", site), false}, site);
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src, CUBEKIT_CALLER) {
    Issue(emu::CompareRegisterMove{emu::OperandIn(emu::Space::Ub, src, "SetCmpMask", "src", site), true}, site);
}

/// As on the chip, these set the mask whatever isSetMask says.
#define CUBEKIT_SELECT(Second)                                                                        \
    template <class T, class U, bool isSetMask = true>                                                \
    void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, \
                const Second<T>& src1, SELMODE mode, emu::MaskArgument mask, uint8_t repeatTime,      \
                const BinaryRepeatParams& params, CUBEKIT_CALLER) {                                   \
        const emu::Operand bits = emu::OperandIn(emu::Space::Ub, selMask, "Select", "selMask", site); \
        const emu::ScratchUse scratch("Select", site, mode != SELMODE::VSEL_CMPMASK_SPR);             \
        emu::Select(dst, bits, src0, src1, mode, {true, mask, repeatTime, params}, site);             \
    }                                                                                                 \
    template <class T, class U>                                                                       \
    void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, \
                const Second<T>& src1, SELMODE mode, uint32_t count, CUBEKIT_CALLER) {                \
        const emu::Operand bits = emu::OperandIn(emu::Space::Ub, selMask, "Select", "selMask", site); \
        const emu::ScratchUse scratch("Select", site, mode != SELMODE::VSEL_CMPMASK_SPR);             \
        emu::Select(dst, bits, src0, src1, mode, emu::Coverage(count), site);                         \
    }
CUBEKIT_SELECT(LocalTensor)
CUBEKIT_SELECT(PrimT)
#undef CUBEKIT_SELECT

/// The compare register holds the bits, or in VSEL_TENSOR_TENSOR_MODE the low word of their GetPhyAddr().
template <class T, SELMODE kMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint8_t repeatTime,
            const BinaryRepeatParams& params, CUBEKIT_CALLER) {
    const auto ub = static_cast<uint32_t>(dst.GetPhyAddr(0, site) - dst.address_.bufferAddr);
    const emu::Operand bits{emu::Space::Ub, static_cast<uint32_t>(emu::State().compareBits[0]) - ub};
    emu::Select(dst, kMode == SELMODE::VSEL_CMPMASK_SPR ? emu::Operand{} : bits, src0, src1, kMode,
                {false, 0, repeatTime, params}, site);
}

/// The compare register holds the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, uint8_t repeatTime,
            const BinaryRepeatParams& params, CUBEKIT_CALLER) {
    const emu::Operand bits = emu::OperandIn(emu::Space::Ub, selMask, "Select", "selMask", site);
    emu::Select(dst, bits, src0, emu::State().compareBits[0], SELMODE::VSEL_TENSOR_SCALAR_MODE,
                {false, 0, repeatTime, params}, site);
}

/// The chip decides between the two versions, not `kMode`.
template <class T, class U, GatherMaskMode kMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, CUBEKIT_CALLER) {
    emu::Compress op{};
    op.bits = emu::OperandIn(emu::Space::Ub, src1Pattern, "GatherMask", "src1Pattern", site);
    rsvdCnt = emu::GatherMask(op, dst, src0, reduceMode, mask, params, site);
}

/// Patterns 1 and 2 take one lane of each two, 3 to 6 one of each four, and 7 all.
template <class T, GatherMaskMode kMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, CUBEKIT_CALLER) {
    emu::RequireRange(site, "GatherMask", "src1Pattern", src1Pattern, 1, emu::ChipIsa().gatherMaskPatterns);
    emu::Compress op{};
    op.period = src1Pattern <= 2 ? 2 : src1Pattern <= 6 ? 4 : 1;
    op.phase = (src1Pattern + 1U) % op.period;
    rsvdCnt = emu::GatherMask(op, dst, src0, reduceMode, mask, params, site);
}

inline int64_t GetGatherMaskRemainCount() { return static_cast<int64_t>(emu::State().gatheredCount); }

}  // namespace AscendC
