// A preprocessed source as tokens, and edits to it that add and remove no line.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cubekit-cc/tokens.hpp"

namespace cubekit::cc {

/// Its message starts with "file:line: error:".
class SyntaxError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The tokens from `first` up to `end`.
struct Span {
    size_t first;
    size_t end;
};

/// Indices are of tokens. One that is outside the source, as one that wrapped below 0 is, has no text.
class Editor {
public:
    explicit Editor(std::string_view source) : source_(source), tokens_(Tokenise(source)), edits_(tokens_.size()) {}

    size_t Size() const { return tokens_.size(); }
    std::string_view Text(size_t i) const { return i < Size() ? tokens_[i].text : ""; }
    bool IsWord(size_t i) const { return i < Size() && tokens_[i].kind == Token::Kind::Word; }
    bool IsOneOf(size_t i, std::string_view symbols) const;
    bool IsAmong(size_t i, std::initializer_list<std::string_view> words) const {
        return std::find(words.begin(), words.end(), Text(i)) != words.end();
    }
    bool IsTriple(size_t i, char symbol) const;
    /// Whether these tokens follow one another from `i` on.
    bool Spells(size_t i, std::initializer_list<std::string_view> texts) const;
    /// The bracket that matches the one at `from`, in either direction.
    size_t Match(size_t from) const;
    /// The tokens from `first` up to `end`, on one line. Refuses a literal that has several.
    std::string Line(size_t first, size_t end) const;

    /// What the commas part in the bracket at `open`, as the preprocessor sees it. Empty parts are left out.
    std::vector<Span> ArgumentsIn(size_t open) const;

    /// "file:line"
    std::string Location(size_t i) const { return LocationOf(source_, OffsetOf(i)); }
    [[noreturn]] void Refuse(size_t i, const std::string& reason) const;

    std::string& Before(size_t i) { return edits_.at(i).before; }
    std::string& After(size_t i) { return edits_.at(i).after; }
    /// From `first` to `last`, with any pragma between them.
    void Remove(size_t first, size_t last);

    std::string Result() const;

private:
    struct Edit {
        std::string before;
        std::string after;
        bool isRemoved = false;
        bool dropsPragmas = false;  ///< Those before it.
    };

    size_t OffsetOf(size_t i) const { return static_cast<size_t>(tokens_[i].text.data() - source_.data()); }

    std::string_view source_;
    std::vector<Token> tokens_;
    std::vector<Edit> edits_;
};

}  // namespace cubekit::cc
