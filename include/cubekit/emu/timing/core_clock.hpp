// The times of one core's pipes, as its instructions are replayed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cubekit/emu/instructions/pipes.hpp"
#include "cubekit/emu/timing/costs.hpp"

namespace cubekit::detail::emu {

/// All times are in cycles.
class CoreClock {
public:
    explicit CoreClock(double start) { Hold(Pipe::S, start); }

    /// The scalar unit hands each instruction to its pipe.
    void Issue(double cycles) {
        PipeTimes& scalar = Of(Pipe::S);
        scalar.free += cycles;
        scalar.busy += cycles;
    }

    void Hold(Pipe pipe, double until) { Of(pipe).free = std::max(Of(pipe).free, until); }

    /// When all that the pipe has been given is complete.
    double Drained(Pipe pipe) const {
        if (pipe != Pipe::All) {
            return std::max({Of(Pipe::S).free, Of(pipe).free, Of(pipe).done});
        }
        double time = 0;
        for (const PipeTimes& each : pipes_) {
            time = std::max({time, each.free, each.done});
        }
        return time;
    }

    double Busy(Pipe pipe) const { return Of(pipe).busy; }

    /// An event, a mutex or a barrier.
    void Order(const Sync& sync) {
        if (sync.kind == Sync::Kind::SetEvent) {
            events_[IndexOf(sync)] = Drained(sync.from);
            Enqueue(sync.from, Of(sync.from).free);
        } else if (sync.kind == Sync::Kind::WaitEvent) {
            Hold(sync.to, events_[IndexOf(sync)]);
            Enqueue(sync.to, Of(sync.to).free);
        } else if (sync.kind == Sync::Kind::Unlock) {
            unlocks_[sync.id] = {sync.from, Drained(sync.from)};
            Enqueue(sync.from, Of(sync.from).free);
        } else if (sync.kind == Sync::Kind::Lock) {
            Hold(sync.from, unlocks_[sync.id].first != sync.from ? unlocks_[sync.id].second : 0);
            Enqueue(sync.from, Of(sync.from).free);
        } else if (sync.kind == Sync::Kind::Idle) {
            Issue(sync.id);
        } else if (sync.kind == Sync::Kind::Barrier) {
            Hold(sync.from == Pipe::All ? Pipe::S : sync.from, Drained(sync.from));
        }
    }

    /// Under the unit flag a step may start with the one that it follows, but cannot end before it.
    double StartOf(const Step& step) const {
        const double start = std::max(Of(Pipe::S).free, Of(step.pipe).free);
        return step.unitFlag == UnitFlag::Off ? start : std::max(start, Followed(step).start);
    }

    /// Returns when the result is there.
    double Run(const Step& step, double start, double end, double latency) {
        if (step.unitFlag != UnitFlag::Off) {
            end = std::max(end, Followed(step).end);
        }
        if (step.unitFlag == UnitFlag::Flip) {
            const auto isCovered = [&](const Flip& flip) {
                return flip.pipe == step.pipe && flip.begin >= step.unitBegin && flip.limit <= step.unitEnd;
            };
            flips_.erase(std::remove_if(flips_.begin(), flips_.end(), isCovered), flips_.end());
            flips_.push_back({step.pipe, step.unitBegin, step.unitEnd, {start, end}});
        }
        PipeTimes& pipe = Of(step.pipe);
        Enqueue(step.pipe, start);
        const double done = std::max(pipe.done, end + latency);
        pipe.busy += done - std::max(start, pipe.done);
        pipe.free = end;
        pipe.done = done;
        return done;
    }

private:
    static constexpr uint32_t kQueueSlots = 32;

    struct PipeTimes {
        double free = 0;  ///< For its next instruction.
        double done = 0;
        double busy = 0;
        double starts[kQueueSlots] = {};  ///< Of its last instructions.
        uint32_t count = 0;
    };

    struct Span {
        double start = 0;
        double end = 0;
    };

    struct Flip {
        Pipe pipe;
        uint32_t begin;
        uint32_t limit;
        Span span;
    };

    PipeTimes& Of(Pipe pipe) { return pipes_[static_cast<uint8_t>(pipe) % kPipeCount]; }
    const PipeTimes& Of(Pipe pipe) const { return pipes_[static_cast<uint8_t>(pipe) % kPipeCount]; }

    /// The scalar unit stalls while the pipe's queue is full.
    void Enqueue(Pipe pipe, double start) {
        PipeTimes& times = Of(pipe);
        Hold(Pipe::S, std::exchange(times.starts[times.count++ % kQueueSlots], start));
    }

    Span Followed(const Step& step) const {
        Span latest;
        for (const Flip& flip : flips_) {
            if (flip.pipe != step.pipe && flip.begin < step.unitEnd && step.unitBegin < flip.limit) {
                latest = {std::max(latest.start, flip.span.start), std::max(latest.end, flip.span.end)};
            }
        }
        return latest;
    }

    PipeTimes pipes_[kPipeCount];
    double events_[kEventCount] = {};
    std::pair<Pipe, double> unlocks_[kMutexIds] = {};  ///< The last of each mutex.
    std::vector<Flip> flips_;
};

}  // namespace cubekit::detail::emu
