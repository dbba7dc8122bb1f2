// What is ordered within one core: each pipe's clock, and the events, barriers, mutexes and unit flags that move it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include "cubekit/emu/check/clock.hpp"
#include "cubekit/emu/check/footprint.hpp"

namespace cubekit::detail::emu {

class CoreOrder {
public:
    /// An event that was set, and not yet waited for.
    struct Event {
        Sync sync;
        Location site;
        Clock clock;
    };

    CoreOrder(Newsroom& newsroom, uint32_t self) : newsroom_(newsroom), self_(self) { now_.fill(1); }

    uint32_t Self() const { return self_; }
    const Clock& Known(Pipe pipe) const { return known_[TrackOf(pipe)]; }
    const std::vector<Event>& PendingEvents() const { return events_; }
    Stamp Now(Track track) const { return {self_, track, now_[track]}; }

    /// An instruction has to wait in its pipe's queue. It knows what the scalar unit knows now, not what it will.
    void Defer(Pipe pipe) { deferred_[TrackOf(pipe)].push_back(Known(Pipe::S)); }

    /// The pipe's next instruction starts.
    void Start(Pipe pipe) {
        std::list<Clock>& deferred = deferred_[TrackOf(pipe)];
        Learn(pipe, deferred.empty() ? Known(Pipe::S) : deferred.front());
        if (!deferred.empty()) {
            deferred.pop_front();
        }
    }

    /// What is certain once the pipe's work so far is complete. The pipe itself does not wait for that.
    Clock Progress(Pipe pipe) {
        Clock clock = Known(pipe);
        clock.own[TrackOf(pipe)] = now_[TrackOf(pipe)]++;
        return clock;
    }

    /// As an event from one pipe to the other would, or a barrier if they are the same.
    void Order(Pipe first, Pipe then) {
        if (first == then) {
            known_[TrackOf(then)].own[TrackOf(then)] = now_[TrackOf(then)]++;
        } else {
            Learn(then, Progress(first));
        }
    }

    /// Every later instruction is issued by the scalar unit, and so hears of it.
    void OrderAll() {
        for (Track track = 0; track < kPipeCount; ++track) {
            Order(static_cast<Pipe>(track), Pipe::S);
        }
    }

    /// Stamps something that the scalar unit finishes before it issues anything else.
    Stamp FinishNow() {
        const Stamp stamp = Now(kIssueTrack);
        known_[TrackOf(Pipe::S)].own[kIssueTrack] = now_[kIssueTrack]++;
        return stamp;
    }

    void SetEvent(const Sync& event, const Location& site) { events_.push_back({event, site, Progress(event.from)}); }

    void WaitEvent(const Sync& event) {
        const auto set = std::find_if(events_.begin(), events_.end(), [&](const Event& pending) {
            return pending.sync.from == event.from && pending.sync.to == event.to && pending.sync.id == event.id;
        });
        Learn(event.to, set->clock);
        events_.erase(set);
    }

    void Unlock(Pipe pipe, uint32_t id) { mutexes_[id] = {pipe, Progress(pipe)}; }

    /// A mutex does not hold back the pipe that had it last.
    void Lock(Pipe pipe, uint32_t id) {
        if (const auto last = mutexes_.find(id); last != mutexes_.end() && last->second.first != pipe) {
            Learn(pipe, last->second.second);
        }
    }

    /// Returns epochs that the work issued so far does not exceed, and that all later work does.
    Epochs EndEpochs() {
        const Epochs ended = now_;
        for (uint64_t& epoch : now_) {
            ++epoch;
        }
        return ended;
    }

    SharedNews Export(Pipe pipe) { return newsroom_.Export(Progress(pipe), self_); }
    void Import(Pipe pipe, const SharedNews& news) { newsroom_.Import(known_[TrackOf(pipe)], news, self_); }

    void AwaitUnitFlags(Pipe pipe, const Footprint& blocks) {
        for (const Flip& flip : flips_) {
            if (flip.pipe != pipe && flip.blocks.MayMeet(blocks)) {
                Learn(pipe, flip.clock);
            }
        }
    }

    /// Fixpipe frees a block once it has read it, when its own writes may still be on their way.
    void FlipUnitFlags(Pipe pipe, const Footprint& blocks) {
        const auto isReplaced = [&](const Flip& flip) {
            return flip.pipe == pipe && flip.blocks.begin == blocks.begin;
        };
        flips_.erase(std::remove_if(flips_.begin(), flips_.end(), isReplaced), flips_.end());
        flips_.push_back({pipe, blocks, pipe == Pipe::M ? Progress(pipe) : Known(pipe)});
    }

    /// Those that this core holds.
    EpochMarks Marks() const {
        EpochMarks marks;
        marks.Add(now_);
        for (Track track = 0; track < kPipeCount; ++track) {
            marks.Add(known_[track].own);
            for (const Clock& clock : deferred_[track]) {
                marks.Add(clock.own);
            }
        }
        for (const Event& event : events_) {
            marks.Add(event.clock.own);
        }
        for (const Flip& flip : flips_) {
            marks.Add(flip.clock.own);
        }
        for (const auto& [id, unlock] : mutexes_) {
            marks.Add(unlock.second.own);
        }
        newsroom_.ForEachAbout(self_, [&](const Epochs& epochs) { marks.Add(epochs); });
        return marks;
    }

private:
    struct Flip {
        Pipe pipe;
        Footprint blocks;
        Clock clock;
    };

    void Learn(Pipe pipe, const Clock& clock) { newsroom_.Join(known_[TrackOf(pipe)], clock); }

    Newsroom& newsroom_;
    uint32_t self_;
    Epochs now_;
    Clock known_[kPipeCount];
    std::list<Clock> deferred_[kPipeCount];
    std::vector<Event> events_;
    std::vector<Flip> flips_;
    std::map<uint32_t, std::pair<Pipe, Clock>> mutexes_;  ///< The last unlock of each.
};

}  // namespace cubekit::detail::emu
