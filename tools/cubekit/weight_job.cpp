#include "tools/cubekit/weight_job.hpp"

#include "cubekit/runtime/weight_dispatch.hpp"

namespace cubekit::tool {

runtime::Job PlanWithWeights(const Problem& problem, const runtime::Fusion& fusion, const Chip& chip,
                             const KernelRequest& request, WeightMethod method) {
    return runtime::PlanWeightJob(problem, fusion, chip, request, method);
}

Status QueueWithWeights(const Stream& stream, const runtime::Job& job, const runtime::JobAddresses& at) {
    return runtime::QueueWeightJob(stream, job, at);
}

}  // namespace cubekit::tool
