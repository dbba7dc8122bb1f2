// A status as a sentence. It needs no library, so that a kernel on the host backend can print one too.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/config/status.hpp"

namespace cubekit {

constexpr const char* NameOf(Rule rule) {
    constexpr const char* kNames[] = {"Ok",
#define CUBEKIT_RULE_STRING(name, text, remedy) #name,
                                      CUBEKIT_RULES(CUBEKIT_RULE_STRING)
#undef CUBEKIT_RULE_STRING
    };
    return kNames[static_cast<uint8_t>(rule)];
}

constexpr const char* NameOf(Field field) {
    constexpr const char* kNames[] = {"",
#define CUBEKIT_FIELD_STRING(name) #name,
                                      CUBEKIT_FIELDS(CUBEKIT_FIELD_STRING)
#undef CUBEKIT_FIELD_STRING
    };
    return kNames[static_cast<uint8_t>(field)];
}

namespace detail {

/// "ok", or the field, the broken rule with its numbers, a remedy, and the rule's name. Host code only.
class StatusText {
public:
    explicit StatusText(const Status& status) {
        constexpr const char* kTexts[] = {"ok",
#define CUBEKIT_RULE_TEXT(name, text, remedy) text "; " remedy " [" #name "]",
                                          CUBEKIT_RULES(CUBEKIT_RULE_TEXT)
#undef CUBEKIT_RULE_TEXT
        };
        *this << NameOf(status.field) << (status.field != Field::None ? ": " : "");
        for (const char* at = kTexts[static_cast<uint8_t>(status.rule)]; *at != '\0'; ++at) {
            if (*at != '{') {
                Add(*at);
                continue;
            }
            const int index = at[1] - '0';
            const uint64_t value = status.values[index % 3];
            index < 3 ? *this << value : *this << NameOf(static_cast<DataType>(value));
            at += 2;
        }
    }

    const char* Get() const { return text_; }

    StatusText& operator<<(const char* text) {
        for (; *text != '\0'; ++text) {
            Add(*text);
        }
        return *this;
    }

    StatusText& operator<<(uint64_t value) {
        if (value >= 10) {
            *this << value / 10;
        }
        Add(static_cast<char>('0' + value % 10));
        return *this;
    }

private:
    void Add(char letter) {
        if (size_ + 1 < sizeof text_) {
            text_[size_++] = letter;
        }
    }

    char text_[2048] = {};
    uint32_t size_ = 0;
};

}  // namespace detail
}  // namespace cubekit
