// One operand's way from global memory through L1 to L0.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/tile/gm_to_l1.hpp"
#include "cubekit/tile/l1_to_l0.hpp"
#include "cubekit/tile/staged_buffer.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// L1 is a cache of one or two panels. Norm and MDL differ only in how much of a panel a miss fetches, so an operand
/// that fits stays resident under either. The operand is seen as outer (M or N) by K, and addressed in base blocks.
template <const MatmulConfig& Config, Side kSide, class Type, class ArchTag>
class OperandStream {
    using T = typename Type::Element;
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE OperandStream(CoreResources& resources, const PlanView<Config>& plan)
        : plan_(plan),
          l1_(resources, Sizes().L1Slots(), Sizes().PanelBytes()),
          l0_(resources, Sizes().l0Slots, Sizes().L0Bytes()) {}

    CUBEKIT_DEVICE OperandTiling Sizes() const {
        const Storage& stored = kSide == Side::A ? plan_.GetProblem().a : plan_.GetProblem().b;
        return TilingOf(kSide, {kDataTypeOf<T>, Type::IsTransposed(stored.transposed)}, plan_.GetTiling());
    }

    /// Forgets what L1 holds.
    CUBEKIT_DEVICE void SetSource(const GlobalMatrix<T>& outerByK) {
        source_ = outerByK;
        panels_[0] = {};
        panels_[1] = {};
    }

    /// Brings a block to L1, unless it is there.
    CUBEKIT_DEVICE void Fetch(uint32_t outerBlock, uint32_t kBlock) {
        const Place place = PlaceOf(outerBlock, kBlock);
        if (!Serves(panels_[current_], place)) {
            // The slot is released here, not after its last read, because only now is that read known to be the last.
            if (isCurrentInUse_) {
                l1_.Release(current_);
            }
            current_ = l1_.After(current_);
            l1_.Claim(current_);
            if (!Serves(panels_[current_], place)) {
                panels_[current_] = {place.outerPanel, place.kPanel, place.index, place.index};
            }
            isCurrentInUse_ = true;
        }
        if (place.index == panels_[current_].end) {
            Load(current_, place);
        }
    }

    /// Under MDL, starts on the next panel along K while the current one is used.
    CUBEKIT_DEVICE void Prefetch(uint32_t outerBlock, uint32_t kBlock) {
        const OperandTiling sizes = Sizes();
        const uint32_t next = kBlock + sizes.stepK;
        if (!IsMdl() || l1_.Slots() == 1 || kBlock % sizes.stepK != 0 ||
            next >= CeilDiv(source_.Columns(), sizes.baseK)) {
            return;
        }
        const Place place = PlaceOf(outerBlock, next);
        const uint32_t slot = l1_.After(current_);
        if (!Serves(panels_[slot], place)) {
            l1_.Claim(slot);
            panels_[slot] = {place.outerPanel, place.kPanel, place.index, place.index};
            Load(slot, place);
        }
    }

    /// Moves the block last fetched to L0, ready for an Mmad.
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Stage(uint32_t outerBlock, uint32_t kBlock) {
        if (panels_[current_].isInFlight) {
            l1_.Await(current_);
            panels_[current_].isInFlight = false;
        }
        const OperandTiling sizes = Sizes();
        const Place place = PlaceOf(outerBlock, kBlock);
        l0_.Claim(l0Slot_);
        LoadBlock<kSide>(l0_[l0Slot_], PanelIn(current_, place), place.block, sizes.isKInner);
        l0_.HandOver(l0Slot_);
        return l0_[l0Slot_];
    }

    /// Stands in for a block where K is 0.
    CUBEKIT_DEVICE AscendC::LocalTensor<T> StageZeros(uint32_t outer) {
        l0_.Claim(l0Slot_);
        ZeroBlock(l0_[l0Slot_], outer);
        l0_.HandOver(l0Slot_);
        return l0_[l0Slot_];
    }

    /// Call after the Mmad that reads the staged block.
    CUBEKIT_DEVICE void Consume() {
        l0_.Release(l0Slot_);
        l0Slot_ = l0_.After(l0Slot_);
    }

private:
    /// What a slot holds: the blocks from `begin` to `end` of one panel, numbered along K first.
    struct Panel {
        uint32_t outerPanel = ~0U;
        uint32_t kPanel = 0;
        uint32_t begin = 0;
        uint32_t end = 0;
        bool isInFlight = false;
    };

    struct Place {
        uint32_t outerPanel;
        uint32_t kPanel;
        uint32_t index;    ///< Of the transfer that brings the block: always 0 under MDL.
        PanelBlock panel;  ///< Within the source.
        PanelBlock block;  ///< Within the panel.
    };

    CUBEKIT_DEVICE bool IsMdl() const { return plan_.GetSwitches().kind == MatmulTemplate::Mdl; }

    CUBEKIT_DEVICE Place PlaceOf(uint32_t outerBlock, uint32_t kBlock) const {
        const OperandTiling s = Sizes();
        Place place{outerBlock / s.stepOuter, kBlock / s.stepK, 0, {}, {}};
        PanelBlock& panel = place.panel;
        panel.outerStart = place.outerPanel * s.stepOuter * s.baseOuter;
        panel.kStart = place.kPanel * s.stepK * s.baseK;
        panel.outer = Min(s.stepOuter * s.baseOuter, source_.Rows() - panel.outerStart);
        panel.k = Min(s.stepK * s.baseK, source_.Columns() - panel.kStart);
        PanelBlock& block = place.block;
        block.outerStart = outerBlock % s.stepOuter * s.baseOuter;
        block.kStart = kBlock % s.stepK * s.baseK;
        block.outer = Min(s.baseOuter, panel.outer - block.outerStart);
        block.k = Min(s.baseK, panel.k - block.kStart);
        if (!IsMdl()) {
            place.index = outerBlock % s.stepOuter * CeilDiv(panel.k, s.baseK) + kBlock % s.stepK;
        }
        return place;
    }

    /// The block is in the slot, or is the next that the slot takes.
    CUBEKIT_DEVICE static bool Serves(const Panel& panel, const Place& place) {
        return panel.outerPanel == place.outerPanel && panel.kPanel == place.kPanel && place.index >= panel.begin &&
               place.index <= panel.end;
    }

    CUBEKIT_DEVICE NzMatrix<T> PanelIn(uint32_t slot, const Place& place) const {
        const OperandTiling sizes = Sizes();
        return {l1_[slot], AlignUp(sizes.isKInner ? place.panel.outer : place.panel.k, sizes.RowAlignment())};
    }

    CUBEKIT_DEVICE void Load(uint32_t slot, const Place& place) {
        const OperandTiling sizes = Sizes();
        const PanelBlock part = IsMdl() ? PanelBlock{0, 0, place.panel.outer, place.panel.k} : place.block;
        const NzMatrix<T> panel = PanelIn(slot, place);
        const GlobalMatrix<T> tile = source_.Tile(place.panel.outerStart + part.outerStart,
                                                  place.panel.kStart + part.kStart, part.outer, part.k);
        // The reference says that Mmad skips the padding along K, and a field report says that it does not. Zeros are
        // right under both. Where K runs along the rows, the copy writes them itself.
        const uint32_t padding = sizes.isKInner ? 0 : AlignUp(part.k, kBlockElements<T>) - part.k;
        CopyToL1<ArchTag>(
            sizes.isKInner ? panel.At(part.outerStart, part.kStart) : panel.At(part.kStart, part.outerStart),
            panel.rows, tile, padding, plan_.GetSwitches().intrinsicsCheck);
        l1_.Publish(slot);
        panels_[slot].isInFlight = true;
        ++panels_[slot].end;
    }

    const PlanView<Config>& plan_;
    StagedBuffer<T, kSide == Side::A ? TPosition::A1 : TPosition::B1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2> l1_;
    StagedBuffer<T, kSide == Side::A ? TPosition::A2 : TPosition::B2, HardEvent::MTE1_M, HardEvent::M_MTE1> l0_;
    GlobalMatrix<T> source_;
    Panel panels_[2];
    uint32_t current_ = 0;
    uint32_t l0Slot_ = 0;
    bool isCurrentInUse_ = false;
};

}  // namespace cubekit::detail
