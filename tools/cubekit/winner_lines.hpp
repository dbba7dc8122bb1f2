// The winner of a search as C++, for a user to paste.
#pragma once

#include <string>
#include <vector>

#include "tools/cubekit/tuner.hpp"

namespace cubekit::tool {

/// An expression that fixes the plan at compile time, as far as its method allows.
std::string ConfigLine(const Trial& winner);
/// The GemmOptions that go with it.
std::string OptionsLine(const Trial& winner);
/// Statements that set what the constructor of GemmOptions does not take.
std::vector<std::string> MemberLines(const Trial& winner);

}  // namespace cubekit::tool
