// With cubekit-cc's --tiling-header: a kernel names the structs of namespace optiling without it, as in an operator
// project, where they are generated anew for the kernel.
#pragma once

namespace optiling {}

using namespace optiling;
