// The chip as the vendor's platform files describe it, by section and key. The figures are those of CANN 9.1.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cubekit/arch/chip.hpp"

#ifdef CUBEKIT_OPERATOR_HOST  // Operators count on the vendor's header for these names.
using std::map;
using std::string;
using std::vector;
#endif

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

struct PlatFormInfos {
    using Section = std::map<std::string, std::string>;

    const cubekit::Chip* chip;

    bool GetPlatformRes(const std::string& section, Section& values) const {
        const std::map<std::string, Section> sections = Sections();
        const auto found = sections.find(section);
        if (found != sections.end()) {
            values = found->second;
        }
        return found != sections.end();
    }

    /// False, and `value` is left alone, if the chip has no such key.
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
        Section values;
        const bool isKnown = GetPlatformRes(section, values) && values.count(key) != 0;
        if (isKnown) {
            value = values[key];
        }
        return isKnown;
    }

    bool GetPlatformResWithLock(const std::string& section, Section& values) const {
        return GetPlatformRes(section, values);
    }
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }

    uint32_t GetCoreNum() const { return chip->cubeCores; }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const {
        return type == "VectorCore" || type == "AIV" ? chip->vectorCores : chip->cubeCores;
    }

    void GetLocalMemSize(const LocalMemType& type, uint64_t& bytes) const {
        const cubekit::BufferBytes& c = chip->architecture.capacity;
        const uint64_t sizes[] = {c.l0a, c.l0b, c.l0c, c.l1, uint64_t{chip->l2MiB} << 20, c.ub, chip->memoryBytes, 0};
        bytes = sizes[static_cast<int>(type)];
    }

    /// Bytes per cycle for one core. Only L2 and HBM have a figure.
    void GetLocalMemBw(const LocalMemType& type, uint64_t& rate) const {
        rate = 0;
        if (type == LocalMemType::L2 || type == LocalMemType::HBM) {
            rate = std::stoull(Sections()["AICoreMemoryRates"][type == LocalMemType::L2 ? "l2_rate" : "ddr_rate"]);
        }
    }

    /// "Ascend910B", "Ascend910_93", "Ascend950" or "Ascend310P".
    std::string ShortName() const {
        const std::string name = chip->name;
        for (const char* family : {"Ascend910_93", "Ascend950"}) {
            if (name.rfind(family, 0) == 0) {
                return family;
            }
        }
        return name.substr(0, sizeof "Ascend910B" - 1);
    }

private:
    std::map<std::string, Section> Sections() const {
        using std::to_string;
        const cubekit::BufferBytes& c = chip->architecture.capacity;
        std::map<std::string, Section> all{{"version",
                                            {{"SoC_version", chip->name},
                                             {"Short_SoC_version", ShortName()},
                                             {"NpuArch", to_string(chip->architecture.npuArch)}}},
                                           {"SoCInfo",
                                            {{"ai_core_cnt", to_string(chip->cubeCores)},
                                             {"vector_core_cnt", to_string(chip->vectorCores)},
                                             {"l2_size", to_string(uint64_t{chip->l2MiB} << 20)},
                                             {"memory_size", to_string(chip->memoryBytes)}}},
                                           {"AICoreSpec",
                                            {{"cube_freq", to_string(chip->megahertz)},
                                             {"cube_m_size", "16"},
                                             {"cube_n_size", "16"},
                                             {"cube_k_size", "16"},
                                             {"vec_calc_size", "128"},
                                             {"ubblock_size", "32"},
                                             {"l0_a_size", to_string(c.l0a)},
                                             {"l0_b_size", to_string(c.l0b)},
                                             {"l0_c_size", to_string(c.l0c)},
                                             {"l1_size", to_string(c.l1)},
                                             {"ub_size", to_string(c.ub)}}}};
        const std::string anyType = "u8,s8,f16,u16,s16,f32,s32,u32";
        const std::string products =
            "u32u8u8,s32s8s8,s32u8s8,f16f16f16,f32f16f16,f16f16u2,u8,s8,f162f16,f162f32,f16u2,u8s8";
        if (chip->architecture.abilities.fixpipe) {
            all["SoCInfo"].insert({{"cube_core_cnt", to_string(chip->cubeCores)},
                                   {"cube_vector_combine", "split"},
                                   {"support_bf16", "1"},
                                   {"core_type_list", "CubeCore,VectorCore"}});
            all["AICoreSpec"]["bt_size"] = to_string(c.biasTable);
            all["AICoreMemoryRates"] = {{"ddr_rate", "32"}, {"l2_rate", "110"}};
            all["AICoreintrinsicDtypeMap"] = {{"Intrinsic_mmad", products + ",h322f32,f32f32f32,f322f32"},
                                              {"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
                                              {"Intrinsic_data_move_l12bt", anyType},
                                              {"Intrinsic_data_move_out2l1_nd2nz", anyType + ",bf16"}};
        } else {
            all["AICoreMemoryRates"] = {{"ddr_rate", "17"}, {"l2_rate", "114"}};
            all["AICoreintrinsicDtypeMap"] = {{"Intrinsic_mmad", products + ",s32u8u8,s32u8u2,s32s4s4,b8u2,s4"},
                                              {"Intrinsic_data_move_l0c2ub", "f16,u16,s16,f32,s32,u32"},
                                              {"Intrinsic_data_move_l12ub", anyType}};
        }
        if (chip->architecture.abilities.groupPaths) {
            Describe950(all, anyType);
        }
        return all;
    }

    /// Where it differs from A2.
    static void Describe950(std::map<std::string, Section>& all, const std::string& anyType) {
        all["AICoreSpec"].insert(
            {{"vector_reg_width", "256"}, {"predicate_reg_width", "32"}, {"fb0_size", "4096"}, {"l0a_layout_zN", "1"}});
        all["AICoreMemoryRates"] = {{"ddr_rate", "31"}, {"l2_rate", "100"}};
        Section& intrinsics = all["AICoreintrinsicDtypeMap"];
        intrinsics["Intrinsic_mmad"] =
            "s8,f162f32,s4,bf162f32,f322f32,h322f32,s32s8s8,f16f16f16,f32f16f16,s32u8u2,f16f16u2,s32s4s4,e4m3e4m3,"
            "e4m3e5m2,e5m2e4m3,e5m2e5m2";
        intrinsics["Intrinsic_fix_pipe_l0c2ub"] = intrinsics["Intrinsic_fix_pipe_l0c2out"];
        intrinsics["Intrinsic_data_move_l12ub"] = anyType;
        for (const char* name : {"Intrinsic_data_move_l12bt", "Intrinsic_data_move_ub2l1"}) {
            intrinsics[name] = anyType + ",bf16";
        }
        for (const char* name : {"Intrinsic_data_move_out2l1_nd2nz", "Intrinsic_data_move_out2l1_dn2nz"}) {
            intrinsics[name] = "hif8,f8," + anyType + ",bf16";
        }
    }
};

}  // namespace fe
