#include "tools/cubekit-cc/type_names.hpp"

namespace cubekit::cc {

void TypeNames::Follow(size_t i) {
    const std::string_view word = editor_.Text(i);
    if (word == "enum") {
        const size_t name = i + (editor_.IsAmong(i + 1, {"class", "struct"}) ? 2 : 1);
        if (editor_.IsWord(name)) {
            names_[editor_.Text(name)] = {Passing::Kind::Scalar, "int64_t"};
        }
    } else if (word == "typedef" || (word == "using" && editor_.Text(i + 2) == "=")) {
        size_t end = i;
        for (; end < editor_.Size() && !editor_.IsOneOf(end, ";}"); ++end) {
            end = editor_.IsOneOf(end, "([{") ? editor_.Match(end) : end;
        }
        const bool isTypedef = word == "typedef";
        const Passing passing = isTypedef ? PassingOf(i + 1, end - 1) : PassingOf(i + 3, end);
        names_[editor_.Text(isTypedef ? end - 1 : i + 1)] = passing;
    }
}

Passing TypeNames::PassingOf(size_t first, size_t end) const {
    Passing passing{Passing::Kind::Scalar, ""};
    for (size_t i = first; i < end; ++i) {
        if (editor_.Text(i) == "*") {
            return {Passing::Kind::Pointer, "void*"};
        }
        if (editor_.IsOneOf(i, "([{")) {  // An attribute's, or the members of a type that is defined in place.
            i = editor_.Match(i);
        } else if (editor_.Text(i) == "enum") {
            return {Passing::Kind::Scalar, "int64_t"};
        } else if (editor_.IsOneOf(i, "<") || editor_.IsAmong(i, {"struct", "class", "union"})) {
            return {editor_.Text(end - 1) == "*" ? Passing::Kind::Pointer : Passing::Kind::Struct,
                    editor_.Text(end - 1) == "*" ? "void*" : "const void*"};
        } else if (editor_.IsAmong(i,
                                   {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"})) {
            passing.type += (passing.type.empty() ? "" : " ") + std::string(editor_.Text(i));
        } else if (editor_.IsAmong(i, {"half", "bfloat16_t"})) {
            passing.type = editor_.Text(i);
        } else if (editor_.IsWord(i) && !editor_.IsAmong(i, {"const", "volatile", "typename", "__attribute__",
                                                             "__restrict", "__restrict__"})) {
            const auto known = names_.find(editor_.Text(i));
            passing = known != names_.end() ? known->second : Passing{Passing::Kind::Struct, "const void*"};
        }
    }
    return passing;
}

}  // namespace cubekit::cc
