// The host kernels for AVX2 and AVX-512. Only these functions are compiled for them, so no -march flag is needed.
#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <cstdint>

#include "cubekit/emu/compute/host_kernels.hpp"

#ifdef __clang__
#define CUBEKIT_BEGIN_TARGET(features) \
    CUBEKIT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define CUBEKIT_END_TARGET CUBEKIT_PRAGMA(clang attribute pop)
#else
#define CUBEKIT_BEGIN_TARGET(features) CUBEKIT_PRAGMA(GCC push_options) CUBEKIT_PRAGMA(GCC target(features))
#define CUBEKIT_END_TARGET CUBEKIT_PRAGMA(GCC pop_options)
#endif

// NOLINTBEGIN(portability-simd-intrinsics)
CUBEKIT_BEGIN_TARGET("avx2,fma,f16c")
namespace cubekit::detail::emu::avx2 {

inline constexpr const char* kName = "AVX2";
inline constexpr uint32_t kLanes = 8;
inline constexpr uint32_t kTileRows = 6;
inline constexpr uint32_t kTileStrips = 1;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));
using Block = long long __attribute__((vector_size(kBlockBytes)));  // NOLINT(google-runtime-int): as __m256i.

CUBEKIT_KERNEL_INLINE __m128i LoadHalf(const uint8_t* src) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(src));
}

CUBEKIT_KERNEL_INLINE Words Splat(const uint32_t* word) { return Words{} + *word; }

/// Spelt out, because with the intrinsic g++ moves the sums between registers, and spills one.
CUBEKIT_KERNEL_INLINE Floats Fma(Floats a, Floats b, Floats c) {
    asm("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
    return c;
}

CUBEKIT_KERNEL_INLINE Ints AddPairProducts(Ints a, Ints b, Ints c) {
    c += reinterpret_cast<Ints>(_mm256_madd_epi16(reinterpret_cast<Block>(a), reinterpret_cast<Block>(b)));
    asm("" : "+x"(c));  // Keeps the compiler from regrouping the sums of an unrolled loop, which spills registers.
    return c;
}

CUBEKIT_KERNEL_INLINE Floats WidenHalves(const uint8_t* src) { return _mm256_cvtph_ps(LoadHalf(src)); }

CUBEKIT_KERNEL_INLINE Words WidenShorts(const uint8_t* src) {
    return reinterpret_cast<Words>(_mm256_cvtepu16_epi32(LoadHalf(src)));
}

template <bool kIsSigned>
CUBEKIT_KERNEL_INLINE Block WidenBytes(const uint8_t* src) {
    return kIsSigned ? _mm256_cvtepi8_epi16(LoadHalf(src)) : _mm256_cvtepu8_epi16(LoadHalf(src));
}

CUBEKIT_KERNEL_INLINE void NarrowToHalves(uint8_t* dst, Floats floats) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(dst), _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
}

CUBEKIT_KERNEL_INLINE void NarrowToShorts(uint8_t* dst, Words words) {
    const auto both = reinterpret_cast<Block>(words);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(dst),
                     _mm_packus_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1)));
}

CUBEKIT_KERNEL_INLINE Block LoadHalves(const uint8_t* low, const uint8_t* high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(LoadHalf(low)), LoadHalf(high), 1);
}

template <uint32_t kBytes, bool kIsHigh>
CUBEKIT_KERNEL_INLINE Block Zip(Block a, Block b) {
    if constexpr (kBytes == 1) {
        return kIsHigh ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
    } else if constexpr (kBytes == 2) {
        return kIsHigh ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
    } else {
        return kIsHigh ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
    }
}

#include "cubekit/emu/compute/kernels.inl"

}  // namespace cubekit::detail::emu::avx2
CUBEKIT_END_TARGET

CUBEKIT_BEGIN_TARGET("avx2,fma,f16c,avx512f,avx512bw")
namespace cubekit::detail::emu::avx512 {

inline constexpr const char* kName = "AVX-512";
inline constexpr uint32_t kLanes = 16;
inline constexpr uint32_t kTileRows = 12;
inline constexpr uint32_t kTileStrips = 2;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));
using avx2::Block;
using avx2::LoadHalves;
using avx2::Zip;

/// The zero-masking forms with all lanes on: g++ 12 warns about the undefined register inside the plain ones.
inline constexpr __mmask16 kAll = 0xffff;

CUBEKIT_KERNEL_INLINE Words Splat(const uint32_t* word) { return Words{} + *word; }

CUBEKIT_KERNEL_INLINE Floats Fma(Floats a, Floats b, Floats c) {
    asm("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+v"(c) : "v"(a), "v"(b));
    return c;
}

/// Needs VNNI. Spelt out, so that the compiler may use that extension nowhere else.
CUBEKIT_KERNEL_INLINE Ints AddPairProducts(Ints a, Ints b, Ints c) {
    asm("vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+v"(c) : "v"(a), "v"(b));
    return c;
}

/// The even or the odd elements of `a`, then those of `b`. An element has 2, 4 or 32 bytes.
CUBEKIT_KERNEL_INLINE Words Unzip(Words a, Words b, uint32_t bytes, uint32_t parity) {
    const Words lanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Words from = bytes == 2   ? (4 * lanes + parity) * 0x10001 + 0x20000
                       : bytes == 4 ? 2 * lanes + parity
                                    : lanes + (lanes & 8) + 8 * parity;
    const auto first = reinterpret_cast<__m512i>(a);
    const auto second = reinterpret_cast<__m512i>(b);
    const auto indices = reinterpret_cast<__m512i>(from);
    return reinterpret_cast<Words>(bytes == 2 ? _mm512_permutex2var_epi16(first, indices, second)
                                              : _mm512_permutex2var_epi32(first, indices, second));
}

CUBEKIT_KERNEL_INLINE Floats WidenHalves(const uint8_t* src) {
    return _mm512_maskz_cvtph_ps(kAll, avx2::Load<Block>(src));
}

CUBEKIT_KERNEL_INLINE Words WidenShorts(const uint8_t* src) {
    return reinterpret_cast<Words>(_mm512_maskz_cvtepu16_epi32(kAll, avx2::Load<Block>(src)));
}

template <bool kIsSigned>
CUBEKIT_KERNEL_INLINE Words WidenBytes(const uint8_t* src) {
    const auto bytes = avx2::Load<Block>(src);
    return reinterpret_cast<Words>(kIsSigned ? _mm512_cvtepi8_epi16(bytes) : _mm512_cvtepu8_epi16(bytes));
}

CUBEKIT_KERNEL_INLINE void NarrowToHalves(uint8_t* dst, Floats floats) {
    avx2::Store<Block>(dst, _mm512_maskz_cvtps_ph(kAll, floats, _MM_FROUND_TO_NEAREST_INT));
}

CUBEKIT_KERNEL_INLINE void NarrowToShorts(uint8_t* dst, Words words) {
    avx2::Store<Block>(dst, _mm512_maskz_cvtepi32_epi16(kAll, reinterpret_cast<__m512i>(words)));
}

#include "cubekit/emu/compute/kernels.inl"  // NOLINT(readability-duplicate-include)

inline constexpr HostKernels kKernelsWithoutVnni = [] {
    HostKernels kernels = kKernels;
    kernels.multiplyIntegers = avx2::kKernels.multiplyIntegers;
    return kernels;
}();

}  // namespace cubekit::detail::emu::avx512
CUBEKIT_END_TARGET
// NOLINTEND(portability-simd-intrinsics)

#endif
