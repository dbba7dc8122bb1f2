// Joins the objects of a source's passes into one.
#pragma once

#include <string>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::cc {

/// The halves keep their functions and constants to themselves, and share the variables that the host's object has. Of
/// their initialisers only cubekit's own remain. It uses ld, nm and objcopy, and is false if one of them fails.
bool MergePasses(const std::string& host, const Words& halves, const std::string& output, TemporaryFolder& folder,
                 bool isVerbose, bool hasCoverage);

}  // namespace cubekit::cc
