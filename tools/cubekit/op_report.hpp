// What `cubekit op` prints, for people and as JSON.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cubekit_operator_folder.h"

namespace cubekit::tool {

struct OpOutcome {
    std::string name;
    const Chip* chip;
    testing::OperatorRun run;
    std::vector<std::pair<std::string, testing::Comparison>> comparisons{};
    bool ok = false;
};

void PrintBuilt(const testing::OperatorFolder& op, bool json);
void PrintRun(const OpOutcome& outcome, bool json);

}  // namespace cubekit::tool
