// What a launcher must know of the names of types: a header that declares it sees none of them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tools/cubekit-cc/editor.hpp"
#include "tools/cubekit-cc/kernel_signature.hpp"

namespace cubekit::cc {

class TypeNames {
public:
    explicit TypeNames(const Editor& editor) : editor_(editor) {}

    /// Takes note if an alias or an enumeration starts at this token.
    void Follow(size_t i);

    /// How a launcher takes the type in the tokens from `first` up to `end`. An unknown name is that of a struct.
    Passing PassingOf(size_t first, size_t end) const;

private:
    const Editor& editor_;
    std::map<std::string_view, Passing> names_;
};

}  // namespace cubekit::cc
