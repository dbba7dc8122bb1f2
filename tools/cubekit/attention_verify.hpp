// The tool's reference for attention. It shares no code with the library or the emulator.
#pragma once

#include <cstdint>

#include "tools/cubekit/attention_inputs.hpp"
#include "tools/cubekit/verdict.hpp"

namespace cubekit::tool {

/// Dense arrays in host memory.
struct HostHeads {
    const uint8_t* q;
    const uint8_t* k;
    const uint8_t* v;
    const uint8_t* out;
};

/// Recomputes the result in double: all of it if that is cheap, else the rows of queries spread over it.
Verdict VerifyAttention(const AttentionProblem& problem, const HostHeads& arrays);

}  // namespace cubekit::tool
