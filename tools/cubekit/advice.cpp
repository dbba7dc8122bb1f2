#include "tools/cubekit/advice.hpp"

#include <algorithm>
#include <iterator>

#include "tools/cubekit/json_report.hpp"
#include "tools/cubekit/report.hpp"

namespace cubekit::tool {
namespace {

std::vector<std::string> FlagsBeyond(const std::vector<std::string>& flags, const std::vector<std::string>& others) {
    std::vector<std::string> beyond;
    std::copy_if(flags.begin(), flags.end(), std::back_inserter(beyond),
                 [&](const std::string& flag) { return std::count(others.begin(), others.end(), flag) == 0; });
    return beyond;
}

}  // namespace

void Advice::Weigh(const std::string& cause, const std::vector<std::string>& flags, double microseconds) {
    constexpr double kLeastGain = 0.02;
    const double gain = 1 - microseconds / microseconds_;
    const auto rival = std::find_if(suggestions_.begin(), suggestions_.end(),
                                    [&](const Suggestion& other) { return other.cause == cause; });
    if (gain < kLeastGain || (rival != suggestions_.end() && rival->gain >= gain)) {
        return;
    }
    (rival != suggestions_.end() ? *rival : suggestions_.emplace_back()) = {
        cause, FlagsBeyond(flags, flags_), FlagsBeyond(flags_, flags), microseconds, gain};
    std::stable_sort(suggestions_.begin(), suggestions_.end(),
                     [](const Suggestion& x, const Suggestion& y) { return x.gain > y.gain; });
}

std::vector<std::string> Advice::Sentences() const {
    std::vector<std::string> sentences;
    for (const Suggestion& s : suggestions_) {
        const char* link = s.remove.empty() ? "" : s.add.empty() ? "without " : " in place of ";
        sentences.push_back(fmt::format("{}: try {}{}{} ({:.2f} us, {:.0f}% less)", s.cause, fmt::join(s.add, " "),
                                        link, fmt::join(s.remove, " "), s.microseconds, 100 * s.gain));
    }
    return sentences;
}

void PrintAdvice(const Advice& advice) {
    PrintLines("advice", advice.Sentences());
    PrintLines("note", advice.notes);
}

Json JsonOf(const Advice& advice) {
    Json tried = Json::array();
    for (const Suggestion& s : advice.Suggestions()) {
        tried.push_back({{"cause", s.cause},
                         {"add", s.add},
                         {"remove", s.remove},
                         {"modelled_us", s.microseconds},
                         {"gain", s.gain}});
    }
    return {{"advice", advice.Sentences()}, {"advice_flags", tried}, {"notes", advice.notes}};
}

}  // namespace cubekit::tool
