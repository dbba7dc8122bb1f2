// The host kernels for aarch64.
#pragma once

#ifdef __aarch64__

#include <arm_neon.h>

#include <cstdint>

#include "cubekit/emu/compute/host_kernels.hpp"

namespace cubekit::detail::emu::neon {

inline constexpr const char* kName = "NEON";
inline constexpr uint32_t kLanes = 4;
inline constexpr uint32_t kTileRows = 5;
inline constexpr uint32_t kTileStrips = 1;
using Floats = float32x4_t;
using Ints = int32x4_t;
using Words = uint32x4_t;
using Block = uint8x16x2_t;

CUBEKIT_KERNEL_INLINE Words Splat(const uint32_t* word) { return vld1q_dup_u32(word); }
CUBEKIT_KERNEL_INLINE Floats Fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }

CUBEKIT_KERNEL_INLINE Ints AddPairProducts(Ints a, Ints b, Ints c) {
    const int16x8_t x = vreinterpretq_s16_s32(a);
    const int16x8_t y = vreinterpretq_s16_s32(b);
    return vaddq_s32(c, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

CUBEKIT_KERNEL_INLINE Floats WidenHalves(const uint8_t* src) { return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(src))); }
CUBEKIT_KERNEL_INLINE Words WidenShorts(const uint8_t* src) { return vmovl_u16(vreinterpret_u16_u8(vld1_u8(src))); }

template <bool kIsSigned>
CUBEKIT_KERNEL_INLINE Words WidenBytes(const uint8_t* src) {
    return kIsSigned ? vreinterpretq_u32_s16(vmovl_s8(vreinterpret_s8_u8(vld1_u8(src))))
                     : vreinterpretq_u32_u16(vmovl_u8(vld1_u8(src)));
}

CUBEKIT_KERNEL_INLINE void NarrowToHalves(uint8_t* dst, Floats floats) {
    vst1_u8(dst, vreinterpret_u8_f16(vcvt_f16_f32(floats)));
}

CUBEKIT_KERNEL_INLINE void NarrowToShorts(uint8_t* dst, Words words) {
    vst1_u8(dst, vreinterpret_u8_u16(vmovn_u32(words)));
}

CUBEKIT_KERNEL_INLINE Block LoadHalves(const uint8_t* low, const uint8_t* high) {
    return {{vld1q_u8(low), vld1q_u8(high)}};
}

template <uint32_t kBytes, bool kIsHigh>
CUBEKIT_KERNEL_INLINE uint8x16_t Zip(uint8x16_t a, uint8x16_t b) {
    if constexpr (kBytes == 1) {
        return vzipq_u8(a, b).val[kIsHigh];
    } else if constexpr (kBytes == 2) {
        return vreinterpretq_u8_u16(vzipq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b)).val[kIsHigh]);
    } else {
        return vreinterpretq_u8_u32(vzipq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b)).val[kIsHigh]);
    }
}

template <uint32_t kBytes, bool kIsHigh>
CUBEKIT_KERNEL_INLINE Block Zip(Block a, Block b) {
    return {{Zip<kBytes, kIsHigh>(a.val[0], b.val[0]), Zip<kBytes, kIsHigh>(a.val[1], b.val[1])}};
}

#include "cubekit/emu/compute/kernels.inl"

}  // namespace cubekit::detail::emu::neon

#endif
