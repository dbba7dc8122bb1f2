// kernel<<<configuration>>>(arguments) as a call.
#pragma once

#include <cstdint>
#include <set>

#include "tools/cubekit-cc/editor.hpp"

namespace cubekit::cc {

/// `open` is the first of the three brackets.
void RewriteLaunch(Editor& editor, size_t open, uint32_t npuArch, const std::set<std::string>& templateKernels);

}  // namespace cubekit::cc
