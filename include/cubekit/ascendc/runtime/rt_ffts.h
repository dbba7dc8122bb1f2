// The call of the lower runtime that gave the address for SetSyncBaseAddr, before ACL had one.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/acl/acl.h"

// NOLINTBEGIN(readability-identifier-naming)
using rtError_t = int32_t;
constexpr rtError_t RT_ERROR_NONE = 0;

/// Nothing lies at that address, so its length is 0.
inline rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length) {
    namespace emu = cubekit::detail::emu;
    void* pointer = nullptr;
    aclrtGetHardwareSyncAddr(&pointer);
    return emu::Answer(__func__, address, reinterpret_cast<uint64_t>(pointer), emu::Answer(__func__, length, 0U));
}
// NOLINTEND(readability-identifier-naming)
