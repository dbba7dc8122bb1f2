// The tiling records as kernels see them.
#pragma once

#include "cubekit/ascendc/advanced/tiling_structs.hpp"
#include "cubekit/config/cube_tiling.hpp"

namespace AscendC::tiling {

using ::cubekit::TCubeTiling;

}  // namespace AscendC::tiling

using ::cubekit::TCubeTiling;  // NOLINT(misc-unused-using-decls)
