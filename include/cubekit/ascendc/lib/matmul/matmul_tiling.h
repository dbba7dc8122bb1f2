// The reference names this path too.
#pragma once

#include "cubekit/ascendc/tiling/tiling_api.h"
