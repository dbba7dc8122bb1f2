// Reads a product's profile for causes of lost time, and tries a remedy for each in the model.
#pragma once

#include "tools/cubekit/advice.hpp"
#include "tools/cubekit/model.hpp"

namespace cubekit::tool {

/// `options` gave the job, and `profile` is its own.
Advice Advise(const Job& job, const Profile& profile, const Options& options, const testing::Settings& settings);

}  // namespace cubekit::tool
