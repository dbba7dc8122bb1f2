// The calls on registers that reduce lanes, or move them about. Each older name stands beside its newer one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/reg/lowering.hpp"

namespace cubekit::detail::emu::lanes {

template <AscendC::ReduceType kType, class S, class V>
void ReduceGroups(const char* name, uint32_t groupBytes, bool merges, S& dst, const V& src, const MaskRegister& mask,
                  Site site) {
    constexpr LaneType kFrom = kLanesOf<V>;
    constexpr LaneType kTo = kLanesOf<S>;
    constexpr bool kIsSum = kType == AscendC::ReduceType::SUM;
    constexpr bool kWidens = kIsSum && !IsFloating(kFrom.type) && BitsOf(kFrom.type) == 16 && kWords.Has(kTo);
    static_assert(kType != AscendC::ReduceType::NONE, "a reduction is SUM, MAX or MIN");
    static_assert(kReducible.Has(kFrom), "reductions of registers do not take this type");
    static_assert(kTo.type == kFrom.type || kWidens, "only a sum of 16-bit integers changes the type, to 32 bits");
    if (merges) {
        Fail(FindingKind::Unsupported, site, "{} has no MERGING mode", {name});
    }
    constexpr RegisterOp kOp = kIsSum                              ? RegisterOp::SumOf
                               : kType == AscendC::ReduceType::MAX ? RegisterOp::MaxOf
                                                                   : RegisterOp::MinOf;
    RegisterOperation operation{name, kOp, kFrom, kTo, dst.reg, src.reg, nullptr, &mask};
    operation.groupBytes = static_cast<uint16_t>(groupBytes);
    Operate(operation, site);
}

}  // namespace cubekit::detail::emu::lanes

// NOLINTBEGIN(bugprone-macro-parentheses)
namespace AscendC::Reg {

#define CUBEKIT_ROW(Name, groupBytes)                                                                         \
    template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class U = DefaultType,               \
              MaskMergeMode kMode = MaskMergeMode::ZEROING, class S, class V>                                 \
    void Name(S& dst, const V& src, const MaskReg& mask, CUBEKIT_CALLER) {                                    \
        emu::lanes::ReduceGroups<kType>(#Name, groupBytes, emu::lanes::kMerges<kMode>, dst, src, mask, site); \
    }
CUBEKIT_ROW(Reduce, emu::kRegisterBytes)
CUBEKIT_ROW(ReduceDataBlock, cubekit::kBlockBytes)
#undef CUBEKIT_ROW

/// The form with one type has its mode in third place.
template <ReduceType kType, class T, MaskMergeMode kMode, class U>
void ReduceDataBlock(U& dst, const U& src, const MaskReg& mask, CUBEKIT_CALLER) {
    ReduceDataBlock<kType, T, T, kMode>(dst, src, mask, site);
}

template <class T = DefaultType, class U = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class S, class V>
void ReduceSum(S& dst, const V& src, const MaskReg& mask, CUBEKIT_CALLER) {
    emu::lanes::ReduceGroups<ReduceType::SUM>("ReduceSum", emu::kRegisterBytes, emu::lanes::kMerges<kMode>, dst, src,
                                              mask, site);
}

#define CUBEKIT_ROW(Name, TYPE, groupBytes)                                                                       \
    template <class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class U>                       \
    void Name(U& dst, const U& src, const MaskReg& mask, CUBEKIT_CALLER) {                                        \
        emu::lanes::ReduceGroups<ReduceType::TYPE>(#Name, groupBytes, emu::lanes::kMerges<kMode>, dst, src, mask, \
                                                   site);                                                         \
    }
CUBEKIT_ROW(ReduceMax, MAX, emu::kRegisterBytes)
CUBEKIT_ROW(ReduceMin, MIN, emu::kRegisterBytes)
CUBEKIT_ROW(ReduceSumWithDataBlock, SUM, cubekit::kBlockBytes)
CUBEKIT_ROW(ReduceMaxWithDataBlock, MAX, cubekit::kBlockBytes)
CUBEKIT_ROW(ReduceMinWithDataBlock, MIN, cubekit::kBlockBytes)
CUBEKIT_ROW(PairReduceSum, SUM, 2 * emu::kLanesOf<U>.Width())
#undef CUBEKIT_ROW

template <PairReduce kType = PairReduce::SUM, class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING,
          class U>
void PairReduceElem(U& dst, const U& src, const MaskReg& mask, CUBEKIT_CALLER) {
    CUBEKIT_TAKES(PairReduceElem, T, U, kReals);
    emu::lanes::ReduceGroups<ReduceType::SUM>("PairReduceElem", 2 * emu::kLanesOf<U>.Width(),
                                              emu::lanes::kMerges<kMode>, dst, src, mask, site);
}

/// Spreads the first lane, or the last.
template <class T = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, MaskMergeMode kMode = MaskMergeMode::ZEROING,
          class S>
void Duplicate(S& dst, S& src, const MaskReg& mask, CUBEKIT_CALLER) {
    const CUBEKIT_OPERATION(Duplicate, emu::RegisterOp::Broadcast, S, S, dst.reg, src.reg, nullptr, &mask,
                            emu::lanes::kMerges<kMode>, false, static_cast<uint8_t>(kPart));
    emu::Operate(operation, site);
}

#define CUBEKIT_ROW(Name, Op)                                                                      \
    template <class T = DefaultType, class U>                                                      \
    void Name(U& dst0, U& dst1, U& src0, U& src1, CUBEKIT_CALLER) {                                \
        CUBEKIT_OPERATION(Name, emu::RegisterOp::Op, U, U, dst0.reg, src0.reg, src1.reg, nullptr); \
        operation.secondDst = dst1.reg;                                                            \
        emu::Operate(operation, site);                                                             \
    }
CUBEKIT_ROW(Interleave, Interleave)
CUBEKIT_ROW(DeInterleave, Deinterleave)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name, Op, Wide, Narrow)                                                                            \
    template <class T = DefaultType, class U = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class S, class V, \
              std::enable_if_t<emu::kIsRegTensor<S>, int> = 0>                                                         \
    void Name(S& dst, V& src, CUBEKIT_CALLER) {                                                                        \
        static_assert(emu::lanes::kIntegers.Has(emu::kLanesOf<S>) && emu::lanes::kIntegers.Has(emu::kLanesOf<V>) &&    \
                          sizeof(typename Wide::ActualT) == 2 * sizeof(typename Narrow::ActualT),                      \
                      #Name " goes between integers of which one is twice as wide");                                   \
        static_assert(Wide::REG_NUM == 1 || kPart == HighLowPart::LOWEST, #Name " of a pair has only LOWEST");         \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::Op, V, S, dst.reg, src.reg, nullptr, nullptr, false, false,     \
                                static_cast<uint8_t>(kPart));                                                          \
        emu::Operate(operation, site);                                                                                 \
    }
CUBEKIT_ROW(Pack, Pack, V, S)
CUBEKIT_ROW(UnPack, Unpack, S, V)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name)                                                                                          \
    template <class T = DefaultType, GatherMaskMode kMode = GatherMaskMode::NO_STORE_REG, class U>                 \
    void Name(U& dst, U& src, const MaskReg& mask, CUBEKIT_CALLER) {                                               \
        static_assert(sizeof(typename U::ActualT) <= 4 && U::REG_NUM == 1, #Name " takes types of up to 32 bits"); \
        CUBEKIT_OPERATION(Name, emu::RegisterOp::Squeeze, U, U, dst.reg, src.reg, nullptr, &mask);                 \
        operation.countsBytes = kMode == GatherMaskMode::STORE_REG;                                                \
        emu::Operate(operation, site);                                                                             \
    }
CUBEKIT_ROW(Squeeze)
CUBEKIT_ROW(GatherMask)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name)                                                                                    \
    template <class T = DefaultType, class U>                                                                \
    void Name(U& dst, const MaskReg& mask, CUBEKIT_CALLER) {                                                 \
        CUBEKIT_TAKES(Name, T, U, kIntegers);                                                                \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::CountBefore, U, U, dst.reg, nullptr, nullptr, &mask); \
        emu::Operate(operation, site);                                                                       \
    }
CUBEKIT_ROW(Unsqueeze)
CUBEKIT_ROW(PrefixSum)
#undef CUBEKIT_ROW

/// From the lanes of a register. An index wraps around.
template <class T = DefaultType, class U = DefaultType, class S, class V>
void Gather(S& dst, S& src, V& index, CUBEKIT_CALLER) {
    static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT) && sizeof(typename V::ActualT) <= 4,
                  "Gather from a register takes types of up to 32 bits, and indices of the same width");
    const CUBEKIT_OPERATION(Gather, emu::RegisterOp::LookUp, S, S, dst.reg, src.reg, index.reg, nullptr);
    emu::Operate(operation, site);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType kBins, HistogramsType kType, class S, class V>
void Histograms(V& dst, S& src, const MaskReg& mask, CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<typename S::ActualT, uint8_t> && emu::kIsOneOf<typename V::ActualT, uint16_t>,
                  "Histograms counts uint8_t in uint16_t");
    constexpr auto kOp =
        kType == HistogramsType::FREQUENCY ? emu::RegisterOp::Histogram : emu::RegisterOp::CumulativeHistogram;
    const CUBEKIT_OPERATION(Histograms, kOp, S, V, dst.reg, src.reg, nullptr, &mask, false, false,
                            static_cast<uint8_t>(kBins));
    emu::Operate(operation, site);
}

}  // namespace AscendC::Reg
// NOLINTEND(bugprone-macro-parentheses)
