// The policies of the main loop. A config fixes them; under CFG_DYNAMIC they are read from the plan.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"
#include "cubekit/config/matmul_config.hpp"

namespace cubekit {

enum class MatmulTemplate : uint8_t {
    Norm,        ///< Fills an L1 panel one base block at a time, so that the first Mmad starts early.
    Mdl,         ///< Fills an L1 panel in one transfer, and fetches the next while this one is used.
    SpecialMdl,  ///< MDL that computes two tiles along N together, so that each block of A serves both.
    IbShare,     ///< Norm with one operand whole in L1, kept for the next product that names it.
};

/// docs/config.md describes each, under its name in MatmulConfig.
struct Switches {
    MatmulTemplate kind = MatmulTemplate::Mdl;
    bool unitFlag = false;
    bool intrinsicsCheck = true;
    Preload preload = Preload::None;
    bool outerProduct = false;
    bool kReorder = false;
    bool doubleCache = false;
    bool channelSplit = false;
    bool partialOutput = false;
    bool a2b2Shared = false;
    bool vecNd2Nz = false;
    bool l1CacheUb = false;
    bool ubReuse = false;
    bool perTensor = false;
    bool antiQuantOffset = false;
    bool nBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool biasBatch = true;
    bool reuse = true;

    CUBEKIT_HOST_DEVICE constexpr bool operator==(const Switches& s) const {
        return kind == s.kind && unitFlag == s.unitFlag && intrinsicsCheck == s.intrinsicsCheck &&
               preload == s.preload && outerProduct == s.outerProduct && kReorder == s.kReorder &&
               doubleCache == s.doubleCache && channelSplit == s.channelSplit && partialOutput == s.partialOutput &&
               a2b2Shared == s.a2b2Shared && vecNd2Nz == s.vecNd2Nz && l1CacheUb == s.l1CacheUb &&
               ubReuse == s.ubReuse && perTensor == s.perTensor && antiQuantOffset == s.antiQuantOffset &&
               nBatch == s.nBatch && batchMode == s.batchMode && biasBatch == s.biasBatch && reuse == s.reuse;
    }

    CUBEKIT_HOST_DEVICE constexpr bool LoadsPanels() const {
        return kind == MatmulTemplate::Mdl || kind == MatmulTemplate::SpecialMdl;
    }
};

namespace detail {

/// The switches that a config other than CFG_DYNAMIC fixes.
CUBEKIT_HOST_DEVICE constexpr Switches SwitchesOf(const MatmulConfig& config) {
    Switches switches;
    switches.kind = config.doMultiDataLoad ? MatmulTemplate::Mdl
                    : config.doSpecialMDL  ? MatmulTemplate::SpecialMdl
                    : config.doIBShareNorm ? MatmulTemplate::IbShare
                                           : MatmulTemplate::Norm;
    // The Norm preset sets the unit flag, and the chip cannot use it while it splits channels.
    switches.unitFlag = config.enUnitFlag && !config.isEnableChannelSplit;
    switches.intrinsicsCheck = config.intrinsicsCheck;
    switches.preload = static_cast<Preload>(config.doMTE2Preload);
    switches.outerProduct = config.scheduleType == ScheduleType::OUTER_PRODUCT;
    switches.kReorder = config.enableKdimReorderLoad;
    switches.doubleCache = config.enableDoubleCache;
    switches.channelSplit = config.isEnableChannelSplit;
    switches.partialOutput = config.isPartialOutput;
    switches.a2b2Shared = config.isA2B2Shared;
    switches.vecNd2Nz = config.enVecND2NZ;
    switches.l1CacheUb = config.enableL1CacheUB;
    switches.ubReuse = config.enableUBReuse;
    switches.perTensor = config.isPerTensor;
    switches.antiQuantOffset = config.hasAntiQuantOffset;
    switches.nBatch = config.isNBatch;
    switches.batchMode = config.batchMode;
    switches.biasBatch = config.isBiasBatch;
    switches.reuse = config.enableReuse;
    return switches;
}

}  // namespace detail
}  // namespace cubekit
