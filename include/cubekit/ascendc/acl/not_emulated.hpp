// The calls of ACL's runtime that cubekit does not emulate, by reason. docs/api.md lists the kinds.
#pragma once

#include "cubekit/ascendc/emulated/refusal.hpp"

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
namespace cubekit::detail::emu::acl {

CUBEKIT_REFUSE_FUNCTIONS(NeedsGraphs, "models that are built or edited, and single operators, need the vendor's engine",
    aclCreateDataBuffer, aclDestroyDataBuffer, aclGetDataBufferAddr, aclGetDataBufferSize, aclGetDataBufferSizeV2,
    aclUpdateDataBuffer, aclmdlFinalizeDump, aclmdlInitDump, aclmdlRIAbort, aclmdlRIAddCondTask, aclmdlRIBindStream,
    aclmdlRIBuildBegin, aclmdlRIBuildEnd, aclmdlRICaptureTaskGrpBegin, aclmdlRICaptureTaskGrpEnd,
    aclmdlRICaptureTaskUpdateBegin, aclmdlRICaptureTaskUpdateEnd, aclmdlRICaptureToModelRIBegin,
    aclmdlRICondHandleCreate, aclmdlRICondHandleGetCondPtr, aclmdlRIDebugPrint, aclmdlRIDestroyRegisterCallback,
    aclmdlRIDestroyUnregisterCallback, aclmdlRIEndTask, aclmdlRIGetId, aclmdlRIGetName, aclmdlRIGetStreams,
    aclmdlRIGetTasksByStream, aclmdlRIKernelTaskGetAttribute, aclmdlRISetName, aclmdlRITaskDisable,
    aclmdlRITaskGetParams, aclmdlRITaskGetSeqId, aclmdlRITaskGetType, aclmdlRITaskSetParams, aclmdlRIUnbindStream,
    aclmdlRIUpdate, aclmdlSetDump, aclrtActiveStream, aclrtCacheLastTaskExtendInfo, aclrtCacheLastTaskOpInfo,
    aclrtCreateLabel, aclrtCreateLabelList, aclrtDestroyLabel, aclrtDestroyLabelList, aclrtPersistentTaskClean,
    aclrtRandomNumAsync, aclrtRecordEventWithFlag, aclrtReduceAsync, aclrtSetLabel, aclrtStreamWaitEventWithFlag,
    aclrtSwitchLabelByIndex, aclrtSwitchStream, aclrtTaskUpdateAsync);

CUBEKIT_REFUSE_FUNCTIONS(NeedsBinaries, "kernels are host functions here, and are launched by name",
    aclrtBinaryGetDevAddress, aclrtBinaryGetFunction, aclrtBinaryGetFunctionByEntry, aclrtBinaryGetGlobal,
    aclrtBinaryLoad, aclrtBinaryLoadFromData, aclrtBinaryLoadFromFile, aclrtBinarySetExceptionCallback,
    aclrtBinaryUnLoad, aclrtCheckArchCompatibility, aclrtCreateBinary, aclrtDestroyBinary,
    aclrtFunctionGetAvailDynUbufPerBlock, aclrtFunctionGetBinary, aclrtFunctionGetParamCount,
    aclrtFunctionGetParamInfo, aclrtGetFuncBySymbol, aclrtGetFunctionAddr, aclrtGetFunctionAttribute,
    aclrtGetFunctionName, aclrtGetFunctionSize, aclrtGetSymbolAddress, aclrtGetSymbolSize, aclrtKernelArgsAppend,
    aclrtKernelArgsAppendPlaceHolder, aclrtKernelArgsFinalize, aclrtKernelArgsGetHandleMemSize,
    aclrtKernelArgsGetMemSize, aclrtKernelArgsGetPlaceHolderBuffer, aclrtKernelArgsInit, aclrtKernelArgsInitByUserMem,
    aclrtKernelArgsParaUpdate, aclrtLaunchKernel, aclrtLaunchKernelV2, aclrtLaunchKernelWithArgsArray,
    aclrtLaunchKernelWithConfig, aclrtLaunchKernelWithHostArgs, aclrtLaunchSIMTKernelWithArgsArray,
    aclrtLaunchSIMTKernelWithHostArgs, aclrtMemcpyFromSymbol, aclrtMemcpyFromSymbolAsync, aclrtMemcpyToSymbol,
    aclrtMemcpyToSymbolAsync, aclrtRegisterCpuFunc);

CUBEKIT_REFUSE_FUNCTIONS(NeedsMappings, "there is one plain memory, in one process",
    aclrtAllocBuf, aclrtAppendBufChain, aclrtCheckMemType, aclrtCmoAsync, aclrtCmoAsyncWithBarrier,
    aclrtCmoAsyncWithDesc, aclrtCmoGetDescSize, aclrtCmoSetDesc, aclrtCmoWaitBarrier, aclrtCopyBufRef,
    aclrtDeviceCanAccessPeer, aclrtDeviceDisablePeerAccess, aclrtDeviceEnablePeerAccess,
    aclrtDeviceGetHostAtomicCapabilities, aclrtDeviceGetP2PAtomicCapabilities, aclrtDeviceL2CacheFlush,
    aclrtDevicePeerAccessStatus, aclrtFreeBuf, aclrtFreePhysical, aclrtGetBufChainNum, aclrtGetBufData,
    aclrtGetBufDataLen, aclrtGetBufFromChain, aclrtGetBufUserData, aclrtGetDevicesTopo, aclrtGetMemUceInfo,
    aclrtGetMemUsageInfo, aclrtGetMemcpyDescSize, aclrtHostGetDevicePointer, aclrtHostMemMapCapabilities,
    aclrtHostRegister, aclrtHostRegisterV2, aclrtHostUnregister, aclrtIpcGetEventHandle, aclrtIpcMemClose,
    aclrtIpcMemGetExportKey, aclrtIpcMemImportByKey, aclrtIpcMemImportPidInterServer, aclrtIpcMemSetAttr,
    aclrtIpcMemSetImportPid, aclrtIpcOpenEventHandle, aclrtMallocForTaskScheduler, aclrtMallocHostWithCfg,
    aclrtMallocPhysical, aclrtMallocWithCfg, aclrtMapMem, aclrtMemAllocManaged, aclrtMemExportToShareableHandle,
    aclrtMemExportToShareableHandleV2, aclrtMemGetAccess, aclrtMemGetAddressRange, aclrtMemGetAllocationGranularity,
    aclrtMemGetAllocationPropertiesFromHandle, aclrtMemImportFromShareableHandle, aclrtMemImportFromShareableHandleV2,
    aclrtMemManagedAdvise, aclrtMemManagedGetAttr, aclrtMemManagedGetAttrs, aclrtMemManagedPrefetchAsync,
    aclrtMemManagedPrefetchBatchAsync, aclrtMemMapNoAccess, aclrtMemMapSelectedLink, aclrtMemMapSetLink,
    aclrtMemP2PMap, aclrtMemRetainAllocationHandle, aclrtMemSetAccess, aclrtMemSetPidToShareableHandle,
    aclrtMemSetPidToShareableHandleV2, aclrtMemUceRepair, aclrtMemcpyAsyncWithCondition, aclrtMemcpyAsyncWithDesc,
    aclrtMemcpyAsyncWithOffset, aclrtMemcpyBatch, aclrtMemcpyBatchAsync, aclrtMemcpyBatchAsyncV2, aclrtMemcpyBatchV2,
    aclrtNotifyGetExportKey, aclrtNotifyImportByKey, aclrtNotifySetImportPid, aclrtNotifySetImportPidInterServer,
    aclrtPointerGetAttributes, aclrtReleaseMemAddress, aclrtReserveMemAddress, aclrtReserveMemAddressNoUCMemory,
    aclrtSetBufDataLen, aclrtSetBufUserData, aclrtSetMemcpyDesc, aclrtUnmapMem);

CUBEKIT_REFUSE_FUNCTIONS(NeedsWaits, "a stream never waits, and has no thread of its own",
    aclFinalizeCallbackRegister, aclFinalizeCallbackUnRegister, aclInitCallbackRegister, aclInitCallbackUnRegister,
    aclrtCntNotifyCreate, aclrtCntNotifyDestroy, aclrtCntNotifyGetId, aclrtCntNotifyRecord, aclrtCntNotifyReset,
    aclrtCntNotifyWaitWithTimeout, aclrtCreateNotify, aclrtDestroyNotify, aclrtDeviceTaskAbort,
    aclrtExceptionInfoCallbackRegister, aclrtExceptionInfoCallbackUnregister, aclrtGetNotifyId, aclrtLaunchCallback,
    aclrtNotifyBatchReset, aclrtProcessHostFunc, aclrtProcessReport, aclrtRecordNotify, aclrtRegDeviceStateCallback,
    aclrtRegStreamStateCallback, aclrtSetDeviceTaskAbortCallback, aclrtSetExceptionInfoCallback,
    aclrtSnapShotCallbackRegister, aclrtSnapShotCallbackUnregister, aclrtStreamAbort, aclrtStreamStop,
    aclrtSubscribeHostFunc, aclrtSubscribeReport, aclrtUnSubscribeHostFunc, aclrtUnSubscribeReport, aclrtValueWait,
    aclrtValueWrite, aclrtWaitAndResetNotify);

CUBEKIT_REFUSE_FUNCTIONS(NeedsDriver, "it reads or sets a state of the card or its driver",
    aclAppLog, aclFinalizeReference, aclGetCannAttribute, aclGetCannAttributeList, aclGetDeviceCapability,
    aclrtCreateGroupInfo, aclrtCreateStreamConfigHandle, aclrtCreateStreamV2, aclrtCtxGetFloatOverflowAddr,
    aclrtDestroyGroupInfo, aclrtDestroyStreamConfigHandle, aclrtDeviceGetBareTgid, aclrtDeviceGetByPCIBusId,
    aclrtDeviceGetLimit, aclrtDeviceGetPCIBusId, aclrtDeviceGetStreamPriorityRange, aclrtDeviceGetUuid,
    aclrtDeviceSetLimit, aclrtGetAllGroupInfo, aclrtGetArgsFromExceptionInfo, aclrtGetDeviceCapability,
    aclrtGetDeviceIdFromExceptionInfo, aclrtGetDeviceSatMode, aclrtGetDeviceUtilizationRate,
    aclrtGetErrorCodeFromExceptionInfo, aclrtGetErrorVerbose, aclrtGetEventAvailNum, aclrtGetEventId,
    aclrtGetFloatOverflowStatus, aclrtGetFuncHandleFromExceptionInfo, aclrtGetGroupCount, aclrtGetGroupInfoDetail,
    aclrtGetLogicDevIdByPhyDevId, aclrtGetLogicDevIdByUserDevId, aclrtGetOpExecuteTimeout, aclrtGetOpTimeOutInterval,
    aclrtGetOverflowStatus, aclrtGetPhyDevIdByLogicDevId, aclrtGetPhyDevIdByUserDevId, aclrtGetPrimaryCtxState,
    aclrtGetStreamAttribute, aclrtGetStreamAvailableNum, aclrtGetStreamIdFromExceptionInfo,
    aclrtGetStreamOverflowSwitch, aclrtGetTaskIdFromExceptionInfo, aclrtGetThreadIdFromExceptionInfo,
    aclrtGetThreadLastTaskId, aclrtGetUserDevIdByLogicDevId, aclrtGetUserDevIdByPhyDevId, aclrtGetVersion,
    aclrtNpuClearFloatOverFlowStatus, aclrtNpuGetFloatOverFlowStatus, aclrtProfTrace, aclrtQueryEvent,
    aclrtRepairError, aclrtResetDeviceResLimit, aclrtResetFloatOverflowStatus, aclrtResetOverflowStatus,
    aclrtSetDeviceResLimit, aclrtSetDeviceSatMode, aclrtSetGroup, aclrtSetOpExecuteTimeOutV2, aclrtSetStreamAttribute,
    aclrtSetStreamConfigOpt, aclrtSetStreamFailureMode, aclrtSetStreamOverflowSwitch, aclrtSetTsDevice,
    aclrtSnapShotProcessBackup, aclrtSnapShotProcessLock, aclrtSnapShotProcessRestore, aclrtSnapShotProcessUnlock,
    aclrtStreamGetFlags, aclrtStreamGetId, aclrtStreamGetPriority, aclrtUnuseStreamResInCurrentThread,
    aclrtUseStreamResInCurrentThread, aclsysGetCANNVersion, aclsysGetVersionStr);

}  // namespace cubekit::detail::emu::acl
// clang-format on
// NOLINTEND(readability-identifier-naming)
