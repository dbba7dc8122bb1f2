// The names that the fields of a source's structs may have.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cubekit-cc/editor.hpp"

namespace cubekit::cc {

/// A name too many does no harm, since the compiler decides which of them a struct has.
class StructMembers {
public:
    explicit StructMembers(const Editor& editor);

    /// The data members of the structs that these words name, and of the structs in those.
    std::set<std::string> Of(std::vector<std::string_view> words) const;
    /// The same for `root`, and for each struct that the source loads as tiling data.
    std::set<std::string> OfTilingData(const std::string& root) const;

private:
    void ReadBody(size_t open, std::set<std::string>& members, std::vector<std::string_view>& types) const;

    const Editor& editor_;
    /// From each struct's name to its opening brace, and from each alias to its semicolon.
    std::multimap<std::string_view, Span> definitions_;
};

}  // namespace cubekit::cc
