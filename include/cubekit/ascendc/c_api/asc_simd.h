// The C API: the builtins under other names, with forms that take a count and forms that end in a barrier.
#pragma once

#include "cubekit/ascendc/c_api/copies.hpp"
#include "cubekit/ascendc/c_api/cube.hpp"
#include "cubekit/ascendc/c_api/system.hpp"
#include "cubekit/ascendc/c_api/vector.hpp"
#include "kernel_operator.h"
