// From a problem and the options to the kernel that runs it, with its plan.
#pragma once

#include <string>

#include "cubekit/host/device.hpp"
#include "tools/cubekit/operands.hpp"

namespace cubekit::tool {

using runtime::Job;

/// As --kernel takes it.
const char* KernelNameOf(const Job& job);
/// Such as "nd2nz of B, gelu on the vector cores".
std::string Describe(const Job& job);
/// The enumerator's name.
const char* NameOf(Nd2Nz converted);

/// Throws InputError.
Job PlanJob(const Problem& problem, const Fusion& fusion, const Options& options, const Chip& chip);
/// Runs a job to its end.
Status RunJob(const Device& device, const Job& job, const Operands& operands);

}  // namespace cubekit::tool
