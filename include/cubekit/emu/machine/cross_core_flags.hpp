// The counters behind CrossCoreSetFlag and CrossCoreWaitFlag.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>

#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/sync.hpp"

namespace cubekit::detail::emu {

/// Sets meet at a gate, which opens for the n-th time once each of its senders has set it n times.
class CrossCoreFlags {
public:
    /// The group (or all of them), the mode, the kind of the senders and the flag's id.
    using GateKey = std::tuple<uint32_t, FlagMode, CoreKind, uint32_t>;

    static GateKey KeyOf(uint32_t group, FlagMode mode, CoreKind senders, uint32_t id) {
        return {mode == FlagMode::AllOfKind ? ~0U : group, mode, senders, id};
    }

    void Set(const CoreIdentity& core, FlagMode mode, uint32_t id) {
        Gate& gate = gates_[KeyOf(core.group, mode, core.kind, id)];
        const uint32_t senders = mode == FlagMode::AllOfKind ? core.groups * core.subBlocks : core.subBlocks;
        const uint64_t round = gate.sent[core.Index()]++ - gate.opened;
        if (round == gate.arrivals.size()) {
            gate.arrivals.push_back(0);
        }
        ++gate.arrivals[round];
        if (gate.arrivals.front() == senders) {
            gate.arrivals.pop_front();
            ++gate.opened;
        }
    }

    /// How often the core's counter has risen so far.
    uint64_t Received(const CoreIdentity& core, uint32_t id) const {
        const CoreKind other = core.kind == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube;
        return Opened(KeyOf(core.group, FlagMode::AllOfKind, core.kind, id)) +
               Opened(KeyOf(core.group, FlagMode::VectorPair, core.kind, id)) +
               Opened(KeyOf(core.group, FlagMode::CubeVector, other, id));
    }

private:
    struct Gate {
        uint64_t opened = 0;
        std::deque<uint32_t> arrivals;  ///< For each round that is not complete.
        std::map<uint32_t, uint64_t> sent;
    };

    uint64_t Opened(const GateKey& key) const {
        const auto found = gates_.find(key);
        return found == gates_.end() ? 0 : found->second.opened;
    }

    std::map<GateKey, Gate> gates_;
};

}  // namespace cubekit::detail::emu
