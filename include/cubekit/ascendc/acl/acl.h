// The ACL runtime on cubekit's emulator. There is one device, and work on a stream is done when the call returns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/emu/compute/float_bits.hpp"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_NONE = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = static_cast<int>(cubekit::detail::emu::Error::InvalidParameter);
constexpr aclError ACL_ERROR_REPEAT_INITIALIZE = 100002;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = static_cast<int>(cubekit::detail::emu::Error::OutOfMemory);
constexpr aclError ACL_ERROR_RT_AICORE_EXCEPTION = static_cast<int>(cubekit::detail::emu::Error::KernelFault);

/// The page size is the chip's affair, and changes no value.
enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };

enum aclrtDevAttr {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
    ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
};

enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
};

namespace cubekit::detail::emu {

inline aclError Code(Error error) { return static_cast<aclError>(error); }

inline aclError Demand(bool holds, const char* call, const char* otherwise) {
    return holds ? ACL_SUCCESS : Code(Refuse(Error::InvalidParameter, call, otherwise));
}

inline aclError DemandDevice(const char* call, int32_t deviceId) {
    return CurrentChip() == nullptr ? ACL_ERROR_INVALID_PARAM : Demand(deviceId == 0, call, "the only device is 0");
}

/// Stores a call's answer.
template <class T>
aclError Answer(const char* call, T* out, T value) {
    if (out != nullptr) {
        *out = value;
    }
    return Demand(out != nullptr, call, "the pointer for the result is null");
}

}  // namespace cubekit::detail::emu

// NOLINTBEGIN(readability-identifier-naming)

/// The file configures the vendor's dump and profiling tools, which do not exist here.
inline aclError aclInit(const char* /*configPath*/) { return cubekit::detail::emu::DemandDevice("aclInit", 0); }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t id) { return cubekit::detail::emu::DemandDevice("aclrtSetDevice", id); }
inline aclError aclrtResetDevice(int32_t id) { return cubekit::detail::emu::DemandDevice("aclrtResetDevice", id); }
inline aclError aclrtGetDevice(int32_t* id) { return cubekit::detail::emu::Answer("aclrtGetDevice", id, 0); }
inline aclError aclrtGetDeviceCount(uint32_t* count) {
    return cubekit::detail::emu::Answer("aclrtGetDeviceCount", count, 1U);
}
inline const char* aclGetRecentErrMsg() { return cubekit::detail::emu::LastRefusal(); }

inline const char* aclrtGetSocName() {
    const cubekit::Chip* chip = cubekit::detail::emu::CurrentChip();
    return chip != nullptr ? chip->name : nullptr;
}

inline aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value) {
    namespace emu = cubekit::detail::emu;
    const aclError error = emu::DemandDevice("aclrtGetDeviceInfo", static_cast<int32_t>(deviceId));
    if (error != ACL_SUCCESS) {
        return error;
    }
    const cubekit::Chip& chip = *emu::CurrentChip();
    return emu::Answer<int64_t>("aclrtGetDeviceInfo", value,
                                attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? chip.vectorCores : chip.cubeCores);
}

inline aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    const aclError error = cubekit::detail::emu::DemandDevice("aclrtCreateContext", deviceId);
    return error != ACL_SUCCESS ? error : cubekit::detail::emu::Answer<void*>("aclrtCreateContext", context, context);
}

inline aclError aclrtDestroyContext(aclrtContext context) {
    return cubekit::detail::emu::Demand(context != nullptr, "aclrtDestroyContext", "the context is null");
}

inline aclError aclrtCreateStream(aclrtStream* stream) {
    namespace emu = cubekit::detail::emu;
    const aclError error = emu::Answer<void*>("aclrtCreateStream", stream, nullptr);
    return error != ACL_SUCCESS ? error : emu::Code(emu::CreateStream(stream));
}

inline aclError aclrtDestroyStream(aclrtStream stream) { return Code(cubekit::detail::emu::DestroyStream(stream)); }
inline aclError aclrtSynchronizeStream(aclrtStream stream) {
    return Code(cubekit::detail::emu::SynchronizeStream(stream));
}
inline aclError aclrtSynchronizeDevice() { return Code(cubekit::detail::emu::SynchronizeDevice()); }

inline aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy /*policy*/) {
    namespace emu = cubekit::detail::emu;
    const aclError error = emu::Demand(address != nullptr && size != 0, "aclrtMalloc", "the size or the pointer is 0");
    return error != ACL_SUCCESS ? error : emu::Code(emu::AllocateGlobal(address, size, false));
}

inline aclError aclrtFree(void* address) { return Code(cubekit::detail::emu::FreeGlobal(address)); }

inline aclError aclrtMallocHost(void** address, size_t size) {
    namespace emu = cubekit::detail::emu;
    const aclError error =
        emu::Demand(address != nullptr && size != 0, "aclrtMallocHost", "the size or the pointer is 0");
    return error != ACL_SUCCESS ? error : emu::Code(emu::AllocateHost(address, size));
}

inline aclError aclrtFreeHost(void* address) { return Code(cubekit::detail::emu::FreeHost(address)); }

inline aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                            CUBEKIT_CALLER) {
    namespace emu = cubekit::detail::emu;
    if (count == 0) {
        return ACL_SUCCESS;
    }
    if (dst == nullptr || src == nullptr || count > destMax) {
        return emu::Demand(false, "aclrtMemcpy", "an address is null, or count is more than destMax");
    }
    const bool isToDevice = kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    const bool isFromDevice = kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    if ((isToDevice && emu::CheckGlobalRange("aclrtMemcpy", dst, count) != emu::Error::None) ||
        (isFromDevice && emu::CheckGlobalRange("aclrtMemcpy", src, count) != emu::Error::None)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    if (kind == ACL_MEMCPY_DEVICE_TO_HOST) {
        emu::NoteHostRead(src, count, site);
    }
    emu::NoteHostWrite(dst, count);
    __builtin_memmove(dst, src, count);
    return ACL_SUCCESS;
}

inline aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                                 aclrtStream stream, CUBEKIT_CALLER) {
    const aclError error = Code(cubekit::detail::emu::CheckStream("aclrtMemcpyAsync", stream));
    return error != ACL_SUCCESS ? error : aclrtMemcpy(dst, destMax, src, count, kind, site);
}

inline aclError aclrtMemset(void* address, size_t maxCount, int32_t value, size_t count) {
    namespace emu = cubekit::detail::emu;
    if (address == nullptr || count > maxCount) {
        return emu::Demand(false, "aclrtMemset", "the address is null, or count is more than maxCount");
    }
    if (emu::IsGlobal(address) && emu::CheckGlobalRange("aclrtMemset", address, count) != emu::Error::None) {
        return ACL_ERROR_INVALID_PARAM;
    }
    emu::NoteHostWrite(address, count);
    __builtin_memset(address, value, count);
    return ACL_SUCCESS;
}

inline aclError aclrtMemsetAsync(void* address, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    const aclError error = Code(cubekit::detail::emu::CheckStream("aclrtMemsetAsync", stream));
    return error != ACL_SUCCESS ? error : aclrtMemset(address, maxCount, value, count);
}

/// Kernels only pass it on to SetSyncBaseAddr, and take 0 for none. Nothing lies there.
inline aclError aclrtGetHardwareSyncAddr(void** address) {
    return cubekit::detail::emu::Answer("aclrtGetHardwareSyncAddr", address, reinterpret_cast<void*>(uintptr_t{4096}));
}

inline float aclFloat16ToFloat(aclFloat16 value) { return cubekit::detail::emu::HalfToFloat(value); }
inline aclFloat16 aclFloatToFloat16(float value) { return cubekit::detail::emu::FloatToHalf(value); }

// NOLINTEND(readability-identifier-naming)
