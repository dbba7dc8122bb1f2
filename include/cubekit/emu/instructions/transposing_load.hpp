// TransposingLoad.
#pragma once

#include <cstdint>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/isa/cube.hpp"

namespace cubekit::detail::emu {

constexpr uint32_t FractalsPerSquare(uint32_t elementBits) { return elementBits == 16 ? 1 : elementBits == 4 ? 4 : 2; }

inline void Describe(const TransposingLoad& load, const Datapath& core, Description& description) {
    DescribePath(load.name, load.src.space, load.dst.space, core, description);
    description.rearrangement = Rearrangement::Transpose;
    const uint32_t fractals = FractalsPerSquare(load.elementBits);
    description.Add("src", Use::Read, load.src, {uint64_t{fractals} * kFractalBytes, {SrcLevel(load.squares)}});
    description.Add("dst", Use::Write, load.dst,
                    {kFractalBytes, {{fractals, load.dstFractalStep}, DstLevel(load.squares)}});
}

inline void TransposeNibbles(uint8_t* dst, int64_t dstFractalStep, const uint8_t* src) {
    constexpr uint32_t kSide = 64;
    for (uint32_t row = 0; row < kSide; ++row) {
        uint8_t* out = dst + row / kFractalRows * dstFractalStep + row % kFractalRows * kBlockBytes;
        for (uint32_t column = 0; column < kSide; ++column) {
            StoreNibble(out, column, LoadNibble(src, column * kSide + row));
        }
    }
}

inline void Execute(const TransposingLoad& load, Datapath& core) {
    constexpr int64_t kHalf = kFractalBytes / 2;
    const HostKernels& kernels = core.Kernels();
    uint8_t* dst = core.Bytes(load.dst);
    const uint8_t* src = core.Bytes(load.src);
    for (uint32_t i = 0; i < load.squares.count; ++i, dst += load.squares.dstStep, src += load.squares.srcStep) {
        if (load.elementBits == 16) {
            kernels.transpose16(dst, dst + kHalf, src);
        } else if (load.elementBits == 8) {
            kernels.transpose8(dst, dst + load.dstFractalStep, src);
        } else if (load.elementBits == 4) {
            TransposeNibbles(dst, load.dstFractalStep, src);
        } else {
            // The two fractals lie side by side, so the square is four 8 x 8 quarters.
            for (int64_t quarter = 0; quarter < 4; ++quarter) {
                uint8_t* out = dst + quarter % 2 * load.dstFractalStep + quarter / 2 * kHalf;
                kernels.transpose32(out, out + kHalf / 2, src + quarter * kHalf);
            }
        }
    }
}

}  // namespace cubekit::detail::emu
