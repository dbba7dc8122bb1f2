// --tiling-header: the kernel's structs, without the rest of the host's header.
#pragma once

#include <string>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::cc {

/// `scan` is a compiler's command that includes the header under CUBEKIT_SCAN. A file that the header includes and that
/// cannot be found counts as empty. Returns the path of the generated header.
std::string WriteTilingHeader(const Words& scan, TemporaryFolder& folder, bool isVerbose);

}  // namespace cubekit::cc
