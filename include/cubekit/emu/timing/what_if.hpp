// Makes a replay run as if some lines did not have a loss.
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "cubekit/emu/control/profile.hpp"
#include "cubekit/emu/timing/core_clock.hpp"
#include "cubekit/emu/timing/costs.hpp"

namespace cubekit::detail::emu {

/// For each core, and each of its kinds of step.
template <class T>
using PerKind = std::vector<std::vector<T>>;

/// Where it weakens a wait, the dependences that Dataflow found take the wait's place. So a wait that the data need
/// gains nothing. One object serves one replay.
class WhatIf {
public:
    /// `lines` gives each kind's line, and those in `mended` lose their loss.
    WhatIf(const Recording& recording, const PerKind<uint32_t>& lines, const std::vector<uint32_t>& mended, Loss loss)
        : recording_(recording), lines_(lines), loss_(loss), cores_(recording.cores.size()) {
        for (const uint32_t line : mended) {
            isMended_.resize(std::max<size_t>(isMended_.size(), line + 1));
            isMended_[line] = true;
        }
    }

    /// Whether steps of that kind lose the loss.
    bool Mends(uint32_t core, uint32_t kind) const {
        return lines_[core][kind] < isMended_.size() && isMended_[lines_[core][kind]];
    }

    /// Of a step that it mends, and that does not copy to or from GM.
    Cost MendedCost(Step step, const ChipTiming& timing) const {
        step.conflicts = {};
        return loss_ == Loss::ScalarAccess ? Cost{} : LocalCost(step, timing);
    }

    /// Changes a copy that it mends. Returns the share of a copy's fixed costs that it still pays.
    double MendCopy(Step& step, Locality& locality) const {
        constexpr double kLongCopyBytes = 16 << 10;
        const Pattern rows = Joined(step.global);
        uint64_t lines = CeilDiv(step.bytes, uint64_t{kL2LineBytes});
        if (loss_ == Loss::Unaligned) {
            step.alignment = kL2LineBytes;
            lines = step.bytes / rows.run * CeilDiv(rows.run, uint64_t{kL2LineBytes});
        }
        const auto requests = static_cast<uint32_t>(std::clamp<uint64_t>(lines, 1, locality.requests));
        const auto fewer = [&](uint32_t count) {
            return static_cast<uint32_t>(uint64_t{count} * requests / locality.requests);
        };
        locality.shared = fewer(locality.shared);
        locality.misses = std::min(locality.misses, requests);
        locality.late = std::min(fewer(locality.late), requests - locality.misses);
        locality.requests = requests;
        locality.spareBytes = 0;
        return loss_ == Loss::ShortCopies ? std::min(static_cast<double>(step.bytes) / kLongCopyBytes, 1.0) : 1;
    }

    /// When the wait at `position` now ends, if it would have ended at `until`.
    Moment MendWait(uint32_t core, uint32_t position, Moment until) {
        const uint32_t kind = recording_.cores[core].steps[position];
        const Sync::Kind sync = recording_.cores[core].kinds[kind].sync.kind;
        CoreNotes& notes = cores_[core];
        if (!Mends(core, kind)) {
            return until;
        }
        notes.lastWeakened = position;
        if (sync == Sync::Kind::Barrier) {
            notes.lastBarrier = position;
            return {};
        }
        if (sync == Sync::Kind::WaitFlag) {
            notes.arrivals.insert(until.at);
        }
        if (loss_ == Loss::SingleBuffer) {  // With one more buffer it waits for what it waited for the time before.
            notes.previous.resize(isMended_.size());
            return std::exchange(notes.previous[lines_[core][kind]], until);
        }
        return {};
    }

    /// Holds the pipe of the step at `position` for what the step needs.
    void Restrain(uint32_t core, uint32_t position, const Step& step, double flagLatency, CoreClock& clock) {
        CoreNotes& notes = cores_[core];
        const std::vector<Need>& needs = recording_.cores[core].needs;
        for (; notes.need < needs.size() && needs[notes.need].step <= position; ++notes.need) {
            const Need& need = needs[notes.need];
            const std::vector<double>& done = cores_[need.core].done;
            if (need.earlier >= done.size() || (need.isReuse && loss_ == Loss::SingleBuffer)) {
                continue;
            }
            if (need.core != core) {
                if (loss_ == Loss::LateFlag || !notes.arrivals.empty()) {
                    const double soonest = done[need.earlier] + flagLatency;
                    const auto announced = notes.arrivals.lower_bound(soonest);
                    clock.Hold(step.pipe, {announced != notes.arrivals.end() ? *announced : soonest});
                }
            } else if (need.earlier < (need.pipe == step.pipe ? notes.lastBarrier : notes.lastWeakened)) {
                clock.Hold(step.pipe, {done[need.earlier]});
            }
        }
    }

    void NoteDone(uint32_t core, uint32_t position, double done) {
        cores_[core].done.resize(position + 1);
        cores_[core].done[position] = done;
    }

private:
    struct CoreNotes {
        std::vector<double> done;      ///< Of each step so far.
        std::vector<Moment> previous;  ///< For each line: when its last wait would have ended.
        std::set<double>
            arrivals;  ///< Of the flags whose waits it has mended. They hold only the steps that need them.
        size_t need = 0;
        uint32_t lastWeakened = 0;  ///< The position of the last wait that it mended.
        uint32_t lastBarrier = 0;   ///< The same among barriers, which alone order a pipe's own steps.
    };

    const Recording& recording_;
    const PerKind<uint32_t>& lines_;
    Loss loss_;
    std::vector<bool> isMended_;
    std::vector<CoreNotes> cores_;
};

}  // namespace cubekit::detail::emu
