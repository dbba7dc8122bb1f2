// Writes the C++ that lists a source's kernels and structs for a program that loads it, such as Python.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cubekit-cc/kernel_signature.hpp"
#include "tools/cubekit-cc/struct_members.hpp"

namespace cubekit::cc {

class Exports {
public:
    /// `editor` holds the tokens of `source`.
    Exports(std::string_view source, const Editor& editor);

    /// What follows the body of the kernel whose parameters open at `parameters`.
    std::string AfterKernel(const KernelSignature& kernel, size_t parameters);
    /// What follows the source: its structs, and these instances of its templates, such as "Add<half>".
    std::string AtEnd(const std::vector<std::string>& instances) const;
    /// The same for the pass of one kind of core, which only has to hold the instances.
    static std::string AtEndOfHalf(const std::vector<std::string>& instances);

private:
    /// The first token of a declaration at namespace scope, and the namespaces around it, such as "a::b::".
    using Declarations = std::map<size_t, std::string>;

    struct Template {
        std::string parameterNames;
        std::vector<std::string_view> words;  ///< Of its parameters' types.
    };

    static Declarations DeclarationsIn(const Editor& editor);
    std::string StructAt(size_t first, const std::string& scope) const;

    const Editor& editor_;
    Declarations declarations_;
    std::string ownText_;  ///< The user's files, and the vendor's tiling structs.
    Editor own_;
    StructMembers members_;
    std::set<std::string, std::less<>> usersWords_;
    std::map<std::string, Template, std::less<>> templates_;
};

}  // namespace cubekit::cc
