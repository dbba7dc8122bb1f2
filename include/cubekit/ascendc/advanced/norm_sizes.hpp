// The temporary space of the vendor's normalisations on A2 and A3. `columns` counts the padding.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/temporary_sizes.hpp"

namespace cubekit::detail::emu::adv {

/// The bytes of that many floats, in whole blocks.
constexpr uint64_t FloatBytes(uint64_t count) { return AlignUp(count * sizeof(float), kBlockBytes); }

/// Also DeepNorm's, and GroupNorm's with a group for a row.
constexpr TemporarySize LayerNormSize(uint64_t rows, uint64_t columns, uint32_t typeSize, bool reusesSource) {
    const uint64_t copies = reusesSource && typeSize == sizeof(float) ? 2 : 3;
    return {copies * FloatBytes(columns) + 2 * FloatBytes(rows),
            copies * FloatBytes(rows * columns) + 2 * FloatBytes(rows)};
}

constexpr TemporarySize NormalizeSize(uint64_t rows, uint64_t columns, uint32_t gammaSize) {
    return {Max(FloatBytes(rows), (gammaSize == sizeof(float) ? 2 : 4) * FloatBytes(columns)),
            2 * (AlignUp(rows, 8) + 1) * FloatBytes(columns)};
}

constexpr TemporarySize LayerNormRstdSize(uint64_t rows, uint64_t columns, uint32_t typeSize) {
    const TemporarySize rest = NormalizeSize(rows, columns, typeSize);
    return {rest.least + FloatBytes(rows), rest.most + FloatBytes(rows)};
}

constexpr TemporarySize RmsNormSize(uint64_t rows, uint64_t columns, uint32_t typeSize) {
    const uint64_t row = (typeSize == sizeof(float) ? 1 : 2) * columns * sizeof(float);
    return {row + kBlockBytes, rows * row + AlignUp(rows, kBlockBytes / typeSize) * sizeof(float)};
}

constexpr TemporarySize BatchNormSize(uint64_t rows, uint64_t columns, uint32_t typeSize, bool isBasicBlock) {
    const uint64_t width = isBasicBlock ? kFloatLanes : kBlockBytes / typeSize;
    return {3 * FloatBytes(rows * width) + 2 * FloatBytes(columns),
            3 * FloatBytes(rows * columns) + 2 * FloatBytes(columns)};
}

constexpr TemporarySize LayerNormGradSize(uint64_t rows, uint64_t columns, uint32_t typeSize, bool reusesSource) {
    const uint64_t row = (typeSize != sizeof(float) ? 9 : reusesSource ? 4 : 6) * columns * typeSize;
    return {Min(rows, columns) * row, Max(rows, columns) * row};
}

constexpr TemporarySize LayerNormGradBetaSize(uint64_t rows, uint64_t columns, uint32_t typeSize) {
    return SizeOfRows(rows, (typeSize == sizeof(float) ? 2 : 4) * columns);
}

constexpr TemporarySize WelfordUpdateSize(uint64_t elements, uint32_t typeSize, bool reusesSource) {
    return Factors(typeSize != sizeof(float) ? 3
                   : reusesSource            ? 1
                                             : 2,
                   0)
        .Size(AlignUp(elements, kFloatLanes), sizeof(float));
}

constexpr TemporarySize WelfordFinalizeSize(uint64_t elements) {
    return {4 * kRepeat, 2 * (kFloatLanes + Max(elements, kFloatLanes)) * sizeof(float)};
}

}  // namespace cubekit::detail::emu::adv
