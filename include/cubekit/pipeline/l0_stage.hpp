// The events around L0A, L0B and the bias table. One pair serves all three, since one Mmad reads them all.
#pragma once

#include <cstdint>

#include "cubekit/pipeline/staged_buffer.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

class L0Stage {
public:
    /// A TPipe on a cube core keeps two M_MTE1 flags set while no Matmul object is using them. With `isShared` those
    /// guard the two halves of L0A and L0B, so that one object can start while another is still multiplying.
    CUBEKIT_DEVICE void Open(CoreResources& resources, bool isShared) {
        filled_.Open(resources, 1);
        isShared ? freed_.Borrow() : freed_.Open(resources, 2);
    }

    CUBEKIT_DEVICE void Close() {
        filled_.Close();
        freed_.Close();
    }

    /// Even and odd Mmads take turns.
    CUBEKIT_DEVICE uint32_t Turn() const { return turn_; }
    CUBEKIT_DEVICE void SetTurn(uint32_t turn) { turn_ = turn; }

    /// Holds the loads until the Mmad before the last is done, or the last too if they overwrite what it reads.
    CUBEKIT_DEVICE void Claim(bool overwritesLast) {
        freed_.Wait(turn_);
        if (overwritesLast) {
            freed_.Wait(1 - turn_);
        }
    }

    CUBEKIT_DEVICE void HandOver() { filled_.Pass(); }

    /// Call after the Mmad.
    CUBEKIT_DEVICE void Release() {
        freed_.Set(turn_);
        turn_ = 1 - turn_;
    }

private:
    EventSlots<AscendC::HardEvent::MTE1_M> filled_;
    EventSlots<AscendC::HardEvent::M_MTE1> freed_;
    uint32_t turn_ = 0;
};

}  // namespace cubekit::detail
