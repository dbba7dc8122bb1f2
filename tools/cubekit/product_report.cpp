#include "tools/cubekit/product_report.hpp"

#include <cstdio>

#include "cubekit/host/explain.hpp"
#include "tools/cubekit/json_report.hpp"
#include "tools/cubekit/table_files.hpp"
#include "tools/cubekit/winner_lines.hpp"

namespace cubekit::tool {
namespace {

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

/// Null unless B is quantised.
Json MethodOf(const Job& job) { return HasQuantisedWeights(job.stored) ? Json(NameOf(job.method)) : Json(); }

std::string DescribeWeights(const Job& job) {
    const WeightScales& weights = job.fusion.weights;
    if (!HasIntegerWeights(job.stored)) {
        return fmt::format("MX scales; A has {}", HasMxScales(detail::Side::A, job.stored) ? "them too" : "none");
    }
    const std::string each = weights.groupSize != 0        ? fmt::format("for each group of {}", weights.groupSize)
                             : weights.scales.IsOneValue() ? "for the whole of B"
                                                           : "for each column";
    return fmt::format("{} scales{} {}; the method is {}", NameOf(weights.scales.type),
                       weights.zeros.IsGiven() ? " and zero points" : "", each, NameOf(job.method));
}

/// A table has a line of its own.
std::vector<std::string> ReasonsFor(KernelChoice choice, const Chip& chip) {
    choice.table = {};
    return Explain(choice, chip);
}

/// How a listed product of that shape differs, since a forgotten flag is the usual reason for a miss.
std::string NearMissOf(const Job& job, const TuningTable& table) {
    const TunedProduct product =
        detail::TunedProductOf(job.stored, job.fusion.weights, job.usesGraph).value_or(TunedProduct{});
    std::string nearest;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < table.Entries().size(); ++i) {
        const TunedProduct& listed = table.Entries()[i].product;
        if (ToString(listed.shape) != ToString(job.stored.shape)) {
            continue;
        }
        if (const std::vector<std::string> keys = KeysThatDiffer(listed, product); keys.size() < fewest) {
            fewest = keys.size();
            nearest = fmt::format("; entry {} has this shape, but with {}", i + 1, fmt::join(keys, ", "));
        }
    }
    return nearest;
}

std::string DescribeTableUse(const Job& job, const Options& options) {
    const TuningTable& table = *options.table;
    if (job.table.use != TableUse::Used) {
        return ToString(job.table) + (job.table.use == TableUse::NotListed ? NearMissOf(job, table) : "");
    }
    const TuningEntry& entry = table.Entries()[job.table.entry];
    return fmt::format("entry {}{} of {}, which was tuned to {:.2f} us{}", job.table.entry + 1,
                       entry.name.empty() ? "" : " (" + entry.name + ')', options.tablePath, entry.microseconds,
                       table.timedWith.empty() ? "" : " with " + table.timedWith);
}

Json JsonOfTableUse(const Job& job, const TuningTable& table) {
    constexpr const char* kUses[] = {"none", "used", "not-listed", "overridden", "refused"};
    const bool isListed = job.table.use != TableUse::NotListed;
    const TuningEntry* entry = isListed ? &table.Entries()[job.table.entry] : nullptr;
    return {{"use", kUses[static_cast<uint8_t>(job.table.use)]},
            {"entry", isListed ? Json(job.table.entry + 1) : Json()},
            {"name", isListed ? Json(entry->name) : Json()},
            {"tuned_us", isListed ? Json(entry->microseconds) : Json()},
            {"reason", ToString(job.table) + (isListed ? "" : NearMissOf(job, table))}};
}

Json DescriptionOf(const Job& job, const Chip& chip) {
    constexpr const char* kGroupings[] = {"none", "batch", "m", "k"};
    const Problem& problem = job.stored;
    Json object{{"shape", JsonOf(problem.shape)},
                {"dtype", NameOf(problem.a.type)},
                {"b_dtype", NameOf(problem.b.type)},
                {"out_dtype", NameOf(problem.c.type)},
                {"b_format", problem.b.format == Format::Nz ? "nz" : "nd"},
                {"activation", NameOf(job.fusion.activation)},
                {"gated", problem.isGated},
                {"row_scales", job.fusion.rowScales.IsGiven()},
                {"column_scales", job.fusion.columnScales.IsGiven()},
                {"grouping", kGroupings[static_cast<uint8_t>(problem.groups.kind)]},
                {"products", problem.groups.count},
                {"group_size", job.fusion.weights.groupSize},
                {"zeros", job.fusion.weights.zeros.IsGiven()},
                {"weight_method", MethodOf(job)},
                {"mx", HasMxScales(detail::Side::B, problem)},
                {"kernel", KernelNameOf(job)},
                {"nd2nz", NameOf(job.Converted())},
                {"team", job.team},
                {"reasons", ReasonsFor(job, chip)},
                {"tiling", JsonOf(job.plan)}};
    for (const NamedBuffer& buffer : kBuffers) {
        object["buffer_bytes"][buffer.key] = job.buffers.*buffer.bytes;
    }
    return object;
}

}  // namespace

void PrintPlan(const Job& job, const Options& options, const Chip& chip) {
    const BufferBytes use = job.buffers;
    std::vector<std::string> buffers;
    for (const NamedBuffer& buffer : kBuffers) {
        if (use.*buffer.bytes != 0) {
            buffers.push_back(fmt::format("{} {:.4g} of {} KiB", buffer.name,
                                          static_cast<double>(use.*buffer.bytes) / 1024,
                                          chip.architecture.capacity.*buffer.bytes / 1024));
        }
    }
    fmt::print("problem  {}\n", job.stored);
    if (HasQuantisedWeights(job.stored)) {
        fmt::print("weights  {}\n", DescribeWeights(job));
    }
    fmt::print("chip     {}, emulated\nkernel   {}, {}\nschedule {}\ntiling   {}\nbuffers  {}\n", chip.name,
               Describe(job), job.plan.switches, job.plan.schedule, job.plan.tiling, fmt::join(buffers, ", "));
    if (options.table) {
        fmt::print("table    {}\n", DescribeTableUse(job, options));
    }
    PrintLines("why", ReasonsFor(job, chip));
    std::fflush(stdout);
}

void PrintModel(const Outcome& outcome, const Advice& advice, const std::vector<Trial>& trials) {
    if (!outcome.modelled) {
        return;
    }
    PrintProfile(outcome.modelled->profile);
    if (trials.empty()) {
        PrintAdvice(advice);
        return;
    }
    const Job& job = trials[0].job;
    fmt::print("\nThe best of {} tried, in modelled us:\n", trials.size());
    for (size_t i = 0; i < std::min(trials.size(), kTrialsShown); ++i) {
        const Trial& trial = trials[i];
        const Tiling& t = trial.job.plan.tiling;
        const std::string method =
            HasQuantisedWeights(job.stored) ? fmt::format("{} on {} cores, ", NameOf(trial.job.method), t.cores) : "";
        fmt::print("{:10.2f}  {}{}, base {}, steps Ka {} Kb {}, swizzle {}, {}, {}\n", trial.microseconds, method,
                   KernelNameOf(trial.job), t.base, t.stepKa, t.stepKb, t.swizzle, trial.job.plan.switches,
                   trial.job.plan.schedule);
    }
    fmt::print("\nconstexpr MatmulConfig config = {};\n", ConfigLine(trials[0]));
    const std::vector<std::string> members = MemberLines(trials[0]);
    fmt::print("{}GemmOptions options = {};\n", members.empty() ? "const " : "", OptionsLine(trials[0]));
    for (const std::string& member : members) {
        fmt::print("{}\n", member);
    }
}

void PrintJson(const Job& job, const Outcome& outcome, const Advice& advice, const std::vector<Trial>& trials,
               const Options& options, const Chip& chip) {
    Json object = ReportOf(outcome, chip, DescriptionOf(job, chip));
    if (outcome.modelled) {
        object.update(JsonOf(advice));
    }
    object["table"] = options.table ? JsonOfTableUse(job, *options.table) : Json();
    for (size_t i = 0; i < std::min(trials.size(), kTrialsShown); ++i) {
        const Trial& trial = trials[i];
        object["ranking"].push_back({{"modelled_us", trial.microseconds},
                                     {"kernel", KernelNameOf(trial.job)},
                                     {"weight_method", MethodOf(trial.job)},
                                     {"tiling", JsonOf(trial.job.plan)}});
    }
    if (!trials.empty()) {
        object["config"] = ConfigLine(trials[0]);
        object["options"] = OptionsLine(trials[0]);
        object["statements"] = MemberLines(trials[0]);
    }
    Print(object);
}

}  // namespace cubekit::tool
