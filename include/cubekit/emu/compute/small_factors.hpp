// An Mmad's operands of 8 and 4-bit floats. A bfloat16 holds each of their values, and nearly always its product with
// a scale too, so they are decoded into that type for the host kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/compute/small_floats.hpp"

namespace cubekit::detail::emu {

/// So many elements along K share a scale. Two scales of each of 16 rows make a block.
inline constexpr uint32_t kScaleGroup = 32;

/// For each byte, the bfloat16 of its one element, or of its two.
using DecodingTable = std::array<uint32_t, 256>;

inline const DecodingTable& DecodingTableOf(DataType type) {
    constexpr auto kFirst = static_cast<size_t>(DataType::E4M3);
    static const auto kTables = [] {
        std::array<DecodingTable, static_cast<size_t>(DataType::E8M0) - kFirst> tables{};
        for (size_t i = 0; i < tables.size(); ++i) {
            const auto bitsOf = [&](uint32_t code) {
                return BitCast<uint32_t>(SmallToFloat(static_cast<uint8_t>(code), static_cast<DataType>(kFirst + i)));
            };
            for (uint32_t byte = 0; byte < tables[i].size(); ++byte) {
                tables[i][byte] = bitsOf(byte) >> 16 | bitsOf(byte >> 4);
            }
        }
        return tables;
    }();
    return kTables[static_cast<size_t>(type) - kFirst];
}

/// The rows of A, or the columns of B. Steps are in bytes.
struct SmallFactor {
    const uint8_t* Group(int64_t row, int64_t group) const {
        const int64_t at = group * kScaleGroup * BitsOf(type) / 8;
        return codes + row / kFractalRows * rowStep + row % kFractalRows * kBlockBytes + at / kBlockBytes * kStep +
               at % kBlockBytes;
    }

    int64_t ScaleOffset(int64_t row, int64_t group) const {
        return row / kFractalRows * scaleRowStep + group / 2 * scalePairStep + row % kFractalRows * 2 + group % 2;
    }

    /// Exact, whatever the scale.
    double Value(uint32_t row, uint32_t k) const {
        const uint8_t* group = Group(row, k / kScaleGroup);
        const uint32_t at = k % kScaleGroup;
        const uint32_t code = BitsOf(type) == 4 ? group[at / 2] >> at % 2 * 4 : group[at];
        const double value = SmallToFloat(static_cast<uint8_t>(code), type);
        return scales != nullptr ? value * SmallToFloat(scales[ScaleOffset(row, k / kScaleGroup)], DataType::E8M0)
                                 : value;
    }

    DataType type;
    const uint8_t* codes;
    int64_t rowStep;        ///< Per 16 rows.
    int64_t kStep;          ///< Per block of K.
    const uint8_t* scales;  ///< Null if it has none.
    int64_t scaleRowStep;
    int64_t scalePairStep;
};

namespace small_factors {

inline constexpr int32_t kUnitScale = 127;
/// No element's exponent is beyond 16 either way, so it stays normal under a scale that is no further from 1 than this.
inline constexpr int32_t kSafeExponent = 110;

/// Multiplies 16 bfloat16 by a safe power of two. Zeros, infinities and NaNs stay.
inline void AddToExponents(uint8_t* block, int32_t exponent) {
    using Shorts = int16_t __attribute__((vector_size(kBlockBytes / 2)));
    for (uint8_t* at : {block, block + sizeof(Shorts)}) {
        const auto bits = LoadBits<Shorts>(at);
        const Shorts size = bits & 0x7fff;
        StoreBits(at, bits + ((size != 0) & (size < 0x7f80) & static_cast<int16_t>(exponent * 128)));
    }
}

/// The same for any scale. False if a product has no bfloat16.
inline bool ScaleExactly(uint8_t* block, uint8_t scale) {
    bool isExact = true;
    for (uint8_t* at = block; at != block + kBlockBytes; at += sizeof(uint16_t)) {
        const float value = Element<DataType::BF16>::Load(at);
        const float factor = SmallToFloat(scale, DataType::E8M0);
        Element<DataType::BF16>::Store(at, value * factor);
        const double wanted = double{value} * factor;
        isExact = isExact && (std::isnan(wanted) || Element<DataType::BF16>::Load(at) == wanted);
    }
    return isExact;
}

template <uint32_t kBits>
void DecodeBlock(uint8_t* dst, const uint8_t* codes, const DecodingTable& table) {
    using Entry = std::conditional_t<kBits == 4, uint32_t, uint16_t>;
#pragma GCC unroll 16
    for (size_t i = 0; i < kBlockBytes / sizeof(Entry); ++i) {
        StoreBits(dst + i * sizeof(Entry), static_cast<Entry>(table[codes[i]]));
    }
}

/// Scales `count` consecutive blocks, whose scales lie two bytes apart.
inline bool ScaleBlocks(uint8_t* blocks, const uint8_t* scales, size_t count) {
    bool isExact = true;
    for (size_t i = 0; i < count; ++i) {
        const int32_t exponent = scales[2 * i] - kUnitScale;
        if (std::abs(exponent) <= kSafeExponent) {
            AddToExponents(blocks + i * kBlockBytes, exponent);
        } else {
            isExact = ScaleExactly(blocks + i * kBlockBytes, scales[2 * i]) && isExact;
        }
    }
    return isExact;
}

template <uint32_t kBits>
bool Decode(const SmallFactor& factor, uint32_t rows, uint32_t groups, uint8_t* dst, int64_t kStep) {
    const DecodingTable& table = DecodingTableOf(factor.type);
    bool isExact = true;
    for (int64_t strip = 0; strip < 2 * int64_t{groups}; ++strip) {  // Of the result, which has two for each group.
        for (uint32_t first = 0; first < rows; first += kFractalRows) {
            const size_t count = std::min(kFractalRows, rows - first);
            const uint8_t* codes = factor.Group(first, strip / 2) + strip % 2 * 2 * kBits;
            uint8_t* blocks = dst + strip * kStep + size_t{first} * kBlockBytes;
            for (size_t row = 0; row < count; ++row) {
                DecodeBlock<kBits>(blocks + row * kBlockBytes, codes + row * kBlockBytes, table);
            }
            if (factor.scales != nullptr) {
                isExact = ScaleBlocks(blocks, factor.scales + factor.ScaleOffset(first, strip / 2), count) && isExact;
            }
        }
    }
    return isExact;
}

}  // namespace small_factors

/// Writes `groups` of 32 elements of each row as bfloat16, in strips of blocks that are `kStep` apart. False if a scale
/// took an element out of that type's range.
inline bool DecodeToBfloat(const SmallFactor& factor, uint32_t rows, uint32_t groups, uint8_t* dst, int64_t kStep) {
    return (BitsOf(factor.type) == 4 ? small_factors::Decode<4> : small_factors::Decode<8>)(factor, rows, groups, dst,
                                                                                            kStep);
}

}  // namespace cubekit::detail::emu
