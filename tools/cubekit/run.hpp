// `cubekit run`.
#pragma once

#include "tools/cubekit/shape_list.hpp"

namespace cubekit::tool {

/// Throws on bad input, before it computes anything. `parseRow` is given for `tune --shapes`.
ExitStatus Run(const Options& options, const RowParser& parseRow = nullptr);

}  // namespace cubekit::tool
