// A job's modelled time, and advice on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cubekit/emu/timing/profile.hpp"
#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/job.hpp"
#include "tools/cubekit/operands.hpp"

namespace cubekit::tool {

using detail::emu::Profile;

struct Modelled {
    Profile profile;
    double hostSeconds;  ///< Of the launch, which computes nothing.
};

/// Empty if the job has too many instructions. Several threads may call it at once.
std::optional<Modelled> Model(const Job& job, const Options& options, const testing::Settings& settings);

InputError TooManyInstructions();

std::vector<std::string> Advise(const Job& job, const Profile& profile, const Chip& chip);

}  // namespace cubekit::tool
