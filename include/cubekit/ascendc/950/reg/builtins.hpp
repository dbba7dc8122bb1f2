// The device compiler's builtins on registers that shipped kernels mix with AscendC::Reg: masks, barriers, and the
// last unaligned store.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/reg/function.hpp"
#include "cubekit/ascendc/950/reg/masks.hpp"
#include "cubekit/ascendc/950/reg/unaligned.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
// A builtin's mode is a constant of a type of its own.
namespace cubekit_types {

template <AscendC::Reg::MaskPattern kPattern>
struct Pattern {};

template <AscendC::Reg::MemType kEarlier, AscendC::Reg::MemType kLater>
struct MemoryBarrier {};

struct PostUpdate {};

}  // namespace cubekit_types

inline constexpr cubekit_types::PostUpdate POST_UPDATE{};

#define CUBEKIT_ROW(NAME) inline constexpr cubekit_types::Pattern<AscendC::Reg::MaskPattern::NAME> PAT_##NAME{};
// clang-format off
CUBEKIT_ROW(ALL) CUBEKIT_ROW(VL1) CUBEKIT_ROW(VL2) CUBEKIT_ROW(VL3) CUBEKIT_ROW(VL4) CUBEKIT_ROW(VL8) CUBEKIT_ROW(VL16)
CUBEKIT_ROW(VL32) CUBEKIT_ROW(VL64) CUBEKIT_ROW(VL128) CUBEKIT_ROW(M3) CUBEKIT_ROW(M4) CUBEKIT_ROW(H) CUBEKIT_ROW(Q)
CUBEKIT_ROW(ALLF)
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(NAME, EARLIER, LATER) \
    inline constexpr cubekit_types::MemoryBarrier<AscendC::Reg::MemType::EARLIER, AscendC::Reg::MemType::LATER> NAME{};
CUBEKIT_ROW(VV_ALL, VEC_ALL, VEC_ALL)
CUBEKIT_ROW(VST_VLD, VEC_STORE, VEC_LOAD)
CUBEKIT_ROW(VLD_VST, VEC_LOAD, VEC_STORE)
CUBEKIT_ROW(VST_VST, VEC_STORE, VEC_STORE)
CUBEKIT_ROW(VS_ALL, VEC_ALL, SCALAR_ALL)
CUBEKIT_ROW(VST_LD, VEC_STORE, SCALAR_LOAD)
CUBEKIT_ROW(VLD_ST, VEC_LOAD, SCALAR_STORE)
CUBEKIT_ROW(VST_ST, VEC_STORE, SCALAR_STORE)
CUBEKIT_ROW(SV_ALL, SCALAR_ALL, VEC_ALL)
CUBEKIT_ROW(ST_VLD, SCALAR_STORE, VEC_LOAD)
CUBEKIT_ROW(LD_VST, SCALAR_LOAD, VEC_STORE)
CUBEKIT_ROW(ST_VST, SCALAR_STORE, VEC_STORE)
#undef CUBEKIT_ROW

template <AscendC::Reg::MemType kEarlier, AscendC::Reg::MemType kLater>
void mem_bar(cubekit_types::MemoryBarrier<kEarlier, kLater> /*pair*/, CUBEKIT_CALLER) {
    AscendC::Reg::LocalMemBar<kEarlier, kLater>(site);
}
// clang-format on

#define CUBEKIT_ROW(bits)                                                                                 \
    template <AscendC::Reg::MaskPattern kPattern>                                                         \
    vector_bool pset_b##bits(cubekit_types::Pattern<kPattern> /*pattern*/, CUBEKIT_CALLER) {              \
        return AscendC::Reg::CreateMask<uint##bits##_t, kPattern>(site);                                  \
    }                                                                                                     \
    template <AscendC::Reg::MaskPattern kPattern>                                                         \
    vector_bool pge_b##bits(cubekit_types::Pattern<kPattern> pattern, CUBEKIT_CALLER) {                   \
        return pset_b##bits(pattern, site);                                                               \
    }                                                                                                     \
    inline vector_bool plt_b##bits(uint32_t& count, cubekit_types::PostUpdate /*mode*/, CUBEKIT_CALLER) { \
        return AscendC::Reg::UpdateMask<uint##bits##_t>(count, site);                                     \
    }
CUBEKIT_ROW(8)
CUBEKIT_ROW(16)
CUBEKIT_ROW(32)
#undef CUBEKIT_ROW

template <class T>
void vstas(vector_align& carry, __ubuf__ T*& pointer, int32_t stride, cubekit_types::PostUpdate /*mode*/,
           CUBEKIT_CALLER) {
    AscendC::Reg::StoreUnAlignPost(pointer, carry, stride, site);
}

template <class T>
void vstas(vector_align& carry, __ubuf__ T* pointer, int32_t offset, CUBEKIT_CALLER) {
    AscendC::Reg::StoreUnAlignPost<T, AscendC::Reg::PostLiteral::POST_MODE_NORMAL>(pointer, carry, offset, site);
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
