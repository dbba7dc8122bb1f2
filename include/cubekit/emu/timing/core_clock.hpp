// The times of one core's pipes, as its instructions are replayed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cubekit/emu/instructions/pipes.hpp"
#include "cubekit/emu/timing/journal.hpp"
#include "cubekit/emu/timing/recording.hpp"

namespace cubekit::detail::emu {

/// All times are in cycles.
class CoreClock {
public:
    explicit CoreClock(Moment start) { Hold(Pipe::S, start); }

    /// The scalar unit hands each instruction to its pipe.
    void Issue(double cycles) {
        PipeTimes& scalar = Of(Pipe::S);
        scalar.free.at += cycles;
        scalar.busy += cycles;
    }

    void Hold(Pipe pipe, Moment until) { Of(pipe).free = Later(Of(pipe).free, until); }

    /// When the pipe can take an instruction that is issued now.
    Moment Ready(Pipe pipe) const { return Later(Of(pipe).free, Of(Pipe::S).free); }

    /// When all that the pipe has been given is complete.
    Moment Drained(Pipe pipe) const {
        if (pipe != Pipe::All) {
            return Later(Of(pipe).done, Ready(pipe));
        }
        Moment time;
        for (const PipeTimes& each : pipes_) {
            time = Later(time, Later(each.done, each.free));
        }
        return time;
    }

    double Busy(Pipe pipe) const { return Of(pipe).busy; }

    /// Sets an event, or unlocks a mutex.
    void Signal(const Sync& sync) {
        if (sync.kind == Sync::Kind::SetEvent) {
            events_[IndexOf(sync)] = Drained(sync.from);
        } else {
            unlocks_[sync.id] = {sync.from, Drained(sync.from)};
        }
        Enqueue(sync.from, Of(sync.from).free);
    }

    /// What ends a wait for an event, a lock or a barrier.
    Moment Awaited(const Sync& sync) const {
        if (sync.kind == Sync::Kind::WaitEvent) {
            return events_[IndexOf(sync)];
        }
        if (sync.kind == Sync::Kind::Lock) {
            return unlocks_[sync.id].first != sync.from ? unlocks_[sync.id].second : Moment{};
        }
        return Drained(sync.from);
    }

    /// A wait for an event or a lock takes a place in its pipe's queue.
    void Wait(const Step& step, Moment until) {
        const Pipe pipe = step.HeldPipe();
        Hold(pipe, until);
        if (step.sync.kind == Sync::Kind::WaitEvent || step.sync.kind == Sync::Kind::Lock) {
            Enqueue(pipe, Of(pipe).free);
        }
    }

    /// Under the unit flag a step may start with the one that it follows, but cannot end before it.
    Moment StartOf(const Step& step) const {
        return step.unitFlag == UnitFlag::Off ? Ready(step.pipe) : Later(Ready(step.pipe), Followed(step).start);
    }

    /// `span` is the step's entry in the journal. Returns when the result is there.
    Moment Run(const Step& step, uint32_t span, double start, double end, double latency) {
        if (step.unitFlag != UnitFlag::Off) {
            end = std::max(end, Followed(step).end);
        }
        if (step.unitFlag == UnitFlag::Flip) {
            const auto isCovered = [&](const Flip& flip) {
                return flip.pipe == step.pipe && flip.begin >= step.unitBegin && flip.limit <= step.unitEnd;
            };
            flips_.erase(std::remove_if(flips_.begin(), flips_.end(), isCovered), flips_.end());
            flips_.push_back({step.pipe, step.unitBegin, step.unitEnd, {{start, span}, end}});
        }
        PipeTimes& pipe = Of(step.pipe);
        Enqueue(step.pipe, {start, span});
        const Moment done = Later(pipe.done, {end + latency, span});
        pipe.busy += done.at - std::max(start, pipe.done.at);
        pipe.free = {end, span};
        pipe.done = done;
        return done;
    }

private:
    static constexpr uint32_t kQueueSlots = 32;

    struct PipeTimes {
        Moment free;  ///< For its next instruction.
        Moment done;
        double busy = 0;
        uint32_t count = 0;
        Moment starts[kQueueSlots];  ///< Of its last instructions.
    };

    struct Stretch {
        Moment start;
        double end = 0;
    };

    struct Flip {
        Pipe pipe;
        uint32_t begin;
        uint32_t limit;
        Stretch stretch;
    };

    PipeTimes& Of(Pipe pipe) { return pipes_[static_cast<uint8_t>(pipe) % kPipeCount]; }
    const PipeTimes& Of(Pipe pipe) const { return pipes_[static_cast<uint8_t>(pipe) % kPipeCount]; }

    /// The scalar unit stalls while the pipe's queue is full.
    void Enqueue(Pipe pipe, Moment start) {
        PipeTimes& times = Of(pipe);
        Hold(Pipe::S, std::exchange(times.starts[times.count++ % kQueueSlots], start));
    }

    Stretch Followed(const Step& step) const {
        Stretch latest;
        for (const Flip& flip : flips_) {
            if (flip.pipe != step.pipe && flip.begin < step.unitEnd && step.unitBegin < flip.limit) {
                latest = {Later(latest.start, flip.stretch.start), std::max(latest.end, flip.stretch.end)};
            }
        }
        return latest;
    }

    PipeTimes pipes_[kPipeCount];
    Moment events_[kEventCount];
    std::pair<Pipe, Moment> unlocks_[kMutexIds] = {};  ///< The last of each mutex.
    std::vector<Flip> flips_;
};

}  // namespace cubekit::detail::emu
