// Writes a kernel's tiling structs from the field macros of its host side, as the vendor's build does.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cubekit::cc {

class TilingStructs {
public:
    TilingStructs() = default;
    /// The lengths of arrays, by "Class.field", where a compiled host side knows them. Others are read from the text.
    explicit TilingStructs(std::map<std::string, size_t> lengths) : lengths_(std::move(lengths)) {}

    /// Takes the output of the preprocessor under CUBEKIT_SCAN, which leaves the macros as they were written.
    /// Throws SyntaxError.
    void Read(std::string_view source);

    /// The class of each REGISTER_TILING_DATA_CLASS, by its first argument: an operator's name, perhaps with "_<key>".
    const std::map<std::string, std::string>& Registered() const { return registered_; }
    std::vector<std::string> Names() const;

    /// The definitions of these structs, and of those that they hold. The vendor pads each to a multiple of 8 bytes.
    std::string Definitions(const std::vector<std::string>& names, bool isPadded) const;

private:
    struct Struct {
        std::string members;
        std::vector<std::string> nested;
    };

    void Define(const std::string& name, bool isPadded, std::set<std::string>& done, std::string& text) const;

    std::map<std::string, size_t> lengths_;
    std::map<std::string, Struct> structs_;
    std::map<std::string, std::string> registered_;
};

}  // namespace cubekit::cc
