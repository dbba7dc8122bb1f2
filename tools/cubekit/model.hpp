// A job's modelled time, and advice on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cubekit/job.hpp"
#include "tools/cubekit/launches.hpp"

namespace cubekit::tool {

/// Empty if the job has too many instructions. Several threads may call it at once.
std::optional<Modelled> Model(const Job& job, const Options& options, const testing::Settings& settings);

std::vector<std::string> Advise(const Job& job, const Profile& profile, const Chip& chip);

}  // namespace cubekit::tool
