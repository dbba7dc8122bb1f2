// ImageLoad: the 3D form of LoadData.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/instructions/copy.hpp"
#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/isa/cube.hpp"

namespace cubekit::detail::emu {

/// The image is planes of [height][width][one block], then perhaps a narrower plane for the last channels. It stands
/// for a matrix with a row per filter position, whose columns run over plane, filter row, filter column and channel.
class ImageMatrix {
public:
    explicit ImageMatrix(const ImageLoad& load)
        : load_(load),
          taps_(load.height.filter * load.width.filter),
          planes_(load.channels * load.elementBits / 8 / kBlockBytes),
          tailBytes_(load.channels * load.elementBits / 8 % kBlockBytes),
          outputWidth_(Positions(load.image.width, load.image.padding, load.width)),
          rows_(outputWidth_ * Positions(load.image.height, load.image.padding + 2, load.height)) {}

    uint32_t BlockElements() const { return kBlockBytes * 8 / load_.elementBits; }
    int64_t PlaneBytes() const { return Pixels() * kBlockBytes; }
    int64_t ImageBytes() const { return Pixels() * (planes_ * kBlockBytes + tailBytes_); }

    /// The matrix is the image itself, in NZ.
    bool IsPlain() const {
        const uint8_t* padding = load_.image.padding;
        return taps_ == 1 && tailBytes_ == 0 && load_.height.stride == 1 && load_.width.stride == 1 &&
               padding[0] + padding[1] + padding[2] + padding[3] == 0;
    }

    // The window, in fractals of 16 rows by one block, with its repeats joined.
    uint32_t RowFractals() const { return WindowRows() * (load_.repeat.alongK ? 1 : load_.repeat.count); }
    uint32_t ColumnBlocks() const { return WindowBlocks() * (load_.repeat.alongK ? load_.repeat.count : 1); }
    uint32_t FirstRow(uint32_t fractal) const {
        return load_.rows.start +
               (fractal / WindowRows() * load_.repeat.stride + fractal % WindowRows()) * kFractalRows;
    }
    uint32_t Block(uint32_t index) const {
        return load_.columns.start / BlockElements() + index / WindowBlocks() * load_.repeat.stride +
               index % WindowBlocks();
    }
    /// How many rows of a fractal lie in the window and in the matrix.
    uint32_t ValidRows(uint32_t fractal) const {
        const uint32_t inWindow = load_.rows.count - fractal % WindowRows() * kFractalRows;
        return std::min({kFractalRows, inWindow, rows_ - std::min(rows_, FirstRow(fractal))});
    }

    /// The window is one plain rectangle inside the image, and needs no padding.
    bool IsWholeFractals() const {
        return IsPlain() && load_.repeat.count == 1 && ValidRows(RowFractals() - 1) == kFractalRows &&
               Block(ColumnBlocks() - 1) < planes_;
    }

    /// The bytes that the window reads: exact for a plain matrix, else the planes that it reaches.
    std::pair<int64_t, Pattern> Source() const {
        const uint32_t firstPlane = std::min(Block(0) / taps_, planes_);
        const uint32_t endPlane = Block(ColumnBlocks() - 1) / taps_ + 1;
        const int64_t begin = firstPlane * PlaneBytes();
        if (IsPlain() && load_.repeat.count == 1) {
            const uint32_t rows = std::min(load_.rows.count, rows_ - std::min(rows_, load_.rows.start));
            return {begin + int64_t{load_.rows.start} * kBlockBytes,
                    {uint64_t{rows} * kBlockBytes, {{std::min(endPlane, planes_) - firstPlane, PlaneBytes()}}}};
        }
        return {begin, {static_cast<uint64_t>(std::min(endPlane * PlaneBytes(), ImageBytes()) - begin)}};
    }

    /// One fractal of the window: in place where the image holds it as it is, else gathered into `spare`.
    const uint8_t* Fractal(const uint8_t* image, uint32_t rowFractal, uint32_t blockIndex, uint8_t* spare) const {
        const uint32_t firstRow = FirstRow(rowFractal);
        const uint32_t block = Block(blockIndex);
        const uint32_t validRows = ValidRows(rowFractal);
        if (IsPlain() && validRows == kFractalRows && block < planes_) {
            return image + block * PlaneBytes() + int64_t{firstRow} * kBlockBytes;
        }
        FillElements(spare, kFractalBytes, &load_.padding, std::max(load_.elementBits / 8, 1U));
        for (uint32_t row = 0; row < validRows; ++row) {
            uint8_t* out = spare + row * kBlockBytes;
            if (block < planes_ * taps_) {
                CopyPixel(out, image + block / taps_ * PlaneBytes(), kBlockBytes, firstRow + row, block % taps_);
            } else if (tailBytes_ != 0) {
                const uint32_t tapsPerBlock = kBlockBytes / tailBytes_;
                const uint32_t firstTap = (block - planes_ * taps_) * tapsPerBlock;
                for (uint32_t tap = firstTap; tap < std::min(firstTap + tapsPerBlock, taps_); ++tap) {
                    CopyPixel(out + (tap - firstTap) * tailBytes_, image + planes_ * PlaneBytes(), tailBytes_,
                              firstRow + row, tap);
                }
            }
        }
        return spare;
    }

private:
    static uint32_t Positions(uint32_t extent, const uint8_t* padding, const ImageLoad::Axis& axis) {
        const uint32_t padded = extent + padding[0] + padding[1];
        const uint32_t reach = axis.dilation * (axis.filter - 1) + 1;
        return padded < reach ? 0 : (padded - reach) / axis.stride + 1;
    }

    int64_t Pixels() const { return int64_t{load_.image.height} * load_.image.width; }
    uint32_t WindowRows() const { return CeilDiv(load_.rows.count, kFractalRows); }
    uint32_t WindowBlocks() const { return CeilDiv(load_.columns.count, BlockElements()); }

    void CopyPixel(uint8_t* out, const uint8_t* plane, uint32_t pixelBytes, uint32_t row, uint32_t tap) const {
        const int64_t h = int64_t{row / outputWidth_} * load_.height.stride - load_.image.padding[2] +
                          int64_t{tap / load_.width.filter} * load_.height.dilation;
        const int64_t w = int64_t{row % outputWidth_} * load_.width.stride - load_.image.padding[0] +
                          int64_t{tap % load_.width.filter} * load_.width.dilation;
        if (h >= 0 && h < load_.image.height && w >= 0 && w < load_.image.width) {
            std::memcpy(out, plane + (h * load_.image.width + w) * pixelBytes, pixelBytes);
        }
    }

    const ImageLoad& load_;
    uint32_t taps_;
    uint32_t planes_;
    uint32_t tailBytes_;
    uint32_t outputWidth_;
    uint32_t rows_;
};

/// Where a transposed window goes: fractals of 16 of its columns by one block of its rows.
struct TransposedWindow {
    TransposedWindow(const ImageLoad& load, const ImageMatrix& matrix)
        : columnFractals(CeilDiv(matrix.ColumnBlocks() * matrix.BlockElements(), kFractalRows)),
          rowBlocks(
              CeilDiv(matrix.RowFractals() * kFractalRows - (AlignUp(load.rows.count, kFractalRows) - load.rows.count),
                      matrix.BlockElements())) {
        const bool isZz = load.dst.space == Space::L0A && load.repeat.dstStride == 0;
        const int64_t paddedRowBlocks = matrix.RowFractals() * kFractalRows / matrix.BlockElements();
        columnStep = (isZz ? paddedRowBlocks : 1) * kFractalBytes;
        rowStep = int64_t{isZz                         ? 1
                          : load.repeat.dstStride != 0 ? load.repeat.dstStride
                                                       : columnFractals} *
                  kFractalBytes;
    }

    uint32_t columnFractals;
    uint32_t rowBlocks;
    int64_t columnStep;
    int64_t rowStep;
};

/// The bytes from the image's start to the last that the load reads, if they pass the boundary; otherwise 0.
inline uint64_t WrappedBytes(const ImageLoad& load, const ImageMatrix& matrix) {
    const auto [offset, source] = matrix.Source();
    const auto bytes = static_cast<uint64_t>(offset + source.End());
    return load.boundary != 0 && load.src.address + bytes > load.boundary ? bytes : 0;
}

inline void Describe(const ImageLoad& load, const Datapath& core, Description& description) {
    DescribePath("LoadData (3D)", load.src.space, load.dst.space, core, description);
    description.rearrangement = Rearrangement::ImageToColumns;
    const ImageMatrix matrix(load);
    const auto [offset, source] = matrix.Source();
    if (const uint64_t bytes = WrappedBytes(load, matrix); bytes != 0) {
        const uint64_t head = load.boundary - load.src.address;
        description.Add("src", Use::Read, load.src, {head});
        description.Add("src", Use::Read, {Space::L1}, {std::min(bytes - head, load.src.address)});
    } else {
        description.Add("src", Use::Read, load.src.At(offset), source);
    }
    if (load.transposes) {
        const TransposedWindow to(load, matrix);
        description.Add("dst", Use::Write, load.dst,
                        {kFractalBytes, {{to.columnFractals, to.columnStep}, {to.rowBlocks, to.rowStep}}});
    } else if (load.repeat.dstStride != 0) {
        description.Add("dst", Use::Write, load.dst,
                        {uint64_t{matrix.RowFractals()} * kFractalBytes,
                         {{matrix.ColumnBlocks(), int64_t{load.repeat.dstStride} * kFractalBytes}}});
    } else {
        description.Add("dst", Use::Write, load.dst,
                        {uint64_t{matrix.RowFractals()} * matrix.ColumnBlocks() * kFractalBytes});
    }
}

/// A square of bytes is two fractals, of which the lower may lie past the window.
inline void TransposeByteWindow(const ImageLoad& load, const HostKernels& kernels, uint8_t* dst, const uint8_t* image) {
    const ImageMatrix matrix(load);
    const TransposedWindow to(load, matrix);
    for (uint32_t pair = 0; pair < to.rowBlocks; ++pair) {
        for (uint32_t block = 0; block < matrix.ColumnBlocks(); ++block) {
            uint8_t square[2 * kFractalBytes];
            FillElements(square, sizeof square, &load.padding, 1);
            for (uint32_t row = 2 * pair; row < std::min(2 * pair + 2, matrix.RowFractals()); ++row) {
                uint8_t* half = square + size_t{row} % 2 * kFractalBytes;
                std::memmove(half, matrix.Fractal(image, row, block, half), kFractalBytes);
            }
            uint8_t* out = dst + 2 * to.columnStep * block + pair * to.rowStep;
            kernels.transpose8(out, out + to.columnStep, square);
        }
    }
}

inline void Execute(const ImageLoad& load, Datapath& core) {
    constexpr int64_t kHalf = kFractalBytes / 2;
    const ImageMatrix matrix(load);
    const TransposedWindow to(load, matrix);
    uint8_t* dst = core.Bytes(load.dst);
    const uint8_t* image = core.Bytes(load.src);
    if (const uint64_t bytes = WrappedBytes(load, matrix); bytes != 0) {
        const uint8_t* l1 = core.Bytes({Space::L1});
        auto* unwrapped = static_cast<uint8_t*>(core.Scratch(bytes));
        for (uint64_t i = 0; i < bytes; ++i) {
            unwrapped[i] = l1[(load.src.address + i) % load.boundary];
        }
        image = unwrapped;
    }
    if (load.transposes && load.elementBits == 32 && matrix.IsWholeFractals()) {  // As a float matmul loads.
        const uint8_t* first = image + matrix.Source().first;
        for (uint32_t block = 0; block < matrix.ColumnBlocks(); ++block) {
            core.Kernels().transposeSquares(dst + block / 2 * to.columnStep + block % 2 * kHalf, to.rowStep,
                                            first + block * matrix.PlaneBytes(), to.rowBlocks);
        }
        return;
    }
    if (load.transposes && load.elementBits == 8) {
        TransposeByteWindow(load, core.Kernels(), dst, image);
        return;
    }
    const bool isNz = load.repeat.dstStride != 0;
    const int64_t rowStep = int64_t{isNz ? 1 : matrix.ColumnBlocks()} * kFractalBytes;
    const int64_t blockStep = int64_t{isNz ? load.repeat.dstStride : 1} * kFractalBytes;
    uint8_t spare[kFractalBytes];
    for (uint32_t row = 0; row < matrix.RowFractals(); ++row) {
        for (uint32_t block = 0; block < matrix.ColumnBlocks(); ++block) {
            const uint8_t* fractal = matrix.Fractal(image, row, block, spare);
            if (!load.transposes) {
                std::memcpy(dst + row * rowStep + block * blockStep, fractal, kFractalBytes);
            } else if (load.elementBits == 16) {
                uint8_t* out = dst + block * to.columnStep + row * to.rowStep;
                core.Kernels().transpose16(out, out + kHalf, fractal);
            } else {
                for (uint32_t half = 0; half < 2 && 2 * row + half < to.rowBlocks; ++half) {
                    uint8_t* out = dst + block / 2 * to.columnStep + (2 * row + half) * to.rowStep + block % 2 * kHalf;
                    core.Kernels().transpose32(out, out + kHalf / 2, fractal + half * kHalf);
                }
            }
        }
    }
}

}  // namespace cubekit::detail::emu
