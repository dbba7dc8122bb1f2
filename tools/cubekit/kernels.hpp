// The kernels that the tool is built with: a few for each input type, which read all else from the plan.
#pragma once

#include "cubekit/config/status.hpp"
#include "cubekit/host/device.hpp"
#include "tools/cubekit/job.hpp"
#include "tools/cubekit/operands.hpp"

namespace cubekit::tool {

uint64_t WorkspaceBytes(const Job& job);
/// What a core uses of each buffer.
BufferBytes BuffersOf(const Job& job, const Chip& chip);
/// Runs a job to its end.
Status RunJob(const Device& device, const Job& job, const Operands& operands);

}  // namespace cubekit::tool
