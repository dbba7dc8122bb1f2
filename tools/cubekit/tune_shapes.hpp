// `cubekit tune --shapes`: a search for each product of a list, and the table of their winners.
#pragma once

#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/shape_list.hpp"

namespace cubekit::tool {

/// Every row is checked before the first is tuned. Throws InputError.
void TuneShapes(const Options& options, const RowParser& parse, const testing::Settings& settings);

}  // namespace cubekit::tool
