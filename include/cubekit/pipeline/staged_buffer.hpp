// A buffer between two pipes that owns its events, so that no main loop pairs flags by hand.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/core_resources.hpp"

namespace cubekit::detail {

/// One or two ids of an event. It knows which are set, so a wait is issued only where one is owed.
template <AscendC::HardEvent kEvent>
class EventSlots {
public:
    CUBEKIT_DEVICE EventSlots() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    EventSlots(const EventSlots&) = delete;
    EventSlots& operator=(const EventSlots&) = delete;
    CUBEKIT_DEVICE ~EventSlots() {
        pipe_ = mayPipeEndFirst_ ? nullptr : pipe_;
        Close();
    }

    CUBEKIT_DEVICE void Open(CoreResources& resources, uint32_t slots) {
        pipe_ = resources.Pipe();
        mayPipeEndFirst_ = resources.MayPipeEndFirst();
        slots_ = slots;
        for (uint32_t slot = 0; slot < slots; ++slot) {
            ids_[slot] = resources.TakeEvent<kEvent>();
        }
    }

    /// Uses ids 0 and 1, which someone else has set and expects to find set again.
    CUBEKIT_DEVICE void Borrow() {
        ids_[0] = 0;
        ids_[1] = 1;
        slots_ = 2;
        set_ = 3;
        isBorrowed_ = true;
    }

    /// A flag left set would outlive the kernel.
    CUBEKIT_DEVICE void Close() {
        for (uint32_t slot = 0; slot < slots_; ++slot) {
            if (!isBorrowed_) {
                Wait(slot);
                CoreResources::GiveEvent<kEvent>(pipe_, ids_[slot]);
            } else if (!IsSet(slot)) {
                Set(slot);
            }
        }
        slots_ = set_ = 0;
        isBorrowed_ = false;
    }

    CUBEKIT_DEVICE bool IsSet(uint32_t slot) const { return (set_ >> slot & 1U) != 0; }

    CUBEKIT_DEVICE void Set(uint32_t slot) {
        Wait(slot);
        AscendC::SetFlag<kEvent>(ids_[slot]);
        set_ |= 1U << slot;
    }

    CUBEKIT_DEVICE void Wait(uint32_t slot) {
        if (IsSet(slot)) {
            AscendC::WaitFlag<kEvent>(ids_[slot]);
            set_ &= ~(1U << slot);
        }
    }

    /// Orders the second pipe's later work after the first pipe's work so far.
    CUBEKIT_DEVICE void Pass(uint32_t slot = 0) {
        Set(slot);
        Wait(slot);
    }

private:
    AscendC::TPipe* pipe_ = nullptr;
    int32_t ids_[2] = {};
    uint32_t slots_ = 0;
    uint32_t set_ = 0;
    bool isBorrowed_ = false;
    bool mayPipeEndFirst_ = false;
};

/// One or two equal slots of a buffer, used in turn.
template <class T, AscendC::TPosition kPosition>
class SlotBuffer {
public:
    /// With no slots it takes nothing, and must not be used.
    CUBEKIT_DEVICE void Open(CoreResources& resources, uint32_t slots, uint64_t slotBytes) {
        slotElements_ = static_cast<uint32_t>(ElementsIn<T>(slotBytes));
        slots_ = slots;
        if (slots != 0) {
            data_ = resources.Allocate<T, kPosition>(slots * slotBytes);
        }
    }

    CUBEKIT_DEVICE uint32_t Slots() const { return slots_; }
    CUBEKIT_DEVICE uint32_t After(uint32_t slot) const { return slot + 1 < slots_ ? slot + 1 : 0; }
    CUBEKIT_DEVICE AscendC::LocalTensor<T> operator[](uint32_t slot) const { return data_[slot * slotElements_]; }

private:
    AscendC::LocalTensor<T> data_;
    uint32_t slotElements_ = 0;
    uint32_t slots_ = 0;
};

/// The producer's pipe signals `kFilled` and the consumer's pipe `kFreed`. A slot's life is Claim, fill, Publish,
/// Await, read, Release.
template <class T, AscendC::TPosition kPosition, AscendC::HardEvent kFilled, AscendC::HardEvent kFreed>
class StagedBuffer : public SlotBuffer<T, kPosition> {
public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, uint32_t slots, uint64_t slotBytes) {
        SlotBuffer<T, kPosition>::Open(resources, slots, slotBytes);
        filled_.Open(resources, slots);
        freed_.Open(resources, slots);
    }

    CUBEKIT_DEVICE void Close() {
        filled_.Close();
        freed_.Close();
    }

    /// Holds the producer until the slot's last reader is done.
    CUBEKIT_DEVICE void Claim(uint32_t slot) { freed_.Wait(slot); }
    CUBEKIT_DEVICE void Publish(uint32_t slot) { filled_.Set(slot); }
    CUBEKIT_DEVICE void Await(uint32_t slot) { filled_.Wait(slot); }
    /// For a slot that is read as soon as it is filled.
    CUBEKIT_DEVICE void HandOver(uint32_t slot) { filled_.Pass(slot); }
    CUBEKIT_DEVICE void Release(uint32_t slot) { freed_.Set(slot); }

private:
    EventSlots<kFilled> filled_;
    EventSlots<kFreed> freed_;
};

}  // namespace cubekit::detail
