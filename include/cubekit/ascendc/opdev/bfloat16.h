// The operator library's bfloat16 for host code.
#pragma once

#include "cubekit/ascendc/emulated/element_types.hpp"

namespace op {

using bfloat16 = ::bfloat16_t;

}  // namespace op
