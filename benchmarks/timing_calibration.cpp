// Published times against modelled ones. docs/timing.md describes the flags.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <optional>
#include <vector>

#include "benchmarks/calibration_fit.hpp"

namespace cubekit::calibration {
namespace {

constexpr const char* kTiled = "products with a published tiling";
constexpr const char* kPoor = "of those, the ones 1.3 times slower than their shape's best";
constexpr const char* kStreams = "copies and vector kernels";

/// One family of chips.
struct Table {
    const char* path;
    void (*launch)(const Row&);
    Parameters library;
    std::vector<Fitted> fitted;
    std::map<std::string, double> limits;  ///< The mean errors of the library's parameters, in percent, rounded up.
};

#define CUBEKIT_FITTED(member, prior) \
    Fitted { #member, &Parameters::member, prior }
Table TableOfA2() {
    return {
        CUBEKIT_BENCHMARKS_DIR "/published_timings.csv",
        LaunchOnA2,
        {{}, 840},
        {CUBEKIT_FITTED(launchMicroseconds, 1.5), CUBEKIT_FITTED(dispatchMicroseconds, 0.06),
         CUBEKIT_FITTED(startMicroseconds, 1.5), CUBEKIT_FITTED(coldCodeMicroseconds, 2),
         CUBEKIT_FITTED(hitLatency, 200), CUBEKIT_FITTED(readRate, 170), CUBEKIT_FITTED(hitRequest, 2),
         CUBEKIT_FITTED(missRequest, 8), CUBEKIT_FITTED(sameLineDelay, 0.26), CUBEKIT_FITTED(unalignedNd2NzRate, 16),
         CUBEKIT_FITTED(writeBackWeight, 1.3), CUBEKIT_FITTED(hbmGigabytesPerSecond, 1490),
         CUBEKIT_FITTED(l2GigabytesPerSecond, 5200), CUBEKIT_FITTED(unknownMegahertz, 1650)},
        {{kTiled, 7}, {kPoor, 9.5}, {kStreams, 6.5}}};
}

/// The priors are the vendor's figures, A2's values, or round guesses.
Table TableOf950() {
    return {CUBEKIT_BENCHMARKS_DIR "/950/published_timings.csv",
            LaunchOn950,
            {detail::Ascend950Timing()},
            {CUBEKIT_FITTED(readLatency, 200), CUBEKIT_FITTED(readRate, 170), CUBEKIT_FITTED(hitRequest, 1),
             CUBEKIT_FITTED(fixpipeRate, 116), CUBEKIT_FITTED(mmadLatency, 60), CUBEKIT_FITTED(vectorHead, 30),
             CUBEKIT_FITTED(writeBackWeight, 1.3), CUBEKIT_FITTED(hbmGigabytesPerSecond, 1600),
             CUBEKIT_FITTED(l2GigabytesPerSecond, 5200)},
            {{kTiled, 3}, {kPoor, 7.5}, {kStreams, 5.5}}};
}
#undef CUBEKIT_FITTED

/// The means that a row's total time counts in.
std::vector<std::string> GroupsOf(const Case& row, const std::vector<Case>& cases) {
    constexpr const char* kKinds[] = {kTiled, kStreams, "products of the vendor's library",
                                      "attention and weight-only products"};
    std::vector<std::string> groups{kKinds[static_cast<uint8_t>(row.kind)], "study " + row.study};
    const auto isMuchFaster = [&](const Case& other) {
        return other.problem == row.problem && other.published[0] != 0 && 1.3 * other.published[0] < row.published[0];
    };
    if (row.kind == Kind::Tiled && std::any_of(cases.begin(), cases.end(), isMuchFaster)) {
        groups.emplace_back(kPoor);
    }
    if (row.kind != Kind::Other) {
        groups.emplace_back("all rows but attention and weight-only products");
    }
    groups.emplace_back("all rows");
    return groups;
}

/// Prints each published time beside the modelled one, and returns the mean errors. `timesOf` gives 0 for a time that
/// it does not have.
template <class TimesOf>
std::map<std::string, double> Compare(const char* title, const std::vector<Case>& cases, const TimesOf& timesOf) {
    fmt::print("\n{}: published us, modelled us, and the error\n", title);
    std::map<std::string, std::pair<double, int>> sums;
    for (const Case& row : cases) {
        const Times times = timesOf(row);
        std::string line;
        for (size_t i = 0; i < times.size(); ++i) {
            if (row.published[i] == 0 || times[i] == 0) {
                continue;
            }
            const double error = 100 * (times[i] / row.published[i] - 1);
            line += fmt::format("  {} {:7.1f} {:7.1f} {:+5.1f}%", kTimeNames[i], row.published[i], times[i], error);
            for (const std::string& group :
                 i == 0 ? GroupsOf(row, cases) : std::vector{"pipe " + std::string(kTimeNames[i])}) {
                sums[group].first += std::abs(error);
                ++sums[group].second;
            }
        }
        if (!line.empty()) {
            fmt::print("{:22}{}\n", row.id, line);
        }
    }
    std::map<std::string, double> means;
    for (const auto& [group, sum] : sums) {
        means[group] = sum.first / sum.second;
        fmt::print("mean error {:5.1f}% over {:3} rows: {}\n", means[group], sum.second, group);
    }
    return means;
}

/// The total time in `folder`/ID.json, which is the CUBEKIT_PROFILE of that row's own program.
Times TimesOfProgram(const Case& row, const std::filesystem::path& folder, const Parameters& library) {
    std::ifstream file(folder / (row.id + ".json"));
    if (!file) {
        return {};
    }
    const nlohmann::json launch = nlohmann::json::parse(file).back();
    const double start = detail::emu::StartMicroseconds(testing::L2StateNamed(launch.at("l2")), library);
    return {launch.at("modelled_us").get<double>() +
            (row.includesLaunch ? 0 : start - launch.at("launch_us").get<double>())};
}

class Refits {
public:
    Refits(const Table& table, const std::vector<Case>& cases) : fitter_(table.library, table.fitted) {
        for (const Case& row : cases) {
            if (row.IsFitted()) {
                parts_.push_back(Shortened(row, table.library));
            }
        }
    }

    /// For each value of `key` among the cases, a fit to the rows that have another.
    std::map<std::string, Parameters> Without(std::string Case::*key, const std::vector<Case>& cases) {
        std::map<std::string, Rows> folds;
        for (const Case& row : cases) {
            folds[row.*key] = RowsWithout(key, row.*key);
            fits_.try_emplace(folds[row.*key]);
        }
        std::vector<Fits::value_type*> open;
        for (auto& fit : fits_) {
            if (!fit.second) {
                open.push_back(&fit);
            }
        }
        std::atomic<size_t> next{0};
        const auto work = [&] {
            for (size_t i = next++; i < open.size(); i = next++) {
                open[i]->second = fitter_.Fit(open[i]->first);
            }
        };
        std::vector<std::future<void>> workers(detail::emu::ThreadCount(detail::emu::SettingsFromEnvironment({})));
        std::generate(workers.begin(), workers.end(), [&] { return std::async(std::launch::async, work); });
        std::for_each(workers.begin(), workers.end(), std::mem_fn(&std::future<void>::get));
        std::map<std::string, Parameters> parameters;
        for (const auto& [name, rows] : folds) {
            parameters[name] = fits_.at(rows).value();
        }
        return parameters;
    }

    Parameters WithAll() const { return fitter_.Fit(RowsWithout(&Case::id, "")); }

private:
    using Rows = std::vector<const Case*>;
    using Fits = std::map<Rows, std::optional<Parameters>>;

    Rows RowsWithout(std::string Case::*key, const std::string& name) const {
        Rows rows;
        for (const Case& row : parts_) {
            if (row.*key != name) {
                rows.push_back(&row);
            }
        }
        return rows;
    }

    Fitter fitter_;
    std::vector<Case> parts_;
    Fits fits_;
};

struct Request {
    bool isOf950 = false;
    bool checks = false;
    bool fits = false;
    bool crossValidates = false;
    std::string programs;
};

int Calibrate(const Request& request) {
    const Table table = request.isOf950 ? TableOf950() : TableOfA2();
    std::vector<Case> cases;
    for (const Row& row : ReadRows(table.path)) {
        if (!request.checks || row["base_m"] != 0) {
            cases.push_back(CaseOf(row, table.launch));
        }
    }
    const auto errors =
        Compare("With the library's parameters", cases, [&](const Case& row) { return Modelled(row, table.library); });
    if (!request.programs.empty()) {
        Compare("The authors' own programs", cases,
                [&](const Case& row) { return TimesOfProgram(row, request.programs, table.library); });
    }
    if (request.fits || request.crossValidates) {
        Refits refits(table, cases);
        if (request.fits) {
            const Parameters best = refits.WithAll();
            for (const Fitted& each : table.fitted) {
                fmt::print("{} = {:.3g}\n", each.name, best.*each.member);
            }
        }
        for (const auto key : request.crossValidates ? std::vector{&Case::study, &Case::publisher}
                                                     : std::vector<std::string Case::*>{}) {
            const std::map<std::string, Parameters> without = refits.Without(key, cases);
            Compare(key == &Case::study ? "Each study, by a fit without it" : "Each publisher, by a fit without it",
                    cases, [&](const Case& row) { return Modelled(row, without.at(row.*key)); });
        }
    }
    int status = 0;
    for (const auto& [group, limit] : table.limits) {
        if (request.checks && errors.at(group) > limit) {
            fmt::print(stderr, "the error has grown to {:.1f}%, past {}%: {}\n", errors.at(group), limit, group);
            status = 1;
        }
    }
    return status;
}

}  // namespace
}  // namespace cubekit::calibration

int main(int argc, char** argv) {
    cubekit::calibration::Request request;
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::map<std::string, bool*> switches{{"--950", &request.isOf950},
                                                {"--check", &request.checks},
                                                {"--fit", &request.fits},
                                                {"--cross-validate", &request.crossValidates}};
    for (size_t i = 0; i < words.size(); ++i) {
        if (switches.count(words[i]) != 0) {
            *switches.at(words[i]) = true;
        } else if (words[i] == "--programs" && i + 1 < words.size()) {
            request.programs = words[++i];
        } else {
            std::fputs("usage: cubekit_calibration [--950] [--check] [--fit] [--cross-validate] [--programs FOLDER]\n",
                       stderr);
            return 2;
        }
    }
    try {
        return cubekit::calibration::Calibrate(request);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "cubekit_calibration: %s\n", error.what());
        return 1;
    }
}
