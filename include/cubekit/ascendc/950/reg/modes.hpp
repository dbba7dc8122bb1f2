// The enumerations and traits that calls on registers take as template arguments.
#pragma once

#include "cubekit/ascendc/950/vector/algorithms.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"
#include "cubekit/ascendc/emulated/vector_reduce.hpp"
#include "cubekit/ascendc/emulated/vector_select.hpp"

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size)
namespace AscendC {

enum class SpecialPurposeReg { AR };

enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

namespace Reg {

/// Stands for the register's own element type.
struct DefaultType {};

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = DIST_US };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
using ReduceType = AscendC::ReduceType;

// clang-format off
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16,
    DIST_E2B_B32, DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8, DIST_SPLT4CHN_B8, DIST_SPLT2CHN_B8,
    DIST_SPLT2CHN_B16,
};

enum class StoreDist {
    DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
    DIST_MRG4CHN_B8, DIST_MRG2CHN_B8, DIST_MRG2CHN_B16, DIST_NORM,
};
// clang-format on

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

inline constexpr CastTrait castTrait{};

#define CUBEKIT_ROW(Name)                               \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    };
CUBEKIT_ROW(Exp)
CUBEKIT_ROW(Ln)
CUBEKIT_ROW(Log)
CUBEKIT_ROW(Log2)
CUBEKIT_ROW(Log10)
#undef CUBEKIT_ROW

// The emulator's quotients and roots are correctly rounded, so they meet precisionMode as they are.
struct DivSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    DivAlgo algo = DivAlgo::INTRINSIC;
};

struct SqrtSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    SqrtAlgo algo = SqrtAlgo::INTRINSIC;
};

}  // namespace Reg

namespace MicroAPI = Reg;

// The traits of the vendor's own casts, which samples and shipped kernels use too.
#define CUBEKIT_ROW(name, layout, saturation, rounding)                                    \
    inline constexpr Reg::CastTrait name{Reg::RegLayout::layout, Reg::SatMode::saturation, \
                                         Reg::MaskMergeMode::ZEROING, RoundMode::rounding};
CUBEKIT_ROW(layoutZMrgZ, ZERO, UNKNOWN, UNKNOWN)
CUBEKIT_ROW(layoutZMrgZRndR, ZERO, UNKNOWN, CAST_RINT)
CUBEKIT_ROW(layoutZMrgZRndA, ZERO, UNKNOWN, CAST_ROUND)
CUBEKIT_ROW(layoutZMrgZRndC, ZERO, UNKNOWN, CAST_CEIL)
CUBEKIT_ROW(layoutZMrgZRndF, ZERO, UNKNOWN, CAST_FLOOR)
CUBEKIT_ROW(layoutZMrgZRndZ, ZERO, UNKNOWN, CAST_TRUNC)
CUBEKIT_ROW(layoutZSatSMrgZ, ZERO, SAT, UNKNOWN)
CUBEKIT_ROW(layoutZSatSMrgZRndR, ZERO, SAT, CAST_RINT)
CUBEKIT_ROW(layoutZSatSMrgZRndA, ZERO, SAT, CAST_ROUND)
CUBEKIT_ROW(layoutZSatSMrgZRndH, ZERO, SAT, CAST_HYBRID)
CUBEKIT_ROW(LayoutZMrgZRndRSatS, ZERO, SAT, CAST_RINT)
CUBEKIT_ROW(LayoutZMrgZRndASatS, ZERO, SAT, CAST_ROUND)
CUBEKIT_ROW(LayoutZMrgZRndRSatNS, ZERO, NO_SAT, CAST_RINT)
CUBEKIT_ROW(LayoutZMrgZRndASatNS, ZERO, NO_SAT, CAST_ROUND)
CUBEKIT_ROW(MrgZRndR, UNKNOWN, UNKNOWN, CAST_RINT)
CUBEKIT_ROW(MrgZRndA, UNKNOWN, UNKNOWN, CAST_ROUND)
CUBEKIT_ROW(MrgZRndZ, UNKNOWN, UNKNOWN, CAST_TRUNC)
CUBEKIT_ROW(MrgZRndRSatS, UNKNOWN, SAT, CAST_RINT)
CUBEKIT_ROW(MrgZRndASatS, UNKNOWN, SAT, CAST_ROUND)
CUBEKIT_ROW(MrgZRndZSatS, UNKNOWN, SAT, CAST_TRUNC)
CUBEKIT_ROW(MrgZRndRSatNS, UNKNOWN, NO_SAT, CAST_RINT)
#undef CUBEKIT_ROW

}  // namespace AscendC
// NOLINTEND(readability-identifier-naming, performance-enum-size)
