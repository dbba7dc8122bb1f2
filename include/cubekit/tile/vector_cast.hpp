// Cast, for code that runs only on A2 and A3.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"
#include "cubekit/layout/basic_api.hpp"

namespace cubekit::detail {

/// A build for the 310P alone must compile the graphs and the widener, whose casts it lacks. No plan for it gets here.
template <class To, class From>
CUBEKIT_DEVICE void CastElements(const AscendC::LocalTensor<To>& out, const AscendC::LocalTensor<From>& in,
                                 AscendC::RoundMode mode, uint32_t count) {
    if constexpr (CUBEKIT_ONLY_COUPLED) {
        AscendC::Trap();
    } else {
        AscendC::Cast(out, in, mode, count);
    }
}

}  // namespace cubekit::detail
