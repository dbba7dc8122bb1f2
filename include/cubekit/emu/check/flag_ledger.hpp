// What each rise of a cross-core counter tells its core, and which rises nobody took.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "cubekit/emu/check/clock.hpp"
#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/instructions/cross_core_flags.hpp"
#include "cubekit/emu/isa/topology.hpp"

namespace cubekit::detail::emu {

class FlagLedger {
public:
    struct Rise {
        SharedNews news;
        uint32_t senders = 0;
        uint32_t sender = UINT32_MAX;  ///< The lowest, whose line `site` is.
        Location site;
    };

    FlagLedger(Newsroom& newsroom, const Topology& topology) : newsroom_(newsroom), topology_(topology) {}

    void Set(const CoreIdentity& core, const Sync& flag, const SharedNews& news, const Location& site) {
        const std::lock_guard<std::mutex> lock(mutex_);
        Gate<Rise>& gate = gates_[GateOf(core.group, flag.mode, core.kind, flag.id)];
        Rise& rise = gate.RoundOf(core);
        newsroom_.Join(rise.news, news);
        if (Topology::NumberOf(core) < rise.sender) {
            rise.sender = Topology::NumberOf(core);
            rise.site = site;
        }
        if (++rise.senders < SendersOf(core, flag.mode)) {
            return;
        }
        const bool isAll = flag.mode == FlagMode::AllOfKind;
        for (uint32_t group = isAll ? 0 : core.group; group < (isAll ? core.groups : core.group + 1); ++group) {
            for (const CoreIdentity& receiver : topology_.CoresOf(group)) {
                if (Receives(receiver.kind, core.kind, flag.mode)) {
                    inboxes_[{Topology::NumberOf(receiver), flag.id}].push_back(rise);
                }
            }
        }
        gate.Open();
    }

    /// Call once the wait is over.
    Rise Take(uint32_t core, uint32_t id) {
        const std::lock_guard<std::mutex> lock(mutex_);
        std::deque<Rise>& inbox = inboxes_[{core, id}];
        Rise rise = std::move(inbox.front());
        inbox.pop_front();
        return rise;
    }

    /// A counter outlives its kernel, and ends the next kernel's wait too early.
    void ReportLeftovers(FindingLog& findings) const {
        for (const auto& [key, inbox] : inboxes_) {
            if (!inbox.empty()) {
                const CoreIdentity core = topology_.CoreNumbered(key.first);
                findings.Add(Severity::Error, FindingKind::Unpaired, inbox.back().site, &core,
                             fmt::format("cross-core flag {}, set here, is left at {} when the kernel ends; every core "
                                         "that receives it must call CrossCoreWaitFlag, even one with no work",
                                         key.second, inbox.size()));
            }
        }
        for (const auto& [key, gate] : gates_) {
            if (!gate.rounds.empty()) {
                const CoreIdentity core = topology_.CoreNumbered(gate.rounds.front().sender);
                findings.Add(Severity::Error, FindingKind::Unpaired, gate.rounds.front().site, &core,
                             fmt::format("cross-core flag {} is set here by only some of the cores that must set it, "
                                         "and stays half set when the kernel ends",
                                         std::get<3>(key)));
            }
        }
    }

private:
    Newsroom& newsroom_;
    const Topology& topology_;
    std::mutex mutex_;
    std::map<GateKey, Gate<Rise>> gates_;
    std::map<std::pair<uint32_t, uint32_t>, std::deque<Rise>> inboxes_;  ///< By core and flag.
};

}  // namespace cubekit::detail::emu
