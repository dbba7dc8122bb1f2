#include "tools/cubekit/host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace cubekit::tool {

uint64_t AvailableHostBytes() {
    uint64_t available = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    std::ifstream meminfo("/proc/meminfo");
    std::string key;
    for (uint64_t kibibytes = 0; meminfo >> key >> kibibytes;
         meminfo.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
        if (key == "MemAvailable:") {
            available = kibibytes * 1024;
        }
    }
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (uint64_t limit = 0; std::ifstream(path) >> limit) {
            available = std::min(available, limit);
        }
    }
    return available;
}

}  // namespace cubekit::tool
