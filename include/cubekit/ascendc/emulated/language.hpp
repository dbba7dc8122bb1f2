// What the device compiler builds in: keywords, and the global enumerations.
#pragma once

#if defined(__CCE__) && !defined(CUBEKIT_HOST_BACKEND)
#error \
    "This is cubekit's CPU stand-in for a CANN header. Take include/cubekit/ascendc off the include path of device builds."
#endif

#ifndef __forceinline__
#define __forceinline__ inline  // NOLINT(bugprone-reserved-identifier)
#endif

#include <cstddef>
#include <cstdint>

#include "cubekit/emu/emulator.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef __NPU_ARCH__
#if CUBEKIT_NPU_ARCH == 3510
#define __NPU_ARCH__ 3510
#define CUBEKIT_IMPLIED_NPU_ARCH
#else
#define __NPU_ARCH__ 2201
#endif
#endif

// What only the 950 has is declared only in a build for it, so that other programs compile no slower. One program may
// hold files of several architectures. So the macro only chooses declarations: what a call does follows the running
// chip, and a type or a function that is defined differently for the 950 gets a symbol of its own through the tag.
#if __NPU_ARCH__ == 3510
#define CUBEKIT_FOR_950 1
#define CUBEKIT_PER_ARCHITECTURE __attribute__((abi_tag("dav3510")))
#else
#define CUBEKIT_FOR_950 0
#define CUBEKIT_PER_ARCHITECTURE
#endif

// Under cubekit-cc these outlive the preprocessor as markers, which its rewriter reads and removes.
#ifdef CUBEKIT_CC
#define __global__ __cubekit_global__
#define __cube__ __cubekit_cube__
#define __vector__ __cubekit_vector__
#define __mix__ __cubekit_mix__
#define __schedmode__ __cubekit_schedmode__
#ifdef CUBEKIT_DEVICE_RULES
// A whole program cannot have true address spaces, since its host code passes plain pointers for GM_ADDR. This
// attribute changes no type, and the plugin tells the spaces apart by how often it stands.
#define __gm__ __attribute__((noderef))
#define __ubuf__ __gm__ __gm__
#define __cbuf__ __ubuf__ __gm__
#define __ca__ __cbuf__ __gm__
#define __cb__ __ca__ __gm__
#define __cc__ __cb__ __gm__
#define __fbuf__ __cc__ __gm__
#define __host_aicore__ __attribute__((annotate("host, aicore")))
#define __host__ __attribute__((annotate("host")))
#else
#define __ubuf__ __cubekit_space_Ub
#define __cbuf__ __cubekit_space_L1
#define __ca__ __cubekit_space_L0A
#define __cb__ __cubekit_space_L0B
#define __cc__ __cubekit_space_L0C
#define __fbuf__ __cubekit_space_FixpipeBuffer
#endif
#else
#ifdef CUBEKIT_DEVICE_RULES  // Marks for the clang plugin that checks device code.
#define __global__ __attribute__((annotate("kernel")))
#define __aicore__ __attribute__((annotate("aicore")))
#define __host_aicore__ __attribute__((annotate("host, aicore")))
#define __gm__ __attribute__((address_space(1)))
#define __ubuf__ __attribute__((address_space(2)))
#define __cbuf__ __attribute__((address_space(3)))
#define __ca__ __attribute__((address_space(4)))
#define __cb__ __attribute__((address_space(5)))
#define __cc__ __attribute__((address_space(6)))
#define __fbuf__ __attribute__((address_space(7)))
#else
#define __global__
#endif
#define __cube__
#define __vector__
#define __mix__(...)
#define __schedmode__(...)
#ifndef __aicore__  // The rewriter removes the word itself, so under cubekit-cc a program may define it.
#define __aicore__
#endif
#endif
#ifndef __gm__
#define __host_aicore__
#define __gm__
#endif
#ifndef __ubuf__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#endif
#ifndef __host__
#define __host__
#endif
#if CUBEKIT_FOR_950
#if defined(CUBEKIT_DEVICE_RULES)
#define __simd_vf__ __attribute__((annotate("simd_vf"))) __aicore__
#define __simd_callee__ __attribute__((annotate("simd_callee"))) __aicore__
#elif defined(CUBEKIT_CC)
#define __simd_vf__ __cubekit_simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#else
#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#endif
#define __local_mem__ __ubuf__
#endif
#ifndef __BLOCK_LOCAL__
#define __BLOCK_LOCAL__ __attribute__((section("cubekit_core_variables")))
#endif
#define __WORKGROUP_LOCAL__ __BLOCK_LOCAL__
#define __kfc_workspace__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)

// The linker defines these where the program has a __BLOCK_LOCAL__ variable. NOLINTBEGIN(readability-identifier-naming)
extern "C" __attribute__((weak, visibility("hidden"))) uint8_t __start_cubekit_core_variables[];
extern "C" __attribute__((weak, visibility("hidden"))) uint8_t __stop_cubekit_core_variables[];
// NOLINTEND(readability-identifier-naming)
// NOLINTEND(bugprone-reserved-identifier)

// The version of CANN whose reference cubekit follows.
#ifndef ASC_DEVKIT_MAJOR
#define ASC_DEVKIT_MAJOR 9
#endif
#ifndef ASC_DEVKIT_MINOR
#define ASC_DEVKIT_MINOR 1
#define ASC_DEVKIT_PATCH 0
#endif

/// What --cce-auto-sync says.
#ifndef CUBEKIT_AUTO_SYNC
#define CUBEKIT_AUTO_SYNC 1
#endif

#define GM_ADDR __gm__ uint8_t*
#define UB_ADDR __ubuf__ uint8_t*

/// The last parameter of a call that can be reported: the user's source line.
#define CUBEKIT_CALLER ::cubekit::detail::emu::Site site = ::cubekit::detail::emu::Site::Here()

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE,
    VQS322BF16_PRE,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE
};

enum pad_t { PAD_NONE };

namespace cubekit::detail::emu {
/// The architecture that this file is compiled for.
static constexpr const Isa& kBuiltFor = isa::InstructionSetOf(__NPU_ARCH__);

/// The 950 has 8 KiB of UB beyond its usual capacity, which two of the device compiler's flags give up.
static constexpr uint32_t kExtraUbBytes =
#if CUBEKIT_FOR_950 && defined(__ASC_DISABLE_VF_STACK_RESERVED__)
    (6 << 10) +
#endif
#if CUBEKIT_FOR_950 && defined(__ASC_DISABLE_RESERVED_UBUF__)
    (2 << 10) +
#endif
    0;
}  // namespace cubekit::detail::emu

namespace AscendC {
namespace emu = ::cubekit::detail::emu;
}  // namespace AscendC
