// The one list of the switches. The members of Switches, their comparison, their text, their reading from a config and
// MatmulConfig's setters are all made from it.
#pragma once

// A row gives a member of Switches (type, name, default), and then the field of MatmulConfig that it is read from and
// that field's setter. A FLAG's setter is made from its row, and a CHOICE's is written out in MatmulConfig.
// Programs initialise Switches by position, so a new row goes at the end.
// clang-format off
#define CUBEKIT_SWITCHES(FLAG, CHOICE)                                                              \
    FLAG(  bool,      unitFlag,        false,           enUnitFlag,            WithUnitFlag)        \
    FLAG(  bool,      intrinsicsCheck, true,            intrinsicsCheck,       WithIntrinsicsCheck) \
    CHOICE(Preload,   preload,         Preload::None,   doMTE2Preload,         WithPreload)         \
    CHOICE(bool,      outerProduct,    false,           scheduleType,          WithOuterProduct)    \
    FLAG(  bool,      kReorder,        false,           enableKdimReorderLoad, WithKReorder)        \
    FLAG(  bool,      doubleCache,     false,           enableDoubleCache,     WithDoubleCache)     \
    FLAG(  bool,      channelSplit,    false,           isEnableChannelSplit,  WithChannelSplit)    \
    FLAG(  bool,      partialOutput,   false,           isPartialOutput,       WithPartialOutput)   \
    FLAG(  bool,      a2b2Shared,      false,           isA2B2Shared,          WithA2B2Shared)      \
    FLAG(  bool,      vecNd2Nz,        false,           enVecND2NZ,            WithVecND2NZ)        \
    FLAG(  bool,      l1CacheUb,       false,           enableL1CacheUB,       WithL1CacheUB)       \
    FLAG(  bool,      ubReuse,         false,           enableUBReuse,         WithUBReuse)         \
    FLAG(  bool,      perTensor,       false,           isPerTensor,           WithPerTensor)       \
    FLAG(  bool,      antiQuantOffset, false,           hasAntiQuantOffset,    WithAntiQuantOffset) \
    FLAG(  bool,      nBatch,          false,           isNBatch,              WithNBatch)          \
    CHOICE(BatchMode, batchMode,       BatchMode::NONE, batchMode,             WithBatchMode)       \
    FLAG(  bool,      biasBatch,       true,            isBiasBatch,           WithBiasBatch)       \
    FLAG(  bool,      reuse,           true,            enableReuse,           WithDataReuse)
// clang-format on
