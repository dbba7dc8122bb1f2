#include "tools/cubekit/report.hpp"

#include <nlohmann/json.hpp>

#include <cstdio>

#include "cubekit/host/explain.hpp"

namespace cubekit::tool {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kTrialsShown = 10;

struct NamedBuffer {
    const char* key;
    const char* name;
    uint64_t BufferBytes::*bytes;
};

constexpr NamedBuffer kBuffers[] = {
    {"l1", "L1", &BufferBytes::l1},    {"l0a", "L0A", &BufferBytes::l0a},
    {"l0b", "L0B", &BufferBytes::l0b}, {"l0c", "L0C", &BufferBytes::l0c},
    {"ub", "UB", &BufferBytes::ub},    {"bias_table", "bias table", &BufferBytes::biasTable}};

Json JsonOf(const GemmCoord& coord) { return {coord.m, coord.n, coord.k}; }

Json JsonOf(const Plan& plan) {
    const Tiling& t = plan.tiling;
    return {{"template", NameOf(plan.switches.kind)},
            {"unit_flag", plan.switches.unitFlag},
            {"k_reorder", plan.switches.kReorder},
            {"atomic", plan.schedule.isAtomic},
            {"resident", plan.schedule.resident == Resident::None ? "none"
                         : plan.schedule.resident == Resident::A  ? "a"
                                                                  : "b"},
            {"prefetch", plan.schedule.prefetches},
            {"vector_stores", plan.schedule.vectorStores},
            {"cores", t.cores},
            {"single", JsonOf(t.single)},
            {"base", JsonOf(t.base)},
            {"step_m", t.stepM},
            {"step_n", t.stepN},
            {"step_ka", t.stepKa},
            {"step_kb", t.stepKb},
            {"depth_a1", t.depthA1},
            {"depth_b1", t.depthB1},
            {"db_l0a", t.dbL0A},
            {"db_l0b", t.dbL0B},
            {"db_l0c", t.dbL0C},
            {"swizzle", {t.swizzle.offset, static_cast<int>(t.swizzle.direction)}}};
}

void Print(const Json& object) { fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace)); }

std::string DescribeVerdict(const Plan& plan, const Outcome& outcome) {
    if (!outcome.verdict) {
        return outcome.ok ? "not verified (--no-verify)" : "FAILED: the kernel has errors";
    }
    const Verdict& verdict = *outcome.verdict;
    const uint64_t total = uint64_t{plan.problem.shape.m} * plan.problem.shape.n;
    const std::string scope = verdict.checked == total
                                  ? fmt::format("all {} elements", total)
                                  : fmt::format("{} sampled elements of {}", verdict.checked, total);
    if (!verdict.first) {
        return fmt::format(
            "verified: {} match the reference (largest error {:.2g}){}{}", scope, verdict.largestError,
            verdict.saturated == 0 ? "" : fmt::format("; {} overflowed i32 and saturated", verdict.saturated),
            verdict.rounded == 0 ? ""
                                 : fmt::format("; {} lost low bits, as a residual is added in float", verdict.rounded));
    }
    return fmt::format("WRONG in {} of {}; C[{}][{}] is {}, and should be {}", verdict.wrong, scope, verdict.first->row,
                       verdict.first->column, verdict.first->got, verdict.first->expected);
}

}  // namespace

void PrintPlan(const Job& job, const Chip& chip) {
    const BufferBytes use = job.buffers;
    std::vector<std::string> buffers;
    for (const NamedBuffer& buffer : kBuffers) {
        if (use.*buffer.bytes != 0) {
            buffers.push_back(fmt::format("{} {:.4g} of {} KiB", buffer.name,
                                          static_cast<double>(use.*buffer.bytes) / 1024,
                                          chip.architecture.capacity.*buffer.bytes / 1024));
        }
    }
    fmt::print("problem  {}\nchip     {}, emulated\nkernel   {}, {}\nschedule {}\ntiling   {}\nbuffers  {}\n",
               job.stored, chip.name, Describe(job), job.plan.switches, job.plan.schedule, job.plan.tiling,
               fmt::join(buffers, ", "));
    for (const std::string& reason : Explain(job, chip)) {
        fmt::print("why      {}\n", reason);
    }
    std::fflush(stdout);
}

void PrintOutcome(const Plan& plan, const Outcome& outcome, const testing::Settings& settings) {
    fmt::print("time     {:.3f} s, measured on the host ({})\nverdict  {}\n", outcome.hostSeconds,
               NameOf(settings.hostIsa), DescribeVerdict(plan, outcome));
}

void PrintModel(const Job& job, const Outcome& outcome, const Chip& chip) {
    if (!outcome.modelled) {
        return;
    }
    const Profile& profile = outcome.modelled->profile;
    std::vector<std::string> pipes;
    for (size_t i = 0; i < std::size(profile.pipes); ++i) {
        if (profile.pipes[i] != 0) {
            pipes.push_back(
                fmt::format("{} {:.0f}%", detail::emu::kColumnNames[i], 100 * profile.pipes[i] / profile.microseconds));
        }
    }
    std::vector<std::string> moved(std::size(profile.bytes));
    for (size_t i = 0; i < moved.size(); ++i) {
        moved[i] = fmt::format("{} {:.1f}", detail::emu::kLevelNames[i], static_cast<double>(profile.bytes[i]) / 1e6);
    }
    fmt::print(
        "time     {:.2f} us, modelled, with a {} L2 and {:.1f} us for the launch{}\nbusy     {}\nMB moved {}\n"
        "cube     {:.0f}% of the chip's peak; the bottleneck is {}\n",
        profile.microseconds, profile.isWarm ? "warm" : "cold", profile.launchMicroseconds,
        profile.isCalibrated ? "" : "; the model is not calibrated for this chip", fmt::join(pipes, ", "),
        fmt::join(moved, ", "), 100 * profile.cubeUtilisation, profile.BottleneckName());
    if (outcome.trials.empty()) {
        for (const std::string& advice : Advise(job, profile, chip)) {
            fmt::print("advice   {}\n", advice);
        }
        return;
    }
    fmt::print("\nThe best of {} tried, in modelled us:\n", outcome.trials.size());
    for (size_t i = 0; i < std::min(outcome.trials.size(), kTrialsShown); ++i) {
        const Trial& trial = outcome.trials[i];
        const Tiling& t = trial.job.plan.tiling;
        fmt::print("{:10.2f}  {}, base {}, steps Ka {} Kb {}, swizzle {}, {}, {}\n", trial.microseconds,
                   KernelNameOf(trial.job), t.base, t.stepKa, t.stepKb, t.swizzle, trial.job.plan.switches,
                   trial.job.plan.schedule);
    }
    fmt::print("\nconstexpr MatmulConfig config = {};\nconst GemmOptions options = {};\n", ConfigLine(job.plan),
               OptionsLine(job));
}

void PrintJson(const Job& job, const Outcome& outcome, const Chip& chip) {
    const Problem& problem = job.stored;
    Json object{{"ok", outcome.ok},
                {"host_seconds", outcome.hostSeconds},
                {"soc", chip.name},
                {"shape", JsonOf(problem.shape)},
                {"dtype", NameOf(problem.a.type)},
                {"out_dtype", NameOf(problem.c.type)},
                {"b_format", problem.b.format == Format::Nz ? "nz" : "nd"},
                {"activation", NameOf(job.fusion.activation)},
                {"kernel", KernelNameOf(job)},
                {"nd2nz", NameOf(job.Converted())},
                {"reasons", Explain(job, chip)},
                {"tiling", JsonOf(job.plan)},
                {"findings", Json::array()},
                {"verification", nullptr}};
    for (const NamedBuffer& buffer : kBuffers) {
        object["buffer_bytes"][buffer.key] = job.buffers.*buffer.bytes;
    }
    for (const testing::Finding& finding : outcome.findings) {
        object["findings"].push_back(Json::parse(ToJson(finding), nullptr, false));
    }
    if (outcome.verdict) {
        object["verification"] = {{"checked", outcome.verdict->checked},
                                  {"wrong", outcome.verdict->wrong},
                                  {"saturated", outcome.verdict->saturated},
                                  {"rounded", outcome.verdict->rounded},
                                  {"largest_error", outcome.verdict->largestError}};
    }
    object["modelled_us"] = object["pipes_us"] = nullptr;
    if (outcome.modelled) {
        object.update(Json::parse('{' + JsonMembers(outcome.modelled->profile) + '}'));
        object["advice"] = Advise(job, outcome.modelled->profile, chip);
    }
    for (size_t i = 0; i < std::min(outcome.trials.size(), kTrialsShown); ++i) {
        const Trial& trial = outcome.trials[i];
        object["ranking"].push_back({{"modelled_us", trial.microseconds},
                                     {"kernel", KernelNameOf(trial.job)},
                                     {"tiling", JsonOf(trial.job.plan)}});
    }
    if (!outcome.trials.empty()) {
        object["config"] = ConfigLine(job.plan);
        object["options"] = OptionsLine(job);
    }
    Print(object);
}

void PrintRefusal(const std::string& reason, bool json) {
    fmt::print(stderr, "cubekit: error: {}\n", reason);
    if (json) {
        Print({{"ok", false}, {"error", reason}});
    }
}

}  // namespace cubekit::tool
