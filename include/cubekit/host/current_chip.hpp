// The chip of the current device, with the cores that the platform gives this process.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "acl/acl.h"
#include "cubekit/arch/chip.hpp"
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

/// A virtual device has only some of its chip's cores. The result lives as long as the program.
inline const Chip& WithCores(const Chip& chip, int64_t cubeCores, int64_t vectorCores) {
    // Each block of a mixed kernel needs two vector cores.
    const int64_t usable = chip.architecture.isSeparated ? Min(cubeCores, vectorCores / 2) : cubeCores;
    if (usable <= 0) {
        throw DeviceError("the device has " + std::to_string(cubeCores) + " cube cores and " +
                          std::to_string(vectorCores) + " vector cores, which is too few for one block");
    }
    Chip part = chip;
    part.cubeCores = static_cast<uint32_t>(Min<int64_t>(usable, kMaxCubeCores));
    part.vectorCores = chip.architecture.isSeparated ? 2 * part.cubeCores : static_cast<uint32_t>(vectorCores);
    if (part.cubeCores == chip.cubeCores && part.vectorCores == chip.vectorCores) {
        return chip;
    }
    static std::mutex mutex;
    static std::map<std::tuple<std::string, uint32_t, uint32_t>, Chip> parts;
    const std::lock_guard<std::mutex> lock(mutex);
    return parts.try_emplace({part.name, part.cubeCores, part.vectorCores}, part).first->second;
}

}  // namespace detail

/// Throws DeviceError if cubekit does not know the chip.
inline const Chip& CurrentChip() {
    const char* name = aclrtGetSocName();
    const Chip* chip = name != nullptr ? detail::NearestChip(name) : nullptr;
    if (chip == nullptr) {
        throw DeviceError(std::string("cubekit does not know the chip ") + (name != nullptr ? name : "of this device"));
    }
    int32_t device = 0;
    detail::Expect(aclrtGetDevice(&device), "aclrtGetDevice");
    const auto count = [&](aclrtDevAttr attribute) {
        int64_t cores = 0;
        detail::Expect(aclrtGetDeviceInfo(static_cast<uint32_t>(device), attribute, &cores), "aclrtGetDeviceInfo");
        return cores;
    };
    return detail::WithCores(*chip, count(ACL_DEV_ATTR_AICORE_CORE_NUM), count(ACL_DEV_ATTR_VECTOR_CORE_NUM));
}

}  // namespace cubekit
