// One operand's way from global memory through L1 to L0.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/call_site.hpp"
#include "cubekit/block/operand_source.hpp"
#include "cubekit/block/scale_panels.hpp"
#include "cubekit/config/plan_view.hpp"
#include "cubekit/config/validate_problem.hpp"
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
    using Source = SourceFor<Type>;
    static constexpr bool kHasScales = kIsScaled<Type>;
    /// A constant then passes through L1 as any operand does, and so do the zeros that stand in where K is 0.
    static constexpr bool kFillsL1 = !ArchTag::kValue.abilities.l0Fills;
    static constexpr bool kIsLent = kLendsPanels<Copies, kSide>;

public:
    CUBEKIT_DEVICE OperandStream(const PlanView<Config>& plan, VectorPath<ArchTag>& vector, const Copies& copies)
        : plan_(plan), vector_(vector), copies_(copies) {}

    /// Only the panels of MX scales are the stream's own.
    CUBEKIT_DEVICE void Borrow(PanelSlots<kSide>& l1, [[maybe_unused]] CoreResources& resources) {
        l1_ = &l1;
        panels_[0] = panels_[1] = {};
        if constexpr (kHasScales) {
            scales_.Open(resources, Sizes(), l1.Slots());
        }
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
        stored.format = kIsLent ? Format::Resident : stored.format;
        const OperandTiling sizes = TilingOf(kSide, kDataTypeOf<T>, stored, plan_.GetTiling());
        if constexpr (kHasScales) {
            return WithScales(sizes, kSide, plan_.GetProblem(), plan_.GetTiling().scaleSpans);
        }
        return sizes;
    }

    /// Host code: the first way in which a view disagrees with the loop's types and plan.
    Status Check(const Source& source) const {
        const GlobalMatrix<Stored>& view = source.matrix;
        const Field field = kSide == Side::A ? Field::a : Field::b;
        const uint32_t strip = view.StripColumns();
        const bool isResident = Sizes().format == Format::Resident;
        const uint32_t outer = kSide == Side::A ? view.Rows() : view.Columns();
        const uint32_t k = kSide == Side::A ? view.Columns() : view.Rows();
        if (kFillsL1 && isResident && !kIsLent && k == 0 && outer != 0) {
            return {Rule::EmptyResident, {}, field};
        }
        if constexpr (kHasScales) {
            if (const Status status = CheckScales(source.scales, outer, k); !status) {
                return status;
            }
        }
        if (Copies::template kCopies<kSide> || source.isConstant || isResident || view.Rows() == 0 ||
            view.Columns() == 0) {
            return {};  // The view gives only the extents.
        }
        const bool isWide = HasNarrowNd2Nz(ArchTag::kValue.abilities) && strip == 0 && view.Pitch() > kMaxNd2NzPitch;
        return FirstRefusal({
            {Sizes().isKInner != (view.IsTransposed() == (kSide == Side::B)), {Rule::ViewOrder, {}, field}},
            {strip != 0 && strip != kBlockElements<Stored>, {Rule::ViewStrips, {strip, kBlockElements<Stored>}, field}},
            {isWide && view.StoredRows() > 1 && !plan_.GetSwitches().intrinsicsCheck,
             {Rule::WidePitch, {view.Pitch(), kMaxNd2NzPitch}, field}},
        });
    }

    /// `span` base blocks along the outer axis are always wanted together. `antiQuant` serves a source with none.
    CUBEKIT_DEVICE void SetSource(const Source& source, uint32_t span, const AntiQuant& antiQuant) {
        source_ = source;
        source_.antiQuant = source.antiQuant != nullptr ? source.antiQuant : &antiQuant;
        source_.matrix = kSide == Side::A ? source.matrix : source.matrix.Transposed();
        span_ = span;
        for (Panel& panel : panels_) {
            const bool isGood = panel.isAhead || (source.shareTag != 0 && panel.shareTag == source.shareTag);
            panel.isOfSource = isGood && panel.matrix == source_.matrix;
            panel.isAhead = false;
        }
        if constexpr (kHasScales) {
            ++serial_;
            for (uint32_t slot = 0; slot < 2; ++slot) {
                panels_[slot].isOfSource = panels_[slot].isOfSource && scales_.AreOf(slot, source.scales);
            }
        }
        if constexpr (kFillsL1) {
            PrepareFill();
        }
    }

    /// Brings a block to L1, unless it is there.
    CUBEKIT_DEVICE void Fetch(uint32_t outerBlock, uint32_t kBlock) {
        if (Sizes().L1Slots() == 0 || (source_.isConstant && !kFillsL1)) {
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

    CUBEKIT_DEVICE void PrefetchFrom(const MxSource<Stored>& next, uint32_t kBlock, bool isSecond = false) {
        const GlobalMatrix<ScalePair> own = source_.scales;
        source_.scales = next.scales;
        ++serial_;
        PrefetchFrom(next.matrix, kBlock, isSecond);
        --serial_;
        source_.scales = own;
    }

    /// Moves the block last fetched to L0. Where K is 0, zeros stand in for it.
    CUBEKIT_DEVICE void Stage(const AscendC::LocalTensor<T>& staged, uint32_t outerBlock, uint32_t kBlock) {
        const OperandTiling sizes = Sizes();
        CUBEKIT_WORKS_ON(kSide == Side::A ? "A" : "B");
        if constexpr (!kFillsL1) {
            if (const uint32_t k = source_.matrix.Columns(); k == 0 || source_.isConstant) {
                FillBlock(staged, Min(sizes.baseOuter, source_.matrix.Rows() - outerBlock * sizes.baseOuter),
                          k == 0 ? kBlockElements<T> : Min(sizes.baseK, k - kBlock * sizes.baseK),
                          k == 0 ? 0 : source_.constant);
                return;
            }
        }
        const uint32_t slot = l1_->Current();
        const Place place = PlaceOf(outerBlock, kBlock);
        l1_->Await(slot);
        if constexpr (kMayBeSparse) {
            if (sizes.format == Format::Sparse) {
                LoadSparseBlock(staged, PanelIn(slot, place), IndexIn(slot), place.block);
                return;
            }
        }
        NzMatrix<T> panel = PanelIn(slot, place);
        PanelBlock block = place.block;
        if constexpr (kIsLent) {
            panel = copies_.channel->Lend(place.panel, block);
        } else if constexpr (std::is_same_v<T, Stored>) {
            if (sizes.format == Format::Resident) {
                panel = source_.resident;
                block.outerStart += place.panel.outerStart;
                block.kStart += place.panel.kStart;
            }
        }
        if constexpr (kHasScales) {
            LoadScaledGrid(staged, panel, block, sizes.isKInner,
                           ScalesFrom(slot, outerBlock * sizes.baseOuter, kBlock * sizes.baseK));
        } else if constexpr (ArchTag::kValue.abilities.nzL0A) {
            LoadGrid(staged, panel, block, sizes.isKInner);
        } else {
            LoadBlock<kSide>(staged, panel, block, sizes.isKInner);
        }
        if constexpr (kIsLent) {
            copies_.channel->TakeBack(place.panel, block);
        }
    }

private:
    static constexpr bool kMayBeSparse =
        ArchTag::kValue.abilities.sparseMmad && kSide == Side::B && std::is_same_v<T, int8_t>;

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

    /// Host code. As a template it names no device function until the host backend uses it.
    template <class View>
    Status CheckScales(const View& scales, uint32_t outer, uint32_t k) const {
        const Field field = kSide == Side::A ? Field::scalesA : Field::scalesB;
        const uint32_t strip = scales.StripColumns();
        const bool areOnes = kSide == Side::A && plan_.GetProblem().hasUnitScalesA;
        const bool covers = scales.Rows() == (areOnes ? 0 : CeilDiv(k, kMxStep)) && scales.Columns() == outer;
        return FirstRefusal({
            {Sizes().copiesScales && !covers && outer != 0,
             {Rule::ScaleExtent, {scales.Rows(), scales.Columns(), k}, field}},
            {!Sizes().copiesScales && k == 0 && outer != 0, {Rule::EmptyResident, {}, field}},
            {strip != 0 && strip != kFractalRows, {Rule::ViewStrips, {strip, kFractalRows}, field}},
            {strip != 0 && scales.IsTransposed(), {Rule::ViewOrder, {}, field}},
        });
    }

    /// One block of zeros stands in where K is 0. No other source may take a filled panel for its own.
    CUBEKIT_DEVICE void PrepareFill() {
        if (source_.matrix.Columns() == 0) {
            source_.matrix = {source_.matrix.Data(), source_.matrix.Rows(), kBlockElements<T>, 0};
            source_.isConstant = true;
            source_.constant = 0;
        }
        if (source_.isConstant) {
            source_.shareTag = 0;
            panels_[0].isOfSource = panels_[1].isOfSource = false;
        }
    }

    CUBEKIT_DEVICE NzMatrix<ScalePair> ScalesFrom(uint32_t slot, uint32_t outer, uint32_t k) const {
        const NzMatrix<ScalePair>& resident = source_.residentScales;
        return Sizes().copiesScales ? scales_.From(slot, outer, k)
                                    : NzMatrix<ScalePair>{resident.At(k / kMxStep, outer), resident.rows};
    }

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
        if constexpr (kHasScales) {
            if (Sizes().copiesScales) {
                CUBEKIT_WORKS_ON(kSide == Side::A ? "scales of A" : "scales of B");
                scales_.Provide(slot, Sizes(), place.panel, source_.scales, serial_);
            }
        }
    }

    CUBEKIT_DEVICE NzMatrix<T> PanelIn(uint32_t slot, const Place& place) const {
        return {(*l1_)[slot].template ReinterpretCast<T>(), Sizes().StripRows(place.panel.outer, place.panel.k)};
    }

    CUBEKIT_DEVICE AscendC::LocalTensor<uint8_t> IndexIn(uint32_t slot) const {
        return (*l1_)[slot][static_cast<uint32_t>(Sizes().ValueBytes())];
    }

    CUBEKIT_DEVICE void Load(uint32_t slot, const Place& place) {
        const bool passesUb =
            ArchTag::kValue.abilities.vectorToL1 && PassesUb(kSide, plan_.GetProblem(), plan_.GetSwitches());
        if constexpr (!kIsLent) {
            if (!kHasScales || Sizes().format != Format::Resident) {
                Transfer(slot, place, passesUb);
            }
        }
        l1_->Publish(slot, passesUb);
        ++panels_[slot].end;
    }

    CUBEKIT_DEVICE void Transfer(uint32_t slot, const Place& place, [[maybe_unused]] bool passesUb) {
        const OperandTiling sizes = Sizes();
        const PanelBlock& part = place.transfer;
        const uint32_t outerStart = place.panel.outerStart + part.outerStart;
        const uint32_t kStart = place.panel.kStart + part.kStart;
        const NzMatrix<T> panel = PanelIn(slot, place);
        const AscendC::LocalTensor<T> to =
            sizes.isKInner ? panel.At(part.outerStart, part.kStart) : panel.At(part.kStart, part.outerStart);
        if constexpr (kFillsL1) {
            if (source_.isConstant) {
                const uint32_t columns = sizes.isKInner ? AlignUp(part.k, sizes.KAlignment()) : part.outer;
                FillStrips(NzMatrix<T>{to, panel.rows}, CeilDiv(columns, kBlockElements<T>),
                           sizes.StripRows(part.outer, part.k), source_.constant);
                return;
            }
        }
        const GlobalMatrix<Stored> tile = source_.matrix.Tile(outerStart, kStart, part.outer, part.k);
        constexpr bool kHasVectorPath = ArchTag::kValue.abilities.vectorToL1;
        if constexpr (Copies::template kCopies<kSide>) {
            copies_.template Copy<kSide>(
                to, PanelBlock{outerStart / sizes.baseOuter, kStart / sizes.baseK, part.outer, part.k});
        } else {
            CUBEKIT_WORKS_ON(kSide == Side::A ? "A" : "B");
            if constexpr (kHasScales) {
                ZeroMxPadding(NzMatrix<T>{to, panel.rows}, part.outer, part.k, sizes.isKInner);
            } else {
                ZeroKPadding<ArchTag>(to, panel.rows, tile, sizes.isKInner);
            }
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
    }

    const PlanView<Config>& plan_;
    VectorPath<ArchTag>& vector_;
    const Copies& copies_;
    PanelSlots<kSide>* l1_ = nullptr;
    Source source_;
    Panel panels_[2];
    std::conditional_t<kHasScales, ScalePanels<ScalePair>, NoScales> scales_;
    uint32_t serial_ = 0;  ///< Counts the sources.
    uint32_t span_ = 1;
};

}  // namespace cubekit::detail
