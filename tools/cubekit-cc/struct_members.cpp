#include "tools/cubekit-cc/struct_members.hpp"

#include <utility>

namespace cubekit::cc {

StructMembers::StructMembers(const Editor& editor) : editor_(editor) {
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (!editor.IsAmong(i, {"struct", "class", "union", "using", "typedef"})) {
            continue;
        }
        size_t name = i + 1;
        while (editor.IsAmong(name, {"alignas", "__attribute__"})) {
            name = editor.Match(name + 1) + 1;
        }
        size_t end = name;
        while (end < editor.Size() && !editor.IsOneOf(end, "{;()")) {
            ++end;
        }
        if (editor.Text(i) == "typedef") {
            const bool hasBody = editor.Text(end) == "{";  // Then the name comes after it.
            definitions_.emplace(editor.Text(hasBody ? editor.Match(end) + 1 : end - 1), Span{i, end});
        } else if (editor.Text(end) == "{" ? editor.Text(i - 1) != "enum" && end != name
                                           : editor.Text(i) == "using" && editor.Text(name + 1) == "=") {
            definitions_.emplace(editor.Text(name), Span{name, end});
        }
    }
}

/// Adds the names that a body declares as data to `members`, and the other words before them to `types`.
void StructMembers::ReadBody(size_t open, std::set<std::string>& members, std::vector<std::string_view>& types) const {
    const size_t close = editor_.Match(open);
    bool isDeclarator = true;
    bool opensStruct = false;
    for (size_t i = open + 1; i < close; ++i) {
        if (editor_.IsOneOf(i, ";,")) {
            isDeclarator = true;
            opensStruct = opensStruct && editor_.Text(i) == ",";
        } else if (editor_.IsOneOf(i, "([{")) {
            const bool isParameters = editor_.Text(i) == "(" && !editor_.IsAmong(i - 1, {"alignas", "__attribute__"});
            opensStruct = opensStruct && !isParameters;
            if (editor_.Text(i) == "{" && std::exchange(opensStruct, false)) {
                ReadBody(i, members, types);
            }
            isDeclarator = editor_.Text(i) == "{" || (isDeclarator && !isParameters);
            i = editor_.Match(i);
        } else if (editor_.IsAmong(i, {"struct", "class", "union"})) {
            opensStruct = editor_.Text(i - 1) != "enum";
        } else if (editor_.IsAmong(i, {"=", "operator", "using", "static", "enum", "template"})) {
            isDeclarator = false;
        } else if (isDeclarator && editor_.IsWord(i)) {
            // These may stand among a template's arguments.
            const bool isKeyword =
                editor_.IsAmong(i, {"bool",    "char",     "short", "int",     "long",     "signed",  "unsigned",
                                    "float",   "double",   "void",  "const",   "volatile", "true",    "false",
                                    "nullptr", "typename", "auto",  "wchar_t", "char16_t", "char32_t"});
            if (editor_.IsOneOf(i + 1, ";=[{,") && (editor_.IsWord(i - 1) || editor_.IsOneOf(i - 1, ",>*}")) &&
                editor_.Text(i)[0] != '_' && !isKeyword) {
                members.emplace(editor_.Text(i));
            } else {
                types.push_back(editor_.Text(i));
            }
        }
    }
}

std::set<std::string> StructMembers::Of(std::vector<std::string_view> words) const {
    std::set<std::string> members;
    std::set<std::string_view> read;
    while (!words.empty()) {
        const std::string_view word = words.back();
        words.pop_back();
        auto [definition, end] = definitions_.equal_range(word);
        for (const bool isNew = read.insert(word).second; isNew && definition != end; ++definition) {
            const Span head = definition->second;
            for (size_t i = head.first + 1; i < head.end; ++i) {
                words.push_back(editor_.Text(i));
            }
            if (editor_.Text(head.end) == "{") {
                ReadBody(head.end, members, words);
            }
        }
    }
    return members;
}

std::set<std::string> StructMembers::OfTilingData(const std::string& root) const {
    std::vector<std::string_view> words{std::string_view(root).substr(root.rfind(':') + 1)};
    for (size_t i = 0; i < editor_.Size(); ++i) {
        if (editor_.Spells(i, {"NoteTilingStruct", "<"})) {
            for (i += 2; i < editor_.Size() && editor_.Text(i) != "("; ++i) {
                words.push_back(editor_.Text(i));
            }
        }
    }
    for (const auto& [name, head] : definitions_) {
        if (editor_.Spells(head.first - 5, {"struct", "alignas", "(", "8", ")"})) {  // So is each generated struct.
            words.push_back(name);
        }
    }
    return Of(words);
}

}  // namespace cubekit::cc
