// The host arithmetic that is worth vectorising. kernels.inl defines it once, over the primitives of one host ISA.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/emu/compute/float_bits.hpp"
#include "cubekit/emu/isa/operand.hpp"

#define CUBEKIT_PRAGMA(text) _Pragma(#text)
#define CUBEKIT_KERNEL_INLINE inline __attribute__((always_inline))
// Arrays of vectors stay in registers only if their loops are unrolled, which -O2 does not do unasked.
#ifdef __clang__
#define CUBEKIT_UNROLL CUBEKIT_PRAGMA(unroll)
#define CUBEKIT_UNROLL_BY_4 CUBEKIT_PRAGMA(unroll 4)
#else
#define CUBEKIT_UNROLL CUBEKIT_PRAGMA(GCC unroll 32)
#define CUBEKIT_UNROLL_BY_4 CUBEKIT_PRAGMA(GCC unroll 4)
#endif

namespace cubekit::detail::emu {

/// C = start + A B on fractals, summed in order of K, so that the bits do not depend on the host. Steps are in bytes.
struct MatrixProduct {
    uint8_t* c;
    const uint8_t* a;
    const uint8_t* b;
    const uint8_t* bias;  ///< Or null.
    bool accumulates;
    DataType typeA;  ///< F16, BF16, F32, I8 or U8.
    DataType typeB;
    uint32_t m;
    uint32_t n;
    uint32_t k;
    int64_t rowStepA;  ///< Per 16 rows.
    int64_t kStepA;    ///< Per block of K.
    int64_t kStepB;
    int64_t stripStepC;
};

struct HostKernels {
    /// Transposes a square with rows of one block, writing its upper and lower halves apart.
    using Transpose = void (*)(uint8_t* upper, uint8_t* lower, const uint8_t* src);

    const char* name;
    void (*multiply)(const MatrixProduct& product);
    /// For each row, scatters `blocks` consecutive blocks `blockStep` apart.
    void (*moveBlocks)(uint8_t* dst, const uint8_t* src, uint32_t blocks, int64_t blockStep, const Loop& rows);
    Transpose transpose8;
    Transpose transpose16;
    Transpose transpose32;
    /// Turns blocks of a floating type into floats, `dstStep` bytes per block.
    void (*widen)(DataType type, uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t blocks);
    /// Gathers one row of an accumulator from its strips. A 16-bit `type` narrows floats; any other copies.
    void (*gatherRow)(uint8_t* dst, DataType type, const uint8_t* src, int64_t stripStep, uint32_t columns);
};

}  // namespace cubekit::detail::emu
