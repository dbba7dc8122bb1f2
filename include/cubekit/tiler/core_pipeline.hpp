// Follows one cube core through its tiles, a panel at a time: the copies to L1, the loads of L0, the Mmads and the
// stores, with the slots that each waits for. Where the loop has settled, it jumps ahead. Times are in cycles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"

namespace cubekit::detail {

/// One operand's panels, on their way to L1.
struct PanelFeed {
    uint32_t blocks = 1;  ///< Of K, in a panel.
    uint32_t slots = 2;
    bool waitsForTile = false;  ///< Its slots are parts of one, which is free only when the tile before is done.
    double cycles = 0;          ///< Of a whole panel's copy.
    double firstCycles = 0;     ///< The same when all cores copy at once.
    double latency = 0;
    uint32_t surgePeriod = 1;  ///< One of so many panels takes the `surge` of them all, which `cycles` includes.
    double surge = 0;
    double copies = 1;    ///< The instructions that it takes.
    bool isKept = false;  ///< It is in L1 from the tile before.
};

/// A tile's way out of L0C.
struct TileDrain {
    double cycles = 0;   ///< While it holds the accumulator.
    double latency = 0;  ///< From then until it has arrived.
    uint32_t ring = 0;   ///< The slots in which tiles wait for a second stage; 0 if there is none.
    double finishing = 0;
    double finishingLatency = 0;
};

struct TileWork {
    double blocks = 1;   ///< Of K. The last may be a fraction.
    double mac = 0;      ///< Of one block, as is all down to `step`.
    double staging = 0;  ///< From L1 to L0.
    double loads = 2;    ///< The instructions that do that.
    double barrier = 0;  ///< What the next Mmad waits besides.
    double loss = 0;     ///< A stall that is spread over the blocks. `step` includes it.
    double step = 0;     ///< From one Mmad to the next.
    PanelFeed feeds[2];
    TileDrain drain;
};

class CorePipeline {
public:
    struct Policy {
        bool loadsAhead;  ///< Within a tile.
        bool prefetches;  ///< From one tile to the next.
        bool hasTwoL0;
        bool hasTwoAccumulators;
        bool hasUnitFlag;
        bool addsBias;
    };

    /// The scalar unit's instructions for a block, beside its loads.
    static constexpr double kFlagsOfABlock = 5;
    static constexpr uint32_t kMostSlots = 4;

    CorePipeline(const Policy& policy, const ChipTiming& timing) : policy_(policy), timing_(timing) {}

    /// `count` tiles like this one. `next` is the tile after them, or null.
    void Run(const TileWork& tile, double count, const TileWork* next) {
        if (count > 2) {
            RunTile(tile, &tile);
            const double before = Progress();
            RunTile(tile, &tile);
            origin_ += (count - 3) * std::max(Progress() - before, DrainingOfATile(tile.drain));
        } else if (count > 1) {
            RunTile(tile, &tile);
        }
        if (count > 0) {
            RunTile(tile, next);
        }
    }

    /// The second stage is busy for so long once the tiles so far have left, as with adding up their parts.
    void Occupy(double cycles) { end_ = finished_ = std::max(finished_, end_) + cycles; }

    double End() const { return origin_ + end_; }
    /// From the last copy to L1 until the end.
    double Tail() const { return end_ - copied_; }

private:
    static constexpr double kQueueSlots = 32;

    struct Stream {
        double ready[kMostSlots] = {};
        double free[kMostSlots] = {};
        uint32_t current = 0;
        uint32_t copies = 0;
        bool isAhead = false;  ///< The panel after the current one has been asked for.
    };

    double Progress() const { return origin_ + multiplied_; }

    static uint32_t After(uint32_t slot, const PanelFeed& feed) { return slot + 1 >= feed.slots ? 0 : slot + 1; }

    /// Copies run in order, so one that waits for its slot holds up the other operand's.
    void Copy(Stream& stream, uint32_t slot, const PanelFeed& feed, double blocksLeft) {
        const double surge = feed.surge * ((stream.copies++ % feed.surgePeriod == 0 ? feed.surgePeriod : 0) - 1.0);
        // Cores drift apart after the start. Only those that take a panel's strips one by one stay in step.
        const bool isTogether = stream.copies == 1 || (feed.slots == 1 && feed.copies > 1);
        const double whole = std::max(feed.cycles + surge, isTogether ? feed.firstCycles : 0);
        const double cycles = timing_.copyHead + (whole - timing_.copyHead) * std::min(blocksLeft / feed.blocks, 1.0);
        const double issuing = timing_.issue + timing_.copyIssue;
        const double start = std::max({copied_, stream.free[slot], issued_ + issuing});
        issued_ += feed.copies * issuing + 3 * timing_.issue;
        // The scalar unit stalls while the queue is full.
        const double queued = feed.copies + 2;
        if (queued > kQueueSlots) {
            issued_ = std::max(issued_, start + cycles * (1 - kQueueSlots / queued));
        } else if (queued + lastQueued_ > kQueueSlots) {
            issued_ = std::max(issued_, copied_ - lastCycles_ * (kQueueSlots - queued) / lastQueued_);
        }
        lastQueued_ = queued;
        lastCycles_ = cycles;
        copied_ = std::max(start + cycles, issued_);
        stream.ready[slot] = copied_ + feed.latency;
    }

    /// At a block with which panels start. The one that is needed sooner is asked for first.
    void Fetch(const TileWork& tile, const TileWork* next, double left, const bool (&starts)[2]) {
        for (uint32_t side = 0; side < 2; ++side) {
            Stream& stream = streams_[side];
            if (starts[side] && !tile.feeds[side].isKept) {
                stream.current = After(stream.current, tile.feeds[side]);
                if (!stream.isAhead) {
                    Copy(stream, stream.current, tile.feeds[side], left);
                }
                stream.isAhead = false;
            }
        }
        const uint32_t sooner = tile.feeds[1].blocks < tile.feeds[0].blocks ? 1 : 0;
        for (const uint32_t side : {sooner, 1 - sooner}) {
            const PanelFeed& feed = tile.feeds[side];
            Stream& stream = streams_[side];
            const bool isLast = left <= feed.blocks;
            const bool hasNext = !isLast || (policy_.prefetches && next != nullptr && !next->feeds[side].isKept);
            if (starts[side] && policy_.loadsAhead && feed.slots == 2 && hasNext) {
                Copy(stream, After(stream.current, feed), isLast ? next->feeds[side] : feed,
                     isLast ? next->blocks : left - feed.blocks);
                stream.isAhead = true;
            }
        }
    }

    /// So many blocks, whose panels have been asked for.
    void Multiply(const TileWork& tile, double blocks) {
        Stream& a = streams_[0];
        Stream& b = streams_[1];
        const double share = std::min(blocks, 1.0);
        const double staging = tile.staging * share;
        const double loading = std::max({a.ready[a.current], b.ready[b.current], l0Free_, issued_});
        const double before = multiplied_;
        const double start = std::max(multiplied_, loading + staging + timing_.localLatency);
        multiplied_ = start + (blocks - share) * tile.step +
                      share * (policy_.hasTwoL0 ? tile.mac + tile.barrier + tile.loss : tile.mac);
        const double stagedBefore = staged_;
        if (policy_.hasTwoL0) {
            const double room = blocks > 2 ? multiplied_ - 2 * tile.step : blocks > 1 ? before : 0;
            staged_ = std::max(loading + blocks * tile.staging, room + timing_.mmadLatency + staging);
            const double last = blocks + 1 - std::ceil(blocks);  // A short last block hides less of the next load.
            l0Free_ = std::max(staged_, (blocks > 1 ? multiplied_ - last * tile.step : before) + timing_.mmadLatency);
        } else {
            staged_ = multiplied_ - share * tile.mac - timing_.localLatency;
            l0Free_ = multiplied_ + timing_.mmadLatency;
        }
        a.free[a.current] = b.free[b.current] = staged_ + timing_.localLatency;
        const double lead = kQueueSlots / (tile.loads + 2);  // The blocks by which the scalar unit can be ahead.
        issued_ = std::max(issued_ + blocks * (tile.loads + kFlagsOfABlock) * timing_.issue,
                           blocks > lead ? staged_ - lead * tile.step : stagedBefore - (lead - blocks) * tile.step);
    }

    void RunTile(const TileWork& tile, const TileWork* next) {
        const auto total = static_cast<uint64_t>(std::ceil(tile.blocks));
        uint64_t period = 1;
        for (const PanelFeed& feed : tile.feeds) {
            period = std::max(period, feed.blocks < total ? uint64_t{feed.blocks} * feed.surgePeriod : 1);
        }
        double& accumulator = accumulators_[policy_.hasTwoAccumulators ? tiles_ % 2 : 0];
        // The one bias table is free once the last Mmad has ended.
        if (policy_.addsBias && total == 1 && tiles_ != 0) {
            l0Free_ = std::max(l0Free_, multiplied_ + timing_.mmadLatency);
        }
        multiplied_ = std::max(multiplied_, accumulator);
        for (uint32_t side = 0; side < 2; ++side) {
            if (tile.feeds[side].waitsForTile) {
                std::fill_n(streams_[side].free, kMostSlots, staged_ + timing_.localLatency);
            }
        }
        uint64_t ends[2] = {};
        double settled = 0;
        for (uint64_t block = 0; block < total;) {
            if (block == 2 * period) {
                settled = multiplied_;
            } else if (block == 3 * period && total >= 5 * period) {
                const uint64_t jumped = (total / period - 4) * period;
                // Panels that came in during a store make the first turns faster than the copies can keep up.
                Jump(std::max((multiplied_ - settled) / static_cast<double>(period), CopyingOfABlock(tile)) *
                     static_cast<double>(jumped));
                for (uint64_t& end : ends) {
                    end += end < total ? jumped : 0;
                }
                block += jumped;
            }
            const bool starts[2] = {ends[0] <= block, ends[1] <= block};
            const double left = tile.blocks - static_cast<double>(block);
            Fetch(tile, next, left, starts);
            for (uint32_t side = 0; side < 2; ++side) {
                ends[side] = starts[side] ? block + tile.feeds[side].blocks : ends[side];
            }
            const uint64_t end = std::min(ends[0], ends[1]);
            Multiply(tile, std::min(static_cast<double>(end - block), left));
            block = end;
        }
        accumulator = Drain(tile.drain, tile.mac * std::min(tile.blocks, 1.0));
    }

    /// The first tiles find the ring empty, and so do not show it.
    double DrainingOfATile(const TileDrain& drain) const {
        const double roundTrip = drain.cycles + drain.latency + drain.finishing + timing_.hitLatency;
        return std::max({drain.cycles, drain.finishing, drain.ring != 0 ? roundTrip / drain.ring : 0});
    }

    static double CopyingOfABlock(const TileWork& tile) {
        double cycles = 0;
        for (const PanelFeed& feed : tile.feeds) {
            cycles += feed.isKept || feed.blocks >= tile.blocks ? 0 : feed.cycles / feed.blocks;
        }
        return cycles;
    }

    /// The main loop goes on for so long, while earlier tiles are stored.
    void Jump(double cycles) {
        origin_ += cycles;
        for (double* time : {&drained_, &finished_, &end_, accumulators_, accumulators_ + 1}) {
            *time -= cycles;
        }
        for (double& time : ring_) {
            time -= cycles;
        }
    }

    /// Returns when the next Mmad into this accumulator can start. The unit flag lets a store overlap the Mmad before
    /// it and the one after it.
    double Drain(const TileDrain& drain, double mac) {
        double& slot = ring_[tiles_++ % std::max(drain.ring, 1U)];
        const double overlap = policy_.hasUnitFlag ? mac : -timing_.mmadLatency;
        const double start = std::max({drained_, multiplied_ - overlap, drain.ring != 0 ? slot : 0});
        drained_ = std::max(start + drain.cycles, multiplied_);
        const double arrived = drained_ + drain.latency;
        if (drain.ring != 0) {
            finished_ = std::max(finished_, arrived) + drain.finishing;
            slot = finished_ + timing_.hitLatency;
        }
        end_ = std::max(end_, drain.ring != 0 ? finished_ + drain.finishingLatency : arrived);
        return policy_.hasUnitFlag ? drained_ - mac : arrived;
    }

    Policy policy_;
    const ChipTiming& timing_;
    Stream streams_[2];
    uint32_t tiles_ = 0;
    double lastQueued_ = 0;
    double lastCycles_ = 0;
    double origin_ = 0;  ///< What was jumped over. The times below leave it out, and say when each unit is done.
    double issued_ = 0;
    double copied_ = 0;
    double staged_ = 0;
    double l0Free_ = 0;
    double multiplied_ = 0;
    double drained_ = 0;
    double finished_ = 0;
    double end_ = 0;
    double accumulators_[2] = {};
    double ring_[kMostSlots] = {};
};

}  // namespace cubekit::detail
