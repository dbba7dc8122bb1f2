// Chooses the host kernels for the processor at hand.
#pragma once

#include "cubekit/emu/compute/neon.hpp"
#include "cubekit/emu/compute/portable.hpp"
#include "cubekit/emu/compute/x86.hpp"
#include "cubekit/emu/control/settings.hpp"

namespace cubekit::detail::emu {

/// Null if this processor cannot run them.
inline const HostKernels* FindKernels(HostIsa isa) {
#if defined(__x86_64__)
    // Every processor with AVX2 and FMA has F16C too, which older compilers cannot ask about.
    const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool hasAvx512 = hasAvx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
    if (hasAvx512 && (isa == HostIsa::Best || isa == HostIsa::Avx512)) {
        return __builtin_cpu_supports("avx512vnni") ? &avx512::kKernels : &avx512::kKernelsWithoutVnni;
    }
    if (hasAvx2 && (isa == HostIsa::Best || isa == HostIsa::Avx2)) {
        return &avx2::kKernels;
    }
#elif defined(__aarch64__)
    if (isa == HostIsa::Best || isa == HostIsa::Neon) {
        return &neon::kKernels;
    }
#endif
    return isa == HostIsa::Best || isa == HostIsa::Portable ? &portable::kKernels : nullptr;
}

}  // namespace cubekit::detail::emu
