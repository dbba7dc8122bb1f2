// The same in JSON. It is apart from report.hpp, because the library for it is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/cubekit/advice.hpp"

namespace cubekit::tool {

using Json = nlohmann::ordered_json;

/// The outcome's keys, around those that describe what was launched.
Json ReportOf(const Outcome& outcome, const Chip& chip, const Json& description);
Json JsonOf(const Advice& advice);
void Print(const Json& object);

}  // namespace cubekit::tool
