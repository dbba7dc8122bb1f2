// How the Matmul object refuses. Its plan is known only in the kernel, so the host backend runs the validator there.
#pragma once

#include "cubekit/config/status_text.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

template <int = 0>
void StopUnless(const Status& status) {
    if (!status) {
        AscendC::printf("cubekit: %s\n", StatusText(status).Get());
        AscendC::Trap();
    }
}
CUBEKIT_BUILT_ONCE(StopUnless);

}  // namespace cubekit::detail

#define CUBEKIT_REQUIRE(...) CUBEKIT_ON_HOST_BACKEND(::cubekit::detail::StopUnless(__VA_ARGS__))
/// The arguments after the condition are those of a Status.
#define CUBEKIT_REQUIRE_THAT(condition, ...) \
    CUBEKIT_REQUIRE((condition) ? ::cubekit::Status{} : ::cubekit::Status{__VA_ARGS__})
