#include "tools/cubekit-cc/source_needs.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace cubekit::cc {
namespace {

/// From line markers such as: # 12 "a.h" 1
std::set<std::string> FilesOf(const std::string& preprocessed) {
    std::set<std::string> files;
    std::istringstream lines(preprocessed);
    for (std::string line; std::getline(lines, line);) {
        const size_t open = line.find('"');
        if (line.rfind("# ", 0) != 0 || open == std::string::npos) {
            continue;
        }
        std::string name;
        for (size_t i = open + 1; i < line.size() && line[i] != '"'; ++i) {
            // clang writes a byte outside ASCII in octal.
            const bool isOctal = line[i] == '\\' && line.find_first_not_of("01234567", i + 1) > i + 3;
            name += isOctal           ? static_cast<char>(std::stoi(line.substr(i + 1, 3), nullptr, 8))
                    : line[i] == '\\' ? line[i + 1]
                                      : line[i];
            i += isOctal ? 3 : line[i] == '\\' ? 1 : 0;
        }
        const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
        if (name.rfind("/usr/include/c++", 0) != 0 && name.rfind("/usr/lib/", 0) != 0 && !has("/cubekit/ascendc/") &&
            !has("/cubekit/emu/")) {
            files.insert(name);
        }
    }
    return files;
}

Words TypeMacrosIn(const Words& flags) {
    Words names{"ORIG_DTYPE_"};
    for (const std::string& flag : flags) {
        if (flag.find("=DT_") != std::string::npos || flag.find("=FORMAT_") != std::string::npos) {
            names.push_back(flag.substr(0, flag.find('=')).substr(flag.rfind("-D", 0) == 0 ? 2 : 0));
        }
    }
    return names;
}

}  // namespace

SourceNeeds NeedsOf(const std::string& preprocessed, const Words& preprocessorFlags) {
    SourceNeeds needs;
    for (const std::string& file : FilesOf(preprocessed)) {
        const std::string text = ReadFile(file);
        const auto hasAny = [&](const Words& words) {
            return std::any_of(words.begin(), words.end(),
                               [&](const std::string& word) { return text.find(word) != std::string::npos; });
        };
        needs.testsCoreMacros =
            needs.testsCoreMacros || hasAny({"__DAV_CUBE__", "__DAV_VEC__", "__DAV_C220_", "__DAV_M200__"});
        needs.namesCoreType = needs.namesCoreType || hasAny({"g_coreType", "ASCEND_IS_"});
        needs.testsTypeMacros = needs.testsTypeMacros || hasAny(TypeMacrosIn(preprocessorFlags));
    }
    return needs;
}

}  // namespace cubekit::cc
