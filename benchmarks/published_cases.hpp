// The rows of published_timings.csv, each with a recording of the library's kernel at that row's tiling.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cubekit/emu/timing/l2_cache.hpp"

namespace cubekit::calibration {

struct Case {
    std::string id;
    std::string study;
    bool isMatmul;
    bool includesLaunch;
    double total;  ///< Microseconds, or 0 if not published.
    double mte2;
    detail::emu::Recording recording;
    detail::emu::Localities localities;  ///< With a warm L2, the tool's default.
};

/// Throws std::runtime_error if the file cannot be read, or a row cannot be run.
std::vector<Case> LoadCases(const std::string& path);

}  // namespace cubekit::calibration
