#include "acl/acl.h"
#include "aclrtlaunch_Fill.h"

int main() {
    void* out = nullptr;
    int32_t value = 0;
    aclrtMalloc(&out, sizeof value, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(Fill)(1, nullptr, out, 2);
    aclrtMemcpy(&value, sizeof value, out, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST);
    return value == 42 ? 0 : 1;
}
