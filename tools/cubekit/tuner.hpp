// Searches for the tiling that is fastest under the model.
#pragma once

#include <functional>
#include <vector>

#include "tools/cubekit/model.hpp"

namespace cubekit::tool {

struct Trial {
    Options options;
    Job job;
    double microseconds;
    bool isStart = false;  ///< It is what the options give without a search.
};

/// Is told of each further share of a search that is done. The shares add up to 1.
using SearchProgress = std::function<void(double)>;

/// All that were tried, fastest first. What the options give is kept. `workers` time plans side by side, and change
/// nothing else. Throws InputError if the options allow no plan.
std::vector<Trial> Search(const Problem& problem, const Fusion& fusion, const Options& options,
                          const testing::Settings& settings, size_t workers, const SearchProgress& advance = nullptr);

/// About how much timing the search from that job takes, in the unit of TimingEffort.
double SearchEffort(const Job& start, SearchDepth depth);

/// The trial's kernel, as a table holds it.
TunedKernel KernelOf(const Trial& trial);

}  // namespace cubekit::tool
