// Two questions that many tiling functions ask.
#pragma once

#include "cubekit/ascendc/op_common/log/log.h"
#include "cubekit/ascendc/register/op_impl_registry.h"

namespace Ops::Base {

/// Whether the chip's vector unit works on registers.
template <class Context>
bool IsRegbaseSocVersion(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCurNpuArch() == NpuArch::DAV_3510;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape kOne{1};
    return shape.IsScalar() ? kOne : shape;
}

}  // namespace Ops::Base
