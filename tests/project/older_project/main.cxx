#include <cstring>

#include "acl/acl.h"

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void count(GM_ADDR out);
#else
#include "aclrtlaunch_count.h"
#endif

int main() {
    void* out = nullptr;
    aclrtMalloc(&out, 4, ACL_MEM_MALLOC_HUGE_FIRST);
#ifdef ASCENDC_CPU_DEBUG
    ICPU_RUN_KF(count, 1, static_cast<uint8_t*>(out));
#else
    ACLRT_LAUNCH_KERNEL(count)(1, nullptr, out);
#endif
    aclrtSynchronizeStream(nullptr);
    int result = 0;
    aclrtMemcpy(&result, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    return result == 101 && std::strcmp(aclrtGetSocName(), "Ascend910B4") == 0 ? 0 : 3;
}
