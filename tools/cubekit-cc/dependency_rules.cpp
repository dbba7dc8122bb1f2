#include "tools/cubekit-cc/dependency_rules.hpp"

#include <algorithm>

namespace cubekit::cc {

Words PrerequisitesIn(const std::string& rules) {
    Words names(1);
    for (size_t i = std::min(rules.find(": "), rules.size()) + 1; i < rules.size() && rules[i] != '\n'; ++i) {
        const std::string pair = rules.substr(i, 2);
        if (pair == "\\ " || pair == "\\#" || pair == "$$") {
            names.back() += rules[++i];
        } else if (pair == "\\\n" || rules[i] == ' ') {
            i += pair == "\\\n" ? 1 : 0;
            names.emplace_back();
        } else {
            names.back() += rules[i];
        }
    }
    names.erase(std::remove(names.begin(), names.end(), ""), names.end());
    return names;
}

DependencyRules::DependencyRules(const Words& flags) {
    const auto named = std::find(flags.begin(), flags.end(), "-MF");
    file_ = named != flags.end() ? named[1] : "";
}

void DependencyRules::Gather() {
    const std::string text = ReadFile(file_);
    const size_t colon = text.find(": ");
    if (colon == std::string::npos) {
        return;
    }
    size_t end = colon;
    while (end < text.size() && (text[end] != '\n' || text[end - 1] == '\\')) {
        ++end;
    }
    rule_ += rule_.empty() ? text.substr(0, end) : " \\\n" + text.substr(colon + 1, end - colon - 1);
    phonyRules_ += text.substr(end);
    WriteFile(file_, rule_ + phonyRules_);
}

}  // namespace cubekit::cc
