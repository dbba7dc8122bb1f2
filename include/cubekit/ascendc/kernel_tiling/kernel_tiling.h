// The tiling record as kernels see it.
#pragma once

#include "cubekit/config/cube_tiling.hpp"

namespace AscendC::tiling {

using ::cubekit::TCubeTiling;

}  // namespace AscendC::tiling

using ::cubekit::TCubeTiling;  // NOLINT(misc-unused-using-decls)
