// printf for kernels, without the rest of the API.
#pragma once

#include "cubekit/ascendc/emulated/debug.hpp"
