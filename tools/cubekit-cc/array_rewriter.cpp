#include "tools/cubekit-cc/array_rewriter.hpp"

#include <vector>

#include "tools/cubekit-cc/editor.hpp"

namespace cubekit::cc {
namespace {

/// Followed by the emulator's name for the buffer.
constexpr std::string_view kSpaceMarker = "__cubekit_space_";

/// The names that the statement at `marker` declares, and where it ends. Empty unless it declares only arrays, of
/// values and with no initialiser.
std::vector<size_t> ArraysAt(const Editor& editor, size_t marker, size_t& end) {
    std::vector<size_t> names;
    end = marker + 1;
    while (editor.IsWord(end) || editor.IsOneOf(end, ":<>")) {
        ++end;
    }
    for (--end; editor.IsWord(end) && editor.Text(end + 1) == "["; ++end) {
        names.push_back(end++);
        while (editor.Text(end) == "[") {
            end = editor.Match(end) + 1;
        }
        if (editor.Text(end) == ";") {
            return names;
        }
        if (editor.Text(end) != ",") {
            break;
        }
    }
    return {};
}

}  // namespace

std::string RewriteArrays(std::string_view source) {
    Editor editor(source);
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (editor.Text(i).substr(0, kSpaceMarker.size()) != kSpaceMarker) {
            continue;
        }
        editor.Remove(i, i);
        size_t end = 0;
        for (const size_t at : editor.IsOneOf(i - 1, ";{}") ? ArraysAt(editor, i, end) : std::vector<size_t>()) {
            const std::string name(editor.Text(at));
            editor.After(i) = "typedef";
            editor.Before(at) = "cubekitArray_";
            editor.After(end)
                .append(" static char cubekitKey_" + name)
                .append("; cubekitArray_" + name)
                .append("& " + name)
                .append(" = ::cubekit::detail::emu::DeclareArray<cubekitArray_" + name)
                .append(">(::cubekit::detail::emu::Space::")
                .append(editor.Text(i).substr(kSpaceMarker.size()))
                .append(", &cubekitKey_" + name)
                .append(");");
        }
    }
    return editor.Result();
}

}  // namespace cubekit::cc
