// The Ascend C basic API on cubekit's emulator. Names and signatures are the vendor's; docs/api.md lists them.
#pragma once

#include "cubekit/ascendc/emulated/language.hpp"

#include "cubekit/ascendc/emulated/atomic.hpp"
#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/fixpipe.hpp"
#include "cubekit/ascendc/emulated/launch.hpp"
#include "cubekit/ascendc/emulated/load_data.hpp"
#include "cubekit/ascendc/emulated/mmad.hpp"
#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/system.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
