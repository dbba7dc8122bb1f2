// Published times against modelled ones. With --fit it also fits the parameters, and fits them again without each
// study.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <future>
#include <set>
#include <string_view>
#include <vector>

#include "benchmarks/published_cases.hpp"
#include "cubekit/emu/timing/replay.hpp"

namespace cubekit::calibration {
namespace {

using detail::ChipTiming;
using detail::emu::Column;

struct Parameters {
    ChipTiming timing;
    detail::SlowChipTiming slow;
};

struct Fitted {
    const char* name;
    double& (*in)(Parameters&);
    double prior;  ///< From the documented figures. The fit is drawn to it.
};

/// One family of chips.
struct Table {
    const char* path;
    Case (*caseOf)(const Row&);
    Parameters library;
    std::vector<Fitted> fitted;
    std::set<std::string> twins;  ///< Studies that say the same, and so are also left out together.
};

#define CUBEKIT_FITTED(member, prior)                                      \
    Fitted {                                                               \
#member, [](Parameters & p) -> double& { return p.member; }, prior \
    }
Table TableOfA2() {
    return {CUBEKIT_BENCHMARKS_DIR "/published_timings.csv",
            CaseOfA2,
            {},
            {CUBEKIT_FITTED(timing.launchMicroseconds, 3), CUBEKIT_FITTED(timing.dispatchMicroseconds, 0.06),
             CUBEKIT_FITTED(timing.issue, 2.5), CUBEKIT_FITTED(timing.copyIssue, 30),
             CUBEKIT_FITTED(timing.hitLatency, 200), CUBEKIT_FITTED(timing.readRate, 170),
             CUBEKIT_FITTED(timing.hitRequest, 2), CUBEKIT_FITTED(timing.missRequest, 8),
             CUBEKIT_FITTED(timing.sameLineDelay, 0.26), CUBEKIT_FITTED(timing.smallPageWalk, 10),
             CUBEKIT_FITTED(timing.unalignedNd2NzRate, 16), CUBEKIT_FITTED(timing.hbmGigabytesPerSecond, 1490),
             CUBEKIT_FITTED(slow.launchMicroseconds, 3)},
            {"autotune_b4_basic", "autotune_mskl"}};  // One sweep, run twice, and the only data of their chip.
}

/// The priors are the vendor's figures, A2's values, or round guesses.
Table TableOf950() {
    return {CUBEKIT_BENCHMARKS_DIR "/950/published_timings.csv",
            CaseOf950,
            {detail::Ascend950Timing(), {}},
            {CUBEKIT_FITTED(timing.readLatency, 200), CUBEKIT_FITTED(timing.readRate, 151),
             CUBEKIT_FITTED(timing.hitRequest, 1),

             CUBEKIT_FITTED(timing.fixpipeRate, 116), CUBEKIT_FITTED(timing.mmadLatency, 60),
             CUBEKIT_FITTED(timing.vectorHead, 30), CUBEKIT_FITTED(timing.hbmGigabytesPerSecond, 1600),
             CUBEKIT_FITTED(timing.l2GigabytesPerSecond, 5200)},
            {"dk950_matmul_api", "dk950_basic_api", "dk950_matmul_gelu"}};  // All are 8192 cubed, in half.
}
#undef CUBEKIT_FITTED

/// The logarithm of each parameter over its prior.
using Point = std::vector<double>;

Parameters ParametersAt(const Table& table, const Point& point) {
    Parameters parameters = table.library;
    for (size_t i = 0; i < point.size(); ++i) {
        table.fitted[i].in(parameters) = table.fitted[i].prior * std::exp(point[i]);
    }
    return parameters;
}

Times Modelled(const Case& row, const Parameters& parameters) {
    const Chip& chip = *row.recording.chip;
    const bool isOfA2 = chip.architecture.npuArch == AtlasA2::kValue.npuArch;
    const ChipTiming timing = isOfA2 ? TimingOf(chip, parameters.timing, parameters.slow) : parameters.timing;
    const auto profile = detail::emu::Replay(row.recording, row.localities, timing).Run();
    const auto busy = [&](Column column) { return row.repeats * profile.PipeMicroseconds(column); };
    return {row.repeats * (profile.microseconds - profile.launchMicroseconds) +
                (row.includesLaunch ? profile.launchMicroseconds : timing.launchMicroseconds),
            busy(Column::Mac),
            busy(Column::Mte1),
            std::max(busy(Column::Mte2), row.isMatmul ? 0 : busy(Column::AivMte2)),
            busy(Column::Fixpipe),
            busy(Column::Vector)};
}

/// One published time: the logarithm of modelled over published, and its slopes, at `point`.
struct Residual {
    const Case* row;
    double weight;
    double value;
    Point slopes;
};

std::vector<Residual> Linearise(const Table& table, const std::vector<Case>& cases, const Point& point) {
    constexpr double kStep = 0.1;
    constexpr double kPipeWeight = 0.25;
    std::vector<Residual> residuals;
    for (const Case& row : cases) {
        const Times here = Modelled(row, ParametersAt(table, point));
        std::vector<Times> moved(point.size());
        const auto move = [&](size_t first) {
            for (size_t i = first; i < point.size(); i += 2) {
                Point there = point;
                there[i] += kStep;
                moved[i] = Modelled(row, ParametersAt(table, there));
            }
        };
        std::future<void> odd = std::async(std::launch::async, move, 1);
        move(0);
        odd.get();
        for (size_t time = 0; time < here.size(); ++time) {
            if (row.published[time] != 0) {
                residuals.push_back(
                    {&row, time == 0 ? 1 : kPipeWeight, std::log(here[time] / row.published[time]), {}});
                for (const Times& there : moved) {
                    residuals.back().slopes.push_back(std::log(there[time] / here[time]) / kStep);
                }
            }
        }
    }
    return residuals;
}

/// The best point of the linearised problem, by coordinate descent. A large residual counts by its size, not its
/// square.
Point Solve(std::vector<Residual> residuals, Point point, const std::set<std::string>& leftOut) {
    constexpr double kPriorWeight = 0.03;
    constexpr double kLargeResidual = 0.1;
    for (int sweep = 0; sweep < 500; ++sweep) {
        for (size_t i = 0; i < point.size(); ++i) {
            double gradient = kPriorWeight * point[i];
            double curvature = kPriorWeight;
            for (const Residual& r : residuals) {
                const double weight =
                    leftOut.count(r.row->study) != 0 ? 0 : r.weight / std::max(std::abs(r.value) / kLargeResidual, 1.0);
                gradient += weight * r.slopes[i] * r.value;
                curvature += weight * r.slopes[i] * r.slopes[i];
            }
            point[i] -= gradient / curvature;
            for (Residual& r : residuals) {
                r.value -= r.slopes[i] * gradient / curvature;
            }
        }
    }
    return point;
}

/// Prints each published time beside the modelled one, and the mean errors.
template <class ParametersFor>
void Compare(const char* title, const std::vector<Case>& cases, const ParametersFor& parametersFor) {
    fmt::print("\n{}: published us, modelled us, and the error\n", title);
    std::map<std::string, std::pair<double, int>> errors;
    for (const Case& row : cases) {
        const Times times = Modelled(row, parametersFor(row));
        const std::string kind = row.isMatmul ? "all matmuls" : "all others";
        fmt::print("{:22}", row.id);
        for (size_t i = 0; i < times.size(); ++i) {
            if (row.published[i] == 0) {
                continue;
            }
            const double error = 100 * (times[i] / row.published[i] - 1);
            fmt::print("  {} {:7.1f} {:7.1f} {:+5.1f}%", kTimeNames[i], row.published[i], times[i], error);
            for (const std::string& group :
                 i == 0 ? std::vector{row.study, kind} : std::vector{kind + ", " + kTimeNames[i]}) {
                errors[group].first += std::abs(error);
                ++errors[group].second;
            }
        }
        fmt::print("\n");
    }
    for (const auto& [group, sum] : errors) {
        fmt::print("mean error {:5.1f}% over {:2} rows of {}\n", sum.first / sum.second, sum.second, group);
    }
}

void Fit(const Table& table, const std::vector<Case>& cases) {
    Point point(table.fitted.size());
    std::vector<Residual> residuals = Linearise(table, cases, point);
    for (int round = 0; round < 4; ++round) {
        point = Solve(residuals, point, {});
        residuals = Linearise(table, cases, point);
    }
    const auto without = [&](const std::set<std::string>& studies) {
        return ParametersAt(table, Solve(residuals, point, studies));
    };
    Parameters fitted = without({});
    for (const Fitted& each : table.fitted) {
        fmt::print("{} = {:.3g}\n", each.name, each.in(fitted));
    }
    Compare("Each study, by a fit without it", cases, [&](const Case& row) { return without({row.study}); });
    const std::string title = fmt::format("The same, with {} left out together", fmt::join(table.twins, " and "));
    Compare(title.c_str(), cases, [&](const Case& row) {
        return without(table.twins.count(row.study) != 0 ? table.twins : std::set{row.study});
    });
}

}  // namespace
}  // namespace cubekit::calibration

int main(int argc, char** argv) {
    using namespace cubekit::calibration;
    const std::set<std::string_view> flags(argv + 1, argv + argc);
    if (flags.size() != flags.count("--fit") + flags.count("--950")) {
        fmt::print(stderr, "usage: cubekit_calibration [--950] [--fit]\n");
        return 2;
    }
    try {
        const Table table = flags.count("--950") != 0 ? TableOf950() : TableOfA2();
        std::vector<Case> cases;
        for (const Row& row : ReadRows(table.path)) {
            cases.push_back(table.caseOf(row));
        }
        Compare("With the library's parameters", cases, [&](const Case&) { return table.library; });
        if (flags.count("--fit") != 0) {
            Fit(table, cases);
        }
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_calibration: {}\n", error.what());
        return 1;
    }
    return 0;
}
