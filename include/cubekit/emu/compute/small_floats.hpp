// The conversions of the floating types of 8 and 4 bits, under the emulator's namespace too.
#pragma once

#include "cubekit/base/small_floats.hpp"
#include "cubekit/emu/compute/float_bits.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

using detail::FloatToSmall;
using detail::Narrowing;
using detail::SmallToFloat;

}  // namespace cubekit::detail::emu
