// Mmad.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/compute/small_factors.hpp"
#include "cubekit/emu/instructions/datapath.hpp"
#include "cubekit/emu/isa/cube.hpp"

namespace cubekit::detail::emu {

/// The fractals of the three operands: A in Zz or Nz, B in Zn and C in NZ.
struct MmadShape {
    explicit MmadShape(const Mmad& mmad)
        : isGemv(mmad.m == 1 && !mmad.isSparse && !mmad.disablesGemv),
          rowFractals(CeilDiv(mmad.m, kFractalRows)),
          columnFractals(CeilDiv(mmad.n, kFractalRows)),
          kBlocksA(CeilDiv(mmad.k, BlockElements(mmad.typeA))),
          kBlocksB(mmad.isSparse ? CeilDiv(kBlocksA, 2) : kBlocksA),
          rowStepA(int64_t{mmad.isNzA                                          ? 1
                           : mmad.isKPaddedTo16 && mmad.typeA == DataType::F32 ? AlignUp(kBlocksA, 2)
                                                                               : kBlocksA} *
                   kFractalBytes),
          kStepA(isGemv ? kBlockBytes : (mmad.isNzA ? rowFractals : 1) * kFractalBytes),
          kStepB(int64_t{columnFractals} * kFractalBytes),
          stripStepC(int64_t{rowFractals} * kFractalRows * kStripRowBytes),
          scalePairs(CeilDiv(mmad.k, 2 * kScaleGroup)) {}

    uint64_t BytesA() const {
        return static_cast<uint64_t>((rowFractals - 1) * rowStepA + (kBlocksA - 1) * kStepA) +
               (isGemv ? kBlockBytes : kFractalBytes);
    }
    uint64_t BytesB() const { return static_cast<uint64_t>(kBlocksB * kStepB); }

    bool isGemv;  ///< A is one plain row.
    uint32_t rowFractals;
    uint32_t columnFractals;
    uint32_t kBlocksA;
    uint32_t kBlocksB;
    int64_t rowStepA;
    int64_t kStepA;
    int64_t kStepB;
    int64_t stripStepC;
    uint32_t scalePairs;  ///< Along K.
};

/// Each byte of L0B has two bits in the index buffer.
inline Operand SparseIndexOf(const Operand& b) { return {Space::SparseIndex, b.address / 4}; }

/// A single row of A has its scales in a plain row too.
inline SmallFactor SmallA(const Mmad& mmad, const MmadShape& shape, const Datapath& core) {
    return {mmad.typeA,
            core.Bytes(mmad.a),
            shape.rowStepA,
            shape.kStepA,
            mmad.isScaled ? core.Bytes(ScalesOf(mmad.a)) : nullptr,
            int64_t{shape.scalePairs} * kBlockBytes,
            shape.isGemv ? 2 : kBlockBytes};
}

inline SmallFactor SmallB(const Mmad& mmad, const MmadShape& shape, const Datapath& core) {
    return {mmad.typeB,
            core.Bytes(mmad.b),
            kFractalBytes,
            shape.kStepB,
            mmad.isScaled ? core.Bytes(ScalesOf(mmad.b)) : nullptr,
            int64_t{shape.scalePairs} * kBlockBytes,
            kBlockBytes};
}

inline bool RoundsToHf32(const Mmad& mmad) { return mmad.typeA == DataType::F32 && mmad.hf32 != Hf32::Off; }

inline void Describe(const Mmad& mmad, const Datapath& /*core*/, Description& description) {
    description.name = mmad.isSparse ? "MmadWithSparse" : mmad.isScaled ? "MmadMx" : "Mmad";
    description.pipe = Pipe::M;
    description.unit = Unit::Cube;
    if (mmad.m == 0 || mmad.n == 0 || mmad.k == 0) {
        return;
    }
    const MmadShape shape(mmad);
    const Pattern c{static_cast<uint64_t>(shape.columnFractals * shape.stripStepC)};
    const uint32_t alignment = kFractalBytes * (mmad.isScaled && BitsOf(mmad.typeA) == 8 ? 2 : 1);
    description.Add(
        "fm", Use::Read, mmad.a,
        {static_cast<uint64_t>(shape.kBlocksA * shape.kStepA), {{mmad.isNzA ? 1 : shape.rowFractals, shape.rowStepA}}},
        alignment);
    description.Add("filter", Use::Read, mmad.b, {shape.BytesB()}, alignment);
    if (mmad.isScaled) {
        const uint64_t rows = shape.isGemv ? 1 : shape.rowFractals * kFractalRows;
        description.Add("the scales of fm", Use::Read, ScalesOf(mmad.a), {2 * rows * shape.scalePairs});
        description.Add("the scales of filter", Use::Read, ScalesOf(mmad.b),
                        {uint64_t{shape.columnFractals} * shape.scalePairs * kBlockBytes});
    }
    if (mmad.isSparse) {
        description.Add("the index", Use::Read, SparseIndexOf(mmad.b), {shape.BytesB() / 4});
    }
    if (mmad.start == Mmad::Start::Bias) {
        description.Add("bias", Use::Read, mmad.bias, {uint64_t{shape.columnFractals} * kStripRowBytes});
    }
    description.Add("dst", mmad.start == Mmad::Start::Accumulator ? Use::Update : Use::Write, mmad.c, c,
                    kFractalRows * kStripRowBytes);
    description.unitFlag = mmad.unitFlag;
    description.unitAddress = mmad.c.address;
    description.unitPattern = c;
    description.holdsBackPipe = shape.rowFractals * shape.columnFractals >= kSelfOrderingFractals;
    description.type = mmad.typeA;
    description.resultType = AccumulatorOf(mmad.typeA);
    description.rate = mmad.isSparse || RoundsToHf32(mmad) ? Rate::Double : Rate::Usual;
    description.operations = uint64_t{shape.rowFractals} * shape.columnFractals * kFractalRows * kFractalRows *
                             shape.kBlocksA * BlockElements(mmad.typeA);
}

inline void RoundToHf32(uint8_t* dst, const uint8_t* src, uint64_t bytes, Hf32 mode, uint32_t mantissaBits) {
    const uint32_t shift = 23 - mantissaBits;
    const uint32_t dropped = (1U << shift) - 1;
    for (uint64_t at = 0; at < bytes; at += sizeof(uint32_t)) {
        auto bits = LoadBits<uint32_t>(src + at);
        if ((bits & 0x7f800000) != 0x7f800000) {
            bits = (bits + dropped / 2 + (mode == Hf32::TiesAway ? 1 : bits >> shift & 1)) & ~dropped;
        }
        StoreBits(dst + at, bits);
    }
}

/// Each block of 64 int4 becomes two blocks of int8, `kStep` apart.
inline void WidenNibbles(uint8_t* dst, int64_t kStep, const uint8_t* src, uint64_t blocks) {
    for (uint64_t block = 0; block < blocks; ++block) {
        for (uint32_t i = 0; i < 2 * kBlockBytes; ++i) {
            dst[i / kBlockBytes * kStep + static_cast<int64_t>(block * kBlockBytes) + i % kBlockBytes] =
                static_cast<uint8_t>(LoadNibble(src + block * kBlockBytes, i));
        }
    }
}

/// Each pair of stored values sits somewhere among four: the first at its index, the second one past its index.
inline void ExpandSparse(uint8_t* dst, const uint8_t* values, const uint8_t* indices, const MmadShape& shape) {
    std::memset(dst, 0, 2 * shape.BytesB());
    for (uint64_t at = 0; at < shape.BytesB(); ++at) {
        const auto kStep = static_cast<uint64_t>(shape.kStepB);
        const uint64_t stored = at % kBlockBytes;
        const uint64_t k = stored / 2 * 4 + std::min<uint64_t>(stored % 2 + (indices[at / 4] >> at % 4 * 2 & 3), 3);
        uint8_t& out = dst[(at / kStep * 2 + k / kBlockBytes) * kStep + at % kStep - stored + k % kBlockBytes];
        out = static_cast<uint8_t>(out + values[at]);
    }
}

/// Rewrites operands of the rarer kinds into a kind that the host kernels multiply.
inline void Normalise(const Mmad& mmad, const MmadShape& shape, Datapath& core, Factors& product) {
    const bool roundsToHf32 = RoundsToHf32(mmad);
    if (!roundsToHf32 && !mmad.isSparse && mmad.typeA != DataType::I4) {
        return;
    }
    uint8_t* a = core.Scratch(2 * (shape.BytesA() + shape.BytesB()));
    uint8_t* b = a + 2 * shape.BytesA();
    if (mmad.isSparse) {
        ExpandSparse(b, product.b, core.Bytes(SparseIndexOf(mmad.b)), shape);
        product.b = b;
        return;
    }
    if (roundsToHf32) {
        RoundToHf32(a, product.a, shape.BytesA(), mmad.hf32, core.state.instructions->hf32MantissaBits);
        RoundToHf32(b, product.b, shape.BytesB(), mmad.hf32, core.state.instructions->hf32MantissaBits);
    } else {
        for (int64_t at = 0; at < static_cast<int64_t>(shape.BytesA()); at += shape.kStepA) {
            WidenNibbles(a + 2 * at, shape.kStepA, product.a + at, static_cast<uint64_t>(shape.kStepA) / kBlockBytes);
        }
        for (int64_t at = 0; at < static_cast<int64_t>(shape.BytesB()); at += shape.kStepB) {
            WidenNibbles(b + 2 * at, shape.kStepB, product.b + at, static_cast<uint64_t>(shape.kStepB) / kBlockBytes);
        }
        product.typeA = product.typeB = DataType::I8;
        product.rowStepA *= 2;
    }
    product.a = a;
    product.b = b;
}

/// The same for small floats. False if their scales are too extreme for that.
inline bool DecodeSmallFloats(const Mmad& mmad, const MmadShape& shape, Datapath& core, Factors& product) {
    const uint32_t groups = CeilDiv(product.k, kScaleGroup);
    const int64_t kStepA = int64_t{shape.rowFractals} * kFractalBytes;
    uint8_t* a = core.Scratch(2 * uint64_t{groups} * (kStepA + shape.kStepB));
    uint8_t* b = a + 2 * kStepA * groups;
    product = {a, b, DataType::BF16, DataType::BF16, product.k, kFractalBytes, kStepA, shape.kStepB};
    return DecodeToBfloat(SmallA(mmad, shape, core), mmad.m, groups, a, kStepA) &&
           DecodeToBfloat(SmallB(mmad, shape, core), mmad.n, groups, b, shape.kStepB);
}

/// For factors outside float's range, whose products may be inside it. Each sum rounds as a fused multiply-add's does.
inline void MultiplyInDoubles(const Mmad& mmad, const MmadShape& shape, uint32_t depth, Datapath& core) {
    const SmallFactor a = SmallA(mmad, shape, core);
    const SmallFactor b = SmallB(mmad, shape, core);
    uint8_t* c = core.Bytes(mmad.c);
    std::vector<double> ofB(mmad.n);
    for (uint32_t k = 0; k < depth; ++k) {
        for (uint32_t column = 0; column < mmad.n; ++column) {
            ofB[column] = b.Value(column, k);
        }
        const bool startsFromZero = k == 0 && mmad.start == Mmad::Start::Zero;
        for (uint32_t row = 0; row < mmad.m; ++row) {
            const double ofA = a.Value(row, k);
            for (int64_t column = 0; column < mmad.n; ++column) {
                uint8_t* sum = c + column / kFractalRows * shape.stripStepC + row * kStripRowBytes +
                               column % kFractalRows * kAccumulatorBytes;
                StoreBits(sum, static_cast<float>(ofA * ofB[column] + (startsFromZero ? 0.0F : LoadBits<float>(sum))));
            }
        }
    }
}

inline void Execute(const Mmad& mmad, Datapath& core) {
    const MmadShape shape(mmad);
    Factors factors{core.Bytes(mmad.a),
                    core.Bytes(mmad.b),
                    mmad.typeA,
                    mmad.typeB,
                    core.settings.mmadReadsKPadding ? AlignUp(mmad.k, BlockElements(mmad.typeA)) : mmad.k,
                    shape.rowStepA,
                    shape.kStepA,
                    shape.kStepB};
    Normalise(mmad, shape, core, factors);
    const PanelProduct target{core.Memory().Values(Space::L0C) + mmad.c.address,
                              shape.stripStepC,
                              mmad.m,
                              mmad.n,
                              IsFloating(mmad.typeA),
                              mmad.start == Mmad::Start::Zero};
    int64_t largestStart = mmad.start == Mmad::Start::Accumulator ? INT32_MAX : 0;
    if (mmad.start == Mmad::Start::Bias) {
        for (size_t column = 0; column < mmad.n; ++column) {
            const int64_t bias = LoadBits<int32_t>(core.Bytes(mmad.bias) + column * kAccumulatorBytes);
            largestStart = std::max({largestStart, bias, -bias});
        }
        uint8_t* c = core.Bytes(mmad.c);
        for (int64_t strip = 0; strip < shape.columnFractals; ++strip) {
            core.Kernels().moveBlocks(c + strip * shape.stripStepC, core.Bytes(mmad.bias) + strip * kStripRowBytes,
                                      kStripRowBytes / kBlockBytes, kBlockBytes, {mmad.m, kStripRowBytes, 0});
        }
    }
    if (const uint32_t depth = factors.k; IsSmallFloat(mmad.typeA) && !DecodeSmallFloats(mmad, shape, core, factors)) {
        MultiplyInDoubles(mmad, shape, depth, core);
        return;
    }
    core.Products().Add(core.Kernels(), target, factors, largestStart);
}

}  // namespace cubekit::detail::emu
