// How dequantised panels of B get from the vector cores to the cube cores.
//
// A "team" is a few neighbouring blocks whose tiles lie one below another, and so need the same panels. Its vector
// cores each dequantise a share of a panel. The chip has no barrier among some blocks, so all teams meet after each
// panel.
#pragma once

#include <cstdint>

#include "cubekit/block/tile_walk.hpp"
#include "cubekit/config/validate_weights.hpp"
#include "cubekit/kernel/cube_tasks.hpp"
#include "cubekit/pipeline/tile_channel.hpp"
#include "cubekit/quant/dequantiser.hpp"
#include "cubekit/scheduler/task.hpp"

namespace cubekit::detail {

/// The order in which the main loop asks for a task's panels of B.
struct PanelOrder {
    /// `turn` is the same for all blocks that take K in the same order.
    CUBEKIT_DEVICE PanelOrder(const Plan& plan, const Task& task, uint32_t turn)
        : depth(PanelDepth(plan.tiling)), panels(CeilDiv(task.extent.k, depth)) {
        const Tiling& t = plan.tiling;
        if (plan.switches.kReorder && panels != 0) {
            first = ReorderedStart(t, CeilDiv(task.extent.k, t.base.k), turn) / t.stepKb;
        }
    }

    /// Along the task's K.
    CUBEKIT_DEVICE uint32_t StartOf(uint32_t index) const { return (first + index) % Max(panels, 1) * depth; }

    uint32_t depth;
    uint32_t panels;
    uint32_t first = 0;
};

/// A team's ring of panels, K by N. Each is dense in its slot, which is how ND2NZ reads it fastest.
template <class T>
class PanelChannel {
    using Ring = TileChannel<Direction::VectorToCube, T, kWeightRingSlots>;

public:
    CUBEKIT_HOST_DEVICE static uint64_t WorkspaceBytes(const Plan& plan, uint32_t team) {
        return Ring::WorkspaceBytes(plan.tiling.cores / team, 1, SlotElements(plan));
    }

    CUBEKIT_DEVICE PanelChannel(CoreResources& resources, const Plan& plan, uint32_t team, GM_ADDR workspace)
        : ring_(resources, workspace, 1, SlotElements(plan), BlockIndex() / team),
          isTransposed_(plan.problem.b.transposed) {}

    /// A slot that this block's cube core is done with. PanelIn gives it a shape.
    CUBEKIT_DEVICE AscendC::GlobalTensor<T> Claim() { return ring_.Claim(1, 1).Data(); }
    CUBEKIT_DEVICE void Publish() const { ring_.Publish(); }
    CUBEKIT_DEVICE GlobalMatrix<T> Await(uint32_t k, uint32_t n) { return PanelIn(ring_.Await(1, 1).Data(), k, n); }
    CUBEKIT_DEVICE void Release() const { ring_.Release(); }

    CUBEKIT_DEVICE GlobalMatrix<T> PanelIn(const AscendC::GlobalTensor<T>& slot, uint32_t k, uint32_t n) const {
        return {slot, k, n, AlignUp(isTransposed_ ? k : n, kBlockElements<T>), isTransposed_};
    }

private:
    CUBEKIT_HOST_DEVICE static uint32_t SlotElements(const Plan& plan) {
        return AlignUp(PanelDepth(plan.tiling), kBlockElements<T>) * AlignUp(plan.tiling.base.n, kBlockElements<T>);
    }

    Ring ring_;
    bool isTransposed_;
};

/// The vector cores' side. It follows the block's tasks, ahead of the epilogue, with which it takes turns in UB.
template <class T, class Scheduler>
class WeightFeed {
public:
    CUBEKIT_DEVICE WeightFeed(CoreResources& resources, const Plan& plan, uint32_t team, PanelChannel<T>& channel,
                              const WeightSource& source)
        : plan_(plan),
          team_(team),
          channel_(channel),
          dequantiser_(resources, source, kDataTypeOf<T>),
          scheduler_(plan),
          tasks_(scheduler_, SectionsOf(plan.problem)),
          meetingsLeft_(team == 1 ? 0
                                  : CeilDiv(scheduler_.TaskCount(), plan.tiling.cores) * SectionsOf(plan.problem) *
                                        CeilDiv(plan.problem.shape.k, PanelDepth(plan.tiling))) {}

    CUBEKIT_DEVICE void Start(bool /*isAlone*/) { Advance(); }
    /// Sends the weights of the next whole tile, and of any parts of split tiles before it.
    CUBEKIT_DEVICE void Advance() { Run(/*sendsAll=*/false); }
    CUBEKIT_DEVICE void Finish() { Run(/*sendsAll=*/true); }

private:
    CUBEKIT_DEVICE void Run(bool sendsAll) {
        AscendC::PipeBarrier<PIPE_ALL>();
        dequantiser_.Resume();
        const bool wasDone = tasks_.IsDone();
        for (bool isEnough = false; !isEnough && !tasks_.IsDone(); tasks_.Advance()) {
            const Task& task = tasks_.Current();
            Send(task);
            isEnough = !sendsAll && task.slots == 0 && task.section + 1 == SectionsOf(plan_.problem);
        }
        // A block with no tile in the last round still meets the others.
        while ((wasDone || sendsAll) && meetingsLeft_ != 0) {
            Meet();
        }
        AscendC::PipeBarrier<PIPE_ALL>();
    }

    CUBEKIT_DEVICE void Meet() {
        AscendC::SyncAll();
        --meetingsLeft_;
    }

    CUBEKIT_DEVICE void Send(const Task& task) {
        const PanelOrder order(plan_, task, BlockIndex() / team_);
        for (uint32_t sent = 0; sent < order.panels; ++sent) {
            const uint32_t k = order.StartOf(sent);
            if (!isClaimed_) {
                slot_ = channel_.Claim();
            }
            Fill(channel_.PanelIn(slot_, Min(order.depth, task.extent.k - k), task.extent.n), task, task.origin.k + k);
            if (team_ != 1) {
                // With the next slot claimed before the meeting, it is free afterwards for the whole team.
                isClaimed_ = sent + 1 < order.panels || tasks_.Next().extent.m != 0;
                if (isClaimed_) {
                    slot_ = channel_.Claim();
                }
                Meet();
            }
            channel_.Publish();
        }
    }

    /// Each vector core of the team takes a band of the panel's stored rows.
    CUBEKIT_DEVICE void Fill(const GlobalMatrix<T>& panel, const Task& task, uint32_t k) {
        const Band band =
            BandOf(panel.StoredRows(), static_cast<uint32_t>(AscendC::GetBlockIdx()) % (2 * team_), 2 * team_);
        const uint32_t column = ProductColumn(plan_.problem, task);
        if (panel.IsTransposed()) {
            dequantiser_(panel.Tile(0, band.first, panel.Rows(), band.count), task.group, k, column + band.first);
        } else {
            dequantiser_(panel.Tile(band.first, 0, band.count, panel.Columns()), task.group, k + band.first, column);
        }
    }

    const Plan& plan_;
    uint32_t team_;
    PanelChannel<T>& channel_;
    Dequantiser dequantiser_;
    Scheduler scheduler_;
    TaskWalk<Scheduler> tasks_;
    uint64_t meetingsLeft_;
    AscendC::GlobalTensor<T> slot_;
    bool isClaimed_ = false;
};

}  // namespace cubekit::detail
