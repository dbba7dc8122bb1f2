// Plans and queues jobs whose B is quantised. A file that includes it compiles their kernels, so let one file do so.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/host/weight_call.hpp"
#include "cubekit/runtime/job_graph.hpp"

namespace cubekit {
namespace detail {

/// Fixpipe stores float, and the type that the cube cores multiply. Any other result takes a graph.
constexpr bool StoresWeightProduct(const Problem& problem) {
    return problem.c.type == DataType::F32 || problem.c.type == ScaledInputOf(problem.a.type);
}

template <class ArchTag, class T, class Q, class Use>
void WithWeightKernelsOf(const runtime::Job& job, const runtime::JobAddresses& at, const Use& use) {
    if (ScaledInputOf(job.stored.a.type) != kDataTypeOf<T> || job.stored.b.type != kDataTypeOf<Q>) {
        return;
    }
    if (job.usesGraph) {
        WithGraphOf(job, at, [&](auto graph) {
            use(WeightKernels<CFG_DYNAMIC, ArchTag, T, Q, decltype(graph), float>{}, graph);
        });
    } else if (job.stored.c.type == DataType::F32) {
        use(WeightKernels<CFG_DYNAMIC, ArchTag, T, Q, float, float>{}, NoGraph{});
    } else {
        use(WeightKernels<CFG_DYNAMIC, ArchTag, T, Q, T, float>{}, NoGraph{});
    }
}

/// Returns `use(family, graph)` for the job's family of kernels.
template <class ArchTag, class Use>
Status WithWeightKernels(const runtime::Job& job, const runtime::JobAddresses& at, const Use& use) {
    using Own = SeparatedJobTag<ArchTag>;
    Status status = RefuseTypes(Rule::WeightTypes, job.stored.a.type, job.stored.b.type);
    const auto keep = [&](auto family, const auto& graph) { status = use(family, graph); };
    WithWeightKernelsOf<Own, half, int8_t>(job, at, keep);
    WithWeightKernelsOf<Own, half, AscendC::int4b_t>(job, at, keep);
    WithWeightKernelsOf<Own, bfloat16_t, int8_t>(job, at, keep);
    WithWeightKernelsOf<Own, bfloat16_t, AscendC::int4b_t>(job, at, keep);
    return status;
}

inline GemmCall WeightCallOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    GemmCall call = CallOf(job, at);
    call.tables = job.fusion.weights;
    call.tables.scales.address = reinterpret_cast<uint64_t>(at.weightScales);
    call.tables.zeros.address = reinterpret_cast<uint64_t>(at.weightZeros);
    return call;
}

}  // namespace detail

namespace runtime {

/// As PlanJob, with `fusion.weights` for B. A bias is float.
template <class ArchTag = DefaultArch>
Job PlanWeightJob(const Problem& problem, const Fusion& fusion, const Chip& chip, KernelRequest request = {},
                  WeightMethod method = WeightMethod::Auto) {
    if (const Status status = detail::CheckJobChip<ArchTag>(chip); !status) {
        return {{status}};
    }
    request.hasGraph = !fusion.SuitsFixpipe() || problem.isGated || !detail::StoresWeightProduct(problem);
    Job job{ChooseWeightKernel(CFG_DYNAMIC, problem, fusion.weights, chip, request, method), fusion, request.hasGraph};
    const auto measure = [&](auto family, const auto& graph) {
        using Family = decltype(family);
        job.workspaceBytes = Family::WorkspaceBytes(detail::WeightCallOf(job, {}), job, graph);
        job.buffers = BufferUse(job.plan, chip.architecture);
        job.buffers.ub = Family::kUbBytes;
        return Status{};
    };
    job.status = job.status ? detail::WithWeightKernels<ArchTag>(job, {}, measure) : job.status;
    return job;
}

template <class ArchTag = DefaultArch>
Status QueueWeightJob(const Stream& stream, const Job& job, const JobAddresses& at, CallSite site = CallSite::Here()) {
    if (!job.status) {
        return job.status;
    }
    const detail::GemmCall call = detail::WeightCallOf(job, at);
    const auto launch = [&](auto family, const auto& graph) {
        const Status status = detail::FirstRefusal({
            detail::CheckAddresses(job.fusion, at),
            detail::CheckOverlaps(call, job.plan, graph, at.workspace, job.workspaceBytes),
        });
        return status ? decltype(family)::Queue(stream, call, job, graph, at.workspace, site) : status;
    };
    return detail::WithWeightKernels<ArchTag>(job, at, launch);
}

}  // namespace runtime
}  // namespace cubekit
