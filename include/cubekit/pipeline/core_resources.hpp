// Hands out a core's buffer space and event ids to the parts of a kernel.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/layout/element.hpp"
#include "kernel_operator.h"

namespace cubekit {
namespace detail {

/// PIPE_FIX, which a build for the 310P does not declare.
inline constexpr auto kFixPipe = static_cast<pipe_t>(10);

}  // namespace detail

/// Allocation only moves forward, and lasts for the kernel. The validator has shown that one plan's parts fit.
class CoreResources {
public:
    CUBEKIT_DEVICE CoreResources() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    /// Leaves the first `reserved` bytes of each buffer to the caller, but none of the bias table. With a pipe, event
    /// ids come from it.
    CUBEKIT_DEVICE explicit CoreResources(const BufferBytes& reserved, AscendC::TPipe* pipe = nullptr)
        : used_(reserved), pipe_(pipe) {
        used_.biasTable = 0;
    }

    CUBEKIT_DEVICE AscendC::TPipe* Pipe() const { return pipe_; }

    /// For parts that may outlive the pipe: their event ids go back to it on Close, and never from a destructor.
    CUBEKIT_DEVICE void PipeMayEndFirst() { mayPipeEndFirst_ = true; }
    CUBEKIT_DEVICE bool MayPipeEndFirst() const { return mayPipeEndFirst_; }

    template <class T, AscendC::TPosition kPosition>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Allocate(uint64_t bytes) {
        uint64_t& used = Used<kPosition>();
        const auto address = static_cast<uint32_t>(used);
        used += bytes;
        return AscendC::LocalTensor<T>(kPosition, address, static_cast<uint32_t>(detail::ElementsIn<T>(bytes)));
    }

    /// A chip has 8 ids for each event.
    template <AscendC::HardEvent kEvent>
    CUBEKIT_DEVICE int32_t TakeEvent() {
        return pipe_ != nullptr ? int32_t{static_cast<uint8_t>(pipe_->AllocEventID<kEvent>())}
                                : events_[static_cast<uint32_t>(kEvent)]++;
    }

    template <AscendC::HardEvent kEvent>
    CUBEKIT_DEVICE static void GiveEvent(AscendC::TPipe* pipe, int32_t id) {
        if (pipe != nullptr) {
            pipe->ReleaseEventID<kEvent>(static_cast<AscendC::TEventID>(id));
        }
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
    AscendC::TPipe* pipe_ = nullptr;
    bool mayPipeEndFirst_ = false;
    uint8_t events_[static_cast<uint32_t>(AscendC::HardEvent::MAX)] = {};
};

}  // namespace cubekit
