// Published times against modelled ones. With --fit it also fits the parameters, and fits them again without each
// study.
#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <future>
#include <set>
#include <string_view>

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

#define CUBEKIT_FITTED(member, prior)                                      \
    Fitted {                                                               \
#member, [](Parameters & p) -> double& { return p.member; }, prior \
    }
const std::array kFitted{CUBEKIT_FITTED(timing.launchMicroseconds, 3),
                         CUBEKIT_FITTED(timing.dispatchMicroseconds, 0.06),
                         CUBEKIT_FITTED(timing.issue, 2.5),
                         CUBEKIT_FITTED(timing.copyIssue, 30),
                         CUBEKIT_FITTED(timing.hitLatency, 200),
                         CUBEKIT_FITTED(timing.readRate, 170),
                         CUBEKIT_FITTED(timing.hitRequest, 2),
                         CUBEKIT_FITTED(timing.missRequest, 8),
                         CUBEKIT_FITTED(timing.sameLineDelay, 0.26),
                         CUBEKIT_FITTED(timing.smallPageWalk, 10),
                         CUBEKIT_FITTED(timing.unalignedNd2NzRate, 16),
                         CUBEKIT_FITTED(timing.hbmGigabytesPerSecond, 1490),
                         CUBEKIT_FITTED(slow.launchMicroseconds, 3)};
#undef CUBEKIT_FITTED

constexpr size_t kCount = std::tuple_size_v<decltype(kFitted)>;
/// The logarithm of each parameter over its prior.
using Point = std::array<double, kCount>;

Parameters ParametersAt(const Point& point) {
    Parameters parameters;
    for (size_t i = 0; i < kCount; ++i) {
        kFitted[i].in(parameters) = kFitted[i].prior * std::exp(point[i]);
    }
    return parameters;
}

/// The total and MTE2.
using Times = std::array<double, 2>;

Times Modelled(const Case& row, const Parameters& parameters) {
    const ChipTiming timing = TimingOf(*row.recording.chip, parameters.timing, parameters.slow);
    const auto profile = detail::emu::Replay(row.recording, row.localities, timing).Run();
    return {
        profile.microseconds - (row.includesLaunch ? 0 : profile.launchMicroseconds - timing.launchMicroseconds),
        std::max(profile.PipeMicroseconds(Column::Mte2), row.isMatmul ? 0 : profile.PipeMicroseconds(Column::AivMte2))};
}

/// One published time: the logarithm of modelled over published, and its slopes, at `point`.
struct Residual {
    const Case* row;
    double weight;
    double value;
    Point slopes;
};

std::vector<Residual> Linearise(const std::vector<Case>& cases, const Point& point) {
    constexpr double kStep = 0.1;
    constexpr Times kWeights{1, 0.25};
    std::vector<Residual> residuals;
    for (const Case& row : cases) {
        const Times here = Modelled(row, ParametersAt(point));
        std::array<Point, 2> slopes{};
        const auto findSlopes = [&](size_t first) {
            for (size_t i = first; i < kCount; i += 2) {
                Point moved = point;
                moved[i] += kStep;
                const Times there = Modelled(row, ParametersAt(moved));
                slopes[0][i] = std::log(there[0] / here[0]) / kStep;
                slopes[1][i] = std::log(there[1] / here[1]) / kStep;
            }
        };
        std::future<void> odd = std::async(std::launch::async, findSlopes, 1);
        findSlopes(0);
        odd.get();
        const Times published{row.total, row.mte2};
        for (size_t i = 0; i < 2; ++i) {
            if (published[i] != 0) {
                residuals.push_back({&row, kWeights[i], std::log(here[i] / published[i]), slopes[i]});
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
        for (size_t i = 0; i < kCount; ++i) {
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

/// Prints each row, and the mean errors of the totals of matmuls.
template <class ParametersFor>
void Compare(const char* title, const std::vector<Case>& cases, const ParametersFor& parametersFor) {
    fmt::print("\n{}\n{:26}{:>12}{:>12}{:>8}{:>12}{:>12}\n", title, "us", "published", "modelled", "error %",
               "MTE2 publ.", "MTE2 model.");
    std::map<std::string, std::pair<double, int>> errors;
    for (const Case& row : cases) {
        const Times times = Modelled(row, parametersFor(row));
        const double error = row.total != 0 ? 100 * (times[0] / row.total - 1) : 0;
        const auto shown = [](double value) { return value != 0 ? fmt::format("{:.2f}", value) : "-"; };
        fmt::print("{:26}{:>12}{:12.2f}{:>8}{:>12}{:12.2f}\n", row.id, shown(row.total), times[0], shown(error),
                   shown(row.mte2), times[1]);
        for (const std::string& group : {row.study, std::string(row.isMatmul ? "all matmuls" : "all copies")}) {
            if (row.total != 0) {
                errors[group].first += std::abs(error);
                ++errors[group].second;
            }
        }
    }
    for (const auto& [group, sum] : errors) {
        fmt::print("mean error {:5.1f}% over {:2} rows of {}\n", sum.first / sum.second, sum.second, group);
    }
}

void Fit(const std::vector<Case>& cases) {
    Point point{};
    std::vector<Residual> residuals = Linearise(cases, point);
    for (int round = 0; round < 4; ++round) {
        point = Solve(residuals, point, {});
        residuals = Linearise(cases, point);
    }
    Parameters fitted = ParametersAt(Solve(residuals, point, {}));
    for (const Fitted& each : kFitted) {
        fmt::print("{} = {:.3g}\n", each.name, each.in(fitted));
    }
    const auto withoutItsStudy = [&](const Case& row) { return ParametersAt(Solve(residuals, point, {row.study})); };
    Compare("Each study, by a fit without it", cases, withoutItsStudy);
    // These two are one sweep, run twice, and the only data of their chip.
    const std::set<std::string> twins{"autotune_b4_basic", "autotune_mskl"};
    Compare("The same, with the two autotune studies left out together", cases, [&](const Case& row) {
        return ParametersAt(Solve(residuals, point, twins.count(row.study) != 0 ? twins : std::set{row.study}));
    });
}

}  // namespace
}  // namespace cubekit::calibration

int main(int argc, char** argv) {
    using namespace cubekit::calibration;
    if (argc > 2 || (argc == 2 && std::string_view(argv[1]) != "--fit")) {
        fmt::print(stderr, "usage: cubekit_calibration [--fit]\n");
        return 2;
    }
    try {
        const std::vector<Case> cases = LoadCases(CUBEKIT_PUBLISHED_TIMINGS);
        Compare("With the library's parameters", cases, [](const Case&) { return Parameters{}; });
        if (argc == 2) {
            Fit(cases);
        }
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_calibration: {}\n", error.what());
        return 1;
    }
    return 0;
}
