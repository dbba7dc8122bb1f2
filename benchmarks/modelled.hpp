// The modelled times of the launches that a function makes.
#pragma once

#include <stdexcept>
#include <vector>

#include "cubekit/cubekit.hpp"
#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "cubekit/testing/emulation.hpp"

namespace cubekit::benchmarks {

/// `launch(device)` returns a Status. Nothing is computed, and each launch starts with an empty L2.
template <class Launch>
std::vector<detail::emu::Profile> ColdProfiles(const Launch& launch,
                                               const testing::Settings& settings = testing::EnvironmentSettings()) {
    detail::emu::DryRun run(settings);
    if (const Status status = launch(Device()); !status) {
        throw std::runtime_error(ToString(status));
    }
    std::vector<detail::emu::Profile> profiles;
    profiles.reserve(run.recordings.size());
    for (const detail::emu::Recording& recording : run.recordings) {
        profiles.push_back(ProfileOf(recording, testing::L2State::Cold));
    }
    return profiles;
}

inline double MicrosecondsFromHbm(double bytes) {
    return bytes / detail::TimingOf(*testing::EnvironmentSettings().chip).hbmGigabytesPerSecond / 1000;
}

}  // namespace cubekit::benchmarks
