// The high-level API, but for the few calls that kernel_operator.h always brings. docs/high-level.md lists it.
#pragma once

#include "cubekit/ascendc/advanced/index.hpp"
#include "cubekit/ascendc/advanced/internals.hpp"
#include "cubekit/ascendc/advanced/maths.hpp"
#include "cubekit/ascendc/advanced/norm.hpp"
#include "cubekit/ascendc/advanced/pad.hpp"
#include "cubekit/ascendc/advanced/quant.hpp"
#include "cubekit/ascendc/advanced/reduce.hpp"
#include "cubekit/ascendc/advanced/refused.hpp"
#include "cubekit/ascendc/advanced/select.hpp"
#include "cubekit/ascendc/advanced/softmax.hpp"
#include "cubekit/ascendc/advanced/sort.hpp"
#include "cubekit/ascendc/advanced/transpose.hpp"
#include "cubekit/ascendc/advanced/welford.hpp"
