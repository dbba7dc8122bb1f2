// The emulator as the vendor-named headers see it. With CUBEKIT_COMPILED_BACKEND this is declarations only, and
// backend.cpp holds the definitions.
#pragma once

#include "cubekit/emu/isa/capture.hpp"
#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/cube.hpp"
#include "cubekit/emu/isa/printing.hpp"
#include "cubekit/emu/isa/runtime.hpp"
#include "cubekit/emu/isa/sync.hpp"
#include "cubekit/emu/isa/transfer.hpp"
#include "cubekit/emu/isa/vector.hpp"

#ifndef CUBEKIT_COMPILED_BACKEND
#include "cubekit/emu/implementation.hpp"
#endif
