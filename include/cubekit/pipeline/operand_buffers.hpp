// The slots of L1 and L0 that operands pass through. They hold bytes, so loops of different types can share them.
#pragma once

#include <cstdint>

#include "cubekit/config/cube_layout.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"

namespace cubekit::detail {

/// One or two panels of an operand in L1. The current slot is the one that was read last.
template <Side kSide>
class PanelSlots : public SlotBuffer<uint8_t, kSide == Side::A ? AscendC::TPosition::A1 : AscendC::TPosition::B1> {
    using HardEvent = AscendC::HardEvent;

public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, const OperandSlots& slots) {
        PanelSlots::SlotBuffer::Open(resources, slots.l1.count, slots.l1.bytes);
        filled_.Open(resources, slots.comesFromGm ? slots.l1.count : 0);
        filledFromUb_.Open(resources, slots.comesFromUb ? slots.l1.count : 0);
        freed_.Open(resources, slots.l1.count);
        current_ = 0;
        user_ = nullptr;
    }

    /// After this, another user of L1 may write to it.
    CUBEKIT_DEVICE void Close() {
        for (uint32_t slot = 0; slot < this->Slots(); ++slot) {
            if (IsInFlight(slot) || (slot == current_ && isCurrentInUse_)) {
                Await(slot);
                freed_.Set(slot);
            }
        }
        isCurrentInUse_ = false;
        filled_.Close();
        filledFromUb_.Close();
        freed_.Close();
    }

    /// Returns false if someone else has used the slots since this user's last turn.
    CUBEKIT_DEVICE bool TakeTurn(const void* user) {
        const bool isSame = user == user_;
        user_ = user;
        return isSame;
    }

    CUBEKIT_DEVICE uint32_t Current() const { return current_; }

    /// The current slot is released here, and not after its last read, because only now is that known to be the last.
    CUBEKIT_DEVICE void MoveTo(uint32_t slot) {
        if (isCurrentInUse_) {
            freed_.Set(current_);
        }
        current_ = slot;
    }

    CUBEKIT_DEVICE void UseCurrent() { isCurrentInUse_ = true; }

    /// Holds the copies until the slot's last reader is done. With `overwrites`, its panel is given up.
    CUBEKIT_DEVICE void Claim(uint32_t slot, bool overwrites) {
        if (overwrites && IsInFlight(slot)) {  // It was never read, so nothing else orders the two transfers.
            Await(slot);
            freed_.Set(slot);
        }
        freed_.Wait(slot);
    }

    CUBEKIT_DEVICE void Publish(uint32_t slot, bool isFromUb) {
        if (isFromUb) {
            filledFromUb_.Set(slot);
        } else {
            filled_.Set(slot);
        }
    }

    CUBEKIT_DEVICE void Await(uint32_t slot) {
        filled_.Wait(slot);
        filledFromUb_.Wait(slot);
    }

private:
    CUBEKIT_DEVICE bool IsInFlight(uint32_t slot) const { return filled_.IsSet(slot) || filledFromUb_.IsSet(slot); }

    EventSlots<HardEvent::MTE2_MTE1> filled_;
    EventSlots<HardEvent::MTE3_MTE1> filledFromUb_;
    EventSlots<HardEvent::MTE1_MTE2> freed_;
    const void* user_ = nullptr;
    uint32_t current_ = 0;
    bool isCurrentInUse_ = false;
};

/// L0A, L0B and the bias table. One pair of events serves all three, since one Mmad reads them all.
class L0Stage {
    using TPosition = AscendC::TPosition;

public:
    /// What is loaded for one Mmad.
    struct Loads {
        bool a;
        bool b;
        bool bias;
    };

    /// A TPipe on a cube core keeps two M_MTE1 flags set while no Matmul object is using them. With halves, those
    /// guard L0A and L0B, so that one object can start while another is still multiplying.
    CUBEKIT_DEVICE void Open(CoreResources& resources, const CubeLayout& layout) {
        const bool isUsed = layout.a.l0.count != 0;
        hasHalves_ = layout.hasL0Halves;
        a_.Open(resources, layout.a.l0.count, layout.a.l0.bytes);
        b_.Open(resources, layout.b.l0.count, layout.b.l0.bytes);
        table_.Open(resources, layout.biasTable.count, layout.biasTable.bytes);
        filled_.Open(resources, isUsed ? 1 : 0);
        if (hasHalves_) {
            freed_.Borrow();
        } else {
            freed_.Open(resources, isUsed ? 2 : 0);
        }
        slotA_ = slotB_ = 0;
        lastReadsBias_ = true;  // For all that is known.
    }

    CUBEKIT_DEVICE void Close() {
        filled_.Close();
        freed_.Close();
    }

    /// Even and odd Mmads take turns.
    CUBEKIT_DEVICE uint32_t Turn() const { return turn_; }
    CUBEKIT_DEVICE void SetTurn(uint32_t turn) { turn_ = turn; }

    /// Whether an operand may stay in L0 for the next Mmad too.
    CUBEKIT_DEVICE bool KeepsOperands() const { return !hasHalves_; }

    /// Moves on to the next slots, and holds the loads until the Mmad before the last is done. If they overwrite what
    /// the last one reads, they wait for that too.
    CUBEKIT_DEVICE void Claim(Loads loads) {
        freed_.Wait(turn_);
        if ((loads.a && a_.Slots() == 1) || (loads.b && b_.Slots() == 1) || (loads.bias && lastReadsBias_)) {
            freed_.Wait(1 - turn_);
        }
        slotA_ = hasHalves_ ? turn_ : loads.a ? a_.After(slotA_) : slotA_;
        slotB_ = hasHalves_ ? turn_ : loads.b ? b_.After(slotB_) : slotB_;
        lastReadsBias_ = loads.bias;
    }

    template <class T>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> A() const {
        return a_[slotA_].template ReinterpretCast<T>();
    }
    template <class T>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> B() const {
        return b_[slotB_].template ReinterpretCast<T>();
    }
    template <class T>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> BiasTable() const {
        return table_[0].template ReinterpretCast<T>();
    }

    CUBEKIT_DEVICE void HandOver() { filled_.Pass(); }

    /// Call after the Mmad.
    CUBEKIT_DEVICE void Release() {
        freed_.Set(turn_);
        turn_ = 1 - turn_;
    }

private:
    SlotBuffer<uint8_t, TPosition::A2> a_;
    SlotBuffer<uint8_t, TPosition::B2> b_;
    SlotBuffer<uint8_t, TPosition::C2> table_;
    EventSlots<AscendC::HardEvent::MTE1_M> filled_;
    EventSlots<AscendC::HardEvent::M_MTE1> freed_;
    uint32_t turn_ = 0;
    uint32_t slotA_ = 0;
    uint32_t slotB_ = 0;
    bool hasHalves_ = false;
    bool lastReadsBias_ = false;
};

}  // namespace cubekit::detail
