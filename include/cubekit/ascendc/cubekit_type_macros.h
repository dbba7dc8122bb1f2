// The numbers of types and formats as macros, for an operator's kernel that tests ORIG_DTYPE_* or FORMAT_* with #if.
// The headers that have enumerators of these names come first.
#pragma once

#include "cubekit/ascendc/cubekit_operator.h"
#include "cubekit/ascendc/tiling/tiling_api.h"

#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29

#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_FRACTAL_NZ 29
