// Hands out a core's buffer space and event ids to the parts of a kernel.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "kernel_operator.h"

namespace cubekit {

/// Allocation only moves forward, and lasts for the kernel. The validator has shown that one plan's parts fit.
class CoreResources {
public:
    CUBEKIT_DEVICE CoreResources() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    /// Leaves the first `reserved` bytes of each buffer to the caller.
    CUBEKIT_DEVICE explicit CoreResources(const BufferBytes& reserved) : used_(reserved) {}

    template <class T, AscendC::TPosition kPosition>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Allocate(uint64_t bytes) {
        uint64_t& used = Used<kPosition>();
        const auto address = static_cast<uint32_t>(used);
        used += bytes;
        return AscendC::LocalTensor<T>(kPosition, address, static_cast<uint32_t>(bytes / sizeof(T)));
    }

    /// The first of `count` consecutive ids. A chip has 8 for each event.
    template <AscendC::HardEvent kEvent>
    CUBEKIT_DEVICE int32_t AllocateEvents(uint32_t count) {
        uint8_t& used = events_[static_cast<uint32_t>(kEvent)];
        const int32_t first = used;
        used = static_cast<uint8_t>(used + count);
        return first;
    }

private:
    template <AscendC::TPosition kPosition>
    CUBEKIT_DEVICE uint64_t& Used() {
        using AscendC::TPosition;
        if constexpr (kPosition == TPosition::A2) {
            return used_.l0a;
        } else if constexpr (kPosition == TPosition::B2) {
            return used_.l0b;
        } else if constexpr (kPosition == TPosition::CO1) {
            return used_.l0c;
        } else if constexpr (kPosition == TPosition::C2) {
            return used_.biasTable;
        } else if constexpr (kPosition == TPosition::A1 || kPosition == TPosition::B1 || kPosition == TPosition::C1) {
            return used_.l1;
        } else {
            return used_.ub;
        }
    }

    BufferBytes used_;
    uint8_t events_[static_cast<uint32_t>(AscendC::HardEvent::MAX)] = {};
};

}  // namespace cubekit
