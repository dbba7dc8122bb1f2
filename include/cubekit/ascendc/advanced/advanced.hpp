// The high-level API, but for the few calls that kernel_operator.h always brings. docs/high-level.md lists it.
#pragma once

#include "cubekit/ascendc/advanced/index.hpp"
#include "cubekit/ascendc/advanced/internals.hpp"
#include "cubekit/ascendc/advanced/maths.hpp"
#include "cubekit/ascendc/advanced/norm.hpp"
#include "cubekit/ascendc/advanced/pad.hpp"
#include "cubekit/ascendc/advanced/quant.hpp"
#include "cubekit/ascendc/advanced/reduce.hpp"
#include "cubekit/ascendc/advanced/select.hpp"
#include "cubekit/ascendc/advanced/softmax.hpp"
#include "cubekit/ascendc/advanced/sort.hpp"
#include "cubekit/ascendc/advanced/transpose.hpp"
#include "cubekit/ascendc/advanced/welford.hpp"
#include "cubekit/ascendc/emulated/address_of.hpp"

#if CUBEKIT_FOR_950
#include "cubekit/ascendc/950/advanced/advanced.hpp"
#else
#include "cubekit/ascendc/advanced/refused.hpp"
#endif

namespace AscendC {

// The element-wise calls, which generic kernels take as template arguments.
// clang-format off
#define CUBEKIT_CALLS(X) \
    X(Acos) X(Acosh) X(Asin) X(Asinh) X(Atan) X(Atanh) X(Ceil) X(ClampMax) X(ClampMin) X(Cos) X(Cosh) X(Digamma) \
    X(Erf) X(Erfc) X(FasterGelu) X(Floor) X(Fmod) X(Frac) X(Gelu) X(Lgamma) X(Log) X(Log10) X(Log2) X(Power) \
    X(Round) X(Sigmoid) X(Sign) X(Silu) X(Sin) X(Sinh) X(Swish) X(Tan) X(Tanh) X(Trunc) X(Xor)
// clang-format on
CUBEKIT_CALLS(CUBEKIT_ADDRESSABLE)
#undef CUBEKIT_CALLS

}  // namespace AscendC
