// The on-chip buffers of one core.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/memory/mapping.hpp"

namespace cubekit::detail::emu {

class LocalMemory {
public:
    static constexpr uint64_t kPageBytes = 4096;
    /// The largest buffer of any chip, and a page so that buffers do not share cache sets.
    static constexpr uint64_t kSlotBytes =
        isa::LargestOfAny([](const Isa& set) { return set.capacity.l1; }) + kPageBytes;

    LocalMemory() : mapping_(kSlotBytes * kSpaceCount * 2) {
        if (mapping_.Data() == nullptr) {
            throw std::bad_alloc();
        }
    }

    /// Makes it the unwritten memory of a new core.
    void Reset(CoreKind kind, const BufferBytes& chip) {
        for (uint8_t index = 0; index < kSpaceCount; ++index) {
            const auto space = static_cast<Space>(index);
            const bool isAbsent =
                space != Space::SsBuffer && kind == (space == Space::Ub ? CoreKind::Cube : CoreKind::Vector);
            capacities_[index] = isAbsent ? 0 : CapacityOf(space, chip);
        }
        std::fill_n(poisoned_, kSpaceCount, 0);
        exposed_ = 0;
    }

    uint64_t Capacity(Space space) const { return capacities_[IndexOf(space)]; }

    uint8_t* Values(Space space) const { return mapping_.Data() + IndexOf(space) * kSlotBytes; }
    /// The checker's byte for each byte.
    uint8_t* Shadow(Space space) const { return Values(space) + kSpaceCount * kSlotBytes; }

    /// What instructions work on.
    uint8_t* Base(Space space) const { return showsShadow_ ? Shadow(space) : Values(space); }
    bool ShowsShadow() const { return showsShadow_; }
    void ShowShadow(bool shows) { showsShadow_ = shows; }

    /// The kernel takes a raw pointer. Accesses through it cannot be seen, so poison must not arrive after them.
    void Expose(Space space) {
        Reach(space, Capacity(space));
        exposed_ |= 1U << IndexOf(space);
    }

    bool IsExposed(Space space) const { return (exposed_ >> IndexOf(space) & 1) != 0; }

    /// Poison is written on first use, so that a launch pays only for the bytes that it reaches.
    void Reach(Space space, uint64_t end) {
        uint64_t& poisoned = poisoned_[IndexOf(space)];
        if (end > poisoned) {
            const uint64_t next = (end + kPageBytes - 1) / kPageBytes * kPageBytes;
            std::memset(Values(space) + poisoned, kPoisonByte, next - poisoned);
            poisoned = next;
        }
    }

private:
    static uint32_t IndexOf(Space space) { return static_cast<uint8_t>(space); }

    Mapping mapping_;
    uint64_t capacities_[kSpaceCount] = {};
    uint64_t poisoned_[kSpaceCount] = {};
    uint32_t exposed_ = 0;
    bool showsShadow_ = false;
};

}  // namespace cubekit::detail::emu
