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
#include "cubekit/emu/timing/core_clock.hpp"
#include "cubekit/emu/timing/profile.hpp"

namespace cubekit::detail::emu {

class Replay {
public:
    /// The profile keeps up to `maxSlices`, from the start of the launch.
    Replay(const Recording& recording, const Localities& localities, const ChipTiming& timing, size_t maxSlices = 0)
        : recording_(recording),
          localities_(localities),
          timing_(timing),
          maxSlices_(maxSlices),
          megahertz_(recording.chip->megahertz),
          l2_(timing.l2GigabytesPerSecond * 1000 / megahertz_),
          hbm_(timing.hbmGigabytesPerSecond * 1000 / megahertz_),
          cores_(recording.cores.size()) {}

    /// Call it once. Throws std::runtime_error if the cores cannot finish in the order that a chip starts them.
    Profile Run() {
        for (uint32_t place = 0; place < recording_.topology.Places(); ++place) {
            StartNextGroup(0);
        }
        while (!ready_.empty()) {
            const uint32_t core = ready_.top().second;
            ready_.pop();
            Advance(core);
        }
        if (!waiting_.empty()) {
            throw std::runtime_error("the launch cannot be timed: a core waits for a block that has not started");
        }
        profile_.launchMicroseconds =
            timing_.launchMicroseconds +
            timing_.dispatchMicroseconds *
                static_cast<double>(
                    std::min<size_t>(cores_.size(), size_t{recording_.topology.Places()} * recording_.groupCores));
        profile_.microseconds = profile_.launchMicroseconds + end_ / megahertz_;
        for (size_t i = 0; i < std::size(kColumnNames); ++i) {
            profile_.pipes[i] /=
                megahertz_ * std::max(std::min(columnCores_[i], CoresWith(static_cast<Column>(i))), 1U);
        }
        profile_.cubeUtilisation =
            macs_ / timing_.halfMacs / recording_.chip->cubeCores / megahertz_ / profile_.microseconds;
        profile_.isCalibrated = timing_.isCalibrated;
        profile_.tracedMicroseconds = std::min(tracedUntil_, end_) / megahertz_;
        return std::move(profile_);
    }

private:
    struct Running {
        explicit Running(double start) : clock(start) {}

        CoreClock clock;
        std::vector<Cost> costs;  ///< Of each kind of step.
        size_t step = 0;
        size_t copy = 0;
        size_t word = 0;
    };

    struct CoreTimes {
        std::unique_ptr<Running> running;
        std::vector<double> published;
        double end = -1;
        bool hasWorked = false;
    };

    void StartNextGroup(double start) {
        for (uint32_t i = 0; i < recording_.groupCores && started_ < cores_.size(); ++i, ++started_) {
            Running& running = *(cores_[started_].running = std::make_unique<Running>(start));
            for (const Step& step : recording_.cores[started_].kinds) {
                running.costs.push_back(LocalCost(step, timing_));
            }
            ready_.emplace(start, started_);
        }
    }

    /// Up to the core's next copy with GM, or a wait for another core.
    void Advance(uint32_t core) {
        const CoreRecording& stream = recording_.cores[core];
        Running& running = *cores_[core].running;
        for (bool hasCopied = false; running.step < stream.steps.size(); ++running.step) {
            const uint32_t kind = stream.steps[running.step];
            const Step& step = stream.kinds[kind];
            if (step.kind == Step::Kind::GlobalCopy && std::exchange(hasCopied, true)) {
                ready_.emplace(running.clock.StartOf(step), core);
                return;
            }
            if (step.kind != Step::Kind::Sync && step.kind != Step::Kind::AwaitWord) {
                Work(core, step, running.costs[kind]);
            } else if (!Order(core, step)) {
                waiting_.push_back(core);
                return;
            }
        }
        Finish(core);
    }

    void Work(uint32_t core, const Step& step, Cost cost) {
        Running& running = *cores_[core].running;
        cores_[core].hasWorked = true;
        running.clock.Issue(step.kind == Step::Kind::Scalar
                                ? 0
                                : timing_.issue + (step.kind == Step::Kind::GlobalCopy ? timing_.copyIssue : 0));
        const double start = running.clock.StartOf(step);
        double end = start + cost.busy;
        if (step.kind == Step::Kind::GlobalCopy) {
            const Locality& locality = localities_[core][running.copy++];
            const uint64_t fromHbm = uint64_t{locality.misses} * kL2LineBytes;
            cost = GlobalCost(step, locality, timing_);
            // A written line goes on to HBM in the background, over the first half of the time that L2 allows it.
            const double delay = step.from == Space::Gm ? 0 : timing_.writeBackDelay;
            end = std::max(l2_.Take(start, CarriedBytes(step, locality), cost.busy),
                           hbm_.Take(start, static_cast<double>(fromHbm), cost.busy + delay / 2) - delay);
            Count(Level::Hbm, fromHbm);
            Count(step.from == Space::Gm ? Level::L2Read : Level::L2Write, step.bytes);
        }
        if (step.kind == Step::Kind::Mmad) {
            macs_ += static_cast<double>(step.work);
        } else if (step.to == Space::L0A || step.to == Space::L0B) {
            Count(step.to == Space::L0A ? Level::L0A : Level::L0B, step.bytes);
        }
        const double done = running.clock.Run(step, start, end, cost.latency);
        if (step.publishes) {
            cores_[core].published.push_back(done);
            WakeAll();
        }
        if (profile_.slices.size() < maxSlices_) {
            profile_.slices.push_back({recording_.cores[core].identity, step.pipe, step.name, step.site,
                                       start / megahertz_, (done - cost.latency) / megahertz_});
        } else {
            tracedUntil_ = std::min(tracedUntil_, start);
        }
    }

    /// False if it waits for something that another core has not reached.
    bool Order(uint32_t core, const Step& step) {
        CoreTimes& times = cores_[core];
        CoreClock& clock = times.running->clock;
        const CoreIdentity& identity = recording_.cores[core].identity;
        if (step.kind == Step::Kind::AwaitWord) {
            const Word word = recording_.cores[core].awaited[times.running->word];
            if (word.serial >= cores_[word.core].published.size()) {
                const bool startsLater = word.core >= started_;  // It came first only on the host.
                times.running->word += startsLater ? 1 : 0;
                return startsLater;
            }
            ++times.running->word;
            clock.Hold(step.pipe, cores_[word.core].published[word.serial] + timing_.hitLatency);
            return true;
        }
        if (step.sync.kind == Sync::Kind::WaitFlag) {
            if (!flags_.Has(identity, step.sync.id)) {
                return false;
            }
            clock.Hold(step.pipe, flags_.Take(identity, step.sync.id) + timing_.hitLatency);
        }
        clock.Issue(timing_.issue);
        const auto join = [&](double& time) { time = std::max(time, clock.Drained(step.pipe)); };
        if (step.sync.kind != Sync::Kind::SetFlag) {
            clock.Order(step.sync);
        } else if (flags_.Set(identity, step.sync, join)) {
            WakeAll();
        }
        return true;
    }

    void WakeAll() {
        for (const uint32_t core : std::exchange(waiting_, {})) {
            ready_.emplace(cores_[core].running->clock.Drained(Pipe::S), core);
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
        end_ = std::max(end_, cores_[core].end);
        const auto [earliest, latest] =
            std::minmax_element(&cores_[first], &cores_[first] + recording_.groupCores,
                                [](const CoreTimes& x, const CoreTimes& y) { return x.end < y.end; });
        if (earliest->end >= 0) {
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
    size_t maxSlices_;
    double megahertz_;
    SharedBandwidth l2_;
    SharedBandwidth hbm_;
    std::vector<CoreTimes> cores_;
    uint32_t started_ = 0;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> ready_;
    std::vector<uint32_t> waiting_;
    CrossCoreFlags<double> flags_{recording_.topology};  ///< A rise is the time of its last set.
    uint32_t columnCores_[std::size(kColumnNames)] = {};
    double macs_ = 0;
    double end_ = 0;
    double tracedUntil_ = 1e300;
    Profile profile_;
};

/// With the chip's own parameters.
inline Profile ProfileOf(const Recording& recording, bool isWarm = true, size_t maxSlices = 0) {
    const Localities localities = LocalitiesOf(recording, isWarm);
    Profile profile = Replay(recording, localities, TimingOf(*recording.chip), maxSlices).Run();
    profile.isWarm = isWarm;
    return profile;
}

}  // namespace cubekit::detail::emu
