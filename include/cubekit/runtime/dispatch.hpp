// Plans and queues jobs. A file that includes it compiles a few kernels for each input type, so let one file do so.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/host/weight_call.hpp"
#include "cubekit/runtime/job_graph.hpp"

namespace cubekit {
namespace detail {

/// The kernels for inputs of one type. Those for a small float serve every format of its width, and their pairs.
template <class ArchTag, DataType kInput, bool kIsMx>
struct JobKernels {
    using In = ElementOf<kInput>;
    using Sum = AccumulatorType<In>;
    using Exact = typename KernelsFor<CFG_DYNAMIC, ArchTag, In, In, kIsMx>::TypeA;
    using Type = std::conditional_t<IsSmallFloat(kInput), OfAnyFormat<Exact>, Exact>;

    template <class C>
    using Storing = std::conditional_t<ArchTag::kValue.abilities.mixedKernels,
                                       DefaultMixedMatmul<CFG_DYNAMIC, Type, Type, C, Sum, ArchTag>,
                                       DefaultMatmul<CFG_DYNAMIC, Type, Type, C, Sum, ArchTag>>;

    template <class Graph>
    using Visiting = VisitorMatmul<CFG_DYNAMIC, Type, Type, Graph, Sum, kUsualRingTiles, ArchTag>;

    static bool Serve(const Problem& planned, const Chip& chip) {
        return chip.architecture.npuArch == ArchTag::kValue.npuArch && planned.IsScaled() == kIsMx &&
               TypeTakenFor<Type>(planned.a.type) == planned.a.type;
    }
};

/// Calls `use(kernel, graph)` with a null pointer to the job's kernel, if it has these inputs and this architecture.
template <class ArchTag, DataType kInput, bool kIsMx = false, class Use>
void WithKernelOf(const runtime::Job& job, const runtime::JobAddresses& at, const Chip& chip, const Use& use) {
    using Kernels = JobKernels<ArchTag, kInput, kIsMx>;
    const auto storing = [&](auto out) {
        if constexpr (CubeStores(kInput, kDataTypeOf<decltype(out)>, DataType::None, ArchTag::kValue)) {
            if (!job.usesGraph && job.stored.c.type == kDataTypeOf<decltype(out)>) {
                use(static_cast<typename Kernels::template Storing<decltype(out)>*>(nullptr), NoGraph{});
            }
        }
    };
    if (!Kernels::Serve(job.plan.problem, chip)) {
        return;
    }
    storing(typename Kernels::Sum{});
    storing(half{});
    storing(bfloat16_t{});
    if constexpr (ArchTag::kValue.abilities.mixedKernels) {
        WithGraphOf(job, at, [&](auto graph) {
            use(static_cast<typename Kernels::template Visiting<decltype(graph)>*>(nullptr), graph);
        });
    }
}

/// The kernels that a program holds once it plans or queues with that tag. Returns what `use` returns.
template <class ArchTag, class Use>
Status WithKernel(const runtime::Job& job, const runtime::JobAddresses& at, const Chip& chip, const Use& use) {
    using Own = SeparatedJobTag<ArchTag>;
    Status status = RefuseTypes(Rule::OutputType, job.stored.a.type, job.stored.c.type);
    const auto keep = [&](auto* kernel, const auto& graph) { status = use(kernel, graph); };
    WithKernelOf<Own, DataType::F16>(job, at, chip, keep);
    WithKernelOf<Own, DataType::BF16>(job, at, chip, keep);
    WithKernelOf<Own, DataType::F32>(job, at, chip, keep);
    WithKernelOf<Own, DataType::I8>(job, at, chip, keep);
    if constexpr (Own::kValue.abilities.mx) {
        WithKernelOf<Own, DataType::E4M3>(job, at, chip, keep);
        WithKernelOf<Own, DataType::E4M3, true>(job, at, chip, keep);
        WithKernelOf<Own, DataType::E2M1, true>(job, at, chip, keep);
    } else {
        WithKernelOf<Own, DataType::I4>(job, at, chip, keep);
        WithKernelOf<Atlas310P, DataType::F16>(job, at, chip, keep);
    }
    return status;
}

/// Returns `use(family, graph)` for a job of int4 whose B is widened panel by panel, on a chip that multiplies no int4.
template <class ArchTag, class Use>
Status WithStreamedInt4(const runtime::Job& job, const runtime::JobAddresses& at, const Use& use) {
    Status status{Rule::WeightMethod, {}, Field::weightMethod};
    if constexpr (WidensBoth(DataType::I4, DataType::I4, ArchTag::kValue)) {
        if (!job.usesGraph) {
            return use(WeightKernels<CFG_DYNAMIC, ArchTag, int8_t, void, int32_t, int32_t>{}, NoGraph{});
        }
        WithGraphOf(job, at, [&](auto graph) {
            status = use(WeightKernels<CFG_DYNAMIC, ArchTag, int8_t, void, decltype(graph), int32_t>{}, graph);
        });
    }
    return status;
}

/// What a vector core's UB holds beside what the plan itself needs there.
template <class Kernel>
uint64_t VectorUbBytes(const runtime::Job& job) {
    using ArchTag = typename Kernel::ArchTag;
    uint64_t visiting = job.usesGraph || UsesVectorCores(job.plan.schedule) ? Kernel::kUbBudget.bytes : 0;
    if constexpr (ArchTag::kValue.abilities.groupPaths) {
        const bool getsTiles = job.usesGraph || job.plan.schedule.vectorStores;
        visiting += getsTiles ? ProductUbBytes<float, ArchTag>(CFG_DYNAMIC, kUsualRingTiles) : 0;
    }
    return Max(visiting, job.Converted() != Nd2Nz::None ? Nd2NzConverter::kUbBytes : 0);
}

}  // namespace detail

namespace runtime {

/// The fusion and the types settle `request.hasGraph`. With the tag of A2 or of the 310P, it serves both.
template <class ArchTag = DefaultArch>
Job PlanJob(const Problem& problem, const Fusion& fusion, const Chip& chip, KernelRequest request = {}) {
    const Architecture& architecture = chip.architecture;
    const bool hasVectorCores = architecture.abilities.mixedKernels;
    if (const Status status = detail::CheckJobChip<ArchTag>(chip); !status) {
        return {{status}};
    }
    if (fusion.weights.HasScales() || fusion.weights.HasZeros()) {  // They are for PlanWeightJob.
        return {{{Rule::StrayWeightScale, {}, Field::b}}};
    }
    const bool suitsFixpipe = fusion.SuitsFixpipe() && !problem.isGated;
    if (!hasVectorCores && !suitsFixpipe) {
        return {{{Rule::NeedsVectorCores, {}, Field::c}}};
    }
    const bool isWidened = detail::WidensBoth(problem.a.type, problem.b.type, architecture);
    const bool cubeStores =
        detail::CubeStores(isWidened ? DataType::I8 : problem.a.type, problem.c.type, DataType::None, architecture);
    request.hasGraph = !suitsFixpipe || (!cubeStores && hasVectorCores);
    if (isWidened) {  // As Gemm does, it widens all of B first only for a request that streaming cannot serve.
        Job job{detail::ChooseForWeights(CFG_DYNAMIC, problem, {}, DataType::I8, chip, request,
                                         WeightMethod::Dequantise, nullptr),
                fusion, request.hasGraph};
        const auto measure = [&](auto family, const auto& graph) {
            detail::MeasureWeightJob<decltype(family)>(job, detail::CallOf(job, {}), graph, chip);
            return Status{};
        };
        if (job.status && detail::WithStreamedInt4<ArchTag>(job, {}, measure)) {
            return job;
        }
    }
    Job job{ChooseKernel(CFG_DYNAMIC, problem, chip, request), fusion, request.hasGraph};
    const auto measure = [&](auto* kernel, const auto& graph) {
        using Kernel = std::remove_pointer_t<decltype(kernel)>;
        job.workspaceBytes = detail::WorkspaceBytes<Kernel>(problem, job.plan, graph);
        job.buffers = BufferUse(job.plan, architecture);
        if constexpr (Kernel::kKernelType != KernelType::AiCore) {
            job.buffers.ub += detail::VectorUbBytes<Kernel>(job);
        }
        return Status{};
    };
    job.status = job.status ? detail::WithKernel<ArchTag>(job, {}, chip, measure) : job.status;
    return job;
}

template <class ArchTag = DefaultArch>
Status QueueJob(const Stream& stream, const Job& job, const JobAddresses& at, CallSite site = CallSite::Here()) {
    if (const Status status =
            detail::FirstRefusal({detail::CheckJobChip<ArchTag>(stream.chip), detail::CheckAddresses(job.fusion, at)});
        !status) {
        return status;
    }
    const detail::GemmCall call = detail::CallOf(job, at);
    const auto launch = [&](auto* kernel, const auto& graph) {
        const Status status =
            detail::CheckOverlaps(call, job.plan, graph, detail::GmAddress(at.workspace), job.workspaceBytes);
        return status ? detail::LaunchCall<std::remove_pointer_t<decltype(kernel)>>(
                            stream, call, job.plan, graph, detail::GmAddress(at.workspace), site)
                      : status;
    };
    const auto launchStreaming = [&](auto family, const auto& graph) {
        const Status status =
            detail::CheckOverlaps(call, job.plan, graph, detail::GmAddress(at.workspace), job.workspaceBytes);
        return status ? decltype(family)::Queue(stream, call, job, graph, detail::GmAddress(at.workspace), site)
                      : status;
    };
    if (!job.status) {
        return job.status;
    }
    return job.method == WeightMethod::Dequantise ? detail::WithStreamedInt4<ArchTag>(job, at, launchStreaming)
                                                  : detail::WithKernel<ArchTag>(job, at, stream.chip, launch);
}

}  // namespace runtime
}  // namespace cubekit
