// What the tool prints, for people and as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/tuner.hpp"
#include "tools/cubekit/verify.hpp"

namespace cubekit::tool {

struct Outcome {
    bool ok = false;
    double hostSeconds = 0;
    std::vector<testing::Finding> findings{};
    std::optional<Verdict> verdict{};  ///< Empty if the result was not compared.
    std::optional<Modelled> modelled{};
    std::vector<Trial> trials{};  ///< Of a search.
};

/// The part that is known before the launch.
void PrintPlan(const Job& job, const Chip& chip);
void PrintOutcome(const Plan& plan, const Outcome& outcome, const testing::Settings& settings);
void PrintModel(const Job& job, const Outcome& outcome, const Chip& chip);
void PrintJson(const Job& job, const Outcome& outcome, const Chip& chip);
void PrintRefusal(const std::string& reason, bool json);

}  // namespace cubekit::tool
