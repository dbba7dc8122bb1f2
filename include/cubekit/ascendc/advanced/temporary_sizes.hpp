// How much temporary space the vendor's calls need on A2 and A3. The host's queries return these sizes, and the
// kernel's calls work within them. Those of the normalisations are in norm_sizes.hpp.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/integer.hpp"

namespace cubekit::detail::emu::adv {

/// In bytes. A call works with `least`, and touches nothing past `most`.
struct TemporarySize {
    uint64_t least = 0;
    uint64_t most = 0;
};

constexpr TemporarySize Exactly(uint64_t bytes) { return {bytes, bytes}; }

inline constexpr uint64_t kRepeat = 256;
inline constexpr uint32_t kFloatLanes = 64;
inline constexpr uint32_t kBlockFloats = 8;

/// The space of an element-wise call, as a multiple of its source's size. The least is that many repeats.
struct Factors {
    constexpr Factors(uint32_t forFloat, uint32_t forHalf) : Factors(forFloat, forHalf, forFloat) {}
    constexpr Factors(uint32_t forFloat, uint32_t forHalf, uint32_t reusing, uint32_t leastForHalf = 0)
        : ofFloat(forFloat), ofHalf(forHalf), ofReusedFloat(reusing), halfRepeats(leastForHalf) {}

    constexpr uint32_t Of(uint32_t typeSize, bool reusesSource = false) const {
        return typeSize != sizeof(float) ? ofHalf : reusesSource ? ofReusedFloat : ofFloat;
    }

    constexpr TemporarySize Size(uint64_t elements, uint32_t typeSize, bool reusesSource = false) const {
        const uint32_t factor = Of(typeSize, reusesSource);
        return {(typeSize != sizeof(float) && halfRepeats != 0 ? halfRepeats : factor) * kRepeat,
                factor * Max(elements * typeSize, kRepeat)};
    }

    uint32_t ofFloat;
    uint32_t ofHalf;
    uint32_t ofReusedFloat;
    uint32_t halfRepeats;  ///< If not 0: the least for half, where the factor does not give it.
};

/// The calls whose host queries have the usual signature, with their Factors.
#define CUBEKIT_TEMPORARY_FACTORS(ROW) \
    ROW(Acos, 2, 6)                    \
    ROW(Asin, 2, 6)                    \
    ROW(Asinh, 3, 3)                   \
    ROW(Atan, 5, 12)                   \
    ROW(Atanh, 1, 4)                   \
    ROW(Ceil, 1, 2)                    \
    ROW(Cos, 3, 8, 2)                  \
    ROW(Cosh, 2, 6)                    \
    ROW(Digamma, 7, 16, 6)             \
    ROW(Erf, 3, 8)                     \
    ROW(Erfc, 7, 16)                   \
    ROW(Floor, 0, 2)                   \
    ROW(Fmod, 1, 8)                    \
    ROW(Frac, 0, 4)                    \
    ROW(GeGLU, 0, 4)                   \
    ROW(Lgamma, 8, 26, 7)              \
    ROW(Log, 0, 0)                     \
    ROW(Log10, 0, 0)                   \
    ROW(Log2, 0, 2, 0, 1)              \
    ROW(Sigmoid, 1, 1)                 \
    ROW(Sign, 3, 3)                    \
    ROW(Sin, 3, 8, 2)                  \
    ROW(Sinh, 1, 4)                    \
    ROW(Tan, 4, 10)                    \
    ROW(Tanh, 1, 4)                    \
    ROW(Trunc, 1, 2)                   \
    ROW(Xor, 1, 1)

#define CUBEKIT_ROW(Name, ...) inline constexpr Factors k##Name##Factors(__VA_ARGS__);
CUBEKIT_TEMPORARY_FACTORS(CUBEKIT_ROW)
CUBEKIT_ROW(Acosh, 1, 2)
CUBEKIT_ROW(Axpy, 0, 4)
CUBEKIT_ROW(Exp, 3, 8, 2, 4)
CUBEKIT_ROW(ReGlu, 0, 6)
CUBEKIT_ROW(Round, 0, 1)
CUBEKIT_ROW(Silu, 0, 0)
CUBEKIT_ROW(SwiGLU, 0, 6)
#undef CUBEKIT_ROW

constexpr TemporarySize GeluSize(uint64_t elements) { return Factors(3, 3).Size(elements, sizeof(float)); }
constexpr TemporarySize DropOutSize(uint64_t elements) { return Factors(2, 2).Size(elements, sizeof(float)); }
constexpr TemporarySize QuantSize(uint64_t elements) { return {512, AlignUp(Max(2 * elements, 512), kBlockBytes)}; }

constexpr TemporarySize ClampSize(uint64_t elements, uint32_t typeSize) {
    return {kRepeat / typeSize, Max(elements, kRepeat / typeSize)};
}

constexpr uint32_t PowerFactor(bool hasScalar, bool isInteger, uint32_t typeSize) {
    return typeSize != sizeof(float) ? 14 : (isInteger ? 6 : 4) + (hasScalar ? 1 : 0);
}

constexpr TemporarySize PowerSize(uint64_t elements, bool hasScalar, bool isInteger, uint32_t typeSize) {
    const uint64_t each = uint64_t{PowerFactor(hasScalar, isInteger, typeSize)} * typeSize;
    const uint64_t extra = isInteger ? 0 : kRepeat;
    return {each * kFloatLanes + extra, each * Max(elements, kFloatLanes) + extra};
}

constexpr TemporarySize CumSumSize(uint64_t rows, uint64_t columns, uint32_t typeSize, bool isLastAxis) {
    if (!isLastAxis) {
        return Exactly(typeSize == sizeof(float) ? 0 : rows * columns * sizeof(float));
    }
    const uint64_t row = columns * (typeSize == sizeof(float) ? 8 : 6);
    return {kFractalRows * row, AlignUp(rows, kFractalRows) * row};
}

/// `copiedMask` is the bytes of a mask whose rows are longer than the source's, if the call may not change it.
constexpr TemporarySize SelectSize(uint64_t elements, uint64_t copiedMask) {
    const auto sizeFor = [&](uint64_t count) {
        return Max(2 * AlignUp(count, 32) + 512, 1024) + AlignUp(copiedMask, kBlockBytes);
    };
    return {sizeFor(Min(elements, 4096)), sizeFor(elements)};
}

constexpr TemporarySize TopKSize(uint64_t rows, uint64_t columns, bool hasIndex, bool isSmall, bool isLargest) {
    const uint64_t index = hasIndex ? 0 : sizeof(int32_t);
    return Exactly(isSmall ? rows * columns * ((isLargest ? 8 : 12) + index) + 64 : columns * (16 + index));
}

/// `scales` is 1 for a scalar.
constexpr TemporarySize AntiQuantToBfloatSize(uint64_t rows, uint64_t columns, uint64_t scales, bool isTransposed) {
    if (scales == 1) {
        return {1024, Max(rows * columns * sizeof(float), 1024)};
    }
    return Exactly((isTransposed ? 80 * scales : 2 * scales + kFloatLanes * rows) * sizeof(float));
}

// The calls that only the 950 has.

/// Of Sin and Cos for any angle.
constexpr TemporarySize RadianSize(uint64_t elements) { return Exactly(8 * AlignUp(elements, 32) + kBlockBytes); }

/// `indexBytes` is 0 without indices, and `hasSrcIndex` says that they are given and not made.
constexpr TemporarySize SortSize(bool merges, uint64_t elements, uint64_t valueBytes, uint64_t indexBytes,
                                 bool hasSrcIndex, bool reusesSource) {
    const bool makesIndex = indexBytes != 0 && !hasSrcIndex;
    const uint64_t copies = (reusesSource ? 0 : valueBytes) + (makesIndex || !reusesSource ? indexBytes : 0);
    const uint64_t each = valueBytes != 1 ? 7 + copies : makesIndex ? 5 : 7;
    return Exactly(merges ? 8 * elements : AlignUp(elements, 32) * each + 512);
}

// Changes of layout.

constexpr TemporarySize PadSize(uint64_t elements) { return {1024, Max(CeilDiv(elements, kFractalRows), 1) * 1024}; }

/// The values of the TransposeTypes that only the 950 has.
inline constexpr uint32_t kFirstAxesTranspose = 13;
inline constexpr uint32_t kLastTranspose = 16;

/// `kind` is the value of a TransposeType.
constexpr TemporarySize TransposeSize(uint32_t kind, uint64_t length, uint32_t typeSize) {
    const uint64_t tile = uint64_t{kFractalRows} * kFractalRows * typeSize;
    return kind <= 2 ? TemporarySize{tile, CeilDiv(length, kFractalRows) * tile} : Exactly(kind <= 6 ? 2 * tile : 0);
}

/// NCDHW, with H and W as one axis.
struct Volume {
    uint32_t n;
    uint32_t c;
    uint32_t d;
    uint32_t pixels;
};

/// `packs` is from NCDHW, and `isFractal` says that the other format is FRACTAL_Z_3D.
constexpr TemporarySize TransDataSize(const Volume& shape, bool packs, bool isFractal) {
    const uint64_t channel = uint64_t{2} * shape.d * AlignUp(shape.pixels, kFractalRows);
    const uint64_t image = AlignUp(shape.c, kFractalRows) * channel;
    const uint64_t batch = AlignUp(shape.n, kFractalRows);
    if (!isFractal) {
        return Exactly(image + (packs ? channel : 512));
    }
    const bool isPadded = batch != shape.n || shape.c % kFractalRows != 0;
    return Exactly(batch * image + (packs      ? Max(shape.c * channel, 2 * batch * shape.d * shape.pixels)
                                    : isPadded ? batch * image
                                               : 0));
}

// Reductions.

constexpr TemporarySize SumSize(uint64_t columns, uint32_t typeSize) {
    return Exactly(AlignUp(CeilDiv(columns * typeSize, kRepeat) * typeSize, kBlockBytes));
}

constexpr TemporarySize MeanSize(uint64_t columns, uint32_t typeSize, uint32_t sumSize) {
    const uint64_t widened = sumSize > typeSize ? AlignUp(columns, kBlockBytes / typeSize) * sumSize : 0;
    return Exactly(AlignUp(CeilDiv(columns * Max(typeSize, sumSize), kRepeat), kBlockBytes) + widened);
}

constexpr TemporarySize XorSumSize(uint64_t elements, uint32_t typeSize, bool reusesSource) {
    return Exactly((reusesSource ? 2 : 3) * Max(elements * typeSize, kRepeat));
}

/// The largest power of two that is at most `n`, and 1 for 0.
constexpr uint64_t PowerOfTwoIn(uint64_t n) { return uint64_t{1} << (63 - __builtin_clzll(n | 1)); }

/// Mean counts as Sum. Any and All count as Max and Min, and are told from them by their type of one byte.
enum class Reduction : uint8_t { Sum, Max, Min, Product };

constexpr TemporarySize ReductionSize(Reduction kind, bool isAlongRows, uint64_t rows, uint64_t columns,
                                      uint32_t typeSize, bool reusesSource) {
    const uint64_t rowBytes = AlignUp(columns * typeSize, kBlockBytes);
    if (!isAlongRows) {
        return Exactly(reusesSource ? 0 : PowerOfTwoIn(Max(rows, 1) - 1) * rowBytes);
    }
    if (typeSize == 1) {
        return Exactly(2 * rowBytes + rows * kBlockBytes);
    }
    const uint64_t folded = PowerOfTwoIn(rows > 1 ? Max(columns, 1) - 1 : columns);
    if (kind == Reduction::Product) {
        return Exactly(kRepeat + (reusesSource ? 0 : Max(folded, kBlockFloats) * typeSize + rows * kBlockBytes));
    }
    if (reusesSource || rowBytes <= (kind == Reduction::Sum ? kRepeat : kBlockBytes)) {
        return {};
    }
    return Exactly(rows * (kind == Reduction::Sum         ? folded * typeSize
                           : columns * typeSize < kRepeat ? kBlockBytes
                                                          : kRepeat));
}

// Softmax. Each function gives the floats for one row of `columns`.

constexpr uint64_t SoftmaxFloats(uint64_t columns, uint32_t statisticSize) {
    return kBlockBytes / statisticSize + columns + kFloatLanes;
}

constexpr uint64_t FlashFloats(uint64_t columns, uint32_t statisticSize, bool isUpdate) {
    return isUpdate ? 4 * (kBlockBytes / statisticSize) + 2 * columns : SoftmaxFloats(columns, statisticSize);
}

constexpr uint64_t FlashV2Floats(uint64_t columns, uint32_t typeSize, uint32_t statisticSize, bool isBasicBlock) {
    const uint64_t block = kBlockBytes / statisticSize;
    const uint64_t widened = typeSize == sizeof(float) ? 0 : columns + (isBasicBlock ? 0 : block);
    return block + widened + (isBasicBlock && columns == 1024 ? 2 : 1) * uint64_t{kFloatLanes};
}

constexpr uint64_t FlashV3Floats(uint64_t columns) { return 5 * kBlockFloats + 2 * columns + kFloatLanes; }

constexpr uint64_t GradFloats(uint64_t columns, uint32_t typeSize, bool isFront) {
    const bool widens = typeSize != sizeof(float);
    return SoftmaxFloats(widens ? 3 * columns : columns, typeSize) + (widens || !isFront ? kBlockBytes / typeSize : 0);
}

constexpr TemporarySize SizeOfRows(uint64_t rows, uint64_t floatsPerRow) {
    return {floatsPerRow * sizeof(float), rows * floatsPerRow * sizeof(float)};
}

}  // namespace cubekit::detail::emu::adv
