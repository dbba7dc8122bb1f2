// The enumerations and small records of the vendor's host tilers.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/tiling/platform/platform_ascendc.h"
#include "cubekit/config/cube_tiling.hpp"

namespace matmul_tiling {

/// Those that a Matmul object takes, with the vendor's values.
enum class DataType : int32_t {
    DT_FLOAT,
    DT_FLOAT16,
    DT_INT8,
    DT_INT32,
    DT_UINT8,
    DT_INT16 = 6,
    DT_UINT16,
    DT_UINT32,
    DT_INT64,
    DT_UINT64,
    DT_DOUBLE,
    DT_BOOL,
    DT_BF16 = 27,
    DT_UNDEFINED,
    DT_INT4,
    DT_UINT1,
    DT_INT2,
    DT_UINT2,
    DT_BFLOAT16,
    DT_HIFLOAT8,
    DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E5M2,
    DT_FLOAT4_E2M1,
    DT_FLOAT8_E8M0,
    DT_FLOAT4_E1M2,
    DT_MAX = 40
};
enum class TPosition : int32_t {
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
    MAX
};
using ::cubekit::CubeFormat;
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    int32_t ubSize = 0;
    int32_t l1Size = 0;
    int32_t l0cSize = 0;
};

/// A size of 0 is the chip's.
struct PlatformInfo {
    platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
    uint64_t l1Size = 0;
    uint64_t l0CSize = 0;
    uint64_t ubSize = 0;
    uint64_t l0ASize = 0;
    uint64_t l0BSize = 0;
};

struct MatmulConfigParams {
    // NOLINTNEXTLINE(google-explicit-constructor)
    MatmulConfigParams(int32_t type = 1, bool cachesUb = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool usesVector = false)
        : mmConfigType(type),
          enableL1CacheUB(cachesUb),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(usesVector) {}

    int32_t mmConfigType;  ///< 0 is Norm, and 1 MDL.
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

namespace detail {

constexpr cubekit::DataType TypeOf(DataType type) {
    switch (type) {
        case DataType::DT_FLOAT: return cubekit::DataType::F32;
        case DataType::DT_FLOAT16: return cubekit::DataType::F16;
        case DataType::DT_INT8: return cubekit::DataType::I8;
        case DataType::DT_INT32: return cubekit::DataType::I32;
        case DataType::DT_UINT8: return cubekit::DataType::U8;
        case DataType::DT_INT4: return cubekit::DataType::I4;
        case DataType::DT_BF16:
        case DataType::DT_BFLOAT16: return cubekit::DataType::BF16;
        case DataType::DT_HIFLOAT8: return cubekit::DataType::HIF8;
        case DataType::DT_FLOAT8_E4M3FN: return cubekit::DataType::E4M3;
        case DataType::DT_FLOAT8_E5M2: return cubekit::DataType::E5M2;
        case DataType::DT_FLOAT4_E2M1: return cubekit::DataType::E2M1;
        case DataType::DT_FLOAT4_E1M2: return cubekit::DataType::E1M2;
        default: return cubekit::DataType::None;
    }
}

constexpr cubekit::Format FormatOf(TPosition position, CubeFormat format) {
    using cubekit::Format;
    return position == TPosition::TSCM ? Format::Resident : format == CubeFormat::NZ ? Format::Nz : Format::Nd;
}

}  // namespace detail
}  // namespace matmul_tiling
