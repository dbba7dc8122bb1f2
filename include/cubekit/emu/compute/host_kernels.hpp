// The host arithmetic that is worth vectorising. kernels.inl defines it once, over the primitives of one host ISA.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/emu/compute/float_bits.hpp"
#include "cubekit/emu/isa/operand.hpp"
#include "cubekit/emu/isa/vector.hpp"

#define CUBEKIT_PRAGMA(text) _Pragma(#text)
#define CUBEKIT_KERNEL_INLINE inline __attribute__((always_inline))
// Arrays of vectors stay in registers only if their loops are unrolled, which -O2 does not do unasked.
#ifdef __clang__
#define CUBEKIT_UNROLL CUBEKIT_PRAGMA(unroll)
#else
#define CUBEKIT_UNROLL CUBEKIT_PRAGMA(GCC unroll 32)
#endif

namespace cubekit::detail::emu {

/// The operands of one Mmad, in fractals. Steps are in bytes.
struct Factors {
    const uint8_t* a;
    const uint8_t* b;
    DataType typeA;  ///< F16, BF16, F32, I8 or U8.
    DataType typeB;
    uint32_t k;
    int64_t rowStepA;  ///< Per 16 rows.
    int64_t kStepA;    ///< Per block of K.
    int64_t kStepB;
};

/// C += A B on host panels, summed in order of K, so that the bits do not depend on the host. K counts words of 32
/// bits: one float, or two 16-bit integers that are neighbours along K.
struct PanelProduct {
    static constexpr uint32_t kMostWords = 256;
    /// With room for a last block's padding, which also keeps the rows off each other's cache sets.
    static constexpr uint32_t kRowWords = kMostWords + kFractalRows;

    uint8_t* c = nullptr;
    int64_t stripStepC = 0;
    uint32_t m = 0;
    uint32_t n = 0;
    bool isFloat = false;
    bool startsFromZero = false;
    uint32_t words = 0;
    uint32_t* a = nullptr;  ///< Rows of kRowWords.
    uint32_t* b = nullptr;  ///< For each strip of 16 columns, `stripWords` rows of 16.
    uint32_t stripWords = 0;
};

struct TilePosition {
    uint32_t strip = 0;  ///< Of 16 columns.
    uint32_t row = 0;
};

/// Rows of GM to bring into the host's caches on the side, a line at a time.
class Lines {
public:
    Lines() = default;
    Lines(uint64_t address, uint64_t rowBytes, uint32_t rows, int64_t pitch)
        : next_(address), rowEnd_(address + rowBytes), rowBytes_(rowBytes), pitch_(pitch), rows_(rows) {}

    bool AreFetched() const { return rows_ == 0; }

    CUBEKIT_KERNEL_INLINE void FetchOne() {
        constexpr uint64_t kLineBytes = 64;
        if (rows_ == 0) {
            return;
        }
        __builtin_prefetch(reinterpret_cast<const void*>(next_), 0, 2);
        next_ = (next_ | (kLineBytes - 1)) + 1;
        if (next_ >= rowEnd_) {
            rowEnd_ += pitch_;
            next_ = rowEnd_ - rowBytes_;
            --rows_;
        }
    }

private:
    uint64_t next_ = 0;
    uint64_t rowEnd_ = 0;
    uint64_t rowBytes_ = 0;
    int64_t pitch_ = 0;
    uint32_t rows_ = 0;
};

/// dst = op(a, b) on whole repeats of 64 floats. Steps are in bytes, from one repeat to the next.
struct FloatRepeats {
    VectorOp op;
    uint32_t repeats;
    uint8_t* dst;
    int64_t dstStep;
    const uint8_t* a;
    int64_t aStep;
    const uint8_t* b;
    int64_t bStep;
};

struct HostKernels {
    /// Transposes a square with rows of one block, writing its upper and lower halves apart.
    using Transpose = void (*)(uint8_t* upper, uint8_t* lower, const uint8_t* src);

    const char* name;
    /// Adds `words` of K, from `firstWord` of the factors on, to the ends of the panels.
    void (*pack)(PanelProduct& product, const Factors& factors, uint32_t firstWord, uint32_t words);
    /// As much of the product as the host's registers hold. Returns where the next tile starts.
    using Multiply = TilePosition (*)(const PanelProduct& product, TilePosition at, Lines& upcoming);
    Multiply multiplyFloats;
    Multiply multiplyIntegers;
    /// False, with nothing done, if it does not have that op.
    bool (*mapFloats)(const FloatRepeats& repeats);
    /// For each row, scatters `blocks` consecutive blocks `blockStep` apart.
    void (*moveBlocks)(uint8_t* dst, const uint8_t* src, uint32_t blocks, int64_t blockStep, const Loop& rows);
    Transpose transpose8;
    Transpose transpose16;
    Transpose transpose32;
    /// Transposes `count` consecutive squares of 8 x 8 words, which land `dstStep` bytes apart.
    void (*transposeSquares)(uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t count);
    /// Turns blocks of a floating type into floats, `dstStep` bytes per block.
    void (*widen)(DataType type, uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t blocks);
    /// Gathers one row of an accumulator from its strips. A 16-bit `type` narrows floats; any other copies.
    void (*gatherRow)(uint8_t* dst, DataType type, const uint8_t* src, int64_t stripStep, uint32_t columns);
};

}  // namespace cubekit::detail::emu
