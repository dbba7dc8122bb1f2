// Plans and queues jobs. A file that includes it compiles a few kernels for each input type, so let one file do so.
#pragma once

#include <cstdint>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/runtime/job_graph.hpp"

namespace cubekit {
namespace detail {

/// Calls `use(kernel, graph)` with a null pointer to the job's kernel, if it has these inputs and this architecture.
template <class ArchTag, class In, class Use>
void WithKernelOf(const runtime::Job& job, const runtime::JobAddresses& at, const Chip& chip, const Use& use) {
    using Kernels = KernelsFor<CFG_DYNAMIC, ArchTag, In, In>;
    using Sum = AccumulatorType<In>;
    const auto storing = [&](auto out) {
        if constexpr (CubeStores(kDataTypeOf<In>, kDataTypeOf<decltype(out)>, DataType::None, ArchTag::kValue)) {
            if (!job.usesGraph && job.stored.c.type == kDataTypeOf<decltype(out)>) {
                use(static_cast<typename Kernels::template Storing<decltype(out), Sum>*>(nullptr), NoGraph{});
            }
        }
    };
    if (job.stored.a.type != kDataTypeOf<In> || chip.architecture.npuArch != ArchTag::kValue.npuArch) {
        return;
    }
    storing(Sum{});
    storing(half{});
    storing(bfloat16_t{});
    if constexpr (Kernels::kHasVectorCores) {
        WithGraphOf(job, at, [&](auto graph) {
            use(static_cast<typename Kernels::template Visiting<decltype(graph), Sum>*>(nullptr), graph);
        });
    }
}

/// The kernels that a program holds once it includes this file. Returns what `use` returns.
template <class Use>
Status WithKernel(const runtime::Job& job, const runtime::JobAddresses& at, const Chip& chip, const Use& use) {
    Status status = RefuseTypes(Rule::OutputType, job.stored.a.type, job.stored.c.type);
    const auto keep = [&](auto* kernel, const auto& graph) { status = use(kernel, graph); };
    WithKernelOf<AtlasA2, half>(job, at, chip, keep);
    WithKernelOf<AtlasA2, bfloat16_t>(job, at, chip, keep);
    WithKernelOf<AtlasA2, float>(job, at, chip, keep);
    WithKernelOf<AtlasA2, int8_t>(job, at, chip, keep);
    WithKernelOf<AtlasA2, AscendC::int4b_t>(job, at, chip, keep);
    WithKernelOf<Atlas310P, half>(job, at, chip, keep);
    return status;
}

}  // namespace detail

namespace runtime {

/// The fusion and the types settle `request.hasGraph`.
inline Job PlanJob(const Problem& problem, const Fusion& fusion, const Chip& chip, KernelRequest request = {}) {
    const Architecture& architecture = chip.architecture;
    const bool hasVectorCores = architecture.isSeparated;
    if (architecture.abilities.groupPaths) {
        return {{{Rule::NoRuntimeKernels}}};
    }
    if (fusion.weights.HasScales() || fusion.weights.HasZeros()) {  // They are for PlanWeightJob.
        return {{{Rule::StrayWeightScale, {}, Field::b}}};
    }
    const bool suitsFixpipe = fusion.SuitsFixpipe() && !problem.isGated;
    if (!hasVectorCores && !suitsFixpipe) {
        return {{{Rule::NeedsVectorCores, {}, Field::c}}};
    }
    const bool cubeStores = detail::CubeStores(problem.a.type, problem.c.type, DataType::None, architecture);
    request.hasGraph = !suitsFixpipe || (!cubeStores && hasVectorCores);
    Job job{ChooseKernel(CFG_DYNAMIC, problem, chip, request), fusion, request.hasGraph};
    const auto measure = [&](auto* kernel, const auto& graph) {
        using Kernel = std::remove_pointer_t<decltype(kernel)>;
        job.workspaceBytes = detail::WorkspaceBytes<Kernel>(problem, job.plan, graph);
        job.buffers = BufferUse(job.plan, architecture);
        if constexpr (Kernel::kKernelType != KernelType::AiCore) {
            const bool visits = job.usesGraph || detail::UsesVectorCores(job.plan.schedule);
            job.buffers.ub += detail::Max(visits ? Kernel::kUbBudget.bytes : 0,
                                          job.Converted() != Nd2Nz::None ? Nd2NzConverter::kUbBytes : 0);
        }
        return Status{};
    };
    job.status = job.status ? detail::WithKernel(job, {}, chip, measure) : job.status;
    return job;
}

inline Status QueueJob(const Stream& stream, const Job& job, const JobAddresses& at, CallSite site = CallSite::Here()) {
    if (const Status status = detail::CheckAddresses(job.fusion, at); !status) {
        return status;
    }
    const detail::GemmCall call = detail::CallOf(job, at);
    const auto launch = [&](auto* kernel, const auto& graph) {
        const Status status = detail::CheckOverlaps(call, job.plan, graph, at.workspace, job.workspaceBytes);
        return status ? detail::LaunchCall<std::remove_pointer_t<decltype(kernel)>>(stream, call, job.plan, graph,
                                                                                    at.workspace, site)
                      : status;
    };
    return job.status ? detail::WithKernel(job, at, stream.chip, launch) : job.status;
}

}  // namespace runtime
}  // namespace cubekit
