#include "tools/operator/attributes.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "tools/operator/refuse.hpp"
#include "tools/operator/source_tree.hpp"

namespace cubekit::folder {
namespace {

using detail::op::Attribute;
using detail::op::AttributeKind;
using detail::op::AttributeValue;

std::string Trimmed(const std::string& text, const char* ends) {
    const size_t first = text.find_first_not_of(ends);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(ends) - first + 1);
}

// Each of these is false if the text is not of that type.

bool Read(const std::string& text, bool& value) {
    value = Squeezed(text) == "true" || text == "1";
    return value || Squeezed(text) == "false" || text == "0";
}

bool Read(const std::string& text, int64_t& value) {
    char* end = nullptr;
    errno = 0;
    value = std::strtoll(text.c_str(), &end, 10);
    return !text.empty() && *end == '\0' && errno == 0;
}

bool Read(const std::string& text, float& value) {
    char* end = nullptr;
    errno = 0;
    value = std::strtof(text.c_str(), &end);
    return !text.empty() && *end == '\0' && (errno == 0 || !std::isinf(value));
}

/// Items parted by commas, with or without the brackets of a list or a tuple.
template <class T>
bool Read(const std::string& text, std::vector<T>& values) {
    const bool hasBrackets = text.size() >= 2 && ((text.front() == '[' && text.back() == ']') ||
                                                  (text.front() == '(' && text.back() == ')'));
    const std::string items = Trimmed(hasBrackets ? text.substr(1, text.size() - 2) : text, " ");
    int depth = 0;
    for (size_t i = 0, first = 0; first < items.size(); ++i) {
        if (i == items.size() || (items[i] == ',' && depth == 0)) {
            T value{};
            if (!Read(Trimmed(items.substr(first, i - first), " "), value)) {
                return false;
            }
            values.push_back(value);
            first = i + 1;
        } else {
            depth += items[i] == '[' || items[i] == '(' ? 1 : items[i] == ']' || items[i] == ')' ? -1 : 0;
        }
    }
    return true;
}

template <class T>
AttributeValue ValueOf(const Attribute& attribute, const std::string& text) {
    T value{};
    if (!Read(Trimmed(text, " "), value)) {
        Refuse("the attribute {} takes {}, not '{}'", attribute.name, FormOf(attribute), text);
    }
    return AttributeValue(value);
}

AttributeValue Parse(const Attribute& attribute, const std::string& text) {
    switch (attribute.value.kind) {
        case AttributeKind::Bool: return ValueOf<bool>(attribute, text);
        case AttributeKind::Float: return ValueOf<float>(attribute, text);
        case AttributeKind::Int: return ValueOf<int64_t>(attribute, text);
        case AttributeKind::ListBool: return ValueOf<std::vector<bool>>(attribute, text);
        case AttributeKind::ListFloat: return ValueOf<std::vector<float>>(attribute, text);
        case AttributeKind::ListInt: return ValueOf<std::vector<int64_t>>(attribute, text);
        case AttributeKind::ListListInt: return ValueOf<std::vector<std::vector<int64_t>>>(attribute, text);
        case AttributeKind::String: break;
    }
    return AttributeValue(text.c_str());
}

}  // namespace

const char* FormOf(const Attribute& attribute) {
    constexpr const char* kForms[] = {"true or false",
                                      "a number",
                                      "an integer",
                                      "text",
                                      "truth values, as in true,false",
                                      "numbers, as in 0.5,2",
                                      "integers, as in 1,2",
                                      "lists of integers, as in [[1,2],[3]]"};
    return kForms[static_cast<int>(attribute.value.kind)];
}

gert::RuntimeAttrs AttributesOf(const std::string& name, const detail::op::Definition& definition,
                                const std::map<std::string, std::string>& given) {
    Words names;
    for (const Attribute& attribute : definition.attributes) {
        names.push_back(attribute.name);
    }
    for (const auto& entry : given) {
        if (std::count(names.begin(), names.end(), entry.first) == 0) {
            Refuse("{} has no attribute named '{}'; it has {}{}", name, entry.first, fmt::join(names, ", "),
                   names.empty() ? "none" : "");
        }
    }
    std::vector<AttributeValue> values;
    for (const Attribute& attribute : definition.attributes) {
        const auto text = given.find(attribute.name);
        if (text == given.end() && IsNeeded(attribute)) {
            Refuse("{} needs the attribute {}, which takes {}", name, attribute.name, FormOf(attribute));
        }
        values.push_back(text != given.end() ? Parse(attribute, text->second) : attribute.value);
    }
    return gert::RuntimeAttrs(values);
}

}  // namespace cubekit::folder
