// How a part of a kernel refuses what only the running kernel can know. The host backend checks; a device build does
// not.
#pragma once

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/status_text.hpp"
#include "kernel_operator.h"

// A device build must not even see this function: it is host code, and there printf and Trap are device code.
// clang-format off
CUBEKIT_ON_HOST_BACKEND(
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
)
// clang-format on

#define CUBEKIT_REQUIRE(...) CUBEKIT_ON_HOST_BACKEND(::cubekit::detail::StopUnless(__VA_ARGS__))
/// The arguments after the condition are those of a Status.
#define CUBEKIT_REQUIRE_THAT(condition, ...) \
    CUBEKIT_REQUIRE((condition) ? ::cubekit::Status{} : ::cubekit::Status{__VA_ARGS__})
