// From a problem and the options to the kernel that runs it, with its plan.
#pragma once

#include <optional>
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

/// Equal for jobs of one problem that run the same kernel.
std::string IdentityOf(const Job& job);
/// Options that give the same job, and leave the tiler only the sizes that follow from the others.
Options Pinned(const Job& job, Options options);
/// Whether it splits an integer sum whose parts could wrap, which the automatic choice never does.
bool MayWrap(const Job& job);

/// A job that the tool proposes in place of that of the user's options, `given`. It is empty if the chip cannot run it,
/// or if it takes a risk that the automatic choice avoids and the user did not ask for.
std::optional<Job> PlanAlternative(const Problem& problem, const Fusion& fusion, const Options& options,
                                   const Options& given, const Chip& chip);
/// Throws InputError.
Job PlanJob(const Problem& problem, const Fusion& fusion, const Options& options, const Chip& chip);
/// Runs a job to its end.
Status RunJob(const Device& device, const Job& job, const Operands& operands);

}  // namespace cubekit::tool
