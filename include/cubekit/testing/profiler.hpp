// For host tests and tools: the modelled times of a program's own launches, as values.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/emu/timing/picture.hpp"
#include "cubekit/testing/emulation.hpp"

namespace cubekit::testing {

/// An Emulation that also times each launch. L2 starts empty, and Settings::l2 says what each launch finds there.
class Profiler : public Emulation {
public:
    explicit Profiler(const Settings& settings = {}, const ProfileOptions& options = {})
        : Emulation(ForProfile(settings, options)) {
        GetOverrides().profiling = options;
    }

    /// Of all launches so far, in their order. A launch in which a core stopped has none, and Findings says why.
    const std::vector<Profile>& Profiles() const { return GetOverrides().profiles; }
    std::vector<Profile> TakeProfiles() { return std::exchange(GetOverrides().profiles, {}); }

    /// The sum of their times.
    double Microseconds() const {
        double sum = 0;
        for (const Profile& profile : Profiles()) {
            sum += profile.microseconds;
        }
        return sum;
    }

private:
    static Settings ForProfile(Settings settings, const ProfileOptions& options) {
        settings.checks = settings.checks && options.computes;
        return settings;
    }
};

/// One way to do some work. `run` makes its launches.
struct Variant {
    std::string name;
    std::function<void()> run;
};

struct RankedVariant {
    std::string name;
    bool ok = false;          ///< It made a launch, and has no error among its findings.
    double microseconds = 0;  ///< Modelled, over all its launches.
    std::vector<Profile> profiles;
    std::vector<Finding> findings;
};

/// Runs each variant under a Profiler of its own. The fastest comes first, and those that are not ok come last.
/// Skipping the arithmetic is quicker, but then no race is found, and the fastest variant is often the one with a race.
inline std::vector<RankedVariant> Rank(const std::vector<Variant>& variants, const Settings& settings = {},
                                       const ProfileOptions& options = {/*computes=*/true, ProfileDepth::Totals}) {
    std::vector<RankedVariant> ranking;
    for (const Variant& variant : variants) {
        Profiler profiler(settings, options);
        variant.run();
        const std::vector<Finding>& findings = profiler.Findings();
        const bool ok = !profiler.Profiles().empty() &&
                        std::none_of(findings.begin(), findings.end(),
                                     [](const Finding& f) { return f.severity == Severity::Error; });
        const double microseconds = profiler.Microseconds();
        ranking.push_back({variant.name, ok, microseconds, profiler.TakeProfiles(), profiler.TakeFindings()});
    }
    std::stable_sort(ranking.begin(), ranking.end(), [](const RankedVariant& x, const RankedVariant& y) {
        return std::pair(!x.ok, x.microseconds) < std::pair(!y.ok, y.microseconds);
    });
    return ranking;
}

}  // namespace cubekit::testing
