// From a problem and the options to the kernel that runs it, with its plan.
#pragma once

#include <string>

#include "cubekit/arch/chip.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

struct Job {
    Problem problem;  ///< As the operands lie in memory.
    Fusion fusion;
    bool usesGraph = false;  ///< The vector cores finish each tile.
    bool hasPrologue = false;
    Plan plan;  ///< As the cube cores see the operands.

    const char* KernelName() const { return hasPrologue ? "nd2nz" : "basic"; }
    /// The value of Nd2Nz that asks Gemm for the same prologue.
    const char* Converted() const;
    /// Such as "nd2nz of B, gelu on the vector cores".
    std::string Describe() const;
};

/// Whether a cube core converts that operand to NZ slowly.
bool HasSlowRows(detail::Side side, const Problem& problem);

/// Throws InputError.
Job PlanJob(const Problem& problem, const Fusion& fusion, const Options& options, const Chip& chip);

}  // namespace cubekit::tool
