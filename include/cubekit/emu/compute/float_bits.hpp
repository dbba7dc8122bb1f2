// The conversions of the 16-bit floating types, under the emulator's namespace too.
#pragma once

#include "cubekit/base/float_bits.hpp"

namespace cubekit::detail::emu {

using detail::BfloatToFloat;
using detail::BitCast;
using detail::DoubleToFloatSticky;
using detail::FloatToBfloat;
using detail::FloatToHalf;
using detail::HalfToFloat;

}  // namespace cubekit::detail::emu
