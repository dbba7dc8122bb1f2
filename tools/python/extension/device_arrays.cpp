#include "tools/python/extension/device_arrays.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>

namespace cubekit::python {

DeviceArrays::DeviceArrays(std::vector<HostArray>& arrays) : arrays_(arrays) {
    std::vector<HostArray*> sorted;
    for (HostArray& array : arrays) {
        if (array.bytes != 0) {
            sorted.push_back(&array);
        }
    }
    std::sort(sorted.begin(), sorted.end(), [](const HostArray* a, const HostArray* b) { return a->data < b->data; });
    for (auto first = sorted.cbegin(), last = first; first != sorted.cend(); first = last) {
        const uint8_t* start = (*first)->data;
        uint64_t bytes = (*first)->bytes;
        for (++last; start != nullptr && last != sorted.cend() && (*last)->data < start + bytes; ++last) {
            bytes = std::max<uint64_t>(bytes, (*last)->data - start + (*last)->bytes);
        }
        Place(first, last, bytes);
    }
}

void DeviceArrays::Place(Group first, Group last, uint64_t bytes) {
    using Role = HostArray::Role;
    void* address = nullptr;
    if (detail::emu::AllocateGlobal(&address, bytes, false) != detail::emu::Error::None) {
        throw std::bad_alloc();
    }
    allocations_.emplace_back(address, [](void* block) { detail::emu::FreeGlobal(block); });
    const bool hasWritable = std::any_of(first, last, [](const HostArray* any) { return any->role != Role::ReadOnly; });
    for (auto member = first; member != last; ++member) {
        HostArray& array = **member;
        array.device = static_cast<uint8_t*>(address) + (array.data - (*first)->data);
        array.isAliased = hasWritable;
        if (array.role == Role::Writable || array.role == Role::ReadOnly) {
            std::memcpy(array.device, array.data, array.bytes);
            detail::emu::NoteHostWrite(array.device, array.bytes);
        }
    }
}

void DeviceArrays::Download(const testing::WriteLog& writes, testing::Emulation& emulation, detail::emu::Site site,
                            std::vector<testing::Finding>& findings) {
    using Role = HostArray::Role;
    for (HostArray& array : arrays_) {
        const bool isOnHost = array.data != nullptr && array.bytes != 0;
        array.isChanged = isOnHost && std::memcmp(array.data, array.device, array.bytes) != 0;
        if (isOnHost && array.role == Role::ReadOnly && !array.isAliased) {
            // A store through a raw pointer shows only in the bytes, and one of the same values only in the log.
            if (const auto writer = writes.WriterOf(array.device, array.bytes); writer || array.isChanged) {
                throw std::invalid_argument(array.name + " is read-only, and the kernel writes it" +
                                            (writer ? ", by " + ToString(*writer) : ""));
            }
        }
    }
    for (const HostArray& array : arrays_) {
        if (array.bytes == 0 || array.role == Role::ReadOnly || array.role == Role::Workspace) {
            continue;
        }
        detail::emu::NoteHostRead(array.device, array.bytes, site);
        for (testing::Finding& finding : emulation.TakeFindings()) {
            finding.message.insert(0, "reading " + array.name + " back: ");
            findings.push_back(std::move(finding));
        }
        if (array.isChanged) {
            std::memcpy(array.data, array.device, array.bytes);
        }
    }
}

}  // namespace cubekit::python
