// The kernels that the tool is built with: one per pair of types, each reading all else from the plan.
#pragma once

#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/host/device.hpp"
#include "tools/cubekit/operands.hpp"

namespace cubekit::tool {

/// Runs a valid plan to its end.
Status RunPlan(const Device& device, const Plan& plan, const Operands& operands);

}  // namespace cubekit::tool
