// From options back to the flags that choose a kernel and its tiling.
#pragma once

#include <string>
#include <vector>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// Each flag with its value, such as "--base 128x256x64".
std::vector<std::string> TilingFlagsOf(const Options& options);

/// The options that the same command gives without those flags.
Options WithoutTilingFlags(Options options);

}  // namespace cubekit::tool
