#include "tools/cubekit-cc/type_names.hpp"

namespace cubekit::cc {

namespace {

Passing AsStruct() { return {Passing::Kind::Struct, "const void*"}; }

}  // namespace

void TypeNames::FollowScope(size_t i) {
    const bool isNamespace = editor_.Text(i) == "namespace";
    std::string name;
    size_t open = i + 1;
    for (; open < editor_.Size() && !editor_.IsOneOf(open, isNamespace ? "{;=" : "{;=,<>):"); ++open) {
        if (editor_.IsOneOf(open, "([")) {
            open = editor_.Match(open);
        } else if (editor_.IsWord(open) && !editor_.IsAmong(open, {"final", "alignas", "__attribute__"})) {
            name += std::string(editor_.Text(open)) + "::";
        }
    }
    const bool hasBases = editor_.Text(open) == ":";
    while (hasBases && open < editor_.Size() && !editor_.IsOneOf(open, "{;)")) {
        ++open;
    }
    if (editor_.Text(open) == "{") {
        if (!isNamespace && !name.empty()) {
            names_[Prefix() + name.substr(0, name.size() - 2)] = AsStruct();
        }
        scopes_.push_back({Prefix() + name, editor_.Match(open)});
    }
}

/// From the innermost scope outwards. A name that a using-directive brings is looked for outside the libraries.
Passing TypeNames::Find(const std::string& name) const {
    for (std::string prefix = Prefix(); !prefix.empty();) {
        if (const auto known = names_.find(prefix + name); known != names_.end()) {
            return known->second;
        }
        prefix.resize(prefix.size() == 2 ? 0 : prefix.rfind("::", prefix.size() - 3) + 2);
    }
    const std::string ending = "::" + name.substr(name.rfind(':') + 1);
    if (const auto global = names_.find(ending); global != names_.end() && name.rfind("std::", 0) == 0) {
        return global->second;
    }
    for (const auto& [full, passing] : names_) {
        const bool isInternal = full.rfind("::std::", 0) == 0 || full.rfind("::cubekit::detail::", 0) == 0;
        if (!isInternal && full.size() >= ending.size() && full.substr(full.size() - ending.size()) == ending) {
            return passing;
        }
    }
    return AsStruct();
}

void TypeNames::Follow(size_t i) {
    while (!scopes_.empty() && scopes_.back().end < i) {
        scopes_.pop_back();
    }
    const std::string_view word = editor_.Text(i);
    if (editor_.IsAmong(i, {"namespace", "struct", "class", "union"}) && editor_.Text(i - 1) != "enum") {
        FollowScope(i);
    } else if (word == "enum") {
        const size_t name = i + (editor_.IsAmong(i + 1, {"class", "struct"}) ? 2 : 1);
        if (editor_.IsWord(name)) {
            names_[Prefix().append(editor_.Text(name))] = {Passing::Kind::Scalar, "int64_t"};
        }
    } else if (word == "typedef" || (word == "using" && editor_.Text(i + 2) == "=")) {
        size_t end = i;
        for (; end < editor_.Size() && !editor_.IsOneOf(end, ";}"); ++end) {
            end = editor_.IsOneOf(end, "([{") ? editor_.Match(end) : end;
        }
        const bool isTypedef = word == "typedef";
        const Passing passing = isTypedef ? PassingOf(i + 1, end - 1) : PassingOf(i + 3, end);
        names_[Prefix().append(editor_.Text(isTypedef ? end - 1 : i + 1))] = passing;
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
            return editor_.Text(end - 1) == "*" ? Passing{Passing::Kind::Pointer, "void*"} : AsStruct();
        } else if (editor_.IsAmong(i,
                                   {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"})) {
            passing.type += (passing.type.empty() ? "" : " ") + std::string(editor_.Text(i));
        } else if (editor_.IsWord(i) && !editor_.IsAmong(i, {"const", "volatile", "typename", "__attribute__",
                                                             "__restrict", "__restrict__"})) {
            std::string name(editor_.Text(i));
            for (; editor_.Spells(i + 1, {":", ":"}) && i + 3 < end; i += 3) {
                name.append("::").append(editor_.Text(i + 3));
            }
            const bool isHalf = editor_.IsAmong(i, {"half", "bfloat16_t"});
            passing = isHalf ? Passing{Passing::Kind::Scalar, std::string(editor_.Text(i))} : Find(name);
        }
    }
    return passing;
}

}  // namespace cubekit::cc
