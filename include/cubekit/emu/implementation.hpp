// The definitions behind isa/.
#pragma once

#include "cubekit/emu/launch/capture.hpp"
#include "cubekit/emu/launch/host_transfer.hpp"
#include "cubekit/emu/launch/issue.hpp"
#include "cubekit/emu/launch/mutex.hpp"
#include "cubekit/emu/launch/printing.hpp"
#include "cubekit/emu/launch/runtime.hpp"
