// As an operator's test does, it brings its own way to read the tiling data.
#define GET_TILING_DATA(name, address) const int name = 100

#include "kernel_operator.h"

extern "C" __global__ __aicore__ void count(GM_ADDR out) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA(start, nullptr);
    AscendC::GlobalTensor<int32_t> result;
    result.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(out));
    result.SetValue(0, start + min(1, 2));
}
