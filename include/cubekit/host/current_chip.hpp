// The chip of the current device, with the cores that the platform gives this process.
#pragma once

#include <cstdint>
#include <iterator>
#include <string>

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

/// Each chip of the table with each count of cube cores, so that a reference to one stays good.
struct ChipParts {
    ChipParts() {
        for (size_t i = 0; i < std::size(kChips); ++i) {
            for (uint32_t cores = 1; cores <= kMaxCubeCores; ++cores) {
                Chip& part = chips[i][cores - 1] = kChips[i];
                part.vectorCores = kChips[i].vectorCores * cores / kChips[i].cubeCores;
                part.cubeCores = cores;
            }
        }
    }

    Chip chips[std::size(kChips)][kMaxCubeCores];
};

/// A virtual device has only some of its chip's cores. `chip` is one of the table's.
inline const Chip& WithCores(const Chip& chip, int64_t cubeCores, int64_t vectorCores) {
    // Each block of a mixed kernel needs two vector cores.
    const int64_t usable = chip.architecture.isSeparated ? Min(cubeCores, vectorCores / 2) : cubeCores;
    if (usable <= 0) {
        throw DeviceError("the device has " + std::to_string(cubeCores) + " cube cores and " +
                          std::to_string(vectorCores) + " vector cores, which is too few for one block");
    }
    const int64_t cores = Min<int64_t>(usable, kMaxCubeCores);
    if (cores == chip.cubeCores) {
        return chip;
    }
    static const ChipParts kParts;
    return kParts.chips[&chip - kChips][cores - 1];
}

template <int = 0>
const Chip& ChipOfDevice() {
    const char* name = aclrtGetSocName();
    const Chip* chip = name != nullptr ? NearestChip(name) : nullptr;
    if (chip == nullptr) {
        throw DeviceError(std::string("cubekit does not know the chip ") + (name != nullptr ? name : "of this device"));
    }
    int32_t device = 0;
    Expect(aclrtGetDevice(&device), "aclrtGetDevice");
    const auto count = [&](aclrtDevAttr attribute) {
        int64_t cores = 0;
        Expect(aclrtGetDeviceInfo(static_cast<uint32_t>(device), attribute, &cores), "aclrtGetDeviceInfo");
        return cores;
    };
    return WithCores(*chip, count(ACL_DEV_ATTR_AICORE_CORE_NUM), count(ACL_DEV_ATTR_VECTOR_CORE_NUM));
}
CUBEKIT_BUILT_ONCE(ChipOfDevice);

}  // namespace detail

/// Throws DeviceError if cubekit does not know the chip.
inline const Chip& CurrentChip() { return detail::ChipOfDevice(); }

}  // namespace cubekit
