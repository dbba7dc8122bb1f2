// The calls on registers that work lane by lane and keep the type. Each older name stands beside its newer one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/reg/lowering.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
namespace AscendC::Reg {

#define CUBEKIT_ROW(Name, Op, types)                                                               \
    template <class T = DefaultType, auto kMode = MaskMergeMode::ZEROING, class U>                 \
    void Name(U& dst, U& src, const MaskReg& mask, CUBEKIT_CALLER) {                               \
        CUBEKIT_TAKES(Name, T, U, types);                                                          \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::Op, U, U, dst.reg, src.reg, src.reg, &mask, \
                                emu::lanes::kMerges<kMode>, emu::lanes::kKeepsSubnormals<kMode>);  \
        emu::Operate(operation, site);                                                             \
    }
CUBEKIT_ROW(Abs, Abs, kSigned)
CUBEKIT_ROW(Neg, Neg, kSigned)
CUBEKIT_ROW(Relu, Relu, kSigned)
CUBEKIT_ROW(Not, Not, kOrdered)
CUBEKIT_ROW(Exp, Exp, kReals)
CUBEKIT_ROW(Sqrt, Sqrt, kReals)
CUBEKIT_ROW(Ln, Ln, kReals)
CUBEKIT_ROW(Log, Ln, kReals)
CUBEKIT_ROW(Log2, Log2, kReals)
CUBEKIT_ROW(Log10, Log10, kReals)
#undef CUBEKIT_ROW

/// The moduli of complex numbers.
template <class T = DefaultType, class U = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class S, class V,
          std::enable_if_t<emu::kIsComplex<typename V::ActualT>, int> = 0>
void Abs(S& dst, V& src, const MaskReg& mask, CUBEKIT_CALLER) {
    static_assert(std::is_same_v<typename S::ActualT, typename V::ActualT::EleType>,
                  "Abs of complex numbers gives the type of their parts");
    const CUBEKIT_OPERATION(Abs, emu::RegisterOp::Modulus, V, S, dst.reg, src.reg, nullptr, &mask,
                            emu::lanes::kMerges<kMode>);
    emu::Operate(operation, site);
}

#define CUBEKIT_ROW(Name, Op, types)                                                                 \
    template <class T = DefaultType, auto kMode = MaskMergeMode::ZEROING, class U>                   \
    void Name(U& dst, U& src0, U& src1, const MaskReg& mask, CUBEKIT_CALLER) {                       \
        CUBEKIT_TAKES(Name, T, U, types);                                                            \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::Op, U, U, dst.reg, src0.reg, src1.reg, &mask, \
                                emu::lanes::kMerges<kMode>, emu::lanes::kKeepsSubnormals<kMode>);    \
        emu::Operate(operation, site);                                                               \
    }
CUBEKIT_ROW(Add, Add, kNumbers)
CUBEKIT_ROW(Sub, Sub, kNumbers)
CUBEKIT_ROW(Mul, Mul, kFactors)
CUBEKIT_ROW(Div, Div, kDivisible)
CUBEKIT_ROW(Max, Max, kOrdered)
CUBEKIT_ROW(Min, Min, kOrdered)
CUBEKIT_ROW(And, And, kOrdered)
CUBEKIT_ROW(Or, Or, kOrdered)
CUBEKIT_ROW(Xor, Xor, kOrdered)
CUBEKIT_ROW(Prelu, LeakyRelu, kReals)
CUBEKIT_ROW(AbsSub, AbsSub, kSigned)
CUBEKIT_ROW(FusedAbsSub, AbsSub, kSigned)
CUBEKIT_ROW(MulAddDst, Accumulate, kRealFactors)
CUBEKIT_ROW(Mula, Accumulate, kRealFactors)
CUBEKIT_ROW(MulDstAdd, ScaleAndAdd, kFloats)
CUBEKIT_ROW(FusedMulDstAdd, ScaleAndAdd, kFloats)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name, Op, types)                                                                 \
    template <class T = DefaultType, class U, MaskMergeMode kMode = MaskMergeMode::ZEROING, class S> \
    void Name(S& dst, S& src, U scalarValue, const MaskReg& mask, CUBEKIT_CALLER) {                  \
        CUBEKIT_TAKES(Name, T, S, types);                                                            \
        CUBEKIT_OPERATION(Name, emu::RegisterOp::Op, S, S, dst.reg, src.reg, nullptr, &mask,         \
                          emu::lanes::kMerges<kMode>);                                               \
        operation.scalar = emu::ElementBits<S>(scalarValue);                                         \
        emu::Operate(operation, site);                                                               \
    }
CUBEKIT_ROW(Adds, Add, kNumbers)
CUBEKIT_ROW(Muls, Mul, kNumbers)
CUBEKIT_ROW(Maxs, Max, kOrdered)
CUBEKIT_ROW(Mins, Min, kOrdered)
CUBEKIT_ROW(LeakyRelu, LeakyRelu, kReals)
CUBEKIT_ROW(Axpy, Accumulate, kRealFactors)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(Name)                                                                                             \
    template <class T = DefaultType, class U = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class S,    \
              class V>                                                                                                \
    void Name(S& dst, S& src0, V& src1, const MaskReg& mask, CUBEKIT_CALLER) {                                        \
        CUBEKIT_TAKES(Name, T, S, kIntegers);                                                                         \
        static_assert(emu::kLanesOf<V>.ElementBytes() == emu::kLanesOf<S>.ElementBytes() && V::REG_NUM == S::REG_NUM, \
                      #Name " takes distances that are as wide as its values");                                       \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::Name, S, S, dst.reg, src0.reg, src1.reg, &mask,                \
                                emu::lanes::kMerges<kMode>);                                                          \
        emu::Operate(operation, site);                                                                                \
    }                                                                                                                 \
    template <class T = DefaultType, class U, MaskMergeMode kMode = MaskMergeMode::ZEROING, class S>                  \
    void Name##s(S& dst, S& src, U scalarValue, const MaskReg& mask, CUBEKIT_CALLER) {                                \
        CUBEKIT_TAKES(Name##s, T, S, kIntegers);                                                                      \
        const auto distance = static_cast<int16_t>(scalarValue);                                                      \
        emu::ExpectRange(site, #Name "s", "the distance", distance, 0, INT16_MAX);                                    \
        CUBEKIT_OPERATION(Name##s, emu::RegisterOp::Name, S, S, dst.reg, src.reg, nullptr, &mask,                     \
                          emu::lanes::kMerges<kMode>);                                                                \
        operation.scalar = distance >= 0 && distance < 64 ? static_cast<uint64_t>(distance) : 64;                     \
        emu::Operate(operation, site);                                                                                \
    }
CUBEKIT_ROW(ShiftLeft)
CUBEKIT_ROW(ShiftRight)
#undef CUBEKIT_ROW

/// The low and the high halves of the products.
template <class T = DefaultType, class U>
void Mull(U& dst0, U& dst1, U& src0, U& src1, const MaskReg& mask, CUBEKIT_CALLER) {
    CUBEKIT_TAKES(Mull, T, U, kWords);
    U high;
    CUBEKIT_OPERATION(Mull, emu::RegisterOp::MulHigh, U, U, high.reg, src0.reg, src1.reg, &mask);
    emu::Operate(operation, site);
    operation.op = emu::RegisterOp::MulLow;
    operation.dst = dst0.reg;
    emu::Operate(operation, site);
    dst1 = high;
}

#define CUBEKIT_ROW(Name, Chained, Op)                                                                   \
    template <class T = DefaultType, class U>                                                            \
    void Name(MaskReg& carry, U& dst, U& src0, U& src1, const MaskReg& mask, CUBEKIT_CALLER) {           \
        CUBEKIT_TAKES(Name, T, U, kWords);                                                               \
        CUBEKIT_OPERATION(Name, emu::RegisterOp::Op, U, U, dst.reg, src0.reg, src1.reg, &mask);          \
        operation.maskDst = &carry;                                                                      \
        emu::Operate(operation, site);                                                                   \
    }                                                                                                    \
    template <class T = DefaultType, class U>                                                            \
    void Chained(MaskReg& carry, U& dst, U& src0, U& src1, const MaskReg& carrySrc, const MaskReg& mask, \
                 CUBEKIT_CALLER) {                                                                       \
        CUBEKIT_TAKES(Chained, T, U, kWords);                                                            \
        CUBEKIT_OPERATION(Chained, emu::RegisterOp::Op, U, U, dst.reg, src0.reg, src1.reg, &mask);       \
        operation.maskDst = &carry;                                                                      \
        operation.carry = &carrySrc;                                                                     \
        emu::Operate(operation, site);                                                                   \
    }
CUBEKIT_ROW(Add, AddC, AddWithCarry)
CUBEKIT_ROW(AddCarryOut, AddCarryOuts, AddWithCarry)
CUBEKIT_ROW(Sub, SubC, SubWithCarry)
CUBEKIT_ROW(SubCarryOut, SubCarryOuts, SubWithCarry)
#undef CUBEKIT_ROW

template <class T = DefaultType, CMPMODE kMode = CMPMODE::EQ, class U>
void Compare(MaskReg& dst, U& src0, U& src1, const MaskReg& mask, CUBEKIT_CALLER) {
    CUBEKIT_TAKES(Compare, T, U, kOrdered);
    CUBEKIT_OPERATION(Compare, emu::RegisterOp::Compare, U, U, nullptr, src0.reg, src1.reg, &mask);
    operation.comparison = static_cast<emu::Comparison>(kMode);
    operation.maskDst = &dst;
    emu::Operate(operation, site);
}

#define CUBEKIT_ROW(Name)                                                                          \
    template <class T = DefaultType, CMPMODE kMode = CMPMODE::EQ, class U, class S>                \
    void Name(MaskReg& dst, U& src, S scalarValue, const MaskReg& mask, CUBEKIT_CALLER) {          \
        CUBEKIT_TAKES(Name, T, U, kOrdered);                                                       \
        CUBEKIT_OPERATION(Name, emu::RegisterOp::Compare, U, U, nullptr, src.reg, nullptr, &mask); \
        operation.comparison = static_cast<emu::Comparison>(kMode);                                \
        operation.scalar = emu::ElementBits<U>(scalarValue);                                       \
        operation.maskDst = &dst;                                                                  \
        emu::Operate(operation, site);                                                             \
    }
CUBEKIT_ROW(Compares)
CUBEKIT_ROW(CompareScalar)
#undef CUBEKIT_ROW

template <class T = DefaultType, class U>
void Select(U& dst, U& src0, U& src1, const MaskReg& mask, CUBEKIT_CALLER) {
    const CUBEKIT_OPERATION(Select, emu::RegisterOp::Select, U, U, dst.reg, src0.reg, src1.reg, &mask);
    emu::Operate(operation, site);
}

#define CUBEKIT_ROW(Name)                                                                               \
    template <class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::MERGING, class U>             \
    void Name(U& dst, U& src, const MaskReg& mask, CUBEKIT_CALLER) {                                    \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::Move, U, U, dst.reg, src.reg, nullptr, &mask,    \
                                emu::lanes::kMerges<kMode>);                                            \
        emu::Operate(operation, site);                                                                  \
    }                                                                                                   \
    template <class T = DefaultType, class U>                                                           \
    void Name(U& dst, U& src, CUBEKIT_CALLER) {                                                         \
        const CUBEKIT_OPERATION(Name, emu::RegisterOp::Move, U, U, dst.reg, src.reg, nullptr, nullptr); \
        emu::Operate(operation, site);                                                                  \
    }
CUBEKIT_ROW(Move)
CUBEKIT_ROW(Copy)
#undef CUBEKIT_ROW

template <class T = DefaultType, class U, class S>
void Duplicate(S& dst, U scalarValue, CUBEKIT_CALLER) {
    CUBEKIT_OPERATION(Duplicate, emu::RegisterOp::Fill, S, S, dst.reg, nullptr, nullptr, nullptr);
    operation.scalar = emu::ElementBits<S>(scalarValue);
    emu::Operate(operation, site);
}

template <class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class U, class S,
          std::enable_if_t<!emu::kIsRegTensor<U>, int> = 0>
void Duplicate(S& dst, U scalarValue, const MaskReg& mask, CUBEKIT_CALLER) {
    CUBEKIT_OPERATION(Duplicate, emu::RegisterOp::Fill, S, S, dst.reg, nullptr, nullptr, &mask,
                      emu::lanes::kMerges<kMode>);
    operation.scalar = emu::ElementBits<S>(scalarValue);
    emu::Operate(operation, site);
}

/// In decreasing order, the scalar is the last lane's value.
template <class T = DefaultType, IndexOrder kOrder = IndexOrder::INCREASE_ORDER, class U, class S>
void Arange(S& dst, U scalarValue, CUBEKIT_CALLER) {
    CUBEKIT_TAKES(Arange, T, S, kSigned);
    constexpr auto kOp = kOrder == IndexOrder::INCREASE_ORDER ? emu::RegisterOp::CountUp : emu::RegisterOp::CountDown;
    CUBEKIT_OPERATION(Arange, kOp, S, S, dst.reg, nullptr, nullptr, nullptr);
    operation.scalar = emu::ElementBits<S>(scalarValue);
    emu::Operate(operation, site);
}

}  // namespace AscendC::Reg
// NOLINTEND(bugprone-macro-parentheses)
