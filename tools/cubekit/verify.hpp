// The tool's reference product. It shares no code with the library or the emulator.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"
#include "tools/cubekit/fusion.hpp"
#include "tools/cubekit/verdict.hpp"

namespace cubekit::tool {

/// Dense operands in host memory. All but the first three are read only if the job has them.
struct HostOperands {
    const uint8_t* a;
    const uint8_t* b;
    const uint8_t* c;
    const uint8_t* bias;
    const uint8_t* residual = nullptr;
    const uint8_t* rowScales = nullptr;
    const uint8_t* columnScales = nullptr;
    const uint8_t* offsets = nullptr;
    const uint8_t* weightScales = nullptr;
    const uint8_t* weightZeros = nullptr;
    const uint8_t* scalesA = nullptr;
    const uint8_t* scalesB = nullptr;
};

/// How a kernel multiplies by quantised weights, which settles the error that it is allowed.
struct WeightRounding {
    WeightMethod method = WeightMethod::Dequantise;
    uint32_t segment = 0;  ///< Of split activations: the run of K that shares a factor.
};

/// Recomputes C in double: all of it if that is cheap, else a grid of rows and columns spread over it, edges
/// included. Integers must be exact but for saturation, and floating results within what float accumulation and the
/// output type explain.
Verdict Verify(const Problem& problem, const HostOperands& operands, const Fusion& fusion = {},
               const WeightRounding& rounding = {});

}  // namespace cubekit::tool
