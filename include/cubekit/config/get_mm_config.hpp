// GetMMConfig, its parameter groups and the preset configs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/macros.hpp"
#include "cubekit/config/matmul_config.hpp"

namespace cubekit {

struct MatmulShapeParams {
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
};

struct MatmulQuantParams {
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
    bool intrinsicsLimit = false;
    bool enVecND2NZ = false;
    bool enableDoubleCache = false;
    bool enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::ORDER_M;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true;
    bool enableUBReuse = false;
    bool isPartialOutput = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool enableL1BankConflictOptimise = false;
    bool enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
    /// The name that the vendor's headers give the first field. Either one turns the switch on.
    bool intrinsicsCheck = false;
};

struct MatmulBiasParams {
    bool enableSetBias = true;
};

namespace detail {

template <class Group, class... Groups>
inline constexpr int kCountOf = (0 + ... + static_cast<int>(std::is_same_v<Group, Groups>));

template <class T>
inline constexpr bool kIsParamGroup =
    kCountOf<T, MatmulShapeParams, MatmulQuantParams, MatmulBatchParams, MatmulFuncParams, MatmulBiasParams> == 1;

CUBEKIT_HOST_DEVICE constexpr MatmulConfig Preset(MatmulConfigMode mode) {
    MatmulConfig config;
    config.doNorm = mode == MatmulConfigMode::CONFIG_NORM;
    config.doMultiDataLoad = mode == MatmulConfigMode::CONFIG_MDL;
    config.doSpecialMDL = mode == MatmulConfigMode::CONFIG_SPECIALMDL;
    config.doIBShareNorm = mode == MatmulConfigMode::CONFIG_IBSHARE;
    const bool loadsBlockByBlock = config.doNorm || config.doIBShareNorm;
    config.enUnitFlag = loadsBlockByBlock;
    config.batchMode = loadsBlockByBlock ? BatchMode::BATCH_LESS_THAN_L1 : BatchMode::NONE;
    config.enableUBReuse = true;
    return config;
}

CUBEKIT_HOST_DEVICE constexpr void Overlay(MatmulConfig& config, const MatmulShapeParams& group) {
    config.singleCoreM = group.singleCoreM;
    config.singleCoreN = group.singleCoreN;
    config.singleCoreK = group.singleCoreK;
    config.basicM = group.basicM;
    config.basicN = group.basicN;
    config.basicK = group.basicK;
}

CUBEKIT_HOST_DEVICE constexpr void Overlay(MatmulConfig& config, const MatmulQuantParams& group) {
    config.isPerTensor = group.isPerTensor;
    config.hasAntiQuantOffset = group.hasAntiQuantOffset;
}

CUBEKIT_HOST_DEVICE constexpr void Overlay(MatmulConfig& config, const MatmulBatchParams& group) {
    config.isNBatch = group.isNBatch;
    config.batchMode = group.batchMode;
    config.isBiasBatch = group.isBiasBatch;
    config.bmmOutMode = group.bmmOutMode;
}

CUBEKIT_HOST_DEVICE constexpr void Overlay(MatmulConfig& config, const MatmulFuncParams& group) {
    config.intrinsicsCheck = group.intrinsicsLimit || group.intrinsicsCheck;
    config.enVecND2NZ = group.enVecND2NZ;
    config.enableDoubleCache = group.enableDoubleCache;
    config.enableL1CacheUB = group.enableL1CacheUB;
    config.doMTE2Preload = group.doMTE2Preload;
    config.iterateOrder = group.iterateOrder;
    config.scheduleType = group.scheduleType;
    config.enableReuse = group.enableReuse;
    config.enableUBReuse = group.enableUBReuse;
    config.isPartialOutput = group.isPartialOutput;
    config.isA2B2Shared = group.isA2B2Shared;
    config.isEnableChannelSplit = group.isEnableChannelSplit;
    config.enableKdimReorderLoad = group.enableKdimReorderLoad;
    config.enableL1BankConflictOptimise = group.enableL1BankConflictOptimise;
    config.enableRelu = group.enableRelu;
    config.decompMode = group.decompMode;
}

CUBEKIT_HOST_DEVICE constexpr void Overlay(MatmulConfig& config, const MatmulBiasParams& group) {
    config.enableSetBias = group.enableSetBias;
}

CUBEKIT_HOST_DEVICE constexpr MatmulConfig DynamicPreset() {
    MatmulConfig config;
    config.isDynamic = true;
    return config;
}

}  // namespace detail

/// The preset of `configMode`, overlaid with parameter groups in any order. As in the vendor's builder, a group sets
/// all of its fields, those left at their defaults too.
template <MatmulConfigMode configMode, typename... ArgTypes>
CUBEKIT_HOST_DEVICE constexpr MatmulConfig GetMMConfig(ArgTypes&&... args) {
    constexpr bool kAllKnown = (detail::kIsParamGroup<std::decay_t<ArgTypes>> && ...);
    static_assert(kAllKnown,
                  "GetMMConfig takes only MatmulShapeParams, MatmulQuantParams, MatmulBatchParams, MatmulFuncParams "
                  "and MatmulBiasParams");
    static_assert(((detail::kCountOf<std::decay_t<ArgTypes>, std::decay_t<ArgTypes>...> == 1) && ...),
                  "GetMMConfig was given one parameter group twice, and the first would have no effect");
    MatmulConfig config = detail::Preset(configMode);
    if constexpr (kAllKnown) {
        (detail::Overlay(config, args), ...);
    }
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetMMConfig<MatmulConfigMode::CONFIG_NORM>();
inline constexpr MatmulConfig CFG_MDL = GetMMConfig<MatmulConfigMode::CONFIG_MDL>();
/// Fixes nothing: one instantiation serves every template, switch and tiling.
inline constexpr MatmulConfig CFG_DYNAMIC = detail::DynamicPreset();

}  // namespace cubekit
