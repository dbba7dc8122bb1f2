// The operator library's 16-bit floats, under the names that tiling functions use.
#pragma once

#include "cubekit/ascendc/op_common/op_host/util/opbase_export.h"
#include "cubekit/ascendc/opdev/bfloat16.h"
#include "cubekit/ascendc/opdev/fp16_t.h"

namespace Ops::Base {

using ::op::bfloat16;
using ::op::fp16_t;

}  // namespace Ops::Base
