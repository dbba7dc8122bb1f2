// The chip, as tiling functions see it.
#pragma once

#include <cstdint>
#include <mutex>  // Programs count on the vendor's header to bring it.
#include <stdexcept>
#include <string>

#include "cubekit/arch/instruction_sets.hpp"
#include "cubekit/ascendc/platform/platform_infos_def.h"
#include "cubekit/ascendc/platform/soc_spec.h"
#include "cubekit/emu/isa/runtime.hpp"

// An operator's host side has names of its own that the device's language would take.
#ifndef CUBEKIT_OPERATOR_HOST
#include "cubekit/ascendc/emulated/language.hpp"
#endif

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    ASCEND910_95 = ASCEND950,
    AS31XM1 = 6,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    HI3796CV300CS,
    HI3796CV300ES,
    MC61AM21A,
    MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
public:
    /// Null stands for the emulated chip. Throws std::invalid_argument if there is none.
    explicit PlatformAscendC(const fe::PlatFormInfos* info)
        : chip_(info != nullptr ? info->chip : cubekit::detail::emu::CurrentChip()) {
        if (chip_ == nullptr) {
            throw std::invalid_argument("PlatformAscendC: the chip is not one that cubekit knows");
        }
    }

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const { return chip_->cubeCores; }
    uint32_t GetCoreNumAiv() const { return chip_->architecture.isSeparated ? chip_->vectorCores : chip_->cubeCores; }
    uint32_t GetCoreNumVector() const { return chip_->architecture.isSeparated ? 0 : chip_->vectorCores; }
    /// A3 answers as A2 does.
    SocVersion GetSocVersion() const {
        switch (GetCurNpuArch()) {
            case NpuArch::DAV_2002: return SocVersion::ASCEND310P;
            case NpuArch::DAV_3510: return SocVersion::ASCEND950;
            default: return SocVersion::ASCEND910B;
        }
    }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(chip_->architecture.npuArch); }
    /// In bytes; 0 for a vector unit that has no registers.
    uint32_t GetVecRegLen() const {
        std::string bytes = "0";
        fe::PlatFormInfos{chip_}.GetPlatformRes("AICoreSpec", "vector_reg_width", bytes);
        return static_cast<uint32_t>(std::stoul(bytes));
    }
    uint32_t GetLibApiWorkSpaceSize() const { return Instructions().systemWorkspaceBytes; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return Instructions().groupBarrier ? 1U << 20 : UINT32_MAX; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return GetResGroupBarrierWorkSpaceSize(); }
    void ReserveLocalMemory(ReservedSize size) { reservedUb_ = uint64_t{8192} << static_cast<int>(size); }

    /// On A2 and A3 the runtime keeps 256 bytes of UB and of L1.
    void GetCoreMemSize(const CoreMemType& type, uint64_t& bytes) const {
        const cubekit::BufferBytes& c = chip_->architecture.capacity;
        const uint64_t kept = Instructions().runtimeBytes;
        const uint64_t sizes[] = {c.l0a,
                                  c.l0b,
                                  c.l0c,
                                  c.l1 - kept,
                                  uint64_t{chip_->l2MiB} << 20,
                                  c.ub - kept - reservedUb_,
                                  chip_->memoryBytes,
                                  c.fixpipe,
                                  c.biasTable,
                                  0};
        bytes = sizes[static_cast<int>(type)];
    }

    /// Bytes per cycle for one core. Only L2 and HBM have a figure.
    void GetCoreMemBw(const CoreMemType& type, uint64_t& rate) const {
        fe::PlatFormInfos{chip_}.GetLocalMemBw(
            type <= CoreMemType::HBM ? static_cast<fe::LocalMemType>(type) : fe::LocalMemType::RESERVED, rate);
    }

    /// The blocks of a mixed launch that give `slices` vector cores. At two to a block, 0 if there are too few.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        if (cubeCores == 0 || cubeCores > vectorCores) {
            return slices;
        }
        const uint32_t ratio = vectorCores / cubeCores;
        const uint32_t blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubeCores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

private:
    const cubekit::detail::isa::InstructionSet& Instructions() const {
        return cubekit::detail::isa::InstructionSetOf(chip_->architecture.npuArch);
    }

    const cubekit::Chip* chip_;
    uint64_t reservedUb_ = 0;
};

class PlatformAscendCManager {
public:
    /// The named chip, or the emulated one. Null if cubekit does not know it.
    static PlatformAscendC* GetInstance(const char* socVersion = nullptr) {
        const fe::PlatFormInfos info{socVersion != nullptr ? cubekit::FindChip(socVersion)
                                                           : cubekit::detail::emu::CurrentChip()};
        if (info.chip == nullptr) {
            return nullptr;
        }
        // One for each chip, never freed, since callers keep the pointer.
        static PlatformAscendC* instances[sizeof cubekit::kChips / sizeof cubekit::kChips[0]] = {};
        const cubekit::Chip* known = cubekit::FindChip(info.chip->name);
        PlatformAscendC*& instance = instances[known != nullptr ? known - cubekit::kChips : 0];
        return instance != nullptr ? instance : instance = new PlatformAscendC(&info);
    }
};

}  // namespace platform_ascendc
