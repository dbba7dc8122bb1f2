// `run`, `profile` and `tune` for attention.
#pragma once

#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// Prints the report, and returns whether the result is right. Throws InputError.
bool RunAttentionCommand(const Options& options, const testing::Settings& settings);

}  // namespace cubekit::tool
