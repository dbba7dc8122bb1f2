// The tool's reference product. It shares no code with the library or the emulator.
#pragma once

#include <cstdint>
#include <optional>

#include "cubekit/config/plan.hpp"
#include "tools/cubekit/fusion.hpp"

namespace cubekit::tool {

struct Mismatch {
    uint32_t row;
    uint32_t column;
    double got;
    double expected;
};

struct Verdict {
    uint64_t checked = 0;
    uint64_t wrong = 0;
    uint64_t saturated = 0;  ///< Integer sums that left 32 bits on the way. `largestError` leaves them out.
    uint64_t rounded = 0;    ///< Whole numbers that the vector cores' float could not hold.
    double largestError = 0;
    std::optional<Mismatch> first;
};

/// Dense operands in host memory. The last two are read only if the problem has them.
struct HostOperands {
    const uint8_t* a;
    const uint8_t* b;
    const uint8_t* c;
    const uint8_t* bias;
    const uint8_t* residual = nullptr;
};

/// Recomputes C in double: all of it if that is cheap, else a grid of rows and columns spread over it, edges
/// included. Integers must be exact but for saturation, and floating results within what float accumulation and the
/// output type explain.
Verdict Verify(const Problem& problem, const HostOperands& operands, const Fusion& fusion = {});

}  // namespace cubekit::tool
