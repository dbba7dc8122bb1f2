// An MX operand's scales on their way through L1.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/block/operand_source.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/950/loads.hpp"

namespace cubekit::detail {

/// One panel of scales may serve several panels of the operand. Each of the operand's slots refers to a slot here, and
/// a new panel takes the one that the operand's other slot does not refer to. It is copied between the Claim and the
/// Publish of an operand's slot, so those events guard it too. A chip has too few for another pair.
template <class Pair>
class ScalePanels {
public:
    /// `slots` are the operand's.
    CUBEKIT_DEVICE void Open(CoreResources& resources, const OperandTiling& sizes, uint32_t slots) {
        buffer_.Open(resources, sizes.copiesScales ? slots : 0, sizes.ScalePanelBytes());
        held_[0] = held_[1] = {};
        slotOf_[0] = slotOf_[1] = 0;
    }

    /// Finds or fetches the scales of `panel`, which is about to fill the operand's `slot`. A source with no rows
    /// stands for ones. `serial` differs from one source to the next, since the same view may hold other values by
    /// then.
    CUBEKIT_DEVICE void Provide(uint32_t slot, const OperandTiling& sizes, const PanelBlock& panel,
                                const GlobalMatrix<Pair>& source, uint32_t serial) {
        const uint32_t spanOuter = sizes.scaleOuter * sizes.stepOuter * sizes.baseOuter;
        const uint32_t spanK = sizes.scaleK * sizes.stepK * sizes.baseK;
        const uint32_t outerStart = panel.outerStart / spanOuter * spanOuter;
        const uint32_t kStart = panel.kStart / spanK * spanK;
        for (uint32_t own = 0; own < buffer_.Slots(); ++own) {
            const Held& held = held_[own];
            if (held.serial == serial && held.outerStart == outerStart && held.kStart == kStart &&
                held.source == source) {
                slotOf_[slot] = own;
                return;
            }
        }
        const uint32_t own = slotOf_[slot] = buffer_.After(slotOf_[buffer_.After(slot)]);
        const uint32_t outer = Min(spanOuter, source.Columns() - outerStart);
        const uint32_t pairs =
            source.Rows() == 0 ? spanK / kMxStep : Min(spanK / kMxStep, source.Rows() - kStart / kMxStep);
        held_[own] = {source, serial, outerStart, kStart, pairs};
        const NzMatrix<Pair> to{buffer_[own], pairs};
        if (source.Rows() == 0) {
            constexpr uint32_t kTwoOnes = 0x7f7f;
            FillStrips(to, CeilDiv(outer, kFractalRows), pairs, kTwoOnes);
        } else {
            CopyScalesToL1(to, source.Tile(kStart / kMxStep, outerStart, pairs, outer));
        }
    }

    /// Whether the panel in the operand's `slot` was fetched with these scales.
    CUBEKIT_DEVICE bool AreOf(uint32_t slot, const GlobalMatrix<Pair>& source) const {
        return buffer_.Slots() == 0 || held_[slotOf_[slot]].source == source;
    }

    /// The scales of the operand's `slot`, from a position in the source on.
    CUBEKIT_DEVICE NzMatrix<Pair> From(uint32_t slot, uint32_t outer, uint32_t k) const {
        const Held& held = held_[slotOf_[slot]];
        const NzMatrix<Pair> all{buffer_[slotOf_[slot]], held.pairs};
        return {all.At((k - held.kStart) / kMxStep, outer - held.outerStart), held.pairs};
    }

private:
    struct Held {
        GlobalMatrix<Pair> source;
        uint32_t serial = 0;  ///< No source has 0.
        uint32_t outerStart = 0;
        uint32_t kStart = 0;
        uint32_t pairs = 0;
    };

    SlotBuffer<Pair, AscendC::TPosition::A1> buffer_;
    Held held_[2];
    uint32_t slotOf_[2] = {};
};

/// In its place, for an operand without scales.
struct NoScales {};

}  // namespace cubekit::detail
