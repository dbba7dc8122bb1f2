// The vendor's builders that take their switches by position. MatmulConfig's named setters do the same more legibly.
#pragma once

#include <cstdint>

#include "cubekit/config/get_mm_config.hpp"

namespace cubekit {

CUBEKIT_HOST_DEVICE constexpr MatmulConfig GetNormalConfig(
    bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
    BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
    IterateOrder iterateOrder = IterateOrder::UNDEF, ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
    bool enUnitFlag = true, bool enableMixDualMaster = false, BatchOutMode bmmOutMode = SINGLE_BATCH) {
    MatmulConfig config =
        GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulBatchParams{batchLoop, bmmMode, true, bmmOutMode});
    config.iterateOrder = iterateOrder;
    config.scheduleType = scheduleType;
    return config.WithIntrinsicsCheck(intrinsicsLimit)
        .WithVecND2NZ(isVecND2NZ)
        .WithDataReuse(isMsgReuse)
        .WithUnitFlag(enUnitFlag)
        .WithMixDualMaster(enableMixDualMaster);
}

CUBEKIT_HOST_DEVICE constexpr MatmulConfig GetMDLConfig(
    bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
    bool isPerTensor = false, bool hasAntiQuantOffset = false, bool enUnitFlag = false, bool isMsgReuse = true,
    bool enableUBReuse = true, bool enableL1CacheUB = false, bool enableMixDualMaster = false,
    bool enableKdimReorderLoad = false, bool enableL1BankConflictOptimise = false) {
    MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulQuantParams{isPerTensor, hasAntiQuantOffset});
    config.doMTE2Preload = doMTE2Preload;
    config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    return config.WithIntrinsicsCheck(intrinsicsLimit)
        .WithNBatch(batchLoop)
        .WithVecND2NZ(isVecND2NZ)
        .WithUnitFlag(enUnitFlag)
        .WithDataReuse(isMsgReuse)
        .WithUBReuse(enableUBReuse)
        .WithL1CacheUB(enableL1CacheUB)
        .WithMixDualMaster(enableMixDualMaster)
        .WithKReorder(enableKdimReorderLoad);
}

CUBEKIT_HOST_DEVICE constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                                               uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                                               bool isPerTensor = false,
                                                               bool hasAntiQuantOffset = false) {
    MatmulConfig config =
        GetMDLConfig(intrinsicsLimit, batchLoop, doMTE2Preload, isVecND2NZ, isPerTensor, hasAntiQuantOffset);
    config.doMultiDataLoad = false;
    config.doSpecialMDL = true;
    return config;
}

CUBEKIT_HOST_DEVICE constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                                                bool isVecND2NZ = false,
                                                                BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                                                bool isDoubleCache = false, bool enUnitFlag = true) {
    return GetMMConfig<MatmulConfigMode::CONFIG_IBSHARE>(MatmulBatchParams{batchLoop, bmmMode})
        .WithIntrinsicsCheck(intrinsicsLimit)
        .WithVecND2NZ(isVecND2NZ)
        .WithDoubleCache(isDoubleCache)
        .WithUnitFlag(enUnitFlag);
}

/// Norm with a fixed base block, for tasks that are whole base blocks along M and N.
CUBEKIT_HOST_DEVICE constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                                          bool intrinsicsLimit = false, bool batchLoop = false,
                                                          BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig config = GetNormalConfig(intrinsicsLimit, batchLoop, false, bmmMode).WithBase(basicM, basicN, basicK);
    config.doNorm = false;
    config.doBasicBlock = true;
    return config.WithUnitFlag(false);
}

inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

}  // namespace cubekit
