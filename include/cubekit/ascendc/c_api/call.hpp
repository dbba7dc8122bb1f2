// How a function of the C API is defined.
#pragma once

#include "cubekit/ascendc/emulated/internals.hpp"

/// Defines `name`, and `name_sync`, which then waits for all pipes. `Head` is `inline` or a template's head, and
/// `Parameters` the parameters, both in parentheses. The rest is the body.
#define CUBEKIT_C_CALL(Head, name, Parameters, ...)                                   \
    CUBEKIT_UNWRAP Head void name(CUBEKIT_UNWRAP Parameters, CUBEKIT_CALLER) {        \
        using namespace ::cubekit::detail::emu;                                       \
        __VA_ARGS__;                                                                  \
    }                                                                                 \
    CUBEKIT_UNWRAP Head void name##_sync(CUBEKIT_UNWRAP Parameters, CUBEKIT_CALLER) { \
        using namespace ::cubekit::detail::emu;                                       \
        __VA_ARGS__;                                                                  \
        IssueBarrier(Pipe::All, site);                                                \
    }
