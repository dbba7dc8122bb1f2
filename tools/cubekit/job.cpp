#include "tools/cubekit/job.hpp"

#include <vector>

#include "cubekit/config/get_mm_config.hpp"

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
    if (options.isTuned) {
        request.switches = options.switches;
    }
    if (options.isTuned || options.kernel != KernelName::Auto || options.schedule.isAtomic) {
        Schedule& schedule = request.schedule.emplace(options.schedule);
        schedule.split = options.kernel == KernelName::SplitK    ? KSplit::Slices
                         : options.kernel == KernelName::StreamK ? KSplit::Stream
                                                                 : KSplit::None;
        schedule.prefetches = options.isTuned ? schedule.prefetches : chip.architecture.isSeparated;
    }
    return request;
}

}  // namespace

const char* NameOf(Nd2Nz converted) {
    constexpr const char* kNames[] = {"None", "A", "B", "Both", "Auto"};
    return kNames[static_cast<uint8_t>(converted)];
}

const char* Job::Name() const {
    const KSplit split = plan.schedule.split;
    return split == KSplit::Slices      ? "splitk"
           : split == KSplit::Stream    ? "streamk"
           : Converted() != Nd2Nz::None ? "nd2nz"
                                        : "basic";
}

std::string Job::Describe() const {
    std::string text = Name();
    if (Converted() != Nd2Nz::None) {
        text += fmt::format("{} of {}", plan.schedule.split != KSplit::None ? " after nd2nz" : "",
                            Converted() == Nd2Nz::Both ? "A and B" : NameOf(Converted()));
    }
    std::vector<std::string> steps;
    if (fusion.residual != DataType::None) {
        steps.emplace_back("residual");
    }
    if (fusion.activation != Activation::None) {
        steps.emplace_back(NameOf(fusion.activation));
    }
    if (usesGraph && steps.empty()) {
        steps.emplace_back("cast");
    }
    return steps.empty() ? text
                         : fmt::format("{}, {} {}", text, fmt::join(steps, " and "),
                                       usesGraph ? "on the vector cores" : "in Fixpipe");
}

Job PlanJob(const Problem& problem, const Fusion& fusion, const Options& options, const Chip& chip) {
    const bool isPlain = fusion.residual == DataType::None &&
                         (fusion.activation == Activation::None || fusion.activation == Activation::Relu);
    const char* separatedOnly = options.kernel == KernelName::Nd2Nz                            ? "--kernel nd2nz"
                                : options.kernel == KernelName::SplitK                         ? "--kernel splitk"
                                : options.kernel == KernelName::StreamK                        ? "--kernel streamk"
                                : options.schedule.vectorStores                                ? "--vector-stores"
                                : options.nd2nz != Nd2Nz::Auto && options.nd2nz != Nd2Nz::None ? "--nd2nz"
                                : fusion.residual != DataType::None                            ? "a residual"
                                : !isPlain ? NameOf(fusion.activation)
                                           : nullptr;
    if (!chip.architecture.isSeparated && separatedOnly != nullptr) {
        throw InputError("{} needs A2 or A3, and the chip is {}", separatedOnly, chip.name);
    }
    const DataType accumulator = AccumulatorOf(problem.a.type);
    const bool suitsFixpipe = IsFloating(accumulator) ? IsFloating(problem.c.type) : problem.c.type == accumulator;
    const bool usesGraph = chip.architecture.isSeparated && !(isPlain && suitsFixpipe);
    if (usesGraph && options.schedule.vectorStores) {
        throw InputError("--vector-stores has no effect: the vector cores store this result anyway");
    }
    const KernelChoice choice = ChooseKernel(CFG_DYNAMIC, problem, chip,
                                             {RequestFor(options, chip), ConversionFor(problem, options), usesGraph});
    if (!choice.status) {
        throw InputError("{}", choice.status);
    }
    return {choice, fusion, usesGraph};
}

}  // namespace cubekit::tool
