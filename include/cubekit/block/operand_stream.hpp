// One operand's way from global memory through L1 to L0.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/block/operand_source.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/pipeline/vector_to_l1.hpp"
#include "cubekit/tile/gm_to_l1.hpp"
#include "cubekit/tile/l1_to_l0.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// L1 is a cache of one or two panels. The templates differ only in how much of a panel a miss fetches, so an operand
/// that fits stays resident under each. The operand is seen as outer (M or N) by K, and addressed in base blocks. T is
/// its type in L1.
template <const MatmulConfig& Config, Side kSide, class Type, class T, class ArchTag, class Copies>
class OperandStream {
    using Stored = typename Type::Element;
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE OperandStream(const PlanView<Config>& plan, VectorToL1<ArchTag>& vector, const Copies& copies)
        : plan_(plan), vector_(vector), copies_(copies) {}

    CUBEKIT_DEVICE void Open(CoreResources& resources) {
        const OperandTiling sizes = Sizes();
        const bool isL0Shared = plan_.GetSwitches().a2b2Shared;
        l1_.Open(resources, sizes.L1Slots(), sizes.PanelBytes());
        l0_.Open(resources, isL0Shared ? 2 : sizes.l0Slots, isL0Shared ? kSharedL0Bytes : sizes.L0Bytes());
        filled_.Open(resources, PassesUb() ? 0 : sizes.L1Slots());
        filledFromUb_.Open(resources, PassesUb() ? sizes.L1Slots() : 0);
        freed_.Open(resources, sizes.L1Slots());
        panels_[0] = panels_[1] = {};
        current_ = l0Slot_ = 0;
        isCurrentInUse_ = false;
    }

    /// After this, another user of L1 may write to it.
    CUBEKIT_DEVICE void Close() {
        for (uint32_t slot = 0; slot < l1_.Slots(); ++slot) {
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

    CUBEKIT_DEVICE OperandTiling Sizes() const {
        Storage stored = StorageOf(kSide, plan_.GetProblem());
        stored.transposed = Type::IsTransposed(stored.transposed);
        return TilingOf(kSide, kDataTypeOf<T>, stored, plan_.GetTiling());
    }

    /// `span` base blocks along the outer axis are always wanted together.
    CUBEKIT_DEVICE void SetSource(const OperandSource<Stored>& source, uint32_t span) {
        source_ = source;
        source_.matrix = kSide == Side::A ? source.matrix : source.matrix.Transposed();
        span_ = span;
        for (Panel& panel : panels_) {
            const bool isGood = panel.isAhead || (source.shareTag != 0 && panel.shareTag == source.shareTag);
            panel.isOfSource = isGood && panel.matrix == source_.matrix;
            panel.isAhead = false;
        }
    }

    /// Brings a block to L1, unless it is there.
    CUBEKIT_DEVICE void Fetch(uint32_t outerBlock, uint32_t kBlock) {
        if (l1_.Slots() == 0 || source_.isConstant) {
            return;
        }
        const Place place = PlaceOf(outerBlock, kBlock);
        if (!Serves(panels_[current_], place)) {
            // The slot is released here, not after its last read, because only now is that read known to be the last.
            if (isCurrentInUse_) {
                freed_.Set(current_);
            }
            const uint32_t other = l1_.After(current_);
            const bool isOtherNewer = panels_[other].shareTag > panels_[current_].shareTag;
            current_ = isOtherNewer && !Serves(panels_[other], place) ? current_ : other;
            Serves(panels_[current_], place) ? freed_.Wait(current_) : Begin(current_, place);
        }
        isCurrentInUse_ = true;
        if (place.index == panels_[current_].end) {
            Load(current_, place);
        }
    }

    /// Starts on the panel that holds a block, while the current one is used. Only whole panels are fetched ahead.
    CUBEKIT_DEVICE void Prefetch(uint32_t outerBlock, uint32_t kBlock) {
        if (!plan_.GetSwitches().LoadsPanels() || l1_.Slots() != 2 || source_.isConstant) {
            return;
        }
        const Place place = PlaceOf(outerBlock, kBlock);
        const uint32_t slot = l1_.After(current_);
        if (!Serves(panels_[slot], place) && !Serves(panels_[current_], place)) {
            Begin(slot, place);
            Load(slot, place);
        }
    }

    /// The same for the first tile of the source that SetSource will be given next.
    CUBEKIT_DEVICE void PrefetchFrom(const GlobalMatrix<Stored>& matrix, uint32_t kBlock) {
        if (l1_.Slots() != 2 || matrix.Rows() == 0 || matrix.Columns() == 0) {
            return;
        }
        const GlobalMatrix<Stored> own = source_.matrix;
        const uint32_t slot = l1_.After(current_);
        source_.matrix = kSide == Side::A ? matrix : matrix.Transposed();
        const Place place = PlaceOf(0, kBlock);
        Begin(slot, place);
        Load(slot, place);
        panels_[slot].isOfSource = false;
        panels_[slot].isAhead = true;
        source_.matrix = own;
    }

    /// Whether the next block overwrites the one that the last Mmad reads.
    CUBEKIT_DEVICE bool HasOneL0Slot() const { return l0_.Slots() == 1; }

    /// Moves the block last fetched to L0. `turn` names the half of a shared L0.
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Stage(uint32_t outerBlock, uint32_t kBlock, uint32_t turn) {
        const OperandTiling sizes = Sizes();
        const AscendC::LocalTensor<T> staged = NextInL0(turn);
        const Place place = PlaceOf(outerBlock, kBlock);
        if (source_.isConstant) {
            FillBlock(staged, place.block.outer, place.block.k, source_.constant);
            return staged;
        }
        Await(current_);
        if constexpr (kMayBeSparse) {
            if (sizes.format == Format::Sparse) {
                LoadSparseBlock(staged, PanelIn(current_, place), IndexIn(current_), place.block);
                return staged;
            }
        }
        NzMatrix<T> panel = PanelIn(current_, place);
        PanelBlock block = place.block;
        if constexpr (std::is_same_v<T, Stored>) {
            if (sizes.format == Format::Resident) {
                panel = source_.resident;
                block.outerStart += place.panel.outerStart;
                block.kStart += place.panel.kStart;
            }
        }
        LoadBlock<kSide>(staged, panel, block, sizes.isKInner);
        return staged;
    }

    /// Stands in for a block where K is 0.
    CUBEKIT_DEVICE AscendC::LocalTensor<T> StageZeros(uint32_t outer, uint32_t turn) {
        const AscendC::LocalTensor<T> staged = NextInL0(turn);
        FillBlock(staged, outer, kBlockElements<T>, 0);
        return staged;
    }

private:
    static constexpr bool kMayBeSparse = kSide == Side::B && std::is_same_v<T, int8_t>;

    /// What a slot holds: the transfers from `begin` to `end` of one panel, numbered along K first.
    struct Panel {
        bool isOfSource = false;
        uint32_t outerPanel = 0;
        uint32_t kPanel = 0;
        uint32_t begin = 0;
        uint32_t end = 0;
        uint32_t shareTag = 0;
        GlobalMatrix<Stored> matrix;
        bool isAhead = false;  ///< Of the next source.
    };

    struct Place {
        uint32_t outerPanel;
        uint32_t kPanel;
        uint32_t index;    ///< Of the transfer that brings the block.
        PanelBlock panel;  ///< Within the source.
        PanelBlock block;  ///< Within the panel, as is `transfer`.
        PanelBlock transfer;
    };

    CUBEKIT_DEVICE bool PassesUb() const {
        return !ArchTag::kValue.isSeparated && detail::PassesUb(kSide, plan_.GetProblem(), plan_.GetSwitches());
    }

    CUBEKIT_DEVICE AscendC::LocalTensor<T> NextInL0(uint32_t turn) {
        l0Slot_ = plan_.GetSwitches().a2b2Shared ? turn : l0_.After(l0Slot_);
        return l0_[l0Slot_];
    }

    CUBEKIT_DEVICE Place PlaceOf(uint32_t outerBlock, uint32_t kBlock) const {
        const OperandTiling s = Sizes();
        Place place{outerBlock / s.stepOuter, kBlock / s.stepK, 0, {}, {}, {}};
        PanelBlock& panel = place.panel;
        panel.outerStart = place.outerPanel * s.stepOuter * s.baseOuter;
        panel.kStart = place.kPanel * s.stepK * s.baseK;
        panel.outer = Min(s.stepOuter * s.baseOuter, source_.matrix.Rows() - panel.outerStart);
        panel.k = Min(s.stepK * s.baseK, source_.matrix.Columns() - panel.kStart);
        PanelBlock& block = place.block;
        block.outerStart = outerBlock % s.stepOuter * s.baseOuter;
        block.kStart = kBlock % s.stepK * s.baseK;
        block.outer = Min(s.baseOuter, panel.outer - block.outerStart);
        block.k = Min(s.baseK, panel.k - block.kStart);
        if (plan_.GetSwitches().LoadsPanels()) {
            place.transfer = {0, 0, panel.outer, panel.k};
        } else {
            const uint32_t group = outerBlock % s.stepOuter / span_;
            const uint32_t start = group * span_ * s.baseOuter;
            place.index = group * CeilDiv(panel.k, s.baseK) + kBlock % s.stepK;
            place.transfer = {start, block.kStart, Min(span_ * s.baseOuter, panel.outer - start), block.k};
        }
        return place;
    }

    /// The block is in the slot, or is the next that the slot takes.
    CUBEKIT_DEVICE static bool Serves(const Panel& panel, const Place& place) {
        return panel.isOfSource && panel.outerPanel == place.outerPanel && panel.kPanel == place.kPanel &&
               place.index >= panel.begin && place.index <= panel.end;
    }

    CUBEKIT_DEVICE bool IsInFlight(uint32_t slot) const { return filled_.IsSet(slot) || filledFromUb_.IsSet(slot); }

    CUBEKIT_DEVICE void Await(uint32_t slot) {
        filled_.Wait(slot);
        filledFromUb_.Wait(slot);
    }

    CUBEKIT_DEVICE void Begin(uint32_t slot, const Place& place) {
        if (IsInFlight(slot)) {  // It was fetched ahead and never read, so nothing else orders the two transfers.
            Await(slot);
            freed_.Set(slot);
        }
        freed_.Wait(slot);
        panels_[slot] = {true,        place.outerPanel, place.kPanel,   place.index,
                         place.index, source_.shareTag, source_.matrix, false};
    }

    CUBEKIT_DEVICE NzMatrix<T> PanelIn(uint32_t slot, const Place& place) const {
        const OperandTiling sizes = Sizes();
        return {l1_[slot], AlignUp(sizes.isKInner ? place.panel.outer : place.panel.k, sizes.RowAlignment())};
    }

    CUBEKIT_DEVICE AscendC::LocalTensor<uint8_t> IndexIn(uint32_t slot) const {
        return l1_[slot].template ReinterpretCast<uint8_t>()[static_cast<uint32_t>(Sizes().ValueBytes())];
    }

    CUBEKIT_DEVICE void Load(uint32_t slot, const Place& place) {
        const OperandTiling sizes = Sizes();
        const PanelBlock& part = place.transfer;
        const uint32_t outerStart = place.panel.outerStart + part.outerStart;
        const uint32_t kStart = place.panel.kStart + part.kStart;
        const NzMatrix<T> panel = PanelIn(slot, place);
        const AscendC::LocalTensor<T> to =
            sizes.isKInner ? panel.At(part.outerStart, part.kStart) : panel.At(part.kStart, part.outerStart);
        const GlobalMatrix<Stored> tile = source_.matrix.Tile(outerStart, kStart, part.outer, part.k);
        if constexpr (Copies::template kCopies<kSide>) {
            copies_.template Copy<kSide>(
                to, PanelBlock{outerStart / sizes.baseOuter, kStart / sizes.baseK, part.outer, part.k});
        } else {
            ZeroKPadding<ArchTag>(to, panel.rows, tile, sizes.isKInner);
            if constexpr (!ArchTag::kValue.isSeparated) {
                PassesUb() ? vector_.Copy(to, panel.rows, tile, outerStart) : void();
            }
            if constexpr (std::is_same_v<T, Stored>) {
                PassesUb() ? void() : CopyToL1<ArchTag>(to, panel.rows, tile, plan_.GetSwitches().intrinsicsCheck);
            }
        }
        if (kMayBeSparse && sizes.format == Format::Sparse) {
            CopySparseIndex(IndexIn(slot), panel.rows, part,
                            source_.sparseIndex.Tile(outerStart, kStart / 4, part.outer, CeilDiv(part.k, 4)));
        }
        PassesUb() ? filledFromUb_.Set(slot) : filled_.Set(slot);
        ++panels_[slot].end;
    }

    const PlanView<Config>& plan_;
    VectorToL1<ArchTag>& vector_;
    const Copies& copies_;
    SlotBuffer<T, kSide == Side::A ? TPosition::A1 : TPosition::B1> l1_;
    SlotBuffer<T, kSide == Side::A ? TPosition::A2 : TPosition::B2> l0_;
    EventSlots<HardEvent::MTE2_MTE1> filled_;
    EventSlots<HardEvent::MTE3_MTE1> filledFromUb_;
    EventSlots<HardEvent::MTE1_MTE2> freed_;
    OperandSource<Stored> source_;
    Panel panels_[2];
    uint32_t span_ = 1;
    uint32_t current_ = 0;
    uint32_t l0Slot_ = 0;
    bool isCurrentInUse_ = false;
};

}  // namespace cubekit::detail
