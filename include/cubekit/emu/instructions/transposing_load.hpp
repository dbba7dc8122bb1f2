// TransposingLoad.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/isa/cube.hpp"

namespace cubekit::detail::emu {

inline void Describe(const TransposingLoad& load, const Datapath& core, Description& description) {
    DescribePath(load.name, load.src.space, load.dst.space, core, description);
    description.rearrangement = Rearrangement::Transpose;
    const uint32_t fractals = FractalsPerSquare(load.elementBits);
    const Pattern::Level squares = SrcLevel(load.squares);
    description.Add("src", Use::Read, load.src,
                    load.srcFractalStep == kFractalBytes
                        ? Pattern{uint64_t{fractals} * kFractalBytes, {squares, SrcLevel(load.strips)}}
                        : Pattern{kFractalBytes, {{fractals, load.srcFractalStep}, squares, SrcLevel(load.strips)}});
    description.Add("dst", Use::Write, load.dst,
                    {kFractalBytes, {{fractals, load.dstFractalStep}, DstLevel(load.squares), DstLevel(load.strips)}});
}

/// Pairs of rows exchange nibbles, which leaves two squares of bytes: of the even columns and of the odd ones. A shadow
/// has no nibbles, so there both rows get the origin of either.
inline void TransposeNibbles(const TransposingLoad& load, const HostKernels& kernels, bool isShadow, uint8_t* dst,
                             const uint8_t* src) {
    using Bytes = uint8_t __attribute__((vector_size(kBlockBytes / 2)));
    constexpr int64_t kPairs = kFractalRows / 2;  // Of rows, in a fractal.
    alignas(64) uint8_t squares[2][2 * kFractalBytes];
    for (int64_t pair = 0; pair < kBlockBytes; ++pair) {
        const uint8_t* rows = src + pair / kPairs * load.srcFractalStep + pair % kPairs * 2 * kBlockBytes;
        for (size_t at = 0; at < kBlockBytes; at += sizeof(Bytes)) {
            const auto upper = LoadBits<Bytes>(rows + at);
            const auto lower = LoadBits<Bytes>(rows + kBlockBytes + at);
            const Bytes either = upper > lower ? upper : lower;
            StoreBits<Bytes>(squares[0] + pair * kBlockBytes + at, isShadow ? either : (upper & 0xf) | lower << 4);
            StoreBits<Bytes>(squares[1] + pair * kBlockBytes + at, isShadow ? either : upper >> 4 | (lower & 0xf0));
        }
    }
    for (int64_t parity = 0; parity < 2; ++parity) {
        alignas(64) uint8_t transposed[2 * kFractalBytes];
        kernels.transpose8(transposed, transposed + kFractalBytes, squares[parity]);
        for (int64_t pair = 0; pair < kBlockBytes; ++pair) {
            std::memcpy(dst + pair / kPairs * load.dstFractalStep + (pair % kPairs * 2 + parity) * kBlockBytes,
                        transposed + pair * kBlockBytes, kBlockBytes);
        }
    }
}

inline void TransposeFractals(const TransposingLoad& load, const HostKernels& kernels, bool isShadow, uint8_t* dst,
                              const uint8_t* src) {
    constexpr int64_t kHalf = kFractalBytes / 2;
    if (load.elementBits == 16) {
        kernels.transpose16(dst, dst + kHalf, src);
    } else if (load.elementBits == 4) {
        TransposeNibbles(load, kernels, isShadow, dst, src);
    } else if (load.elementBits == 32) {
        // The two fractals lie side by side, so the square is four 8 x 8 quarters.
        for (int64_t quarter = 0; quarter < 4; ++quarter) {
            uint8_t* out = dst + quarter % 2 * load.dstFractalStep + quarter / 2 * kHalf;
            kernels.transpose32(out, out + kHalf / 2, src + quarter / 2 * load.srcFractalStep + quarter % 2 * kHalf);
        }
    } else if (load.srcFractalStep == kFractalBytes) {
        kernels.transpose8(dst, dst + load.dstFractalStep, src);
    } else {
        uint8_t square[2 * kFractalBytes];
        std::memcpy(square, src, kFractalBytes);
        std::memcpy(square + kFractalBytes, src + load.srcFractalStep, kFractalBytes);
        kernels.transpose8(dst, dst + load.dstFractalStep, square);
    }
}

inline void Execute(const TransposingLoad& load, Datapath& core, bool isShadow = false) {
    for (uint32_t strip = 0; strip < load.strips.count; ++strip) {
        uint8_t* dst = core.Bytes(load.dst) + strip * load.strips.dstStep;
        const uint8_t* src = core.Bytes(load.src) + strip * load.strips.srcStep;
        for (uint32_t i = 0; i < load.squares.count; ++i) {
            TransposeFractals(load, core.Kernels(), isShadow, dst + i * load.squares.dstStep,
                              src + i * load.squares.srcStep);
        }
    }
}

}  // namespace cubekit::detail::emu
