// MatmulConfig: one constant that parameterises the main loop, the scheduler and the epilogue.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"
#include "cubekit/config/switch_list.hpp"

namespace cubekit {

enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class DecompressionMode { DECOMP_NONE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

/// The axis whose next panel is fetched while this one is used: the values of doMTE2Preload.
enum class Preload : uint8_t { None, M, N };

enum class SwizzleDirection : uint8_t { Rows, Columns };

/// The order of output tiles: bands of `offset` tile rows (or columns), walked back and forth.
struct Swizzle {
    uint32_t offset = 0;  ///< 0 leaves the order to the plan.
    SwizzleDirection direction = SwizzleDirection::Rows;
};

/// A size of 0 is chosen at run time. docs/config.md describes the fields.
struct MatmulConfig {
    // The vendor's fields, in the vendor's order: programs initialise them by position.
    bool doNorm = false;
    bool doBasicBlock = false;
    bool doMultiDataLoad = false;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
    bool intrinsicsCheck = false;
    bool isNBatch = false;
    bool enVecND2NZ = false;
    bool doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0;
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t stepM = 0;
    uint32_t stepN = 0;
    uint32_t baseMN = 0;
    uint32_t singleCoreMN = 0;
    bool enUnitFlag = true;
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
    bool doIBShareNorm = false;
    bool doSpecialMDL = false;
    bool enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true;
    bool enableGetTensorC = true;
    bool enableSetOrgShape = true;
    bool enableSetBias = true;
    bool enableSetTail = true;
    bool enableQuantVector = true;
    bool enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true;
    bool enableUBReuse = false;
    bool enableL1CacheUB = false;
    bool intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false;
    bool isBiasBatch = true;
    bool enableStaticPadZeros = false;
    bool isPartialOutput = false;
    bool enableMixDualMaster = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 65536;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false;
    bool enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;

    // cubekit's own.
    uint32_t stepKa = 0;
    uint32_t stepKb = 0;
    uint32_t depthA1 = 0;
    uint32_t depthB1 = 0;
    Swizzle swizzle{};
    bool isDynamic = false;  ///< The template and the switches are read from the plan too.

    // Each setter returns a changed copy, so that they chain.
#define CUBEKIT_SETTER(name, parameters, changes)                                    \
    [[nodiscard]] CUBEKIT_HOST_DEVICE constexpr MatmulConfig name parameters const { \
        MatmulConfig c = *this;                                                      \
        changes;                                                                     \
        return c;                                                                    \
    }
    CUBEKIT_SETTER(WithSingleCore, (uint32_t m, uint32_t n, uint32_t k),
                   (c.singleCoreM = m, c.singleCoreN = n, c.singleCoreK = k))
    CUBEKIT_SETTER(WithBase, (uint32_t m, uint32_t n, uint32_t k), (c.basicM = m, c.basicN = n, c.basicK = k))
    CUBEKIT_SETTER(WithSteps, (uint32_t m, uint32_t n, uint32_t ka, uint32_t kb),
                   (c.stepM = m, c.stepN = n, c.stepKa = ka, c.stepKb = kb))
    CUBEKIT_SETTER(WithDepths, (uint32_t a1, uint32_t b1), (c.depthA1 = a1, c.depthB1 = b1))
    CUBEKIT_SETTER(WithSwizzle, (uint32_t offset, SwizzleDirection direction), (c.swizzle = {offset, direction}))
    CUBEKIT_SETTER(WithPreload, (Preload axis), c.doMTE2Preload = static_cast<uint32_t>(axis))
    CUBEKIT_SETTER(WithOuterProduct, (IterateOrder order),
                   (c.scheduleType = ScheduleType::OUTER_PRODUCT, c.iterateOrder = order))
    CUBEKIT_SETTER(WithBatchMode, (BatchMode mode), c.batchMode = mode)
    CUBEKIT_SETTER(WithBias, (bool enabled = true), c.enableSetBias = enabled)
    CUBEKIT_SETTER(WithMixDualMaster, (bool enabled = true), c.enableMixDualMaster = enabled)
#define CUBEKIT_FLAG_SETTER(Type, member, initial, field, setter) \
    CUBEKIT_SETTER(setter, (bool enabled = true), c.field = enabled)
#define CUBEKIT_NO_SETTER(...)
    CUBEKIT_SWITCHES(CUBEKIT_FLAG_SETTER, CUBEKIT_NO_SETTER)
#undef CUBEKIT_NO_SETTER
#undef CUBEKIT_FLAG_SETTER
#undef CUBEKIT_SETTER
};

}  // namespace cubekit
