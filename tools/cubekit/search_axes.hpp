// The directions in which `tune` looks for a faster plan.
#pragma once

#include <vector>

#include "tools/cubekit/tuner.hpp"

namespace cubekit::tool {

/// The neighbours of a trial, along one axis of the search. `given` is what the user fixed. Some may not fit the chip.
using Axis = std::vector<Options> (*)(const Trial& best, const Options& given);

const std::vector<Axis>& Axes();

/// Each method for quantised weights, at its own choice. Split activations have only their cores to vary.
std::vector<Options> Methods(const Options& given, const Chip& chip);

}  // namespace cubekit::tool
