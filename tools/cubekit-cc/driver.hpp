// The steps of a build: preprocess, rewrite, compile, link.
#pragma once

#include "tools/cubekit-cc/command_line.hpp"

namespace cubekit::cc {

/// Returns 0, or 1 after the compiler underneath has said why not. Throws SyntaxError, or another exception if a step
/// cannot be started.
int Build(const CommandLine& line);

}  // namespace cubekit::cc
