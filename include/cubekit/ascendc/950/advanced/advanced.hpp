// What the 950 adds to the high-level API. docs/high-level.md lists it.
#pragma once

#include "cubekit/ascendc/950/advanced/broadcast.hpp"
#include "cubekit/ascendc/950/advanced/logic.hpp"
#include "cubekit/ascendc/950/advanced/maths.hpp"
#include "cubekit/ascendc/950/advanced/quant.hpp"
#include "cubekit/ascendc/950/advanced/random.hpp"
#include "cubekit/ascendc/950/advanced/sort.hpp"
