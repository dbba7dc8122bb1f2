// The counters behind CrossCoreSetFlag and CrossCoreWaitFlag.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>

#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/sync.hpp"

namespace cubekit::detail::emu {

/// The group (or all of them), the mode, the kind of the senders and the flag's id.
using GateKey = std::tuple<uint32_t, FlagMode, CoreKind, uint32_t>;

inline GateKey GateOf(uint32_t group, FlagMode mode, CoreKind senders, uint32_t id) {
    return {mode == FlagMode::AllOfKind ? ~0U : group, mode, senders, id};
}

constexpr uint32_t SendersOf(const CoreIdentity& sender, FlagMode mode) {
    return mode == FlagMode::AllOfKind ? sender.groups * sender.subBlocks : sender.subBlocks;
}

constexpr bool Receives(CoreKind core, CoreKind senders, FlagMode mode) {
    return (core != senders) == (mode == FlagMode::CubeVector);
}

/// Sets meet at a gate, which opens for the n-th time once each of its senders has set it n times.
template <class Round>
struct Gate {
    /// The round that the sender's next set joins. Only the first of `rounds` can become complete.
    Round& RoundOf(const CoreIdentity& sender) {
        const uint64_t round = sent[sender.Index()]++ - opened;
        return round == rounds.size() ? rounds.emplace_back() : rounds[round];
    }

    void Open() {
        rounds.pop_front();
        ++opened;
    }

    uint64_t opened = 0;
    std::deque<Round> rounds;  ///< Those that are not complete.
    std::map<uint32_t, uint64_t> sent;
};

class CrossCoreFlags {
public:
    void Set(const CoreIdentity& core, FlagMode mode, uint32_t id) {
        Gate<uint32_t>& gate = gates_[GateOf(core.group, mode, core.kind, id)];
        if (++gate.RoundOf(core) == SendersOf(core, mode)) {
            gate.Open();
        }
    }

    /// How often the core's counter has risen so far.
    uint64_t Received(const CoreIdentity& core, uint32_t id) const {
        const CoreKind other = core.kind == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube;
        return Opened(GateOf(core.group, FlagMode::AllOfKind, core.kind, id)) +
               Opened(GateOf(core.group, FlagMode::VectorPair, core.kind, id)) +
               Opened(GateOf(core.group, FlagMode::CubeVector, other, id));
    }

private:
    uint64_t Opened(const GateKey& key) const {
        const auto found = gates_.find(key);
        return found == gates_.end() ? 0 : found->second.opened;
    }

    std::map<GateKey, Gate<uint32_t>> gates_;  ///< A round is its count of sets.
};

}  // namespace cubekit::detail::emu
