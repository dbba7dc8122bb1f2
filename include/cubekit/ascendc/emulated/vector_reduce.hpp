// Reductions. Sums are trees over neighbouring lanes, rounded at each node, as on the chip.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/pipe.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"

namespace AscendC {

enum class ReduceType { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace cubekit::detail::emu {

template <AscendC::ReduceType kType, class T, class U>
Reduce ReduceOf(const char* name, Reduce::Scope scope, const AscendC::LocalTensor<T>& dst,
                const AscendC::LocalTensor<U>& src, const Coverage& coverage, Site site) {
#if !CUBEKIT_FOR_950
    static_assert(kIsFloat<U> && TypeOf<T>() == TypeOf<U>(), "reductions take half or float, and keep the type");
#endif
    static_assert(kType != AscendC::ReduceType::NONE, "a reduction is SUM, MAX or MIN");
    NoteUnit<kUsesVector, T>();
    constexpr uint32_t kLanes = LanesPerRepeat<U>();
    Reduce reduce{name,
                  static_cast<Reduce::Kind>(kType),
                  scope,
                  coverage.Resolve(name, kLanes, site),
                  OperandIn(Space::Ub, dst, name, "dst", site),
                  1,
                  coverage.Place(src, 1, name, kLanes, site)};
    reduce.saturatesFloats = State().saturatesFloats;
    reduce.widens = kBitsOf<T> > kBitsOf<U>;
    return reduce;
}

struct ReduceStrides {
    int32_t dstRepeat;
    int32_t srcBlock;
    int32_t srcRepeat;
};

/// One instruction, with a record per pair, block or repeat.
template <AscendC::ReduceType kType, Reduce::Scope kScope, bool kSetsMask, class T, class U>
void ReduceRepeats(const char* name, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                   MaskArgument mask, int32_t repeats, ReduceStrides strides, AscendC::ReduceOrder order, Site site) {
#if CUBEKIT_FOR_950
    static_assert((kScope != Reduce::Scope::Repeat     ? takes::kFloats
                   : kType == AscendC::ReduceType::SUM ? takes::kRepeatSum
                                                       : takes::kRepeatExtreme)
                      .template Has<T, U>(false),
                  "this reduction does not take these element types on the 950");
#endif
    RequireRange(site, name, "repeatTime", repeats, 0, AscendC::MAX_REPEAT_TIMES);
    for (const int32_t stride : {strides.dstRepeat, strides.srcBlock, strides.srcRepeat}) {
        RequireRange(site, name, "a stride", stride, 0, UINT16_MAX);
    }
    const Coverage coverage(kSetsMask, mask, repeats, {},
                            {static_cast<uint32_t>(strides.srcBlock), static_cast<uint32_t>(strides.srcRepeat)});
    Reduce reduce = ReduceOf<kType>(name, kScope, dst, src, coverage, site);
    reduce.fillsIdleRecords = kScope != Reduce::Scope::Repeat && ChipIsa().tensorCallsLoop && !State().isMaskCounter;
    reduce.dstStride = static_cast<uint32_t>(strides.dstRepeat);
    if (kScope == Reduce::Scope::Repeat && kType != AscendC::ReduceType::SUM) {
        reduce.record = static_cast<Reduce::Record>(order);
    }
    Issue(reduce, site);
}

template <AscendC::ReduceType kType, class T>
void ReduceWhole(const char* name, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                 const AscendC::LocalTensor<T>& work, const Coverage& coverage, bool wantsIndex, bool isInTurn,
                 Site site) {
#if CUBEKIT_FOR_950
    static_assert((kType == AscendC::ReduceType::SUM ? takes::kWholeSum : takes::kWholeExtreme).template Has<T>(true),
                  "this reduction does not take this element type on the 950");
#endif
    RequireCountFor<T>(name, coverage, site);
    Reduce reduce = ReduceOf<kType>(name, Reduce::Scope::Whole, dst, src, coverage, site);
    reduce.record = wantsIndex ? Reduce::Record::ValueIndex : Reduce::Record::Value;
    reduce.addsRepeatsInTurn = isInTurn;
    bool usesWork = !isInTurn;
    if (ChipIsa().tensorCallsLoop) {  // Only a long sum leaves the registers.
        constexpr uint32_t kRepeatsInRegisters = 4;
        const bool isCounted = coverage.IsByCount() || State().isMaskCounter;
        const bool isShort = kBitsOf<T> == 64 || (isCounted && reduce.lanes.repeats <= kRepeatsInRegisters);
        reduce.addsLanesFirst = kType == AscendC::ReduceType::SUM && isShort;
        usesWork = kType == AscendC::ReduceType::SUM && !isShort;
    }
    if (usesWork) {
        reduce.work = OperandIn(Space::Ub, work, name, "sharedTmpBuffer", site);
    }
    Issue(reduce, site);
}

inline uint64_t ReducedExtreme(Site site) {
    Require(&Isa::extremeRegister, site, "GetReduceRepeatMaxMinSpr", "read the reduction's dst with GetValue");
    return State().reducedExtreme;
}

inline Coverage WholeCoverage(MaskArgument mask, int32_t repeats, int32_t repeatStride) {
    return {true, mask, repeats, {}, {1, static_cast<uint32_t>(repeatStride)}};
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_REDUCE_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define CUBEKIT_REDUCE(name, type, scope, order)                    \
    emu::ReduceRepeats<type, emu::Reduce::Scope::scope, isSetMask>( \
        name, dst, src, mask, repeatTime, {dstRepStride, srcBlkStride, srcRepStride}, order, site)

template <ReduceType kType, class T, class U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::MaskArgument mask, int32_t repeatTime,
                     CUBEKIT_REDUCE_STRIDES, CUBEKIT_CALLER) {
    CUBEKIT_REDUCE("ReduceDataBlock", kType, Block, {});
}

template <ReduceType kType, class T, class U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::MaskArgument mask, int32_t repeatTime,
                    CUBEKIT_REDUCE_STRIDES, CUBEKIT_CALLER) {
    static_assert(kType == ReduceType::SUM, "pairs are only summed");
    CUBEKIT_REDUCE("ReducePairElem", kType, Pair, {});
}

template <ReduceType kType, class T, class U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::MaskArgument mask, int32_t repeatTime,
                  CUBEKIT_REDUCE_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, CUBEKIT_CALLER) {
    CUBEKIT_REDUCE("ReduceRepeat", kType, Repeat, order);
}

// The older names. Some take the repeat count before the mask.
#define CUBEKIT_REPEAT_FIRST(Name, type, scope)                                                                 \
    template <class T, bool isSetMask = true>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, emu::MaskArgument mask, \
              CUBEKIT_REDUCE_STRIDES, CUBEKIT_CALLER) {                                                         \
        CUBEKIT_REDUCE(#Name, ReduceType::type, scope, {});                                                     \
    }
#define CUBEKIT_MASK_FIRST(Name, type)                                                                          \
    template <class T, bool isSetMask = true>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::MaskArgument mask, int32_t repeatTime, \
              CUBEKIT_REDUCE_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, CUBEKIT_CALLER) {     \
        CUBEKIT_REDUCE(#Name, ReduceType::type, Repeat, order);                                                 \
    }
CUBEKIT_REPEAT_FIRST(BlockReduceSum, SUM, Block)
CUBEKIT_REPEAT_FIRST(BlockReduceMax, MAX, Block)
CUBEKIT_REPEAT_FIRST(BlockReduceMin, MIN, Block)
CUBEKIT_REPEAT_FIRST(PairReduceSum, SUM, Pair)
CUBEKIT_MASK_FIRST(WholeReduceSum, SUM)
CUBEKIT_MASK_FIRST(WholeReduceMax, MAX)
CUBEKIT_MASK_FIRST(WholeReduceMin, MIN)

/// A repeat writes one element, so there is no block stride to apply.
template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride,
                     CUBEKIT_CALLER) {
    CUBEKIT_REDUCE("RepeatReduceSum", ReduceType::SUM, Repeat, {});
}
#undef CUBEKIT_REPEAT_FIRST
#undef CUBEKIT_MASK_FIRST
#undef CUBEKIT_REDUCE
#undef CUBEKIT_REDUCE_STRIDES

#define CUBEKIT_EXTREME(Name, type)                                                                                    \
    template <class T>                                                                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,             \
              int32_t count, bool calIndex = false, CUBEKIT_CALLER) {                                                  \
        emu::ReduceWhole<ReduceType::type>(#Name, dst, src, sharedTmpBuffer, emu::Coverage(count), calIndex, false,    \
                                           site);                                                                      \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,             \
              emu::MaskArgument mask, int32_t repeatTime, int32_t srcRepStride, bool calIndex = false,                 \
              CUBEKIT_CALLER) {                                                                                        \
        emu::ReduceWhole<ReduceType::type>(#Name, dst, src, sharedTmpBuffer,                                           \
                                           emu::WholeCoverage(mask, repeatTime, srcRepStride), calIndex, false, site); \
    }
CUBEKIT_EXTREME(ReduceMax, MAX)
CUBEKIT_EXTREME(ReduceMin, MIN)
#undef CUBEKIT_EXTREME

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               int32_t count, CUBEKIT_CALLER) {
    emu::ReduceWhole<ReduceType::SUM>("ReduceSum", dst, src, sharedTmpBuffer, emu::Coverage(count, isSetMask), false,
                                      emu::ChipIsa().sumsRepeatsInTurn, site);
    if (count == 0 && emu::ChipIsa().tensorCallsLoop) {  // The sum of nothing is stored too.
        Duplicate(dst.template ReinterpretCast<uint16_t>(), uint16_t{0}, int32_t{emu::kBytesOf<T> / 2}, site);
    }
    const bool isAwaited = emu::ChipIsa().sumsRepeatsInTurn || (emu::ChipIsa().tensorCallsLoop && emu::kIsFloat<T>);
    if (isAwaited && emu::State().identity.kind == emu::CoreKind::Vector) {
        // The scalar unit waits for the sum and stores it, so shipped kernels copy it out with no event of their own.
        const int32_t event = GetTPipePtr() != nullptr ? GetTPipePtr()->FetchEventID(HardEvent::V_S, site) : 7;
        SetFlag<HardEvent::V_S>(event, site);
        WaitFlag<HardEvent::V_S>(event, site);
    }
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               emu::MaskArgument mask, int32_t repeatTime, int32_t srcRepStride, CUBEKIT_CALLER) {
    emu::ReduceWhole<ReduceType::SUM>("ReduceSum", dst, src, sharedTmpBuffer,
                                      emu::WholeCoverage(mask, repeatTime, srcRepStride), false, false, site);
}

template <class T = int64_t>
T GetReduceRepeatSumSpr() {
    return emu::FromWord<T>(emu::State().reducedSum);
}

template <class T = int64_t>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

/// `index` receives the bits of an integer.
template <class T>
void GetReduceRepeatMaxMinSpr(T& value, T& index, CUBEKIT_CALLER) {
    value = emu::FromWord<T>(emu::ReducedExtreme(site));
    index = emu::FromWord<T>(emu::ReducedExtreme(site) >> 32);
}

template <class T>
void GetReduceRepeatMaxMinSpr(T& value, CUBEKIT_CALLER) {
    value = emu::FromWord<T>(emu::ReducedExtreme(site));
}

template <class T>
void GetReduceMaxMinCount(T& value, T& index, CUBEKIT_CALLER) {
    GetReduceRepeatMaxMinSpr(value, index, site);
}

template <class T>
void GetReduceMaxMinCount(T& value, CUBEKIT_CALLER) {
    GetReduceRepeatMaxMinSpr(value, site);
}

/// The raw bits of a result of type T.
template <class T, class... Index, std::enable_if_t<emu::kIsFloat<T>, int> = 0>
void GetReduceMaxMinCount(uint32_t& value, Index&... index) {
    GetReduceRepeatMaxMinSpr(value, index...);
}

}  // namespace AscendC
