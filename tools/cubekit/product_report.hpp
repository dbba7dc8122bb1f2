// What the tool prints about a product, for people and as JSON.
#pragma once

#include <vector>

#include "tools/cubekit/product_advice.hpp"
#include "tools/cubekit/report.hpp"
#include "tools/cubekit/tuner.hpp"

namespace cubekit::tool {

/// The part that is known before the launch.
void PrintPlan(const Job& job, const Options& options, const Chip& chip);

// `trials` is empty unless there was a search.
void PrintModel(const Outcome& outcome, const Advice& advice, const std::vector<Trial>& trials);
void PrintJson(const Job& job, const Outcome& outcome, const Advice& advice, const std::vector<Trial>& trials,
               const Options& options, const Chip& chip);

}  // namespace cubekit::tool
