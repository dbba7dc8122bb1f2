// A2's kernels for quantised weights, which only weight_job.cpp compiles.
#pragma once

#include "cubekit/host/device.hpp"
#include "cubekit/runtime/job.hpp"

namespace cubekit::tool {

runtime::Job PlanWithWeights(const Problem& problem, const runtime::Fusion& fusion, const Chip& chip,
                             const KernelRequest& request, WeightMethod method);
Status QueueWithWeights(const Stream& stream, const runtime::Job& job, const runtime::JobAddresses& at);

}  // namespace cubekit::tool
