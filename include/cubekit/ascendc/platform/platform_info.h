// The emulated chip, for host code that has no context to ask.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cubekit/ascendc/tiling/platform/platform_ascendc.h"

// NOLINTBEGIN(readability-identifier-naming, misc-unused-using-decls): programs count on the vendor's header for these.
using std::map;
using std::string;
using std::vector;

namespace fe {

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt = 0;
        uint32_t vector_core_cnt = 0;
        uint64_t memory_size = 0;
        uint64_t l2_size = 0;
    } soc_info;
    struct {
        double cube_freq = 0;
        uint64_t l0_a_size = 0;
        uint64_t l0_b_size = 0;
        uint64_t l0_c_size = 0;
        uint64_t l1_size = 0;
        uint64_t ub_size = 0;
    } ai_core_spec;
    std::map<std::string, std::vector<std::string>> ai_core_intrinsic_dtype_map;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num = 0;
};
// NOLINTEND(readability-identifier-naming, misc-unused-using-decls)

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance() {
        static PlatformInfoManager manager;
        return manager;
    }

    /// These return 0, or 1 if the chip is not known.
    uint32_t InitializePlatformInfo() { return cubekit::detail::emu::CurrentChip() != nullptr ? 0 : 1; }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) {
        return Describe(cubekit::detail::emu::CurrentChip(), info, optional);
    }

    uint32_t GetPlatformInfo(const std::string& name, PlatformInfo& info, OptionalInfo& optional) {
        return Describe(cubekit::FindChip(name.c_str()), info, optional);
    }

private:
    static uint32_t Describe(const cubekit::Chip* chip, PlatformInfo& info, OptionalInfo& optional) {
        if (chip == nullptr) {
            return 1;
        }
        const PlatFormInfos platform{chip};
        const cubekit::BufferBytes& c = chip->architecture.capacity;
        info = {{platform.ShortName()},
                {chip->cubeCores, chip->vectorCores, chip->memoryBytes, uint64_t{chip->l2MiB} << 20},
                {static_cast<double>(chip->megahertz), c.l0a, c.l0b, c.l0c, c.l1, c.ub},
                {}};
        PlatFormInfos::Section intrinsics;
        platform.GetPlatformRes("AICoreintrinsicDtypeMap", intrinsics);
        for (const auto& [name, types] : intrinsics) {
            for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
                end = types.find(',', start);
                info.ai_core_intrinsic_dtype_map[name].push_back(types.substr(start, end - start));
            }
        }
        optional = {chip->name, chip->cubeCores};
        return 0;
    }
};

}  // namespace fe
