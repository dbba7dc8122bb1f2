// What a launcher must know of the names of types: a header that declares it sees none of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/cubekit-cc/editor.hpp"
#include "tools/cubekit-cc/kernel_signature.hpp"

namespace cubekit::cc {

class TypeNames {
public:
    explicit TypeNames(const Editor& editor) : editor_(editor) {}

    /// Call for each token in turn. It takes note of scopes, classes, enumerations and aliases.
    void Follow(size_t i);

    /// How a launcher takes the type in the tokens from `first` up to `end`. An unknown name is that of a struct.
    Passing PassingOf(size_t first, size_t end) const;

private:
    struct Scope {
        std::string prefix;  ///< Such as "::a::B::".
        size_t end;
    };

    std::string Prefix() const { return scopes_.empty() ? "::" : scopes_.back().prefix; }
    void FollowScope(size_t i);
    Passing Find(const std::string& name) const;

    const Editor& editor_;
    std::vector<Scope> scopes_;
    std::map<std::string, Passing> names_;  ///< By their full names.
};

}  // namespace cubekit::cc
