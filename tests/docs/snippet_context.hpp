// The names that the manual's snippets take for granted.
#pragma once

#include <gmock/gmock.h>

#include "cubekit/cubekit.hpp"
#include "cubekit/testing/matchers.hpp"
#include "cubekit_operator.h"
#include "examples/kernel_unit_test/scaled_add.hpp"

namespace file_context {

struct MyTiling {
    int64_t length;
};

void MyKernel(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling);
void LaunchMyKernel();
extern void *stream, *x, *y;

}  // namespace file_context

namespace host_context {

using namespace cubekit;
using namespace cubekit::testing;
using file_context::LaunchMyKernel;

constexpr MatmulConfig config = CFG_MDL;
extern Device device;
extern Stream stream;
extern Matrix<half> a, b, d, x, w, y;
extern Matrix<float> c, bias, scales;
extern Matrix<int64_t> sizes;
extern decltype(Store(d, Gelu(Acc{}))) graph;
extern uint32_t m, n, k, experts;
extern float alpha, beta;
extern void* memory;
extern Emulation emulation;

}  // namespace host_context

namespace device_context {

using namespace AscendC;
using namespace cubekit;

extern GlobalTensor<half> a, b;
extern GlobalTensor<float> c, out, data;
extern LocalTensor<float> x, y;
extern TCubeTiling tiling;
extern uint32_t n;
extern uint64_t* flag;
extern GM_ADDR workspace;
extern CoreResources resources;
extern Plan plans[2];

}  // namespace device_context
