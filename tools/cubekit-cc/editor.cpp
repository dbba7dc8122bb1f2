#include "tools/cubekit-cc/editor.hpp"

#include <algorithm>

namespace cubekit::cc {

bool Editor::IsOneOf(size_t i, std::string_view symbols) const {
    return Text(i).size() == 1 && symbols.find(Text(i)) != std::string_view::npos;
}

bool Editor::IsTriple(size_t i, char symbol) const {
    return Text(i) == std::string_view(&symbol, 1) && source_.substr(OffsetOf(i), 3) == std::string(3, symbol);
}

bool Editor::Spells(size_t i, std::initializer_list<std::string_view> texts) const {
    return std::all_of(texts.begin(), texts.end(), [&](std::string_view text) { return Text(i++) == text; });
}

size_t Editor::Match(size_t from) const {
    const bool forward = IsOneOf(from, "([{");
    int depth = 0;
    for (size_t i = from; i < Size(); forward ? ++i : --i) {
        depth += IsOneOf(i, "([{") ? 1 : IsOneOf(i, ")]}") ? -1 : 0;
        if (depth == 0) {
            return i;
        }
    }
    Refuse(from, "this bracket has no partner");
}

std::string Editor::Line(size_t first, size_t end) const {
    std::string text;
    for (size_t i = first; i < std::min(end, Size()); ++i) {
        if (Text(i).find('\n') != std::string_view::npos) {
            Refuse(i, "a literal in a kernel's declaration must end on its own line");
        }
        const bool touches = i == first || OffsetOf(i - 1) + Text(i - 1).size() == OffsetOf(i);
        text.append(touches ? "" : " ").append(Text(i));
    }
    return text;
}

void Editor::Refuse(size_t i, const std::string& reason) const {
    throw SyntaxError(LocationOf(source_, i < Size() ? OffsetOf(i) : source_.size()) + ": error: " + reason);
}

void Editor::Remove(size_t first, size_t last) {
    for (size_t i = first; i <= last && i < Size(); ++i) {
        edits_[i].isRemoved = true;
        edits_[i].dropsPragmas = edits_[i].dropsPragmas || i != first;
    }
}

std::vector<Span> Editor::ArgumentsIn(size_t open) const {
    std::vector<Span> arguments;
    const size_t close = Match(open);
    for (size_t i = open + 1, first = i; i <= close; ++i) {
        if (i == close || Text(i) == ",") {
            if (i != first) {
                arguments.push_back({first, i});
            }
            first = i + 1;
        } else if (IsOneOf(i, "([{")) {
            i = Match(i);
        }
    }
    return arguments;
}

std::string Editor::Result() const {
    std::string out;
    size_t copied = 0;
    for (size_t i = 0; i < Size(); ++i) {
        if (edits_[i].before.empty() && edits_[i].after.empty() && !edits_[i].isRemoved && !edits_[i].dropsPragmas) {
            continue;
        }
        const size_t gapStart = i == 0 ? 0 : OffsetOf(i - 1) + Text(i - 1).size();
        out.append(source_.substr(copied, gapStart - copied));
        std::string gap(source_.substr(gapStart, OffsetOf(i) - gapStart));
        for (size_t at = 0; edits_[i].dropsPragmas && (at = gap.find("#pragma", at)) != std::string::npos;) {
            gap.erase(at, gap.find('\n', at) - at);
        }
        out.append(gap).append(edits_[i].before).append(edits_[i].isRemoved ? "" : Text(i)).append(edits_[i].after);
        if (edits_[i].isRemoved) {  // A raw string may hold line breaks.
            out.append(static_cast<size_t>(std::count(Text(i).begin(), Text(i).end(), '\n')), '\n');
        }
        copied = OffsetOf(i) + Text(i).size();
    }
    return out.append(source_.substr(copied));
}

}  // namespace cubekit::cc
