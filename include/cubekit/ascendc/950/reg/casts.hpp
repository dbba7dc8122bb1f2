// The calls on registers that round, or change the type.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/950/reg/lowering.hpp"

namespace cubekit::detail::emu::lanes {

/// The types that one Cast can make of `from`.
constexpr TypeSet CastsFrom(DataType from) {
    switch (from) {
        case D::I4: return TypeSet::Of(D::I16, D::F16, D::BF16);
        case D::I8: return TypeSet::Of(D::I16, D::I32, D::F16);
        case D::U8: return TypeSet::Of(D::U16, D::U32, D::F16);
        case D::I16: return TypeSet::Of(D::I4, D::U8, D::I32, D::U32, D::F16, D::F32);
        case D::U16: return TypeSet::Of(D::U8, D::U32);
        case D::I32: return TypeSet::Of(D::U8, D::I16, D::U16, D::I64, D::F32);
        case D::U32: return TypeSet::Of(D::U8, D::I16, D::U16);
        case D::I64: return TypeSet::Of(D::I32, D::F32);
        case D::E2M1:
        case D::E1M2:
        case D::E8M0: return TypeSet::Of(D::BF16);
        case D::E4M3:
        case D::E5M2: return TypeSet::Of(D::F32);
        case D::HIF8: return TypeSet::Of(D::F16, D::F32);
        case D::F16: return TypeSet::Of(D::I4, D::I8, D::U8, D::I16, D::I32, D::HIF8, D::BF16, D::F32);
        case D::BF16: return TypeSet::Of(D::E2M1, D::E1M2, D::E8M0, D::I32, D::F16, D::F32);
        case D::F32: return TypeSet::Of(D::HIF8, D::E4M3, D::E5M2, D::I16, D::I32, D::I64, D::F16, D::BF16);
        default: return {};
    }
}

/// How many narrow elements, or pairs of 4-bit ones, have room in the lane of a wide one.
constexpr int SlotsBetween(LaneType from, LaneType to) {
    const uint32_t fromBits = BitsOf(from.type) / from.planes;
    const uint32_t toBits = BitsOf(to.type) / to.planes;
    return static_cast<int>(fromBits > toBits ? fromBits / toBits : toBits / fromBits);
}

template <class From, class To, AscendC::Reg::RegLayout kLayout>
constexpr uint8_t SlotOf() {
    constexpr int kSlots = SlotsBetween(kLanesOf<From>, kLanesOf<To>);
    constexpr auto kSlot = static_cast<int>(kLayout);
    static_assert(kSlots == 1 || (kSlot >= 0 && kSlot < kSlots),
                  "between types of different widths the RegLayout names a slot: ZERO or ONE, or up to THREE where one "
                  "type is four times as wide");
    return kSlots == 1 ? 0 : kSlot;
}

constexpr bool HasRounding(DataType to, Rounding rounding) {
    const bool isUnstated = rounding == Rounding::Default;
    return to == D::HIF8                    ? isUnstated || rounding == Rounding::Away || rounding == Rounding::Hybrid
           : to == D::E4M3 || to == D::E5M2 ? isUnstated || rounding == Rounding::Even
                                            : rounding < Rounding::Odd || (rounding == Rounding::Odd && to == D::F16);
}

}  // namespace cubekit::detail::emu::lanes

namespace AscendC::Reg {

template <class T = DefaultType, class U = DefaultType, const CastTrait& kTrait = castTrait, class S, class V>
void Cast(S& dst, V& src, const MaskReg& mask, CUBEKIT_CALLER) {
    constexpr emu::LaneType kFrom = emu::kLanesOf<V>;
    constexpr emu::LaneType kTo = emu::kLanesOf<S>;
    // The device compiler builds a cast that the chip lacks, and shipped kernels hold such casts in code for other
    // types.
    if constexpr (!emu::lanes::CastsFrom(kFrom.type).Has(kTo.type) || kFrom.parts != 1 || kTo.parts != 1) {
        emu::Fail(emu::FindingKind::Unsupported, site, "registers have no Cast from {} to {}; go through a third type",
                  {NameOf(kFrom.type), NameOf(kTo.type)});
    } else {
        constexpr emu::Rounding kRounding = emu::RegisterRounding(kTrait.roundMode);
        constexpr bool kIsExact =
            IsFloating(kFrom.type) == IsFloating(kTo.type) && BitsOf(kTo.type) > BitsOf(kFrom.type);
        static_assert(
            kIsExact || emu::lanes::HasRounding(kTo.type, kRounding),
            "this Cast has no such rounding: hifloat8_t takes CAST_ROUND or CAST_HYBRID, the other 8-bit floats "
            "CAST_RINT, and only half takes CAST_ODD");
        constexpr uint8_t kSlot = emu::lanes::SlotOf<V, S, kTrait.layoutMode>();
        constexpr auto kSaturation = static_cast<emu::Saturation>(static_cast<int>(kTrait.satMode) + 1);
        const CUBEKIT_OPERATION(Cast, emu::RegisterOp::Cast, V, S, dst.reg, src.reg, nullptr, &mask,
                                emu::lanes::kMerges<kTrait.mrgMode>, false, kSlot, kRounding, kSaturation);
        emu::Operate(operation, site);
    }
}

/// Rounds to whole numbers of the same type.
template <class T = DefaultType, RoundMode kRounding = RoundMode::CAST_NONE,
          MaskMergeMode kMode = MaskMergeMode::ZEROING, class S>
void Truncate(S& dst, S& src, const MaskReg& mask, CUBEKIT_CALLER) {
    CUBEKIT_TAKES(Truncate, T, S, kFloats);
    static_assert(emu::RegisterRounding(kRounding) < emu::Rounding::Odd, "Truncate has no such rounding");
    const CUBEKIT_OPERATION(Truncate, emu::RegisterOp::Truncate, S, S, dst.reg, src.reg, nullptr, &mask,
                            emu::lanes::kMerges<kMode>, false, 0, emu::RegisterRounding(kRounding));
    emu::Operate(operation, site);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_ROW(Name)                                                                                \
    template <class T = DefaultType, class U = DefaultType, RegLayout kLayout = RegLayout::ZERO,         \
              MaskMergeMode kMode = MaskMergeMode::ZEROING, class S, class V>                            \
    void Name(S& dst, V& src0, V& src1, const MaskReg& mask, CUBEKIT_CALLER) {                           \
        CUBEKIT_TAKES(Name, U, V, kReals);                                                               \
        static_assert(emu::kIsOneOf<typename S::ActualT, float>, #Name " gives float");                  \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::ExpSub, V, S, dst.reg, src0.reg, src1.reg, &mask, \
                                emu::lanes::kMerges<kMode>, false, emu::lanes::SlotOf<V, S, kLayout>()); \
        emu::Operate(operation, site);                                                                   \
    }
CUBEKIT_ROW(ExpSub)
CUBEKIT_ROW(FusedExpSub)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name)                                                                                             \
    template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout kLayout = RegLayout::ZERO, class S, \
              class V>                                                                                                \
    void Name(S& dst, V& src, T2 scalarValue, const MaskReg& mask, CUBEKIT_CALLER) {                                  \
        static_assert(emu::kIsOneOf<typename S::ActualT, half> && emu::kIsOneOf<typename V::ActualT, float>,          \
                      #Name " makes half of float");                                                                  \
        CUBEKIT_OPERATION(Name, emu::RegisterOp::MulCast, V, S, dst.reg, src.reg, nullptr, &mask, false, false,       \
                          emu::lanes::SlotOf<V, S, kLayout>(), emu::Rounding::Away);                                  \
        operation.scalar = emu::ElementBits<V>(scalarValue);                                                          \
        emu::Operate(operation, site);                                                                                \
    }
CUBEKIT_ROW(MulsCast)
CUBEKIT_ROW(FusedMulsCast)
#undef CUBEKIT_ROW
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC::Reg
