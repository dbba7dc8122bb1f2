// The value of --groups.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cubekit::tool {

/// From a list such as 70,0,4x16, in which 4x16 is four groups of 16; or from a .npy file of integers. They must add
/// up to `extent`, whose name is `axis`. Throws InputError.
std::vector<int64_t> ReadGroupSizes(const std::string& text, uint32_t extent, char axis);

}  // namespace cubekit::tool
