// Changes of flags that the model has found to make a launch faster.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tools/cubekit/launches.hpp"

namespace cubekit::tool {

struct Suggestion {
    std::string cause;
    std::vector<std::string> add;     ///< Flags with their values, to put in the command.
    std::vector<std::string> remove;  ///< Those to take out of it.
    double microseconds;
    double gain;  ///< The share of the time that it saves.
};

class Advice {
public:
    Advice() = default;
    /// For a launch of that time, and with those flags among the ones that advice may change.
    Advice(double microseconds, std::vector<std::string> flags)
        : microseconds_(microseconds), flags_(std::move(flags)) {}

    /// Keeps a change that was timed, if it gains enough and is the best for its cause.
    void Weigh(const std::string& cause, const std::vector<std::string>& flags, double microseconds);

    /// The largest gain comes first.
    const std::vector<Suggestion>& Suggestions() const { return suggestions_; }
    std::vector<std::string> Sentences() const;

    /// What is worth knowing, but is no change of this launch, and so cannot be tried.
    std::vector<std::string> notes;

private:
    double microseconds_ = 0;
    std::vector<std::string> flags_;
    std::vector<Suggestion> suggestions_;
};

void PrintAdvice(const Advice& advice);

}  // namespace cubekit::tool
