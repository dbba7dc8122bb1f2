// The host kernels for any processor. They are slow where the compiler has no fused multiply-add to emit.
#pragma once

#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/host_kernels.hpp"

namespace cubekit::detail::emu::portable {

inline constexpr const char* kName = "portable";
inline constexpr uint32_t kLanes = 4;
inline constexpr uint32_t kTileRows = 2;
inline constexpr uint32_t kTileStrips = 1;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));

inline Words Splat(const uint32_t* word) { return Words{} + *word; }

inline Floats Fma(Floats a, Floats b, Floats c) {
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
        c[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
    }
    return c;
}

inline Ints LowShorts(Ints pairs) { return ((pairs & 0xffff) ^ 0x8000) - 0x8000; }

inline Ints AddPairProducts(Ints a, Ints b, Ints c) { return c + LowShorts(a) * LowShorts(b) + (a >> 16) * (b >> 16); }

inline Words WidenShorts(const uint8_t* src) {
    Words words{};
    for (size_t lane = 0; lane < kLanes; ++lane) {
        words[lane] = src[2 * lane] | uint32_t{src[2 * lane + 1]} << 8;
    }
    return words;
}

inline Floats WidenHalves(const uint8_t* src) {
    const Words shorts = WidenShorts(src);
    Floats floats{};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
        floats[lane] = HalfToFloat(static_cast<uint16_t>(shorts[lane]));
    }
    return floats;
}

template <bool kIsSigned>
Words WidenBytes(const uint8_t* src) {
    const Words shorts = WidenShorts(src);
    const Words pairs = (shorts & 0xff) | (shorts & 0xff00) << 8;
    return kIsSigned ? pairs | (pairs & 0x800080) * 0x1fe : pairs;
}

inline void NarrowToShorts(uint8_t* dst, Words words) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
        const auto value = static_cast<uint16_t>(words[lane]);
        std::memcpy(dst + 2 * lane, &value, sizeof value);
    }
}

inline void NarrowToHalves(uint8_t* dst, Floats floats) {
    Words words{};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
        words[lane] = FloatToHalf(floats[lane]);
    }
    NarrowToShorts(dst, words);
}

struct Block {
    uint8_t halves[2][kBlockBytes / 2];
};

inline Block LoadHalves(const uint8_t* low, const uint8_t* high) {
    Block block;
    std::memcpy(block.halves[0], low, sizeof block.halves[0]);
    std::memcpy(block.halves[1], high, sizeof block.halves[1]);
    return block;
}

template <uint32_t kBytes, bool kIsHigh>
__attribute__((noinline)) Block Zip(const Block& a, const Block& b) {
    constexpr size_t kFirst = kIsHigh ? kBlockBytes / 4 : 0;
    Block zipped;
    for (size_t half = 0; half < 2; ++half) {
        for (size_t at = 0; at < kBlockBytes / 4; at += kBytes) {
            std::memcpy(zipped.halves[half] + 2 * at, a.halves[half] + kFirst + at, kBytes);
            std::memcpy(zipped.halves[half] + 2 * at + kBytes, b.halves[half] + kFirst + at, kBytes);
        }
    }
    return zipped;
}

#include "cubekit/emu/compute/kernels.inl"

}  // namespace cubekit::detail::emu::portable
