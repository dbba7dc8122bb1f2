#include "tools/operator/struct_members.hpp"

#include <map>
#include <vector>

namespace cubekit::folder {
namespace {

/// From each struct's name to its opening brace, and from each alias to its semicolon.
std::multimap<std::string_view, cc::Span> DefinitionsIn(const cc::Editor& editor) {
    std::multimap<std::string_view, cc::Span> definitions;
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (!editor.IsAmong(i, {"struct", "class", "using"})) {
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
        if (editor.Text(end) == "{" && editor.Text(i - 1) != "enum") {
            // A typedef names its struct after the body.
            definitions.emplace(editor.Text(end == name ? editor.Match(end) + 1 : name), cc::Span{name, end});
        } else if (editor.Text(i) == "using" && editor.Text(name + 1) == "=") {
            definitions.emplace(editor.Text(name), cc::Span{name, end});
        }
    }
    return definitions;
}

/// Adds the names that a body declares as data to `members`, and the other words before them to `types`.
void ReadBody(const cc::Editor& editor, size_t open, std::set<std::string>& members,
              std::vector<std::string_view>& types) {
    const size_t close = editor.Match(open);
    bool isDeclarator = true;
    for (size_t i = open + 1; i < close; ++i) {
        if (editor.Text(i) == ";") {
            isDeclarator = true;
        } else if (editor.IsOneOf(i, "([{")) {
            const bool isParameters = editor.Text(i) == "(" && !editor.IsAmong(i - 1, {"alignas", "__attribute__"});
            isDeclarator = editor.Text(i) == "{" || (isDeclarator && !isParameters);
            i = editor.Match(i);
        } else if (editor.IsAmong(
                       i, {"=", "operator", "using", "static", "enum", "struct", "class", "union", "template"})) {
            isDeclarator = false;
        } else if (isDeclarator && editor.IsWord(i)) {
            if (editor.IsOneOf(i + 1, ";=[{,") && (editor.IsWord(i - 1) || editor.IsOneOf(i - 1, ",>")) &&
                editor.Text(i)[0] != '_') {
                members.emplace(editor.Text(i));
            } else {
                types.push_back(editor.Text(i));
            }
        }
    }
}

}  // namespace

std::set<std::string> TilingMembersIn(const cc::Editor& editor, const std::string& root) {
    std::vector<std::string_view> open{std::string_view(root).substr(root.rfind(':') + 1)};
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (editor.Spells(i, {"NoteTilingStruct", "<"})) {
            for (i += 2; i < editor.Size() && editor.Text(i) != "("; ++i) {
                open.push_back(editor.Text(i));
            }
        }
    }
    std::multimap<std::string_view, cc::Span> unread = DefinitionsIn(editor);
    for (const auto& [name, head] : unread) {
        if (editor.Spells(head.first - 5, {"struct", "alignas", "(", "8", ")"})) {  // So is each generated struct.
            open.push_back(name);
        }
    }
    std::set<std::string> members;
    while (!open.empty()) {
        const auto definition = unread.extract(open.back());
        if (!definition) {
            open.pop_back();
            continue;
        }
        const cc::Span head = definition.mapped();
        for (size_t i = head.first + 1; i < head.end; ++i) {
            open.push_back(editor.Text(i));
        }
        if (editor.Text(head.end) == "{") {
            ReadBody(editor, head.end, members, open);
        }
    }
    return members;
}

}  // namespace cubekit::folder
