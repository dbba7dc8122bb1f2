// The vector registers as the vendor-named headers see them. Only programs for the 950 include this, so others do not
// pay for it.
#pragma once

#include "cubekit/emu/isa/registers.hpp"

#ifndef CUBEKIT_COMPILED_BACKEND
#include "cubekit/emu/launch/register_carries.hpp"
#include "cubekit/emu/launch/register_operations.hpp"
#endif
