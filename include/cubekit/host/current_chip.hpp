// The chip of the current device, with the cores that the platform gives this process.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "acl/acl.h"
#include "cubekit/arch/chip.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {
namespace detail {

/// A variant such as the Ascend910B2C counts as the chip whose name it extends. Null if there is none.
inline const Chip* NearestChip(std::string name) {
    while (!name.empty() && FindChip(name.c_str()) == nullptr) {
        name.pop_back();
    }
    return FindChip(name.c_str());
}

/// A virtual device has only some of its chip's cores. `chip` is one of the table's, and the result lives as long.
template <int = 0>
const Chip& WithCores(const Chip& chip, int64_t cubeCores, int64_t vectorCores) {
    // Each block of a mixed kernel needs two vector cores.
    const int64_t usable = chip.architecture.isSeparated ? Min(cubeCores, vectorCores / 2) : cubeCores;
    if (usable <= 0) {
        throw DeviceError("the device has " + std::to_string(cubeCores) + " cube cores and " +
                          std::to_string(vectorCores) + " vector cores, which is too few for one block");
    }
    const auto cores = static_cast<uint32_t>(Min<int64_t>(usable, chip.architecture.abilities.maxCubeCores));
    if (cores == chip.cubeCores) {
        return chip;
    }
    Chip part = chip;
    part.cubeCores = cores;
    part.vectorCores = chip.vectorCores * cores / chip.cubeCores;
    static std::mutex mutex;
    static auto* const parts = new std::map<std::pair<const Chip*, uint32_t>, Chip>;
    const std::lock_guard lock(mutex);
    return parts->try_emplace({&chip, cores}, part).first->second;
}
CUBEKIT_BUILT_ONCE(WithCores);

/// The current device's chip, within the resource limits of the stream, or for null within those of the thread.
template <int = 0>
const Chip& ChipOfDevice(aclrtStream stream) {
    const char* name = aclrtGetSocName();
    const Chip* chip = name != nullptr ? NearestChip(name) : nullptr;
    if (chip == nullptr) {
        throw DeviceError(std::string("cubekit does not know the chip ") + (name != nullptr ? name : "of this device"));
    }
    int32_t device = 0;
    Expect(aclrtGetDevice(&device), "aclrtGetDevice");
    const auto count = [&](aclrtDevAttr attribute, aclrtDevResLimitType resource) {
        int64_t cores = 0;
        uint32_t limit = 0;
        Expect(aclrtGetDeviceInfo(static_cast<uint32_t>(device), attribute, &cores), "aclrtGetDeviceInfo");
        Expect(stream != nullptr ? aclrtGetStreamResLimit(stream, resource, &limit)
                                 : aclrtGetResInCurrentThread(resource, &limit),
               "the query of a resource limit");
        return Min<int64_t>(cores, limit);
    };
    return WithCores(*chip, count(ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_RT_DEV_RES_CUBE_CORE),
                     count(ACL_DEV_ATTR_VECTOR_CORE_NUM, ACL_RT_DEV_RES_VECTOR_CORE));
}
CUBEKIT_BUILT_ONCE(ChipOfDevice);

}  // namespace detail

/// Throws DeviceError if cubekit does not know the chip.
inline const Chip& CurrentChip() { return detail::ChipOfDevice(nullptr); }

}  // namespace cubekit
