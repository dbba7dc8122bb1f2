// Tries other pages and tilings for attention in the model.
#pragma once

#include "tools/cubekit/advice.hpp"
#include "tools/cubekit/attention_job.hpp"

namespace cubekit::tool {

/// `options` gave the job, and `profile` is its own.
Advice Advise(const AttentionJob& job, const Profile& profile, Options options, const testing::Settings& settings);

}  // namespace cubekit::tool
