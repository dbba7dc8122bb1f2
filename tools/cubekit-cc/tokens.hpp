// Preprocessed C++ as tokens, only as finely as the rewriter needs.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cubekit::cc {

struct Token {
    enum class Kind { Word, Literal, Symbol };

    Kind kind;
    std::string_view text;  ///< Points into the source. A symbol is one character.
};

/// Skips white space, comments, line markers and pragmas.
std::vector<Token> Tokenise(std::string_view source);

/// The parts of preprocessed text that came from the files that pass.
std::string PartsFrom(std::string_view source, bool (*isKept)(std::string_view file));

/// Whether the file is one of the compiler's, the system's or cubekit's.
bool IsInstalledHeader(std::string_view file);

/// Whether the file is the user's, or has the vendor's tiling structs.
bool MayHoldTilingStructs(std::string_view file);

/// "file:line" of an offset, as the line markers give it.
std::string LocationOf(std::string_view source, size_t offset);

}  // namespace cubekit::cc
