// Drain: the way out of L0C.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/compute/quantise.hpp"
#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/instructions/store.hpp"
#include "cubekit/emu/isa/cube.hpp"

namespace cubekit::detail::emu {

inline bool HasContiguousRows(const Drain& drain) {
    return drain.dstStripStep == static_cast<int64_t>(BytesOf(drain.conversion.to, drain.dstStripColumns)) ||
           drain.columns <= drain.dstStripColumns;
}

inline uint32_t ScaleBytes(const Conversion& conversion) { return conversion.scale == Conversion::Scale::Half ? 2 : 8; }

/// Calls `visit(part, firstColumn)` for what goes to each destination. Its columns start at that one of the source.
template <class Visit>
void ForEachDestination(const Drain& drain, const Visit& visit) {
    if (drain.split == Drain::Split::None) {
        visit(drain, 0U);
        return;
    }
    const bool halvesRows = drain.split == Drain::Split::Rows;
    Drain half = drain;
    (halvesRows ? half.rows : half.columns) /= 2;
    half.dst.vectorCore = 0;
    visit(half, 0U);
    half.dst.vectorCore = 1;
    half.src = half.src.At(halvesRows ? half.rows * drain.srcRowStep : 0);
    visit(half, halvesRows ? 0 : half.columns);
}

inline void DescribeDestination(const Drain& drain, Description& description) {
    const DataType type = drain.conversion.to;
    const Use use = StoreUse(drain.dst, drain.atomic);
    if (drain.transposes) {
        description.Add("dst", use, drain.dst,
                        {BytesOf(type, drain.rows), {{drain.columns, drain.dstRowStep}, DstLevel(drain.matrices)}},
                        drain.dstAlignment);
        return;
    }
    const Pattern::Level rows{drain.rows, drain.dstRowStep};
    const uint32_t width = HasContiguousRows(drain) ? drain.columns : drain.dstStripColumns;
    const uint32_t whole = drain.columns / width;
    description.Add("dst", use, drain.dst,
                    {BytesOf(type, width), {rows, {whole, drain.dstStripStep}, DstLevel(drain.matrices)}},
                    drain.dstAlignment);
    description.Add("dst", use, drain.dst.At(whole * drain.dstStripStep),
                    {BytesOf(type, drain.columns % width), {rows, DstLevel(drain.matrices)}}, drain.dstAlignment);
}

inline void Describe(const Drain& drain, const Datapath& core, Description& description) {
    DescribePath(drain.name, drain.src.space, drain.dst.space, core, description);
    if (drain.rows == 0 || drain.columns == 0 || drain.matrices.count == 0) {
        return;
    }
    const Conversion& conversion = drain.conversion;
    const Pattern::Level strips{CeilDiv(drain.columns, kFractalRows), drain.srcStripStep};
    description.Add("src", Use::Read, drain.src,
                    drain.srcRowStep == kStripRowBytes
                        ? Pattern{drain.rows * uint64_t{kStripRowBytes}, {strips, SrcLevel(drain.matrices)}}
                        : Pattern{kStripRowBytes, {{drain.rows, drain.srcRowStep}, strips, SrcLevel(drain.matrices)}});
    if (conversion.isPerColumn) {
        description.Add("the scales", Use::Read, conversion.words, {uint64_t{drain.columns} * ScaleBytes(conversion)},
                        kBlockBytes);
    }
    ForEachDestination(drain, [&](const Drain& part, uint32_t /*first*/) { DescribeDestination(part, description); });
    description.rearrangement = HasContiguousRows(drain) ? Rearrangement::BetweenNdAndNz : Rearrangement::None;
    description.awaitsPipe = drain.awaitsPipe;
    description.unitFlag = drain.unitFlag;
    description.unitAddress = drain.src.address;
    description.unitPattern = {AlignUp(drain.rows, kFractalRows) * uint64_t{kStripRowBytes},
                               {strips, SrcLevel(drain.matrices)}};
    description.type = description.resultType = conversion.to;
}

/// Converts the first `columns` of one row of the accumulator into contiguous elements.
inline void ConvertRow(const Drain& drain, const HostKernels& kernels, const uint8_t* words, uint32_t columns,
                       uint8_t* dst, const uint8_t* src) {
    const Conversion& conversion = drain.conversion;
    if (conversion.scale == Conversion::Scale::None && !conversion.relu && !conversion.saturates) {
        kernels.gatherRow(dst, conversion.to, src, drain.srcStripStep, columns);
        return;
    }
    const auto wordOf = [&](size_t column) {
        return !conversion.isPerColumn       ? conversion.word
               : ScaleBytes(conversion) == 2 ? LoadBits<uint16_t>(words + 2 * column)
                                             : LoadBits<uint64_t>(words + 8 * column);
    };
    const uint64_t bytes = BytesOf(conversion.to);
    const bool narrowsByHost = (conversion.to == DataType::F16 || conversion.to == DataType::BF16);
    for (uint32_t first = 0; first < columns; first += kFractalRows, src += drain.srcStripStep) {
        const uint32_t count = std::min(kFractalRows, columns - first);
        if (!narrowsByHost) {
            for (size_t i = 0; i < count; ++i) {
                Quantise(conversion, wordOf(first + i), dst + (first + i) * bytes, src + i * kAccumulatorBytes);
            }
            continue;
        }
        float values[kFractalRows] = {};
        for (size_t i = 0; i < count; ++i) {
            values[i] = ScaleAccumulator(conversion, wordOf(first + i), src + i * kAccumulatorBytes);
        }
        kernels.gatherRow(dst + first * bytes, conversion.to, reinterpret_cast<const uint8_t*>(values), 0, count);
    }
}

/// Stores each column of `rows` converted rows, `pitch` bytes apart, as a run of its own.
inline void StoreColumns(const Drain& drain, Datapath& core, uint8_t* dst, const uint8_t* converted, uint32_t rows,
                         uint64_t pitch) {
    const auto storeAll = [&](auto element) {
        decltype(element) run[kFractalRows];
        for (size_t column = 0; column < drain.columns; ++column) {
            for (size_t row = 0; row < rows; ++row) {
                run[row] = LoadBits<decltype(element)>(converted + row * pitch + column * sizeof element);
            }
            Store(core, StoreUse(drain.dst, drain.atomic), drain.atomic, dst + column * drain.dstRowStep,
                  reinterpret_cast<const uint8_t*>(run), rows * sizeof element);
        }
    };
    switch (BytesOf(drain.conversion.to)) {
        case 1: return storeAll(uint8_t{});
        case 2: return storeAll(uint16_t{});
        default: return storeAll(uint32_t{});
    }
}

inline void ExecutePart(const Drain& drain, uint32_t firstColumn, Datapath& core) {
    const DataType type = drain.conversion.to;
    const Use use = StoreUse(drain.dst, drain.atomic);
    const uint32_t width = HasContiguousRows(drain) ? drain.columns : drain.dstStripColumns;
    const uint32_t skipped = firstColumn % kFractalRows;  // A row is converted from the start of a strip.
    const uint32_t columns = skipped + drain.columns;
    const bool isDirect = use == Use::Write && width == columns && !drain.transposes;
    // The chip takes the scales into its own buffer first, so the output may overwrite them.
    const uint64_t scaleBytes = drain.conversion.isPerColumn ? ScaleBytes(drain.conversion) : 0;
    const uint64_t rowBytes = BytesOf(type, columns);
    uint8_t* words = core.Scratch(columns * scaleBytes + rowBytes * (drain.transposes ? kFractalRows : 1));
    uint8_t* row = words + columns * scaleBytes;
    if (scaleBytes != 0) {
        std::memcpy(words, core.Bytes(drain.conversion.words) + (firstColumn - skipped) * scaleBytes,
                    columns * scaleBytes);
    }
    for (uint32_t matrix = 0; matrix < drain.matrices.count; ++matrix) {
        uint8_t* dst = core.Bytes(drain.dst) + matrix * drain.matrices.dstStep;
        const uint8_t* src =
            core.Bytes(drain.src) + matrix * drain.matrices.srcStep + firstColumn / kFractalRows * drain.srcStripStep;
        for (uint32_t i = 0; i < drain.rows; ++i, src += drain.srcRowStep) {
            if (drain.transposes) {
                const uint32_t held = i % kFractalRows;
                ConvertRow(drain, core.Kernels(), words, columns, row + held * rowBytes, src);
                if (held + 1 == kFractalRows || i + 1 == drain.rows) {
                    StoreColumns(drain, core, dst + BytesOf(type, i - held), row, held + 1, rowBytes);
                }
                continue;
            }
            uint8_t* out = dst + i * drain.dstRowStep;
            ConvertRow(drain, core.Kernels(), words, columns, isDirect ? out : row, src);
            for (uint32_t column = 0; !isDirect && column < drain.columns; column += width) {
                Store(core, use, drain.atomic, out + column / width * drain.dstStripStep,
                      row + BytesOf(type, skipped + column), BytesOf(type, std::min(width, drain.columns - column)));
            }
        }
    }
}

inline void Execute(const Drain& drain, Datapath& core) {
    ForEachDestination(drain, [&](const Drain& part, uint32_t firstColumn) { ExecutePart(part, firstColumn, core); });
}

}  // namespace cubekit::detail::emu
