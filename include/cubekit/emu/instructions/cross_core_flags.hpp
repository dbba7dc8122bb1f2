// The counters behind CrossCoreSetFlag and CrossCoreWaitFlag. The launch, the checker and the timing model each keep a
// set of them.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "cubekit/emu/isa/sync.hpp"
#include "cubekit/emu/isa/topology.hpp"

namespace cubekit::detail::emu {

/// As the kernel names the flag behind a counter.
inline std::string NameOfFlag(uint32_t counter) {
    return counter < kFlagIds ? std::to_string(counter) : std::to_string(counter - kFlagIds) + " of mode 4";
}

/// Sets meet at a gate, which opens for the n-th time once each of its senders has set it n times. The counter of each
/// receiver then rises. A `Rise` holds what its sets tell the core that takes it.
template <class Rise>
class CrossCoreFlags {
public:
    /// The group (or all of them), the mode, the kind of the senders and the flag's id.
    using GateKey = std::tuple<uint32_t, FlagMode, CoreKind, uint32_t>;

    struct Round {
        uint32_t sets = 0;
        Rise rise{};
    };

    struct Gate {
        uint64_t opened = 0;
        std::deque<Round> rounds;  ///< Those that are not complete. Only the first can become so.
        std::map<uint32_t, uint64_t> sent;
    };

    explicit CrossCoreFlags(const Topology& topology) : topology_(topology) {}

    /// Calls `join(Rise&)` with the rise that this set is part of. True if the gate opens.
    template <class Join>
    bool Set(const CoreIdentity& sender, const Sync& flag, const Join& join) {
        if (flag.mode == FlagMode::CubeAndOneVector) {
            join(untaken.emplace(ReceiverInPair(sender, flag.id), Rise{})->second);
            return true;
        }
        const bool isForAll = flag.mode == FlagMode::AllOfKind;
        const uint32_t firstGroup = isForAll ? 0 : sender.group;
        const uint32_t groups = isForAll ? sender.groups : 1;
        Gate& gate = gates[{isForAll ? ~0U : sender.group, flag.mode, sender.kind, flag.id}];
        const uint64_t turn = gate.sent[sender.Index()]++ - gate.opened;
        Round& round = turn == gate.rounds.size() ? gate.rounds.emplace_back() : gate.rounds[turn];
        join(round.rise);
        if (++round.sets < groups * sender.subBlocks) {
            return false;
        }
        for (uint32_t group = firstGroup; group < firstGroup + groups; ++group) {
            for (const CoreIdentity& core : topology_.CoresOf(group)) {
                if ((core.kind != sender.kind) == (flag.mode == FlagMode::CubeVector)) {
                    untaken.emplace(std::pair(Topology::NumberOf(core), flag.id), round.rise);
                }
            }
        }
        gate.rounds.pop_front();
        ++gate.opened;
        return true;
    }

    bool Has(const CoreIdentity& core, uint32_t id) const {
        return untaken.find({Topology::NumberOf(core), id}) != untaken.end();
    }

    /// The oldest rise of a counter that has one.
    Rise Take(const CoreIdentity& core, uint32_t id) {
        return std::move(untaken.extract(untaken.lower_bound({Topology::NumberOf(core), id})).mapped());
    }

    std::map<GateKey, Gate> gates;
    std::multimap<std::pair<uint32_t, uint32_t>, Rise> untaken;  ///< By the core's number and the flag's id.

private:
    /// The cube core's counters for its second vector core lie 16 after those for the first.
    static std::pair<uint32_t, uint32_t> ReceiverInPair(const CoreIdentity& sender, uint32_t counter) {
        if (sender.kind == CoreKind::Vector) {
            return {Topology::NumberOf({CoreKind::Cube, sender.group}), counter + sender.subBlock * kFlagIds};
        }
        const uint32_t subBlock = counter / kFlagIds - 1;
        return {Topology::NumberOf({CoreKind::Vector, sender.group, 0, subBlock}), counter - subBlock * kFlagIds};
    }

    const Topology& topology_;
};

}  // namespace cubekit::detail::emu
