#include "tools/cubekit/report.hpp"

#include <cstdio>
#include <sstream>
#include <utility>

#include "cubekit/emu/timing/profile_text.hpp"
#include "tools/cubekit/json_report.hpp"

namespace cubekit::tool {
namespace {

std::string DescribeVerdict(const Outcome& outcome, char result) {
    if (!outcome.verdict) {
        return outcome.ok ? "not verified (--no-verify)" : "FAILED: the kernel has errors";
    }
    const Verdict& verdict = *outcome.verdict;
    const uint64_t total = verdict.total;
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
    return fmt::format("WRONG in {} of {}; {}[{}] is {}, and should be {}", verdict.wrong, scope, result,
                       fmt::join(verdict.first->index, "]["), verdict.first->got, verdict.first->expected);
}

const char* DescribeL2(testing::L2State state) {
    constexpr const char* kTexts[] = {"an empty L2", "a warm L2", "a cold L2", "L2 as the profiler leaves it"};
    return kTexts[static_cast<uint8_t>(state)];
}

}  // namespace

void PrintOutcome(const Outcome& outcome, char result, const testing::Settings& settings) {
    fmt::print("time     {:.3f} s, measured on the host ({})\nverdict  {}\n", outcome.hostSeconds,
               NameOf(settings.hostIsa), DescribeVerdict(outcome, result));
}

void PrintProfile(const Profile& profile) {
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
        "time     {:.2f} us, modelled, with {} and {:.1f} us for the launch{}\nbusy     {}\nMB moved {}\n"
        "cube     {:.0f}% of the chip's peak; the bottleneck is {}\n",
        profile.microseconds, DescribeL2(profile.l2), profile.launchMicroseconds,
        profile.isCalibrated ? "" : "; the model is not calibrated for this chip", fmt::join(pipes, ", "),
        fmt::join(moved, ", "), 100 * profile.cubeUtilisation, profile.BottleneckName());
    PrintLineTable(profile, 6);
}

void PrintLineTable(const Profile& profile, size_t mostLines) {
    std::istringstream table(detail::emu::LineTable(profile, mostLines));
    const char* label = "lines";
    for (std::string row; std::getline(table, row);) {
        fmt::print("{:8} {}\n", std::exchange(label, ""), row);
    }
}

void PrintLines(const char* label, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
        fmt::print("{:8} {}\n", label, line);
    }
}

Json ReportOf(const Outcome& outcome, const Chip& chip, const Json& description) {
    Json object{{"ok", outcome.ok}, {"host_seconds", outcome.hostSeconds}, {"soc", chip.name}};
    object.update(description);
    object["findings"] = Json::array();
    object["verification"] = nullptr;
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
        object.update(Json::parse('{' + detail::emu::JsonMembers(outcome.modelled->profile) + '}'));
    }
    return object;
}

void Print(const Json& object) { fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace)); }

void PrintRefusal(const std::string& reason, bool json) {
    fmt::print(stderr, "cubekit: error: {}\n", reason);
    if (json) {
        Print({{"ok", false}, {"error", reason}});
    }
}

}  // namespace cubekit::tool
