// A buffer between two pipes that owns its events, so that no main loop pairs flags by hand.
#pragma once

#include <cstdint>

#include "cubekit/tile/core_resources.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// One or two slots. The producer's pipe signals `kFilled` and the consumer's pipe `kFreed`. A slot's life is Claim,
/// fill, Publish, Await, read, Release.
template <class T, AscendC::TPosition kPosition, AscendC::HardEvent kFilled, AscendC::HardEvent kFreed>
class StagedBuffer {
public:
    /// With no slots it takes nothing, and must not be used.
    CUBEKIT_DEVICE StagedBuffer(CoreResources& resources, uint32_t slots, uint64_t slotBytes)
        : slotElements_(static_cast<uint32_t>(slotBytes / sizeof(T))),
          slots_(slots),
          firstFilled_(resources.AllocateEvents<kFilled>(slots)),
          firstFreed_(resources.AllocateEvents<kFreed>(slots)) {
        if (slots != 0) {
            data_ = resources.Allocate<T, kPosition>(slots * slotBytes);
        }
    }

    StagedBuffer(const StagedBuffer&) = delete;
    StagedBuffer& operator=(const StagedBuffer&) = delete;

    /// A flag left set would outlive the kernel.
    CUBEKIT_DEVICE ~StagedBuffer() {
        for (uint32_t slot = 0; slot < slots_; ++slot) {
            Claim(slot);
        }
    }

    CUBEKIT_DEVICE uint32_t Slots() const { return slots_; }
    CUBEKIT_DEVICE uint32_t After(uint32_t slot) const { return slot + 1 < slots_ ? slot + 1 : 0; }
    CUBEKIT_DEVICE AscendC::LocalTensor<T> operator[](uint32_t slot) const { return data_[slot * slotElements_]; }

    /// Holds the producer until the slot's last reader is done.
    CUBEKIT_DEVICE void Claim(uint32_t slot) {
        if ((released_ >> slot & 1U) != 0) {
            AscendC::WaitFlag<kFreed>(firstFreed_ + static_cast<int32_t>(slot));
            released_ &= ~(1U << slot);
        }
    }

    CUBEKIT_DEVICE void Publish(uint32_t slot) { AscendC::SetFlag<kFilled>(firstFilled_ + static_cast<int32_t>(slot)); }
    CUBEKIT_DEVICE void Await(uint32_t slot) { AscendC::WaitFlag<kFilled>(firstFilled_ + static_cast<int32_t>(slot)); }

    /// For a slot that is read as soon as it is filled.
    CUBEKIT_DEVICE void HandOver(uint32_t slot) {
        Publish(slot);
        Await(slot);
    }

    CUBEKIT_DEVICE void Release(uint32_t slot) {
        AscendC::SetFlag<kFreed>(firstFreed_ + static_cast<int32_t>(slot));
        released_ |= 1U << slot;
    }

private:
    AscendC::LocalTensor<T> data_;
    uint32_t slotElements_;
    uint32_t slots_;
    int32_t firstFilled_;
    int32_t firstFreed_;
    uint32_t released_ = 0;
};

}  // namespace cubekit::detail
