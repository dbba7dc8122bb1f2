// The host side of the high-level API: size queries and tiling functions. docs/high-level.md lists them.
#pragma once

#include "cubekit/ascendc/emulated/constants.hpp"  // Tiling functions count on these headers for BLOCK_CUBE and its kin.
#include "cubekit/ascendc/tiling/advanced/elementwise.hpp"
#include "cubekit/ascendc/tiling/advanced/layout.hpp"
#include "cubekit/ascendc/tiling/advanced/norm.hpp"
#include "cubekit/ascendc/tiling/advanced/reduce.hpp"
#include "cubekit/ascendc/tiling/advanced/registers.hpp"
#include "cubekit/ascendc/tiling/advanced/softmax.hpp"

namespace optiling {

// The vendor's host has classes of its own under these names.
// NOLINTBEGIN(misc-unused-using-decls)
using ::BatchNormTiling, ::ConfusionTransposeTiling, ::DeepNormTiling, ::GroupNormTiling, ::LayerNormGradBetaTiling,
    ::LayerNormGradTiling, ::LayerNormSeparateTiling, ::LayerNormTiling, ::LogSoftMaxTiling, ::PadTiling,
    ::RmsNormTiling, ::SoftMaxTiling, ::TopkTiling, ::UnPadTiling;
// NOLINTEND(misc-unused-using-decls)

}  // namespace optiling
