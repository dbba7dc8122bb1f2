// The device's allocations. A GM address is a host address.
#pragma once

#include <cstdint>
#include <deque>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "cubekit/emu/memory/address_space.hpp"
#include "cubekit/emu/memory/global_shadow.hpp"
#include "cubekit/emu/memory/program_image.hpp"

namespace cubekit::detail::emu {

class GlobalMemory {
public:
    struct Range {
        uint64_t begin = 0;
        uint64_t bytes = 0;  ///< 0: no allocation.
        GlobalShadow* shadow = nullptr;
        bool isShared = false;  ///< The host reads and writes it directly.
        bool isConstant = false;
        uint64_t serial = 0;  ///< No other allocation has had it, though one may have had its address.
    };

    /// The allocation that an address belongs to, although it may lie outside its bytes.
    struct Owner {
        uint64_t begin = 0;
        uint64_t bytes = 0;  ///< 0: there is none.
        bool isFreed = false;
    };

    /// Null if the host has no room. The bytes are zero: programs that run on the chip rely on that.
    void* Allocate(uint64_t bytes, bool isShared) {
        Placement place = addresses_.Place(bytes, allocations_.size());
        uint8_t* data = place.data;
        if (data == nullptr) {
            return nullptr;
        }
        auto shadow = std::make_unique<GlobalShadow>(data, bytes);
        const Range range{reinterpret_cast<uint64_t>(data), bytes, shadow.get(), isShared, false, ++allocationsMade_};
        if (isShared) {
            shadow->Forget();
        } else {
            followed_.insert(range.begin);
        }
        allocations_.emplace(range.begin, Allocation{range, std::move(place), std::move(shadow)});
        bytesInUse_ += bytes;
        return data;
    }

    /// The addresses are kept out of use for a while, so that a stale pointer meets no later allocation.
    bool Free(void* address, bool keepsAddresses = true) {
        auto node = allocations_.extract(reinterpret_cast<uint64_t>(address));
        if (node.empty()) {
            return false;
        }
        bytesInUse_ -= node.mapped().range.bytes;
        followed_.erase(node.key());
        node.mapped().shadow.reset();
        const Placement& place = node.mapped().place;
        addresses_.Release(place);
        if (keepsAddresses && (place.sharesMapping || place.mapping->Close())) {
            freedBytes_ += place.end - place.begin;
            freedInOrder_.push_back(freed_.insert(std::move(node)).position);
        }
        while (freedInOrder_.size() > kMostFreed || freedBytes_ > addresses_.SpareBytes()) {
            const Placement& oldest = freedInOrder_.front()->second.place;
            freedBytes_ -= oldest.end - oldest.begin;
            freed_.erase(freedInOrder_.front());
            freedInOrder_.pop_front();
        }
        return true;
    }

    Owner OwnerOf(uint64_t address) const {
        for (const Allocations* list : {&allocations_, &freed_}) {
            const auto after = list->upper_bound(address);
            for (const auto near : {after == list->begin() ? after : std::prev(after), after}) {
                if (near != list->end() && address >= near->second.place.begin && address < near->second.place.end) {
                    return {near->first, near->second.range.bytes, list == &freed_};
                }
            }
        }
        return {};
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

    /// A launch has touched the allocation, and may have left junk there.
    void NoteTouched(const Range& range) { followed_.insert(range.begin); }

    /// Takes all of GM as written, and clean.
    void ForgetShadows() {
        for (const uint64_t begin : std::exchange(followed_, {})) {
            allocations_.at(begin).shadow->Forget();
        }
    }

    uint64_t BytesInUse() const { return bytesInUse_; }

private:
    struct Allocation {
        Range range;
        Placement place;
        std::unique_ptr<GlobalShadow> shadow;
    };

    using Allocations = std::map<uint64_t, Allocation>;

    static constexpr size_t kMostFreed = 4096;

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
        return {segment.begin, segment.bytes, &entry->second, false, true, segment.begin};
    }

    AddressSpace addresses_;
    Allocations allocations_;
    std::set<uint64_t> followed_;  ///< The allocations whose shadows may have something to forget.
    Allocations freed_;
    std::deque<Allocations::iterator> freedInOrder_;
    uint64_t freedBytes_ = 0;
    bool showsConstants_ = false;
    mutable std::mutex constantsMutex_;
    mutable std::map<uint64_t, GlobalShadow> constants_;
    uint64_t bytesInUse_ = 0;
    uint64_t allocationsMade_ = 0;
};

}  // namespace cubekit::detail::emu
