// What each rise of a cross-core counter tells its core, and which rises nobody took.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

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
        uint32_t sender = UINT32_MAX;  ///< The lowest, whose line `site` is.
        Location site;
    };

    FlagLedger(Newsroom& newsroom, const Topology& topology)
        : newsroom_(newsroom), topology_(topology), flags_(topology) {}

    void Set(const CoreIdentity& core, const Sync& flag, const SharedNews& news, const Location& site) {
        const std::lock_guard<std::mutex> lock(mutex_);
        flags_.Set(core, flag, [&](Rise& rise) {
            newsroom_.Join(rise.news, news);
            if (Topology::NumberOf(core) < rise.sender) {
                rise.sender = Topology::NumberOf(core);
                rise.site = site;
            }
        });
    }

    /// One CrossCoreSetFlag, kept to explain a race.
    struct Sending {
        Location site;
        Pipe pipe;
        Epochs issuedBefore;  ///< The core's work up to these epochs was issued before it.
        Stamp stamp;          ///< A core that knows of this has waited for it, or for something after it.
    };

    void NoteSending(const Sending& sending) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (std::vector<Sending>& sent = sendings_[sending.stamp.core]; sent.size() < kMostSendings) {
            sent.push_back(sending);
        }
    }

    /// The flag that would have ordered `work` before what core `self` does now, had it been set on the work's pipe.
    std::optional<Sending> FindOnWrongPipe(const Stamp& work, Pipe pipe, const Clock& known, uint32_t self) {
        const std::lock_guard<std::mutex> lock(mutex_);
        const std::vector<Sending>& sent = sendings_[work.core];
        const auto next = std::partition_point(
            sent.begin(), sent.end(), [&](const Sending& each) { return each.issuedBefore[work.track] < work.epoch; });
        return next != sent.end() && next->pipe != pipe && known.Covers(next->stamp, self) ? std::optional(*next)
                                                                                           : std::nullopt;
    }

    /// Call once the wait is over.
    Rise Take(const CoreIdentity& core, uint32_t id) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return flags_.Take(core, id);
    }

    /// A counter outlives its kernel, and ends the next kernel's wait too early.
    void ReportLeftovers(FindingLog& findings) const {
        const auto& untaken = flags_.untaken;
        for (auto first = untaken.begin(); first != untaken.end(); first = untaken.upper_bound(first->first)) {
            const auto& key = first->first;
            const Rise& last = std::prev(untaken.upper_bound(key))->second;
            const CoreIdentity core = topology_.CoreNumbered(key.first);
            // Shipped kernels leave flags of mode 4 set, where they free buffers that are never used again.
            findings.Add(
                key.second < kFlagIds ? Severity::Error : Severity::Warning, FindingKind::Unpaired, last.site, &core,
                fmt::format("cross-core flag {}, set here by {}, is left at {} when the kernel ends; every core "
                            "that receives it must call CrossCoreWaitFlag, even one with no work",
                            NameOfFlag(key.second), NameOf(topology_.CoreNumbered(last.sender)), untaken.count(key)));
        }
        for (const auto& [key, gate] : flags_.gates) {
            if (!gate.rounds.empty()) {
                const CoreIdentity core = topology_.CoreNumbered(gate.rounds.front().rise.sender);
                findings.Add(Severity::Error, FindingKind::Unpaired, gate.rounds.front().rise.site, &core,
                             fmt::format("cross-core flag {} is set here by only some of the cores that must set it, "
                                         "and stays half set when the kernel ends",
                                         std::get<3>(key)));
            }
        }
    }

private:
    static constexpr size_t kMostSendings = 1024;

    Newsroom& newsroom_;
    const Topology& topology_;
    std::mutex mutex_;
    CrossCoreFlags<Rise> flags_;
    std::map<uint32_t, std::vector<Sending>> sendings_;  ///< The first of each core.
};

}  // namespace cubekit::detail::emu
