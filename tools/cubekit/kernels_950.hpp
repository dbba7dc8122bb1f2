// The kernels for the 950. They need a file that is built for that architecture, which kernels_950.cpp alone is.
#pragma once

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/host/workspace.hpp"
#include "cubekit/runtime/job.hpp"

namespace cubekit::tool {

inline bool IsA950(const Chip& chip) { return chip.architecture.npuArch == Ascend950::kValue.npuArch; }

runtime::Job PlanOn950(const Problem& problem, const runtime::Fusion& fusion, const Chip& chip,
                       const KernelRequest& request, WeightMethod method);
Status QueueOn950(const Stream& stream, const runtime::Job& job, const runtime::JobAddresses& at);
Status RunAttentionOn950(const Device& device, const AttentionCall& call, Workspace& workspace,
                         const AttentionTiling& request);

}  // namespace cubekit::tool
