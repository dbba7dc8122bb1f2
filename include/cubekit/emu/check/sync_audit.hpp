// Events and cross-core counters that would hang or fault the chip, although they did not in this run.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>

#include "cubekit/emu/check/core_order.hpp"
#include "cubekit/emu/check/launch_checker.hpp"
#include "cubekit/emu/instructions/pipes.hpp"

namespace cubekit::detail::emu {

class SyncAudit {
public:
    SyncAudit(FindingLog& findings, const CoreIdentity& core) : findings_(findings), core_(core) {}

    /// In program order. The vendor's queues set an id again as soon as its wait is issued, so that must be legal.
    /// A second set that its pipe holds back is judged when it runs, since the first may have been taken by then.
    void Issue(const Description& instruction, const CoreOrder& order, bool isDeferred) {
        const Sync& sync = instruction.sync;
        if (sync.kind == Sync::Kind::WaitEvent) {
            --balances_[IndexOf(sync)];
        } else if (sync.kind == Sync::Kind::SetEvent && ++balances_[IndexOf(sync)] > 1) {
            const CoreOrder::Event* first = PendingLike(sync, order);
            if (isDeferred && first != nullptr && !isHeldBack_[IndexOf(sync)]) {
                isHeldBack_[IndexOf(sync)] = true;
            } else {
                ReportDoubled(instruction, first != nullptr ? first->site : instruction.site);
            }
        }
    }

    /// Just before a set takes effect.
    void BeginSet(const Description& set, const CoreOrder& order) {
        const CoreOrder::Event* first = PendingLike(set.sync, order);
        if (std::exchange(isHeldBack_[IndexOf(set.sync)], false) && first != nullptr) {
            ReportDoubled(set, first->site);
        }
    }

    /// A counter holds 15 at most, so each rise must be ordered after the wait that came 15 before its own.
    void NoteWait(const Description& wait, const FlagLedger::Rise& rise, const Stamp& stamp) {
        constexpr size_t kCounterLimit = 15;
        std::deque<Stamp>& waits = waits_[wait.sync.id];
        waits.push_back(stamp);
        if (waits.size() <= kCounterLimit) {
            return;
        }
        if (!rise.news->Covers(waits.front())) {
            const std::string pipes = wait.pipe == Pipe::S ? ""
                                                           : fmt::format(
                                                                 ". The answer must follow the wait on PIPE_{}, and "
                                                                 "its own wait must hold the pipe of this set",
                                                                 NameOf(wait.pipe));
            findings_.Add(Severity::Error, FindingKind::Unpaired, rise.site, &core_,
                          fmt::format("cross-core flag {} can be set here 16 times before the CrossCoreWaitFlag at "
                                      "{} takes one, and its counter holds only 15; let the waiting core answer "
                                      "with another flag, and wait for that{}",
                                      NameOfFlag(wait.sync.id), NameOf(wait.site), pipes),
                          wait.site);
        }
        waits.pop_front();
    }

    /// Call when the kernel returns.
    void ReportLeftovers(const CoreOrder& order) const {
        for (const CoreOrder::Event& event : order.PendingEvents()) {
            if (!hasDoubled_) {
                findings_.Add(Severity::Error, FindingKind::Unpaired, event.site, &core_,
                              fmt::format("SetFlag{} is never waited for; it stays set for the core's next kernel, so "
                                          "add a WaitFlag before this one ends",
                                          NameOfEvent(event.sync)));
            }
        }
    }

private:
    static const CoreOrder::Event* PendingLike(const Sync& sync, const CoreOrder& order) {
        const CoreOrder::Event* last = nullptr;
        for (const CoreOrder::Event& event : order.PendingEvents()) {
            last = IndexOf(event.sync) == IndexOf(sync) ? &event : last;
        }
        return last;
    }

    void ReportDoubled(const Description& set, const Location& first) {
        if (!std::exchange(hasDoubled_, true)) {
            findings_.Add(Severity::Error, FindingKind::Unpaired, set.site, &core_,
                          fmt::format("SetFlag{} repeats the one at {} with no WaitFlag between them; an event is "
                                      "one bit, so the chip may hang: wait first, or use another id",
                                      NameOfEvent(set.sync), NameOf(first)),
                          first);
        }
    }

    FindingLog& findings_;
    CoreIdentity core_;
    int32_t balances_[kEventCount] = {};
    bool isHeldBack_[kEventCount] = {};
    bool hasDoubled_ = false;
    std::map<uint32_t, std::deque<Stamp>> waits_;  ///< The latest, by flag.
};

}  // namespace cubekit::detail::emu
