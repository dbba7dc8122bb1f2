#include "tools/operator/cmake_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "cubekit/arch/chip.hpp"
#include "tools/operator/source_tree.hpp"

namespace cubekit::folder {
namespace {

/// Each command's name, and the text in its brackets.
std::vector<std::pair<std::string, std::string>> CommandsIn(const std::string& text) {
    std::vector<std::pair<std::string, std::string>> commands(1);
    int depth = 0;
    bool isQuoted = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        auto& [name, inside] = commands.back();
        isQuoted = isQuoted != (c == '"' && (at == 0 || text[at - 1] != '\\'));
        if (c == '#' && !isQuoted) {
            const bool isBlock = text.compare(at, 3, "#[[") == 0;
            at = std::min(text.find(isBlock ? "]]" : "\n", at), text.size()) + (isBlock ? 1 : 0);
            inside += ' ';
        } else if (c == '(' && !isQuoted) {
            inside += depth++ == 0 ? "" : " ( ";
        } else if (c == ')' && !isQuoted && depth > 1) {
            --depth;
            inside += " ) ";
        } else if (c == ')' && !isQuoted) {
            depth = 0;
            commands.emplace_back();
        } else if (depth != 0) {
            inside += c == '"' || c == ';' ? ' ' : c;
        } else if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
            name += detail::Lower(c);
        }
    }
    commands.pop_back();
    return commands;
}

class CMakeReader {
public:
    std::vector<CMakeCall> Read(const std::string& text) {
        std::vector<CMakeCall> calls;
        for (const auto& [command, inside] : CommandsIn(text)) {
            std::istringstream words(Expanded(inside));
            CMakeCall call{command, {std::istream_iterator<std::string>(words), {}}, true, ""};
            if (Branches(call)) {
                continue;
            }
            for (const Branch& branch : open_) {
                call.guessed = call.isReached && !branch.guessed.empty() ? branch.guessed : call.guessed;
                call.isReached = call.isReached && branch.isTaken;
            }
            if (call.isReached) {
                Assign(call);
            }
            calls.push_back(call);
        }
        return calls;
    }

private:
    struct Branch {
        bool isTaken = false;
        bool wasAnyTaken = false;
        std::string guessed{};
    };

    std::string Expanded(std::string text) const {
        for (const auto& [name, value] : variables_) {
            const std::string reference = "${" + name + "}";
            for (size_t at = 0; (at = text.find(reference, at)) != std::string::npos; at += value.size()) {
                text.replace(at, reference.size(), value);
            }
        }
        return text;
    }

    /// False if the call is no part of an if.
    bool Branches(const CMakeCall& call) {
        if (call.command == "if") {
            Enter(open_.emplace_back(), call.arguments);
        } else if (!open_.empty() && (call.command == "elseif" || call.command == "else")) {
            Enter(open_.back(), call.command == "else" ? Words{"ON"} : call.arguments);
        } else if (!open_.empty() && call.command == "endif") {
            open_.pop_back();
        } else {
            return false;
        }
        return true;
    }

    void Enter(Branch& branch, const Words& condition) const {
        static const std::set<std::string> trueWords{"1", "on", "yes", "true", "y"};
        static const std::set<std::string> falseWords{"0", "off", "no", "false", "n", ""};
        const bool isNegated = condition.size() == 2 && condition[0] == "NOT";
        const bool isLone = condition.size() == 1 || isNegated;
        const auto variable = isLone ? variables_.find(condition.back()) : variables_.end();
        const std::string value = !isLone                        ? ""
                                  : variable != variables_.end() ? Squeezed(variable->second)
                                                                 : Squeezed(condition.back());
        const bool isKnown =
            isLone && (variable != variables_.end() || trueWords.count(value) + falseWords.count(value) != 0);
        if (!isKnown && !branch.wasAnyTaken) {
            branch.guessed = fmt::format("{}", fmt::join(condition, " "));
        }
        branch.isTaken = !branch.wasAnyTaken && (isKnown && falseWords.count(value) == 0) != isNegated;
        branch.wasAnyTaken = branch.wasAnyTaken || branch.isTaken;
    }

    void Assign(const CMakeCall& call) {
        const Words& words = call.arguments;
        if (call.command == "set" && !words.empty()) {
            const auto end = std::find(words.begin() + 1, words.end(), "CACHE");
            variables_[words[0]] = fmt::format("{}", fmt::join(words.begin() + 1, end, " "));
        } else if (call.command == "list" && words.size() > 2 && words[0] == "APPEND") {
            variables_[words[1]] += fmt::format(" {}", fmt::join(words.begin() + 2, words.end(), " "));
        }
    }

    /// The vendor's repositories set this in every build outside the vendor.
    std::map<std::string, std::string> variables_{{"BUILD_OPEN_PROJECT", "ON"}};
    std::vector<Branch> open_;
};

}  // namespace

std::vector<CMakeCall> CMakeCallsIn(const std::string& text) { return CMakeReader().Read(text); }

}  // namespace cubekit::folder
