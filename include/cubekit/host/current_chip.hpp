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

/// Of the chips whose names agree with this one up to its underscore, the one that agrees furthest, and then the one
/// with the most cores. The 950 comes in many more grades than the table has. Null if there is none.
inline const Chip* ChipOfSameFamily(const std::string& name) {
    const size_t family = name.find('_');
    const Chip* nearest = nullptr;
    size_t longest = 0;
    for (const Chip& chip : kChips) {
        size_t length = 0;
        while (length < name.size() && chip.name[length] == name[length]) {
            ++length;
        }
        const bool isNearer =
            nearest == nullptr || length > longest || (length == longest && chip.cubeCores > nearest->cubeCores);
        if (length > family && isNearer) {
            nearest = &chip;
            longest = length;
        }
    }
    return nearest;
}

/// A variant such as the Ascend910B2C counts as the chip whose name it extends, or else as one of its family. Null if
/// there is none.
inline const Chip* NearestChip(const std::string& name) {
    for (std::string start = name; !start.empty(); start.pop_back()) {
        if (const Chip* chip = FindChip(start.c_str())) {
            return chip;
        }
    }
    return ChipOfSameFamily(name);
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
