// Plans and queues jobs whose B is quantised. A file that includes it compiles their kernels, so let one file do so.
#pragma once

#include <cstdint>
#include <utility>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/host/weight_call.hpp"
#include "cubekit/runtime/job_graph.hpp"

namespace cubekit {
namespace detail {

/// Beside float, Fixpipe stores the type that the cube cores multiply, or for fp8 bfloat16. Any other takes a graph.
constexpr DataType NarrowResultOf(DataType activations) {
    return IsFp8(activations) ? DataType::BF16 : ScaledInputOf(activations);
}

/// With a `kWeights` of None, the kernels read the weights' type from the job, and do not split activations.
template <class ArchTag, DataType kInput, DataType kWeights = DataType::None, class Use>
void WithWeightKernelsOf(const runtime::Job& job, const runtime::JobAddresses& at, const Use& use) {
    using T = ElementOf<kInput>;
    using Q = ElementOf<kWeights>;
    if (ScaledInputOf(job.stored.a.type) != kInput || (kWeights != DataType::None && job.stored.b.type != kWeights)) {
        return;
    }
    if (job.usesGraph) {
        WithGraphOf(job, at, [&](auto graph) {
            use(WeightKernels<CFG_DYNAMIC, ArchTag, T, Q, decltype(graph), float>{}, graph);
        });
    } else if (job.stored.c.type == DataType::F32) {
        use(WeightKernels<CFG_DYNAMIC, ArchTag, T, Q, float, float>{}, NoGraph{});
    } else {
        use(WeightKernels<CFG_DYNAMIC, ArchTag, T, Q, ElementOf<NarrowResultOf(kInput)>, float>{}, NoGraph{});
    }
}

/// Returns `use(family, graph)` for the job's family of kernels.
template <class ArchTag, class Use>
Status WithWeightKernels(const runtime::Job& job, const runtime::JobAddresses& at, const Use& use) {
    using Own = SeparatedJobTag<ArchTag>;
    Status status = RefuseTypes(Rule::WeightTypes, job.stored.a.type, job.stored.b.type);
    const auto keep = [&](auto family, const auto& graph) { status = use(family, graph); };
    if constexpr (Own::kValue.abilities.mx) {
        WithWeightKernelsOf<Own, DataType::F16>(job, at, keep);
        WithWeightKernelsOf<Own, DataType::BF16>(job, at, keep);
        WithWeightKernelsOf<Own, DataType::E4M3>(job, at, keep);
        WithWeightKernelsOf<Own, DataType::E5M2>(job, at, keep);
    } else {
        WithWeightKernelsOf<Own, DataType::F16, DataType::I8>(job, at, keep);
        WithWeightKernelsOf<Own, DataType::F16, DataType::I4>(job, at, keep);
        WithWeightKernelsOf<Own, DataType::BF16, DataType::I8>(job, at, keep);
        WithWeightKernelsOf<Own, DataType::BF16, DataType::I4>(job, at, keep);
    }
    return status;
}

/// The vector cores apply the MX scales of a B whose A has none, so those become its table.
inline Status DescribeWeightJob(GemmCall& call, const runtime::Job& job, const runtime::JobAddresses& at) {
    call = CallOf(job, at);
    call.tables = job.fusion.weights;
    call.tables.scales.address = reinterpret_cast<uint64_t>(at.weightScales);
    call.tables.zeros.address = reinterpret_cast<uint64_t>(at.weightZeros);
    if (job.stored.IsScaled() || job.stored.scalesB.type == DataType::None) {
        return {};
    }
    if (call.tables.scales.IsGiven()) {
        return {Rule::TwoScales};
    }
    call.stored.scalesB = {};
    return DescribeMxWeights(call, std::exchange(call.mx.b, {}));
}

}  // namespace detail

namespace runtime {

/// As PlanJob, with `fusion.weights` for a B of integers, or `problem.scalesB` for one of fp4. A bias is float.
template <class ArchTag = DefaultArch>
Job PlanWeightJob(const Problem& problem, const Fusion& fusion, const Chip& chip, KernelRequest request = {},
                  WeightMethod method = WeightMethod::Auto) {
    const bool isStored = problem.c.type == DataType::F32 || problem.c.type == detail::NarrowResultOf(problem.a.type);
    request.hasGraph = !fusion.SuitsFixpipe() || problem.isGated || !isStored;
    Job job{{{}, problem}, fusion, request.hasGraph};
    detail::GemmCall call;
    Status status = detail::DescribeWeightJob(call, job, {});
    status = status.rule == Rule::NullOperand ? Status{} : status;  // A plan needs no addresses.
    if (status = detail::FirstRefusal({detail::CheckJobChip<ArchTag>(chip), status}); !status) {
        return {{status}};
    }
    job = {ChooseWeightKernel(CFG_DYNAMIC, call.stored, call.tables, chip, request, method), fusion, request.hasGraph};
    job.stored = problem;
    const auto measure = [&](auto family, const auto& graph) {
        detail::MeasureWeightJob<decltype(family)>(job, call, graph, chip);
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
    detail::GemmCall call;
    const Status described = detail::DescribeWeightJob(call, job, at);
    const auto launch = [&](auto family, const auto& graph) {
        const Status status = detail::FirstRefusal({
            detail::CheckJobChip<ArchTag>(stream.chip),
            described,
            detail::CheckAddresses(job.fusion, at),
            detail::CheckOverlaps(call, job.plan, graph, detail::GmAddress(at.workspace), job.workspaceBytes),
        });
        return status ? decltype(family)::Queue(stream, call, job, graph, detail::GmAddress(at.workspace), site)
                      : status;
    };
    return detail::WithWeightKernels<ArchTag>(job, at, launch);
}

}  // namespace runtime
}  // namespace cubekit
