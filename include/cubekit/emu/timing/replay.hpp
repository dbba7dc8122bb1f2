// Times a recording. The core that is furthest behind goes next, so that copies meet the shared memory in order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <queue>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cubekit/emu/instructions/cross_core_flags.hpp"
#include "cubekit/emu/timing/what_if.hpp"

namespace cubekit::detail::emu {

class Replay {
public:
    Replay(const Recording& recording, const Localities& localities, const ChipTiming& timing)
        : recording_(recording),
          localities_(localities),
          timing_(timing),
          megahertz_(timing.megahertz),
          l2_(timing.l2GigabytesPerSecond * 1000 / megahertz_),
          hbm_(timing.hbmGigabytesPerSecond * 1000 / megahertz_),
          cores_(recording.cores.size()) {}

    /// Call it once. It gives a profile's totals. Throws std::runtime_error if the cores cannot finish in the order
    /// that a chip starts them.
    Profile Run(Journal* journal = nullptr, WhatIf* change = nullptr) {
        journal_ = journal;
        change_ = change;
        for (uint32_t place = 0; place < recording_.topology.Places(); ++place) {
            StartNextGroup({});
        }
        while (!ready_.empty()) {
            const uint32_t core = ready_.top().second;
            ready_.pop();
            Advance(core);
        }
        if (!waiting_.empty()) {
            throw std::runtime_error("the launch cannot be timed: a core waits for a block that has not started");
        }
        if (journal != nullptr) {
            journal->end = end_;
        }
        const size_t started =
            std::min<size_t>(cores_.size(), size_t{recording_.topology.Places()} * recording_.groupCores);
        profile_.launchMicroseconds = timing_.launchMicroseconds +
                                      timing_.dispatchMicroseconds * static_cast<double>(started) +
                                      StartMicroseconds(localities_.start, timing_);
        profile_.microseconds = profile_.launchMicroseconds + end_.at / megahertz_;
        for (size_t i = 0; i < std::size(kColumnNames); ++i) {
            profile_.pipes[i] /=
                megahertz_ * std::max(std::min(columnCores_[i], CoresWith(static_cast<Column>(i))), 1U);
        }
        profile_.cubeUtilisation =
            macs_ / timing_.halfMacs / recording_.chip->cubeCores / megahertz_ / profile_.microseconds;
        profile_.isCalibrated = timing_.isCalibrated;
        profile_.file = recording_.site.file;
        profile_.line = recording_.site.line;
        profile_.chip = recording_.chip;
        profile_.l2 = localities_.start;
        return std::move(profile_);
    }

private:
    struct Running {
        explicit Running(Moment start) : clock(start) {}

        CoreClock clock;
        std::vector<Cost> costs;  ///< Of each kind of step.
        uint32_t step = 0;
        size_t copy = 0;
        size_t word = 0;
    };

    /// Of a cross-core flag's counter.
    struct Rise {
        Moment arrival;  ///< Of its last set.
        bool isAmongAll = false;
    };

    struct CoreTimes {
        std::unique_ptr<Running> running;
        std::vector<Moment> published;
        Moment end{-1};
        bool hasWorked = false;
    };

    void StartNextGroup(Moment start) {
        for (uint32_t i = 0; i < recording_.groupCores && started_ < cores_.size(); ++i, ++started_) {
            Running& running = *(cores_[started_].running = std::make_unique<Running>(start));
            for (const Step& step : recording_.cores[started_].kinds) {
                const bool isMended = IsMended(started_, static_cast<uint32_t>(running.costs.size()));
                running.costs.push_back(isMended ? change_->MendedCost(step, timing_) : LocalCost(step, timing_));
            }
            ready_.emplace(start.at, started_);
        }
    }

    bool IsMended(uint32_t core, uint32_t kind) const { return change_ != nullptr && change_->Mends(core, kind); }

    /// Up to the core's next copy with GM, or a wait for another core.
    void Advance(uint32_t core) {
        const CoreRecording& stream = recording_.cores[core];
        Running& running = *cores_[core].running;
        for (bool hasCopied = false; running.step < stream.steps.size(); ++running.step) {
            const uint32_t kind = stream.steps[running.step];
            const Step& step = stream.kinds[kind];
            if (step.kind == Step::Kind::GlobalCopy && std::exchange(hasCopied, true)) {
                ready_.emplace(running.clock.StartOf(step).at, core);
                return;
            }
            if (step.kind != Step::Kind::Sync && step.kind != Step::Kind::AwaitWord) {
                Work(core, kind, step);
            } else if (!(step.kind == Step::Kind::Sync ? Order(core, kind, step) : AwaitWord(core, kind, step))) {
                waiting_.push_back(core);
                return;
            }
        }
        Finish(core);
    }

    void Work(uint32_t core, uint32_t kind, const Step& step) {
        Running& running = *cores_[core].running;
        cores_[core].hasWorked = true;
        if (change_ != nullptr) {
            change_->Restrain(core, running.step, step, timing_.hitLatency, running.clock);
        }
        Cost cost = running.costs[kind];
        if (step.kind == Step::Kind::GlobalCopy) {
            cost = Copy(core, kind, step);
        } else if (step.kind != Step::Kind::Scalar) {
            running.clock.Issue(timing_.issue);
        }
        if (step.kind == Step::Kind::Mmad) {
            macs_ += static_cast<double>(step.work);
        } else if (step.to == Space::L0A || step.to == Space::L0B) {
            Count(step.to == Space::L0A ? Level::L0A : Level::L0B, step.bytes);
        }
        const Moment start = running.clock.StartOf(step);
        const Moment done = running.clock.Run(step, NextSpan(), start.at, start.at + cost.busy, cost.latency);
        NoteSpan(core, kind, start, cost.busy, done.at - start.at);
        if (change_ != nullptr) {
            change_->NoteDone(core, running.step, done.at);
        }
        if (step.publishes) {
            cores_[core].published.push_back(done);
            WakeAll();
        }
    }

    /// Issues a copy with GM, and returns its cost beside the other cores' copies.
    Cost Copy(uint32_t core, uint32_t kind, const Step& step) {
        Running& running = *cores_[core].running;
        Locality locality = localities_.copies[core][running.copy++];
        Cost cost;
        double fixedShare = 1;
        if (IsMended(core, kind)) {
            Step mended = step;
            fixedShare = change_->MendCopy(mended, locality);
            cost = GlobalCost(mended, locality, timing_);
            cost.busy -= (1 - fixedShare) * timing_.copyHead;
        } else {
            cost = GlobalCost(step, locality, timing_);
        }
        running.clock.Issue(fixedShare * (timing_.issue + timing_.copyIssue));
        const double start = running.clock.StartOf(step).at;
        const double end = std::max(l2_.Take(start, CarriedBytes(step, locality), cost.busy),
                                    hbm_.Take(start, HbmLoad(locality, timing_), cost.busy));
        Count(Level::Hbm, (uint64_t{locality.misses} + locality.writeBacks) * kL2LineBytes);
        Count(step.from == Space::Gm ? Level::L2Read : Level::L2Write, step.bytes);
        return {end - start, cost.latency};
    }

    // These two return false if the step waits for something that another core has not reached.

    bool AwaitWord(uint32_t core, uint32_t kind, const Step& step) {
        Running& running = *cores_[core].running;
        const Word word = recording_.cores[core].awaited[running.word];
        if (word.serial >= cores_[word.core].published.size()) {
            const bool startsLater = word.core >= started_;  // It came first only on the host.
            running.word += startsLater ? 1 : 0;
            return startsLater;
        }
        ++running.word;
        const Moment written = cores_[word.core].published[word.serial];
        Wait(core, kind, step, {written.at + timing_.hitLatency, written.cause});
        return true;
    }

    bool Order(uint32_t core, uint32_t kind, const Step& step) {
        CoreClock& clock = cores_[core].running->clock;
        const CoreIdentity& identity = recording_.cores[core].identity;
        const Sync& sync = step.sync;
        if (sync.kind == Sync::Kind::WaitFlag) {
            if (!flags_.Has(identity, sync.id)) {
                return false;
            }
            const Rise rise = flags_.Take(identity, sync.id);
            // What a flag among all blocks orders is not followed, so such a wait is never mended.
            Wait(core, kind, step, change_ != nullptr && !rise.isAmongAll ? Mended(core, rise.arrival) : rise.arrival);
        }
        clock.Issue(timing_.issue);
        switch (sync.kind) {
            case Sync::Kind::SetEvent:
            case Sync::Kind::Unlock: clock.Signal(sync); break;
            case Sync::Kind::WaitEvent:
            case Sync::Kind::Lock:
            case Sync::Kind::Barrier:
                Wait(core, kind, step, change_ != nullptr ? Mended(core, clock.Awaited(sync)) : clock.Awaited(sync));
                break;
            case Sync::Kind::SetFlag: SetFlag(core, kind, step); break;
            case Sync::Kind::Idle: clock.Issue(sync.id); break;
            default: break;
        }
        return true;
    }

    Moment Mended(uint32_t core, Moment until) { return change_->MendWait(core, cores_[core].running->step, until); }

    void Wait(uint32_t core, uint32_t kind, const Step& step, Moment until) {
        CoreClock& clock = cores_[core].running->clock;
        if (journal_ != nullptr && until.at > clock.Ready(step.HeldPipe()).at) {
            journal_->waits.push_back({until, clock.Ready(step.HeldPipe()).at, core, kind});
        }
        clock.Wait(step, until);
    }

    /// A flag takes as long to arrive as a line from L2.
    void SetFlag(uint32_t core, uint32_t kind, const Step& step) {
        const Moment sent = cores_[core].running->clock.Drained(step.pipe);
        const Moment arrival = IsMended(core, kind) ? Moment{} : Moment{sent.at + timing_.hitLatency, NextSpan()};
        NoteSpan(core, kind, sent, 0, timing_.hitLatency);
        const auto join = [&](Rise& rise) {
            rise = {Later(rise.arrival, arrival), step.sync.mode == FlagMode::AllOfKind};
        };
        if (flags_.Set(recording_.cores[core].identity, step.sync, join)) {
            WakeAll();
        }
    }

    uint32_t NextSpan() const { return journal_ != nullptr ? static_cast<uint32_t>(journal_->spans.size()) : 0; }

    void NoteSpan(uint32_t core, uint32_t kind, Moment start, double busy, double length) {
        if (journal_ != nullptr) {
            journal_->spans.push_back({start, static_cast<float>(busy), static_cast<float>(length), core, kind});
        }
    }

    void WakeAll() {
        for (const uint32_t core : std::exchange(waiting_, {})) {
            ready_.emplace(cores_[core].running->clock.Drained(Pipe::S).at, core);
        }
    }

    void Finish(uint32_t core) {
        const CoreClock& clock = cores_[core].running->clock;
        const auto add = [&](Column column, Pipe pipe) {
            profile_.pipes[static_cast<int>(column)] += cores_[core].hasWorked ? clock.Busy(pipe) : 0;
            columnCores_[static_cast<int>(column)] += cores_[core].hasWorked ? 1 : 0;
        };
        const CoreKind kind = recording_.cores[core].identity.kind;
        if (kind != CoreKind::Vector) {
            add(Column::Mac, Pipe::M);
            add(Column::Mte1, Pipe::Mte1);
            add(Column::Mte2, Pipe::Mte2);
            add(Column::Fixpipe, Pipe::Fix);
        } else {
            add(Column::AivMte2, Pipe::Mte2);
        }
        if (kind != CoreKind::Cube) {
            add(Column::Vector, Pipe::V);
            add(Column::AivMte3, Pipe::Mte3);
        }
        const uint32_t first = core - core % recording_.groupCores;
        if (core == first) {
            add(Column::Scalar, Pipe::S);
        }
        cores_[core].end = clock.Drained(Pipe::All);
        cores_[core].running.reset();
        end_ = Later(end_, cores_[core].end);
        const auto [earliest, latest] =
            std::minmax_element(&cores_[first], &cores_[first] + recording_.groupCores,
                                [](const CoreTimes& x, const CoreTimes& y) { return x.end.at < y.end.at; });
        if (earliest->end.at >= 0) {
            StartNextGroup(latest->end);
        }
    }

    /// Blocks past these take turns on the same cores.
    uint32_t CoresWith(Column column) const {
        return recording_.topology.Places() * (column >= Column::Vector ? std::max(recording_.groupCores - 1, 1U) : 1);
    }

    void Count(Level level, uint64_t bytes) { profile_.bytes[static_cast<int>(level)] += bytes; }

    using Turn = std::pair<double, uint32_t>;

    const Recording& recording_;
    const Localities& localities_;
    ChipTiming timing_;
    Journal* journal_ = nullptr;
    WhatIf* change_ = nullptr;
    double megahertz_;
    SharedBandwidth l2_;
    SharedBandwidth hbm_;
    std::vector<CoreTimes> cores_;
    uint32_t started_ = 0;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> ready_;
    std::vector<uint32_t> waiting_;
    CrossCoreFlags<Rise> flags_{recording_.topology};
    uint32_t columnCores_[std::size(kColumnNames)] = {};
    double macs_ = 0;
    Moment end_;
    Profile profile_;
};

}  // namespace cubekit::detail::emu
