// How much memory the host can give.
#pragma once

#include <cstdint>

namespace cubekit::tool {

/// The least of what the system has available and what this process's control group allows.
uint64_t AvailableHostBytes();

}  // namespace cubekit::tool
