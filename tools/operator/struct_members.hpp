// The names that the fields of a kernel's tiling data may have.
#pragma once

#include <set>
#include <string>

#include "tools/cubekit-cc/editor.hpp"

namespace cubekit::folder {

/// The data members of `root`, of each struct that the source loads as tiling data, and of the structs in those. A name
/// too many does no harm, since the compiler decides which of them a struct has.
std::set<std::string> TilingMembersIn(const cc::Editor& editor, const std::string& root);

}  // namespace cubekit::folder
