// The device's allocations. A GM address is a host address.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "cubekit/emu/memory/global_shadow.hpp"
#include "cubekit/emu/memory/mapping.hpp"
#include "cubekit/emu/memory/program_image.hpp"

namespace cubekit::detail::emu {

class GlobalMemory {
public:
    /// Poison after each allocation. Kernels that run on the chip copy in whole tiles whose padding lies past the end.
    static constexpr uint64_t kSlackBytes = 4096;

    struct Range {
        uint64_t begin = 0;
        uint64_t bytes = 0;  ///< 0: no allocation.
        GlobalShadow* shadow = nullptr;
        bool isShared = false;  ///< The host reads and writes it directly.
        bool isConstant = false;
    };

    /// Null if the host has no room. The bytes are zero: programs that run on the chip rely on that.
    void* Allocate(uint64_t bytes, bool isShared) {
        Mapping mapping(bytes + kSlackBytes);
        uint8_t* data = mapping.Data();
        if (data == nullptr) {
            return nullptr;
        }
        std::memset(data + bytes, kPoisonByte, kSlackBytes);
#ifdef MADV_HUGEPAGE
        madvise(data, bytes, MADV_HUGEPAGE);  // Tiles touch a page per row.
#endif
        auto shadow = std::make_unique<GlobalShadow>(data, bytes);
        if (isShared) {
            shadow->Forget();
        }
        const Range range{reinterpret_cast<uint64_t>(data), bytes, shadow.get(), isShared};
        allocations_.emplace(range.begin, Allocation{range, std::move(mapping), std::move(shadow)});
        bytesInUse_ += bytes;
        return data;
    }

    bool Free(void* address) {
        const auto found = allocations_.find(reinterpret_cast<uint64_t>(address));
        if (found == allocations_.end()) {
            return false;
        }
        bytesInUse_ -= found->second.range.bytes;
        allocations_.erase(found);
        return true;
    }

    /// The allocation that holds `address`, or ends at it.
    Range Find(uint64_t address) const {
        auto after = allocations_.upper_bound(address);
        if (after == allocations_.begin()) {
            return ConstantsAt(address);
        }
        const Range& range = (--after)->second.range;
        return address - range.begin <= range.bytes ? range : ConstantsAt(address);
    }

    /// While a kernel runs, the program's constants count as GM.
    void ShowConstants(bool shows) {
        showsConstants_ = shows;
        constants_.clear();
    }

    template <class Visit>
    void ForEach(Visit&& visit) const {
        for (const auto& [begin, allocation] : allocations_) {
            visit(allocation.range);
        }
    }

    uint64_t BytesInUse() const { return bytesInUse_; }

private:
    struct Allocation {
        Range range;
        Mapping mapping;
        std::unique_ptr<GlobalShadow> shadow;
    };

    Range ConstantsAt(uint64_t address) const {
        const Segment segment = showsConstants_ ? ReadOnlySegmentAt(address) : Segment{};
        if (segment.bytes == 0) {
            return {};
        }
        const std::lock_guard<std::mutex> lock(constantsMutex_);
        const auto [entry, isNew] =
            constants_.try_emplace(segment.begin, reinterpret_cast<uint8_t*>(segment.begin), segment.bytes);
        if (isNew) {
            entry->second.Forget();
        }
        return {segment.begin, segment.bytes, &entry->second, false, true};
    }

    std::map<uint64_t, Allocation> allocations_;
    bool showsConstants_ = false;
    mutable std::mutex constantsMutex_;
    mutable std::map<uint64_t, GlobalShadow> constants_;
    uint64_t bytesInUse_ = 0;
};

}  // namespace cubekit::detail::emu
