// Defines the host calls of isa/runtime.hpp that allocate and free.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "cubekit/emu/check/unwritten.hpp"
#include "cubekit/emu/launch/host_call.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

/// With `waits`, the free counts as coming after the tasks that use the allocation.
inline void NoteFree(Machine& machine, const char* call, uint64_t allocation, bool waits) {
    FindingLog found;
    machine.order.Free(call, allocation, found);
    if (!waits && !found.IsEmpty()) {
        machine.Deliver(found);
    }
}

CUBEKIT_EMU_API Error AllocateGlobal(void** address, uint64_t bytes, bool isShared) {
    const MachineLock machine;
    const Settings* settings = UsableSettings(*machine);
    if (settings == nullptr) {
        return Error::InvalidParameter;
    }
    const uint64_t capacity = settings->chip->memoryBytes;
    const uint64_t left = capacity - std::min(machine->memory.BytesInUse(), capacity);
    if (bytes > left) {
        return Refuse(
            Error::OutOfMemory, "aclrtMalloc",
            fmt::format("{} bytes were asked for, and {} has {} left", bytes, settings->chip->name, left).c_str());
    }
    *address = machine->memory.Allocate(bytes, isShared);
    if (*address == nullptr) {
        return Refuse(Error::OutOfMemory, "aclrtMalloc",
                      fmt::format("the host has no room for {} bytes", bytes).c_str());
    }
    return Error::None;
}

CUBEKIT_EMU_API Error FreeGlobal(void* address, bool waits) {
    const MachineLock machine;
    const auto begin = reinterpret_cast<uint64_t>(address);
    if (!machine->memory.Free(address)) {
        const GlobalMemory::Owner owner = machine->memory.OwnerOf(begin);
        return Refuse(Error::InvalidParameter, "aclrtFree",
                      owner.isFreed && owner.begin == begin ? "the allocation has been freed already"
                                                            : "the address is not the start of a live allocation");
    }
    NoteFree(*machine, "aclrtFree", begin, waits);
    return Error::None;
}

CUBEKIT_EMU_API Error AllocateHost(void** address, uint64_t bytes) {
    const MachineLock machine;
    *address = std::calloc(bytes, 1);
    if (*address == nullptr) {
        return Refuse(Error::OutOfMemory, "aclrtMallocHost", "the host has no room");
    }
    machine->hostBlocks[reinterpret_cast<uint64_t>(*address)] = bytes;
    return Error::None;
}

CUBEKIT_EMU_API Error FreeHost(void* address) {
    const MachineLock machine;
    if (machine->hostBlocks.erase(reinterpret_cast<uint64_t>(address)) == 0) {
        return Refuse(Error::InvalidParameter, "aclrtFreeHost",
                      "the address is not the start of a live allocation from aclrtMallocHost");
    }
    NoteFree(*machine, "aclrtFreeHost", reinterpret_cast<uint64_t>(address), false);
    std::free(address);
    return Error::None;
}

inline Error CheckGlobalRange(const Machine& machine, const char* call, uint64_t begin, uint64_t bytes) {
    const GlobalMemory::Owner owner = machine.memory.OwnerOf(begin);
    if (owner.bytes == 0 || owner.isFreed) {
        return Refuse(Error::InvalidParameter, call,
                      owner.isFreed ? "the device address is in memory that has been freed"
                                    : "the device address is not in memory from aclrtMalloc");
    }
    if (const uint64_t offset = begin - owner.begin; offset > owner.bytes || bytes > owner.bytes - offset) {
        return Refuse(Error::InvalidParameter, call,
                      fmt::format("{} bytes from offset {} do not fit an allocation of {} bytes", bytes,
                                  static_cast<int64_t>(offset), owner.bytes)
                          .c_str());
    }
    return Error::None;
}

CUBEKIT_EMU_API Error CheckGlobalRange(const char* call, const void* address, uint64_t bytes) {
    return CheckGlobalRange(*MachineLock(), call, reinterpret_cast<uint64_t>(address), bytes);
}

CUBEKIT_EMU_API bool IsGlobal(const void* address) {
    return MachineLock()->memory.Find(reinterpret_cast<uint64_t>(address)).bytes != 0;
}

CUBEKIT_EMU_API uint64_t GlobalBytesInUse() { return MachineLock()->memory.BytesInUse(); }

CUBEKIT_EMU_API void NoteHostWrite(const void* address, uint64_t bytes) {
    const auto begin = reinterpret_cast<uint64_t>(address);
    const MachineLock machine;
    if (const GlobalMemory::Range range = machine->memory.Find(begin); range.bytes != 0) {
        range.shadow->MarkWritten(begin - range.begin, bytes);
    }
}

CUBEKIT_EMU_API void NoteHostRead(const void* address, uint64_t bytes, Site site) {
    const auto begin = reinterpret_cast<uint64_t>(address);
    const MachineLock machine;
    if (const GlobalMemory::Range range = machine->memory.Find(begin); range.bytes != 0) {
        CheckHostCall(*machine, [&](FindingLog& findings) {
            ReportReachingHost(range, begin - range.begin, bytes, &site, findings);
        });
    }
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
