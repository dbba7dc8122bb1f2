// The operator library's bfloat16, under the name that tiling functions use.
#pragma once

#include "cubekit/ascendc/op_common/op_host/util/opbase_export.h"
#include "cubekit/ascendc/opdev/bfloat16.h"

namespace Ops::Base {

using ::op::bfloat16;

}  // namespace Ops::Base
