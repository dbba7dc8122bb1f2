// Making masks, and computing with them. Each older name stands beside its newer one.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/950/reg/registers.hpp"

namespace cubekit::detail::emu {

/// How many of a register's `lanes` a pattern spans. One that asks for more than there are enables all.
constexpr uint32_t LanesOfPattern(AscendC::Reg::MaskPattern pattern, uint32_t lanes) {
    const uint32_t counts[] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, lanes, lanes, lanes / 2, lanes / 4, 0, 0};
    return counts[static_cast<int>(pattern)];
}

}  // namespace cubekit::detail::emu

namespace AscendC::Reg {

template <class T, MaskPattern kPattern = MaskPattern::ALL, const RegTrait& kTrait = RegTraitNumOne>
MaskReg CreateMask(CUBEKIT_CALLER) {
    constexpr uint32_t kWidth = sizeof(T) == 8 || emu::kIsComplex<T> ? sizeof(T) / kTrait.REG_NUM : sizeof(T);
    constexpr uint32_t kCount = emu::LanesOfPattern(kPattern, emu::kRegisterBytes / kWidth);
    constexpr uint32_t kPeriod = kPattern == MaskPattern::M3 ? 3 : kPattern == MaskPattern::M4 ? 4 : 1;
    return emu::MaskOfLanes("CreateMask", kWidth, kCount, kPeriod, site);
}

/// Enables the first `count` lanes, and takes a register's worth off the count.
template <class T, const RegTrait& kTrait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& count, CUBEKIT_CALLER) {
    constexpr uint32_t kWidth = sizeof(T) == 8 || emu::kIsComplex<T> ? sizeof(T) / kTrait.REG_NUM : sizeof(T);
    constexpr uint32_t kLanes = emu::kRegisterBytes / kWidth;
    const uint32_t enabled = count < kLanes ? count : kLanes;
    count -= enabled;
    return emu::MaskOfLanes("UpdateMask", kWidth, enabled, 1, site);
}

template <class T = DefaultType, int16_t kOffset, class U>
void MaskGenWithRegTensor(MaskReg& dst, U& src, CUBEKIT_CALLER) {
    constexpr uint32_t kWidth = emu::kLanesOf<U>.Width();
    constexpr uint32_t kBytes = emu::kRegisterBytes / 8 / kWidth;
    static_assert(kWidth == 2 || kWidth == 4, "MaskGenWithRegTensor takes types of 16 or 32 bits");
    static_assert(kOffset >= 0 && kOffset * kBytes < emu::kRegisterBytes, "the offset lies beyond the register");
    dst = emu::MaskOfBits("MaskGenWithRegTensor", src.reg[0], kOffset * kBytes, kWidth, site);
}

/// The mask that SetVectorMask has set.
template <class T>
MaskReg MoveMask(CUBEKIT_CALLER) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes types of 16 or 32 bits");
    emu::Register bits{};
    __builtin_memcpy(bits.bytes, emu::State().mask, sizeof emu::State().mask);
    return emu::MaskOfBits("MoveMask", bits, 0, sizeof(T), site);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_ROW(Name, Op)                                                                       \
    inline void Name(MaskReg& dst, MaskReg& src, const MaskReg& mask, CUBEKIT_CALLER) {             \
        emu::Operate(emu::MaskOperation{#Name, emu::MaskOp::Op, &dst, &src, nullptr, &mask}, site); \
    }
CUBEKIT_ROW(Not, Not)
CUBEKIT_ROW(MaskNot, Not)
CUBEKIT_ROW(Move, Move)
CUBEKIT_ROW(MaskMov, Move)
#undef CUBEKIT_ROW

inline void Move(MaskReg& dst, MaskReg& src, CUBEKIT_CALLER) {
    emu::Operate(emu::MaskOperation{"Move", emu::MaskOp::Move, &dst, &src}, site);
}

inline void MaskMov(MaskReg& dst, MaskReg& src, CUBEKIT_CALLER) { Move(dst, src, site); }

#define CUBEKIT_ROW(Name, Op)                                                                           \
    inline void Name(MaskReg& dst, MaskReg& src0, MaskReg& src1, const MaskReg& mask, CUBEKIT_CALLER) { \
        emu::Operate(emu::MaskOperation{#Name, emu::MaskOp::Op, &dst, &src0, &src1, &mask}, site);      \
    }
CUBEKIT_ROW(And, And)
CUBEKIT_ROW(MaskAnd, And)
CUBEKIT_ROW(Or, Or)
CUBEKIT_ROW(MaskOr, Or)
CUBEKIT_ROW(Xor, Xor)
CUBEKIT_ROW(MaskXor, Xor)
CUBEKIT_ROW(Select, Select)
CUBEKIT_ROW(MaskSel, Select)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name, Op)                                                                                      \
    template <HighLowPart kPart = HighLowPart::LOWEST>                                                             \
    void Name(MaskReg& dst, const MaskReg& src, CUBEKIT_CALLER) {                                                  \
        emu::Operate(                                                                                              \
            emu::MaskOperation{#Name, emu::MaskOp::Op, &dst, &src, nullptr, nullptr, static_cast<uint8_t>(kPart)}, \
            site);                                                                                                 \
    }
CUBEKIT_ROW(Pack, Pack)
CUBEKIT_ROW(MaskPack, Pack)
CUBEKIT_ROW(UnPack, Unpack)
CUBEKIT_ROW(MaskUnPack, Unpack)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name, Op)                                                                                       \
    template <class T>                                                                                              \
    void Name(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1, CUBEKIT_CALLER) {                         \
        static_assert(sizeof(T) <= 4, #Name " of masks takes types of up to 32 bits");                              \
        emu::Operate(emu::MaskOperation{#Name, emu::MaskOp::Op, &dst0, &src0, &src1, nullptr, 0, sizeof(T), &dst1}, \
                     site);                                                                                         \
    }
CUBEKIT_ROW(Interleave, Interleave)
CUBEKIT_ROW(MaskInterleave, Interleave)
CUBEKIT_ROW(DeInterleave, Deinterleave)
CUBEKIT_ROW(MaskDeInterleave, Deinterleave)
#undef CUBEKIT_ROW
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC::Reg
