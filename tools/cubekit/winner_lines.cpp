#include "tools/cubekit/winner_lines.hpp"

namespace cubekit::tool {
namespace {

/// The setters that take a preset to those switches. A preset differs from a request at run time in more than the
/// template: without intrinsicsCheck, for one, it refuses long rows.
std::string SettersFor(const Switches& wanted, const MatmulConfig& preset) {
    const Switches usual = detail::SwitchesOf(preset);
    std::string setters;
#define CUBEKIT_SET_FLAG(Type, member, initial, field, setter) \
    setters += wanted.member == usual.member ? "" : wanted.member ? "." #setter "()" : "." #setter "(false)";
#define CUBEKIT_SKIP(...)
    CUBEKIT_SWITCHES(CUBEKIT_SET_FLAG, CUBEKIT_SKIP)
#undef CUBEKIT_SKIP
#undef CUBEKIT_SET_FLAG
    // It is the only other switch that a preset sets, and no flag of the tool does.
    return usual.batchMode != wanted.batchMode ? setters + ".WithBatchMode(BatchMode::NONE)" : setters;
}

}  // namespace

std::string ConfigLine(const Trial& winner) {
    if (winner.job.method == WeightMethod::SplitActivations) {
        return "CFG_DYNAMIC";
    }
    constexpr std::pair<const char*, MatmulConfigMode> kModes[] = {{"NORM", MatmulConfigMode::CONFIG_NORM},
                                                                   {"MDL", MatmulConfigMode::CONFIG_MDL},
                                                                   {"SPECIALMDL", MatmulConfigMode::CONFIG_SPECIALMDL},
                                                                   {"IBSHARE", MatmulConfigMode::CONFIG_IBSHARE}};
    const Plan& plan = winner.job.plan;
    const Tiling& t = plan.tiling;
    const auto [name, mode] = kModes[static_cast<uint8_t>(plan.switches.kind)];
    return fmt::format(
        "GetMMConfig<MatmulConfigMode::CONFIG_{}>(MatmulShapeParams{{{}, {}, {}, {}, {}, {}}})"
        ".WithSteps({}, {}, {}, {}).WithDepths({}, {}).WithSwizzle({}, SwizzleDirection::{}){}",
        name, t.single.m, t.single.n, t.single.k, t.base.m, t.base.n, t.base.k, t.stepM, t.stepN, t.stepKa, t.stepKb,
        t.depthA1, t.depthB1, t.swizzle.offset, t.swizzle.direction == SwizzleDirection::Rows ? "Rows" : "Columns",
        SettersFor(plan.switches, detail::Preset(mode)));
}

std::string OptionsLine(const Trial& winner) {
    const TunedKernel kernel = KernelOf(winner);
    if (kernel.method == WeightMethod::SplitActivations) {
        return fmt::format("{{PlanRequest{{{{{}}}}}}}", kernel.tiling.cores);
    }
    constexpr const char* kSplits[] = {"None", "Slices", "Stream"};
    constexpr const char* kResidents[] = {"None", "A", "B"};
    const Schedule& s = kernel.schedule;
    return fmt::format(
        "{{PlanRequest{{{{{}}}, {{}}, false, Schedule{{KSplit::{}, {}, Resident::{}, {}, {}}}{}}}, Nd2Nz::{}}}",
        kernel.tiling.cores, kSplits[static_cast<uint8_t>(s.split)], s.isAtomic,
        kResidents[static_cast<uint8_t>(s.resident)], s.prefetches, s.vectorStores,
        kernel.method == WeightMethod::Dequantise ? fmt::format(", /*team=*/{}", kernel.team) : "",
        NameOf(kernel.converted));
}

std::vector<std::string> MemberLines(const Trial& winner) {
    const Job& job = winner.job;
    std::vector<std::string> lines;
    if (const Groups& groups = job.stored.groups; groups.HasSizes()) {
        lines.push_back(
            fmt::format("options.groups = GroupedAlong{}(sizes).groups;", groups.kind == Grouping::AlongM ? 'M' : 'K'));
    }
    if (HasQuantisedWeights(job.stored)) {
        lines.push_back(fmt::format("options.weightMethod = WeightMethod::{};",
                                    job.method == WeightMethod::Dequantise ? "Dequantise" : "SplitActivations"));
    }
    if (const ScaleSpans spans = job.plan.tiling.scaleSpans; job.plan.problem.IsScaled()) {
        lines.push_back(fmt::format("options.request.tiling.scaleSpans = {{{}, {}, {}, {}}};", spans.ka, spans.kb,
                                    spans.m, spans.n));
    }
    return lines;
}

}  // namespace cubekit::tool
