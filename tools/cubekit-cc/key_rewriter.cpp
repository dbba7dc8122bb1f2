#include "tools/cubekit-cc/key_rewriter.hpp"

#include <map>

#include "tools/cubekit-cc/editor.hpp"

namespace cubekit::cc {
namespace {

constexpr std::string_view kKeyMarker = "__cubekit_key__";

/// TILING_KEY_IS comes as: marker (key) (test at run time).
struct KeyTest {
    KeyTest(const Editor& editor, size_t at) : marker(at), test(editor.Match(at + 1) + 1), last(editor.Match(test)) {}

    size_t marker;
    size_t test;
    size_t last;
};

size_t StartOfStatement(const Editor& editor, size_t i) {
    while (i != 0 && !editor.IsOneOf(i - 1, ";{}")) {
        i = editor.IsOneOf(i - 1, ")]") ? editor.Match(i - 1) : i - 1;
    }
    return i;
}

/// The word that asks for a constant in the statement so far; the marker itself if there is none.
size_t DemandForConstant(const Editor& editor, const KeyTest& use) {
    for (size_t i = StartOfStatement(editor, use.marker); i < use.marker; ++i) {
        if (editor.IsAmong(i, {"constexpr", "static_assert"})) {
            return i;
        }
    }
    return use.marker;
}

bool NeedsConstant(const Editor& editor, const KeyTest& use) {
    const bool isTemplateArgument = editor.Text(use.marker - 1) == "<" || editor.Text(use.last + 1) == ">";
    return (isTemplateArgument && editor.Text(use.marker - 2) != "<") || DemandForConstant(editor, use) != use.marker;
}

/// The body becomes a generic lambda, which takes a type that says whether a key is the chosen one.
void CopyBodyForEachKey(Editor& editor, size_t open, size_t close) {
    std::map<std::string, std::string> tests;
    std::string declarations;
    for (size_t i = open; i < close; ++i) {
        if (editor.Text(i) == kKeyMarker) {
            const KeyTest use(editor, i);
            const std::string key = "static_cast<uint64_t>" + editor.Line(i + 1, use.test);
            tests[key] = editor.Line(use.test, use.last + 1);
            editor.Remove(i, use.last);
            editor.After(i) = "(decltype(cubekitKey)::value == " + key + ")";
            i = use.last;
        } else if (editor.Spells(
                       i, {"__extension__", "(", "{", "static", "constexpr", "const", "char", "*", "cubekitName"})) {
            // A declaration of the kernel's type names its function, so it must stay outside the lambda.
            const size_t last = editor.Match(i + 1);
            declarations += editor.Line(i, last + 1) + "; ";
            editor.Remove(i, last);
            editor.After(i) = "void()";
            i = last;
        }
    }
    editor.After(open) = " " + declarations + "const auto cubekitBody = [&]([[maybe_unused]] auto cubekitKey) {";
    std::string calls = "}; ";
    for (const auto& [key, test] : tests) {
        calls.append("if ")
            .append(test)
            .append(" { return cubekitBody(std::integral_constant<uint64_t, ")
            .append(key)
            .append(">()); } ");
    }
    editor.Before(close) = calls + "cubekitBody(std::integral_constant<uint64_t, ~uint64_t{0}>()); ";
}

/// The brace that opens the body of the kernel whose declaration is being read; 0 if it has none.
size_t BodyAfter(const Editor& editor, size_t i) {
    for (; i < editor.Size() && !editor.IsOneOf(i, ";{"); ++i) {
        i = editor.IsOneOf(i, "([") ? editor.Match(i) : i;
    }
    return editor.Text(i) == "{" ? i : 0;
}

bool IsConstantName(std::string_view word) {
    return word.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

}  // namespace

std::string RewriteKeyTests(std::string_view source) {
    if (source.find(kKeyMarker) == std::string_view::npos) {
        return std::string(source);
    }
    Editor editor(source);
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (const size_t open = editor.Text(i) == "__cubekit_global__" ? BodyAfter(editor, i) : 0; open != 0) {
            const size_t close = editor.Match(open);
            for (size_t at = open; at < close; ++at) {
                if (editor.Text(at) == kKeyMarker && NeedsConstant(editor, {editor, at})) {
                    CopyBodyForEachKey(editor, open, close);
                    i = close;
                    break;
                }
            }
        } else if (editor.Text(i) == kKeyMarker) {
            const KeyTest use(editor, i);
            if (const size_t demand = DemandForConstant(editor, use); editor.Spells(demand - 1, {"if", "constexpr"})) {
                editor.Remove(demand, demand);
            }
            editor.Remove(i, use.test - 1);
        }
    }
    return editor.Result();
}

std::string DiscardOtherKeys(std::string_view source, std::string_view key) {
    Editor editor(source);
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (!editor.Spells(i, {"if", "("})) {
            continue;
        }
        const size_t close = editor.Match(i + 1);
        size_t at = i + 2;
        for (; at < close; ++at) {
            if (editor.Spells(at, {key, "=", "=", "("})) {
                const size_t end = editor.Match(at + 3);
                for (at += 4; at < end && (!editor.IsWord(at) || IsConstantName(editor.Text(at)));) {
                    ++at;
                }
                if (at != end) {
                    break;
                }
            } else if (!editor.IsOneOf(at, "()|&!")) {
                break;
            }
        }
        if (at == close) {
            editor.After(i) = " constexpr";
        }
    }
    return editor.Result();
}

}  // namespace cubekit::cc
