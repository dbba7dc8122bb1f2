// The operator framework's string.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace ge {

class AscendString {
public:
    AscendString() = default;
    AscendString(const char* text) : text_(text != nullptr ? text : "") {}  // NOLINT(google-explicit-constructor)
    AscendString(const char* text, size_t length) : text_(text, length) {}

    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    size_t Find(const AscendString& part) const { return text_.find(part.text_); }
    size_t Hash() const { return std::hash<std::string>()(text_); }

#define CUBEKIT_COMPARISON(symbol) \
    bool operator symbol(const AscendString& other) const { return text_ symbol other.text_; }
    CUBEKIT_COMPARISON(==)
    CUBEKIT_COMPARISON(!=)
    CUBEKIT_COMPARISON(<)
    CUBEKIT_COMPARISON(>)
    CUBEKIT_COMPARISON(<=)
    CUBEKIT_COMPARISON(>=)
#undef CUBEKIT_COMPARISON

private:
    std::string text_;
};

}  // namespace ge

template <>
struct std::hash<ge::AscendString> {
    size_t operator()(const ge::AscendString& text) const { return text.Hash(); }
};
