// Logical positions, the buffers behind them, and their sizes.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/ascendc/emulated/constants.hpp"
#include "cubekit/ascendc/emulated/language.hpp"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

}  // namespace AscendC

namespace cubekit::detail::emu {

constexpr Space SpaceOf(AscendC::TPosition position, const Isa& set) {
    using AscendC::TPosition;
    switch (position) {
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::SPM:
        case TPosition::TSCM: return Space::L1;
        case TPosition::A2: return Space::L0A;
        case TPosition::B2: return Space::L0B;
        case TPosition::CO1: return Space::L0C;
        case TPosition::C1: return set.c1;
        case TPosition::C2: return set.c2;
        case TPosition::CO2: return set.co2;
        case TPosition::VECIN:
        case TPosition::VECOUT:
        case TPosition::VECCALC: return Space::Ub;
        case TPosition::C2PIPE2GM:
        case TPosition::C2PIPE2LOCAL: return Space::FixpipeBuffer;
        default: return Space::Gm;
    }
}

inline Space SpaceOf(AscendC::TPosition position) { return SpaceOf(position, ChipIsa()); }

}  // namespace cubekit::detail::emu

constexpr uint32_t ASC_UB_SIZE =
    AscendC::emu::kBuiltFor.capacity.ub - AscendC::emu::kBuiltFor.runtimeBytes + AscendC::emu::kExtraUbBytes;
constexpr uint32_t ASC_L1_SIZE = AscendC::emu::kBuiltFor.capacity.l1 - AscendC::emu::kBuiltFor.runtimeBytes;
constexpr uint32_t ASC_L0A_SIZE = cubekit::DefaultArch::kValue.capacity.l0a;
constexpr uint32_t ASC_L0B_SIZE = cubekit::DefaultArch::kValue.capacity.l0b;
constexpr uint32_t ASC_L0C_SIZE = cubekit::DefaultArch::kValue.capacity.l0c;
constexpr uint32_t ASC_BT_SIZE = cubekit::DefaultArch::kValue.capacity.biasTable;

namespace AscendC {

/// Static, because its answer depends on the architecture that the file is compiled for.
static constexpr Hardware GetPhyType(TPosition position) {
    return static_cast<Hardware>(emu::SpaceOf(position, cubekit::detail::isa::InstructionSetOf(CUBEKIT_NPU_ARCH)));
}

constexpr uint32_t TOTAL_UB_SIZE = cubekit::DefaultArch::kValue.capacity.ub;
constexpr uint32_t TOTAL_L1_SIZE = emu::kBuiltFor.capacity.l1 - emu::kBuiltFor.messageBytes;
constexpr uint32_t TOTAL_L0A_SIZE = ASC_L0A_SIZE;
constexpr uint32_t TOTAL_L0B_SIZE = ASC_L0B_SIZE;
constexpr uint32_t TOTAL_L0C_SIZE = ASC_L0C_SIZE;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = CUBEKIT_FOR_950 ? TOTAL_UB_SIZE : TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
constexpr uint32_t RESERVED_WORKSPACE = emu::kBuiltFor.systemWorkspaceBytes;

}  // namespace AscendC
