#include "tools/cubekit/job.hpp"

#include <vector>

#include "cubekit/runtime/dispatch.hpp"
#include "tools/cubekit/kernels_950.hpp"
#include "tools/cubekit/weight_job.hpp"

namespace cubekit::tool {
namespace {

/// Under --kernel nd2nz: the operands whose rows a cube core converts slowly; or both, if neither's are.
Nd2Nz ConversionFor(const Problem& problem, const Options& options) {
    if (options.kernel == KernelName::Nd2Nz && options.nd2nz == Nd2Nz::None) {
        throw InputError("--kernel nd2nz converts an operand, and --nd2nz is none");
    }
    if (options.nd2nz == Nd2Nz::B && problem.b.format != Format::Nd) {
        throw InputError("--nd2nz b has nothing to convert: B is NZ already");
    }
    if (options.nd2nz != Nd2Nz::Auto || options.kernel == KernelName::Auto) {
        return options.nd2nz;
    }
    const bool isSlowA = detail::HasSlowRows(detail::Side::A, problem);
    const bool isSlowB = detail::HasSlowRows(detail::Side::B, problem);
    return options.kernel != KernelName::Nd2Nz ? Nd2Nz::None
           : isSlowA == isSlowB                ? Nd2Nz::Both
           : isSlowA                           ? Nd2Nz::A
                                               : Nd2Nz::B;
}

PlanRequest RequestFor(const Options& options, const Chip& chip) {
    PlanRequest request{options.tiling};
    request.team = options.weights.team;
    if (options.isTuned) {
        request.switches = options.switches;
    }
    if (options.isTuned || options.kernel != KernelName::Auto || options.schedule.isAtomic) {
        Schedule& schedule = request.schedule.emplace(options.schedule);
        schedule.split = options.kernel == KernelName::SplitK    ? KSplit::Slices
                         : options.kernel == KernelName::StreamK ? KSplit::Stream
                                                                 : KSplit::None;
        schedule.prefetches = options.isTuned ? schedule.prefetches : chip.architecture.abilities.nd2nz;
    }
    return request;
}

/// What is fused with the product, in order.
std::vector<std::string> StepsOf(const Problem& problem, const Fusion& fusion) {
    std::vector<std::string> steps;
    const auto addIf = [&](bool isThere, const std::string& step) {
        if (isThere) {
            steps.push_back(step);
        }
    };
    const std::string activation = NameOf(fusion.activation);
    const bool hasResidual = fusion.residual != DataType::None;
    addIf(fusion.rowScales.IsGiven(), "row scales");
    addIf(fusion.columnScales.IsGiven(), "column scales");
    addIf(fusion.offsets.IsGiven(), "bias");
    addIf(problem.isGated, fusion.activation == Activation::Silu ? "SwiGLU" : "a gate with activation " + activation);
    addIf(hasResidual, "residual");
    addIf(!problem.isGated && fusion.activation != Activation::None, activation);
    return steps;
}

/// Something in the request that only vector cores apart from the cube cores can do, or null.
const char* NeedOfVectorCores(const Problem& problem, const Fusion& fusion, const Options& options) {
    const std::pair<bool, const char*> needs[] = {
        {options.kernel == KernelName::Nd2Nz, "--kernel nd2nz"},
        {options.kernel == KernelName::SplitK, "--kernel splitk"},
        {options.kernel == KernelName::StreamK, "--kernel streamk"},
        {options.schedule.vectorStores, "--vector-stores"},
        {options.nd2nz != Nd2Nz::Auto && options.nd2nz != Nd2Nz::None, "--nd2nz"},
        {HasQuantisedWeights(problem), "a quantised B"},
        {problem.isGated, "a gate"},
        {fusion.IsScaled(), "scaling"},
        {fusion.residual != DataType::None, "a residual"},
        {!fusion.SuitsFixpipe(), NameOf(fusion.activation)}};
    for (const auto& [isNeeded, name] : needs) {
        if (isNeeded) {
            return name;
        }
    }
    return nullptr;
}

/// The library's rules refuse these too, but cannot name the flags.
void RefuseWhatWeightsLack(const Options& options) {
    if (options.kernel == KernelName::Nd2Nz || (options.nd2nz != Nd2Nz::Auto && options.nd2nz != Nd2Nz::None)) {
        throw InputError("{} does not apply to quantised weights, which are never converted as a whole",
                         options.kernel == KernelName::Nd2Nz ? "--kernel nd2nz" : "--nd2nz");
    }
    const bool isFixed = options.isTuned || options.kernel != KernelName::Auto || options.tiling.swizzle.offset != 0;
    if (options.weights.method == WeightMethod::SplitActivations && isFixed) {
        throw InputError(
            "--weight-method split-activations chooses its own kernel and tiling; of their flags, it takes only "
            "--cores");
    }
}

Job PlanRequested(const Problem& problem, const Fusion& fusion, const Chip& chip, const KernelRequest& request,
                  WeightMethod method) {
    return IsA950(chip)                   ? PlanOn950(problem, fusion, chip, request, method)
           : HasQuantisedWeights(problem) ? PlanWithWeights(problem, fusion, chip, request, method)
                                          : runtime::PlanJob(problem, fusion, chip, request);
}

/// The table's kernel in place of the job that the request gave, under the same rules as in Gemm.
Job WithTable(Job job, const TuningTable& table, const Chip& chip, KernelRequest request, WeightMethod method) {
    request.hasGraph = job.usesGraph;
    job.table = detail::Consult(table, CFG_DYNAMIC, job.stored, job.fusion.weights, request, method);
    if (job.table.use != TableUse::Used) {
        return job;
    }
    Job tuned = PlanRequested(job.stored, job.fusion, chip, request, method);
    tuned.table = job.table;
    job.table = {TableUse::Refused, job.table.entry, tuned.status};
    return tuned.status ? tuned : job;
}

}  // namespace

const char* NameOf(Nd2Nz converted) {
    constexpr const char* kNames[] = {"None", "A", "B", "Both", "Auto"};
    return kNames[static_cast<uint8_t>(converted)];
}

const char* KernelNameOf(const Job& job) {
    const KSplit split = job.plan.schedule.split;
    return split == KSplit::Slices          ? "splitk"
           : split == KSplit::Stream        ? "streamk"
           : job.Converted() != Nd2Nz::None ? "nd2nz"
                                            : "basic";
}

std::string Describe(const Job& job) {
    std::string text = KernelNameOf(job);
    if (job.Converted() != Nd2Nz::None) {
        text += fmt::format("{} of {}", job.plan.schedule.split != KSplit::None ? " after nd2nz" : "",
                            job.Converted() == Nd2Nz::Both ? "A and B" : NameOf(job.Converted()));
    }
    std::vector<std::string> steps = StepsOf(job.stored, job.fusion);
    if (job.usesGraph && steps.empty()) {
        steps.emplace_back("cast");
    }
    return steps.empty() ? text
                         : fmt::format("{}, {} {}", text, fmt::join(steps, " and "),
                                       job.usesGraph ? "on the vector cores" : "in Fixpipe");
}

std::string IdentityOf(const Job& job) { return fmt::format("{}; team {}", job.plan, job.team); }

Options Pinned(const Job& job, Options options) {
    if (HasQuantisedWeights(job.stored)) {
        options.weights.method = job.method;
    }
    if (job.method == WeightMethod::SplitActivations) {
        return options;
    }
    const Plan& plan = job.plan;
    options.isTuned = true;
    options.kernel = plan.schedule.split == KSplit::None     ? KernelName::Basic
                     : plan.schedule.split == KSplit::Slices ? KernelName::SplitK
                                                             : KernelName::StreamK;
    options.nd2nz = job.Converted();
    options.switches = plan.switches;
    options.schedule = plan.schedule;
    options.tiling.base = plan.tiling.base;
    options.tiling.single.k = plan.schedule.split == KSplit::Slices ? plan.tiling.single.k : options.tiling.single.k;
    options.tiling.stepKa = plan.tiling.stepKa;
    options.tiling.stepKb = plan.tiling.stepKb;
    options.tiling.swizzle = plan.tiling.swizzle;
    return options;
}

bool MayWrap(const Job& job) {
    const bool addsFloats =
        job.method == WeightMethod::SplitActivations;  // Its terms are scaled before they are added.
    return job.plan.schedule.split != KSplit::None && !addsFloats && !detail::MaySplit(job.plan.problem);
}

Job PlanJob(const Problem& problem, const Fusion& fusion, const Options& options, const Chip& chip) {
    const char* separatedOnly = NeedOfVectorCores(problem, fusion, options);
    if (!chip.architecture.abilities.mixedKernels && separatedOnly != nullptr) {
        throw InputError("{} needs A2 or A3, or a 950, and the chip is {}", separatedOnly, chip.name);
    }
    if (HasQuantisedWeights(problem)) {
        RefuseWhatWeightsLack(options);
    }
    const KernelRequest request{RequestFor(options, chip), ConversionFor(problem, options)};
    const Job job = PlanRequested(problem, fusion, chip, request, options.weights.method);
    if (job.usesGraph && options.schedule.vectorStores) {
        throw InputError("--vector-stores has no effect: the vector cores store this result anyway");
    }
    if (!job.status) {
        throw InputError("{}", job.status);
    }
    return options.table ? WithTable(job, *options.table, chip, request, options.weights.method) : job;
}

std::optional<Job> PlanAlternative(const Problem& problem, const Fusion& fusion, const Options& options,
                                   const Options& given, const Chip& chip) {
    try {
        const Job job = PlanJob(problem, fusion, options, chip);
        const bool isSplitAskedFor = given.kernel == KernelName::SplitK || given.kernel == KernelName::StreamK;
        return MayWrap(job) && !isSplitAskedFor ? std::nullopt : std::optional(job);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

Status RunJob(const Device& device, const Job& job, const Operands& operands) {
    const Stream stream = device.GetStream();
    const Status status = IsA950(stream.chip)               ? QueueOn950(stream, job, operands.Addresses())
                          : HasQuantisedWeights(job.stored) ? QueueWithWeights(stream, job, operands.Addresses())
                                                            : runtime::QueueJob(stream, job, operands.Addresses());
    return status ? Synchronize(stream) : status;
}

}  // namespace cubekit::tool
