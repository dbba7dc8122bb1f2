// StridedToNz.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/isa/strided_to_nz.hpp"

namespace cubekit::detail::emu {

inline uint64_t PackedBytes(const StridedToNz& copy) {
    return AlignUp(uint64_t{copy.rows.count} * copy.pieceBytes, kBlockBytes);
}

inline void Describe(const StridedToNz& copy, const Datapath& core, Description& description) {
    DescribePath(copy.name, copy.src.space, copy.dst.space, core, description);
    description.rearrangement = Rearrangement::BetweenNdAndNz;
    const bool isColumnMajor = copy.rows.srcStep == copy.elementBytes;
    const Loop& inner = isColumnMajor ? copy.rows : copy.columns;
    const Loop& outer = isColumnMajor ? copy.columns : copy.rows;
    description.Add("src", Use::Read, copy.src,
                    {uint64_t{inner.count} * copy.elementBytes, {SrcLevel(outer), SrcLevel(copy.matrices)}});
    const Pattern::Level strips{CeilDiv(copy.columns.count * copy.elementBytes, kBlockBytes), copy.columns.dstStep};
    description.Add("dst", Use::Write, copy.dst,
                    copy.pieceBytes == kBlockBytes
                        ? Pattern{kBlockBytes, {DstLevel(copy.rows), strips, DstLevel(copy.matrices)}}
                        : Pattern{PackedBytes(copy), {DstLevel(copy.matrices)}});
}

inline void PackNarrowRows(const StridedToNz& copy, uint8_t* dst, const uint8_t* src) {
    std::memset(dst, 0, PackedBytes(copy));
    for (int64_t row = 0; row < copy.rows.count; ++row) {
        for (int64_t column = 0; column < copy.columns.count; ++column) {
            std::memcpy(dst + row * copy.pieceBytes + column * copy.elementBytes,
                        src + row * copy.rows.srcStep + column * copy.columns.srcStep, copy.elementBytes);
        }
    }
}

/// Goes through a column-major matrix in squares whose side is one block.
inline void TransposeToNz(const StridedToNz& copy, const HostKernels& kernels, uint8_t* dst, const uint8_t* src) {
    const uint32_t side = kBlockBytes / copy.elementBytes;
    const HostKernels::Transpose transpose = copy.elementBytes == 1   ? kernels.transpose8
                                             : copy.elementBytes == 2 ? kernels.transpose16
                                                                      : kernels.transpose32;
    alignas(64) uint8_t square[kBlockBytes * kBlockBytes];
    alignas(64) uint8_t transposed[sizeof square];
    for (uint32_t column = 0; column < copy.columns.count; column += side) {
        const uint32_t columns = std::min(side, copy.columns.count - column);
        std::memset(square, 0, sizeof square);
        for (uint32_t row = 0; row < copy.rows.count; row += side) {
            const uint32_t rows = std::min(side, copy.rows.count - row);
            const uint8_t* first = src + column * copy.columns.srcStep + row * copy.rows.srcStep;
            if (rows == side) {
                kernels.moveBlocks(square, first, 1, kBlockBytes, {columns, kBlockBytes, copy.columns.srcStep});
            }
            for (int64_t i = 0; rows != side && i < columns; ++i) {
                std::memcpy(square + i * kBlockBytes, first + i * copy.columns.srcStep,
                            size_t{rows} * copy.elementBytes);
            }
            transpose(transposed, transposed + size_t{side} / 2 * kBlockBytes, square);
            kernels.moveBlocks(dst + column / side * copy.columns.dstStep + row * copy.rows.dstStep, transposed, 1,
                               kBlockBytes, {rows, copy.rows.dstStep, kBlockBytes});
        }
    }
}

inline void Execute(const StridedToNz& copy, Datapath& core) {
    for (uint32_t matrix = 0; matrix < copy.matrices.count; ++matrix) {
        uint8_t* dst = core.Bytes(copy.dst) + matrix * copy.matrices.dstStep;
        const uint8_t* src = core.Bytes(copy.src) + matrix * copy.matrices.srcStep;
        if (copy.pieceBytes == kBlockBytes) {
            TransposeToNz(copy, core.Kernels(), dst, src);
        } else {
            PackNarrowRows(copy, dst, src);
        }
    }
}

inline void Spread(const StridedToNz& copy, Datapath& core, const Description& /*description*/) { Execute(copy, core); }

}  // namespace cubekit::detail::emu
