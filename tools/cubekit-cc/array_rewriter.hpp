// Arrays that a kernel declares in an on-chip buffer, such as `__ubuf__ float x[64];`.
#pragma once

#include <string>
#include <string_view>

namespace cubekit::cc {

/// Turns each into a reference to the emulated buffer, and removes the markers of those address spaces everywhere.
std::string RewriteArrays(std::string_view source);

}  // namespace cubekit::cc
