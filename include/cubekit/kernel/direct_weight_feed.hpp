// How dequantised panels of B get from a block's vector cores to its cube core, on a chip where they write its L1.
#pragma once

#include <cstdint>

#include "cubekit/kernel/weight_feed.hpp"
#include "cubekit/pipeline/direct_channel.hpp"
#include "cubekit/quant/strip_dequantiser.hpp"

namespace cubekit::detail {

/// The plan's one or two panels of B, which lie in a channel and not among the main loop's buffers.
template <class T, class ArchTag>
class DirectPanels {
public:
    CUBEKIT_HOST_DEVICE static uint64_t WorkspaceBytes(const Plan& /*plan*/, uint32_t /*team*/) { return 0; }

    CUBEKIT_DEVICE DirectPanels(CoreResources& resources, const Plan& plan, uint32_t /*team*/, GM_ADDR /*workspace*/)
        : sizes_(TilingOf(Side::B, plan)),
          ring_(resources, sizes_.isKInner ? sizes_.baseOuter : PanelDepth(plan.tiling),
                sizes_.isKInner ? PanelDepth(plan.tiling) : sizes_.baseOuter, Slots(), CallSite()) {}

    CUBEKIT_DEVICE uint32_t Slots() const { return sizes_.L1Slots(); }

    /// Returns the stored rows and columns of a panel, with the padding along K that the cube unit reads.
    CUBEKIT_DEVICE LocalMatrix<T> Claim(uint32_t k, uint32_t n) {
        return sizes_.isKInner ? ring_.Claim(n, Padded(k)) : ring_.Claim(Padded(k), n);
    }

    CUBEKIT_DEVICE void Publish() const { ring_.Publish(); }

    /// The loop takes a panel's blocks in order, and each once.
    CUBEKIT_DEVICE NzMatrix<T> Lend(const PanelBlock& panel, const PanelBlock& block) {
        if (block.kStart == 0) {
            lent_ =
                sizes_.isKInner ? ring_.Await(panel.outer, Padded(panel.k)) : ring_.Await(Padded(panel.k), panel.outer);
        }
        return {lent_.Data(), static_cast<uint32_t>(lent_.Pitch())};
    }

    CUBEKIT_DEVICE void TakeBack(const PanelBlock& panel, const PanelBlock& block) const {
        if (block.kStart + block.k == panel.k) {
            ring_.Release();
        }
    }

private:
    /// Where K is 0, a block of zeros stands in.
    CUBEKIT_DEVICE uint32_t Padded(uint32_t k) const { return AlignUp(Max(k, 1), sizes_.KAlignment()); }

    OperandTiling sizes_;
    TileChannel<Direction::VectorToCube, T, 2, DirectPath<ArchTag>> ring_;
    LocalMatrix<T> lent_;
};

/// The vector cores' side. It takes turns in UB with the epilogue, and before each of those it fills the channel with
/// the next tile's first panels. To send more it would have to wait for the cube core, which may be waiting for the
/// epilogue.
template <class T, class ArchTag, class Scheduler>
class DirectWeightFeed {
    static_assert(StripDequantiser<T>::kUbBytes <= ArchTag::kValue.capacity.ub,
                  "cubekit: this ArchTag leaves too little of UB to dequantise weights");

public:
    CUBEKIT_DEVICE DirectWeightFeed(CoreResources& resources, const Plan& plan, uint32_t /*team*/,
                                    DirectPanels<T, ArchTag>& channel, const WeightSource& source)
        : plan_(plan),
          channel_(channel),
          dequantiser_(resources, source),
          scheduler_(plan),
          tasks_(scheduler_, SectionsOf(plan.problem)) {}

    /// Sends the parts of split tiles and the first whole tile, or everything if no epilogue will interrupt it.
    CUBEKIT_DEVICE void Start(bool isAlone) { SendUpTo(isAlone ? kAllTiles : 1); }
    CUBEKIT_DEVICE void Advance() { SendUpTo(++finishedTiles_); }
    CUBEKIT_DEVICE void Finish() { SendUpTo(kAllTiles); }

private:
    static constexpr uint64_t kAllTiles = ~uint64_t{0};

    /// Sends so many whole tiles in all, and a panel beyond them for each slot.
    CUBEKIT_DEVICE void SendUpTo(uint64_t tiles) {
        if (tasks_.IsDone() || tiles == reached_) {
            return;
        }
        reached_ = tiles;
        AscendC::PipeBarrier<PIPE_ALL>();
        dequantiser_.Resume();
        const auto isJustAhead = [&] {
            return sentTiles_ == tiles && tasks_.Current().section == 0 && sentPanels_ < channel_.Slots();
        };
        while (!tasks_.IsDone() && (sentTiles_ < tiles || isJustAhead())) {
            SendPanel();
        }
        AscendC::PipeBarrier<PIPE_ALL>();
    }

    /// Each vector core takes a band of the panel's stored rows, and the second also the padding below them.
    CUBEKIT_DEVICE void SendPanel() {
        const Task& task = tasks_.Current();
        const PanelOrder order(plan_, task, BlockIndex());
        const uint32_t start = order.StartOf(sentPanels_);
        const uint32_t depth = Min(PanelDepth(plan_.tiling), task.extent.k - start);
        const uint32_t k = task.origin.k + start;
        const uint32_t n = ProductColumn(plan_.problem, task);
        WeightPiece part = plan_.problem.b.transposed ? WeightPiece{task.group, n, k, task.extent.n, depth}
                                                      : WeightPiece{task.group, k, n, depth, task.extent.n};
        const auto core = static_cast<uint32_t>(AscendC::GetSubBlockIdx());
        const Band band = BandOf(part.rows, core, 2);
        part.down += band.first;
        part.rows = band.count;
        const LocalMatrix<T> panel = channel_.Claim(depth, task.extent.n);
        dequantiser_(panel.Tile(band.first, 0, core == 0 ? band.count : panel.Rows() - band.first, panel.Columns()),
                     part);
        channel_.Publish();
        if (++sentPanels_ >= order.panels) {
            sentTiles_ += task.slots == 0 && task.section + 1 == SectionsOf(plan_.problem) ? 1 : 0;
            sentPanels_ = 0;
            tasks_.Advance();
        }
    }

    const Plan& plan_;
    DirectPanels<T, ArchTag>& channel_;
    StripDequantiser<T> dequantiser_;
    Scheduler scheduler_;
    TaskWalk<Scheduler> tasks_;
    uint64_t finishedTiles_ = 0;  ///< Those whose epilogue has been announced.
    uint64_t reached_ = 0;        ///< The last call's tiles.
    uint64_t sentTiles_ = 0;
    uint32_t sentPanels_ = 0;  ///< Of the current task.
};

}  // namespace cubekit::detail
