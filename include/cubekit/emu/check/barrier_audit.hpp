// Finds the accesses within one vector function that lack a LocalMemBar. The chip orders two accesses to the same bytes
// only if a barrier of their kinds lies between them, if they name the same register, or if a store's data was made of
// the load's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/emu/check/function_log.hpp"
#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/message.hpp"

namespace cubekit::detail::emu {

class BarrierAudit {
public:
    using Report = std::function<void(const Location& later, const Location& earlier, std::string message)>;

    /// Call after FunctionLog::KeepNeeded. `ubBytes` is the size of the buffer.
    void Run(const FunctionLog& log, LaneFlow& flow, uint64_t ubBytes, Report report) {
        if (!MayOverlap(log)) {
            return;
        }
        log_ = &log;
        flow_ = &flow;
        report_ = std::move(report);
        heads_.resize(ubBytes / kBlockBytes);
        claims_.assign(1, {});
        reported_.clear();
        std::fill_n(&orderedBefore_[0][0], kKinds * kKinds, 0);
        auto barrier = log.barriers.begin();
        for (uint32_t index = 0; index < log.touches.size(); ++index) {
            for (; barrier != log.barriers.end() && barrier->touches == index; ++barrier) {
                Pass(*barrier);
            }
            Follow(index);
        }
        for (const Claim& claim : claims_) {
            heads_[claim.block] = 0;
        }
    }

private:
    static constexpr uint32_t kKinds = 4;

    /// The bytes of one block for which a touch is the last store, or the last load since that store.
    struct Claim {
        uint32_t touch = 0;
        uint32_t bytes = 0;
        uint32_t next = 0;  ///< The block's claims form a list, latest first.
        uint32_t block = 0;
    };

    /// False in the usual case, where each line that stores moves upwards through bytes that no other line comes near.
    bool MayOverlap(const FunctionLog& log) {
        spans_.assign(log.lines.size(), {INT64_MAX, 0});
        for (const Touch& touch : log.touches) {
            if (touch.bytes.IsEmpty()) {
                continue;
            }
            auto& [begin, end] = spans_[touch.line];
            const int64_t first = touch.address + touch.bytes.Next(0);
            if (first < end && log.lines[touch.line].Writes()) {
                return true;
            }
            begin = std::min(begin, first);
            end = std::max(end, touch.address + touch.bytes.End());
        }
        for (size_t a = 0; a < spans_.size(); ++a) {
            for (size_t b = 0; b < spans_.size() && log.lines[a].Writes(); ++b) {
                if (a != b && spans_[a].first < spans_[b].second && spans_[b].first < spans_[a].second) {
                    return true;
                }
            }
        }
        return false;
    }

    const FunctionLog::Line& LineOf(uint32_t touch) const { return log_->lines[log_->touches[touch].line]; }
    static uint32_t IndexOf(uint8_t kind) { return static_cast<uint32_t>(__builtin_ctz(kind)); }

    void Pass(const FunctionLog::Barrier& barrier) {
        for (uint32_t earlier = 0; earlier < kKinds; ++earlier) {
            for (uint32_t later = 0; later < kKinds; ++later) {
                if ((barrier.earlier >> earlier & barrier.later >> later & 1) != 0) {
                    orderedBefore_[earlier][later] = barrier.touches;
                }
            }
        }
    }

    void Follow(uint32_t index) {
        const Touch& touch = log_->touches[index];
        const bool writes = LineOf(index).Writes();
        judged_ = index;
        for (uint32_t byte = touch.bytes.Next(0); byte < kRegisterBytes;) {
            const auto address = static_cast<uint64_t>(touch.address + byte);
            const auto within = static_cast<uint32_t>(address % kBlockBytes);
            const uint32_t count = std::min(kBlockBytes - within, kRegisterBytes - byte);
            Stake({index, touch.bytes.Bits(byte, count) << within, 0, static_cast<uint32_t>(address / kBlockBytes)},
                  writes);
            byte = touch.bytes.Next(byte + count);
        }
    }

    /// A load between two stores is judged against both, so they need not be judged against each other.
    void Stake(Claim claim, bool writes) {
        uint32_t unjudged = claim.bytes;
        for (uint32_t* link = &heads_[claim.block]; *link != 0;) {
            Claim& earlier = claims_[*link];
            const bool hasWritten = LineOf(earlier.touch).Writes();
            if (const uint32_t common = earlier.bytes & unjudged; common != 0 && (writes || hasWritten)) {
                Judge(earlier.touch, claim.touch,
                      claim.block * kBlockBytes + static_cast<uint32_t>(__builtin_ctz(common)));
                unjudged &= ~common;
            }
            earlier.bytes &= writes || !hasWritten ? ~claim.bytes : ~0U;
            if (earlier.bytes == 0) {
                *link = earlier.next;
            } else {
                link = &earlier.next;
            }
        }
        claim.next = std::exchange(heads_[claim.block], static_cast<uint32_t>(claims_.size()));
        claims_.push_back(claim);
    }

    bool AreOrdered(uint32_t earlier, uint32_t later) const {
        const Touch& first = log_->touches[earlier];
        const Touch& second = log_->touches[later];
        const uint8_t firstKind = LineOf(earlier).kind;
        const uint8_t secondKind = LineOf(later).kind;
        const auto isShared = [&](RegisterId own) { return own.Is(first.registers[0]) || own.Is(first.registers[1]); };
        // What a scalar load feeds is not known, so it gets the benefit of the doubt.
        if (earlier < orderedBefore_[IndexOf(firstKind)][IndexOf(secondKind)] || firstKind == kScalarLoads ||
            (firstKind == kScalarStores && secondKind >= kScalarStores) || isShared(second.registers[0]) ||
            isShared(second.registers[1])) {
            return true;
        }
        if (secondKind != kVectorStores) {
            return false;
        }
        if (firstKind == kVectorLoads) {
            return flow_->DependsOnLoad(second.value, first.value, first.value);
        }
        // The second store may wait for a load that has waited for the first.
        const auto holdsLoads = [&](const FunctionLog::Barrier& barrier) {
            return (barrier.earlier & firstKind) != 0 && (barrier.later & kVectorLoads) != 0;
        };
        const auto after = std::partition_point(log_->barriers.begin(), log_->barriers.end(),
                                                [&](const auto& barrier) { return barrier.touches <= earlier; });
        const auto found = std::find_if(after, log_->barriers.end(), holdsLoads);
        return found != log_->barriers.end() && flow_->DependsOnLoad(second.value, found->values, second.value);
    }

    void Judge(uint32_t earlier, uint32_t later, uint32_t byte) {
        const std::pair<uint32_t, uint32_t> lines{log_->touches[earlier].line, log_->touches[later].line};
        if (std::exchange(judged_, earlier) == earlier || reported_.count(lines) != 0 || AreOrdered(earlier, later)) {
            return;
        }
        reported_.insert(lines);
        constexpr const char* kNames[kKinds] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
        const FunctionLog::Line& first = LineOf(earlier);
        const FunctionLog::Line& second = LineOf(later);
        report_(second.site, first.site,
                fmt::format("{} {} UB byte {}, which {} at {} may still be {} through another register; add "
                            "LocalMemBar<MemType::{}, MemType::{}>() between these",
                            second.name, second.Writes() ? "writes" : "reads", byte, first.name, NameOf(first.site),
                            first.Writes() ? "writing" : "reading", kNames[IndexOf(first.kind)],
                            kNames[IndexOf(second.kind)]));
    }

    const FunctionLog* log_ = nullptr;
    LaneFlow* flow_ = nullptr;
    Report report_;
    std::vector<uint32_t> heads_;  ///< For each block of UB, its latest claim, or 0.
    std::vector<Claim> claims_;
    std::vector<std::pair<int64_t, int64_t>> spans_;  ///< Of each line's bytes.
    uint32_t orderedBefore_[kKinds][kKinds] = {};     ///< By the kinds of both: the touches before the last barrier.
    uint32_t judged_ = 0;                             ///< The last touch that the current one was judged against.
    std::set<std::pair<uint32_t, uint32_t>> reported_;
};

}  // namespace cubekit::detail::emu
