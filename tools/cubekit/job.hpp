// From a problem and the options to the kernel that runs it, with its plan.
#pragma once

#include <string>

#include "cubekit/arch/chip.hpp"
#include "cubekit/tiler/kernel_choice.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

struct Job : KernelChoice {
    Fusion fusion;
    bool usesGraph = false;  ///< The vector cores finish each tile.

    /// As --kernel takes it.
    const char* Name() const;
    /// Such as "nd2nz of B, gelu on the vector cores".
    std::string Describe() const;
};

/// The enumerator's name.
const char* NameOf(Nd2Nz converted);

/// Throws InputError.
Job PlanJob(const Problem& problem, const Fusion& fusion, const Options& options, const Chip& chip);

}  // namespace cubekit::tool
