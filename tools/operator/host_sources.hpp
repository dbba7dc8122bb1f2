// Finds and compiles the sources of an operator's host side. A repository links all its operators into one library,
// so one operator may lean on another's folder. Only what it needs is built here.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/operator/source_tree.hpp"

namespace cubekit::folder {

struct HostObjects {
    std::vector<fs::path> sources;
    Words objects;
    Words missing;                        ///< Symbols that none of them defines.
    std::set<std::string> forOtherChips;  ///< Those of them that a source for another chip defines.
    Words unlinked;                       ///< The names of those that no source for another chip defines either.
};

/// Sources for other chips are many, and may need more than is emulated. So one is built only if it defines a symbol in
/// `called`. Throws OperatorError.
HostObjects CompileHostSide(const SourceTree& tree, const BuildCache& cache, const std::string& name,
                            const std::set<std::string>& called);

Words HostFlags();
/// The first argument of each use of a macro in C++ text.
std::set<std::string> NamesAfter(const std::string& text, const std::string& macro);
/// The chips that the text of the folder's definitions names, such as "ascend950". It needs no build.
std::set<std::string> ChipsNamedIn(const fs::path& folder);
std::string Demangled(const std::string& symbol);

}  // namespace cubekit::folder
