// Searches for the tiling that is fastest under the model.
#pragma once

#include <string>
#include <vector>

#include "tools/cubekit/model.hpp"

namespace cubekit::tool {

struct Trial {
    Options options;
    Job job;
    double microseconds;
};

/// All that were tried, fastest first. What the options give is kept. Throws InputError if they allow no plan.
std::vector<Trial> Search(const Problem& problem, const Fusion& fusion, const Options& options,
                          const testing::Settings& settings);

/// An expression that fixes the plan at compile time, as far as its method allows.
std::string ConfigLine(const Job& job);
/// The GemmOptions that go with it.
std::string OptionsLine(const Job& job);
/// Statements that set what the constructor of GemmOptions does not take.
std::vector<std::string> MemberLines(const Job& job);

}  // namespace cubekit::tool
