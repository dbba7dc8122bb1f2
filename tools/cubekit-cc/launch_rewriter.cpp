#include "tools/cubekit-cc/launch_rewriter.hpp"

#include <algorithm>
#include <utility>

namespace cubekit::cc {
namespace {

/// The start of the template arguments that end at `last`.
size_t StartOfTemplateArguments(const Editor& editor, size_t last) {
    int depth = 0;
    for (size_t i = last; i < editor.Size() && editor.Text(i) != ";"; --i) {
        i = editor.IsOneOf(i, ")]}") ? editor.Match(i) : i;
        depth += editor.Text(i) == ">" ? 1 : editor.Text(i) == "<" ? -1 : 0;
        if (depth == 0) {
            return i;
        }
    }
    editor.Refuse(last, "expected a kernel's name before <<<");
}

/// The start of a name such as ::ns::Outer<T>::template kernel<U>, or of a bracketed expression.
size_t StartOfKernel(const Editor& editor, size_t last) {
    if (editor.Text(last) == ")") {
        return editor.Match(last);
    }
    for (size_t i = last;; i -= 3) {
        i = editor.Text(i) == ">" ? StartOfTemplateArguments(editor, i) - 1 : i;
        if (!editor.IsWord(i)) {
            editor.Refuse(std::min(last + 1, editor.Size() - 1), "expected a kernel's name before <<<");
        }
        i -= editor.Text(i - 1) == "template" ? 1 : 0;
        if (editor.Text(i - 1) != ":" || editor.Text(i - 2) != ":") {
            return i;
        }
        const std::string_view outer = editor.Text(i - 3);
        if ((!editor.IsWord(i - 3) && outer != ">") || outer == "return" || outer == "else" || outer == "do") {
            return i - 2;
        }
    }
}

/// A literal 0 or NULL would no longer convert to a pointer once passed on, so the call repeats it as it stands.
std::pair<std::string, std::string> ForwardArguments(const Editor& editor, size_t open, const std::string& wrapper) {
    const auto wrapped = [&](const std::string& name) { return wrapper.empty() ? name : wrapper + "(" + name + ")"; };
    std::string parameters;
    std::string arguments;
    bool hasNull = false;
    bool isCountable = true;
    const size_t close = editor.Match(open);
    for (size_t i = open + 1, start = i; i <= close && close > open + 1; ++i) {
        if (i != close && editor.Text(i) != ",") {
            // Among template arguments, a comma does not end the argument, and a pack is any number of them.
            isCountable = isCountable && !editor.IsTriple(i, '.') &&
                          (editor.Text(i) != "<" || editor.Text(i - 1).find("_cast") != std::string_view::npos);
            i = editor.IsOneOf(i, "([{") ? editor.Match(i) : i;
            continue;
        }
        const bool isNull = i == start + 1 && (editor.Text(start) == "0" || editor.Text(start) == "__null");
        const std::string name = "cubekitArgument" + std::to_string(start - open);
        parameters += (start == open + 1 ? "const auto& " : ", const auto& ") + (isNull ? "" : name);
        arguments += (start == open + 1 ? "" : ", ") + (isNull ? std::string(editor.Text(start)) : wrapped(name));
        hasNull = hasNull || isNull;
        start = i + 1;
    }
    if (hasNull && isCountable) {
        return {parameters, arguments};
    }
    return {"const auto&... cubekitArguments", wrapped("cubekitArguments") + "..."};
}

/// In the configuration, >>> may also close three templates. Then more of the configuration follows that call.
size_t EndOfConfiguration(const Editor& editor, size_t open) {
    size_t found = 0;
    for (size_t i = open + 3; i < editor.Size() && !editor.IsOneOf(i, ";)]}") && !editor.IsTriple(i, '<'); ++i) {
        if (editor.IsTriple(i, '>') && editor.Text(i + 3) == "(") {
            found = i;
        }
        i = editor.IsOneOf(i, "([{") ? editor.Match(i) : i;
    }
    if (found == 0) {
        editor.Refuse(open, "expected >>> and an argument list after <<<");
    }
    return found;
}

}  // namespace

/// kernel<<<configuration>>>(arguments) becomes LaunchChevrons(call, {configuration})(arguments), where `call`
/// names the kernel, so that overloading and deduction still work, and each argument is evaluated once.
void RewriteLaunch(Editor& editor, size_t open, uint32_t npuArch, const std::set<std::string>& templateKernels) {
    const size_t close = EndOfConfiguration(editor, open);
    // A template may deduce its arguments from a void*, so that must reach it as it is.
    const bool deduces = templateKernels.count(std::string(editor.Text(open - 1))) != 0;
    const auto [parameters, arguments] =
        ForwardArguments(editor, close + 3, deduces ? "" : "::cubekit::detail::emu::Loosened");
    // A captured launch outlives a variable that names the kernel. An expression may need its variables themselves.
    const std::string capture = editor.Text(open - 1) == ")" ? ", [&](" : ", [=](";
    editor.Before(StartOfKernel(editor, open - 1)) +=
        " ::cubekit::detail::emu::LaunchChevrons(" + std::to_string(npuArch) + capture + parameters + ") { ";
    editor.Remove(open, open + 2);
    editor.Remove(close, close + 2);
    editor.After(open) = "(" + arguments + "); }, ::cubekit::detail::emu::Chevrons(";
    editor.After(close) = "))";
}

}  // namespace cubekit::cc
