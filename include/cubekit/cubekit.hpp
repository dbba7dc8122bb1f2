// Everything that a host program needs. Kernels may include only the parts that they use.
#pragma once

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/config/presets.hpp"
#include "cubekit/host/attention.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/host/explain.hpp"
#include "cubekit/host/format.hpp"
#include "cubekit/host/gemm.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/host/plan_together.hpp"
#include "cubekit/host/quantise.hpp"
#include "cubekit/host/repack.hpp"
#include "cubekit/kernel/basic_matmul.hpp"
#include "cubekit/object/matmul.hpp"
#include "cubekit/tiler/cube_tiler.hpp"
#include "cubekit/tiler/tiler.hpp"
