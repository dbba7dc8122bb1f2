// The library's seam: the Ascend C basic API.
#pragma once

// On the host backend this leaves out the high-level API, which the library does not use. A file that includes
// kernel_operator.h itself, before or after this, still gets it.
#define CUBEKIT_LIBRARY_INCLUDE
#include "kernel_operator.h"
#undef CUBEKIT_LIBRARY_INCLUDE
