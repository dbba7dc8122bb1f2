// SIMT is not emulated. Its keywords and commonest names are declared, so that a header may hold SIMT code in templates
// that a kernel never uses, and so that a kernel that does use them stops with the reason.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/refusal.hpp"

#define CUBEKIT_SIMT_REASON "it belongs to SIMT, and cubekit runs only the SIMD mode of the vector core"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, google-explicit-constructor)
#define __simt_vf__
#define __simt_callee__
#define __launch_bounds__(...)
#define LAUNCH_BOUND(...)

namespace cubekit::detail::emu {

template <class... None>
struct SimtCoordinate {
    operator uint32_t() const {
        static_assert(kNever<None...>, "a thread's index is not emulated: " CUBEKIT_SIMT_REASON);
        return 0;
    }
};

struct SimtCoordinates {
    SimtCoordinate<> x, y, z;
};

}  // namespace cubekit::detail::emu

struct dim3 {
    template <class... Extents>
    dim3(Extents... /*extents*/) {
        static_assert(cubekit::detail::emu::kNever<Extents...>, "dim3 is not emulated: " CUBEKIT_SIMT_REASON);
    }
};

namespace AscendC::Simt {

using Dim3 = ::dim3;

template <auto kFunction, class... Arguments>
void VF_CALL(Arguments&&... /*arguments*/) {
    static_assert(cubekit::detail::emu::kNever<Arguments...>, "Simt::VF_CALL is not emulated: " CUBEKIT_SIMT_REASON);
}

#define CUBEKIT_X(Name)                                                                    \
    template <int kAxis = 0>                                                               \
    uint32_t Name() {                                                                      \
        static_assert(kAxis < 0, "Simt::" #Name " is not emulated: " CUBEKIT_SIMT_REASON); \
        return 0;                                                                          \
    }
// clang-format off
CUBEKIT_X(GetThreadIdx) CUBEKIT_X(GetThreadNum) CUBEKIT_X(GetBlockIdx) CUBEKIT_X(GetBlockNum) CUBEKIT_X(ThreadBarrier)
CUBEKIT_X(ThreadFence)
#undef CUBEKIT_X
#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, CUBEKIT_SIMT_REASON)
CUBEKIT_X(UintDiv) CUBEKIT_X(AtomicAdd) CUBEKIT_X(AtomicMax) CUBEKIT_X(AtomicMin) CUBEKIT_X(AtomicCas) CUBEKIT_X(Abs)
CUBEKIT_X(Min) CUBEKIT_X(Max) CUBEKIT_X(Floor) CUBEKIT_X(Ceil) CUBEKIT_X(IsNan) CUBEKIT_X(MulHi)
// clang-format on
#undef CUBEKIT_X

}  // namespace AscendC::Simt

// Programs have globals named blockIdx and blockDim, so only this one can be declared beside them.
inline constexpr cubekit::detail::emu::SimtCoordinates threadIdx{};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, google-explicit-constructor)
