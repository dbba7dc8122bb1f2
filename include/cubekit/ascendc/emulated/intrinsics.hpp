// The device compiler's instructions on plain pointers. They and the calls on tensors end in the same functions, which
// take Operands.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

#define CUBEKIT_COPY(name, Dst, dstSpace, Src, srcSpace)                                                               \
    inline void name(dstSpace void* dst, srcSpace void* src, uint8_t /*sid*/, uint16_t bursts, uint16_t blocks,        \
                     uint16_t srcGap, uint16_t dstGap, CUBEKIT_CALLER) {                                               \
        using namespace AscendC::emu;                                                                                  \
        CopyBursts(OperandAt(Space::Dst, reinterpret_cast<uint64_t>(dst)),                                             \
                   OperandAt(Space::Src, reinterpret_cast<uint64_t>(src)), {bursts, blocks, srcGap, dstGap}, 1, false, \
                   site);                                                                                              \
    }
CUBEKIT_COPY(copy_gm_to_ubuf, Ub, __ubuf__, Gm, __gm__)
CUBEKIT_COPY(copy_ubuf_to_gm, Gm, __gm__, Ub, __ubuf__)
#undef CUBEKIT_COPY

/// They cover the lanes that the mask register names.
#define CUBEKIT_BINARY(name, Op)                                                                                      \
    template <class T>                                                                                                \
    void name(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1, uint8_t repeats, uint8_t dstBlock,                 \
              uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat,        \
              CUBEKIT_CALLER) {                                                                                       \
        using namespace AscendC::emu;                                                                                 \
        static_assert(kIsArithmetic<T>, #name " does not take this element type");                                    \
        NoteUnit<kUsesVector, T>();                                                                                   \
        const AscendC::BinaryRepeatParams strides(dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat); \
        Issue(ElementwiseOn(#name, VectorOp::Op, {false, 0, repeats, strides}, site, LanesPerRepeat<T>(),             \
                            {dst, src0, src1}),                                                                       \
              site);                                                                                                  \
    }
CUBEKIT_BINARY(vadd, Add)
CUBEKIT_BINARY(vsub, Sub)
CUBEKIT_BINARY(vmul, Mul)
#undef CUBEKIT_BINARY

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
