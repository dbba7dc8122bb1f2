// What the 950 adds to the calls on tensors and scalars.
#pragma once

#include "cubekit/ascendc/950/vector/calls.hpp"
#include "cubekit/ascendc/950/vector/free_scalar.hpp"
#include "cubekit/ascendc/950/vector/precision.hpp"
#include "cubekit/ascendc/950/vector/scalar.hpp"
#include "cubekit/ascendc/emulated/address_of.hpp"

namespace AscendC {

// clang-format off
#define CUBEKIT_CALLS(X) \
    X(Neg) X(Truncate) X(Prelu) X(AbsSub) X(ExpSub) X(Subs) X(Divs) X(Ands) X(Ors) X(MulsCast) X(Mull) X(Interleave) \
    X(DeInterleave)
// clang-format on
CUBEKIT_CALLS(CUBEKIT_ADDRESSABLE)
#undef CUBEKIT_CALLS

}  // namespace AscendC
