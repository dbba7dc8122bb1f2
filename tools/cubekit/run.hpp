// `cubekit run`.
#pragma once

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// Throws on bad input, before it computes anything.
ExitStatus Run(const Options& options);

}  // namespace cubekit::tool
