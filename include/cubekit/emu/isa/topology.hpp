// The cores that a kernel type starts on a chip.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cubekit/arch/chip.hpp"
#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/emu/isa/core_state.hpp"

namespace cubekit::detail::emu {

constexpr const char* NameOf(KernelType type) {
    constexpr const char* kNames[] = {
        "KERNEL_TYPE_AIV_ONLY",    "KERNEL_TYPE_AIC_ONLY",       "KERNEL_TYPE_MIX_AIV_1_0", "KERNEL_TYPE_MIX_AIC_1_0",
        "KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2",    "KERNEL_TYPE_AICORE",      "KERNEL_TYPE_VECTORCORE",
        "KERNEL_TYPE_MIX_AICORE",  "KERNEL_TYPE_MIX_VECTOR_CORE"};
    return kNames[static_cast<uint8_t>(type)];
}

/// A block of the launch is a group of one to three cores, which start and are scheduled together.
class Topology {
public:
    Topology() = default;
    Topology(KernelType type, uint32_t groups, const Chip& chip) : type_(type), groups_(groups), chip_(&chip) {}

    /// Why the chip cannot start this type; null if it can.
    const char* Objection() const {
        if (type_ == KernelType::VectorCore || type_ == KernelType::MixAiCore) {
            return "is reserved, and no chip supports it";
        }
        if (IsCoupledType() == chip_->architecture.isSeparated) {
            return IsCoupledType() ? "needs the coupled architecture (310P)"
                                   : "needs the separated architecture (A2, A3)";
        }
        return nullptr;
    }

    bool IsCoupledType() const { return type_ == KernelType::AiCore || type_ == KernelType::MixVectorCore; }
    uint32_t Groups() const { return groups_; }

    /// How many groups the chip runs at once. The rest wait for a free place.
    uint32_t Places() const {
        if (type_ == KernelType::MixVectorCore) {
            return chip_->cubeCores + chip_->vectorCores;
        }
        return HasCube() ? chip_->cubeCores : chip_->vectorCores;
    }

    /// A MIX_VECTOR_CORE kernel uses its AI cores as vector cores.
    bool HasCube() const {
        return type_ != KernelType::AivOnly && type_ != KernelType::MixAiv1To0 && type_ != KernelType::MixVectorCore;
    }
    bool HasVector() const { return type_ != KernelType::AicOnly && type_ != KernelType::MixAic1To0; }
    uint32_t VectorsPerGroup() const { return type_ == KernelType::MixAic1To2 ? 2 : HasVector() ? 1 : 0; }

    std::vector<CoreIdentity> CoresOf(uint32_t group) const {
        if (IsCoupledType()) {
            const bool isAiCore = group % Places() < chip_->cubeCores;
            return {{isAiCore ? CoreKind::Coupled : CoreKind::Vector, group, groups_, 0, 1}};
        }
        std::vector<CoreIdentity> cores;
        if (HasCube()) {
            cores.push_back({CoreKind::Cube, group, groups_, 0, 1});
        }
        for (uint32_t subBlock = 0; subBlock < VectorsPerGroup(); ++subBlock) {
            cores.push_back({CoreKind::Vector, group, groups_, subBlock, VectorsPerGroup()});
        }
        return cores;
    }

    /// A number for each core of the launch.
    static uint32_t NumberOf(const CoreIdentity& core) { return core.group * kMaxGroupCores + core.Member(); }

    CoreIdentity CoreNumbered(uint32_t number) const {
        const std::vector<CoreIdentity> cores = CoresOf(number / kMaxGroupCores);
        return *std::find_if(cores.begin(), cores.end(), [&](const auto& core) { return NumberOf(core) == number; });
    }

private:
    KernelType type_{};
    uint32_t groups_ = 0;
    const Chip* chip_ = nullptr;
};

}  // namespace cubekit::detail::emu
