#include "tools/cubekit-cc/exports.hpp"

#include <algorithm>
#include <iterator>

namespace cubekit::cc {
namespace {

/// A system header's marker, so that what follows gets no warning.
constexpr const char* kExportsFile = "\n# 1 \"<exports>\" 3\n";

std::string ExportStatement(const std::string& variable, const std::string& call) {
    return " [[maybe_unused]] static const bool cubekitExport" + variable + " = ::cubekit::detail::emu::" + call + ";";
}

/// A lambda that offers each name, with a way to reach the member of that name if a struct has one.
std::string MemberLister(const std::set<std::string>& names) {
    std::string text = "[]([[maybe_unused]] auto& cubekitList) {";
    for (const std::string& name : names) {
        const std::string member = "&cubekitRecord." + name;
        text.append(" cubekitList.Offer(\"").append(name).append("\", [](auto& cubekitRecord) -> decltype(");
        text.append(member).append(") { return ").append(member).append("; });");
    }
    return text + " }";
}

}  // namespace

Exports::Exports(std::string_view source, const Editor& editor)
    : editor_(editor),
      declarations_(DeclarationsIn(editor)),
      ownText_(PartsFrom(source, MayHoldTilingStructs)),
      own_(ownText_),
      members_(own_) {
    const std::string users = PartsFrom(source, [](std::string_view file) { return !IsInstalledHeader(file); });
    for (const Token& token : Tokenise(users)) {
        usersWords_.emplace(token.text);
    }
}

Exports::Declarations Exports::DeclarationsIn(const Editor& editor) {
    Declarations declarations;
    std::vector<std::string> scopes(1);
    for (size_t i = 0, first = 0; i < editor.Size(); ++i) {
        if (i == first) {
            declarations[i] = scopes.back();
        }
        const size_t keyword = first + (editor.Text(first) == "inline" ? 1 : 0);
        const bool isNamespace = editor.Text(keyword) == "namespace";
        if (editor.Text(i) == "{" && (isNamespace || (editor.Text(first) == "extern" && i == first + 2))) {
            std::string scope = scopes.back();
            for (size_t at = keyword + 1; isNamespace && at < i && !editor.IsAmong(at, {"__attribute__", "["}); ++at) {
                scope += editor.IsWord(at) ? std::string(editor.Text(at)) + "::" : "";
            }
            scopes.push_back(scope);
        } else if (editor.Text(i) == "}" && scopes.size() > 1) {
            scopes.pop_back();
        } else if (editor.IsOneOf(i, "([{")) {
            i = editor.Match(i);
        }
        first = editor.IsOneOf(i, "{};") ? i + 1 : first;
    }
    return declarations;
}

std::string Exports::AfterKernel(const KernelSignature& kernel, size_t parameters) {
    if (!editor_.IsWord(parameters - 1)) {  // A specialisation is reached through its template.
        return "";
    }
    size_t start = parameters - 1;
    while (editor_.Spells(start - 2, {":", ":"}) && editor_.IsWord(start - 3) && editor_.Text(start - 3) != "void") {
        start -= 3;
    }
    const std::string written = editor_.Line(start, parameters);
    const std::string name = std::prev(declarations_.upper_bound(start))->second + written;
    std::vector<std::string_view> words;
    for (size_t i = parameters, close = editor_.Match(parameters); i < close; ++i) {
        words.push_back(editor_.Text(i));
    }
    std::string names;
    std::string types;
    for (const Parameter& parameter : kernel.parameters) {
        const bool isNamed = !parameter.isPack && parameter.name.rfind("cubekitUnnamed", 0) != 0;
        names.append(isNamed ? parameter.name : "").append(",");
        types.append(types.empty() ? "" : ", ").append(parameter.type);
    }
    if (kernel.isTemplate) {
        templates_[kernel.name] = {names, words};
        return ExportStatement(std::to_string(parameters), "ExportTemplate(\"" + name + "\")");
    }
    return ExportStatement(std::to_string(parameters), "ExportKernel(\"" + name + "\", \"" + names +
                                                           "\", static_cast<void (*)(" + types + ")>(&" + written +
                                                           "), " + MemberLister(members_.Of(words)) + ")");
}

/// Empty unless a struct with members is defined there, which the user's code names.
std::string Exports::StructAt(size_t first, const std::string& scope) const {
    const bool isTypedef = own_.Text(first) == "typedef";
    const size_t keyword = first + (isTypedef ? 1 : 0);
    if (!own_.IsAmong(keyword, {"struct", "class"})) {
        return "";
    }
    size_t name = keyword + 1;
    while (own_.IsAmong(name, {"alignas", "__attribute__"})) {
        name = own_.Match(name + 1) + 1;
    }
    const size_t body = name + (own_.IsWord(name) ? 1 : 0) + (own_.Text(name + 1) == "final" ? 1 : 0);
    const bool hasBases = own_.Text(body) == ":" && own_.Text(body + 1) != ":";
    if (own_.Text(body) != "{" && (isTypedef || !hasBases)) {
        return "";
    }
    name = isTypedef ? own_.Match(body) + 1 : name;
    const std::set<std::string> names = members_.Of({own_.Text(name)});
    if (!own_.IsWord(name) || own_.Text(name)[0] == '_' || usersWords_.count(own_.Text(name)) == 0 || names.empty()) {
        return "";
    }
    // With its keyword, the name is found even if a kernel has it too.
    const std::string whole = scope + std::string(own_.Text(name));
    return ExportStatement("Struct" + std::to_string(first),
                           "ExportStruct<" + std::string(isTypedef ? "" : own_.Text(keyword)) + " ::" + whole + ">(\"" +
                               whole + "\", " + MemberLister(names) + ")") +
           "\n";
}

std::string Exports::AtEnd(const std::vector<std::string>& instances) const {
    std::string text = kExportsFile;
    for (const auto& [first, scope] : DeclarationsIn(own_)) {
        text += StructAt(first, scope);
    }
    for (const std::string& instance : instances) {
        Template found;
        bool isBeforeArguments = true;
        std::vector<std::string_view> words;
        for (const Token& token : Tokenise(instance)) {
            isBeforeArguments = isBeforeArguments && token.text != "<";
            if (const auto known = templates_.find(token.text); isBeforeArguments && known != templates_.end()) {
                found = known->second;
            }
            words.push_back(token.text);
        }
        words.insert(words.end(), found.words.begin(), found.words.end());
        std::string call = "ExportKernel(R\"cubekit(" + instance + ")cubekit\", \"" + found.parameterNames;
        call += "\", &" + instance + ", " + MemberLister(members_.Of(words)) + ")";
        text += ExportStatement("Instance" + std::to_string(text.size()), call) + "\n";
    }
    return text;
}

std::string Exports::AtEndOfHalf(const std::vector<std::string>& instances) {
    std::string text = kExportsFile;
    for (const std::string& instance : instances) {
        const std::string variable = "cubekitInstance" + std::to_string(text.size());
        text.append("__attribute__((used)) static auto* const ").append(variable).append(" = &" + instance + ";\n");
    }
    return text;
}

}  // namespace cubekit::cc
