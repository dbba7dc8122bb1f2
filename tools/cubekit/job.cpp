#include "tools/cubekit/job.hpp"

#include <vector>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/kernel/nd2nz_prologue.hpp"
#include "cubekit/tiler/tiler.hpp"

namespace cubekit::tool {
namespace {

/// The operands whose rows a cube core converts slowly; or both, if neither's are.
Problem WithSlowInputsInNz(const Problem& problem) {
    const bool isSlowA = HasSlowRows(detail::Side::A, problem);
    const bool isSlowB = HasSlowRows(detail::Side::B, problem);
    return WithNzInputs(problem, isSlowA || !isSlowB, isSlowB || !isSlowA);
}

}  // namespace

bool HasSlowRows(detail::Side side, const Problem& problem) {
    constexpr uint64_t kFastRowBytes = 256;
    const Storage& operand = side == detail::Side::A ? problem.a : problem.b;
    const uint32_t outer = side == detail::Side::A ? problem.shape.m : problem.shape.n;
    const bool rowsLieAlongK = (side == detail::Side::A) != operand.transposed;
    const uint64_t rowBytes = BytesOf(operand.type, rowsLieAlongK ? problem.shape.k : outer);
    const bool isReadAsOneRun = rowBytes < kFastRowBytes && rowBytes % kBlockBytes == 0;
    return operand.format == Format::Nd && rowBytes % kFastRowBytes != 0 && !isReadAsOneRun;
}

const char* Job::Converted() const {
    const bool convertsA = problem.a.format != plan.problem.a.format;
    const bool convertsB = problem.b.format != plan.problem.b.format;
    return convertsA && convertsB ? "Both" : convertsA ? "A" : convertsB ? "B" : "None";
}

std::string Job::Describe() const {
    std::string text = KernelName();
    if (hasPrologue) {
        text += std::string(" of ") + (std::string(Converted()) == "Both" ? "A and B" : Converted());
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
    const bool hasPrologue = options.kernel == KernelChoice::Nd2Nz;
    if (!chip.architecture.isSeparated && (hasPrologue || !isPlain)) {
        throw InputError("{} needs A2 or A3, and the chip is {}",
                         hasPrologue                         ? "--kernel nd2nz"
                         : fusion.residual != DataType::None ? "a residual"
                                                             : NameOf(fusion.activation),
                         chip.name);
    }
    const DataType accumulator = AccumulatorOf(problem.a.type);
    const bool suitsFixpipe = IsFloating(accumulator) ? IsFloating(problem.c.type) : problem.c.type == accumulator;
    const bool usesGraph = chip.architecture.isSeparated && !(isPlain && suitsFixpipe);
    Problem planned = hasPrologue ? WithSlowInputsInNz(problem) : problem;
    planned.c.type = usesGraph ? accumulator : problem.c.type;
    const Planned result = MakePlan(CFG_DYNAMIC, planned, chip, {options.tiling, options.switches});
    Problem stored = problem;
    stored.c = planned.c;
    if (const Status status =
            result.status ? detail::ValidateProblem(stored, options.switches, chip.architecture) : result.status;
        !status) {
        throw InputError("{}", status);
    }
    return {problem, fusion, usesGraph, hasPrologue, result.plan};
}

}  // namespace cubekit::tool
