#include "tools/cubekit-cc/dependency_rules.hpp"

#include <algorithm>

namespace cubekit::cc {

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
