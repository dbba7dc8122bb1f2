// The on-chip buffers of one core.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/machine/mapping.hpp"

namespace cubekit::detail::emu {

class LocalMemory {
public:
    LocalMemory() : mapping_(kSpaceCount * kSlotBytes) {
        if (mapping_.Data() == nullptr) {
            throw std::bad_alloc();
        }
    }

    /// Makes it the unwritten memory of a new core.
    void Reset(CoreKind kind, const BufferBytes& chip) {
        const uint64_t cube = kind != CoreKind::Vector ? 1 : 0;
        const uint64_t vector = kind != CoreKind::Cube ? 1 : 0;
        const uint64_t capacities[kSpaceCount] = {0,
                                                  vector * chip.ub,
                                                  cube * chip.l1,
                                                  cube * chip.l0a,
                                                  cube * chip.l0b,
                                                  cube * chip.l0c,
                                                  cube * chip.biasTable,
                                                  cube * chip.fixpipe,
                                                  cube * chip.l0b / 4};
        std::copy_n(capacities, kSpaceCount, capacities_);
        std::fill_n(poisoned_, kSpaceCount, 0);
    }

    uint64_t Capacity(Space space) const { return capacities_[IndexOf(space)]; }

    uint8_t* Base(Space space) const { return mapping_.Data() + IndexOf(space) * kSlotBytes; }

    /// Poison is written on first use, so that a launch pays only for the bytes that it reaches.
    void Reach(Space space, uint64_t end) {
        uint64_t& poisoned = poisoned_[IndexOf(space)];
        if (end > poisoned) {
            const uint64_t next = (end + kPageBytes - 1) / kPageBytes * kPageBytes;
            std::memset(Base(space) + poisoned, kPoisonByte, next - poisoned);
            poisoned = next;
        }
    }

private:
    static constexpr uint64_t kPageBytes = 4096;
    /// The largest buffer of any chip, and a page so that buffers do not share cache sets.
    static constexpr uint64_t kSlotBytes = Atlas310P::kValue.capacity.l1 + kPageBytes;

    static uint32_t IndexOf(Space space) { return static_cast<uint8_t>(space); }

    Mapping mapping_;
    uint64_t capacities_[kSpaceCount] = {};
    uint64_t poisoned_[kSpaceCount] = {};
};

}  // namespace cubekit::detail::emu
