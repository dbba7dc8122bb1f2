// The definitions behind isa/.
#pragma once

#include "cubekit/emu/instructions/issue.hpp"
#include "cubekit/emu/instructions/printing.hpp"
#include "cubekit/emu/machine/runtime.hpp"
