// The operator library's half, under the name that tiling functions use. It leaves the name `half` free, since the
// library's templates declare their own on the host.
#pragma once

#include "cubekit/ascendc/op_common/op_host/util/opbase_export.h"
#include "cubekit/ascendc/opdev/fp16_t.h"

namespace Ops::Base {

using ::op::fp16_t;

}  // namespace Ops::Base
