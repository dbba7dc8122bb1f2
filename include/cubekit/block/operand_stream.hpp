// One operand's way from global memory through L1 to L0.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/call_site.hpp"
#include "cubekit/block/operand_source.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/operand_buffers.hpp"
#include "cubekit/pipeline/vector_to_l1.hpp"
#include "cubekit/tile/gm_to_l1.hpp"
#include "cubekit/tile/l1_to_l0.hpp"

namespace cubekit::detail {

/// L1 is a cache of one or two panels. The templates differ only in how much of a panel a miss fetches, so an operand
/// that fits stays resident under each. The operand is seen as outer (M or N) by K, and addressed in base blocks. T is
/// its type in L1.
template <const MatmulConfig& Config, Side kSide, class Type, class T, class ArchTag, class Copies>
class OperandStream {
    using Stored = typename Type::Element;

public:
    CUBEKIT_DEVICE OperandStream(const PlanView<Config>& plan, VectorPath<ArchTag>& vector, const Copies& copies)
        : plan_(plan), vector_(vector), copies_(copies) {}

    CUBEKIT_DEVICE void Borrow(PanelSlots<kSide>& l1) {
        l1_ = &l1;
        panels_[0] = panels_[1] = {};
    }

    /// Call before each step. Another loop may have overwritten the panels since the last one.
    CUBEKIT_DEVICE void Resume() {
        if (!l1_->TakeTurn(this)) {
            panels_[0] = panels_[1] = {};
        }
    }

    CUBEKIT_HOST_DEVICE OperandTiling Sizes() const {
        Storage stored = StorageOf(kSide, plan_.GetProblem());
        stored.transposed = Type::IsTransposed(stored.transposed);
        return TilingOf(kSide, kDataTypeOf<T>, stored, plan_.GetTiling());
    }

    /// Host code: the first way in which a view disagrees with the loop's types and plan.
    Status Check(const OperandSource<Stored>& source) const {
        const GlobalMatrix<Stored>& view = source.matrix;
        const Field field = kSide == Side::A ? Field::a : Field::b;
        const uint32_t strip = view.StripColumns();
        if (Copies::template kCopies<kSide> || source.isConstant || Sizes().L1Slots() == 0 || view.Rows() == 0 ||
            view.Columns() == 0) {
            return {};  // The view gives only the extents.
        }
        const bool isWide = ArchTag::kValue.abilities.nd2nz && strip == 0 && view.Pitch() > kMaxNd2NzPitch;
        return FirstRefusal({
            {Sizes().isKInner != (view.IsTransposed() == (kSide == Side::B)), {Rule::ViewOrder, {}, field}},
            {strip != 0 && strip != kBlockElements<Stored>, {Rule::ViewStrips, {strip, kBlockElements<Stored>}, field}},
            {isWide && view.StoredRows() > 1 && !plan_.GetSwitches().intrinsicsCheck,
             {Rule::WidePitch, {view.Pitch(), kMaxNd2NzPitch}, field}},
        });
    }

    /// `span` base blocks along the outer axis are always wanted together. `antiQuant` serves a source with none.
    CUBEKIT_DEVICE void SetSource(const OperandSource<Stored>& source, uint32_t span, const AntiQuant& antiQuant) {
        source_ = source;
        source_.antiQuant = source.antiQuant != nullptr ? source.antiQuant : &antiQuant;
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
        if (Sizes().L1Slots() == 0 || source_.isConstant) {
            return;
        }
        const Place place = PlaceOf(outerBlock, kBlock);
        uint32_t slot = l1_->Current();
        if (!Serves(panels_[slot], place)) {
            const uint32_t other = l1_->After(slot);
            const bool isOtherNewer = panels_[other].shareTag > panels_[slot].shareTag;
            slot = isOtherNewer && !Serves(panels_[other], place) ? slot : other;
            l1_->MoveTo(slot);
            if (Serves(panels_[slot], place)) {
                l1_->Claim(slot, false);
            } else {
                Begin(slot, place);
            }
        }
        l1_->UseCurrent();
        if (place.index == panels_[slot].end) {
            Load(slot, place);
        }
    }

    /// Starts on the panel that holds a block, while the current one is used. Only whole panels are fetched ahead.
    CUBEKIT_DEVICE void Prefetch(uint32_t outerBlock, uint32_t kBlock) {
        if (!plan_.GetSwitches().LoadsPanels() || !HasTwoSlots() || source_.isConstant) {
            return;
        }
        const Place place = PlaceOf(outerBlock, kBlock);
        const uint32_t slot = l1_->After(l1_->Current());
        if (!Serves(panels_[slot], place) && !Serves(panels_[l1_->Current()], place)) {
            Begin(slot, place);
            Load(slot, place);
        }
    }

    /// The same for the first tile of the source that SetSource will be given next. While no panel is in use, a second
    /// can go into the current slot.
    CUBEKIT_DEVICE void PrefetchFrom(const GlobalMatrix<Stored>& matrix, uint32_t kBlock, bool isSecond = false) {
        if (!HasTwoSlots() || matrix.Rows() == 0 || matrix.Columns() == 0) {
            return;
        }
        const GlobalMatrix<Stored> own = source_.matrix;
        const uint32_t slot = isSecond ? l1_->Current() : l1_->After(l1_->Current());
        source_.matrix = kSide == Side::A ? matrix : matrix.Transposed();
        const Place place = PlaceOf(0, kBlock);
        Begin(slot, place);
        Load(slot, place);
        panels_[slot].isOfSource = false;
        panels_[slot].isAhead = true;
        source_.matrix = own;
    }

    /// Moves the block last fetched to L0. Where K is 0, zeros stand in for it.
    CUBEKIT_DEVICE void Stage(const AscendC::LocalTensor<T>& staged, uint32_t outerBlock, uint32_t kBlock) {
        const OperandTiling sizes = Sizes();
        CUBEKIT_WORKS_ON(kSide == Side::A ? "A" : "B");
        if (source_.matrix.Columns() == 0) {
            FillBlock(staged, Min(sizes.baseOuter, source_.matrix.Rows() - outerBlock * sizes.baseOuter),
                      kBlockElements<T>, 0);
            return;
        }
        const uint32_t slot = l1_->Current();
        const Place place = PlaceOf(outerBlock, kBlock);
        if (source_.isConstant) {
            FillBlock(staged, place.block.outer, place.block.k, source_.constant);
            return;
        }
        l1_->Await(slot);
        if constexpr (kMayBeSparse) {
            if (sizes.format == Format::Sparse) {
                LoadSparseBlock(staged, PanelIn(slot, place), IndexIn(slot), place.block);
                return;
            }
        }
        NzMatrix<T> panel = PanelIn(slot, place);
        PanelBlock block = place.block;
        if constexpr (std::is_same_v<T, Stored>) {
            if (sizes.format == Format::Resident) {
                panel = source_.resident;
                block.outerStart += place.panel.outerStart;
                block.kStart += place.panel.kStart;
            }
        }
        LoadBlock<kSide>(staged, panel, block, sizes.isKInner);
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

    CUBEKIT_DEVICE bool HasTwoSlots() const { return Sizes().L1Slots() != 0 && l1_->Slots() == 2; }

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

    CUBEKIT_DEVICE void Begin(uint32_t slot, const Place& place) {
        l1_->Claim(slot, true);
        panels_[slot] = {true,        place.outerPanel, place.kPanel,   place.index,
                         place.index, source_.shareTag, source_.matrix, false};
    }

    CUBEKIT_DEVICE NzMatrix<T> PanelIn(uint32_t slot, const Place& place) const {
        const OperandTiling sizes = Sizes();
        return {(*l1_)[slot].template ReinterpretCast<T>(),
                AlignUp(sizes.isKInner ? place.panel.outer : place.panel.k, sizes.RowAlignment())};
    }

    CUBEKIT_DEVICE AscendC::LocalTensor<uint8_t> IndexIn(uint32_t slot) const {
        return (*l1_)[slot][static_cast<uint32_t>(Sizes().ValueBytes())];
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
        constexpr bool kHasVectorPath = ArchTag::kValue.abilities.vectorToL1;
        const bool passesUb = kHasVectorPath && PassesUb(kSide, plan_.GetProblem(), plan_.GetSwitches());
        if constexpr (Copies::template kCopies<kSide>) {
            copies_.template Copy<kSide>(
                to, PanelBlock{outerStart / sizes.baseOuter, kStart / sizes.baseK, part.outer, part.k});
        } else {
            CUBEKIT_WORKS_ON(kSide == Side::A ? "A" : "B");
            ZeroKPadding<ArchTag>(to, panel.rows, tile, sizes.isKInner);
            if (passesUb) {
                if constexpr (kHasVectorPath) {
                    vector_.Copy(to, panel.rows, tile, outerStart, *source_.antiQuant);
                }
            } else if constexpr (std::is_same_v<T, Stored>) {
                CopyToL1<ArchTag>(to, panel.rows, tile, plan_.GetSwitches().intrinsicsCheck);
            }
        }
        if (kMayBeSparse && sizes.format == Format::Sparse) {
            CUBEKIT_WORKS_ON("sparse index");
            CopySparseIndex(IndexIn(slot), panel.rows, part,
                            source_.sparseIndex.Tile(outerStart, kStart / 4, part.outer, CeilDiv(part.k, 4)));
        }
        l1_->Publish(slot, passesUb);
        ++panels_[slot].end;
    }

    const PlanView<Config>& plan_;
    VectorPath<ArchTag>& vector_;
    const Copies& copies_;
    PanelSlots<kSide>* l1_ = nullptr;
    OperandSource<Stored> source_;
    Panel panels_[2];
    uint32_t span_ = 1;
};

}  // namespace cubekit::detail
