// AscendC::Reg, also named MicroAPI: computing in the 950's vector registers. docs/registers.md describes it.
#pragma once

#include "cubekit/ascendc/950/reg/across_lanes.hpp"
#include "cubekit/ascendc/950/reg/arithmetic.hpp"
#include "cubekit/ascendc/950/reg/builtins.hpp"
#include "cubekit/ascendc/950/reg/casts.hpp"
