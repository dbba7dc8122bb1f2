// Logical positions, the buffers behind them, and the API's size constants.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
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

constexpr uint32_t ASC_UB_SIZE = AscendC::emu::kBuiltFor.capacity.ub - AscendC::emu::kBuiltFor.runtimeBytes;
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
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
constexpr uint32_t RESERVED_WORKSPACE = emu::kBuiltFor.systemWorkspaceBytes;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint32_t K_MAX_DIM = 8;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t ONE_BLK_HALF_NUM = 16;
constexpr int32_t QUE_MAX_EVENT = 8;
constexpr uint32_t CACHE_LINE_SIZE = 64;

}  // namespace AscendC
