// A reader of JSON, for tuning tables. The headers depend on no library but fmt.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cubekit::detail {

struct JsonValue {
    enum class Kind : uint8_t { Null, Boolean, Number, String, Array, Object };

    Kind kind = Kind::Null;
    uint32_t line = 0;
    std::string key;               ///< Of an object's member.
    std::string text;              ///< A string's characters, or any other scalar as it is written.
    std::vector<JsonValue> items;  ///< Of an array or an object.
};

/// Its message starts with the line.
class JsonError : public std::runtime_error {
public:
    JsonError(uint32_t line, const std::string& cause)
        : std::runtime_error("line " + std::to_string(line) + ": " + cause) {}
};

class JsonParser {
public:
    /// Throws JsonError.
    static JsonValue Parse(std::string_view text) {
        JsonParser parser(text);
        parser.Take("\xEF\xBB\xBF");  // Some editors write this mark.
        JsonValue value = parser.Value(0);
        parser.SkipSpace();
        if (!parser.rest_.empty()) {
            parser.Fail("the end of the file");
        }
        return value;
    }

private:
    static constexpr uint32_t kMaxDepth = 16;

    explicit JsonParser(std::string_view text) : rest_(text) {}

    [[noreturn]] void Fail(const std::string& expected) const {
        throw JsonError(line_,
                        rest_.empty() ? "the file ends where " + expected + " should be" : "expected " + expected);
    }

    bool Take(std::string_view word) {
        const bool isThere = rest_.substr(0, word.size()) == word;
        rest_.remove_prefix(isThere ? word.size() : 0);
        return isThere;
    }

    std::string_view TakeAll(const char* characters) {
        const std::string_view run = rest_.substr(0, rest_.find_first_not_of(characters));
        rest_.remove_prefix(run.size());
        return run;
    }

    void SkipSpace() {
        for (const char c : TakeAll(" \t\r\n")) {
            line_ += c == '\n' ? 1 : 0;
        }
    }

    bool TakeSign(std::string_view sign) {
        SkipSpace();
        return Take(sign);
    }

    JsonValue Value(uint32_t depth) {
        using Kind = JsonValue::Kind;
        SkipSpace();
        JsonValue value;
        value.line = line_;
        const std::string_view start = rest_;
        if (Take("{") || Take("[")) {
            value.kind = start[0] == '{' ? Kind::Object : Kind::Array;
            ReadItems(value, depth + 1);
        } else if (Take("\"")) {
            value.kind = Kind::String;
            value.text = RestOfString();
        } else {
            value.kind = Take("null") ? Kind::Null : Take("true") || Take("false") ? Kind::Boolean : Kind::Number;
            if (value.kind == Kind::Number) {
                SkipNumber();
            }
            value.text = start.substr(0, start.size() - rest_.size());
        }
        return value;
    }

    void ReadItems(JsonValue& value, uint32_t depth) {
        if (depth > kMaxDepth) {
            throw JsonError(line_, "values are nested more than " + std::to_string(kMaxDepth) + " deep");
        }
        const bool isObject = value.kind == JsonValue::Kind::Object;
        const std::string end = isObject ? "}" : "]";
        while (!TakeSign(end)) {
            if (!value.items.empty() && !Take(",")) {
                Fail("',' or '" + end + "'");
            }
            std::string key;
            if (isObject) {
                if (!TakeSign("\"")) {
                    Fail("a key in quotes");
                }
                key = RestOfString();
                if (!TakeSign(":")) {
                    Fail("':'");
                }
            }
            value.items.push_back(Value(depth));
            value.items.back().key = key;
        }
    }

    void SkipNumber() {
        const auto digits = [this](const char* expected) {
            if (TakeAll("0123456789").empty()) {
                Fail(expected);
            }
        };
        Take("-");
        digits("a value");
        if (Take(".")) {
            digits("a digit");
        }
        if (Take("e") || Take("E")) {
            if (!Take("+")) {
                Take("-");
            }
            digits("an exponent");
        }
    }

    std::string RestOfString() {
        constexpr std::string_view kEscapes = "\"\\/bfnrt";
        constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
        std::string text;
        while (!Take("\"")) {
            if (Take("\\u")) {
                AppendCharacter(text);
                continue;
            }
            const bool isEscape = Take("\\");
            if (rest_.empty() || static_cast<uint8_t>(rest_[0]) < ' ' ||
                (isEscape && kEscapes.find(rest_[0]) == std::string_view::npos)) {
                Fail(isEscape ? "an escape" : "a closing quote");
            }
            text += isEscape ? kEscaped[kEscapes.find(rest_[0])] : rest_[0];
            rest_.remove_prefix(1);
        }
        return text;
    }

    uint32_t CodeUnit() {
        const std::string digits(rest_.substr(0, 4));
        if (digits.size() != 4 || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
            Fail("four hexadecimal digits");
        }
        rest_.remove_prefix(4);
        return static_cast<uint32_t>(std::stoul(digits, nullptr, 16));
    }

    /// From the UTF-16 of an escape to UTF-8.
    void AppendCharacter(std::string& text) {
        uint32_t code = CodeUnit();
        if (code >> 10 == 0x36 && Take("\\u")) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (CodeUnit() & 0x3ff));
        }
        constexpr uint32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
        uint32_t following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        text += static_cast<char>(kLeads[following] | code >> 6 * following);
        while (following-- != 0) {
            text += static_cast<char>(0x80 | (code >> 6 * following & 0x3f));
        }
    }

    std::string_view rest_;
    uint32_t line_ = 1;
};

}  // namespace cubekit::detail
