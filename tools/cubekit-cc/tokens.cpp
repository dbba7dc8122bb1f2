#include "tools/cubekit-cc/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cubekit::cc {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsWordPart(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

/// Just past the next `mark`, or the end.
size_t Past(std::string_view source, std::string_view mark, size_t from) {
    const size_t at = source.find(mark, from);
    return at == std::string_view::npos ? source.size() : at + mark.size();
}

size_t PastQuoted(std::string_view source, size_t start) {
    size_t at = start + 1;
    while (at < source.size() && source[at] != source[start] && source[at] != '\n') {
        at += source[at] == '\\' ? 2 : 1;
    }
    return std::min(at + 1, source.size());
}

size_t PastRawString(std::string_view source, size_t quote) {
    const size_t open = std::min(source.find('(', quote), source.size());
    return Past(source, ")" + std::string(source.substr(quote + 1, open - quote - 1)) + "\"", open);
}

/// A number takes in digit separators, which would else open a character literal.
size_t PastWord(std::string_view source, size_t start) {
    size_t at = start;
    while (at < source.size() &&
           (IsWordPart(source[at]) || (IsDigit(source[start]) && (source[at] == '\'' || source[at] == '.')))) {
        ++at;
    }
    return at;
}

}  // namespace

std::vector<Token> Tokenise(std::string_view source) {
    std::vector<Token> tokens;
    for (size_t at = 0, end = 0; at < source.size(); at = end) {
        const char c = source[at];
        end = at + 1;
        Token::Kind kind = Token::Kind::Symbol;
        if (c == '#' || source.substr(at, 2) == "//" || source.substr(at, 2) == "/*") {
            end = source.substr(at, 2) == "/*" ? Past(source, "*/", at + 2) : Past(source, "\n", at);
            continue;
        }
        if (std::isspace(static_cast<unsigned char>(c)) != 0) {
            continue;
        }
        if (c == '"' || c == '\'') {
            kind = Token::Kind::Literal;
            end = PastQuoted(source, at);
        } else if (IsWordPart(c)) {
            end = PastWord(source, at);
            const std::string_view word = source.substr(at, end - at);
            const bool isRaw = source.substr(end, 1) == "\"" &&
                               (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R");
            kind = isRaw || IsDigit(c) ? Token::Kind::Literal : Token::Kind::Word;
            end = isRaw ? PastRawString(source, end) : end;
        }
        tokens.push_back({kind, source.substr(at, end - at)});
    }
    return tokens;
}

std::string PartsFrom(std::string_view source, bool (*isKept)(std::string_view file)) {
    std::string kept;
    bool keeps = true;
    while (!source.empty()) {
        const std::string_view line = source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
        if (const size_t open = line.find('"'); line.substr(0, 2) == "# " && open != std::string_view::npos) {
            keeps = isKept(line.substr(open + 1, line.rfind('"') - open - 1));
        }
        kept += keeps ? line : "";
        source.remove_prefix(line.size());
    }
    return kept;
}

bool IsInstalledHeader(std::string_view file) {
    const auto has = [&](const char* part) { return file.find(part) != std::string_view::npos; };
    return file.substr(0, 13) == "/usr/include/" || has("/lib/gcc") || has("/lib/clang/") || has("/include/c++/") ||
           has("/include/cubekit/") || has("/cubekit/include/fmt/");
}

bool MayHoldTilingStructs(std::string_view file) {
    const size_t ours = file.rfind("/include/cubekit/");
    return !IsInstalledHeader(file) ||
           (ours != std::string_view::npos && file.find("tiling", ours) != std::string_view::npos);
}

std::string LocationOf(std::string_view source, size_t offset) {
    std::string_view file = "<input>";
    size_t line = 1;
    for (size_t at = 0, next = 0; (next = Past(source, "\n", at)) <= offset && next > at; at = next) {
        const std::string_view text = source.substr(at, next - at);
        const size_t quote = text.find('"');
        ++line;
        if (text.substr(0, 2) == "# " && quote != std::string_view::npos) {
            std::from_chars(text.data() + 2, text.data() + quote, line);
            file = text.substr(quote + 1, text.rfind('"') - quote - 1);
        }
    }
    return std::string(file) + ":" + std::to_string(line);
}

}  // namespace cubekit::cc
