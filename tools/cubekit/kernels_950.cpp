// It comes before every header, so this file cannot be joined with the others.
#define CUBEKIT_NPU_ARCH 3510

#include "tools/cubekit/kernels_950.hpp"

#include "cubekit/host/attention_call.hpp"
#include "cubekit/runtime/dispatch.hpp"
#include "cubekit/runtime/weight_dispatch.hpp"
#include "tools/cubekit/fusion.hpp"

namespace cubekit::tool {

runtime::Job PlanOn950(const Problem& problem, const runtime::Fusion& fusion, const Chip& chip,
                       const KernelRequest& request, WeightMethod method) {
    return HasQuantisedWeights(problem) ? runtime::PlanWeightJob(problem, fusion, chip, request, method)
                                        : runtime::PlanJob(problem, fusion, chip, request);
}

Status QueueOn950(const Stream& stream, const runtime::Job& job, const runtime::JobAddresses& at) {
    return HasQuantisedWeights(job.stored) ? runtime::QueueWeightJob(stream, job, at)
                                           : runtime::QueueJob(stream, job, at);
}

Status RunAttentionOn950(const Device& device, const AttentionCall& call, Workspace& workspace,
                         const AttentionTiling& request) {
    return RunAttention(device, call, workspace, request);
}

}  // namespace cubekit::tool
