// The reference names this path too.
#pragma once

#include "cubekit/ascendc/lib/matmul_intf.h"
